/* Legal moves, for the games whose move is a heap and a take. All of it goes by rule, and lists no moves.
 * The positions must have been evaluated. */
#pragma once

#include "game/game.h"

/* What may be taken from one heap: each number up to `most` that is in one of the ranges, and `last`. */
struct takes {
    const struct range *ranges; /* sorted, apart and from 1; null for every number from 1 */
    size_t range_count;
    uint64_t most;
    uint64_t last; /* above `most`, or 0 */
};

/* A move for each position of a batch. */
struct given_moves {
    uint64_t heaps[MOST_OUTCOMES], takes[MOST_OUTCOMES];
    uint64_t first_heap; /* what the first heap is called */
};

/* Heaps are counted from 0 here. */
typedef struct takes legal_takes_step(const struct game *game, struct span position, size_t index);
/* For a legal take. A take of 0 may get either answer. */
typedef bool leaves_loss_step(const struct game *game, struct span position, uint64_t sum, size_t index,
                              uint64_t take);

struct take_rule {
    legal_takes_step *legal_takes;
    leaves_loss_step *leaves_loss;

    /* May be null. Made by DEFINE_GRADE, so that the two above are inlined. */
    void (*grade)(const struct game *game, const struct evaluated *evaluated, const struct given_moves *moves,
                  uint8_t *grades);
    /* May be null. Does all that grade_moves() does, for a game that has a kernel for it. */
    void (*grade_spans)(const struct game *game, const struct evaluated *evaluated, struct span heaps,
                        struct span takes, bool is_zero_based, uint8_t *grades);
    /* May be null. Sets the winning actions in cleared rows, faster than stepping through them would. The
     * batch's extent is at most VALUE_TILE. */
    void (*mark_wins)(const struct game *game, const struct batch *batch, const uint64_t *sums,
                      uint64_t max_take, uint8_t *rows);
    bool takes_any_number; /* the legal takes are 1 to the heap's size */
    /* They are 1 to some number that depends on the whole position. Otherwise only the heap's size matters,
     * and all heaps above a take agree on it. */
    bool takes_depend_on_position;
    /* No heap up to that size allows a larger take. It may be null where only the size matters, and a larger
     * heap allows all that a smaller one does. */
    uint64_t (*longest_take)(const struct game *game, uint64_t heap);

    /* Null unless a take limits the next one. Changes a copy of the game, for the position that follows. */
    void (*remember)(struct game *copy, uint64_t take);
};

/* Refuses any other game by name. `what` is what the user asked for: "the field 'grade'". */
bool require_takes(const struct game *game, const char *what, struct error *error);

/* Writes an enum grade for each position. The spans have a number for each, and may be of any width. */
void grade_moves(const struct game *game, const struct evaluated *evaluated, struct span heaps,
                 struct span takes, bool is_zero_based, uint8_t *grades);

/* The legal moves are in order of heap, then of take. A zeroed move steps to the first; `number` is from 0.
 * Both return false past the last. */
uint128 count_legal_moves(const struct game *game, struct span position);
bool next_legal_move(const struct game *game, struct span position, struct move *move);
bool nth_legal_move(const struct game *game, struct span position, uint128 number, struct move *move);

enum mask { MASK_LEGAL, MASK_WINNING };

/* For `count` positions from `first` on, writes rows of length × max_take bytes, each 0 or 1, with no gap
 * between them. Action (take - 1) × length + heap - 1. A legal take above `max_take` is a fault at its
 * position, counted in the whole batch; the rows before that one are written. */
bool mask_moves(const struct game *game, const struct evaluated *evaluated, size_t first, size_t count,
                enum mask mask, uint64_t max_take, uint8_t *rows, struct error *error);

static inline struct takes takes_up_to(uint64_t most) {
    return (struct takes){.most = most};
}

/* Whether a model's take is legal is hard to predict, so no branch depends on it. */
SPECIALISED bool takes_hold(struct takes takes, uint64_t take) {
    bool is_held = take - 1 < takes.most;
    if (takes.ranges) {
        const struct range *range = takes.ranges;
        for (size_t unsure = takes.range_count, half; (half = unsure / 2) > 0; unsure -= half)
            range += half * (range[half].low <= take);
        is_held &= take - range->low <= range->high - range->low;
    }
    return is_held | (takes.last && take == takes.last);
}

SPECIALISED void grade_at_width(legal_takes_step *legal_takes, leaves_loss_step *leaves_loss,
                                const struct game *game, struct batch batch, unsigned width,
                                const struct outcomes *outcomes, const struct given_moves *moves,
                                uint8_t *restrict grades) {
    batch.width = width;
    for (size_t at = 0; at < batch.count; at++) {
        struct span position = batch_position(&batch, at);
        grades[at] = GRADE_ILLEGAL;
        if (UNLIKELY(position.length == 0)) continue;
        uint64_t index = moves->heaps[at] - moves->first_heap, take = moves->takes[at];
        bool is_legal = index < position.length;
        index &= -(uint64_t)is_legal;
        is_legal &= takes_hold(legal_takes(game, position, index), take);
        bool wins = leaves_loss(game, position, outcomes->sums[at], index, take & -(uint64_t)is_legal);
        unsigned grade = (unsigned)(GRADE_LOST - outcomes->wins[at] - wins);
        grades[at] = (uint8_t)((grade | (unsigned)(is_legal - 1)) & GRADE_ILLEGAL);
    }
}

/* For mark_wins, where a heap has at most one winning take. With none it stores a 0 in the first line, which
 * spares a branch. */
SPECIALISED void mark_take(uint8_t *row, size_t length, size_t index, uint64_t take, bool wins) {
    row[((take - 1) & -(uint64_t)wins) * length + index] = wins;
}

typedef void mark_row_step(const struct game *game, struct span position, uint64_t sum,
                           uint8_t *restrict row);

SPECIALISED void mark_rows(mark_row_step *mark_row, const struct game *game, struct batch batch,
                           unsigned width, const uint64_t *sums, uint64_t max_take, uint8_t *restrict row) {
    batch.width = width;
    for (size_t at = 0; at < batch.count; at++) {
        struct span position = batch_position(&batch, at);
        mark_row(game, position, sums[at], row);
        row += position.length * max_take;
    }
}

/* Defines `mark_wins`, for a take_rule. */
#define DEFINE_MARK_WINS(mark_row)                                                                  \
    static void mark_wins(const struct game *game, const struct batch *batch, const uint64_t *sums, \
                          uint64_t max_take, uint8_t *rows) {                                       \
        FOR_WIDTH(batch->width, mark_rows(mark_row, game, *batch, WIDTH, sums, max_take, rows));    \
    }

/* Defines `grade`, for a take_rule. */
#define DEFINE_GRADE(legal_takes, leaves_loss)                                                               \
    static void grade(const struct game *game, const struct evaluated *evaluated,                            \
                      const struct given_moves *moves, uint8_t *grades) {                                    \
        FOR_WIDTH(evaluated->batch->width, grade_at_width(legal_takes, leaves_loss, game, *evaluated->batch, \
                                                          WIDTH, evaluated->outcomes, moves, grades));       \
    }
