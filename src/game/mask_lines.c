#include "game/mask_lines.h"

enum { MOST_TRIED_TAKES = 32 }; /* past which stepping through the winning moves is faster */

void masker_open(struct masker *masker, const struct game *game, uint64_t max_take) {
    masker->game = game;
    masker->max_take = max_take;
    masker->used_lines = 0;
    bool is_any = game->type->take_rule->takes_depend_on_position || game->type->take_rule->takes_any_number;
    for (unsigned take = 1; take <= max_take; take++) {
        bool may_empty = is_any || takes_hold(takes_of_size(game, take), take),
             may_leave = is_any || takes_hold(takes_of_size(game, take + 1), take);
        uint8_t low = (uint8_t)(take + !may_empty), count = may_leave ? (uint8_t)-low : may_empty;
        masker->low_lanes[take - 1] = (byte_lanes){0} + (masker->lows[take - 1] = low);
        masker->count_lanes[take - 1] = (byte_lanes){0} + (masker->counts[take - 1] = count);
        masker->used_lines += count > 0;
    }
}

/* A byte for each heap of the tile's extent, to compare with the lines. */
static void list_sizes(const struct game *game, const struct batch *tile, uint8_t *restrict sizes) {
    const struct take_rule *rule = game->type->take_rule;
    struct span heaps = batch_extent(tile);
    if (!rule->takes_depend_on_position) {
        FOR_WIDTH(heaps.width, for (size_t index = 0; index < heaps.length; index++) sizes[index] =
                                   (uint8_t)smaller(load_number(heaps.heaps, WIDTH, index), UINT8_MAX));
        return;
    }
    for (size_t at = 0; at < tile->count; at++, sizes += tile->gap) {
        struct span position = batch_position(tile, at);
        for (size_t index = 0; index < position.length; index++)
            *sizes++ = (uint8_t)rule->legal_takes(game, position, index).most;
    }
}

/* A line is a comparison of the sizes, or else a copy of the marks that lie `stride` bytes after the last
 * line's. The store runs on into what is written later, and the load into later heaps, so both need LANES
 * more bytes. */
SPECIALISED void write_lanes(const struct masker *masker, size_t line, const uint8_t *bytes, size_t stride,
                             uint8_t *target) {
    byte_lanes lanes;
    memcpy(&lanes, bytes + line * stride, LANES);
    if (!stride) lanes = (byte_lanes)(lanes - masker->low_lanes[line] < masker->count_lanes[line]) & 1;
    memcpy(target, &lanes, LANES);
}

SPECIALISED void write_lines(const struct masker *masker, struct batch tile, const uint8_t *bytes,
                             size_t stride, uint8_t *restrict row) {
    for (size_t at = 0, lines = masker->max_take; at < tile.count; at++) {
        const uint8_t *own = bytes + (batch_start(&tile, at) - batch_start(&tile, 0));
        size_t length = batch_position(&tile, at).length;
        if (length == 1 && !stride) {
            for (size_t line = 0; line < lines; line++)
                row[line] = (uint8_t)(*own - masker->lows[line]) < masker->counts[line];
        } else if (length <= LANES) {
#pragma GCC unroll 4
            for (size_t line = 0; line < lines; line++)
                write_lanes(masker, line, own, stride, row + line * length);
        } else {
            for (size_t line = 0; line < lines; line++)
                for (size_t index = 0; index < length; index += LANES)
                    write_lanes(masker, line, own + index, stride, row + line * length + index);
        }
        row += lines * length;
    }
}

void compare_sizes(const struct masker *masker, const struct batch *tile, uint8_t *row) {
    uint8_t sizes[VALUE_TILE + LANES] = {0};
    list_sizes(masker->game, tile, sizes);
    write_lines(masker, *tile, sizes, 0, row);
}

/* A value is never above its heap, so it fits. */
static const uint32_t *narrow_values(const struct game *game, const uint32_t *heaps, size_t count,
                                     uint64_t *scratch) {
    struct span values = game->type->heap_rule->values(
        game, (struct span){(const uint8_t *)heaps, count, sizeof *heaps}, scratch);
    if (values.width == sizeof *heaps) return (const uint32_t *)(const void *)values.heaps;
    copy_heaps(scratch, sizeof *heaps, values);
    return (const uint32_t *)scratch;
}

/* In a sum of independent heaps, each take is tried on all the heaps at once, so that no branch depends on
 * them. */
void try_takes(const struct masker *masker, const struct batch *tile, const uint64_t *sums, uint8_t *row) {
    uint8_t sizes[VALUE_TILE + LANES] = {0}, marks[MARK_BYTES + LANES];
    uint32_t heaps[VALUE_TILE], afters[VALUE_TILE], targets[VALUE_TILE];
    uint64_t scratch[VALUE_TILE];
    size_t count = batch_extent(tile).length;
    list_sizes(masker->game, tile, sizes);
    copy_heaps(heaps, sizeof *heaps, batch_extent(tile));
    memcpy(targets, narrow_values(masker->game, heaps, count, scratch), count * sizeof *targets);
    for (size_t at = 0; at < tile->count; at++) {
        uint32_t *own = targets + (batch_start(tile, at) - batch_start(tile, 0)), sum = (uint32_t)sums[at];
        for (size_t index = batch_position(tile, at).length; index-- > 0;) own[index] ^= sum;
    }
    memset(marks, 0, masker->max_take * count + LANES);
    for (uint32_t take = 1; take <= masker->max_take; take++) {
        uint8_t low = masker->lows[take - 1], allowed = masker->counts[take - 1];
        uint8_t *restrict line = marks + (take - 1) * count;
        if (allowed == 0) continue;
        for (size_t index = 0; index < count; index++)
            afters[index] = heaps[index] < take ? 0 : heaps[index] - take;
        const uint32_t *values = narrow_values(masker->game, afters, count, scratch);
        for (size_t index = 0; index < count; index++)
            line[index] = (values[index] == targets[index]) & ((uint8_t)(sizes[index] - low) < allowed);
    }
    if (count) write_lines(masker, *tile, marks, count, row);
}

bool tries_takes(const struct masker *masker, const struct batch *batch) {
    const struct game *game = masker->game;
    return game->type->heap_rule && game->type->heap_rule->values && masker->used_lines <= MOST_TRIED_TAKES &&
           game->setup.kernel->or_span(batch_extent(batch)) <= UINT32_MAX;
}
