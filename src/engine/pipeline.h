/* The one pipeline. It sends tasks, each about 1 MiB of a pass's work, through a table of stages. A source
 * supplies the first stages, which end in numbered parts. The rest are shared:
 *
 *   fold fragments    parallel
 *   merge them        ordered
 *   attach moves      either     if moves come from another source
 *   mark, number      both       if the pass keeps to one side of a split
 *   consume           parallel
 *   deliver           ordered    writes the output, or gives it to the consumer's `receive`
 *   finish            parallel */
#pragma once

#include "engine/pass.h"
#include "io/input.h"

enum stage_order {
    IN_PARALLEL,
    IN_ORDER, /* one task at a time, in the order in which the tasks began */
    /* The stage may wait for a pipe. A thread does not run it for a parked task, since the thread's own task
     * would be held up meanwhile. */
    IN_ORDER_WAITING,
};

struct stage {
    enum stage_order order; /* the first stage is always in order */
    /* Returns false to make this task the last. It passes the later stages, but later tasks are dropped. */
    bool (*run)(struct task *task);
};

enum { MOST_STAGES = 16 };

/* Which of a task's positions are on the pass's side of the split. */
struct sieve {
    struct buffer marks; /* a byte for each position of each part */
    size_t marks_done;
    uint64_t first_length;   /* of the first that is marked */
    uint64_t positions_done; /* that were marked before the next one, in any task */
    struct buffer rows;      /* the places of some marked positions in their part */
    struct buffer heaps;     /* copies of those positions */
};

enum task_state { TASK_FREE, TASK_RUNNING, TASK_PARKED, TASK_READY };

/* Tasks are used again and again, and keep their buffers. */
struct task {
    uint64_t number; /* from 0, in the order in which tasks begin */
    size_t stage;    /* which it is in, or comes to next */
    enum task_state state;
    int owner; /* the thread whose cache holds the task's data */

    struct pipeline *pipeline;
    void *source; /* the intake's */

    /* The source's stages set these. */
    bool is_slow_to_begin;       /* the first stage is the bottleneck */
    void *origin;                /* the file or the array that the task reads */
    struct input_bytes taken;    /* from a file */
    struct range used_up;        /* bytes of that file whose pages this task releases in the end */
    bool is_followed;            /* the task ends that file, and the next task starts the next file */
    struct position_range range; /* from any other source */
    struct chunk chunk;          /* has the parts, whatever the source */
    size_t input_size;           /* in the unit of the pipeline's `task_size` */
    double share;                /* of the source that is done after this task; negative if unknown */

    struct error error; /* the task's earliest fault; its parts end there */
    struct totals totals;
    struct buffer unpacked; /* some rows of a part that has another layout */
    struct sieve sieve;
    struct buffer moves; /* the given moves that were fetched for the parts */
    struct sink sink;
    size_t output_size; /* before compression */
    struct compressor compressor;

    double wait_start, turn_start; /* for the turn to write; the second is 0 unless this stage took it */
    double busy_seconds, serial_seconds; /* over all of its uses */
};

/* Moves that come from a source of their own, one for each position of the whole input. */
struct move_supply {
    struct stage attach; /* gives each of a task's parts its moves */
    /* Fails unless the supply has just so many moves. */
    bool (*check_count)(struct move_supply *supply, uint64_t positions, struct error *error);
};

/* How a source fills tasks. */
struct intake {
    void *source; /* the state that the source's stages share */
    const struct stage *stages;
    size_t stage_count;
    uint64_t size; /* a guess at the bytes of all tasks, which bounds the threads; or UNKNOWN */

    /* Lets go of a task's input once its output is delivered, in parallel. A dropped task skips this. May be
     * null. */
    bool (*finish)(struct task *task);
};

/* The tasks that have been delivered since the size of tasks was last set. */
struct sample {
    uint64_t input_size, output_size, positions;
};

struct pipeline {
    struct pass *pass;
    struct control *control, own_control; /* the second stands in where the pass has none */
    struct destination destination;
    const struct intake *intake;
    struct stage stages[MOST_STAGES];
    size_t stage_count;

    struct task *tasks;
    size_t window;               /* how many there are */
    unsigned team_size;          /* 0 until tasks run side by side */
    struct scheduler *scheduler; /* null while a task runs alone */
    atomic_bool is_ending;       /* some task is known to be the last, so no other need wait for input */

    /* The source gives each task about `task_size` bytes, which follows from how much the tasks before it
     * wrote. The first tasks are small probes that run alone. The size of tasks shows in compressed bytes, so
     * there it is learnt from the probes only, and does not depend on the threads or their timing. */
    atomic_size_t task_size;
    size_t largest_task_size;
    bool is_probing, is_sized, keeps_learning;
    struct sample sample;

    uint64_t first_index; /* of the source's first position */
    uint64_t positions;   /* in the whole source, or UNKNOWN */
    struct range wanted;  /* the first position of the pass's shard, and the first after it */

    bool is_timed;
    double start_time;

    /* Each of these members is used by only one ordered stage, and so needs no lock. */
    uint64_t tasks_begun;
    uint64_t next_index;
    struct part open; /* has the fold or the pieces of the position whose fragments are being merged */
    uint64_t first_length;
    uint64_t sifted, first_sifted_length;
};

/* A pipeline that has opened must be closed, and told whether all went well. Closing returns that, unless the
 * output cannot be finished. A pass with a shard needs the count of positions. */
bool pipeline_open(struct pipeline *pipeline, struct pass *pass, uint64_t first_index, uint64_t positions,
                   struct error *error);
bool pipeline_close(struct pipeline *pipeline, bool is_good, struct error *error);

/* Runs tasks until a stage returns false. A source may call this again for more. */
bool pipeline_run(struct pipeline *pipeline, const struct intake *intake, struct error *error);

/* A pass that consumes nothing, for a source that must be read once to be counted. */
static inline struct pass counting_pass(const struct pass *pass) {
    return (struct pass){.kernel = pass->kernel,
                         .threads = pass->threads,
                         .control = pass->control,
                         .task_size = pass->task_size};
}

static inline struct part *parts_of(const struct task *task) {
    return ITEMS(struct part, task->chunk.parts);
}

static inline size_t part_count(const struct task *task) {
    return ITEM_COUNT(struct part, task->chunk.parts);
}

/* Follows the source's stages, unless the last of those is ordered: that one must then call this. Returns
 * false once no more positions are wanted. */
bool number_parts(struct task *task);

/* Drops this part of the task and those after it, and returns false. */
bool drop_parts_from(struct task *task, struct part *part);

/* Makes the task's error the fault of one of its parts, and drops the parts from there on. Returns false. */
bool fail_part(struct task *task, struct part *part);

/* Whether an earlier task has turned out to be the last. A stage that waits should then give up. */
bool task_is_dropped(const struct task *task);

/* The rest is for this folder alone. */

/* Runs the stage that the task has come to. */
bool run_stage(struct task *task);

/* Runs tasks on the pipeline's team, and returns the last. */
struct task *schedule_tasks(struct pipeline *pipeline);

/* Waits until the task is next for the ordered stage after its own. Returns false if the task is dropped. */
bool await_next_turn(struct task *task);

/* Verifies a part's checksum, if the reader left that for later, and joins a held position's pieces. It is
 * called just before the part's use, since both bring the part into the cache. */
bool prepare_part(struct task *task, struct part *part);

/* Gives a part to the pass's consumer, in a layout that the consumer takes. */
bool hand_over(struct task *task, const struct part *part);

/* Gives a part of any layout to the step as plain rows, a slice at a time, so that they stay in the cache. */
bool for_plain_rows(struct task *task, const struct part *part,
                    bool (*step)(struct task *, const struct part *));

/* The stages of fragments.c, which put together a position that crosses tasks. */
bool fold_fragments(struct task *task);
bool merge_fragments(struct task *task);
void release_part(struct part *part); /* frees its fold and its pieces */

/* The stages of sifting.c, which keep to one side of a split. Only numbering is ordered. consume_marked()
 * then hands the marked ones among some plain rows to the pass's consumer. */
bool mark_parts(struct task *task);
bool number_marked(struct task *task);
bool consume_marked(struct task *task, const struct part *part);
