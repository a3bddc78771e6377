/* Staircase Nim: Nim on the odd stairs, since stones moved off an even one can be moved straight on.
 * The parameter is the place of stair 1: 1 if the first heap is the ground, else 0. */
#include "game/steps.h"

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
    return mark_nonzero_sums(game, batch->count, outcomes);
}

static bool fold(const struct game *game, struct span heaps, uint64_t heaps_before, void *verdict,
                 struct error *error) {
    struct game shifted = *game;
    shifted.parameter ^= heaps_before % 2;
    return game_judge(&shifted, heaps, verdict, error);
}

static unsigned solve(const struct game *game, const struct batch *batch, unsigned needs,
                      struct answers *answers) {
    return solve_in_lanes(game, &(struct lane_game){LIKE_STAIRCASE, .first_stair = game->parameter}, batch,
                          needs, answers);
}

static struct takes legal_takes(const struct game *game, const struct span *position, size_t index) {
    return takes_up_to(index < game->parameter ? 0 : span_heap(*position, index));
}

/* An odd stair is lowered by its own stones, and raised by those of the stair above. */
SPECIALISED uint64_t winning_take(const struct game *game, struct span position, uint64_t sum, uint64_t note,
                                  size_t index) {
    (void)note;
    uint64_t heap = span_heap(position, index);
    if (!ignores_heap(game, index)) return heap - smaller(heap, heap ^ sum);
    if (index == 0) return 0;
    uint64_t odd = span_heap(position, index - 1), raise = larger(odd, odd ^ sum) - odd;
    return raise & -(uint64_t)(raise <= heap);
}

DEFINE_STEPS_OF_WINNING_TAKE(NULL)

/* Which stair a given move is on is hard to predict, so this says the same with no branch. */
static enum grade grade(const struct game *game, const struct span *position, uint64_t sum, size_t index,
                        uint64_t take) {
    bool is_even = ignores_heap(game, index);
    uint64_t odd = span_heap(*position, index - (is_even & (index > 0))), target = odd ^ sum;
    return grade_of((index >= game->parameter) & (take - 1 < span_heap(*position, index)),
                    ((target > odd) == is_even) & (take == larger(odd, target) - smaller(odd, target)));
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

static bool describe_move(const struct game *game, struct span position, const struct move *move,
                          FILE *page) {
    (void)game, (void)position;
    return move->heap > 1 &&
           fprintf(page,
                   "move %" PRIu64 " from heap %" PRIu64 " down to heap %" PRIu64 ": %" PRIu64 " -> %" PRIu64,
                   move->take, move->heap, move->heap - 1, move->before, move->after);
}

/* The variants XOR the even stairs, all the stairs, or every other one from the top or from below it. */
static void use_wrong_stairs(struct replay *replay, struct span *position, struct verdict *verdict) {
    struct xor_pair pair = replay->game->setup.kernel->xor_span(*position);
    uint64_t all = pair.even ^ pair.odd, from_top = position->length % 2 ? pair.even : pair.odd;
    uint64_t sums[] = {all ^ verdict->sum, all, from_top, all ^ from_top};
    *verdict = (struct verdict){sums[replay->variant] != 0, sums[replay->variant]};
}

const struct game_type staircase_game = {
    .explaining.theorem = "Stones moved off an even stair can be moved straight on by the other player, so "
                          "only the odd stairs\n"
                          "count. The player to move wins when the XOR of the odd stairs is not 0.",
    .explaining.if_ignored = "is no odd stair, and does not count",
    .explaining.describe_move = describe_move,
    .ignores_heap = ignores_heap,
    .take_rule = &(const struct take_rule){legal_takes, grade, TAKES_UP_TO_LIMIT, .passes_stones_down = true},
    .open = open_game,
    .evaluate = evaluate,
    .next_move = next_move,
    .fold = fold,
    .shortcuts = {solve, list_wins},
    .drawing = {complete_loss, .build_loss = build_loss},
    .trapping.mistakes = (const struct mistake[]){{"the wrong stairs", 4, use_wrong_stairs, NULL}, {0}},
};
