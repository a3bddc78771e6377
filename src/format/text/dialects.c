/* The formats that are written as text: what each one's header, quoting and summary are. The rows themselves
 * come from printer.h for results, and from lists.c for positions. */
#include "format/text/printer.h"

/* A summary is one row of a table, one object in JSON, and a line for each tally in plain text. */
static bool summarise(const struct result_writer *writer, const struct tally *tallies, size_t count,
                      struct buffer *buffer, struct error *error) {
    const struct format *format = writer->format;
    const struct tally *last = tallies + count - 1;
    bool is_good = true;
    for (const struct tally *tally = tallies;
         is_good && format->has_header && !writer->omits_header && tally <= last; tally++)
        is_good = buffer_print(buffer, error, "%s%c", tally->name, tally < last ? format->separator : '\n');
    for (const struct tally *tally = tallies; is_good && tally <= last; tally++)
        if (format->has_header)
            is_good = buffer_print(buffer, error, "%" PRIu64 "%c", tally->number,
                                   tally < last ? format->separator : '\n');
        else if (format->results->dialect->is_json)
            is_good = buffer_print(buffer, error, "%s\"%s\":%" PRIu64 "%s", tally == tallies ? "{" : "",
                                   tally->name, tally->number, tally < last ? "," : "}\n");
        else
            is_good = buffer_print(buffer, error, "%s %" PRIu64 "\n", tally->name, tally->number);
    return is_good;
}

#define PRINTED_RESULTS                                                                             \
    .fields = ALL_FIELDS, .holds_text = true, .default_field = FIELD_VERDICT, .open = printer_open, \
    .close = printer_close, .summary = summarise, .write = print_results

/* Plain text has blanks between the fields, and no quoting. */

static bool append_text_cell(struct buffer *target, struct view text, bool was_quoted, uint8_t separator,
                             struct error *error) {
    return append_unquoted(target, text, was_quoted, error) && buffer_append(target, &separator, 1, error);
}

static const struct dialect text_dialect = {.absent = "-", .append_cell = append_text_cell};

static const struct result_writer_type text_results = {PRINTED_RESULTS, .may_repeat_fields = true,
                                                       .dialect = &text_dialect};

const struct format text_format = {"text", .results = &text_results, .separator = ' '};

/* JSON Lines has an object for each row. */

static bool escape_for_json(struct buffer *text, char byte, struct error *error) {
    if (byte == '\n') return buffer_print(text, error, "\\n");
    if ((uint8_t)byte < ' ') return buffer_print(text, error, "\\u%04x", byte);
    bool is_special = byte == '"' || byte == '\\';
    return buffer_append(text, (char[]){'\\', byte} + !is_special, 1U + is_special, error);
}

static bool append_json_cell(struct buffer *target, struct view text, bool was_quoted, uint8_t separator,
                             struct error *error) {
    size_t done = 0;
    if (!buffer_append(target, "\"", 1, error)) return false;
    for (size_t at = 0, size; at < text.size; at += size) {
        uint8_t byte = text.bytes[at];
        if (!(size = character_size(text.bytes + at, text.size - at)))
            return fail_at_byte(
                error, 0,
                "is not UTF-8 (it has the byte 0x%02x), which JSON must be; save the input as "
                "UTF-8, or write csv",
                byte);
        if (byte >= ' ' && byte != '"' && byte != '\\') continue;
        if (!buffer_append(target, text.bytes + done, at - done, error) ||
            !escape_for_json(target, (char)byte, error))
            return false;
        size += was_quoted && byte == '"';
        done = smaller(at + size, text.size);
    }
    return buffer_append(target, text.bytes + done, text.size - done, error) &&
           buffer_append(target, (uint8_t[]){'"', separator}, 2, error);
}

static bool open_json_verdict(const char *template, const char **opening, struct error *error) {
    for (size_t left = strlen(template), size; left > 0; left -= size, template += size)
        if (!(size = character_size((const uint8_t *)template, left)))
            return fail(error, ERROR_USAGE,
                        "a " OPTION("win") " or " OPTION("lose") " text must be UTF-8 for JSON");
    *opening = "\"";
    return true;
}

static const struct dialect json_dialect = {.is_json = true,
                                            .absent = "null",
                                            .open_verdict = open_json_verdict,
                                            .escape = escape_for_json,
                                            .append_cell = append_json_cell};

static const struct result_writer_type jsonl_results = {PRINTED_RESULTS, .dialect = &json_dialect};

const struct format jsonl_format = {"jsonl", ".jsonl", .results = &jsonl_results, .separator = ','};

/* CSV and TSV follow RFC 4180, under a header. `rows` has blanks and no header, and holds only positions. */

static bool is_signed_integer(const char *text) {
    return (*text == '-' || *text == '+') && text[1] && strspn(text + 1, "0123456789") == strlen(text + 1);
}

/* A spreadsheet runs a cell that starts with = + - or @ as a formula, so such a verdict gets an apostrophe in
 * front. A byte of the template starts the cell if all that comes before it is blanks, or lists, which may be
 * empty. A signed field may start the cell with a minus, which is harmless only if nothing follows. */
static bool open_table_verdict(const char *template, const char **opening, struct error *error) {
    bool may_be_first = !is_signed_integer(template), needs_quotes = *template == '\0', is_formula = false;
    for (struct template_token token; *template;) {
        if (!take_template_token(&template, &token, error)) return false;
        bool is_byte = token.field == FIELD_NONE;
        needs_quotes |=
            is_byte ? strchr(",;\t\"\r\n", token.byte) != NULL : is_among(token.field, LIST_FIELDS);
        is_formula |= may_be_first && (is_byte ? strchr("=+-@\t\r", token.byte) != NULL
                                               : is_among(token.field, SIGNED_FIELDS) && *template);
        may_be_first &= is_byte ? token.byte == ' ' : is_among(token.field, LIST_FIELDS);
    }
    *opening = needs_quotes ? (is_formula ? "\"'" : "\"") : is_formula ? "'" : "";
    return true;
}

static bool escape_for_table(struct buffer *text, char byte, struct error *error) {
    return buffer_append(text, (char[]){byte, byte}, byte == '"' ? 2 : 1, error);
}

/* A missing move is written as a number, since an empty cell would make pandas round the column to floats. A
 * row with nothing in it has quotes, since an empty line is skipped when it is read again. */
static const struct dialect table_dialect = {.empty_row = "\"\"",
                                             .open_verdict = open_table_verdict,
                                             .escape = escape_for_table,
                                             .append_cell = append_table_cell};

static bool write_result_header(const struct result_writer *writer, const struct totals *totals,
                                struct buffer *buffer, struct error *error) {
    uint8_t separator = writer->format->separator;
    if (writer->omits_header) return true;
    if (writer->keep && !keep_settle_unused(writer->keep, totals->first_length, error)) return false;
    for (size_t index = 0; writer->keep && index < name_count(&writer->keep->names); index++)
        if (!append_table_cell(buffer, name_at(&writer->keep->names, index), false, separator, error))
            return false;
    for (const enum field *column = writer->columns; *column != FIELD_NONE; column++)
        if (!buffer_print(buffer, error, "%s%c", field_name(*column),
                          column[1] == FIELD_NONE ? '\n' : separator))
            return false;
    return true;
}

static bool write_position_header(const struct position_writer *writer, const struct totals *totals,
                                  struct buffer *buffer, struct error *error) {
    uint64_t columns = writer->omits_header ? 0 : table_columns(writer, totals->first_length);
    if (columns > MOST_NAMED_COLUMNS)
        return fail(error, ERROR_USAGE,
                    "a header of %" PRIu64 " columns is past the limit of %d; use " OPTION("no-header"),
                    columns, MOST_NAMED_COLUMNS);
    for (uint64_t column = 1; column <= columns; column++)
        if (!buffer_print(buffer, error, "h%" PRIu64 "%c", column,
                          column < columns ? writer->format->separator : '\n'))
            return false;
    return true;
}

static bool write_position_rows(const struct position_writer *writer, const struct part *part,
                                struct sink *sink, struct error *error) {
    return write_lines(writer->kernel, part, (struct line_style){writer->format->separator, 0}, sink, error);
}

static const struct result_writer_type table_results = {PRINTED_RESULTS, .dialect = &table_dialect,
                                                        .opening = write_result_header};
static const struct position_writer_type row_positions = {.write = write_position_rows, .needs_heaps = true};
static const struct position_writer_type table_positions = {.opening = write_position_header,
                                                            .write = write_position_rows,
                                                            .needs_one_width = true,
                                                            .needs_heaps = true};

#define READ_AS_ROWS .reader = &table_reader, .has_columns = true, .sharding = SHARDS_UNCOMPRESSED
#define WRITTEN_AS_TABLE .positions = &table_positions, .results = &table_results, .has_header = true

const struct format rows_format = {"rows", READ_AS_ROWS, .positions = &row_positions, .separator = ' '};
const struct format csv_format = {"csv", ".csv", READ_AS_ROWS, WRITTEN_AS_TABLE, .separator = ','};
const struct format tsv_format = {"tsv", ".tsv", READ_AS_ROWS, WRITTEN_AS_TABLE, .separator = '\t'};
