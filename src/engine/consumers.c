/* How a part reaches a consumer, and the usual consumers: two evaluate positions, and one writes them. */
#include "data/layouts.h"
#include "engine/pipeline.h"

/* Answers the part's first positions, and hands the answers on. If a position is at fault, the answers before
 * it are still handed on, and an error in writing those takes precedence. */
static bool evaluate_some(struct task *task, const struct part *part, const struct consumer *consumer,
                          struct answers *answers) {
    const struct game *game = part->game ? part->game : consumer->game;
    struct question question = consumer->question;
    question.first_index = part->index;
    question.rows = part->rows;
    struct given_numbers moves;
    struct batch batch = part->batch;
    if (question.needs & NEEDS_GRADE) {
        batch.count = aligned_count(&batch, MOST_READ_MOVES);
        read_moves(game->setup.kernel, &part->moves, part->rows, batch.count, &moves);
        question.given.heaps = moves.columns[0];
        question.given.takes = moves.columns[1];
    }
    bool is_good = part->is_fragment ? answer_by_verdict(&batch, part->fold, answers)
                                     : game_solve(game, &batch, &question, answers, &task->error);
    size_t count = answers->batch.count;
    if (count == 0) return false;
    task->totals.wins += answers->outcomes.win_count;
    if (question.needs & NEEDS_GRADE)
        game->setup.kernel->count_grades(answers->grades, count, task->totals.grades);
    if (!consumer->take) return is_good;
    struct evaluated evaluated = {game, answers, part, .sink = &task->sink};
    return consumer->take(consumer->context, &evaluated, &task->error) && is_good;
}

static bool evaluate_part(struct task *task, const struct part *part, const struct consumer *consumer) {
    size_t count = part_positions(part);
    if (consumer->question.needs & NEEDS_GRADE && count && !part->moves.count)
        return fail(&task->error, ERROR_USAGE,
                    OPTION("moves") " names columns of a table or of npy, and this input is "
                                    "neither; see " OPTION("moves-from"));
    struct answers answers;
    answers_open(&answers);
    bool is_good = true;
    struct part rest = *part;
    for (size_t done = 0; is_good && done < count; done += answers.batch.count) {
        if (done) part_narrow(&rest, answers.batch.count, count - done);
        is_good = evaluate_some(task, &rest, consumer, &answers);
        if (!is_good) task->error.position += done;
    }
    task->totals.heaps += part_heaps(part);
    task->totals.paths |= answers.paths;
    answers_close(&answers);
    return is_good;
}

bool for_plain_rows(struct task *task, const struct part *part,
                    bool (*step)(struct task *, const struct part *)) {
    for (size_t done = 0; done < part->batch.count;) {
        struct part slice = *part;
        part_narrow(&slice, done, part->batch.count - done);
        struct batch rest = slice.batch;
        if (!batch_rows(task->pipeline->pass->kernel, &rest, &task->unpacked, &slice.batch, &task->error) ||
            !step(task, &slice)) {
            task->error.position += done;
            return false;
        }
        done += slice.batch.count;
    }
    return true;
}

static bool consume_plain(struct task *task, const struct part *part) {
    const struct consumer *consumer = &task->pipeline->pass->consumer;
    return consumer->consume(consumer->context, part, &task->sink, &task->error);
}

bool hand_over(struct task *task, const struct part *part) {
    const struct consumer *consumer = &task->pipeline->pass->consumer;
    return consumer->game ? evaluate_part(task, part, consumer) : for_plain_rows(task, part, consume_plain);
}

struct consumer counting_consumer(const struct game *game, struct report *report) {
    const struct report_options *options = &report->options;
    struct question question = {options->has_moves ? NEEDS_GRADE : 0,
                                .given.is_zero_based = options->is_zero_based, .actions = options->actions};
    return (struct consumer){report, holding_for(question.needs), .game = game, .question = question,
                             .closing = report_summary};
}

static bool write_rows(void *context, const struct evaluated *evaluated, struct error *error) {
    const struct report *report = context;
    return (report->options.plays ? report_play : report_write)(report, evaluated, error);
}

static bool open_results(void *context, const struct totals *totals, struct buffer *buffer,
                         struct error *error) {
    const struct result_writer *writer = &((const struct report *)context)->writer;
    return writer->format->results->opening(writer, totals, buffer, error);
}

struct consumer reporting_consumer(const struct game *game, struct report *report) {
    struct question question = report->question;
    if (report->options.plays) question.needs = NEEDS_OUTCOMES;
    return (struct consumer){report,
                             holding_for(question.needs),
                             .game = game,
                             .question = question,
                             .take = write_rows,
                             .opening = report->writer.format->results->opening ? open_results : NULL,
                             .has_uneven_rows = report->options.plays || report->options.has_all_moves};
}

static bool open_positions(void *context, const struct totals *totals, struct buffer *buffer,
                           struct error *error) {
    const struct position_writer *writer = context;
    return writer->format->positions->opening(writer, totals, buffer, error);
}

static bool close_positions(void *context, const struct totals *totals, struct buffer *buffer,
                            struct error *error) {
    const struct position_writer *writer = context;
    return writer->format->positions->closing(writer, totals, buffer, error);
}

struct consumer writing_consumer(struct position_writer *writer) {
    const struct position_writer_type *type = writer->format->positions;
    return (struct consumer){writer, HOLD_UNKNOWN_LENGTHS, .consume = write_positions,
                             .opening = type->opening ? open_positions : NULL,
                             .closing = type->closing ? close_positions : NULL};
}
