/* Rows of legal and of winning actions. A row has a line for each take, with a byte in it for each heap. */
#include "game/mask_lines.h"

/* 0 if there is none. */
static uint64_t largest_take(struct takes takes) {
    if (takes.last || !takes.ranges) return larger(takes.most, takes.last);
    uint64_t largest = 0;
    for (size_t index = 0; index < takes.range_count && takes.ranges[index].low <= takes.most; index++)
        largest = smaller(takes.ranges[index].high, takes.most);
    return largest;
}

static uint64_t longest_take(const struct game *game, uint64_t heap) {
    const struct take_rule *rule = game->type->take_rule;
    return rule->longest_take ? rule->longest_take(game, heap) : largest_take(takes_of_size(game, heap));
}

SPECIALISED uint64_t largest_heap(struct span heaps, unsigned width) {
    uint8_t narrow = 0; /* lets vectors work on bytes */
    uint64_t wide = 0;
    for (size_t index = 0; index < heaps.length; index++)
        if (width == 1)
            narrow = heaps.heaps[index] > narrow ? heaps.heaps[index] : narrow;
        else
            wide = larger(wide, load_number(heaps.heaps, width, index));
    return wide | narrow;
}

static bool surely_fits(const struct game *game, struct span heaps, uint64_t max_take) {
    if (longest_take(game, game->setup.kernel->or_span(heaps)) <= max_take) return true;
    FOR_WIDTH(heaps.width, return longest_take(game, largest_heap(heaps, WIDTH)) <= max_take);
}

/* Gives the number of positions that fit, which is all of them unless it has set the error. */
static size_t count_fitting(const struct game *game, const struct batch *batch, uint64_t max_take,
                            struct error *error) {
    const struct take_rule *rule = game->type->take_rule;
    if (batch->count == 0 || surely_fits(game, batch_extent(batch), max_take)) return batch->count;
    for (size_t at = 0; at < batch->count; at++) {
        struct span position = batch_position(batch, at);
        for (size_t index = 0; index < position.length; index++) {
            if (span_heap(position, index) <= max_take) continue;
            uint64_t take = largest_take(rule->legal_takes(game, position, index));
            if (take <= max_take) continue;
            fail_at_position(error, at,
                             "allows a take of %" PRIu64
                             " from heap %zu, above the " OPTION("max-take") " of %" PRIu64,
                             take, index + 1, max_take);
            return at;
        }
    }
    return batch->count;
}

static void mark_takes(struct range takes, size_t length, uint8_t *column) {
    for (uint64_t take = takes.low; take <= takes.high; take++) column[(take - 1) * length] = 1;
}

static void mask_legal(const struct game *game, struct span position, uint8_t *row) {
    for (size_t index = 0; index < position.length; index++) {
        struct takes takes = game->type->take_rule->legal_takes(game, position, index);
        if (!takes.ranges) mark_takes((struct range){1, takes.most}, position.length, row + index);
        for (const struct range *range = takes.ranges;
             range && range < takes.ranges + takes.range_count && range->low <= takes.most; range++)
            mark_takes((struct range){range->low, smaller(range->high, takes.most)}, position.length,
                       row + index);
        if (takes.last) row[(takes.last - 1) * position.length + index] = 1;
    }
}

static void step_through_wins(const struct game *game, struct span position, uint64_t sum, uint8_t *row) {
    for (struct move move = {0}; game->type->next_move(game, position, sum, &move);)
        row[(move.take - 1) * position.length + move.heap - 1] = 1;
}

/* Goes a tile at a time where there is a way to, and else a position at a time. */
static void mask_batch(const struct game *game, struct batch batch, const uint64_t *sums, const uint8_t *wins,
                       enum mask mask, uint64_t max_take, uint8_t *row) {
    const struct take_rule *rule = game->type->take_rule;
    struct masker masker;
    bool marks = mask == MASK_WINNING && rule->mark_wins, has_lines = !marks && max_take <= MOST_LINES;
    if (has_lines) masker_open(&masker, game, max_take);
    has_lines = has_lines && (mask == MASK_LEGAL || tries_takes(&masker, &batch));
    size_t room = has_lines && mask == MASK_WINNING ? smaller(VALUE_TILE, MARK_BYTES / max_take) : VALUE_TILE;

    /* The last rows have no room for what the lines spill. */
    size_t tiled = marks || has_lines ? batch.count : 0;
    for (size_t spare = 0; has_lines && tiled && spare < LANES;)
        spare += batch_position(&batch, --tiled).length * max_take;
    for (size_t done = 0, count; done < batch.count; done += count) {
        size_t fitting = done < tiled ? smaller(batch_fit(&batch, done, room), tiled - done) : 0;
        struct batch tile = batch_slice(&batch, done, count = larger(fitting, 1));
        size_t size = batch_heap_count(&tile) * max_take;
        if (!fitting || marks) memset(row, 0, size);
        if (fitting && marks)
            rule->mark_wins(game, &tile, sums + done, max_take, row);
        else if (fitting && mask == MASK_LEGAL)
            compare_sizes(&masker, &tile, row);
        else if (fitting)
            try_takes(&masker, &tile, sums + done, row);
        else if (mask == MASK_LEGAL)
            mask_legal(game, batch_position(&tile, 0), row);
        else if (wins[done])
            step_through_wins(game, batch_position(&tile, 0), sums[done], row);
        row += size;
    }
}

bool mask_moves(const struct game *game, const struct evaluated *evaluated, size_t first, size_t count,
                enum mask mask, uint64_t max_take, uint8_t *rows, struct error *error) {
    const struct outcomes *outcomes = evaluated->outcomes;
    struct batch batch = batch_slice(evaluated->batch, first, count);
    batch.count = count_fitting(game, &batch, max_take, error);
    if (batch.count && max_take)
        mask_batch(game, batch, outcomes->sums + first, outcomes->wins + first, mask, max_take, rows);
    if (batch.count == count) return true;
    error->position += first;
    return false;
}
