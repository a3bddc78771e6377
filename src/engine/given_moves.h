/* Moves that come apart from their positions, one for each position of the whole input. */
#pragma once

#include "base/buffer.h"
#include "data/moves.h"

/* Where a task keeps the moves of its parts. */
struct fetched_moves {
    struct buffer heaps, takes;
    unsigned heap_width, take_width;
};

struct move_supply {
    const char *name; /* for messages */
    uint64_t first_index;
    bool is_ordered; /* it must be asked in order; else any thread may ask */

    /* Sets `moves` to those of `count` rows from `first` on, or to as many as it has. */
    bool (*fetch)(struct move_supply *supply, uint64_t first, size_t count, struct fetched_moves *moves,
                  struct error *error);
    /* Ends the fetching, and finds how many moves there are in all. */
    bool (*count)(struct move_supply *supply, uint64_t *count, struct error *error);
    void (*close)(struct move_supply *supply); /* null if it holds nothing */
};

/* Fails unless there is a move for each position, and no more. */
bool check_move_count(struct move_supply *supply, uint64_t positions, struct error *error);

/* The caller's arrays. */
struct move_arrays {
    struct move_supply supply;
    const struct kernel *kernel;
    struct move_column columns[2];
    size_t rows;
};
struct move_supply *supply_from_arrays(struct move_arrays *arrays, const struct kernel *kernel,
                                       uint64_t first_index);
