/* Subtraction games: take a number in a set, which is kept as sorted ranges. */
#include "game/grundy_table.h"

enum {
    FEW_TAKES = 31,      /* no value is above the number of takes, so each value has a bit of 32 */
    SHORTEST_WINDOW = 4, /* see struct reach */
    TAKES_A_LEAP = 8,    /* so many takes can be tried in the time of one leap of search_heaps() */
};

struct subtraction {
    struct grundy_table table;
    uint64_t take_count;
    uint64_t *sieved; /* if the set has the primes: a bit for each number, set unless that is a prime */
};

/* The primes are too many to try at each heap, but their values are few. So each value is asked in turn
 * whether one of its heaps is a prime away. The heaps of a value are chained by their remainder by WHEEL, and
 * a chain is passed over if its distance shares a factor with that. A chain that is left either soon has
 * an answer or is short. */
enum { WHEEL = 2 * 3 * 5, LAST_IN_WHEEL = 5 };

struct prime_search {
    const uint64_t *sieved;
    uint32_t *earlier;    /* for each heap, the one before it in its chain, plus 1 */
    struct buffer latest; /* the same for each value and remainder */
};

static bool is_prime(const uint64_t *sieved, uint64_t number) {
    return !(sieved[number / 64] >> number % 64 & 1);
}

static bool chain_heap(struct prime_search *search, uint32_t value, size_t heap, struct error *error) {
    while (ITEM_COUNT(uint32_t, search->latest) / WHEEL <= value)
        if (!buffer_append(&search->latest, (uint32_t[WHEEL]){0}, WHEEL * sizeof(uint32_t), error))
            return false;
    uint32_t *latest = &ITEMS(uint32_t, search->latest)[(size_t)value * WHEEL + heap % WHEEL];
    search->earlier[heap] = *latest;
    *latest = (uint32_t)heap + 1;
    return true;
}

/* Leaves out the primes that divide WHEEL. */
static bool is_a_prime_away(const struct prime_search *search, size_t value, size_t heap) {
    static const uint8_t distances[] = {1, 7, 11, 13, 17, 19, 23, 29};
    if (ITEM_COUNT(uint32_t, search->latest) / WHEEL <= value) return false;
    const uint32_t *latest = ITEMS(const uint32_t, search->latest) + value * WHEEL;
    for (size_t index = 0; index < COUNT_OF(distances); index++)
        for (uint32_t link = latest[(heap + WHEEL - distances[index]) % WHEEL]; link;
             link = search->earlier[link - 1])
            if (is_prime(search->sieved, heap - (link - 1))) return true;
    return false;
}

/* What the heap at hand can move to. A long range is a window that slides; a short one is marked afresh. */
struct reach {
    uint32_t *in_windows; /* how often each value is in one */
    uint32_t *marked_at;  /* the heap at which each value was last marked, plus 1 */
    size_t least_outside; /* no smaller value is outside the windows */
    struct buffer takes, windows;
    struct prime_search primes; /* not used unless they are among the takes */
};

/* Leaves out the primes that is_a_prime_away() tries. */
static bool sort_out_takes(const struct game *game, size_t size, uint64_t shortest_window,
                           struct reach *reach, struct error *error) {
    struct takes takes = takes_of_set(game, size - 1);
    const uint64_t *sieved = reach->primes.sieved;
    for (size_t index = 0; index < takes.range_count && takes.ranges[index].low <= takes.most; index++) {
        struct range range = {takes.ranges[index].low, smaller(takes.ranges[index].high, size)};
        bool is_window = range.high - range.low + 1 >= shortest_window;
        if (is_window && !buffer_append(&reach->windows, &range, sizeof range, error)) return false;
        for (uint32_t take = (uint32_t)range.low; !is_window && take <= range.high; take++)
            if (!(sieved && take > LAST_IN_WHEEL && is_prime(sieved, take)) &&
                !buffer_append(&reach->takes, &take, sizeof take, error))
                return false;
    }
    return true;
}

static void slide_windows(struct reach *reach, const uint32_t *values, size_t heap) {
    const struct range *windows = ITEMS(const struct range, reach->windows);
    for (size_t index = 0; index < ITEM_COUNT(struct range, reach->windows) && windows[index].low <= heap;
         index++) {
        reach->in_windows[values[heap - windows[index].low]]++;
        if (heap <= windows[index].high) continue;
        uint32_t left = values[heap - windows[index].high - 1];
        if (--reach->in_windows[left] == 0) reach->least_outside = smaller(reach->least_outside, left);
    }
    while (reach->in_windows[reach->least_outside]) reach->least_outside++;
}

static uint32_t least_unreached(struct reach *reach, const uint32_t *values, size_t heap) {
    const uint32_t *takes = ITEMS(const uint32_t, reach->takes);
    size_t count = ITEM_COUNT(uint32_t, reach->takes), value = reach->least_outside;
    uint32_t mark = (uint32_t)heap + 1;
    for (size_t index = 0; index < count && takes[index] <= heap; index++)
        reach->marked_at[values[heap - takes[index]]] = mark;
    while (reach->in_windows[value] || reach->marked_at[value] == mark ||
           is_a_prime_away(&reach->primes, value, heap))
        value++;
    return (uint32_t)value;
}

static bool extend_by_reach(const struct game *game, uint32_t *values, size_t done, size_t size,
                            struct error *error) {
    struct subtraction *own = game->own;
    uint32_t *arrays = calloc(3 * (size + 1), sizeof *arrays);
    if (!arrays) return fail_memory(error);
    struct reach reach = {arrays, arrays + size + 1,
                          .primes = {own->sieved, .earlier = arrays + 2 * (size + 1)}};
    bool is_good = sort_out_takes(game, size, SHORTEST_WINDOW, &reach, error);
    for (size_t heap = 0; is_good && heap < size; heap++) {
        slide_windows(&reach, values, heap);
        if (heap >= done) values[heap] = least_unreached(&reach, values, heap);
        is_good = game_may_go_on(game, error) &&
                  (!own->sieved || chain_heap(&reach.primes, values[heap], heap, error));
    }
    own->table.work += size * (ITEM_COUNT(uint32_t, reach.takes) + ITEM_COUNT(struct range, reach.windows));
    free(arrays);
    FREE_BUFFERS(&reach.takes, &reach.windows, &reach.primes.latest);
    return is_good;
}

/* A game with few takes has small values. While this works, each is held as one bit, so that those in reach
 * are an OR. The smallest take is tried last, since its heap's value is the last to be known. */
static bool extend_by_bits(const struct game *game, uint32_t *values, size_t done, size_t size,
                           struct error *error) {
    struct reach reach = {0};
    bool is_good = sort_out_takes(game, size, UINT64_MAX, &reach, error);
    const uint32_t *takes = ITEMS(const uint32_t, reach.takes);
    size_t count = ITEM_COUNT(uint32_t, reach.takes), first = done - smaller(done, game->longest_take);
    for (size_t heap = first; heap < done; heap++) values[heap] = UINT32_C(1) << values[heap];
    for (size_t heap = done, usable = 0; is_good && heap < size; heap++) {
        while (usable < count && takes[usable] <= heap) usable++;
        uint32_t reached = 0;
#pragma GCC unroll 8
        for (size_t index = usable; index-- > 0;) reached |= values[heap - takes[index]];
        values[heap] = ~reached & (reached + 1);
        is_good = game_may_go_on(game, error);
    }
    for (size_t heap = first; is_good && heap < size; heap++) values[heap] = lowest_bit(values[heap]);
    ((struct grundy_table *)game->own)->work += size * ITEM_COUNT(struct range, game->takes);
    buffer_free(&reach.takes);
    return is_good;
}

static bool add_primes(struct game *game, struct error *error) {
    struct subtraction *own = game->own;
    uint64_t last = larger(game->setup.table_limit + 1, LAST_IN_WHEEL);
    if (own->sieved) return true;
    if (!(own->sieved = calloc(last / 64 + 1, sizeof *own->sieved))) return fail_memory(error);
    own->sieved[0] = 3;
    for (uint64_t number = 2; number <= last; number++) {
        if (!is_prime(own->sieved, number)) continue;
        if (!add_takes(game, number, number, error)) return false;
        for (uint64_t multiple = number * number; multiple <= last; multiple += number)
            own->sieved[multiple / 64] |= UINT64_C(1) << multiple % 64;
    }
    return true;
}

/* An infinite set is listed as far as a table could need. */
static bool add_item(struct game *game, const char *item, size_t size, struct error *error) {
    struct range range;
    bool is_range = parse_range(item, size, &range) && range.low > 0,
         is_squares = is_word(item, size, "squares");
    game->longest_take = is_range ? larger(game->longest_take, range.high) : UINT64_MAX;
    if (is_range) return add_takes(game, range.low, range.high, error);
    if (is_word(item, size, "primes")) return add_primes(game, error);
    if (is_squares || is_word(item, size, "fibonacci")) {
        for (uint64_t root = 1, take = 1; take <= LARGEST_TABLE_LIMIT; root++) {
            if (!add_takes(game, take, take, error)) return false;
            take = is_squares ? (root + 1) * (root + 1) : fibonacci_number(root + 2);
        }
        return true;
    }
    return fail(error, ERROR_USAGE,
                "'%s' is not a take; write subtract:SET with numbers from 1, ranges such as 2..5, squares, "
                "fibonacci or primes",
                excerpt_of(item, size).text);
}

static void merge_ranges(struct buffer *buffer) {
    struct range *ranges = ITEMS(struct range, *buffer);
    size_t count = ITEM_COUNT(struct range, *buffer), last = 0;
    qsort(ranges, count, sizeof *ranges, compare_numbers);
    for (size_t index = 1; index < count; index++) {
        if (ranges[index].low - 1 <= ranges[last].high)
            ranges[last].high = larger(ranges[last].high, ranges[index].high);
        else
            ranges[++last] = ranges[index];
    }
    buffer->size = (last + 1) * sizeof *ranges;
}

static void close_game(struct game *game) {
    free(((struct subtraction *)game->own)->sieved);
    grundy_close(game);
}

static bool open_game(struct game *game, const char *argument, struct error *error) {
    struct subtraction *own = game->own;
    const char *list = argument ? argument : "";
    size_t size;
    game->longest_take = 0;
    if (!grundy_open(game, error)) return false;
    for (const char *item; (item = next_item(&list, &size));)
        if (!add_item(game, item, size, error)) return false;
    merge_ranges(&game->takes);
    const struct range *ranges = ITEMS(const struct range, game->takes);
    for (size_t index = 0; index < ITEM_COUNT(struct range, game->takes); index++)
        own->take_count += ranges[index].high - ranges[index].low + 1;
    own->table.sorts_heaps = own->take_count > FEW_TAKES;
    own->table.extend = own->table.sorts_heaps || own->sieved ? extend_by_reach : extend_by_bits;
    if (ranges[0].high == game->longest_take) use_take_range(game->own_type);
    return true;
}

/* The move's note is the range that its take is in, or an earlier one. */
static bool search_takes(const struct game *game, const struct snapshot *snapshot, uint64_t heap,
                         uint64_t target, struct move *move) {
    const struct range *ranges = ITEMS(const struct range, game->takes);
    for (; move->note < ITEM_COUNT(struct range, game->takes) && ranges[move->note].low <= heap;
         move->note++) {
        struct range range = ranges[move->note];
        for (uint64_t take = larger(range.low, move->take + 1); take <= smaller(range.high, heap); take++)
            if (snapshot->values[heap - take] == target && !is_skipped(move))
                return take_stones(move, take, 0);
    }
    return false;
}

/* Leaps by turns to the next heap down that has the wanted value, and to the next range of takes. */
static bool search_heaps(const struct game *game, const uint32_t *heaps, size_t count, uint64_t heap,
                         struct move *move) {
    const struct range *range = ITEMS(const struct range, game->takes) + move->note;
    size_t range_count = ITEM_COUNT(struct range, game->takes) - move->note;
    for (uint64_t take = larger(move->take + 1, range->low); take <= heap;
         take = larger(take + 1, range->low)) {
        count = count_at_most((struct span){(const uint8_t *)heaps, count, sizeof *heaps}, heap - take);
        if (count == 0) return false;
        take = heap - heaps[count - 1];
        for (size_t unsure = range_count, half; unsure > 0; unsure -= half) {
            half = (unsure + 1) / 2;
            size_t passed = half * (range[half - 1].high < take);
            range += passed;
            range_count -= passed;
        }
        if (range_count == 0) return false;
        if (range->low <= take && !is_skipped(move)) return take_stones(move, take, 0);
    }
    return false;
}

/* A heap past the table has the same moves as one in its last period, all of which stay in the table. Leaping
 * is quicker than trying each take where the ranges are few, or the heaps in reach that have the value. */
static bool next_move(const struct game *game, uint64_t target, struct move *move) {
    const struct subtraction *own = game->own;
    const struct snapshot *snapshot = grundy_snapshot(game);
    uint64_t heap = move->before, size = snapshot->size, period = snapshot->period.length;
    if (heap >= size) heap = size - period + (heap - size) % period;
    if (!snapshot->sorted_heaps) return search_takes(game, snapshot, heap, target, move);
    if (target >= snapshot->value_count) return false;
    size_t first = snapshot->value_starts[target], count = snapshot->value_starts[target + 1] - first;
    uint64_t leaps =
        smaller(ITEM_COUNT(struct range, game->takes), count * smaller(game->longest_take, size) / size);
    return leaps * TAKES_A_LEAP < smaller(own->take_count, size)
               ? search_heaps(game, snapshot->sorted_heaps + first, count, heap, move)
               : search_takes(game, snapshot, heap, target, move);
}

const struct game_type subtract_game = {
    .heap_rule = &(const struct heap_rule){.next_move = next_move},
    .take_rule = &(const struct take_rule){0},
    .own_size = sizeof(struct subtraction),
    .open = open_game,
    .close = close_game,
};
