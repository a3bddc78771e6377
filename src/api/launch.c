/* Running the pipeline from a job's source to its output. */
#include "api/run.h"

static const char *name_compressions(const struct pass *pass) {
    unsigned set = pass->result.compressions;
    if (!set) return compression_name(pass->destination ? pass->destination->compression : NO_COMPRESSION);
    return set & (set - 1) ? "several" : compression_name((enum compression)lowest_bit(set));
}

static void keep_statistics(nimsum_job *job, const struct source *source, const struct pass *pass) {
    const struct pass_result *result = &pass->result;
    nimsum_stats *stats = &job->stats;
    stats->positions = result->totals.positions;
    stats->heaps = result->totals.heaps;
    stats->wins = result->totals.wins;
    memcpy(stats->grades, result->totals.grades, sizeof stats->grades);
    stats->rows = result->totals.rows;
    stats->bytes = result->files ? result->plain_bytes : result->bytes_written;
    stats->stored_bytes = result->compressions > 1U << NO_COMPRESSION ? result->bytes_read : 0;
    stats->threads = result->threads;
    stats->seconds = result->seconds;
    stats->serial_share = result->serial_share;
    stats->format = result->format ? result->format : source->type->name;
    stats->compression = name_compressions(pass);
    stats->skipped_titles = result->skipped.titles;
    stats->skipped_comments = result->skipped.comments;
    stats->skipped_empty_rows = result->skipped.empty_rows;
    stats->kernel = job->kernel->name;
    name_paths(result->totals.paths, job->paths_taken);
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

/* Runs a pass with the job's options, among them how files are read and where moves come from. */
static bool run_source(nimsum_job *job, struct source source, const struct format *written, struct pass *pass,
                       struct error *error) {
    struct files moves_file = {&job->options.moves_from, .count = 1};
    struct source moves =
        job->options.moves_from ? (struct source){&files_type, .files = moves_file} : job->moves;
    if (!source.type) return fail(error, ERROR_USAGE, "the job has nothing to read");
    if (source.type == &files_type) {
        if (!setup_input(job, written && written->has_header, &source.files, error)) return false;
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
    pass->task_size =
        job->cases.game && source.type == &files_type ? TASK_SIZE_WITH_GAMES : pass->consumer.task_size;
    bool is_done =
        moves.type ? run_with_moves(pass, source, moves, error) : source.type->run(&source, pass, error);
    keep_statistics(job, &source, pass);
    return is_done;
}

bool launch(nimsum_job *job, struct consumer consumer, const struct format *format, struct error *error) {
    const char *path = job->options.output;
    struct destination_options destination = {path, .level = (int)job->options.zstd,
                                              .unfinished = &job->unfinished};
    struct pass pass = {.consumer = consumer, .shard = job->options.shard};
    if (format) {
        if (job->game->path && !check_is_not_output(job->game->path, path, error)) return false;
        destination.is_binary = format->is_binary;
        destination.has_blocks = format->has_blocks;
        if (path && ends_with(path, ".gz")) destination.compression = GZIP_COMPRESSION;
        if (has_option(&job->options, OPTION_ZSTD) || (path && ends_with(path, ".zst")))
            destination.compression = ZSTD_COMPRESSION;
        pass.destination = &destination;
    }
    note_idle_for_output(job, format);
    if (!run_source(job, job->source, format, &pass, error)) return false;
    /* An option that is idle for this source may have been meant for the second set. */
    if (!has_second_set(job)) note_idle_for_inputs(job, &pass.result, format);
    return true;
}

bool launch_on_second_set(nimsum_job *job, struct consumer consumer, struct error *error) {
    struct files files = {(const char *const *)job->options.against.items,
                          .count = job->options.against.count};
    if (files.count && job->compared)
        return fail(error, ERROR_USAGE,
                    "the job is compared with another already, so it cannot take " OPTION("against"));
    for (size_t index = 0; index < files.count; index++)
        if (!check_second_file(job, OPTION_AGAINST, files.paths[index], error)) return false;
    struct source source = files.count ? (struct source){&files_type, .files = files} : job->compared->source;
    return run_source(job, source, NULL, &(struct pass){.consumer = consumer}, error);
}

bool launch_report(nimsum_job *job, struct report_options options, struct error *error) {
    options.keep = job->keep;
    if (writes_to_memory(job)) return launch_to_memory(job, options, error);
    bool is_summary = job->options.summary;
    if (is_summary && !options.format->results->summary)
        return fail(error, ERROR_USAGE, OPTION("summary") " is written as text, csv, tsv or jsonl, not as %s",
                    options.format->name);
    struct report report = {0};
    struct evaluation evaluation;
    options.integer = dtype_or(&job->options, "i64");
    bool is_done = report_open(&report, &options, job->game, error);
    if (is_done) {
        note_idle_for_report(job, &report);
        struct consumer consumer =
            (is_summary ? summing_consumer : reporting_consumer)(&evaluation, job->game, &report);
        is_done = launch(job, consumer, options.format, error);
    }
    report_close(&report);
    return is_done;
}
