/* What a dataset holds. Any number of threads may add to a census, in any order, with the same result. */
#pragma once

#include "data/part.h"
#include "game/game.h"
#include "stats/distinct.h"

enum chart { CHART_HEAPS, CHART_SIZES, CHART_SUMS, CHART_MOVES, CHART_END };

enum { BIN_BITS = 8, BINS = (64 - BIN_BITS + 2) << (BIN_BITS - 1), TABLED_HEAPS = 256 };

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

/* The two hashes of one heap. */
struct mixed {
    uint64_t once, twice;
};

struct census {
    const struct kernel *kernel;
    struct mixed small_heaps[TABLED_HEAPS];
    struct distinct ordered; /* a key's lowest bit is its verdict */
    struct distinct unordered, others;
    bool has_others, is_on_others; /* the others are the dataset that this one is compared with */
    atomic_bool lacks_memory;
    _Atomic uint64_t shared;

    pthread_mutex_t lock; /* guards the charts */
    struct histogram charts[CHART_END];

    uint64_t distinct[2], distinct_unordered; /* `distinct` has the losses, and then the wins */
    bool is_estimate;
};

/* Returns null if memory ran out. Any others must be added, settled and summed up first. */
struct census *census_open(const struct kernel *kernel, bool has_others);
void census_close(struct census *census);

/* Adds positions of the dataset at hand, and adds to the count of wins. */
bool census_add(struct census *census, const struct game *game, const struct batch *batch, uint64_t *wins,
                struct error *error);

/* Finishes a census's counting of the dataset at hand. Threads that call it at once share the work. */
void census_settle(void *context);

/* Ends a settled dataset, and fills in the distinct counts and `is_estimate`. */
bool census_sum_up(struct census *census, const struct totals *totals, struct error *error);

/* Lines and bar charts, or one JSON object. */
bool print_figures(const struct census *census, const struct totals *totals, bool as_json,
                   struct buffer *text, struct error *error);
