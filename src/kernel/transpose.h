/* A matrix of heaps as columns, so that a vector has one heap of each of many positions, and each position
 * keeps its own lane. For every tier but scalar. */
#pragma once

#include "kernel/tier.h"

enum { STRIP_BYTES = 256, MOST_HEAPS_IN_REGISTERS = 8 };

/* Some consecutive rows of a matrix, up to STRIP_BYTES of each column. */
struct strip {
    const uint8_t *columns[MOST_SOLVED_LENGTH]; /* in `copies`, unless the matrix lies as columns */
    _Alignas(CACHE_LINE) uint8_t copies[MOST_SOLVED_LENGTH][STRIP_BYTES];
};

static inline bool lies_as_columns(const struct matrix *matrix) {
    return matrix->stride == matrix->width;
}

/* Where vectors must stop between `first` and `end`, and leave the rest to plain loops. They take whole
 * vectors of rows, and never the matrix's last few, since a row is loaded with up to 15 bytes after it. */
static inline size_t end_of_vectors(const struct matrix *matrix, size_t first, size_t end) {
    size_t spill = -(matrix->length * matrix->width) % 16, lanes = VECTOR_BYTES / matrix->width;
    size_t unsafe = lies_as_columns(matrix) || matrix->rows >= end + spill
                        ? 0
                        : smaller((spill + matrix->stride - 1) / matrix->stride, matrix->rows);
    return first + ((larger(smaller(end, matrix->rows - unsafe), first) - first) & -lanes);
}

/* Filling 512 bits from rows costs more than it saves, so AVX-512 takes these functions from AVX2. */
#if TIER_AVX512
#define TRANSPOSER avx2
#else
#define TRANSPOSER TIER
#endif
#define load_strip OF_TIER(TRANSPOSER, strip_loader)
#define sum_rows OF_TIER(TRANSPOSER, row_summer)
#define move_in_rows OF_TIER(TRANSPOSER, row_mover)

/* Fills the strip with `count` rows from `first` on, all before end_of_vectors(). */
void load_strip(const struct matrix *matrix, size_t first, size_t count, struct strip *strip);

/* Sums the first rows of a matrix of rows, with half of load_strip()'s shuffles. Returns the heaps' OR. */
uint64_t sum_rows(const struct matrix *matrix, size_t count, struct solution *solution);

/* As sum_rows(), for at most MOST_HEAPS_IN_REGISTERS columns, but with the heap and the take of Nim's first
 * move too. The columns never leave the registers, which saves a fifth of the time that a strip takes. */
uint64_t move_in_rows(const struct matrix *matrix, size_t count, struct solution *solution);
