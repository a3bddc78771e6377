/* The bit-plane kernels against loops that move one bit at a time, with their data next to guard pages. */
#include "support.h"

enum { ROOM = 1 << 18, SETS = 2, ROWS = SETS * PLANE_ROWS };

static uint64_t heap_in(struct planes planes, size_t row, size_t column) {
    const uint8_t *set = planes_from(planes, row / PLANE_ROWS).bytes;
    uint64_t heap = 0;
    for (unsigned bit = 0; bit < planes.bits; bit++) {
        const uint8_t *plane = set + (bit * planes.columns + column) * PLANE_BYTES;
        heap |= (uint64_t)(plane[row % PLANE_ROWS / 8] >> row % 8 & 1) << bit;
    }
    return heap;
}

/* Each row's XOR is zero or a single bit. */
static void draw_rows(struct planes shape, uint8_t *rows, uint8_t *wins) {
    for (size_t row = 0; row < ROWS; row++) {
        wins[row] = draw_bits() & 1;
        uint64_t sum = (uint64_t)wins[row] << draw_below(shape.bits);
        for (size_t column = 0; column < shape.columns; column++) {
            uint64_t heap = column + 1 < shape.columns ? draw_bits() & low_bits(shape.bits) : sum;
            store_number(rows, planes_width(shape), row * shape.columns + column, heap);
            sum ^= heap;
        }
    }
}

static void check_shape(const struct kernel *kernel, struct planes planes, const struct guarded memory[3]) {
    size_t size = SETS * unpacked_set_size(planes), win_count = 0;
    uint8_t *rows = memory[0].end - size - PLANE_SPILL, *unpacked = memory[1].end - size - PLANE_SPILL;
    uint8_t *packed = memory[2].end - SETS * plane_set_size(planes), expected[ROWS], wins[ROWS];
    draw_rows(planes, rows, expected);
    kernel->pack_planes(rows, planes, SETS, packed);
    planes.bytes = packed;
    for (size_t index = 0; index < ROWS * planes.columns; index++)
        if (heap_in(planes, index / planes.columns, index % planes.columns) !=
            load_number(rows, planes_width(planes), index))
            FAIL("heap %zu, in %zu columns of %u bits", index, planes.columns, planes.bits);

    kernel->unpack_planes(planes, SETS, unpacked);
    assert_memory_equal(unpacked, rows, size);
    if (planes.bits <= 8) {
        uint8_t *columns = memory[1].end - size;
        kernel->unpack_columns(planes, SETS, columns);
        for (size_t index = 0; index < size; index++)
            assert_int_equal(columns[index % planes.columns * ROWS + index / planes.columns], rows[index]);
    }

    for (size_t row = 0; row < ROWS; row++) win_count += expected[row];
    assert_int_equal(kernel->xor_planes(planes, SETS, NULL), win_count);
    assert_int_equal(kernel->xor_planes(planes, SETS, wins), win_count);
    assert_memory_equal(wins, expected, ROWS);
}

static void planes_of_every_depth_and_many_lengths(void **state) {
    const struct kernel *kernel = kernel_or_skip(state);
    struct guarded memory[] = {guarded_open(ROOM), guarded_open(ROOM), guarded_open(ROOM)};
    for (unsigned bits = 1; bits <= 64; bits++)
        for (size_t columns = 1; columns <= (bits <= 9 ? 18 : 5); columns++)
            check_shape(kernel, (struct planes){NULL, columns, bits}, memory);
    for (size_t index = 0; index < COUNT_OF(memory); index++) guarded_close(memory[index]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(planes_of_every_depth_and_many_lengths)};
    return run_for_each_kernel(tests, COUNT_OF(tests));
}
