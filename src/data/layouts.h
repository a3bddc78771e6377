/* Turns a batch of any layout into the one that a reader needs. */
#pragma once

#include "kernel/kernel.h"

/* Sets `rows` to the first positions of a batch that is not empty, as plain rows (see batch_is_plain()). A
 * plain batch is given whole and as it lies. Of any other, `rows` has as many positions as stay in the cache,
 * perhaps copied to `scratch`, so call this again on the rest. It stops before a position with a negative
 * heap, and fails if that position is the first. */
bool batch_rows(const struct kernel *kernel, const struct batch *batch, struct buffer *scratch,
                struct batch *rows, struct error *error);

/* The same for bit planes with heaps of one byte, but as columns, which take a third of the time. */
bool planes_to_columns(const struct kernel *kernel, const struct batch *batch, struct buffer *scratch,
                       struct batch *columns, struct error *error);

/* How many positions, up to `most`, to take next so that those after them start a plane set. */
static inline size_t aligned_count(const struct batch *batch, size_t most) {
    return smaller(batch->count, most - (batch->layout == BATCH_PLANES ? batch->first % PLANE_ROWS : 0));
}

/* Whether all the heaps are as wide as the batch says, which those of columns need not be. */
bool has_one_width(const struct batch *batch);

/* Whether no number is above `most`. */
bool all_at_most(const struct kernel *kernel, struct span numbers, uint64_t most);

/* Gives plain rows of the batch's shape, over other heaps that stand for its extent. `starts` has room for
 * the batch's own, if it has any. */
struct batch batch_over(const struct batch *batch, struct span heaps, uint32_t *restrict starts);

/* Copies plain rows to a width that holds them: the first `count`, or those that `chosen` lists in order,
 * which cannot be narrowed. Returns the copy's heaps, in `storage` and with one spare number; or null. */
uint8_t *batch_copy(const struct batch *batch, const uint32_t *chosen, size_t count, unsigned width,
                    struct buffer *storage, struct batch *copy, struct error *error);
