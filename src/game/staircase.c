/* Staircase Nim: Nim on the odd stairs, since stones moved off an even one can be moved straight on.
 * The parameter is the place of stair 1: 1 if the first heap is the ground, else 0. */
#include "game/rules.h"

static bool open_game(struct game *game, const char *argument, struct error *error) {
    game->parameter = argument != NULL;
    return !argument || same_text(argument, "0") ||
           fail(error, ERROR_USAGE, "write staircase, or staircase:0 if the first heap is the ground");
}

static bool ignores_heap(const struct game *game, size_t index) {
    return index % 2 != game->parameter;
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    (void)error;
    game->setup.kernel->xor_batch(batch, game->parameter ? ODD_PLACES : EVEN_PLACES, outcomes->sums);
    mark_nonzero_sums(game, batch->count, outcomes);
    return true;
}

static bool fold(const struct game *game, struct span heaps, uint64_t heaps_before, struct fold *result,
                 struct error *error) {
    (void)error;
    struct xor_pair pair = game->setup.kernel->xor_span(heaps);
    *result = (struct fold){ignores_heap(game, heaps_before) ? pair.odd : pair.even, 0, heaps.length};
    return true;
}

/* An odd stair is lowered by its own stones, and raised by those of the stair above. */
static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    for (size_t index = larger(move->heap, game->parameter); index < position.length; index++) {
        bool is_even = ignores_heap(game, index);
        uint64_t heap = span_heap(position, index), odd = span_heap(position, index - is_even),
                 target = odd ^ sum;
        uint64_t take = is_even ? target - odd : odd - target;
        if ((target > odd) != is_even || take > heap) continue;
        take_stones(move, index + 1, heap, heap - take);
        if (index > 0) move->kind = MOVE_DOWN;
        return true;
    }
    return false;
}

static bool complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random) {
    (void)random;
    uint64_t sum = 0;
    for (size_t odd = game->parameter; odd < length; odd += 2) sum ^= heaps[odd];
    if (ignores_heap(game, index)) return sum == 0;
    heaps[index] ^= sum;
    return range_holds(sizes, heaps[index]);
}

static bool build_loss(const struct game *game, uint64_t *heaps, size_t length, struct range sizes) {
    for (size_t index = 0; index < length; index++) heaps[index] = sizes.low;
    return build_zero_xor(heaps + game->parameter, (length + 1 - game->parameter) / 2, 2, sizes);
}

const struct game_type staircase_game = {
    .name = "staircase",
    .syntax = "staircase[:0]",
    .description = "heap i is stair i; move stones one stair down, and off stair 1. With :0 the first heap "
                   "is the ground",
    .theorem = "Stones moved off an even stair can be moved straight on by the other player, so only the odd "
               "stairs\n"
               "count. The player to move wins when the XOR of the odd stairs is not 0.",
    .open = open_game,
    .evaluate = evaluate,
    .fold = fold,
    .finish = finish_by_sum,
    .next_move = next_move,
    .count_moves = count_by_stepping,
    .complete_loss = complete_loss,
    .build_loss = build_loss,
    .ignores_heap = ignores_heap,
};
