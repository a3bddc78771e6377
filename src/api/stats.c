/* stats: what a dataset holds. */
#include "api/run.h"
#include "engine/team.h"
#include "stats/census.h"

static const struct layout {
    const struct format *format;
    bool is_json;
} layouts[] = {{&text_format, false}, {&jsonl_format, true}};

struct counting {
    const nimsum_job *job;
    const struct layout *layout;
    struct census *census;
};

static bool count_part(void *context, const struct part *part, struct sink *sink, struct error *error) {
    (void)sink;
    const struct counting *counting = context;
    part->totals->heaps += part_heaps(part);
    return census_add(counting->census, part->game ? part->game : counting->job->game, &part->batch,
                      &part->totals->wins, error);
}

static bool settle(const nimsum_job *job, struct census *census, struct error *error) {
    enum { POSITIONS_A_THREAD = 1 << 16 };
    uint64_t useful = job->pass.totals.positions / POSITIONS_A_THREAD, threads = job->options.threads;
    if (useful < 2)
        census_settle(census);
    else
        run_team((unsigned)smaller(threads ? threads : default_thread_count(), useful), census_settle,
                 census);
    return census_sum_up(census, &job->pass.totals, error);
}

static bool print_census(void *context, const struct totals *totals, struct buffer *text,
                         struct error *error) {
    const struct counting *counting = context;
    return settle(counting->job, counting->census, error) &&
           print_figures(counting->census, totals, counting->layout->is_json, text, error);
}

static void warn_of_repeats(const nimsum_job *job, const struct census *census) {
    enum { MANY_REPEATS = 10 };
    const struct totals *totals = &job->pass.totals;
    for (size_t is_win = 0; is_win < 2; is_win++) {
        uint64_t count = is_win ? totals->wins : totals->positions - totals->wins,
                 distinct = census->distinct[is_win];
        if (distinct && count / distinct >= MANY_REPEATS)
            job_note(job, true,
                     "the %" PRIu64 " %s have only %" PRIu64
                     " distinct position%s, which a model can learn by heart; "
                     "draw from wider limits, or with " OPTION("unique"),
                     count, is_win ? "wins" : "losses", distinct, plural(distinct));
    }
}

static bool keep_figures(nimsum_job *job, const struct census *census, struct error *error) {
    nimsum_stats *stats = &job->pass.stats;
    warn_of_repeats(job, census);
    stats->distinct = census->distinct[0] + census->distinct[1];
    stats->distinct_unordered = census->distinct_unordered;
    stats->shared = census->shared;
    stats->is_estimate = census->is_estimate;
    job->json.size = 0;
    if (!print_figures(census, &job->pass.totals, true, &job->json, error)) return false;
    buffer_end(&job->json)[-1] = '\0'; /* in place of the line's end */
    stats->json = (const char *)job->json.bytes;
    return true;
}

static bool count_sets(nimsum_job *job, struct counting *counting, struct error *error) {
    struct census *census = counting->census;
    struct consumer consumer = {counting, HOLD_ALL, .consume = count_part, .closing = print_census};
    if (has_second_set(job) && !(launch_on_second_set(job, consumer, error) && settle(job, census, error)))
        return false;
    if (writes_to_memory(job)) return launch(job, consumer, NULL, error) && settle(job, census, error);
    return launch(job, consumer, counting->layout->format, error);
}

bool run_stats(nimsum_job *job, struct error *error) {
    struct counting counting = {job, layouts, NULL};
    if (job->target_count)
        return fail(error, ERROR_USAGE, "stats fills no arrays; nimsum_job_stats() has its figures");
    for (const struct format *named = named_format(&job->options); named && counting.layout->format != named;)
        if (++counting.layout == layouts + COUNT_OF(layouts))
            return fail(error, ERROR_USAGE, "stats writes text or jsonl, not %s; see " OPTION("to"),
                        named->name);
    if (!(counting.census = census_open(job->kernel, has_second_set(job)))) return fail_memory(error);
    bool is_done = count_sets(job, &counting, error) && keep_figures(job, counting.census, error);
    census_close(counting.census);
    return is_done;
}
