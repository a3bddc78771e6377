/* From outcomes to the columns of the results, and on to the format. */
#include "report/report.h"

/* The results that are being put together, and the arrays behind them. */
struct columns {
    const struct report *report;
    const struct game *game;
    const struct evaluated *evaluated;
    unsigned fields;
    struct sink *sink;
    uint64_t rows_written;

    struct results results;
    struct move_columns moves;
    uint64_t counts[MOST_OUTCOMES], indexes[MOST_OUTCOMES], plies[MOST_OUTCOMES];
    struct buffer edits;
    uint32_t edit_starts[MOST_OUTCOMES + 1];

    /* For all moves, where the rows are not the positions. */
    uint64_t sums[MOST_OUTCOMES];
    uint8_t wins[MOST_OUTCOMES], grades[MOST_OUTCOMES], neighbours[MOST_OUTCOMES];
    uint16_t position_of[MOST_OUTCOMES];
};

/* Not an initialiser, which would clear all the arrays. */
static void begin(struct columns *columns, const struct report *report, const struct game *game,
                  const struct evaluated *evaluated, struct sink *sink) {
    columns->report = report;
    columns->game = game;
    columns->evaluated = evaluated;
    columns->fields = report->writer.fields;
    columns->sink = sink;
    columns->rows_written = columns->edit_starts[0] = 0;
    columns->results = (struct results){.positions = evaluated->batch,
                                        .kept = evaluated->kept,
                                        .first_index = evaluated->first_index,
                                        .positions_done = evaluated->positions_done,
                                        .first_length = evaluated->first_length};
    columns->edits = (struct buffer){0};
}

static struct span position_at(const struct columns *columns, size_t index) {
    return batch_position(columns->evaluated->batch, index);
}

/* Hands the rows so far to the format. It leaves the error alone unless it fails. */
static bool flush(struct columns *columns, struct error *error) {
    struct results *results = &columns->results;
    const struct outcomes *outcomes = columns->evaluated->outcomes;
    const struct move_columns *moves = &columns->moves;
    size_t count = results->count;
    if (count == 0) return true;
    uint64_t first = columns->evaluated->first_index + !columns->report->options.counts_from_zero;
    if (is_among(FIELD_INDEX, columns->fields) && !columns->evaluated->plies)
        for (size_t row = 0; row < count; row++) columns->indexes[row] = first + row_position(results, row);

    struct span *numbers = results->numbers;
    numbers[FIELD_WIN] = (struct span){results->position_of ? columns->wins : outcomes->wins, count, 1};
    numbers[FIELD_SUM] = span_of(results->position_of ? columns->sums : outcomes->sums, count);
    numbers[FIELD_GRADE] =
        (struct span){results->position_of ? columns->grades : columns->evaluated->grades, count, 1};
    numbers[FIELD_COUNT] = span_of(columns->counts, count);
    numbers[FIELD_PLY] = span_of(columns->plies, count);
    numbers[FIELD_INDEX] = numbers[FIELD_GAME] = span_of(columns->indexes, count);
    numbers[FIELD_HEAP] = span_of(moves->heap, count);
    numbers[FIELD_TAKE] = span_of(moves->take, count);
    numbers[FIELD_BEFORE] = span_of(moves->before, count);
    numbers[FIELD_AFTER] = span_of(moves->after, count);
    for (enum field field = 0; columns->evaluated->solved && field < FIELD_NEXT; field++)
        if (columns->evaluated->solved[field].heaps)
            numbers[field] = span_slice(columns->evaluated->solved[field], 0, count);
    results->edits =
        columns->edits.bytes ? ITEMS(const struct edit, columns->edits) : &(const struct edit){0};
    results->edit_starts = columns->edit_starts;

    const struct result_writer *writer = &columns->report->writer;
    bool is_written = writer->format->results->write(writer, results, columns->sink, error);
    columns->rows_written += count;
    results->count = columns->edits.size = 0;
    return is_written;
}

static bool count_moves(const struct columns *columns, size_t index, uint64_t *count, struct error *error) {
    const struct outcomes *outcomes = columns->evaluated->outcomes;
    const struct game *game = columns->game;
    uint128 all = is_among(FIELD_COUNT, columns->fields) && outcomes->wins[index]
                      ? game->type->count_moves(game, position_at(columns, index), outcomes->sums[index])
                      : 0;
    *count = (uint64_t)all;
    return all <= UINT64_MAX ||
           fail_at_position(error, index, "has more than 2^64-1 winning moves, which is too many to print");
}

/* Leaves a zeroed move after the last. */
static bool step_move(const struct columns *columns, size_t index, struct move *move) {
    const struct outcomes *outcomes = columns->evaluated->outcomes;
    const struct game *game = columns->game;
    if (outcomes->wins[index] &&
        game->type->next_move(game, position_at(columns, index), outcomes->sums[index], move))
        return true;
    *move = (struct move){0};
    return false;
}

/* Leaves the move zeroed if there is none. */
static void pick_move(const struct columns *columns, size_t index, struct move *move) {
    const struct report_options *options = &columns->report->options;
    const struct evaluated *evaluated = columns->evaluated;
    if (!options->picks_at_random)
        step_move(columns, index, move);
    else if (evaluated->outcomes->wins[index])
        game_pick_move(columns->game, position_at(columns, index), evaluated->outcomes->sums[index],
                       pick_key(options->seed, evaluated->first_index + index), move);
}

static bool add_row(struct columns *columns, size_t index, const struct move *move, uint64_t count,
                    struct error *error) {
    size_t row = columns->results.count;
    columns->counts[row] = count;
    columns->moves.heap[row] = move->heap;
    columns->moves.take[row] = move->take;
    columns->moves.before[row] = move->before;
    columns->moves.after[row] = move->after;
    if (is_among(FIELD_NEXT, columns->fields) && move->heap &&
        !game_edit(columns->game, position_at(columns, index), move, &columns->edits, error)) {
        error->position = index;
        return false;
    }
    columns->edit_starts[++columns->results.count] = (uint32_t)ITEM_COUNT(struct edit, columns->edits);
    return true;
}

/* For moves that leave `after` in their heap. A row with no move gets an edit too, which the next replaces.
 */
static bool add_plain_edits(struct columns *columns, size_t count, struct error *error) {
    if (!buffer_resize(&columns->edits, count * sizeof(struct edit), error)) return false;
    struct edit *edits = ITEMS(struct edit, columns->edits);
    uint32_t done = 0;
    for (size_t row = 0; row < count; row++) {
        edits[done] = (struct edit){columns->moves.heap[row] - 1, 1, 1, {columns->moves.after[row]}};
        columns->edit_starts[row + 1] = done += columns->moves.heap[row] != 0;
    }
    return true;
}

static bool add_first_moves(struct columns *columns, struct error *error) {
    const struct game_type *type = columns->game->type;
    size_t positions = columns->evaluated->batch->count, *done = &columns->results.count;
    if (columns->evaluated->solved) {
        *done = positions;
        return true;
    }
    bool has_next = is_among(FIELD_NEXT, columns->fields);
    bool is_one_by_one =
        !type->first_moves || (has_next && type->edit) || columns->report->options.picks_at_random;
    if (columns->fields & MOVE_FIELDS && is_one_by_one) {
        for (size_t index = 0; index < positions; index++) {
            struct move move = {0};
            uint64_t count;
            pick_move(columns, index, &move);
            if (!count_moves(columns, index, &count, error) || !add_row(columns, index, &move, count, error))
                return false;
        }
        return true;
    }
    if (columns->fields & MOVE_FIELDS)
        type->first_moves(columns->game, columns->evaluated,
                          columns->fields | (has_next ? 1U << FIELD_AFTER : 0), &columns->moves);
    if (has_next && !add_plain_edits(columns, positions, error)) return false;
    if (is_among(FIELD_COUNT, columns->fields) && type->move_counts) {
        type->move_counts(columns->game, columns->evaluated, columns->counts);
        *done = positions;
    }
    for (; is_among(FIELD_COUNT, columns->fields) && *done < positions; ++*done)
        if (!count_moves(columns, *done, &columns->counts[*done], error)) return false;
    *done = positions;
    return true;
}

static bool add_all_moves(struct columns *columns, struct error *error) {
    const struct outcomes *outcomes = columns->evaluated->outcomes;
    columns->results.position_of = columns->position_of;
    columns->results.neighbours = columns->neighbours;
    for (size_t index = 0; index < columns->evaluated->batch->count; index++) {
        struct move next = {0};
        uint64_t count;
        if (!count_moves(columns, index, &count, error)) return false;
        bool has_next = step_move(columns, index, &next);
        for (unsigned follows = 0; !follows || has_next; follows = FOLLOWS_OWN_ROW) {
            if (columns->results.count == MOST_OUTCOMES && !flush(columns, error)) return false;
            struct move move = next;
            size_t row = columns->results.count;
            has_next = has_next && step_move(columns, index, &next);
            columns->wins[row] = outcomes->wins[index];
            columns->sums[row] = outcomes->sums[index];
            if (columns->evaluated->grades) columns->grades[row] = columns->evaluated->grades[index];
            columns->position_of[row] = (uint16_t)index;
            columns->neighbours[row] = (uint8_t)(follows | (has_next ? PRECEDES_OWN_ROW : 0));
            if (!add_row(columns, index, &move, count, error)) return false;
        }
    }
    return true;
}

static bool add_plies(struct columns *columns, struct error *error) {
    for (size_t index = 0; index < columns->evaluated->batch->count; index++) {
        const struct ply *ply = &columns->evaluated->plies[index];
        uint64_t count, before = span_heap(position_at(columns, index), ply->heap - 1);
        struct move move = {
            .heap = ply->heap, .take = ply->take, .before = before, .after = before - ply->take};
        columns->indexes[index] = ply->game;
        columns->plies[index] = ply->number;
        if (!count_moves(columns, index, &count, error) || !add_row(columns, index, &move, count, error))
            return false;
    }
    return true;
}

/* The rows before a fault are still written, and a fault among them comes first. */
static bool end(struct columns *columns, bool is_good, struct error *error) {
    is_good &= flush(columns, error);
    buffer_free(&columns->edits);
    return is_good;
}

bool write_columns(const struct report *report, const struct game *game, const struct evaluated *evaluated,
                   const struct batch *masks, struct sink *sink, uint64_t *rows, struct error *error) {
    struct columns columns;
    begin(&columns, report, game, evaluated, sink);
    columns.results.masks = masks;
    bool has_all = report->options.has_all_moves && columns.fields & MOVE_FIELDS;
    bool is_written = end(&columns,
                          (evaluated->plies ? add_plies
                           : has_all        ? add_all_moves
                                            : add_first_moves)(&columns, error),
                          error);
    *rows += columns.rows_written;
    return is_written;
}

bool report_write_move(const struct report *report, const struct game *game,
                       const struct evaluated *evaluated, const struct move *move, uint64_t count,
                       struct sink *sink, struct error *error) {
    struct columns columns;
    begin(&columns, report, game, evaluated, sink);
    return end(&columns, add_row(&columns, 0, move, count, error), error);
}
