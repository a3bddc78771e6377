#include "gen/shuffle.h"

#include "base/mix.h"

enum {
    ROUNDS = 4,
    MOST_KEPT_LINES = 1 << 16, /* 1 MiB of steps, which serve two billion positions */
};

/* An even round's step along the rows for one column, or an odd round's among the columns for one row. On the
 * steps of a counter, its one multiply does as well as mix() (after wyrand). */
SPECIALISED uint64_t compute_step(const struct shuffle *shuffle, uint64_t line, unsigned round) {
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
    shuffle->steps = malloc(lines * ROUNDS * sizeof *shuffle->steps);
    if (!shuffle->steps) return fail_memory(error);
    for (size_t at = 0; at < lines * ROUNDS; at++)
        shuffle->steps[at] = (uint32_t)compute_step(shuffle, at / ROUNDS, at % ROUNDS);
    return true;
}

void shuffle_close(struct shuffle *shuffle) {
    free(shuffle->steps);
}

SPECIALISED uint64_t step(const struct shuffle *shuffle, bool is_kept, uint64_t line, unsigned round) {
    return is_kept ? shuffle->steps[ROUNDS * line + round] : compute_step(shuffle, line, round);
}

SPECIALISED uint64_t permute(const struct shuffle *shuffle, bool is_kept, uint64_t index) {
    do {
        uint64_t row = index >> shuffle->half, column = index & low_bits(shuffle->half);
        for (unsigned round = 0; round < ROUNDS; round += 2) {
            row += step(shuffle, is_kept, column, round);
            row -= row >= shuffle->rows ? shuffle->rows : 0;
            column ^= step(shuffle, is_kept, row, round + 1);
        }
        index = row << shuffle->half | column;
    } while (UNLIKELY(index >= shuffle->count));
    return index;
}

void shuffle_compare(const struct shuffle *shuffle, uint64_t first, size_t size, uint64_t bound,
                     bool *restrict is_beyond) {
    for (size_t at = 0; at < size; at++)
        is_beyond[at] = (shuffle->steps ? permute(shuffle, true, first + at)
                                        : permute(shuffle, false, first + at)) >= bound;
}
