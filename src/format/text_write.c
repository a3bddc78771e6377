/* Writing judge text, rows, CSV and TSV. */

#include "base/decimal.h"
#include "base/limits.h"
#include "format/writer.h"

struct line_style {
    uint8_t separator;
    uint8_t after_length; /* 0 if n is not written */
};

enum { RUN_ROOM = 2048 }; /* numbers that are written between two checks for room */

static uint8_t *write_position(uint8_t *text, struct span heaps, struct line_style style) {
    if (style.after_length) {
        text = write_decimal(text, heaps.length);
        *text++ = style.after_length;
    }
    if (heaps.length == 0 && style.after_length == '\n') text++;
    text = write_decimals(text, heaps, style.separator);
    text[-1] = '\n';
    return text;
}

static bool write_fragment(const struct part *part, struct line_style style, struct sink *sink,
                           struct error *error) {
    if (part->heaps_before == 0 && style.after_length &&
        !sink_decimals(sink, span_of(&part->whole_length, 1), style.after_length, error))
        return false;
    if (!sink_decimals(sink, fragment_heaps(part), style.separator, error)) return false;
    if (part->closes) buffer_end(&sink->buffer)[-1] = '\n';
    return true;
}

/* Writes the first `count` positions; a fault that the caller found at the next one stands. */
static bool write_lines(const struct part *part, size_t count, struct line_style style, struct sink *sink,
                        struct error *error) {
    if (part->is_fragment) return count && write_fragment(part, style, sink, error);
    for (size_t done = 0; done < count;) {
        size_t end = done + smaller(smaller(batch_fit(&part->batch, done, RUN_ROOM), RUN_ROOM), count - done);
        if (end == done) {
            struct span heaps = batch_position(&part->batch, done++);
            struct part whole = fragment_part(heaps, 0, heaps.length, 0);
            if (!write_fragment(&whole, style, sink, error)) return false;
            continue;
        }
        uint8_t *text = sink_reserve(sink, (size_t)2 * RUN_ROOM * DECIMAL_ROOM, error);
        if (!text) return false;
        for (; done < end; done++) text = write_position(text, batch_position(&part->batch, done), style);
        sink_commit(sink, text);
    }
    return count == part->batch.count;
}

/* How many of the first `count` positions come before an empty one, at which it fails. */
static size_t count_until_empty(const struct writer *writer, const struct part *part, size_t count,
                                struct error *error) {
    for (size_t index = 0; index < count && !part->is_fragment; index++) {
        if (batch_position(&part->batch, index).length) continue;
        fail_at(error, index, "is empty, which %s cannot hold; --pad 1 gives it one heap of 0",
                writer->format->name);
        return index;
    }
    return count;
}

static size_t count_until_zeros(const struct writer *writer, const struct part *part, struct error *error) {
    for (size_t index = 0; index < part->batch.count; index++) {
        if (writer->kernel->or_span(batch_position(&part->batch, index))) continue;
        fail_at(error, index, "is all zeros, which would end judge-0 with a --width; keep the sizes above 0");
        return index;
    }
    return part->batch.count;
}

static bool write_cases(const struct writer *writer, const struct part *part, struct sink *sink,
                        struct error *error) {
    size_t count = part->batch.count;
    if (writer->format->ending == ENDS_WITH_ZERO)
        count = writer->width ? count_until_zeros(writer, part, error)
                              : count_until_empty(writer, part, count, error);
    uint8_t after_length = writer->is_one_line ? ' ' : '\n';
    return write_lines(part, count, (struct line_style){' ', writer->width ? 0 : after_length}, sink, error);
}

static bool open_cases(const struct writer *writer, const struct totals *totals, struct buffer *buffer,
                       struct error *error) {
    return writer->format->ending != ENDS_BY_COUNT ||
           buffer_print(buffer, error, "%" PRIu64 "\n", totals->positions);
}

static bool close_cases(const struct writer *writer, const struct totals *totals, struct buffer *buffer,
                        struct error *error) {
    (void)totals;
    for (uint64_t left = writer->format->ending == ENDS_WITH_ZERO ? larger(writer->width, 1) : 0; left > 0;
         left--)
        if (!buffer_append(buffer, left > 1 ? "0 " : "0\n", 2, error)) return false;
    return true;
}

static bool write_rows(const struct writer *writer, const struct part *part, struct sink *sink,
                       struct error *error) {
    bool is_table = writer->format->writer == &table_writer;
    size_t count = is_table ? count_table_rows(writer, part, error) : part->batch.count;
    count = count_until_empty(writer, part, count, error);
    return write_lines(part, count, (struct line_style){writer->format->separator, 0}, sink, error);
}

static bool open_table(const struct writer *writer, const struct totals *totals, struct buffer *buffer,
                       struct error *error) {
    uint64_t columns = writer->omits_header ? 0 : table_columns(writer, totals->first_length);
    if (columns > MOST_NAMED_COLUMNS)
        return fail(error, ERROR_USAGE,
                    "a header of %" PRIu64 " columns is past the limit of %d; use --no-header", columns,
                    MOST_NAMED_COLUMNS);
    for (uint64_t column = 1; column <= columns; column++)
        if (!buffer_print(buffer, error, "h%" PRIu64 "%c", column,
                          column < columns ? writer->format->separator : '\n'))
            return false;
    return true;
}

const struct writer_type judge_writer = {open_cases, close_cases, write_cases};
const struct writer_type rows_writer = {NULL, NULL, write_rows};
const struct writer_type table_writer = {open_table, NULL, write_rows};
