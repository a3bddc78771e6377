#include "judge/stress.h"

#include <stdio.h>

#include "cli/failure_report.h"
#include "cli/settings.h"
#include "cli/signals.h"
#include "judge/folder.h"

enum { FOUND = 1, CANNOT_RUN = 2 };

static bool read_allowance(const struct arguments *arguments, struct allowance *allowance,
                           struct error *error) {
    enum { LONGEST_TIME_LIMIT = 86400, LARGEST_MEMORY_LIMIT = 1 << 24 };
    *allowance = (struct allowance){.seconds = 2, .megabytes = 1024};
    const char *seconds = arguments->values[OPTION_TIME_LIMIT];
    char *end = NULL;
    if (seconds) allowance->seconds = strtod(seconds, &end);
    if (seconds && (*end || !(allowance->seconds > 0 && allowance->seconds <= LONGEST_TIME_LIMIT)))
        return fail_option(arguments, OPTION_TIME_LIMIT, "seconds, above 0 and up to a day", error);
    return read_count_option(arguments, OPTION_MEMORY_LIMIT, (struct range){1, LARGEST_MEMORY_LIMIT},
                             &allowance->megabytes, error);
}

static bool save_failure(const char *folder, const struct trial *trial, struct error *error) {
    struct unfinished_file *unfinished = &loose_ends.unfinished;
    return make_folder(folder, error) && save_file(folder, "fail.in", &trial->input, unfinished, error) &&
           save_file(folder, "fail.expected", &trial->expected, unfinished, error) &&
           save_file(folder, "fail.got", &trial->run.output, unfinished, error);
}

static bool report_findings(struct invocation *invocation, const struct stress *stress, struct error *error) {
    const char *folder = invocation->arguments.values[OPTION_SAVE];
    if (stress->failure.ruling == RULING_ACCEPTED) {
        printf("passed %" PRIu64 " test%s\n", stress->passed, plural(stress->passed));
        if (stress->passed)
            printf("slowest: %s, %.3f s\npeak memory: %.1f MB\n", stress->slowest_name.text,
                   stress->slowest_seconds, stress->peak_megabytes);
        return true;
    }
    invocation->status = FOUND;
    print_failure(invocation, stress);
    return !folder || save_failure(folder, &stress->failure, error);
}

static bool run(struct invocation *invocation, struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    struct problem problem;
    struct runner runner;
    struct allowance allowance;
    struct stress stress = {
        .problem = &problem, .runner = &runner, .folder = arguments->values[OPTION_TESTS], .runs = 200};
    if (!read_problem(invocation, &problem, error) || !read_allowance(arguments, &allowance, error) ||
        !read_count_option(arguments, OPTION_RUNS, (struct range){0, UINT64_MAX}, &stress.runs, error) ||
        !read_seed(arguments, &stress.seed, error) ||
        !runner_start(&runner, arguments->operands, allowance, error))
        return false;
    loose_ends.runner = &runner;
    bool is_done = stress_run(&stress, error);
    runner_close(&runner);
    loose_ends.runner = NULL;
    is_done = is_done && report_findings(invocation, &stress, error);
    stress_free(&stress);
    return is_done;
}

const struct command stress_command = {
    .name = "stress",
    .operands = " -- COMMAND...",
    .summary = "find, shrink and explain a solution's failure",
    .bit = STRESS,
    .run = run,
    .operand_counts = {1, UINT64_MAX},
    .usage_status = CANNOT_RUN,
    .failure_status = CANNOT_RUN,
    .details =
        "Runs COMMAND, with no shell, on the problem's suite and then on random tests. The first failure is "
        "shrunk within the limits and shown with its likely cause. Exit status: 0 none found, 1 found, 2 bad "
        "usage or COMMAND cannot start.",
    .examples =
        "  nimsum stress --problem luogu-p2197 -- ./solution\n"
        "  nimsum stress --game misere --size 1..1e18 --time-limit 1 --save found -- python3 solution.py\n",
};
