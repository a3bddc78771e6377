/* Staircase Nim: Nim on the odd stairs, since stones moved off an even one can be moved straight on.
 * The parameter is the place of stair 1: 1 if the first heap is the ground, else 0. */
#include "game/explanation.h"
#include "game/mistake.h"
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

static bool fold(const struct game *game, struct span heaps, uint64_t heaps_before, void *sum,
                 struct error *error) {
    (void)error;
    struct xor_pair pair = game->setup.kernel->xor_span(heaps);
    *(uint64_t *)sum = ignores_heap(game, heaps_before) ? pair.odd : pair.even;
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
        return take_stones(move, index + 1, heap, heap - take);
    }
    return false;
}

SPECIALISED struct takes legal_takes(const struct game *game, struct span position, size_t index) {
    return takes_up_to(index < game->parameter ? 0 : span_heap(position, index));
}

SPECIALISED bool leaves_loss(const struct game *game, struct span position, uint64_t sum, size_t index,
                             uint64_t take) {
    bool is_even = ignores_heap(game, index);
    uint64_t odd = span_heap(position, index - (is_even & (index > 0))), target = odd ^ sum;
    return ((target > odd) == is_even) & (take == larger(odd, target) - smaller(odd, target));
}

static uint64_t longest_take(const struct game *game, uint64_t heap) {
    (void)game;
    return heap;
}

DEFINE_GRADE(legal_takes, leaves_loss)

SPECIALISED void mark_row(const struct game *game, struct span position, uint64_t sum,
                          uint8_t *restrict row) {
    for (size_t index = game->parameter; index < position.length; index += 2) {
        uint64_t odd = span_heap(position, index), target = odd ^ sum;
        mark_take(row, position.length, index, odd - target, target < odd);
        if (index + 1 < position.length)
            mark_take(row, position.length, index + 1, target - odd,
                      (target > odd) & (target - odd <= span_heap(position, index + 1)));
    }
}

DEFINE_MARK_WINS(mark_row)

/* The stones join the heap before, if there is one. */
static bool edit(const struct game *game, struct span position, const struct move *move, struct buffer *edits,
                 struct error *error) {
    (void)game;
    if (move->heap == 1) return add_edit(edits, (struct edit){0, 1, 1, {move->after}}, error);
    uint64_t below = span_heap(position, move->heap - 2) + move->take;
    if (below < move->take)
        return fail_at_position(
            error, 0, "has a winning move that would make a heap pass 2^64-1, so `next` cannot be printed");
    return add_edit(edits, (struct edit){move->heap - 2, 2, 2, {below, move->after}}, error);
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

static void explain(const struct game *game, struct span position, struct verdict verdict, FILE *page) {
    explain_by_xor(game, position, verdict, "is no odd stair, and does not count", page);
}

static void describe_move(const struct game *game, struct span position, uint64_t sum,
                          const struct move *move, FILE *page) {
    if (move->heap == 1)
        describe_take(game, position, sum, move, page);
    else
        fprintf(page,
                "move %" PRIu64 " from heap %" PRIu64 " down to heap %" PRIu64 ": %" PRIu64 " -> %" PRIu64,
                move->take, move->heap, move->heap - 1, move->before, move->after);
}

/* The other stairs, all of them, every other one from the top, or from just below it. */
static void use_wrong_stairs(struct replay *replay, struct span *position, struct verdict *verdict) {
    struct xor_pair pair = replay->game->setup.kernel->xor_span(*position);
    uint64_t all = pair.even ^ pair.odd, from_top = position->length % 2 ? pair.even : pair.odd;
    uint64_t sums[] = {all ^ verdict->sum, all, from_top, all ^ from_top};
    *verdict = (struct verdict){sums[replay->variant] != 0, sums[replay->variant]};
}

const struct game_type staircase_game = {
    .name = "staircase",
    .syntax = "staircase[:0]",
    .description = "heap i is stair i; move stones one stair down, and off stair 1. With :0 the first heap "
                   "is the ground",
    .theorem = "Stones moved off an even stair can be moved straight on by the other player, so only the odd "
               "stairs\n"
               "count. The player to move wins when the XOR of the odd stairs is not 0.",
    .take_rule = &(const struct take_rule){.legal_takes = legal_takes,
                                           .leaves_loss = leaves_loss,
                                           .grade = grade,
                                           .mark_wins = mark_wins,
                                           .longest_take = longest_take,
                                           .takes_depend_on_position = true},
    .open = open_game,
    .evaluate = evaluate,
    FOLDS_TO_SUM(fold),
    .next_move = next_move,
    .count_moves = count_by_stepping,
    .edit = edit,
    .explain = explain,
    .describe_move = describe_move,
    .mistakes = (const struct mistake[]){{"the wrong stairs", 4, use_wrong_stairs, NULL}, {0}},
    .complete_loss = complete_loss,
    .build_loss = build_loss,
    .ignores_heap = ignores_heap,
};
