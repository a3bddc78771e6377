/* Reading rows, CSV and TSV. The records at the top settle the layout. Each chunk is then cut after a whole
 * record, and its rows are read as row.h says. */
#include "base/platform.h"
#include "format/table/row.h"

struct rows_state {
    struct top top;           /* belongs to the cut */
    bool is_in_line;          /* belongs to the cut: the last chunk ended inside a line */
    struct row_layout layout; /* is set once */
    uint64_t open_heaps;      /* belongs to the stitch: the heaps of that line so far */
};

static bool is_complete(const struct cell_walk *walk) {
    return !walk->is_unsure && has_line_break_at(walk->text, walk->at);
}

/* Finds the start of a record near `end`, so that the tokeniser need not read the chunk from `start`. It
 * gives `start` if it finds none, and `end` if there is no quote at all.
 *
 * An odd run of quotes that follows a plain character either closes a cell or is text in one with no quotes,
 * wherever the records start. So the tokeniser can go on from just after it. */
static size_t find_late_record(const struct row_layout *layout, struct view text, size_t start, size_t end) {
    enum { MOST_QUOTES = 256, MOST_WALKS = 4 };
    for (unsigned quotes = 0, walks = 0; quotes < MOST_QUOTES && walks < MOST_WALKS; quotes++) {
        const uint8_t *last = find_last_byte(text.bytes + start, '"', end - start);
        if (!last) return quotes ? start : end;
        struct cell_walk walk = walk_row(layout, text, (size_t)(last + 1 - text.bytes));
        for (end = walk.at; end > start && text.bytes[end - 1] == '"';) end--;
        if (end == start || (walk.at - end) % 2 == 0 || strchr(",;\r\n", text.bytes[end - 1]) ||
            blank_size_before(text, end) || (end >= 3 && wide_comma_size(text, end - 3)))
            continue;
        size_t line = larger(start, line_start(text, end));
        bool may_be_comment = memchr(text.bytes + line, '#', end - line); /* in which no quote counts */
        end = line;
        if (may_be_comment) continue;
        finish_cell(&walk);
        skip_cells(&walk);
        if (is_complete(&walk)) return next_line(text, walk.at);
        walks++; /* the quote was in the last record, whose start it does not show */
    }
    return start;
}

/* The start of the last record that may not be complete. `start` is that of the first. This runs in order, so
 * it reads as little as it can: only records with a quote are tokenised. */
static size_t cut_after_records(const struct row_layout *layout, struct view text, size_t start) {
    /* A CR at the very end may be half of a CRLF. */
    size_t end =
        larger(start, line_start(text, text.size - (text.size && text.bytes[text.size - 1] == '\r')));
    size_t at = layout->syntax.has_long_quotes ? find_late_record(layout, text, start, end) : end;
    for (const uint8_t *quote; at < end && (quote = memchr(text.bytes + at, '"', end - at));) {
        at = larger(at, line_start(text, (size_t)(quote - text.bytes)));
        struct cell_walk walk = walk_row(layout, text, at);
        if (is_comment(layout, text, at, &walk.is_unsure))
            walk.at = line_end(text, at);
        else
            skip_cells(&walk);
        if (!is_complete(&walk)) return at;
        at = next_line(text, walk.at);
    }
    return larger(at, end);
}

/* In a comment, a quoted cell or a list, a separator parts no cells. */
static bool has_only_bare_cells(struct view text) {
    for (const char *opening = "#\"[("; *opening; opening++)
        if (has_byte(text, (uint8_t)*opening)) return false;
    return true;
}

/* The start of the last number of a line that fills the chunk, if the line can be read in fragments; else
 * `start`. The first `seen` bytes were found to have no such place. */
static size_t cut_inside_line(const struct row_layout *layout, struct view text, size_t start, size_t seen) {
    uint8_t separator = layout->syntax.separator;
    if (!layout->may_be_lists || layout->syntax.has_long_quotes || range_count(&layout->kept) ||
        start == text.size || !is_digit(text.bytes[start]))
        return start;
    for (size_t cut = text.size - 1; cut > start && cut >= seen; cut--) {
        if (!is_digit(text.bytes[cut]) || is_digit(text.bytes[cut - 1])) continue;
        size_t before = cut, separators = 0;
        for (; text.bytes[before - 1] == ' ' || text.bytes[before - 1] == separator; before--)
            separators += text.bytes[before - 1] == separator;
        if (is_digit(text.bytes[before - 1]) && (separators == 1 || (separators && separator == ' ')))
            return has_only_bare_cells(view_between(text, start, cut)) ? cut : start;
    }
    return start;
}

static size_t cut(struct reader *reader, struct chunk *chunk) {
    struct rows_state *state = reader->own;
    struct rows *rows = ITEMS(struct rows, chunk->own);
    struct view text = {chunk->bytes, chunk->size};
    if (!state->top.is_done) {
        read_top(&state->top, chunk, &state->layout);
        rows->start = state->top.at;
    }
    size_t end = state->top.is_done ? text.size : 0;
    if (end && !chunk->is_last &&
        (end = cut_after_records(&state->layout, text, rows->start)) == rows->start) {
        end = cut_inside_line(&state->layout, text, rows->start, chunk->seen);
        rows->ends_in_line = end > rows->start;
    }
    if (end) {
        rows->layout = &state->layout;
        rows->starts_in_line = state->is_in_line;
        state->is_in_line = rows->ends_in_line;
    }
    if (chunk->fault.kind == ERROR_NONE && text.size - end > LONGEST_LINE)
        fail_at_byte(
            &chunk->fault, larger(end, rows->start),
            "this row is longer than the limit of %d MiB, or has a quote that is never closed; only plain "
            "numbers with no header or comment may go on longer",
            LONGEST_LINE >> 20);
    return end;
}

static bool begin_rows(struct rows *rows, struct chunk *chunk) {
    uint8_t separator = rows->layout->syntax.separator;
    rows->text = (struct view){chunk->bytes, chunk->size};
    while (rows->ends_in_line && !is_digit(chunk->bytes[rows->text.size - 1])) rows->text.size--;
    rows->chunk = chunk;
    rows->fault = &chunk->fault;
    return tiles_begin(&rows->tiles, chunk, separator == NO_SEPARATOR ? ' ' : separator, true);
}

static bool decode(struct chunk *chunk) {
    struct rows *rows = ITEMS(struct rows, chunk->own);
    const struct parsed *parsed = &rows->tiles.parsed;
    if (!rows->layout) return true;
    bool is_read = begin_rows(rows, chunk) && read_rows(rows);
    if (chunk->kept.size && !buffer_reserve(&chunk->kept, KEPT_MARGIN, &chunk->fault)) return false;
    if (!is_read && chunk->fault.kind != ERROR_INPUT) return false;
    rows->batch = (struct batch){parsed->numbers, parsed->width, .count = parsed->rows};
    /* Rows of one length are reduced faster without their starts. */
    if (parsed->rows && are_even(rows))
        rows->batch.length = parsed->row_starts[1];
    else
        rows->batch.starts = parsed->row_starts;
    rows->kept = (struct kept_cells){chunk->bytes, chunk->kept.bytes,
                                     ITEMS(struct kept_row, chunk->kept_rows), kept_separator(rows->layout)};
    chunk->extent.line = parsed->lines;
    return is_read;
}

static bool stitch(struct reader *reader, struct chunk *chunk) {
    struct rows_state *state = reader->own;
    const struct rows *rows = ITEMS(const struct rows, chunk->own);
    if (rows->batch.count == 0) return true;
    size_t fragments = rows->starts_in_line || rows->ends_in_line;
    if (fragments) {
        struct span heaps = batch_position(&rows->batch, 0);
        uint64_t before = state->open_heaps, length = rows->ends_in_line ? UNKNOWN : before + heaps.length;
        state->open_heaps = rows->ends_in_line ? before + heaps.length : 0;
        if (!add_part(&chunk->parts, fragment_part(heaps, before, length, 0), &chunk->fault)) return false;
    }
    struct part part =
        whole_part(batch_slice(&rows->batch, fragments, rows->batch.count - fragments), fragments);
    if (range_count(&state->layout.kept)) part.kept = &rows->kept;
    part.moves.count = state->layout.moves.count;
    for (size_t side = 0; side < part.moves.count; side++)
        part.moves.items[side] = (struct given_column){chunk->moves[side].bytes, 8, {'u', 8, false}};
    return add_part(&chunk->parts, part, &chunk->fault);
}

/* The slow path reads the chunk again, as far as the position. */
static size_t locate(const struct chunk *chunk, const struct part *part, size_t position) {
    struct chunk scratch = {chunk->bytes, .size = chunk->size, .reader = chunk->reader};
    struct rows rows = *ITEMS(const struct rows, chunk->own);
    size_t at = rows.start, start = at;
    bool is_going = begin_rows(&rows, &scratch);
    while (is_going && at < rows.text.size && rows.tiles.parsed.rows <= part->origin + position) {
        start = at;
        is_going = read_record(&rows, &at);
    }
    chunk_free(&scratch);
    return start;
}

static void destroy(void *state) {
    struct row_layout *layout = &((struct rows_state *)state)->layout;
    column_list_free(&layout->heaps);
    column_list_free(&layout->kept);
    buffer_free(&layout->header);
}

const struct reader_type table_reader = {
    sizeof(struct rows_state), sizeof(struct rows), cut, decode, stitch, locate, .destroy = destroy};
