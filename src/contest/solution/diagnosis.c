/* Naming the cause of a failure. A few numbers fit many mistakes by chance, so each suspect must also
 * predict what the solution prints on further tests. */
#include <errno.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "contest/solution/solution.h"

/* A few misses are allowed, since a model cannot follow a real program's every overflow. */
enum { PROBES = 20, MOST_MISSES = PROBES / 5 };

/* These two suspects need no model. */
static const struct mistake letter_case = {.cause = "wrong letter case"},
                            first_case_only = {.cause = "only the first case answered"};

/* Adds so many misses to each suspect that does not predict the run's output. Sets the cause to that of the
 * suspect with the fewest misses, or to null if all have too many. */
static bool weigh(struct stress *stress, const struct test *given, const struct run *run, unsigned weight,
                  struct suspect *suspects, struct error *error) {
    struct problem problem = *stress->problem;
    const struct suspect *best = NULL;
    for (struct suspect *suspect = suspects; suspect->mistake; suspect++) {
        const struct mistake *mistake = suspect->mistake;
        bool needs_rules = mistake != &letter_case; /* which a reference keeps to itself */
        if (!mistake->cause || suspect->misses > MOST_MISSES || (needs_rules && problem.reference)) continue;
        problem.ignores_case = stress->problem->ignores_case || mistake == &letter_case;
        struct test test = *given;
        if (mistake == &first_case_only) test.count = smaller(test.count, 1);
        struct checker checker = {&problem, .stream.bytes = run->output,
                                  .mistake = mistake->distort ? mistake : NULL,
                                  .replay.variant = suspect->variant};
        bool fits = check_test(&checker, &test, error);
        /* A mistaken sum may lead to a move that cannot be printed, which is only a miss. */
        if (!fits && error->kind != ERROR_MISMATCH && error->kind != ERROR_INPUT) return false;
        if (!fits) suspect->misses += weight;
        if (suspect->misses < (best ? best->misses : MOST_MISSES + 1)) best = suspect;
    }
    stress->cause = best ? best->mistake->cause : NULL;
    return true;
}

static bool find_fitting_mistake(struct stress *stress, struct suspect *suspects, struct error *error) {
    bool is_good = weigh(stress, &stress->failing, &stress->failure, PROBES, suspects, error);
    for (uint64_t number = 0; is_good && number < PROBES && stress->cause; number++)
        is_good = draw_random_test(&stress->maker, number, error) && attempt_test(stress, error) &&
                  weigh(stress, &stress->maker.test, &stress->attempt, 1, suspects, error);
    if (!is_good) stress->cause = NULL;
    return is_good;
}

/* Runs the failing cases again as gen writes them, with no number above the largest. */
static bool attempt_again(struct stress *stress, uint64_t largest, struct error *error) {
    struct test *test = &stress->maker.test;
    test_clear(test);
    if (!test_extend(test, &stress->failing, 0, stress->failing.count, error)) return false;
    uint64_t *numbers = ITEMS(uint64_t, test->numbers);
    for (size_t index = 0; index < ITEM_COUNT(uint64_t, test->numbers); index++)
        numbers[index] = smaller(numbers[index], largest);
    return attempt_test(stress, error);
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
    double brief = stress->solution->seconds / 4;
    bool is_idle = stress->failure.ruling == RULING_TIME_LIMIT && stress->failure.cpu_seconds < brief;
    if (magnitude.count <= MOST_SEARCHED_HEAPS && magnitude.sum >= FEWEST_SEARCHED_STONES && !is_idle)
        stress->cause = "a search where a formula is needed";
    if (!is_plain(stress->problem) || magnitude.largest <= INT32_MAX ||
        stress->maker.limits.sizes.low > INT32_MAX)
        return true;
    if (!attempt_again(stress, INT32_MAX, error)) return false;
    if (stress->attempt.ruling == RULING_ACCEPTED && stress->attempt.cpu_seconds < brief)
        stress->cause = CAUSE_32_BITS;
    return true;
}

static bool find_cause(struct stress *stress, struct error *error) {
    enum ruling ruling = stress->failure.ruling;
    struct suspect suspects[MOST_SUSPECTS] = {{.mistake = &letter_case}, {.mistake = &first_case_only}};
    list_suspects(stress->problem->game, suspects, 2);
    if (ruling == RULING_WRONG_ANSWER && !find_fitting_mistake(stress, suspects, error)) return false;
    /* The size of a failure is a hint only about a solution that gets smaller tests right. */
    struct magnitude magnitude = magnitude_of(stress->problem, &stress->failing);
    if (stress->cause || stress->passed == 0 || magnitude.largest <= stress->maker.limits.sizes.low ||
        !layout_has_heaps(&stress->problem->cases))
        return true;
    if (ruling == RULING_TIME_LIMIT || ruling == RULING_MEMORY_LIMIT)
        return diagnose_exhaustion(stress, magnitude, error);
    struct draft *last = &stress->maker.draft;
    if (!draft_read(last, test_case(&stress->failing, stress->failing.count - 1)))
        return draft_is_sound(last, error);
    for (const struct suspect *suspect = suspects; !stress->cause && suspect->mistake; suspect++)
        if (suspect->mistake->is_hinted_by &&
            suspect->mistake->is_hinted_by(span_of(last->heaps, last->length), magnitude.largest))
            stress->cause = suspect->mistake->cause;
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
    const struct buffer *output = &stress->failure.output;
    struct run *run = &stress->attempt;
    return output->size == 0 ||
           (program_run(stress->solution, &(struct buffer){0}, output->size + 1, run, &(struct error){0}) &&
            same_bytes(&run->output, output));
}

/* A compiled program's file names each function that it takes from the C library. A sanitizer's runtime also
 * names every function that it watches. */
static void find_slip(struct stress *stress) {
    const char *path = solution_file(stress->solution->command);
    bool is_silent = stress->failure.output.size == 0;
    struct buffer bytes = {0};
    if (!path || (stress->passed && !(is_silent && stress->failure.ruling == RULING_WRONG_ANSWER))) return;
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
    if (!attempt_again(stress, UINT64_MAX, error)) return false;
    if (stress->attempt.ruling == RULING_ACCEPTED &&
        !same_bytes(&stress->maker.test.input, &stress->failing.input))
        stress->cause = holds(&stress->failing.input, "\r")
                            ? "the test has CRs (CRLF line ends); it passes the same cases with LF alone"
                            : "the test's layout, which nimsum validate explains; it passes the same cases "
                              "laid out as usual";
    return true;
}

bool diagnose_failure(struct stress *stress, struct error *error) {
    enum { COMMAND_NOT_FOUND = 127 }; /* the status of env, when a CR has spoilt its interpreter's name */
    const char *program = stress->solution->command[0];
    int status = stress->failure.status;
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
