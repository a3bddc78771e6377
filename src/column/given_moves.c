#include "column/given_moves.h"

bool place_only_moves(uint64_t length, bool is_take_first, struct move_places *places, struct error *error) {
    *places = (struct move_places){{length == 2 && is_take_first, length == 2 && !is_take_first}, length};
    return length == 1 || length == 2 ||
           fail_at_byte(error, 0, ONLY_MOVES ", and this one has %" PRIu64 " columns", length);
}

struct given_columns columns_of_rows(const uint8_t *rows, struct element_type element, uint64_t length,
                                     const struct move_places *places) {
    struct given_columns columns = {.count = places->count};
    for (size_t column = 0; column < places->count; column++)
        columns.items[column] = (struct given_column){rows + places->items[column] * element.size,
                                                      (ptrdiff_t)(length * element.size), element};
    return columns;
}

SPECIALISED void gather(uint8_t *restrict target, unsigned width, const uint8_t *first, ptrdiff_t stride,
                        const uint32_t *rows, size_t count) {
    for (size_t row = 0; row < count; row++)
        store_number(target, width, row,
                     load_number(first + (ptrdiff_t)(rows ? rows[row] : row) * stride, width, 0));
}

static void collect_columns(const struct kernel *kernel, const struct given_columns *columns,
                            const uint32_t *rows, size_t count, struct given_numbers *moves) {
    const struct given_column *items = columns->items;
    bool are_alike = !rows && columns->count == 2 && items[0].element.size == items[1].element.size &&
                     items[0].stride == items[1].stride;
    for (size_t column = 0; column < columns->count; column++) {
        struct given_column item = items[column];
        const uint8_t *first = item.data + (ptrdiff_t)columns->first * item.stride;
        unsigned size = item.element.size;
        bool is_packed = !rows && item.stride == (ptrdiff_t)size;
        moves->columns[column] = (struct span){moves->room[column], count, size};
        if (is_packed && is_direct_element(item.element))
            moves->columns[column].heaps = first;
        else if (is_packed)
            memcpy(moves->room[column], first, count * size);
        else if (are_alike && item.data + size == items[!column].data)
            kernel->unzip(first, item.stride, size, count, moves->room[column], moves->room[!column]);
        else if (are_alike && item.data == items[!column].data + size)
            continue; /* it is unzipped with the column on its left */
        else
            FOR_WIDTH(size, gather(moves->room[column], WIDTH, first, item.stride, rows, count));
    }
}

/* Turns the elements into numbers in place. Sets `bad` for each that is none, and returns whether any is. */
static bool convert_column(const struct kernel *kernel, struct element_type element, struct span elements,
                           uint8_t *restrict bad) {
    if (is_direct_element(element)) {
        if (element.kind == 'u' || !has_sign(kernel->or_span(elements), element.size)) return false;
        FOR_WIDTH(element.size, for (size_t row = 0; row < elements.length; row++) bad[row] |=
                                has_sign(load_number(elements.heaps, WIDTH, row), WIDTH));
        return true;
    }
    struct error ignored;
    for (size_t row = 0; row < elements.length; row++) {
        struct span rest = span_slice(elements, row, elements.length - row);
        row += convert_elements(kernel, element, rest, (uint8_t *)rest.heaps, &ignored);
        if (row < elements.length) bad[row] = 1;
    }
    return memchr(bad, 1, elements.length) != NULL;
}

/* Masks do the work, since nothing could predict which moves are bad. */
SPECIALISED void mark_bad(uint8_t *restrict numbers, unsigned width, const uint8_t *bad, size_t count,
                          uint64_t marker) {
    for (size_t row = 0; row < count; row++) {
        uint64_t mask = -(uint64_t)bad[row];
        store_number(numbers, width, row, (load_number(numbers, width, row) & ~mask) | (marker & mask));
    }
}

void read_moves(const struct kernel *kernel, const struct given_columns *columns, const uint32_t *rows,
                size_t count, struct given_numbers *moves) {
    uint8_t bad[MOST_READ_MOVES] = {0};
    bool has_bad = false;
    size_t last = columns->count - 1;
    moves->columns[1] = (struct span){0};
    collect_columns(kernel, columns, rows, count, moves);
    for (size_t column = 0; column <= last; column++)
        has_bad |= convert_column(kernel, columns->items[column].element, moves->columns[column], bad);
    if (!has_bad) return;
    /* Actions are widened, since every number of a narrow type may be a good one. */
    unsigned width = last ? moves->columns[last].width : sizeof(uint64_t);
    copy_heaps(moves->room[last], width, moves->columns[last]);
    moves->columns[last] = (struct span){moves->room[last], count, width};
    FOR_WIDTH(width, mark_bad(moves->room[last], WIDTH, bad, count, last ? 0 : NO_MOVE));
}
