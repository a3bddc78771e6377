/* Rows to columns, in blocks of 16 bytes, since shuffles within those are the cheap ones. Zipping pairs of
 * vectors in ever larger units does it. With heaps of 4 bytes:
 *
 *     rows             a0 a1 a2 a3     b0 b1 b2 b3     c0 c1 c2 c3     d0 d1 d2 d3
 *     by 4 bytes       a0 b0 a1 b1     c0 d0 c1 d1     a2 b2 a3 b3     c2 d2 c3 d3
 *     by 8 bytes       a0 b0 c0 d0     a2 b2 c2 d2     a1 b1 c1 d1     a3 b3 c3 d3
 *
 * For sums alone, the two results of each zip are XORed at once, which halves the vectors at each step.
 * Rows of up to 8 bytes are loaded in pairs, two to a block and already zipped. A tile is as many rows as a
 * vector has lanes. */
#include "kernel/transpose.h"

#if !TIER_SCALAR && !TIER_AVX512

#include "kernel/tier.h"

enum { SHUFFLE_BYTES = 16, CACHED_BYTES = 512 << 10 };

/* Loads a block, and any second block of the vector from `step` bytes after it. */
SPECIALISED vector load_blocks(const uint8_t *bytes, size_t step) {
#if TIER_AVX2
    return (vector)_mm256_set_m128i(_mm_loadu_si128((const void *)(bytes + step)),
                                    _mm_loadu_si128((const void *)bytes));
#else
    (void)step;
    return load_vector(bytes);
#endif
}

/* As zipping the low halves of the blocks at `bytes` and `stride` bytes on, for a stride of at most 8. It
 * reads no further than the first of those blocks. */
SPECIALISED vector load_zipped(const uint8_t *bytes, size_t step, size_t stride, unsigned width) {
#if TIER_AVX2
    vector places = (vector){0} + BYTE_PLACES;
    return (vector)_mm256_shuffle_epi8((__m256i)load_blocks(bytes, step),
                                       (__m256i)zip(places, places + EACH_BYTE * stride, width, false));
#else
    (void)step;
    return zip((vector){load_number(bytes, 8, 0)}, (vector){load_number(bytes + stride, 8, 0)}, width, false);
#endif
}

/* Loads one block of each row of a tile. Returns how many vectors that makes. */
SPECIALISED size_t load_tile(const uint8_t *first, size_t stride, unsigned width, bool in_pairs,
                             vector rows[SHUFFLE_BYTES]) {
    size_t count = SHUFFLE_BYTES / width / (in_pairs ? 2 : 1), step = SHUFFLE_BYTES / width * stride;
#pragma GCC unroll 16
    for (size_t index = 0; index < count; index++)
        rows[index] = in_pairs ? load_zipped(first + 2 * index * stride, step, stride, width)
                               : load_blocks(first + index * stride, step);
    return count;
}

static bool is_beyond_cache(const struct matrix *matrix) {
    return (matrix->rows_before + matrix->rows) * matrix->length * matrix->width > CACHED_BYTES;
}

/* The hardware's prefetcher stops at each page, and falls behind a loop that does this much. */
SPECIALISED void prefetch_ahead(const uint8_t *bytes, size_t size, size_t distance) {
    for (size_t line = 0; line < size; line += CACHE_LINE) __builtin_prefetch(bytes + line + distance, 0, 2);
}

enum { ROWS_AHEAD = 8 << 10, COLUMNS_AHEAD = 2 << 10 };

/* `tail` has the bytes of a row's last block that are the row's own. */
SPECIALISED vector sum_tile(const uint8_t *first, size_t stride, unsigned width, bool in_pairs,
                            size_t last_block, vector tail, vector *seen) {
    vector rows[SHUFFLE_BYTES], more[SHUFFLE_BYTES];
    size_t count = load_tile(first + last_block * SHUFFLE_BYTES, stride, width, in_pairs, rows);
#pragma GCC unroll 16
    for (size_t index = 0; index < count; index++) *seen |= rows[index] &= tail;
    for (size_t block = 0; block < last_block; block++) {
        load_tile(first + block * SHUFFLE_BYTES, stride, width, in_pairs, more);
#pragma GCC unroll 16
        for (size_t index = 0; index < count; index++) {
            rows[index] ^= more[index];
            *seen |= more[index];
        }
    }
#pragma GCC unroll 4
    for (unsigned step = 0; step < lowest_bit(count); step++) {
        unsigned unit = width << (in_pairs + step);
#pragma GCC unroll 8
        for (size_t pair = 0; pair < count >> (step + 1); pair++)
            rows[pair] = zip(rows[2 * pair], rows[2 * pair + 1], unit, false) ^
                         zip(rows[2 * pair], rows[2 * pair + 1], unit, true);
    }
    return rows[0];
}

SPECIALISED uint64_t sum_tiles(const struct matrix *matrix, unsigned width, bool in_pairs, size_t first,
                               size_t count, uint8_t *sums) {
    size_t stride = matrix->stride, size = matrix->length * width, step = VECTOR_BYTES / width * stride;
    size_t last_block = width == 1 || in_pairs ? 0 : (size - 1) / SHUFFLE_BYTES;
    size_t own = in_pairs ? 2 * size : size - last_block * SHUFFLE_BYTES;
    vector seen = {0}, tail = in_each_block(low_bits(8 * own), low_bits(8 * (own - smaller(own, 8))));
    const uint8_t *tile = matrix->columns[0] + first * stride;
    size_t prefetched = is_beyond_cache(matrix) ? step : 0;
    for (size_t at = 0; at < count * width; at += VECTOR_BYTES, tile += step) {
        prefetch_ahead(tile, prefetched, ROWS_AHEAD);
        store_vector(sums + at, sum_tile(tile, stride, width, in_pairs, last_block, tail, &seen));
    }
    return or_of_lanes(seen, width);
}

uint64_t sum_rows(const struct matrix *matrix, size_t first, size_t count, uint8_t *sums) {
    FOR_WIDTH(matrix->width, return WIDTH < 8 && matrix->stride <= 8
                                        ? sum_tiles(matrix, WIDTH, true, first, count, sums)
                                        : sum_tiles(matrix, WIDTH, false, first, count, sums));
}

/* Turns one block of each row of a tile into columns, `spacing` bytes apart. The zips leave those in the
 * order of their reversed bits. */
SPECIALISED void transpose_block(const uint8_t *first, size_t stride, unsigned width, bool in_pairs,
                                 uint8_t *columns, size_t spacing) {
    static const uint8_t reversed[SHUFFLE_BYTES] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
    vector steps[5][SHUFFLE_BYTES];
    size_t count = load_tile(first, stride, width, in_pairs, steps[0]);
#pragma GCC unroll 4
    for (unsigned step = 0; step < lowest_bit(count); step++)
#pragma GCC unroll 16
        for (size_t index = 0; index < count; index++)
            steps[step + 1][index] = zip(steps[step][2 * index % count], steps[step][2 * index % count + 1],
                                         width << (in_pairs + step), 2 * index >= count);
#pragma GCC unroll 16
    for (size_t index = 0; index < count; index++)
        store_vector(columns + reversed[index] * count / SHUFFLE_BYTES * spacing,
                     steps[lowest_bit(count)][index]);
}

/* Each winning heap replaces those after it, which leaves the first. Returns the OR of the tile's heaps. */
SPECIALISED vector move_in_tile(const uint8_t *first, size_t stride, size_t length, unsigned width,
                                bool in_pairs, size_t at, struct solution *solution) {
    const size_t most = in_pairs ? 8 / width : MOST_HEAPS_IN_REGISTERS;
    vector columns[SHUFFLE_BYTES], sums = {0}, seen = {0}, numbers = {0}, befores = {0};
#pragma GCC unroll 8
    for (size_t column = 0; column < most; column++) {
        if (column == length) break;
        if (column % (SHUFFLE_BYTES / width) == 0)
            transpose_block(first + column * width, stride, width, in_pairs, (uint8_t *)(columns + column),
                            VECTOR_BYTES);
        sums ^= columns[column];
        seen |= columns[column];
    }
#pragma GCC unroll 8
    for (size_t number = most; number > 0; number--) {
        if (number > length) continue;
        vector has_none = losing_lanes(columns[number - 1], sums, width);
        numbers = blend(has_none, numbers, (vector){0} + number * each_heap(width));
        befores = blend(has_none, befores, columns[number - 1]);
    }
    store_vector((uint8_t *)solution->sums + at, sums);
    store_vector((uint8_t *)solution->moves.heap + at, numbers);
    /* No lane borrows from the next, since each move leaves fewer stones. */
    store_vector((uint8_t *)solution->moves.take + at, befores - (befores ^ sums));
    return seen;
}

SPECIALISED uint64_t move_in_tiles(const struct matrix *matrix, unsigned width, bool in_pairs, size_t count,
                                   struct solution *solution) {
    size_t stride = matrix->stride, length = matrix->length, step = VECTOR_BYTES / width * stride;
    size_t prefetched = is_beyond_cache(matrix) ? step : 0;
    const uint8_t *tile = matrix->columns[0];
    vector seen = {0};
    for (size_t at = 0; at < count * width; at += VECTOR_BYTES, tile += step) {
        prefetch_ahead(tile, prefetched, ROWS_AHEAD);
        seen |= move_in_tile(tile, stride, length, width, in_pairs, at, solution);
    }
    return or_of_lanes(seen, width);
}

uint64_t move_in_rows(const struct matrix *matrix, size_t count, struct solution *solution) {
    FOR_WIDTH(matrix->width, return WIDTH < 8 && matrix->stride <= 8
                                        ? move_in_tiles(matrix, WIDTH, true, count, solution)
                                        : move_in_tiles(matrix, WIDTH, false, count, solution));
}

SPECIALISED void transpose_tiles(const struct matrix *matrix, unsigned width, bool in_pairs, size_t first,
                                 size_t count, struct strip *strip) {
    size_t stride = matrix->stride, step = VECTOR_BYTES / width * stride,
           length = width == 1 || in_pairs ? 1 : matrix->length;
    const uint8_t *tile = matrix->columns[0] + first * stride;
    size_t prefetched = is_beyond_cache(matrix) ? step : 0;
    for (size_t at = 0; at < count * width; at += VECTOR_BYTES, tile += step) {
        prefetch_ahead(tile, prefetched, ROWS_AHEAD);
        for (size_t column = 0; column < length; column += SHUFFLE_BYTES / width)
            transpose_block(tile + column * width, stride, width, in_pairs,
                            (uint8_t *)strip->copies + column * STRIP_BYTES + at, STRIP_BYTES);
    }
}

void load_strip(const struct matrix *matrix, size_t first, size_t count, struct strip *strip) {
    if (lies_as_columns(matrix)) {
        size_t prefetched = is_beyond_cache(matrix) ? count * matrix->width : 0;
        for (size_t column = 0; column < matrix->length; column++) {
            strip->columns[column] = matrix->columns[column] + first * matrix->width;
            prefetch_ahead(strip->columns[column], prefetched, COLUMNS_AHEAD);
        }
        return;
    }
    for (size_t column = 0; column < MOST_SOLVED_LENGTH; column++)
        strip->columns[column] = strip->copies[column];
    FOR_WIDTH(matrix->width, WIDTH < 8 && matrix->stride <= 8
                                 ? transpose_tiles(matrix, WIDTH, true, first, count, strip)
                                 : transpose_tiles(matrix, WIDTH, false, first, count, strip));
}

#endif
