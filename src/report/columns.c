#include "report/columns.h"

enum { MOST_STEPS = 16, MOST_FIELDS = 6 };

bool suits_columns(const struct report *report) {
    if (report->fields & LIST_FIELDS || count_bits(report->fields >> FIELD_WIN) > MOST_FIELDS ||
        (report->options.has_all_moves && report->fields & MOVE_FIELDS))
        return false;
    /* JSON spells an absent move in one way as a value, and in another inside the verdict. */
    if (report->options.style == STYLE_JSONL && is_among(FIELD_VERDICT, report->fields) &&
        report->fields & MOVE_FIELDS)
        return false;
    for (const struct script *script = report->scripts; script < report->scripts + 2; script++) {
        size_t count = ITEM_COUNT(struct step, script->steps);
        if (count > MOST_STEPS) return false;
        for (size_t index = 0; index < count; index++)
            if (ITEMS(const struct step, script->steps)[index].text_size > TEXT_STRIDE) return false;
    }
    return true;
}

struct columns {
    uint32_t numbers[FIELD_NEXT][COLUMN_ROWS];
    uint64_t seen[FIELD_NEXT]; /* each field's bits */
    uint16_t rows_with_no_move[COLUMN_ROWS];
    size_t no_move_count;
};

static void find_first_moves(struct move_finder finder, const struct batch *batch, const uint8_t *wins,
                             const uint64_t *sums, struct move *moves) {
    if (finder.firsts) {
        finder.firsts(batch, sums, moves);
        return;
    }
    memset(moves, 0, batch->count * sizeof *moves);
    for (size_t row = 0; row < batch->count; row++)
        if (wins[row] && !finder.next(finder.game, batch_position(batch, row), sums[row], &moves[row]))
            moves[row] = (struct move){0};
}

static void gather_moves(const struct report *report, const struct results *results, size_t first,
                         size_t count, struct columns *restrict columns) {
    struct batch batch = batch_slice(results->batch, first, count);
    struct move moves[COLUMN_ROWS];
    find_first_moves(report->finder, &batch, results->outcomes->wins + first, results->outcomes->sums + first,
                     moves);
    uint64_t seen = 0;
    size_t absent = 0;
    for (size_t row = 0; row < count; row++) {
        columns->rows_with_no_move[absent] = (uint16_t)row;
        absent += moves[row].heap == 0;
        columns->numbers[FIELD_HEAP][row] = (uint32_t)moves[row].heap;
        columns->numbers[FIELD_TAKE][row] = (uint32_t)moves[row].take;
        columns->numbers[FIELD_BEFORE][row] = (uint32_t)moves[row].before;
        columns->numbers[FIELD_AFTER][row] = (uint32_t)moves[row].after;
        seen |= moves[row].before | moves[row].after;
    }
    columns->no_move_count = absent;
    columns->seen[FIELD_TAKE] = columns->seen[FIELD_BEFORE] = columns->seen[FIELD_AFTER] = seen;
}

SPECIALISED void gather_field(const struct report *report, const struct results *results, size_t first,
                              size_t count, enum field field, struct columns *restrict columns) {
    const struct outcomes *outcomes = results->outcomes;
    uint64_t seen = 0;
    for (size_t row = 0, index = first; is_among(field, report->fields) && row < count; row++, index++) {
        uint128 moves = field == FIELD_COUNT && outcomes->wins[index]
                            ? report->finder.count(report->finder.game, batch_position(results->batch, index),
                                                   outcomes->sums[index])
                            : 0;
        uint64_t number = field == FIELD_WIN     ? outcomes->wins[index]
                          : field == FIELD_SUM   ? outcomes->sums[index]
                          : field == FIELD_INDEX ? results->first_index + index + 1
                          : moves > UINT64_MAX   ? UINT64_MAX
                                                 : (uint64_t)moves;
        columns->numbers[field][row] = (uint32_t)number;
        seen |= number;
    }
    columns->seen[field] = seen;
}

static void spell_absent(const struct report *report, const struct columns *columns,
                         struct spellings *spellings) {
    const char *absent = absent_text(report->options.style);
    size_t size = strlen(absent);
    uint8_t digits[4] = {0};
    for (size_t at = 0; at < size; at++) digits[sizeof digits - size + at] = (uint8_t)absent[at];
    for (size_t index = 0; index < columns->no_move_count; index++) {
        size_t row = columns->rows_with_no_move[index];
        memcpy((uint8_t *)spellings->records[row] + SPELLED_BYTES - sizeof digits, digits, sizeof digits);
        spellings->sizes[row] = (uint32_t)size;
    }
}

/* A step, with its text at hand and its field's column. The column is null for the step that ends a row. */
struct stroke {
    uint8_t text[TEXT_STRIDE];
    size_t text_size;
    const struct spellings *column;
};

static void plan_strokes(const struct script *script, const struct spellings *const *by_field,
                         struct stroke *strokes) {
    static const struct spellings nothing;
    size_t count = ITEM_COUNT(struct step, script->steps);
    for (size_t index = 0; index < count; index++) {
        const struct step *step = ITEMS(const struct step, script->steps) + index;
        memcpy(strokes[index].text, script->text.bytes + step->text_start, TEXT_STRIDE);
        strokes[index].text_size = step->text_size;
        strokes[index].column = step->field != FIELD_NONE ? by_field[step->field]
                                : index + 1 < count       ? &nothing
                                                          : NULL;
    }
}

static uint8_t *write_strokes(struct stroke strokes[2][MOST_STEPS], const uint8_t *wins, size_t count,
                              uint8_t *restrict text) {
    for (size_t row = 0; row < count; row++)
        for (const struct stroke *stroke = strokes[wins[row]];; stroke++) {
            memcpy(text, stroke->text, TEXT_STRIDE);
            text += stroke->text_size;
            if (!stroke->column) break;
            text = copy_spelling(text, stroke->column, row);
        }
    return text;
}

uint8_t *write_by_columns(const struct report *report, const struct results *results, size_t first,
                          size_t count, uint8_t *text) {

    struct columns columns;
    columns.seen[FIELD_HEAP] = columns.no_move_count = 0;
    gather_field(report, results, first, count, FIELD_WIN, &columns);
    gather_field(report, results, first, count, FIELD_SUM, &columns);
    gather_field(report, results, first, count, FIELD_COUNT, &columns);
    gather_field(report, results, first, count, FIELD_INDEX, &columns);
    if (report->fields & MOVE_FIELDS) gather_moves(report, results, first, count, &columns);

    struct spellings spellings[MOST_FIELDS], *next = spellings;
    const struct spellings *by_field[FIELD_NEXT] = {0};
    for (enum field field = FIELD_WIN; field < FIELD_NEXT; field++) {
        if (!is_among(field, report->fields)) continue;
        if (columns.seen[field] > UINT32_MAX) return NULL;
        report->options.kernel->spell(columns.numbers[field], count, next);
        if (is_among(field, MOVE_FIELDS)) spell_absent(report, &columns, next);
        by_field[field] = next++;
    }
    struct stroke strokes[2][MOST_STEPS];
    plan_strokes(&report->scripts[0], by_field, strokes[0]);
    plan_strokes(&report->scripts[1], by_field, strokes[1]);
    return write_strokes(strokes, results->outcomes->wins + first, count, text);
}
