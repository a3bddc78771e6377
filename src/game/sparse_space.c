/* The Grundy values of splitting games, by the sparse-space method (Berlekamp, Conway and Guy).
 *
 * In many such games a mask sorts the heaps in two classes: nearly all are common, with an odd number of the
 * mask's bits in their value, and a few are rare. Two common parts always XOR to a rare value. So the splits
 * with a rare part give every common value in reach, and the least common value left is the answer unless a
 * rare one below it is out of reach too. The other splits are tried only until those have all turned up,
 * which is soon. Any mask gives the right values; a good one gives them fast. */

#include "game/splitting.h"

struct search {
    const struct splitting *game;
    uint32_t *values;
    uint64_t steps;

    /* If all splits take a number of stones of one parity, the heap's own parity can serve as one more bit.
     */
    bool may_use_parity;
    uint32_t parity_offset;
    uint64_t mask; /* over key() */

    struct buffer rare; /* heaps, ascending */
    size_t span;        /* a power of two above every value so far, and so above every XOR of two */
    struct buffer seen; /* a byte for each value up to that */
};

struct rare_heap {
    int32_t back; /* minus its size, which is where the other part lies from the whole */
    uint32_t value;
};

static uint64_t key(const struct search *search, size_t heap, uint64_t value) {
    return value << 1 | (search->may_use_parity & (heap + search->parity_offset));
}

static bool is_rare(const struct search *search, size_t heap, uint64_t value) {
    return !__builtin_parityll(key(search, heap, value) & search->mask);
}

static void find_take_parity(struct search *search) {
    bool has_parity[2] = {false, false};
    for (size_t take = 0; take < search->game->digit_count; take++)
        has_parity[take % 2] |= (search->game->digits[take] & LEAVES_TWO) != 0;
    search->may_use_parity = has_parity[0] != has_parity[1];
    search->parity_offset = has_parity[1];
}

/* The Walsh-Hadamard transform of the keys' counts gives rare minus common heaps for every mask at once. */
static bool choose_mask(struct search *search, size_t done, struct error *error) {
    size_t size = 2 * search->span;
    int64_t *balance = calloc(size, sizeof *balance);
    if (!balance) return fail_memory(error);
    for (size_t heap = 1; heap < done; heap++) balance[key(search, heap, search->values[heap])]++;
    for (size_t bit = 1; bit < size; bit *= 2)
        for (size_t low = 0; low < size; low = ((low | bit) + 1) & ~bit) {
            int64_t without = balance[low], with = balance[low | bit];
            balance[low] = without + with;
            balance[low | bit] = without - with;
        }
    for (size_t mask = 1; mask < size; mask++)
        if (balance[mask] < balance[search->mask]) search->mask = mask;
    free(balance);
    return true;
}

static bool note_heap(struct search *search, size_t heap, struct error *error) {
    uint32_t value = search->values[heap];
    while (search->span <= value) search->span *= 2;
    return heap == 0 || !is_rare(search, heap, value) ||
           buffer_append(&search->rare, &(struct rare_heap){-(int32_t)heap, value}, sizeof(struct rare_heap),
                         error);
}

static void mark_rare_splits(struct search *search, size_t stones) {
    const struct rare_heap *rare = ITEMS(const struct rare_heap, search->rare);
    const uint32_t *whole = search->values + stones;
    uint8_t *restrict seen = search->seen.bytes;
    int64_t reach = -(int64_t)stones;
    size_t count = ITEM_COUNT(struct rare_heap, search->rare);
    while (count && rare[count - 1].back <= reach) count--;
    search->steps += count;
    /* Only those that are at least half of the whole can be exactly half. */
    for (; search->game->needs_unequal_parts && count && 2 * (int64_t)rare[count - 1].back <= reach; count--)
        if (2 * (int64_t)rare[count - 1].back != reach)
            seen[rare[count - 1].value ^ whole[rare[count - 1].back]] = 1;
#pragma GCC unroll 8
    for (size_t index = 0; index < count; index++) seen[rare[index].value ^ whole[rare[index].back]] = 1;
}

/* Marks the splits whose smaller part is in the next run. Returns false if there were none. */
static bool mark_run_of_splits(struct search *search, size_t heap, size_t first, size_t run) {
    const uint32_t *values = search->values;
    uint8_t *restrict seen = search->seen.bytes;
    uint64_t steps_before = search->steps;
    for (size_t take = 0; take < search->game->digit_count && take <= heap; take++) {
        size_t stones = heap - take, end = smaller(first + run, largest_part(search->game, stones) + 1);
        if (!(search->game->digits[take] & LEAVES_TWO) || end <= first) continue;
#pragma GCC unroll 8
        for (size_t part = first; part < end; part++) seen[values[part] ^ values[stones - part]] = 1;
        search->steps += end - first;
    }
    return search->steps != steps_before;
}

static uint32_t compute_value(struct search *search, size_t heap) {
    enum { RUN = 128 };
    uint8_t *seen = search->seen.bytes;
    memset(seen, 0, search->span + 1);
    for (size_t take = 0; take < search->game->digit_count && take <= heap; take++) {
        uint8_t digit = search->game->digits[take];
        if (may_leave_whole(digit, heap - take)) seen[search->values[heap - take]] = 1;
        if (digit & LEAVES_TWO) mark_rare_splits(search, heap - take);
    }
    uint32_t value = 0;
    for (size_t first = 1;; first += RUN) {
        value = (uint32_t)((uint8_t *)memchr(seen + value, 0, search->span + 1 - value) - seen);
        if (value == search->span || !is_rare(search, heap, value) ||
            !mark_run_of_splits(search, heap, first, RUN))
            return value;
    }
}

bool splitting_extend(struct table *table, uint32_t *values, size_t done, size_t size, struct error *error) {
    struct search search = {.game = (const struct splitting *)table, .values = values, .span = 1};
    find_take_parity(&search);
    for (size_t heap = 0; heap < done; heap++)
        while (search.span <= values[heap]) search.span *= 2;
    bool is_good = choose_mask(&search, done, error);
    for (size_t heap = 0; is_good && heap < size; heap++) {
        is_good = buffer_resize(&search.seen, search.span + 1, error);
        if (is_good && heap >= done) values[heap] = compute_value(&search, heap);
        is_good = is_good && note_heap(&search, heap, error);
    }
    table->work += search.steps;
    buffer_free(&search.rare);
    buffer_free(&search.seen);
    return is_good;
}
