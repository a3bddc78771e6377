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

enum { SHUFFLE_BYTES = 16, CACHED_BYTES = 512 << 10, ROWS_AHEAD = 8 << 10, COLUMNS_AHEAD = 2 << 10 };

/* As zipping the low halves of the blocks at `bytes` and `stride` bytes on, for a stride of at most 8. It
 * reads no further than the first of those blocks. */
SPECIALISED vector load_zipped(const uint8_t *bytes, size_t step, size_t stride, unsigned width) {
#if TIER_AVX2
    vector places = (vector){0} + BYTE_PLACES;
    return (vector)_mm256_shuffle_epi8((__m256i)load_blocks(bytes, bytes + step),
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
    for (size_t index = 0; index < count; index++, first += in_pairs ? 2 * stride : stride)
        rows[index] = in_pairs ? load_zipped(first, step, stride, width) : load_blocks(first, first + step);
    return count;
}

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

static bool is_beyond_cache(const struct matrix *matrix) {
    return (matrix->rows_before + matrix->rows) * matrix->length * matrix->width > CACHED_BYTES;
}

/* What is made of each tile. The first two go to a solution, and the last to a strip's copies. */
enum tile_work { TILE_SUMS, TILE_MOVES, TILE_COLUMNS };

SPECIALISED uint64_t walk_tiles(const struct matrix *matrix, unsigned width, bool in_pairs, size_t first,
                                size_t count, enum tile_work work, struct solution *solution,
                                struct strip *strip) {
    size_t stride = matrix->stride, length = matrix->length, step = VECTOR_BYTES / width * stride;
    size_t last_block = width == 1 || in_pairs ? 0 : (length * width - 1) / SHUFFLE_BYTES;
    size_t own = in_pairs ? 2 * length * width : length * width - last_block * SHUFFLE_BYTES;
    vector seen = {0}, tail = in_each_block(low_bits(8 * own), low_bits(8 * (own - smaller(own, 8))));
    const uint8_t *tile = matrix->columns[0] + first * stride;
    size_t prefetched = is_beyond_cache(matrix) ? step : 0;
    for (size_t at = 0; at < count * width; at += VECTOR_BYTES, tile += step) {
        prefetch_ahead(tile, prefetched, ROWS_AHEAD);
        if (work == TILE_SUMS)
            store_vector((uint8_t *)solution->sums + at,
                         sum_tile(tile, stride, width, in_pairs, last_block, tail, &seen));
        else if (work == TILE_MOVES)
            seen |= move_in_tile(tile, stride, length, width, in_pairs, at, solution);
        else
            for (size_t block = 0; block <= last_block; block++)
                transpose_block(tile + block * SHUFFLE_BYTES, stride, width, in_pairs,
                                (uint8_t *)strip->copies + block * SHUFFLE_BYTES / width * STRIP_BYTES + at,
                                STRIP_BYTES);
    }
    return or_of_lanes(seen, width);
}

SPECIALISED uint64_t walk_rows(const struct matrix *matrix, size_t first, size_t count, enum tile_work work,
                               struct solution *solution, struct strip *strip) {
    FOR_WIDTH(matrix->width,
              return WIDTH < 8 && matrix->stride <= 8
                         ? walk_tiles(matrix, WIDTH, true, first, count, work, solution, strip)
                         : walk_tiles(matrix, WIDTH, false, first, count, work, solution, strip));
}

uint64_t sum_rows(const struct matrix *matrix, size_t count, struct solution *solution) {
    return walk_rows(matrix, 0, count, TILE_SUMS, solution, NULL);
}

uint64_t move_in_rows(const struct matrix *matrix, size_t count, struct solution *solution) {
    return walk_rows(matrix, 0, count, TILE_MOVES, solution, NULL);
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
    walk_rows(matrix, first, count, TILE_COLUMNS, NULL, strip);
}

#endif
