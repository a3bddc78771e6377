/* Nim on a matrix, with a lane for each position: the logic that the SIMD tiers share.
 *
 * Columns are ready for that. Rows are first transposed, in blocks of 16 bytes, since shuffles within those
 * are the cheap ones. Zipping pairs of vectors in ever larger units does it. With heaps of 4 bytes:
 *
 *     rows             a0 a1 a2 a3     b0 b1 b2 b3     c0 c1 c2 c3     d0 d1 d2 d3
 *     by 4 bytes       a0 b0 a1 b1     c0 d0 c1 d1     a2 b2 a3 b3     c2 d2 c3 d3
 *     by 8 bytes       a0 b0 c0 d0     a2 b2 c2 d2     a1 b1 c1 d1     a3 b3 c3 d3
 *
 * For sums alone, the two results of each zip are XORed at once, which halves the vectors at each step.
 * Rows of up to 8 bytes are loaded two to a block, already zipped.
 *
 * A tier's solve.c includes this, and defines the functions that are only declared here. */
#pragma once

#include "kernel/simd/vector.h"

enum { BLOCK_BYTES = 16, CACHED_BYTES = 512 << 10 };

/* Loads a block, and each further one of the vector from `step` bytes after the one before. */
SPECIALISED vector load_blocks(const uint8_t *bytes, size_t step);

/* In each block, takes units from the two in turn: from their low halves, or their high ones. */
SPECIALISED vector zip(vector first, vector second, unsigned unit, bool is_high);

/* As zipping the low halves of the blocks at `bytes` and `stride` bytes on, for a stride of at most 8. It
 * reads no further than the first of those blocks. */
SPECIALISED vector load_zipped(const uint8_t *bytes, size_t step, size_t stride, unsigned width);

/* In each lane, the first of the two values if the heap has a winning move, and else the second. */
#ifdef CHOOSES_BY_MASKS
SPECIALISED vector if_winning(vector heaps, vector sums, unsigned width, vector winning, vector losing);
#else
SPECIALISED vector if_winning(vector heaps, vector sums, unsigned width, vector winning, vector losing) {
    return winning ^ ((winning ^ losing) & losing_lanes(heaps, sums, width));
}
#endif

enum layout { COLUMNS, ROW_PAIRS, ROWS };

/* A tile is as many rows as a vector has lanes. This is what its loops need, held in registers. */
struct tiling {
    const uint8_t *const *columns, *rows;
    bool is_far;                   /* too large to be in the cache */
    size_t stride, length, blocks; /* of a row */
    vector tail;                   /* the bytes of a row's last block that are its own */
};

/* Loads one block of each row of a tile. Returns how many vectors that makes. */
SPECIALISED size_t load_rows(struct tiling tiling, unsigned width, enum layout layout, const uint8_t *first,
                             vector rows[BLOCK_BYTES]) {
    size_t count = BLOCK_BYTES / width / (layout == ROW_PAIRS ? 2 : 1),
           step = BLOCK_BYTES / width * tiling.stride;
#pragma GCC unroll 16
    for (size_t index = 0; index < count; index++)
        rows[index] = layout == ROW_PAIRS
                          ? load_zipped(first + 2 * index * tiling.stride, step, tiling.stride, width)
                          : load_blocks(first + index * tiling.stride, step);
    return count;
}

SPECIALISED vector sum_rows(struct tiling tiling, unsigned width, enum layout layout, const uint8_t *first,
                            vector *seen) {
    vector rows[BLOCK_BYTES], more[BLOCK_BYTES];
    size_t last = layout == ROWS ? tiling.blocks - 1 : 0;
    size_t count = load_rows(tiling, width, layout, first + last * BLOCK_BYTES, rows);
#pragma GCC unroll 16
    for (size_t index = 0; index < count; index++) *seen |= rows[index] &= tiling.tail;
    for (size_t block = 0; block < last; block++) {
        load_rows(tiling, width, layout, first + block * BLOCK_BYTES, more);
#pragma GCC unroll 16
        for (size_t index = 0; index < count; index++) {
            rows[index] ^= more[index];
            *seen |= more[index];
        }
    }
#pragma GCC unroll 4
    for (unsigned step = 0; step < lowest_bit(count); step++) {
        unsigned unit = BLOCK_BYTES / (unsigned)count << step;
#pragma GCC unroll 8
        for (size_t pair = 0; pair < count >> (step + 1); pair++)
            rows[pair] = zip(rows[2 * pair], rows[2 * pair + 1], unit, false) ^
                         zip(rows[2 * pair], rows[2 * pair + 1], unit, true);
    }
    return rows[0];
}

/* Turns one block of each row into columns. The zips leave those in the order of their reversed bits. */
SPECIALISED void transpose(struct tiling tiling, unsigned width, enum layout layout, const uint8_t *first,
                           vector *columns) {
    static const uint8_t reversed[BLOCK_BYTES] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
    vector steps[5][BLOCK_BYTES];
    size_t count = load_rows(tiling, width, layout, first, steps[0]);
#pragma GCC unroll 4
    for (unsigned step = 0; step < lowest_bit(count); step++)
#pragma GCC unroll 16
        for (size_t index = 0; index < count; index++)
            steps[step + 1][index] = zip(steps[step][2 * index % count], steps[step][2 * index % count + 1],
                                         BLOCK_BYTES / (unsigned)count << step, 2 * index >= count);
#pragma GCC unroll 16
    for (size_t index = 0; index < count; index++)
        columns[reversed[index] * count / BLOCK_BYTES] = steps[lowest_bit(count)][index];
}

/* Gives the XOR of the columns. `most` bounds their number and is a constant, so that the loops unroll and
 * they can stay in registers. */
SPECIALISED vector load_columns(struct tiling tiling, unsigned width, enum layout layout, size_t most,
                                size_t offset, vector *columns, vector *seen) {
    size_t each = layout == COLUMNS ? 1 : BLOCK_BYTES / width;
    vector sums = {0};
#pragma GCC unroll 16
    for (size_t column = 0; column < most; column++) {
        if (column == tiling.length) break;
        if (layout == COLUMNS)
            columns[column] = load_vector(tiling.columns[column] + offset);
        else if (column % each == 0)
            transpose(tiling, width, layout, tiling.rows + offset + column * width, columns + column);
        sums ^= columns[column];
        *seen |= columns[column];
    }
    return sums;
}

/* Each winning heap replaces those after it, which leaves the first with no branch that depends on them. */
SPECIALISED void find_moves(const vector *columns, size_t length, size_t most, unsigned width, vector sums,
                            enum solving solving, size_t at, struct solution *solution) {
    vector heaps = {0}, befores = {0}, counts = {0};
#pragma GCC unroll 16
    for (size_t number = most; number > 0; number--) {
        if (number > length) continue;
        vector heap = columns[number - 1];
        heaps = if_winning(heap, sums, width, (vector){0} + number * each_heap(width), heaps);
        befores = if_winning(heap, sums, width, heap, befores);
        counts = if_winning(heap, sums, width, counts + each_heap(width), counts);
    }
    /* No lane borrows from the next, since each move leaves fewer stones. */
    store_vector(solution->takes.numbers + at, befores - (befores ^ sums));
    store_vector(solution->heaps.numbers + at, heaps);
    if (solving < SOLVE_ALL) return;
    store_vector(solution->befores.numbers + at, befores);
    store_vector(solution->afters.numbers + at, befores ^ sums);
    store_vector(solution->counts.numbers + at, counts);
}

/* In each lane, `below` if the first is less than the second, and else `otherwise`. */
SPECIALISED vector if_below(vector first, vector second, unsigned width, vector below, vector otherwise) {
    return if_winning(second, first ^ second, width, below, otherwise);
}

/* A move in a heap that is not there finds one of no stones, from which no take is legal. */
SPECIALISED void grade_given(const vector *columns, size_t length, size_t most, unsigned width, vector sums,
                             size_t at, struct solution *solution) {
    const vector zeros = {0}, ones = zeros + each_heap(width);
    vector numbers = load_vector(solution->given_heaps + at), takes = load_vector(solution->given_takes + at);
    vector heaps = zeros, number = solution->first_heap ? ones : zeros;
#pragma GCC unroll 16
    for (size_t column = 0; column < most; column++, number += ones) {
        if (column == length) break;
        heaps = if_below(zeros, numbers ^ number, width, heaps, columns[column]);
    }
    vector winning_takes = heaps - if_winning(heaps, sums, width, heaps ^ sums, heaps);
    vector grades = if_below(zeros, takes ^ winning_takes, width, ones, zeros);
    grades = if_below(zeros, sums, width, grades, LOST * ones);
    grades = if_below(zeros, takes, width, grades, ILLEGAL * ones);
    store_vector(solution->grades.numbers + at, if_below(heaps, takes, width, ILLEGAL * ones, grades));
}

/* The hardware's prefetcher stops at each page, and falls behind a loop that does this much. */
SPECIALISED void prefetch_tile(struct tiling tiling, unsigned width, enum layout layout, size_t offset) {
    enum { ROWS_AHEAD = 8 << 10, COLUMNS_AHEAD = 2 << 10 };
    if (layout != COLUMNS)
        for (size_t line = 0; line < VECTOR_BYTES / width * tiling.stride; line += CACHE_LINE)
            __builtin_prefetch(tiling.rows + offset + line + ROWS_AHEAD, 0, 2);
    else if (offset % CACHE_LINE == 0)
        for (size_t column = 0; column < tiling.length; column++)
            __builtin_prefetch(tiling.columns[column] + offset + COLUMNS_AHEAD, 0, 2);
}

SPECIALISED vector solve_tiles(struct tiling tiling, unsigned width, enum layout layout, size_t most,
                               size_t first, size_t end, enum solving solving, struct solution *solution) {
    vector seen = {0}, columns[MOST_SOLVED_LENGTH] = {{0}};
    for (size_t row = first; row < end; row += VECTOR_BYTES / width) {
        size_t offset = row * (layout == COLUMNS ? width : tiling.stride), at = row % SOLVED_ROWS * width;
        if (tiling.is_far) prefetch_tile(tiling, width, layout, offset);
        vector sums = layout != COLUMNS && solving == SOLVE_SUMS
                          ? sum_rows(tiling, width, layout, tiling.rows + offset, &seen)
                          : load_columns(tiling, width, layout, most, offset, columns, &seen);
        store_vector(solution->sums.numbers + at, sums);
        if (solving == SOLVE_GRADES)
            grade_given(columns, tiling.length, most, width, sums, at, solution);
        else if (solving != SOLVE_SUMS)
            find_moves(columns, tiling.length, most, width, sums, solving, at, solution);
    }
    return seen;
}

SPECIALISED vector solve_in_layout(struct tiling tiling, unsigned width, enum layout layout, size_t first,
                                   size_t end, enum solving solving, struct solution *solution) {
    enum { FEW = 8 };
    if (solving == SOLVE_SUMS)
        return solve_tiles(tiling, width, layout, MOST_SOLVED_LENGTH, first, end, SOLVE_SUMS, solution);
    if (solving == SOLVE_GRADES)
        return solve_tiles(tiling, width, layout, layout == ROW_PAIRS ? FEW / width : MOST_SOLVED_LENGTH,
                           first, end, SOLVE_GRADES, solution);
    if (layout != ROW_PAIRS && tiling.length > FEW)
        return solve_tiles(tiling, width, layout, MOST_SOLVED_LENGTH, first, end, SOLVE_ALL, solution);
    size_t most = layout == ROW_PAIRS ? FEW / width : FEW;
    if (solving == SOLVE_MOVES)
        return solve_tiles(tiling, width, layout, most, first, end, SOLVE_MOVES, solution);
    return solve_tiles(tiling, width, layout, most, first, end, SOLVE_ALL, solution);
}

SPECIALISED vector first_bytes_of_blocks(size_t size) {
    uint64_t low = low_bits(8 * smaller(size, 8)), high = low_bits(8 * (size - smaller(size, 8)));
    vector bytes;
    for (size_t word = 0; word < VECTOR_WORDS; word++) bytes[word] = word % 2 ? high : low;
    return bytes;
}

SPECIALISED uint64_t solve_at_width(const struct matrix *matrix, unsigned width, size_t first, size_t end,
                                    enum solving solving, struct solution *solution) {
    size_t size = matrix->length * width, stride = matrix->stride, tile = VECTOR_BYTES / width;
    enum layout layout = stride == width ? COLUMNS : stride <= 8 ? ROW_PAIRS : ROWS;
    size_t blocks = (size + BLOCK_BYTES - 1) / BLOCK_BYTES, spill = blocks * BLOCK_BYTES - size;
    struct tiling tiling = {matrix->columns,
                            matrix->columns[0],
                            matrix->rows * size > CACHED_BYTES,
                            stride,
                            matrix->length,
                            blocks,
                            first_bytes_of_blocks(layout == ROW_PAIRS ? 2 * size : BLOCK_BYTES - spill)};

    /* A row's last block reaches into the next rows, so the last few are left to the scalar form. */
    size_t unsafe = layout == COLUMNS ? 0 : smaller((spill + stride - 1) / stride, matrix->rows);
    size_t stop = first + (larger(smaller(end, matrix->rows - unsafe), first) - first) / tile * tile;
    vector seen = layout == COLUMNS ? solve_in_layout(tiling, width, COLUMNS, first, stop, solving, solution)
                  : layout == ROW_PAIRS && width < 8
                      ? solve_in_layout(tiling, width, ROW_PAIRS, first, stop, solving, solution)
                      : solve_in_layout(tiling, width, ROWS, first, stop, solving, solution);
    return or_of_lanes(seen, width) | scalar_solve(matrix, stop, end, solving, solution);
}

uint64_t OWN(solve)(const struct matrix *matrix, size_t first, size_t end, enum solving solving,
                    struct solution *solution) {
    FOR_WIDTH(matrix->width, return solve_at_width(matrix, WIDTH, first, end, solving, solution));
}
