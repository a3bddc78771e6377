/* Results as a NumPy array: plain for one field, else structured, with each field aligned to its size. */

#include "report/row.h"

static unsigned field_width(const struct report *report, enum field field) {
    return field == FIELD_WIN ? 1 : report->options.integer->width;
}

static bool has_one_column(const struct report *report) {
    return report->columns[1] == FIELD_NONE;
}

/* `win` is the only narrow field, and padding up to the others' width follows it. */
static size_t row_size(const struct report *report) {
    size_t count = count_bits(report->fields);
    return has_one_column(report) ? field_width(report, report->columns[0])
                                  : count * report->options.integer->width;
}

static bool describe(const struct report *report, struct buffer *description, struct error *error) {
    const struct npy_integer *integer = report->options.integer;
    for (const enum field *column = report->columns; *column != FIELD_NONE; column++) {
        const char *type = *column == FIELD_WIN ? "'|b1'" : integer->description;
        if (has_one_column(report)) return buffer_print(description, error, "%s", type);
        if (!buffer_print(description, error, "%s('%s', %s)", column == report->columns ? "[" : ", ",
                          field_name(*column), type))
            return false;
        unsigned padding = integer->width - field_width(report, *column);
        if (padding && !buffer_print(description, error, ", ('', '|V%u')", padding)) return false;
    }
    return buffer_print(description, error, "]");
}

bool write_npy_opening(const struct report *report, uint64_t rows, struct buffer *buffer,
                       struct error *error) {
    struct buffer description = {0};
    bool is_written = describe(report, &description, error) &&
                      npy_write_header(buffer, (const char *)description.bytes, rows, NULL, error);
    buffer_free(&description);
    return is_written;
}

static bool write_row(const struct report *report, const struct row *row, size_t size, struct sink *sink,
                      struct error *error) {
    const struct npy_integer *integer = report->options.integer;
    uint8_t *target = sink_reserve(sink, size + sizeof(uint64_t), error);
    if (!target) return false;
    for (size_t column = 0; report->columns[column] != FIELD_NONE; column++) {
        uint64_t value = row->numbers[report->columns[column]];
        if (value > integer->largest)
            return fail_at(error, 0, "has a `%s` of %" PRIu64 ", which overflows %s; --dtype %s holds it",
                           field_name(report->columns[column]), value, integer->name,
                           npy_integer_for(value)->name);
        store_number(target + column * integer->width, 8, 0, value);
    }
    sink_commit(sink, target + size);
    return true;
}

bool write_npy_rows(const struct report *report, const struct results *results, struct sink *sink,
                    struct totals *totals, struct error *error) {
    size_t count = results->batch->count, size = row_size(report);
    totals->rows += count;
    if (report->fields == 1 << FIELD_WIN) return sink_write(sink, results->outcomes->wins, count, error);
    struct row row = {0};
    for (size_t index = 0; index < count; index++) {
        bool is_written =
            row_begin(report, results, index, &row, error) && write_row(report, &row, size, sink, error);
        for (; is_written && report->options.has_all_moves && row.has_move && row_next_move(report, &row);
             totals->rows++)
            is_written = write_row(report, &row, size, sink, error);
        if (is_written) continue;
        error->at = index;
        return false;
    }
    return true;
}
