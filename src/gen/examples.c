/* Decides which lengths allow a win and which a loss, by building an example of each. An even number of equal
 * heaps lose, so the hard case is a loss of odd length in a game whose Grundy values follow no formula. */
#include "gen/verdicts.h"

enum {
    LARGEST_SEARCHED_VALUE = 1 << 22,
    SEARCH_STEPS = 1 << 27,
    RANDOM_TRIES = 4096,
    BITS = 65, /* of a value, and the parity of a count */
};

/* A Grundy value, and the smallest heap in the range that has it. */
struct specimen {
    uint64_t value, heap;
};

struct example_search {
    struct verdicts *verdicts;
    struct specimen *specimens; /* rising by value; none unless the game can sample its values */
    size_t count;
    size_t searched, states; /* the specimens whose values can index an array of states, and its size */
    uint64_t odd_loss[BITS]; /* the fewest heaps, in odd number, whose values cancel */
    size_t odd_length;
    bool lacks_odd_loss; /* of some length within the limits */
};

static bool collect_specimens(struct example_search *search, struct error *error) {
    const struct game *game = search->verdicts->game;
    size_t count = ITEM_COUNT(uint64_t, search->verdicts->sample);
    struct specimen *specimens = search->specimens = calloc(count + 1, sizeof *specimens);
    if (!specimens) return fail_memory(error);
    for (size_t index = 0; index < count; index++) {
        uint64_t heap = ITEMS(uint64_t, search->verdicts->sample)[index];
        specimens[index] = (struct specimen){game->type->heap_rule->value(game, heap), heap};
    }
    qsort(specimens, count, sizeof *specimens, compare_numbers);
    for (const struct specimen *specimen = specimens; specimen < specimens + count; specimen++) {
        if (search->count == 0 || specimen->value != specimens[search->count - 1].value) {
            specimens[search->count++] = *specimen;
            search->searched += specimen->value < LARGEST_SEARCHED_VALUE;
        }
        specimens[search->count - 1].heap = smaller(specimens[search->count - 1].heap, specimen->heap);
    }
    search->states = (size_t)2 << bit_length(search->searched ? specimens[search->searched - 1].value : 0);
    return true;
}

/* The next two searches look for the fewest values, in odd number, that cancel. A state is an XOR of values,
 * with the parity of their count as its last bit, so the way leads from state 0 to state 1. */
static size_t step_of(const struct specimen *specimen) {
    return specimen->value << 1 | 1;
}

/* Searches breadth first, which is quick when the way is short, and gives up after SEARCH_STEPS. Random walks
 * start from the loss that it finds, so neither its order nor its limit may change. */
static bool search_by_states(struct example_search *search, struct error *error) {
    const struct specimen *specimens = search->specimens;
    uint32_t *reached_by = calloc(2 * search->states, sizeof *reached_by); /* a specimen's place, plus 1 */
    if (!reached_by) return fail_memory(error);
    uint32_t *queue = reached_by + search->states;
    for (size_t head = 0, tail = 1; head < tail && !reached_by[1] && head * search->searched < SEARCH_STEPS;
         head++)
        for (uint32_t index = 0; index < search->searched; index++) {
            uint32_t state = queue[head] ^ (uint32_t)step_of(&specimens[index]);
            if (state == 0 || reached_by[state]) continue;
            reached_by[state] = index + 1;
            queue[tail++] = state;
        }
    for (size_t state = 1; reached_by[state]; state ^= step_of(&specimens[reached_by[state] - 1]))
        search->odd_loss[search->odd_length++] = specimens[reached_by[state] - 1].heap;
    free(reached_by);
    return true;
}

/* Searches a whole level at a time, and so never gives up: the states that one more value reaches are a
 * convolution, which the transform turns into a product. A state's level is 1 more than the fewest values
 * that reach it, or 0. */
static bool search_by_levels(struct example_search *search, struct error *error) {
    size_t states = search->states;
    uint64_t *steps = calloc(states, 2 * sizeof *steps + 1);
    if (!steps) return fail_memory(error);
    uint64_t *ways = steps + states;
    uint8_t *levels = (uint8_t *)(ways + states);
    for (size_t index = 0; index < search->searched; index++) steps[step_of(&search->specimens[index])] = 1;
    walsh_transform(steps, states);
    for (uint8_t last = levels[0] = 1; !levels[1] && memchr(levels, last, states); last++) {
        for (size_t state = 0; state < states; state++) ways[state] = levels[state] == last;
        walsh_transform(ways, states);
        for (size_t state = 0; state < states; state++) ways[state] *= steps[state];
        walsh_transform(ways, states);
        for (size_t state = 0; state < states; state++)
            if (!levels[state] && ways[state]) levels[state] = last + 1;
    }
    for (size_t state = 1; levels[state] > 1;) {
        const struct specimen *specimen = search->specimens;
        while (levels[state ^ step_of(specimen)] != levels[state] - 1) specimen++;
        search->odd_loss[search->odd_length++] = specimen->heap;
        state ^= step_of(specimen);
    }
    free(steps);
    return true;
}

/* The heaps come at their least. Any change in the value of one heap turns a loss into a win. */
static bool try_least_and_neighbours(const struct example_search *search, bool is_win, uint64_t *heaps,
                                     size_t length) {
    const struct verdicts *verdicts = search->verdicts;
    if (has_verdict(verdicts, is_win, heaps, length)) return true;
    for (size_t index = 0; index < (verdicts->shape.board ? length : smaller(length, 2)); index++) {
        struct range sizes = heap_sizes(&verdicts->shape, index);
        for (size_t choice = 0; choice <= search->count; choice++) {
            heaps[index] = choice < search->count ? search->specimens[choice].heap : sizes.low + 1;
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
    for (size_t index = 0; index < length; index++) heaps[index] = heap_sizes(shape, index).low;
    if (!is_win && !shape->board && length % 2 && search->odd_length) {
        memcpy(heaps, search->odd_loss, smaller(search->odd_length, length) * sizeof *heaps);
        return search->odd_length <= length;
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

/* Tries for each example that does not exist yet. */
static bool build_examples(struct example_search *search, struct error *error) {
    const struct shape *shape = &search->verdicts->shape;
    for (uint64_t length = shape->lengths.low;
         length <= smaller(shape->lengths.high, shape->lengths.low + LENGTH_CLASSES); length++) {
        size_t kind = length_class(length), size = shape->board ? length : kind;
        for (size_t is_win = 0; is_win < 2; is_win++) {
            struct example *example = &search->verdicts->examples[is_win][kind];
            if (!buffer_resize(&example->heaps, size * sizeof(uint64_t), error)) return false;
            example->exists =
                example->exists || build_example(search, is_win, ITEMS(uint64_t, example->heaps), size);
            if (example->exists) continue;
            search->lacks_odd_loss |= !is_win && size % 2;
            search->verdicts->fitting_from = length < LONG_LENGTH ? length + 1 : UINT64_MAX;
        }
    }
    return true;
}

/* Looks again, and harder, for a loss of odd length. */
static bool find_missed_losses(struct example_search *search, struct error *error) {
    const struct verdicts *verdicts = search->verdicts;
    const struct heap_rule *rule = verdicts->game->type->heap_rule;
    if (!search->lacks_odd_loss || verdicts->shape.board) return true;
    search->odd_length = rule->find_odd_loss
                             ? rule->find_odd_loss(verdicts->game, verdicts->shape.sizes, search->odd_loss)
                             : 0;
    return (rule->find_odd_loss || search_by_levels(search, error)) &&
           (search->odd_length == 0 || build_examples(search, error));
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
 * heaps does not matter, so only rising choices are tried. Returns whether it found a loss. */
static bool backtrack(const struct example_search *search, uint64_t *heaps, size_t length, size_t *choices) {
    const struct shape *shape = &search->verdicts->shape;
    const struct specimen *specimens = search->specimens;
    uint64_t sum = 0;
    for (size_t place = 0, steps = 0; steps < MOST_SEARCH_STEPS; steps++) {
        if (place == length - 1) {
            const struct specimen *last =
                bsearch(&sum, specimens, search->count, sizeof *specimens, compare_numbers);
            if (last && (heaps[place] = last->heap) <= heap_sizes(shape, place).high) return true;
        } else if (choices[place] < search->count) {
            const struct specimen *specimen = &specimens[choices[place]++];
            if ((heaps[place] = specimen->heap) > heap_sizes(shape, place).high) continue;
            sum ^= specimen->value;
            choices[place + 1] = shape->board ? 0 : choices[place] - 1;
            place++;
            continue;
        }
        if (place == 0) return false;
        sum ^= specimens[choices[--place] - 1].value;
    }
    search->verdicts->may_hide_losses = true;
    return false;
}

/* The last search, for limits in which no loss was found, and which therefore have a single odd length. The
 * earlier searches are sure, except on a board and with large values. No method is quick for all of those
 * cases, so this search may give up. */
static bool settle_last_doubt(const struct example_search *search, struct error *error) {
    struct verdicts *verdicts = search->verdicts;
    const struct shape *shape = &verdicts->shape;
    if (verdict_is_possible(verdicts, false) || verdicts->game->type->heap_rule->find_odd_loss ||
        (!shape->board && search->searched == search->count))
        return true;
    struct example *example = &verdicts->examples[false][length_class(shape->lengths.low)];
    uint64_t *heaps = ITEMS(uint64_t, example->heaps), cancelling[BITS];
    size_t length = ITEM_COUNT(uint64_t, example->heaps),
           needed = eliminate(search->specimens, search->count, cancelling);
    if (needed == 0) return true;
    for (size_t index = 0; index < length; index++) heaps[index] = cancelling[index < needed ? index : 0];
    size_t *choices = calloc(length + 1, sizeof *choices);
    if (!choices) return fail_memory(error);
    example->exists = (needed <= length && !shape->board) || backtrack(search, heaps, length, choices);
    free(choices);
    return true;
}

bool find_examples(struct verdicts *verdicts, struct error *error) {
    struct example_search search = {.verdicts = verdicts};
    if (!game_has_classes(verdicts->game)) return build_examples(&search, error);
    bool is_good = collect_specimens(&search, error) && search_by_states(&search, error) &&
                   build_examples(&search, error) && find_missed_losses(&search, error) &&
                   settle_last_doubt(&search, error);
    free(search.specimens);
    return is_good;
}
