#include "contest/solution/stress.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The attempt has its test, its input and its expected answers already. */
static bool run_attempt(struct stress *stress, struct error *error) {
    enum { SPARE_OUTPUT = 1 << 20, BYTES_A_BYTE = 8 };
    struct trial *trial = &stress->attempt;
    uint64_t cap = BYTES_A_BYTE * trial->expected.size + SPARE_OUTPUT;
    if (!program_run(stress->solution, &trial->input, cap, &trial->run, error)) return false;
    if (trial->run.ruling != RULING_ACCEPTED || same_bytes(&trial->run.output, &trial->expected)) return true;
    struct checker checker = {stress->problem, .stream.bytes = trial->run.output};
    if (check_test(&checker, test_cases(&trial->test), &trial->expected, error)) return true;
    trial->run.ruling = RULING_WRONG_ANSWER;
    trial->run.detail = *error;
    return error->kind == ERROR_MISMATCH;
}

bool attempt_test(struct stress *stress, const struct test *test, struct error *error) {
    struct trial *trial = &stress->attempt;
    return (test == &trial->test || test_copy(&trial->test, test, error)) &&
           test_write_input(test, stress->problem, &trial->input, error) &&
           test_write_answers(test, stress->problem, &trial->input, &trial->expected, error) &&
           run_attempt(stress, error);
}

void keep_attempt_as_failure(struct stress *stress) {
    struct trial former = stress->failure;
    stress->failure = stress->attempt;
    stress->attempt = former;
}

/* Counts an attempt that passed. One that failed stops the search. */
static bool note_attempt(struct stress *stress, struct error *error) {
    const struct run *run = &stress->attempt.run;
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

static bool try_suite_test(void *context, size_t number, const char *kind, const struct test *test,
                           struct error *error) {
    struct stress *stress = context;
    snprintf(stress->latest_name, TEST_NAME_SIZE, "%02zu-%s", number, kind);
    return attempt_test(stress, test, error) && note_attempt(stress, error);
}

/* The answers beside an input are its .ans file, or else its .out file. If they disagree with the game, the
 * options describe another problem, which is not the solution's fault. */
static bool check_answer_file(const struct stress *stress, const char *input, struct error *error) {
    static const char *const endings[] = {"ans", "out", "ANS", "OUT"};
    const struct trial *trial = &stress->attempt;
    char path[PATH_MAX + 1];
    for (size_t index = 0; index < COUNT_OF(endings); index++) {
        snprintf(path, sizeof path, "%.*s%s", (int)(strlen(input) - strlen("in")), input, endings[index]);
        if (access(path, F_OK) != 0) continue;
        struct checker checker = {.problem = stress->problem};
        if (!byte_stream_open(&checker.stream, path, READ_AS_TEXT, error)) return false;
        if (check_test(&checker, test_cases(&trial->test), &trial->expected, error)) return true;
        error->kind = ERROR_USAGE;
        error_prefix(error, "%s does not fit these options (", path);
        return error_append(error, "); see %s",
                            stress->problem->reference ? "--reference"
                                                       : "--problem, --game, --win and --lose");
    }
    return true;
}

static bool try_file(struct stress *stress, const char *path, struct error *error) {
    struct trial *trial = &stress->attempt;
    respell(path + strlen(stress->folder) + 1, AS_FLAG, stress->latest_name, TEST_NAME_SIZE);
    return test_load(&trial->test, stress->problem, path, error) &&
           load_file(path, READ_UNPACKED, &trial->input, error) &&
           test_write_answers(&trial->test, stress->problem, &trial->input, &trial->expected, error) &&
           check_answer_file(stress, path, error) && run_attempt(stress, error) &&
           note_attempt(stress, error);
}

/* The folders that a search is inside of, so that it follows no link back into one. */
struct ancestor {
    const struct ancestor *parent;
    struct stat status;
};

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

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds the depth. */
static bool try_folder(struct stress *stress, const char *folder, const struct ancestor *parent,
                       struct error *error) {
    struct ancestor self = {.parent = parent};
    if (stat(folder, &self.status) != 0) return fail_system(error, folder, "open");
    for (; parent; parent = parent->parent)
        if (parent->status.st_dev == self.status.st_dev && parent->status.st_ino == self.status.st_ino)
            return true;
    struct dirent **entries;
    int count = scandir(folder, &entries, may_hold_tests, compare_names);
    if (count < 0) return fail_system(error, folder, "open");
    char *path = malloc(PATH_MAX);
    bool is_good = path || fail_memory(error);
    for (int index = 0; index < count; index++) {
        struct stat status;
        is_good = is_good && join_path(path, folder, entries[index]->d_name, error) &&
                  (stat(path, &status) == 0 && S_ISDIR(status.st_mode)
                       ? try_folder(stress, path, &self, error)
                       : !ends_with(path, ".in") || try_file(stress, path, error));
        free(entries[index]);
    }
    free(path);
    free(entries);
    return is_good;
}

static bool try_tests(struct stress *stress, struct error *error) {
    struct case_maker *maker = &stress->maker;
    if (!(stress->folder ? try_folder(stress, stress->folder, NULL, error)
                         : make_suite(maker, try_suite_test, stress, error)))
        return false;
    if (stress->folder && !stress->passed)
        return fail(error, ERROR_USAGE, "%s holds no .in files", stress->folder);
    for (uint64_t number = 0; number < stress->runs; number++) {
        snprintf(stress->latest_name, TEST_NAME_SIZE, "random-%" PRIu64, number + 1);
        if (!draw_random_test(maker, number, error) || !attempt_test(stress, &maker->test, error) ||
            !note_attempt(stress, error))
            return false;
    }
    return true;
}

bool stress_run(struct stress *stress, struct error *error) {
    if (maker_open(&stress->maker, stress->problem, stress->seed, error) && try_tests(stress, error))
        return true;
    if (stress->failure.run.ruling != RULING_ACCEPTED) return diagnose_failure(stress, error);
    if (error->kind != ERROR_REFERENCE) return false;
    error_prefix(error, "on test %s, ", stress->latest_name);
    return error_append(error, ". The solution is not to blame, and has passed %" PRIu64 " test%s",
                        stress->passed, plural(stress->passed));
}

void stress_free(struct stress *stress) {
    maker_close(&stress->maker);
    for (size_t which = 0; which < 2; which++) {
        struct trial *trial = which ? &stress->attempt : &stress->failure;
        FREE_BUFFERS(&trial->test.numbers, &trial->test.starts, &trial->input, &trial->expected,
                     &trial->run.output, &trial->run.complaints);
    }
}
