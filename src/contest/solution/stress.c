/* stress: the tests that a solution is run on, and the ruling on each. */
#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "contest/solution/solution.h"

bool attempt_test(struct stress *stress, struct error *error) {
    enum { SPARE_OUTPUT = 1 << 20, BYTES_A_BYTE = 8 };
    struct test *test = &stress->maker.test;
    struct run *run = &stress->attempt;
    if (!test_write(test, stress->problem, error)) return false;
    uint64_t cap = BYTES_A_BYTE * test->answers.size + SPARE_OUTPUT;
    if (!program_run(stress->solution, &test->input, cap, run, error)) return false;
    struct checker checker = {stress->problem, .stream.bytes = run->output};
    if (run->ruling != RULING_ACCEPTED || same_bytes(&run->output, &test->answers) ||
        check_test(&checker, test, error))
        return true;
    run->ruling = RULING_WRONG_ANSWER;
    run->detail = *error;
    return error->kind == ERROR_MISMATCH;
}

void keep_attempt_as_failure(struct stress *stress) {
    struct test test = stress->failing;
    struct run run = stress->failure;
    stress->failing = stress->maker.test;
    stress->failure = stress->attempt;
    stress->maker.test = test;
    stress->attempt = run;
}

/* Counts an attempt that passed. One that failed stops the search. */
static bool note_attempt(struct stress *stress, struct error *error) {
    const struct run *run = &stress->attempt;
    if (run->ruling != RULING_ACCEPTED) {
        keep_attempt_as_failure(stress);
        return fail_stopped(error);
    }
    if (stress->passed++ == 0 || run->cpu_seconds > stress->slowest_seconds) {
        stress->slowest_seconds = run->cpu_seconds;
        memcpy(stress->slowest_name, stress->latest_name, TEST_NAME_SIZE);
    }
    if (run->megabytes > stress->peak_megabytes) stress->peak_megabytes = run->megabytes;
    return true;
}

static bool try_suite_test(void *context, struct error *error) {
    struct stress *stress = context;
    snprintf(stress->latest_name, TEST_NAME_SIZE, "%02zu-%s", stress->maker.taken.count, stress->maker.kind);
    return attempt_test(stress, error) && note_attempt(stress, error);
}

/* The answers beside an input are its .ans file, or else its .out file. If they disagree with the game, the
 * options describe another problem, which is not the solution's fault. */
static bool check_answer_file(const struct stress *stress, const char *input, struct error *error) {
    static const char *const endings[] = {"ans", "out", "ANS", "OUT"};
    char path[PATH_MAX + 1];
    for (size_t index = 0; index < COUNT_OF(endings); index++) {
        snprintf(path, sizeof path, "%.*s%s", (int)(strlen(input) - strlen("in")), input, endings[index]);
        if (access(path, F_OK) != 0) continue;
        struct checker checker = {.problem = stress->problem};
        if (!byte_stream_open(&checker.stream, path, READ_AS_TEXT, error)) return false;
        if (check_test(&checker, &stress->maker.test, error)) return true;
        error->kind = ERROR_USAGE;
        error_prefix(error, "%s does not fit these options (", path);
        return error_append(error, "); see %s",
                            stress->problem->reference ? "--reference"
                                                       : "--problem, --game, --win and --lose");
    }
    return true;
}

static bool try_file(struct stress *stress, const char *path, struct error *error) {
    respell(path + strlen(stress->folder) + 1, AS_FLAG, stress->latest_name, TEST_NAME_SIZE);
    return test_load(&stress->maker.test, stress->problem, path, error) && attempt_test(stress, error) &&
           check_answer_file(stress, path, error) && note_attempt(stress, error);
}

/* 2.in comes before 10.in. */
static int compare_names(const struct dirent **first, const struct dirent **second) {
    char *left = (char *)(*first)->d_name, *right = (char *)(*second)->d_name;
    while (*left && *right) {
        bool are_numbers = is_digit(*left) && is_digit(*right);
        uint64_t left_part = are_numbers ? strtoull(left, &left, 10) : (uint8_t)*left++,
                 right_part = are_numbers ? strtoull(right, &right, 10) : (uint8_t)*right++;
        if (left_part != right_part) return left_part < right_part ? -1 : 1;
    }
    return *left || *right ? (uint8_t)*left - (uint8_t)*right : strcmp((*first)->d_name, (*second)->d_name);
}

/* A Mac leaves a hidden ._1.in beside each 1.in, and Kattis keeps bad tests in two folders. */
static int may_hold_tests(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strncmp(entry->d_name, "invalid_input", strlen("invalid_input")) != 0 &&
           strncmp(entry->d_name, "invalid_output", strlen("invalid_output")) != 0;
}

/* Tries a test, or all those under a folder. A folder is entered only once, since a link may lead back to it.
 * NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds the depth. */
static bool try_path(struct stress *stress, const char *path, struct error *error) {
    struct stat status;
    struct dirent **entries;
    bool is_new = true, is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (!is_folder && path != stress->folder) return !ends_with(path, ".in") || try_file(stress, path, error);
    if (is_folder && !set_add(&stress->folders_seen, mix(status.st_dev) ^ status.st_ino, &is_new, error))
        return false;
    if (!is_new) return true;
    int count = scandir(path, &entries, may_hold_tests, compare_names);
    if (count < 0) return fail_system(error, path, "open");
    char *inner = malloc(PATH_MAX);
    bool is_good = inner || fail_memory(error);
    for (int index = 0; index < count; index++) {
        is_good = is_good && join_path(inner, path, entries[index]->d_name, error) &&
                  try_path(stress, inner, error);
        free(entries[index]);
    }
    free(inner);
    free(entries);
    return is_good;
}

static bool try_tests(struct stress *stress, struct error *error) {
    struct case_maker *maker = &stress->maker;
    if (!(stress->folder ? try_path(stress, stress->folder, error)
                         : make_suite(maker, try_suite_test, stress, error)))
        return false;
    if (stress->folder && !stress->passed)
        return fail(error, ERROR_USAGE, "%s holds no .in files", stress->folder);
    for (uint64_t number = 0; number < stress->runs; number++) {
        snprintf(stress->latest_name, TEST_NAME_SIZE, "random-%" PRIu64, number + 1);
        if (!draw_random_test(maker, number, error) || !attempt_test(stress, error) ||
            !note_attempt(stress, error))
            return false;
    }
    return true;
}

bool stress_run(struct stress *stress, struct error *error) {
    if (maker_open(&stress->maker, stress->problem, stress->seed, error) && try_tests(stress, error))
        return true;
    if (stress->failure.ruling != RULING_ACCEPTED) return diagnose_failure(stress, error);
    if (error->kind != ERROR_REFERENCE) return false;
    error_prefix(error, "on test %s, ", stress->latest_name);
    return error_append(error, ". The solution is not to blame, and has passed %" PRIu64 " test%s",
                        stress->passed, plural(stress->passed));
}

void stress_free(struct stress *stress) {
    maker_close(&stress->maker);
    set_free(&stress->folders_seen);
    test_free(&stress->failing);
    FREE_BUFFERS(&stress->attempt.output, &stress->attempt.complaints, &stress->failure.output,
                 &stress->failure.complaints);
}
