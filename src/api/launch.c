/* Running the pipeline from a job's source to its output. */
#include "api/run.h"
#include "game/answers.h"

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

bool read_move_options(const nimsum_job *job, struct report_options *report, struct error *error) {
    const struct options *options = &job->options;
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
        return fail(
            error, ERROR_USAGE,
            "the job has arrays of moves, so it takes neither " OPTION("moves") " nor " OPTION("moves-from"));
    return !report->has_moves || require_takes(job->game, "the field 'grade'", error);
}

/* Checks a file that an option names as a second source. */
static bool check_second_file(const nimsum_job *job, enum option_id option, const char *path,
                              struct error *error) {
    const struct files *files = job->source.type == &files_type ? &job->source.files : NULL;
    for (size_t index = 0; files && same_text(path, "-") && index < files->count; index++)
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
        source.files.options.are_columns_optional = job->options.against.count || job->compared;
    } else if (job->cases.count && !(job->command & (GEN | TABLE))) {
        return fail(error, ERROR_USAGE, OPTION("case") " is for files of judge text");
    }
    if (job->options.moves_from && !check_second_file(job, OPTION_MOVES_FROM, job->options.moves_from, error))
        return false;
    pass->kernel = job->kernel;
    pass->control = &job->control;
    pass->threads = job_threads(job);
    pass->task_size =
        job->cases.game && source.type == &files_type ? TASK_SIZE_WITH_GAMES : pass->consumer.task_size;
    bool is_done =
        moves.type ? run_with_moves(pass, source, moves, error) : source.type->run(&source, pass, error);
    keep_statistics(job, &source, pass);
    return is_done;
}

bool launch(nimsum_job *job, struct consumer consumer, const struct format *format,
            const struct source *source, struct error *error) {
    struct destination_options destination;
    struct pass pass = {.consumer = consumer,
                        .destination = format ? &destination : NULL,
                        .shard = {job->options.shard.number, job->options.shard.count}};
    if ((!source && job->command != PLAY && !setup_side(&job->options, &pass.side, error)) ||
        (format && !setup_destination(job, format->is_binary, &destination, error)))
        return false;
    destination.has_blocks = format && format->has_blocks;
    note_idle_for_output(job, format);
    if (!run_source(job, source ? *source : job->source, format, &pass, error)) return false;
    /* An option that is idle for this source may have been meant for the second set. */
    if (!job->options.against.count && !job->compared) note_idle_for_inputs(job, &pass.result, format);
    return true;
}

bool launch_on_second_set(nimsum_job *job, struct consumer consumer, struct error *error) {
    struct files files = {(const char *const *)job->options.against.items,
                          .count = job->options.against.count};
    struct pass pass = {.consumer = consumer};
    if (files.count && job->compared)
        return fail(error, ERROR_USAGE,
                    "the job is compared with another already, so it cannot take " OPTION("against"));
    for (size_t index = 0; index < files.count; index++)
        if (!check_second_file(job, OPTION_AGAINST, files.paths[index], error)) return false;
    return setup_side(&job->options, &pass.side, error) &&
           run_source(job, files.count ? (struct source){&files_type, .files = files} : job->compared->source,
                      NULL, &pass, error);
}

/* A report whose format is memory. */
struct memory_report {
    struct evaluation evaluation; /* first, as the consumer's context is also that */
    struct report report;
    struct memory memory;
    enum field fields[MOST_COLUMNS + 1];
};

/* A generator that is the job's source has a `pad` of its own. */
static bool pad_of_source(const nimsum_job *job, uint64_t *pad, struct error *error) {
    *pad = job->options.pad;
    if (job->source.type != &generator_job_type) return true;
    struct options options;
    bool is_good = parse_options(&options, ((const nimsum_job *)job->source.own)->given, GEN, error);
    *pad = options.pad;
    free_options(&options);
    return is_good;
}

static bool open_memory_report(nimsum_job *job, struct report_options options, struct memory_report *own,
                               struct error *error) {
    const struct target *targets = job->has_targets ? ITEMS(const struct target, job->targets) : NULL;
    *own = (struct memory_report){
        .memory = {&job->setup, targets, .has_row_a_position = !options.has_all_moves && !options.plays}};
    size_t count = targets ? ITEM_COUNT(struct target, job->targets) : 0;
    for (size_t index = 0; index < count; index++) own->fields[index] = targets[index].field;
    own->fields[count] = FIELD_NONE;
    options.format = &memory_format;
    options.fields = targets ? own->fields : options.fields;
    options.own = &own->memory;
    options.integer = dtype_or(&job->options, "u64");
    return pad_of_source(job, &own->memory.pad, error) &&
           report_open(&own->report, &options, job->game, error);
}

static bool receive(void *context, struct view bytes, struct error *error) {
    return memory_receive(&((struct memory_report *)context)->report.writer, bytes, error);
}

/* The bytes of a row in the job's arrays. Lists with offsets go through the sink. */
static size_t stored_size(const nimsum_job *job) {
    const struct target *targets = ITEMS(const struct target, job->targets);
    size_t size = 0;
    for (size_t index = 0; job->has_targets && index < ITEM_COUNT(struct target, job->targets); index++)
        size += targets[index].offsets ? 0 : targets[index].columns * targets[index].integer->width;
    return size;
}

static bool launch_to_memory(nimsum_job *job, struct report_options options, const struct source *source,
                             struct error *error) {
    struct memory_report own;
    if (job->options.summary || (job->has_targets && job->targets.size == 0)) {
        return launch(job, counting_consumer(&own.evaluation, job->game, &options), NULL, source, error);
    }
    if (!open_memory_report(job, options, &own, error)) return false;
    note_idle_for_report(job, &own.report);
    struct consumer consumer = reporting_consumer(&own.evaluation, job->game, &own.report);
    consumer.receive = receive;
    consumer.stored_size = stored_size(job);
    return launch(job, consumer, NULL, source, error);
}

bool launch_report(nimsum_job *job, struct report_options options, const struct source *source,
                   struct error *error) {
    options.keep = job->keep;
    if (writes_to_memory(job)) return launch_to_memory(job, options, source, error);
    bool is_summary = job->options.summary;
    if (is_summary && !options.format->results->summary)
        return fail(error, ERROR_USAGE, OPTION("summary") " is written as text, csv, tsv or jsonl, not as %s",
                    options.format->name);
    struct report report = {0};
    struct evaluation evaluation;
    options.integer = dtype_or(&job->options, "i64");
    bool is_done = report_open(&report, &options, job->game, error);
    if (is_done) note_idle_for_report(job, &report);
    is_done =
        is_done &&
        launch(job, (is_summary ? summing_consumer : reporting_consumer)(&evaluation, job->game, &report),
               options.format, source, error);
    report_close(&report);
    return is_done;
}

static bool copy_part(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                      struct error *error) {
    const struct result_writer *writer = &((const struct memory_report *)context)->report.writer;
    for (size_t done = 0; done < part->batch.count; done += MOST_OUTCOMES) {
        struct batch batch =
            batch_slice(&part->batch, done, smaller(MOST_OUTCOMES, part->batch.count - done));
        struct results results = {.count = batch.count,
                                  .positions = &batch,
                                  .lists[FIELD_HEAPS] = batch,
                                  .positions_done = part->positions_done + done};
        if (writer->format->results->write(writer, &results, sink, error)) continue;
        error->position += done;
        return false;
    }
    totals->rows += part->batch.count;
    totals->heaps += part_heaps(part);
    return true;
}

bool launch_copy(nimsum_job *job, const struct source *source, struct error *error) {
    struct memory_report own;
    if (job->has_targets && job->targets.size == 0)
        return launch(job, (struct consumer){0}, NULL, source, error);
    if (!open_memory_report(job, (struct report_options){.fields = FIELDS(FIELD_HEAPS)}, &own, error))
        return false;
    if (own.report.writer.fields != 1 << FIELD_HEAPS)
        return fail(error, ERROR_USAGE, "%s gives only heaps; a job for eval gives the other fields",
                    command_name(job->command));
    return launch(job, (struct consumer){&own, HOLD_ALL, .consume = copy_part, .receive = receive}, NULL,
                  source, error);
}
