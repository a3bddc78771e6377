/* The kernels that read a caller's arrays, against plain loops, with their data next to guard pages. */
#include "support.h"

enum { ROOM = 1 << 16, MOST_COLUMNS = 18 };

static const size_t lengths[] = {0, 1, 7, 63, 64, 65, 127, 128, 129, 300};

/* Small numbers, but for one, so that a kernel that misses any number gives the wrong OR. */
static struct span draw_numbers(uint8_t *end, size_t length, unsigned width, uint64_t *seen) {
    uint8_t *numbers = end - length * width;
    size_t large = draw_below(length + 1);
    for (size_t index = 0; index < length; index++) {
        uint64_t number = index == large ? draw_heap(8 * width) : draw_below(4);
        store_number(numbers, width, index, number);
        *seen |= number;
    }
    return (struct span){numbers, length, width};
}

static void narrowing_between_all_widths(void **state) {
    const struct kernel *kernel = kernel_or_skip(state);
    struct guarded source = guarded_open(ROOM), target = guarded_open(ROOM);
    for (unsigned from = 2; from <= 8; from *= 2)
        for (unsigned to = 1; to < from; to *= 2)
            for (size_t round = 0; round < 20 * COUNT_OF(lengths); round++) {
                uint64_t seen = 0;
                struct span numbers =
                    draw_numbers(source.end, lengths[round % COUNT_OF(lengths)], from, &seen);
                uint8_t *copy = target.end - numbers.length * to;
                assert_int_equal(kernel->narrow(numbers, to, copy), seen);
                for (size_t index = 0; index < numbers.length; index++)
                    assert_int_equal(load_number(copy, to, index),
                                     span_heap(numbers, index) & low_bits(8 * (size_t)to));
            }
    guarded_close(source);
    guarded_close(target);
}

static void widening_from_every_width(void **state) {
    const struct kernel *kernel = kernel_or_skip(state);
    struct guarded source = guarded_open(ROOM), target = guarded_open(ROOM);
    for (unsigned width = 1; width <= 8; width *= 2)
        for (size_t round = 0; round < COUNT_OF(lengths); round++) {
            uint64_t seen = 0;
            struct span numbers = draw_numbers(source.end, lengths[round], width, &seen);
            uint8_t *copy = target.end - numbers.length * sizeof(uint64_t);
            kernel->widen(numbers, copy);
            for (size_t index = 0; index < numbers.length; index++)
                assert_int_equal(load_number(copy, 8, index), span_heap(numbers, index));
        }
    guarded_close(source);
    guarded_close(target);
}

static void check_columns(const struct kernel *kernel, size_t count, size_t rows, unsigned width,
                          uint8_t *source_end, uint8_t *target_end) {
    struct span columns[MOST_COLUMNS];
    uint64_t seen = 0;
    for (size_t column = 0; column < count; column++)
        columns[column] = draw_numbers(source_end - column * (rows * width + 1), rows, width, &seen);
    uint8_t *sums = target_end - rows * width;
    assert_int_equal(kernel->xor_columns(columns, count, sums), seen);
    for (size_t row = 0; row < rows; row++) {
        uint64_t sum = 0;
        for (size_t column = 0; column < count; column++) sum ^= span_heap(columns[column], row);
        assert_int_equal(load_number(sums, width, row), sum);
    }
}

static void xor_of_any_number_of_columns(void **state) {
    const struct kernel *kernel = kernel_or_skip(state);
    struct guarded source = guarded_open(ROOM), target = guarded_open(ROOM);
    for (unsigned width = 1; width <= 8; width *= 2)
        for (size_t count = 1; count <= MOST_COLUMNS; count++)
            for (size_t index = 0; index < COUNT_OF(lengths); index++)
                check_columns(kernel, count, lengths[index], width, source.end, target.end);
    guarded_close(source);
    guarded_close(target);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(narrowing_between_all_widths),
                                       cmocka_unit_test(widening_from_every_width),
                                       cmocka_unit_test(xor_of_any_number_of_columns)};
    return run_for_each_kernel(tests, COUNT_OF(tests));
}
