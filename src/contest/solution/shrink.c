/* Shrinking a failure: fewer cases, then shorter lists and groups, then smaller numbers, round after round.
 * Many mistakes show only on a loss, which almost any change turns into a win, so a loss that was changed is
 * also tried with one heap set to make it a loss again. */
#include "contest/solution/solution.h"

enum {
    MOST_RUNS = 4000,
    BASE_SECONDS = 8,
    TIME_LIMITS = 6, /* to spend beyond those seconds */
    FEW = 32,        /* of more cases or numbers than this, only some are tried one by one */
};

#define ALL_CASES SIZE_MAX /* in place of a counter's place: the test's count of cases */
#define ALL_HEAPS SIZE_MAX /* in place of a word: every word that is heaps */

struct shrinker {
    struct stress *stress;
    const struct problem *problem;
    struct case_maker *maker; /* its draft is the case that is being tried */
    size_t index;             /* of the case that is being shrunk */
    struct buffer numbers;    /* uint64_t: a changed copy of that case */
    struct buffer places;     /* size_t: where one word's values are in that case */
    double deadline;
    uint64_t runs, successes;
    struct error *fault; /* the draft's, which ends the shrinking */
};

static const struct test *failing_test(const struct shrinker *shrinker) {
    return &shrinker->stress->failure.test;
}

static struct span failing_case(const struct shrinker *shrinker) {
    return test_case(failing_test(shrinker), shrinker->index);
}

static bool may_go_on(const struct shrinker *shrinker) {
    return shrinker->fault->kind == ERROR_NONE && shrinker->runs < MOST_RUNS &&
           seconds_now() < shrinker->deadline;
}

/* Tries the failure with its cases from `first` up to `end` left out, or replaced by one. */
static bool try_splice(struct shrinker *shrinker, size_t first, size_t end, const struct span *replacement) {
    struct stress *stress = shrinker->stress;
    struct test *test = &stress->attempt.test;
    struct error error;
    if (!may_go_on(shrinker)) return false;
    shrinker->runs++;
    test_clear(test);
    bool is_judged = true;
    for (size_t index = 0; is_judged && index < failing_test(shrinker)->count; index++)
        if (index < first || index >= end)
            is_judged = test_add(test, test_case(failing_test(shrinker), index), &error);
        else if (replacement)
            is_judged = test_add(test, *replacement, &error);
    is_judged = is_judged && attempt_test(stress, test, &error);
    /* A test that the reference cannot answer shows nothing. */
    if (!is_judged && error.kind != ERROR_REFERENCE) *shrinker->fault = error;
    if (!is_judged || stress->attempt.run.ruling != stress->failure.run.ruling) return false;
    keep_attempt_as_failure(stress);
    shrinker->successes++;
    return true;
}

static bool is_smaller(struct span first, struct span second) {
    if (first.length != second.length) return first.length < second.length;
    uint128 first_sum = 0, second_sum = 0;
    for (size_t index = 0; index < first.length; index++) {
        first_sum += span_heap(first, index);
        second_sum += span_heap(second, index);
    }
    return first_sum < second_sum;
}

static bool try_draft(struct shrinker *shrinker) {
    struct draft *draft = &shrinker->maker->draft;
    if (shrinker->problem->is_sorted) sort_numbers(draft_heaps(draft), draft_length(draft));
    if (!case_is_allowed(shrinker->maker) ||
        (draft->position_count && !draft_has_verdict(draft, false) && !draft_has_verdict(draft, true)))
        return false;
    struct span numbers = draft_numbers(draft);
    return is_smaller(numbers, failing_case(shrinker)) &&
           try_splice(shrinker, shrinker->index, shrinker->index + 1, &numbers);
}

/* Shrinking soon drops the positions after the wrong one, so only the last position is worth mending. */
static bool read_last_position(struct draft *draft, struct span numbers) {
    bool has_game = draft_read(draft, numbers, &(struct error){0});
    while (has_game && draft_has_next_position(draft)) has_game = draft_next_position(draft);
    return has_game;
}

/* Tries the changed copy in place of the case. If the change has made a win of a loss, it also tries to mend
 * the loss by setting one of the last two heaps. */
static bool try_copy(struct shrinker *shrinker) {
    struct draft *draft = &shrinker->maker->draft;
    if (!may_go_on(shrinker)) return false;
    bool was_loss = read_last_position(draft, failing_case(shrinker)) && draft_has_verdict(draft, false);
    if (!read_last_position(draft, numbers_in(&shrinker->numbers))) return false;
    if (try_draft(shrinker)) return true;
    const struct game *game = draft->game;
    uint64_t *heaps = draft_heaps(draft);
    size_t length = draft_length(draft);
    if (!game_can_complete_loss(game) || !was_loss || !draft_has_verdict(draft, true)) return false;
    for (size_t place = length; place > 0 && length - place < 2; place--) {
        uint64_t before = heaps[place - 1];
        struct range sizes = shrinker->maker->limits.sizes, below = {sizes.low, range_clamp(sizes, before)};
        /* The smallest heap that would do may lie under the limits; then the nearest below is tried. */
        if (!game_complete_loss(game, heaps, length, place - 1, sizes, 0) &&
            !game_complete_loss(game, heaps, length, place - 1, below, UINT64_MAX))
            heaps[place - 1] = before;
        else if (try_draft(shrinker))
            return true;
    }
    return false;
}

/* Returns a fresh copy of the case, or null once shrinking is over. */
static uint64_t *copy_case(struct shrinker *shrinker) {
    shrinker->numbers.size = 0;
    if (may_go_on(shrinker)) append_numbers(&shrinker->numbers, failing_case(shrinker), shrinker->fault);
    return may_go_on(shrinker) ? ITEMS(uint64_t, shrinker->numbers) : NULL;
}

/* Returns how many values the word has in the case, and lists their places. */
static size_t find_places(struct shrinker *shrinker, size_t word) {
    struct case_walk walk = {.layout = &shrinker->problem->cases};
    shrinker->places.size = 0;
    for (walk_begin_case(&walk); !walk_is_over(&walk); walk_past(&walk, failing_case(shrinker)))
        for (size_t place = walk.numbers; place < walk.numbers + walk.wanted &&
                                          (word == ALL_HEAPS ? walk_word(&walk)->is_heaps : walk.at == word);
             place++)
            buffer_append(&shrinker->places, &place, sizeof place, shrinker->fault);
    return may_go_on(shrinker) ? ITEM_COUNT(size_t, shrinker->places) : 0;
}

/* Copies the case with the counter at that place lowered, and with the items from `first` up to `end` left
 * out of every list and group that it counts. So rows and columns of a matrix go as heaps do. */
static void copy_without(struct shrinker *shrinker, size_t place, size_t first, size_t end) {
    struct span numbers = failing_case(shrinker);
    const struct word *words = shrinker->problem->cases.words;
    struct case_walk walk = {.layout = &shrinker->problem->cases};
    size_t counter = SIZE_MAX; /* the word, for as long as it has that value */
    shrinker->numbers.size = 0;
    for (walk_begin_case(&walk); !walk_is_over(&walk); walk_past(&walk, numbers)) {
        struct span own = span_slice(numbers, walk.numbers, walk.wanted);
        if (walk.at == counter) counter = SIZE_MAX;
        if (own.length && walk.numbers == place) counter = walk.at;
        bool is_dropped = own.length == 0;
        for (size_t group = walk_word(&walk)->group; group != WHOLE_CASE; group = words[group].group)
            is_dropped |=
                words[group].counter == counter &&
                range_holds((struct range){first, end - 1}, walk.latest[counter] - walk.latest[group]);
        if (is_dropped) continue;
        bool is_cut = walk_word(&walk)->counter == counter;
        append_numbers(&shrinker->numbers, span_slice(own, 0, is_cut ? first : own.length), shrinker->fault);
        if (is_cut)
            append_numbers(&shrinker->numbers, span_slice(own, end, own.length - end), shrinker->fault);
    }
    if (shrinker->fault->kind == ERROR_NONE) ITEMS(uint64_t, shrinker->numbers)[place] -= end - first;
}

static size_t item_count(const struct shrinker *shrinker, size_t place) {
    return place == ALL_CASES ? failing_test(shrinker)->count : span_heap(failing_case(shrinker), place);
}

/* The items are the test's cases, or what the number at that place in the case counts. */
static bool try_without(struct shrinker *shrinker, size_t place, uint64_t fewest, size_t first, size_t end) {
    size_t count = item_count(shrinker, place);
    if (first == end || count < end || count - (end - first) < fewest || !may_go_on(shrinker)) return false;
    if (place == ALL_CASES) return try_splice(shrinker, first, end, NULL);
    copy_without(shrinker, place, first, end);
    return try_copy(shrinker);
}

/* Tries to remove runs of half the items, then of a quarter, and so on. It works from the end, since that
 * moves no other heap, and in some games a heap's place matters. */
static void remove_runs(struct shrinker *shrinker, size_t place, uint64_t fewest) {
    for (size_t run = (size_t)1 << bit_length(item_count(shrinker, place) >> 1); run > 0; run /= 2) {
        size_t end = item_count(shrinker, place), misses = end > FEW ? 4 : FEW;
        while (end >= run && misses > 0 && may_go_on(shrinker)) {
            bool is_removed = try_without(shrinker, place, fewest, end - run, end);
            misses -= !is_removed;
            end -= is_removed || end > FEW ? run : 1;
        }
        if (end > 0 && end < run) try_without(shrinker, place, fewest, 0, end);
    }
}

/* Two heaps give way to their XOR, which in many games keeps the sum where dropping either would not. */
static void merge_heaps(struct shrinker *shrinker) {
    size_t counter = shrinker->problem->length_word;
    if (counter == WHOLE_CASE || counter == NO_WORD || find_places(shrinker, counter) != 1) return;
    size_t counter_place = *ITEMS(size_t, shrinker->places);
    for (size_t heap = smaller(item_count(shrinker, counter_place), FEW); heap-- > 1;) {
        if (find_places(shrinker, ALL_HEAPS) <= heap) continue;
        const size_t *places = ITEMS(size_t, shrinker->places);
        uint64_t *numbers = (uint64_t *)failing_case(shrinker).heaps;
        numbers[places[heap - 1]] ^= numbers[places[heap]];
        copy_without(shrinker, counter_place, heap, heap + 1);
        numbers[places[heap - 1]] ^= numbers[places[heap]]; /* the failure itself is put back as it was */
        try_copy(shrinker);
    }
}

/* Shifts and masks all the values at the places alike, which keeps an XOR of 0. None falls below `least`, and
 * a `step` keeps them distinct. */
static bool try_all(struct shrinker *shrinker, uint64_t least, uint64_t step, unsigned shift, uint64_t mask) {
    uint64_t *numbers = copy_case(shrinker);
    for (size_t index = 0; numbers && index < ITEM_COUNT(size_t, shrinker->places); index++) {
        uint64_t *number = &numbers[ITEMS(size_t, shrinker->places)[index]];
        *number = larger(*number >> shift & mask, smaller(*number, least)) + step * index;
    }
    return numbers && try_copy(shrinker);
}

static void lower_values(struct shrinker *shrinker, size_t word, uint64_t least, bool is_distinct) {
    size_t count = find_places(shrinker, word);
    const size_t *places = ITEMS(size_t, shrinker->places);
    uint64_t bits = 0;
    if (count == 0 || try_all(shrinker, least, is_distinct, 0, 0)) return;
    for (unsigned shift = 32; shift > 0; shift /= 2) try_all(shrinker, least, 0, shift, UINT64_MAX);
    for (size_t index = 0; index < count; index++) bits |= span_heap(failing_case(shrinker), places[index]);
    for (unsigned bit = bit_length(bits); bit-- > 0;) try_all(shrinker, least, 0, 0, ~(UINT64_C(1) << bit));
    for (size_t index = 0; count <= FEW && index < count; index++) {
        uint64_t *numbers, start = larger(span_heap(failing_case(shrinker), places[index]), least);
        for (uint64_t step = start - least; step > 0 && (numbers = copy_case(shrinker)); step /= 2) {
            if (numbers[places[index]] < least || numbers[places[index]] - least < step) continue;
            numbers[places[index]] -= step;
            try_copy(shrinker);
        }
    }
}

/* Shortens the lists and groups, and then lowers the numbers. One with no bound stays at 1 or more. */
static void shrink_case(struct shrinker *shrinker) {
    const struct problem *problem = shrinker->problem;
    for (size_t word = 0; word < problem->cases.count; word++)
        for (size_t index = 0;
             problem->bounds[word].counts && index < smaller(find_places(shrinker, word), FEW); index++)
            remove_runs(shrinker, ITEMS(size_t, shrinker->places)[index], problem->bounds[word].usual.low);
    merge_heaps(shrinker);
    lower_values(shrinker, ALL_HEAPS, shrinker->maker->limits.sizes.low, problem->is_distinct);
    for (size_t word = 0; word < problem->cases.count; word++)
        if (!problem->cases.words[word].is_heaps && !problem->bounds[word].counts)
            lower_values(shrinker, word, problem->bounds[word].usual.low, problem->bounds[word].is_distinct);
}

static void shrink_once(struct shrinker *shrinker) {
    const struct trial *failure = &shrinker->stress->failure;
    size_t wrong = failure->run.detail.position, count = failure->test.count;
    uint64_t fewest = larger(shrinker->maker->limits.count.low, 1);
    if (failure->run.ruling == RULING_WRONG_ANSWER && wrong < count) {
        try_without(shrinker, ALL_CASES, fewest, wrong + 1, count);
        try_without(shrinker, ALL_CASES, fewest, 0, wrong);
    }
    remove_runs(shrinker, ALL_CASES, fewest);
    for (shrinker->index = 0; shrinker->index < failure->test.count && may_go_on(shrinker); shrinker->index++)
        shrink_case(shrinker);
}

bool shrink_failure(struct stress *stress, struct error *error) {
    struct shrinker shrinker = {stress, stress->problem, &stress->maker, .fault = &stress->maker.draft.fault};
    shrinker.deadline =
        seconds_now() + (double)BASE_SECONDS + (double)TIME_LIMITS * stress->solution->seconds;
    uint64_t before;
    do {
        before = shrinker.successes;
        shrink_once(&shrinker);
    } while (shrinker.successes > before);
    stress->is_shrunk = shrinker.successes > 0;
    FREE_BUFFERS(&shrinker.numbers, &shrinker.places);
    return draft_is_sound(&stress->maker.draft, error);
}
