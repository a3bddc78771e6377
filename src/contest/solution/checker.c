/* The right output is never stored: the report writes it into a sink whose drain compares it. */
#include <strings.h>

#include "base/lines.h"
#include "contest/solution/solution.h"
#include "format/text/printer.h"

static bool is_white_space(int byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* An answer file may have been saved with any line ends, and with blanks such as a web page's. */
static bool is_answer_file(const struct checker *checker) {
    return checker->stream.mode == READ_AS_TEXT;
}

/* The token must have room for the byte. Returns false if the byte is white space that ends the token. */
static bool add_to_token(const struct checker *checker, struct token *token, uint8_t byte) {
    struct buffer *text = &token->text;
    if (!is_white_space(byte)) {
        text->bytes[text->size++] = byte;
        size_t blank = byte >= 0x80 && is_answer_file(checker)
                           ? blank_size_before((struct view){text->bytes, text->size}, text->size)
                           : 0;
        text->size -= blank;
        return !blank || !text->size;
    }
    if (text->size) return false;
    token->gap.line_breaks += byte == '\n';
    token->gap.hash =
        byte == '\n' && !checker->problem->compares_spaces ? 0 : (token->gap.hash + byte) * GOLDEN_STEP;
    return true;
}

/* The token that is found is empty past the end of the output. */
static bool read_token(struct checker *checker, struct error *error) {
    enum { LONGEST_TOKEN = 1 << 20 }; /* the system limits an argument, and so a right token, to 128 KiB */
    struct token *found = &checker->found;
    found->text.size = 0;
    found->gap = (struct gap){0};
    for (int byte; (byte = peek_byte(&checker->stream)) != END_OF_STREAM; checker->stream.at++) {
        if (!buffer_reserve(&found->text, 1, error)) return false;
        if (found->text.size < LONGEST_TOKEN && add_to_token(checker, found, (uint8_t)byte)) continue;
        checker->stream.at += !is_white_space(byte);
        break;
    }
    return true;
}

static struct excerpt show(const struct token *token) {
    return excerpt_of(token->text.bytes, token->text.size);
}

static bool match_token(struct checker *checker, struct error *error) {
    const struct problem *problem = checker->problem;
    const struct token *wanted = &checker->wanted, *found = &checker->found;
    const char *right = (const char *)wanted->text.bytes;
    size_t size = wanted->text.size;
    if (checker->mistake && size == 1 && *right == '-') return true; /* a mistaken win may have no move */
    if (!read_token(checker, error)) return false;
    if (found->text.size == 0)
        return fail(error, ERROR_MISMATCH, "expected '%s', but the output ends", show(wanted).text);
    if (found->text.size != size ||
        (problem->ignores_case ? strncasecmp : strncmp)(right, (const char *)found->text.bytes, size) != 0)
        return fail(error, ERROR_MISMATCH, "expected '%s', found '%s'", show(wanted).text, show(found).text);
    if (!(problem->compares_lines || problem->compares_spaces) || is_answer_file(checker) ||
        memcmp(&found->gap, &wanted->gap, sizeof found->gap) == 0)
        return true;
    uint64_t breaks = found->gap.line_breaks;
    return fail(error, ERROR_MISMATCH, "'%s' %s", show(wanted).text,
                breaks == wanted->gap.line_breaks  ? "has the wrong blanks before it"
                : breaks > wanted->gap.line_breaks ? "has a line break too many before it"
                : breaks                           ? "should have an empty line before it"
                                                   : "should start a line");
}

/* A token may go on in the next text, as it does where answers are joined with nothing between them. */
static bool match_text(struct checker *checker, const void *text, size_t size, struct error *error) {
    struct token *wanted = &checker->wanted;
    if (!buffer_reserve(&wanted->text, size, error)) return false;
    for (const uint8_t *byte = text; size > 0; byte++, size--) {
        if (add_to_token(checker, wanted, *byte)) continue;
        if (!match_token(checker, error)) return false;
        wanted->text.size = 0;
        wanted->gap = (struct gap){0};
        if (is_white_space(*byte)) add_to_token(checker, wanted, *byte);
    }
    return true;
}

static bool match_drained(struct sink *sink, struct error *error) {
    size_t size = sink->buffer.size;
    sink->buffer.size = 0;
    return match_text(sink->context, sink->buffer.bytes, size, error);
}

static bool match_answer(struct checker *checker, struct judged judged, struct error *error) {
    return write_answer(&checker->report, judged, &checker->sink, error) &&
           match_drained(&checker->sink, error);
}

/* Where any winning move is accepted, the checker reads ahead for the move that the output names, asks the
 * game whether it wins, and then compares the output with the answer that shows that move. */
static const struct script *winning_script(const struct checker *checker) {
    return &((const struct printer *)checker->report.writer.own)->scripts[1];
}

/* False where a number may run into the digits after it, so that only trying each move can part them. */
static bool can_read_claims(const struct script *script) {
    for (const struct step *step = first_step(script) + 1; step < first_step(script) + step_count(script);
         step++)
        if (step[-1].field != FIELD_NONE &&
            (step->text_size ? is_digit(script->text.bytes[step->text_start]) : step->field != FIELD_NONE))
            return false;
    return true;
}

/* Reading ahead need only find the numbers, so it passes over all that is not ASCII, wide blanks included. */
static bool is_filler(int byte) {
    return is_white_space(byte) || byte >= 0x80;
}

static int peek_past_filler(struct byte_stream *stream) {
    while (is_filler(peek_byte(stream))) stream->at++;
    return peek_byte(stream);
}

/* Returns false if the output does not fit the template of a win. The template's own text is only stepped
 * over, and a number may wrap, since both are compared afterwards. */
static bool read_claim(struct checker *checker, size_t length, struct claim *claim) {
    const struct script *script = winning_script(checker);
    struct byte_stream *stream = &checker->stream;
    for (const struct step *step = first_step(script); step < first_step(script) + step_count(script);
         step++) {
        for (size_t at = step->text_start; at < step->text_start + step->text_size; at++)
            if (!is_filler(script->text.bytes[at]) && peek_past_filler(stream) != END_OF_STREAM) stream->at++;
        enum field field = step->field;
        size_t count = field == FIELD_NEXT    ? claim->next_length
                       : field == FIELD_HEAPS ? length
                                              : field != FIELD_NONE;
        for (uint64_t index = 0, number = 0; index < count; index++, number = 0) {
            if (!is_digit(peek_past_filler(stream))) return false;
            for (int byte; is_digit(byte = peek_byte(stream)); stream->at++)
                number = 10 * number + (uint64_t)(byte - '0');
            if (field == FIELD_NEXT) ITEMS(uint64_t, checker->next)[index] = number;
            if (field == FIELD_HEAP) claim->heap = number;
            if (field == FIELD_TAKE) claim->take = number;
            if (field == FIELD_BEFORE) claim->before = number;
            if (field == FIELD_AFTER) claim->after = number;
        }
    }
    return true;
}

/* Gives the next move that is worth a try, which has no heap if the output names no winning move. The second
 * reading of a claim is for a move that splits a heap, and so makes the field `next` longer. */
static bool next_candidate(struct checker *checker, const struct judged *judged, size_t number,
                           struct move *move, struct error *error) {
    const struct script *script = winning_script(checker);
    struct span position = judged->position;
    if (!can_read_claims(script))
        return judged->game->type->next_move(judged->game, position, judged->verdict.sum, move);
    bool has_next = is_among(FIELD_NEXT, script->fields);
    if (number > has_next ||
        !buffer_resize(&checker->next, has_next * (position.length + 1) * sizeof(uint64_t), error))
        return false;
    struct claim claim = {script->fields & MOVE_FIELDS, .next = ITEMS(uint64_t, checker->next),
                          .next_length = position.length + number};
    *move = (struct move){0};
    return !read_claim(checker, position.length, &claim) ||
           game_find_move(judged->game, position, judged->verdict.sum, &claim, move, error);
}

static bool is_at_line_end(struct byte_stream *stream) {
    size_t distance = stream->at - stream->mark;
    int byte;
    while (is_white_space(byte = peek_byte(stream)) && !is_line_break(byte)) stream->at++;
    stream->at = stream->mark + distance;
    return byte == END_OF_STREAM || is_line_break(byte);
}

/* If no move matches, the stream is back at its mark, and the error is still a mismatch. */
static bool match_some_move(struct checker *checker, struct judged judged, bool needs_line_end,
                            struct error *error) {
    struct byte_stream *stream = &checker->stream;
    struct gap gap = checker->wanted.gap;
    struct move move = {0};
    judged.move = &move;
    for (size_t number = 0;
         error->kind == ERROR_MISMATCH && next_candidate(checker, &judged, number, &move, error); number++) {
        stream->at = stream->mark;
        if (move.heap && match_answer(checker, judged, error) && (!needs_line_end || is_at_line_end(stream)))
            return true;
        stream->at = stream->mark;
        checker->wanted.gap = gap;
        checker->wanted.text.size = checker->sink.buffer.size = 0;
    }
    return false;
}

static bool match_any_move(struct checker *checker, struct judged judged, struct error *error) {
    bool has_count = is_among(FIELD_COUNT, checker->report.writer.fields);
    uint128 count = has_count ? game_count_moves(judged.game, judged.position, judged.verdict.sum) : 0;
    judged.move_count = (uint64_t)count;
    checker->stream.is_marked = true;
    checker->stream.mark = checker->stream.at;
    error->kind = ERROR_MISMATCH;
    /* One move's answer may be the start of another's, so a match that ends its line is preferred. */
    bool is_matched = count <= UINT64_MAX && (match_some_move(checker, judged, true, error) ||
                                              match_some_move(checker, judged, false, error));
    checker->stream.is_marked = false;
    if (is_matched || error->kind != ERROR_MISMATCH) return is_matched;
    /* The first move gives the message, and covers a win that has no move. */
    return match_answer(checker, judged, error) ||
           error_prefix(error, "no winning move matches; for the first, ");
}

static bool check_position(void *context, struct judged judged, struct sink *sink, struct error *error) {
    (void)sink;
    struct checker *checker = context;
    const struct problem *problem = checker->problem;
    if (checker->mistake && judged.game) {
        if (!buffer_reserve(&checker->scratch, judged.position.length * sizeof(uint64_t), error))
            return false;
        checker->replay.game = judged.game;
        checker->replay.scratch = ITEMS(uint64_t, checker->scratch);
        checker->mistake->distort(&checker->replay, &judged.position, &judged.verdict);
    }
    bool has_choice = problem->accepts_any_move && !problem->answers.has_all_moves && judged.verdict.is_win &&
                      winning_script(checker)->fields & MOVE_FIELDS;
    if (has_choice ? match_any_move(checker, judged, error) : match_answer(checker, judged, error)) {
        error->kind = ERROR_NONE; /* a move that was tried in vain has left a mismatch */
        return true;
    }
    if (error->kind != ERROR_MISMATCH) return false;
    if (has_groups_of_positions(problem) && !joins_positions(problem))
        error_prefix(error, "position %zu: ", judged.place + 1);
    return error_prefix(error, "case %" PRIu64 ": ", judged.case_index + 1);
}

/* Nobody knows where the cases of a reference's answers end, so a fault is named by its line. */
static bool check_text(struct checker *checker, const struct buffer *answers, struct error *error) {
    struct view text = {answers->bytes, answers->size};
    for (size_t at = 0, line = 1; at < text.size; at = next_line(text, at), line++)
        if (!match_text(checker, text.bytes + at, line_end(text, at) - at, error) ||
            !match_text(checker, "\n", 1, error))
            return error_prefix(error, "line %zu: ", line);
    return true;
}

static bool check_nothing_follows(struct checker *checker, uint64_t cases, struct error *error) {
    if (!read_token(checker, error)) return false;
    if (checker->found.text.size)
        return fail(error, ERROR_MISMATCH,
                    "an extra token '%s' follows the answers to all %" PRIu64 " case%s",
                    show(&checker->found).text, cases, plural(cases));
    return !checker->problem->compares_spaces || is_answer_file(checker) ||
           checker->found.gap.hash == checker->wanted.gap.hash ||
           fail(error, ERROR_MISMATCH, "the white space after the last answer is wrong");
}

static bool checker_open(struct checker *checker, struct error *error) {
    struct byte_stream *stream = &checker->stream;
    if (peek_byte(stream) == 0xef && stream->bytes.size >= 3 &&
        !memcmp(stream->bytes.bytes, "\xef\xbb\xbf", 3))
        stream->at = 3;
    checker->sink = (struct sink){.drain = match_drained, .context = checker};
    return report_open(&checker->report, &checker->problem->answers, checker->problem->game, error);
}

/* Fails if the stream could not be read, which may have looked like a wrong output. */
static bool checker_close(struct checker *checker, struct error *error) {
    report_close(&checker->report);
    FREE_BUFFERS(&checker->sink.buffer, &checker->wanted.text, &checker->found.text, &checker->next,
                 &checker->scratch);
    return byte_stream_close(&checker->stream, error);
}

bool check_test(struct checker *checker, const struct test *test, struct error *error) {
    struct case_judge judge = {checker->problem, check_position, .context = checker};
    struct part part = {.batch = test_cases(test)};
    bool is_right = checker_open(checker, error) &&
                    (checker->problem->reference ? check_text(checker, &test->answers, error)
                                                 : judge_cases(&judge, &part, NULL, error)) &&
                    check_nothing_follows(checker, test->count, error);
    return checker_close(checker, error) && is_right;
}

/* A wrong output does not end the reading of a file, whose input may yet turn out to be bad. The pipeline's
 * error may hold that fault already, so the checker works in an error of its own. */
static bool keep_mismatch(const struct checker *checker, struct error *error) {
    if (checker->fault.kind != ERROR_MISMATCH) *error = checker->fault;
    return checker->fault.kind == ERROR_MISMATCH;
}

static bool check_for_all(void *first, struct judged judged, struct sink *sink, struct error *error) {
    for (struct checker *checker = first; checker; checker = checker->other)
        if (checker->fault.kind == ERROR_NONE && !check_position(checker, judged, sink, &checker->fault) &&
            !keep_mismatch(checker, error))
            return false;
    return true;
}

static bool check_batch(void *first, const struct evaluated *evaluated, struct error *error) {
    const struct answers *answers = evaluated->answers;
    for (size_t index = 0; index < answers->batch.count; index++) {
        struct judged judged = {evaluated->game, batch_position(&answers->batch, index),
                                .verdict = {answers->outcomes.wins[index], answers->outcomes.sums[index]}};
        judged.index = judged.case_index = evaluated->part->index + index;
        if (check_for_all(first, judged, evaluated->sink, error)) continue;
        error->position = index;
        return false;
    }
    return true;
}

/* One thread takes the cases in order. They are read whole only where a case has several positions. */
bool check_files(struct files input, struct checker *first, uint64_t *cases, struct error *error) {
    const struct problem *problem = first->problem;
    struct case_judge judge = {problem, check_for_all, .context = first};
    struct consumer consumer = {first, .game = problem->game, .question.needs = NEEDS_OUTCOMES,
                                .take = check_batch};
    struct pass pass = {problem->game->setup.kernel, consumer, .threads = 1};
    bool is_good = checker_open(first, error) && (!first->other || checker_open(first->other, error));
    if (problem->cases.game) pass.task_size = TASK_SIZE_WITH_GAMES;
    pass.consumer.holding = holding_for(needs_of(first->report.writer.fields));
    input.options.gives_all_numbers = has_groups_of_positions(problem);
    if (input.options.gives_all_numbers) pass.consumer = (struct consumer){&judge, .consume = judge_cases};
    is_good = is_good && run_files(&pass, &input, error);
    *cases = pass.totals.positions;
    for (struct checker *checker = first; checker; checker = checker->other) {
        if (is_good && checker->fault.kind == ERROR_NONE)
            is_good =
                check_nothing_follows(checker, *cases, &checker->fault) || keep_mismatch(checker, error);
        checker_close(checker, &checker->fault);
    }
    return is_good;
}
