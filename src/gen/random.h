/* Random numbers from a counter, so that any of them can be had without those before it.
 * `gen` promises the same positions in every release, so nothing here may ever change. */
#pragma once

#include "base/mix.h"
#include "base/quantity.h"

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
