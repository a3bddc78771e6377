/* Running a script for each position. */
#include "base/decimal.h"
#include "report/columns.h"
#include "report/row.h"

/* The position after a move: the heaps before `first`, then `changed` in place of those up to `end`, then the
 * rest. */
struct change {
    size_t first, end, count;
    uint64_t changed[2];
};

static bool describe_change(const struct row *row, struct change *change, struct error *error) {
    const struct move *move = &row->move;
    size_t index = move->heap - 1;
    *change = (struct change){index, index + 1, 1, {move->after}};
    if (move->kind == MOVE_SPLIT)
        *change = (struct change){index, index + 1, 2, {move->part, move->after - move->part}};
    if (move->kind == MOVE_BOTH)
        *change = (struct change){0, 2, 2, {move->after, span_heap(row->position, 1) - move->take}};
    if (move->kind != MOVE_DOWN) return true;
    *change = (struct change){
        index - 1, index + 1, 2, {span_heap(row->position, index - 1) + move->take, move->after}};
    return change->changed[0] >= move->take ||
           fail_at(error, 0,
                   "has a winning move that would make a heap pass 2^64-1, so `next` cannot be printed");
}

static bool write_list(const struct step *step, const struct row *row, struct sink *sink,
                       struct error *error) {
    struct span heaps = row->position;
    if (heaps.length == 0) return sink_write(sink, step->when_empty, strlen(step->when_empty), error);
    struct change change = {0};
    uint8_t separator = step->is_array ? ',' : ' ';
    if ((step->field == FIELD_NEXT && !describe_change(row, &change, error)) ||
        !sink_write(sink, "[", step->is_array, error) ||
        !sink_decimals(sink, span_slice(heaps, 0, change.first), separator, error) ||
        !sink_decimals(sink, span_of(change.changed, change.count), separator, error) ||
        !sink_decimals(sink, span_slice(heaps, change.end, heaps.length - change.end), separator, error))
        return false;
    buffer_end(&sink->buffer)[-1] = ']';
    sink->buffer.size -= !step->is_array;
    return true;
}

SPECIALISED bool run_steps(const struct script *script, size_t first, size_t end, const struct row *row,
                           struct sink *sink, struct error *error) {
    uint8_t *text = sink_reserve(sink, script->room, error);
    const uint8_t *fixed = script->text.bytes;
    const struct step *steps = ITEMS(const struct step, script->steps);
    for (const struct step *step = steps + first; text && step < steps + end; step++) {
        size_t size = step->text_size;
        enum field field = step->field;
        if (size <= TEXT_STRIDE)
            memcpy(text, fixed + step->text_start, TEXT_STRIDE);
        else
            memcpy(text, fixed + step->text_start, size);
        text += size;
        if (field == FIELD_NONE) continue;
        if (is_among(field, MOVE_FIELDS) && !row->has_move) {
            for (const char *absent = step->when_absent; *absent; absent++) *text++ = (uint8_t)*absent;
        } else if (!is_among(field, LIST_FIELDS)) {
            text = write_decimal(text, row->numbers[field]);
        } else {
            sink_commit(sink, text);
            text = write_list(step, row, sink, error) ? sink_reserve(sink, script->room, error) : NULL;
        }
    }
    if (text) sink_commit(sink, text);
    return text != NULL;
}

static bool run_for_all_moves(const struct report *report, const struct script *script, struct row *row,
                              struct sink *sink, struct error *error) {
    if (!run_steps(script, 0, script->repeat_end, row, sink, error)) return false;
    while (row->has_move && script->repeat_end && row_next_move(report, row))
        if (!run_steps(script, script->repeat_start, script->repeat_end, row, sink, error)) return false;
    return run_steps(script, script->repeat_end, ITEM_COUNT(struct step, script->steps), row, sink, error);
}

static bool write_one_by_one(const struct report *report, const struct results *results, size_t first,
                             size_t end, struct sink *sink, struct error *error) {
    struct row row = {0};
    for (size_t index = first; index < end; index++) {
        const struct script *script = &report->scripts[results->outcomes->wins[index]];
        if (row_begin(report, results, index, &row, error) &&
            (report->options.has_all_moves
                 ? run_for_all_moves(report, script, &row, sink, error)
                 : run_steps(script, 0, ITEM_COUNT(struct step, script->steps), &row, sink, error)))
            continue;
        error->at = index;
        return false;
    }
    return true;
}

bool write_text_rows(const struct report *report, const struct results *results, struct sink *sink,
                     struct error *error) {
    size_t count = results->batch->count;
    bool tries_columns = count >= FEWEST_COLUMN_ROWS && suits_columns(report);
    for (size_t first = 0; first < count; first += COLUMN_ROWS) {
        size_t end = smaller(first + COLUMN_ROWS, count);
        uint8_t *text = tries_columns ? sink_reserve(sink, room_for_columns(report), error) : NULL;
        if (tries_columns && !text) return false;
        text = text ? write_by_columns(report, results, first, end - first, text) : NULL;
        tries_columns = text != NULL;
        if (text)
            sink_commit(sink, text);
        else if (!write_one_by_one(report, results, first, end, sink, error))
            return false;
    }
    return true;
}
