/* Short positions go through a kernel that gives each position a lane of the vectors, whether they lie as
 * rows, as columns or as bit planes. Positions of several lengths must first be filled up with empty heaps,
 * which pays only where moves are needed. */
#include "column/element.h"
#include "data/layouts.h"
#include "game/steps.h"

_Static_assert((int)SOLVED_ROWS == (int)MOST_OUTCOMES, "a solution is one set of outcomes");

size_t lane_length(const struct batch *batch, unsigned needs) {
    if (!has_one_width(batch) || (batch->layout == BATCH_PLANES && batch->width > 1) ||
        (batch->starts && (batch->is_signed || !(needs & (NEEDS_MOVE | NEEDS_COUNT)))))
        return 0;
    uint32_t widest = batch->gap;
    for (size_t row = 0, count = batch->starts ? smaller(batch->count, SOLVED_ROWS) : 0; row < count; row++) {
        uint32_t step = batch->starts[row + 1] - batch->starts[row];
        widest = step > widest ? step : widest;
    }
    size_t length = batch->starts ? widest - batch->gap : batch->length;
    return length <= MOST_SOLVED_LENGTH ? length : 0;
}

/* Copies of a fixed size need no branch. Each runs on into the next row, which is written after it. */
SPECIALISED void pad_rows(struct batch lists, unsigned width, size_t length, uint8_t *restrict rows) {
    const size_t most = MOST_SOLVED_LENGTH * (size_t)width,
                 end = batch_start(&lists, lists.count) - lists.gap;
    for (size_t row = 0; row < lists.count; row++, rows += length * width) {
        size_t start = lists.starts[row], size = (size_t)(lists.starts[row + 1] - start - lists.gap) * width;
        if (start + MOST_SOLVED_LENGTH <= end)
            memcpy(rows, lists.heaps + start * width, most);
        else
            memcpy(rows, lists.heaps + start * width, size);
        for (size_t done = 0; done < most; done += 16) memset(rows + size + done, 0, 16);
    }
}

/* Sets the matrix to the batch's first positions, which are copied unless they are a matrix already. It fails
 * for want of memory, which the plain path will then report. */
static bool arrange(const struct kernel *kernel, const struct batch *batch, size_t length,
                    struct answers *answers, struct matrix *matrix) {
    struct batch some = batch_slice(batch, 0, aligned_count(batch, SOLVED_ROWS)), arranged = *batch;
    struct error unused;
    if (batch->layout == BATCH_PLANES &&
        !planes_to_columns(kernel, &some, &answers->rows, &arranged, &unused))
        return false;
    if (batch->starts) {
        if (!buffer_resize(&answers->padded,
                           (some.count * length + 2 * (size_t)MOST_SOLVED_LENGTH) * some.width, &unused))
            return false;
        FOR_WIDTH(some.width, pad_rows(some, WIDTH, length, answers->padded.bytes));
        arranged = (struct batch){answers->padded.bytes, some.width, .count = some.count, .length = length};
    }
    bool has_columns = arranged.layout == BATCH_COLUMNS;
    matrix->stride = (has_columns ? 1 : length + arranged.gap) * some.width;
    matrix->rows = arranged.count;
    matrix->length = length;
    matrix->rows_before = arranged.first;
    matrix->width = some.width;
    for (size_t column = 0; column < length; column++)
        matrix->columns[column] =
            has_columns ? batch_column(&arranged, column).heaps : arranged.heaps + column * some.width;
    return true;
}

/* Copies a column of given moves to the heaps' width. A number that is too large for it becomes `illegal`. */
static void copy_given(const struct kernel *kernel, struct span numbers, unsigned width, uint64_t illegal,
                       uint64_t *copy) {
    uint64_t most = low_bits(8 * (size_t)width);
    if (numbers.width <= width)
        copy_heaps(copy, width, numbers);
    else if (kernel->narrow(numbers, width, (uint8_t *)copy) > most)
        for (size_t row = 0; row < numbers.length; row++)
            store_number(copy, width, row,
                         span_heap(numbers, row) <= most ? span_heap(numbers, row) : illegal);
}

/* Where wins are only counted, no results need room, so one call can take the whole matrix and spare the
 * setting up of many. This counts all but its last rows, and leaves the matrix at those. */
static size_t count_early_wins(const struct kernel *kernel, struct matrix *matrix, struct answers *answers,
                               uint64_t *seen) {
    struct span sums = {(const uint8_t *)answers->solution.sums, SOLVED_ROWS, matrix->width};
    size_t wins = 0;
    for (; matrix->rows > SOLVED_ROWS; matrix->rows -= SOLVED_ROWS, matrix->rows_before += SOLVED_ROWS) {
        *seen |= kernel->solve(matrix, &(struct lane_game){.family = LIKE_NIM}, 0, NULL, &answers->solution);
        wins += kernel->mark_wins(sums, answers->outcomes.wins);
        for (size_t column = 0; column < matrix->length; column++)
            matrix->columns[column] += SOLVED_ROWS * matrix->stride;
    }
    return wins;
}

unsigned solve_in_lanes(const struct game *game, const struct lane_game *rules, const struct batch *batch,
                        unsigned needs, struct answers *answers) {
    const struct kernel *kernel = game->setup.kernel;
    bool has_moves = rules->family != BY_VALUES || rules->moves;
    unsigned met = needs & (NEEDS_WIN | NEEDS_SUM | (has_moves ? NEEDS_MOVE | NEEDS_SIZES | NEEDS_COUNT : 0) |
                            (rules->family == LIKE_NIM ? NEEDS_GRADE : 0));
    size_t length = met == needs || batch_is_plain(batch) ? lane_length(batch, met) : 0;
    struct matrix matrix;
    if (!length || !arrange(kernel, batch, length, answers, &matrix)) return 0;
    struct solution *solution = &answers->solution;
    uint64_t seen = 0;
    size_t rows = matrix.rows, wins = 0;
    if (!needs && rules->family == LIKE_NIM && !rules->is_misere)
        wins = count_early_wins(kernel, &matrix, answers, &seen);
    size_t count = smaller(matrix.rows, SOLVED_ROWS);
    unsigned wanted = (met & (NEEDS_MOVE | NEEDS_COUNT) ? SOLVE_MOVES : 0) |
                      (met & (NEEDS_SIZES | NEEDS_COUNT) ? SOLVE_SIZES : 0) |
                      (met & NEEDS_GRADE ? SOLVE_GRADES : 0);
    if (met & NEEDS_GRADE) {
        solution->first_heap = !answers->given.is_zero_based;
        copy_given(kernel, span_slice(answers->given.heaps, 0, count), batch->width, UINT8_MAX,
                   solution->given_heaps);
        copy_given(kernel, span_slice(answers->given.takes, 0, count), batch->width, 0, solution->grades);
    }
    seen |= kernel->solve(&matrix, rules, wanted, answers->keys, solution);
    if (batch->is_signed && has_sign(seen, batch->width)) return 0; /* batch_rows() will name the heap */

#define SOLVED(column) ((struct span){(const uint8_t *)solution->column, count, batch->width})
    if (met & NEEDS_GRADE) copy_heaps(answers->grades, 1, SOLVED(grades));
    answers->batch = batch_slice(batch, 0, rows - matrix.rows + count);
    answers->sums = SOLVED(sums);
    answers->counts = SOLVED(counts);
    if (wanted & SOLVE_MOVES)
        answers->moves = (struct moves){
            SOLVED(moves.heap), SOLVED(moves.take), SOLVED(moves.before), SOLVED(moves.after), {0}, NULL};
    answers->outcomes.win_count =
        wins +
        kernel->mark_wins(rules->is_misere ? SOLVED(misere_wins) : SOLVED(sums), answers->outcomes.wins);
    answers->paths |= 1U << PATH_LANES;
    return met | NEEDS_WIN;
}
