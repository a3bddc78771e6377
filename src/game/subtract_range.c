/* Take L to R stones; in Bash's game L is 1. The values rise by one every L heaps, with a period of L + R. */
#include "game/steps.h"

static struct range takes_of(const struct game *game) {
    return *ITEMS(const struct range, game->takes);
}

static uint128 period_of(struct range takes) {
    return (uint128)takes.low + takes.high;
}

static uint64_t place_in_period(struct range takes, uint64_t heap) {
    return heap < period_of(takes) ? heap : heap % (takes.low + takes.high);
}

static uint64_t value(const struct game *game, uint64_t heap) {
    struct range takes = takes_of(game);
    return takes.low > 1 ? place_in_period(takes, heap) / takes.low : place_in_period(takes, heap);
}

static struct span values(const struct game *game, struct span heaps, uint64_t *scratch) {
    struct range takes = takes_of(game);
    if (period_of(takes) <= UINT64_MAX)
        heaps = wrap_heaps(game->setup.kernel, heaps, (struct period){0, takes.low + takes.high}, scratch);
    if (takes.low == 1) return heaps;
    if (heaps.width == sizeof(uint64_t) || takes.low > UINT32_MAX) {
        for (size_t index = 0; index < heaps.length; index++)
            scratch[index] = span_heap(heaps, index) / takes.low;
        return span_of(scratch, heaps.length);
    }
    /* A reciprocal, rounded up, divides any number of half its bits exactly. The short one suits vectors. */
    uint64_t reciprocal = UINT64_MAX / takes.low + 1;
    uint32_t short_reciprocal = (uint32_t)(UINT32_MAX / takes.low + 1), *found = (uint32_t *)scratch;
    if (heaps.heaps != (const uint8_t *)found) copy_heaps(found, sizeof *found, heaps);
    if (period_of(takes) <= UINT16_MAX)
        for (size_t index = 0; index < heaps.length; index++)
            found[index] = (uint32_t)((uint64_t)found[index] * short_reciprocal >> 32);
    else
        for (size_t index = 0; index < heaps.length; index++)
            found[index] = (uint32_t)((uint128)found[index] * reciprocal >> 64);
    return (struct span){(const uint8_t *)found, heaps.length, sizeof *found};
}

static bool prove_period(const struct game *game, struct period *period, struct error *error) {
    *period = (struct period){0, (uint64_t)period_of(takes_of(game))};
    return period_of(takes_of(game)) <= UINT64_MAX ||
           fail(error, ERROR_INPUT, "no period is proved: it would be %s, past the largest heap",
                game->parameter ? "2^64" : "L + R");
}

/* Every heap from R on has all the takes. */
static struct period period_of_moves(const struct game *game, bool only_first) {
    (void)only_first;
    struct range takes = takes_of(game);
    return (struct period){takes.high, period_of(takes) <= UINT64_MAX ? takes.low + takes.high : 0};
}

/* The takes that leave a value lie together: in the heap's own period for a lower value, and in the one
 * before for a higher. The range is empty if there are none. */
static struct range takes_to(const struct game *game, uint64_t heap, uint64_t target) {
    struct range takes = takes_of(game), none = {1, 0};
    uint128 period = period_of(takes), place = place_in_period(takes, heap),
            first = (uint128)target * takes.low;
    if (first >= period || (first > place && heap < period)) return none;
    uint128 last = (first + takes.low < period ? first + takes.low : period) - 1;
    place += first > place ? period : 0;
    if (last >= place) return none;
    return (struct range){larger((uint64_t)(place - last), takes.low),
                          smaller((uint64_t)(place - first), takes.high)};
}

static bool next_move(const struct game *game, uint64_t target, struct move *move) {
    struct range takes = takes_to(game, move->before, target);
    if (takes.low > takes.high || move->take >= takes.high) return false;
    uint64_t first = larger(takes.low, move->take + 1);
    if (move->skips <= takes.high - first) return take_stones(move, first + (uint64_t)move->skips, 0);
    move->skips -= takes.high - first + 1;
    return false;
}

/* The first heap past this one's run of equal values. */
static uint128 end_of_run(struct range takes, uint64_t heap) {
    uint64_t place = place_in_period(takes, heap);
    uint128 end = (uint128)(place - place % takes.low) + takes.low;
    return heap - place + (end < period_of(takes) ? end : period_of(takes));
}

/* The sample is every heap, if a table could hold them. Else it is one heap of each value, up to as many
 * values as a table could have. */
static bool sample(const struct game *game, struct range sizes, struct buffer *heaps, struct error *error) {
    struct range takes = takes_of(game);
    uint128 heap = sizes.low;
    bool has_all =
        sizes.high - sizes.low <= game->setup.table_limit || period_of(takes) <= game->setup.table_limit;
    for (uint64_t count = 0;
         count <= game->setup.table_limit && heap <= sizes.high && heap - sizes.low < period_of(takes);
         count++) {
        if (!buffer_append(heaps, &(uint64_t){(uint64_t)heap}, sizeof(uint64_t), error)) return false;
        heap = has_all ? heap + 1 : end_of_run(takes, (uint64_t)heap);
    }
    return true;
}

/* How many heaps below `end` are in the `run` places from `first` on of their period. */
static uint128 count_below(uint128 end, uint128 period, uint128 first, uint64_t run) {
    uint128 past = end % period > first ? end % period - first : 0;
    return end / period * run + (past < run ? past : run);
}

/* Draws among as many heaps as any value could have in the range, so that no value is favoured. */
static bool draw_heap(const struct game *game, uint64_t target, struct range sizes, uint64_t random,
                      uint64_t *heap) {
    struct range takes = takes_of(game);
    uint128 period = period_of(takes), first = (uint128)target * takes.low,
            span = (uint128)sizes.high - sizes.low + 1;
    if (first >= period) return false;
    uint64_t run = period - first < takes.low ? (uint64_t)(period - first) : takes.low;
    uint128 number = count_below(sizes.low, period, first, run) +
                     pick_below(count_below(span, period, 0, takes.low), random);
    uint128 drawn = number / run * period + first + number % run;
    *heap = (uint64_t)drawn;
    return drawn <= sizes.high;
}

/* Sizes that start a new period have the value 0. Others have a range of values, which cancel as in Nim. */
static size_t find_odd_loss(const struct game *game, struct range sizes, uint64_t heaps[3]) {
    struct range takes = takes_of(game), span = {value(game, sizes.low), value(game, sizes.high)};
    uint64_t base = sizes.high - place_in_period(takes, sizes.high);
    heaps[0] = larger(base, sizes.low);
    if (value(game, heaps[0]) == 0) return 1;
    if (!build_zero_xor(heaps, 3, 1, span)) return 0;
    for (size_t index = 0; index < 3; index++)
        heaps[index] = larger(base + heaps[index] * takes.low, sizes.low);
    return 3;
}

#define RANGE_RULE \
    value, next_move, .values = values, .prove_period = prove_period, .period_of_moves = period_of_moves

void use_take_range(struct game_type *type) {
    static const struct heap_rule rule = {RANGE_RULE, .sample = sample, .draw_heap = draw_heap,
                                          .find_odd_loss = find_odd_loss};
    type->heap_rule = &rule;
    type->explaining.theorem = SPRAGUE_GRUNDY
        "\nWith takes from L to R, a heap's value is its remainder by L + R, divided by L and rounded down.";
}

/* Bash's game, whose parameter is M, differs only in how it draws losses, which may never change. It draws
 * among as many periods as the range touches and may miss it, so that no remainder is favoured. */
static bool draw_bash_heap(const struct game *game, uint64_t target, struct range sizes, uint64_t random,
                           uint64_t *heap) {
    uint128 period = (uint128)game->parameter + 1, first = sizes.low / period,
            periods = sizes.high / period - first + 1;
    uint128 drawn = (first + (random * periods >> 64)) * period + target;
    *heap = (uint64_t)drawn;
    return target <= game->parameter && drawn >= sizes.low && drawn <= sizes.high;
}

const struct game_type bash_game = {
    .explaining.theorem = SPRAGUE_GRUNDY "\nHere a heap's value is its remainder when divided by M + 1.",
    .heap_rule = &(const struct heap_rule){RANGE_RULE, .draw_heap = draw_bash_heap},
    .take_rule = &(const struct take_rule){0},
    .usage = "bash:M, where M, from 1 up, is the most that a move may take",
    .drawing.build_loss = build_loss_in_period,
};
