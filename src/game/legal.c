/* Legal moves, grades and masks, by the take rule of a game whose move is a heap and a take. */
#include "data/layouts.h"
#include "game/steps.h"

bool require_takes(const struct game *game, const char *what, struct error *error) {
    return game->type->take_rule ||
           fail(error, ERROR_USAGE,
                "%s needs a game whose move is a heap and a take, and in %s not every move is", what,
                game->type->name);
}

bool add_takes(struct game *game, uint64_t low, uint64_t high, struct error *error) {
    struct range *ranges = ITEMS(struct range, game->takes);
    size_t count = ITEM_COUNT(struct range, game->takes);
    if (count == 0 || ranges[count - 1].high != low - 1)
        return buffer_append(&game->takes, &(struct range){low, high}, sizeof *ranges, error);
    ranges[count - 1].high = high;
    return true;
}

SPECIALISED struct takes legal_takes(const struct game *game, const struct span *position, size_t index) {
    const struct take_rule *rule = game->type->take_rule;
    return rule->legal_takes ? rule->legal_takes(game, position, index)
                             : takes_of_set(game, span_heap(*position, index));
}

/* Whether a model's take is legal is hard to predict, so no branch depends on it. */
SPECIALISED bool takes_hold(struct takes takes, uint64_t take) {
    const struct range *range = takes.ranges;
    for (size_t unsure = takes.range_count, half; (half = unsure / 2) > 0; unsure -= half)
        range += half * (range[half].low <= take);
    return ((take - 1 < takes.most) & (take - range->low <= range->high - range->low)) |
           (takes.last && take == takes.last);
}

bool allows_take(const struct game *game, const struct span *position, size_t index, uint64_t take) {
    return takes_hold(legal_takes(game, position, index), take);
}

/* Grades each move by the game's own step. In a sum of heaps it only finds whether the move is legal, and
 * notes the heap before the move in the first half of `sizes`, and after it in the second. A move in a heap
 * that is not there becomes a take of 0, which no game allows, from the first heap or from an empty one. */
SPECIALISED void try_moves(const struct game *game, struct batch batch, unsigned width, void *restrict sizes,
                           struct answers *restrict answers) {
    static const uint64_t empty_heap = 0;
    const struct take_rule rule = *game->type->take_rule;
    struct takes set = takes_of_set(game, 0);
    uint64_t heaps[MOST_OUTCOMES], takes[MOST_OUTCOMES];
    game->setup.kernel->widen(span_slice(answers->given.heaps, 0, batch.count), heaps);
    game->setup.kernel->widen(span_slice(answers->given.takes, 0, batch.count), takes);
    batch.width = width;
    for (size_t row = 0, first_heap = !answers->given.is_zero_based; row < batch.count; row++) {
        struct span position = batch_position(&batch, row);
        uint64_t is_there = -(uint64_t)(heaps[row] - first_heap < position.length),
                 index = (heaps[row] - first_heap) & is_there, take = takes[row] & is_there;
        if (UNLIKELY(position.length == 0)) position = (struct span){(const uint8_t *)&empty_heap, 1, width};
        if (rule.grade) {
            answers->grades[row] =
                (uint8_t)rule.grade(game, &position, answers->outcomes.sums[row], index, take);
            continue;
        }
        set.most = load_number(position.heaps, width, index);
        bool is_legal = rule.legal_takes ? allows_take(game, &position, index, take) : takes_hold(set, take);
        answers->grades[row] = (uint8_t)grade_of(is_legal, true);
        store_number(sizes, width, row, set.most);
        store_number(sizes, width, batch.count + row, set.most - (take & -(uint64_t)is_legal));
    }
}

/* In a sum of heaps, a move wins if it changes its heap's value by the position's sum. The values before and
 * after all the moves are found as one tile. */
void grade_given_moves(const struct game *game, struct answers *answers) {
    const size_t count = answers->batch.count;
    uint64_t sizes[VALUE_TILE], scratch[VALUE_TILE], values[VALUE_TILE];
    uint8_t is_blunder[MOST_OUTCOMES] = {0};
    FOR_WIDTH(answers->batch.width, try_moves(game, answers->batch, WIDTH, sizes, answers));
    if (!game->type->take_rule->grade) {
        struct span heaps = {(const uint8_t *)sizes, 2 * count, answers->batch.width};
        game->setup.kernel->widen(heap_values(game, heaps, scratch), values);
        for (size_t row = 0; row < count; row++)
            values[row] ^= values[count + row] ^ answers->outcomes.sums[row];
        game->setup.kernel->mark_wins(span_of(values, count), is_blunder);
    }
    for (size_t row = 0; row < count; row++) {
        uint8_t grade = answers->grades[row] | is_blunder[row];
        answers->grades[row] = grade + ((grade == GRADE_BLUNDER) & !answers->outcomes.wins[row]);
    }
}

/* Gives the take after `*skips` others, or 0. It lowers `*skips` by the number of takes that it passes. */
SPECIALISED uint64_t skip_takes(struct takes takes, uint128 *skips) {
    for (size_t at = 0; at == 0 || (at < takes.range_count && takes.ranges[at].low <= takes.most); at++) {
        uint64_t count =
            smaller(takes.ranges[at].high, takes.most) - smaller(takes.ranges[at].low - 1, takes.most);
        if (*skips < count) return takes.ranges[at].low + (uint64_t)*skips;
        *skips -= count;
    }
    return takes.last && (*skips)-- == 0 ? takes.last : 0;
}

bool can_take(const struct game *game, struct span position, size_t index) {
    return skip_takes(legal_takes(game, &position, index), &(uint128){0});
}

uint128 game_legal_move(const struct game *game, struct span position, uint128 number, struct move *move) {
    struct takes set = takes_of_set(game, 0);
    bool is_plain = !game->type->can_move && set.range_count == 1; /* the takes go from 1 up to a limit */
    uint128 skips = number;
    *move = (struct move){0};
    for (size_t index = 0; index < position.length; index++) {
        uint64_t take =
            is_plain ? skip_takes(takes_up_to(smaller(span_heap(position, index), set.ranges->high)), &skips)
                     : skip_takes(legal_takes(game, &position, index), &skips);
        if (take && take_from(move, position, index, take)) return number;
    }
    return number - skips;
}

/* 0 if there is none. */
static uint64_t largest_take(struct takes takes) {
    uint64_t largest = takes.last;
    for (size_t at = 0; at < takes.range_count && takes.ranges[at].low <= takes.most; at++)
        largest = larger(largest, smaller(takes.ranges[at].high, takes.most));
    return largest;
}

/* Gives the number of positions whose takes fit in a mask, which is all of them unless it sets the error. */
static size_t count_fitting(const struct game *game, const struct batch *batch, uint64_t max_take,
                            struct error *error) {
    uint64_t bits = game->setup.kernel->or_span(batch_extent(batch));
    uint64_t longest =
        game->type->take_rule->legal_takes ? game->longest_take : largest_take(takes_of_set(game, bits));
    if (longest <= max_take || all_at_most(game->setup.kernel, batch_extent(batch), max_take))
        return batch->count;
    for (size_t row = 0; row < batch->count; row++) {
        struct span position = batch_position(batch, row);
        for (size_t index = 0; index < position.length; index++) {
            if (span_heap(position, index) <= max_take) continue;
            uint64_t take = largest_take(legal_takes(game, &position, index));
            if (take <= max_take) continue;
            fail_at_position(error, row,
                             "allows a take of %" PRIu64
                             " from heap %zu, above the " OPTION("max-take") " of %" PRIu64,
                             take, index + 1, max_take);
            return row;
        }
    }
    return batch->count;
}

static void mark_legal_plainly(const struct game *game, struct span position, struct actions actions,
                               uint8_t *row) {
    for (size_t index = 0; index < position.length; index++) {
        struct takes takes = legal_takes(game, &position, index);
        for (size_t at = 0; at < takes.range_count && takes.ranges[at].low <= takes.most; at++)
            for (uint64_t take = takes.ranges[at].low, last = smaller(takes.ranges[at].high, takes.most);
                 take <= last; take++)
                row[action_number(actions, position.length, index, take)] = 1;
        if (takes.last) row[action_number(actions, position.length, index, takes.last)] = 1;
    }
}

enum { LANES = 16, MOST_COMPARED_TAKES = UINT8_MAX - 1 };
typedef uint8_t byte_lanes __attribute__((vector_size(LANES)));
typedef byte_lanes unaligned_lanes __attribute__((aligned(1), may_alias));

/* For each take, the sizes that allow it: `counts` of them from `lows` on, where 255 stands for all larger
 * sizes too. Legal actions are then comparisons of bytes, many at a time. */
struct allowed_sizes {
    uint8_t lows[MOST_COMPARED_TAKES + LANES], counts[MOST_COMPARED_TAKES + LANES];
    byte_lanes low_lanes[MOST_COMPARED_TAKES], count_lanes[MOST_COMPARED_TAKES];
};

static void find_allowed_sizes(const struct game *game, uint64_t max_take, struct allowed_sizes *allowed) {
    for (unsigned take = 1; take <= max_take; take++) {
        struct span sizes = span_of((uint64_t[]){take, take + 1}, 2);
        bool has_limit = game->type->take_rule->shape == TAKES_UP_TO_LIMIT,
             may_empty = has_limit || allows_take(game, &sizes, 0, take),
             may_leave = has_limit || allows_take(game, &sizes, 1, take);
        uint8_t low = (uint8_t)(take + !may_empty), count = may_leave ? (uint8_t)-low : may_empty;
        allowed->low_lanes[take - 1] = (byte_lanes){0} + (allowed->lows[take - 1] = low);
        allowed->count_lanes[take - 1] = (byte_lanes){0} + (allowed->counts[take - 1] = count);
    }
    memset(allowed->lows + max_take, 0, LANES);
    memset(allowed->counts + max_take, 0, LANES);
}

/* Writes a byte for each heap of the tile's extent, to compare with the allowed sizes. */
static void list_sizes(const struct game *game, const struct batch *tile, uint8_t *restrict sizes) {
    const struct take_rule *rule = game->type->take_rule;
    struct span heaps = batch_extent(tile);
    if (rule->shape != TAKES_UP_TO_LIMIT)
        FOR_WIDTH(heaps.width, for (size_t index = 0; index < heaps.length; index++) sizes[index] =
                                   (uint8_t)smaller(load_number(heaps.heaps, WIDTH, index), UINT8_MAX));
    for (size_t row = 0; rule->shape == TAKES_UP_TO_LIMIT && row < tile->count; row++, sizes += tile->gap) {
        struct span position = batch_position(tile, row);
        for (size_t index = 0; index < position.length; index++)
            *sizes++ = (uint8_t)rule->legal_takes(game, &position, index).most;
    }
}

#define LANES_AT(bytes) (*(unaligned_lanes *)(bytes))

SPECIALISED byte_lanes compare_lanes(byte_lanes sizes, byte_lanes lows, byte_lanes counts) {
    return (byte_lanes)(sizes - lows < counts) & 1;
}

/* Each store runs on into what is written later, so the last row needs LANES bytes after it. */
static void compare_sizes(const struct game *game, const struct allowed_sizes *allowed, struct batch tile,
                          struct actions actions, uint8_t *restrict row) {
    uint8_t all_sizes[VALUE_TILE + LANES] = {0}, *sizes = all_sizes;
    list_sizes(game, &tile, all_sizes);
    for (size_t at = 0, takes = actions.max_take; at < tile.count; at++) {
        size_t length = batch_length(&tile, at);
        if (actions.is_heap_major || length == 1) {
            for (size_t index = 0; index < length; index++)
                for (size_t take = 0; take < takes; take += LANES)
                    LANES_AT(row + index * takes + take) =
                        compare_lanes((byte_lanes){0} + sizes[index], LANES_AT(allowed->lows + take),
                                      LANES_AT(allowed->counts + take));
        } else {
            /* The last heaps go first, so that the next take's first heaps replace what they spill. */
            for (size_t index = round_up(length, LANES); index > 0;) {
                byte_lanes some = LANES_AT(sizes + (index -= LANES));
#pragma GCC unroll 4
                for (size_t take = 0; take < takes; take++)
                    LANES_AT(row + take * length + index) =
                        compare_lanes(some, allowed->low_lanes[take], allowed->count_lanes[take]);
            }
        }
        sizes += length + tile.gap;
        row += takes * length;
    }
}

static void mark_listed(struct batch tile, const struct win_list *list, struct actions actions,
                        uint8_t *restrict row) {
    for (size_t done = 0, at = 0; done < tile.count; done++) {
        size_t length = batch_length(&tile, done);
        for (size_t index = 0; index < length; index++, at++) {
            const struct listed_move *move = list->moves + list->entries[at];
            for (size_t left = list->totals[at + 1] - list->totals[at]; left > 0; left--, move++)
                row[action_number(actions, length, index, (uint64_t)move->take)] = 1;
        }
        row += length * actions.max_take;
    }
}

static bool mark_by_list(const struct game *game, const struct batch *tile, const uint64_t *sums,
                         struct actions actions, uint8_t *row) {
    struct win_list list;
    list.wants_only_first = false;
    list.masks = row;
    list.actions = actions;
    if (!game->type->shortcuts.list_wins || !game->type->shortcuts.list_wins(game, tile, sums, &list))
        return false;
    if (list.moves) mark_listed(*tile, &list, actions, row);
    return true;
}

/* Goes a tile at a time where the game allows it, and else a position at a time. */
static void write_masks(const struct game *game, const struct batch *batch, const uint64_t *sums,
                        const uint8_t *wins, enum mask mask, struct actions actions, uint8_t *row) {
    struct allowed_sizes allowed;
    bool compares = mask == MASK_LEGAL && actions.max_take <= MOST_COMPARED_TAKES &&
                    game->type->take_rule->shape != TAKES_IRREGULAR;
    if (compares) find_allowed_sizes(game, actions.max_take, &allowed);
    for (size_t done = 0, end; done < batch->count; done = end) {
        size_t fitting = batch_fit(batch, done, VALUE_TILE);
        struct batch tile = batch_slice(batch, done, larger(fitting, 1));
        size_t size = batch_heap_count(&tile) * actions.max_take;
        end = done + tile.count;
        if (fitting && compares)
            compare_sizes(game, &allowed, tile, actions, row);
        else
            memset(row, 0, size);
        if (fitting && (compares || (mask == MASK_WINNING && size &&
                                     mark_by_list(game, &tile, sums + done, actions, row)))) {
            row += size;
            continue;
        }
        for (; done < end; row += batch_length(batch, done++) * actions.max_take) {
            struct span position = batch_position(batch, done);
            if (mask == MASK_LEGAL) mark_legal_plainly(game, position, actions, row);
            for (struct move move = {0}; mask == MASK_WINNING && wins[done] &&
                                         game->type->next_move(game, position, sums[done], &move);)
                row[action_number(actions, position.length, move.heap - 1, move.take)] = 1;
        }
    }
}

/* The storage holds any starts, then the masks. A position that is too long for a mask comes alone. */
bool game_mask(const struct game *game, const struct batch *positions, const struct answers *answers,
               size_t first, enum mask mask, struct actions actions, struct buffer *storage,
               struct batch *masks, struct error *error) {
    size_t length = batch_length(positions, 0), count = positions->count;
    if ((uint128)length * actions.max_take > MOST_ACTIONS)
        return fail_at_position(
            error, 0,
            "has %zu heap%s, which with " OPTION("max-take") " %" PRIu64 " is past the limit of %d actions",
            length, plural(length), actions.max_take, MOST_ACTIONS);
    size_t starts_size = (count + 1) * sizeof(uint32_t);
    if (!buffer_resize(storage, starts_size + batch_heap_count(positions) * actions.max_take + LANES, error))
        return false;
    uint32_t *starts = positions->starts ? ITEMS(uint32_t, *storage) : NULL;
    for (size_t at = 0; starts && at <= count; at++)
        starts[at] = (uint32_t)((positions->starts[at] - positions->starts[0] - at * positions->gap) *
                                actions.max_take);
    *masks = (struct batch){
        storage->bytes + starts_size, 1, 0, count, positions->length * actions.max_take, .starts = starts};
    struct batch fitting = batch_slice(positions, 0, count_fitting(game, positions, actions.max_take, error));
    write_masks(game, &fitting, answers->outcomes.sums + first, answers->outcomes.wins + first, mask, actions,
                storage->bytes + starts_size);
    return fitting.count == count;
}
