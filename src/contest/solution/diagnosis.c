/* Naming the cause of a failure. A few numbers fit many mistakes by chance, so each suspect must also
 * predict what the solution prints on further tests. */
#include <errno.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "contest/solution/solution.h"

enum { PROBES = 20, MOST_SUSPECTS = 32 };

/* The first two suspects need no model of a mistake. */
enum { LETTER_CASE, FIRST_CASE_ONLY };

struct suspect {
    const char *cause;
    const struct mistake *mistake;
    unsigned variant, misses;
};

/* Adds so many misses to each suspect that does not predict the trial's output. */
static bool weigh(const struct stress *stress, const struct trial *trial, unsigned weight,
                  struct suspect *suspects, size_t count, struct error *error) {
    struct problem problem = *stress->problem;
    for (size_t index = 0; index < count; index++) {
        problem.ignores_case = stress->problem->ignores_case || index == LETTER_CASE;
        struct test test = trial->test;
        if (index == FIRST_CASE_ONLY) test.count = smaller(test.count, 1);
        struct checker checker = {&problem, .stream.bytes = trial->run.output,
                                  .mistake = suspects[index].mistake,
                                  .replay.variant = suspects[index].variant};
        if (check_test(&checker, &test, error)) continue;
        /* A mistaken sum may lead to a move that cannot be printed, which is only a miss. */
        if (error->kind != ERROR_MISMATCH && error->kind != ERROR_INPUT) return false;
        suspects[index].misses += weight;
    }
    return true;
}

/* A few misses are allowed, since a model cannot follow a real program's every overflow. */
static const char *likeliest_cause(const struct suspect *suspects, size_t count) {
    const struct suspect *best = suspects;
    for (const struct suspect *suspect = suspects; suspect < suspects + count; suspect++)
        if (suspect->misses < best->misses) best = suspect;
    return best->misses <= PROBES / 5 ? best->cause : NULL;
}

static bool find_fitting_mistake(struct stress *stress, struct error *error) {
    struct suspect suspects[MOST_SUSPECTS] = {{.cause = "wrong letter case"},
                                              {.cause = "only the first case answered"}};
    size_t count = FIRST_CASE_ONLY + 1;
    const struct mistake *mistake;
    for (size_t index = 0; (mistake = mistake_at(stress->problem->game, index)); index++)
        for (unsigned variant = 0; mistake->cause && variant < mistake->variants && count < MOST_SUSPECTS;
             variant++)
            suspects[count++] = (struct suspect){mistake->cause, mistake, variant, 0};
    if (stress->problem->reference) count = LETTER_CASE + 1; /* the other suspects need the game's rules */
    if (!weigh(stress, &stress->failure, PROBES, suspects, count, error)) return false;
    for (uint64_t number = 0; number < PROBES && likeliest_cause(suspects, count); number++)
        if (!draw_random_test(&stress->maker, number, error) ||
            !attempt_test(stress, &stress->maker.test, error) ||
            !weigh(stress, &stress->attempt, 1, suspects, count, error))
            return false;
    stress->cause = likeliest_cause(suspects, count);
    return true;
}

static bool is_brief(const struct stress *stress, const struct trial *trial) {
    return trial->run.cpu_seconds < stress->solution->seconds / 4;
}

/* The numbers of a test, less those that count others. */
struct magnitude {
    uint64_t count, largest;
    uint128 sum;
};

static struct magnitude magnitude_of(const struct problem *problem, const struct test *test) {
    struct magnitude magnitude = {0};
    struct case_walk walk = {.layout = &problem->cases};
    for (size_t index = 0; index < test->count; index++)
        for (walk_begin_case(&walk); !walk_is_over(&walk); walk_past(&walk, test_case(test, index)))
            for (size_t at = 0; at < walk.wanted && !problem->bounds[walk.at].counts; at++) {
                uint64_t number = span_heap(test_case(test, index), walk.numbers + at);
                magnitude = (struct magnitude){magnitude.count + 1, larger(magnitude.largest, number),
                                               magnitude.sum + number};
            }
    return magnitude;
}

/* A search copes with the smallest tests, and is undone by a few large numbers. A failure with many numbers
 * may be mere slow reading. A C++ stream that meets too large a number reads no more, so the loops around it
 * may never end; unlike a search, that solution is quick once the heaps are just below 2^31. */
static bool diagnose_exhaustion(struct stress *stress, struct magnitude magnitude, struct error *error) {
    enum { MOST_SEARCHED_HEAPS = 200, FEWEST_SEARCHED_STONES = 10 };
    struct trial *probe = &stress->attempt;
    bool is_idle = stress->failure.run.ruling == RULING_TIME_LIMIT && is_brief(stress, &stress->failure);
    if (magnitude.count <= MOST_SEARCHED_HEAPS && magnitude.sum >= FEWEST_SEARCHED_STONES && !is_idle)
        stress->cause = "a search where a formula is needed";
    if (!is_plain(stress->problem) || magnitude.largest <= INT32_MAX ||
        stress->maker.limits.sizes.low > INT32_MAX)
        return true;
    if (!test_copy(&probe->test, &stress->failure.test, error)) return false;
    uint64_t *numbers = ITEMS(uint64_t, probe->test.numbers);
    for (size_t index = 0; index < numbers_in(&probe->test.numbers).length; index++)
        numbers[index] = smaller(numbers[index], INT32_MAX);
    if (!attempt_test(stress, &probe->test, error)) return false;
    if (probe->run.ruling == RULING_ACCEPTED && is_brief(stress, probe)) stress->cause = CAUSE_32_BITS;
    return true;
}

static bool find_cause(struct stress *stress, struct error *error) {
    const struct trial *failure = &stress->failure;
    if (failure->run.ruling == RULING_WRONG_ANSWER && !find_fitting_mistake(stress, error)) return false;
    /* The size of a failure is a hint only about a solution that gets smaller tests right. */
    struct magnitude magnitude = magnitude_of(stress->problem, &failure->test);
    if (stress->cause || stress->passed == 0 || magnitude.largest <= stress->maker.limits.sizes.low ||
        !layout_has_heaps(&stress->problem->cases))
        return true;
    if (failure->run.ruling == RULING_TIME_LIMIT || failure->run.ruling == RULING_MEMORY_LIMIT)
        return diagnose_exhaustion(stress, magnitude, error);
    const struct mistake *mistake;
    struct draft *last = &stress->maker.draft;
    if (!draft_read(last, test_case(&failure->test, failure->test.count - 1), error)) return false;
    for (size_t index = 0; !stress->cause && (mistake = mistake_at(stress->problem->game, index)); index++)
        if (mistake->is_hinted_by && mistake->is_hinted_by(numbers_in(&last->heaps), magnitude.largest))
            stress->cause = mistake->cause;
    return true;
}

/* The causes below lie around the solution, and not in its reasoning. */
static bool is_small_file(const char *path) {
    enum { LARGEST_SEARCHED_FILE = 16 << 20 };
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LARGEST_SEARCHED_FILE;
}

/* The script, where an interpreter is given one; else the program. Null if neither is at hand. */
static const char *solution_file(const char *const *command) {
    for (const char *const *word = command + 1; *word; word++)
        if (is_small_file(*word)) return *word;
    return strchr(command[0], '/') && is_small_file(command[0]) ? command[0] : NULL;
}

static bool holds(const struct buffer *bytes, const char *text) {
    return bytes->size && memmem(bytes->bytes, bytes->size, text, strlen(text));
}

/* Whether the solution prints the same with no input at all, as it would if it read a file of its own. */
static bool ignores_input(struct stress *stress) {
    const struct buffer *output = &stress->failure.run.output;
    struct run *run = &stress->attempt.run;
    return output->size == 0 ||
           (program_run(stress->solution, &(struct buffer){0}, output->size + 1, run, &(struct error){0}) &&
            same_bytes(&run->output, output));
}

/* A compiled program's file names each function that it takes from the C library. A sanitizer's runtime also
 * names every function that it watches. */
static void find_slip(struct stress *stress) {
    const char *path = solution_file(stress->solution->command);
    bool is_silent = stress->failure.run.output.size == 0;
    struct buffer bytes = {0};
    if (!path || (stress->passed && !(is_silent && stress->failure.run.ruling == RULING_WRONG_ANSWER)))
        return;
    load_file(path, READ_RAW, &bytes, &(struct error){0});
    if (start_of_file(path).has_crlf)
        stress->cause = "the script has CRLF line ends; save it with LF";
    else if (holds(&bytes, "freopen") && !holds(&bytes, "interceptor_freopen") && ignores_input(stress))
        stress->cause =
            "it calls freopen, and so uses files in place of standard input and output; remove that, "
            "or compile with -DONLINE_JUDGE if that guards it";
    else if (holds(&bytes, "OUTPUT_PATH") && !stress->solution->has_output_path && is_silent)
        stress->cause = "it writes to $OUTPUT_PATH, as on HackerRank; add --output-path";
    buffer_free(&bytes);
}

/* Sets the cause if the solution fails only on the way that a test from a folder is laid out. */
static bool blame_spacing(struct stress *stress, struct error *error) {
    const struct trial *failure = &stress->failure, *clean = &stress->attempt;
    if (!attempt_test(stress, &failure->test, error)) return false;
    if (clean->run.ruling == RULING_ACCEPTED && !same_bytes(&clean->test.input, &failure->test.input))
        stress->cause = holds(&failure->test.input, "\r")
                            ? "the test has CRs (CRLF line ends); it passes the same cases with LF alone"
                            : "the test's layout, which nimsum validate explains; it passes the same cases "
                              "laid out as usual";
    return true;
}

bool diagnose_failure(struct stress *stress, struct error *error) {
    enum { COMMAND_NOT_FOUND = 127 }; /* the status of env, when a CR has spoilt its interpreter's name */
    const char *program = stress->solution->command[0];
    int status = stress->failure.run.status;
    if (stress->passed == 0 && WIFEXITED(status) && WEXITSTATUS(status) == COMMAND_NOT_FOUND &&
        start_of_file(program).has_crlf)
        return fail_to_start(program, ENOENT, error);
    if (stress->folder && !blame_spacing(stress, error)) return false;
    /* The failure stands, even if the reference cannot answer the further tests. */
    if (!stress->cause &&
        (!shrink_failure(stress, error) || (!find_cause(stress, error) && error->kind != ERROR_REFERENCE)))
        return false;
    if (!stress->cause) find_slip(stress);
    return true;
}
