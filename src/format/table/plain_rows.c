/* The fastest path to a table's rows: tiles of only numbers and separators go straight to the parser. */
#include "format/table/row.h"

bool are_even(struct rows *rows) {
    const uint32_t *starts = rows->tiles.parsed.row_starts;
    uint32_t expected = starts[rows->compared], differences = 0;
    for (size_t row = rows->compared, end = rows->is_ragged ? 0 : rows->tiles.parsed.rows; row < end; row++) {
        expected += starts[1];
        differences |= starts[row + 1] ^ expected;
    }
    rows->compared = rows->tiles.parsed.rows;
    rows->is_ragged |= differences != 0;
    return !rows->is_ragged;
}

static bool takes_every_column(const struct row_layout *layout) {
    if (layout->moves.count || layout->is_single || range_count(&layout->heaps) > 1) return false;
    struct range range = range_at(&layout->heaps, 0);
    return range.low == 0 && range.high >= layout->width - 1;
}

/* Whether each row from `first` on has the cells that are needed, and no more than the table has. */
static bool have_good_lengths(const struct row_layout *layout, const struct parsed *parsed, size_t first) {
    uint64_t widest = layout->syntax.separator == NO_SEPARATOR ? 1 : layout->width;
    uint32_t least = layout->fewest_cells, most = widest ? (uint32_t)widest : UINT32_MAX,
             misfits = least > most;
    const uint32_t *starts = parsed->row_starts;
    for (size_t row = widest || least > 1 ? first : parsed->rows; row < parsed->rows; row++)
        misfits |= starts[row + 1] - starts[row] - least > most - least;
    return !misfits;
}

/* Writes the ranges' numbers over the rows from `first` on, of which `cells` is a copy. */
SPECIALISED void pick_ranges(struct parsed *parsed, size_t first, const uint8_t *cells,
                             const struct range *ranges, size_t count) {
    const size_t width = parsed->width;
    uint32_t *starts = parsed->row_starts, start = starts[first], picked = start;
    uint8_t *heaps = parsed->numbers;
    for (size_t row = first, end = parsed->rows; row < end; row++) {
        size_t length = starts[row + 1] - start;
        for (size_t index = 0; index < count; index++) {
            size_t low = ranges[index].low, some = smaller(ranges[index].high, length - 1) + 1 - low;
            copy_in_steps(heaps + picked * width, (struct view){cells + low * width, some * width},
                          SHORT_STEP);
            picked += (uint32_t)some;
        }
        cells += length * width;
        start = starts[row + 1];
        starts[row + 1] = picked;
    }
    parsed->count = picked;
}

/* Leaves only the heaps of the rows from `first` on, and adds their moves to the chunk's. */
static bool pick_columns(struct rows *rows, struct buffer *scratch, size_t first) {
    const struct row_layout *layout = rows->layout;
    const struct parsed parsed = rows->tiles.parsed;
    for (size_t side = 0; side < layout->moves.count; side++) {
        if (!reserve_rows(rows, &rows->chunk->moves[side], sizeof(uint64_t), 0)) return false;
        uint64_t *numbers = ITEMS(uint64_t, rows->chunk->moves[side]), column = layout->moves.items[side];
        for (size_t row = first; row < parsed.rows; row++)
            numbers[row] = load_number(parsed.numbers, parsed.width, parsed.row_starts[row] + column);
    }
    size_t start = parsed.row_starts[first], size = (parsed.count - start) * parsed.width;
    if (!buffer_resize(scratch, size + COPY_SPILL, rows->fault)) return false;
    const uint8_t *cells = memcpy(scratch->bytes, parsed.numbers + start * parsed.width, size);
    if (range_count(&layout->heaps) == 1)
        pick_ranges(&rows->tiles.parsed, first, cells, (struct range[]){range_at(&layout->heaps, 0)}, 1);
    else
        pick_ranges(&rows->tiles.parsed, first, cells, ITEMS(const struct range, layout->heaps.ranges),
                    range_count(&layout->heaps));
    return true;
}

/* The end of the whole lines that fit in a tile, or else of the one line. */
static size_t end_of_lines(struct view text, size_t at) {
    if (text.size - at <= TILE_BYTES) return text.size;
    size_t end = at + line_start(view_between(text, at, text.size), TILE_BYTES - 1);
    return next_line(text, end > at ? end - 1 : at + TILE_BYTES - 1);
}

enum plain_result read_plain_rows(struct rows *rows, struct buffer *scratch, size_t *at) {
    const struct row_layout *layout = rows->layout;
    if (range_count(&layout->kept) || layout->has_row_names) return PLAIN_ODD;
    struct parsed *parsed = &rows->tiles.parsed, before = *parsed;
    size_t done = *at, end = end_of_lines(rows->text, done);
    enum plain_result result = tiles_parse(&rows->tiles, &done, end);
    bool has_open_row = result == PLAIN_DONE && parsed->count != parsed->row_starts[parsed->rows];
    if (result == PLAIN_FAILED || (has_open_row && !tiles_end_row(&rows->tiles))) return PLAIN_FAILED;
    uint64_t lines = parsed->lines - before.lines + !is_line_break(rows->text.bytes[end - 1]),
             empty_rows = lines - (parsed->rows - before.rows);
    /* Of rows that are even, the last stands for all. In a file of moves, a line of empty cells is a move
     * that was not made. */
    bool takes_all = takes_every_column(layout);
    size_t first =
        result == PLAIN_DONE && takes_all && parsed->rows && are_even(rows) ? parsed->rows - 1 : before.rows;
    if (result == PLAIN_ODD || (empty_rows && !range_count(&layout->heaps)) ||
        !have_good_lengths(layout, parsed, first)) {
        parsed->count = before.count;
        parsed->rows = before.rows;
        parsed->lines = before.lines;
        rows->compared = smaller(rows->compared, before.rows);
        return PLAIN_ODD;
    }
    rows->chunk->skipped.empty_rows += empty_rows;
    *at = end;
    return takes_all || pick_columns(rows, scratch, before.rows) ? PLAIN_DONE : PLAIN_FAILED;
}
