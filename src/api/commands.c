/* Running a job: what each of the library's commands does with its options. */
#include "api/run.h"
#include "engine/team.h"

/* What eval and play share: the results' format, the given moves, the masks, and which move is shown. */
static bool setup_report(const nimsum_job *job, struct report_options *report, struct error *error) {
    const struct options *options = &job->options;
    *report = setup_answers(options);
    const struct format *named = named_format(options);
    if (named && named->results) report->format = named;
    if (options->to && !options->to->results)
        return fail_value(OPTION_TO, "text, csv, tsv, jsonl or npy for results", options->to->name, error);
    if (named && !named->results && named->positions)
        return fail(error, ERROR_USAGE, "%s holds positions, not results; use nimsum convert", named->name);
    bool has_option_for_moves = options->moves || options->moves_from;
    report->has_moves = job->moves.type || has_option_for_moves;
    report->is_zero_based = options->zero_based;
    report->actions = (struct actions){options->max_take, options->actions == HEAP_MAJOR};
    report->picks_at_random = options->pick == PICK_RANDOM;
    report->seed = options->seed.number;
    const char *comma = options->moves ? strchr(options->moves, ',') : NULL;
    if (options->moves && (!*options->moves || comma == options->moves || (comma && !comma[1])))
        return fail_value(OPTION_MOVES, "two columns, HEAP,TAKE, or one, ACTION", options->moves, error);
    if (job->moves.type && has_option_for_moves)
        return fail(error, ERROR_USAGE,
                    "arrays of moves go with neither " OPTION("moves") " nor " OPTION("moves-from"));
    return !report->has_moves || require_takes(job->game, "the field 'grade'", error);
}

static bool run_eval(nimsum_job *job, struct error *error) {
    struct report_options report;
    if (!setup_report(job, &report, error)) return false;
    bool is_text =
        report.format->results == text_format.results && !job->options.summary && !writes_to_memory(job);
    bool has_groups = job->cases.count && job->cases.position != WHOLE_CASE;
    note_unless(
        job, OPTION_JOIN, is_text && (has_groups || report.has_all_moves),
        "it is for text, with " OPTION("all-moves") " or a " OPTION("case") " that has a group of positions");
    if (report.join && is_text && has_groups && !report.has_all_moves)
        return run_joined_eval(job, &report, error);
    return launch_report(job, report, error);
}

static bool run_play(nimsum_job *job, struct error *error) {
    struct report_options report;
    if (!require_takes(job->game, "play", error) || !setup_report(job, &report, error)) return false;
    report.plays = true;
    report.has_all_moves = false; /* which a problem may have asked for */
    memcpy(report.players, job->options.players, sizeof report.players);
    const enum field *usual = FIELDS(FIELD_GAME, FIELD_PLY, FIELD_HEAPS, FIELD_WIN, FIELD_HEAP, FIELD_TAKE);
    if (!report.fields) report.fields = usual;
    report.side = job->side;
    return launch_report(job, report, error);
}

/* A game's Grundy values are the sums of the positions of one heap, so those are listed and evaluated. */
static bool write_values(nimsum_job *job, uint64_t last, struct error *error) {
    uint64_t value;
    if (!game_heap_value(job->game, last, &value, error))
        return error->kind == ERROR_INPUT && error_prefix(error, "the table ");
    /* No run would reach the end of a longer list. */
    struct generator_options listing = {.shape = {.lengths = {1, 1}, .sizes = {0, smaller(last, INT64_MAX)}},
                                        .lists_all = true};
    struct report_options options = {
        .format = &text_format, .fields = FIELDS(FIELD_INDEX, FIELD_SUM), .counts_from_zero = true};
    job->source = (struct source){&generator_type, .own = &job->generator};
    return generator_open(&job->generator, &listing, job->game, error) && launch_report(job, options, error);
}

static bool print_period(void *context, const struct totals *totals, struct buffer *buffer,
                         struct error *error) {
    (void)totals;
    const struct period *period = context;
    return buffer_print(buffer, error, "preperiod %" PRIu64 " period %" PRIu64 "\n", period->preperiod,
                        period->length);
}

static bool write_period(nimsum_job *job, struct error *error) {
    const struct game *game = job->game;
    struct period period;
    if (!game->type->heap_rule->prove_period)
        return fail(error, ERROR_INPUT, "no period is proved: no periodic rule is known for the game %s",
                    game->type->name);
    if (!game->type->heap_rule->prove_period(game, &period, error)) return false;
    /* The line closes the output of a pass over no positions. */
    job->source.type = &arrays_type;
    bool is_done = writes_to_memory(job) ||
                   launch(job, (struct consumer){&period, .closing = print_period}, &text_format, error);
    job->pass.stats.preperiod = period.preperiod;
    job->pass.stats.period = period.length;
    return is_done;
}

static bool run_table(nimsum_job *job, struct error *error) {
    bool wants_period = job->options.period;
    if (wants_period == has_option(&job->options, OPTION_UPTO))
        return fail(error, ERROR_USAGE, "table needs either " OPTION("upto N") " or " OPTION("period"));
    if (!job->game->type->heap_rule)
        return fail(error, ERROR_USAGE,
                    "%s is no sum of independent heaps, so it has no table of Grundy values",
                    job->game->type->name);
    return wants_period ? write_period(job, error) : write_values(job, job->options.upto, error);
}

static bool run_own_command(nimsum_job *job, struct error *error) {
    if (job->command == EVAL) return run_eval(job, error);
    if (job->command == CONVERT) return run_convert(job, error);
    if (job->command == GEN) return job->options.suite ? run_suite(job, error) : run_gen(job, error);
    if (job->command == TABLE) return run_table(job, error);
    if (job->command == STATS) return run_stats(job, error);
    if (job->command == PLAY) return run_play(job, error);
    return fail(error, ERROR_USAGE, "only the command line runs %s", command_name(job->command));
}

struct running {
    nimsum_job *job;
    nimsum_progress *progress;
    void *context;
    bool is_done;
};

static void run_command(void *context) {
    struct running *running = context;
    nimsum_job *job = running->job;
    struct error *error = &job->error;
    running->is_done = job_begin(job, error) &&
                       (job->tool ? job->tool(job, running->context, error) : run_own_command(job, error));
    job_end(job);
}

static void show_progress(void *context) {
    const struct running *running = context;
    nimsum_job *job = running->job;
    if (!job->control.stop && running->progress(running->context, job->control.positions, job->control.share))
        nimsum_job_stop(job);
}

nimsum_status nimsum_job_run(nimsum_job *job, nimsum_progress *progress, void *context,
                             nimsum_error *message) {
    struct running running = {job, progress, context, false};
    job->pass.stats = (nimsum_stats){0};
    job->control.positions = 0;
    job->control.share = -1;
    if (!(progress && call_on_new_thread(run_command, &running, show_progress)) &&
        !call_with_stack(run_command, &running))
        fail(&job->error, ERROR_MEMORY, "this thread's stack is too small, and no other thread can start");
    job->control.stop = false;
    return job_status(job, running.is_done, message);
}
