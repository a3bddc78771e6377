/* Reading rows, CSV and TSV. The records at the top settle the layout. Each chunk is then cut after a whole
 * record, and its rows are read as row.h says. */
#include "base/limits.h"
#include "base/platform.h"
#include "format/table/heading.h"
#include "format/table/row.h"

struct rows_state {
    struct preamble preamble; /* belongs to the cut */
    bool is_in_line;          /* belongs to the cut: the last chunk ended inside a line */
    struct row_layout layout; /* is set once */
    uint64_t open_heaps;      /* belongs to the stitch: the heaps of that line so far */
};

struct rows_chunk {
    bool has_rows;
    size_t start; /* after the preamble */
    bool starts_in_line, ends_in_line;
    struct batch rows;
    struct kept_cells kept;
};

/* Text is a table if its first line that is not empty has a comma, a semicolon, or tabs between names. */
enum likeness probe_table(struct view start, bool is_whole) {
    struct view text = {start.bytes, smaller(start.size, PROBE_WINDOW)};
    size_t first = skip_white_space(text, 0), end = line_end(text, first);
    struct view line = view_between(text, first, end);
    if (memchr(line.bytes, ',', line.size) || memchr(line.bytes, ';', line.size) ||
        memmem(line.bytes, line.size, "，", strlen("，")))
        return LIKELY;
    if (end + 1 >= text.size && !is_whole && text.size < PROBE_WINDOW) return UNDECIDED;
    line = trim_blanks(line);
    size_t from = line_start(text, first);
    bool has_tab = line.size && memchr(text.bytes + from, '\t', first + line.size - from);
    return has_tab && kind_of_cell(line) == CELL_WORDS ? LIKELY : UNLIKE;
}

/* Finds a foothold: the place just after a quote that opens no cell, wherever the records start. Returns 0 if
 * there is none near the end.
 *
 * An odd run of quotes that follows a plain character either closes a cell or is text in one with no quotes.
 * So the tokeniser can start from there, and need not read the chunk from its start. */
static size_t find_foothold(struct view text, size_t start, size_t end) {
    enum { MOST_TRIES = 64 };
    for (unsigned tries = 0; tries < MOST_TRIES; tries++) {
        const uint8_t *last = find_last_byte(text.bytes + start, '"', end - start);
        if (!last) return 0;
        size_t after = (size_t)(last + 1 - text.bytes);
        for (end = after; end > start && text.bytes[end - 1] == '"';) end--;
        if (end == start || (after - end) % 2 == 0 || strchr(",;\r\n", text.bytes[end - 1]) ||
            blank_size_before(text, end) || (end >= 3 && wide_comma_size(text, end - 3)))
            continue;
        size_t line = larger(start, line_start(text, end));
        /* In a comment, no quote counts. */
        if (!memchr(text.bytes + line, '#', end - line)) return after;
        end = line;
    }
    return 0;
}

static bool is_complete(const struct cell_walk *walk) {
    return !walk->is_unsure &&
           walk->at + (walk->at < walk->text.size && walk->text.bytes[walk->at] == '\r') < walk->text.size;
}

/* Walks to the start of the first record that is not complete, or to `end`, which starts the last line. Only
 * records with a quote need to be tokenised. */
static size_t walk_records(const struct row_layout *layout, struct view text, size_t at, size_t end) {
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

/* The start of the last record that may not be complete. `start` is that of the first. This runs in order, so
 * it reads as little as it can. */
static size_t cut_after_records(const struct row_layout *layout, struct view text, size_t start) {
    /* A CR at the very end may be half of a CRLF. */
    size_t end =
        larger(start, line_start(text, text.size - (text.size && text.bytes[text.size - 1] == '\r')));
    const uint8_t *last =
        layout->syntax.has_long_quotes ? find_last_byte(text.bytes + start, '"', end - start) : NULL;
    if (!last) return end;
    /* The first foothold may be in the last record, whose start it does not show. */
    size_t before = (size_t)(last + 1 - text.bytes);
    for (unsigned tries = 0; tries < 4 && (before = find_foothold(text, start, before)); tries++) {
        struct cell_walk walk = walk_row(layout, text, before);
        skip_rest_of_record(&walk);
        if (is_complete(&walk)) return walk_records(layout, text, next_line(text, walk.at), end);
        before = larger(start, line_start(text, before));
    }
    return walk_records(layout, text, start, end);
}

/* In a comment, a quoted cell or a list, a separator parts no cells. */
static bool has_only_bare_cells(struct view text) {
    for (const char *opening = "#\"[("; *opening; opening++)
        if (memchr(text.bytes, *opening, text.size)) return false;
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

static size_t find_cut(const struct row_layout *layout, const struct chunk *chunk, struct rows_chunk *own) {
    struct view text = {chunk->bytes, chunk->size};
    if (chunk->is_last) return text.size;
    size_t cut = cut_after_records(layout, text, own->start);
    if (cut > own->start) return cut;
    cut = cut_inside_line(layout, text, own->start, chunk->seen);
    own->ends_in_line = cut > own->start;
    return cut;
}

static bool cut(struct reader *reader, struct chunk *chunk) {
    struct rows_state *state = reader->own;
    struct rows_chunk *own = ITEMS(struct rows_chunk, chunk->own);
    size_t offered = chunk->size;
    bool is_good = true;
    if (!state->preamble.is_done) {
        is_good = read_preamble(&state->preamble, reader, chunk, &state->layout);
        own->start = state->preamble.at;
        if (state->preamble.is_done) chunk->skipped = state->preamble.skipped;
    }
    chunk->size = state->preamble.is_done ? find_cut(&state->layout, chunk, own) : 0;
    own->has_rows = chunk->size > 0;
    own->starts_in_line = state->is_in_line;
    if (own->has_rows) state->is_in_line = own->ends_in_line;
    if (is_good && offered - chunk->size > LONGEST_LINE)
        return fail_at_byte(
            &chunk->fault, larger(chunk->size, own->start),
            "this row is longer than the limit of %d MiB, or has a quote that is never closed; only plain "
            "numbers with no header or comment may go on longer",
            LONGEST_LINE >> 20);
    return is_good;
}

/* The rows are those of `source`, and go to `target`. */
static bool rows_begin(struct rows *rows, const struct reader *reader, const struct chunk *source,
                       struct chunk *target) {
    const struct rows_chunk *own = ITEMS(const struct rows_chunk, source->own);
    const struct row_layout *layout = &((const struct rows_state *)reader->own)->layout;
    *rows = (struct rows){
        layout, {source->bytes, source->size}, own->starts_in_line, .ends_in_line = own->ends_in_line};
    while (own->ends_in_line && !is_digit(source->bytes[rows->text.size - 1])) rows->text.size--;
    uint8_t separator = layout->syntax.separator == NO_SEPARATOR ? ' ' : layout->syntax.separator;
    target->kept.size = target->kept_rows.size = 0;
    return tiles_begin(&rows->tiles, reader->kernel, target, separator, true);
}

/* Rows of one length are reduced faster without their starts. */
static struct batch batch_of_rows(const struct parsed *parsed) {
    struct batch rows = {.heaps = parsed->numbers,
                         .width = parsed->width,
                         .count = parsed->rows,
                         .starts = parsed->row_starts};
    uint32_t length = rows.count ? rows.starts[1] : 0, differences = 0;
    for (size_t done = 0; done < rows.count && !differences; done += TILE_NUMBERS)
        for (size_t row = done; row < smaller(done + TILE_NUMBERS, rows.count); row++)
            differences |= (rows.starts[row + 1] - rows.starts[row]) ^ length;
    if (differences) return rows;
    rows.starts = NULL;
    rows.length = length;
    return rows;
}

static bool decode(const struct reader *reader, struct chunk *chunk) {
    struct rows_chunk *own = ITEMS(struct rows_chunk, chunk->own);
    if (!own->has_rows) return true;
    struct rows rows;
    if (!rows_begin(&rows, reader, chunk, chunk)) return false;
    bool is_read = read_rows(&rows, own->start);
    buffer_free(&rows.cells);
    if (chunk->kept.size && !buffer_reserve(&chunk->kept, KEPT_MARGIN, &chunk->fault)) return false;
    if (chunk->fault.kind == ERROR_NONE || chunk->fault.kind == ERROR_INPUT)
        own->rows = batch_of_rows(&rows.tiles.parsed);
    own->kept = (struct kept_cells){chunk->bytes, chunk->kept.bytes, ITEMS(struct kept_row, chunk->kept_rows),
                                    kept_separator(rows.layout), 0};
    chunk->extent.line = rows.tiles.parsed.lines;
    return is_read;
}

static bool stitch(struct reader *reader, struct chunk *chunk) {
    struct rows_state *state = reader->own;
    const struct rows_chunk *own = ITEMS(const struct rows_chunk, chunk->own);
    if (own->rows.count == 0) return true;
    size_t fragments = own->starts_in_line || own->ends_in_line;
    if (fragments) {
        struct span heaps = batch_position(&own->rows, 0);
        uint64_t before = state->open_heaps, length = own->ends_in_line ? UNKNOWN : before + heaps.length;
        state->open_heaps = own->ends_in_line ? before + heaps.length : 0;
        if (!add_part(&chunk->parts, fragment_part(heaps, before, length, 0), &chunk->fault)) return false;
    }
    struct part part = whole_part(batch_slice(&own->rows, fragments, own->rows.count - fragments), fragments);
    if (range_count(&state->layout.kept)) part.kept = &own->kept;
    part.moves = columns_of_numbers(chunk->moves.bytes, sizeof(uint64_t), state->layout.moves.count);
    return add_part(&chunk->parts, part, &chunk->fault);
}

static size_t locate(const struct reader *reader, const struct chunk *chunk, const struct part *part,
                     size_t position) {
    struct chunk scratch = {0};
    struct rows rows;
    size_t at = ITEMS(const struct rows_chunk, chunk->own)->start, start = at;
    bool is_going = rows_begin(&rows, reader, chunk, &scratch);
    while (is_going && at < rows.text.size && rows.tiles.parsed.rows <= part->origin + position) {
        start = at;
        is_going = read_record(&rows, &at);
    }
    buffer_free(&rows.cells);
    chunk_free(&scratch);
    return start;
}

static void destroy(struct reader *reader) {
    struct rows_state *state = reader->own;
    column_list_free(&state->preamble.chosen);
    buffer_free(&state->preamble.texts);
    layout_free(&state->layout);
}

const struct reader_type table_reader = {
    .state_size = sizeof(struct rows_state),
    .chunk_state_size = sizeof(struct rows_chunk),
    .cut = cut,
    .decode = decode,
    .stitch = stitch,
    .locate = locate,
    .destroy = destroy,
};
