#include "data/moves.h"

enum { STEP = 1024 };

SPECIALISED void gather(uint8_t *restrict target, unsigned width, const uint8_t *first, ptrdiff_t stride,
                        size_t count) {
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++)
        store_number(target, width, row, load_number(first + (ptrdiff_t)row * stride, width, 0));
}

static void copy_column(const struct move_column *column, size_t first, size_t count, uint8_t *target) {
    const uint8_t *elements = column->data + (ptrdiff_t)first * column->stride;
    if (column->stride == (ptrdiff_t)column->element.size)
        memcpy(target, elements, count * column->element.size);
    else
        FOR_WIDTH(column->element.size, gather(target, WIDTH, elements, column->stride, count));
}

static void copy_columns(const struct kernel *kernel, const struct move_column columns[2], size_t first,
                         size_t count, uint8_t *const targets[2]) {
    unsigned size = columns[0].element.size;
    size_t left = columns[1].data + size == columns[0].data;
    ptrdiff_t stride = columns[0].stride;
    if (size == columns[1].element.size && stride == columns[1].stride &&
        columns[left].data + size == columns[!left].data)
        kernel->unzip(columns[left].data + (ptrdiff_t)first * stride, stride, size, count, targets[left],
                      targets[!left]);
    else
        for (size_t column = 0; column < 2; column++)
            copy_column(&columns[column], first, count, targets[column]);
}

/* Turns the elements into numbers where they lie, and sets `bad` for each that is none. */
static void convert_column(const struct kernel *kernel, struct element_type element, struct span elements,
                           uint8_t *bad) {
    struct error ignored;
    if (is_direct_element(element)) {
        if (element.kind == 'u') return;
        FOR_WIDTH(element.size, for (size_t row = 0; row < elements.length; row++) bad[row] |=
                                (uint8_t)(load_number(elements.heaps, WIDTH, row) >> (8 * WIDTH - 1)));
        return;
    }
    for (size_t row = 0; row < elements.length; row++) {
        struct span rest = span_slice(elements, row, elements.length - row);
        row += convert_elements(kernel, element, rest, (uint8_t *)rest.heaps, &ignored);
        if (row < elements.length) bad[row] = 1;
    }
}

bool are_heaps_as_they_lie(const struct kernel *kernel, struct element_type element, struct span elements) {
    return is_direct_element(element) &&
           (element.kind == 'u' || kernel->or_span(elements) >> (8 * element.size - 1) == 0);
}

void read_moves(const struct kernel *kernel, const struct move_column columns[2], size_t first, size_t count,
                uint8_t *heaps, uint8_t *takes) {
    for (size_t done = 0; done < count; done += STEP) {
        size_t some = smaller(STEP, count - done);
        uint8_t bad[STEP],
            *targets[] = {heaps + done * columns[0].element.size, takes + done * columns[1].element.size};
        bool is_clean = true;
        copy_columns(kernel, columns, first + done, some, targets);
        for (size_t column = 0; column < 2; column++) {
            struct span elements = {targets[column], some, columns[column].element.size};
            if (are_heaps_as_they_lie(kernel, columns[column].element, elements)) continue;
            if (is_clean) memset(bad, 0, some);
            convert_column(kernel, columns[column].element, elements, bad);
            is_clean = false;
        }
        if (is_clean) continue;
        FOR_WIDTH(columns[1].element.size,
                  for (size_t row = 0; row < some; row++) store_number(
                      targets[1], WIDTH, row, bad[row] ? 0 : load_number(targets[1], WIDTH, row)));
    }
}
