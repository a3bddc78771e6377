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
    bool is_on_second_set; /* which is read first */
    atomic_bool lacks_memory;
};

static bool count_part(void *context, const struct part *part, struct sink *sink, struct error *error) {
    (void)sink;
    const struct counting *counting = context;
    if (counting->is_on_second_set) return census_add(counting->census, NULL, &part->batch, NULL, error);
    part->totals->heaps += part_heaps(part);
    return census_add(counting->census, part->game ? part->game : counting->job->game, &part->batch,
                      &part->totals->wins, error);
}

static void help_settle(void *context) {
    struct counting *counting = context;
    if (!census_settle(counting->census, counting->is_on_second_set)) counting->lacks_memory = true;
}

static bool settle(struct counting *counting, struct error *error) {
    enum { POSITIONS_A_THREAD = 1 << 16 };
    uint64_t useful = counting->job->pass.totals.positions / POSITIONS_A_THREAD,
             threads = counting->job->options.threads;
    if (useful < 2)
        help_settle(counting);
    else
        run_team((unsigned)smaller(threads ? threads : default_thread_count(), useful), help_settle,
                 counting);
    counting->is_on_second_set = false;
    return !counting->lacks_memory || fail_memory(error);
}

static bool print_census(void *context, const struct totals *totals, struct buffer *text,
                         struct error *error) {
    struct counting *counting = context;
    if (!settle(counting, error)) return false;
    struct figures figures = census_figures(counting->census, totals);
    return print_figures(&figures, counting->layout->is_json, text, error);
}

static void warn_of_repeats(const nimsum_job *job, const struct figures *figures) {
    enum { MANY_REPEATS = 10 };
    for (size_t is_win = 0; is_win < 2; is_win++) {
        uint64_t count = is_win ? figures->totals.wins : figures->totals.positions - figures->totals.wins,
                 distinct = figures->distinct[is_win];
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
    struct figures figures = census_figures(census, &job->pass.totals);
    warn_of_repeats(job, &figures);
    stats->distinct = figures.distinct[0] + figures.distinct[1];
    stats->distinct_unordered = figures.unordered;
    stats->shared = figures.shared;
    stats->is_estimate = figures.is_estimate;
    job->json.size = 0;
    if (!print_figures(&figures, true, &job->json, error)) return false;
    buffer_end(&job->json)[-1] = '\0'; /* in place of the line's end */
    stats->json = (const char *)job->json.bytes;
    return true;
}

static bool count_sets(nimsum_job *job, struct counting *counting, struct error *error) {
    struct consumer consumer = {counting, HOLD_ALL, .consume = count_part, .closing = print_census};
    if (counting->is_on_second_set &&
        !(launch_on_second_set(job, consumer, error) && settle(counting, error)))
        return false;
    if (writes_to_memory(job)) return launch(job, consumer, NULL, error) && settle(counting, error);
    return launch(job, consumer, counting->layout->format, error);
}

bool run_stats(nimsum_job *job, struct error *error) {
    struct counting counting = {job, layouts, .is_on_second_set = has_second_set(job)};
    if (job->target_count)
        return fail(error, ERROR_USAGE, "stats fills no arrays; nimsum_job_stats() has its figures");
    for (const struct format *named = named_format(&job->options); named && counting.layout->format != named;)
        if (++counting.layout == layouts + COUNT_OF(layouts))
            return fail(error, ERROR_USAGE, "stats writes text or jsonl, not %s; see " OPTION("to"),
                        named->name);
    if (!(counting.census = census_open(job->kernel))) return fail_memory(error);
    bool is_done = count_sets(job, &counting, error) && keep_figures(job, counting.census, error);
    census_close(counting.census);
    return is_done;
}
