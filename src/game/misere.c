/* Misère play, in which whoever takes the last stone loses. The parameter is M, the most that a move may
 * take, and has no limit in plain misère Nim. A move that raises a heap's remainder by M + 1 can be undone,
 * so the game is Nim on those remainders while one is above 1. After that the verdict turns round. */
#include "game/steps.h"

static bool has_limit(const struct game *game) {
    return game->parameter < UINT64_MAX;
}

SPECIALISED uint64_t remainder_of(const struct game *game, uint64_t heap) {
    return heap <= game->parameter ? heap : heap % (game->parameter + 1);
}

SPECIALISED uint64_t remainder_at(const struct game *game, struct span position, size_t index) {
    return remainder_of(game, span_heap(position, index));
}

/* Counts the remainders that are above 1, up to `most`. */
SPECIALISED uint64_t count_large(const struct game *game, struct span position, uint64_t most) {
    uint64_t count = 0;
    for (size_t index = 0; index < position.length && count < most; index++)
        count += remainder_at(game, position, index) > 1;
    return count;
}

SPECIALISED bool wins_with_sum(const struct game *game, struct span position, uint64_t sum) {
    bool has_large =
        has_limit(game) ? count_large(game, position, 1) : game->setup.kernel->or_span(position) > 1;
    return has_large == (sum != 0);
}

/* Only a sum of 0 or 1 may have its verdict turned. Among remainders such sums are common and erratic, so
 * their rows are listed first. Without a limit, the first heap nearly always shows that nothing turns. */
SPECIALISED void turn_verdicts(const struct game *game, struct batch batch, unsigned width,
                               struct outcomes *restrict outcomes) {
    uint16_t unsure[MOST_OUTCOMES];
    size_t count = 0;
    batch.width = width;
    if (has_limit(game))
        for (uint16_t row = 0; row < batch.count; count += outcomes->sums[row++] <= 1) unsure[count] = row;
    else
#pragma GCC unroll 4
        for (size_t row = 0; row < batch.count; row++)
            if (UNLIKELY(!batch_length(&batch, row) ||
                         (outcomes->sums[row] | span_heap(batch_position(&batch, row), 0)) <= 1))
                unsure[count++] = (uint16_t)row;
    for (const uint16_t *row = unsure; row < unsure + count; row++) {
        outcomes->win_count -= outcomes->wins[*row];
        outcomes->win_count += outcomes->wins[*row] =
            wins_with_sum(game, batch_position(&batch, *row), outcomes->sums[*row]);
    }
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    const struct game *normal = game->own;
    normal->type->evaluate(normal, batch, outcomes, error);
    FOR_WIDTH(batch->width, turn_verdicts(game, *batch, WIDTH, outcomes));
    return true;
}

static unsigned solve(const struct game *game, const struct batch *batch, unsigned needs,
                      struct answers *answers) {
    const struct game *normal = game->own;
    if (has_limit(game)) return normal->type->shortcuts.solve(normal, batch, needs, answers);
    return solve_in_lanes(game, &(struct lane_game){LIKE_NIM, .is_misere = true}, batch, needs, answers);
}

/* A heap must go to the remainder that cancels the others, as in Nim; but if none of theirs is above 1, the
 * last bit turns. A higher remainder lies in the period before, which only a heap above M has. */
SPECIALISED uint64_t winning_take(const struct game *game, struct span position, uint64_t sum, uint64_t large,
                                  size_t index) {
    uint64_t heap = span_heap(position, index), most = game->parameter, now = remainder_of(game, heap),
             target = now ^ sum ^ (large == (now > 1));
    if (heap <= most) return now - smaller(now, target);
    return (now - target + ((most + 1) & -(uint64_t)(target > now))) & -(uint64_t)(target <= most);
}

SPECIALISED uint64_t note_large(const struct game *game, struct span position) {
    return count_large(game, position, 2);
}

/* The large remainders need counting only if those of the other heaps cancel, but for the last bit. */
static enum grade grade(const struct game *game, const struct span *position, uint64_t sum, size_t index,
                        uint64_t take) {
    uint64_t large = (remainder_at(game, *position, index) ^ sum) > 1 ? 2 : note_large(game, *position);
    return grade_of(take - 1 < smaller(span_heap(*position, index), game->parameter),
                    take == winning_take(game, *position, sum, large, index));
}

DEFINE_STEPS_OF_WINNING_TAKE(note_large)

static bool complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random) {
    uint64_t sum = heaps[index] = 0;
    for (size_t other = 0; other < length; other++) sum ^= remainder_of(game, heaps[other]);
    heaps[index] = sum ^ !count_large(game, span_of(heaps, length), 1);
    if (!has_limit(game)) return range_holds(sizes, heaps[index]);
    const struct game *normal = game->own;
    return normal->type->heap_rule->draw_heap(normal, heaps[index], sizes, random, &heaps[index]);
}

/* An odd number of ones lose, and so do larger remainders that cancel. */
static bool build_in_last_period(const struct game *game, uint64_t *heaps, size_t length,
                                 struct range sizes) {
    uint64_t high = remainder_of(game, sizes.high), base = sizes.high - high,
             low = larger(sizes.low, base) - base;
    if (length == 0) return false;
    if (low <= 1 && high >= 1 && (length % 2 || low == 0))
        for (size_t index = 0; index < length; index++) heaps[index] = index > 0 || length % 2;
    else if (high <= 1 || !build_zero_xor(heaps, length, 1, (struct range){larger(low, 2), high}))
        return false;
    for (size_t index = 0; index < length; index++) heaps[index] += base;
    return true;
}

/* Where only its last size has the remainder 0, the range may need heaps from two periods. */
static bool build_loss(const struct game *game, uint64_t *heaps, size_t length, struct range sizes) {
    if (build_in_last_period(game, heaps, length, sizes)) return true;
    if (sizes.low == sizes.high || remainder_of(game, sizes.high) != 0) return false;
    if (build_in_last_period(game, heaps, length, (struct range){sizes.low, sizes.high - 1})) return true;
    for (size_t index = 0; index < length; index++) heaps[index] = sizes.high - (index > 0);
    return length > 1;
}

/* The first variant has no rule for small heaps. The second has one, but looks at the heaps where it should
 * look at remainders, or counts heaps where it should count ones. */
static void miss_all_ones(struct replay *replay, struct span *position, struct verdict *verdict) {
    bool is_turned = replay->variant == 1 && replay->game->setup.kernel->or_span(*position) <= 1;
    verdict->is_win =
        is_turned && !has_limit(replay->game) ? position->length % 2 == 0 : (verdict->sum != 0) != is_turned;
}

static void describe_limit(struct game_type *type) {
    type->description = "take 1 to M stones from one heap; whoever takes the last stone loses";
    type->explaining = (struct explaining_steps){
        "Each heap counts as its remainder when divided by M + 1. While some remainder is above 1, the "
        "player to\nmove wins when their XOR is not 0. With none above 1, that player wins when the number "
        "of ones is even.",
        .if_turned = "But no remainder is above 1, so the verdict is the opposite of Nim's.",
        .share_of_sum = remainder_at};
}

/* The game's own state is normal play: the same moves, played to take the last stone. */
static bool open_game(struct game *game, const char *argument, struct error *error) {
    if (!argument) game->parameter = UINT64_MAX;
    if (argument) describe_limit(game->own_type);
    char normal[32] = "nim";
    if (has_limit(game)) snprintf(normal, sizeof normal, "bash:%" PRIu64, game->parameter);
    if (!game_open(game->own, normal, &game->setup, error)) return false;
    ((struct game *)game->own)->serves_misere = true;
    return true;
}

static void close_game(struct game *game) {
    game_close(game->own);
}

const struct game_type misere_game = {
    .explaining.theorem =
        "While some heap is above 1, the player to move wins when the XOR of the heaps is not 0, as in Nim.\n"
        "With no heap above 1, the player to move wins when the number of ones is even.",
    .explaining.if_turned = "But no heap is above 1, so the verdict is the opposite of Nim's.",
    .take_rule = &(const struct take_rule){.grade = grade},
    .usage = "misere, or misere:M, where M, from 1 up, is the most that a move may take",
    .own_size = sizeof(struct game),
    .open = open_game,
    .close = close_game,
    .evaluate = evaluate,
    .next_move = next_move,
    .fold = fold_to_verdict,
    .shortcuts = {solve, list_wins},
    .drawing = {complete_loss, .build_loss = build_loss},
    .trapping = {(const struct mistake[]){{"the misère all-ones rule missed", 2, miss_all_ones, NULL}, {0}},
                 .wins_with_sum = wins_with_sum},
};
