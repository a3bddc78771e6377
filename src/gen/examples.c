/* Decides which lengths allow a win and which a loss, by building an example of each. An even number of equal
 * heaps lose, so the hard case is a loss of odd length in a game whose Grundy values follow no formula. */
#include "gen/verdicts.h"

enum {
    LARGEST_SEARCHED_VALUE = 1 << 22,
    SEARCH_STEPS = 1 << 27,
    RANDOM_TRIES = 4096,
    BITS = 65, /* of a value, and the parity of a count */
};

enum finding { LOSS_FOUND, NO_LOSS, GAVE_UP };

/* A Grundy value, and the smallest heap in the range that has it. */
struct specimen {
    uint64_t value, heap;
};

struct example_search {
    struct verdicts *verdicts;
    struct buffer specimens; /* rising by value; empty unless the game can sample its values */
    struct buffer odd_loss;  /* the fewest heaps, in odd number, whose values cancel */
};

static int compare_specimens(const void *first, const void *second) {
    const struct specimen *left = first, *right = second;
    if (left->value != right->value) return left->value < right->value ? -1 : 1;
    return (left->heap > right->heap) - (left->heap < right->heap);
}

static bool collect_specimens(struct example_search *search, struct error *error) {
    const struct game *game = search->verdicts->game;
    struct buffer heaps = {0};
    bool is_good = game->type->heap_rule->sample(game, search->verdicts->shape.sizes, &heaps, error) &&
                   buffer_resize(&search->specimens, 2 * heaps.size, error);
    struct specimen *specimens = ITEMS(struct specimen, search->specimens);
    size_t count = is_good ? ITEM_COUNT(uint64_t, heaps) : 0, kept = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t heap = ITEMS(uint64_t, heaps)[index];
        specimens[index] = (struct specimen){game->type->heap_rule->value(game, heap), heap};
    }
    if (count) qsort(specimens, count, sizeof *specimens, compare_specimens);
    for (size_t index = 0; index < count; index++)
        if (index == 0 || specimens[index].value != specimens[kept - 1].value)
            specimens[kept++] = specimens[index];
    search->specimens.size = kept * sizeof *specimens;
    buffer_free(&heaps);
    return is_good;
}

static const struct specimen *specimens_of(const struct example_search *search) {
    return ITEMS(const struct specimen, search->specimens);
}

/* How many specimens have a value that is small enough to index an array of states. */
static size_t count_searched(const struct example_search *search) {
    size_t count = ITEM_COUNT(struct specimen, search->specimens);
    while (count && specimens_of(search)[count - 1].value >= LARGEST_SEARCHED_VALUE) count--;
    return count;
}

/* The next two searches look for the fewest values, in odd number, that cancel. A state is an XOR of values,
 * with the parity of their count as its last bit, so the way leads from state 0 to state 1. */
static size_t step_of(const struct specimen *specimen) {
    return specimen->value << 1 | 1;
}

/* Searches breadth first, which is quick when the way is short, and gives up after SEARCH_STEPS. Random walks
 * start from the loss that it finds, so neither its order nor its limit may change. */
static bool search_by_states(struct example_search *search, struct error *error) {
    const struct specimen *specimens = specimens_of(search);
    size_t count = count_searched(search);
    if (count == 0) return true;
    size_t states = (size_t)2 << bit_length(specimens[count - 1].value);
    uint32_t *reached_by = calloc(2 * states, sizeof *reached_by); /* a specimen's place, plus 1 */
    if (!reached_by) return fail_memory(error);
    uint32_t *queue = reached_by + states;
    for (size_t head = 0, tail = 1; head < tail && !reached_by[1] && head * count < SEARCH_STEPS; head++)
        for (uint32_t index = 0; index < count; index++) {
            uint32_t state = queue[head] ^ (uint32_t)step_of(&specimens[index]);
            if (state == 0 || reached_by[state]) continue;
            reached_by[state] = index + 1;
            queue[tail++] = state;
        }
    bool is_good = true;
    for (uint64_t state = 1; is_good && reached_by[state];) {
        const struct specimen *specimen = &specimens[reached_by[state] - 1];
        is_good = buffer_append(&search->odd_loss, &specimen->heap, sizeof specimen->heap, error);
        state ^= step_of(specimen);
    }
    free(reached_by);
    return is_good;
}

/* A state's level is 1 more than the fewest values that reach it, or 0. Returns whether it added a state. */
static bool add_level(uint8_t *levels, uint8_t last, const uint64_t *steps, uint64_t *ways, size_t states) {
    for (size_t state = 0; state < states; state++) ways[state] = levels[state] == last;
    walsh_transform(ways, states);
    for (size_t state = 0; state < states; state++) ways[state] *= steps[state];
    walsh_transform(ways, states);
    bool has_grown = false;
    for (size_t state = 0; state < states; state++) {
        if (levels[state] || !ways[state]) continue;
        levels[state] = last + 1;
        has_grown = true;
    }
    return has_grown;
}

/* Searches a whole level at a time, and so never gives up: the states that one more value reaches are a
 * convolution, which the transform turns into a product. */
static bool search_by_levels(struct example_search *search, struct error *error) {
    const struct specimen *specimens = specimens_of(search);
    size_t count = count_searched(search);
    if (count == 0) return true;
    size_t states = (size_t)2 << bit_length(specimens[count - 1].value);
    uint64_t *steps = calloc(states, 2 * sizeof *steps + 1);
    if (!steps) return fail_memory(error);
    uint8_t *levels = (uint8_t *)(steps + 2 * states);
    for (size_t index = 0; index < count; index++) steps[step_of(&specimens[index])] = 1;
    walsh_transform(steps, states);
    levels[0] = 1;
    for (uint8_t last = 1; !levels[1] && add_level(levels, last, steps, steps + states, states);) last++;

    bool is_good = true;
    for (size_t state = 1; is_good && levels[state] > 1;) {
        const struct specimen *specimen = specimens;
        while (levels[state ^ step_of(specimen)] != levels[state] - 1) specimen++;
        is_good = buffer_append(&search->odd_loss, &specimen->heap, sizeof specimen->heap, error);
        state ^= step_of(specimen);
    }
    free(steps);
    return is_good;
}

static void fill_with_least(const struct shape *shape, uint64_t *heaps, size_t length) {
    for (size_t index = 0; index < length; index++) heaps[index] = heap_sizes(shape, index).low;
}

/* Any change in the value of one heap turns a loss into a win. */
static bool try_least_and_neighbours(const struct example_search *search, bool is_win, uint64_t *heaps,
                                     size_t length) {
    const struct verdicts *verdicts = search->verdicts;
    const struct specimen *specimens = specimens_of(search);
    size_t count = ITEM_COUNT(struct specimen, search->specimens);
    fill_with_least(&verdicts->shape, heaps, length);
    if (has_verdict(verdicts, is_win, heaps, length)) return true;
    for (size_t index = 0; index < (verdicts->shape.board ? length : smaller(length, 2)); index++) {
        struct range sizes = heap_sizes(&verdicts->shape, index);
        for (size_t choice = 0; choice <= count; choice++) {
            heaps[index] = choice < count ? specimens[choice].heap : sizes.low + 1;
            if (range_holds(sizes, heaps[index]) && has_verdict(verdicts, is_win, heaps, length)) return true;
        }
        heaps[index] = sizes.low;
    }
    return false;
}

static bool build_example(const struct example_search *search, bool is_win, uint64_t *heaps, size_t length) {
    const struct verdicts *verdicts = search->verdicts;
    const struct game *game = verdicts->game;
    const struct shape *shape = &verdicts->shape;
    if (!is_win && !shape->board && game->type->drawing.build_loss)
        return game->type->drawing.build_loss(game, heaps, length, shape->sizes);
    if (!is_win && !shape->board && length % 2 && search->odd_loss.size) {
        if (ITEM_COUNT(uint64_t, search->odd_loss) > length) return false;
        fill_with_least(shape, heaps, length);
        memcpy(heaps, search->odd_loss.bytes, search->odd_loss.size);
        return true;
    }
    if (try_least_and_neighbours(search, is_win, heaps, length)) return true;

    /* The only cases left are a board of tokens, and values too many to search. */
    struct random random = random_stream(0, length);
    for (size_t tries = is_win || game->type->drawing.build_loss ? 0 : RANDOM_TRIES; tries > 0; tries--) {
        draw_heaps(shape, &random, heaps, length);
        if (has_verdict(verdicts, false, heaps, length)) return true;
    }
    return false;
}

static bool build_examples(const struct example_search *search, struct error *error) {
    const struct shape *shape = &search->verdicts->shape;
    for (uint64_t length = shape->lengths.low;
         length <= smaller(shape->lengths.high, shape->lengths.low + LENGTH_CLASSES); length++) {
        size_t kind = length_class(length), size = shape->board ? length : kind;
        for (size_t is_win = 0; is_win < 2; is_win++) {
            struct example *example = &search->verdicts->examples[is_win][kind];
            if (!buffer_resize(&example->heaps, size * sizeof(uint64_t), error)) return false;
            example->exists = build_example(search, is_win, ITEMS(uint64_t, example->heaps), size);
        }
    }
    return true;
}

/* Looks again, and harder, at the odd lengths for which no loss was found. */
static bool find_missed_losses(struct example_search *search, struct error *error) {
    struct verdicts *verdicts = search->verdicts;
    const struct heap_rule *rule = verdicts->game->type->heap_rule;
    uint64_t heaps[3];
    bool is_searched = false;
    search->odd_loss.size = 0;
    for (size_t length = 1; !verdicts->shape.board && length < LENGTH_CLASSES; length += 2) {
        struct example *example = &verdicts->examples[false][length];
        if (example->exists || example->heaps.size == 0) continue;
        if (!is_searched &&
            !(rule->find_odd_loss
                  ? buffer_append(&search->odd_loss, heaps,
                                  rule->find_odd_loss(verdicts->game, verdicts->shape.sizes, heaps) *
                                      sizeof *heaps,
                                  error)
                  : search_by_levels(search, error)))
            return false;
        is_searched = true;
        example->exists =
            search->odd_loss.size && build_example(search, false, ITEMS(uint64_t, example->heaps), length);
    }
    return true;
}

/* Gaussian elimination, which says for sure whether any odd number of the values cancel. Writes the heaps of
 * some values that do, though not always the fewest, and returns their count, or 0. */
static size_t eliminate(const struct specimen *specimens, size_t count, uint64_t heaps[BITS]) {
    struct basis_row {
        uint64_t value, members; /* `members` has a bit for each of `heaps` that went into `value` */
    } rows[BITS] = {0};          /* by the bit length of the value */
    for (size_t index = 0, rank = 0; index < count; index++) {
        struct basis_row row = {specimens[index].value, 0};
        while (row.value && rows[bit_length(row.value)].value) {
            const struct basis_row *pivot = &rows[bit_length(row.value)];
            row = (struct basis_row){row.value ^ pivot->value, row.members ^ pivot->members};
        }
        if (row.value) {
            rows[bit_length(row.value)] = (struct basis_row){row.value, row.members | UINT64_C(1) << rank};
            heaps[rank++] = specimens[index].heap;
        } else if (count_bits(row.members) % 2 == 0) {
            size_t kept = 0;
            for (; row.members; row.members &= row.members - 1)
                heaps[kept++] = heaps[lowest_bit(row.members)];
            heaps[kept] = specimens[index].heap;
            return kept + 1;
        }
    }
    return 0;
}

/* Tries each specimen for each heap but the last, whose value the others settle. Off a board the order of the
 * heaps does not matter, so only rising choices are tried. */
static enum finding backtrack(const struct specimen *specimens, size_t count, const struct shape *shape,
                              uint64_t *heaps, size_t length, size_t *choices) {
    uint64_t sum = 0;
    for (size_t place = 0, steps = 0; steps < MOST_SEARCH_STEPS; steps++) {
        if (place == length - 1) {
            const struct specimen *last = bsearch(&(struct specimen){.value = sum}, specimens, count,
                                                  sizeof *specimens, compare_numbers);
            if (last && (heaps[place] = last->heap) <= heap_sizes(shape, place).high) return LOSS_FOUND;
        } else if (choices[place] < count) {
            const struct specimen *specimen = &specimens[choices[place]++];
            if ((heaps[place] = specimen->heap) > heap_sizes(shape, place).high) continue;
            sum ^= specimen->value;
            choices[place + 1] = shape->board ? 0 : choices[place] - 1;
            place++;
            continue;
        }
        if (place == 0) return NO_LOSS;
        sum ^= specimens[choices[--place] - 1].value;
    }
    return GAVE_UP;
}

/* The last search, for limits in which no loss was found, and which therefore have a single odd length. The
 * earlier searches are sure, except on a board and with large values. No method is quick for all of those
 * cases, so this search may give up. */
static bool settle_last_doubt(const struct example_search *search, struct error *error) {
    struct verdicts *verdicts = search->verdicts;
    const struct shape *shape = &verdicts->shape;
    size_t count = ITEM_COUNT(struct specimen, search->specimens);
    if (verdict_is_possible(verdicts, false) || count == 0 ||
        verdicts->game->type->heap_rule->find_odd_loss || (!shape->board && count_searched(search) == count))
        return true;
    struct example *example = &verdicts->examples[false][length_class(shape->lengths.low)];
    uint64_t *heaps = ITEMS(uint64_t, example->heaps), cancelling[BITS];
    size_t length = ITEM_COUNT(uint64_t, example->heaps),
           needed = eliminate(specimens_of(search), count, cancelling);
    if (needed == 0) return true;
    if (needed <= length && !shape->board) {
        for (size_t index = 0; index < length; index++) heaps[index] = cancelling[index < needed ? index : 0];
        example->exists = true;
        return true;
    }
    size_t *choices = calloc(length + 1, sizeof *choices);
    if (!choices) return fail_memory(error);
    enum finding finding = backtrack(specimens_of(search), count, shape, heaps, length, choices);
    free(choices);
    example->exists = finding == LOSS_FOUND;
    verdicts->may_hide_losses = finding == GAVE_UP;
    return true;
}

bool find_examples(struct verdicts *verdicts, struct error *error) {
    const struct heap_rule *rule = verdicts->game->type->heap_rule;
    struct example_search search = {.verdicts = verdicts};
    if (!rule || !rule->sample) return build_examples(&search, error);
    bool is_good = collect_specimens(&search, error) && search_by_states(&search, error) &&
                   build_examples(&search, error) && find_missed_losses(&search, error) &&
                   settle_last_doubt(&search, error);
    FREE_BUFFERS(&search.specimens, &search.odd_loss);
    return is_good;
}
