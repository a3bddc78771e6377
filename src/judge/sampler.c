#include "judge/sampler.h"

static struct range lowest_of(struct range range, uint64_t count) {
    return (struct range){range.low, range.low + smaller(range.high - range.low, count - 1)};
}

struct range shortest_lengths(const struct sampler *sampler, uint64_t count) {
    return lowest_of(sampler->limits.heaps, count);
}

static bool check_limits(const struct problem *problem, struct limits *limits, struct error *error) {
    if (problem->layout.format->ending == ENDS_WITH_ZERO) {
        limits->heaps.low = larger(limits->heaps.low, 1);
        if (limits->heaps.high == 0 || (problem->layout.width && limits->sizes.high == 0))
            return fail(error, ERROR_USAGE,
                        "every case within these limits would read as the end of judge-0");
    }
    if (limits->count.high == 0) return fail(error, ERROR_USAGE, "--count must allow a case");
    if (limits->count.high > MOST_TEST_CASES || limits->heaps.high > MOST_TEST_HEAPS ||
        limits->count.low * limits->heaps.low > MOST_TEST_HEAPS)
        return fail(error, ERROR_USAGE,
                    "a test may have at most %d cases and as many heaps; narrow --count or --heaps",
                    MOST_TEST_HEAPS);
    limits->total_heaps = smaller(limits->total_heaps, MOST_TEST_HEAPS);
    limits->heaps.high = smaller(
        limits->heaps.high, limits->total_heaps - (larger(limits->count.low, 1) - 1) * limits->heaps.low);
    return true;
}

bool sampler_open(struct sampler *sampler, const struct problem *problem, uint64_t seed,
                  struct error *error) {
    *sampler = (struct sampler){.problem = problem, .random = random_stream(seed, 0)};
    struct limits *limits = &sampler->limits;
    if (!check_is_judge_text(problem, error) || !settle_limits(problem, JUDGE_DEFAULTS, limits, error) ||
        !check_limits(problem, limits, error) ||
        !buffer_reserve(&sampler->heaps, (limits->heaps.high + 1) * sizeof(uint64_t), error))
        return false;
    struct range sizes = limits->sizes;
    struct range scales[SCALE_COUNT] = {
        [SCALE_TINY] = lowest_of(sizes, 7),
        [SCALE_LEAST] = lowest_of(sizes, 2),
        [SCALE_MODEST] = lowest_of(sizes, 100),
        [SCALE_FULL] = sizes,
        [SCALE_TOP] = {sizes.high - smaller(sizes.high - sizes.low, 3), sizes.high},
    };
    for (size_t scale = 0; scale < SCALE_COUNT; scale++)
        if (!verdicts_open(&sampler->scales[scale], problem->game,
                           &(struct shape){limits->heaps, scales[scale], NULL}, error))
            return false;
    return true;
}

void sampler_close(struct sampler *sampler) {
    for (size_t scale = 0; scale < SCALE_COUNT; scale++) verdicts_close(&sampler->scales[scale]);
    buffer_free(&sampler->heaps);
}

static uint64_t *resize_case(struct sampler *sampler, uint64_t length) {
    sampler->heaps.size = length * sizeof(uint64_t);
    return ITEMS(uint64_t, sampler->heaps);
}

/* Most wins are far from any loss, and so show few mistakes. This one differs from a loss in one bit. */
static bool draw_narrow_win(struct sampler *sampler, const struct verdicts *verdicts, uint64_t *heaps,
                            size_t length) {
    if (length == 0 || !verdict_fits_length(verdicts, false, length)) return false;
    draw_with_verdict(verdicts, false, &sampler->random, heaps, length);
    uint64_t *heap = &heaps[random_below(&sampler->random, length)];
    *heap ^= UINT64_C(1) << random_below(&sampler->random, bit_length(verdicts->shape.sizes.high | 1));
    return range_holds(verdicts->shape.sizes, *heap) && has_verdict(verdicts, true, heaps, length);
}

void sampler_draw(struct sampler *sampler, enum scale scale, struct range lengths, bool is_win) {
    enum { LENGTHS_TRIED = 16 };
    const struct verdicts *verdicts = &sampler->scales[scale];
    uint64_t length = random_in(&sampler->random, lengths);
    for (size_t tries = 0; tries < LENGTHS_TRIED && !verdict_fits_length(verdicts, is_win, length); tries++)
        length = random_in(&sampler->random, lengths);
    is_win ^= !verdict_fits_length(verdicts, is_win, length);
    uint64_t *heaps = resize_case(sampler, length);
    bool is_narrow = is_win && random_below(&sampler->random, 3) == 0;
    if (!is_narrow || !draw_narrow_win(sampler, verdicts, heaps, length))
        draw_with_verdict(verdicts, is_win, &sampler->random, heaps, length);
}

void sampler_draw_blind(struct sampler *sampler, uint64_t length) {
    draw_heaps(&sampler->scales[SCALE_FULL].shape, &sampler->random, resize_case(sampler, length), length);
}

void sampler_fill(struct sampler *sampler, uint64_t length, uint64_t size) {
    uint64_t *heaps = resize_case(sampler, length);
    for (size_t index = 0; index < length; index++) heaps[index] = range_clamp(sampler->limits.sizes, size);
    if (!layout_can_hold(sampler->problem, sampler_case(sampler))) heaps[0] = 1;
}

bool case_is_allowed(const struct sampler *sampler, struct span position) {
    for (size_t index = 0; index < position.length; index++)
        if (!range_holds(sampler->limits.sizes, span_heap(position, index))) return false;
    return range_holds(sampler->limits.heaps, position.length) && layout_can_hold(sampler->problem, position);
}

bool test_has_room(const struct sampler *sampler, const struct test *test, uint64_t length) {
    const struct limits *limits = &sampler->limits;
    uint64_t count = test_count(test) + 1, owed = larger(limits->count.low, count) - count;
    return count <= limits->count.high &&
           test_heap_count(test) + length + owed * limits->heaps.low <= limits->total_heaps;
}

bool complete_test(struct sampler *sampler, struct test *test, struct error *error) {
    while (test_count(test) < larger(sampler->limits.count.low, 1)) {
        sampler_fill(sampler, sampler->limits.heaps.low, 0);
        if (!test_add(test, sampler_case(sampler), error)) return false;
    }
    return true;
}

bool draw_random_test(struct sampler *sampler, uint64_t number, struct test *test, struct error *error) {
    static const uint64_t spreads[] = {4, 8, 16, 300};
    enum { MOST_CASES = 20 };
    test_clear(test);
    struct range lengths = shortest_lengths(sampler, spreads[number % COUNT_OF(spreads)]);
    for (uint64_t left = random_in(&sampler->random, (struct range){1, MOST_CASES}); left > 0; left--) {
        sampler_draw(sampler, (enum scale)(number % SCALE_COUNT), lengths, random_below(&sampler->random, 2));
        struct span position = sampler_case(sampler);
        if (layout_can_hold(sampler->problem, position) && test_has_room(sampler, test, position.length) &&
            !test_add(test, position, error))
            return false;
    }
    return complete_test(sampler, test, error);
}
