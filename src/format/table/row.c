#include "format/table/row.h"

static size_t place_of(const struct rows *rows, struct view text) {
    return (size_t)(text.bytes - rows->text.bytes);
}

static bool fail_at(const struct rows *rows, struct view text, const char *cause) {
    return fail_at_byte(rows->fault, place_of(rows, text), "%s", cause);
}

static size_t cell_count(const struct rows *rows) {
    return ITEM_COUNT(struct cell, rows->chunk->notes);
}

/* The cells that a row lacks are empty, and stand at its end. */
static struct cell cell_at(const struct rows *rows, uint64_t column) {
    const struct cell *cells = ITEMS(const struct cell, rows->chunk->notes);
    if (column < cell_count(rows)) return cells[column];
    struct view last = cells[cell_count(rows) - 1].whole;
    return (struct cell){{last.bytes + last.size, 0}, false};
}

static struct view text_at(const struct rows *rows, uint64_t column) {
    return cell_text(cell_at(rows, column));
}

/* A # in a column that is not chosen may be part of an id. The line is then a row if its chosen cells are
 * meant for numbers, or if it has the table's shape and some of them are. */
bool is_comment(const struct row_layout *layout, struct view text, size_t at, bool *is_unsure) {
    size_t hash = skip_blanks(text, at), column = 0, filled = 0, numeric = 0;
    if (!opens_comment(text, hash)) return false;
    if (!layout->syntax.has_free_text) return true;
    struct cell_walk walk = walk_row(layout, text, at);
    bool is_chosen = false;
    for (struct cell cell; next_cell(&walk, &cell); column++) {
        enum cell_kind kind = has_column(&layout->heaps, column) ? kind_of_cell(cell_text(cell)) : CELL_EMPTY;
        is_chosen |= kind != CELL_EMPTY && cell_text(cell).bytes == text.bytes + hash;
        filled += kind != CELL_EMPTY;
        numeric += kind != CELL_EMPTY && kind != CELL_WORDS;
    }
    if (is_unsure) *is_unsure |= walk.is_unsure || walk.at == text.size;
    bool has_shape =
        layout->syntax.separator != ' ' &&
        (layout->has_header ? column == layout->width : column > column_bounds(&layout->heaps).high);
    /* A spreadsheet pads a comment with empty cells, just as it saves a row that has no heaps. */
    if (filled == 0) return !has_shape || blank_size(text, hash + 1);
    return is_chosen || numeric == 0 || (numeric < filled && !has_shape);
}

/* Ends the record at this cell if a comment starts in it. A comment that holds a quote is left to be refused,
 * since the tokeniser may have paired that quote with one on a later line. */
static void end_at_comment(struct cell_walk *walk, struct cell *cell) {
    const uint8_t *hash = cell->is_quoted ? NULL : memchr(cell->whole.bytes, '#', cell->whole.size);
    if (!hash) return;
    size_t at = (size_t)(hash - walk->text.bytes), end = line_end(walk->text, at);
    if (!blank_size_before(walk->text, at) || !opens_comment(walk->text, at) || memchr(hash, '"', end - at))
        return;
    cell->whole.size = (size_t)(hash - cell->whole.bytes);
    walk->at = end;
    walk->is_done = true;
}

static bool split_by(struct rows *rows, struct cell_walk walk, size_t *end) {
    uint64_t width = rows->layout->width;
    rows->chunk->notes.size = 0;
    for (struct cell cell; next_cell(&walk, &cell);) {
        if (rows->layout->has_index && cell_count(rows) >= column_bounds(&rows->layout->heaps).low)
            end_at_comment(&walk, &cell);
        /* Of the cells past the last column, only the first that is filled matters. */
        bool is_needed =
            !width || cell_count(rows) < width || (cell_count(rows) == width && cell_text(cell).size);
        if (is_needed && !buffer_append(&rows->chunk->notes, &cell, sizeof cell, rows->fault)) return false;
    }
    *end = walk.at;
    return true;
}

/* In free text, `(1,2)` may well be two cells. It is one list only if the row would otherwise be too wide. */
bool split_record(struct rows *rows, size_t *at) {
    const struct row_layout *layout = rows->layout;
    struct cell_walk walk = walk_row(layout, rows->text, *at), strict = walk;
    strict.splits_lists = layout->has_header && layout->syntax.has_free_text;
    return split_by(rows, strict, at) &&
           (!strict.splits_lists || cell_count(rows) <= layout->width || split_by(rows, walk, at));
}

static bool fail_cell(const struct rows *rows, struct view cell, enum number_problem problem) {
    if (cell.size == 0)
        return fail_at(rows, cell,
                       "an empty cell stands before a heap; write 0 for an empty heap, or choose the "
                       "columns with " OPTION("columns"));
    uint8_t separator = rows->layout->syntax.separator;
    struct error *fault = rows->fault;
    enum cell_kind kind = kind_of_cell(cell);
    fail_heap_cell(fault, place_of(rows, cell), cell, problem);
    if (problem != NUMBER_NONE || kind == CELL_MISSING) return false;
    if (has_byte(cell, '|'))
        return error_append(fault, "; the separator must be a comma, a semicolon, a tab or blanks");
    if (kind == CELL_NUMBERS || (kind == CELL_MISSPELLED && (has_byte(cell, ',') || has_byte(cell, ';'))))
        return error_append(fault, "; a file has one separator, and this one's is %s",
                            separator == ';'    ? "the semicolon"
                            : separator == ','  ? "the comma"
                            : separator == '\t' ? "the tab"
                                                : "the blank");
    if (rows->layout->syntax.has_free_text) return false;
    return error_append(fault, "; if its column holds no heaps, choose the others with " OPTION("columns"));
}

static bool add_list(struct rows *rows, struct view cell) {
    struct heap_walk walk = {cell, .rule = rows->layout->rule};
    while (next_heap(&walk))
        if (!tiles_add(&rows->tiles, walk.heap)) return false;
    return !walk.problem || fail_cell(rows, walk.item, walk.problem);
}

static bool add_heap(struct rows *rows, struct view cell) {
    uint64_t value;
    enum number_problem problem = parse_cell(cell, rows->layout->rule, &value);
    return problem ? fail_cell(rows, cell, problem) : tiles_add(&rows->tiles, value);
}

/* The first cell from this column on that is not empty; an empty view if there is none. */
static struct view first_filled(const struct rows *rows, size_t column) {
    while (column < cell_count(rows) && !text_at(rows, column).size) column++;
    return column < cell_count(rows) ? text_at(rows, column) : (struct view){0};
}

static bool add_heaps(struct rows *rows, bool is_fragment) {
    const struct row_layout *layout = rows->layout;
    /* A row may be one list, though the table's other rows have a cell for each heap. */
    if (layout->may_be_lists && !is_fragment && is_list(cell_at(rows, 0)))
        return add_list(rows, text_at(rows, 0)) &&
               (!first_filled(rows, 1).size ||
                fail_at(rows, first_filled(rows, 1),
                        "this cell follows a whole position; choose one column with " OPTION("columns")));
    struct view empty = {0};
    for (size_t index = 0; index < range_count(&layout->heaps); index++) {
        struct range range = range_at(&layout->heaps, index);
        for (uint64_t column = range.low; column <= smaller(range.high, larger(range.low, cell_count(rows)));
             column++) {
            struct view cell = text_at(rows, column);
            if (cell.size == 0 && !empty.bytes) empty = cell;
            if (cell.size == 0) continue;
            if (empty.bytes) return fail_cell(rows, empty, NUMBER_NONE);
            if (!(layout->is_single ? add_list : add_heap)(rows, cell)) return false;
        }
    }
    return true;
}

static bool add_move(const struct rows *rows) {
    const struct row_layout *layout = rows->layout;
    for (size_t side = 0; side < layout->moves.count; side++) {
        struct view cell = text_at(rows, layout->moves.items[side]);
        uint64_t *number = reserve_rows(rows, &rows->chunk->moves[side], sizeof *number, 1);
        if (!number || !read_move_cell(cell, layout->rule, name_in_move(layout, side), place_of(rows, cell),
                                       number, rows->fault))
            return false;
    }
    return true;
}

bool keep_cells(struct rows *rows, struct kept_row *place) {
    const struct row_layout *layout = rows->layout;
    size_t start = rows->chunk->kept.size;
    for (size_t index = 0; index < range_count(&layout->kept); index++)
        for (uint64_t column = range_at(&layout->kept, index).low;
             column <= range_at(&layout->kept, index).high; column++) {
            struct cell cell = cell_at(rows, column);
            if (!append_table_cell(&rows->chunk->kept, cell.whole, cell.is_quoted, kept_separator(layout),
                                   rows->fault))
                return false;
        }
    *place = (struct kept_row){(uint32_t)start, (uint32_t)(rows->chunk->kept.size - start - 1), true};
    return rows->chunk->kept.size <= MOST_KEPT_BYTES ||
           fail(rows->fault, ERROR_USAGE,
                OPTION("keep") " would fill these short rows with more empty cells than its limit allows");
}

static bool is_empty_row(const struct rows *rows) {
    const struct row_layout *layout = rows->layout;
    /* This is how CSV spells a row whose only cell is empty, or a move that was not made. */
    if (layout->width == 1 && cell_count(rows) && cell_at(rows, 0).is_quoted) return false;
    if (!range_count(&layout->heaps) && cell_count(rows) > !has_only_named_actions(layout)) return false;
    return !first_filled(rows, 0).size;
}

static bool check_shape(const struct rows *rows, struct view record) {
    const struct row_layout *layout = rows->layout;
    size_t count = cell_count(rows);
    uint64_t needed = range_count(&layout->heaps) ? column_bounds(&layout->heaps).low + 1 : layout->width;
    bool is_quoted = cell_at(rows, 0).is_quoted;
    if (repeats_header(layout, record))
        return fail_at(rows, record,
                       "the header comes again here; give the files one by one, in place of joining them");
    if (!is_quoted && starts_with(text_at(rows, 0), "#") && count >= needed &&
        !text_at(rows, needed - 1).size)
        return fail_at_byte(rows->fault, place_of(rows, record),
                            "'%s' could be a comment, or a row with no heaps; put a blank after the # of a "
                            "comment, or quotes around an id",
                            shown(record).text);
    if (layout->has_row_names && !is_quoted)
        return fail_at(rows, record, "this row does not start with a quoted name, as the first one does");
    if (count < needed)
        return fail_at_byte(rows->fault, place_of(rows, record),
                            "'%s' has only %zu cell%s, and column %" PRIu64 " is the first that is needed",
                            shown(record).text, count, plural(count), needed);
    if (!layout->width || count <= layout->width) return true;
    struct view extra = text_at(rows, layout->width);
    if (layout->has_header)
        return fail_at_byte(rows->fault, place_of(rows, extra),
                            "this row is wider than the header above it, which has %" PRIu64
                            " column%s; if that line is only a title, start it with #",
                            layout->width, plural(layout->width));
    if (!range_count(&layout->heaps)) return fail_at(rows, extra, ONLY_MOVES);
    return fail_at(
        rows, extra,
        "this row is wider than the first, so " OPTION("keep all") " has no column for the rest of it");
}

/* Spark writes a quote inside a cell as \", where RFC 4180 has "". A path that ends in a backslash looks the
 * same, so a record is suspect only if it has a stray quote too. It is refused if the two readings would give
 * other cells, or other text to keep. */
static bool check_escapes(const struct rows *rows, struct view record) {
    const uint8_t *escape = memmem(record.bytes, record.size, "\\\"", 2);
    bool has_stray = false;
    for (size_t column = 0; escape && column < cell_count(rows); column++)
        has_stray |= !cell_at(rows, column).is_quoted && has_byte(cell_at(rows, column).whole, '"');
    for (size_t column = 0; has_stray && column < cell_count(rows); column++) {
        struct cell cell = cell_at(rows, column);
        struct view text =
            cell.is_quoted ? (struct view){cell.whole.bytes - 1, cell.whole.size + 2} : cell_text(cell);
        escape = text.size && text.bytes[0] == '"' ? memmem(text.bytes, text.size, "\\\"", 2) : NULL;
        if (!escape) continue;
        size_t start = (size_t)(text.bytes - record.bytes), end = start + 1;
        /* Spark ends the cell at the first quote that has no backslash before it. */
        while (end < record.size && record.bytes[end] != '"') end += record.bytes[end] == '\\' ? 2 : 1;
        end = smaller(end, record.size) + 1;
        bool ends_cell = end >= record.size || record.bytes[end] == rows->layout->syntax.separator;
        bool is_harmless = cell.is_quoted
                               ? !ends_cell || end == start + text.size
                               : end == start + text.size && !has_column(&rows->layout->kept, column);
        if (!is_harmless)
            return fail_at(
                rows, (struct view){escape, 0},
                "this quote is escaped with a backslash, as Spark does by default, but CSV doubles "
                "it; write the file with .option(\"escape\", '\"')");
    }
    return true;
}

/* Text that nobody reads may hold a NUL. But zeros in place of a lost block would join two rows into one, or
 * hide in a comment, and so drop rows without a word. */
static bool check_no_hole(const struct rows *rows, struct view record) {
    static const uint8_t hole[64];
    const uint8_t *nul = memmem(record.bytes, record.size, hole, sizeof hole);
    bool ends_input = rows->chunk->is_last && place_of(rows, record) + record.size == rows->text.size;
    if (!nul && ends_input && record.size && !record.bytes[record.size - 1])
        nul = memchr(record.bytes, 0, record.size);
    return !nul ||
           check_is_content(rows->text, (size_t)(nul - rows->text.bytes), rows->text.size, rows->fault);
}

static bool add_row(struct rows *rows, struct view record) {
    bool is_fragment = rows->ends_in_line || (rows->starts_in_line && record.bytes == rows->text.bytes);
    if (!check_escapes(rows, record) || !check_shape(rows, record) || !add_heaps(rows, is_fragment) ||
        !add_move(rows))
        return false;
    if (!range_count(&rows->layout->kept)) return tiles_end_row(&rows->tiles);
    struct kept_row *place = reserve_rows(rows, &rows->chunk->kept_rows, sizeof *place, 1);
    return place && keep_cells(rows, place) && tiles_end_row(&rows->tiles);
}

bool read_record(struct rows *rows, size_t *at) {
    const struct row_layout *layout = rows->layout;
    struct chunk *chunk = rows->chunk;
    size_t start = *at, end = start;
    bool is_skipped = is_comment(layout, rows->text, start, NULL);
    if (!is_skipped && !split_record(rows, &end)) return false;
    end = line_end(rows->text, end);
    if (!check_no_hole(rows, view_between(rows->text, start, end))) return false;
    chunk->slow_records++;
    if (is_skipped) {
        chunk->skipped.comments++;
    } else if (is_empty_row(rows)) {
        chunk->skipped.empty_rows++;
    } else if (!add_row(rows, view_between(rows->text, start, end))) {
        bool is_in_doubt =
            layout->doubt && chunk->fault.kind == ERROR_INPUT && chunk->offset + start < layout->doubt_end;
        return is_in_doubt && error_append(&chunk->fault, ". %s", layout->doubt);
    }
    *at = next_line(rows->text, end);
    return true;
}
