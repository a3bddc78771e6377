/* Builds a position with a given verdict from its heaps' Grundy values, in the games that have no formula for
 * their losses. The heaps that share a value form a class.
 *
 * Let q(k, x) be the chance that the values of k random heaps XOR to x, and p(v) the chance that one heap has
 * the value v. Then q(k, x) is the sum of p(v) q(k - 1, x ^ v). To draw k heaps that XOR to x, choose the
 * first one's value in proportion to those terms, then any member of its class, and go on with k - 1 and
 * x ^ v. That favours no position, and never fails, however rare x is. Three large Kayles heaps, for one,
 * lose only if one of them is among a dozen small ones.
 *
 * The tables serve the last `depth` heaps of a position, its tail, which is nearly always all of it. Any
 * heaps before those are drawn blindly, and kept in proportion to the chance that a tail cancels them.
 *
 * A seed must give the same positions everywhere, so no expression here both multiplies and adds doubles: a
 * compiler may fuse those, and round them otherwise. */
#include "gen/verdicts.h"

enum {
    MOST_CLASSES = 1 << 22,
    MOST_DEPTH = 256,
    MOST_COLUMNS_IN_ALL = 1 << 22, /* 32 MiB */
    MOST_WIDTH = 1 << 11,          /* of a tail of several heaps, whose columns are at least its square */
    FAIR_HEAPS = 1024,             /* drawn for one position, before fairness gives way to speed */
    HEAD_TRIES = 1024,
};

/* A class lists its members from `first` on, rising: the heaps before the period, then one period's. */
struct heap_class {
    uint32_t first, once, repeating;
};

/* A column of an alias table (Walker). It gives its own value below the threshold, and else `other`. */
struct alias_column {
    uint32_t threshold, other;
};

/* The heaps of a range, by class. A class may be too large to list, so a member is asked for by its rank. */
struct classes {
    size_t count; /* a power of two above every value, and so above every XOR of values */
    struct heap_class *items;
    uint64_t *members;
    uint64_t low;
    uint64_t period_start, period;   /* the period is 0 if every member is listed */
    const struct buffer *exceptions; /* if not null, class 0 is every heap but these, which rise */

    size_t depth, width;          /* the heaps of a tail, and how many classes have members */
    uint32_t *values;             /* of the classes that have members */
    uint64_t *last_ranks;         /* by k from 1, and by value: the size of its class for that heap, less 1 */
    double *chances;              /* q, by k from 0, and by x */
    double best_chance;           /* the largest q(depth, x) */
    struct alias_column *columns; /* by k from 2, by x, and `width` of them */
};

/* Cuts the sample down to the members that the classes list, and returns false if it cannot tell them all.
 * The sample of a Grundy table is the lowest heaps of the range. If the range goes on past them, the sample
 * is cut after its first whole period. */
static bool choose_members(struct classes *classes, const struct game *game, struct range sizes,
                           struct buffer *sample) {
    const struct heap_rule *rule = game->type->heap_rule;
    uint64_t *heaps = ITEMS(uint64_t, *sample);
    size_t count = ITEM_COUNT(uint64_t, *sample);
    if (rule->samples_all_but_zeros && count <= sizes.high - sizes.low) {
        size_t kept = 0;
        for (size_t index = 0; index < count; index++)
            if (rule->value(game, heaps[index])) heaps[kept++] = heaps[index];
        sample->size = kept * sizeof *heaps;
        classes->exceptions = sample;
        return true;
    }
    if (count == 0 || heaps[count - 1] - sizes.low != count - 1) return false;
    if (count - 1 == sizes.high - sizes.low) return true;
    struct period period;
    struct error unused;
    if (!rule->prove_period || !rule->prove_period(game, &period, &unused)) return false;
    classes->period_start = larger(sizes.low, period.preperiod);
    classes->period = period.length;
    uint128 needed = (uint128)(classes->period_start - sizes.low) + period.length;
    if (needed > count) return false;
    sample->size = (size_t)needed * sizeof *heaps;
    return true;
}

/* A counting sort, which keeps each class rising. */
static bool sort_members(struct classes *classes, const struct game *game, const uint64_t *heaps,
                         size_t count, struct error *error) {
    const struct heap_rule *rule = game->type->heap_rule;
    struct heap_class *items = classes->items = calloc(classes->count, sizeof *items);
    classes->members = calloc(count + 1, sizeof *heaps);
    if (!items || !classes->members) return fail_memory(error);
    for (size_t index = 0; index < count; index++) items[rule->value(game, heaps[index])].first++;
    for (size_t value = 1; value < classes->count; value++) items[value].first += items[value - 1].first;
    for (size_t index = count; index-- > 0;) {
        struct heap_class *class = &items[rule->value(game, heaps[index])];
        classes->members[--class->first] = heaps[index];
        ++*(classes->period && heaps[index] >= classes->period_start ? &class->repeating : &class->once);
    }
    return true;
}

/* How many numbers of a rising list are at most `limit`, once each is lowered by `slope` times its place. */
static size_t count_up_to(const uint64_t *list, size_t count, uint64_t slope, uint64_t limit) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (list[middle] - slope * middle <= limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static size_t count_exceptions(const struct buffer *exceptions, uint64_t slope, uint64_t limit) {
    return count_up_to(ITEMS(uint64_t, *exceptions), ITEM_COUNT(uint64_t, *exceptions), slope, limit);
}

/* How many heaps up to `high` have the value. */
static uint128 class_size(const struct classes *classes, size_t value, uint64_t high) {
    if (classes->exceptions && value == 0)
        return (uint128)(high - classes->low) + 1 - count_exceptions(classes->exceptions, 0, high);
    const struct heap_class *class = &classes->items[value];
    const uint64_t *members = classes->members + class->first;
    uint128 size = count_up_to(members, class->once, 0, high);
    if (class->repeating == 0 || high < classes->period_start) return size;
    uint64_t periods = (high - classes->period_start) / classes->period;
    return size + (uint128)periods * class->repeating +
           count_up_to(members + class->once, class->repeating, 0, high - periods * classes->period);
}

/* The heap that has `rank` smaller heaps in its class. */
static uint64_t class_member(const struct classes *classes, size_t value, uint64_t rank) {
    /* Each exception that comes before the member pushes it one place on. */
    if (classes->exceptions && value == 0)
        return classes->low + rank + count_exceptions(classes->exceptions, 1, classes->low + rank);
    const struct heap_class *class = &classes->items[value];
    const uint64_t *members = classes->members + class->first;
    if (rank < class->once) return members[rank];
    rank -= class->once;
    return members[class->once + rank % class->repeating] + rank / class->repeating * classes->period;
}

static struct alias_column *columns_for(const struct classes *classes, size_t left, size_t sum) {
    return classes->columns + ((left - 2) * classes->count + sum) * classes->width;
}

/* Vose's method. Each light column is topped up from a heavy one, which may then be light itself. */
static void fill_columns(const struct classes *classes, double *weights, double total,
                         struct alias_column *columns) {
    uint32_t unsettled[MOST_WIDTH];
    size_t width = classes->width, light_end = 0, heavy_start = width;
    for (uint32_t index = 0; index < width; index++) {
        weights[index] = weights[index] / total * (double)width;
        unsettled[weights[index] < 1 ? light_end++ : --heavy_start] = index;
        columns[index] = (struct alias_column){0, classes->values[index]};
    }
    while (light_end > 0 && heavy_start < width) {
        uint32_t light = unsettled[--light_end], heavy = unsettled[heavy_start];
        columns[light] = (struct alias_column){(uint32_t)(weights[light] * 0x1p32), classes->values[heavy]};
        weights[heavy] -= 1 - weights[light];
        if (weights[heavy] < 1) unsettled[light_end++] = unsettled[heavy_start++];
    }
}

/* Works out the tables for the heap that `left` - 1 heaps follow. */
static void add_heap(struct classes *classes, const struct shape *shape, size_t left) {
    size_t count = classes->count, width = classes->width;
    struct range sizes = heap_sizes(shape, shape->lengths.high - left);
    double shares[MOST_WIDTH], weights[MOST_WIDTH], *chances = classes->chances + left * count;
    const double *later = chances - count;
    for (size_t index = 0; index < width; index++) {
        uint128 size = class_size(classes, classes->values[index], sizes.high);
        classes->last_ranks[(left - 1) * count + classes->values[index]] = (uint64_t)(size - 1);
        double *share = left == 1 ? &chances[classes->values[index]] : &shares[index];
        *share = (double)size / (double)((uint128)(sizes.high - sizes.low) + 1);
    }
    for (size_t sum = 0; left > 1 && sum < count; sum++) {
        for (size_t index = 0; index < width; index++) {
            weights[index] = shares[index] * later[sum ^ classes->values[index]];
            chances[sum] += weights[index];
        }
        if (chances[sum] > 0) fill_columns(classes, weights, chances[sum], columns_for(classes, left, sum));
    }
}

static bool make_tables(struct classes *classes, const struct shape *shape, struct error *error) {
    size_t count = classes->count;
    if (!(classes->values = calloc(count, sizeof *classes->values))) return fail_memory(error);
    for (uint32_t value = 0; value < count; value++)
        if (class_size(classes, value, shape->sizes.high)) classes->values[classes->width++] = value;
    size_t affordable = smaller(MOST_DEPTH, 1 + MOST_COLUMNS_IN_ALL / larger(count * classes->width, 1));
    size_t depth = classes->depth = range_clamp((struct range){1, affordable}, shape->lengths.high);
    classes->last_ranks = calloc(depth * count, sizeof *classes->last_ranks);
    classes->chances = calloc((depth + 1) * count, sizeof *classes->chances);
    classes->columns = calloc((depth - 1) * count * classes->width + 1, sizeof *classes->columns);
    if (!classes->last_ranks || !classes->chances || !classes->columns) return fail_memory(error);
    for (size_t left = 1; left <= depth; left++) add_heap(classes, shape, left);
    for (size_t sum = 0; sum < count; sum++)
        if (classes->chances[depth * count + sum] > classes->best_chance)
            classes->best_chance = classes->chances[depth * count + sum];
    return true;
}

bool classes_open(struct verdicts *verdicts, struct error *error) {
    const struct game *game = verdicts->game;
    struct classes classes = {.low = verdicts->shape.sizes.low};
    if (!choose_members(&classes, game, verdicts->shape.sizes, &verdicts->sample)) return true;
    uint64_t *heaps = ITEMS(uint64_t, verdicts->sample), bits = 0;
    size_t count = ITEM_COUNT(uint64_t, verdicts->sample);
    for (size_t index = 0; index < count; index++) bits |= game->type->heap_rule->value(game, heaps[index]);
    if (bits >= MOST_CLASSES) return true;
    classes.count = (size_t)1 << bit_length(bits);
    if (!(verdicts->by_classes = malloc(sizeof classes))) return fail_memory(error);
    *verdicts->by_classes = classes;
    return sort_members(verdicts->by_classes, game, heaps, count, error) &&
           make_tables(verdicts->by_classes, &verdicts->shape, error);
}

void classes_close(struct classes *classes) {
    if (!classes) return;
    free(classes->items);
    free(classes->members);
    free(classes->values);
    free(classes->last_ranks);
    free(classes->chances);
    free(classes->columns);
    free(classes);
}

/* Draws heaps whose values XOR to the sum, which must have a chance. */
static void draw_tail(const struct classes *classes, size_t sum, struct random *random,
                      uint64_t *restrict heaps, size_t length) {
    for (size_t left = length; left > 0; left--) {
        size_t value = sum;
        if (left > 1) {
            uint128 product = (uint128)random_next(random) * classes->width;
            size_t index = (size_t)(product >> 64);
            struct alias_column column = columns_for(classes, left, sum)[index];
            uint32_t own = classes->values[index];
            value = (uint64_t)product >> 32 < column.threshold ? own : column.other;
        }
        uint64_t last_rank = classes->last_ranks[(left - 1) * classes->count + value];
        *heaps++ = class_member(classes, value, random_in(random, (struct range){0, last_rank}));
        sum ^= value;
    }
}

static double random_fraction(struct random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

/* Draws a sum in proportion to its chance. It gives the avoided sum only if no other has a chance. */
static size_t draw_other_sum(const double *chances, size_t count, size_t avoided, struct random *random) {
    double total = 0;
    for (size_t sum = 0; sum < count; sum++) total += sum == avoided ? 0 : chances[sum];
    double rest = total * random_fraction(random);
    size_t chosen = avoided;
    for (size_t sum = 0; sum < count && rest >= 0; sum++) {
        if (sum == avoided || chances[sum] == 0) continue;
        chosen = sum;
        rest -= chances[sum];
    }
    return chosen;
}

static void shuffle_heaps(struct random *random, uint64_t *heaps, size_t length) {
    for (; length > 1; length--) {
        size_t other = random_below(random, length);
        uint64_t heap = heaps[other];
        heaps[other] = heaps[length - 1];
        heaps[length - 1] = heap;
    }
}

bool classes_draw(const struct verdicts *verdicts, bool is_win, struct random *random, uint64_t *heaps,
                  size_t length) {
    const struct classes *classes = verdicts->by_classes;
    size_t tail = smaller(length, classes->depth), head = length - tail;
    const double *chances = classes->chances + tail * classes->count;
    for (size_t tries = 0; tries < (head ? HEAD_TRIES : 1); tries++) {
        size_t head_sum = 0;
        draw_heaps(&verdicts->shape, random, heaps, head);
        for (size_t index = 0; index < head; index++)
            head_sum ^= verdicts->game->type->heap_rule->value(verdicts->game, heaps[index]);
        size_t sum = is_win ? draw_other_sum(chances, classes->count, head_sum, random) : head_sum;
        if (chances[sum] == 0 || is_win == (sum == head_sum)) continue;
        bool is_fair = !is_win && tries * length < FAIR_HEAPS;
        if (head && is_fair && random_fraction(random) * classes->best_chance >= chances[sum]) continue;
        draw_tail(classes, sum, random, heaps + head, tail);
        /* The tail may now hold a rare heap, which is as likely at any other place. */
        if (head && !is_fair && !verdicts->shape.board) shuffle_heaps(random, heaps, length);
        return true;
    }
    return false;
}
