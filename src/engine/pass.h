/* A pass is one run of the pipeline: from a source of positions, through a consumer, to a destination. */
#pragma once

#include "format/reader.h"
#include "io/compression.h"
#include "io/output.h"
#include "report/report.h"

/* Which positions are gathered whole, if they come in fragments, before a consumer sees them. */
enum holding { HOLD_NONE, HOLD_UNKNOWN_LENGTHS, HOLD_ALL };

/* A fold gives only the verdict and the sum, so any other need calls for whole positions. */
static inline enum holding holding_for(unsigned needs) {
    return needs & ~(unsigned)(NEEDS_WIN | NEEDS_SUM) ? HOLD_ALL : HOLD_NONE;
}

/* Writes what stands before or after the tasks' bytes in a destination. */
typedef bool edge_writer(void *context, const struct totals *totals, struct buffer *buffer,
                         struct error *error);

/* What a pass does with the positions: evaluate them, write them in another format, or hand them on. Zero is
 * the default for every member. */
struct consumer {
    void *context;
    enum holding holding;

    /* Takes plain rows, on any thread. An ERROR_INPUT is at a position of the part, and its message goes on
     * from "position N". */
    bool (*consume)(void *context, const struct part *part, struct sink *sink, struct error *error);

    /* In place of `consume`, a game may answer a question about the positions, in whatever layout they have.
     * It folds the fragments that are not gathered. If `take` is null, the answers are only counted. */
    const struct game *game;
    struct question question;
    bool (*take)(void *context, const struct evaluated *evaluated, struct error *error);

    size_t stored_size; /* the bytes a position that the consumer stores in arrays, past the sink */

    /* Takes what was written to the sink, in order, if the pass has no destination. */
    bool (*receive)(void *context, struct view bytes, struct error *error);

    edge_writer *opening, *closing;
    bool has_uneven_rows; /* a position may give many rows or none */
};

/* The usual consumers, which keep the pointers that they are given. They count the answers, write the
 * report, and write the positions. The first writes its counts if the pass has a destination. */
struct consumer counting_consumer(const struct game *game, struct report *report);
struct consumer reporting_consumer(const struct game *game, struct report *report);
struct consumer writing_consumer(struct position_writer *writer);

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

struct task;

/* Zero is the default for every option. */
struct pass {
    const struct kernel *kernel;
    struct consumer consumer;
    unsigned threads;
    struct shard shard;
    struct side side;          /* of the shard's positions, only those on this side are consumed */
    struct move_supply *moves; /* null unless the positions have moves from another source */
    struct control *control;

    /* The destination. A pass has none if the format is null. */
    const struct format *format;
    const char *path; /* null for standard output */
    enum compression compression;
    int level;
    struct unfinished_file *unfinished;

    /* Tests make these tiny, so that a small input has many tasks. */
    size_t task_size, output_cap, window;
    /* Gives benchmarks the seconds that a task worked in its stage, on any thread. The last of them were in
     * turn if the task took its turn to write early. */
    void (*on_stage)(const struct task *task, double start, double seconds, double seconds_in_turn);

    /* What the pass did. Of the statistics, it fills in the times, the threads and what the files were. */
    struct totals totals;
    nimsum_stats stats;
    uint64_t bytes_written;
    bool has_table, uses_width; /* some file is of such a format */
};

/* When the opening is written: a format that opens with a count must wait for it. */
enum opening_time { OPENING_FIRST, OPENING_MENDED_LAST, OPENING_BEFORE_SPOOL };

/* An output, with what its format puts before and after the tasks' bytes, and compression. */
struct destination {
    const struct pass *pass;
    uint64_t count; /* of positions, or UNKNOWN */
    struct output output;
    enum opening_time opening_time;
    int body; /* where the tasks' bytes go: the output or the spool */
    _Atomic uint64_t body_size, written_back;
    double closing_seconds; /* in which one thread copied the spool and waited for the disk */
    struct compressor compressor;
    struct buffer scratch;
    struct buffer held; /* see is_holding() */
};

/* Whether knowing the count of positions beforehand would spare the pass a temporary file. */
bool destination_gains_by_count(const struct pass *pass);

/* A destination that has opened must be closed. That finishes the output, with the totals of the pass, if all
 * went well, and else abandons it. */
bool destination_open(struct destination *destination, const struct pass *pass, uint64_t count,
                      struct error *error);
bool destination_close(struct destination *destination, bool is_good, struct error *error);

/* Called in order. Linux lets one thread at a time write to a file, so threads that wrote side by side would
 * only spin. If the bytes are compressed, `plain` is what they hold. */
bool destination_write(struct destination *destination, uint64_t first_length, struct view bytes,
                       const struct buffer *plain, struct error *error);

/* A file is synced at its end, which is quick if the disk has kept up. Any thread may call this, to hand the
 * disk what has been written since the last time, if that is enough to be worth it. */
void destination_start_writeback(struct destination *destination);
