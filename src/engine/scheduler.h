/* Runs tasks through a table of stages on a team of threads.
 *
 * An ordered stage takes one task at a time, in the order in which they began; a parallel one takes any
 * number. No thread waits for its turn: it parks the task, and whoever ends the turn before runs that stage
 * for it. */
#pragma once

#include "base/error.h"

struct stage {
    bool is_ordered; /* the first stage always is */
    /* Returns false to make this task the last. It still passes the later stages; tasks after it are dropped.
     */
    bool (*run)(void *task);
};

enum { MOST_STAGES = 16 };

struct schedule {
    struct stage stages[MOST_STAGES];
    size_t stage_count;
    void *tasks; /* `window` of them, `task_size` bytes apart, each used again and again */
    size_t task_size, window;
    bool has_many_tasks; /* else the first runs before any thread is started, in case it is the only one */
    unsigned threads;

    /* Either may be null. The first says that the first stage is the bottleneck, and is called while it is
     * idle. */
    bool (*is_first_stage_slow)(void *context);
    void (*on_last_task)(void *context);
    void *context;

    struct scheduler *running; /* set while it runs */

    /* These grow with each run. */
    double ordered_seconds, busy_seconds;
    unsigned threads_used;
};

/* Returns the last task, or null if memory ran out. A run of one task starts no thread. */
void *schedule_run(struct schedule *schedule);

/* Called from within a task: waits until it is next for a later, ordered stage. False if it was dropped
 * instead. */
bool schedule_await_turn(struct schedule *schedule, const void *task, size_t stage);
