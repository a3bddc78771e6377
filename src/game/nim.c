/* Nim. Bouton's theorem: a position is lost exactly when the XOR of its heaps is 0. */
#include "column/element.h"
#include "data/layouts.h"
#include "game/steps.h"

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    (void)error;
    game->setup.kernel->xor_batch(batch, EVERY_PLACE, outcomes->sums);
    return mark_nonzero_sums(game, batch->count, outcomes);
}

/* One XOR for each plane gives 256 verdicts, but no sums. */
static unsigned solve_planes(const struct game *game, const struct batch *batch, unsigned needs,
                             struct answers *answers) {
    size_t sets = (needs ? smaller(batch->count, MOST_OUTCOMES) : batch->count) / PLANE_ROWS;
    answers->batch = batch_slice(batch, 0, sets * PLANE_ROWS);
    answers->outcomes.win_count =
        game->setup.kernel->xor_planes(batch_planes(batch), sets, needs ? answers->outcomes.wins : NULL);
    answers->paths |= 1U << PATH_PLANES;
    return NEEDS_WIN;
}

static void answer_by_sums(const struct game *game, const struct batch *batch, unsigned width, enum path path,
                           struct answers *answers) {
    answers->batch = *batch;
    answers->sums = (struct span){(const uint8_t *)answers->solution.sums, batch->count, width};
    answers->outcomes.win_count = game->setup.kernel->mark_wins(answers->sums, answers->outcomes.wins);
    answers->paths |= 1U << path;
}

/* For more columns than lanes take. */
static unsigned solve_columns(const struct game *game, const struct batch *batch, struct answers *answers) {
    struct error unused; /* without the memory, the plain path fails and says so */
    if (!buffer_resize(&answers->rows, batch->length * sizeof(struct span), &unused)) return 0;
    struct span *columns = ITEMS(struct span, answers->rows);
    for (size_t place = 0; place < batch->length; place++) columns[place] = batch_column(batch, place);
    uint64_t seen =
        game->setup.kernel->xor_columns(columns, batch->length, (uint8_t *)answers->solution.sums);
    if (batch->is_signed && has_sign(seen, batch->width)) return 0;
    answer_by_sums(game, batch, batch->width, PATH_COLUMNS, answers);
    return NEEDS_WIN | NEEDS_SUM;
}

/* For plain rows that are long or of several lengths. It cannot pick a move at random. */
static unsigned solve_in_groups(const struct game *game, const struct batch *batch, unsigned needs,
                                struct answers *answers) {
    struct solution *solution = &answers->solution;
    unsigned met =
        NEEDS_WIN | NEEDS_SUM | NEEDS_COUNT | NEEDS_GRADE | (answers->keys ? 0 : NEEDS_MOVE | NEEDS_SIZES);
    game->setup.kernel->xor_batch(batch, EVERY_PLACE, solution->sums);
    answer_by_sums(game, batch, sizeof(uint64_t), PATH_GROUPS, answers);
    if (needs & met & NEEDS_MOVE) game->setup.kernel->find_moves(batch, solution->sums, &solution->moves);
    if (needs & NEEDS_COUNT) game->setup.kernel->count_moves(batch, solution->sums, solution->counts);
    if (needs & NEEDS_GRADE)
        game->setup.kernel->grade_moves(batch, solution->sums, answers->given.heaps, answers->given.takes,
                                        !answers->given.is_zero_based, answers->grades);
    answers->counts = span_of(solution->counts, batch->count);
    answers->moves = moves_of_columns(&solution->moves, batch->count);
    answers->moves.part.heaps = NULL;
    return met;
}

static unsigned solve(const struct game *game, const struct batch *batch, unsigned needs,
                      struct answers *answers) {
    struct batch some = batch_slice(batch, 0, smaller(batch->count, MOST_OUTCOMES));
    if (batch->layout == BATCH_PLANES && !(needs & ~(unsigned)NEEDS_WIN) && batch->first % PLANE_ROWS == 0 &&
        batch->count >= PLANE_ROWS)
        return solve_planes(game, batch, needs, answers);
    if (batch->layout == BATCH_COLUMNS && !(needs & ~(unsigned)(NEEDS_WIN | NEEDS_SUM)) &&
        batch->length > MOST_SOLVED_LENGTH && has_one_width(batch))
        return solve_columns(game, &some, answers);
    /* Groups find the first move sooner than lanes would fill positions of several lengths up. */
    const struct lane_game rules = {.family = LIKE_NIM};
    unsigned met = !batch->starts || answers->keys ? solve_in_lanes(game, &rules, batch, needs, answers) : 0;
    bool suits_groups =
        batch_is_plain(batch) && needs & (NEEDS_COUNT | NEEDS_GRADE | (answers->keys ? 0 : NEEDS_MOVE));
    return met || !suits_groups ? met : solve_in_groups(game, &some, needs, answers);
}

/* A heap has a winning move when it holds the sum's highest bit. */
SPECIALISED uint64_t winning_take(const struct game *game, struct span position, uint64_t sum, uint64_t note,
                                  size_t index) {
    (void)game, (void)note;
    uint64_t heap = span_heap(position, index);
    return heap - smaller(heap, heap ^ sum);
}

DEFINE_STEPS_OF_WINNING_TAKE(NULL)

static bool complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random) {
    (void)random;
    struct xor_pair pair = game->setup.kernel->xor_span(span_of(heaps, length));
    return range_holds(sizes, heaps[index] ^= pair.even ^ pair.odd);
}

/* Pairs cancel. An odd count needs a 0, or three heaps that cancel; if no three do, the two highest bits of
 * the range each stand alone, and no odd count can. */
bool build_zero_xor(uint64_t *heaps, size_t count, size_t stride, struct range sizes) {
    for (size_t index = 0; index < count; index++) heaps[index * stride] = sizes.low;
    if (count % 2 == 0 || sizes.low == 0) return true;
    uint64_t top = UINT64_C(1) << (bit_length(sizes.low) - 1);
    if (count < 3 || sizes.high / 3 < top) return false;
    heaps[stride] = 3 * top;
    heaps[2 * stride] = 3 * top ^ sizes.low;
    return true;
}

bool build_loss_in_period(const struct game *game, uint64_t *heaps, size_t length, struct range sizes) {
    uint64_t base = sizes.high - game->type->heap_rule->value(game, sizes.high);
    if (!build_zero_xor(heaps, length, 1, (struct range){larger(sizes.low, base) - base, sizes.high - base}))
        return false;
    for (size_t index = 0; index < length; index++) heaps[index] += base;
    return true;
}

static uint64_t value(const struct game *game, uint64_t heap) {
    (void)game;
    return heap;
}

const struct game_type nim_game = {
    .explaining.theorem =
        "Write the heaps in binary, one under another. A move changes one heap, so from a position where "
        "every\ncolumn has an even number of ones it must leave an odd column; and from one with an odd "
        "column, some\nmove makes them all even. The game ends with all columns even, so whoever is handed "
        "even columns loses.",
    .heap_rule = &(const struct heap_rule){.value = value},
    .take_rule = &(const struct take_rule){0},
    .evaluate = evaluate,
    .next_move = next_move,
    .fold = fold_to_verdict,
    .shortcuts = {solve, list_wins},
    .drawing = {complete_loss, build_loss_in_period, .cancels_sums = true},
};
