/* The benchmark cases, their workloads and their checks, behind an interface that a runner in any language
 * can use. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Which cases there are. An empty list is left to the machine. */
struct harness_plan {
    bool is_quick;
    const uint64_t *sizes, *threads; /* each in rising order */
    size_t size_count, thread_count;
};

/* Lists the cases, once, and returns how many there are. */
size_t harness_list_cases(const struct harness_plan *plan);
const char *harness_case_name(size_t index);

/* The first time, makes the case's workload and checks its answers. Returns what is wrong, or null. */
const char *harness_prepare(size_t index);

/* `toggle` is called on the caller's thread, to start the clock and then to stop it. */
struct harness_timer {
    void (*toggle)(void *context);
    void *context;
};

struct harness_work {
    uint64_t bytes, positions; /* in one iteration: some blocks on each thread, or a whole file */
    unsigned threads;          /* that the runtime gave */
    double clock;              /* cycles a second just after the work, or 0 */
    double ceiling;    /* bytes a second of only reading, if that was timed just after the work, or 0 */
    bool is_disturbed; /* a core had a neighbour just before or after the work; files are not watched */
    const char *fault; /* or null */
};

/* Warms up the prepared case, and times so many iterations of it. */
struct harness_work harness_run(size_t index, uint64_t iterations, struct harness_timer timer);

/* Calls back with each fact about the machine and the build. */
typedef void fact_taker(const char *name, const char *value);
void harness_describe(fact_taker *take);
