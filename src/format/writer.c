/* What all writers share: padding, the one width of a table, and the range of a type. */
#include "format/writer.h"

enum { PADDED_BYTES = 256 << 10, ZEROS = 16 << 10 };

static uint64_t whole_length(const struct part *part, size_t index) {
    return part->is_fragment ? part->whole_length : batch_length(&part->batch, index);
}

/* How many of the part's positions, from the first, have from `fewest` to `most` heaps. */
static size_t count_within(const struct part *part, uint64_t fewest, uint64_t most) {
    for (size_t index = 0; index < (part->batch.starts ? part->batch.count : 1); index++)
        if (whole_length(part, index) < fewest || whole_length(part, index) > most) return index;
    return part->batch.count;
}

/* How many of the part's positions, from the first, the format can hold. If not all, it fails at the next. */
static size_t count_positions_held(const struct position_writer *writer, const struct part *part,
                                   struct error *error) {
    const struct position_writer_type *type = writer->format->positions;
    bool ends_at_zeros = writer->format->ending == ENDS_WITH_ZERO && !writer->cases;
    for (size_t index = 0; ends_at_zeros && writer->width && index < part->batch.count; index++) {
        if (writer->kernel->or_span(batch_position(&part->batch, index))) continue;
        fail_at_position(
            error, index,
            "is all zeros, which would end judge-0 with a " OPTION("width") "; keep the sizes above 0");
        return index;
    }
    uint64_t columns = table_columns(writer, part->first_length), fewest = type->needs_heaps || ends_at_zeros;
    size_t count = part->batch.count;
    if (type->needs_one_width)
        count = count_within(part, larger(columns, fewest), columns);
    else if (fewest)
        count = count_within(part, fewest, UINT64_MAX);
    if (count == part->batch.count) return count;
    uint64_t length = whole_length(part, count);
    if (type->needs_one_width && length != columns)
        fail_at_position(error, count,
                         "has %" PRIu64 " heap%s, but %s holds a table of one width, here %" PRIu64
                         "; " OPTION("pad") " N fills every position up to N heaps with zeros",
                         length, plural(length), writer->format->name, columns);
    else
        fail_at_position(error, count,
                         "is empty, which %s cannot hold; " OPTION("pad 1") " gives it one heap of 0",
                         writer->format->name);
    return count;
}

static bool write_as_is(const struct position_writer *writer, const struct part *part, struct sink *sink,
                        struct error *error) {
    struct part held = *part;
    held.batch.count = count_positions_held(writer, part, error);
    part->totals->heaps += part_heaps(part);
    return (held.batch.count == 0 || writer->format->positions->write(writer, &held, sink, error)) &&
           held.batch.count == part->batch.count;
}

static bool write_padded_fragment(const struct position_writer *writer, struct part part, struct sink *sink,
                                  struct error *error) {
    static const uint8_t zeros[ZEROS];
    bool was_last = part.closes;
    part.whole_length = larger(part.whole_length, writer->pad);
    for (;;) {
        uint64_t done = part.heaps_before + part.batch.length;
        part.closes = done == part.whole_length;
        if (part.batch.length && !write_as_is(writer, &part, sink, error)) return false;
        if (!was_last || part.closes) return true;
        part.heaps_before = done;
        part.batch = batch_of_one((struct span){zeros, smaller(ZEROS, part.whole_length - done), 1});
    }
}

/* The next positions of the part, as many as fit the scratch with their zeros; or else one, as a fragment. */
static struct part pad_some(struct part part, size_t first, uint64_t pad, uint8_t *scratch) {
    uint32_t *starts = (uint32_t *)(void *)(scratch + PADDED_BYTES);
    size_t count = 0, done = 0, width = part.batch.width;
    for (starts[0] = 0; first + count < part.batch.count; starts[++count] = (uint32_t)done) {
        struct span position = batch_position(&part.batch, first + count);
        size_t length = larger(position.length, pad);
        if (length > PADDED_BYTES / width - done) break;
        memcpy(scratch + done * width, position.heaps, position.length * width);
        memset(scratch + (done + position.length) * width, 0, (length - position.length) * width);
        done += length;
    }
    struct span next = batch_position(&part.batch, first);
    struct part padded =
        count ? whole_part((struct batch){scratch, next.width, .count = count, .starts = starts}, 0)
              : fragment_part(next, 0, next.length, 0);
    padded.positions_done = part.positions_done + first;
    padded.first_length = part.first_length;
    padded.totals = part.totals;
    return padded;
}

bool write_positions(void *context, const struct part *part, struct sink *sink, struct error *error) {
    const struct position_writer *writer = context;
    if (!writer->pad) return write_as_is(writer, part, sink, error);
    if (part->is_fragment) return write_padded_fragment(writer, *part, sink, error);
    uint8_t *scratch = malloc(PADDED_BYTES + (PADDED_BYTES + 1) * sizeof(uint32_t));
    bool is_written = scratch || fail_memory(error);
    for (size_t done = 0; is_written && done < part->batch.count;) {
        struct part padded = pad_some(*part, done, writer->pad, scratch);
        is_written = padded.is_fragment ? write_padded_fragment(writer, padded, sink, error)
                                        : write_as_is(writer, &padded, sink, error);
        if (!is_written) error->position += done;
        done += padded.batch.count;
    }
    free(scratch);
    return is_written;
}

size_t count_numbers_held(const struct kernel *kernel, const struct results *results, size_t rows,
                          enum field field, const struct integer_type *integer, struct error *error) {
    struct span numbers = span_slice(results->numbers[field], 0, rows);
    if (is_among(field, FLAG_FIELDS) || low_bits(8 * (size_t)numbers.width) <= integer->largest ||
        kernel->or_span(numbers) <= integer->largest)
        return rows;
    size_t row = 0;
    while (row < rows && (span_heap(numbers, row) <= integer->largest ||
                          (is_among(field, SIGNED_FIELDS) && span_heap(numbers, row) == UINT64_MAX)))
        row++;
    if (row == rows) return row;
    fail_at_position(
        error, row_position(results, row),
        "has a `%s` of %" PRIu64 ", which overflows %s; " OPTION("dtype %s") " holds it", field_name(field),
        span_heap(numbers, row), integer->name,
        integer_type_for(larger(span_heap(numbers, row), is_among(field, SIGNED_FIELDS) ? INT16_MAX : 0))
            ->name);
    return row;
}
