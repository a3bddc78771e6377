/* Running the pipeline from a job's source to its output. */
#include "api/run.h"

/* Fills in the statistics that the pass leaves open. */
static void complete_statistics(nimsum_job *job, const struct source *source) {
    const struct totals *totals = &job->pass.totals;
    nimsum_stats *stats = &job->pass.stats;
    stats->positions = totals->positions;
    stats->heaps = totals->heaps;
    stats->wins = totals->wins;
    stats->rows = totals->rows;
    memcpy(stats->grades, totals->grades, sizeof stats->grades);
    if (!stats->format) stats->format = source->type->name;
    if (!stats->compression) { /* no file was read, so these describe the output */
        stats->compression = compression_name(job->pass.compression);
        stats->bytes = job->pass.bytes_written;
    }
    if (same_text(stats->compression, compression_name(NO_COMPRESSION))) stats->stored_bytes = 0;
    stats->kernel = job->kernel->name;
    name_paths(totals->paths, job->paths_taken);
    stats->path = job->paths_taken;
}

/* Checks a file that an option names as a second source. */
static bool check_second_file(const nimsum_job *job, enum option_id option, const char *path,
                              struct error *error) {
    const struct files *files = &job->source.files;
    for (size_t index = 0; same_text(path, "-") && index < files->count; index++)
        if (same_text(files->paths[index], "-"))
            return fail(error, ERROR_USAGE,
                        "the positions and " OPTION("%s") " cannot both be standard input",
                        option_name(option));
    return writes_to_memory(job) || check_is_not_output(path, job->options.output, error);
}

/* Runs the job's pass with its options, among them how files are read and where moves come from. */
static bool run_source(nimsum_job *job, struct source source, struct error *error) {
    struct pass *pass = &job->pass;
    struct texts moves_file = {job->given[OPTION_MOVES_FROM].items, 1};
    struct source moves = job->options.moves_from ? files_source(moves_file) : job->moves;
    if (!source.type) return fail(error, ERROR_USAGE, "the job has nothing to read");
    if (source.type == &files_type) {
        if (!setup_input(job, pass->format && pass->format->has_header, &source.files, error)) return false;
        source.files.options.are_columns_optional = has_second_set(job);
    } else if (job->cases.count && !(job->command & (GEN | TABLE))) {
        return fail(error, ERROR_USAGE, OPTION("case") " is for files of judge text");
    }
    if (job->options.moves_from && !check_second_file(job, OPTION_MOVES_FROM, job->options.moves_from, error))
        return false;
    /* A generator keeps to a side by itself, and so does the report of play. */
    if (!(job->command & (GEN | PLAY))) pass->side = job->side;
    pass->kernel = job->kernel;
    pass->control = &job->control;
    pass->threads = (unsigned)job->options.threads;
    if (job->command == PLAY) pass->task_size = PLAY_TASK_SIZE;
    if (job->cases.game && source.type == &files_type) pass->task_size = TASK_SIZE_WITH_GAMES;
    bool is_done =
        moves.type ? run_with_moves(pass, source, moves, error) : source.type->run(&source, pass, error);
    /* An option that is idle for one set may have been meant for the other. */
    if (is_done && !has_second_set(job)) note_idle_for_inputs(job);
    complete_statistics(job, &source);
    return is_done;
}

bool launch(nimsum_job *job, struct consumer consumer, const struct format *format, struct error *error) {
    const char *path = job->options.output;
    job->pass = (struct pass){.consumer = consumer,
                              .shard = job->options.shard,
                              .format = format,
                              .path = path,
                              .level = (int)job->options.zstd,
                              .unfinished = &job->unfinished};
    if (format) {
        if (job->game->path && !check_is_not_output(job->game->path, path, error)) return false;
        if (path && ends_with(path, ".gz")) job->pass.compression = GZIP_COMPRESSION;
        if (has_option(&job->options, OPTION_ZSTD) || (path && ends_with(path, ".zst")))
            job->pass.compression = ZSTD_COMPRESSION;
    }
    note_idle_for_output(job, format);
    return run_source(job, job->source, error);
}

bool launch_on_second_set(nimsum_job *job, struct consumer consumer, struct error *error) {
    struct texts paths = job->options.against;
    if (paths.count && job->compared)
        return fail(error, ERROR_USAGE,
                    "the job is compared with another already, so it cannot take " OPTION("against"));
    for (size_t index = 0; index < paths.count; index++)
        if (!check_second_file(job, OPTION_AGAINST, paths.items[index], error)) return false;
    job->pass = (struct pass){.consumer = consumer};
    return run_source(job, paths.count ? files_source(paths) : job->compared->source, error);
}

bool launch_report(nimsum_job *job, struct report_options options, struct error *error) {
    options.keep = job->keep;
    if (writes_to_memory(job)) return launch_to_memory(job, options, error);
    bool is_summary = job->options.summary;
    if (is_summary && !options.format->results->summary)
        return fail(error, ERROR_USAGE, OPTION("summary") " is written as text, csv, tsv or jsonl, not as %s",
                    options.format->name);
    struct report report = {0};
    options.integer = dtype_or(&job->options, "i64");
    bool is_done = report_open(&report, &options, job->game, error);
    if (is_done) {
        note_idle_for_report(job, &report);
        struct consumer consumer = (is_summary ? counting_consumer : reporting_consumer)(job->game, &report);
        is_done = launch(job, consumer, options.format, error);
    }
    report_close(&report);
    return is_done;
}
