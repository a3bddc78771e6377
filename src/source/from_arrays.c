/* A caller's arrays as a source: plan a range (ordered), view or gather it (parallel), number it (ordered).
 * Integers that lie in rows or in columns are handed on where they are. Other elements are copied, and
 * converted if they are not integers in the machine's byte order. */
#include "engine/pipeline.h"
#include "source/source.h"

struct viewing {
    struct joined *next;        /* the first with positions left */
    struct position_range last; /* within `next` */
};

/* Where a row starts among the elements, counted row by row. */
static uint64_t start_of(const struct joined *joined, size_t row) {
    return joined->arrays->offsets.heaps ? span_heap(joined->arrays->offsets, row) : row * joined->columns;
}

static bool check_bounds(const struct joined *joined, size_t row, struct error *error) {
    uint64_t start = start_of(joined, row), end = start_of(joined, row + 1);
    if (!joined->arrays->offsets.heaps || (start <= end && end <= joined->columns)) return true;
    fail(error, ERROR_INPUT,
         "runs from offset %" PRIu64 " to %" PRIu64 "; offsets must not fall, nor pass the %zu heaps", start,
         end, joined->columns);
    return error_in_position(error, joined->first_index + row + 1, 0);
}

/* How many rows from `first` on have at most `room` heaps. The offsets have not been checked yet, so the
 * search must end whatever they are. */
static size_t count_fitting(const struct joined *joined, size_t first, size_t room) {
    size_t low = 0, high = smaller(joined->arrays->rows - first, room);
    while (low < high) {
        size_t middle = high - (high - low) / 2;
        bool fits = start_of(joined, first + middle) - start_of(joined, first) <= room;
        low = fits ? middle : low;
        high = fits ? high : middle - 1;
    }
    return low;
}

static bool plan_rows(struct task *task) {
    enum { GATHERED_COST = 4 }; /* a copy must fit the cache beside what it is made from */
    struct viewing *viewing = task->source;
    const struct joined *joined = task->origin = viewing->next;
    size_t rows = joined->arrays->rows;
    bool is_viewed =
        joined->lies_in_rows ? is_direct_element(joined->arrays->element) : joined->lies_in_columns;
    size_t heap_cost = (size_t)joined->width * (is_viewed ? 1 : GATHERED_COST);
    size_t room = larger(task->pipeline->task_size / heap_cost, joined->count > 1 ? joined->columns : 1);
    struct position_range next = range_after(viewing->last);
    /* Tasks may grow, but a row that has begun in fragments must end in them. */
    next.count = next.heaps_before ? 0 : count_fitting(joined, next.first, room);
    task->range = next;
    if (next.count == 0 && next.first < rows) {
        if (!check_bounds(joined, next.first, &task->error)) return false;
        range_take_fragment(&next, start_of(joined, next.first + 1) - start_of(joined, next.first), room);
    }
    task->range = viewing->last = next;
    uint64_t end = next.first + next.count;
    task->input_size = heap_cost * (next.whole_length ? next.heap_count
                                                      : start_of(joined, end) - start_of(joined, next.first));
    uint64_t done = joined->first_index + end - task->pipeline->first_index, all = task->pipeline->positions;
    task->share = all == UNKNOWN ? -1 : (double)done / (double)larger(all, 1);
    if (end < rows) return true;
    viewing->next = joined->next;
    viewing->last = (struct position_range){0};
    return viewing->next != NULL;
}

static bool take_offsets(struct task *task, const struct joined *joined, struct batch *batch) {
    struct position_range range = task->range;
    if (!buffer_resize(&task->chunk.starts, (range.count + 1) * sizeof(uint32_t), &task->error)) return false;
    uint32_t *starts = ITEMS(uint32_t, task->chunk.starts);
    struct span offsets = span_slice(joined->arrays->offsets, range.first, range.count + 1);
    uint64_t first = span_heap(offsets, 0), last = first, falls = 0;
    FOR_WIDTH(
        offsets.width, for (size_t index = 0; index <= range.count; index++) {
            uint64_t offset = load_number(offsets.heaps, WIDTH, index);
            falls |= offset < last;
            starts[index] = (uint32_t)((last = offset) - first);
        });
    for (size_t row = range.first; (falls || last > joined->columns) && row < range.first + range.count;
         row++)
        if (!check_bounds(joined, row, &task->error)) return false;
    batch->starts = starts;
    return true;
}

/* Copies `count` elements from each of so many lines, to lie one after another. */
SPECIALISED void gather(uint8_t *target, unsigned width, const uint8_t *first, size_t lines,
                        ptrdiff_t line_stride, size_t count, ptrdiff_t stride) {
    for (size_t line = 0; line < lines; line++, target += count * width, first += line_stride)
#pragma GCC unroll 4
        for (size_t index = 0; index < count; index++)
            store_number(target, width, index, load_number(first + (ptrdiff_t)index * stride, width, 0));
}

/* Checks the elements, and converts them into `copy` unless they are heaps as they lie. Returns how many come
 * before the first that is no heap. */
static size_t read_elements(struct task *task, struct element_type element, struct span *heaps,
                            uint8_t *copy) {
    size_t good = convert_elements(task->pipeline->pass->kernel, element, *heaps, copy, &task->error);
    if (!is_direct_element(element)) heaps->heaps = copy;
    return good;
}

static const uint8_t *element_at(const struct heap_array *array, size_t row, size_t column) {
    return array->data + (ptrdiff_t)row * array->row_stride + (ptrdiff_t)column * array->column_stride;
}

/* For one array: adds the task's rows, or its fragment of a row. */
static bool add_rows(struct task *task, const struct joined *joined) {
    const struct heap_array *array = joined->arrays;
    struct position_range range = task->range;
    struct batch batch = {.width = joined->width, .count = range.count, .length = joined->columns};
    if (array->offsets.heaps && !range.whole_length && !take_offsets(task, joined, &batch)) return false;
    uint64_t start = start_of(joined, range.first) + range.heaps_before;
    size_t length =
        range.whole_length ? range.heap_count : start_of(joined, range.first + range.count) - start;
    bool is_in_place = joined->lies_in_rows, is_direct = is_direct_element(array->element);
    if (!(is_in_place && is_direct) &&
        !buffer_resize(&task->chunk.numbers, length * batch.width, &task->error))
        return false;
    uint8_t *copy = task->chunk.numbers.bytes;
    struct span heaps = {is_in_place ? array->data + start * batch.width : copy, length, batch.width};
    size_t lines = larger(range.count, 1);
    if (!is_in_place)
        FOR_WIDTH(batch.width, gather(copy, WIDTH, element_at(array, range.first, range.heaps_before), lines,
                                      array->row_stride, length / lines, array->column_stride));

    /* The consumer of whole positions checks their signs in its own pass over them. */
    batch.is_signed = is_direct && array->element.kind == 'i' && !range.whole_length;
    size_t good = batch.is_signed ? length : read_elements(task, array->element, &heaps, copy);
    if (good < length) {
        size_t row = range.first;
        while (start_of(joined, row + 1) <= start + good) row++;
        return error_in_position(&task->error, joined->first_index + row + 1,
                                 start + good - start_of(joined, row) + 1);
    }
    batch.heaps = heaps.heaps;
    return add_part(&task->chunk.parts,
                    range.whole_length ? fragment_part(heaps, range.heaps_before, range.whole_length, 0)
                                       : whole_part(batch, 0),
                    &task->error);
}

/* For whole positions: adds the task's rows as a span for each column. */
static bool add_columns(struct task *task, const struct joined *joined) {
    struct chunk *chunk = &task->chunk;
    size_t rows = task->range.count, good_rows = rows, place = 0;
    bool is_viewed = joined->lies_in_columns;
    if (!buffer_resize(&chunk->numbers, is_viewed ? 0 : rows * joined->columns * joined->width,
                       &task->error) ||
        !buffer_resize(&chunk->own, joined->columns * sizeof(struct span), &task->error))
        return false;
    struct span *columns = ITEMS(struct span, chunk->own);
    for (const struct heap_array *array = joined->arrays; array < joined->arrays + joined->count; array++)
        for (size_t column = 0; column < array->columns; column++, place++) {
            struct span *heaps = &columns[place];
            *heaps =
                (struct span){element_at(array, task->range.first, column), good_rows, array->element.size};
            if (is_viewed) continue;
            uint8_t *copy = chunk->numbers.bytes + place * rows * joined->width;
            if (array->row_stride != (ptrdiff_t)heaps->width) {
                FOR_WIDTH(heaps->width, gather(copy, WIDTH, heaps->heaps, 1, 0, rows, array->row_stride));
                heaps->heaps = copy;
            }
            size_t good = read_elements(task, array->element, heaps, copy);
            if (good < good_rows)
                error_in_position(&task->error, joined->first_index + task->range.first + good + 1,
                                  place + 1);
            good_rows = good;
        }
    struct batch batch = batch_of_columns(columns, joined->columns, rows);
    batch.is_signed = is_viewed && joined->arrays->element.kind == 'i';
    return good_rows == rows && add_part(&chunk->parts, whole_part(batch, 0), &task->error);
}

static bool view(struct task *task) {
    enum { FEWEST_ROWS_BY_COLUMNS = 8 };
    const struct joined *joined = task->origin;
    if (task->range.count == 0 && task->range.whole_length == 0) return true;
    bool is_by_columns = !joined->lies_in_rows && task->range.count >= FEWEST_ROWS_BY_COLUMNS &&
                         joined->arrays->row_stride == (ptrdiff_t)joined->width;
    return (joined->count > 1 || is_by_columns ? add_columns : add_rows)(task, joined);
}

bool feed_arrays(struct pipeline *pipeline, const struct arrays *arrays, struct error *error) {
    static const struct stage stages[] = {{IN_ORDER, plan_rows}, {IN_PARALLEL, view}};
    struct intake intake = {&(struct viewing){.next = arrays->first}, stages, COUNT_OF(stages),
                            .size = arrays->size};
    return !arrays->first || pipeline_run(pipeline, &intake, error);
}

static bool run_arrays(const struct source *source, struct pass *pass, struct error *error) {
    struct pipeline pipeline;
    return pipeline_open(&pipeline, pass, source->arrays.first_index, source->arrays.rows, error) &&
           pipeline_close(&pipeline, feed_arrays(&pipeline, &source->arrays, error), error);
}

/* The narrowest type of results that holds both the element and every value of `held`, which may be null. */
static const struct integer_type *widen(const struct integer_type *held, struct element_type element) {
    const struct integer_type *integer = integer_type_named(element.kind == 'f' ? "i64" : "u8");
    for (size_t index = 0; element.kind != 'f' && integer_type_at(index); index++)
        if (integer_type_at(index)->width == element.size && *integer_type_at(index)->name == element.kind)
            integer = integer_type_at(index);
    return held && held->largest > integer->largest ? held : integer;
}

bool outline_arrays(const struct source *source, nimsum_outline *outline, struct error *error) {
    (void)error;
    const struct integer_type *integer = NULL;
    outline->length = source->arrays.first->columns;
    for (const struct joined *joined = source->arrays.first; joined; joined = joined->next) {
        if (joined->arrays->offsets.heaps || joined->columns != outline->length)
            outline->length = NIMSUM_UNKNOWN;
        for (size_t index = 0; index < joined->count; index++)
            integer = widen(integer, joined->arrays[index].element);
    }
    if (integer) outline->type = integer->name;
    outline->positions = source->arrays.rows;
    return true;
}

static void free_arrays(struct source *source) {
    for (struct joined *joined = source->arrays.first, *next; joined; joined = next) {
        for (size_t index = 0; index < joined->count; index++) free(joined->arrays[index].owned);
        next = joined->next;
        free(joined);
    }
}

const struct source_type arrays_type = {"arrays", run_arrays, outline_arrays, free_arrays};

bool source_add_arrays(struct source *source, const struct heap_array *arrays, size_t count,
                       struct error *error) {
    struct arrays *all = &source->arrays;
    struct joined *joined = malloc(sizeof *joined + count * sizeof *arrays);
    if (!joined) return fail_memory(error);
    *joined =
        (struct joined){NULL, all->first_index + all->rows, count, .lies_in_columns = !arrays->offsets.heaps};
    memcpy(joined->arrays, arrays, count * sizeof *arrays);
    ptrdiff_t size = arrays->element.size;
    for (const struct heap_array *array = arrays; array < arrays + count; array++) {
        joined->columns += array->columns;
        joined->width = (unsigned)larger(joined->width, array->element.size);
        joined->lies_in_columns &= array->row_stride == size && array->element.size == size &&
                                   array->element.kind == arrays->element.kind &&
                                   is_direct_element(array->element);
    }
    joined->lies_in_rows = count == 1 && (arrays->column_stride == size || arrays->columns <= 1) &&
                           (arrays->offsets.heaps || arrays->rows <= 1 ||
                            arrays->row_stride == size * (ptrdiff_t)arrays->columns);

    uint64_t heaps = start_of(joined, arrays->rows) - start_of(joined, 0);
    if (arrays->offsets.heaps) heaps = smaller(heaps, arrays->columns); /* the offsets are not checked yet */
    all->rows += arrays->rows;
    all->work += arrays->rows + heaps;
    all->size += (arrays->rows + heaps) * joined->width;
    if (all->last) all->last->next = joined;
    if (!all->first) all->first = joined;
    all->last = joined;
    source->type = &arrays_type;
    return true;
}
