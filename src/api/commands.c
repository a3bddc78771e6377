/* Running a job: what each of the library's commands does with its options. */
#include "api/contest.h"
#include "api/generation.h"
#include "api/run.h"
#include "engine/destination.h"
#include "engine/team.h"
#include "game/answers.h"

/* Leaves the format as it is unless the option `to` or the name of the output gives one. */
static bool choose_result_format(const struct options *options, const struct format **format,
                                 struct error *error) {
    const struct format *named = named_format(options);
    if (named && named->results) *format = named;
    if (!named || named->results) return true;
    if (options->to)
        return fail_value(OPTION_TO, "text, csv, tsv, jsonl or npy for results", named->name, error);
    return !named->positions ||
           fail(error, ERROR_USAGE, "%s holds positions, not results; use nimsum convert", named->name);
}

static bool run_eval(nimsum_job *job, struct error *error) {
    struct report_options report = setup_answers(&job->options);
    if (!choose_result_format(&job->options, &report.format, error) ||
        !read_move_options(job, &report, error))
        return false;
    bool is_text =
        report.format->results == text_format.results && !job->options.summary && !writes_to_memory(job);
    bool has_groups = job->cases.count && job->cases.position != WHOLE_CASE;
    note_unless(
        job, OPTION_JOIN, is_text && (has_groups || report.has_all_moves),
        "it is for text, with " OPTION("all-moves") " or a " OPTION("case") " that has a group of positions");
    if (report.join && is_text && has_groups && !report.has_all_moves)
        return run_joined_eval(job, &report, error);
    return launch_report(job, report, NULL, error);
}

static bool run_play(nimsum_job *job, struct error *error) {
    struct report_options report = setup_answers(&job->options);
    report.plays = true;
    report.has_all_moves = false; /* which a problem may have asked for */
    memcpy(report.players, job->options.players.of_player, sizeof report.players);
    const enum field *usual = FIELDS(FIELD_GAME, FIELD_PLY, FIELD_HEAPS, FIELD_WIN, FIELD_HEAP, FIELD_TAKE);
    if (!report.fields) report.fields = usual;
    return require_takes(job->game, "play", error) && setup_side(&job->options, &report.side, error) &&
           choose_result_format(&job->options, &report.format, error) &&
           read_move_options(job, &report, error) && launch_report(job, report, NULL, error);
}

static bool run_convert(nimsum_job *job, struct error *error) {
    struct position_writer writer;
    if (writes_to_memory(job)) return launch_copy(job, NULL, error);
    if (!setup_position_writer(job, &judge_format, &writer, error)) return false;
    return launch(job, writing_consumer(&writer), writer.format, NULL, error);
}

static bool write_generated(nimsum_job *job, struct generation *generation, struct error *error) {
    const struct problem *problem = &generation->problem;
    struct position_writer writer;
    struct source source = generator_source(&generation->generator);
    if (writes_to_memory(job))
        return generation_open(generation, job, error) && launch_copy(job, &source, error);
    if (!setup_position_writer(job, problem->format, &writer, error)) return false;
    writer.width = job->options.width;
    writer.cases = problem->is_described ? &problem->cases : NULL;
    generation->writes_judge_text = writer.format->ending != HAS_NO_CASES;
    if (writer.width && writer.pad > writer.width && writer.format->ending != HAS_NO_CASES)
        return fail(error, ERROR_USAGE, OPTION("pad") " would make the cases longer than " OPTION("width"));
    if (!job->options.dtype) writer.integer = integer_type_for(generation->options.shape.sizes.high);
    generation->options.needs_whole_positions = writer.width && writer.format->ending == ENDS_WITH_ZERO;
    return generation_open(generation, job, error) &&
           launch(job, writing_consumer(&writer), writer.format, &source, error);
}

static bool run_gen(nimsum_job *job, struct error *error) {
    if (job->options.suite) return run_suite(job, error);
    struct generation generation = {0};
    bool is_done = generation_plan(&generation, job, error) && write_generated(job, &generation, error);
    generation_close(&generation);
    return is_done;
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
    struct generator generator = {0};
    struct source source = generator_source(&generator);
    bool is_done =
        generator_open(&generator, &listing, job->game, error) && launch_report(job, options, &source, error);
    generator_close(&generator);
    return is_done;
}

static bool print_period(void *context, const struct totals *totals, struct buffer *buffer,
                         struct error *error) {
    (void)totals;
    const nimsum_stats *stats = context;
    return buffer_print(buffer, error, "preperiod %" PRIu64 " period %" PRIu64 "\n", stats->preperiod,
                        stats->period);
}

static bool write_period(nimsum_job *job, struct error *error) {
    const struct game *game = job->game;
    struct period period;
    struct destination_options options;
    struct destination destination;
    if (!setup_destination(job, false, &options, error)) return false;
    if (!game->type->heap_rule->prove_period)
        return fail(error, ERROR_INPUT, "no period is proved: the values of %s follow no periodic rule",
                    game->type->name);
    if (!game->type->heap_rule->prove_period(game, &period, error)) return false;
    job->stats.preperiod = period.preperiod;
    job->stats.period = period.length;
    const struct pass line = {.consumer = {&job->stats, .closing = print_period}, .destination = &options};
    return writes_to_memory(job) ||
           (destination_open(&destination, &line, 0, error) && destination_close(&destination, true, error));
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

struct running {
    nimsum_job *job;
    tool_function *tool; /* null for a command of the library */
    nimsum_progress *progress;
    void *context;
    struct error error;
    bool is_done;
};

static void run_command(void *context) {
    static const struct {
        unsigned bit;
        bool (*run)(nimsum_job *job, struct error *error);
    } commands[] = {{EVAL, run_eval},   {CONVERT, run_convert}, {GEN, run_gen},
                    {TABLE, run_table}, {STATS, run_stats},     {PLAY, run_play}};
    struct running *running = context;
    nimsum_job *job = running->job;
    size_t index = 0;
    while (index < COUNT_OF(commands) && commands[index].bit != job->command) index++;
    running->is_done =
        running->tool
            ? job_begin(job, &running->error) && running->tool(job, running->context, &running->error)
        : index < COUNT_OF(commands)
            ? job_begin(job, &running->error) && commands[index].run(job, &running->error)
            : fail(&running->error, ERROR_USAGE, "only the command line runs %s", command_name(job->command));
    job_end(job);
}

static void show_progress(void *context) {
    const struct running *running = context;
    nimsum_job *job = running->job;
    if (!job->control.stop && running->progress(running->context, job->control.positions, job->control.share))
        nimsum_job_stop(job);
}

static nimsum_status run_job(struct running running, nimsum_error *message) {
    nimsum_job *job = running.job;
    job->stats = (nimsum_stats){0};
    job->control.positions = 0;
    job->control.share = -1;
    if (!(running.progress && call_on_new_thread(run_command, &running, show_progress)) &&
        !call_with_stack(run_command, &running))
        fail(&running.error, ERROR_MEMORY,
             "this thread's stack is too small, and no other thread can be started");
    job->control.stop = false;
    return status_of(running.is_done, &running.error, job->spelling, message);
}

nimsum_status nimsum_job_run(nimsum_job *job, nimsum_progress *progress, void *context,
                             nimsum_error *message) {
    return run_job((struct running){job, .progress = progress, .context = context}, message);
}

nimsum_status run_tool(nimsum_job *job, tool_function *tool, void *context, nimsum_error *message) {
    return run_job((struct running){job, tool, .context = context}, message);
}
