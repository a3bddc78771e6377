/* Views of heaps. Nothing here owns memory, and heaps need not be aligned. */
#pragma once

#include "base/common.h"

/* Consecutive heaps: one position, or a fragment of one. */
struct span {
    const uint8_t *heaps;
    size_t length;
    unsigned width; /* bytes a heap: 1, 2, 4 or 8 */
};

enum batch_layout {
    BATCH_ROWS,    /* one position after another: all of one length, or lists with `starts` */
    BATCH_COLUMNS, /* a span for each place in a position, such as the columns of a data frame */
    BATCH_PLANES,  /* bit planes, as base/planes.h describes them */
};

/* The one view of whole positions. A source hands on the layout that it has. Most code reads only plain rows,
 * which batch_rows() in data/layouts.h gets from any batch. */
struct batch {
    const uint8_t *heaps; /* null unless the layout is rows */
    unsigned width;       /* bytes a heap; of the widest column; of an unpacked heap */
    unsigned gap;         /* numbers between two rows that belong to neither: judge text's n */
    size_t count;
    size_t length;          /* of every position, where `starts` is null */
    const uint32_t *starts; /* else count + 1 places in `heaps`; the last is where one more would start */

    uint8_t layout; /* an enum batch_layout */
    uint8_t bits;   /* of a heap in the planes */
    bool is_signed; /* the heaps are signed integers that nothing has checked, so some may be negative */
    size_t first;   /* rows that were sliced off before it; columns and planes still hold them */
    union {
        const struct span *columns;
        const uint8_t *planes;
    };
};

/* Runs `call` with WIDTH as a constant, so that the compiler makes one loop for each width. */
#define FOR_WIDTH(width, call)     \
    do {                           \
        if ((width) == 1) {        \
            enum { WIDTH = 1 };    \
            call;                  \
        } else if ((width) == 2) { \
            enum { WIDTH = 2 };    \
            call;                  \
        } else if ((width) == 4) { \
            enum { WIDTH = 4 };    \
            call;                  \
        } else {                   \
            enum { WIDTH = 8 };    \
            call;                  \
        }                          \
    } while (0)

typedef uint16_t unaligned_16 __attribute__((aligned(1), may_alias));
typedef uint32_t unaligned_32 __attribute__((aligned(1), may_alias));
typedef uint64_t unaligned_64 __attribute__((aligned(1), may_alias));

SPECIALISED uint64_t load_number(const void *numbers, unsigned width, size_t index) {
    if (width == 1) return ((const uint8_t *)numbers)[index];
    if (width == 2) return ((const unaligned_16 *)numbers)[index];
    if (width == 4) return ((const unaligned_32 *)numbers)[index];
    return ((const unaligned_64 *)numbers)[index];
}

SPECIALISED void store_number(void *numbers, unsigned width, size_t index, uint64_t value) {
    if (width == 1) ((uint8_t *)numbers)[index] = (uint8_t)value;
    if (width == 2) ((unaligned_16 *)numbers)[index] = (uint16_t)value;
    if (width == 4) ((unaligned_32 *)numbers)[index] = (uint32_t)value;
    if (width == 8) ((unaligned_64 *)numbers)[index] = value;
}

static inline unsigned width_for(uint64_t value) {
    return value <= UINT8_MAX ? 1 : value <= UINT16_MAX ? 2 : value <= UINT32_MAX ? 4 : 8;
}

static inline uint64_t span_heap(struct span span, size_t index) {
    return load_number(span.heaps, span.width, index);
}

static inline struct span span_slice(struct span span, size_t first, size_t length) {
    return (struct span){span.heaps + first * span.width, length, span.width};
}

static inline struct span span_of(const uint64_t *heaps, size_t length) {
    return (struct span){(const uint8_t *)heaps, length, sizeof *heaps};
}

/* Whether the batch is rows of heaps that need no check. */
static inline bool batch_is_plain(const struct batch *batch) {
    return batch->layout == BATCH_ROWS && !batch->is_signed;
}

/* The columns may differ in width, and each has at least `count` heaps. The batch keeps the pointer. */
static inline struct batch batch_of_columns(const struct span *columns, size_t length, size_t count) {
    struct batch batch = {.width = 1, .count = count, .length = length, .layout = BATCH_COLUMNS};
    batch.columns = columns;
    for (size_t place = 0; place < length; place++)
        batch.width = (unsigned)larger(batch.width, columns[place].width);
    return batch;
}

/* For columns: the heaps at one place of every position. */
static inline struct span batch_column(const struct batch *batch, size_t place) {
    return span_slice(batch->columns[place], batch->first, batch->count);
}

static inline size_t batch_start(const struct batch *batch, size_t index) {
    return batch->starts ? batch->starts[index] : index * (batch->length + batch->gap);
}

static inline size_t batch_length(const struct batch *batch, size_t index) {
    return batch->starts ? batch->starts[index + 1] - batch->starts[index] - batch->gap : batch->length;
}

/* The batch must be rows, as for batch_extent(). */
static inline struct span batch_position(const struct batch *batch, size_t index) {
    return (struct span){batch->heaps + batch_start(batch, index) * batch->width, batch_length(batch, index),
                         batch->width};
}

/* Everything from the first heap to the last, gaps included. The batch must not be empty. */
static inline struct span batch_extent(const struct batch *batch) {
    size_t start = batch_start(batch, 0);
    size_t end = batch_start(batch, batch->count) - batch->gap;
    return (struct span){batch->heaps + start * batch->width, end - start, batch->width};
}

static inline size_t batch_heap_count(const struct batch *batch) {
    return batch_start(batch, batch->count) - batch_start(batch, 0) - batch->count * batch->gap;
}

/* The slice is built member by member, since a changed copy stalls the processor when it is moved whole. */
static inline struct batch batch_slice(const struct batch *batch, size_t first, size_t count) {
    bool is_matrix = !batch->starts && batch->layout == BATCH_ROWS;
    return (struct batch){is_matrix ? batch->heaps + batch_start(batch, first) * batch->width : batch->heaps,
                          batch->width,
                          batch->gap,
                          count,
                          batch->length,
                          batch->starts ? batch->starts + first : NULL,
                          batch->layout,
                          batch->bits,
                          batch->is_signed,
                          batch->first + first,
                          {batch->columns}};
}

static inline struct batch batch_of_one(struct span position) {
    return (struct batch){
        .heaps = position.heaps, .width = position.width, .count = 1, .length = position.length};
}

/* How many positions from `first` on have an extent of at most `room` numbers. */
static inline size_t batch_fit(const struct batch *batch, size_t first, size_t room) {
    size_t low = 0, unsure = batch->count - first;
    room += batch->gap;
    if (!batch->starts) return smaller(unsure, room / larger(batch->length + batch->gap, 1));
    /* The count of steps does not depend on the data, so no branch is mispredicted. */
    for (size_t half; unsure > 0; unsure -= half) {
        half = (unsure + 1) / 2;
        low += half * (batch->starts[first + low + half] - batch->starts[first] <= room);
    }
    return low;
}

/* Copies heaps to another width, which must hold them. The copy may start where the original does. */
void copy_heaps(void *target, unsigned width, struct span source);

/* Turns columns into rows: the first number of each, then the second, and so on. The width must hold them. */
void interleave(void *target, unsigned width, const struct span *columns, size_t count, size_t rows);
