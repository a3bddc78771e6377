/* A part that is stored as bit planes. Whole plane sets go as they are to a consumer that takes them; all
 * else is unpacked, a little at a time so that the heaps stay in the cache. */
#include "engine/pipeline.h"

enum { UNPACKED_BYTES = 128 << 10 };

/* Points the slice at its first positions, from row `first` of the planes on, and drops the rest. If there is
 * room for `columns`, it is given those. */
static bool unpack_some(struct task *task, struct part *slice, size_t first, bool is_one_set,
                        struct span *columns) {
    const struct pass *pass = task->pipeline->pass;
    struct planes planes = planes_from(slice->planes, first / PLANE_ROWS);
    size_t skipped = first % PLANE_ROWS, set_size = unpacked_set_size(planes);
    size_t most_sets = is_one_set ? 1 : larger(UNPACKED_BYTES / set_size, 1);
    size_t sets = smaller(plane_sets_for(skipped + slice->batch.count), most_sets);
    if (!buffer_resize(&task->unpacked, sets * set_size + PLANE_SPILL, &task->error)) return false;
    size_t count = smaller(slice->batch.count, sets * PLANE_ROWS - skipped);
    slice->planes.bytes = NULL;
    slice->batch.heaps = task->unpacked.bytes;
    slice->batch = batch_slice(&slice->batch, columns ? 0 : skipped, count);
    (columns ? pass->kernel->unpack_columns : pass->kernel->unpack_planes)(planes, sets,
                                                                           task->unpacked.bytes);
    if (!columns) return true;
    for (size_t column = 0; column < planes.columns; column++)
        columns[column] =
            (struct span){task->unpacked.bytes + column * sets * PLANE_ROWS, sets * PLANE_ROWS, 1};
    slice->columns = columns;
    slice->clipped = skipped;
    return true;
}

bool consume_planes(struct task *task, const struct part *part, const struct consumer *consumer) {
    struct span columns[MOST_SOLVED_LENGTH];
    bool is_by_columns = consumer->solves && is_solvable(&part->batch) && part->batch.width == 1;
    for (size_t done = 0; done < part->batch.count;) {
        struct part slice = part_slice(part, done, part->batch.count - done);
        size_t first = slice.clipped;
        if (consumer->takes_planes && first % PLANE_ROWS == 0 && slice.batch.count >= PLANE_ROWS) {
            slice.planes = planes_from(part->planes, first / PLANE_ROWS);
            slice.batch.count -= slice.batch.count % PLANE_ROWS;
        } else if (!unpack_some(task, &slice, first, consumer->takes_planes,
                                is_by_columns ? columns : NULL)) {
            return false;
        }
        if (!consumer->consume(consumer->context, &slice, NULL, &task->sink, &task->totals, &task->error)) {
            task->error.position += done;
            return false;
        }
        done += slice.batch.count;
    }
    return true;
}
