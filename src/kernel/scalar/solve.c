/* Nim on a matrix, a heap at a time. */
#include "kernel/operations.h"

SPECIALISED void find_move(const struct matrix *matrix, unsigned width, size_t row, uint64_t sum,
                           struct solution *solution) {
    uint64_t number = 0, before = 0, count = 0;
    for (size_t column = matrix->length; column-- > 0;) {
        uint64_t heap = load_number(matrix->columns[column] + row * matrix->stride, width, 0);
        bool wins = (heap ^ sum) < heap;
        number = wins ? column + 1 : number;
        before = wins ? heap : before;
        count += wins;
    }
    size_t at = row % SOLVED_ROWS;
    store_number(solution->heaps.numbers, width, at, number);
    store_number(solution->takes.numbers, width, at, before - (before ^ sum));
    store_number(solution->befores.numbers, width, at, before);
    store_number(solution->afters.numbers, width, at, before ^ sum);
    store_number(solution->counts.numbers, width, at, count);
}

SPECIALISED void grade_move(const struct matrix *matrix, unsigned width, size_t row, uint64_t sum,
                            struct solution *solution) {
    size_t at = row % SOLVED_ROWS;
    uint64_t column = load_number(solution->given_heaps, width, at) - solution->first_heap,
             take = load_number(solution->given_takes, width, at);
    uint64_t heap =
        column < matrix->length ? load_number(matrix->columns[column] + row * matrix->stride, width, 0) : 0;
    uint64_t grade = sum == 0 ? LOST : (heap ^ sum) != heap - take;
    store_number(solution->grades.numbers, width, at, take - 1 < heap ? grade : ILLEGAL);
}

SPECIALISED uint64_t solve_at_width(const struct matrix *matrix, unsigned width, size_t first, size_t end,
                                    enum solving solving, struct solution *restrict solution) {
    uint64_t seen = 0;
    for (size_t row = first; row < end; row++) {
        uint64_t sum = 0;
        for (size_t column = 0; column < matrix->length; column++) {
            uint64_t heap = load_number(matrix->columns[column] + row * matrix->stride, width, 0);
            sum ^= heap;
            seen |= heap;
        }
        store_number(solution->sums.numbers, width, row % SOLVED_ROWS, sum);
        if (solving == SOLVE_GRADES)
            grade_move(matrix, width, row, sum, solution);
        else if (solving != SOLVE_SUMS)
            find_move(matrix, width, row, sum, solution);
    }
    return seen;
}

uint64_t OWN(solve)(const struct matrix *matrix, size_t first, size_t end, enum solving solving,
                    struct solution *solution) {
    FOR_WIDTH(matrix->width, return solve_at_width(matrix, WIDTH, first, end, solving, solution));
}
