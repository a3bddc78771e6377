/* Evaluators, and the two short ways to wins and sums, each of which sets up a job. */
#include "api/job.h"
#include "engine/team.h"

const char *nimsum_version(void) {
    return NIMSUM_VERSION;
}

static nimsum_status refuse_call(const char *cause, nimsum_error *message) {
    struct error error;
    return status_of(fail(&error, ERROR_USAGE, "%s", cause), &error, AS_NAME, message);
}

static bool open_evaluator(nimsum_evaluator *evaluator, const nimsum_options *given,
                           const struct given_rules *rules, struct error *error) {
    nimsum_options options;
    if (!read_struct(&options, sizeof options, given, error)) return false;
    if (options.threads > MOST_THREADS)
        return fail(error, ERROR_USAGE, "`threads` may be at most %d", MOST_THREADS);
    if (options.table_limit > LARGEST_TABLE_LIMIT)
        return fail(error, ERROR_USAGE, "`table_limit` may be at most %d", LARGEST_TABLE_LIMIT);
    evaluator->threads = options.threads ? (unsigned)options.threads : default_thread_count();
    struct game_setup setup = {&evaluator->kernel,
                               options.table_limit ? options.table_limit : DEFAULT_TABLE_LIMIT, load_rules,
                               .given_rules = rules};
    return kernel_select(&evaluator->kernel, options.kernel, error) &&
           game_open(&evaluator->game, options.game ? options.game : "nim", &setup, error);
}

nimsum_status nimsum_open(const nimsum_options *options, nimsum_evaluator **evaluator,
                          nimsum_error *message) {
    return open_with_rules(options, NULL, evaluator, message);
}

nimsum_status open_with_rules(const nimsum_options *options, const struct given_rules *rules,
                              nimsum_evaluator **evaluator, nimsum_error *message) {
    struct error error;
    if (!evaluator) return refuse_call("`evaluator` is NULL", message);
    *evaluator = calloc(1, sizeof **evaluator);
    if (*evaluator ? open_evaluator(*evaluator, options, rules, &error) : fail_memory(&error))
        return NIMSUM_OK;
    nimsum_close(*evaluator);
    *evaluator = NULL;
    return status_of(false, &error, AS_NAME, message);
}

void nimsum_close(nimsum_evaluator *evaluator) {
    if (evaluator) game_close(&evaluator->game);
    free(evaluator);
}

nimsum_status nimsum_evaluate(nimsum_evaluator *evaluator, const nimsum_positions *positions, uint8_t *wins,
                              uint64_t *sums, nimsum_error *message) {
    struct error error;
    nimsum_positions own;
    if (!evaluator || !positions) return refuse_call("`evaluator` or `positions` is NULL", message);
    if (!read_struct(&own, sizeof own, positions, &error)) return status_of(false, &error, AS_NAME, message);
    if (count_bits(own.heap_bytes) != 1 || own.heap_bytes > 8)
        return refuse_call("`heap_bytes` must be 1, 2, 4 or 8", message);
    if (!own.heaps && own.heap_count) return refuse_call("`heaps` is NULL", message);
    if (!own.offsets && (own.count ? own.heap_count % own.count : own.heap_count))
        return refuse_call("with no offsets, `heap_count` must be a multiple of `count`", message);

    char type[8];
    snprintf(type, sizeof type, "%c%u", own.is_signed ? 'i' : 'u', 8 * (unsigned)(own.heap_bytes & 15));
    nimsum_array heaps = {.size = sizeof heaps,
                          .type = type,
                          .data = (void *)own.heaps,
                          .rows = own.count,
                          .columns = own.offsets ? own.heap_count : own.heap_count / larger(own.count, 1),
                          .offsets = (void *)own.offsets,
                          .offset_bytes = own.offset_bytes};
    /* A game that has no sum gives its wins in its place. */
    const char *sum_field = game_has_field(&evaluator->game, FIELD_SUM) ? "sum" : "win";
    nimsum_array outputs[] = {{sizeof heaps, "win", "bool", wins, .rows = own.count},
                              {sizeof heaps, sum_field, "u64", sums, .rows = own.count}};
    nimsum_job *job;
    nimsum_status status =
        nimsum_job_open(&(nimsum_job_setup){sizeof(nimsum_job_setup), .evaluator = evaluator}, &job, message);
    if (!status) status = nimsum_job_read_arrays(job, &heaps, 1, message);
    if (!status)
        status = nimsum_job_write_arrays(job, outputs + !wins, wins && sums ? 2 : wins || sums, message);
    if (!status) status = nimsum_job_run(job, NULL, NULL, message);
    nimsum_job_close(job);
    return status;
}

struct listener {
    nimsum_callback *callback;
    void *context;
    uint64_t done;
};

static int pass_on_rows(void *context, const nimsum_array *const *columns, size_t count) {
    struct listener *listener = context;
    size_t rows = columns[0]->rows;
    uint64_t wins_as_sums[MOST_OUTCOMES];
    if (count == 1) copy_heaps(wins_as_sums, sizeof(uint64_t), (struct span){columns[0]->data, rows, 1});
    listener->done += rows;
    return listener->callback(listener->context, listener->done - rows, rows, columns[0]->data,
                              count == 1 ? wins_as_sums : columns[1]->data);
}

nimsum_status nimsum_evaluate_file(nimsum_evaluator *evaluator, const char *path,
                                   const nimsum_file_options *options, nimsum_callback *callback,
                                   void *context, nimsum_error *message) {
    struct error error;
    nimsum_file_options own;
    if (!evaluator || !path || !callback)
        return refuse_call("`evaluator`, `path` or `callback` is NULL", message);
    if (!read_struct(&own, sizeof own, options, &error)) return status_of(false, &error, AS_NAME, message);

    char width[24];
    snprintf(width, sizeof width, "%" PRIu64, own.width);
    const char *const settings[][2] = {
        {"from", own.format},
        {"width", own.width ? width : NULL},
        {"columns", own.columns},
        {own.header > 0 ? "header" : "no-header", own.header ? "" : NULL},
        {"print", game_has_field(&evaluator->game, FIELD_SUM) ? "win,sum" : "win"}};
    struct listener listener = {callback, context, 0};
    nimsum_job_setup setup = {sizeof setup, .evaluator = evaluator, .may_map = own.may_map,
                              .context = &listener, .on_rows = pass_on_rows};
    nimsum_job *job;
    nimsum_status status = nimsum_job_open(&setup, &job, message);
    for (size_t index = 0; !status && index < COUNT_OF(settings); index++)
        status = nimsum_job_set(job, settings[index][0], settings[index][1], message);
    if (!status) status = nimsum_job_read_file(job, path, message);
    if (!status) status = nimsum_job_run(job, NULL, NULL, message);
    nimsum_job_close(job);
    return status;
}
