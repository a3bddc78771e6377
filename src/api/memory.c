/* Where each row's place in the caller's arrays is known, any thread stores it there at once. Otherwise the
 * rows wait for their turn as records: a count, then each column as an array of its own, lists with their
 * offsets first. */
#include "api/memory.h"

#include "base/platform.h"

enum { RECORD_HEAPS = 1 << 20 }; /* a record ends with the row that takes its lists past this */

static const struct integer_type *type_of(const struct result_writer *writer, size_t column) {
    const struct memory *memory = writer->own;
    if (memory->targets) return memory->targets[column].integer;
    enum field field = writer->columns[column];
    if (is_among(field, WORD_FIELDS)) return integer_type_for(UINT8_MAX);
    if (is_among(field, SIGNED_FIELDS) && writer->integer->name[0] != 'i') return integer_type_named("i64");
    return is_among(field, FLAG_FIELDS | MASK_FIELDS) ? &boolean_type : writer->integer;
}

/* A move field's list is empty in a row with no move. */
static struct span list_to_store(const struct results *results, enum field field, size_t row) {
    struct span list = row_list(results, field, row);
    return is_among(field, MOVE_FIELDS) && !results->has_move[row] ? span_slice(list, 0, 0) : list;
}

static size_t padded_length(struct span list, enum field field, uint64_t pad) {
    bool is_padded = !is_among(field, MASK_FIELDS) && (list.length || !is_among(field, MOVE_FIELDS));
    return is_padded ? larger(list.length, pad) : list.length;
}

/* Whether the lists lie just as they are to be stored, one after another. */
static bool lists_lie_ready(const struct results *results, enum field field, uint64_t pad) {
    const struct batch *batch = &results->lists[field];
    return !is_among(field, MOVE_FIELDS) && !results->position_of && !batch->gap &&
           (!pad || (!batch->starts && batch->length >= pad));
}

static bool check_list(const struct result_writer *writer, size_t column, const struct results *results,
                       size_t row, struct error *error) {
    const struct memory *memory = writer->own;
    const struct target *target = memory->targets ? &memory->targets[column] : NULL;
    const struct integer_type *integer = type_of(writer, column);
    enum field field = writer->columns[column];
    struct span list = list_to_store(results, field, row);
    size_t length = padded_length(list, field, memory->pad);
    bool is_uneven =
        target && !target->offsets && length != target->columns && (length || !is_among(field, MOVE_FIELDS));
    if (is_uneven && is_among(field, MASK_FIELDS))
        return fail_at_position(error, row_position(results, row),
                                "has %zu action%s in `%s`, and the array has rows of %zu; give it offsets",
                                length, plural(length), field_name(field), target->columns);
    if (is_uneven)
        return fail_at_position(
            error, row_position(results, row),
            "has %zu heap%s in `%s`, and the array has rows of %zu; give it offsets, or see " OPTION("pad"),
            length, plural(length), field_name(field), target->columns);
    if (writer->kernel->or_span(list) > integer->largest)
        return fail_at_position(error, row_position(results, row), "has a heap in `%s` that overflows %s",
                                field_name(field), integer->name);
    return true;
}

/* How many of the first `rows` the column can hold. If not all, it fails at the next. */
static size_t count_rows_held(const struct result_writer *writer, size_t column,
                              const struct results *results, size_t rows, struct error *error) {
    const struct memory *memory = writer->own;
    const struct target *target = memory->targets ? &memory->targets[column] : NULL;
    enum field field = writer->columns[column];
    if (!is_among(field, LIST_FIELDS))
        return count_numbers_held(writer->kernel, results, rows, field, type_of(writer, column), error);
    const struct batch *batch = &results->lists[field];
    uint64_t largest = type_of(writer, column)->largest;
    if (lists_lie_ready(results, field, memory->pad) &&
        (!target || target->offsets || (!batch->starts && batch->length == target->columns)) &&
        (low_bits(8 * (size_t)batch->width) <= largest ||
         writer->kernel->or_span(batch_extent(batch)) <= largest))
        return rows;
    size_t row = 0;
    while (row < rows && check_list(writer, column, results, row, error)) row++;
    return row;
}

static void store(uint8_t *first, ptrdiff_t stride, unsigned width, struct span numbers) {
    if (stride == (ptrdiff_t)width)
        copy_heaps(first, width, numbers);
    else
        for (size_t index = 0; index < numbers.length; index++)
            store_number(first + (ptrdiff_t)index * stride, width, 0, span_heap(numbers, index));
}

static void store_list(const struct target *target, uint8_t *first, struct span list, size_t length) {
    unsigned width = target->integer->width;
    store(first, target->column_stride, width, list);
    for (size_t done = list.length; done < length; done++)
        store_number(first + (ptrdiff_t)done * target->column_stride, width, 0, 0);
}

/* A new array has no pages yet. Threads that fault on one huge page together each clear a page, and only one
 * of those is kept. So the thread that enters a page faults the next page in beforehand. */
static void prepare_next_page(const struct target *target, size_t at, size_t count) {
    const size_t page = 2 << 20, width = target->integer->width * target->columns;
    if (target->offsets || target->row_stride != (ptrdiff_t)width) return;
    size_t next = at * width + (-(uintptr_t)(target->data + at * width) & (page - 1)) + page;
    if (next - page < (at + count) * width && next + page <= target->rows * width)
        advise_pages(PREPARE_PAGES, target->data + next, page);
}

static bool fail_too_small(const struct target *target, struct error *error) {
    return fail(error, ERROR_USAGE, "the array for `%s` is too small for the results",
                field_name(target->field));
}

/* Stores `count` rows of one field of the results, from row `first` on, in the target from its row `at` on.
 */
static bool store_rows(const struct kernel *kernel, const struct target *target, size_t at,
                       const struct results *results, enum field field, size_t first, size_t count,
                       uint64_t pad, struct error *error) {
    unsigned width = target->integer->width;
    if (at + count > target->rows) return fail_too_small(target, error);
    prepare_next_page(target, at, count);
    if (!is_among(field, LIST_FIELDS)) {
        struct span numbers = span_slice(results->numbers[field], first, count);
        uint8_t *place = target->data + (ptrdiff_t)at * target->row_stride;
        if (target->row_stride == (ptrdiff_t)width && width < numbers.width)
            kernel->narrow(numbers, width, place);
        else if (target->row_stride == (ptrdiff_t)width && width == sizeof(uint64_t))
            kernel->widen(numbers, place);
        else
            store(place, target->row_stride, width, numbers);
        return true;
    }
    const struct batch *lists = &results->lists[field];
    bool is_bulk = lists_lie_ready(results, field, pad) &&
                   (target->offsets || (!lists->starts && lists->length == target->columns &&
                                        target->column_stride == (ptrdiff_t)width &&
                                        target->row_stride == (ptrdiff_t)(target->columns * width)));
    uint64_t start = target->offsets ? load_number(target->offsets, target->offset_width, at)
                                     : at * target->columns,
             end = start;
    for (size_t row = 0; row < count && (target->offsets || !is_bulk); row++) {
        struct span list = list_to_store(results, field, first + row);
        size_t length = target->offsets ? padded_length(list, field, pad) : target->columns;
        uint8_t *place = target->data + (target->offsets ? (ptrdiff_t)(end * width)
                                                         : (ptrdiff_t)(at + row) * target->row_stride);
        end += length;
        if (target->offsets && end > smaller(target->columns, low_bits(8 * target->offset_width - 1)))
            return fail_too_small(target, error);
        if (target->offsets) store_number(target->offsets, target->offset_width, at + row + 1, end);
        if (!is_bulk) store_list(target, place, list, length);
    }
    if (!is_bulk) return true;
    struct batch some = batch_slice(lists, first, count);
    copy_heaps(target->data + start * width, width, batch_extent(&some));
    return true;
}

/* The column that starts at `*place` in a record, past which that is moved. */
static struct target column_in_record(const struct result_writer *writer, size_t column, size_t rows,
                                      uint8_t **place) {
    struct target target = {writer->columns[column], type_of(writer, column), .rows = rows, .columns = 1};
    target.row_stride = target.column_stride = target.integer->width;
    if (is_among(target.field, LIST_FIELDS)) {
        target.offsets = *place;
        target.offset_width = sizeof(uint64_t);
        target.columns = load_number(target.offsets, sizeof(uint64_t), rows);
        *place += (rows + 1) * sizeof(uint64_t);
    }
    target.data = *place;
    *place += round_up((target.offsets ? target.columns : rows) * target.integer->width, sizeof(uint64_t));
    return target;
}

/* Writes one record from row `*first` on, and moves that past it. */
static bool write_record(const struct result_writer *writer, const struct results *results, size_t count,
                         size_t *first, struct sink *sink, struct error *error) {
    uint64_t pad = ((const struct memory *)writer->own)->pad, heaps[FIELD_NONE] = {0};
    size_t rows = writer->fields & LIST_FIELDS ? 0 : count, size = sizeof(uint64_t);
    for (uint64_t total = 0; *first + rows < count && total < RECORD_HEAPS; rows++)
        for (unsigned lists = writer->fields & LIST_FIELDS; lists; lists &= lists - 1) {
            enum field field = lowest_bit(lists);
            size_t length = padded_length(list_to_store(results, field, *first + rows), field, pad);
            heaps[field] += length;
            total += length;
        }
    for (size_t column = 0; writer->columns[column] != FIELD_NONE; column++)
        size +=
            (rows + 2) * sizeof(uint64_t) + heaps[writer->columns[column]] * type_of(writer, column)->width;
    uint8_t *place = sink_reserve(sink, size, error);
    if (!place) return false;
    store_number(place, sizeof(uint64_t), 0, rows);
    place += sizeof(uint64_t);
    for (size_t column = 0; writer->columns[column] != FIELD_NONE; column++) {
        enum field field = writer->columns[column];
        store_number(place, sizeof(uint64_t), 0, 0);
        store_number(place, sizeof(uint64_t), rows, heaps[field]);
        struct target target = column_in_record(writer, column, rows, &place);
        if (!store_rows(writer->kernel, &target, 0, results, field, *first, rows, pad, error)) return false;
    }
    sink_commit(sink, place);
    *first += rows;
    return true;
}

static bool write_results(const struct result_writer *writer, const struct results *results,
                          struct sink *sink, struct error *error) {
    const struct memory *memory = writer->own;
    size_t held = results->count;
    bool is_at_once = memory->targets && memory->has_row_a_position;
    for (size_t column = 0; writer->columns[column] != FIELD_NONE; column++) {
        held = count_rows_held(writer, column, results, held, error);
        is_at_once = is_at_once && !memory->targets[column].offsets;
    }
    for (size_t column = 0; is_at_once && held && writer->columns[column] != FIELD_NONE; column++)
        if (!store_rows(writer->kernel, &memory->targets[column], results->positions_done, results,
                        writer->columns[column], 0, held, memory->pad, error))
            return false;
    for (size_t first = 0; !is_at_once && first < held;)
        if (!write_record(writer, results, held, &first, sink, error)) return false;
    return held == results->count;
}

/* Stores a record's column in the caller's array. The column is dressed as results, for store_rows(). */
static bool copy_column(const struct kernel *kernel, const struct target *column, const struct target *target,
                        size_t at, struct error *error) {
    uint32_t starts[MOST_OUTCOMES + 1];
    struct batch lists = {
        .heaps = column->data, .width = column->integer->width, .count = column->rows, .starts = starts};
    struct results results = {.count = column->rows, .positions = &lists, .lists[FIELD_HEAPS] = lists};
    results.numbers[FIELD_SUM] = (struct span){column->data, column->rows, lists.width};
    if (column->offsets)
        copy_heaps(starts, sizeof *starts,
                   (struct span){column->offsets, column->rows + 1, column->offset_width});
    return store_rows(kernel, target, at, &results, column->offsets ? FIELD_HEAPS : FIELD_SUM, 0,
                      column->rows, 0, error);
}

bool memory_receive(const struct result_writer *writer, struct view bytes, struct error *error) {
    struct memory *memory = writer->own;
    for (uint8_t *place = (uint8_t *)bytes.bytes; place < bytes.bytes + bytes.size;) {
        size_t rows = load_number(place, sizeof(uint64_t), 0), count = 0;
        nimsum_array arrays[MOST_COLUMNS];
        const nimsum_array *columns[MOST_COLUMNS];
        place += sizeof(uint64_t);
        for (; writer->columns[count] != FIELD_NONE; count++) {
            struct target column = column_in_record(writer, count, rows, &place);
            if (memory->targets &&
                !copy_column(writer->kernel, &column, &memory->targets[count], memory->rows_done, error))
                return false;
            arrays[count] = (nimsum_array){sizeof *arrays,
                                           field_name(column.field),
                                           column.integer->name,
                                           column.data,
                                           rows,
                                           column.columns,
                                           NULL,
                                           column.offsets,
                                           column.offset_width};
            columns[count] = &arrays[count];
        }
        memory->rows_done += rows;
        if (!memory->targets && memory->callback->on_rows(memory->callback->context, columns, count))
            return fail(error, ERROR_STOPPED, "the callback asked to stop");
    }
    return true;
}

static bool open_memory(struct result_writer *writer, struct error *error) {
    const struct memory *memory = writer->own;
    for (size_t column = 0; memory->targets && writer->columns[column] != FIELD_NONE; column++) {
        const struct target *target = &memory->targets[column];
        if (is_among(target->field, SIGNED_FIELDS) && target->integer->name[0] != 'i')
            return fail(error, ERROR_USAGE,
                        "the array for `%s` must be of a signed type, since it has -1 where there is no move",
                        field_name(target->field));
        if (target->offsets) store_number(target->offsets, target->offset_width, 0, 0);
    }
    return true;
}

static const struct result_writer_type memory_writer = {.fields = ALL_FIELDS & ~(1 << FIELD_VERDICT),
                                                        .default_field = FIELD_WIN,
                                                        .may_repeat_fields = true,
                                                        .open = open_memory,
                                                        .write = write_results};

const struct format memory_format = {"an array", .results = &memory_writer};
