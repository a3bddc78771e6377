/* What the stages do to a task's parts: number them, drop them, and hand them to a consumer. */
#include "data/layouts.h"
#include "engine/pipeline.h"

bool number_parts(struct task *task) {
    struct pipeline *pipeline = task->pipeline;
    struct part *parts = parts_of(task);
    size_t kept = 0;
    for (size_t index = 0; index < part_count(task); index++) {
        struct part part = parts[index];
        uint64_t start = pipeline->next_index;
        uint64_t first = larger(start, pipeline->wanted.low),
                 end = smaller(start + part.batch.count, pipeline->wanted.high);
        pipeline->next_index += part_positions(&part);
        /* An empty shard still has the header that the others have. */
        if (pipeline->wanted.low == pipeline->wanted.high && start == 0 && part_positions(&part))
            pipeline->first_length = part.is_fragment ? part_heaps(&part) : batch_length(&part.batch, 0);
        if (first >= end) continue;
        part_narrow(&part, first - start, end - first);
        part.index = first;
        part.positions_done = first - pipeline->wanted.low;
        task->totals.positions += part_positions(&part);
        parts[kept++] = part;
    }
    task->chunk.parts.size = kept * sizeof *parts;
    return pipeline->next_index < larger(pipeline->wanted.high, 1);
}

bool drop_parts_from(struct task *task, struct part *part) {
    size_t kept = (size_t)(part - parts_of(task));
    for (size_t index = kept; index < part_count(task); index++) release_part(part++);
    task->chunk.parts.size = kept * sizeof *part;
    return false;
}

bool fail_part(struct task *task, struct part *part) {
    struct error *error = &task->error;
    if (error->kind == ERROR_INPUT) {
        error_in_position(error, part->index + error->position + 1, error->heap);
        if (task->chunk.reader) reader_locate(&task->chunk, part, error);
    }
    return drop_parts_from(task, part);
}

/* A part of another layout is converted a slice at a time, so that the rows stay in the cache. */
bool hand_over(struct task *task, const struct part *part, const struct consumer *consumer) {
    if (consumer->game) return evaluate_part(task, part, consumer);
    if (batch_is_plain(&part->batch))
        return consumer->consume(consumer->context, part, &task->sink, &task->totals, &task->error);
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
