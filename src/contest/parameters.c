/* Drawing all the numbers of a case but its heaps, word by word. The numbers that count heaps are steered
 * towards the length that is asked for. gen promises its draws for a layout of heaps with no groups, so the
 * order in which such a layout uses its random numbers must not change. */
#include "contest/drawing.h"

/* The values of a name in a group. They are drawn together, as a list's are, before the first repeat. */
struct drawn_column {
    struct buffer values;
    size_t done;
    struct number_set seen;
};

struct drawing {
    const struct problem *problem;
    const struct case_order *order;
    struct draft *draft;
    struct pick_style style;
    bool looks_ahead; /* only promising values are drawn */

    struct case_walk walk;
    uint64_t length;                 /* that the position at hand should have */
    uint64_t done[COUNTS_HEAPS + 1]; /* numbers and positions of the case so far, and heaps of the position */
    struct drawn_column *columns;    /* by word */
};

void sort_numbers(uint64_t *numbers, size_t count) {
    if (count) qsort(numbers, count, sizeof *numbers, compare_numbers);
}

void redraw_repeats(struct draft *draft, uint64_t *numbers, size_t count, struct range range) {
    struct number_set seen = {0};
    bool is_new;
    for (size_t index = 0; index < count && set_add(&seen, numbers[index], &is_new, &draft->fault);
         index += is_new)
        if (!is_new) numbers[index] = random_in(&draft->random, range);
    set_free(&seen);
}

/* Whether the range holds so many different numbers. */
static bool has_room(struct range range, size_t count) {
    return range.low <= range.high && (count == 0 || range.high - range.low >= count - 1);
}

static struct range overlap(struct range first, struct range second) {
    return (struct range){larger(first.low, second.low), smaller(first.high, second.high)};
}

static uint64_t draw_number(struct random *random, struct range range, enum pick pick) {
    if (pick == PICK_UNIFORM) return random_in(random, range);
    if (pick == PICK_SMALL) return random_in(random, lowest_of(range, 4));
    uint64_t choice = pick == PICK_LEAST ? 0 : pick == PICK_LARGEST ? 1 : random_below(random, 8);
    if (choice < 2) return choice ? range.high : range.low;
    if (choice < 4) return random_in(random, lowest_of(range, 10));
    uint64_t bits = 1 + random_below(random, bit_length((range.high - range.low) | 1));
    return random_in(random, choice < 6 ? lowest_of(range, low_bits(bits)) : range);
}

/* Unless they are uniform, a list's numbers come from one part of their range, and so have one magnitude. */
static bool draw_list(const struct drawing *drawing, const struct bound *bound, struct range range,
                      uint64_t *numbers, size_t count) {
    struct random *random = &drawing->draft->random;
    enum pick pick = drawing->style.numbers;
    size_t needed = bound->is_distinct ? larger(count, 1) : 1, place = 0;
    if (!has_room(range, needed) || (bound->has_member && (count == 0 || !range_holds(range, bound->member))))
        return false;
    if (pick == PICK_DENSE || pick == PICK_SPARSE) {
        uint128 span = range.high - range.low;
        /* A dense list rises, so for variety a sparse list falls. */
        for (size_t index = 0; index < count; index++)
            numbers[index] = pick == PICK_DENSE
                                 ? lowest_of(range, index + 1).high
                                 : range.high - (uint64_t)(span * index / larger(count - 1, 1));
        while (place + 1 < count && numbers[place] != bound->member) place++;
        if (bound->has_member) numbers[place] = bound->member;
    } else {
        if (pick == PICK_LARGEST)
            range.low = range.high - (needed - 1);
        else if (pick != PICK_UNIFORM)
            range.high = larger(draw_number(random, range, pick),
                                lowest_of(range, pick == PICK_LEAST ? needed : 2 * count + 1).high);
        for (size_t index = 0; index < count; index++) numbers[index] = random_in(random, range);
        if (bound->has_member) numbers[0] = bound->member;
        if (bound->is_distinct) redraw_repeats(drawing->draft, numbers, count, range);
        if (bound->has_member) {
            place = random_below(random, count);
            numbers[0] = numbers[place];
            numbers[place] = bound->member;
        }
    }
    if (bound->is_sorted) sort_numbers(numbers, count);
    return true;
}

/* An end that has not been drawn yet is left open. The heaps are drawn last, since their game comes first, so
 * a number that a heap bounds may be as large as any heap. */
static struct range range_of_word(const struct drawing *drawing, size_t index) {
    struct bound bound = drawing->problem->bounds[index];
    if (bound.low_word > drawing->walk.at) bound.low_word = NO_WORD;
    if (bound.high_word > drawing->walk.at || bound.is_under_heap) bound.high_word = NO_WORD;
    if (bound.is_under_heap) bound.range.high = drawing->draft->sizes.high;
    return overlap(bound_range(&bound, &drawing->walk), drawing->looks_ahead ? bound.promising : bound.usual);
}

/* The largest value of the counter at hand that keeps a group within an amount, or 0. The counters that
 * follow are taken at their least or at their most. */
static uint64_t largest_within(const struct drawing *drawing, size_t group, uint64_t amount, bool at_most) {
    const struct problem *problem = drawing->problem;
    size_t at = drawing->walk.at;
    uint64_t values[MOST_WORDS], low = 0, high = amount;
    for (size_t index = 0; index < problem->cases.count; index++) {
        struct range range = problem->bounds[index].promising;
        values[index] = index < at ? drawing->walk.latest[index]
                        : at_most  ? range.high
                                   : larger(range.low, 1);
    }
    while (low < high) {
        values[at] = high - (high - low) / 2;
        if (amount_in_group(&problem->cases, group, problem->bounds[at].counts, values) <= amount)
            low = values[at];
        else
            high = values[at] - 1;
    }
    return low;
}

/* A counter in a group settles the size of only one repeat. Returns that repeat's even share of what is left
 * of the `whole`, which is the amount for the group `root`. Sets the group that the share is for. */
static uint64_t share_for_group(const struct drawing *drawing, uint64_t whole, size_t root, size_t *group) {
    const struct case_layout *layout = &drawing->problem->cases;
    *group = walk_word(&drawing->walk)->group;
    if (!group_holds(layout, root, *group)) *group = root;
    if (*group == root) return whole;
    uint64_t share = whole - smaller(whole, drawing->done[drawing->problem->bounds[drawing->walk.at].counts]);
    for (size_t outer = *group; outer != root; outer = layout->words[outer].group)
        share /= drawing->walk.latest[outer];
    return share;
}

/* Draws a value from which the later counters can still reach the position's length. Often only one does. */
static bool draw_heap_counter(const struct drawing *drawing, struct range range, uint64_t *value) {
    const struct bound *bound = &drawing->problem->bounds[drawing->walk.at];
    size_t position = drawing->problem->cases.position, group;
    uint64_t share = share_for_group(drawing, drawing->length, position, &group);
    bool may_be_less =
        group != position && drawing->walk.latest[group] > 1 && drawing->style.counters != PICK_LARGEST;
    struct range fit = {0, largest_within(drawing, group, share, false)};
    if (share && !may_be_less)
        fit.low = smaller(largest_within(drawing, group, share - 1, true) + 1, fit.high);
    struct range both = overlap(fit, range);
    /* If the values of earlier words rule the length out, the whole case is drawn again. */
    if (both.low > both.high && (bound->low_word != NO_WORD || bound->high_word != NO_WORD) &&
        !drawing->looks_ahead)
        return false;
    *value = both.low >= both.high
                 ? range_clamp(range, fit.high)
                 : draw_number(&drawing->draft->random, both,
                               drawing->style.counters == PICK_UNIFORM ? PICK_UNIFORM : PICK_MIXED);
    return true;
}

/* Keeps a counter of positions, or of other numbers, within the room that the order leaves. */
static struct range range_with_room(const struct drawing *drawing, struct range range, enum counted counts) {
    const struct case_order *order = drawing->order;
    uint64_t longest = larger(larger(order->length, order->other_lengths.high), 1),
             room = counts == COUNTS_POSITIONS ? order->heap_room / longest : order->number_room;
    size_t group;
    uint64_t share = share_for_group(drawing, room, WHOLE_CASE, &group);
    return (struct range){range.low, range_clamp(range, largest_within(drawing, group, share, false))};
}

static bool is_drawn_ahead(const struct problem *problem, size_t index) {
    const struct word *word = &problem->cases.words[index];
    const struct bound *bound = &problem->bounds[index];
    return word->kind == ONE_NUMBER && word->group != WHOLE_CASE && !word->is_heaps &&
           (!bound->counts || bound->is_sorted || bound->is_distinct || bound->has_member);
}

static bool draw_columns(struct drawing *drawing, uint64_t repeats) {
    const struct problem *problem = drawing->problem;
    for (size_t index = drawing->walk.at; index < walk_word(&drawing->walk)->end; index++) {
        struct drawn_column *column = &drawing->columns[index];
        if (problem->cases.words[index].group != drawing->walk.at || !is_drawn_ahead(problem, index))
            continue;
        column->done = 0;
        set_free(&column->seen);
        if (!buffer_resize(&column->values, repeats * sizeof(uint64_t), &drawing->draft->fault) ||
            !draw_list(drawing, &problem->bounds[index], range_of_word(drawing, index),
                       ITEMS(uint64_t, column->values), repeats))
            return false;
    }
    return true;
}

/* A value that its neighbours in the group rule out, as x may do to m in "m=x..20", is replaced. The
 * replacement may meet another value of the column, so a distinct one gets a few more tries. */
static uint64_t take_from_column(const struct drawing *drawing, struct range range) {
    enum { TRIES = 16 };
    const struct bound *bound = &drawing->problem->bounds[drawing->walk.at];
    struct drawn_column *column = &drawing->columns[drawing->walk.at];
    uint64_t value = ITEMS(uint64_t, column->values)[column->done];
    if (bound->is_sorted && column->done)
        value = larger(value, drawing->walk.latest[drawing->walk.at] + bound->is_distinct);
    column->done++;
    if (bound->is_sorted) return range_clamp(range, value);
    if (!range_holds(range, value))
        value = draw_number(&drawing->draft->random, range, drawing->style.numbers);
    bool is_new = !bound->is_distinct;
    for (size_t tries = 0;
         !is_new && tries < TRIES && set_add(&column->seen, value, &is_new, &drawing->draft->fault); tries++)
        if (!is_new) value = random_in(&drawing->draft->random, range);
    return value;
}

static bool draw_numbers(struct drawing *drawing, uint64_t *numbers) {
    size_t at = drawing->walk.at, count = drawing->walk.wanted;
    const struct bound *bound = &drawing->problem->bounds[at];
    struct range range = range_of_word(drawing, at), *sizes = &drawing->draft->sizes;
    if (range.low > range.high) return false;
    if (walk_word(&drawing->walk)->kind == NUMBER_LIST) {
        if (!draw_list(drawing, bound, range, numbers, count)) return false;
    } else if (is_drawn_ahead(drawing->problem, at)) {
        *numbers = take_from_column(drawing, range);
    } else if (bound->counts == COUNTS_HEAPS) {
        if (!draw_heap_counter(drawing, range, numbers)) return false;
    } else {
        if (bound->counts && drawing->looks_ahead) range = range_with_room(drawing, range, bound->counts);
        *numbers = draw_number(&drawing->draft->random, range,
                               bound->counts ? drawing->style.counters : drawing->style.numbers);
    }
    for (size_t index = 0; bound->is_under_heap && index < count; index++)
        sizes->low = larger(sizes->low, bound->follows_heap ? range.low : numbers[index]);
    return true;
}

/* Whether the case is sure to grow too large, in which case drawing the rest would only waste time. */
static bool is_hopeless(const struct drawing *drawing) {
    const struct problem *problem = drawing->problem;
    uint64_t values[MOST_WORDS];
    for (size_t index = 0; index < problem->cases.count; index++)
        values[index] = index < drawing->walk.at && problem->cases.words[index].group == WHOLE_CASE
                            ? drawing->walk.latest[index]
                            : problem->bounds[index].promising.low;
    for (enum counted counted = COUNTS_NUMBERS; counted <= COUNTS_HEAPS; counted++)
        if (amount_in_group(&problem->cases, WHOLE_CASE, counted, values) > MOST_TEST_NUMBERS) return true;
    return false;
}

static bool draw_word(struct drawing *drawing) {
    struct case_walk *walk = &drawing->walk;
    struct draft *draft = drawing->draft;
    const struct word *word = walk_word(walk);
    if (word->counter != NO_WORD && word->group == WHOLE_CASE && drawing->looks_ahead && is_hopeless(drawing))
        return fail(&draft->refusal, ERROR_USAGE, "a case may have at most %d numbers", MOST_TEST_NUMBERS);
    if (word->kind == GROUP_START) return draw_columns(drawing, walk_count(walk, word));
    if (walk_ends_position(walk)) {
        if (!has_room(draft->sizes, drawing->problem->is_distinct ? drawing->done[COUNTS_HEAPS] : 1))
            return false;
        drawing->done[COUNTS_POSITIONS]++;
        drawing->done[COUNTS_HEAPS] = 0;
        if (has_groups_of_positions(drawing->problem))
            drawing->length = random_in(&drawing->draft->random, drawing->order->other_lengths);
    }
    if (word->kind == GROUP_END) return true;
    if (!buffer_resize(&draft->numbers, (walk->numbers + walk->wanted) * sizeof(uint64_t), &draft->fault))
        return false;
    uint64_t *numbers = ITEMS(uint64_t, draft->numbers) + walk->numbers;
    drawing->done[word->is_heaps ? COUNTS_HEAPS : COUNTS_NUMBERS] += walk->wanted;
    if (word->is_heaps) memset(numbers, 0, walk->wanted * sizeof *numbers);
    return (word->is_heaps || draw_numbers(drawing, numbers)) &&
           walk_take(walk, span_of(numbers, walk->wanted), &draft->fault);
}

static bool try_parameters(struct drawing drawing) {
    drawing.draft->sizes = drawing.order->sizes;
    for (walk_begin_case(&drawing.walk); !walk_is_over(&drawing.walk);)
        if (!draw_word(&drawing) || !walk_on(&drawing.walk, &drawing.draft->refusal)) return false;
    return draft_first_position(drawing.draft);
}

bool draw_parameters(struct draft *draft, const struct case_order *order) {
    enum { TRIES = 64, TRIES_IN_STYLE = 4 };
    const struct case_layout *layout = &draft->problem->cases;
    bool is_uniform = order->style.numbers == PICK_UNIFORM, is_drawn = false;
    struct drawn_column columns[MOST_WORDS];
    memset(columns, 0, layout->count * sizeof *columns);
    /* A style may ask for what the bounds or the game rule out, such as many distinct small numbers. */
    for (size_t tries = 0; !is_drawn && tries < TRIES && draft->fault.kind == ERROR_NONE; tries++)
        is_drawn = try_parameters((struct drawing){
            draft->problem, order, draft,
            is_uniform || tries < TRIES_IN_STYLE ? order->style : STYLE(tries % 2 ? PICK_MIXED : PICK_SMALL),
            .looks_ahead = !is_uniform || layout->has_groups || !layout_has_heaps(layout),
            .walk = {.layout = layout}, .length = order->length, .columns = columns});
    for (size_t index = 0; layout->has_groups && index < layout->count; index++) {
        buffer_free(&columns[index].values);
        set_free(&columns[index].seen);
    }
    if (is_drawn) return true;
    draft->game = NULL;
    draft->position_count = draft->length = 0;
    return false;
}
