/* The kernels that part given moves and count their grades, against plain loops, next to guard pages. */
#include "support.h"

enum { MOST = 2100 };
static const size_t counts[] = {0, 1, 7, 8, 9, 255, 256, 270, 1024, MOST};

static void grades_are_counted(void **state) {
    const struct kernel *kernel = kernel_or_skip(state);
    struct guarded memory = guarded_open(MOST);
    for (size_t round = 0; round < 5 * COUNT_OF(counts); round++) {
        size_t count = counts[round / 5];
        uint8_t *grades = memory.end - count;
        uint64_t totals[] = {1, 2, 3, 4}, expected[] = {1, 2, 3, 4};
        for (size_t at = 0; at < count; at++) {
            grades[at] = (uint8_t)(round % 5 < 4 ? round % 5 : draw_below(4));
            expected[grades[at]]++;
        }
        kernel->count_grades(grades, count, totals);
        assert_memory_equal(totals, expected, sizeof totals);
    }
    guarded_close(memory);
}

static void check_unzip(const struct kernel *kernel, uint8_t *end, unsigned width, size_t count,
                        ptrdiff_t stride) {
    static uint64_t parted[2][MOST];
    uint8_t *pairs = end - 2 * (size_t)width - (stride > 0 && count ? (ptrdiff_t)(count - 1) * stride : 0);
    kernel->unzip(pairs, stride, width, count, (uint8_t *)parted[0], (uint8_t *)parted[1]);
    for (size_t at = 0; at < 2 * count; at++)
        assert_int_equal(load_number(parted[at % 2], width, at / 2),
                         load_number(pairs + (ptrdiff_t)(at / 2) * stride, width, at % 2));
}

static void pairs_are_parted(void **state) {
    const struct kernel *kernel = kernel_or_skip(state);
    struct guarded memory = guarded_open(7 * sizeof(uint64_t) * MOST);
    for (uint8_t *byte = memory.start; byte < memory.end; byte++) *byte = (uint8_t)draw_bits();
    for (unsigned width = 1; width <= 8; width *= 2)
        for (size_t round = 0; round < COUNT_OF(counts); round++)
            for (ptrdiff_t columns = -3; columns <= 7; columns += 5)
                check_unzip(kernel, memory.end, width, counts[round], columns * width);
    guarded_close(memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(grades_are_counted),
                                       cmocka_unit_test(pairs_are_parted)};
    return run_for_each_kernel(tests, COUNT_OF(tests));
}
