/* From a game's answers to the results' columns. Each field of data/field.h has a fill_NAME() here. */
#include "report/report.h"

/* Masks and next positions can be large, so they are made for few enough rows to stay in the cache. */
enum { CACHED_ITEMS = 64 << 10 };

/* The results that are being put together. */
struct filling {
    const struct report *report;
    const struct game *game;
    const struct evaluated *evaluated;
    const struct answers *answers;

    size_t first;           /* the first of the answers that is at hand */
    struct batch positions; /* those at hand; a fault shortens them */
    struct moves moves;     /* of the rows at hand */
    struct results results;
    struct buffer storage[FIELD_NONE], spare; /* behind each field's column */
};

/* A move field is filled in for the moves at hand, and any other for the positions. A fault is at one of
 * those, and the column is good up to there. */
typedef bool fill_step(struct filling *filling, enum field field, struct error *error);

static size_t count_of(const struct filling *filling, enum field field) {
    return is_among(field, MOVE_FIELDS) ? filling->moves.heap.length : filling->positions.count;
}

/* Makes the field's column a part of a column that has all the answers. */
static bool view_column(struct filling *filling, enum field field, struct span all) {
    filling->results.numbers[field] = span_slice(all, filling->first, filling->positions.count);
    return true;
}

/* Gives the field a column of its own, or returns null. */
static void *new_column(struct filling *filling, enum field field, unsigned width, struct error *error) {
    struct buffer *storage = &filling->storage[field];
    if (!buffer_resize(storage, count_of(filling, field) * width, error)) return NULL;
    filling->results.numbers[field] = (struct span){storage->bytes, count_of(filling, field), width};
    return storage->bytes;
}

/* Defines the function of a field whose column is there already. */
#define FILL_WITH(name, step)                                                                 \
    static bool fill_##name(struct filling *filling, enum field field, struct error *error) { \
        (void)error;                                                                          \
        (void)(step);                                                                         \
        return true;                                                                          \
    }

FILL_WITH(win, view_column(filling, field, (struct span){filling->answers->outcomes.wins, MOST_OUTCOMES, 1}))
FILL_WITH(verdict, fill_win(filling, field, error))
FILL_WITH(sum, view_column(filling, field, filling->answers->sums))
FILL_WITH(count, view_column(filling, field, filling->answers->counts))
FILL_WITH(grade, view_column(filling, field, (struct span){filling->answers->grades, MOST_OUTCOMES, 1}))
FILL_WITH(game, view_column(filling, field, span_of(filling->evaluated->games, MOST_OUTCOMES)))
FILL_WITH(ply, view_column(filling, field, span_of(filling->evaluated->plies, MOST_OUTCOMES)))
FILL_WITH(heaps, filling->results.lists[field] = filling->positions)
FILL_WITH(heap, filling->results.numbers[field] = filling->moves.heap)
FILL_WITH(take, filling->results.numbers[field] = filling->moves.take)
FILL_WITH(before, filling->results.numbers[field] = filling->moves.before)
FILL_WITH(after, filling->results.numbers[field] = filling->moves.after)

static bool fill_index(struct filling *filling, enum field field, struct error *error) {
    const struct evaluated *evaluated = filling->evaluated;
    if (evaluated->games) return fill_game(filling, field, error);
    uint64_t *restrict indexes = new_column(filling, field, sizeof *indexes, error);
    uint64_t first_index = evaluated->part->index + !filling->report->options.counts_from_zero;
    const uint32_t *rows = evaluated->part->rows;
    for (size_t at = 0, first = filling->first, count = indexes ? filling->positions.count : 0; at < count;
         at++)
        indexes[at] = first_index + (rows ? rows[first + at] : first + at);
    return indexes != NULL;
}

static bool fill_next(struct filling *filling, enum field field, struct error *error) {
    return game_apply(filling->game, &filling->positions, filling->results.position_of, &filling->moves,
                      &filling->storage[field], &filling->results.lists[field], error);
}

static bool fill_action(struct filling *filling, enum field field, struct error *error) {
    struct actions actions = filling->report->options.actions;
    const struct batch positions = filling->positions;
    const struct moves *moves = &filling->moves;
    uint64_t *numbers = new_column(filling, field, sizeof *numbers, error), takes[MOST_OUTCOMES];
    if (!numbers) return false;
    filling->game->setup.kernel->widen(moves->heap, numbers);
    filling->game->setup.kernel->widen(moves->take, takes);
    for (size_t row = 0, count = moves->heap.length; row < count; row++) {
        if (takes[row] > actions.max_take)
            return fail_at_position(error, row,
                                    "has a winning take of %" PRIu64 " from heap %" PRIu64
                                    ", above the " OPTION("max-take") " of %" PRIu64,
                                    takes[row], numbers[row], actions.max_take);
        size_t length = batch_length(&positions, row_position(&filling->results, row));
        numbers[row] =
            action_number(actions, length, numbers[row] - 1, takes[row]) | -(uint64_t)(numbers[row] == 0);
    }
    return true;
}

static bool fill_policy(struct filling *filling, enum field field, struct error *error) {
    return game_mask(filling->game, &filling->positions, filling->answers, filling->first,
                     field == FIELD_LEGAL ? MASK_LEGAL : MASK_WINNING, filling->report->options.actions,
                     &filling->storage[field], &filling->results.lists[field], error);
}

static bool fill_legal(struct filling *filling, enum field field, struct error *error) {
    return fill_policy(filling, field, error);
}

static bool fill_over(struct filling *filling, enum field field, struct error *error) {
    uint8_t *marks = new_column(filling, field, 1, error);
    if (marks) game_mark_over(filling->game, &filling->positions, NULL, marks);
    return marks != NULL;
}

static bool fill_played(struct filling *filling, enum field field, struct error *error) {
    return game_apply_given(filling->game, &filling->positions, filling->answers, filling->first,
                            &filling->storage[field], &filling->results.lists[field], error);
}

/* Fields are filled in their order, so `played` is there already if it is wanted. */
static bool fill_ended(struct filling *filling, enum field field, struct error *error) {
    bool is_good =
        is_among(FIELD_PLAYED, filling->report->writer.fields) || fill_played(filling, FIELD_PLAYED, error);
    uint8_t *marks = new_column(filling, field, 1, error);
    if (marks)
        game_mark_over(filling->game, &filling->results.lists[FIELD_PLAYED],
                       filling->answers->grades + filling->first, marks);
    return marks && is_good;
}

#define FILL_STEP(id, name, ...) fill_##name,
static fill_step *const fill_steps[FIELD_NONE] = {EACH_FIELD(FILL_STEP)};

/* Fills a set of fields in. A fault lowers `*count`, of the positions or moves, so the earliest one wins. */
static bool fill_fields(struct filling *filling, unsigned fields, size_t *count, struct error *error) {
    bool is_good = true;
    for (; fields && *count; fields &= fields - 1) {
        enum field field = lowest_bit(fields);
        if (fill_steps[field](filling, field, error)) continue;
        *count = error->kind == ERROR_INPUT ? error->position : 0;
        is_good = false;
    }
    return is_good;
}

static struct moves moves_slice(const struct moves *moves, size_t first, size_t count) {
    return (struct moves){span_slice(moves->heap, first, count),
                          span_slice(moves->take, first, count),
                          span_slice(moves->before, first, count),
                          span_slice(moves->after, first, count),
                          moves->part.heaps ? span_slice(moves->part, first, count) : moves->part,
                          moves->next};
}

/* Fills the move fields in, and hands the rows to the format. The rows before a fault are still written, and
 * an error in writing them takes precedence. It leaves the error alone unless it fails. */
static bool write_rows(struct filling *filling, size_t count, struct error *error) {
    const struct result_writer *writer = &filling->report->writer;
    struct results *results = &filling->results;
    uint8_t has_move[MOST_OUTCOMES];
    bool is_good = true;
    if (writer->fields & MOVE_FIELDS) {
        if (writer->format->results->holds_text || is_among(FIELD_NEXT, writer->fields))
            filling->game->setup.kernel->mark_wins(filling->moves.heap, has_move);
        is_good = fill_fields(filling, (writer->fields & MOVE_FIELDS) | 1U << FIELD_HEAP,
                              &filling->moves.heap.length, error);
        count = filling->moves.heap.length;
        if (!is_good && error->kind == ERROR_INPUT) error->position = row_position(results, error->position);
    }
    for (unsigned left = writer->fields; left; left &= left - 1) {
        enum field field = lowest_bit(left);
        results->numbers[field].length = count;
        if (!results->position_of || is_among(field, MOVE_FIELDS)) results->lists[field].count = count;
    }
    results->count = count;
    results->wins = results->numbers[FIELD_WIN].heaps;
    results->has_move = has_move;
    filling->evaluated->part->totals->rows += count;
    is_good &= count == 0 || writer->format->results->write(writer, results, filling->evaluated->sink, error);
    results->has_move = NULL;
    return is_good;
}

/* With all moves, the rows at hand. */
struct move_rows {
    struct move_columns moves;
    size_t count, heap_count;
    uint32_t position_of[MOST_OUTCOMES];
    uint8_t neighbours[MOST_OUTCOMES];
    struct span by_position[FIELD_NONE]; /* the columns that the rows repeat */
};

static bool write_move_rows(struct filling *filling, struct move_rows *rows, struct error *error) {
    unsigned repeated =
        (filling->report->writer.fields | 1U << FIELD_WIN) & ~(unsigned)(MOVE_FIELDS | LIST_FIELDS);
    size_t count = rows->count;
    rows->count = rows->heap_count = 0;
    if (!buffer_resize(&filling->spare, count_bits(repeated) * count * sizeof(uint64_t), error)) return false;
    for (uint8_t *copy = filling->spare.bytes; repeated;
         repeated &= repeated - 1, copy += count * sizeof(uint64_t)) {
        struct span numbers = rows->by_position[lowest_bit(repeated)];
        FOR_WIDTH(numbers.width, for (size_t row = 0; row < count; row++)
                                     store_number(copy, WIDTH, row,
                                                  load_number(numbers.heaps, WIDTH, rows->position_of[row])));
        filling->results.numbers[lowest_bit(repeated)] = (struct span){copy, count, numbers.width};
    }
    filling->results.position_of = rows->position_of;
    filling->results.neighbours = rows->neighbours;
    filling->moves = moves_of_columns(&rows->moves, count);
    bool is_good = write_rows(filling, count, error);
    filling->results.position_of = NULL;
    filling->results.neighbours = NULL;
    return is_good;
}

/* A loss has one row, with no move. */
static bool write_all_moves(struct filling *filling, struct error *error) {
    const struct game *game = filling->game;
    const struct outcomes *outcomes = &filling->answers->outcomes;
    bool has_next = is_among(FIELD_NEXT, filling->report->writer.fields);
    struct move_rows rows;
    rows.count = rows.heap_count = 0;
    memcpy(rows.by_position, filling->results.numbers, sizeof rows.by_position);
    for (size_t at = 0; at < filling->positions.count; at++) {
        struct span position = batch_position(&filling->positions, at);
        uint64_t sum = outcomes->sums[filling->first + at];
        struct move move = {0};
        bool has_more =
            outcomes->wins[filling->first + at] && game->type->next_move(game, position, sum, &move);
        for (unsigned follows = 0; !follows || has_more; follows = FOLLOWS_OWN_ROW) {
            if ((rows.count == MOST_OUTCOMES || rows.heap_count > CACHED_ITEMS) &&
                !write_move_rows(filling, &rows, error))
                return false;
            store_move(&rows.moves, rows.count, has_more ? &move : &(struct move){0});
            has_more = has_more && game->type->next_move(game, position, sum, &move);
            rows.position_of[rows.count] = (uint32_t)at;
            rows.neighbours[rows.count++] = (uint8_t)(follows | (has_more ? PRECEDES_OWN_ROW : 0));
            rows.heap_count += has_next ? position.length : 0;
        }
    }
    return write_move_rows(filling, &rows, error);
}

static bool write_positions_at_hand(struct filling *filling, struct error *error) {
    const struct evaluated *evaluated = filling->evaluated;
    unsigned fields = filling->report->writer.fields;
    struct results *results = &filling->results;
    results->first = filling->first;
    bool is_good = fill_fields(filling, (fields & ~(unsigned)MOVE_FIELDS) | 1U << FIELD_WIN,
                               &filling->positions.count, error);
    size_t count = filling->positions.count;
    if (count == 0) return is_good;
    if (fields & MOVE_FIELDS && filling->report->options.has_all_moves && !evaluated->games)
        return write_all_moves(filling, error) && is_good;
    if (fields & MOVE_FIELDS) filling->moves = moves_slice(&filling->answers->moves, filling->first, count);
    return write_rows(filling, count, error) && is_good;
}

/* Only the wanted columns are cleared, since clearing all takes a tenth as long as Nim's answers do. */
static void open_filling(struct filling *filling, const struct report *report,
                         const struct evaluated *evaluated) {
    struct results *results = &filling->results;
    filling->report = report;
    filling->game = evaluated->game;
    filling->evaluated = evaluated;
    filling->answers = evaluated->answers;
    filling->first = 0;
    filling->spare = (struct buffer){0};
    for (unsigned left = report->writer.fields | 1U << FIELD_PLAYED; left; left &= left - 1) {
        filling->storage[lowest_bit(left)] = (struct buffer){0};
        results->lists[lowest_bit(left)] = (struct batch){0};
    }
    results->positions = &filling->positions;
    results->part = evaluated->part;
    results->position_of = NULL;
    results->neighbours = NULL;
}

bool report_write(const struct report *report, const struct evaluated *evaluated, struct error *error) {
    struct filling filling;
    open_filling(&filling, report, evaluated);
    unsigned fields = report->writer.fields;
    const struct batch *batch = &evaluated->answers->batch;
    bool is_good = true;
    for (size_t count = batch->count; is_good && filling.first < batch->count; filling.first += count) {
        if (fields & LIST_FIELDS) {
            size_t room = CACHED_ITEMS / (fields & MASK_FIELDS ? report->options.actions.max_take : 1);
            count = larger(batch_fit(batch, filling.first, room), 1);
        }
        filling.positions = batch_slice(batch, filling.first, count);
        is_good = write_positions_at_hand(&filling, error);
        if (!is_good) error->position += filling.first;
    }
    for (unsigned left = fields | 1U << FIELD_PLAYED; left; left &= left - 1)
        buffer_free(&filling.storage[lowest_bit(left)]);
    buffer_free(&filling.spare);
    return is_good;
}
