/* Wythoff's game. The losses are (floor(d φ), floor(d φ) + d) for d = 0, 1, 2 ...; all of it in integers. */
#include "game/steps.h"

#define GOLDEN_RATIO 1.618033988749894848204586834365638118L

enum { BOTH_HEAPS = 3 };

/* Gives floor(value / φ). The product is at most one short, and q < value / φ iff q² < value (value - q). */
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

SPECIALISED bool is_win(const struct game *game, struct span position) {
    (void)game;
    return !is_loss(span_heap(position, 0), span_heap(position, 1));
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    return evaluate_singly(is_win, game, batch, outcomes, error);
}

static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    (void)game, (void)sum;
    uint64_t heaps[] = {span_heap(position, 0), span_heap(position, 1)};
    for (size_t index = move->heap; index < 2; index++) {
        uint128 after = partner(heaps[1 - index]);
        if (after < heaps[index] && !is_skipped(move))
            return take_from(move, position, index, heaps[index] - (uint64_t)after);
    }
    uint64_t least = smaller(heaps[0], heaps[1]);
    uint128 lower = lower_heap(larger(heaps[0], heaps[1]) - least);
    if (move->heap >= BOTH_HEAPS || lower >= least || is_skipped(move)) return false;
    *move = (struct move){BOTH_HEAPS, .before = heaps[0]};
    return take_stones(move, least - (uint64_t)lower, 0);
}

static void apply(const struct game *game, struct span position, const struct move *move, uint64_t *next) {
    (void)game, (void)position;
    next[0] -= move->heap != 2 ? move->take : 0;
    next[1] -= move->heap != 1 ? move->take : 0;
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

static void explain(const struct game *game, struct span position, struct verdict verdict, FILE *page) {
    (void)game;
    uint64_t first = span_heap(position, 0), second = span_heap(position, 1), least = smaller(first, second);
    fprintf(page,
            "Here d is %" PRIu64 ", and the smaller heap, %" PRIu64 ", is %sd times phi rounded down.\n",
            larger(first, second) - least, least, verdict.is_win ? "not " : "");
}

static bool describe_move(const struct game *game, struct span position, const struct move *move,
                          FILE *page) {
    (void)game;
    return move->heap == BOTH_HEAPS &&
           fprintf(page, "take %" PRIu64 " from both heaps, leaving %" PRIu64 " and %" PRIu64, move->take,
                   move->after, span_heap(position, 1) - move->take);
}

static void use_floating_point(struct replay *replay, struct span *position, struct verdict *verdict) {
    uint64_t first = span_heap(*position, 0), second = span_heap(*position, 1);
    uint64_t least = smaller(first, second), difference = larger(first, second) - least;
    long double products[] = {(double)difference * (double)GOLDEN_RATIO,
                              (float)difference * (float)GOLDEN_RATIO, difference * GOLDEN_RATIO,
                              (double)difference * 1.618};
    long double product = products[replay->variant];
    verdict->sum = verdict->is_win = product >= 0x1p64L || (uint64_t)product != least;
}

/* Whether the pair is large, and all but on the line of losses. */
static bool is_near_golden_ratio(struct span pair, uint64_t largest_heap) {
    (void)largest_heap;
    uint64_t least = smaller(span_heap(pair, 0), span_heap(pair, 1));
    long double ratio = (long double)larger(span_heap(pair, 0), span_heap(pair, 1)) / larger(least, 1);
    return least > 1000 && ratio > GOLDEN_RATIO - 0.002L && ratio < GOLDEN_RATIO + 0.002L;
}

/* Neighbouring Fibonacci numbers are nearest the golden ratio. One less in each gives the other verdict. */
static size_t hard_case(size_t number, uint64_t heaps[LONGEST_HARD_CASE]) {
    enum { FIBONACCI_NUMBERS = 92 };
    heaps[0] = fibonacci_number(number / 2 + 1) - number % 2;
    heaps[1] = fibonacci_number(number / 2 + 2) - number % 2;
    return number / 2 < FIBONACCI_NUMBERS ? 2 : 0;
}

const struct game_type wythoff_game = {
    .explaining.theorem =
        "With d the difference of the heaps and phi the golden ratio, the player to move loses exactly when "
        "the\nsmaller heap is d times phi, rounded down: (0, 0), (1, 2), (3, 5), (4, 7), (6, 10) and so on.",
    .lacks = 1 << FIELD_SUM,
    .fixed_length = 2,
    .evaluate = evaluate,
    .next_move = next_move,
    .apply = apply,
    .explaining.explain = explain,
    .explaining.describe_move = describe_move,
    .trapping.mistakes =
        (const struct mistake[]){{"Wythoff in floating point", 4, use_floating_point, is_near_golden_ratio},
                                 {0}},
    .trapping.hard_case = hard_case,
    .drawing = {complete_loss, .build_loss = build_loss},
};
