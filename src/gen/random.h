/* Random numbers from a counter, so that any number of a stream can be had without the earlier ones.
 * `gen` promises the same positions in every release, so nothing here may ever change. */
#pragma once

#include "column/quantity.h"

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

/* Draws with no bias (Lemire's method), and always takes one step of the counter. */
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

/* The limits that positions are drawn within. */
struct shape {
    struct range lengths, sizes;
    /* If not null, each heap's own limit. There is then one length, and `sizes` spans all the heaps. */
    const uint64_t *board;
};

static inline struct range heap_sizes(const struct shape *shape, size_t index) {
    return shape->board ? (struct range){0, shape->board[index]} : shape->sizes;
}

static inline void draw_heaps(const struct shape *shape, struct random *random, uint64_t *restrict heaps,
                              size_t length) {
    struct random local = *random;
    struct range sizes = shape->sizes;
    if (shape->board)
        for (size_t index = 0; index < length; index++)
            heaps[index] = random_in(&local, heap_sizes(shape, index));
    else
        for (size_t index = 0; index < length; index++) heaps[index] = random_in(&local, sizes);
    *random = local;
}
