/* A problem's bounds and limits: reading them, and working out what they leave possible. */
#include "contest/problem.h"

static bool fail_item(const char *text, size_t size, const char *fault, struct error *error) {
    return fail(error, ERROR_USAGE, OPTION("limit") ": '%s' %s", excerpt_of(text, size).text, fault);
}

static bool parse_rule(struct bound *bound, const char *rule) {
    size_t size = strlen("with:");
    if (same_text(rule, "sorted")) return bound->is_sorted = true;
    if (same_text(rule, "distinct")) return bound->is_distinct = true;
    return strncmp(rule, "with:", size) == 0 &&
           (bound->has_member = parse_count(rule + size, strlen(rule + size), &bound->member));
}

/* An end is a number, or the name of a single number that comes earlier. */
static bool parse_end(const struct case_layout *layout, size_t index, const char *text, size_t size,
                      size_t *word, uint64_t *number) {
    *word = word_in_scope(layout, index, text, size);
    return *word == NO_WORD ? parse_count(text, size, number) : layout->words[*word].kind == ONE_NUMBER;
}

/* Only the high end may be a heap. */
static bool parse_ends(const struct case_layout *layout, size_t index, const char *text,
                       struct bound *bound) {
    const char *dots = strstr(text, ".."), *high = dots ? dots + 2 : text;
    bound->is_stated = true;
    bound->range = (struct range){0, UINT64_MAX};
    return parse_end(layout, index, text, dots ? (size_t)(dots - text) : strlen(text), &bound->low_word,
                     &bound->range.low) &&
           parse_end(layout, index, high, strlen(high), &bound->high_word, &bound->range.high) &&
           bound->range.low <= bound->range.high &&
           (bound->low_word == NO_WORD || !layout->words[bound->low_word].is_heaps);
}

static bool parse_item(struct problem *problem, const char *item, struct error *error) {
    size_t size = strcspn(item, "="), index = word_named(&problem->cases, item, size);
    if (!item[size]) return fail_item(item, size, "should be NAME=RANGE, such as m=1..9", error);
    if (index == NO_WORD) return fail_item(item, size, "is no NAME or LIST of " OPTION("case"), error);
    const struct word *word = &problem->cases.words[index];
    struct bound *bound = &problem->bounds[index];
    if (word->is_heaps) return fail_item(item, size, "is bounded by " OPTION("size") " instead", error);
    return ((word->kind == NUMBER_LIST || word->group != WHOLE_CASE) && parse_rule(bound, item + size + 1)) ||
           parse_ends(&problem->cases, index, item + size + 1, bound) ||
           fail_item(item, strlen(item),
                     "needs a rising range, whose ends are numbers or names that come earlier in the case; "
                     "a list, or a name in a group, also takes sorted, distinct and with:N",
                     error);
}

static bool parse_items(struct problem *problem, const char *list, struct error *error) {
    char *copy = strdup(list), *rest = copy;
    bool is_good = copy || fail_memory(error);
    while (is_good && rest) is_good = parse_item(problem, strsep(&rest, ","), error);
    free(copy);
    return is_good;
}

static uint64_t add_capped(uint64_t first, uint64_t second) {
    return first + smaller(second, UINT64_MAX - first);
}

uint64_t amount_in_group(const struct case_layout *layout, size_t group, enum counted counted,
                         const uint64_t values[MOST_WORDS]) {
    const struct word *words = layout->words;
    uint64_t total = 0;
    for (size_t index = group + 1; index <= words[group].end; index++) {
        uint64_t amount =
            counted == COUNTS_POSITIONS
                ? index == words[layout->position].end
                : words[index].kind < GROUP_START && words[index].is_heaps == (counted == COUNTS_HEAPS);
        for (size_t at = index; amount && at != group; at = words[at].group)
            if (__builtin_mul_overflow(
                    amount, words[at].counter == NO_WORD ? words[at].count : values[words[at].counter],
                    &amount))
                amount = UINT64_MAX;
        total = add_capped(total, amount);
    }
    return total;
}

/* Notes what each word counts, and which settles a position's length. Returns how many count its heaps. */
static size_t find_counters(struct problem *problem) {
    const struct case_layout *layout = &problem->cases;
    size_t count = 0;
    for (size_t index = 0; index < layout->count; index++) {
        const struct word *word = &layout->words[index];
        if (word->counter == NO_WORD) continue;
        enum counted *counts = &problem->bounds[word->counter].counts,
                     own = !word->is_heaps                                ? COUNTS_NUMBERS
                           : group_holds(layout, layout->position, index) ? COUNTS_HEAPS
                                                                          : COUNTS_POSITIONS;
        count += own == COUNTS_HEAPS && *counts != COUNTS_HEAPS;
        if (own > *counts) *counts = own;
        if (own == COUNTS_HEAPS)
            problem->length_word = group_holds(layout, layout->position, layout->words[word->counter].group)
                                       ? NO_WORD
                                       : larger(problem->length_word, word->counter);
    }
    return count;
}

/* A word with no bound is drawn from 1 on, but the sole counter of the heaps follows the limit on heaps. */
static struct range usual_range(const struct problem *problem, const struct bound *bound, bool is_sole) {
    enum { USUAL_PARAMETER = 100, USUAL_COUNT = 10 };
    struct range range = bound->range;
    if (bound->low_word != NO_WORD) range.low = problem->bounds[bound->low_word].usual.low;
    if (bound->high_word != NO_WORD && !bound->is_under_heap)
        range.high = problem->bounds[bound->high_word].usual.high;
    if (bound->counts == COUNTS_HEAPS) return bound->is_stated ? range : (struct range){!is_sole, UINT64_MAX};
    if (!bound->is_stated) return (struct range){1, bound->counts ? USUAL_COUNT : USUAL_PARAMETER};
    return (struct range){range.low, bound->counts ? smaller(range.high, LONGEST_LIST) : range.high};
}

/* Narrows the words that this word depends on. In "x=1..20, m=x..9" no x above 9 leaves a value for m, and a
 * list of distinct m has at most 9 numbers. */
static void narrow_earlier_words(struct problem *problem, size_t index) {
    const struct word *word = &problem->cases.words[index];
    struct bound *bounds = problem->bounds;
    struct range own = bounds[index].promising;
    size_t low = bounds[index].low_word, high = bounds[index].high_word,
           counter = word->kind == ONE_NUMBER ? problem->cases.words[word->group].counter : word->counter;
    if (low != NO_WORD) bounds[low].promising.high = smaller(bounds[low].promising.high, own.high);
    if (high != NO_WORD) bounds[high].promising.low = larger(bounds[high].promising.low, own.low);
    if (bounds[index].is_distinct && counter != NO_WORD)
        bounds[counter].promising.high =
            smaller(bounds[counter].promising.high, add_capped(own.high - own.low, 1));
}

bool parse_bounds(struct problem *problem, const char *first, char *const *lists, size_t count,
                  struct error *error) {
    for (size_t index = 0; index < MOST_WORDS; index++)
        problem->bounds[index] =
            (struct bound){.range = {0, UINT64_MAX}, .low_word = NO_WORD, .high_word = NO_WORD};
    if (first && !parse_items(problem, first, error)) return false;
    for (size_t index = 0; index < count; index++)
        if (!parse_items(problem, lists[index], error)) return false;
    bool is_sole = find_counters(problem) == 1;
    const struct word *words = problem->cases.words;
    for (size_t index = 0; index < problem->cases.count; index++) {
        struct bound *bound = &problem->bounds[index];
        bound->is_under_heap = bound->high_word != NO_WORD && words[bound->high_word].is_heaps;
        bound->follows_heap = bound->is_under_heap && !bound->counts && words[index].group != WHOLE_CASE &&
                              !words[index].is_in_game;
        bound->usual = bound->promising = usual_range(problem, bound, is_sole);
    }
    for (size_t index = problem->cases.count; index-- > 0;) narrow_earlier_words(problem, index);
    return true;
}

/* The lengths of a position that the layout and the bounds allow. Returns whether they set a longest one. */
static bool lengths_of_layout(const struct problem *problem, struct range *lengths) {
    uint64_t least[MOST_WORDS], most[MOST_WORDS];
    bool is_stated = true;
    for (size_t index = 0; index < problem->cases.count; index++) {
        const struct bound *bound = &problem->bounds[index];
        /* Without groups, a name at the end of a bound must not narrow it, or gen's draws would change. */
        struct range range = problem->cases.has_groups ? bound->promising
                             : bound->is_stated        ? bound->range
                                                       : bound->usual;
        least[index] = range.low;
        most[index] = range.high;
        is_stated &= bound->counts != COUNTS_HEAPS ||
                     (bound->is_stated && (bound->high_word == NO_WORD || range.high < UINT64_MAX));
    }
    *lengths = (struct range){amount_in_group(&problem->cases, problem->cases.position, COUNTS_HEAPS, least),
                              amount_in_group(&problem->cases, problem->cases.position, COUNTS_HEAPS, most)};
    return is_stated;
}

static bool narrow_lengths(struct range *heaps, struct range allowed, const char *who, struct error *error) {
    *heaps = (struct range){larger(heaps->low, allowed.low), smaller(heaps->high, allowed.high)};
    if (heaps->low <= heaps->high) return true;
    if (allowed.low < allowed.high)
        return fail(error, ERROR_USAGE, OPTION("heaps") " rules out every length that %s allows", who);
    return fail(error, ERROR_USAGE, "%s needs exactly %" PRIu64 " heap%s, which the other options rule out",
                who, allowed.low, plural(allowed.low));
}

static bool settle_lengths(const struct problem *problem, struct range defaults, struct range *heaps,
                           struct error *error) {
    const struct game_type *type = problem->game->type;
    struct range allowed;
    bool is_stated = lengths_of_layout(problem, &allowed) || problem->states_heaps || type->fixed_length;
    *heaps = problem->limits.heaps;
    if (!is_stated) *heaps = (struct range){defaults.low, larger(defaults.high, allowed.low)};
    return narrow_lengths(heaps, allowed,
                          problem->is_described                ? OPTION("case")
                          : problem->length_word == WHOLE_CASE ? OPTION("width")
                                                               : OPTION("limit"),
                          error) &&
           (!type->fixed_length ||
            narrow_lengths(heaps, (struct range){type->fixed_length, type->fixed_length}, type->name, error));
}

bool settle_limits(const struct problem *problem, struct limits defaults, struct limits *limits,
                   struct error *error) {
    *limits = (struct limits){.count = problem->states_count ? problem->limits.count : defaults.count,
                              .sizes = problem->states_sizes ? problem->limits.sizes : defaults.sizes,
                              .total_heaps = problem->limits.total_heaps};
    if (!layout_has_heaps(&problem->cases)) return true;
    if (problem->game->type->needs_distinct_heaps) limits->sizes.low = larger(limits->sizes.low, 1);
    if (!settle_lengths(problem, defaults.heaps, &limits->heaps, error)) return false;
    /* A position cannot have more distinct heaps than there are sizes. */
    uint64_t sizes =
        limits->sizes.low > limits->sizes.high ? 0 : add_capped(limits->sizes.high - limits->sizes.low, 1);
    if (problem->is_distinct) limits->heaps.high = smaller(limits->heaps.high, sizes);
    if (problem->is_distinct && larger(limits->heaps.low, 1) > sizes)
        return fail(error, ERROR_USAGE, OPTION("size") " has too few sizes for %" PRIu64 " distinct heaps",
                    limits->heaps.low);
    uint64_t total = limits->total_heaps, fewest = limits->heaps.low, cases = larger(limits->count.low, 1);
    if (total == UINT64_MAX) return true;
    if ((uint128)cases * fewest > total)
        return fail(error, ERROR_USAGE, "%s is less than the fewest that %s and %s allow",
                    OPTION("total-heaps"), OPTION("count"), OPTION("heaps"));
    limits->count.high = smaller(limits->count.high, fewest ? total / fewest : UINT64_MAX);
    limits->heaps.high = smaller(limits->heaps.high, total - (cases - 1) * fewest);
    return true;
}

bool check_is_judge_text(const struct problem *problem, struct error *error) {
    return problem->format->ending != HAS_NO_CASES ||
           fail(error, ERROR_USAGE, "a problem's layout is judge, judge-eof or judge-0, not %s",
                problem->format->name);
}
