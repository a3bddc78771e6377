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
    const struct test *failing;
    struct draft *draft;  /* a changed copy of the case that is being shrunk; its fault ends the shrinking */
    size_t index;         /* of that case */
    bool is_loss;         /* that case, or its last position */
    struct buffer places; /* size_t: where one word's values are in that case */
    double deadline;
    uint64_t runs, successes;
};

static struct span failing_case(const struct shrinker *shrinker) {
    return test_case(shrinker->failing, shrinker->index);
}

static bool may_go_on(const struct shrinker *shrinker) {
    return shrinker->draft->fault.kind == ERROR_NONE && shrinker->runs < MOST_RUNS &&
           seconds_now() < shrinker->deadline;
}

/* Tries the failure with its cases from `first` up to `end` left out, or replaced by one. */
static bool try_splice(struct shrinker *shrinker, size_t first, size_t end, const struct span *replacement) {
    struct stress *stress = shrinker->stress;
    struct test *test = &stress->maker.test;
    struct error error;
    if (!may_go_on(shrinker)) return false;
    shrinker->runs++;
    test_clear(test);
    bool is_judged = test_extend(test, shrinker->failing, 0, first, &error) &&
                     (!replacement || test_add(test, *replacement, &error)) &&
                     test_extend(test, shrinker->failing, end, shrinker->failing->count, &error) &&
                     attempt_test(stress, &error);
    /* A test that the reference cannot answer shows nothing. */
    if (!is_judged && error.kind != ERROR_REFERENCE) shrinker->draft->fault = error;
    if (!is_judged || stress->attempt.ruling != stress->failure.ruling) return false;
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
    struct draft *draft = shrinker->draft;
    if (shrinker->problem->is_sorted) sort_numbers(draft->heaps, draft->length);
    if (!draft_is_allowed(draft) ||
        (draft->position_count && !draft_has_verdict(draft, false) && !draft_has_verdict(draft, true)))
        return false;
    struct span numbers = draft_numbers(draft);
    return is_smaller(numbers, failing_case(shrinker)) &&
           try_splice(shrinker, shrinker->index, shrinker->index + 1, &numbers);
}

/* Makes the draft a fresh copy of the case. Returns its numbers, or null once shrinking is over. */
static uint64_t *copy_case(struct shrinker *shrinker) {
    if (!may_go_on(shrinker)) return NULL;
    draft_read(shrinker->draft, failing_case(shrinker));
    while (draft_next_position(shrinker->draft)) continue;
    shrinker->is_loss = draft_has_verdict(shrinker->draft, false);
    return may_go_on(shrinker) ? ITEMS(uint64_t, shrinker->draft->numbers) : NULL;
}

/* Tries the changed copy in place of the case. If the change has made a win of a loss, it also tries to mend
 * the loss by setting one of the last two heaps. Shrinking soon drops the positions after the wrong one, so
 * only the last position is worth mending. */
static bool try_copy(struct shrinker *shrinker) {
    struct draft *draft = shrinker->draft;
    draft_first_position(draft);
    while (draft_next_position(draft)) continue;
    if (try_draft(shrinker)) return true;
    if (!shrinker->is_loss || !draft_has_verdict(draft, true)) return false;
    const struct drawing_steps *steps = &draft->game->type->drawing;
    for (size_t place = draft->length; steps->complete_loss && place-- > 0 && draft->length - place <= 2;) {
        uint64_t before = draft->heaps[place];
        struct range sizes = draft->limits->sizes, below = {sizes.low, range_clamp(sizes, before)};
        /* The smallest heap that would do may lie under the limits; then the nearest below is tried. */
        if (!steps->complete_loss(draft->game, draft->heaps, draft->length, place, sizes, 0) &&
            !steps->complete_loss(draft->game, draft->heaps, draft->length, place, below, UINT64_MAX))
            draft->heaps[place] = before;
        else if (try_draft(shrinker))
            return true;
    }
    return false;
}

/* Returns how many values the word has in the case, and lists their places. */
static size_t find_places(struct shrinker *shrinker, size_t word) {
    struct case_walk walk = {.layout = &shrinker->problem->cases};
    shrinker->places.size = 0;
    for (walk_begin_case(&walk); !walk_is_over(&walk); walk_past(&walk, failing_case(shrinker)))
        for (size_t place = walk.numbers; place < walk.numbers + walk.wanted &&
                                          (word == ALL_HEAPS ? walk_word(&walk)->is_heaps : walk.at == word);
             place++)
            buffer_append(&shrinker->places, &place, sizeof place, &shrinker->draft->fault);
    return may_go_on(shrinker) ? ITEM_COUNT(size_t, shrinker->places) : 0;
}

/* Tries the copy with the counter at that place lowered, and with these items left out of every list and
 * group that it counts. So rows and columns of a matrix go as heaps do. */
static bool try_cut(struct shrinker *shrinker, uint64_t *numbers, size_t place, struct range items) {
    const struct word *words = shrinker->problem->cases.words;
    struct case_walk walk = {.layout = &shrinker->problem->cases};
    size_t kept = 0, counter = SIZE_MAX; /* the word, for as long as it has that value */
    if (!numbers) return false;
    for (walk_begin_case(&walk); !walk_is_over(&walk); walk_past(&walk, failing_case(shrinker))) {
        if (walk.at == counter) counter = SIZE_MAX;
        if (walk.wanted && walk.numbers == place) counter = walk.at;
        bool is_dropped = false;
        for (size_t group = walk_word(&walk)->group; walk.wanted && group != WHOLE_CASE;
             group = words[group].group)
            is_dropped |= words[group].counter == counter &&
                          range_holds(items, walk.latest[counter] - walk.latest[group]);
        for (size_t item = 0; !is_dropped && item < walk.wanted; item++)
            if (walk_word(&walk)->counter != counter || !range_holds(items, item))
                numbers[kept++] = numbers[walk.numbers + item];
    }
    numbers[place] -= items.high - items.low + 1;
    shrinker->draft->numbers.size = kept * sizeof *numbers;
    return try_copy(shrinker);
}

static size_t item_count(const struct shrinker *shrinker, size_t place) {
    return place == ALL_CASES ? shrinker->failing->count : span_heap(failing_case(shrinker), place);
}

/* The items are the test's cases, or what the number at that place in the case counts. */
static bool try_without(struct shrinker *shrinker, size_t place, uint64_t fewest, size_t first, size_t end) {
    size_t count = item_count(shrinker, place);
    if (first == end || count < end || count - (end - first) < fewest) return false;
    if (place == ALL_CASES) return try_splice(shrinker, first, end, NULL);
    return try_cut(shrinker, copy_case(shrinker), place, (struct range){first, end - 1});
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
        uint64_t *numbers = find_places(shrinker, ALL_HEAPS) > heap ? copy_case(shrinker) : NULL;
        const size_t *places = ITEMS(size_t, shrinker->places);
        if (numbers) numbers[places[heap - 1]] ^= numbers[places[heap]];
        try_cut(shrinker, numbers, counter_place, (struct range){heap, heap});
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
    lower_values(shrinker, ALL_HEAPS, shrinker->draft->limits->sizes.low, problem->is_distinct);
    for (size_t word = 0; word < problem->cases.count; word++)
        if (!problem->cases.words[word].is_heaps && !problem->bounds[word].counts)
            lower_values(shrinker, word, problem->bounds[word].usual.low, problem->bounds[word].is_distinct);
}

/* Returns whether the failure has become smaller. */
static bool shrink_once(struct shrinker *shrinker) {
    const struct run *failure = &shrinker->stress->failure;
    size_t wrong = failure->detail.position, count = shrinker->failing->count;
    uint64_t fewest = larger(shrinker->draft->limits->count.low, 1), successes = shrinker->successes;
    if (failure->ruling == RULING_WRONG_ANSWER && wrong < count) {
        try_without(shrinker, ALL_CASES, fewest, wrong + 1, count);
        try_without(shrinker, ALL_CASES, fewest, 0, wrong);
    }
    remove_runs(shrinker, ALL_CASES, fewest);
    for (shrinker->index = 0; shrinker->index < shrinker->failing->count && may_go_on(shrinker);
         shrinker->index++)
        shrink_case(shrinker);
    return shrinker->successes > successes;
}

bool shrink_failure(struct stress *stress, struct error *error) {
    double seconds = (double)BASE_SECONDS + (double)TIME_LIMITS * stress->solution->seconds;
    struct shrinker shrinker = {stress, stress->problem, &stress->failing, &stress->maker.draft,
                                .deadline = seconds_now() + seconds};
    while (shrink_once(&shrinker)) stress->is_shrunk = true;
    buffer_free(&shrinker.places);
    return draft_is_sound(&stress->maker.draft, error);
}
