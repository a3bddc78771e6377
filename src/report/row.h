/* One position, and perhaps one of its winning moves, on its way to the output. */
#pragma once

#include "report/report.h"

struct row {
    struct span position;
    uint64_t numbers[FIELD_NONE]; /* by field; 0 for a move that there is not */
    bool has_move;
    struct move move;
};

/* Steps to the next winning move. If there is none, the row's numbers stay as they are. */
static inline bool row_next_move(const struct report *report, struct row *row) {
    if (!report->finder.next(report->finder.game, row->position, row->numbers[FIELD_SUM], &row->move))
        return false;
    row->numbers[FIELD_HEAP] = row->move.heap;
    row->numbers[FIELD_TAKE] = row->move.take;
    row->numbers[FIELD_BEFORE] = row->move.before;
    row->numbers[FIELD_AFTER] = row->move.after;
    return true;
}

/* Fills in what the report uses of a position and its first winning move. */
SPECIALISED bool row_begin(const struct report *report, const struct results *results, size_t index,
                           struct row *row, struct error *error) {
    bool is_win = results->outcomes->wins[index];
    row->numbers[FIELD_WIN] = is_win;
    row->numbers[FIELD_SUM] = results->outcomes->sums[index];
    row->numbers[FIELD_INDEX] = results->first_index + index + 1;
    row->has_move = false;
    if (!(report->fields & FIELDS_FROM_HEAPS)) return true;

    row->position = batch_position(results->batch, index);
    row->move.heap = row->move.note = 0;
    row->has_move = is_win && report->fields & MOVE_FIELDS && row_next_move(report, row);
    if (!row->has_move)
        memset(&row->numbers[FIELD_HEAP], 0, (FIELD_NEXT - FIELD_HEAP) * sizeof *row->numbers);
    if (!is_among(FIELD_COUNT, report->fields)) return true;
    uint128 count =
        is_win ? report->finder.count(report->finder.game, row->position, row->numbers[FIELD_SUM]) : 0;
    row->numbers[FIELD_COUNT] = (uint64_t)count;
    return count <= UINT64_MAX ||
           fail_at(error, 0, "has more than 2^64-1 winning moves, which is too many to print");
}

bool write_text_rows(const struct report *report, const struct results *results, struct sink *sink,
                     struct error *error);
bool write_npy_rows(const struct report *report, const struct results *results, struct sink *sink,
                    struct totals *totals, struct error *error);
bool write_npy_opening(const struct report *report, uint64_t rows, struct buffer *buffer,
                       struct error *error);
