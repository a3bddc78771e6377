#include "data/layouts.h"

#include "column/element.h"

enum { CACHED_BYTES = 128 << 10, COPY_STEP = 16 };

/* How many times narrower a copy must be to pay. Columns are copied again anyway, to be interleaved. */
enum { ROWS_GAIN = 4, COLUMNS_GAIN = 2 };

/* Returns the OR of the numbers, and points them at a narrower copy if that pays. The width that the first
 * few need is tried first. A negative number needs all of its bytes, so it is never narrowed. */
static uint64_t narrow(const struct kernel *kernel, struct span *numbers, uint8_t *copy,
                       unsigned least_gain) {
    enum { SAMPLE = 64 };
    uint64_t bits = kernel->or_span(span_slice(*numbers, 0, smaller(numbers->length, SAMPLE)));
    for (unsigned width; (width = width_for(bits)) * least_gain <= numbers->width;) {
        bits = kernel->narrow(*numbers, width, copy);
        if (width_for(bits) > width) continue;
        *numbers = (struct span){copy, numbers->length, width};
        return bits;
    }
    return kernel->or_span(*numbers);
}

/* Shortens the batch to the positions before its first negative heap, and fails if that leaves none. */
static bool stop_at_negative(const struct batch *batch, size_t *count, struct error *error) {
    for (size_t row = 0; row < *count; row++)
        for (size_t place = 0; place < batch_length(batch, row); place++) {
            bool is_column = batch->layout == BATCH_COLUMNS;
            struct span heaps = is_column ? batch_column(batch, place) : batch_position(batch, row);
            uint64_t heap = span_heap(heaps, is_column ? row : place);
            if (!has_sign(heap, heaps.width)) continue;
            if ((*count = row) > 0) return true;
            fail_negative(error, heap, heaps.width);
            error->position = 0;
            error->heap = place + 1;
            return false;
        }
    return true;
}

struct batch batch_over(const struct batch *batch, struct span heaps, uint32_t *restrict starts) {
    const uint32_t *own = starts ? batch->starts : NULL;
    for (size_t row = 0, count = batch->count; own && row <= count; row++) starts[row] = own[row] - own[0];
    return (struct batch){heaps.heaps,  heaps.width,   batch->gap,
                          batch->count, batch->length, .starts = own ? starts : NULL};
}

static bool rows_from_signed(const struct kernel *kernel, const struct batch *batch, struct buffer *scratch,
                             struct batch *rows, struct error *error) {
    *rows = batch_slice(batch, 0, larger(batch_fit(batch, 0, CACHED_BYTES), 1));
    rows->is_signed = false;
    struct span heaps = batch_extent(rows);
    size_t starts_size = batch->starts ? (rows->count + 1) * sizeof(uint32_t) : 0;
    if (!buffer_resize(scratch, starts_size + heaps.length * heaps.width / ROWS_GAIN, error)) return false;
    if (has_sign(narrow(kernel, &heaps, scratch->bytes + starts_size, ROWS_GAIN), batch->width))
        return stop_at_negative(batch, &rows->count, error);
    if (heaps.width < batch->width) *rows = batch_over(rows, heaps, ITEMS(uint32_t, *scratch));
    return true;
}

/* The scratch holds a span for each column, the narrowed columns, and the rows. */
static bool rows_from_columns(const struct kernel *kernel, const struct batch *batch, struct buffer *scratch,
                              struct batch *rows, struct error *error) {
    enum { FEWEST_ROWS = 64 }; /* so that a cache line of a column is fetched once */
    size_t row_size = larger(batch->length, 1) * batch->width;
    size_t count = smaller(batch->count, larger(2 * (size_t)CACHED_BYTES / row_size, FEWEST_ROWS));
    if (!buffer_resize(scratch, batch->length * sizeof(struct span) + 2 * count * row_size, error))
        return false;
    struct span *columns = ITEMS(struct span, *scratch);
    uint8_t *copy = (uint8_t *)(columns + batch->length);
    bool has_negative = false;
    *rows = (struct batch){.width = 1, .count = count, .length = batch->length};
    for (size_t place = 0; place < batch->length; place++) {
        columns[place] = span_slice(batch_column(batch, place), 0, count);
        unsigned width = columns[place].width;
        has_negative |= has_sign(narrow(kernel, &columns[place], copy, COLUMNS_GAIN), width);
        rows->width = (unsigned)larger(rows->width, columns[place].width);
        copy += count * columns[place].width;
    }
    rows->heaps = copy;
    interleave(copy, rows->width, columns, batch->length, count);
    return !batch->is_signed || !has_negative || stop_at_negative(batch, &rows->count, error);
}

/* Unpacking takes whole plane sets, of which the batch may want only some rows at each end. */
static size_t sets_to_unpack(const struct batch *batch) {
    return smaller(plane_sets_for(batch->first % PLANE_ROWS + batch->count),
                   larger(CACHED_BYTES / unpacked_set_size(batch_planes(batch)), 1));
}

static struct batch wanted_rows(const struct batch *batch, const struct batch *unpacked) {
    size_t skipped = batch->first % PLANE_ROWS;
    return batch_slice(unpacked, skipped, smaller(batch->count, unpacked->count - skipped));
}

static bool rows_from_planes(const struct kernel *kernel, const struct batch *batch, struct buffer *scratch,
                             struct batch *rows, struct error *error) {
    struct planes planes = batch_planes(batch);
    size_t sets = sets_to_unpack(batch);
    if (!buffer_resize(scratch, sets * unpacked_set_size(planes) + PLANE_SPILL, error)) return false;
    kernel->unpack_planes(planes, sets, scratch->bytes);
    *rows = wanted_rows(batch, &(struct batch){scratch->bytes, batch->width, .count = sets * PLANE_ROWS,
                                               .length = batch->length});
    return true;
}

bool planes_to_columns(const struct kernel *kernel, const struct batch *batch, struct buffer *scratch,
                       struct batch *columns, struct error *error) {
    size_t sets = sets_to_unpack(batch), count = sets * PLANE_ROWS;
    if (!buffer_resize(scratch, batch->length * (sizeof(struct span) + count) + PLANE_SPILL, error))
        return false;
    struct span *spans = ITEMS(struct span, *scratch);
    uint8_t *heaps = (uint8_t *)(spans + batch->length);
    kernel->unpack_columns(batch_planes(batch), sets, heaps);
    for (size_t place = 0; place < batch->length; place++)
        spans[place] = (struct span){heaps + place * count, count, 1};
    struct batch unpacked = batch_of_columns(spans, batch->length, count);
    *columns = wanted_rows(batch, &unpacked);
    return true;
}

bool batch_rows(const struct kernel *kernel, const struct batch *batch, struct buffer *scratch,
                struct batch *rows, struct error *error) {
    if (batch->layout == BATCH_PLANES) return rows_from_planes(kernel, batch, scratch, rows, error);
    if (batch->layout == BATCH_COLUMNS) return rows_from_columns(kernel, batch, scratch, rows, error);
    if (batch->is_signed) return rows_from_signed(kernel, batch, scratch, rows, error);
    *rows = *batch;
    return true;
}

bool has_one_width(const struct batch *batch) {
    for (size_t place = 0; batch->layout == BATCH_COLUMNS && place < batch->length; place++)
        if (batch->columns[place].width != batch->width) return false;
    return true;
}

/* The limit must fit the heaps' width. Comparing at that width lets a vector hold many heaps. */
SPECIALISED bool has_heap_above(struct span heaps, unsigned width, uint64_t most) {
    unsigned found = 0;
    for (size_t index = 0; index < heaps.length; index++) {
        uint64_t heap = load_number(heaps.heaps, width, index);
        found |= width == 1   ? (uint8_t)heap > (uint8_t)most
                 : width == 2 ? (uint16_t)heap > (uint16_t)most
                 : width == 4 ? (uint32_t)heap > (uint32_t)most
                              : heap > most;
    }
    return found;
}

bool all_at_most(const struct kernel *kernel, struct span numbers, uint64_t most) {
    if (kernel->or_span(numbers) <= most) return true;
    FOR_WIDTH(numbers.width, return !has_heap_above(numbers, WIDTH, most));
}

/* A short row is copied in one whole step, which the next row partly overwrites. Reads stop at `end`. */
SPECIALISED void copy_row(uint8_t *target, const uint8_t *row, size_t size, const uint8_t *end) {
    if (UNLIKELY((size_t)(end - row) < size + 4 * COPY_STEP) || size > 4 * COPY_STEP)
        memcpy(target, row, size);
    else
        memcpy(target, row, 4 * (size_t)COPY_STEP);
}

static void copy_matrix(const uint8_t *heaps, size_t size, size_t stride, const uint8_t *end,
                        const uint32_t *rows, size_t count, uint8_t *restrict target) {
    size_t index = 0, safe = size <= COPY_STEP ? count : 0;
    while (safe && (size_t)(end - heaps) < rows[safe - 1] * stride + COPY_STEP) safe--;
    for (; index < safe; index++) memcpy(target + index * size, heaps + rows[index] * stride, COPY_STEP);
    for (; index < count; index++) copy_row(target + index * size, heaps + rows[index] * stride, size, end);
}

static size_t chosen_heap_count(const struct batch *batch, const uint32_t *rows, size_t count) {
    if (!batch->starts) return count * batch->length;
    size_t heaps = 0;
    for (size_t index = 0; index < count; index++) heaps += batch_length(batch, rows[index]);
    return heaps;
}

/* Copies the rows to lie one after another. */
static void copy_chosen(const struct batch old, const uint32_t *rows, size_t count, uint8_t *heaps,
                        uint32_t *starts) {
    size_t width = old.width;
    const uint8_t *end = old.heaps + (batch_start(&old, old.count) - old.gap) * width;
    if (!starts) {
        copy_matrix(old.heaps, old.length * width, (old.length + old.gap) * width, end, rows, count, heaps);
        return;
    }
    uint32_t start = starts[0] = 0;
    for (size_t index = 0; index < count; index++) {
        struct span position = batch_position(&old, rows[index]);
        copy_row(heaps + start * width, position.heaps, position.length * width, end);
        starts[index + 1] = start += (uint32_t)position.length;
    }
}

/* The storage holds any starts, then the heaps. Rows that lie together are copied with their gaps. */
uint8_t *batch_copy(const struct batch *batch, const uint32_t *chosen, size_t count, unsigned width,
                    struct buffer *storage, struct batch *copy, struct error *error) {
    size_t starts_size = batch->starts ? round_up((count + 1) * sizeof(uint32_t), sizeof(uint64_t)) : 0;
    struct batch first = batch_slice(batch, 0, count);
    struct span source = chosen ? (struct span){NULL, chosen_heap_count(batch, chosen, count), batch->width}
                                : batch_extent(&first);
    if (!buffer_resize(storage, starts_size + source.length * width + 4 * (size_t)COPY_STEP, error))
        return NULL;
    uint8_t *heaps = storage->bytes + starts_size;
    uint32_t *starts = batch->starts ? ITEMS(uint32_t, *storage) : NULL;
    if (chosen) {
        copy_chosen(*batch, chosen, count, heaps, starts);
        source.heaps = heaps;
        *copy = (struct batch){heaps, width, 0, count, batch->length, .starts = starts};
    } else {
        *copy = batch_over(&first, (struct span){heaps, source.length, width}, starts);
    }
    copy_heaps(heaps, width, source);
    store_number(heaps, width, source.length, 0);
    return heaps;
}
