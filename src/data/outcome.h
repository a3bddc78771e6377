/* What a game says about positions. */
#pragma once

#include "base/batch.h"

/* Few enough that the outcomes are still in the first-level cache when they are printed. */
enum { MOST_OUTCOMES = 1024 };

struct outcomes {
    uint64_t sums[MOST_OUTCOMES];
    uint8_t wins[MOST_OUTCOMES]; /* 1 or 0 */
    size_t win_count;
};

/* A move that was played. All four count from 1. */
struct ply {
    uint64_t game, number, heap, take;
};

/* Positions and their outcomes. If a position came in fragments that nobody needed whole, the batch has only
 * the last of them. */
struct evaluated {
    const struct batch *batch;
    const struct outcomes *outcomes;
    uint64_t first_index;          /* in the whole input, from 0 */
    uint64_t positions_done;       /* by this run before these */
    uint64_t first_length;         /* of the first position that this run handles */
    const struct kept_cells *kept; /* or null */
    const uint8_t *grades;         /* of the given moves, or null */
    const struct span
        *solved; /* null, or the columns by field that are worked out already; then `sums` is unset */
    const struct ply *plies; /* if the positions arose in play, the move made from each; else null */
};

/* How a move changes a position: `removed` heaps from `first` on give way to `added` others. */
struct edit {
    size_t first, removed, added;
    uint64_t heaps[2];
};
