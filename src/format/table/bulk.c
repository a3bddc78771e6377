/* The two fast paths to a table's rows. Lines that are nothing but numbers and separators go straight to the
 * parser, a tile at a time. Tables with text, quotes, padding or comments are gathered, a window at a time:
 *
 *     the text           7,"a, b",12,3.0\n8,c,5,"6"\n      with the heaps in columns 3 and 4
 *     split_cells()      finds where each cell starts
 *     gathering          12,3.0$5,"6"$                      copies the chosen cells; $ ends a row
 *     isolate_numbers()  12 3   5  6                        checks them, and counts each row's
 *     parse()            12, 3, 5, 6
 */
#include "base/decimal.h"
#include "format/table/window.h"

enum {
    PLAIN_PAUSE = 16,   /* windows to gather before the plain path is tried again */
    SLOW_STRETCH = 512, /* bytes that the slow path keeps, since odd records come in groups */
};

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

/* Leaves only the heaps of the rows from `first` on, and adds their moves to the chunk's. */
static bool pick_columns(struct rows *rows, struct buffer *scratch, size_t first) {
    const struct row_layout layout = *rows->layout;
    struct chunk *chunk = chunk_of(rows);
    struct parsed *parsed = &rows->tiles.parsed;
    const unsigned width = parsed->width;
    uint32_t *starts = parsed->row_starts + first, start = starts[0], picked = start;
    uint8_t *heaps = parsed->numbers;
    size_t count = parsed->rows - first, size = (parsed->count - start) * width;
    if (!buffer_resize(scratch, size + COPY_SPILL, &chunk->fault) || !reserve_moves(rows, 0)) return false;
    const uint8_t *cells = memcpy(scratch->bytes, heaps + (size_t)start * width, size);
    uint64_t *moves = ITEMS(uint64_t, chunk->moves) + first * layout.moves.count;
    for (size_t row = 0; row < count; row++) {
        size_t length = starts[row + 1] - start;
        for (size_t index = 0; index < range_count(&layout.heaps); index++) {
            struct range range = range_at(&layout.heaps, index);
            size_t some = smaller(range.high, length - 1) + 1 - range.low;
            copy_in_steps(heaps + (size_t)picked * width,
                          (struct view){cells + range.low * width, some * width}, SHORT_STEP);
            picked += (uint32_t)some;
        }
        for (size_t side = 0; side < layout.moves.count; side++)
            *moves++ = load_number(cells, width, layout.moves.items[side]);
        cells += length * width;
        start = starts[row + 1];
        starts[row + 1] = picked;
    }
    parsed->count = picked;
    return true;
}

/* The end of the whole lines that fit in a tile, or else of the one line. */
static size_t end_of_lines(struct view text, size_t at) {
    if (text.size - at <= TILE_BYTES) return text.size;
    size_t end = at + line_start(view_between(text, at, text.size), TILE_BYTES - 1);
    return next_line(text, end > at ? end - 1 : at + TILE_BYTES - 1);
}

/* Takes about a tile of whole lines from `*at` on, or none of them. */
static enum plain_result read_plain_rows(struct rows *rows, struct buffer *scratch, size_t *at) {
    if (range_count(&rows->layout->kept) || rows->layout->has_row_names) return PLAIN_ODD;
    struct parsed *parsed = &rows->tiles.parsed, before = *parsed;
    size_t done = *at, end = end_of_lines(rows->text, done);
    enum plain_result result = tiles_parse(&rows->tiles, &done, end);
    uint64_t empty_rows = (parsed->lines - before.lines) - (parsed->rows - before.rows);
    empty_rows +=
        !is_line_break(rows->text.bytes[end - 1]) && parsed->count == parsed->row_starts[parsed->rows];
    if (result == PLAIN_DONE && parsed->count != parsed->row_starts[parsed->rows] &&
        !tiles_end_row(&rows->tiles))
        result = PLAIN_FAILED;
    /* In a file of moves, a line of empty cells is a move that was not made. */
    if (result == PLAIN_DONE && empty_rows && !range_count(&rows->layout->heaps)) result = PLAIN_ODD;
    if (result == PLAIN_DONE && !have_good_lengths(rows->layout, parsed, before.rows)) result = PLAIN_ODD;
    if (result == PLAIN_DONE && !takes_every_column(rows->layout) &&
        !pick_columns(rows, scratch, before.rows))
        result = PLAIN_FAILED;
    if (result == PLAIN_DONE) {
        chunk_of(rows)->skipped.empty_rows += empty_rows;
        *at = end;
        return PLAIN_DONE;
    }
    parsed->count = before.count;
    parsed->rows = before.rows;
    parsed->lines = before.lines;
    return result;
}

/* Each step of gathering takes the rows that the step before it left. It may leave fewer, since it stops at a
 * row that is for the slow path. */
struct gathering {
    struct rows *rows;
    const struct window *window;
    struct window_row *found;
    size_t count;
    uint8_t *text; /* the chosen cells, with TILE_MARGIN on each side */
    struct number_style style;
};

/* Copies the ranges' cells with the separator after each range. A row may end inside the last range. */
SPECIALISED uint8_t *copy_ranges(uint8_t *target, const uint8_t *text, struct window_row row,
                                 const struct range *ranges, size_t count, uint8_t separator) {
    for (size_t index = 0; index < count; index++) {
        size_t last = smaller(ranges[index].high, row.cells - 1);
        target = copy_in_steps(target, cells_of(text, row, ranges[index].low, last), COPY_SPILL);
        *target++ = separator;
    }
    return target;
}

SPECIALISED void gather_cells(const struct gathering *gathering, const struct range *ranges, size_t count) {
    const uint8_t *text = gathering->window->text.bytes, separator = gathering->window->separator;
    uint8_t *start = gathering->text, *end = start;
    for (struct window_row *row = gathering->found, *stop = row + gathering->count; row < stop; row++) {
        end = copy_ranges(end, text, *row, ranges, count, separator) + (count == 0);
        end[-1] = ROW_END;
        row->gathered_end = (uint32_t)(end - start);
    }
}

SPECIALISED struct view without_padding(struct view text) {
    while (text.size && is_padding(text.bytes[0])) text = view_between(text, 1, text.size);
    while (text.size && is_padding(text.bytes[text.size - 1])) text.size--;
    return text;
}

SPECIALISED bool peel(struct view *text, uint8_t opening, uint8_t closing) {
    bool is_wrapped = text->size >= 2 && text->bytes[0] == opening && text->bytes[text->size - 1] == closing;
    if (is_wrapped) *text = view_between(*text, 1, text->size - 1);
    return is_wrapped;
}

/* The lists must all have brackets, or none, since a comma means another thing inside them. */
static void gather_lists(struct gathering *gathering) {
    const struct row_layout *layout = gathering->rows->layout;
    const uint8_t *text = gathering->window->text.bytes;
    const uint64_t column = range_at(&layout->heaps, 0).low;
    const bool may_be_bare = layout->is_single;
    bool first_has_brackets = false;
    uint8_t *start = gathering->text, *end = start;
    struct window_row *row = gathering->found, *stop = row + gathering->count;
    for (; row < stop; row++) {
        struct view list = cells_of(text, *row, column, column);
        bool is_quoted = true, has_brackets = true;
        /* pandas writes a list as "[1, 2]", which one look at each end shows. */
        if (list.size >= 4 && memcmp(list.bytes, "\"[", 2) == 0 &&
            memcmp(list.bytes + list.size - 2, "]\"", 2) == 0) {
            list = view_between(list, 2, list.size - 2);
        } else {
            list = without_padding(list);
            is_quoted = peel(&list, '"', '"');
            has_brackets = peel(&list, '[', ']') || peel(&list, '(', ')');
        }
        if (end == start) first_has_brackets = has_brackets;
        if ((list.size && has_brackets != first_has_brackets) || !(has_brackets || is_quoted || may_be_bare))
            break;
        end = copy_in_steps(end, list, COPY_SPILL);
        *end++ = ROW_END;
        row->gathered_end = (uint32_t)(end - start);
    }
    gathering->count = (size_t)(row - gathering->found);
    gathering->style = (struct number_style){first_has_brackets ? ',' : ' ', true,
                                             gathering->style.comma_is_point && !first_has_brackets};
}

/* Up to eight digits are read with no branch that depends on how many they are. */
SPECIALISED bool read_gathered_move(struct view cell, const struct row_layout *layout, size_t side,
                                    uint64_t *number) {
    if (cell.size - 1 < sizeof *number) {
        uint64_t digits = (load_number(cell.bytes, sizeof *number, 0) ^ ASCII_ZEROS)
                          << 8 * (sizeof *number - cell.size);
        *number = value_of_digits(digits);
        if (!non_digits(digits)) return true;
    }
    struct error ignored;
    *number = side ? 0 : NO_MOVE;
    if (cell.size == 0 || view_equals(cell, "-", 1) || view_equals(cell, "-1", 2)) return true;
    cell = without_padding(cell);
    peel(&cell, '"', '"');
    return read_move_cell(trim_blanks(cell), rule_of(layout), name_in_move(layout, side), 0, number,
                          &ignored);
}

static bool gather_moves(struct gathering *gathering) {
    const struct row_layout *layout = gathering->rows->layout;
    const uint8_t *text = gathering->window->text.bytes;
    uint64_t *moves = reserve_moves(gathering->rows, gathering->count);
    for (size_t side = 0, length = layout->moves.count; moves && side < length; side++) {
        size_t row = 0, count = gathering->count, column = layout->moves.items[side];
        while (row < count && read_gathered_move(cells_of(text, gathering->found[row], column, column),
                                                 layout, side, &moves[row * length + side]))
            row++;
        gathering->count = row;
    }
    return moves != NULL;
}

static size_t gathered_size(const struct gathering *gathering) {
    size_t size = gathering->count ? gathering->found[gathering->count - 1].gathered_end : 0;
    memset(gathering->text + size, ' ', TILE_MARGIN);
    return size;
}

static bool convert_gathered(struct gathering *gathering) {
    struct tiles *tiles = &gathering->rows->tiles;
    struct parsed *parsed = &tiles->parsed;
    struct chunk *chunk = tiles->chunk;
    size_t before = parsed->count;
    if (!buffer_resize(&chunk->starts, (parsed->rows + 1 + gathering->count + CELL_MARGIN) * sizeof(uint32_t),
                       &chunk->fault))
        return false;
    parsed->row_starts = ITEMS(uint32_t, chunk->starts);
    struct isolated isolated = {parsed->row_starts + parsed->rows + 1, (uint32_t)before, false};
    gathering->count = tiles->kernel->isolate_numbers(gathering->text, gathered_size(gathering),
                                                      gathering->style, &isolated);

    enum plain_result result =
        tiles_parse_numbers(tiles, (struct view){gathering->text, gathered_size(gathering)});
    bool may_be_inexact =
        result == PLAIN_DONE && isolated.has_point && parsed->width == sizeof(uint64_t) &&
        tiles->kernel->or_span(span_slice(tiles_span(tiles), before, parsed->count - before)) >= FLOAT_LIMIT;
    if (result != PLAIN_DONE || may_be_inexact) {
        parsed->count = before;
        gathering->count = 0;
    }
    parsed->rows += gathering->count;
    return result != PLAIN_FAILED;
}

/* Kept cells must be as RFC 4180 has them. If they are already, neighbours stay where they lie, and others
 * are copied a range at a time. If not, the slow path respells them. */
static bool gather_kept(const struct gathering *gathering) {
    const struct window *window = gathering->window;
    const struct column_list *kept = &gathering->rows->layout->kept;
    struct chunk *chunk = chunk_of(gathering->rows);
    const uint8_t *text = window->text.bytes;
    const struct range bounds = column_bounds(kept), *ranges = ITEMS(const struct range, kept->ranges);
    const bool is_regular =
        window->separator == kept_separator(gathering->rows->layout) && !window->index.has_padded_quote;
    const bool can_stay = range_count(kept) == 1 && text != window->tail.bytes;
    if (!buffer_reserve(&chunk->kept_rows, gathering->count * sizeof(struct kept_row), &chunk->fault))
        return false;
    struct kept_row *places = (struct kept_row *)(void *)buffer_end(&chunk->kept_rows);
    chunk->kept_rows.size += gathering->count * sizeof *places;
    for (const struct window_row *row = gathering->found, *stop = row + gathering->count; row < stop;
         row++, places++) {
        size_t start = chunk->kept.size;
        if (!is_regular || bounds.high >= row->cells) {
            size_t at = window->origin + row->starts[0];
            if (!split_record(gathering->rows, &at) || !keep_cells(gathering->rows, places)) return false;
        } else if (can_stay) {
            *places = (struct kept_row){(uint32_t)window->origin + row->starts[bounds.low],
                                        (uint32_t)cells_of(text, *row, bounds.low, bounds.high).size, false};
        } else {
            if (!buffer_reserve(&chunk->kept, row->end - row->starts[0] + 1 + COPY_SPILL, &chunk->fault))
                return false;
            buffer_commit(&chunk->kept, copy_ranges(buffer_end(&chunk->kept), text, *row, ranges,
                                                    range_count(kept), window->separator));
            *places = (struct kept_row){(uint32_t)start, (uint32_t)(chunk->kept.size - start - 1), true};
        }
    }
    return true;
}

static enum plain_result gather_rows(struct rows *rows, struct window *window, struct buffer *scratch,
                                     size_t *at) {
    const struct row_layout *layout = rows->layout;
    if (layout->syntax.has_wide_commas && layout->syntax.has_free_text) return PLAIN_ODD;
    bool has_lone_lists = layout->opens_with_list && layout->syntax.separator == ' ';
    uint8_t separator = has_lone_lists ? NO_SEPARATOR : layout->syntax.separator;
    if (!window_open(window, rows, *at, separator) ||
        !buffer_resize(scratch, TILE_MARGIN + window->text.size + TILE_MARGIN, &chunk_of(rows)->fault))
        return PLAIN_FAILED;
    memset(scratch->bytes, ' ', TILE_MARGIN);
    struct gathering gathering = {rows, window, ITEMS(struct window_row, window->rows), window->row_count,
                                  .text = scratch->bytes + TILE_MARGIN};
    gathering.style = (struct number_style){separator, false, spelling_between(separator) != SPELLING_FLOAT};
    if (layout->is_single || has_lone_lists)
        gather_lists(&gathering);
    else if (range_count(&layout->heaps) == 1)
        gather_cells(&gathering, (struct range[]){range_at(&layout->heaps, 0)}, 1);
    else
        gather_cells(&gathering, ITEMS(const struct range, layout->heaps.ranges),
                     range_count(&layout->heaps));
    if (!gather_moves(&gathering) || !convert_gathered(&gathering) ||
        (range_count(&layout->kept) && !gather_kept(&gathering)))
        return PLAIN_FAILED;
    return window_close(window, rows, gathering.count, at);
}

bool read_rows(struct rows *rows, size_t at) {
    struct window window = {0};
    struct buffer scratch = {0};
    enum plain_result result = PLAIN_DONE;
    rows->tiles.parsed.lines = count_lines(view_between(rows->text, 0, at));
    for (size_t pause = 0; at < rows->text.size && result != PLAIN_FAILED;) {
        if (pause == 0 && (result = read_plain_rows(rows, &scratch, &at)) != PLAIN_ODD) continue;
        pause = pause ? pause - 1 : PLAIN_PAUSE;
        result = gather_rows(rows, &window, &scratch, &at);
        size_t start = at;
        while (result == PLAIN_ODD && at < smaller(start + SLOW_STRETCH, rows->text.size))
            if (!read_record(rows, &at)) result = PLAIN_FAILED;
        rows->tiles.parsed.lines += count_lines(view_between(rows->text, start, at));
    }
    window_free(&window);
    buffer_free(&scratch);
    return result != PLAIN_FAILED;
}
