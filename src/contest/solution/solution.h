/* Judging a solution: comparing its output with the answers, and running it on tests until one fails. */
#pragma once

#include "contest/suite.h"
#include "contest/test_files.h"

/* A token as it is put together, and the white space before it. */
struct token {
    struct buffer text;
    struct gap {
        uint64_t line_breaks;
        uint64_t hash; /* of the white space that counts: all of it, or what follows the last line break */
    } gap;
};

/* One output on its way through a test. */
struct checker {
    const struct problem *problem;
    struct byte_stream stream;     /* the output */
    const struct mistake *mistake; /* if not null, the output is held to this mistake's answers */
    struct replay replay;
    struct checker *other; /* a second output, for check_files(); or null */

    struct error fault; /* for check_files(): an ERROR_MISMATCH, or a failure to read the output */
    struct report report;
    struct sink sink;
    struct token wanted, found;
    struct buffer next, scratch; /* the position that the output says its move leads to; and the replay's */
};

/* Holds an output to the answers of a test's cases, or to those that a reference wrote, and closes its
 * stream. A wrong output fails with an ERROR_MISMATCH, whose `position` is the case, or else 0. */
bool check_test(struct checker *checker, const struct test *test, struct error *error);

/* Streams an input once against both outputs, and closes their streams. A wrong output gets a fault. */
bool check_files(struct files input, struct checker *first, uint64_t *cases, struct error *error);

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
    struct test failing;
    struct run failure; /* on that test; its ruling is RULING_ACCEPTED if there is none */
    bool is_shrunk;
    const char *cause; /* or null */

    struct case_maker maker;
    struct run attempt; /* on the maker's test */
    struct number_set folders_seen;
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

/* Runs the solution on the maker's test, and leaves the outcome in the attempt. */
bool attempt_test(struct stress *stress, struct error *error);
void keep_attempt_as_failure(struct stress *stress);

/* Replaces the failure with ever smaller ones of the same ruling, for a bounded time. */
bool shrink_failure(struct stress *stress, struct error *error);
/* Shrinks the failure, and sets its cause if a known one fits. Fails if the solution never really started. */
bool diagnose_failure(struct stress *stress, struct error *error);
