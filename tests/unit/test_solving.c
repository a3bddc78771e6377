/* The kernels that solve a matrix, against a search through each position's heaps, next to guard pages. */
#include "support.h"

enum { ROOM = 1 << 19 };

static uint64_t heap_at(const struct matrix *matrix, size_t row, size_t column) {
    return load_number(matrix->columns[column] + row * matrix->stride, matrix->width, 0);
}

/* Half of the rows are losses. The gaps are all ones, which no heap's top bit is unless `has_top_bits`. */
static void draw_matrix(struct matrix *matrix, uint8_t *end, size_t gap, bool is_by_columns,
                        bool has_top_bits) {
    size_t width = matrix->width, column_step = is_by_columns ? matrix->rows * width + 1 : width;
    matrix->stride = is_by_columns ? width : (matrix->length + gap) * width;
    size_t size = (matrix->rows - 1) * matrix->stride + (matrix->length - 1) * column_step + width;
    uint8_t *first = memset(end - size, 0xff, size);
    for (size_t row = 0; row < matrix->rows; row++) {
        uint64_t sum = 0;
        for (size_t column = 0; column < matrix->length; column++) {
            bool completes_loss = column + 1 == matrix->length && draw_below(2);
            uint64_t heap = completes_loss ? sum : draw_heap(8 * matrix->width - !has_top_bits);
            matrix->columns[column] = first + column * column_step;
            store_number(first + column * column_step + row * matrix->stride, matrix->width, 0, heap);
            sum ^= heap;
        }
    }
}

static void check_row(const struct matrix *matrix, size_t row, enum solving solving,
                      const struct solution *solution) {
    uint64_t sum = 0, number = 0, before = 0, after = 0, count = 0;
    for (size_t column = 0; column < matrix->length; column++) sum ^= heap_at(matrix, row, column);
    for (size_t column = 0; column < matrix->length; column++) {
        uint64_t heap = heap_at(matrix, row, column), others = sum ^ heap;
        if (others >= heap || count++) continue;
        number = column + 1;
        before = heap;
        after = others;
    }
    const struct solved_column *columns[] = {&solution->sums,    &solution->heaps,  &solution->takes,
                                             &solution->befores, &solution->afters, &solution->counts};
    const uint64_t expected[] = {sum, number, before - after, before, after, count};
    for (size_t field = 0; field < (solving == SOLVE_SUMS ? 1 : solving == SOLVE_MOVES ? 3 : 6); field++)
        assert_int_equal(load_number(columns[field]->numbers, matrix->width, row % SOLVED_ROWS),
                         expected[field]);
}

static void check_matrix(const struct kernel *kernel, const struct matrix *matrix, enum solving solving) {
    static struct solution solution;
    for (size_t first = 0; first < matrix->rows; first += SOLVED_ROWS) {
        size_t end = smaller(first + SOLVED_ROWS, matrix->rows);
        uint64_t seen = kernel->solve(matrix, first, end, solving, &solution), expected = 0;
        for (size_t row = first; row < end; row++) {
            check_row(matrix, row, solving, &solution);
            for (size_t column = 0; column < matrix->length; column++)
                expected |= heap_at(matrix, row, column);
        }
        assert_int_equal(seen, expected);
    }
}

/* A third of the takes would win, if they are legal. */
static void check_grades(const struct kernel *kernel, const struct matrix *matrix) {
    static struct solution solution;
    static uint64_t heaps[SOLVED_ROWS], takes[SOLVED_ROWS], expected[SOLVED_ROWS];
    size_t first = matrix->rows / SOLVED_ROWS * SOLVED_ROWS;
    solution.given_heaps = (uint8_t *)heaps;
    solution.given_takes = (uint8_t *)takes;
    solution.first_heap = (unsigned)draw_below(2);
    for (size_t row = first; row < matrix->rows; row++) {
        uint64_t sum = 0, column = draw_below(matrix->length + 2) - 1;
        for (size_t other = 0; other < matrix->length; other++) sum ^= heap_at(matrix, row, other);
        uint64_t heap = column < matrix->length ? heap_at(matrix, row, column) : 0;
        uint64_t choices[] = {heap - (heap ^ sum), heap + draw_below(2), draw_heap(8 * matrix->width)};
        uint64_t take = choices[draw_below(3)] & low_bits(8 * (size_t)matrix->width);
        store_number(heaps, matrix->width, row - first, column + solution.first_heap);
        store_number(takes, matrix->width, row - first, take);
        expected[row - first] = take == 0 || take > heap ? 3
                                : sum == 0               ? 2
                                                         : (sum ^ heap ^ (heap - take)) != 0;
    }
    kernel->solve(matrix, first, matrix->rows, SOLVE_GRADES, &solution);
    for (size_t row = first; row < matrix->rows; row++) {
        check_row(matrix, row, SOLVE_SUMS, &solution);
        assert_int_equal(load_number(solution.grades.numbers, matrix->width, row - first),
                         expected[row - first]);
    }
}

static void every_width_length_and_layout(void **state) {
    static const size_t row_counts[] = {1, 5, 32, 33, 64, 75, SOLVED_ROWS + 40};
    const struct kernel *kernel = kernel_or_skip(state);
    struct guarded memory = guarded_open(ROOM);
    for (unsigned width = 1; width <= 8; width *= 2)
        for (size_t length = 1; length <= MOST_SOLVED_LENGTH; length++)
            for (size_t round = 0; round < 4 * COUNT_OF(row_counts); round++) {
                struct matrix matrix = {.rows = row_counts[round / 4], .length = length, .width = width};
                draw_matrix(&matrix, memory.end, round % 4, round % 4 == 3, draw_below(2));
                for (enum solving solving = SOLVE_SUMS; solving <= SOLVE_ALL; solving++)
                    check_matrix(kernel, &matrix, solving);
                check_grades(kernel, &matrix);
            }
    guarded_close(memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_width_length_and_layout)};
    return run_for_each_kernel(tests, COUNT_OF(tests));
}
