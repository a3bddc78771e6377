/* What a game says about positions: outcomes and winning moves. */
#pragma once

#include "base/batch.h"
#include "base/error.h"

/* The state that the fragments of a position fold into. Each game gives the two words their meaning. */
struct fold {
    uint64_t sum;  /* merged by XOR */
    uint64_t seen; /* merged by OR */
    uint64_t length;
};

static inline struct fold fold_merge(struct fold first, struct fold second) {
    return (struct fold){first.sum ^ second.sum, first.seen | second.seen, first.length + second.length};
}

/* Few enough that the outcomes are still in the first-level cache when they are printed. */
enum { MOST_OUTCOMES = 1024 };

struct outcomes {
    uint64_t sums[MOST_OUTCOMES];
    uint8_t wins[MOST_OUTCOMES]; /* 1 or 0 */
    size_t win_count;
};

enum move_kind {
    MOVE_TAKE,  /* the heap becomes `after` */
    MOVE_SPLIT, /* the heap becomes `part` and `after - part` */
    MOVE_DOWN,  /* the stones taken join the heap before */
    MOVE_BOTH,  /* both heaps lose `take`; `heap` is 3 */
};

/* A winning move, and also the place from which the search for the next one goes on. */
struct move {
    enum move_kind kind;
    uint64_t heap; /* from 1; 0 before the first move */
    uint64_t take;
    uint64_t before;
    uint64_t after;
    uint64_t part;
    uint64_t note; /* the game's own */
};

/* Lets a report ask for moves without knowing games. The first two functions take won positions only. */
struct game;
struct move_finder {
    const struct game *game;
    /* Steps from a zeroed move through the winning moves in order; false after the last. */
    bool (*next)(const struct game *game, struct span position, uint64_t sum, struct move *move);
    uint128 (*count)(const struct game *game, struct span position, uint64_t sum);
    /* May be null. The first move of each position, or a zeroed one, faster than `next` would give them. */
    void (*firsts)(const struct batch *batch, const uint64_t *sums, struct move *moves);
};
