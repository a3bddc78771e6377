/* The fast path for tables with text, quotes, padding or comments, and the choice among the paths. The text
 * is taken in windows of some thousands of bytes:
 *
 *     the text           7,"a, b",12,3.0\n8,c,5,"6"\n      with the heaps in columns 3 and 4
 *     split_cells()      finds where each cell starts
 *     gathering          12,3.0$5,"6"$                      copies the chosen cells; $ ends a row
 *     isolate_numbers()  12 3   5  6                        checks them, and counts each row's
 *     parse()            12, 3, 5, 6
 */
#include "format/table/row.h"

enum {
    FIRST_WINDOW = 8 << 10, /* with its index and its copy, it stays in the first-level cache */
    LARGEST_WINDOW = 2 << 20,
    PLAIN_PAUSE = 16,   /* windows to gather before the plain path is tried again */
    SLOW_STRETCH = 512, /* bytes that the slow path keeps, since odd records come in groups */
};

struct window_row {
    const uint32_t *starts;    /* of its cells */
    uint32_t cells, end;       /* without its line break or comment */
    uint32_t record, comments; /* how many of the window's records come before it, and are comments */
    uint32_t gathered_end;     /* where its cells end in the gathered text */
};

struct window {
    struct rows *rows;
    size_t size; /* that it aims at; it grows until it holds several records */
    struct buffer places, tail, row_room, scratch;
    struct number_style style;

    size_t origin;    /* in the chunk */
    struct view text; /* with CELL_MARGIN after it */
    uint8_t separator;
    struct cell_index index;
    uint8_t *gathered; /* the chosen cells, with TILE_MARGIN on each side */

    /* The rows up to the first record that is for the slow path; one more item stands for that record. Each
     * step takes the rows that the step before it left, and lowers the count if it meets such a record. */
    struct window_row *found;
    size_t count;
};

static bool is_padding(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

/* The text of some neighbouring cells, with their quotes and padding. */
SPECIALISED struct view cells_of(const uint8_t *text, struct window_row row, size_t first, size_t last) {
    return (struct view){text + row.starts[first],
                         smaller(row.starts[last + 1] - 1, row.end) - row.starts[first]};
}

/* The last of a chunk's text is copied, since it has no margin and may have no line break. */
static bool split_text(struct window *window) {
    struct error *fault = window->rows->fault;
    struct view rest = view_between(window->rows->text, window->origin, window->rows->text.size);
    window->text = (struct view){rest.bytes, window->size};
    if (rest.size < window->size + CELL_MARGIN) {
        if (!buffer_resize(&window->tail, rest.size + 1 + CELL_MARGIN, fault)) return false;
        memcpy(window->tail.bytes, rest.bytes, rest.size);
        memset(window->tail.bytes + rest.size, '\n', 1 + CELL_MARGIN);
        window->text = (struct view){window->tail.bytes, rest.size + (rest.bytes[rest.size - 1] != '\n')};
    }
    size_t places = window->text.size + CELL_MARGIN;
    if (!buffer_resize(&window->places, 2 * places * sizeof(uint32_t), fault)) return false;
    window->index.cell_starts = ITEMS(uint32_t, window->places);
    window->index.record_starts = window->index.cell_starts + places;
    window->rows->chunk->reader->kernel->split_cells(window->text, window->separator, &window->index);
    return buffer_resize(&window->row_room, (window->index.records + 1) * sizeof *window->found, fault) &&
           buffer_resize(&window->scratch, TILE_MARGIN + window->text.size + TILE_MARGIN, fault);
}

/* Whether the first byte shows that the record is no comment, and is not empty. */
SPECIALISED bool opens_plainly(const uint8_t *record) {
    uint8_t first = record[record[0] == '"'];
    return first >= '0' && first < 0x80 && first != ';';
}

enum sighting { FOUND_ROW, FOUND_EMPTY, FOUND_COMMENT, FOUND_ODD };

static enum sighting look_at_hash_line(const struct window *window, struct window_row row) {
    const struct row_layout *layout = window->rows->layout;
    uint64_t chosen = layout->syntax.has_free_text ? column_bounds(&layout->heaps).low : 0;
    /* If the chosen cells turn out not to be numbers, isolate_numbers() sends it to the slow path. */
    if (chosen && chosen < row.cells && window->text.bytes[row.starts[0]] == '#' &&
        is_digit(window->text.bytes[row.starts[chosen]]))
        return FOUND_ROW;
    return !window->index.has_quoted_break &&
                   is_comment(layout, window->rows->text, window->origin + row.starts[0], NULL)
               ? FOUND_COMMENT
               : FOUND_ODD;
}

/* Judges a record by its first byte that is no separator, quote or padding. */
static enum sighting look_at_start(const struct window *window, struct window_row row) {
    const uint8_t *text = window->text.bytes;
    size_t at = row.starts[0];
    while (at < row.end && is_padding(text[at])) at++;
    if (text[at] == '#') return look_at_hash_line(window, row);
    bool has_quote = false;
    for (; at < row.end && (is_padding(text[at]) || text[at] == '"' || text[at] == window->separator); at++)
        has_quote |= text[at] == '"';
    if (at < row.end) return text[at] == '#' || blank_size(window->text, at) ? FOUND_ODD : FOUND_ROW;
    if (has_quote) return window->rows->layout->width == 1 && row.cells == 1 ? FOUND_ROW : FOUND_ODD;
    return range_count(&window->rows->layout->heaps) ? FOUND_EMPTY : FOUND_ODD;
}

/* Shortens a row to the cells that count: those before a comment and the table's last column, which only bare
 * separators may follow. `hash` is the first # from the row's start on. False is for the slow path. */
SPECIALISED bool trim_row(const struct window *window, struct window_row *row, size_t hash, size_t width) {
    const uint8_t *text = window->text.bytes;
    if (UNLIKELY(hash < row->end)) {
        if (hash == row->starts[0] || !is_padding(text[hash - 1]) || window->index.has_quoted_break ||
            !opens_comment(window->text, hash))
            return false;
        while (row->starts[row->cells - 1] > hash) row->cells--;
        row->end = (uint32_t)hash;
    }
    if (window->separator == ' ') row->cells -= is_padding(text[row->end - 1]);
    if (row->cells <= width) return true;
    bool fits = row->end - row->starts[width] == row->cells - width - 1;
    row->cells = (uint32_t)width;
    return fits;
}

static size_t find_hash(const struct window *window, size_t at) {
    const uint8_t *hash = memchr(window->text.bytes + at, '#', window->text.size - at);
    return hash ? (size_t)(hash - window->text.bytes) : SIZE_MAX;
}

/* Returns how many rows there are. */
static size_t find_rows(const struct window *restrict window, struct window_row *restrict first) {
    /* Copies can stay in registers, whatever the loop stores. */
    const struct row_layout layout = *window->rows->layout;
    const size_t width = layout.width ? layout.width : SIZE_MAX;
    const struct cell_index index = window->index;
    const struct view text = window->text;
    struct window_row *next = first;
    size_t hash = layout.syntax.has_free_text ? SIZE_MAX : find_hash(window, 0);
    uint32_t record = 0, comments = 0;
    uint32_t usual_cells = 0; /* of the last row, unless each row needs a close look */
    const uint8_t header_start = layout.header.size ? layout.header.bytes[0] : 0;
    for (; record < index.records; record++) {
        const uint32_t *starts = index.cell_starts + index.record_starts[record];
        uint32_t cells = index.record_starts[record + 1] - index.record_starts[record],
                 end = starts[cells] - 1;
        end -= end > starts[0] && text.bytes[end - 1] == '\r';
        struct window_row row = {starts, cells, end, record, comments, 0};
        if (opens_plainly(text.bytes + starts[0])) {
            /* Most rows pass this one test, which implies all those below. */
            if (!UNLIKELY(cells != usual_cells || hash < end ||
                          (text.bytes[starts[0]] == header_start && end - starts[0] == layout.header.size))) {
                *next++ = row;
                continue;
            }
        } else {
            enum sighting found = look_at_start(window, row);
            if (found == FOUND_ODD || (found != FOUND_ROW && has_only_named_actions(&layout))) break;
            comments += found == FOUND_COMMENT;
            if (found != FOUND_ROW) continue;
        }
        if (UNLIKELY(hash < starts[0])) hash = find_hash(window, starts[0]);
        if (repeats_header(&layout, view_between(text, starts[0], end)) ||
            (layout.has_row_names && text.bytes[starts[0]] != '"') || !trim_row(window, &row, hash, width) ||
            row.cells < layout.fewest_cells)
            break;
        *next++ = row;
        if (!layout.has_row_names && window->separator != ' ') usual_cells = row.cells;
    }
    *next = (struct window_row){.record = record, .comments = comments};
    return (size_t)(next - first);
}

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

SPECIALISED void gather_cells(const struct window *window, const struct range *ranges, size_t count) {
    const uint8_t *text = window->text.bytes, separator = window->separator;
    uint8_t *start = window->gathered, *end = start;
    for (struct window_row *row = window->found, *stop = row + window->count; row < stop; row++) {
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
static void gather_lists(struct window *window) {
    const struct row_layout *layout = window->rows->layout;
    const uint8_t *text = window->text.bytes;
    const uint64_t column = range_at(&layout->heaps, 0).low;
    const bool may_be_bare = layout->is_single;
    bool first_has_brackets = false;
    uint8_t *start = window->gathered, *end = start;
    struct window_row *row = window->found, *stop = row + window->count;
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
    window->count = (size_t)(row - window->found);
    window->style = (struct number_style){first_has_brackets ? ',' : ' ', true,
                                          window->style.comma_is_point && !first_has_brackets};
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
    return read_move_cell(trim_blanks(cell), layout->rule, name_in_move(layout, side), 0, number, &ignored);
}

static bool gather_moves(struct window *window) {
    const struct row_layout *layout = window->rows->layout;
    const uint8_t *text = window->text.bytes;
    for (size_t side = 0; side < layout->moves.count; side++) {
        size_t row = 0, count = window->count, column = layout->moves.items[side];
        uint64_t *numbers =
            reserve_rows(window->rows, &window->rows->chunk->moves[side], sizeof *numbers, count);
        if (!numbers) return false;
        while (row < count && read_gathered_move(cells_of(text, window->found[row], column, column), layout,
                                                 side, &numbers[row]))
            row++;
        window->count = row;
    }
    return true;
}

static size_t gathered_size(const struct window *window) {
    size_t size = window->count ? window->found[window->count - 1].gathered_end : 0;
    memset(window->gathered + size, ' ', TILE_MARGIN);
    return size;
}

static bool convert_gathered(struct window *window) {
    struct tiles *tiles = &window->rows->tiles;
    struct parsed *parsed = &tiles->parsed;
    struct chunk *chunk = tiles->chunk;
    size_t before = parsed->count;
    if (!buffer_resize(&chunk->starts, (parsed->rows + 1 + window->count + CELL_MARGIN) * sizeof(uint32_t),
                       &chunk->fault))
        return false;
    parsed->row_starts = ITEMS(uint32_t, chunk->starts);
    struct isolated isolated = {parsed->row_starts + parsed->rows + 1, (uint32_t)before, false};
    window->count = chunk->reader->kernel->isolate_numbers(window->gathered, gathered_size(window),
                                                           window->style, &isolated);

    enum plain_result result =
        tiles_parse_numbers(tiles, (struct view){window->gathered, gathered_size(window)});
    bool may_be_inexact = result == PLAIN_DONE && isolated.has_point && parsed->width == sizeof(uint64_t) &&
                          chunk->reader->kernel->or_span(
                              span_slice(tiles_span(tiles), before, parsed->count - before)) >= FLOAT_LIMIT;
    if (result != PLAIN_DONE || may_be_inexact) {
        parsed->count = before;
        window->count = 0;
    }
    return result != PLAIN_FAILED;
}

/* Kept cells must be as RFC 4180 has them. If they are already, neighbours stay where they lie, and others
 * are copied a range at a time. If not, the slow path respells them. */
static bool gather_kept(const struct window *window) {
    const struct column_list *kept = &window->rows->layout->kept;
    struct chunk *chunk = window->rows->chunk;
    const uint8_t *text = window->text.bytes;
    const struct range bounds = column_bounds(kept), *ranges = ITEMS(const struct range, kept->ranges);
    const bool is_regular =
        window->separator == kept_separator(window->rows->layout) && !window->index.has_padded_quote;
    const bool can_stay = range_count(kept) == 1 && text != window->tail.bytes;
    struct kept_row *places = reserve_rows(window->rows, &chunk->kept_rows, sizeof *places, window->count);
    if (!places) return false;
    for (const struct window_row *row = window->found, *stop = row + window->count; row < stop;
         row++, places++) {
        size_t start = chunk->kept.size;
        if (!is_regular || bounds.high >= row->cells) {
            size_t at = window->origin + row->starts[0];
            if (!split_record(window->rows, &at) || !keep_cells(window->rows, places)) return false;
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

/* Moves `*at` past the rows taken or skipped. PLAIN_ODD says that the next record is for the slow path. */
static enum plain_result close_window(struct window *window, size_t *at) {
    const struct cell_index *index = &window->index;
    struct rows *rows = window->rows;
    struct window_row next = window->found[window->count];
    rows->chunk->skipped.comments += next.comments;
    rows->chunk->skipped.empty_rows += next.record - window->count - next.comments;
    size_t size = index->cell_starts[index->record_starts[next.record]],
           end = smaller(*at + size, rows->text.size);
    bool has_line_a_record = !index->has_quoted_break && *at + size == end;
    rows->tiles.parsed.lines +=
        has_line_a_record ? next.record : count_lines(view_between(rows->text, *at, end));
    *at = end;
    if (next.record < index->records || index->is_irregular) return PLAIN_ODD;
    bool can_grow = window->size < LARGEST_WINDOW && window->text.bytes != window->tail.bytes;
    if (can_grow && size < window->size / 8 * 7) window->size *= 2;
    return next.record || can_grow ? PLAIN_DONE : PLAIN_ODD;
}

static enum plain_result gather_rows(struct window *window, size_t *at) {
    const struct row_layout *layout = window->rows->layout;
    if (layout->syntax.has_wide_commas && layout->syntax.has_free_text) return PLAIN_ODD;
    bool has_lone_lists = layout->opens_with_list && layout->syntax.separator == ' ';
    window->origin = *at;
    window->separator = has_lone_lists ? NO_SEPARATOR : layout->syntax.separator;
    window->style = (struct number_style){window->separator, false, layout->rule.spelling != SPELLING_FLOAT};
    if (!split_text(window)) return PLAIN_FAILED;
    window->gathered = (uint8_t *)memset(window->scratch.bytes, ' ', TILE_MARGIN) + TILE_MARGIN;
    window->found = ITEMS(struct window_row, window->row_room);
    window->count = find_rows(window, window->found);
    if (layout->is_single || has_lone_lists)
        gather_lists(window);
    else if (range_count(&layout->heaps) == 1)
        gather_cells(window, (struct range[]){range_at(&layout->heaps, 0)}, 1);
    else
        gather_cells(window, ITEMS(const struct range, layout->heaps.ranges), range_count(&layout->heaps));
    if (!gather_moves(window) || !convert_gathered(window) ||
        (range_count(&layout->kept) && !gather_kept(window)))
        return PLAIN_FAILED;
    window->rows->tiles.parsed.rows += window->count;
    return close_window(window, at);
}

bool read_rows(struct rows *rows) {
    struct window window = {rows, .size = FIRST_WINDOW};
    enum plain_result result = PLAIN_DONE;
    rows->tiles.parsed.lines = count_lines(view_between(rows->text, 0, rows->start));
    for (size_t at = rows->start, pause = 0; at < rows->text.size && result != PLAIN_FAILED;) {
        if (pause == 0 && (result = read_plain_rows(rows, &window.scratch, &at)) != PLAIN_ODD) continue;
        pause = pause ? pause - 1 : PLAIN_PAUSE;
        result = gather_rows(&window, &at);
        size_t start = at;
        while (result == PLAIN_ODD && at < smaller(start + SLOW_STRETCH, rows->text.size))
            if (!read_record(rows, &at)) result = PLAIN_FAILED;
        rows->tiles.parsed.lines += count_lines(view_between(rows->text, start, at));
    }
    FREE_BUFFERS(&window.places, &window.tail, &window.row_room, &window.scratch);
    return result != PLAIN_FAILED;
}
