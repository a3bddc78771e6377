/* A pass is one run of the pipeline: from a source of positions, through a consumer, to a destination. */
#pragma once

#include "format/reader.h"
#include "io/compression.h"
#include "io/output.h"
#include "report/report.h"

/* Which positions are gathered whole, if they come in fragments, before a consumer sees them. */
enum holding { HOLD_NONE, HOLD_UNKNOWN_LENGTHS, HOLD_ALL };

/* Writes what stands before or after the tasks' bytes in a destination. */
typedef bool edge_writer(void *context, const struct totals *totals, struct buffer *buffer,
                         struct error *error);

/* What a pass does with the positions: evaluate them, write them in another format, or hand them on. Zero is
 * the default for every member. */
struct consumer {
    void *context;
    enum holding holding;
    const struct game *game; /* folds the fragments that are not gathered */

    /* Runs on any thread. An ERROR_INPUT is at a position of the part, and its message goes on from
     * "position N". */
    bool (*consume)(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                    struct error *error);

    /* If this is set, `consume` gets each batch as the source has it; else as plain rows. */
    bool takes_any_layout;

    size_t task_size;   /* the most bytes of input for a task; 0 for the usual */
    size_t stored_size; /* the bytes a position that `consume` stores in arrays, past the sink */

    /* Takes what `consume` wrote to the sink, in order, if the pass has no destination. */
    bool (*receive)(void *context, struct view bytes, struct error *error);

    edge_writer *opening, *closing;
    enum opening_kind opening_kind;
    bool has_uneven_rows; /* a position may give many rows or none */
};

/* The usual consumers follow. Each keeps the pointers that it is given. */
struct evaluation {
    const struct game *game;
    /* Takes the answers, on any thread. If it is null, they are only counted. */
    bool (*take)(void *context, const struct game *game, const struct evaluated *evaluated, struct sink *sink,
                 struct totals *totals, struct error *error);
    void *context;
    struct question question;
};

/* For a `take` that reads plain rows and their outcomes. */
struct consumer evaluating_consumer(struct evaluation *evaluation);

/* Each sets an evaluation up: to only count the answers, to write those counts, or to write the report. */
struct consumer counting_consumer(struct evaluation *evaluation, const struct game *game,
                                  const struct report_options *options);
struct consumer summing_consumer(struct evaluation *evaluation, const struct game *game,
                                 struct report *report);
struct consumer reporting_consumer(struct evaluation *evaluation, const struct game *game,
                                   struct report *report);

struct consumer writing_consumer(struct position_writer *writer);

struct destination_options {
    const char *path; /* null for standard output */
    bool is_binary;
    enum compression compression;
    int level;
    struct unfinished_file *unfinished;
    bool has_blocks; /* each task ends a block of the format, so the size of tasks shows in the bytes */
};

/* What another thread may watch and do while a pass runs. */
struct control {
    atomic_bool stop;
    _Atomic uint64_t positions;
    _Atomic double share;             /* of the source that is done; negative if unknown */
    _Atomic(const char *) input_name; /* of the file that is being read, for a handler of SIGBUS */
};

struct shard {
    uint64_t number, count; /* from 1; a count of 0 means no sharding */
};

/* How long one stage of one task took. */
struct stage_time {
    uint64_t task; /* from 0 */
    size_t stage;
    bool is_ordered;
    bool is_probe;          /* no other task could begin until this one had ended */
    double start;           /* by seconds_now() */
    double seconds;         /* of work, without any wait for the turn to write */
    double seconds_in_turn; /* the last of those seconds, in which the task had taken that turn early */
};

struct pass_result {
    struct totals totals;
    const char *format; /* of the inputs, or "several"; null for none */
    uint64_t files;
    unsigned compressions;      /* the set of those that the files had, none included */
    bool has_table, uses_width; /* some file is of such a format */
    struct skipped skipped;
    uint64_t bytes_read, plain_bytes, bytes_written;
    double seconds;
    double serial_share; /* of the work that only one thread at a time could do */
    unsigned threads;
};

/* Zero is the default for every option. */
struct pass {
    const struct kernel *kernel;
    struct consumer consumer;
    const struct destination_options *destination;
    unsigned threads;
    struct shard shard;
    struct side side;          /* of the shard's positions, only those on this side are consumed */
    struct move_supply *moves; /* null unless the positions have moves from another source */
    struct control *control;

    /* Tests make these tiny, so that a small input has many tasks. */
    size_t task_size, output_cap, window;
    /* Gives benchmarks the time of each stage of each task, on any thread. */
    void (*on_stage)(const struct stage_time *time);

    struct pass_result result;
};
