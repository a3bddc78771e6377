/* A position that crosses tasks comes in fragments. Where a game can fold a fragment into a few bytes, the
 * fragments are folded in parallel and the folds are merged in order. Otherwise the position is held: each
 * fragment is copied to a piece (parallel), the pieces are passed to the task with the last fragment
 * (ordered), and that task joins them (parallel). The heaps are copied twice so that the ordered stage only
 * moves pointers. */
#include "engine/pipeline.h"

struct piece {
    struct piece *earlier; /* the piece before this one in its position, or null */
    size_t length;
    unsigned width;
    _Alignas(uint64_t) uint8_t heaps[];
};

static struct piece *new_piece(size_t length, unsigned width, struct error *error) {
    struct piece *piece = malloc(sizeof *piece + length * width);
    if (piece)
        *piece = (struct piece){NULL, length, width};
    else
        fail_memory(error);
    return piece;
}

void release_part(struct part *part) {
    for (struct piece *earlier; part->pieces; part->pieces = earlier) {
        earlier = part->pieces->earlier;
        free(part->pieces);
    }
    free(part->fold);
    part->fold = NULL;
}

static bool copy_to_piece(struct part *part, struct error *error) {
    struct span heaps = fragment_heaps(part);
    part->pieces = new_piece(heaps.length, heaps.width, error);
    if (part->pieces) copy_heaps(part->pieces->heaps, heaps.width, heaps);
    return part->pieces != NULL;
}

static bool is_held(const struct task *task, const struct part *part) {
    enum holding holding = task->pipeline->pass->consumer.holding;
    return holding == HOLD_ALL || (holding == HOLD_UNKNOWN_LENGTHS && part->whole_length == UNKNOWN);
}

static bool fold_fragment(const struct game *game, struct part *part, struct error *error) {
    if (!(part->fold = malloc(game->type->fold_size))) return fail_memory(error);
    return game->type->fold(game, fragment_heaps(part), part->heaps_before, part->fold, error);
}

bool fold_fragments(struct task *task) {
    const struct game *game = task->pipeline->pass->consumer.game;
    for (size_t index = 0; index < part_count(task); index++) {
        struct part *part = &parts_of(task)[index];
        if (!part->is_fragment) continue;
        if (!prepare_part(task, part)) return drop_parts_from(task, part);
        bool holds = is_held(task, part);
        if (holds && !part->closes && !copy_to_piece(part, &task->error)) return drop_parts_from(task, part);
        if (!holds && game && !fold_fragment(game, part, &task->error)) return fail_part(task, part);
    }
    return true;
}

/* The total stays open until the position's last fragment takes it. */
static void merge_fold(const struct game *game, void **open, struct part *part) {
    void *total = *open ? *open : part->fold;
    if (*open) {
        game->type->merge(game, total, part->fold);
        free(part->fold);
    }
    *open = part->closes ? NULL : total;
    part->fold = part->closes ? total : NULL;
}

static bool hold_fragment(struct task *task, struct part *part) {
    struct piece **open = &task->pipeline->open.pieces, **own = &part->pieces;
    uint64_t length = part->heaps_before + part->batch.length;
    if (length > MOST_HELD_HEAPS || (part->whole_length != UNKNOWN && part->whole_length > MOST_HELD_HEAPS))
        return fail_at_position(
            &task->error, 0,
            "has more than %d heaps, the limit for work that needs all of a position at once; "
            "its verdict and sum have no limit",
            MOST_HELD_HEAPS);
    if (part->closes) {
        *own = *open;
        *open = NULL;
        part->whole_length = length;
        part->is_fragment = *own != NULL;
        return true;
    }
    /* A fragment that knows its position's length has no copy yet, though the first one's did not know it. */
    if (!*own && !copy_to_piece(part, &task->error)) return false;
    (*own)->earlier = *open;
    *open = *own;
    *own = NULL;
    part->batch.count = 0;
    return true;
}

bool merge_fragments(struct task *task) {
    struct pipeline *pipeline = task->pipeline;
    for (size_t index = 0; index < part_count(task); index++) {
        struct part *part = &parts_of(task)[index];
        bool holds = part->is_fragment && (pipeline->open.pieces || is_held(task, part));
        if (holds && !hold_fragment(task, part)) return fail_part(task, part);
        if (part->fold) merge_fold(pipeline->pass->consumer.game, &pipeline->open.fold, part);
        if (part->positions_done == 0 && part->batch.count)
            pipeline->first_length = part->is_fragment ? part->whole_length : batch_length(&part->batch, 0);
        part->first_length = pipeline->first_length;
    }
    return true;
}

/* Turns a position's last fragment into the whole position, which is then the part's only piece. */
static bool join_pieces(struct part *part, struct error *error) {
    unsigned width = part->batch.width;
    for (const struct piece *piece = part->pieces; piece; piece = piece->earlier)
        width = (unsigned)larger(width, piece->width);
    struct piece *whole = new_piece(part->whole_length, width, error);
    if (!whole) return false;
    size_t start = part->heaps_before;
    copy_heaps(whole->heaps + start * width, width, fragment_heaps(part));
    for (const struct piece *piece = part->pieces; piece; piece = piece->earlier) {
        start -= piece->length;
        copy_heaps(whole->heaps + start * width, width,
                   (struct span){piece->heaps, piece->length, piece->width});
    }
    release_part(part);
    part->pieces = whole;
    part->batch = batch_of_one((struct span){whole->heaps, whole->length, width});
    part->is_fragment = false;
    part->heaps_before = 0;
    return true;
}

bool prepare_part(struct task *task, struct part *part) {
    return reader_verify(&task->chunk, part, &task->error) &&
           (!part->is_fragment || !part->pieces || join_pieces(part, &task->error));
}
