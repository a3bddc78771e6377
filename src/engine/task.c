#include "data/layouts.h"
#include "engine/pipeline.h"

bool number_parts(struct task *task) {
    struct pipeline *pipeline = task->pipeline;
    struct part *parts = parts_of(task);
    size_t kept = 0;
    for (size_t index = 0; index < part_count(task); index++) {
        struct part part = parts[index];
        uint64_t start = pipeline->next_index;
        uint64_t first = larger(start, pipeline->wanted_first),
                 end = smaller(start + part.batch.count, pipeline->wanted_end);
        pipeline->next_index += part_positions(&part);
        /* An empty shard still has the header that the others have. */
        if (pipeline->wanted_first == pipeline->wanted_end && start == 0 && part_positions(&part))
            pipeline->first_length = part.is_fragment ? part_heaps(&part) : batch_length(&part.batch, 0);
        if (first >= end) continue;
        part_narrow(&part, first - start, end - first);
        part.index = first;
        part.positions_done = first - pipeline->wanted_first;
        task->totals.positions += part_positions(&part);
        parts[kept++] = part;
    }
    task->chunk.parts.size = kept * sizeof *parts;
    return pipeline->next_index < larger(pipeline->wanted_end, 1);
}

bool drop_parts_from(struct task *task, const struct part *part) {
    buffer_commit(&task->chunk.parts, (const uint8_t *)part);
    return false;
}

bool fail_part(struct task *task, struct part *part) {
    struct error *error = &task->error;
    if (error->kind == ERROR_INPUT) {
        error_in_position(error, part->index + error->position + 1, error->heap);
        if (task->reader) reader_locate(task->reader, &task->chunk, part, error);
    }
    return drop_parts_from(task, part);
}

bool verify_part(struct task *task, struct part *part, struct error *error) {
    return !part->needs_check || reader_verify(task->reader, &task->chunk, part, error);
}

size_t fold_size(const struct task *task) {
    const struct consumer *consumer = &task->pipeline->pass->consumer;
    return consumer->game && consumer->holding != HOLD_ALL ? round_up(consumer->game->type->fold_size, 8) : 0;
}

void *fold_of(const struct task *task, const struct part *part) {
    if (!part->is_fragment || !fold_size(task)) return NULL;
    return task->folds.bytes + (size_t)(part - parts_of(task)) * fold_size(task);
}

/* The part is converted a slice at a time, so that the rows stay in the cache. */
static bool hand_over_as_rows(struct task *task, const struct part *part, const struct consumer *consumer) {
    for (size_t done = 0; done < part->batch.count;) {
        struct part slice = *part;
        part_narrow(&slice, done, part->batch.count - done);
        struct batch rest = slice.batch;
        if (!batch_rows(task->pipeline->pass->kernel, &rest, &task->unpacked, &slice.batch, &task->error) ||
            !consumer->consume(consumer->context, &slice, &task->sink, &task->totals, &task->error)) {
            task->error.position += done;
            return false;
        }
        done += slice.batch.count;
    }
    return true;
}

bool hand_over(struct task *task, const struct part *part, const struct consumer *consumer) {
    if (!consumer->takes_any_layout && !batch_is_plain(&part->batch))
        return hand_over_as_rows(task, part, consumer);
    return consumer->consume(consumer->context, part, &task->sink, &task->totals, &task->error);
}
