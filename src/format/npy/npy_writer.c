/* Writing NumPy arrays, of positions or of results. */
#include "format/npy/header.h"
#include "format/writer.h"

enum { STEP = 16 << 10 };

/* One column makes a plain array. Several make a structured one, with each aligned to the size of the
 * integers. Flags and masks are booleans, and only they need padding for that. */
struct row_type {
    struct npy_column {
        enum field field;
        const struct integer_type *type;
        size_t length;     /* of a list */
        size_t size, room; /* in bytes, without the padding and with it */
    } columns[MOST_COLUMNS];
    size_t count, size;
};

static bool describe(const struct row_type *row, struct buffer *buffer, struct error *error) {
    for (const struct npy_column *column = row->columns; column < row->columns + row->count; column++) {
        const struct integer_type *type = column->type;
        const char code[] = {type->width == 1 ? '|' : '<', type->name[0], (char)('0' + type->width), '\0'};
        if (row->count == 1) return buffer_print(buffer, error, "'%s'", code);
        if (!buffer_print(buffer, error, "%s('%s', '%s'", column == row->columns ? "[" : ", ",
                          field_name(column->field), code) ||
            !buffer_print(buffer, error, is_among(column->field, LIST_FIELDS) ? ", (%zu,))" : ")",
                          column->length) ||
            (column->room > column->size &&
             !buffer_print(buffer, error, ", ('', '|V%zu')", column->room - column->size)))
            return false;
    }
    return buffer_print(buffer, error, "]");
}

/* The header's size does not depend on the shape, so it can be filled in afterwards. */
static bool write_header(const struct row_type *row, uint64_t rows, struct buffer *buffer,
                         struct error *error) {
    enum { PREFIX = NPY_MAGIC_SIZE + 4, ROOM_AFTER_DESCRIPTION = 94, ALIGNMENT = 64 };
    size_t start = buffer->size;
    if (!buffer_append(buffer, (uint8_t[PREFIX]){NPY_MAGIC "\x01"}, PREFIX, error) ||
        !buffer_print(buffer, error, "{'descr': ") || !describe(row, buffer, error))
        return false;
    size_t size = round_up(buffer->size - start + ROOM_AFTER_DESCRIPTION, ALIGNMENT);
    store_number(buffer->bytes + start + PREFIX - 2, 2, 0, size - PREFIX);
    bool is_matrix = row->count == 1 && is_among(row->columns->field, LIST_FIELDS);
    return buffer_print(buffer, error, ", 'fortran_order': False, 'shape': (%" PRIu64 ",", rows) &&
           buffer_print(buffer, error, is_matrix ? " %zu), }" : "), }", row->columns->length) &&
           buffer_print(buffer, error, "%*s\n", (int)(start + size - buffer->size - 1), "");
}

/* The heaps are one position or more, of `columns` heaps each, from position `first` of the part on. */
static bool write_heaps(const struct position_writer *writer, struct span heaps, size_t first,
                        uint64_t columns, struct sink *sink, struct error *error) {
    const struct integer_type *integer = writer->integer;
    bool may_overflow = low_bits(8 * (size_t)heaps.width) > integer->largest;
    for (size_t done = 0; done < heaps.length; done += STEP) {
        struct span step = span_slice(heaps, done, smaller(STEP, heaps.length - done));
        if (may_overflow && writer->kernel->or_span(step) > integer->largest) {
            while (span_heap(heaps, done) <= integer->largest) done++;
            uint64_t heap = span_heap(heaps, done);
            return fail_at_position(error, first + done / larger(columns, 1),
                                    "has a heap of %" PRIu64
                                    ", which overflows %s; " OPTION("dtype %s") " holds it",
                                    heap, integer->name, integer_type_for(heap)->name);
        }
        uint8_t *target = sink_reserve(sink, step.length * integer->width, error);
        if (!target) return false;
        copy_heaps(target, integer->width, step);
        sink_commit(sink, target + step.length * integer->width);
    }
    return true;
}

static bool write_part(const struct position_writer *writer, const struct part *part, struct sink *sink,
                       struct error *error) {
    size_t rows = part->batch.count, run = part->batch.gap ? 1 : rows;
    uint64_t columns = table_columns(writer, part->first_length);
    if (columns == 0 && part->positions_done + rows > MOST_EMPTY_NPY_ROWS)
        return fail_at_position(
            error, MOST_EMPTY_NPY_ROWS - smaller(part->positions_done, MOST_EMPTY_NPY_ROWS),
            "is past the limit of %d rows in an array of no columns; use " OPTION("pad 1"),
            MOST_EMPTY_NPY_ROWS);
    for (size_t done = 0; done < rows; done += run) {
        struct batch some = batch_slice(&part->batch, done, run);
        if (!write_heaps(writer, batch_extent(&some), done, columns, sink, error)) return false;
    }
    return true;
}

static bool open_array(const struct position_writer *writer, const struct totals *totals,
                       struct buffer *buffer, struct error *error) {
    struct npy_column heaps = {FIELD_HEAPS, writer->integer,
                               .length = table_columns(writer, totals->first_length)};
    return write_header(&(struct row_type){{heaps}, .count = 1}, totals->positions, buffer, error);
}

static const struct position_writer_type npy_writer = {open_array, .write = write_part,
                                                       .needs_one_width = true};

/* A signed field takes the signed type of the same width. */
static void lay_out_row(const struct result_writer *writer, uint64_t first_length, struct row_type *row) {
    enum { BOOLEAN_FIELDS = FLAG_FIELDS | MASK_FIELDS };
    static const char *const signed_names[] = {"i8", "i16", "i32", "i64"};
    unsigned alignment = writer->fields & ~(unsigned)BOOLEAN_FIELDS ? writer->integer->width : 1;
    row->count = row->size = 0;
    do {
        enum field field = writer->columns[row->count];
        const struct integer_type *type = is_among(field, BOOLEAN_FIELDS) ? &boolean_type : writer->integer;
        if (is_among(field, SIGNED_FIELDS)) type = integer_type_named(signed_names[lowest_bit(type->width)]);
        size_t length = is_among(field, LIST_FIELDS) ? first_length : 1;
        if (is_among(field, MASK_FIELDS)) length *= writer->max_take;
        size_t size = length * type->width, room = round_up(size, alignment);
        row->columns[row->count] = (struct npy_column){field, type, length, size, room};
        row->size += room;
    } while (writer->columns[++row->count] != FIELD_NONE);
}

static bool write_result_header(const struct result_writer *writer, const struct totals *totals,
                                struct buffer *buffer, struct error *error) {
    struct row_type row;
    lay_out_row(writer, totals->first_length, &row);
    return write_header(&row, totals->rows, buffer, error);
}

/* How many rows, from the first, have lists as long as the run's first, and heaps that the integer type
 * holds. If not all, it fails at the next. */
static size_t count_lists_held(const struct result_writer *writer, const struct results *results,
                               struct error *error) {
    const struct batch *positions = results->positions;
    uint64_t largest = writer->integer->largest;
    bool overflows =
        is_among(FIELD_HEAPS, writer->fields) && writer->kernel->or_span(batch_extent(positions)) > largest;
    for (size_t row = 0; row < (positions->starts || overflows ? results->count : 1); row++) {
        size_t position = row_position(results, row), length = batch_length(positions, position);
        if (length != results->part->first_length)
            fail_at_position(
                error, position,
                "has %zu heap%s, but masks and heaps in npy are of one length, here that of %" PRIu64
                "; `nimsum convert` with " OPTION("pad") " N fills every position up to N heaps",
                length, plural(length), results->part->first_length);
        else if (overflows && writer->kernel->or_span(batch_position(positions, position)) > largest)
            fail_at_position(error, position, "has a heap in `heaps` that overflows %s",
                             writer->integer->name);
        else
            continue;
        return row;
    }
    return results->count;
}

/* The masks are copied in small pieces. For a large one glibc uses `rep movsb`, which on Zen 3 runs at half
 * the speed unless the two buffers happen to be aligned alike. */
static bool write_masks(const uint8_t *masks, size_t size, struct sink *sink, struct error *error) {
    enum { PIECE = 2 << 10 };
    for (size_t done = 0; done < size; done += PIECE)
        if (!sink_write(sink, masks + done, smaller(PIECE, size - done), error)) return false;
    return true;
}

static bool write_with_lists(const struct row_type *type, const struct results *results, size_t rows,
                             struct sink *sink, struct error *error) {
    if (type->count == 1 && is_among(type->columns->field, MASK_FIELDS) && !results->position_of)
        return write_masks(results->lists[type->columns->field].heaps, rows * type->size, sink, error);
    for (size_t row = 0; row < rows; row++) {
        uint8_t *target = sink_reserve(sink, type->size, error);
        if (!target) return false;
        for (const struct npy_column *column = type->columns; column < type->columns + type->count;
             column++) {
            if (column->room > column->size) memset(target + column->size, 0, column->room - column->size);
            if (is_among(column->field, MASK_FIELDS))
                memcpy(target, row_list(results, column->field, row).heaps, column->size);
            else if (is_among(column->field, LIST_FIELDS))
                copy_heaps(target, column->type->width, row_list(results, column->field, row));
            else
                store_number(target, column->type->width, 0, span_heap(results->numbers[column->field], row));
            target += column->room;
        }
        sink_commit(sink, target);
    }
    return true;
}

static bool write_results(const struct result_writer *writer, const struct results *results,
                          struct sink *sink, struct error *error) {
    struct row_type type;
    struct span numbers[MOST_COLUMNS];
    lay_out_row(writer, results->part->first_length, &type);
    bool has_lists = writer->fields & LIST_FIELDS;
    size_t rows = has_lists ? count_lists_held(writer, results, error) : results->count;
    for (size_t index = 0; index < type.count; index++) {
        enum field field = type.columns[index].field;
        if (is_among(field, LIST_FIELDS)) continue;
        rows = count_numbers_held(writer->kernel, results, rows, field, type.columns[index].type, error);
        numbers[index] = results->numbers[field];
    }
    if (has_lists) return write_with_lists(&type, results, rows, sink, error) && rows == results->count;
    uint8_t *target = sink_reserve(sink, rows * type.size, error);
    if (!target) return false;
    interleave(target, (unsigned)type.columns->room, numbers, type.count, rows);
    sink_commit(sink, target + rows * type.size);
    return rows == results->count;
}

static const struct result_writer_type npy_result_writer = {
    .fields = ALL_FIELDS & ~(POSITION_FIELDS | 1 << FIELD_VERDICT),
    .default_field = FIELD_WIN,
    .opening = write_result_header,
    .write = write_results,
};

const struct format npy_format = {"npy",
                                  ".npy",
                                  MAGIC(NPY_MAGIC),
                                  .reader = &npy_reader,
                                  .positions = &npy_writer,
                                  .results = &npy_result_writer,
                                  .is_binary = true,
                                  .uses_width = true,
                                  .uses_dtype = true,
                                  .opening_kind = OPENS_WITH_PADDED_COUNT,
                                  .sharding = ALWAYS_SHARDS};
