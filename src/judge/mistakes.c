#include "judge/mistakes.h"

#define GOLDEN_RATIO 1.618033988749894848204586834365638118L

/* If the game refuses the position, the verdict stays. */
static void rejudge(const struct replay *replay, struct span position, struct verdict *verdict) {
    struct error unused;
    game_judge(replay->game, position, verdict, &unused);
}

static void miss_all_ones(struct replay *replay, struct span *position, struct verdict *verdict) {
    /* The second variant knows the rule, but counts heaps where it should count ones. */
    if (replay->variant == 0)
        verdict->is_win = verdict->sum != 0;
    else if (replay->game->setup.kernel->or_span(*position) <= 1)
        verdict->is_win = position->length % 2 == 0;
}

/* The other stairs, all of them, every other one from the top, or from just below it. */
static void use_wrong_stairs(struct replay *replay, struct span *position, struct verdict *verdict) {
    struct xor_pair pair = replay->game->setup.kernel->xor_span(*position);
    uint64_t all = pair.even ^ pair.odd, from_top = position->length % 2 ? pair.even : pair.odd;
    uint64_t sums[] = {all ^ verdict->sum, all, from_top, all ^ from_top};
    *verdict = (struct verdict){sums[replay->variant] != 0, sums[replay->variant]};
}

/* scanf() stops at the largest long before it cuts a number short. */
static void read_32_bits(struct replay *replay, struct span *position, struct verdict *verdict) {
    for (size_t index = 0; index < position->length; index++)
        replay->scratch[index] =
            (uint32_t)smaller(span_heap(*position, index), replay->variant ? INT64_MAX : UINT64_MAX);
    *position = span_of(replay->scratch, position->length);
    rejudge(replay, *position, verdict);
}

uint64_t largest_heap(const struct test *test) {
    uint64_t largest = 0;
    for (size_t index = 0; index < test_heap_count(test); index++)
        largest = larger(largest, ITEMS(uint64_t, test->heaps)[index]);
    return largest;
}

/* A stream that meets too large a number stops reading, which no simple model follows. */
static bool stops_shrinking_at_32_bits(const struct test *test) {
    return range_holds((struct range){(uint64_t)INT32_MAX + 1, UINT64_C(2) << 32}, largest_heap(test));
}

static void use_floating_point(struct replay *replay, struct span *position, struct verdict *verdict) {
    uint64_t first = span_heap(*position, 0), second = span_heap(*position, 1);
    uint64_t least = smaller(first, second), difference = larger(first, second) - least;
    long double products[] = {(double)difference * (double)GOLDEN_RATIO,
                              (float)difference * (float)GOLDEN_RATIO, difference * GOLDEN_RATIO,
                              (double)difference * 1.618};
    long double product = products[replay->variant];
    verdict->is_win = product >= 0x1p64L || (uint64_t)product != least;
    verdict->sum = verdict->is_win;
}

/* A large pair that is all but on the line of losses. */
static bool is_near_golden_ratio(const struct test *test) {
    struct span pair = test_case(test, test_count(test) - 1);
    uint64_t least = smaller(span_heap(pair, 0), span_heap(pair, 1));
    long double ratio = (long double)larger(span_heap(pair, 0), span_heap(pair, 1)) / larger(least, 1);
    return least > 1000 && ratio > GOLDEN_RATIO - 0.002L && ratio < GOLDEN_RATIO + 0.002L;
}

/* In misère Nim, the second variant leaves the rule for heaps of 1 intact. */
static void use_sum(const struct replay *replay, struct span position, uint64_t sum,
                    struct verdict *verdict) {
    const struct game *game = replay->game;
    struct fold fold;
    struct outcomes outcomes;
    struct error unused;
    if (game->type->lacks_sum || !game->type->fold(game, position, 0, &fold, &unused) ||
        (replay->variant && game->setup.kernel->or_span(position) <= 1))
        return;
    fold.sum = sum;
    game->type->finish(game, fold, &outcomes, &unused);
    *verdict = (struct verdict){outcomes.wins[0], sum};
}

static void keep_the_xor(struct replay *replay, struct span *position, struct verdict *verdict) {
    replay->carried ^= verdict->sum;
    use_sum(replay, *position, replay->carried, verdict);
}

static void add_for_xor(struct replay *replay, struct span *position, struct verdict *verdict) {
    uint64_t sum = 0;
    for (size_t index = 0; index < position->length; index++)
        sum += game_share_of_sum(replay->game, *position, index);
    use_sum(replay, *position, sum, verdict);
}

/* One heap too few, or one too many, where the last read fails and leaves the heap before in its place. */
static void drop_last_heap(struct replay *replay, struct span *position, struct verdict *verdict) {
    position->length -= position->length > 0;
    rejudge(replay, *position, verdict);
}

/* `a ^ s < a` holds for nearly any heap, and so shows wherever the first heap has no winning move. */
static void move_in_first_heap(struct replay *replay, struct span *position, struct verdict *verdict) {
    struct move move = {0};
    if (verdict->is_win && replay->game->type->next_move(replay->game, *position, verdict->sum, &move))
        verdict->is_win = move.heap == 1 || span_heap(*position, 0) < 2;
}

static const struct mistake mistakes[] = {
    {"the misère all-ones rule missed", "misere", 2, miss_all_ones, NULL},
    {"the wrong stairs", "staircase", 4, use_wrong_stairs, NULL},
    {"Wythoff in floating point", "wythoff", 4, use_floating_point, is_near_golden_ratio},
    {CAUSE_32_BITS, NULL, 2, read_32_bits, stops_shrinking_at_32_bits},
    {"the XOR not reset between cases", NULL, 2, keep_the_xor, NULL},
    {"addition for XOR", NULL, 2, add_for_xor, NULL},
    {NULL, NULL, 1, drop_last_heap, NULL},
    {NULL, NULL, 1, move_in_first_heap, NULL},
};

const struct mistake *mistake_at(const struct game *game, size_t index) {
    for (const struct mistake *mistake = mistakes; mistake < mistakes + COUNT_OF(mistakes); mistake++)
        if ((!mistake->game || same_text(mistake->game, game->type->name)) && index-- == 0) return mistake;
    return NULL;
}
