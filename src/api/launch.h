/* Running the pipeline from a job's source to its output. */
#pragma once

#include "api/setup.h"
#include "engine/pass.h"

/* `format` is the one that is written, or null if nothing is. `source` is null for the job's own; a command
 * that draws its positions passes its generator, which keeps to a side by itself. */
bool launch(nimsum_job *job, struct consumer consumer, const struct format *format,
            const struct source *source, struct error *error);

/* Reads the second set of stats, whole, whatever the shard. That set is the files of the option `against`, or
 * the source of the job that this one is compared with. */
bool launch_on_second_set(nimsum_job *job, struct consumer consumer, struct error *error);

/* Fills in the report's options about moves: the given moves, the masks, and which move is shown. */
bool read_move_options(const nimsum_job *job, struct report_options *report, struct error *error);

/* The job's count of threads, or else its evaluator's; 0 for the default. */
static inline unsigned job_threads(const nimsum_job *job) {
    return job->options.threads || !job->setup.evaluator ? (unsigned)job->options.threads
                                                         : job->setup.evaluator->threads;
}

static inline bool writes_to_memory(const nimsum_job *job) {
    return job->has_targets || job->setup.on_rows;
}

/* Evaluates, and writes the fields that the options name, to a file or to memory. */
bool launch_report(nimsum_job *job, struct report_options options, const struct source *source,
                   struct error *error);

/* Hands the positions themselves to the job's arrays or its callback. */
bool launch_copy(nimsum_job *job, const struct source *source, struct error *error);

/* The command stats, which launches a pass for each of its sets. */
bool run_stats(nimsum_job *job, struct error *error);
