/* The ordered stage that joins the fragments of a position: their folds, and if need be their heaps. */
#include "base/limits.h"
#include "engine/pipeline.h"

static bool hold(struct open_position *open, const struct part *part, struct error *error) {
    struct span heaps = fragment_heaps(part);
    uint64_t length = part->heaps_before + heaps.length;
    if (length > MOST_HELD_HEAPS || (part->whole_length != UNKNOWN && part->whole_length > MOST_HELD_HEAPS))
        return fail_at(error, 0,
                       "has more than %d heaps, the limit for work that needs all of a position at once; "
                       "its verdict and sum have no limit",
                       MOST_HELD_HEAPS);
    unsigned width = (unsigned)larger(open->width, heaps.width);
    if (!buffer_resize(&open->heaps, length * width, error)) return false;
    if (width != open->width)
        copy_heaps(open->heaps.bytes, width,
                   (struct span){open->heaps.bytes, part->heaps_before, open->width});
    copy_heaps(open->heaps.bytes + part->heaps_before * width, width, heaps);
    open->width = width;
    return true;
}

/* The task takes over the heaps, and the closing fragment becomes the whole position. */
static bool make_whole(struct task *task, struct part *part) {
    struct open_position *open = &task->pipeline->open;
    if (!buffer_append(&task->held, &open->heaps, sizeof open->heaps, &task->error)) return false;
    part->batch = batch_of_one((struct span){open->heaps.bytes, open->heaps.size / open->width, open->width});
    part->is_fragment = false;
    part->heaps_before = 0;
    open->heaps = (struct buffer){0};
    return true;
}

static bool merge_fragment(struct task *task, struct part *part) {
    struct open_position *open = &task->pipeline->open;
    enum holding holding = task->pipeline->job->consumer.holding;
    if (part->heaps_before == 0) {
        open->fold = (struct fold){0};
        open->is_held =
            holding == HOLD_ALL || (holding == HOLD_UNKNOWN_LENGTHS && part->whole_length == UNKNOWN);
        open->width = 1;
    }
    part->fold = open->fold = fold_merge(open->fold, part->fold);
    if (!open->is_held) return true;
    if (!hold(open, part, &task->error)) return false;
    if (part->closes) return make_whole(task, part);
    part->batch.count = 0;
    return true;
}

bool merge_fragments(void *context) {
    struct task *task = context;
    struct pipeline *pipeline = task->pipeline;
    struct part *parts = ITEMS(struct part, task->chunk.parts);
    for (size_t index = 0; index < ITEM_COUNT(struct part, task->chunk.parts); index++) {
        struct part *part = &parts[index];
        if (part->is_fragment && !merge_fragment(task, part)) return fail_part(task, part);
        if (part->positions_done == 0 && part->batch.count)
            pipeline->first_length =
                part->is_fragment ? part->whole_length : batch_position(&part->batch, 0).length;
        part->first_length = pipeline->first_length;
    }
    return true;
}
