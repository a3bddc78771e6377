/* The usual consumers: those that evaluate positions, and the one that writes them. */
#include "data/layouts.h"
#include "engine/pipeline.h"

/* The kept cells of the first positions of a part, in the same order as those. */
static struct kept_cells kept_cells_of(const struct part *part, size_t count, struct kept_row *chosen) {
    struct kept_cells kept = *part->kept;
    kept.rows += part->clipped;
    kept.first_index = part->index;
    for (size_t row = 0; part->rows && row < count; row++) chosen[row] = kept.rows[part->rows[row]];
    if (part->rows) kept.rows = chosen;
    return kept;
}

/* Answers the part's first positions, and hands the answers on. If a position is at fault, the answers before
 * it are still handed on, and an error in writing those takes precedence. */
static bool evaluate_some(struct task *task, const struct part *part, const struct consumer *consumer,
                          const struct span moves[2], struct answers *answers) {
    const struct game *game = part->game ? part->game : consumer->game;
    struct question question = consumer->question;
    question.first_index = part->index;
    question.rows = part->rows;
    question.given.heaps = moves[0];
    question.given.takes = moves[1];
    bool is_good = part->is_fragment ? answer_by_verdict(&part->batch, part->fold, answers)
                                     : game_solve(game, &part->batch, &question, answers, &task->error);
    size_t count = answers->batch.count;
    if (count == 0) return false;
    task->totals.wins += answers->outcomes.win_count;
    if (question.needs & NEEDS_GRADE)
        game->setup.kernel->count_grades(answers->grades, count, task->totals.grades);
    if (!consumer->take) return is_good;
    struct kept_row chosen[MOST_OUTCOMES];
    struct kept_cells kept = part->kept ? kept_cells_of(part, count, chosen) : (struct kept_cells){0};
    struct evaluated evaluated = {answers,
                                  part->index,
                                  part->rows,
                                  part->positions_done,
                                  part->first_length,
                                  .kept = part->kept ? &kept : NULL};
    return consumer->take(consumer->context, game, &evaluated, &task->sink, &task->totals, &task->error) &&
           is_good;
}

/* Drops the moves that were used, reads more if none is left, and ends the part where those moves end. */
static void go_on_to_moves(const struct kernel *kernel, struct part *part, size_t used,
                           struct given_numbers *moves) {
    size_t left = moves->columns[0].length - used;
    for (size_t column = 0; left && column < part->moves.count; column++)
        moves->columns[column] = span_slice(moves->columns[column], used, left);
    if (!left)
        read_moves(kernel, &part->moves, part->rows, aligned_count(&part->batch, MOST_READ_MOVES), moves);
    part->batch.count = moves->columns[0].length;
}

bool evaluate_part(struct task *task, const struct part *part, const struct consumer *consumer) {
    size_t count = part_positions(part);
    if (consumer->question.needs & NEEDS_GRADE && count && !part->moves.count)
        return fail(&task->error, ERROR_USAGE,
                    OPTION("moves") " names columns of a table or of npy, and this input is "
                                    "neither; see " OPTION("moves-from"));
    struct answers answers;
    answers_open(&answers);
    bool is_good = true;
    struct part rest = *part;
    struct given_numbers moves;
    moves.columns[0] = moves.columns[1] = (struct span){0};
    for (size_t done = 0; is_good && done < count; done += answers.batch.count) {
        if (done) part_narrow(&rest, answers.batch.count, count - done);
        if (consumer->question.needs & NEEDS_GRADE)
            go_on_to_moves(consumer->game->setup.kernel, &rest, done ? answers.batch.count : 0, &moves);
        is_good = evaluate_some(task, &rest, consumer, moves.columns, &answers);
        if (!is_good) task->error.position += done;
    }
    task->totals.heaps += part_heaps(part);
    task->totals.paths |= answers.paths;
    answers_close(&answers);
    return is_good;
}

struct consumer counting_consumer(const struct game *game, const struct report_options *options) {
    struct question question = {options->has_moves ? NEEDS_GRADE : 0,
                                .given.is_zero_based = options->is_zero_based, .actions = options->actions};
    return (struct consumer){.holding = holding_for(question.needs), .game = game, .question = question};
}

static bool write_rows(void *context, const struct game *game, const struct evaluated *evaluated,
                       struct sink *sink, struct totals *totals, struct error *error) {
    const struct report *report = context;
    return (report->options.plays ? report_play : report_write)(report, game, evaluated, sink, &totals->rows,
                                                                error);
}

static bool open_results(void *context, const struct totals *totals, struct buffer *buffer,
                         struct error *error) {
    const struct result_writer *writer = &((const struct report *)context)->writer;
    return !writer->format->results->opening ||
           writer->format->results->opening(writer, totals, buffer, error);
}

struct consumer reporting_consumer(const struct game *game, struct report *report) {
    struct question question = report->question;
    if (report->options.plays) question.needs = NEEDS_OUTCOMES;
    return (struct consumer){report,
                             holding_for(question.needs),
                             .game = game,
                             .question = question,
                             .take = write_rows,
                             .opening = open_results,
                             .opening_kind = report->writer.format->opening_kind,
                             .has_uneven_rows = report->options.plays || report->options.has_all_moves};
}

static bool write_summary(void *context, const struct totals *totals, struct buffer *buffer,
                          struct error *error) {
    return report_summary(context, totals, buffer, error);
}

struct consumer summing_consumer(const struct game *game, struct report *report) {
    struct consumer consumer = counting_consumer(game, &report->options);
    consumer.context = report;
    consumer.closing = write_summary;
    return consumer;
}

static bool write_part(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                       struct error *error) {
    return write_positions(context, part, sink, totals, error);
}

static bool open_positions(void *context, const struct totals *totals, struct buffer *buffer,
                           struct error *error) {
    const struct position_writer *writer = context;
    return !writer->format->positions->opening ||
           writer->format->positions->opening(writer, totals, buffer, error);
}

static bool close_positions(void *context, const struct totals *totals, struct buffer *buffer,
                            struct error *error) {
    const struct position_writer *writer = context;
    return !writer->format->positions->closing ||
           writer->format->positions->closing(writer, totals, buffer, error);
}

struct consumer writing_consumer(struct position_writer *writer) {
    return (struct consumer){.context = writer,
                             .holding = HOLD_UNKNOWN_LENGTHS,
                             .consume = write_part,
                             .opening = open_positions,
                             .closing = close_positions,
                             .opening_kind = writer->format->opening_kind};
}
