#include "game/grundy_table.h"

enum {
    FIRST_SIZE = 64,
    SMALL_SIZE = 4096,
    /* A game with no sparse space takes quadratic time, so the search for a period also ends after this many
     * steps for each heap that the limit allows. */
    STEPS_A_HEAP = 2048,
};

/* The Z algorithm, from the end: `matches[p]` is how many of the last values equal those p before them. */
static bool find_period(const struct game *game, struct snapshot *snapshot, struct error *error) {
    const struct grundy_table *table = game->own;
    size_t size = snapshot->size;
    if (game->longest_take >= size) return true;
    uint32_t *matches = calloc(size, sizeof *matches);
    if (!matches) return fail_memory(error);
    const uint32_t *last = snapshot->values + size - 1;
    for (size_t period = 1, left = 0, right = 0; period < size - game->longest_take; period++) {
        size_t match = period < right ? smaller(right - period, matches[period - left]) : 0;
        while (period + match < size && *(last - match) == *(last - match - period)) match++;
        matches[period] = (uint32_t)match;
        if (period + match > right) {
            left = period;
            right = period + match;
        }
        /* Heap 0 follows other rules than the rest, so a proof starts at 1 or later. */
        size_t preperiod = size - period - match, start = larger(preperiod, 1);
        if (start + period + game->longest_take + (table->has_splits ? start + period : 0) > size) continue;
        snapshot->period = (struct period){preperiod, period};
        break;
    }
    free(matches);
    return true;
}

/* A counting sort. */
static bool sort_heaps(struct snapshot *snapshot, struct error *error) {
    size_t count = 0, size = snapshot->size;
    for (size_t heap = 0; heap < size; heap++) count = larger(count, snapshot->values[heap] + 1);
    if (!(snapshot->sorted_heaps = calloc(size + count + 1, sizeof(uint32_t)))) return fail_memory(error);
    uint32_t *starts = snapshot->value_starts = snapshot->sorted_heaps + size;
    snapshot->value_count = count;
    for (size_t heap = 0; heap < size; heap++) starts[snapshot->values[heap]]++;
    for (size_t value = 1; value <= count; value++) starts[value] += starts[value - 1];
    for (size_t heap = size; heap-- > 0;)
        snapshot->sorted_heaps[--starts[snapshot->values[heap]]] = (uint32_t)heap;
    return true;
}

/* Doubles the table. A small one that covers the heap seeks no period, since it can when it next grows. */
static bool grow(const struct game *game, uint64_t heap, uint64_t limit, struct error *error) {
    struct grundy_table *table = game->own;
    struct snapshot *older = table->latest;
    size_t size = smaller(larger(2 * older->size, FIRST_SIZE), limit + 1);
    bool needs_period = heap >= size || size > smaller(limit, SMALL_SIZE);
    struct snapshot *snapshot = malloc(sizeof *snapshot + size * sizeof(uint32_t));
    if (!snapshot) return fail_memory(error);
    *snapshot = (struct snapshot){.older = older, .size = size};
    memcpy(snapshot->values, older->values, older->size * sizeof(uint32_t));
    if (!table->extend(game, snapshot->values, older->size, size, error) ||
        (needs_period && !find_period(game, snapshot, error)) ||
        (table->sorts_heaps && !sort_heaps(snapshot, error))) {
        free(snapshot);
        return false;
    }
    atomic_store_explicit(&table->latest, snapshot, memory_order_release);
    return true;
}

static bool covers(const struct snapshot *snapshot, uint64_t heap) {
    return heap < snapshot->size || snapshot->period.length;
}

/* Grows the table until it covers the heap, or cannot hope to. */
static bool grow_towards(const struct game *game, uint64_t heap, struct error *error) {
    struct grundy_table *table = game->own;
    uint64_t limit = game->setup.table_limit, budget = STEPS_A_HEAP * larger(limit, DEFAULT_TABLE_LIMIT);
    bool is_good = true;
    pthread_mutex_lock(&table->lock);
    while (is_good && !covers(table->latest, heap) && table->latest->size <= limit &&
           (heap <= limit || (game->longest_take < limit && table->work < budget)))
        is_good = grow(game, heap, limit, error);
    pthread_mutex_unlock(&table->lock);
    return is_good;
}

static bool prepare(const struct game *game, uint64_t heap, struct range *known, struct error *error) {
    if (!covers(grundy_snapshot(game), heap) && !grow_towards(game, heap, error)) return false;
    const struct snapshot *snapshot = grundy_snapshot(game);
    *known = (struct range){0, snapshot->period.length ? UINT64_MAX : snapshot->size - 1};
    return covers(snapshot, heap) ||
           fail(error, ERROR_INPUT,
                "has a heap of %" PRIu64 ", past the " OPTION(
                    "table-limit") " of %" PRIu64
                                   ", and no period of this game is proved; raise the limit, to at most %d",
                heap, game->setup.table_limit, LARGEST_TABLE_LIMIT);
}

static uint64_t value_of(const struct game *game, uint64_t heap) {
    return snapshot_value(grundy_snapshot(game), heap);
}

static struct span values_of(const struct game *game, struct span heaps, uint64_t *scratch) {
    const struct snapshot *snapshot = grundy_snapshot(game);
    const uint32_t *values = snapshot->values;
    if (!snapshot->period.length || low_bits(8 * (size_t)heaps.width) < snapshot->size)
        return look_up_heaps((struct span){(const uint8_t *)values, snapshot->size, sizeof *values}, heaps,
                             scratch);
    heaps = wrap_heaps(game->setup.kernel, heaps, snapshot->period, scratch);
    if (heaps.width > sizeof *values) copy_heaps(scratch, sizeof *values, heaps);
#pragma GCC unroll 8
    for (size_t index = 0; index < heaps.length; index++)
        store_number(scratch, 4, index, values[load_number(scratch, 4, index)]);
    return (struct span){(const uint8_t *)scratch, heaps.length, sizeof *values};
}

static bool prove_period(const struct game *game, struct period *period, struct error *error) {
    if (!grow_towards(game, UINT64_MAX, error)) return false;
    const struct snapshot *snapshot = grundy_snapshot(game);
    *period = snapshot->period;
    if (period->length) return true;
    if (game->longest_take == UINT64_MAX)
        return fail(error, ERROR_INPUT,
                    "no period is proved: no theorem turns a repeat into a period for this game");
    return fail(error, ERROR_INPUT,
                "no period is proved by the %zu values that a " OPTION(
                    "table-limit") " of %" PRIu64 " allows time and room for",
                snapshot->size, game->setup.table_limit);
}

/* A move from beyond the preperiod and the longest take ends among the values that repeat. The splits of a
 * heap only grow in number, but the first to leave a value has its smaller part within one period. */
static struct period period_of_moves(const struct game *game, bool only_first) {
    const struct grundy_table *table = game->own;
    struct period period = grundy_snapshot(game)->period;
    if (!period.length || (table->has_splits && !only_first)) return (struct period){0};
    uint64_t start = table->has_splits ? 2 * (period.preperiod + period.length) : period.preperiod;
    return (struct period){start + game->longest_take + 1, period.length};
}

static bool sample(const struct game *game, struct range sizes, struct buffer *heaps, struct error *error) {
    if (!prepare(game, sizes.high, &(struct range){0}, error)) return false;
    const struct snapshot *snapshot = grundy_snapshot(game);
    for (uint64_t step = 0; step <= smaller(sizes.high - sizes.low, snapshot->size); step++) {
        uint64_t heap = sizes.low + step;
        if (!buffer_append(heaps, &heap, sizeof heap, error)) return false;
    }
    return true;
}

void grundy_close(struct game *game) {
    struct grundy_table *table = game->own;
    for (struct snapshot *snapshot = table->latest, *older; snapshot; snapshot = older) {
        older = snapshot->older;
        free(snapshot->sorted_heaps);
        free(snapshot);
    }
    pthread_mutex_destroy(&table->lock);
}

bool grundy_open(struct game *game, struct error *error) {
    struct grundy_table *table = game->own;
    const struct heap_rule *moves = game->type->heap_rule;
    table->rule = (struct heap_rule){value_of,     moves->next_move, prepare,           values_of,
                                     prove_period, period_of_moves,  moves->check_move, .sample = sample};
    game->own_type->heap_rule = &table->rule;
    pthread_mutex_init(&table->lock, NULL);
    table->latest = calloc(1, sizeof(struct snapshot) + sizeof(uint32_t));
    return table->latest != NULL || fail_memory(error);
}
