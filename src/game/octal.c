/* Octal games, and Grundy's. Digit k of the code says what a move that takes k stones may leave. */
#include "game/grundy_table.h"

/* What a move that takes so many stones may leave of its heap. */
enum { LEAVES_NONE = 1, LEAVES_ONE = 2, LEAVES_TWO = 4 };
enum { MOST_OCTAL_DIGITS = 255 };

struct splitting {
    struct grundy_table table;
    uint8_t digits[1 + MOST_OCTAL_DIGITS]; /* by take */
    size_t digit_count;
    bool needs_unequal_parts; /* only for a game whose moves are all splits */
};

/* The largest that the smaller part of so many stones may be. */
static uint64_t largest_part(const struct splitting *game, uint64_t stones) {
    return (stones - (stones && game->needs_unequal_parts)) / 2;
}

static bool may_leave_whole(uint8_t digit, uint64_t stones) {
    return digit & (stones ? LEAVES_ONE : LEAVES_NONE);
}

/* The Grundy values come from the sparse-space method (Berlekamp, Conway and Guy).
 *
 * In many such games a mask sorts the heaps in two classes: nearly all are common, with an odd number of the
 * mask's bits in their value, and a few are rare. Two common parts always XOR to a rare value. So the splits
 * with a rare part give every common value in reach, and the least common value left is the answer unless a
 * rare one below it is out of reach too. The other splits are searched only until those have all turned up,
 * which is soon. Any mask gives the right values; a good one gives them fast. */
enum {
    GROUP = 8,   /* neighbouring heaps, whose splits with one rare part are marked from one cache line */
    SMALL = 256, /* heaps below this count as rare, as their splits spare the search half its values */
    RUN = 1024,  /* splits that are searched at a time */
};

struct sparse_search {
    const struct splitting *game;
    uint32_t *values;
    uint64_t steps;

    /* If the takes of all splits have one parity, the heap's own parity can serve as one more bit. */
    bool may_use_parity;
    uint32_t parity_offset;
    uint64_t mask; /* over key() */

    struct buffer rare; /* heaps of GROUP stones or more, ascending */
    size_t span;        /* a power of two above every value so far, and so above every XOR of two */

    struct buffer seen;    /* by value, then by member of the group; uint32_t, as bytes scatter slowly */
    struct buffer missing; /* rare values, ascending, that no split has given yet */

    /* The low byte of each value, by heap, from the start of one array and from the end of the other. */
    uint8_t *rising, *falling_end;
};

struct rare_heap {
    uint32_t size, value;
};

static uint64_t key(const struct sparse_search *search, size_t heap, uint64_t value) {
    return value << 1 | (search->may_use_parity & (heap + search->parity_offset));
}

static bool is_rare(const struct sparse_search *search, size_t heap, uint64_t value) {
    return !__builtin_parityll(key(search, heap, value) & search->mask);
}

static void find_take_parity(struct sparse_search *search) {
    bool has_parity[2] = {false, false};
    for (size_t take = 0; take < search->game->digit_count; take++)
        has_parity[take % 2] |= (search->game->digits[take] & LEAVES_TWO) != 0;
    search->may_use_parity = has_parity[0] != has_parity[1];
    search->parity_offset = has_parity[1];
}

void walsh_transform(uint64_t *numbers, size_t size) {
    for (size_t half = 1; half < size; half *= 2)
        for (size_t start = 0; start < size; start += 2 * half)
            for (size_t index = start; index < start + half; index++) {
                uint64_t first = numbers[index], second = numbers[index + half];
                numbers[index] = first + second;
                numbers[index + half] = first - second;
            }
}

/* The transform of the keys' counts gives rare minus common heaps for every mask at once. */
static bool choose_mask(struct sparse_search *search, size_t done, struct error *error) {
    size_t size = 2 * search->span;
    uint64_t *balance = calloc(size, sizeof *balance);
    if (!balance) return fail_memory(error);
    for (size_t heap = 1; heap < done; heap++) balance[key(search, heap, search->values[heap])]++;
    walsh_transform(balance, size);
    for (size_t mask = 1; mask < size; mask++)
        if ((int64_t)balance[mask] < (int64_t)balance[search->mask]) search->mask = mask;
    free(balance);
    return true;
}

static bool note_heap(struct sparse_search *search, size_t heap, struct error *error) {
    uint32_t value = search->values[heap];
    search->rising[heap] = *(search->falling_end - heap) = (uint8_t)value;
    while (search->span <= value) search->span *= 2;
    return heap < GROUP || (heap >= SMALL && !is_rare(search, heap, value)) ||
           buffer_append(&search->rare, &(struct rare_heap){(uint32_t)heap, value}, sizeof(struct rare_heap),
                         error);
}

/* Marks the splits with a rare part, for GROUP heaps from `stones` on. mark_near_moves() adds those with a
 * part below GROUP. */
static void mark_rare_splits(struct sparse_search *search, size_t stones) {
    const struct rare_heap *rare = ITEMS(const struct rare_heap, search->rare);
    const uint32_t *values = search->values;
    uint32_t *seen = ITEMS(uint32_t, search->seen);
    size_t count = ITEM_COUNT(struct rare_heap, search->rare);
    while (count && rare[count - 1].size >= stones) count--;
    search->steps += count * GROUP;
    for (size_t index = 0; index < count; index++) {
        struct rare_heap part = rare[index];
        const uint32_t *others = values + (stones - part.size);
#pragma GCC unroll 8
        for (size_t member = 0; member < GROUP; member++)
            seen[(size_t)(part.value ^ others[member]) * GROUP + member] = 1;
    }
}

static bool begin_group(struct sparse_search *search, size_t first, struct error *error) {
    size_t row_size = search->span * sizeof(uint32_t);
    if (!buffer_resize(&search->seen, GROUP * row_size, error) ||
        !buffer_resize(&search->missing, row_size, error))
        return false;
    memset(search->seen.bytes, 0, search->seen.size);
    for (size_t take = 0; take < search->game->digit_count && take <= first; take++)
        if (search->game->digits[take] & LEAVES_TWO) mark_rare_splits(search, first - take);
    return true;
}

/* Drops the missing values that a run of splits gives, from the smaller part `first` on, and returns how many
 * are left. Searching the low bytes for each is far quicker than marking every split. */
static size_t search_run(const struct sparse_search *search, size_t stones, size_t first, size_t length,
                         uint32_t *missing, size_t count) {
    const uint8_t *smaller_parts = search->rising + first,
                  *larger_parts = search->falling_end - (stones - first);
    uint8_t sums[RUN];
    for (size_t index = 0; index < length; index++) sums[index] = smaller_parts[index] ^ larger_parts[index];
    size_t left = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t wanted = missing[left] = missing[index];
        const uint8_t *match = memchr(sums, (uint8_t)wanted, length);
        for (; match; match = memchr(match + 1, (uint8_t)wanted, length - 1 - (size_t)(match - sums))) {
            size_t part = first + (size_t)(match - sums);
            if ((search->values[part] ^ search->values[stones - part]) == wanted) break;
        }
        left += !match;
    }
    return left;
}

/* Returns how many of the missing values no split gives. */
static size_t search_splits(struct sparse_search *search, size_t heap, uint32_t *missing, size_t count) {
    for (size_t first = 1; count && first <= heap / 2; first += RUN)
        for (size_t take = 0; take < search->game->digit_count && take <= heap; take++) {
            size_t stones = heap - take, end = smaller(first + RUN, largest_part(search->game, stones) + 1);
            if (!(search->game->digits[take] & LEAVES_TWO) || end <= first) continue;
            count = search_run(search, stones, first, end - first, missing, count);
            search->steps += end - first;
        }
    return count;
}

static void mark_near_moves(const struct sparse_search *search, size_t heap, uint32_t *seen) {
    const uint32_t *values = search->values;
    for (size_t take = 0; take < search->game->digit_count && take <= heap; take++) {
        uint8_t digit = search->game->digits[take];
        size_t stones = heap - take,
               last = digit & LEAVES_TWO ? smaller(GROUP - 1, largest_part(search->game, stones)) : 0;
        if (may_leave_whole(digit, stones)) seen[(size_t)values[stones] * GROUP] = 1;
        for (size_t part = 1; part <= last; part++)
            seen[(size_t)(values[part] ^ values[stones - part]) * GROUP] = 1;
    }
}

static uint32_t compute_value(struct sparse_search *search, size_t heap, uint32_t *seen) {
    uint32_t *missing = ITEMS(uint32_t, search->missing), value = 0;
    size_t count = 0;
    /* A split into equal parts may have marked 0, so the search decides that value. */
    if (search->game->needs_unequal_parts) missing[count++] = value++;
    mark_near_moves(search, heap, seen);
    for (; value < search->span && (seen[(size_t)value * GROUP] | is_rare(search, heap, value)); value++) {
        missing[count] = value;
        count += !seen[(size_t)value * GROUP];
    }
    return search_splits(search, heap, missing, count) ? missing[0] : value;
}

/* Stops early if a value widens the span, as the marks then lack room. */
static bool compute_group(struct sparse_search *search, size_t *heap, size_t size, struct error *error) {
    if (!begin_group(search, *heap, error)) return false;
    for (size_t member = 0, span = search->span; member < GROUP && *heap < size && search->span == span;
         member++, ++*heap) {
        search->values[*heap] = compute_value(search, *heap, ITEMS(uint32_t, search->seen) + member);
        if (!note_heap(search, *heap, error)) return false;
    }
    return true;
}

static bool extend_by_sparse_space(const struct game *game, uint32_t *values, size_t done, size_t size,
                                   struct error *error) {
    uint8_t *low_bytes = malloc(2 * size);
    if (!low_bytes) return fail_memory(error);
    struct sparse_search search = {.game = game->own,
                                   .values = values,
                                   .span = 1,
                                   .rising = low_bytes,
                                   .falling_end = low_bytes + 2 * size - 1};
    find_take_parity(&search);
    for (size_t heap = 0; heap < done; heap++)
        while (search.span <= values[heap]) search.span *= 2;
    bool is_good = choose_mask(&search, done, error);
    for (size_t heap = 0; is_good && heap < done; heap++) is_good = note_heap(&search, heap, error);
    for (size_t heap = done; is_good && heap < size;)
        is_good = game_may_go_on(game, error) && compute_group(&search, &heap, size, error);
    ((struct grundy_table *)game->own)->work += search.steps;
    FREE_BUFFERS(&search.rare, &search.seen, &search.missing);
    free(low_bytes);
    return is_good;
}

static bool splits_to(const struct snapshot *snapshot, uint64_t stones, uint64_t part, uint64_t target) {
    return (snapshot_value(snapshot, part) ^ snapshot_value(snapshot, stones - part)) == target;
}

/* Gives the smaller part, from `part` to `last`, of the next split of so many stones that leaves the target
 * and is not skipped; or 0. */
static uint64_t search_parts(const struct snapshot *snapshot, uint64_t stones, uint64_t part, uint64_t last,
                             uint64_t target, struct move *move) {
    uint64_t passed = 0, skips = move->skips > UINT64_MAX ? UINT64_MAX : (uint64_t)move->skips;
    /* Dropping whole periods from the larger parts here spares a division for each. */
    if (snapshot->period.length && part <= last) stones = wrap_heap(stones - last, snapshot->period) + last;
    for (; part <= last; part++)
        if ((passed += splits_to(snapshot, stones, part, target)) > skips) return part;
    move->skips -= passed;
    return 0;
}

/* The same for all parts from `first` on. Past the preperiod the splits repeat, so after one period the
 * search can leap over whole periods. */
static uint64_t next_part(const struct game *game, uint64_t stones, uint64_t first, uint64_t target,
                          struct move *move) {
    const struct snapshot *snapshot = grundy_snapshot(game);
    uint64_t largest = largest_part(game->own, stones), period = snapshot->period.length,
             start = period ? larger(first, snapshot->period.preperiod) : largest + 1,
             part = search_parts(snapshot, stones, first, smaller(start - 1, largest), target, move);
    if (part || !period || start > largest) return part;
    uint128 skips = move->skips;
    part = search_parts(snapshot, stones, start, smaller(start + period - 1, largest), target, move);
    uint64_t in_period = (uint64_t)(skips - move->skips);
    if (part || in_period == 0 || largest - start < period) return part;
    uint64_t periods = (largest - start + 1) / period - 1;
    if (move->skips < (uint128)periods * in_period) periods = (uint64_t)move->skips / in_period;
    move->skips -= (uint128)periods * in_period;
    return search_parts(snapshot, stones, start + (periods + 1) * period, largest, target, move);
}

/* Searches the moves of one take. Its splits come first, as they give the smaller next position. */
static bool search_take(const struct game *game, uint64_t take, uint64_t first_part, uint64_t target,
                        struct move *move) {
    uint8_t digit = ((const struct splitting *)game->own)->digits[take];
    uint64_t stones = move->before - take,
             part = digit & LEAVES_TWO ? next_part(game, stones, first_part, target, move) : 0;
    return (part || (may_leave_whole(digit, stones) &&
                     snapshot_value(grundy_snapshot(game), stones) == target && !is_skipped(move))) &&
           take_stones(move, take, part);
}

static bool next_move(const struct game *game, uint64_t target, struct move *move) {
    const struct splitting *own = game->own;
    bool is_take_done = move->take && !move->part;
    for (uint64_t take = move->take + is_take_done, part = move->part + 1;
         take < own->digit_count && take <= move->before; take++, part = 1)
        if (search_take(game, take, part, target, move)) return true;
    return false;
}

static bool check_move(const struct game *game, uint64_t target, struct move *move) {
    const struct splitting *own = game->own;
    const struct snapshot *snapshot = grundy_snapshot(game);
    uint64_t take = move->take, stones = move->after;
    if (take >= own->digit_count) return false;
    if (move->part == ANY_PART) return search_take(game, take, 1, target, move);
    if (move->part == 0)
        return may_leave_whole(own->digits[take], stones) && snapshot_value(snapshot, stones) == target;
    return own->digits[take] & LEAVES_TWO && move->part <= largest_part(own, stones) &&
           splits_to(snapshot, stones, move->part, target);
}

static bool can_move(const struct game *game, struct span position, size_t index) {
    const struct splitting *own = game->own;
    uint64_t heap = span_heap(position, index);
    for (uint64_t take = 0; take < own->digit_count && take <= heap; take++)
        if (may_leave_whole(own->digits[take], heap - take) ||
            (own->digits[take] & LEAVES_TWO && largest_part(own, heap - take)))
            return true;
    return false;
}

/* For a game with no splits. Its takes are those that may leave a heap. */
static struct takes legal_takes(const struct game *game, const struct span *position, size_t index) {
    const struct splitting *own = game->own;
    uint64_t heap = span_heap(*position, index);
    struct takes takes = game->takes.size ? takes_of_set(game, heap - (heap > 0)) : takes_up_to(0);
    if (heap < own->digit_count && own->digits[heap] & LEAVES_NONE) takes.last = heap;
    return takes;
}

static bool open_game(struct game *game, const char *argument, struct error *error) {
    static const struct take_rule take_rule = {.legal_takes = legal_takes};
    struct splitting *own = game->own;
    if (!grundy_open(game, error)) return false;
    const char *code = argument ? argument : "";
    if (*code == '0' || *code == '4') own->digits[0] = (uint8_t)(*code++ - '0');
    size_t length = *code == '.' ? strlen(++code) : SIZE_MAX;
    if (length > MOST_OCTAL_DIGITS || strspn(code, "01234567") != length || (length == 0 && !own->digits[0]))
        return fail(error, ERROR_USAGE,
                    "write octal:CODE, where CODE is 0 or 4, a point and up to %d digits from 0 to 7, as in "
                    "octal:0.77",
                    MOST_OCTAL_DIGITS);
    for (size_t take = 0; take <= length; take++) {
        if (take) own->digits[take] = (uint8_t)(code[take - 1] - '0');
        if (own->digits[take] || take == 0) game->longest_take = take;
        if (own->digits[take] & LEAVES_ONE && !add_takes(game, take, take, error)) return false;
        own->table.has_splits |= (own->digits[take] & LEAVES_TWO) != 0;
    }
    own->digit_count = game->longest_take + 1;
    own->table.extend = extend_by_sparse_space;
    if (!own->table.has_splits) game->own_type->take_rule = &take_rule;
    /* Grundy's game splits a heap into two unequal ones. Whether its values repeat is an open problem. */
    own->needs_unequal_parts = same_text(game->type->name, "grundy");
    if (own->needs_unequal_parts) game->longest_take = UINT64_MAX;
    return true;
}

const struct game_type octal_game = {
    .heap_rule = &(const struct heap_rule){.next_move = next_move, .check_move = check_move},
    .own_size = sizeof(struct splitting),
    .open = open_game,
    .close = grundy_close,
    .can_move = can_move,
};
