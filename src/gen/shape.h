/* The limits that positions are drawn within. */
#pragma once

#include "gen/random.h"

struct shape {
    struct range lengths, sizes;
    const uint64_t
        *board; /* if not null: each heap's own limit, for positions of one length; `sizes` spans them all */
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
