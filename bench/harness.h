/* The benchmark cases, their workloads and their checks, behind an interface that a runner in any language
 * can use. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Lists the cases, once. Neighbours share a workload, so running them in order makes each workload once. */
size_t harness_list_cases(void);
const char *harness_case_name(size_t index);

/* Makes the case's workload if need be, and checks its answers. Returns what is wrong, or null. */
const char *harness_prepare(size_t index);

struct harness_work {
    uint64_t bytes, positions; /* in one pass */
    unsigned threads;          /* that the runtime gave */
    const char *fault;         /* or null */
};

/* Runs the prepared case so many times over. */
struct harness_work harness_run(size_t index, uint64_t passes);

/* Calls back with each fact about the machine and the build. */
void harness_describe(void (*take)(const char *name, const char *value));
