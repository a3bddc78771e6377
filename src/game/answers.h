/* What a game does with batches of positions: evaluate them, choose and count winning moves, grade given
 * moves, make masks, apply moves and see whether play is over. Nothing outside this folder knows how. */
#pragma once

#include "game/game.h"

/* How moves are numbered, in masks and as actions. */
struct actions {
    uint64_t max_take; /* 0 if none was given */
    bool is_heap_major;
};

/* The number of the move that takes from the heap at `index`, in a position of that length. */
static inline uint64_t action_number(struct actions actions, size_t length, size_t index, uint64_t take) {
    return actions.is_heap_major ? index * actions.max_take + take - 1 : (take - 1) * length + index;
}

/* A move for each position, as the user gives it. The spans may be of any width. */
struct given_moves {
    struct span heaps, takes; /* if the takes are null, `heaps` holds action numbers */
    bool is_zero_based;       /* the first heap is called 0 */
};

struct question {
    unsigned needs; /* see data/field.h; with none, the wins are only counted */

    /* A random winning move is chosen by a key. Unless `keys` gives them, the keys come from the seed and
     * each position's index, which is `first_index` plus its entry in `rows`, or else its place. */
    bool picks_at_random;
    uint64_t seed, first_index;
    const uint32_t *rows;
    const uint64_t *keys;

    struct given_moves given;
    struct actions actions;
    bool caps_counts; /* a count above 2^64-1 is given as that number, and is no fault */
};

/* A move for each row, as the columns of a struct move. All are 0 in a row with no move. */
struct moves {
    struct span heap, take, before, after;
    struct span part;     /* null if no move splits a heap */
    const uint64_t *next; /* that of struct move, where there is one row */
};

static inline struct moves moves_of_columns(const struct move_columns *columns, size_t count) {
    return (struct moves){span_of(columns->heap, count), span_of(columns->take, count),
                          span_of(columns->before, count), span_of(columns->after, count),
                          .part = span_of(columns->part, count)};
}

static inline struct moves moves_of_one(const struct move *move) {
    return (struct moves){span_of(&move->heap, 1),  span_of(&move->take, 1), span_of(&move->before, 1),
                          span_of(&move->after, 1), span_of(&move->part, 1), move->next};
}

static inline void store_move(struct move_columns *columns, size_t row, const struct move *move) {
    columns->heap[row] = move->heap;
    columns->take[row] = move->take;
    columns->before[row] = move->before;
    columns->after[row] = move->after;
    columns->part[row] = move->part;
}

/* The ways in which positions were answered, for --stats. */
enum path {
    PATH_PLANES,  /* Nim's verdicts straight from bit planes */
    PATH_COLUMNS, /* Nim's sums straight from many columns */
    PATH_LANES,   /* short positions, each in a lane of the vectors */
    PATH_ROWS,    /* the game's own evaluate() */
    PATH_FOLDS,   /* a position in fragments */
    PATH_GROUPS,  /* Nim's moves by comparing a group of a position's heaps at once */
    PATH_LISTS,   /* moves from a list of every heap's winning moves */
    PATH_STEPS,   /* moves one at a time */
    PATH_COUNT,
};

/* Writes the names of a set of paths, with commas between them. */
enum { PATH_NAMES_SIZE = 8 * PATH_COUNT };
void name_paths(unsigned paths, char names[PATH_NAMES_SIZE]);

/* Only what the question needs is filled in. The spans are of whatever width holds them. */
struct answers {
    struct solution solution; /* what the spans point into */
    struct batch batch;       /* the positions that were answered; plain rows with NEEDS_HEAPS */
    struct outcomes outcomes; /* its `sums` are set only with NEEDS_WIDE_SUMS */
    struct span sums, counts;
    struct moves moves;
    struct given_moves given; /* as heaps and takes, even if they were actions */
    const uint64_t *keys;     /* that pick the moves; null for the first */
    uint8_t grades[MOST_OUTCOMES];
    bool caps_counts;
    unsigned paths; /* the set of those that were taken since answers_open() */

    uint64_t own_keys[MOST_OUTCOMES];
    uint32_t action_heaps[MOST_OUTCOMES], action_takes[MOST_OUTCOMES];
    struct buffer rows, narrowed, padded;
};

/* Use this in place of an initialiser, which would clear all the arrays. */
void answers_open(struct answers *answers);
void answers_close(struct answers *answers);

/* Answers the first positions of a batch that is not empty, in any layout: at least one, and at most
 * MOST_OUTCOMES unless nothing is needed. After a fault, `answers->batch` has any that were answered. */
bool game_solve(const struct game *game, const struct batch *batch, const struct question *question,
                struct answers *answers, struct error *error);

/* The same where `answers` has its batch, as plain rows, and its outcomes already. */
bool game_answer(const struct game *game, const struct question *question, struct answers *answers,
                 struct error *error);

/* Gives one position, or its last fragment, that verdict, such as the total of its folds. Returns true. */
bool answer_by_verdict(const struct batch *batch, const struct verdict *verdict, struct answers *answers);

/* Makes each row's move in a copy of its position, which is the row's own or the one that `position_of`
 * names, in order. A row with no move keeps the position. Of the moves, a game with takes reads only `heap`
 * and `take`. `next` is plain rows in `storage`; after a fault, which is at a row, it has the rows before
 * that one. */
bool game_apply(const struct game *game, const struct batch *positions, const uint32_t *position_of,
                const struct moves *moves, struct buffer *storage, struct batch *next, struct error *error);
bool game_apply_one(const struct game *game, struct span position, const struct move *move,
                    struct buffer *storage, struct span *next, struct error *error);

/* Writes 1 for each plain row in which there is no legal move, else 0. If the rows are what graded moves have
 * left, `grades` has those grades; else it is null. */
void game_mark_over(const struct game *game, const struct batch *batch, const uint8_t *grades,
                    uint8_t *marks);

/* The rest is for games whose move is a heap and a take. `positions` are plain, and start at `first`. */

/* As game_apply(), for the given moves that are legal. */
bool game_apply_given(const struct game *game, const struct batch *positions, const struct answers *answers,
                      size_t first, struct buffer *storage, struct batch *next, struct error *error);

/* Gives each position a row of length × max_take bytes in `storage`, with a 1 for each action that is legal,
 * or that wins. A legal take above `max_take` is a fault, and the rows before it are written. */
enum mask { MASK_LEGAL, MASK_WINNING };
bool game_mask(const struct game *game, const struct batch *positions, const struct answers *answers,
               size_t first, enum mask mask, struct actions actions, struct buffer *storage,
               struct batch *masks, struct error *error);

/* Sets the legal move of that number, from 0, in order of heap and then of take; or zeros if there are too
 * few. Returns how many moves it passed over, so the largest number counts them all. */
uint128 game_legal_move(const struct game *game, struct span position, uint128 number, struct move *move);

/* A width that holds every heap that play from these positions can make. */
unsigned game_width_in_play(const struct game *game, const struct batch *openings);
