/* A judge's problem, as a job's options describe it: its limits, its reference and its subtasks. */
#include "api/run.h"
#include "contest/suite.h"

static bool is_implied(const struct options *options, enum option_id option) {
    return has_option(options, option) && !was_typed(options, option);
}

static struct range range_of(const struct options *options, enum option_id option, struct range stated) {
    return has_option(options, option) ? stated : (struct range){0, UINT64_MAX};
}

/* The options are the job's own, or a subtask's. */
static bool describe_problem(const nimsum_job *job, const struct options *options, struct problem *problem,
                             struct error *error) {
    *problem = (struct problem){
        .game = job->game,
        .format = options->from ? options->from : &judge_format,
        .is_described = job->cases.count > 0,
        .limits = {range_of(options, OPTION_COUNT, options->count),
                   range_of(options, OPTION_HEAPS, options->heaps),
                   range_of(options, OPTION_SIZE, options->size),
                   has_option(options, OPTION_TOTAL_HEAPS) ? options->total_heaps : UINT64_MAX},
        .answers = setup_answers(&job->options),
        .ignores_case = options->ignore_case,
        .accepts_any_move = options->any_move,
        .compares_lines = options->lines,
        .states_count = has_option(options, OPTION_COUNT),
        .states_heaps = has_option(options, OPTION_HEAPS),
        .states_sizes = has_option(options, OPTION_SIZE),
        .is_sorted = options->sorted,
        .is_distinct = options->distinct || job->game->type->needs_distinct_heaps,
        .avoids_empty_heaps = is_implied(options, OPTION_SIZE) && options->problem->avoids_empty_heaps,
        .avoids_longest_input = is_implied(options, OPTION_COUNT),
    };
    if (problem->is_described)
        problem->cases = job->cases;
    else
        layout_usual(&problem->cases, options->width, options->one_line);
    const char *join = options->join;
    if (options->any_move && joins_positions(problem) && !(*join && strchr(" \t\n", join[strlen(join) - 1])))
        return fail(error, ERROR_USAGE,
                    OPTION("any-move") " needs a " OPTION("join") " text that ends in a blank");
    /* A known problem's bounds hold unless its layout was replaced. Typed bounds overrule them. */
    return setup_position_format(options, &problem->format, error) &&
           parse_bounds(problem, is_implied(options, OPTION_CASE) ? options->problem->bounds : NULL,
                        options->limit.items, options->limit.count, error);
}

bool read_problem(const nimsum_job *job, struct problem *problem, struct error *error) {
    return describe_problem(job, &job->options, problem, error);
}

bool open_reference(nimsum_job *job, struct problem *problem, struct error *error) {
    const struct options *options = &job->options;
    if (!options->reference) return true;
    note_each_unless(job, OPTIONS(OPTION_WIN, OPTION_LOSE, OPTION_PRINT, OPTION_ALL_MOVES, OPTION_JOIN),
                     false, "the output of the " OPTION("reference") " is the answer");
    char **words = split_words(options->reference);
    if (!words) return fail_memory(error);
    job->reference = (struct program){(const char *const *)words, options->output_path, options->time_limit,
                                      .stop = &job->control.stop, .own_words = words};
    /* A case with no queries, or with an empty list, may have no answer. */
    for (const struct bound *bound = problem->bounds; bound < problem->bounds + MOST_WORDS; bound++)
        job->reference.may_be_silent |= bound->counts && bound->is_stated && bound->usual.low == 0;
    problem->reference = &job->reference;
    return *words ? program_open(&job->reference, error)
                  : fail(error, ERROR_USAGE, OPTION("reference") " needs a command");
}

#define SUBTASK_LIMITS                                                                                \
    OPTIONS(OPTION_COUNT, OPTION_HEAPS, OPTION_SIZE, OPTION_TOTAL_HEAPS, OPTION_LIMIT, OPTION_SORTED, \
            OPTION_DISTINCT, OPTION_TIME_LIMIT, OPTION_MEMORY_LIMIT)

static bool find_subtask_option(const char *word, enum option_id *option, struct error *error) {
    fail(error, ERROR_USAGE, OPTION("subtask") " takes points and then only ");
    for (const enum option_id *limit = SUBTASK_LIMITS; (*option = *limit) != OPTION_END; limit++) {
        if (strspn(word, "-") == 2 && same_text(word + 2, option_name(*limit))) return true;
        error_append(error, OPTION("%s") ", ", option_name(*limit));
    }
    return error_append(error, "not '%s'", EXCERPT(word));
}

/* Puts a subtask's options in place of the job's, but adds its bounds to those in `bounds`. */
static bool overrule_options(char **words, struct texts *given, struct buffer *bounds, struct error *error) {
    for (char **word = words; *word; word++) {
        enum option_id option;
        char *value = strchr(*word, '=');
        if (value) *value++ = '\0';
        if (!find_subtask_option(*word, &option, error)) return false;
        bool takes_value = option_rows[option].shown.value;
        if (value && !takes_value) return fail_value(option, "no value", value, error);
        if (value) *word = value;
        if (!value && takes_value && !*++word)
            return fail(error, ERROR_USAGE, OPTION("%s") " needs a value", option_name(option));
        given[option] = (struct texts){word, 1};
        if (option == OPTION_LIMIT && !buffer_append(bounds, word, sizeof *word, error)) return false;
    }
    given[OPTION_LIMIT] = (struct texts){ITEMS(char *, *bounds), ITEM_COUNT(char *, *bounds)};
    return true;
}

static bool read_points(const char *word, uint64_t *points, struct error *error) {
    enum { MOST_POINTS = 1000000 };
    return (word && parse_count(word, strlen(word), points) && *points <= MOST_POINTS) ||
           fail_value(OPTION_SUBTASK, "a whole number of points up to a million, and then limits",
                      word ? word : "", error);
}

static bool read_subtask(const nimsum_job *job, const char *line, struct subtask *subtask,
                         struct error *error) {
    struct texts given[OPTION_END], typed = job->given[OPTION_LIMIT];
    struct buffer bounds = {0};
    char **words = split_words(line);
    struct options options = {0};
    memcpy(given, job->given, sizeof given);
    bool is_read = (words || fail_memory(error)) && read_points(*words, &subtask->points, error) &&
                   buffer_append(&bounds, typed.items, typed.count * sizeof(char *), error) &&
                   overrule_options(words + 1, given, &bounds, error) &&
                   parse_options(&options, given, job->command, error) &&
                   describe_problem(job, &options, &subtask->problem, error);
    if (has_option(&options, OPTION_TIME_LIMIT))
        subtask->milliseconds = larger((uint64_t)(options.time_limit * 1000 + 0.5), 1);
    if (has_option(&options, OPTION_MEMORY_LIMIT)) subtask->megabytes = options.memory_limit;
    free_options(&options);
    buffer_free(&bounds);
    free(words);
    return is_read;
}

static bool lies_within(struct range inner, struct range outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

static bool is_part_of(const struct problem *part, const struct problem *whole) {
    const struct limits *own = &part->limits, *all = &whole->limits;
    bool is_within = lies_within(own->count, all->count) && lies_within(own->heaps, all->heaps) &&
                     lies_within(own->sizes, all->sizes) && own->total_heaps <= all->total_heaps;
    for (size_t index = 0; index < whole->cases.count; index++)
        is_within &= lies_within(part->bounds[index].usual, whole->bounds[index].range);
    return is_within;
}

/* A problem with no subtasks has one of no points, which is the whole problem. */
static bool read_subtasks(nimsum_job *job, const struct problem *whole, struct subtask *subtasks,
                          size_t count, struct error *error) {
    struct texts texts = job->options.subtask;
    for (size_t index = 0; index < count; index++) {
        if (!read_subtask(job, texts.count ? texts.items[index] : "0", &subtasks[index], error))
            return error_prefix(error, "subtask %zu: ", index + 1);
        subtasks[index].problem.reference = whole->reference;
        if (texts.count && !is_part_of(&subtasks[index].problem, whole))
            job_note(job, true, "subtask %zu goes beyond the limits of the whole problem", index + 1);
    }
    return true;
}

static void note_package(const nimsum_job *job, const struct package *package) {
    job_note(job, false, "wrote %zu test%s to %s", package->tests, plural(package->tests), package->folder);
    if (package->removed_tests)
        job_note(job, true, "removed %zu test%s of an older suite from %s", package->removed_tests,
                 plural(package->removed_tests), package->folder);
    if (package->dropped_tests)
        job_note(job, true, "left out %zu of the largest tests, to keep within the size that %s takes",
                 package->dropped_tests, package_layout_name(package->layout));
    if (*package->advice) job_note(job, false, "%s", package->advice);
}

bool run_suite(nimsum_job *job, struct error *error) {
    const struct options *options = &job->options;
    size_t count = larger(options->subtask.count, 1);
    struct subtask *subtasks = calloc(count, sizeof *subtasks);
    struct package package = {.layout = options->layout,
                              .subtasks = subtasks,
                              .subtask_count = count,
                              .is_scored = options->subtask.count > 0,
                              .seed = options->seed.number,
                              .folder = options->suite,
                              .stop = &job->control.stop,
                              .unfinished = &job->unfinished};
    struct problem whole;
    note_unless(job, OPTION_TIME_LIMIT, options->reference || options->layout,
                "a suite runs no program but a " OPTION("reference"));
    note_unless(job, OPTION_MEMORY_LIMIT, options->layout, "only stress holds a solution to it");
    bool is_saved = (subtasks ? read_problem(job, &whole, error) : fail_memory(error)) &&
                    open_reference(job, &whole, error) &&
                    read_subtasks(job, &whole, subtasks, count, error) && save_package(&package, error);
    if (is_saved) note_package(job, &package);
    free(subtasks);
    return is_saved;
}

bool run_joined_eval(nimsum_job *job, const struct report_options *answers, struct error *error) {
    enum option_id other = first_present(
        &job->options, OPTIONS(OPTION_SPLIT, OPTION_SHARD, OPTION_MOVES, OPTION_MOVES_FROM, OPTION_KEEP));
    if (other != OPTION_END) return fail_together(OPTION_JOIN, other, error);
    /* eval ignores the limits, so the problem needs none. */
    struct problem problem = {job->game, .cases = job->cases, .answers = *answers};
    struct report report = {0};
    struct case_judge judge = {&problem, write_answer, .context = &report};
    bool is_done =
        parse_bounds(&problem, NULL, NULL, 0, error) && report_open(&report, answers, job->game, error);
    /* Only one thread can count the positions, whose indexes also decide a random pick. */
    judge.is_shared = !is_among(FIELD_INDEX, report.writer.fields) && !answers->picks_at_random;
    if (!judge.is_shared) job->options.threads = 1;
    job->reads_whole_cases = true;
    is_done =
        is_done && launch(job, (struct consumer){&judge, .consume = judge_cases}, answers->format, error);
    job->reads_whole_cases = false;
    report_close(&report);
    return is_done;
}
