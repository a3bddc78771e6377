/* Wythoff's game. The losses are (floor(d φ), floor(d φ) + d) for d = 0, 1, 2 ...; all of it in integers. */

#include "game/rules.h"

enum { BOTH_HEAPS = 3 };

/* floor(value / φ). The product is at most one short, and q < value / φ exactly when q² < value (value - q).
 */
static uint64_t over_phi(uint64_t value) {
    uint64_t next = (uint64_t)((uint128)value * UINT64_C(0x9e3779b97f4a7c15) >> 64) + 1;
    return next - !(value && (uint128)next * next < (uint128)value * (value - next));
}

static uint128 lower_heap(uint64_t difference) {
    return (uint128)difference + over_phi(difference);
}

static bool is_loss(uint64_t first, uint64_t second) {
    return lower_heap(larger(first, second) - smaller(first, second)) == smaller(first, second);
}

/* Each size is in exactly one losing pair. */
static uint128 partner(uint64_t heap) {
    return is_loss(over_phi(heap), heap) ? over_phi(heap) : lower_heap(heap) + 1;
}

static bool fail_length(struct error *error, size_t position, uint64_t length) {
    return fail_at(error, position, "has %" PRIu64 " heap%s, and wythoff needs exactly two", length,
                   plural(length));
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    for (size_t index = 0; index < batch->count; index++) {
        struct span position = batch_position(batch, index);
        if (position.length != 2) return fail_length(error, index, position.length);
        outcomes->sums[index] = !is_loss(span_heap(position, 0), span_heap(position, 1));
    }
    mark_nonzero_sums(game, batch->count, outcomes);
    return true;
}

/* The fold's two words are the two heaps. */
static bool fold(const struct game *game, struct span heaps, uint64_t heaps_before, struct fold *result,
                 struct error *error) {
    (void)game, (void)error;
    uint64_t pair[2] = {0};
    for (size_t index = 0; index < heaps.length && heaps_before + index < 2; index++)
        pair[heaps_before + index] = span_heap(heaps, index);
    *result = (struct fold){pair[0], pair[1], heaps.length};
    return true;
}

static bool finish(const struct game *game, struct fold total, struct outcomes *outcomes,
                   struct error *error) {
    (void)game;
    bool is_win = !is_loss(total.sum, total.seen);
    set_outcome(outcomes, is_win, is_win);
    return total.length == 2 || fail_length(error, 0, total.length);
}

static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    (void)game, (void)sum;
    uint64_t heaps[] = {span_heap(position, 0), span_heap(position, 1)};
    for (size_t index = move->heap; index < 2; index++) {
        uint128 after = partner(heaps[1 - index]);
        if (after < heaps[index]) return take_stones(move, index + 1, heaps[index], (uint64_t)after);
    }
    uint64_t least = smaller(heaps[0], heaps[1]);
    uint128 lower = lower_heap(larger(heaps[0], heaps[1]) - least);
    if (move->heap == BOTH_HEAPS || lower >= least) return false;
    take_stones(move, BOTH_HEAPS, heaps[0], heaps[0] - (least - (uint64_t)lower));
    move->kind = MOVE_BOTH;
    return true;
}

static bool complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random) {
    (void)game, (void)length, (void)random;
    uint128 heap = partner(heaps[1 - index]);
    heaps[index] = (uint64_t)heap;
    return heap >= sizes.low && heap <= sizes.high;
}

/* Of any two sizes in a row, one is the lower heap of its pair. */
static bool build_loss(const struct game *game, uint64_t *heaps, size_t length, struct range sizes) {
    heaps[0] = sizes.low + (partner(sizes.low) < sizes.low && sizes.low < sizes.high);
    return complete_loss(game, heaps, length, 1, sizes, 0);
}

const struct game_type wythoff_game = {
    .name = "wythoff",
    .syntax = "wythoff",
    .description = "two heaps; take any number from one, or the same from both",
    .theorem =
        "With d the difference of the heaps and phi the golden ratio, the player to move loses exactly when "
        "the\n"
        "smaller heap is d times phi, rounded down: (0, 0), (1, 2), (3, 5), (4, 7), (6, 10) and so on.",
    .lacks_sum = true,
    .fixed_length = 2,
    .evaluate = evaluate,
    .fold = fold,
    .finish = finish,
    .next_move = next_move,
    .count_moves = count_by_stepping,
    .complete_loss = complete_loss,
    .build_loss = build_loss,
};
