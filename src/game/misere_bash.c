/* Bash's game in which whoever takes the last stone loses: misère Nim on the remainders by M + 1, since a
 * move that raises a remainder can be undone. The parameter is M. */
#include "game/explanation.h"
#include "game/misere.h"
#include "game/mistake.h"

/* The same moves, played to take the last stone. */
static struct game normal_play(const struct game *game) {
    return (struct game){.type = &bash_game, .setup = game->setup, .parameter = game->parameter};
}

static uint64_t remainder_at(const struct game *game, struct span position, size_t index) {
    return bash_value(game, span_heap(position, index));
}

/* How many remainders are above 1, up to `most`. */
static uint64_t count_large(const struct game *game, struct span position, uint64_t most) {
    uint64_t count = 0;
    for (size_t index = 0; index < position.length && count < most; index++)
        count += remainder_at(game, position, index) > 1;
    return count;
}

static bool wins_with_sum(const struct game *game, struct span position, uint64_t sum) {
    return sum > 1 || (sum != 0) == count_large(game, position, 1);
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    struct game normal = normal_play(game);
    if (!heap_sum_evaluate(&normal, batch, outcomes, error)) return false;
    uint16_t unsure[MOST_OUTCOMES]; /* listed first, since which they are is hard to predict */
    size_t count = 0;
    for (size_t index = 0; index < batch->count; index++) {
        unsure[count] = (uint16_t)index;
        count += outcomes->sums[index] <= 1;
    }
    for (const uint16_t *index = unsure; index < unsure + count; index++) {
        outcomes->win_count -= outcomes->wins[*index];
        outcomes->wins[*index] = wins_with_sum(game, batch_position(batch, *index), outcomes->sums[*index]);
        outcomes->win_count += outcomes->wins[*index];
    }
    return true;
}

static bool fold(const struct game *game, struct span heaps, uint64_t heaps_before, void *result,
                 struct error *error) {
    struct misere_fold *own = result;
    struct game normal = normal_play(game);
    own->seen = 2 * count_large(game, heaps, 1);
    return heap_sum_fold(&normal, heaps, heaps_before, &own->sum, error);
}

/* The one remainder that makes a loss with the other heaps: Nim's, unless none of theirs is above 1. */
static uint64_t losing_remainder(uint64_t remainder, uint64_t sum, uint64_t large_count) {
    return remainder ^ sum ^ (large_count == (remainder > 1));
}

/* The move's note is the count of large remainders. */
static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    if (move->heap == 0) move->note = count_large(game, position, 2);
    while (move->heap < position.length) {
        move->before = span_heap(position, move->heap++);
        uint64_t target = losing_remainder(bash_value(game, move->before), sum, move->note);
        if (bash_game.heap_rule->next_move(game, target, true, move)) return true;
    }
    return false;
}

static bool leaves_loss(const struct game *game, struct span position, uint64_t sum, size_t index,
                        uint64_t take) {
    uint64_t now = remainder_at(game, position, index);
    uint64_t after = bash_value(game, span_heap(position, index) - take);
    return (now ^ after ^ sum) <= 1 && after == losing_remainder(now, sum, count_large(game, position, 2));
}

SPECIALISED void mark_row(uint64_t most, const uint64_t *heaps, const uint64_t *remainders, size_t length,
                          uint64_t sum, uint8_t *restrict row) {
    uint64_t large_count = 0;
    for (size_t index = 0; index < length; index++) large_count += remainders[index] > 1;
    for (size_t index = 0; index < length; index++) {
        uint64_t now = remainders[index], target = losing_remainder(now, sum, large_count);
        uint64_t take = now - target + ((most + 1) & -(uint64_t)(target > now));
        mark_take(row, length, index, take, (target <= most) & (take - 1 < heaps[index]));
    }
}

static void mark_wins(const struct game *game, const struct batch *batch, const uint64_t *sums,
                      uint64_t max_take, uint8_t *row) {
    uint64_t heaps[VALUE_TILE], remainders[VALUE_TILE];
    struct span extent = batch_extent(batch);
    copy_heaps(remainders, sizeof *remainders, bash_game.heap_rule->values(game, extent, heaps));
    copy_heaps(heaps, sizeof *heaps, extent);
    for (size_t at = 0; at < batch->count; at++) {
        size_t start = batch_start(batch, at) - batch_start(batch, 0),
               length = batch_position(batch, at).length;
        mark_row(game->parameter, heaps + start, remainders + start, length, sums[at], row);
        row += length * max_take;
    }
}

static bool complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random) {
    uint64_t sum = heaps[index] = 0;
    for (size_t other = 0; other < length; other++) sum ^= bash_value(game, heaps[other]);
    uint64_t target = losing_remainder(0, sum, count_large(game, span_of(heaps, length), 1));
    return bash_game.heap_rule->draw_heap(game, target, sizes, random, &heaps[index]);
}

static bool build_in_last_period(const struct game *game, uint64_t *heaps, size_t length,
                                 struct range sizes) {
    uint64_t base = sizes.high - bash_value(game, sizes.high);
    struct range remainders = {larger(sizes.low, base) - base, sizes.high - base};
    if (!misere_game.build_loss(game, heaps, length, remainders)) return false;
    for (size_t index = 0; index < length; index++) heaps[index] += base;
    return true;
}

/* Where only its last size has the remainder 0, the range may need heaps from two periods. */
static bool build_loss(const struct game *game, uint64_t *heaps, size_t length, struct range sizes) {
    if (build_in_last_period(game, heaps, length, sizes)) return true;
    if (sizes.low == sizes.high || bash_value(game, sizes.high) != 0) return false;
    if (build_in_last_period(game, heaps, length, (struct range){sizes.low, sizes.high - 1})) return true;
    for (size_t index = 0; index < length; index++) heaps[index] = sizes.high - (index > 0);
    return length > 1;
}

static void explain(const struct game *game, struct span position, struct verdict verdict, FILE *page) {
    explain_by_xor(game, position, verdict, NULL, page);
    if (verdict.is_win != (verdict.sum != 0))
        fputs("But no remainder is above 1, so the verdict is the opposite of Nim's.\n", page);
}

/* No rule for small remainders at all, or one that looks at the heaps in their place. */
static void miss_small_remainders(struct replay *replay, struct span *position, struct verdict *verdict) {
    bool is_turned = replay->variant == 1 && replay->game->setup.kernel->or_span(*position) <= 1;
    verdict->is_win = (verdict->sum != 0) != is_turned;
}

const struct game_type misere_bash_game = {
    .name = "misere",
    .syntax = "misere[:M]",
    .description = "take 1 to M stones from one heap; whoever takes the last stone loses",
    .theorem =
        "Each heap counts as its remainder when divided by M + 1. While some remainder is above 1, the "
        "player to\n"
        "move wins when their XOR is not 0. With none above 1, that player wins when the number of ones "
        "is even.",
    .take_rule = &(const struct take_rule){.legal_takes = up_to_parameter,
                                           .leaves_loss = leaves_loss,
                                           .mark_wins = mark_wins},
    .evaluate = evaluate,
    MISERE_FOLD(fold),
    .next_move = next_move,
    .count_moves = count_by_stepping,
    .share_of_sum = remainder_at,
    .explain = explain,
    .mistakes =
        (const struct mistake[]){{"the misère all-ones rule missed", 2, miss_small_remainders, NULL}, {0}},
    .wins_with_sum = wins_with_sum,
    .complete_loss = complete_loss,
    .build_loss = build_loss,
};
