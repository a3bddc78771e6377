#include "contest/draft.h"

#include "contest/test_files.h"

void draft_close(struct draft *draft) {
    FREE_BUFFERS(&draft->numbers, &draft->heap_storage, &draft->game_numbers, &draft->game_name,
                 &draft->next_name);
    game_close(&draft->own_game);
}

bool draft_is_sound(const struct draft *draft, struct error *error) {
    if (draft->fault.kind != ERROR_NONE) *error = draft->fault;
    return draft->fault.kind == ERROR_NONE;
}

static bool find_game(struct draft *draft) {
    const struct problem *problem = draft->problem;
    draft->game = problem->game;
    if (!problem->cases.game || draft->position_count == 0) return true;
    draft->game = NULL;
    if (!layout_name_game(&problem->cases, &draft->game_numbers, &draft->next_name, &draft->fault))
        return false;
    const char *name = (const char *)draft->next_name.bytes;
    if (!same_bytes(&draft->next_name, &draft->game_name)) {
        game_close(&draft->own_game);
        draft->game_name.size = 0;
        if (!game_open(&draft->own_game, name, &problem->game->setup, &draft->refusal)) {
            if (draft->refusal.kind == ERROR_MEMORY) draft->fault = draft->refusal;
            return false;
        }
        buffer_swap(&draft->game_name, &draft->next_name);
    }
    draft->game = &draft->own_game;
    return true;
}

/* Copies out the heaps from where the `end` walk stands to the end of their position. */
static bool take_up_position(struct draft *draft) {
    struct case_walk *walk = &draft->end;
    draft->start = *walk;
    draft->length = draft->heap_storage.size = 0;
    draft->game = NULL;
    while (draft->position_count && !walk_ends_position(walk)) {
        struct span own = span_of(ITEMS(uint64_t, draft->numbers) + walk->numbers, walk->wanted);
        if ((walk_word(walk)->is_heaps && !append_numbers(&draft->heap_storage, own, &draft->fault)) ||
            !walk_take(walk, own, &draft->fault) || !walk_on(walk, &draft->fault))
            return false;
    }
    draft->start.game_numbers = NULL;
    if (!buffer_reserve(&draft->heap_storage, 0, &draft->fault)) return false;
    draft->heaps = ITEMS(uint64_t, draft->heap_storage);
    draft->length = ITEM_COUNT(uint64_t, draft->heap_storage);
    return find_game(draft);
}

bool draft_first_position(struct draft *draft) {
    struct case_walk *walk = &draft->end;
    draft->position = draft->position_count = draft->heap_count = 0;
    *walk = (struct case_walk){.layout = &draft->problem->cases};
    for (walk_begin_case(walk); !walk_is_over(walk); walk_past(walk, numbers_in(&draft->numbers))) {
        draft->position_count += walk_ends_position(walk);
        draft->heap_count += walk_word(walk)->is_heaps ? walk->wanted : 0;
    }
    walk->game_numbers = &draft->game_numbers;
    walk_begin_case(walk);
    return take_up_position(draft);
}

bool draft_read(struct draft *draft, struct span numbers) {
    draft->numbers.size = 0;
    return append_numbers(&draft->numbers, numbers, &draft->fault) && draft_first_position(draft);
}

bool draft_next_position(struct draft *draft) {
    if (!draft->game || draft->position + 1 >= draft->position_count) return false;
    draft_numbers(draft);
    draft->position++;
    return walk_on(&draft->end, &draft->fault) && take_up_position(draft);
}

struct span draft_numbers(struct draft *draft) {
    struct span all = numbers_in(&draft->numbers);
    struct case_walk walk = draft->start;
    for (size_t done = 0; draft->position_count && !walk_ends_position(&walk); walk_past(&walk, all)) {
        uint64_t *own = ITEMS(uint64_t, draft->numbers) + walk.numbers;
        if (walk_word(&walk)->is_heaps) {
            memcpy(own, draft->heaps + done, walk.wanted * sizeof *own);
            done += walk.wanted;
        } else if (draft->problem->bounds[walk.at].follows_heap) {
            struct range range = bound_range(&draft->problem->bounds[walk.at], &walk);
            for (size_t index = 0; index < walk.wanted && range.low <= range.high; index++)
                if (own[index] > range.high)
                    own[index] = range.low + own[index] % (range.high - range.low + 1);
        }
    }
    return all;
}

bool draft_has_verdict(const struct draft *draft, bool is_win) {
    struct verdict verdict;
    struct error unused;
    return draft->game && game_judge(draft->game, span_of(draft->heaps, draft->length), &verdict, &unused) &&
           verdict.is_win == is_win;
}

bool draft_is_allowed(struct draft *draft) {
    struct error breach;
    if (draft->fault.kind != ERROR_NONE || !draft->game) return false;
    if (validate_case(draft->problem, draft->limits, draft_numbers(draft), &breach)) return true;
    if (breach.kind == ERROR_MEMORY) draft->fault = breach;
    return false;
}

bool test_add(struct test *test, struct span numbers, struct error *error) {
    if (!append_numbers(&test->numbers, numbers, error) ||
        !buffer_resize(&test->starts, (test->count + 2) * sizeof(uint32_t), error))
        return false;
    ITEMS(uint32_t, test->starts)[0] = 0;
    ITEMS(uint32_t, test->starts)[++test->count] = (uint32_t)ITEM_COUNT(uint64_t, test->numbers);
    return true;
}

void test_free(struct test *test) {
    FREE_BUFFERS(&test->numbers, &test->starts, &test->input, &test->answers);
}

bool test_extend(struct test *test, const struct test *source, size_t first, size_t end,
                 struct error *error) {
    while (first < end && test_add(test, test_case(source, first), error)) first++;
    return first == end;
}

static bool gather_cases(void *context, const struct part *part, struct sink *sink, struct error *error) {
    (void)sink;
    struct test *test = context;
    for (size_t index = 0; index < part->batch.count; index++) {
        if (!test_add(test, batch_position(&part->batch, index), error)) return false;
        if (ITEM_COUNT(uint64_t, test->numbers) > MOST_TEST_NUMBERS + test->count)
            return fail_at_position(error, index, "is past the limit of %d numbers in a test",
                                    MOST_TEST_NUMBERS);
    }
    return true;
}

bool test_load(struct test *test, const struct problem *problem, const char *path, struct error *error) {
    struct pass pass = {problem->game->setup.kernel, {test, .consume = gather_cases}, .threads = 1};
    struct read_options options = {
        .format = problem->format, .cases = &problem->cases, .gives_all_numbers = true};
    test_clear(test);
    return run_files(&pass, &(struct files){&path, 1, .options = options}, error) &&
           load_file(path, READ_UNPACKED, &test->input, error);
}

static bool judge_case(struct case_judge *judge, struct draft *draft, struct span numbers,
                       uint64_t case_index, struct sink *sink, struct error *error) {
    bool joins = joins_positions(judge->problem);
    for (bool has_game = draft_read(draft, numbers); has_game; has_game = draft_next_position(draft)) {
        if (draft->position_count == 0)
            return !joins ||
                   judge->take(judge->context, (struct judged){.case_index = case_index}, sink, error);
        struct judged judged = {draft->game, span_of(draft->heaps, draft->length), .case_index = case_index,
                                .place = draft->position};
        if (!judge->is_shared) judged.index = judge->positions_done++;
        if (joins && draft->position + 1 < draft->position_count) judged.join = judge->problem->answers.join;
        if (!game_judge(draft->game, judged.position, &judged.verdict, error) ||
            !judge->take(judge->context, judged, sink, error))
            return false;
    }
    if (!draft->game) *error = draft->refusal;
    return draft_is_sound(draft, error) && draft->game;
}

bool judge_cases(void *judge, const struct part *part, struct sink *sink, struct error *error) {
    struct draft draft = {.problem = ((const struct case_judge *)judge)->problem};
    size_t done = 0;
    while (done < part->batch.count &&
           judge_case(judge, &draft, batch_position(&part->batch, done), part->index + done, sink, error))
        done++;
    draft_close(&draft);
    if (done == part->batch.count) return true;
    error->position = done;
    return error->kind == ERROR_INPUT && has_groups_of_positions(draft.problem) &&
           error_prefix(error, "is a whole case, and its position %zu ", draft.position + 1);
}

bool write_answer(void *report, struct judged judged, struct sink *sink, struct error *error) {
    if (!judged.game) return sink_write(sink, "\n", 1, error);
    struct batch batch = batch_of_one(judged.position);
    struct question question = judged.move ? (struct question){0} : ((struct report *)report)->question;
    question.first_index = judged.index;
    struct answers answers;
    answers_open(&answers);
    answer_by_verdict(&batch, &judged.verdict, &answers);
    if (judged.move) answers.moves = moves_of_one(judged.move);
    answers.counts = span_of(&judged.move_count, 1); /* unless the question asks for it */
    struct part part = {.index = judged.index, .totals = &(struct totals){0}};
    struct evaluated evaluated = {judged.game, &answers, &part, .sink = sink};
    if (!game_answer(judged.game, &question, &answers, error) || !report_write(report, &evaluated, error))
        return false;
    sink->buffer.size -= judged.join != NULL;
    return !judged.join || sink_write(sink, judged.join, strlen(judged.join), error);
}

static bool refuse_more(struct sink *sink, struct error *error) {
    (void)sink;
    return fail(error, ERROR_USAGE,
                "the answers to one test would pass the limit of 1 GiB; narrow " OPTION("heaps"));
}

static bool write_input(struct test *test, const struct problem *problem, struct error *error) {
    struct position_writer writer = {problem->format, problem->game->setup.kernel, .cases = &problem->cases};
    struct sink sink = {.buffer = test->input};
    struct totals totals = {.positions = test->count};
    bool is_good = problem->format->positions->opening(&writer, &totals, &sink.buffer, error) &&
                   write_positions(&writer, &(struct part){.batch = test_cases(test), .totals = &totals},
                                   &sink, error) &&
                   problem->format->positions->closing(&writer, &totals, &sink.buffer, error);
    test->input = sink.buffer;
    return is_good;
}

bool test_write(struct test *test, const struct problem *problem, struct error *error) {
    enum { LONGEST_ANSWERS = 1 << 30 };
    if (test->input.size == 0 && !write_input(test, problem, error)) return false;
    if (problem->reference)
        return reference_answer(problem->reference, &test->input, LONGEST_ANSWERS, &test->answers, error);
    test->answers.size = 0;
    struct sink sink = {test->answers, LONGEST_ANSWERS, .drain = refuse_more};
    struct report report;
    struct case_judge judge = {problem, write_answer, .context = &report};
    bool is_good = report_open(&report, &problem->answers, problem->game, error) &&
                   judge_cases(&judge, &(struct part){.batch = test_cases(test)}, &sink, error);
    report_close(&report);
    test->answers = sink.buffer;
    return is_good ||
           (error->kind == ERROR_INPUT && error_prefix(error, "case %zu of a test ", error->position + 1));
}
