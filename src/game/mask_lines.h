/* Masks a line at a time, for many heaps at once. A tile is a batch whose extent is at most VALUE_TILE. Its
 * rows need LANES bytes after them, which are overwritten. */
#pragma once

#include "game/legal.h"

enum {
    LANES = 16,
    MOST_LINES = UINT8_MAX - 1, /* for which the heaps can be compared as bytes */
    MARK_BYTES = 24 << 10,
};
typedef uint8_t byte_lanes __attribute__((vector_size(LANES)));

struct masker {
    const struct game *game;
    uint64_t max_take;
    size_t used_lines; /* those that any size allows */
    /* The sizes that allow each take: so many from the lowest on, where 255 stands for all that are larger
     * too. */
    uint8_t lows[MOST_LINES], counts[MOST_LINES];
    byte_lanes low_lanes[MOST_LINES], count_lanes[MOST_LINES];
};

static inline struct takes takes_of_size(const struct game *game, uint64_t heap) {
    return game->type->take_rule->legal_takes(game, span_of(&heap, 1), 0);
}

/* For a `max_take` of at most MOST_LINES. */
void masker_open(struct masker *masker, const struct game *game, uint64_t max_take);

/* Writes the legal actions. */
void compare_sizes(const struct masker *masker, const struct batch *tile, uint8_t *row);

/* Writes the winning actions, if the first says that it serves. The extent times `max_take` is at most
 * MARK_BYTES. */
bool tries_takes(const struct masker *masker, const struct batch *batch);
void try_takes(const struct masker *masker, const struct batch *tile, const uint64_t *sums, uint8_t *row);
