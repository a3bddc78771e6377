/* Random numbers from a counter, so that any of them can be had without those before it.
 * `gen` promises the same positions in every release, so nothing here may ever change. */
#pragma once

#include "base/mix.h"
#include "base/quantity.h"

/* For the shuffle's rounds: on the steps of a counter it does as well as mix(), in one multiply (after
 * wyrand). */
static inline uint64_t scramble(uint64_t counter) {
    uint128 product = (uint128)counter * (counter ^ UINT64_C(0xe7037ed1a0b428db));
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

struct random {
    uint64_t counter;
};

static inline struct random random_stream(uint64_t key, uint64_t index) {
    return (struct random){mix(key + index * GOLDEN_STEP)};
}

static inline void random_skip(struct random *random, uint64_t count) {
    random->counter += count * GOLDEN_STEP;
}

static inline uint64_t random_next(struct random *random) {
    random_skip(random, 1);
    return mix(random->counter);
}

/* With no bias (Lemire's method), and always one step of the counter. */
static inline uint64_t random_in(struct random *random, struct range range) {
    uint64_t size = range.high - range.low + 1, bits = random_next(random);
    if (size == 0) return bits;
    uint128 product = (uint128)bits * size;
    while (UNLIKELY((uint64_t)product < size) && (uint64_t)product < -size % size) {
        bits = mix(bits + GOLDEN_STEP);
        product = (uint128)bits * size;
    }
    return range.low + (uint64_t)(product >> 64);
}

static inline uint64_t random_below(struct random *random, uint64_t end) {
    return random_in(random, (struct range){0, end - 1});
}

/* A keyed shuffle of 0 to count - 1: a Feistel network over a grid that is barely larger, applied again until
 * the result is in range. */
static inline uint64_t permute(uint64_t index, uint64_t count, uint64_t key) {
    unsigned half = (unsigned)larger(3, bit_length(count - 1) / 2);
    uint64_t rows = larger(8, ((count - 1) >> half) + 1), column_bits = low_bits(half);
    do {
        uint64_t row = index >> half, column = index & column_bits;
        for (uint64_t round = 0; round < 4; round += 2) {
            row += (uint64_t)((uint128)scramble(key + (4 * column + round) * GOLDEN_STEP) * rows >> 64);
            row -= row >= rows ? rows : 0;
            column ^= scramble(key + (4 * row + round + 1) * GOLDEN_STEP) & column_bits;
        }
        index = row << half | column;
    } while (index >= count);
    return index;
}
