/* The usual consumers: those that evaluate positions, and the one that writes them. */
#include "data/layouts.h"
#include "engine/pass.h"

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
static bool evaluate_some(const struct evaluation *evaluation, const struct part *part,
                          const struct span moves[2], struct answers *answers, struct sink *sink,
                          struct totals *totals, struct error *error) {
    const struct game *game = part->game ? part->game : evaluation->game;
    struct question question = evaluation->question;
    question.first_index = part->index;
    question.rows = part->rows;
    question.given.heaps = moves[0];
    question.given.takes = moves[1];
    bool is_good = part->is_fragment ? answer_by_verdict(&part->batch, part->fold, answers)
                                     : game_solve(game, &part->batch, &question, answers, error);
    size_t count = answers->batch.count;
    if (count == 0) return false;
    totals->wins += answers->outcomes.win_count;
    if (question.needs & NEEDS_GRADE)
        game->setup.kernel->count_grades(answers->grades, count, totals->grades);
    if (!evaluation->take) return is_good;
    struct kept_row chosen[MOST_OUTCOMES];
    struct kept_cells kept = part->kept ? kept_cells_of(part, count, chosen) : (struct kept_cells){0};
    struct evaluated evaluated = {answers,
                                  part->index,
                                  part->rows,
                                  part->positions_done,
                                  part->first_length,
                                  .kept = part->kept ? &kept : NULL};
    return evaluation->take(evaluation->context, game, &evaluated, sink, totals, error) && is_good;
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

static bool evaluate_part(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                          struct error *error) {
    const struct evaluation *evaluation = context;
    size_t count = part_positions(part);
    if (evaluation->question.needs & NEEDS_GRADE && count && !part->moves.count)
        return fail(error, ERROR_USAGE,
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
        if (evaluation->question.needs & NEEDS_GRADE)
            go_on_to_moves(evaluation->game->setup.kernel, &rest, done ? answers.batch.count : 0, &moves);
        is_good = evaluate_some(evaluation, &rest, moves.columns, &answers, sink, totals, error);
        if (!is_good) error->position += done;
    }
    totals->heaps += part_heaps(part);
    totals->paths |= answers.paths;
    answers_close(&answers);
    return is_good;
}

/* A fold gives only the verdict and the sum, so any other question needs its positions whole. */
static struct consumer consumer_of(struct evaluation *evaluation) {
    bool folds =
        evaluation->game->type->fold && !(evaluation->question.needs & ~(unsigned)(NEEDS_WIN | NEEDS_SUM));
    return (struct consumer){.context = evaluation,
                             .holding = folds ? HOLD_NONE : HOLD_ALL,
                             .game = evaluation->game,
                             .consume = evaluate_part,
                             .takes_any_layout = true};
}

struct consumer evaluating_consumer(struct evaluation *evaluation) {
    struct consumer consumer = consumer_of(evaluation);
    evaluation->question.needs |= NEEDS_OUTCOMES;
    return consumer;
}

struct consumer counting_consumer(struct evaluation *evaluation, const struct game *game,
                                  const struct report_options *options) {
    *evaluation = (struct evaluation){game, .question = {options->has_moves ? NEEDS_GRADE : 0,
                                                         .given.is_zero_based = options->is_zero_based,
                                                         .actions = options->actions}};
    return consumer_of(evaluation);
}

static bool write_rows(void *context, const struct game *game, const struct evaluated *evaluated,
                       struct sink *sink, struct totals *totals, struct error *error) {
    const struct report *report = context;
    return (report->options.plays ? report_play : report_write)(report, game, evaluated, sink, &totals->rows,
                                                                error);
}

static const struct report *report_of(const void *evaluation) {
    return ((const struct evaluation *)evaluation)->context;
}

static bool open_results(void *context, const struct totals *totals, struct buffer *buffer,
                         struct error *error) {
    const struct result_writer *writer = &report_of(context)->writer;
    return !writer->format->results->opening ||
           writer->format->results->opening(writer, totals, buffer, error);
}

struct consumer reporting_consumer(struct evaluation *evaluation, const struct game *game,
                                   struct report *report) {
    bool plays = report->options.plays;
    *evaluation = (struct evaluation){game, write_rows, report, report->question};
    if (plays) evaluation->question.needs = NEEDS_OUTCOMES;
    struct consumer consumer = consumer_of(evaluation);
    consumer.has_uneven_rows = plays || report->options.has_all_moves;
    consumer.task_size = plays ? PLAY_TASK_SIZE : 0;
    consumer.opening = open_results;
    consumer.opening_kind = report->writer.format->results->opening_kind;
    return consumer;
}

static bool write_summary(void *context, const struct totals *totals, struct buffer *buffer,
                          struct error *error) {
    return report_summary(report_of(context), totals, buffer, error);
}

struct consumer summing_consumer(struct evaluation *evaluation, const struct game *game,
                                 struct report *report) {
    struct consumer consumer = counting_consumer(evaluation, game, &report->options);
    evaluation->context = report;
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
                             .opening_kind = writer->format->positions->opening_kind};
}
