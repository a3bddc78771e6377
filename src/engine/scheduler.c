#include "engine/scheduler.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#include "engine/team.h"

enum slot_state { FREE, RUNNING, PARKED, READY };
enum { NOBODY = -1 };

/* A task's place in the scheduler. While the slot is RUNNING, only the thread that runs it uses `stage`. */
struct slot {
    enum slot_state state;
    uint64_t sequence;
    size_t stage;
    int owner; /* the thread whose cache holds the task's data */
    /* This column of the slots is a table of its own: slots[n % window].by_sequence is the slot of task n. */
    struct slot *by_sequence;
};

/* The lock guards the whole scheduler, but a task that meets no other goes from stage to stage by the atomic
 * members alone. Whoever must wait for a turn first counts itself in `waiting` and then looks at the turn
 * again; whoever ends a turn first passes it on and then looks at `waiting`. So at least one of the two sees
 * the other. */
struct scheduler {
    struct schedule *schedule;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic uint64_t turns[MOST_STAGES]; /* the task that each ordered stage takes next */
    atomic_size_t waiting[MOST_STAGES];  /* tasks that are parked before each, or await it */
    _Atomic uint64_t end;                /* one past the last task */
    struct slot *last;
    bool is_beginning_task;
    size_t busy_slots, ready_slots, awaiting;
    unsigned workers;
    struct slot slots[];
};

static struct task *task_of(const struct scheduler *scheduler, const struct slot *slot) {
    const struct schedule *schedule = scheduler->schedule;
    return (void *)((char *)schedule->tasks + (size_t)(slot - scheduler->slots) * schedule->task_size);
}

static struct slot *slot_of(const struct schedule *schedule, const struct task *task) {
    size_t offset = (size_t)((const char *)task - (const char *)schedule->tasks);
    return &schedule->running->slots[offset / schedule->task_size];
}

static enum stage_order order_of(const struct scheduler *scheduler, size_t stage) {
    return scheduler->schedule->stages[stage].order;
}

static bool is_finished(const struct scheduler *scheduler) {
    return scheduler->turns[0] >= scheduler->end && scheduler->busy_slots == 0;
}

static void wake(struct scheduler *scheduler) {
    if (scheduler->awaiting || is_finished(scheduler))
        pthread_cond_broadcast(&scheduler->changed);
    else
        pthread_cond_signal(&scheduler->changed);
}

static void set_state(struct scheduler *scheduler, struct slot *slot, enum slot_state state) {
    if (slot->state == PARKED) scheduler->waiting[slot->stage]--;
    if (state == PARKED) scheduler->waiting[slot->stage]++;
    scheduler->ready_slots += (size_t)((state == READY) - (slot->state == READY));
    slot->state = state;
}

static void free_slot(struct scheduler *scheduler, struct slot *slot) {
    set_state(scheduler, slot, FREE);
    scheduler->busy_slots--;
    wake(scheduler);
}

static void end_with(struct scheduler *scheduler, struct slot *last) {
    struct schedule *schedule = scheduler->schedule;
    scheduler->end = last->sequence + 1;
    scheduler->last = last;
    for (struct slot *slot = scheduler->slots; slot < scheduler->slots + schedule->window; slot++)
        if (slot->state == PARKED && slot->sequence >= scheduler->end) free_slot(scheduler, slot);
    if (schedule->on_last_task) schedule->on_last_task(schedule->context);
    wake(scheduler);
}

/* Called without the lock. */
static void run_stage(struct scheduler *scheduler, struct slot *slot) {
    if (!scheduler->schedule->run(task_of(scheduler, slot), slot->stage)) {
        pthread_mutex_lock(&scheduler->lock);
        if (slot->sequence < scheduler->end) end_with(scheduler, slot);
        pthread_mutex_unlock(&scheduler->lock);
    }
    if (order_of(scheduler, slot->stage) != IN_PARALLEL) scheduler->turns[slot->stage]++;
    slot->stage++;
}

static void run_one_stage(struct scheduler *scheduler, struct slot *slot) {
    set_state(scheduler, slot, RUNNING);
    pthread_mutex_unlock(&scheduler->lock);
    run_stage(scheduler, slot);
    pthread_mutex_lock(&scheduler->lock);
}

static void run_parked_tasks(struct scheduler *scheduler, size_t stage) {
    if (scheduler->awaiting) wake(scheduler);
    for (;;) {
        uint64_t turn = scheduler->turns[stage];
        struct slot *next = scheduler->slots[turn % scheduler->schedule->window].by_sequence;
        if (!next || next->state != PARKED || next->sequence != turn || next->stage != stage) return;
        if (order_of(scheduler, stage) != IN_ORDER_WAITING) run_one_stage(scheduler, next);
        set_state(scheduler, next, READY);
        wake(scheduler);
    }
}

static bool has_turn(const struct scheduler *scheduler, const struct slot *slot) {
    return order_of(scheduler, slot->stage) == IN_PARALLEL || scheduler->turns[slot->stage] == slot->sequence;
}

static bool has_stages_left(const struct scheduler *scheduler, const struct slot *slot) {
    return slot->stage < scheduler->schedule->stage_count && slot->sequence < scheduler->end;
}

/* Called without the lock. `end` is read after the turn, since a last task sets `end` before it passes the
 * turn on. */
static void run_stages_in_turn(struct scheduler *scheduler, struct slot *slot) {
    while (slot->stage < scheduler->schedule->stage_count && has_turn(scheduler, slot) &&
           slot->sequence < scheduler->end) {
        size_t stage = slot->stage;
        run_stage(scheduler, slot);
        if (scheduler->waiting[stage] == 0) continue;
        pthread_mutex_lock(&scheduler->lock);
        run_parked_tasks(scheduler, stage);
        pthread_mutex_unlock(&scheduler->lock);
    }
}

/* Takes a task as far as it can go for now. */
static void advance(struct scheduler *scheduler, struct slot *slot, int thread) {
    slot->owner = thread;
    while (has_stages_left(scheduler, slot)) {
        set_state(scheduler, slot, PARKED);
        if (!has_turn(scheduler, slot)) return;
        set_state(scheduler, slot, RUNNING);
        pthread_mutex_unlock(&scheduler->lock);
        run_stages_in_turn(scheduler, slot);
        pthread_mutex_lock(&scheduler->lock);
    }
    free_slot(scheduler, slot);
}

static bool can_begin_task(const struct scheduler *scheduler) {
    return !scheduler->is_beginning_task && scheduler->turns[0] < scheduler->end &&
           scheduler->busy_slots < scheduler->schedule->window;
}

static struct slot *run_first_stage(struct scheduler *scheduler, int thread) {
    assert(scheduler->schedule->window > 0);
    struct slot *chosen = scheduler->slots;
    for (struct slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->schedule->window; slot++)
        if (slot->state == FREE &&
            (chosen->state != FREE || (chosen->owner != thread && slot->owner == thread)))
            chosen = slot;
    chosen->sequence = scheduler->turns[0];
    chosen->stage = 0;
    scheduler->slots[chosen->sequence % scheduler->schedule->window].by_sequence = chosen;
    scheduler->busy_slots++;
    scheduler->is_beginning_task = true;
    run_one_stage(scheduler, chosen);
    scheduler->is_beginning_task = false;
    wake(scheduler);
    return chosen;
}

/* A slow first stage stays with one thread, whose cache holds the stage's state. That thread leaves the tasks
 * that it begins to the others. */
static void begin_tasks(struct scheduler *scheduler, int thread) {
    const struct schedule *schedule = scheduler->schedule;
    struct slot *slot = run_first_stage(scheduler, thread);
    while (scheduler->workers > 1 && can_begin_task(scheduler) && schedule->is_first_stage_slow &&
           schedule->is_first_stage_slow(schedule->context)) {
        set_state(scheduler, slot, READY);
        slot->owner = NOBODY;
        slot = run_first_stage(scheduler, thread);
    }
    advance(scheduler, slot, thread);
}

/* The oldest ready task before `end`; if `thread` is not NOBODY, among those that no other thread has begun.
 */
static struct slot *find_ready(struct scheduler *scheduler, int thread, uint64_t end) {
    struct slot *oldest = NULL;
    if (scheduler->ready_slots == 0) return NULL;
    for (struct slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->schedule->window;
         slot++) {
        if (slot->state != READY || slot->sequence >= end ||
            (thread != NOBODY && slot->owner != thread && slot->owner != NOBODY))
            continue;
        oldest = slot;
        end = slot->sequence;
    }
    return oldest;
}

static void work(void *context) {
    struct scheduler *scheduler = context;
    pthread_mutex_lock(&scheduler->lock);
    int thread = (int)scheduler->workers++;
    while (!is_finished(scheduler)) {
        struct slot *slot = find_ready(scheduler, can_begin_task(scheduler) ? thread : NOBODY, UINT64_MAX);
        if (slot)
            advance(scheduler, slot, thread);
        else if (can_begin_task(scheduler))
            begin_tasks(scheduler, thread);
        else
            pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    }
    pthread_mutex_unlock(&scheduler->lock);
}

struct task *schedule_run(struct schedule *schedule) {
    struct scheduler *scheduler = schedule->running =
        calloc(1, sizeof *scheduler + schedule->window * sizeof(struct slot));
    if (!scheduler) return NULL;
    scheduler->schedule = schedule;
    scheduler->end = UINT64_MAX;
    pthread_mutex_init(&scheduler->lock, NULL);
    pthread_cond_init(&scheduler->changed, NULL);

    run_team(schedule->threads, work, scheduler);

    pthread_mutex_lock(&scheduler->lock);
    schedule->threads_used = (unsigned)larger(schedule->threads_used, scheduler->workers);
    struct task *last = task_of(scheduler, scheduler->last);
    pthread_mutex_unlock(&scheduler->lock);
    pthread_cond_destroy(&scheduler->changed);
    pthread_mutex_destroy(&scheduler->lock);
    free(scheduler);
    schedule->running = NULL;
    return last;
}

bool schedule_has_dropped(const struct schedule *schedule, const struct task *task) {
    return schedule->running && slot_of(schedule, task)->sequence >= schedule->running->end;
}

bool schedule_await_turn(struct schedule *schedule, const struct task *task, size_t stage) {
    struct scheduler *scheduler = schedule->running;
    if (!scheduler) return true;
    struct slot *slot = slot_of(schedule, task);
    pthread_mutex_lock(&scheduler->lock);
    scheduler->awaiting++;
    scheduler->waiting[stage]++;
    while (scheduler->turns[stage] != slot->sequence && slot->sequence < scheduler->end) {
        /* Every thread may be waiting here, so older tasks cannot be left to the others. */
        struct slot *older = find_ready(scheduler, NOBODY, slot->sequence);
        if (older)
            advance(scheduler, older, slot->owner);
        else
            pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    }
    scheduler->waiting[stage]--;
    scheduler->awaiting--;
    bool has_turn = slot->sequence < scheduler->end;
    pthread_mutex_unlock(&scheduler->lock);
    return has_turn;
}
