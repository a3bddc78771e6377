/* Notes on idle options, and on names that promise what is not written. None changes output or status. */
#include "api/run.h"

void note_unless(const nimsum_job *job, enum option_id option, bool has_effect, const char *reason) {
    if (!has_effect && was_typed(&job->options, option) && option_rows[option].commands & job->command)
        job_note(job, true, OPTION("%s") " has no effect: %s", option_name(option), reason);
}

void note_each_unless(const nimsum_job *job, const enum option_id *options, bool has_effect,
                      const char *reason) {
    for (; !has_effect && *options != OPTION_END; options++) note_unless(job, *options, false, reason);
}

/* Judges pass `testset` and `group` unasked. Nobody misses the effect of `no-progress` or `kernel`. And
 * `game` does have one with `pad`, which some games refuse. */
static bool is_ignored_in_silence(const struct options *options, enum option_id option) {
    return option == OPTION_TESTSET || option == OPTION_GROUP || option == OPTION_NO_PROGRESS ||
           option == OPTION_KERNEL || (option == OPTION_GAME && has_option(options, OPTION_PAD));
}

void note_idle_for_command(const nimsum_job *job) {
    const struct options *options = &job->options;
    unsigned command = job->command;
    for (enum option_id option = 0; option < OPTION_END; option++)
        if (was_typed(options, option) && !(option_rows[option].commands & command) &&
            !is_ignored_in_silence(options, option))
            job_note(job, true, OPTION("%s") " has no effect in %s", option_name(option),
                     command_name(command));

    bool is_suite = options->suite, is_summary = options->summary;
    const enum option_id *answers =
        OPTIONS(OPTION_PRINT, OPTION_WIN, OPTION_LOSE, OPTION_ALL_MOVES, OPTION_JOIN, OPTION_KEEP,
                OPTION_REFERENCE, OPTION_TIME_LIMIT, OPTION_MEMORY_LIMIT);
    note_each_unless(job, answers, command != GEN || is_suite,
                     "gen writes answers only for a " OPTION("suite") "; pipe the positions to eval");
    note_each_unless(job, OPTIONS(OPTION_LAYOUT, OPTION_SUBTASK), is_suite, "it is for a " OPTION("suite"));
    note_each_unless(job, answers, !is_summary, OPTION("summary") " gives only the counts");
    note_each_unless(job,
                     OPTIONS(OPTION_DTYPE, OPTION_PLANES, OPTION_UNIQUE, OPTION_SAMPLER, OPTION_THREADS,
                             OPTION_STATS, OPTION_PROGRESS),
                     !is_suite, "a " OPTION("suite") " chooses and writes its tests in its own way");
    note_unless(job, OPTION_ANY_MOVE, !options->all_moves,
                "with " OPTION("all-moves") ", every move must be given");
    note_unless(job, OPTION_UNIQUE, !options->all, OPTION("all") " lists each position once");
    note_unless(job, OPTION_SEED, !options->all, OPTION("all") " draws nothing");
    note_unless(job, OPTION_PROGRESS, is_suite || !options->no_progress, OPTION("no-progress") " wins");
    const struct heap_rule *rule = job->game->type->heap_rule;
    note_unless(job, OPTION_TABLE_LIMIT, (rule && rule->sample) || job->cases.game,
                "this game needs no table");
}

void note_idle_for_report(const nimsum_job *job, const struct report *report) {
    const struct report_options *options = &report->options;
    if (!(job->command & (EVAL | PLAY))) return;
    bool is_summary = job->options.summary, has_verdict = false;
    unsigned fields = is_summary ? 1U << FIELD_GRADE : report->writer.fields;
    bool shows_one_move = options->plays || (fields & MOVE_FIELDS && !options->has_all_moves);
    for (const enum field *column = report->writer.columns; *column != FIELD_NONE; column++)
        has_verdict |= *column == FIELD_VERDICT;
    note_each_unless(job, OPTIONS(OPTION_WIN, OPTION_LOSE), is_summary || has_verdict,
                     "it is the text of the field verdict");
    note_unless(job, OPTION_ALL_MOVES, is_summary || fields & MOVE_FIELDS, "no field shows a move");
    note_each_unless(job, OPTIONS(OPTION_MOVES, OPTION_MOVES_FROM), needs_of(fields) & NEEDS_GRADE,
                     "given moves are for the fields grade, played and ended, and for " OPTION("summary"));
    note_unless(job, OPTION_ZERO_BASED, options->has_moves,
                "it is for given moves, and `heap` always counts from 1");
    note_each_unless(job, OPTIONS(OPTION_MAX_TAKE, OPTION_ACTIONS),
                     needs_of(fields) & NEEDS_MAX_TAKE || options->has_moves,
                     "it is for the fields policy, legal and action, and for given actions");
    note_unless(job, OPTION_PICK, shows_one_move, "it is for a run that shows one winning move");
    note_unless(job, OPTION_SEED, options->picks_at_random || options->players[0] || options->players[1],
                options->plays ? "it is for " OPTION("players") " and " OPTION("pick random")
                               : "it is for " OPTION("pick random"));
}

void note_idle_for_output(const nimsum_job *job, const struct format *format) {
    note_each_unless(job, OPTIONS(OPTION_OUTPUT, OPTION_TO, OPTION_ZSTD), format || job->options.summary,
                     "the results go to memory");
    if (!format) return;
    note_unless(job, OPTION_DTYPE, format->uses_dtype, "it is for npy");
    note_unless(job, OPTION_PLANES, format->uses_planes, "it is for nimb");
    note_unless(job, OPTION_ONE_LINE, format->ending != HAS_NO_CASES, "it is for judge text");
    const char *path = job->options.output;
    if (!path) return;
    const struct format *named = format_for_path(path);
    bool takes_to = option_rows[OPTION_TO].commands & job->command;
    if (named && named != format && !has_option(&job->options, OPTION_TO))
        job_note(job, true, "%s is written as %s, not as %s%s", path, format->name, named->name,
                 takes_to ? "; " OPTION("to") " chooses among the formats that nimsum writes" : "");
    if (ends_with(path, ".gz") && has_option(&job->options, OPTION_ZSTD))
        job_note(job, true, "%s is compressed with zstd, as " OPTION("zstd") " says, not with gzip", path);
}

void note_idle_for_inputs(const nimsum_job *job) {
    const struct pass *pass = &job->pass;
    const struct format *from = job->options.from;
    const char *found = pass->stats.format;
    note_each_unless(job, OPTIONS(OPTION_HEADER, OPTION_TRUST_FLOATS), pass->has_table,
                     "no input is a table");
    note_unless(job, OPTION_NO_HEADER, pass->has_table || (pass->format && pass->format->has_header),
                "no table is read or written");
    if (!found) return;
    note_unless(job, OPTION_WIDTH, pass->uses_width,
                "this input says itself how many heaps each position has");
    note_unless(job, OPTION_FROM, !from || same_text(from->name, found) || same_text(found, "several"),
                "the input's content shows another format");
}
