/* Keeps to one side of a split. The positions are marked in parallel, and the marked ones are numbered in
 * order. The consumer then gets a compact copy of them, which takes the same fast paths as any batch. The
 * copy's `rows` lead back to each position's index and kept cells. */
#include "data/layouts.h"
#include "engine/pipeline.h"

enum {
    COPIED_BYTES = 32 << 10, /* at once, so that a copy is still in the cache when it is consumed */
    FEWEST_COPIED = 1024,    /* rows at once, since a format such as nimb makes a block of each copy */
};

static bool mark_part(struct task *task, const struct part *part) {
    const struct pass *pass = task->pipeline->pass;
    struct sieve *sieve = &task->sieve;
    if (!buffer_reserve(&sieve->marks, part->batch.count, &task->error)) return false;
    uint8_t *marks = buffer_end(&sieve->marks);
    size_t kept = mark_side(pass->kernel, &pass->side, &part->batch, marks);
    sieve->marks.size += part->batch.count;
    if (kept && task->totals.positions == 0) {
        size_t first = (size_t)((const uint8_t *)memchr(marks, 1, part->batch.count) - marks);
        sieve->first_length = batch_length(&part->batch, first);
    }
    task->totals.positions += kept;
    return true;
}

bool mark_parts(struct task *task) {
    task->sieve.marks.size = task->sieve.marks_done = task->totals.positions = 0;
    for (size_t index = 0; index < part_count(task); index++) {
        struct part *part = parts_of(task) + index;
        if (part->batch.count == 0) continue;
        if (!prepare_part(task, part)) return drop_parts_from(task, part);
        /* A part with a negative heap stays. The consumer gets its earlier rows, and then the fault. */
        if (!for_plain_rows(task, part, mark_part))
            return drop_parts_from(task, part + (task->error.kind == ERROR_INPUT));
    }
    return true;
}

bool number_marked(struct task *task) {
    struct pipeline *pipeline = task->pipeline;
    if (pipeline->sifted == 0 && task->totals.positions)
        pipeline->first_sifted_length = task->sieve.first_length;
    task->sieve.positions_done = pipeline->sifted;
    pipeline->sifted += task->totals.positions;
    for (size_t index = 0; index < part_count(task); index++)
        parts_of(task)[index].first_length = pipeline->first_sifted_length;
    return true;
}

/* Rows that lie together need no copy. That also spares a position that is too long for the cache. */
static bool consume_rows(struct task *task, const struct part *part, const uint32_t *rows, size_t count) {
    struct sieve *sieve = &task->sieve;
    struct error *error = &task->error;
    struct part kept = *part;
    if (rows[count - 1] - rows[0] == count - 1) {
        part_narrow(&kept, rows[0], count);
    } else {
        kept.rows = rows;
        if (!batch_copy(&part->batch, rows, count, part->batch.width, &sieve->heaps, &kept.batch, error))
            return false;
    }
    kept.positions_done = sieve->positions_done;
    sieve->positions_done += count;
    if (hand_over(task, &kept)) return true;
    if (error->kind == ERROR_INPUT) error->position = rows[smaller(error->position, count - 1)];
    return false;
}

bool consume_marked(struct task *task, const struct part *part) {
    const uint8_t *marks = task->sieve.marks.bytes + task->sieve.marks_done;
    size_t count = part->batch.count, row_size = batch_heap_count(&part->batch) * part->batch.width / count;
    size_t enough = larger(COPIED_BYTES / (row_size + sizeof(uint32_t)), FEWEST_COPIED);
    task->sieve.marks_done += count;
    if (!buffer_resize(&task->sieve.rows, (enough + FEWEST_COPIED) * sizeof(uint32_t), &task->error))
        return false;
    uint32_t *restrict rows = ITEMS(uint32_t, task->sieve.rows);
    for (size_t row = 0; row < count;) {
        size_t kept = 0;
        for (size_t some; row < count && kept < enough; row += some) {
            some = smaller(FEWEST_COPIED, count - row);
            kept += task->pipeline->pass->kernel->list_marks(marks + row, some, (uint32_t)row, rows + kept);
        }
        if (kept && !consume_rows(task, part, rows, kept)) return false;
    }
    return true;
}
