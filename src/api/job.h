/* Behind the public header's two handles. */
#pragma once

#include "api/options.h"
#include "contest/program.h"
#include "format/judge/case_layout.h"
#include "gen/generator.h"
#include "source/source.h"

struct nimsum_evaluator {
    struct kernel kernel;
    struct game game;
    unsigned threads; /* 0 for the default */
};

/* As nimsum_open(). Unless `rules` is null, they are the moves of the game "rules", in place of a file. */
nimsum_status open_with_rules(const nimsum_options *options, const struct given_rules *rules,
                              nimsum_evaluator **evaluator, nimsum_error *message);

struct nimsum_job {
    nimsum_job_setup setup;
    unsigned command; /* its bit */
    /* Runs a command of src/tools, which the library lacks, with the context of nimsum_job_run(). */
    bool (*tool)(nimsum_job *job, void *context, struct error *error);
    enum option_spelling spelling;
    struct texts given[OPTION_END + 1]; /* the texts of each option, and last the paths of the source */
    struct error error;                 /* of the latest public call */

    struct source source;       /* for gen and table, their generator while they run */
    struct source moves;        /* arrays, which take the place of the option `moves-from` */
    const nimsum_job *compared; /* for stats: its source takes the place of the option `against` */

    bool has_targets; /* even if their count is 0 */
    size_t target_count;
    struct heap_array targets[MOST_COLUMNS];

    /* From job_begin() to job_end(). */
    struct options options;
    const struct kernel *kernel;
    const struct game *game;  /* where each case has its own, one of their kind */
    struct case_layout cases; /* has no words unless the option `case` is set */
    bool reads_whole_cases;   /* each as one "position" of all its numbers */
    struct side side;
    nimsum_evaluator own_evaluator;
    struct generator generator; /* for gen and table */
    struct keep *keep;          /* null unless columns are kept */

    struct control control;
    struct unfinished_file unfinished;
    struct program reference;          /* which abandoning the job must kill */
    struct pass pass;                  /* the latest, which has the statistics */
    char paths_taken[PATH_NAMES_SIZE]; /* the text of stats.path */
    struct buffer json;                /* which the statistics may point to */
};

/* A source whose `own` is another job, for gen. */
extern const struct source_type generator_job_type;

/* The outcome of a public function of a job. */
static inline nimsum_status job_status(const nimsum_job *job, bool is_good, nimsum_error *message) {
    return status_of(is_good, &job->error, job->spelling, message);
}

/* Adds a copy of the text, unless it is null. */
bool add_text(struct texts *texts, const char *text, bool replaces, struct error *error);

static inline struct source files_source(struct texts paths) {
    return (struct source){&files_type, .files = {(const char *const *)paths.items, .count = paths.count}};
}

/* Sends a line to the job's `on_note`. */
void job_note(const nimsum_job *job, bool is_warning, const char *format, ...) PRINTF_LIKE(3);

/* Reads a public struct of any release. Members that it lacks are zero; those unknown here must be. */
bool read_struct(void *own, size_t own_size, const void *given, struct error *error);
