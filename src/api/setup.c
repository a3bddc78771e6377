/* From a job's options to what the other folders take: a game, inputs, a destination, a writer. */
#include "api/run.h"

static bool check_game(const struct game_setup *setup, const char *name, struct error *error) {
    struct game game;
    bool is_open = game_open(&game, name, setup, error);
    game_close(&game);
    return is_open;
}

static bool parse_case_layout(nimsum_job *job, struct error *error) {
    const struct options *options = &job->options;
    job->cases.count = 0;
    job->cases.game = NULL;
    if (!options->case_text) return true;
    if (!layout_parse(&job->cases, options->case_text, options->game, error)) return false;
    job->cases.check_game = check_game;
    job->cases.setup = &job->own_evaluator.game.setup;
    return !job->cases.game || option_rows[OPTION_CASE].commands & job->command ||
           fail(error, ERROR_USAGE,
                "each case of this problem has a game of its own, %s; choose one with " OPTION("game"),
                job->cases.game);
}

/* Where each case has a game of its own, the job opens one game of that kind. That game answers what does not
 * depend on the parameters, such as which fields there are. */
static bool open_game_of_cases(nimsum_job *job, const struct game_setup *setup, struct error *error) {
    static const uint64_t stand_ins[] = {1, UINT64_MAX, 0};
    struct game *game = &job->own_evaluator.game;
    struct buffer name = {0};
    struct error later;
    bool is_open = false;
    for (size_t which = 0; !is_open && which < COUNT_OF(stand_ins); which++) {
        struct game_number numbers[MOST_WORDS];
        for (size_t index = 0; index < MOST_WORDS; index++)
            numbers[index] = (struct game_number){index, stand_ins[which]};
        struct buffer values = {(uint8_t *)numbers, sizeof numbers, 0};
        game_close(game);
        is_open = layout_name_game(&job->cases, &values, &name, which ? &later : error) &&
                  game_open(game, (const char *)name.bytes, setup, which ? &later : error);
    }
    buffer_free(&name);
    return is_open || error_prefix(error, "with 1 for each parameter of '%s', ", EXCERPT(job->cases.game));
}

static bool open_game(nimsum_job *job, struct error *error) {
    nimsum_evaluator *own = &job->own_evaluator, *lent = job->setup.evaluator;
    job->kernel = lent ? &lent->kernel : &own->kernel;
    job->game = &own->game;
    if (lent) {
        /* The copy shares the evaluator's tables, but gives up computing them when this job is stopped. */
        own->game = lent->game;
        own->game.setup.stop = &job->control.stop;
        if (!job->options.threads) job->options.threads = lent->threads;
        enum option_id option =
            first_present(&job->options, OPTIONS(OPTION_GAME, OPTION_KERNEL, OPTION_TABLE_LIMIT));
        return option == OPTION_END ||
               fail(error, ERROR_USAGE, "the evaluator has settled " OPTION("%s") " already",
                    option_name(option));
    }
    struct game_setup setup = {&own->kernel, job->options.table_limit, load_rules, &job->control.stop, NULL};
    return kernel_select(&own->kernel, job->options.kernel, error) &&
           (job->cases.game ? open_game_of_cases(job, &setup, error)
                            : game_open(&own->game, job->options.game, &setup, error));
}

static bool setup_side(const struct options *options, struct side *side, struct error *error) {
    uint64_t test = options->test_share, val = options->val_share;
    *side = (struct side){0};
    if (!has_option(options, OPTION_SPLIT)) {
        enum option_id idle =
            first_present(options, OPTIONS(OPTION_TEST_SHARE, OPTION_VAL_SHARE, OPTION_SPLIT_SEED));
        return idle == OPTION_END ||
               fail(error, ERROR_USAGE, OPTION("%s") " needs %s, %s or %s", option_name(idle),
                    OPTION("split train"), OPTION("split val"), OPTION("split test"));
    }
    if (test + val > SHARE_WHOLE)
        return fail(error, ERROR_USAGE, "%s and %s (0.1 unless it is given) add up to more than 1",
                    OPTION("val-share"), OPTION("test-share"));
    enum side_id id = (const enum side_id[]){SIDE_TRAIN, SIDE_VAL, SIDE_TEST}[options->split];
    if (id == SIDE_VAL && !has_option(options, OPTION_VAL_SHARE))
        return fail(
            error, ERROR_USAGE,
            "%s needs a share, such as %s; give the same one to %s too, or train will hold the val positions",
            OPTION("split val"), OPTION("val-share 0.1"), OPTION("split train"));
    *side = (struct side){option_rows[OPTION_SPLIT].shown.choice(options->split),
                          id,
                          {[SIDE_TEST] = test, [SIDE_VAL] = val, [SIDE_TRAIN] = SHARE_WHOLE - test - val},
                          options->split_seed};
    return true;
}

bool job_begin(nimsum_job *job, struct error *error) {
    struct options *options = &job->options;
    if (!parse_options(options, job->given, job->command, error) || !parse_case_layout(job, error) ||
        !open_game(job, error) || !setup_side(options, &job->side, error))
        return false;
    if (has_option(options, OPTION_PAD) && job->game->type->has_tokens)
        return fail(error, ERROR_USAGE, OPTION("pad") " would put tokens on place 0, and so change the game");
    if (options->keep && !options->summary && !(job->keep = keep_open(options->keep)))
        return fail_memory(error);
    note_idle_for_command(job);
    if (options->seed.is_random) job_note(job, false, "seed %" PRIu64, options->seed.number);
    return true;
}

void job_end(nimsum_job *job) {
    if (job->command & (GEN | TABLE)) {
        source_close(&job->source);
        generator_close(&job->generator);
        job->generator = (struct generator){0};
    }
    program_close(&job->reference);
    keep_close(job->keep);
    job->keep = NULL;
    if (!job->setup.evaluator) game_close(&job->own_evaluator.game);
    free_options(&job->options);
}

bool setup_input(const nimsum_job *job, bool writes_table, struct files *files, struct error *error) {
    const struct options *options = &job->options;
    if (options->header && options->no_header && !writes_table)
        return fail_together(OPTION_HEADER, OPTION_NO_HEADER, error);
    files->options = (struct read_options){.format = options->from,
                                           .width = options->width,
                                           .columns = options->columns,
                                           .moves = options->moves,
                                           .keep = job->keep,
                                           .trusts_floats = options->trust_floats};
    files->may_map = job->setup.may_map && !options->no_mmap;
    if (options->no_header) files->options.header = writes_table ? HEADER_IF_WORDS : HEADER_NO;
    if (options->header) files->options.header = HEADER_YES;
    if (job->cases.count == 0) return true;
    const struct format *framing = options->from ? options->from : &judge_format;
    if (!layout_has_heaps(&job->cases))
        return fail(error, ERROR_USAGE,
                    OPTION("case") ": '%s' has neither heap nor heaps*NAME, and so no position to evaluate",
                    EXCERPT(options->case_text));
    files->options.cases = &job->cases;
    files->options.gives_all_numbers = job->reads_whole_cases;
    files->options.format = framing;
    return framing->ending != HAS_NO_CASES ||
           fail(error, ERROR_USAGE, OPTION("case") " is for judge, judge-eof and judge-0, not %s",
                framing->name);
}

struct report_options setup_answers(const struct options *options) {
    return (struct report_options){.format = &text_format,
                                   .fields = has_option(options, OPTION_PRINT) ? options->print : NULL,
                                   .win = options->win,
                                   .lose = options->lose,
                                   .join = options->join,
                                   .has_all_moves = options->all_moves,
                                   .omits_header = options->no_header};
}

const struct integer_type *dtype_or(const struct options *options, const char *fallback) {
    return options->dtype ? options->dtype : integer_type_named(fallback);
}

const struct format *named_format(const struct options *options) {
    return options->to || !options->output ? options->to : format_for_path(options->output);
}

bool setup_position_format(const struct options *options, const struct format **format, struct error *error) {
    if (!options->to) return true;
    *format = options->to;
    return options->to->positions ||
           fail_value(OPTION_TO, "judge, judge-eof, judge-0, rows, csv, tsv, npy or nimb for positions",
                      options->to->name, error);
}
