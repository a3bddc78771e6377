/* A suite: packing cases into tests, the kinds of test in their order, and the small kinds. */
#include "contest/suite.h"

static bool is_first_sight(struct case_maker *maker, struct number_set *seen, struct span numbers) {
    bool is_new;
    uint64_t hash =
        maker->problem->game->setup.kernel->checksum(numbers.heaps, numbers.length * numbers.width);
    return set_add(seen, hash, &is_new, &maker->draft.fault) && is_new;
}

static void begin_test(struct case_maker *maker) {
    test_clear(&maker->test);
    maker->heaps_in_test = maker->work_in_test = 0;
}

/* Adds the smallest case until the test has as many cases as it must. */
static bool complete_test(struct case_maker *maker) {
    while (maker->test.count < larger(maker->limits.count.low, 1))
        if (!test_add(&maker->test, numbers_in(&maker->smallest), &maker->draft.fault)) return false;
    return maker->draft.fault.kind == ERROR_NONE;
}

void end_test(struct case_maker *maker) {
    struct error error;
    if (maker->test.count && complete_test(maker) &&
        is_first_sight(maker, &maker->taken, numbers_in(&maker->test.numbers)) &&
        !maker->take(maker->context, &error))
        maker->draft.fault = error;
    begin_test(maker);
}

void offer_case(struct case_maker *maker) {
    if (!draft_is_allowed(&maker->draft) ||
        !is_first_sight(maker, &maker->offered, draft_numbers(&maker->draft)) || add_case_if_it_fits(maker))
        return;
    end_test(maker);
    add_case_if_it_fits(maker);
}

void offer_heaps(struct case_maker *maker, struct span heaps, size_t extra, struct range sizes) {
    struct draft *draft = &maker->draft;
    if (heaps.length == 0 || !maker_begin(maker, heaps.length + extra, sizes) || draft->length == 0) return;
    size_t kept = smaller(heaps.length, draft->length);
    for (size_t index = 0; index < kept; index++)
        if (!range_holds(maker->limits.sizes, draft->heaps[index] = span_heap(heaps, index))) return;
    arrange_heaps(draft);
    if (extra) settle_verdict(draft, false, kept);
    offer_case(maker);
}

void offer_loss(struct case_maker *maker, uint64_t length) {
    if (maker_draw(maker, SCALE_FULL, (struct range){length, length}, false)) offer_case(maker);
}

void offer_drawn(struct case_maker *maker, enum scale scale, struct range lengths, uint64_t count) {
    for (uint64_t index = 0; index < count; index++)
        if (maker_draw(maker, scale, lengths, index % 2 == 0)) offer_case(maker);
}

/* How many cases to draw for a kind: more where many fit in one test. */
static uint64_t cases_for(const struct case_maker *maker, uint64_t fewest, uint64_t most) {
    const struct limits *limits = &maker->limits;
    uint64_t in_a_test = smaller(limits->count.high, limits->total_heaps / (limits->heaps.low + 4));
    return range_clamp((struct range){fewest, most}, in_a_test / 2 * 2);
}

static void offer_tiny(struct case_maker *maker) {
    if (draft_read(&maker->draft, numbers_in(&maker->smallest))) offer_case(maker);
    end_test(maker);
    offer_drawn(maker, SCALE_TINY, shortest_lengths(maker, 4), cases_for(maker, 6, 60));
    offer_drawn(maker, SCALE_LEAST, shortest_lengths(maker, 6), cases_for(maker, 2, 20));
}

static void offer_boundary(struct case_maker *maker) {
    static const uint64_t sizes[] = {0, 1, UINT64_MAX};
    struct range lengths = shortest_lengths(maker, 2);
    for (size_t choice = 0; choice < 2 * COUNT_OF(sizes); choice++)
        for (uint64_t length = lengths.low; length <= lengths.high; length++)
            if (maker_fill(maker, length, sizes[choice / 2], choice % 2 ? PICK_LARGEST : PICK_LEAST))
                offer_case(maker);
    offer_drawn(maker, SCALE_TOP, shortest_lengths(maker, 4), cases_for(maker, 2, 10));
    offer_drawn(maker, SCALE_FULL, shortest_lengths(maker, 3), 2);
}

/* Puts each small size, and each of the very largest, in a loss where there is one. That finds a single wrong
 * entry in a solution's table. */
static void offer_sweep(struct case_maker *maker) {
    enum { MOST_SIZES = 1 << 13, MOST_TESTS = 10, LARGEST_SIZES = 8 };
    struct range sizes = maker->limits.sizes;
    uint64_t length = range_clamp(maker->limits.heaps, 3), in_a_test = cases_for(maker, 0, MOST_SIZES);
    uint64_t count = smaller(smaller(MOST_TESTS * in_a_test, MOST_SIZES), MOST_SIZES * 4 / larger(length, 1));
    for (uint64_t step = 0; length && step < count && step <= sizes.high - sizes.low; step++) {
        uint64_t size = step < LARGEST_SIZES ? sizes.high - step : sizes.low + step - LARGEST_SIZES;
        struct range near = {sizes.low, range_clamp(sizes, size > UINT64_MAX / 4 ? size : 2 * size + 8)};
        offer_heaps(maker, span_of(&size, 1), 2, near);
    }
}

static void offer_random(struct case_maker *maker) {
    uint64_t fewest = maker->problem->cases.game || !layout_has_heaps(&maker->problem->cases) ? 8 : 2;
    offer_drawn(maker, SCALE_MODEST, shortest_lengths(maker, 100), cases_for(maker, fewest, 20));
    offer_drawn(maker, SCALE_FULL, shortest_lengths(maker, 100), cases_for(maker, fewest, 40));
}

/* Offers losses whose lengths lie around each power of two, since a loss shows any heap that is missed. The
 * longest come first, and so leave their heaps behind in an array that the solution does not clear. */
static void offer_lengths(struct case_maker *maker) {
    enum { LONGEST_BIT = 16 };
    bool is_roomy = cases_for(maker, 0, 2) > 0;
    for (unsigned bit = LONGEST_BIT; bit > 1; bit--)
        for (uint64_t extra = 0; extra < 3; extra++) {
            uint64_t length = (UINT64_C(1) << bit) + 1 - extra;
            if (range_holds(maker->limits.heaps, length) && (is_roomy || extra == bit % 3))
                offer_loss(maker, length);
        }
}

static bool has_lists(const struct case_layout *layout) {
    for (const struct word *word = layout->words; word < layout->words + layout->count; word++)
        if (!word->is_heaps && word->kind < GROUP_START &&
            (word->kind == NUMBER_LIST || word->group != WHOLE_CASE))
            return true;
    return false;
}

/* The shortest and the longest lists, with their numbers at each extreme. Where a list is the game's set, the
 * longest dense one, 1..k, gives the largest Grundy values. A loss shows a wrong value of any heap. */
static void offer_lists(struct case_maker *maker) {
    enum { LONG_POSITION = 1 << 10 };
    static const struct pick_style styles[] = {{PICK_LEAST, PICK_LEAST},   {PICK_LEAST, PICK_LARGEST},
                                               {PICK_LEAST, PICK_MIXED},   {PICK_SMALL, PICK_DENSE},
                                               {PICK_MIXED, PICK_DENSE},   {PICK_MIXED, PICK_SPARSE},
                                               {PICK_LARGEST, PICK_DENSE}, {PICK_LARGEST, PICK_SPARSE},
                                               {PICK_LARGEST, PICK_LEAST}, {PICK_LARGEST, PICK_LARGEST}};
    for (size_t index = 0; has_lists(&maker->problem->cases) && index < COUNT_OF(styles); index++) {
        bool is_longest = styles[index].counters == PICK_LARGEST;
        uint64_t length = range_clamp(maker->limits.heaps, is_longest ? LONG_POSITION : 3);
        maker->style = &styles[index];
        maker->room = is_longest ? ROOM_LARGE : ROOM_SMALL;
        offer_loss(maker, length);
        if (is_longest && length)
            offer_drawn(maker, SCALE_FULL, (struct range){maker->limits.heaps.low, length}, 2);
    }
}

/* A win and a loss that are small enough to stand in a statement. They may repeat an earlier test. */
static void offer_samples(struct case_maker *maker) {
    static const struct pick_style small = {PICK_SMALL, PICK_SMALL};
    if (!maker->wants_samples) return;
    set_free(&maker->taken);
    maker->style = &small;
    offer_drawn(maker, SCALE_MODEST, (struct range){2, 4}, 2);
}

bool make_suite(struct case_maker *maker, take_test *take, void *context, struct error *error) {
    static const struct {
        const char *name;
        void (*make)(struct case_maker *maker);
        enum case_room room;
        bool needs_heaps;
    } kinds[] = {
        {"tiny", offer_tiny, ROOM_SMALL, false},
        {"boundary", offer_boundary, ROOM_SMALL, false},
        {"trap", offer_traps, ROOM_SMALL, true},
        {"bits", offer_bits, ROOM_SMALL, true},
        {"sweep", offer_sweep, ROOM_SMALL, true},
        {"random", offer_random, ROOM_MODEST, false},
        {"lengths", offer_lengths, ROOM_SMALL, true},
        {"lists", offer_lists, ROOM_LARGE, false},
        {"maximum", make_maximum_tests, ROOM_LARGE, false},
        {"each pattern names its own kind", make_patterned_tests, ROOM_SMALL, true},
        {SAMPLE_KIND, offer_samples, ROOM_SMALL, false},
    };
    maker->take = take;
    maker->context = context;
    for (size_t index = 0; index < COUNT_OF(kinds) && draft_is_sound(&maker->draft, error); index++) {
        if (kinds[index].needs_heaps && !layout_has_heaps(&maker->problem->cases)) continue;
        maker->kind = kinds[index].name;
        maker->room = kinds[index].room;
        kinds[index].make(maker);
        end_test(maker);
        maker->style = NULL;
        set_free(&maker->offered);
    }
    bool is_made = draft_is_sound(&maker->draft, error);
    maker->draft.fault.kind = ERROR_NONE; /* stress goes on to shrink the failure that ended its suite */
    set_free(&maker->taken);
    return is_made;
}

bool draw_random_test(struct case_maker *maker, uint64_t number, struct error *error) {
    static const uint64_t spreads[] = {4, 8, 16, 300, 4, 8, 40, 300, 4, 16, 100, 3000};
    enum { MOST_CASES = 20 };
    begin_test(maker);
    maker->room = number % 4 == 3 ? ROOM_MODEST : ROOM_SMALL;
    struct range lengths = shortest_lengths(maker, spreads[number % COUNT_OF(spreads)]);
    enum scale scale = (enum scale)(number % SCALE_COUNT);
    struct random *random = &maker->draft.random;
    uint64_t cases = smaller(1 + random_below(random, MOST_CASES), maker->limits.count.high);
    for (; cases > 0 && maker->work_in_test < WORK_IN_A_RANDOM_TEST; cases--) {
        bool is_made =
            random_below(random, 8)
                ? maker_draw(maker, scale, lengths, random_below(random, 2))
                : draw_pattern(maker, number + cases, random_in(random, lengths), maker->sizes[scale]);
        if (is_made && draft_is_allowed(&maker->draft)) add_case_if_it_fits(maker);
    }
    return complete_test(maker) || draft_is_sound(&maker->draft, error);
}
