/* stats: what a dataset holds. */
#include "api/run.h"
#include "engine/team.h"
#include "stats/census.h"

static const struct layout {
    const struct format *format;
    bool (*print)(const struct figures *figures, struct buffer *text, struct error *error);
} layouts[] = {{&text_format, print_figures}, {&jsonl_format, print_figures_as_json}};

struct counting {
    const nimsum_job *job;
    const struct layout *layout;
    struct census *census;
};

static bool read_layout(const struct options *options, const struct layout **layout, struct error *error) {
    const struct format *format = named_format(options);
    for (*layout = layouts; format && (*layout)->format != format;)
        if (++*layout == layouts + COUNT_OF(layouts))
            return fail(error, ERROR_USAGE, "stats writes text or jsonl, not %s; see " OPTION("to"),
                        format->name);
    return true;
}

static bool count_part(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                       struct error *error) {
    (void)sink;
    const struct counting *counting = context;
    totals->heaps += part_heaps(part);
    return census_add(counting->census, part->game ? part->game : counting->job->game, &part->batch,
                      &totals->wins, error);
}

static bool count_others(void *census, const struct part *part, struct sink *sink, struct totals *totals,
                         struct error *error) {
    (void)sink, (void)totals;
    return census_add(census, NULL, &part->batch, NULL, error);
}

struct settling {
    bool (*settle)(struct census *census);
    struct census *census;
    atomic_bool has_failed;
};

static void help_settle(void *context) {
    struct settling *settling = context;
    if (!settling->settle(settling->census)) settling->has_failed = true;
}

static bool settle(const struct counting *counting, bool (*step)(struct census *census), uint64_t positions,
                   struct error *error) {
    enum { POSITIONS_A_THREAD = 1 << 16 };
    struct settling settling = {step, counting->census, false};
    unsigned threads = job_threads(counting->job);
    if (positions < 2 * POSITIONS_A_THREAD)
        help_settle(&settling);
    else
        run_team(
            (unsigned)smaller(threads ? threads : default_thread_count(), positions / POSITIONS_A_THREAD),
            help_settle, &settling);
    return !settling.has_failed || fail_memory(error);
}

static bool print_census(void *context, const struct totals *totals, struct buffer *text,
                         struct error *error) {
    const struct counting *counting = context;
    if (!settle(counting, census_settle, totals->positions, error)) return false;
    struct figures figures = census_figures(counting->census, totals);
    return counting->layout->print(&figures, text, error);
}

static bool read_others(nimsum_job *job, const struct counting *counting, struct error *error) {
    struct consumer consumer = {counting->census, HOLD_ALL, .consume = count_others};
    return (!job->options.against.count && !job->compared) ||
           (launch_on_second_set(job, consumer, error) &&
            settle(counting, census_settle_others, job->stats.positions, error));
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
    nimsum_stats *stats = &job->stats;
    struct totals totals = {.positions = stats->positions, .heaps = stats->heaps, .wins = stats->wins};
    struct figures figures = census_figures(census, &totals);
    warn_of_repeats(job, &figures);
    stats->distinct = figures.distinct[0] + figures.distinct[1];
    stats->distinct_unordered = figures.unordered;
    stats->shared = figures.shared;
    stats->is_estimate = figures.is_estimate;
    job->json.size = 0;
    if (!print_figures_as_json(&figures, &job->json, error)) return false;
    buffer_end(&job->json)[-1] = '\0'; /* in place of the line's end */
    stats->json = (const char *)job->json.bytes;
    return true;
}

bool run_stats(nimsum_job *job, struct error *error) {
    struct counting counting = {.job = job};
    if (job->targets.size)
        return fail(error, ERROR_USAGE, "stats fills no arrays; nimsum_job_stats() has its figures");
    if (!read_layout(&job->options, &counting.layout, error)) return false;
    if (!(counting.census = census_open(job->kernel))) return fail_memory(error);
    struct consumer consumer = {&counting, HOLD_ALL, .consume = count_part, .closing = print_census};
    bool is_done =
        read_others(job, &counting, error) &&
        launch(job, consumer, writes_to_memory(job) ? NULL : counting.layout->format, NULL, error) &&
        (!writes_to_memory(job) || settle(&counting, census_settle, job->stats.positions, error)) &&
        keep_figures(job, counting.census, error);
    census_close(counting.census);
    return is_done;
}

nimsum_status nimsum_job_compare_with(nimsum_job *job, const nimsum_job *other, nimsum_error *message) {
    struct error error;
    bool is_good = job->command == STATS ||
                   fail(&error, ERROR_USAGE, "only a job for \"stats\" is compared with another");
    if (is_good) job->compared = other;
    return status_of(is_good, &error, job->spelling, message);
}
