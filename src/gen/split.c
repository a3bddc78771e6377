#include "gen/split.h"

#include <pthread.h>

#include "column/quantity.h"

enum {
    TILE_ROWS = 512,
    TILE_HEAPS = 2048,
    SMALL_HEAPS = 256,
    FETCHED_AHEAD = 4096, /* bytes, since the CPU's own prefetch stops at each page */
    MOST_UNROLLED = 8,
    LONGEST_MATRIX = 32 /* longer rows would leave the cache between passes */
};

/* A position's hash is the mix of a sum: a start, and mix(mix(heap)) for each heap, which is 0 for 0. */
static uint64_t start_of(const struct side *side) {
    return GOLDEN_STEP + mix(side->seed);
}

static uint64_t small_terms[SMALL_HEAPS];

static void fill_small_terms(void) {
    for (uint64_t heap = 0; heap < SMALL_HEAPS; heap++) small_terms[heap] = mix(mix(heap));
}

/* Adds the terms of so many columns of small heaps, from the column `first` on, to the sum of each row. */
SPECIALISED void add_columns(const struct batch *rows, size_t first, size_t columns,
                             uint64_t *restrict sums) {
    const size_t width = rows->width, stride = (rows->length + rows->gap) * width;
    const uint8_t *heaps = rows->heaps + first * width;
    for (const uint64_t *end = sums + rows->count; sums < end; sums++, heaps += stride) {
        uint64_t sum = first ? *sums : 0;
        __builtin_prefetch(heaps + FETCHED_AHEAD);
#pragma GCC unroll 8
        for (size_t column = 0; column < columns; column++) sum += small_terms[heaps[column * width]];
        *sums = sum;
    }
}

/* For small heaps in rows of one length. A loop over a row would cost as much as its lookups, so each count
 * of columns has its own unrolled loop. */
static void sum_matrix(const struct batch *rows, uint64_t *restrict sums) {
    size_t leading = (rows->length - 1) % MOST_UNROLLED + 1;
#pragma GCC unroll 8
    for (size_t columns = 1; columns <= MOST_UNROLLED; columns++)
        if (columns == leading) add_columns(rows, 0, columns, sums);
    for (size_t done = leading; done < rows->length; done += MOST_UNROLLED)
        add_columns(rows, done, MOST_UNROLLED, sums);
}

/* Goes on from the sum in running[0], and writes the sum after each of up to TILE_HEAPS heaps. */
static void sum_running(const struct kernel *kernel, struct span heaps, bool is_small,
                        uint64_t *restrict running) {
    uint64_t sum = running[0];
    if (is_small) {
        for (size_t index = 0; index < heaps.length; index++)
            running[index + 1] = sum += small_terms[heaps.heaps[index * heaps.width]];
        return;
    }
    kernel->mix_heaps(heaps, running + 1);
    for (size_t index = 1; index <= heaps.length; index++) running[index] = sum += running[index];
}

/* A loop over each position would be mispredicted, so a position's sum is the difference of two running sums:
 * at its end, and at its start. */
static void sum_lists(const struct kernel *kernel, const struct batch batch, bool is_small,
                      uint64_t *restrict sums) {
    uint64_t running[TILE_HEAPS + 1];
    size_t end = batch_start(&batch, batch.count) - batch.gap, begun = 0, ended = 0;
    running[0] = 0;
    for (size_t first = batch_start(&batch, 0); ended < batch.count; first += TILE_HEAPS) {
        struct span tile = {batch.heaps + first * batch.width, smaller(TILE_HEAPS, end - first), batch.width};
        sum_running(kernel, tile, is_small, running);
        for (size_t at; begun < batch.count && (at = batch_start(&batch, begun) - first) <= tile.length;)
            sums[begun++] = -running[at];
        for (size_t at;
             ended < begun && (at = batch_start(&batch, ended + 1) - batch.gap - first) <= tile.length;)
            sums[ended++] += running[at];
        running[0] = running[tile.length];
    }
}

static void sum_terms(const struct kernel *kernel, const struct batch *batch, uint64_t *sums) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_small_terms);
    bool is_small = batch->width == 1 || kernel->or_span(batch_extent(batch)) < SMALL_HEAPS;
    if (is_small && !batch->starts && batch->length - 1 < LONGEST_MATRIX)
        sum_matrix(batch, sums);
    else
        sum_lists(kernel, *batch, is_small, sums);
}

void hash_for_split(const struct kernel *kernel, const struct side *side, const struct batch *batch,
                    uint64_t *hashes) {
    sum_terms(kernel, batch, hashes);
    for (size_t index = 0; index < batch->count; index++) hashes[index] = mix(start_of(side) + hashes[index]);
}

/* The least hash whose place is not below this one. */
static uint128 least_hash(uint64_t place) {
    return (((uint128)place << 64) + SHARE_WHOLE - 1) / SHARE_WHOLE;
}

size_t mark_side(const struct kernel *kernel, const struct side *side, const struct batch *batch,
                 uint8_t *marks) {
    if (!side->name || side_share(side) == 0) {
        memset(marks, !side->name, batch->count);
        return side->name ? 0 : batch->count;
    }
    uint64_t first = 0;
    for (enum side_id id = 0; id < side->id; id++) first += side->shares[id];
    uint64_t low = (uint64_t)least_hash(first), high = (uint64_t)(least_hash(first + side_share(side)) - 1);
    size_t count = 0;
    for (size_t done = 0; done < batch->count; done += TILE_ROWS) {
        uint64_t sums[TILE_ROWS];
        struct batch some = batch_slice(batch, done, smaller(TILE_ROWS, batch->count - done));
        sum_terms(kernel, &some, sums);
        count += kernel->mark_hashes(sums, some.count, start_of(side), low, high, marks + done);
    }
    return count;
}
