/* Random numbers from a counter, so that any of them can be had without those before it.
 * `gen` promises the same positions in every release, so nothing here may ever change. */
#pragma once

#include "base/quantity.h"

#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

/* A bijection in which every bit stirs every other (the constants are those of SplitMix64). */
static inline uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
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

/* Exactly uniform (Lemire's method), and always one step of the counter. */
static inline uint64_t random_in(struct random *random, struct range range) {
    uint64_t size = range.high - range.low + 1, bits = random_next(random);
    if (size == 0) return bits;
    while (UNLIKELY(bits * size < size) && bits * size < -size % size) bits = mix(bits + GOLDEN_STEP);
    return range.low + (uint64_t)((uint128)bits * size >> 64);
}

static inline uint64_t random_below(struct random *random, uint64_t end) {
    return random_in(random, (struct range){0, end - 1});
}

/* A keyed shuffle of 0 to count - 1: a Feistel network over a grid that is barely larger, applied again until the
 * result is in range. */
static inline uint64_t permute(uint64_t index, uint64_t count, uint64_t key) {
    unsigned half = (unsigned)larger(3, bit_length(count - 1) / 2);
    uint64_t rows = larger(8, ((count - 1) >> half) + 1), column_bits = low_bits(half);
    do {
        uint64_t row = index >> half, column = index & column_bits;
        for (uint64_t round = 0; round < 4; round += 2) {
            row += (uint64_t)((uint128)mix(key + round + (column << 8)) * rows >> 64);
            row -= row >= rows ? rows : 0;
            column ^= mix(key + round + 1 + (row << 8)) & column_bits;
        }
        index = row << half | column;
    } while (index >= count);
    return index;
}
