/* Making single cases for suites and random tests, and the limits on what one test holds. */
#include "contest/suite.h"

static bool check_limits(const struct problem *problem, struct limits *limits, struct error *error) {
    if (!layout_has_heaps(&problem->cases) && !problem->reference)
        return fail(error, ERROR_USAGE, "this %s has no heap, so only a %s can give its answers",
                    OPTION("case"), OPTION("reference"));
    if (problem->avoids_empty_heaps) limits->sizes.low = larger(limits->sizes.low, 1);
    if (problem->format->ending == ENDS_WITH_ZERO && !problem->is_described) {
        limits->heaps.low = larger(limits->heaps.low, 1);
        if (limits->heaps.high == 0 || (problem->length_word == WHOLE_CASE && limits->sizes.high == 0))
            return fail(error, ERROR_USAGE,
                        "every case within these limits would read as the end of judge-0");
    }
    if (limits->count.high == 0) return fail(error, ERROR_USAGE, OPTION("count") " must allow a case");
    if (limits->count.high > MOST_TEST_CASES || limits->heaps.high > MOST_TEST_NUMBERS ||
        limits->count.low * limits->heaps.low > MOST_TEST_NUMBERS)
        return fail(error, ERROR_USAGE, "a test may have at most %d cases and as many heaps; narrow %s or %s",
                    MOST_TEST_NUMBERS, OPTION("count"), OPTION("heaps"));
    limits->total_heaps = smaller(limits->total_heaps, MOST_TEST_NUMBERS);
    uint64_t in_other_cases = (larger(limits->count.low, 1) - 1) * limits->heaps.low;
    limits->heaps.high = smaller(limits->heaps.high, limits->total_heaps - in_other_cases);
    return true;
}

static bool find_smallest_case(struct case_maker *maker, struct error *error) {
    enum { TRIES = 64, LARGEST_GAP = 1 << 16 };
    struct draft *draft = &maker->draft;
    uint64_t shortest = maker->limits.heaps.low;
    bool is_found = maker_fill(maker, shortest, 0, PICK_LEAST) && draft_is_allowed(draft);
    for (size_t tries = 0; !is_found && tries < TRIES; tries++) {
        struct range sizes = maker->sizes[tries % 2 ? SCALE_FULL : SCALE_TINY];
        is_found = maker_begin(maker, shortest + (tries >= TRIES / 2), sizes) && draft_is_allowed(draft);
    }
    /* A group of several heaps allows only some lengths, and a length between two is rounded down. */
    for (uint64_t more = 2; !is_found && more <= LARGEST_GAP; more *= 2)
        is_found = maker_fill(maker, shortest + more, 0, PICK_LEAST) && draft_is_allowed(draft);
    if (!is_found) return fail_no_case(draft, error);
    if (draft->position_count == 1) maker->limits.heaps.low = draft->length;
    maker->smallest_heaps = draft->heap_count;
    return append_numbers(&maker->smallest, draft_numbers(draft), error);
}

bool maker_open(struct case_maker *maker, const struct problem *problem, uint64_t seed, struct error *error) {
    enum { STATEMENT_BUDGET = 1 << 20 };
    struct limits *limits = &maker->limits;
    *maker = (struct case_maker){problem, .room = ROOM_SMALL,
                                 .draft = {problem, limits, .random = random_stream(seed, 0)}};
    if (!check_is_judge_text(problem, error) || !settle_limits(problem, JUDGE_DEFAULTS, limits, error) ||
        !check_limits(problem, limits, error))
        return false;
    /* If the problem states no count of cases, the default count must not make a test that no solution could
     * pass. A known problem's tests seldom have the most cases and the longest cases at once either. */
    uint64_t budget = !problem->states_count          ? UNSTATED_BUDGET
                      : problem->avoids_longest_input ? STATEMENT_BUDGET
                                                      : UINT64_MAX;
    maker->budget = smaller(limits->total_heaps, larger(budget, limits->heaps.high));
    struct range sizes = maker->sizes[SCALE_FULL] = limits->sizes;
    maker->sizes[SCALE_TINY] = lowest_of(sizes, 7);
    maker->sizes[SCALE_LEAST] = lowest_of(sizes, 2);
    maker->sizes[SCALE_MODEST] = lowest_of(sizes, 100);
    /* Where each case has its own game, a few sizes may hold no loss, so the top scale is wider there. */
    uint64_t span = sizes.high - sizes.low,
             top = smaller(span, larger(3, problem->cases.game ? span / 64 : 0));
    maker->sizes[SCALE_TOP] = (struct range){sizes.high - top, sizes.high};
    /* The largest sizes go first, so that a game which lacks them names the true limit. */
    for (size_t scale = SCALE_COUNT; is_plain(problem) && scale-- > 0;)
        if (!verdicts_open(&maker->scales[scale], problem->game,
                           &(struct shape){.lengths = limits->heaps, .sizes = maker->sizes[scale]}, error))
            return false;
    return find_smallest_case(maker, error);
}

void maker_close(struct case_maker *maker) {
    for (size_t scale = 0; scale < SCALE_COUNT; scale++) verdicts_close(&maker->scales[scale]);
    draft_close(&maker->draft);
    buffer_free(&maker->smallest);
    test_free(&maker->test);
}

/* The first position of a case is the one that a suite shapes. The others are wins and losses at random. */
static bool draw_other_positions(struct draft *draft) {
    enum { SETTLED = 8 };
    while (draft_next_position(draft)) {
        draw_draft_heaps(draft);
        if (draft->position < SETTLED || draft->position + 1 == draft->position_count)
            settle_verdict(draft, random_below(&draft->random, 2), 0);
    }
    if (!draft->game || draft->position == 0) return draft->game;
    draft_numbers(draft);
    return draft_first_position(draft);
}

static bool begin_in_style(struct case_maker *maker, uint64_t length, struct range sizes,
                           struct pick_style style) {
    const struct limits *limits = &maker->limits;
    length = range_clamp(limits->heaps, length);
    /* If the heaps must be distinct, the range of sizes grows by one for each heap: upwards, or else down. */
    uint64_t more = maker->problem->is_distinct ? length : 0,
             above = smaller(more, limits->sizes.high - sizes.high);
    if (maker->style) style = *maker->style;
    uint64_t owed = (larger(limits->count.low, 1) - 1) * larger(maker->smallest_heaps, limits->heaps.low);
    struct case_order order = {
        length,
        {style.counters == PICK_LARGEST ? length : limits->heaps.low, length},
        {sizes.low - smaller(more - above, sizes.low - limits->sizes.low), sizes.high + above},
        style,
        smaller(maker->room, limits->total_heaps - smaller(owed, limits->total_heaps)),
        smaller(maker->room, MOST_TEST_NUMBERS / larger(limits->count.low, 1))};
    if (!draw_parameters(&maker->draft, &order) || !draw_other_positions(&maker->draft)) return false;
    draw_draft_heaps(&maker->draft);
    return true;
}

bool maker_begin(struct case_maker *maker, uint64_t length, struct range sizes) {
    return begin_in_style(maker, length, sizes, STYLE(PICK_MIXED));
}

/* Where each case needs a Grundy table of its own, a solution's time goes by the largest heap times the
 * number of moves, and not by the size of the input. */
static uint64_t case_work(struct case_maker *maker) {
    struct draft *draft = &maker->draft;
    const struct heap_rule *rule = draft->game->type->heap_rule;
    uint64_t parameters = ITEM_COUNT(uint64_t, draft->numbers) - draft->heap_count, largest = 1;
    bool needs_table = maker->problem->cases.game && rule && rule->prepare &&
                       maker->limits.sizes.high <= draft->game->setup.table_limit;
    for (size_t index = 0; needs_table && index < draft->length; index++)
        largest = larger(largest, draft->heaps[index]);
    return largest * parameters;
}

bool case_is_costly(struct case_maker *maker) {
    return maker->draft.game && maker->problem->cases.game && case_work(maker) > WORK_IN_A_RANDOM_TEST / 2;
}

/* For a plain problem, gen's own sampler knows which lengths allow the verdict, and draws evenly. */
static bool draw_verdict(struct case_maker *maker, enum scale scale, uint64_t length, bool is_win) {
    struct draft *draft = &maker->draft;
    struct pick_style style = STYLE(scale < SCALE_MODEST ? PICK_SMALL : PICK_MIXED);
    if (scale == SCALE_TOP) style.counters = PICK_LARGEST;
    if (!begin_in_style(maker, length, maker->sizes[scale], style)) return false;
    if (!is_plain(maker->problem)) return draft->position_count == 0 || settle_verdict(draft, is_win, 0);
    if (!verdict_fits_length(&maker->scales[scale], is_win, draft->length)) return false;
    draw_with_verdict(&maker->scales[scale], is_win, &draft->random, draft->heaps, draft->length);
    return true;
}

bool maker_turn(struct case_maker *maker, enum scale scale, uint64_t length, uint64_t bits) {
    struct draft *draft = &maker->draft;
    if (!draw_verdict(maker, scale, length, false) || draft->length == 0) return false;
    draft->heaps[random_below(&draft->random, draft->length)] ^= bits;
    if (maker->problem->is_sorted) sort_numbers(draft->heaps, draft->length);
    return draft_is_allowed(draft) && draft_has_verdict(draft, true);
}

/* Most wins are far from any loss, and so show few mistakes. A narrow win differs from a loss in one bit. */
bool maker_draw(struct case_maker *maker, enum scale scale, struct range lengths, bool is_win) {
    enum { TRIES = 16, LONG_CASE = 1000, TRIES_IF_LONG = 3, COSTLY_TRIES = 2 };
    struct random *random = &maker->draft.random;
    struct range sizes = maker->sizes[scale];
    uint64_t length = 0, costly = 0;
    for (size_t tries = lengths.low > LONG_CASE ? TRIES_IF_LONG : TRIES; tries > 0; tries--) {
        length = random_in(random, lengths);
        uint64_t bit = UINT64_C(1) << random_below(random, bit_length((sizes.high - sizes.low) | 1));
        bool is_narrow = is_win && length && random_below(random, 3) == 0;
        if ((is_narrow && maker_turn(maker, scale, length, bit)) ||
            draw_verdict(maker, scale, length, is_win) || (case_is_costly(maker) && ++costly == COSTLY_TRIES))
            return true;
    }
    return maker_begin(maker, length, sizes);
}

bool maker_fill(struct case_maker *maker, uint64_t length, uint64_t size, enum pick pick) {
    struct draft *draft = &maker->draft;
    if (!begin_in_style(maker, length, maker->limits.sizes, STYLE(pick))) return false;
    fill_equal(draft, size);
    /* A case of zeros may be the end of judge-0. */
    if (draft->length && size == 0 && !draft_is_allowed(draft)) draft->heaps[draft->length - 1]++;
    return true;
}

/* Statements often bound the sum of a test's numbers that are no heaps, but no option does. So those numbers
 * are kept to about a million, or to what the most cases need. */
bool add_case_if_it_fits(struct case_maker *maker) {
    const struct limits *limits = &maker->limits;
    uint64_t count = maker->test.count + 1, owed = larger(limits->count.low, count) - count;
    uint64_t heaps = maker->heaps_in_test + maker->draft.heap_count,
             work = maker->work_in_test + case_work(maker);
    if (count > limits->count.high || heaps + owed * maker->smallest_heaps > limits->total_heaps)
        return false;
    struct span numbers = draft_numbers(&maker->draft);
    uint64_t others = numbers_in(&maker->test.numbers).length + numbers.length - heaps,
             needed = limits->count.high * (numbers_in(&maker->smallest).length - maker->smallest_heaps);
    if (count > 1 && (heaps > maker->budget || (!maker->problem->states_count && work > WORK_IN_A_TEST) ||
                      others > range_clamp((struct range){ROOM_LARGE, MOST_TEST_NUMBERS}, needed)))
        return false;
    maker->heaps_in_test = heaps;
    maker->work_in_test = work;
    return test_add(&maker->test, numbers, &maker->draft.fault);
}
