/* The command stress, and its report. */
#include <ctype.h>

#include "api/run.h"
#include "cli/command.h"
#include "contest/solution/solution.h"

enum { FOUND = 1, CANNOT_RUN = 2 };
enum { MOST_LINES = 20, WIDEST_LINE = 200, LONGEST_INLINE_INPUT = 400 };

/* A solution's output may hold anything, and must not drive the terminal. */
static void print_block(const char *title, const struct buffer *text) {
    printf("%s:%s\n", title, text->size ? "" : " (nothing)");
    size_t at = 0;
    for (size_t lines = 0, size; at < text->size && lines < MOST_LINES; lines++, at += size + 1) {
        const uint8_t *line = text->bytes + at, *end = memchr(line, '\n', text->size - at);
        size = end ? (size_t)(end - line) : text->size - at;
        fputs("  ", stdout);
        for (size_t index = 0; index < smaller(size - (size && line[size - 1] == '\r'), WIDEST_LINE); index++)
            printf(isprint(line[index]) || line[index] == '\t' ? "%c" : "\\x%02x", line[index]);
        puts(size > WIDEST_LINE ? " ..." : "");
    }
    if (at < text->size) printf("  ... (%zu bytes in all)\n", text->size);
}

/* Prints a blank and the word, quoted if the shell needs that. */
static void print_word(const char *word) {
    bool is_plain = *word;
    for (const char *byte = word; *byte; byte++)
        is_plain &= isalnum((uint8_t)*byte) || strchr("-_./:=,+@%", *byte);
    fputs(is_plain ? " " : " '", stdout);
    for (; *word; word++) printf(*word == '\'' ? "'\\'%c" : "%c", *word);
    fputs(is_plain ? "" : "'", stdout);
}

static void print_solution(const struct invocation *invocation) {
    for (const char **word = invocation->operands; *word; word++) print_word(*word);
}

static void print_how_to_see(const struct invocation *invocation, const struct buffer *input) {
    bool is_plain = input->size <= LONGEST_INLINE_INPUT;
    for (size_t at = 0; is_plain && at < input->size; at++)
        is_plain = is_digit(input->bytes[at]) || input->bytes[at] == ' ' || input->bytes[at] == '\n';
    if (is_plain) {
        fputs("to see it: printf '", stdout);
        for (size_t at = 0; at < input->size; at++)
            printf(input->bytes[at] == '\n' ? "\\n" : "%c", input->bytes[at]);
        fputs("' |", stdout);
        print_solution(invocation);
        putchar('\n');
    } else if (invocation->job->options.save) {
        fputs("to see it:", stdout);
        print_solution(invocation);
        fputs(" <", stdout);
        print_word(invocation->job->options.save);
        puts("/fail.in");
    }
}

static void print_how_to_repeat(const struct invocation *invocation, uint64_t seed) {
    fputs("to repeat:", stdout);
    print_word(invocation->words[0]);
    print_word("stress");
    for (enum option_id option = 0; option < OPTION_END; option++) {
        const struct texts *given = &invocation->job->given[option];
        for (size_t index = 0; option != OPTION_SEED && index < given->count; index++) {
            printf(" --%s", option_name(option));
            if (option_rows[option].shown.value) print_word(given->items[index]);
        }
    }
    printf(" --seed %" PRIu64 " --", seed);
    print_solution(invocation);
    putchar('\n');
}

/* A known problem's limits are for C++. Java alone takes more memory than many a statement allows, and its
 * usual way to read takes a second for 500,000 numbers. */
static void allow_for_runtime(const struct options *options, struct program *solution) {
    enum { RUNTIME_MEGABYTES = 256, RUNTIME_SLOWDOWN = 3 };
    if (options->origins[OPTION_TIME_LIMIT] == IMPLIED_BY_PROBLEM)
        solution->seconds *= (double)RUNTIME_SLOWDOWN;
    if (!was_typed(options, OPTION_MEMORY_LIMIT))
        solution->megabytes = larger(solution->megabytes, RUNTIME_MEGABYTES);
}

static void print_failure(const struct options *options, const struct stress *stress) {
    static const char *const rulings[] = {"accepted", "wrong answer", "time limit", "memory limit", "crash"};
    const struct run *run = &stress->failure;
    printf("%s on test %s%s: %s\n", rulings[run->ruling], stress->latest_name,
           stress->is_shrunk ? ", shrunk" : "", run->detail.message);
    print_block("input", &stress->failing.input);
    print_block("expected", &stress->failing.answers);
    print_block("got", &run->output);
    if (run->complaints.size) print_block("standard error", &run->complaints);
    if (stress->cause) printf("likely cause: %s\n", stress->cause);
    enum option_id limit = run->ruling == RULING_TIME_LIMIT ? OPTION_TIME_LIMIT : OPTION_MEMORY_LIMIT;
    if ((run->ruling == RULING_TIME_LIMIT || run->ruling == RULING_MEMORY_LIMIT) &&
        options->origins[limit] == IMPLIED_BY_PROBLEM)
        printf("the limit comes with the problem; --%s sets another\n", option_name(limit));
}

static bool report_findings(struct invocation *invocation, const struct stress *stress, struct error *error) {
    const struct options *options = &invocation->job->options;
    const struct program *solution = stress->solution;
    struct unfinished_file *unfinished = &invocation->job->unfinished;
    if (stress->failure.ruling == RULING_ACCEPTED)
        printf("passed %" PRIu64 " test%s\nslowest: %s, %.3f s\npeak memory: %.1f MB\n", stress->passed,
               plural(stress->passed), stress->slowest_name, stress->slowest_seconds, stress->peak_megabytes);
    else
        print_failure(options, stress);
    if (solution->megabytes > options->memory_limit || solution->seconds > options->time_limit)
        printf("allowed for Python or Java: %g s and %" PRIu64 " MB, where C++ has %g s and %" PRIu64 " MB\n",
               solution->seconds, solution->megabytes, options->time_limit, options->memory_limit);
    if (stress->failure.ruling == RULING_ACCEPTED) return true;
    invocation->status = FOUND;
    print_how_to_see(invocation, &stress->failing.input);
    print_how_to_repeat(invocation, stress->seed);
    return !options->save ||
           (save_file(options->save, "fail.in", &stress->failing.input, unfinished, error) &&
            save_file(options->save, "fail.expected", &stress->failing.answers, unfinished, error) &&
            save_file(options->save, "fail.got", &stress->failure.output, unfinished, error));
}

static bool run_stress(nimsum_job *job, void *context, struct error *error) {
    struct invocation *invocation = context;
    const struct options *options = &job->options;
    struct problem problem;
    struct program solution = {invocation->operands, options->output_path, options->time_limit,
                               .megabytes = options->memory_limit};
    struct stress stress = {&problem, &solution, options->tests, options->runs, .seed = options->seed.number};
    if (options->problem && runs_python_or_java(solution.command)) allow_for_runtime(options, &solution);
    bool is_done = read_problem(job, &problem, error) && open_reference(job, &problem, error) &&
                   supervisor_start(&solution, error);
    loose_ends.stop_children = supervisor_stop;
    is_done = is_done && stress_run(&stress, error) && report_findings(invocation, &stress, error);
    supervisor_stop();
    program_close(&solution);
    stress_free(&stress);
    return is_done;
}

static nimsum_status start_stress(struct invocation *invocation, nimsum_error *error) {
    invocation->job->tool = run_stress;
    return nimsum_job_run(invocation->job, NULL, invocation, error);
}

const struct command stress_command = {
    .name = "stress",
    .operands = " -- COMMAND...",
    .summary = "find, shrink and explain a solution's failure",
    .run = start_stress,
    .operand_counts = {1, SIZE_MAX},
    .takes_command_line = true,
    .failure_status = CANNOT_RUN,
    .details =
        "Runs COMMAND, with no shell, on the problem's suite and then on random tests. The first failure is "
        "shrunk within the limits and shown with its likely cause. Exit status: 0 none found, 1 found, 2 bad "
        "usage, or COMMAND cannot start, or the reference fails.",
    .examples =
        "  nimsum stress --problem luogu-p2197 -- ./solution\n"
        "  nimsum stress --heaps 1..5 --size 1..9 --reference ./brute -- ./solution\n"
        "  nimsum stress --game misere --size 1..1e18 --time-limit 1 --save found -- python3 solution.py\n",
};
