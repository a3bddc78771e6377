/* The largest tests that the limits allow: of random cases, and of patterns that random cases never have,
 * such as equal heaps, sorted heaps, one heap unlike the rest, and the fewest or the most winning moves. */
#include "contest/suite.h"

enum {
    MOST_SEARCHED = 200, /* cases, where losses are found only by chance */
    MOST_PATTERNED_CASES = 1000,
    PATTERNED_BYTES = 48 << 20, /* of all patterned tests, past which the rest are short */
    SHORT_LENGTH = (1 << 17) + 2,
};

enum contents { WINS_FIRST, LOSSES_FIRST, ALL_WINS, ALL_LOSSES, LONGEST_NUMBERS };

static bool make_case(struct case_maker *maker, enum scale scale, uint64_t length, enum contents contents) {
    struct draft *draft = &maker->draft;
    size_t done = maker->test.count;
    if (contents == LONGEST_NUMBERS) return maker_fill(maker, length, UINT64_MAX, PICK_LARGEST);
    if (done >= MOST_SEARCHED &&
        (!maker->problem->game->type->drawing.complete_loss || !is_plain(maker->problem))) {
        if (contents < ALL_WINS && done % 4) return maker_begin(maker, length, maker->sizes[scale]);
        return draft_read(draft, test_case(&maker->test, random_below(&draft->random, MOST_SEARCHED)));
    }
    bool is_win = contents == ALL_WINS || (contents != ALL_LOSSES && done % 2 == (contents == LOSSES_FIRST));
    return maker_draw(maker, scale, (struct range){length, length}, is_win);
}

/* Ends a test with as many such cases as fit. */
static void fill_test(struct case_maker *maker, enum scale scale, uint64_t length, enum contents contents) {
    enum { MOST_MISSES = 64 };
    for (size_t misses = 0; misses < MOST_MISSES && maker->test.count < maker->limits.count.high &&
                            maker->heaps_in_test + length <= maker->budget;) {
        misses =
            make_case(maker, scale, length, contents) && draft_is_allowed(&maker->draft) ? 0 : misses + 1;
        if (misses == 0 && !add_case_if_it_fits(maker)) break;
    }
    end_test(maker);
}

/* The nearest length, in that direction, that allows a loss. */
static uint64_t length_for_loss(struct case_maker *maker, uint64_t length, int64_t step) {
    for (uint64_t tried = length, tries = 0; tries < 4 && range_holds(maker->limits.heaps, tried);
         tries++, tried += (uint64_t)step)
        if (maker_draw(maker, SCALE_FULL, (struct range){tried, tried}, false) &&
            draft_has_verdict(&maker->draft, false))
            return tried;
    return length;
}

/* The most repeats of each group, with the longest positions and with the shortest; and the most cases. */
static void make_most_repeats(struct case_maker *maker) {
    static const struct pick_style most = {PICK_LARGEST, PICK_UNIFORM}, fewest = {PICK_LEAST, PICK_MIXED};
    maker->style = &most;
    maker->room = ROOM_LARGEST;
    fill_test(maker, SCALE_FULL, maker->limits.heaps.high, LOSSES_FIRST);
    if (has_groups_of_positions(maker->problem)) fill_test(maker, SCALE_FULL, 1, WINS_FIRST);
    maker->style = &fewest;
    fill_test(maker, SCALE_FULL, maker->limits.heaps.low, WINS_FIRST);
    maker->style = NULL;
    maker->room = ROOM_LARGE;
}

void make_maximum_tests(struct case_maker *maker) {
    const struct case_layout *layout = &maker->problem->cases;
    const struct limits *limits = &maker->limits;
    uint64_t budget = maker->budget, longest = limits->heaps.high;
    if (layout->has_groups || !layout_has_heaps(layout)) make_most_repeats(maker);
    fill_test(maker, SCALE_FULL, longest, WINS_FIRST);
    if (!layout_has_heaps(layout)) return;
    fill_test(maker, SCALE_FULL, length_for_loss(maker, longest, -1), LOSSES_FIRST);
    for (enum contents contents = WINS_FIRST; layout->game && contents <= LOSSES_FIRST; contents++)
        fill_test(maker, SCALE_TOP, longest, contents);
    uint64_t with_most_cases = range_clamp(limits->heaps, budget / limits->count.high);
    fill_test(maker, SCALE_FULL, with_most_cases, LONGEST_NUMBERS);
    if (limits->count.high == 1) return;
    if (with_most_cases != longest) fill_test(maker, SCALE_FULL, with_most_cases, WINS_FIRST);

    /* For the longest output only the number of cases matters, so these need not be the longest. */
    uint64_t length = range_clamp(limits->heaps, smaller(budget, UNSTATED_BUDGET) / limits->count.high);
    fill_test(maker, SCALE_FULL, length, ALL_WINS);
    fill_test(maker, SCALE_FULL, length_for_loss(maker, length, length == longest ? -1 : 1), ALL_LOSSES);
    if (longest == limits->heaps.low) return;

    /* A solution that clears its whole array for each case is slow on one long case and many short ones. */
    offer_loss(maker, budget / 2);
    fill_test(maker, SCALE_FULL, length_for_loss(maker, limits->heaps.low, 1), WINS_FIRST);
}

#define LARGEST UINT64_MAX

struct pattern {
    const char *kind; /* of its test */
    enum { EQUAL, ONE_ODD, RISING, PEAKED, ONLY_LAST_WINS, EVERY_HEAP_WINS, LONGEST_MOVES, MULTIPLES } form;
    enum { LONGEST, NEXT_LONGEST, LONGEST_ODD } length;
    uint64_t size, odd_size; /* of most heaps, and of the one that differs; each is clamped to the limits */
    bool is_reversed;
};

/* The most telling come first. */
static const struct pattern patterns[] = {
    {"equal", EQUAL, LONGEST, .size = LARGEST},
    {"moves", ONLY_LAST_WINS, .length = LONGEST},
    {"sorted", RISING, .length = LONGEST},
    {"equal", EQUAL, NEXT_LONGEST, .size = LARGEST},
    {"equal", EQUAL, LONGEST, .size = 1},
    {"equal", EQUAL, NEXT_LONGEST, .size = 1},
    {"lone", ONE_ODD, LONGEST, .size = 1, .odd_size = 2},
    {"lone", ONE_ODD, LONGEST, .size = 1, .odd_size = LARGEST},
    {"moves", EVERY_HEAP_WINS, .length = LONGEST_ODD},
    {"moves", LONGEST_MOVES, .length = LONGEST},
    {"sorted", RISING, LONGEST, .is_reversed = true},
    {"lone", ONE_ODD, NEXT_LONGEST, .size = 1, .odd_size = 2, .is_reversed = true},
    {"lone", ONE_ODD, NEXT_LONGEST, .size = 1, .odd_size = LARGEST, .is_reversed = true},
    {"lone", ONE_ODD, LONGEST, .size = LARGEST, .odd_size = LARGEST},
    {"lone", ONE_ODD, LONGEST, .size = LARGEST, .odd_size = 0, .is_reversed = true},
    {"lone", ONE_ODD, LONGEST, .size = 0, .odd_size = 1},
    {"equal", EQUAL, LONGEST, .size = 0},
    {"moves", ONLY_LAST_WINS, LONGEST, .is_reversed = true},
    {"sorted", PEAKED, .length = LONGEST},
    {"multiples", MULTIPLES, LONGEST, .size = 1 << 16},
    {"multiples", MULTIPLES, LONGEST, .size = 42043}, /* a count of buckets of GCC's unordered_map */
};

static void draw_within(struct draft *draft, struct range sizes, uint64_t factor) {
    for (size_t index = 0; sizes.low <= sizes.high && index < draft->length; index++)
        draft->heaps[index] = random_in(&draft->random, sizes) * factor;
}

/* Rearranges heaps that were drawn at random. In Nim, the heaps with a winning move are those that have the
 * highest bit of the XOR. A pattern is made a loss where it can be, since any misread heap spoils a loss. */
static void form_pattern(const struct pattern *pattern, struct draft *draft) {
    struct range sizes = draft->sizes;
    size_t length = draft->length;
    uint64_t *heaps = draft->heaps, *last = &heaps[length - 1], odd = range_clamp(sizes, pattern->odd_size);
    uint64_t top_bit = range_clamp(sizes, UINT64_C(1) << bit_length(sizes.high >> 1));
    switch (pattern->form) {
    case EQUAL:
        fill_equal(draft, pattern->size);
        break;
    case ONE_ODD:
        fill_equal(draft, pattern->size);
        *last = range_clamp(sizes, odd != *last ? odd : odd == sizes.low ? odd + 1 : odd - 1);
        break;
    case RISING:
        settle_verdict(draft, false, 0);
        sort_numbers(heaps, length);
        break;
    case PEAKED: /* which defeats a quicksort that takes the middle heap as its pivot */
        sort_numbers(heaps, (length + 1) / 2);
        for (size_t index = 0; index < length / 2; index++) heaps[length - 1 - index] = heaps[index];
        break;
    case ONLY_LAST_WINS:
        if (top_bit) draw_within(draft, (struct range){sizes.low, top_bit - 1}, 1);
        *last = random_in(&draft->random, (struct range){top_bit, sizes.high});
        break;
    case EVERY_HEAP_WINS:
        draw_within(draft, (struct range){top_bit, sizes.high}, 1);
        break;
    case LONGEST_MOVES: /* large odd heaps with a XOR of 1: each has a move, which leaves as long a number */
        odd = range_clamp(sizes, sizes.high - (sizes.high % 2 == 0));
        draw_within(draft, (struct range){odd, odd}, 1);
        if (length < 3 || draft->problem->is_distinct) break;
        *last = random_in(&draft->random, sizes);
        if (settle_verdict(draft, false, length - 2 - length % 2)) *last = range_clamp(sizes, *last ^ 1);
        break;
    case MULTIPLES: /* which share a bucket in a hash table of that size, or have the same low bits */
        draw_within(draft, (struct range){sizes.low / pattern->size + 1, sizes.high / pattern->size},
                    pattern->size);
        settle_verdict(draft, false, 0);
    }
}

bool draw_pattern(struct case_maker *maker, uint64_t number, uint64_t length, struct range sizes) {
    struct draft *draft = &maker->draft;
    const struct pattern *pattern = &patterns[number % COUNT_OF(patterns)];
    if (!maker_begin(maker, length, sizes)) return false;
    if (draft->length) form_pattern(pattern, draft);
    for (size_t index = 0; pattern->is_reversed && index < draft->length / 2; index++) {
        uint64_t kept = draft->heaps[index];
        draft->heaps[index] = draft->heaps[draft->length - 1 - index];
        draft->heaps[draft->length - 1 - index] = kept;
    }
    arrange_heaps(draft);
    return true;
}

/* A test holds one pattern many times over, since a solution may be too slow only on all of them together. */
void make_patterned_tests(struct case_maker *maker) {
    const struct limits *limits = &maker->limits;
    uint64_t bytes = 0;
    for (size_t number = 0; limits->heaps.high > 2 && number < COUNT_OF(patterns); number++) {
        const struct pattern *pattern = &patterns[number];
        uint64_t longest = range_clamp(limits->heaps, bytes < PATTERNED_BYTES ? UINT64_MAX : SHORT_LENGTH);
        uint64_t budget = smaller(maker->budget, larger(longest, UNSTATED_BUDGET));
        bool is_shorter =
            pattern->length == NEXT_LONGEST || (pattern->length == LONGEST_ODD && longest % 2 == 0);
        uint64_t length = range_clamp(limits->heaps, longest - is_shorter);
        uint64_t left = smaller(smaller(MOST_PATTERNED_CASES, limits->count.high), budget / length);
        for (; left > 0 && maker->heaps_in_test + length <= budget; left--)
            if (draw_pattern(maker, number, length, limits->sizes) && draft_is_allowed(&maker->draft) &&
                !add_case_if_it_fits(maker))
                break;
        for (size_t index = 0; index < numbers_in(&maker->test.numbers).length; index++)
            bytes += 2 + bit_length(ITEMS(uint64_t, maker->test.numbers)[index]) * 3 / 10; /* as text */
        maker->kind = pattern->kind;
        end_test(maker);
    }
}
