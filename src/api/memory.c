/* Results into memory: the caller's arrays, or a callback. Memory is a format like any other, but for having
 * no name that an option could give. Where each row's place in the caller's arrays is known, any thread
 * stores it there at once. Otherwise the rows wait for their turn as records: a count, then each column as an
 * array of its own, lists with their offsets first. */
#include "api/run.h"
#include "base/platform.h"

enum { RECORD_HEAPS = 1 << 20 }; /* a record ends with the row that takes its lists past this */

/* The state of the format's writer. The context of its consumer is the report. */
struct memory {
    struct report report;
    const nimsum_job *job;
    struct heap_array targets[MOST_COLUMNS]; /* for a callback, these only describe its arrays */
    size_t count;
    size_t stored_size; /* of a row in the targets; lists with offsets go through the sink */
    const uint64_t *pad;
    bool stores_at_once;
    uint64_t rows_done;
};

/* A move field's list is empty in a row with no move. */
static struct span list_to_store(const struct results *results, enum field field, size_t row) {
    struct span list = row_list(results, field, row);
    return is_among(field, MOVE_FIELDS) && !results->has_move[row] ? span_slice(list, 0, 0) : list;
}

static size_t padded_length(struct span list, enum field field, uint64_t pad) {
    bool is_padded = !is_among(field, MASK_FIELDS) && (list.length || !is_among(field, MOVE_FIELDS));
    return is_padded ? larger(list.length, pad) : list.length;
}

/* Whether the lists lie one after another, each as long as it is to be in the target. */
static bool lists_lie_ready(const struct results *results, enum field field, uint64_t pad,
                            const struct heap_array *target) {
    const struct batch *batch = &results->lists[field];
    return !is_among(field, MOVE_FIELDS) && !results->position_of && !batch->gap &&
           (!pad || (!batch->starts && batch->length >= pad)) &&
           (target->offsets.width || (!batch->starts && batch->length == target->columns));
}

static bool check_list(const struct memory *memory, const struct heap_array *target,
                       const struct results *results, size_t row, struct error *error) {
    enum field field = target->field;
    struct span list = list_to_store(results, field, row);
    size_t length = padded_length(list, field, *memory->pad);
    bool is_mask = is_among(field, MASK_FIELDS);
    if (!target->offsets.width && length != target->columns && (length || !is_among(field, MOVE_FIELDS)))
        return fail_at_position(error, row_position(results, row),
                                "has %zu %s%s in `%s`, and the array has rows of %zu; give it offsets%s",
                                length, is_mask ? "action" : "heap", plural(length), field_name(field),
                                target->columns, is_mask ? "" : ", or see " OPTION("pad"));
    return memory->job->kernel->or_span(list) <= target->integer->largest ||
           fail_at_position(error, row_position(results, row), "has a heap in `%s` that overflows %s",
                            field_name(field), target->integer->name);
}

/* How many of the first `rows` the target can hold. If not all, it fails at the next. */
static size_t count_rows_held(const struct memory *memory, const struct heap_array *target,
                              const struct results *results, size_t rows, struct error *error) {
    const struct kernel *kernel = memory->job->kernel;
    if (!is_among(target->field, LIST_FIELDS))
        return count_numbers_held(kernel, results, rows, target->field, target->integer, error);
    const struct batch *batch = &results->lists[target->field];
    uint64_t largest = target->integer->largest;
    if ((target->offsets.width || lists_lie_ready(results, target->field, *memory->pad, target)) &&
        (low_bits(8 * (size_t)batch->width) <= largest || kernel->or_span(batch_extent(batch)) <= largest))
        return rows;
    size_t row = 0;
    while (row < rows && check_list(memory, target, results, row, error)) row++;
    return row;
}

/* Stores the numbers, and then zeros up to the length. */
static void store(uint8_t *first, ptrdiff_t stride, unsigned width, struct span numbers, size_t length) {
    size_t done = stride == (ptrdiff_t)width ? numbers.length : 0;
    copy_heaps(first, width, span_slice(numbers, 0, done));
    for (; done < length; done++)
        store_number(first + (ptrdiff_t)done * stride, width, 0,
                     done < numbers.length ? span_heap(numbers, done) : 0);
}

/* A new array has no pages yet. Threads that fault on one huge page together each clear a page, and only one
 * of those is kept. So the thread that enters a page faults the next page in beforehand. */
static void prepare_next_page(const struct heap_array *target, size_t at, size_t count) {
    const size_t page = 2 << 20, width = target->integer->width * target->columns;
    if (target->offsets.width || target->row_stride != (ptrdiff_t)width) return;
    size_t next = at * width + (-(uintptr_t)(target->data + at * width) & (page - 1)) + page;
    if (next - page < (at + count) * width && next + page <= target->rows * width)
        advise_pages(PREPARE_PAGES, target->data + next, page);
}

static bool fail_too_small(const struct heap_array *target, struct error *error) {
    return fail(error, ERROR_USAGE, "the array for `%s` is too small for the results",
                field_name(target->field));
}

/* Stores `count` rows of a field of the results, from row `first` on, in the target from its row `at` on. */
static bool store_rows(const struct kernel *kernel, const struct heap_array *target, size_t at,
                       const struct results *results, enum field field, size_t first, size_t count,
                       uint64_t pad, struct error *error) {
    unsigned width = target->integer->width;
    if (at + count > target->rows) return fail_too_small(target, error);
    prepare_next_page(target, at, count);
    struct span offsets = target->offsets;
    uint64_t end = offsets.width ? span_heap(offsets, at) : 0;
    uint8_t *place = (uint8_t *)target->data +
                     (offsets.width ? (ptrdiff_t)(end * width) : (ptrdiff_t)at * target->row_stride);
    bool has_no_gaps = target->row_stride == (ptrdiff_t)(target->columns * width);
    if (!is_among(field, LIST_FIELDS)) {
        struct span numbers = span_slice(results->numbers[field], first, count);
        if (has_no_gaps && width < numbers.width)
            kernel->narrow(numbers, width, place);
        else if (has_no_gaps && width == sizeof(uint64_t))
            kernel->widen(numbers, place);
        else
            store(place, target->row_stride, width, numbers, count);
        return true;
    }
    bool is_bulk = lists_lie_ready(results, field, pad, target) && has_no_gaps &&
                   target->column_stride == (ptrdiff_t)width;
    for (size_t row = 0; row < count && (offsets.width || !is_bulk); row++) {
        struct span list = list_to_store(results, field, first + row);
        size_t length = offsets.width ? padded_length(list, field, pad) : target->columns;
        if (offsets.width && (end += length) > smaller(target->columns, low_bits(8 * offsets.width - 1)))
            return fail_too_small(target, error);
        if (offsets.width) store_number((uint8_t *)offsets.heaps, offsets.width, at + row + 1, end);
        if (is_bulk) continue;
        store(place, target->column_stride, width, list, length);
        place += offsets.width ? (ptrdiff_t)(length * width) : target->row_stride;
    }
    if (!is_bulk) return true;
    struct batch some = batch_slice(&results->lists[field], first, count);
    copy_heaps(place, width, batch_extent(&some));
    return true;
}

/* The column that starts at `*place` in a record, past which that is moved. */
static struct heap_array column_in_record(const struct heap_array *target, size_t rows, uint8_t **place) {
    struct heap_array column = {
        .rows = rows, .columns = 1, .field = target->field, .integer = target->integer};
    if (is_among(column.field, LIST_FIELDS)) {
        column.offsets = (struct span){*place, rows + 1, sizeof(uint64_t)};
        column.columns = span_heap(column.offsets, rows);
        *place += (rows + 1) * sizeof(uint64_t);
    }
    column.data = *place;
    column.column_stride = column.integer->width;
    column.row_stride = (ptrdiff_t)(column.columns * column.integer->width);
    *place +=
        round_up((column.offsets.width ? column.columns : rows) * column.integer->width, sizeof(uint64_t));
    return column;
}

/* Writes one record from row `*first` on, and moves that past it. */
static bool write_record(const struct memory *memory, const struct results *results, size_t count,
                         size_t *first, struct sink *sink, struct error *error) {
    unsigned list_fields = memory->report.writer.fields & LIST_FIELDS;
    uint64_t pad = *memory->pad, heaps[FIELD_NONE] = {0};
    size_t rows = list_fields ? 0 : count, size = sizeof(uint64_t);
    for (uint64_t total = 0; *first + rows < count && total < RECORD_HEAPS; rows++)
        for (unsigned left = list_fields; left; left &= left - 1) {
            enum field field = lowest_bit(left);
            size_t length = padded_length(list_to_store(results, field, *first + rows), field, pad);
            heaps[field] += length;
            total += length;
        }
    const struct heap_array *end = memory->targets + memory->count;
    for (const struct heap_array *target = memory->targets; target < end; target++)
        size += (rows + 2) * sizeof(uint64_t) + heaps[target->field] * target->integer->width;
    uint8_t *place = sink_reserve(sink, size, error);
    if (!place) return false;
    store_number(place, sizeof(uint64_t), 0, rows);
    place += sizeof(uint64_t);
    for (const struct heap_array *target = memory->targets; target < end; target++) {
        store_number(place, sizeof(uint64_t), 0, 0);
        store_number(place, sizeof(uint64_t), rows, heaps[target->field]);
        struct heap_array column = column_in_record(target, rows, &place);
        if (!store_rows(memory->job->kernel, &column, 0, results, column.field, *first, rows, pad, error))
            return false;
    }
    sink_commit(sink, place);
    *first += rows;
    return true;
}

static bool write_results(const struct result_writer *writer, const struct results *results,
                          struct sink *sink, struct error *error) {
    const struct memory *memory = writer->own;
    const struct heap_array *end = memory->targets + memory->count;
    size_t held = results->count, at = results->part->positions_done + results->first;
    for (const struct heap_array *target = memory->targets; target < end; target++)
        held = count_rows_held(memory, target, results, held, error);
    for (const struct heap_array *target = memory->targets; memory->stores_at_once && held && target < end;
         target++)
        if (!store_rows(writer->kernel, target, at, results, target->field, 0, held, *memory->pad, error))
            return false;
    for (size_t first = 0; !memory->stores_at_once && first < held;)
        if (!write_record(memory, results, held, &first, sink, error)) return false;
    return held == results->count;
}

/* Stores a record's column in the caller's array. The column is dressed as results, for store_rows(). */
static bool copy_column(const struct kernel *kernel, const struct heap_array *column,
                        const struct heap_array *target, size_t at, struct error *error) {
    uint32_t starts[MOST_OUTCOMES + 1];
    struct batch lists = {column->data, column->integer->width, .count = column->rows, .starts = starts};
    struct results results = {.count = column->rows, .positions = &lists, .lists[FIELD_HEAPS] = lists};
    results.numbers[FIELD_SUM] = (struct span){column->data, column->rows, lists.width};
    if (column->offsets.width) copy_heaps(starts, sizeof *starts, column->offsets);
    enum field dress = column->offsets.width ? FIELD_HEAPS : FIELD_SUM;
    return store_rows(kernel, target, at, &results, dress, 0, column->rows, 0, error);
}

/* Takes the records, in order. */
static bool receive(void *context, struct view bytes, struct error *error) {
    struct memory *memory = ((const struct report *)context)->writer.own;
    const nimsum_job *job = memory->job;
    for (uint8_t *place = (uint8_t *)bytes.bytes; place < bytes.bytes + bytes.size;) {
        size_t rows = load_number(place, sizeof(uint64_t), 0);
        nimsum_array arrays[MOST_COLUMNS];
        const nimsum_array *columns[MOST_COLUMNS];
        place += sizeof(uint64_t);
        for (size_t index = 0; index < memory->count; index++) {
            struct heap_array column = column_in_record(&memory->targets[index], rows, &place);
            if (job->has_targets &&
                !copy_column(job->kernel, &column, &job->targets[index], memory->rows_done, error))
                return false;
            arrays[index] = (nimsum_array){sizeof *arrays,
                                           field_name(column.field),
                                           column.integer->name,
                                           (void *)column.data,
                                           rows,
                                           column.columns,
                                           .offsets = (void *)column.offsets.heaps,
                                           .offset_bytes = column.offsets.width};
            columns[index] = &arrays[index];
        }
        memory->rows_done += rows;
        if (!job->has_targets && job->setup.on_rows(job->setup.context, columns, memory->count))
            return fail(error, ERROR_STOPPED, "the callback asked to stop");
    }
    return true;
}

/* Stores the positions themselves, for a command that evaluates none. */
static bool copy_part(void *context, const struct part *part, struct sink *sink, struct error *error) {
    const struct result_writer *writer = &((const struct report *)context)->writer;
    for (size_t done = 0; done < part->batch.count; done += MOST_OUTCOMES) {
        struct batch batch =
            batch_slice(&part->batch, done, smaller(MOST_OUTCOMES, part->batch.count - done));
        struct results results = {batch.count, .lists[FIELD_HEAPS] = batch, .positions = &batch, .part = part,
                                  .first = done};
        if (writer->format->results->write(writer, &results, sink, error)) continue;
        error->position += done;
        return false;
    }
    part->totals->rows += part->batch.count;
    part->totals->heaps += part_heaps(part);
    return true;
}

/* What a callback gets for the field, where the option `dtype` is this integer. */
static struct heap_array callback_array(enum field field, const struct integer_type *integer) {
    if (is_among(field, SIGNED_FIELDS) && integer->name[0] != 'i') integer = integer_type_named("i64");
    if (is_among(field, WORD_FIELDS)) integer = integer_type_named("u8");
    if (is_among(field, FLAG_FIELDS | MASK_FIELDS)) integer = &boolean_type;
    unsigned offset_width = is_among(field, LIST_FIELDS) ? sizeof(uint64_t) : 0;
    return (struct heap_array){.offsets.width = offset_width, .field = field, .integer = integer};
}

static bool open_memory(struct result_writer *writer, struct error *error) {
    struct memory *memory = writer->own;
    const nimsum_job *job = memory->job;
    for (const enum field *field = writer->columns; *field != FIELD_NONE; field++, memory->count++) {
        struct heap_array *target = &memory->targets[memory->count];
        *target = job->has_targets ? job->targets[memory->count]
                                   : callback_array(*field, dtype_or(&job->options, "u64"));
        if (is_among(*field, SIGNED_FIELDS) && target->integer->name[0] != 'i')
            return fail(error, ERROR_USAGE,
                        "the array for `%s` must be of a signed type, since it has -1 where there is no move",
                        field_name(*field));
        if (target->offsets.heaps)
            store_number((uint8_t *)target->offsets.heaps, target->offsets.width, 0, 0);
        memory->stored_size += target->offsets.heaps ? 0 : target->columns * target->integer->width;
        memory->stores_at_once &= !target->offsets.heaps;
    }
    return true;
}

static const struct result_writer_type memory_writer = {ALL_FIELDS & ~(1 << FIELD_VERDICT), FIELD_WIN,
                                                        .may_repeat_fields = true, .open = open_memory,
                                                        .write = write_results};
static const struct format memory_format = {"an array", .results = &memory_writer};

bool launch_to_memory(nimsum_job *job, struct report_options options, struct error *error) {
    /* A generator that is the job's source has a `pad` of its own, which is known once it has begun. */
    const nimsum_job *padder = job->source.type == &generator_job_type ? job->source.own : job;
    struct memory memory = {.report.options = options,
                            .job = job,
                            .pad = &padder->options.pad,
                            .stores_at_once = job->has_targets && !options.has_all_moves && !options.plays};
    bool evaluates = !(job->command & (GEN | CONVERT));
    struct consumer consumer = {0};
    if (job->options.summary || (job->has_targets && !job->target_count)) {
        if (evaluates) consumer = counting_consumer(job->game, &memory.report);
        return launch(job, consumer, NULL, error);
    }
    enum field fields[MOST_COLUMNS + 1];
    for (size_t index = 0; index < job->target_count; index++) fields[index] = job->targets[index].field;
    fields[job->target_count] = FIELD_NONE;
    if (job->has_targets) options.fields = fields;
    options.format = &memory_format;
    options.own = &memory;
    if (!report_open(&memory.report, &options, job->game, error)) return false;
    if (!evaluates && memory.report.writer.fields != 1 << FIELD_HEAPS)
        return fail(error, ERROR_USAGE, "%s gives only heaps; a job for eval gives the other fields",
                    command_name(job->command));
    note_idle_for_report(job, &memory.report);
    consumer = evaluates ? reporting_consumer(job->game, &memory.report)
                         : (struct consumer){&memory.report, HOLD_ALL, .consume = copy_part};
    consumer.receive = receive;
    consumer.stored_size = evaluates ? memory.stored_size : 0;
    return launch(job, consumer, NULL, error);
}
