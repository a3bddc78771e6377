/* The games, and the steps that several of them share. */
#pragma once

#include "game/legal.h"

extern const struct game_type nim_game, bash_game;

/* Reads a number from 1 up into the game's parameter. */
bool parse_parameter(struct game *game, const char *argument);
/* Appends the pairs of numbers in a file. `what` says what the file should be, after a fault in it. */
bool load_rules(struct game *game, const char *path, const char *what, struct buffer *pairs,
                struct error *error);
/* The `close` of a game whose own state is one allocation. */
void free_own(struct game *game);
bool fail_fixed_length(const struct game *game, size_t position, uint64_t length, struct error *error);

/* A number from `low` to `high`. The key moves on. */
static inline uint64_t draw_in(uint64_t *key, uint64_t low, uint64_t high) {
    return low + (uint64_t)pick_below((uint128)(high - low) + 1, mix(*key += GOLDEN_STEP));
}

static inline uint64_t bash_value(const struct game *game, uint64_t heap) {
    return heap <= game->parameter ? heap : heap % (game->parameter + 1);
}

/* A position is won when its sum is not zero. */
void mark_nonzero_sums(const struct game *game, size_t count, struct outcomes *outcomes);
void set_outcome(struct outcomes *outcomes, uint64_t sum, bool is_win);

/* For a fold that is just that sum, as a uint64_t. */
void merge_by_xor(const struct game *game, void *total, const void *next);
bool finish_by_sum(const struct game *game, const void *total, uint64_t length, struct outcomes *outcomes,
                   struct error *error);
#define FOLDS_TO_SUM(function) \
    .fold_size = sizeof(uint64_t), .fold = (function), .merge = merge_by_xor, .finish = finish_by_sum

static inline bool add_edit(struct buffer *edits, struct edit edit, struct error *error) {
    return buffer_append(edits, &edit, sizeof edit, error);
}

uint128 count_by_stepping(const struct game *game, struct span position, uint64_t sum);

static inline bool take_stones(struct move *move, uint64_t heap, uint64_t before, uint64_t after) {
    *move = (struct move){heap, before - after, before, after, .note = move->note};
    return true;
}

static inline struct takes any_number_of(const struct game *game, struct span position, size_t index) {
    (void)game;
    return takes_up_to(span_heap(position, index));
}

/* For games whose parameter is the most that a move may take. */
static inline struct takes up_to_parameter(const struct game *game, struct span position, size_t index) {
    return takes_up_to(smaller(span_heap(position, index), game->parameter));
}

/* Nim's, for the games that reduce to it. */
bool nim_next_move(const struct game *game, struct span position, uint64_t sum, struct move *move);
extern const struct take_rule nim_takes;
SPECIALISED void nim_mark_row(const struct game *game, struct span position, uint64_t sum,
                              uint8_t *restrict row) {
    (void)game;
    for (size_t index = 0; index < position.length; index++) {
        uint64_t heap = span_heap(position, index), after = heap ^ sum;
        mark_take(row, position.length, index, heap - after, after < heap);
    }
}
uint64_t xor_of_others(const uint64_t *heaps, size_t length, size_t index);

/* Fills every `stride`-th heap so that their XOR is 0, if the range allows it. */
bool build_zero_xor(uint64_t *heaps, size_t count, size_t stride, struct range sizes);

/* Sprague-Grundy: the steps of any game that has a heap rule. */
bool heap_sum_evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                       struct error *error);
bool heap_sum_fold(const struct game *game, struct span heaps, uint64_t heaps_before, void *fold,
                   struct error *error);
bool heap_sum_next_move(const struct game *game, struct span position, uint64_t sum, struct move *move);
uint128 heap_sum_count_moves(const struct game *game, struct span position, uint64_t sum);
void heap_sum_nth_move(const struct game *game, struct span position, uint64_t sum, uint128 number,
                       struct move *move);
/* For a rule that has draw_heap. */
bool heap_sum_complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                            struct range sizes, uint64_t random);

#define HEAP_SUM_STEPS                                                                           \
    .evaluate = heap_sum_evaluate, FOLDS_TO_SUM(heap_sum_fold), .next_move = heap_sum_next_move, \
    .count_moves = heap_sum_count_moves, .nth_move = heap_sum_nth_move

#define SPRAGUE_GRUNDY                                                                                  \
    "Each heap acts as a Nim heap whose size is its Grundy value: the smallest number that is not the " \
    "value of\n"                                                                                        \
    "anything it can move to. The player to move wins when the XOR of these values is not 0."
