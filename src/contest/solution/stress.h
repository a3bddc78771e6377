/* Running a solution on test after test, until one fails. */
#pragma once

#include "contest/solution/checker.h"
#include "contest/suite.h"

/* One run of a solution on one test, and the ruling on it. A zeroed trial is valid. */
struct trial {
    struct test test;
    struct buffer input, expected;
    struct run run;
};

enum { TEST_NAME_SIZE = 256 };

struct stress {
    const struct problem *problem;
    struct program *solution;
    const char *folder; /* of tests to run in place of the suite, or null */
    uint64_t runs, seed;

    /* What it finds. The names are safe to print. */
    uint64_t passed;
    char latest_name[TEST_NAME_SIZE], slowest_name[TEST_NAME_SIZE];
    double slowest_seconds, peak_megabytes;
    struct trial failure; /* on the latest test; its ruling is RULING_ACCEPTED if there is none */
    bool is_shrunk;
    const char *cause; /* or null */

    struct case_maker maker;
    struct trial attempt;
};

/* Opens the solution's program, and forks its supervisor. Stopping returns once nothing of the solution is
 * left, and is safe in a signal handler. */
bool supervisor_start(struct program *solution, struct error *error);
void supervisor_stop(void);

/* Whether the command names Python or Java, or is a script that does. */
bool runs_python_or_java(const char *const *command);

/* A failure of the solution is a finding, and no error. Free the stress either way. */
bool stress_run(struct stress *stress, struct error *error);
void stress_free(struct stress *stress);

/* Runs the solution on the test, which may be the attempt's own, and leaves the outcome in the attempt. */
bool attempt_test(struct stress *stress, const struct test *test, struct error *error);
void keep_attempt_as_failure(struct stress *stress);

/* Replaces the failure with ever smaller ones of the same ruling, for a bounded time. */
bool shrink_failure(struct stress *stress, struct error *error);
/* Shrinks the failure, and sets its cause if a known one fits. Fails if the solution never really started. */
bool diagnose_failure(struct stress *stress, struct error *error);
