/* The games that their user lists: rules:FILE by its moves, graph:FILE by its edges and values:FILE by its
 * Grundy values. An edge is a move that leaves one heap, and all three are answered from one listing. */
#include <wchar.h>

#include "game/steps.h"

/* What is known of a heap is kept at its place. Where the heaps are dense, that is its distance from the
 * lowest; elsewhere only the heaps with moves have a place, and are searched for. All the other heaps share
 * one more place, `count`, which has no moves and the value 0. */
struct listing {
    struct range heaps;   /* those that the game answers */
    struct buffer sparse; /* by place, its heap; empty if the heaps are dense */
    size_t count;
    struct span values; /* by place, and as narrow as they can be, to stay in the cache */

    struct buffer rules;   /* in the order of their heaps, and within a heap as its moves are shown */
    uint32_t *first_rules; /* by place, and one more */
    wchar_t *values_left;  /* by rule; wmemchr() is the C library's fast search for 32-bit numbers */
    struct period period;  /* of the moves, as period_of_moves() gives it */

    /* Only if every move leaves one smaller heap or none. */
    uint32_t *first_takes; /* by place, and one more: where its ranges start in the game's `takes` */
};

static size_t place_of(const struct listing *own, uint64_t heap) {
    if (own->sparse.size == 0) return smaller(heap - own->heaps.low, own->count);
    const uint64_t *heaps = ITEMS(const uint64_t, own->sparse);
    size_t place = count_at_most(span_of(heaps + 1, own->count - 1), heap);
    return heaps[place] == heap ? place : own->count;
}

static uint64_t heap_at(const struct listing *own, size_t place) {
    return own->sparse.size ? ITEMS(const uint64_t, own->sparse)[place] : own->heaps.low + place;
}

static uint64_t after(const struct rule *rule) {
    return rule->part + rule->rest;
}

/* The order is that of the octal games: the smallest take first, and its splits before its whole heap. */
static int compare_moves(const void *first, const void *second) {
    const struct rule *left = first, *right = second;
    if (left->heap != right->heap) return left->heap < right->heap ? -1 : 1;
    if (after(left) != after(right)) return after(left) > after(right) ? -1 : 1;
    return (left->part - 1 > right->part - 1) - (left->part - 1 < right->part - 1);
}

static int compare_edges(const void *first, const void *second) {
    const struct rule *left = first, *right = second;
    if (left->heap != right->heap) return left->heap < right->heap ? -1 : 1;
    return (left->rest > right->rest) - (left->rest < right->rest);
}

/* Sorts the rules, drops the repeated ones and gives the heaps their places. */
static bool place_rules(struct listing *own, int (*compare)(const void *, const void *),
                        struct error *error) {
    struct rule *rules = ITEMS(struct rule, own->rules);
    size_t count = ITEM_COUNT(struct rule, own->rules), kept = 0;
    if (count) qsort(rules, count, sizeof *rules, compare);
    uint64_t last = count ? rules[count - 1].heap : 0;
    bool is_dense = last < 4 * count + UINT16_MAX;
    for (size_t at = 0; at < count; at++) {
        bool is_new_heap = kept == 0 || rules[kept - 1].heap != rules[at].heap;
        if (is_new_heap && !is_dense && !buffer_append(&own->sparse, &rules[at].heap, sizeof last, error))
            return false;
        if (is_new_heap || compare(&rules[kept - 1], &rules[at])) rules[kept++] = rules[at];
    }
    own->rules.size = kept * sizeof *rules;
    own->count = is_dense ? last + 1 : ITEM_COUNT(uint64_t, own->sparse);
    if (!(own->first_rules = calloc(own->count + 2, sizeof(uint32_t)))) return fail_memory(error);
    for (size_t place = 0, at = 0; place <= own->count; own->first_rules[++place] = (uint32_t)at)
        while (at < kept && rules[at].heap == heap_at(own, place)) at++;
    return true;
}

/* The depth-first search for the values has a stack of its own, since a path may be millions of moves. */
struct valuing {
    uint32_t *values; /* by place; UNSEEN or ON_PATH until the value is known */
    struct visit {
        uint32_t place, next_rule;
    } * path;
    uint8_t *is_reached; /* by value, for one heap at a time */
};
enum { UNSEEN = INT32_MAX, ON_PATH = UNSEEN - 1 };

static bool fail_cycle(const struct listing *own, const struct visit *path, size_t depth, size_t again,
                       struct error *error) {
    enum { MOST_SHOWN = 20 };
    size_t first = 0;
    while (path[first].place != again) first++;
    fail(error, ERROR_INPUT, "the moves have a cycle, so a game need not end: ");
    for (size_t index = first; index < smaller(depth, first + MOST_SHOWN); index++)
        error_append(error, "%" PRIu64 " -> ", heap_at(own, path[index].place));
    if (depth - first > MOST_SHOWN) error_append(error, "(%zu more) -> ", depth - first - MOST_SHOWN);
    return error_append(error, "%" PRIu64, heap_at(own, again));
}

static uint32_t least_missing(const wchar_t *values, size_t count, uint8_t *is_reached) {
    memset(is_reached, 0, count + 1);
    for (size_t index = 0; index < count; index++) is_reached[smaller((size_t)values[index], count)] = 1;
    uint32_t least = 0;
    while (least < count && is_reached[least]) least++;
    return least;
}

static bool value_from(struct listing *own, struct valuing valuing, size_t root, struct error *error) {
    uint32_t *values = valuing.values;
    size_t depth = 0;
    for (valuing.path[depth++] = (struct visit){(uint32_t)root, own->first_rules[root]}; depth > 0;) {
        struct visit *visit = &valuing.path[depth - 1];
        size_t first = own->first_rules[visit->place], end = own->first_rules[visit->place + 1];
        values[visit->place] = ON_PATH;
        if (visit->next_rule == end) {
            values[visit->place] = least_missing(own->values_left + first, end - first, valuing.is_reached);
            depth--;
            continue;
        }
        const struct rule *rule = &ITEMS(const struct rule, own->rules)[visit->next_rule];
        size_t rest = place_of(own, rule->rest), part = rule->part ? place_of(own, rule->part) : own->count;
        size_t next = values[part] >= ON_PATH ? part : rest;
        if (values[next] == ON_PATH) return fail_cycle(own, valuing.path, depth, next, error);
        if (values[next] == UNSEEN)
            valuing.path[depth++] = (struct visit){(uint32_t)next, own->first_rules[next]};
        else
            own->values_left[visit->next_rule++] = (wchar_t)(values[part] ^ values[rest]);
    }
    return true;
}

/* Takes over the values, which are by place, and narrows them where they lie. */
static void keep_values(const struct game *game, void *values, unsigned width) {
    struct listing *own = game->own;
    struct span wide = {values, own->count + 1, width};
    own->values = (struct span){values, wide.length, width_for(game->setup.kernel->or_span(wide))};
    copy_heaps(values, own->values.width, wide);
}

static bool find_values(const struct game *game, struct error *error) {
    struct listing *own = game->own;
    size_t rule_count = ITEM_COUNT(struct rule, own->rules);
    struct valuing valuing = {calloc(own->count + 1, sizeof(uint32_t)),
                              calloc(own->count + 1, sizeof(struct visit)), malloc(rule_count + 1)};
    own->values_left = calloc(rule_count + 1, sizeof(wchar_t));
    bool is_good =
        (valuing.values && valuing.path && valuing.is_reached && own->values_left) || fail_memory(error);
    for (size_t place = 0; is_good && place < own->count; place++) valuing.values[place] = UNSEEN;
    for (size_t place = 0; is_good && place < own->count; place++)
        is_good = valuing.values[place] != UNSEEN || value_from(own, valuing, place, error);
    if (is_good)
        keep_values(game, valuing.values, sizeof(uint32_t));
    else
        free(valuing.values);
    free(valuing.path);
    free(valuing.is_reached);
    return is_good;
}

/* Whether two dense heaps have the same takes and splits, and those leave the same values. */
static bool move_alike(const struct listing *own, size_t heap, size_t other) {
    const struct rule *rules = ITEMS(const struct rule, own->rules);
    size_t at = own->first_rules[heap], end = own->first_rules[heap + 1], twin = own->first_rules[other];
    if (end - at != own->first_rules[other + 1] - twin) return false;
    for (; at < end; at++, twin++)
        if (heap - rules[at].rest != other - rules[twin].rest || rules[at].part != rules[twin].part ||
            own->values_left[at] != own->values_left[twin])
            return false;
    return true;
}

/* Rules that a formula made often repeat, and a small index of moves then serves every heap. This looks for
 * a period that holds for the upper half of the heaps or more, and gives up after a few passes' work. */
static struct period find_period(const struct listing *own) {
    if (own->sparse.size || own->count - 1 != own->heaps.high) return (struct period){0};
    for (size_t length = 1, work = 0; length < own->count / 2 && work < 2 * own->count; length++) {
        size_t start = own->count - length;
        while (start > 0 && move_alike(own, start - 1, start - 1 + length)) start--, work++;
        if (start + length <= own->count / 2) return (struct period){start, length};
    }
    return (struct period){0};
}

/* Joins each heap's takes, which rise, into ranges. */
static bool join_takes(struct game *game, struct error *error) {
    struct listing *own = game->own;
    game->longest_take = 0;
    if (!(own->first_takes = calloc(own->count + 2, sizeof(uint32_t)))) return fail_memory(error);
    const struct rule *rules = ITEMS(const struct rule, own->rules);
    for (size_t place = 0; place <= own->count; place++) {
        for (size_t first = own->first_rules[place], at = first; at < own->first_rules[place + 1]; at++) {
            uint64_t take = rules[at].heap - rules[at].rest;
            game->longest_take = larger(game->longest_take, take);
            if (at > first && rules[at - 1].rest == rules[at].rest + 1)
                ITEMS(struct range, game->takes)[ITEM_COUNT(struct range, game->takes) - 1].high = take;
            else if (!buffer_append(&game->takes, &(struct range){take, take}, sizeof(struct range), error))
                return false;
        }
        own->first_takes[place + 1] = (uint32_t)ITEM_COUNT(struct range, game->takes);
    }
    return true;
}

static void close_game(struct game *game) {
    struct listing *own = game->own;
    FREE_BUFFERS(&own->sparse, &own->rules);
    free((void *)own->values.heaps);
    free(own->first_rules);
    free(own->values_left);
    free(own->first_takes);
}

static bool prepare(const struct game *game, uint64_t heap, struct range *known, struct error *error) {
    *known = ((const struct listing *)game->own)->heaps;
    return range_holds(*known, heap) ||
           fail(error, ERROR_INPUT,
                "has a heap of %" PRIu64 ", and %s lists only the heaps from %" PRIu64 " to %" PRIu64, heap,
                game->path ? game->path : "the game", known->low, known->high);
}

static uint64_t value(const struct game *game, uint64_t heap) {
    const struct listing *own = game->own;
    return span_heap(own->values, place_of(own, heap));
}

static struct span values(const struct game *game, struct span heaps, uint64_t *scratch) {
    const struct listing *own = game->own;
    if (own->sparse.size == 0 && own->heaps.low == 0) return look_up_heaps(own->values, heaps, scratch);
    for (size_t index = 0; index < heaps.length; index++)
        scratch[index] = place_of(own, span_heap(heaps, index));
    return look_up_heaps(own->values, span_of(scratch, heaps.length), scratch);
}

static struct period period_of_moves(const struct game *game, bool only_first) {
    (void)only_first;
    return ((const struct listing *)game->own)->period;
}

/* The move's note is how many of its heap's rules have been tried. A list of values has no rules. */
static bool next_move(const struct game *game, uint64_t target, struct move *move) {
    const struct listing *own = game->own;
    if (!own->first_rules) return false;
    const uint32_t *first = own->first_rules + place_of(own, move->before);
    const wchar_t *left = own->values_left + first[0], *found;
    do {
        if (!(found = wmemchr(left + move->note, (wchar_t)target, first[1] - first[0] - move->note)))
            return false;
        move->note = (size_t)(found - left) + 1;
    } while (is_skipped(move));
    const struct rule *rule = &ITEMS(const struct rule, own->rules)[found - own->values_left];
    take_stones(move, rule->heap - after(rule), rule->part);
    if (!game_has_field(game, FIELD_TAKE)) move->take = 0;
    return true;
}

static bool can_move(const struct game *game, struct span position, size_t index) {
    const struct listing *own = game->own;
    size_t place = place_of(own, span_heap(position, index));
    return own->first_rules[place] < own->first_rules[place + 1];
}

/* The sample is the lowest heap of the range, each heap that has a place, and the heap after each of those.
 * So if the range has a heap with no place, the lowest such heap is in the sample. */
static bool sample(const struct game *game, struct range sizes, struct buffer *heaps, struct error *error) {
    const struct listing *own = game->own;
    uint64_t last = sizes.low;
    struct range known;
    if (!prepare(game, sizes.high, &known, error) || !prepare(game, sizes.low, &known, error) ||
        !buffer_append(heaps, &last, sizeof last, error))
        return false;
    for (size_t step = 0; step < 2 * own->count; step++) {
        uint64_t heap = heap_at(own, step / 2) + step % 2;
        if (heap <= last || heap > sizes.high) continue;
        last = heap;
        if (!buffer_append(heaps, &last, sizeof last, error)) return false;
    }
    return true;
}

static struct takes legal_takes(const struct game *game, const struct span *position, size_t index) {
    const struct listing *own = game->own;
    uint64_t heap = span_heap(*position, index);
    const uint32_t *first = own->first_takes + place_of(own, heap);
    if (first[0] == first[1]) return takes_up_to(0);
    return (struct takes){ITEMS(const struct range, game->takes) + first[0], first[1] - first[0], heap, 0};
}

/* Reads the file, where `line` says what each line should be. */
static bool load(struct game *game, const char *path, const char *line, bool has_arrows,
                 struct error *error) {
    if (!path || !*path)
        return fail(error, ERROR_USAGE, "write %s:FILE, where each line of FILE is %s", game->type->name,
                    line);
    struct listing *own = game->own;
    if (!(game->path = strdup(path))) return fail_memory(error);
    return game->setup.load_rules(game, has_arrows, &own->rules, error) ||
           (error->kind == ERROR_INPUT && error_append(error, " (each line is %s)", line));
}

/* Names the file, if there is one, in a fault that was found after it was read. */
static bool blame_file(const struct game *game, struct error *error) {
    return error->kind == ERROR_INPUT && game->path && error_in_file(error, game->path, 0, 0);
}

static bool copy_given_rules(struct game *game, struct error *error) {
    const struct given_rules *given = game->setup.given_rules;
    if (given->count > MOST_RULES)
        return fail(error, ERROR_INPUT, "the game has more than the limit of %d moves", MOST_RULES);
    struct listing *own = game->own;
    own->heaps.high = given->largest_heap;
    return buffer_append(&own->rules, given->rules, given->count * sizeof(struct rule), error);
}

/* Puts the smaller heap of each split first, finds a file's largest heap, and settles the fields. */
static bool check_rules(struct game *game, struct error *error) {
    struct listing *own = game->own;
    for (size_t at = 0; at < ITEM_COUNT(struct rule, own->rules); at++) {
        struct rule *rule = &ITEMS(struct rule, own->rules)[at];
        *rule = (struct rule){rule->heap, smaller(rule->part, rule->rest), larger(rule->part, rule->rest)};
        uint64_t largest = larger(rule->heap, rule->rest);
        if (game->path) own->heaps.high = larger(own->heaps.high, largest);
        const char *fault = rule->heap == 0 && rule->rest ? "an empty heap has no move"
                            : largest > own->heaps.high   ? "that is past the game's largest heap"
                            : after(rule) < rule->rest    ? "with its other part that passes 2^64-1"
                                                          : NULL;
        if (fault)
            return fail(error, ERROR_INPUT, "a move from heap %" PRIu64 " leaves %" PRIu64 ", but %s",
                        rule->heap, rule->rest, fault);
        if (after(rule) > rule->heap) game->own_type->lacks = 1 << FIELD_TAKE;
        if (rule->part || game->type->lacks) game->own_type->take_rule = NULL;
    }
    return !game->path || own->rules.size || fail(error, ERROR_INPUT, "it lists no moves");
}

static bool open_rules(struct game *game, const char *path, struct error *error) {
    const char *line = "one move: `7 -> 4` leaves one heap, `7 -> 2 3` two and `7 -> 0` none";
    if (!(game->setup.given_rules ? copy_given_rules(game, error) : load(game, path, line, true, error)))
        return false;
    struct listing *own = game->own;
    if (!check_rules(game, error) || !place_rules(own, compare_moves, error) || !find_values(game, error))
        return blame_file(game, error);
    own->period = find_period(own);
    return !game->type->take_rule || join_takes(game, error);
}

static bool open_graph(struct game *game, const char *path, struct error *error) {
    if (!load(game, path, "an edge, `from to`", false, error)) return false;
    struct listing *own = game->own;
    own->heaps.high = UINT64_MAX;
    return (place_rules(own, compare_edges, error) && find_values(game, error)) || blame_file(game, error);
}

static bool list_values(const struct game *game, struct error *error) {
    struct listing *own = game->own;
    const struct rule *lines = ITEMS(const struct rule, own->rules);
    if (!(own->count = ITEM_COUNT(struct rule, own->rules)))
        return fail(error, ERROR_INPUT, "it lists no values");
    for (size_t at = 1; at < own->count; at++)
        if (lines[at].heap == 0 || lines[at].heap - 1 != lines[at - 1].heap)
            return fail(error, ERROR_INPUT,
                        "heap %" PRIu64 " follows heap %" PRIu64 ", and the heaps of a b-file go up by one",
                        lines[at].heap, lines[at - 1].heap);
    own->heaps = (struct range){lines[0].heap, lines[own->count - 1].heap};
    uint64_t *listed = calloc(own->count + 1, sizeof *listed);
    if (!listed) return fail_memory(error);
    for (size_t at = 0; at < own->count; at++) listed[at] = lines[at].rest;
    keep_values(game, listed, sizeof *listed);
    buffer_free(&own->rules);
    return true;
}

static bool open_values(struct game *game, const char *path, struct error *error) {
    return load(game, path, "a heap and its Grundy value", false, error) &&
           (list_values(game, error) || blame_file(game, error));
}

static const struct heap_rule listed_rule = {value,
                                             next_move,
                                             prepare,
                                             values,
                                             .period_of_moves = period_of_moves,
                                             .sample = sample,
                                             .samples_all_but_zeros = true};

#define LISTED_GAME .heap_rule = &listed_rule, .own_size = sizeof(struct listing), .close = close_game

const struct game_type rules_game = {
    .take_rule = &(const struct take_rule){legal_takes, .shape = TAKES_IRREGULAR},
    .open = open_rules,
    LISTED_GAME,
    .can_move = can_move,
};

const struct game_type graph_game = {
    .lacks = 1 << FIELD_TAKE,
    .has_tokens = true,
    .open = open_graph,
    LISTED_GAME,
    .can_move = can_move,
};

const struct game_type values_game = {
    .lacks = 1 << FIELD_COUNT | 1 << FIELD_OVER | MOVE_FIELDS,
    .open = open_values,
    LISTED_GAME,
};
