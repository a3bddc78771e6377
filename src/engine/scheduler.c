/* Runs a pipeline's tasks through its stages on a team of threads.
 *
 * A thread does not wait for a task's turn at an ordered stage. It parks the task, and whoever ends the turn
 * before runs that stage for it, and leaves it ready for any thread. Only await_next_turn() waits. */
#include "engine/pipeline.h"
#include "engine/team.h"

enum { NOBODY = -1, LARGEST_WINDOW = 2 * MOST_THREADS + 2 };

/* The lock guards the scheduler, and all of a task that is not running. But a task that meets no other goes
 * from stage to stage by the atomic members alone. Whoever must wait for a turn first counts itself in
 * `waiting` and then looks at the turn again; whoever ends a turn first passes it on and then looks at
 * `waiting`. So at least one of the two sees the other. */
struct scheduler {
    struct pipeline *pipeline;
    struct task *tasks, *tasks_end;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic uint64_t turns[MOST_STAGES]; /* the task that each ordered stage takes next */
    atomic_size_t waiting[MOST_STAGES];  /* tasks that are parked before each, or await it */
    _Atomic uint64_t end;                /* one past the last task */
    struct task *last;
    bool is_beginning_task;
    size_t busy_tasks, ready_tasks, awaiting;
    unsigned workers;
    struct task *by_number[LARGEST_WINDOW]; /* the numbers wrap around */
};

static enum stage_order order_of(const struct task *task) {
    return task->pipeline->stages[task->stage].order;
}

static bool is_finished(const struct scheduler *scheduler) {
    return scheduler->turns[0] >= scheduler->end && scheduler->busy_tasks == 0;
}

static void wake(struct scheduler *scheduler) {
    if (scheduler->awaiting || is_finished(scheduler))
        pthread_cond_broadcast(&scheduler->changed);
    else
        pthread_cond_signal(&scheduler->changed);
}

static void set_state(struct scheduler *scheduler, struct task *task, enum task_state state) {
    if (task->state == TASK_PARKED) scheduler->waiting[task->stage]--;
    if (state == TASK_PARKED) scheduler->waiting[task->stage]++;
    scheduler->ready_tasks += (size_t)((state == TASK_READY) - (task->state == TASK_READY));
    scheduler->busy_tasks += (size_t)((task->state == TASK_FREE) - (state == TASK_FREE));
    task->state = state;
    if (state == TASK_FREE) wake(scheduler);
}

static void end_with(struct scheduler *scheduler, struct task *last) {
    scheduler->end = last->number + 1;
    scheduler->last = last;
    scheduler->pipeline->is_ending = true;
    for (struct task *task = scheduler->tasks; task < scheduler->tasks_end; task++)
        if (task->state == TASK_PARKED && task->number > last->number) set_state(scheduler, task, TASK_FREE);
    wake(scheduler);
}

/* Called without the lock. */
static void pass_stage(struct scheduler *scheduler, struct task *task) {
    if (!run_stage(task)) {
        pthread_mutex_lock(&scheduler->lock);
        if (task->number < scheduler->end) end_with(scheduler, task);
        pthread_mutex_unlock(&scheduler->lock);
    }
    if (order_of(task) != IN_PARALLEL) scheduler->turns[task->stage]++;
    task->stage++;
}

/* Takes one of the steps that are called without the lock. */
static void run_unlocked(struct scheduler *scheduler, struct task *task,
                         void (*step)(struct scheduler *scheduler, struct task *task)) {
    set_state(scheduler, task, TASK_RUNNING);
    pthread_mutex_unlock(&scheduler->lock);
    step(scheduler, task);
    pthread_mutex_lock(&scheduler->lock);
}

static void run_parked_tasks(struct scheduler *scheduler, size_t stage) {
    if (scheduler->awaiting) wake(scheduler);
    for (;;) {
        uint64_t turn = scheduler->turns[stage];
        struct task *next = scheduler->by_number[turn % LARGEST_WINDOW];
        if (!next || next->state != TASK_PARKED || next->number != turn || next->stage != stage) return;
        if (order_of(next) != IN_ORDER_WAITING) run_unlocked(scheduler, next, pass_stage);
        set_state(scheduler, next, TASK_READY);
        wake(scheduler);
    }
}

static bool has_turn(const struct scheduler *scheduler, const struct task *task) {
    return order_of(task) == IN_PARALLEL || scheduler->turns[task->stage] == task->number;
}

/* Called without the lock. `end` is read after the turn, since a last task sets it before passing that on. */
static void pass_stages_in_turn(struct scheduler *scheduler, struct task *task) {
    while (task->stage < task->pipeline->stage_count && has_turn(scheduler, task) && !task_is_dropped(task)) {
        size_t stage = task->stage;
        pass_stage(scheduler, task);
        if (scheduler->waiting[stage] == 0) continue;
        pthread_mutex_lock(&scheduler->lock);
        run_parked_tasks(scheduler, stage);
        pthread_mutex_unlock(&scheduler->lock);
    }
}

/* Takes a task as far as it can go for now. */
static void advance(struct scheduler *scheduler, struct task *task, int thread) {
    task->owner = thread;
    while (task->stage < task->pipeline->stage_count && !task_is_dropped(task)) {
        set_state(scheduler, task, TASK_PARKED);
        if (!has_turn(scheduler, task)) return;
        run_unlocked(scheduler, task, pass_stages_in_turn);
    }
    set_state(scheduler, task, TASK_FREE);
}

static bool can_begin_task(const struct scheduler *scheduler) {
    return !scheduler->is_beginning_task && scheduler->turns[0] < scheduler->end &&
           scheduler->busy_tasks < scheduler->pipeline->window;
}

/* Runs the first stage of a free task, and if it can of one that this thread has used before. */
static struct task *run_first_stage(struct scheduler *scheduler, int thread) {
    struct task *chosen = scheduler->tasks;
    for (struct task *task = scheduler->tasks; task < scheduler->tasks_end; task++)
        if (task->state == TASK_FREE &&
            (chosen->state != TASK_FREE || (chosen->owner != thread && task->owner == thread)))
            chosen = task;
    chosen->stage = 0;
    scheduler->by_number[scheduler->turns[0] % LARGEST_WINDOW] = chosen;
    scheduler->is_beginning_task = true;
    run_unlocked(scheduler, chosen, pass_stage);
    scheduler->is_beginning_task = false;
    wake(scheduler);
    return chosen;
}

/* A slow first stage stays with one thread, whose cache holds the stage's state. That thread leaves the tasks
 * that it begins to the others. */
static struct task *begin_tasks(struct scheduler *scheduler, int thread) {
    for (;;) {
        struct task *task = run_first_stage(scheduler, thread);
        if (!task->is_slow_to_begin || scheduler->workers == 1 || !can_begin_task(scheduler)) return task;
        set_state(scheduler, task, TASK_READY);
        task->owner = NOBODY;
    }
}

/* The oldest ready task before `end`. Unless `thread` is NOBODY, other threads' tasks are passed over. */
static struct task *find_ready(struct scheduler *scheduler, int thread, uint64_t end) {
    struct task *oldest = NULL;
    for (struct task *task = scheduler->tasks; scheduler->ready_tasks && task < scheduler->tasks_end;
         task++) {
        bool is_taken = thread != NOBODY && task->owner != thread && task->owner != NOBODY;
        if (task->state != TASK_READY || task->number >= end || is_taken) continue;
        oldest = task;
        end = task->number;
    }
    return oldest;
}

static void take_work(void *context) {
    struct scheduler *scheduler = context;
    pthread_mutex_lock(&scheduler->lock);
    int thread = (int)scheduler->workers++;
    while (!is_finished(scheduler)) {
        struct task *task = find_ready(scheduler, can_begin_task(scheduler) ? thread : NOBODY, UINT64_MAX);
        if (!task && can_begin_task(scheduler)) task = begin_tasks(scheduler, thread);
        if (task)
            advance(scheduler, task, thread);
        else
            pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    }
    pthread_mutex_unlock(&scheduler->lock);
}

struct task *schedule_tasks(struct pipeline *pipeline) {
    struct scheduler scheduler = {pipeline,
                                  pipeline->tasks,
                                  pipeline->tasks + pipeline->window,
                                  PTHREAD_MUTEX_INITIALIZER,
                                  PTHREAD_COND_INITIALIZER,
                                  .end = UINT64_MAX};
    for (size_t stage = 0; stage < pipeline->stage_count; stage++)
        scheduler.turns[stage] = pipeline->tasks_begun;
    pipeline->scheduler = &scheduler;
    run_team(pipeline->team_size, take_work, &scheduler);

    /* A race detector sees this lock, but not OpenMP's wait for its threads. */
    pthread_mutex_lock(&scheduler.lock);
    pipeline->scheduler = NULL;
    pipeline->is_ending = false;
    pipeline->pass->stats.threads = larger(pipeline->pass->stats.threads, scheduler.workers);
    pthread_mutex_unlock(&scheduler.lock);
    return scheduler.last;
}

bool task_is_dropped(const struct task *task) {
    return task->pipeline->scheduler && task->number >= task->pipeline->scheduler->end;
}

bool await_next_turn(struct task *task) {
    struct scheduler *scheduler = task->pipeline->scheduler;
    if (!scheduler) return true;
    size_t stage = task->stage + 1;
    pthread_mutex_lock(&scheduler->lock);
    scheduler->awaiting++;
    scheduler->waiting[stage]++;
    while (scheduler->turns[stage] != task->number && !task_is_dropped(task)) {
        /* Every thread may be waiting here, so older tasks cannot be left to the others. */
        struct task *older = find_ready(scheduler, NOBODY, task->number);
        if (older)
            advance(scheduler, older, task->owner);
        else
            pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    }
    scheduler->waiting[stage]--;
    scheduler->awaiting--;
    pthread_mutex_unlock(&scheduler->lock);
    return !task_is_dropped(task);
}
