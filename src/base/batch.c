#include "base/batch.h"

SPECIALISED void copy_apart(uint8_t *restrict target, unsigned to, const uint8_t *restrict source,
                            unsigned from, size_t length) {
    for (size_t index = 0; index < length; index++)
        store_number(target, to, index, load_number(source, from, index));
}

SPECIALISED void copy_to(void *target, unsigned to, struct span source) {
    FOR_WIDTH(source.width, copy_apart(target, to, source.heaps, WIDTH, source.length));
}

static void change_width(void *target, unsigned width, struct span source) {
    FOR_WIDTH(width, copy_to(target, WIDTH, source));
}

/* A copy in place goes through a small stage, in the direction that overwrites nothing unread. */
static void change_width_in_place(uint8_t *target, unsigned width, struct span source) {
    enum { STAGED = 256 };
    uint64_t stage[STAGED];
    stage[0] = 0; /* GCC 16 cannot tell that each step fills some of the stage */
    for (size_t done = 0; done < source.length; done += STAGED) {
        size_t count = smaller(STAGED, source.length - done);
        size_t first = width > source.width ? source.length - done - count : done;
        change_width(stage, width, span_slice(source, first, count));
        memcpy(target + first * width, stage, count * width);
    }
}

void copy_heaps(void *target, unsigned width, struct span source) {
    if (source.length == 0 || (target == source.heaps && width == source.width)) return;
    if (width == source.width)
        memmove(target, source.heaps, source.length * width);
    else if (target == source.heaps)
        change_width_in_place(target, width, source);
    else
        change_width(target, width, source);
}

/* With a constant count the compiler uses shuffles, so the few that are common get a loop each. */
SPECIALISED void interleave_some(uint8_t *restrict target, unsigned width, size_t stride,
                                 const uint8_t *const *columns, size_t count, size_t rows) {
    const uint8_t *restrict sources[8];
    for (size_t column = 0; column < count; column++) sources[column] = columns[column];
    for (size_t row = 0; row < rows; row++)
#pragma GCC unroll 8
        for (size_t column = 0; column < count; column++)
            store_number(target, width, row * stride + column, load_number(sources[column], width, row));
}

SPECIALISED void interleave_at_width(uint8_t *target, unsigned width, const struct span *columns,
                                     size_t count, size_t rows) {
    enum { ROWS = 256, SIDE_BY_SIDE = 8 };
    uint8_t converted[SIDE_BY_SIDE][ROWS * sizeof(uint64_t)];
    for (size_t first = 0; first < rows; first += ROWS)
        for (size_t done = 0, some; done < count; done += some) {
            size_t length = smaller(ROWS, rows - first), left = count - done;
            const uint8_t *sources[SIDE_BY_SIDE];
            some = left >= 8 ? 8 : left >= 4 ? 4 : left >= 2 ? 2 : 1;
            for (size_t column = 0; column < some; column++) {
                struct span numbers = span_slice(columns[done + column], first, length);
                if (numbers.width != width) copy_heaps(converted[column], width, numbers);
                sources[column] = numbers.width == width ? numbers.heaps : converted[column];
            }
            uint8_t *corner = target + (first * count + done) * width;
            if (some == count)
                FOR_WIDTH(some, interleave_some(corner, width, WIDTH, sources, WIDTH, length));
            else
                FOR_WIDTH(some, interleave_some(corner, width, count, sources, WIDTH, length));
        }
}

void interleave(void *target, unsigned width, const struct span *columns, size_t count, size_t rows) {
    if (count == 1)
        copy_heaps(target, width, span_slice(columns[0], 0, rows));
    else
        FOR_WIDTH(width, interleave_at_width(target, WIDTH, columns, count, rows));
}
