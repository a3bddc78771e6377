/* The one way to read given moves. A move is two numbers, the heap and the take, or one, the action. Every
 * source only says where those numbers lie: in a caller's arrays, in the rows of an npy file, or among the
 * numbers parsed from a table. read_moves() makes moves of them just before they are graded. */
#pragma once

#include "column/element.h"

/* No position has such a heap or action. A take of this size may be legal, but a take of 0 never is. */
#define NO_MOVE UINT64_MAX

struct given_column {
    const uint8_t *data;
    ptrdiff_t stride; /* in bytes */
    struct element_type element;
};

struct given_columns {
    struct given_column items[2];
    size_t count; /* 0 if there are no moves */
    size_t first; /* the row that is to be read first */
};

/* Which columns of a row hold its move, from 0. An action's column stands in both items. */
struct move_places {
    uint64_t items[2];
    size_t count;
};

#define ONLY_MOVES "a file of moves has two columns, the heap and the take, or one, the action"

/* For rows that hold nothing but a move. */
bool place_only_moves(uint64_t length, bool is_take_first, struct move_places *places, struct error *error);

struct given_columns columns_of_rows(const uint8_t *rows, struct element_type element, uint64_t length,
                                     const struct move_places *places);

enum { MOST_READ_MOVES = 1024 };

/* The spans point into the room, or at numbers that could stay where they lie. */
struct given_numbers {
    struct span columns[2]; /* the heaps and the takes; or the actions, and a null span */
    _Alignas(64) uint8_t room[2][MOST_READ_MOVES * sizeof(uint64_t)];
};

/* Reads the first `count` rows, or those that `rows` lists. An element that is no whole number from 0 up,
 * such as -1 or NaN, makes its move one that no game allows: the take is 0, or the action is NO_MOVE. */
void read_moves(const struct kernel *kernel, const struct given_columns *columns, const uint32_t *rows,
                size_t count, struct given_numbers *moves);
