/* A keyed shuffle of 0 to count - 1: a Feistel network over a barely larger grid, applied again until the
 * result is in range. `gen` promises the same positions in every release, so its results may never change. */
#include "gen/generator.h"

enum {
    ROUNDS = 4,
    MOST_KEPT_LINES = 1 << 16, /* whose steps fit 16 bits, and serve two billion positions */
};

/* Gives an even round's step along the rows for one column, or an odd round's among the columns for one row.
 * On the steps of a counter, one multiply does as well as mix() (after wyrand). */
SPECIALISED uint64_t step(const struct shuffle *shuffle, uint64_t line, unsigned round) {
    if (shuffle->steps) return shuffle->steps[ROUNDS * line + round];
    uint64_t counter = shuffle->key + (ROUNDS * line + round) * GOLDEN_STEP;
    uint128 product = (uint128)counter * (counter ^ UINT64_C(0xe7037ed1a0b428db));
    uint64_t bits = (uint64_t)(product >> 64) ^ (uint64_t)product;
    return round % 2 ? bits & low_bits(shuffle->half) : (uint64_t)((uint128)bits * shuffle->rows >> 64);
}

bool shuffle_open(struct shuffle *shuffle, uint64_t count, uint64_t key, struct error *error) {
    unsigned half = (unsigned)larger(3, bit_length(count - 1) / 2);
    *shuffle = (struct shuffle){count, key, half, larger(8, ((count - 1) >> half) + 1), NULL};
    uint64_t lines = larger(shuffle->rows, UINT64_C(1) << half);
    if (lines > MOST_KEPT_LINES) return true;
    uint16_t *steps = malloc(lines * ROUNDS * sizeof *steps);
    if (!steps) return fail_memory(error);
    for (size_t at = 0; at < lines * ROUNDS; at++)
        steps[at] = (uint16_t)step(shuffle, at / ROUNDS, at % ROUNDS);
    shuffle->steps = steps;
    return true;
}

SPECIALISED uint64_t next_row(const struct shuffle *shuffle, uint64_t row, uint64_t column, unsigned round) {
    row += step(shuffle, column, round);
    return smaller(row, row - shuffle->rows);
}

/* All but the last round, which changes only the column. Returns the row. */
SPECIALISED uint64_t first_rounds(const struct shuffle *shuffle, uint64_t index, uint64_t *column) {
    *column = index & ((UINT64_C(1) << shuffle->half) - 1);
    uint64_t row = next_row(shuffle, index >> shuffle->half, *column, 0);
    *column ^= step(shuffle, row, 1);
    return next_row(shuffle, row, *column, 2);
}

static uint64_t permute(const struct shuffle *shuffle, uint64_t index) {
    do {
        uint64_t column, row = first_rounds(shuffle, index, &column);
        index = row << shuffle->half | (column ^ step(shuffle, row, 3));
    } while (index >= shuffle->count);
    return index;
}

/* The indexes that are sent below the count of losses are the losses. The row alone decides, unless that
 * count or the count of all positions lies in it. */
void choose_wins(const struct generator *generator, uint64_t first, size_t count, uint8_t *restrict wins) {
    if (generator->losses == 0 || generator->losses == generator->count) {
        memset(wins, generator->losses == 0, count);
        return;
    }
    const struct shuffle shuffle = generator->shuffle;
    uint64_t bound_row = generator->losses >> shuffle.half, last_row = shuffle.count >> shuffle.half;
    for (size_t at = 0; at < count; at++) {
        uint64_t column, row = first_rounds(&shuffle, first + at, &column);
        wins[at] = row > bound_row;
        if (UNLIKELY(row == bound_row || row >= last_row))
            wins[at] = permute(&generator->shuffle, first + at) >= generator->losses;
    }
}
