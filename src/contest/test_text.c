/* A test's cases, from and to the text of its input, and the text of their answers. */
#include "contest/draft.h"

enum { LONGEST_ANSWERS = 1 << 30 };

bool test_add(struct test *test, struct span numbers, struct error *error) {
    size_t end = numbers_in(&test->numbers).length + numbers.length;
    return append_numbers(&test->numbers, numbers, error) &&
           buffer_append(&test->ends, &end, sizeof end, error);
}

bool test_add_cases(struct test *test, const struct test *source, size_t first, size_t end,
                    struct error *error) {
    for (size_t index = first; index < end; index++)
        if (!test_add(test, test_case(source, index), error)) return false;
    return true;
}

bool test_copy(struct test *test, const struct test *source, struct error *error) {
    if (test == source) return true;
    test_clear(test);
    return test_add_cases(test, source, 0, test_count(source), error);
}

void test_free(struct test *test) {
    FREE_BUFFERS(&test->numbers, &test->ends);
}

static bool take_cases(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                       struct error *error) {
    (void)totals;
    const struct case_taker *taker = context;
    struct draft draft = {.problem = taker->problem};
    size_t done = 0;
    while (done < part->batch.count && draft_read(&draft, batch_position(&part->batch, done), error) &&
           taker->take(taker->context, &draft, part->index + done, sink, error))
        done++;
    draft_close(&draft);
    if (done == part->batch.count) return true;
    error->position = done;
    return error->kind == ERROR_INPUT && has_groups_of_positions(taker->problem) &&
           error_prefix(error, "is a whole case, and its position %zu ", draft.position + 1);
}

struct consumer whole_case_consumer(struct case_taker *taker) {
    return (struct consumer){taker, .consume = take_cases};
}

static bool gather_case(void *context, struct draft *draft, uint64_t index, struct sink *sink,
                        struct error *error) {
    (void)sink;
    struct test *test = context;
    return test_add(test, draft_numbers(draft), error) &&
           (numbers_in(&test->numbers).length <= MOST_TEST_NUMBERS + index + 1 ||
            fail(error, ERROR_INPUT, "is past the limit of %d numbers in a test", MOST_TEST_NUMBERS));
}

bool test_load(struct test *test, const struct problem *problem, const char *path, struct error *error) {
    struct case_taker taker = {problem, gather_case, test};
    struct pass pass = {
        .kernel = problem->game->setup.kernel, .threads = 1, .consumer = whole_case_consumer(&taker)};
    struct files files = {.paths = &path,
                          .count = 1,
                          .options = {.format = described_format(problem->format->ending),
                                      .cases = &problem->cases,
                                      .gives_all_numbers = true}};
    test_clear(test);
    return run_files(&pass, &files, error);
}

bool test_write_input(const struct test *test, const struct problem *problem, struct buffer *text,
                      struct error *error) {
    struct position_writer writer = {problem->format, problem->game->setup.kernel, .cases = &problem->cases};
    struct sink sink = {.buffer = {text->bytes, 0, text->capacity}};
    struct totals totals = {.positions = test_count(test)};
    bool is_good = problem->format->positions->opening(&writer, &totals, &sink.buffer, error);
    for (size_t index = 0; is_good && index < test_count(test); index++) {
        struct part part = whole_part(batch_of_one(test_case(test, index)), 0);
        is_good = write_positions(&writer, &part, &sink, &totals, error);
    }
    *text = sink.buffer;
    return is_good && problem->format->positions->closing(&writer, &totals, text, error);
}

bool write_answer(const struct report *report, const struct judged *judged, struct sink *sink,
                  struct error *error) {
    struct batch batch = batch_of_one(judged->position);
    struct outcomes outcomes;
    outcomes.sums[0] = judged->verdict.sum;
    outcomes.win_count = outcomes.wins[0] = judged->verdict.is_win;
    struct evaluated evaluated = {&batch, &outcomes, .first_index = judged->index,
                                  .positions_done = judged->index};
    if (!(judged->move ? report_write_move(report, judged->game, &evaluated, judged->move, judged->move_count,
                                           sink, error)
                       : report_write(report, judged->game, &evaluated, sink, &(uint64_t){0}, error)))
        return false;
    sink->buffer.size -= judged->join != NULL;
    return !judged->join || sink_write(sink, judged->join, strlen(judged->join), error);
}

bool answer_case(void *context, struct draft *draft, uint64_t index, struct sink *sink, struct error *error) {
    struct answering *answering = context;
    for (size_t place = 0; place < draft->position_count; place++) {
        struct judged judged;
        if (!draft_judge(draft, place, &judged, error)) return false;
        judged.index = answering->counts_positions ? answering->positions_done++ : index;
        if (!write_answer(&answering->report, &judged, sink, error)) return false;
    }
    return draft->position_count || !joins_positions(draft->problem) || sink_write(sink, "\n", 1, error);
}

static bool refuse_more(struct sink *sink, struct error *error) {
    (void)sink;
    return fail(error, ERROR_USAGE,
                "the answers to one test would pass the limit of 1 GiB; narrow " OPTION("heaps"));
}

bool test_write_answers(const struct test *test, const struct problem *problem, const struct buffer *input,
                        struct buffer *text, struct error *error) {
    if (problem->reference) return reference_answer(problem->reference, input, LONGEST_ANSWERS, text, error);
    struct sink sink = {
        .buffer = {text->bytes, 0, text->capacity}, .cap = LONGEST_ANSWERS, .drain = refuse_more};
    struct answering answering = {.counts_positions = true};
    struct draft draft = {.problem = problem};
    bool is_good = report_open(&answering.report, &problem->answers, problem->game, error);
    for (size_t index = 0; is_good && index < test_count(test); index++) {
        is_good = draft_read(&draft, test_case(test, index), error) &&
                  answer_case(&answering, &draft, index, &sink, error);
        if (!is_good && error->kind == ERROR_INPUT) error_prefix(error, "case %zu of a test ", index + 1);
    }
    report_close(&answering.report);
    draft_close(&draft);
    *text = sink.buffer;
    return is_good;
}
