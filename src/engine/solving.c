#include "engine/solving.h"

#include "data/element.h"

_Static_assert((int)SOLVED_ROWS == (int)MOST_OUTCOMES, "a solution is one set of outcomes");

static struct matrix matrix_of(const struct part *part) {
    const struct batch *batch = &part->batch;
    struct matrix matrix = {.stride = (part->columns ? 1 : batch->length + batch->gap) * batch->width,
                            .rows = batch->count,
                            .length = batch->length,
                            .width = batch->width};
    for (size_t column = 0; column < batch->length; column++)
        matrix.columns[column] = part->columns ? part->columns[column].heaps + part->clipped * batch->width
                                               : batch->heaps + column * batch->width;
    return matrix;
}

static enum solving solving_for(unsigned fields) {
    if (fields & (1U << FIELD_BEFORE | 1U << FIELD_AFTER | 1U << FIELD_COUNT)) return SOLVE_ALL;
    return fields & MOVE_FIELDS ? SOLVE_MOVES : SOLVE_SUMS;
}

/* Fails at the first negative heap from that row on, where there must be one. Returns its row. */
static size_t fail_at_negative(const struct matrix *matrix, size_t row, struct error *error) {
    for (;; row++)
        for (size_t column = 0; column < matrix->length; column++) {
            uint64_t heap = load_number(matrix->columns[column] + row * matrix->stride, matrix->width, 0);
            if (!has_sign(heap, matrix->width)) continue;
            fail_negative(error, heap, matrix->width);
            error->position = row;
            error->heap = column + 1;
            return row;
        }
}

bool solve_part(const struct evaluation *evaluation, const struct game *game, const struct part *part,
                struct sink *sink, struct totals *totals, struct error *error) {
    const struct kernel *kernel = game->setup.kernel;
    const struct matrix matrix = matrix_of(part);
    struct solution solution;
    struct outcomes outcomes;
    struct kept_cells kept = kept_cells_of(part);
    const struct span solved[FIELD_NEXT] = {
        [FIELD_SUM] = {solution.sums.numbers, SOLVED_ROWS, matrix.width},
        [FIELD_COUNT] = {solution.counts.numbers, SOLVED_ROWS, matrix.width},
        [FIELD_HEAP] = {solution.heaps.numbers, SOLVED_ROWS, matrix.width},
        [FIELD_TAKE] = {solution.takes.numbers, SOLVED_ROWS, matrix.width},
        [FIELD_BEFORE] = {solution.befores.numbers, SOLVED_ROWS, matrix.width},
        [FIELD_AFTER] = {solution.afters.numbers, SOLVED_ROWS, matrix.width}};
    size_t good_rows = matrix.rows;
    for (size_t done = 0; done < good_rows; done += SOLVED_ROWS) {
        uint64_t seen = kernel->solve(&matrix, done, smaller(done + SOLVED_ROWS, good_rows),
                                      solving_for(evaluation->solved_fields), &solution);
        if (part->is_signed && has_sign(seen, matrix.width))
            good_rows = fail_at_negative(&matrix, done, error);
        size_t count = smaller(SOLVED_ROWS, good_rows - done);
        outcomes.win_count = kernel->mark_wins(span_slice(solved[FIELD_SUM], 0, count), outcomes.wins);
        struct batch batch = batch_slice(&part->batch, part->columns ? 0 : done, count);
        struct evaluated evaluated = evaluated_in(part, done, &batch, &outcomes, &kept);
        evaluated.solved = solved;
        if (evaluation->take &&
            !evaluation->take(evaluation->context, game, &evaluated, sink, totals, error)) {
            error->position += done;
            return false;
        }
        totals->wins += outcomes.win_count;
    }
    totals->heaps += part_heaps(part);
    return good_rows == matrix.rows;
}
