/* What a dataset holds. Any number of threads may add to a census, in any order, with the same result. */
#pragma once

#include "data/part.h"
#include "game/game.h"

enum chart { CHART_HEAPS, CHART_SIZES, CHART_SUMS, CHART_MOVES, CHART_END };

enum { BIN_BITS = 8, BINS = (64 - BIN_BITS + 2) << (BIN_BITS - 1) };

/* How often each value comes, in fixed memory: exactly below 256, and from there on by a value's highest 8
 * bits. A zeroed histogram is empty. */
struct histogram {
    uint64_t largest, inverted_least;
    uint64_t bins[BINS];
};

/* How many low bits of the value its bin ignores. */
static inline unsigned bits_dropped(uint64_t value) {
    return bit_length(value | 1 << (BIN_BITS - 1)) - BIN_BITS;
}

static inline size_t bin_of(uint64_t value) {
    return (bits_dropped(value) << (BIN_BITS - 1)) + (value >> bits_dropped(value));
}

/* Returns null if memory ran out. */
struct census *census_open(const struct kernel *kernel);
void census_close(struct census *census);

/* Adds positions, and adds to the count of wins. With no game, the positions are of the dataset that this one
 * is compared with, which must all be added and settled first. */
bool census_add(struct census *census, const struct game *game, const struct batch *batch, uint64_t *wins,
                struct error *error);

/* Finishes the counting of one dataset, once all its positions are added. Threads that call it at once
 * share the work. It returns false if memory ran out. */
bool census_settle(struct census *census, bool are_others);

struct figures {
    struct totals totals;
    uint64_t distinct[2]; /* losses and wins */
    uint64_t unordered, shared;
    bool has_shared, is_estimate;
    const struct histogram *charts;
};

/* The figures point into the census, which must be settled. */
struct figures census_figures(const struct census *census, const struct totals *totals);

/* Lines and bar charts, or one JSON object. */
bool print_figures(const struct figures *figures, bool as_json, struct buffer *text, struct error *error);
