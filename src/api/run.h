/* Running a job: from its options to what the other folders take, and from its source to its output. */
#pragma once

#include "api/job.h"
#include "contest/problem.h"

/* Parses the options and opens the game. End the job even if this fails. */
bool job_begin(nimsum_job *job, struct error *error);
void job_end(nimsum_job *job);

/* Fills in all but the paths. If a table is written, `no-header` may be meant for that table alone. */
bool setup_input(const nimsum_job *job, bool writes_table, struct files *files, struct error *error);

/* The fields and the texts of the verdicts, as plain text. */
struct report_options setup_answers(const struct options *options);

/* The format that the option `to` names, or else the name of the output does; or null. */
const struct format *named_format(const struct options *options);

/* Leaves the format as it is if the option `to` is absent. */
bool setup_position_format(const struct options *options, const struct format **format, struct error *error);

/* The option `dtype`, or the type of this name if it is absent. */
const struct integer_type *dtype_or(const struct options *options, const char *fallback);

/* Sends the job's source through the consumer. `format` is the one that is written, or null if nothing is. */
bool launch(nimsum_job *job, struct consumer consumer, const struct format *format, struct error *error);

/* Reads the second set of stats, whole, whatever the shard. That set is the files of the option `against`, or
 * the source of the job that this one is compared with. */
bool launch_on_second_set(nimsum_job *job, struct consumer consumer, struct error *error);

static inline bool has_second_set(const nimsum_job *job) {
    return job->options.against.count || job->compared;
}

static inline bool writes_to_memory(const nimsum_job *job) {
    return job->has_targets || job->setup.on_rows;
}

/* Evaluates, and writes the fields that the options name, to a file or to memory. */
bool launch_report(nimsum_job *job, struct report_options options, struct error *error);

/* The same for memory alone. For gen and convert it hands on the positions, and evaluates none. */
bool launch_to_memory(nimsum_job *job, struct report_options options, struct error *error);

/* The commands that have files of their own. */
bool run_convert(nimsum_job *job, struct error *error);
bool run_gen(nimsum_job *job, struct error *error);
bool run_stats(nimsum_job *job, struct error *error);
bool run_suite(nimsum_job *job, struct error *error);
/* eval with the option `join`, where a case has a group of positions: each case gets one line. */
bool run_joined_eval(nimsum_job *job, const struct report_options *answers, struct error *error);

bool read_problem(const nimsum_job *job, struct problem *problem, struct error *error);
/* Gives the problem the job's reference, if it has one, until job_end(). */
bool open_reference(nimsum_job *job, struct problem *problem, struct error *error);

/* Notes the option, with the reason, if it was typed and has no effect. */
void note_unless(const nimsum_job *job, enum option_id option, bool has_effect, const char *reason);
void note_each_unless(const nimsum_job *job, const enum option_id *options, bool has_effect,
                      const char *reason);

/* Each of these notes the idle options that can be told once something more is known: the game, the report's
 * fields, the format that is written (null for memory), and what the inputs turned out to be. */
void note_idle_for_command(const nimsum_job *job);
void note_idle_for_report(const nimsum_job *job, const struct report *report);
void note_idle_for_output(const nimsum_job *job, const struct format *format);
void note_idle_for_inputs(const nimsum_job *job);
