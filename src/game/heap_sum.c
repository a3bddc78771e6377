/* Sums of independent heaps. A tile of heaps becomes a tile of Grundy values, which Nim's kernels reduce.
 *
 * The shortcuts work from an index of the small heaps: each heap's Grundy value, and its moves by the value
 * that they leave. The index is built from the game's heap rule, so a new game has it for nothing; and only
 * once the game has met enough positions for it to pay. */
#include "data/layouts.h"
#include "game/steps.h"

struct span wrap_heaps(const struct kernel *kernel, struct span heaps, struct period period,
                       uint64_t *scratch) {
    if ((uint128)period.preperiod + period.length > low_bits(8 * (size_t)heaps.width)) return heaps;
    if (heaps.width < sizeof *scratch) {
        kernel->wrap(heaps, (uint32_t)period.preperiod, (uint32_t)period.length, (uint32_t *)scratch);
        return (struct span){(const uint8_t *)scratch, heaps.length, sizeof(uint32_t)};
    }
    uint64_t reciprocal = UINT64_MAX / period.length; /* by which a quotient is at most one short */
    for (size_t index = 0; index < heaps.length; index++) {
        uint64_t heap = load_number(heaps.heaps, 8, index), rest = heap - smaller(heap, period.preperiod);
        uint64_t left = rest - (uint64_t)((uint128)rest * reciprocal >> 64) * period.length;
        scratch[index] = heap - rest + smaller(left, left - period.length);
    }
    return span_of(scratch, heaps.length);
}

SPECIALISED void look_up_at_widths(const uint8_t *table, unsigned table_width, uint64_t last,
                                   struct span heaps, unsigned width, uint64_t *found) {
#pragma GCC unroll 8
    for (size_t index = 0; index < heaps.length; index++)
        store_number(found, table_width, index,
                     load_number(table, table_width, smaller(load_number(heaps.heaps, width, index), last)));
}

SPECIALISED void look_up_in(const uint8_t *table, unsigned width, uint64_t last, struct span heaps,
                            uint64_t *found) {
    FOR_WIDTH(heaps.width, look_up_at_widths(table, width, last, heaps, WIDTH, found));
}

struct span look_up_heaps(struct span table, struct span heaps, uint64_t *scratch) {
    FOR_WIDTH(table.width, look_up_in(table.heaps, WIDTH, table.length - 1, heaps, scratch));
    return (struct span){(const uint8_t *)scratch, heaps.length, table.width};
}

struct span heap_values(const struct game *game, struct span heaps, uint64_t *scratch) {
    const struct heap_rule *rule = game->type->heap_rule;
    if (rule->values) return rule->values(game, heaps, scratch);
    for (size_t index = 0; index < heaps.length; index++)
        scratch[index] = rule->value(game, span_heap(heaps, index));
    return span_of(scratch, heaps.length);
}

/* The first heap's call nearly always shows that all the others are known. */
static bool prepare_heaps(const struct game *game, const struct batch *batch, struct error *error) {
    const struct heap_rule *rule = game->type->heap_rule;
    struct range known = {1, 0};
    for (size_t row = 0; rule->prepare && row < batch->count; row++) {
        struct span position = batch_position(batch, row);
        for (size_t index = 0; index < position.length; index++) {
            if (range_holds(known, span_heap(position, index))) continue;
            if (!rule->prepare(game, span_heap(position, index), &known, error)) {
                error->position = row;
                return false;
            }
            if (known.low == 0 && (known.high >= low_bits(8 * (size_t)batch->width) ||
                                   all_at_most(game->setup.kernel, batch_extent(batch), known.high)))
                return true;
        }
    }
    return true;
}

static uint64_t sum_of_long(const struct game *game, struct span heaps, uint64_t *scratch) {
    uint64_t sum = 0;
    for (size_t done = 0; done < heaps.length; done += VALUE_TILE) {
        struct span some = span_slice(heaps, done, smaller(VALUE_TILE, heaps.length - done));
        struct xor_pair pair = game->setup.kernel->xor_span(heap_values(game, some, scratch));
        sum ^= pair.even ^ pair.odd;
    }
    return sum;
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    if (!prepare_heaps(game, batch, error)) return false;
    uint64_t scratch[VALUE_TILE];
    uint32_t starts[MOST_OUTCOMES + 1];
    for (size_t done = 0, count; done < batch->count; done += larger(count, 1)) {
        struct batch tile = batch_slice(batch, done, count = batch_fit(batch, done, VALUE_TILE));
        if (count) {
            tile = batch_over(&tile, heap_values(game, batch_extent(&tile), scratch), starts);
            game->setup.kernel->xor_batch(&tile, EVERY_PLACE, outcomes->sums + done);
        } else {
            outcomes->sums[done] = sum_of_long(game, batch_position(batch, done), scratch);
        }
    }
    return mark_nonzero_sums(game, batch->count, outcomes);
}

/* A winning move takes one heap to the value that cancels all the others. */
static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    const struct heap_rule *rule = game->type->heap_rule;
    while (move->heap == 0 || !rule->next_move(game, rule->value(game, move->before) ^ sum, move)) {
        if (move->heap == position.length) return false;
        *move =
            (struct move){move->heap + 1, .before = span_heap(position, move->heap), .skips = move->skips};
    }
    return true;
}

static bool complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random) {
    const struct heap_rule *rule = game->type->heap_rule;
    uint64_t target = 0;
    for (size_t other = 0; other < length; other++)
        target ^= other == index ? 0 : rule->value(game, heaps[other]);
    return rule->draw_heap(game, target, sizes, random, &heaps[index]);
}

enum {
    FEWEST_BITS = 4, /* an index is for the heaps of so many bits */
    MOST_BITS = 12,
    MOST_SLOTS = 1 << 18,
    MOST_MOVES = 1 << 20,
    ROWS_TO_PAY = 16, /* for each heap of an index: the rows that the plain steps take before it is built */
    MOST_REACH = 512, /* bytes of `reach`, past which the lanes do better to count each heap's moves */
};

/* A slot is a heap and a value that it might be moved to: heap << value_bits | value. */
struct move_index {
    size_t size; /* it has the heaps below this, which is less than was asked for if the next did not fit */
    unsigned value_bits;
    uint32_t own_slots[1 << MOST_BITS]; /* by heap: the slot of its own value */

    /* Empty in an index for verdicts. */
    struct buffer starts, moves; /* for each slot and one more, the place of its first move; and the moves */
    size_t most;                 /* moves in any one slot */

    /* For the kernel, if heaps and values fit in bytes. */
    struct buffer lane_moves; /* empty if the kernel cannot have the moves */
    uint8_t values[BYTE_HEAPS], reach[BYTE_HEAPS / 8][BYTE_HEAPS];
};

/* The indexes, by whether they have moves and by their bits. An index never changes once it is here. Two
 * threads may build the same one, and the later drops its own: as none waits, a forked child cannot hang. */
struct move_indexes {
    _Atomic(struct move_index *) built[2][MOST_BITS + 1];
    atomic_size_t rows_met;
};

static void free_index(struct move_index *index) {
    if (index) FREE_BUFFERS(&index->starts, &index->moves, &index->lane_moves);
    free(index);
}

/* Stops at the first heap that the game refuses, or whose value would make too many slots. */
static bool index_values(const struct game *game, size_t size, struct move_index *index,
                         struct error *error) {
    uint64_t all = 1;
    for (uint64_t heap = 0; heap < size; index->size = ++heap) {
        uint64_t value;
        if (!game_heap_value(game, heap, &value, error)) {
            if (error->kind != ERROR_INPUT) return false;
            break;
        }
        if (value >= MOST_SLOTS || (heap + 1) << bit_length(all | value) > MOST_SLOTS) break;
        all |= index->own_slots[heap] = (uint32_t)value;
    }
    index->value_bits = bit_length(all);
    for (size_t heap = 0; heap < index->size; heap++) {
        if (heap < BYTE_HEAPS) index->values[heap] = (uint8_t)index->own_slots[heap];
        index->own_slots[heap] |= (uint32_t)(heap << index->value_bits);
    }
    return true;
}

/* Shortens the index to the heaps before this slot's if the slot's moves do not fit. */
static bool index_slot(const struct game *game, size_t slot, struct move_index *index, struct error *error) {
    uint64_t heap = slot >> index->value_bits, target = slot & low_bits(index->value_bits);
    struct move move = {.heap = 1, .before = heap};
    for (size_t count = 0;
         slot != index->own_slots[heap] && game->type->heap_rule->next_move(game, target, &move);) {
        if ((move.take | move.after | move.part) > INT16_MAX ||
            ITEM_COUNT(struct listed_move, index->moves) == MOST_MOVES) {
            index->size = heap;
            break;
        }
        struct listed_move listed = {(int16_t)move.take, (int16_t)((int64_t)heap - (int64_t)move.after),
                                     (int16_t)move.part};
        if (!buffer_append(&index->moves, &listed, sizeof listed, error)) return false;
        index->most = larger(index->most, ++count);
    }
    ITEMS(uint32_t, index->starts)[slot + 1] = (uint32_t)ITEM_COUNT(struct listed_move, index->moves);
    return true;
}

/* A spare move ends the list, since a slot's first move is read before it is known to have any. */
static bool index_moves(const struct game *game, struct move_index *index, struct error *error) {
    if (!buffer_resize(&index->starts, ((index->size << index->value_bits) + 1) * sizeof(uint32_t), error))
        return false;
    ITEMS(uint32_t, index->starts)[0] = 0;
    for (size_t slot = 0; slot < index->size << index->value_bits; slot++)
        if (!game_may_go_on(game, error) || !index_slot(game, slot, index, error)) return false;
    return buffer_append(&index->moves, &(struct listed_move){0}, sizeof(struct listed_move), error);
}

/* The kernel knows a move by its take, and fills positions up with empty heaps. So it gets the moves only
 * where the take says what is left, and an empty heap has none. */
static bool index_lanes(struct move_index *index, struct error *error) {
    const uint32_t *starts = ITEMS(const uint32_t, index->starts);
    const struct listed_move *moves = ITEMS(const struct listed_move, index->moves);
    size_t values = (size_t)1 << index->value_bits, slots = index->size * values,
           size = slots * (index->most + 2);
    if (index->size > BYTE_HEAPS || values > BYTE_HEAPS || index->most > UINT8_MAX || size > MOST_MOVES)
        return true;
    if (!buffer_resize(&index->lane_moves, size, error)) return false;
    uint8_t *table = memset(index->lane_moves.bytes, 0, size);
    for (size_t slot = 0; slot < slots; slot++) {
        size_t heap = slot / values, target = slot % values;
        for (size_t at = starts[slot]; at < starts[slot + 1]; at++) {
            if (heap == 0 || moves[at].take != moves[at].fall) index->lane_moves.size = 0;
            table[++table[slot] * slots + slot] = (uint8_t)moves[at].take;
            index->reach[target / 8][heap] |= (uint8_t)(1 << target % 8);
        }
    }
    return true;
}

/* Gives the index for heaps of as many bits as `largest`; or null, and then the plain steps serve. */
// NOLINTNEXTLINE(misc-no-recursion): it goes one level deep.
static const struct move_index *index_for(const struct game *game, uint64_t largest, bool needs_moves,
                                          size_t rows) {
    unsigned bits = (unsigned)larger(bit_length(largest), FEWEST_BITS);
    if (bits > MOST_BITS) return NULL;
    _Atomic(struct move_index *) *place = &game->indexes->built[needs_moves][bits];
    struct move_index *index = atomic_load_explicit(place, memory_order_acquire), *none = NULL;
    if (index || atomic_fetch_add_explicit(&game->indexes->rows_met, rows, memory_order_relaxed) + rows <
                     (size_t)ROWS_TO_PAY << bits)
        return index;
    /* Moves cost a search for each slot, so they wait for more rows. They are no use if the values did not
     * fit for even half of the heaps. */
    const struct move_index *values = needs_moves ? index_for(game, largest, false, 0) : NULL;
    if (needs_moves && (!values || (bits > FEWEST_BITS && values->size <= (size_t)1 << (bits - 1)) ||
                        game->indexes->rows_met < 2 * values->size << values->value_bits))
        return NULL;
    struct error unused;
    if ((index = calloc(1, sizeof *index)) && index_values(game, (size_t)1 << bits, index, &unused) &&
        (!needs_moves || (index_moves(game, index, &unused) && index_lanes(index, &unused))) &&
        atomic_compare_exchange_strong(place, &none, index))
        return index;
    free_index(index);
    return none;
}

/* Whether the index has every heap of a batch, given a number that none of them is above. */
static bool has_heaps(const struct kernel *kernel, const struct move_index *index, const struct batch *batch,
                      uint64_t bits) {
    return index && (bits < index->size || (batch->layout == BATCH_ROWS && index->size &&
                                            all_at_most(kernel, batch_extent(batch), index->size - 1)));
}

static uint64_t or_of_heaps(const struct kernel *kernel, const struct batch *batch) {
    if (batch->layout == BATCH_PLANES) return low_bits(batch->bits);
    if (batch->layout == BATCH_ROWS) return kernel->or_span(batch_extent(batch));
    uint64_t bits = 0;
    for (size_t place = 0; place < batch->length; place++)
        bits |= kernel->or_span(batch_column(batch, place));
    return bits;
}

/* Gives the period by which to wrap heaps whose OR is `*bits`, or none. It lowers `*bits` to suit. */
static struct period choose_period(const struct game *game, bool only_first, uint64_t *bits) {
    const struct heap_rule *rule = game->type->heap_rule;
    struct period period =
        rule->period_of_moves ? rule->period_of_moves(game, only_first) : (struct period){0};
    if (*bits < BYTE_HEAPS || !period.length ||
        (uint128)period.preperiod + period.length > smaller(*bits, 1 << MOST_BITS))
        return (struct period){0};
    *bits = period.preperiod + period.length - 1;
    return period;
}

/* Copies plain rows as bytes, wrapped by the period if there is one. The storage holds starts, then heaps. */
static bool copy_as_bytes(const struct kernel *kernel, const struct batch *batch, struct period period,
                          struct buffer *storage, struct batch *bytes) {
    struct span heaps = batch_extent(batch);
    size_t starts_size = (batch->count + 1) * sizeof(uint32_t);
    struct error unused; /* without the memory, the plain path fails and says so */
    if (!buffer_resize(storage, starts_size + heaps.length, &unused)) return false;
    uint64_t wrapped[VALUE_TILE];
    for (size_t done = 0; done < heaps.length; done += VALUE_TILE) {
        struct span some = span_slice(heaps, done, smaller(VALUE_TILE, heaps.length - done));
        kernel->narrow(period.length ? wrap_heaps(kernel, some, period, wrapped) : some, 1,
                       storage->bytes + starts_size + done);
    }
    *bytes = batch_over(batch, (struct span){storage->bytes + starts_size, heaps.length, 1},
                        ITEMS(uint32_t, *storage));
    return true;
}

static unsigned solve(const struct game *game, const struct batch *batch, unsigned needs,
                      struct answers *answers) {
    const struct kernel *kernel = game->setup.kernel;
    bool needs_moves = needs & (NEEDS_MOVE | NEEDS_COUNT), counts = answers->keys || needs & NEEDS_COUNT;
    size_t length = batch->width == 1 || batch_is_plain(batch) ? lane_length(batch, needs) : 0;
    /* Wrapping pays for moves but not for verdicts, and the first position usually shows if it is needed. */
    if (!length ||
        (batch->width > 1 && !needs_moves && kernel->or_span(batch_position(batch, 0)) >= BYTE_HEAPS))
        return 0;
    struct batch some = batch_slice(batch, 0, smaller(batch->count, MOST_OUTCOMES)), bytes = *batch;
    uint64_t bits = or_of_heaps(kernel, &some);
    /* Lanes would give the sizes of the wrapped heaps, and not of the real ones. */
    struct period period = needs & NEEDS_SIZES ? (struct period){0} : choose_period(game, !counts, &bits);
    struct error unused; /* the plain path names a heap that the game refuses, which wrapping would hide */
    if (period.length && !prepare_heaps(game, &some, &unused)) return 0;
    const struct move_index *index =
        bits < BYTE_HEAPS ? index_for(game, bits, needs_moves, some.count) : NULL;
    if (!has_heaps(kernel, index, &some, bits) || (size_t)1 << index->value_bits > BYTE_HEAPS ||
        (batch->width > 1 && !copy_as_bytes(kernel, &some, period, &answers->narrowed, &bytes)))
        return 0;
    struct lane_game lanes = {BY_VALUES, game->serves_misere, .size = index->size, index->values,
                              index->value_bits};
    /* The position after a split needs its parts, which only a list gives. */
    if (index->lane_moves.size && !(needs & NEEDS_HEAPS && !game->type->take_rule) &&
        !(counts && index->most * length > UINT8_MAX))
        lanes.moves = index->lane_moves.bytes;
    if (!counts && index->size << index->value_bits <= 8 * (size_t)MOST_REACH) lanes.reach = index->reach[0];
    unsigned met = solve_in_lanes(game, &lanes, &bytes, needs, answers);
    if (met) answers->batch = batch_slice(batch, 0, answers->batch.count);
    return met;
}

SPECIALISED void list_slots(const struct move_index *index, struct batch tile, const uint8_t *heaps,
                            unsigned width, const uint64_t *sums, struct win_list *restrict list) {
    const uint32_t *starts = ITEMS(const uint32_t, index->starts);
    uint32_t total = list->totals[0] = 0;
    for (size_t row = 0, at = 0; row < tile.count; row++, heaps += (size_t)tile.gap * width)
        for (size_t end = at + batch_length(&tile, row), sum = sums[row]; at < end; at++) {
            size_t slot = index->own_slots[load_number(heaps, width, at)] ^ sum;
            list->entries[at] = starts[slot];
            list->totals[at + 1] = total += starts[slot + 1] - starts[slot];
        }
}

static bool list_wins(const struct game *game, const struct batch *tile, const uint64_t *sums,
                      struct win_list *list) {
    struct span heaps = batch_extent(tile);
    uint64_t bits = game->setup.kernel->or_span(heaps);
    struct period period = choose_period(game, list->wants_only_first, &bits);
    const struct move_index *index = index_for(game, bits, true, tile->count);
    if (!has_heaps(game->setup.kernel, index, tile, bits)) return false;
    if (period.length) heaps = wrap_heaps(game->setup.kernel, heaps, period, list->scratch);
    list->moves = ITEMS(const struct listed_move, index->moves);
    FOR_WIDTH(heaps.width, list_slots(index, *tile, heaps.heaps, WIDTH, sums, list));
    return true;
}

bool open_heap_sum(struct game *game, struct error *error) {
    struct game_type *type = game->own_type;
    type->evaluate = evaluate;
    type->next_move = next_move;
    type->fold = fold_to_verdict;
    type->shortcuts = (struct shortcuts){solve, list_wins};
    if (type->heap_rule->draw_heap) type->drawing.complete_loss = complete_loss;
    if (!type->explaining.theorem) type->explaining.theorem = SPRAGUE_GRUNDY;
    return (game->indexes = calloc(1, sizeof *game->indexes)) || fail_memory(error);
}

void close_heap_sum(struct game *game) {
    for (size_t bits = 0; game->indexes && bits <= MOST_BITS; bits++) {
        free_index(game->indexes->built[false][bits]);
        free_index(game->indexes->built[true][bits]);
    }
    free(game->indexes);
}
