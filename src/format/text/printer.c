#include "format/text/printer.h"

#include "column/cell.h"

/* Once the kept cells of some rows take this much, those rows are written before the next are looked at. */
enum { MOST_KEPT_AT_ONCE = 256 << 10 };

_Static_assert((int)KEPT_MARGIN >= (int)COPY_SPILL, "kept cells are copied from where they lie");

/* The kept cells of up to WORD_ROWS rows as the dialect spells them, less the last separator. */
struct kept_text {
    struct view rows[WORD_ROWS];
    struct buffer copies; /* for cells that are not spelled so where they lie */
};

/* A reader of JSON would lose one of two values that have the same key. */
static bool add_key_of(const struct result_writer *writer, struct name_entry kept, struct error *error) {
    struct printer *printer = writer->own;
    struct names *keys = &printer->keys;
    if (!printer->dialect->append_cell(&keys->text, kept.name, false, ':', error))
        return error->kind == ERROR_INPUT && error_prefix(error, "the name of a kept column ");
    enum field field = field_named((const char *)kept.name.bytes, kept.name.size);
    for (const enum field *column = writer->columns; *column != FIELD_NONE; column++)
        kept.is_repeated |= *column == field;
    if (!kept.is_repeated) return buffer_append(&keys->ends, &keys->text.size, sizeof keys->text.size, error);
    return fail(
        error, ERROR_USAGE,
        "with " OPTION("keep") ", each row would have the key '%s' twice; keep other columns, or write csv",
        shown(kept.name).text);
}

static bool make_keys(const struct result_writer *writer, const struct names *kept, struct error *error) {
    struct names *keys = &((struct printer *)writer->own)->keys;
    struct buffer sorted = {0};
    bool is_good = names_sort(kept, &sorted, error);
    keys->text.size = keys->ends.size = 0;
    for (size_t index = 0; is_good && index < name_count(kept); index++)
        is_good = add_key_of(writer, *find_name(&sorted, name_at(kept, index)), error);
    buffer_free(&sorted);
    return is_good && buffer_reserve(&keys->text, COPY_SPILL, error);
}

bool printer_open(struct result_writer *writer, struct error *error) {
    struct printer *printer = writer->own = calloc(1, sizeof *printer);
    if (!printer) return fail_memory(error);
    printer->dialect = writer->format->results->dialect;
    printer->separator = writer->format->separator;
    if (!script_compile(writer, false, error) || !script_compile(writer, true, error)) return false;
    printer->fields = printer->scripts[0].fields | printer->scripts[1].fields;
    writer->fields |= printer->fields;
    if (!writer->keep) return lookup_open(writer, error);
    writer->keep->on_names = printer->dialect->is_json ? make_keys : NULL;
    writer->keep->writer = writer;
    return true;
}

void printer_close(struct result_writer *writer) {
    struct printer *printer = writer->own;
    if (!printer) return;
    for (size_t is_win = 0; is_win < 2; is_win++)
        FREE_BUFFERS(&printer->scripts[is_win].text, &printer->scripts[is_win].steps);
    free(printer->lookup.entries);
    names_free(&printer->keys);
    free(printer);
}

/* An input with no columns of its own has its heaps kept, as numbers. */
static bool copy_kept_heaps(const struct result_writer *writer, struct span heaps, uint64_t first_length,
                            struct buffer *copies, struct error *error) {
    const struct printer *printer = writer->own;
    const struct column_list *chosen = &writer->keep->heaps;
    if (heaps.length != first_length)
        return fail_at_position(error, 0,
                                "has %zu heap%s and the first has %" PRIu64 ", so " OPTION(
                                    "keep") " cannot make columns of them; use " OPTION("print heaps"),
                                heaps.length, plural(heaps.length), first_length);
    if (!buffer_reserve(
            copies, printer->keys.text.size + name_count(&writer->keep->names) * DECIMAL_ROOM + COPY_SPILL,
            error))
        return false;
    uint8_t *text = buffer_end(copies);
    for (size_t index = 0, column = 0; index < range_count(chosen); index++)
        for (struct range range = range_at(chosen, index); range.low <= range.high;) {
            size_t run = printer->dialect->is_json ? 1 : range.high + 1 - range.low;
            if (printer->dialect->is_json)
                text = copy_in_steps(text, name_at(&printer->keys, column++), SHORT_STEP);
            text = write_decimals(text, span_slice(heaps, range.low, run), printer->separator);
            range.low += run;
        }
    buffer_commit(copies, text);
    return true;
}

/* A bit for each of the KEPT_MARGIN bytes that some dialect might not write as it is: a control character, a
 * byte past ASCII, a quote, a backslash or one of the separators. */
static inline uint64_t mark_stops(const uint8_t *text, uint8_t separator, uint8_t new_separator) {
    typedef int8_t bytes __attribute__((vector_size(16)));
    uint64_t marks = 0;
    for (size_t at = 0; at < KEPT_MARGIN; at += sizeof(bytes)) {
        bytes some;
        memcpy(&some, text + at, sizeof some);
        some = ((some < ' ') | (some == '"') | (some == '\\') | (some == (int8_t)separator) |
                (some == (int8_t)new_separator)) &
               1;
        /* The product gathers the eight lowest bits of a word's bytes into its top byte. */
        for (size_t half = 0; half < 2; half++)
            marks |= load_number(&some, 8, half) * UINT64_C(0x0102040810204080) >> 56 << (at + 8 * half);
    }
    return marks;
}

/* Has the dialect spell the cell at `*at`, and moves that to the cell's end. */
static bool append_odd_cell(const struct result_writer *writer, struct view cells, uint8_t separator,
                            size_t column, size_t *at, struct buffer *copies, struct error *error) {
    const struct printer *printer = writer->own;
    size_t start = *at, quotes = 0;
    for (; *at < cells.size && (cells.bytes[*at] != separator || quotes % 2); ++*at)
        quotes += cells.bytes[*at] == '"';
    bool is_quoted = quotes > 0;
    if (printer->dialect->append_cell(copies, view_between(cells, start + is_quoted, *at - is_quoted),
                                      is_quoted, printer->separator, error))
        return true;
    struct view name = name_at(&writer->keep->names, column);
    return error->kind == ERROR_INPUT &&
           error_prefix(error, "has a kept cell in '%s' whose text ", shown(name).text);
}

/* Respells one row's cells. Most hold no stop before their separator, and those are only copied. */
SPECIALISED bool copy_kept_cells(const struct result_writer *writer, bool is_json, struct view cells,
                                 uint8_t separator, struct buffer *copies, struct error *error) {
    const struct printer *printer = writer->own;
    const struct names keys = printer->keys;
    const uint8_t new_separator = printer->separator;
    const size_t count = name_count(&writer->keep->names),
                 room = cells.size + keys.text.size + count * strlen("\"\",") + COPY_SPILL;
    if (!buffer_reserve(copies, room, error)) return false;
    uint8_t *text = buffer_end(copies);
    uint64_t stops = 0; /* that are still ahead, among the last bytes that were scanned */
    for (size_t column = 0, at = 0, scanned = 0, end; column < count;
         column++, at = smaller(end + 1, cells.size)) {
        for (; !stops && scanned < cells.size; scanned += KEPT_MARGIN)
            stops = mark_stops(cells.bytes + scanned, separator, new_separator);
        end = stops ? smaller(scanned - KEPT_MARGIN + lowest_bit(stops), cells.size) : cells.size;
        stops &= stops - 1;
        if (is_json) text = copy_in_steps(text, name_at(&keys, column), SHORT_STEP);
        if (end == cells.size || cells.bytes[end] == separator) {
            if (is_json) *text++ = '"';
            text = copy_in_steps(text, view_between(cells, at, end), SHORT_STEP);
            if (is_json) *text++ = '"';
            *text++ = new_separator;
            continue;
        }
        buffer_commit(copies, text);
        size_t odd_end = at;
        if (!append_odd_cell(writer, cells, separator, column, &odd_end, copies, error) ||
            !buffer_reserve(copies, room, error))
            return false;
        text = buffer_end(copies);
        end = odd_end;
        scanned = end + 1;
        stops = 0;
    }
    buffer_commit(copies, text);
    return true;
}

/* Takes up to `count` rows from `first` on, and returns how many. It stops before a row that has a fault, so
 * 0 means that the error is set. */
static size_t take_kept(const struct result_writer *writer, const struct results *results, size_t first,
                        size_t count, struct kept_text *text, struct error *error) {
    const struct printer *printer = writer->own;
    const struct kept_cells *kept = results->part->kept;
    size_t done = 0;
    if (kept && writer->format->has_header && kept->separator == printer->separator) {
        for (size_t size = 0; done < count && size < MOST_KEPT_AT_ONCE; size += text->rows[done++].size)
            text->rows[done] = kept_text(results->part, results->first + row_position(results, first + done));
        return done;
    }
    struct buffer *copies = &text->copies;
    bool is_json = printer->dialect->is_json;
    size_t starts[WORD_ROWS + 1], last_separator = name_count(&writer->keep->names) > 0;
    for (starts[0] = copies->size = 0; done < count && copies->size < MOST_KEPT_AT_ONCE;) {
        if (!buffer_reserve(copies, 1, error)) return 0;
        *buffer_end(copies) = '{';
        copies->size += is_json;
        size_t position = row_position(results, first + done);
        struct view cells = kept ? kept_text(results->part, results->first + position) : (struct view){0};
        if (!(!kept     ? copy_kept_heaps(writer, batch_position(results->positions, position),
                                          results->part->first_length, copies, error)
              : is_json ? copy_kept_cells(writer, true, cells, kept->separator, copies, error)
                        : copy_kept_cells(writer, false, cells, kept->separator, copies, error))) {
            error->position = position;
            break;
        }
        starts[++done] = copies->size;
    }
    if (!buffer_reserve(copies, COPY_SPILL, error)) return 0;
    for (size_t row = 0; row < done; row++)
        text->rows[row] =
            (struct view){copies->bytes + starts[row], starts[row + 1] - starts[row] - last_separator};
    return done;
}

bool print_results(const struct result_writer *writer, const struct results *results, struct sink *sink,
                   struct error *error) {
    const struct printer *printer = writer->own;
    size_t row;
    if ((writer->keep && !results->part->kept &&
         !keep_choose_heaps(writer->keep, results->part->first_length, error)) ||
        !lookup_write(writer, results, &row, sink, error))
        return false;
    if (row == results->count) return true;

    struct grid grid;
    struct kept_text kept;
    struct sink scratch = {0};
    kept.copies = (struct buffer){0};
    /* An empty position has no heaps to keep, and so no separator after them. */
    bool has_cells = writer->keep && name_count(&writer->keep->names), is_good = true;
    bool has_grid = row == 0 && (has_cells || !writer->keep) &&
                    grid_plan(&grid, writer, results, has_cells ? kept.rows : NULL);
    for (size_t count; is_good && row < results->count; row += count) {
        size_t reach = has_grid ? grid_reach(&grid, row) : 0;
        count = larger(reach, 1);
        if (writer->keep) count = take_kept(writer, results, row, count, &kept, error);
        if (count == 0 || reach)
            is_good = count && grid_write(&grid, row, count, &scratch, sink, error);
        else
            is_good = (!writer->keep || (sink_write(sink, kept.rows[0].bytes, kept.rows[0].size, error) &&
                                         sink_write(sink, &printer->separator, has_cells, error))) &&
                      script_write_row(writer, results, row, sink, error);
    }
    FREE_BUFFERS(&kept.copies, &scratch.buffer);
    return is_good;
}
