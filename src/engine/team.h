/* Threads of the library's own, with a stack that is large enough whatever the host's limits are. They leave
 * signals to the host's threads. A team of them is the only OpenMP in the product. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* A function that runs on a thread of its own. The two threads may use the lock and the condition too. */
struct call {
    void (*function)(void *context);
    void *context;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool has_ended;
};

/* False if no thread can start. Otherwise the call's thread must be joined. */
bool call_start(struct call *call, void (*function)(void *context), void *context);

/* With the lock held: waits for a change, but for no more than a twentieth of a second. */
void call_await_tick(struct call *call);

/* Runs the function on a new thread and waits for it, or returns false if no thread can start. If `tick` is
 * not null, the caller's thread calls it about twenty times a second meanwhile. */
bool call_on_new_thread(void (*function)(void *context), void *context, void (*tick)(void *context));

/* Calls the function on this thread if its stack has room for the library's work, and else on a new one. */
bool call_with_stack(void (*function)(void *context), void *context);

/* Calls `work` once on each of so many threads, or of as many as the system can start, but at least once. */
void run_team(unsigned threads, void (*work)(void *context), void *context);

/* The CPUs of the process's affinity mask. */
unsigned processor_count(void);

/* How many threads to use when nobody says: the least of that mask, OMP_NUM_THREADS and the cgroup quota. */
unsigned default_thread_count(void);

/* The CPUs that the tightest cgroup quota pays for, rounded up; UINT_MAX if there is none. OpenMP ignores
 * quotas. `membership` is a file like /proc/self/cgroup, and `root` a folder like /sys/fs/cgroup. */
unsigned quota_cpu_count(const char *membership, const char *root);

/* OMP_PROC_BIND pins the process before main(), and a program that it starts would inherit that. */
void undo_thread_binding(void);
