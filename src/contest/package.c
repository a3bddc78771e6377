/* Suites as a judge takes them. The tests wait in a temporary file until all are made, so that a reference
 * which fails on the last one leaves an older suite whole. */
#include <stdio.h>
#include <unistd.h>

#include "contest/suite.h"
#include "io/descriptor.h"

/* A test gets its name last, when it is known how wide the numbers must be for the names to sort in order. */
struct nameless_test {
    const char *kind;
    size_t subtask, number;
};

struct packing {
    struct package *package;
    const struct judge_layout *layout;
    struct buffer tests;         /* struct nameless_test; each has two of the package's first files */
    struct nameless_test latest; /* its kind is null until the subtask has a test */
    size_t highest_number;
    uint64_t spooled, longest_answers;
    uint64_t room; /* bytes that the subtask at hand may still have */
    struct buffer input, text;
    struct error *error;
};

struct judge_layout {
    const char *name, *answer_ending;
    const char *tests, *samples; /* their folders; `samples` is null if the judge has none */
    bool is_flat;                /* the tests of all subtasks are one run of numbers */
    uint64_t most_bytes;
    bool (*describe)(struct packing *packing); /* adds settings and advice; may be null */
};

/* Makes a file of the text, and empties the text. */
static bool add_file(struct packing *packing, struct buffer *text, const char *folder, const char *name) {
    struct package *package = packing->package;
    struct suite_file file = {"",
                              package->kernel->checksum(text->size ? (void *)text->bytes : "", text->size),
                              packing->spooled, text->size};
    snprintf(file.name, sizeof file.name, "%s%s", folder, name);
    packing->spooled += file.size;
    text->size = 0;
    return write_fully_at(package->spool, SPOOL_NAME, file.offset, text->bytes, file.size, packing->error) &&
           buffer_append(&package->files, &file, sizeof file, packing->error);
}

/* Where the judge limits the size, a test that follows one of its own kind gets only a part of the room that
 * is left, so that the later kinds have room too. */
static bool keep_test(void *context, size_t number, const char *kind, const struct test *test,
                      struct error *error) {
    enum { SHARES = 4 };
    struct packing *packing = context;
    struct nameless_test *latest = &packing->latest;
    const struct problem *problem = &packing->package->subtasks[latest->subtask].problem;
    if (*packing->package->stop) return fail_stopped(error);
    if (!test_write_input(test, problem, &packing->input, error)) return false;
    if (!test_write_answers(test, problem, &packing->input, &packing->text, error))
        return error->kind == ERROR_REFERENCE && error_prefix(error, "on test %02zu-%s, ", number, kind);
    uint64_t size = packing->input.size + packing->text.size;
    if (size > packing->room / (latest->kind && same_text(kind, latest->kind) ? SHARES : 1)) {
        packing->package->dropped_tests++;
        return latest->kind ||
               fail(error, ERROR_USAGE, "even the smallest test is more than %s takes; narrow the limits",
                    packing->layout->name);
    }
    packing->room -= size;
    packing->longest_answers = larger(packing->longest_answers, packing->text.size);
    latest->kind = kind;
    latest->number = packing->layout->is_flat ? latest->number + 1 : number;
    packing->highest_number = larger(packing->highest_number, latest->number);
    return add_file(packing, &packing->input, "", "") && add_file(packing, &packing->text, "", "") &&
           buffer_append(&packing->tests, latest, sizeof *latest, error);
}

/* A subtask has an even share of the room that the earlier ones have left. */
static bool make_subtask(struct packing *packing, size_t index, struct error *error) {
    const struct package *package = packing->package;
    struct case_maker maker;
    packing->latest = (struct nameless_test){NULL, index, packing->latest.number};
    packing->room = (packing->layout->most_bytes - packing->spooled) / (package->subtask_count - index);
    bool is_made = maker_open(&maker, &package->subtasks[index].problem, package->seed ^ mix(index), error);
    maker.wants_samples = index == 0 && packing->layout->samples;
    is_made = is_made && make_suite(&maker, keep_test, packing, error);
    maker_close(&maker);
    return is_made || (package->is_scored && error_prefix(error, "subtask %zu: ", index + 1));
}

static int digits_of(size_t number) {
    return snprintf(NULL, 0, "%zu", number) % 32; /* the bound lets the compiler see that a name fits */
}

static const char *folder_of(const struct packing *packing, size_t subtask, char folder[48]) {
    snprintf(folder, 48, packing->package->is_scored ? "%ssubtask%0*zu/" : "%s", packing->layout->tests,
             digits_of(packing->package->subtask_count), subtask + 1);
    return folder;
}

static void name_tests(struct packing *packing) {
    const struct judge_layout *layout = packing->layout;
    int digits = digits_of(larger(packing->highest_number, 10));
    packing->package->tests = ITEM_COUNT(struct nameless_test, packing->tests);
    for (size_t index = 0; index < 2 * packing->package->tests; index++) {
        const struct nameless_test *test = &ITEMS(struct nameless_test, packing->tests)[index / 2];
        struct suite_file *file = &ITEMS(struct suite_file, packing->package->files)[index];
        const char *ending = index % 2 ? layout->answer_ending : "in";
        char folder[48];
        if (layout->is_flat)
            snprintf(file->name, sizeof file->name, "%0*zu.%s", digits, test->number, ending);
        else
            snprintf(file->name, sizeof file->name, "%s%0*zu-%s.%s",
                     same_text(test->kind, SAMPLE_KIND) ? layout->samples
                                                        : folder_of(packing, test->subtask, folder),
                     digits, test->number, test->kind, ending);
    }
}

/* The group's tests, if it has any of its own, each bear all its points. */
static bool add_kattis_group(struct packing *packing, const char *folder, const char *on_reject,
                             const char *flags, uint64_t points) {
    return buffer_print(&packing->text, packing->error,
                        "on_reject: %s\ngrader_flags: %s\nrange: 0 %" PRIu64 "\naccept_score: %" PRIu64 "\n",
                        on_reject, flags, points, points) &&
           add_file(packing, &packing->text, folder, "testdata.yaml");
}

/* A subtask scores the least of its tests. One that fails must not end the judging of the others. */
static bool describe_for_kattis(struct packing *packing) {
    enum { USUAL_OUTPUT_LIMIT = 8 << 20 };
    struct package *package = packing->package;
    char folder[48], memory[64] = "", output[96] = "";
    if (package->subtasks->megabytes)
        snprintf(memory, sizeof memory, "; under limits, set 'memory: %" PRIu64 "'",
                 package->subtasks->megabytes);
    if (packing->longest_answers > USUAL_OUTPUT_LIMIT / 2)
        snprintf(output, sizeof output, "; the answers are long, so under limits set 'output: %" PRIu64 "'",
                 2 * (packing->longest_answers >> 20) + 2);
    snprintf(
        package->advice, sizeof package->advice,
        "the package still needs a statement, an input validator, an accepted solution and problem.yaml, "
        "with %s'validator_flags: case_sensitive' if letter case counts%s%s",
        package->is_scored ? "'type: scoring', and " : "", memory, output);
    if (!package->is_scored) return true;
    uint64_t total = 0;
    for (size_t index = 0; index < package->subtask_count; total += package->subtasks[index++].points)
        if (!add_kattis_group(packing, folder_of(packing, index, folder), "break", "min",
                              package->subtasks[index].points))
            return false;
    return add_kattis_group(packing, "data/", "continue", "ignore_sample", total) &&
           add_kattis_group(packing, packing->layout->samples, "continue", "first_error", 0) &&
           add_kattis_group(packing, packing->layout->tests, "continue", "first_error accept_if_any_accepted",
                            total);
}

static bool add_luogu_setting(struct packing *packing, const char *key, uint64_t value, bool is_stated) {
    return !is_stated || buffer_print(&packing->text, packing->error, "  %s: %" PRIu64 "\n", key, value);
}

static bool describe_for_luogu(struct packing *packing) {
    struct package *package = packing->package;
    for (size_t index = 0; index < package->tests; index++) {
        size_t place = ITEMS(struct nameless_test, packing->tests)[index].subtask;
        const struct subtask *subtask = &package->subtasks[place];
        if (!buffer_print(&packing->text, packing->error, "%s:\n",
                          ITEMS(struct suite_file, package->files)[2 * index].name) ||
            !add_luogu_setting(packing, "subtaskId", place + package->is_scored, true) ||
            !add_luogu_setting(packing, "score", subtask->points, package->is_scored) ||
            !add_luogu_setting(packing, "timeLimit", subtask->milliseconds, subtask->milliseconds) ||
            !add_luogu_setting(packing, "memoryLimit", subtask->megabytes << 10, subtask->megabytes))
            return false;
    }
    snprintf(
        package->advice, sizeof package->advice,
        "zip the files with no folder and no hidden file (cd there; zip ../tests.zip *). On the site, %s",
        package->is_scored
            ? "set each subtask to score its minimum, as each test bears all its subtask's points"
            : "set the tests' scores");
    return add_file(packing, &packing->text, "", "config.yml");
}

/* Luogu takes 100 MB, and 50 MB zipped. Random digits zip to just under half. */
static const struct judge_layout layouts[] = {
    {"plain", "out", "", .most_bytes = UINT64_MAX},
    {"kattis", "ans", "data/secret/", "data/sample/", .most_bytes = UINT64_MAX,
     .describe = describe_for_kattis},
    {"luogu", "out", "", .is_flat = true, .most_bytes = 96000000, .describe = describe_for_luogu},
};

const char *package_layout_name(size_t index) {
    return index < COUNT_OF(layouts) ? layouts[index].name : NULL;
}

bool save_package(struct package *package, struct error *error) {
    struct packing packing = {package, .layout = &layouts[package->layout], .error = error};
    if ((package->spool = open_spool(error)) < 0) return false;
    bool is_saved = true;
    for (size_t index = 0; is_saved && index < package->subtask_count; index++)
        is_saved = make_subtask(&packing, index, error);
    packing.text.size = 0;
    if (is_saved) name_tests(&packing);
    is_saved = is_saved && (!packing.layout->describe || packing.layout->describe(&packing)) &&
               replace_suite(package, error);
    close(package->spool);
    FREE_BUFFERS(&package->files, &packing.tests, &packing.input, &packing.text);
    return is_saved;
}
