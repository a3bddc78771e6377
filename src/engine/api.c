/* The public header, over the pipeline. */

#include "base/limits.h"
#include "engine/consumers.h"
#include "engine/cpus.h"
#include "engine/job.h"
#include "engine/scheduler.h"
#include "nimsum.h"

struct nimsum_evaluator {
    struct kernel kernel;
    struct game game;
    unsigned threads;
};

static nimsum_status status_of(bool is_good, const struct error *error, nimsum_error *message) {
    static const nimsum_status statuses[] = {
        [ERROR_INPUT] = NIMSUM_BAD_INPUT,     [ERROR_USAGE] = NIMSUM_BAD_ARGUMENT,
        [ERROR_SYSTEM] = NIMSUM_SYSTEM_ERROR, [ERROR_MEMORY] = NIMSUM_NO_MEMORY,
        [ERROR_STOPPED] = NIMSUM_STOPPED,
    };
    _Static_assert(sizeof message->message == sizeof error->message, "a message is copied whole");
    if (is_good) return NIMSUM_OK;
    if (message) memcpy(message->message, error->message, strlen(error->message) + 1);
    return statuses[error->kind];
}

/* Reads a struct of any release's size. Members that it lacks are zero; members that this release lacks must
 * be. */
static bool read_struct(void *own, size_t own_size, const void *given, struct error *error) {
    enum { LARGEST_STRUCT = 4096 };
    memset(own, 0, own_size);
    size_t size = given ? *(const size_t *)given : sizeof size;
    if (size < sizeof size || size > LARGEST_STRUCT)
        return fail(error, ERROR_USAGE, "set the struct's `size` to its sizeof");
    for (size_t at = own_size; at < size; at++)
        if (((const uint8_t *)given)[at])
            return fail(error, ERROR_USAGE,
                        "the struct sets a member that nimsum " NIMSUM_VERSION " does not have");
    if (given) memcpy(own, given, smaller(size, own_size));
    return true;
}

const char *nimsum_version(void) {
    return NIMSUM_VERSION;
}

static bool open_evaluator(nimsum_evaluator *evaluator, const nimsum_options *given, struct error *error) {
    nimsum_options options;
    if (!read_struct(&options, sizeof options, given, error)) return false;
    if (options.threads > MOST_THREADS)
        return fail(error, ERROR_USAGE, "`threads` may be at most %d", MOST_THREADS);
    if (options.table_limit > LARGEST_TABLE_LIMIT)
        return fail(error, ERROR_USAGE, "`table_limit` may be at most %d", LARGEST_TABLE_LIMIT);
    evaluator->threads = options.threads ? (unsigned)options.threads : default_thread_count();
    struct game_setup setup = {&evaluator->kernel,
                               options.table_limit ? options.table_limit : DEFAULT_TABLE_LIMIT, load_edges};
    return kernel_select(&evaluator->kernel, options.kernel, error) &&
           game_open(&evaluator->game, options.game ? options.game : "nim", &setup, error);
}

nimsum_status nimsum_open(const nimsum_options *options, nimsum_evaluator **evaluator,
                          nimsum_error *message) {
    struct error error;
    if (!evaluator) return status_of(fail(&error, ERROR_USAGE, "`evaluator` is NULL"), &error, message);
    *evaluator = calloc(1, sizeof **evaluator);
    if (*evaluator ? open_evaluator(*evaluator, options, &error) : fail_memory(&error)) return NIMSUM_OK;
    nimsum_close(*evaluator);
    *evaluator = NULL;
    return status_of(false, &error, message);
}

void nimsum_close(nimsum_evaluator *evaluator) {
    if (evaluator) game_close(&evaluator->game);
    free(evaluator);
}

static struct job job_for(const nimsum_evaluator *evaluator, struct evaluation *evaluation) {
    return (struct job){.kernel = &evaluator->kernel,
                        .consumer = evaluating_consumer(evaluation),
                        .threads = evaluator->threads};
}

static nimsum_status end_job(const struct job *job, bool is_good, const struct error *error,
                             nimsum_error *message) {
    if (job->result.threads > 1) release_threads();
    return status_of(is_good, error, message);
}

struct outputs {
    uint8_t *wins;
    uint64_t *sums;
};

static bool store_outcomes(const struct evaluation *evaluation, const struct results *results,
                           struct sink *sink, struct totals *totals, struct error *error) {
    (void)sink, (void)totals, (void)error;
    const struct outputs *outputs = evaluation->context;
    size_t count = results->batch->count;
    if (outputs->wins) memcpy(outputs->wins + results->first_index, results->outcomes->wins, count);
    if (outputs->sums)
        memcpy(outputs->sums + results->first_index, results->outcomes->sums, count * sizeof(uint64_t));
    return true;
}

static bool view_positions(const nimsum_positions *given, struct arrays *arrays, struct error *error) {
    nimsum_positions own;
    if (!read_struct(&own, sizeof own, given, error)) return false;
    if (count_bits(own.heap_bytes) != 1 || own.heap_bytes > 8)
        return fail(error, ERROR_USAGE, "`heap_bytes` must be 1, 2, 4 or 8");
    if (own.offsets && own.offset_bytes != 4 && own.offset_bytes != 8)
        return fail(error, ERROR_USAGE, "`offset_bytes` must be 4 or 8");
    if (!own.heaps && own.heap_count) return fail(error, ERROR_USAGE, "`heaps` is NULL");
    size_t length = own.count ? own.heap_count / own.count : 0;
    if (!own.offsets && length * own.count != own.heap_count)
        return fail(error, ERROR_USAGE, "with no offsets, `heap_count` must be a multiple of `count`");
    *arrays = (struct arrays){{own.heaps ? own.heaps : "", own.heap_count, (unsigned)own.heap_bytes},
                              own.is_signed != 0,
                              own.count,
                              length,
                              {own.offsets, own.count + 1, (unsigned)own.offset_bytes}};
    return true;
}

nimsum_status nimsum_evaluate(nimsum_evaluator *evaluator, const nimsum_positions *positions, uint8_t *wins,
                              uint64_t *sums, nimsum_error *message) {
    struct error error;
    if (!evaluator || !positions)
        return status_of(fail(&error, ERROR_USAGE, "`evaluator` or `positions` is NULL"), &error, message);
    struct outputs outputs = {wins, sums};
    struct evaluation evaluation = {&evaluator->game, store_outcomes, &outputs};
    struct job job = job_for(evaluator, &evaluation);
    struct arrays arrays;
    return end_job(&job, view_positions(positions, &arrays, &error) && run_arrays(&job, &arrays, &error),
                   &error, message);
}

struct listener {
    nimsum_callback *callback;
    void *context;
    uint64_t done;
};

/* Outcomes wait for their turn as records: a count, the sums, and the wins padded to a multiple of 8 bytes.
 */
static size_t record_size(size_t count) {
    return (1 + count) * sizeof(uint64_t) + round_up(count, sizeof(uint64_t));
}

static bool queue_outcomes(const struct evaluation *evaluation, const struct results *results,
                           struct sink *sink, struct totals *totals, struct error *error) {
    (void)evaluation, (void)totals;
    size_t count = results->batch->count;
    uint8_t *record = sink_reserve(sink, record_size(count), error);
    if (!record) return false;
    store_number(record, 8, 0, count);
    memcpy(record + sizeof(uint64_t), results->outcomes->sums, count * sizeof(uint64_t));
    memcpy(record + (1 + count) * sizeof(uint64_t), results->outcomes->wins, count);
    sink_commit(sink, record + record_size(count));
    return true;
}

static bool call_back(void *context, struct view records, struct error *error) {
    struct listener *listener = ((struct evaluation *)context)->context;
    for (size_t at = 0, count; at < records.size; at += record_size(count)) {
        const uint64_t *record = (const uint64_t *)(const void *)(records.bytes + at);
        count = record[0];
        if (listener->callback(listener->context, listener->done, count,
                               (const uint8_t *)(record + 1 + count), record + 1))
            return fail(error, ERROR_STOPPED, "the callback asked to stop");
        listener->done += count;
    }
    return true;
}

static bool describe_file(const nimsum_file_options *given, struct files *files, struct error *error) {
    nimsum_file_options own;
    if (!read_struct(&own, sizeof own, given, error)) return false;
    enum header_choice header = own.header > 0 ? HEADER_YES : own.header < 0 ? HEADER_NO : HEADER_GUESS;
    files->options =
        (struct read_options){own.format ? format_named(own.format) : NULL, own.width, own.columns, header};
    files->may_map = own.may_map != 0;
    return !own.format || files->options.format ||
           fail(error, ERROR_USAGE, "there is no format '%s'",
                excerpt_of(own.format, strlen(own.format)).text);
}

nimsum_status nimsum_evaluate_file(nimsum_evaluator *evaluator, const char *path,
                                   const nimsum_file_options *options, nimsum_callback *callback,
                                   void *context, nimsum_error *message) {
    struct error error;
    if (!evaluator || !path || !callback)
        return status_of(fail(&error, ERROR_USAGE, "`evaluator`, `path` or `callback` is NULL"), &error,
                         message);
    struct listener listener = {callback, context, 0};
    struct evaluation evaluation = {&evaluator->game, queue_outcomes, &listener};
    struct job job = job_for(evaluator, &evaluation);
    job.consumer.receive = call_back;
    struct files files = {.paths = &path, .count = 1};
    return end_job(&job, describe_file(options, &files, &error) && run_files(&job, &files, &error), &error,
                   message);
}
