/* A suite's folder, as a judge takes it. The tests wait in a temporary file, the spool, until all are made,
 * so that a reference which fails on the last one leaves an older suite whole.
 *
 * A suite touches only its own files. It lists them in a hidden file of its folder, a line for each with its
 * checksum and its name, and a later suite replaces only those that still have that checksum. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "contest/suite.h"
#include "contest/test_files.h"
#include "io/descriptor.h"

#define LIST_NAME ".suite-checksums"
#define LIST_LINE "%016" PRIx64 " %s\n"

/* A test's two files are named last, when it is known how wide the numbers must be for the names to sort. */
struct suite_file {
    char name[96]; /* within the suite's folder */
    uint64_t checksum, offset, size;
    const char *kind;
    size_t subtask, number;
};

struct packing {
    struct package *package;
    const struct judge_layout *layout;
    struct case_maker maker;
    int spool;
    struct buffer files;      /* struct suite_file; the inputs and their answers come first, by turns */
    struct suite_file latest; /* its kind is null until the subtask has a test */
    size_t highest_number;
    uint64_t spooled, longest_answers;
    uint64_t room;                          /* bytes that the subtask at hand may still have */
    struct buffer text, old_list, new_list; /* both lists end with a NUL */
    struct error *error;
};

struct judge_layout {
    const char *name, *answer_ending;
    const char *tests, *samples; /* their folders; `samples` is null if the judge has none */
    bool is_flat;                /* the tests of all subtasks are one run of numbers */
    uint64_t most_bytes;
    bool (*describe)(struct packing *packing); /* adds settings and advice; may be null */
};

static uint64_t checksum_of(const struct packing *packing, const struct buffer *text) {
    return packing->package->subtasks->problem.game->setup.kernel->checksum(
        text->size ? (void *)text->bytes : "", text->size);
}

/* Makes a file of the text, and empties the text. */
static bool add_file(struct packing *packing, struct buffer *text, const char *folder, const char *name) {
    struct suite_file *file = &packing->latest;
    snprintf(file->name, sizeof file->name, "%s%s", folder, name);
    file->checksum = checksum_of(packing, text);
    file->offset = packing->spooled;
    file->size = text->size;
    packing->spooled += text->size;
    text->size = 0;
    return write_spool(packing->spool, file->offset, text->bytes, file->size, packing->error) &&
           buffer_append(&packing->files, file, sizeof *file, packing->error);
}

/* Where the judge limits the size, a test that follows one of its own kind gets only a part of the room that
 * is left, so that the later kinds have room too. */
static bool keep_test(void *context, struct error *error) {
    enum { SHARES = 4 };
    struct packing *packing = context;
    struct suite_file *latest = &packing->latest;
    const struct case_maker *maker = &packing->maker;
    struct test *test = &packing->maker.test;
    if (*packing->package->stop) return fail_stopped(error);
    if (!test_write(test, maker->problem, error))
        return error->kind == ERROR_REFERENCE &&
               error_prefix(error, "on test %02zu-%s, ", maker->taken.count, maker->kind);
    uint64_t size = test->input.size + test->answers.size;
    if (size > packing->room / (latest->kind && same_text(maker->kind, latest->kind) ? SHARES : 1)) {
        packing->package->dropped_tests++;
        return latest->kind ||
               fail(error, ERROR_USAGE, "even the smallest test is more than %s takes; narrow the limits",
                    packing->layout->name);
    }
    packing->room -= size;
    packing->longest_answers = larger(packing->longest_answers, test->answers.size);
    latest->kind = maker->kind;
    latest->number = packing->layout->is_flat ? latest->number + 1 : maker->taken.count;
    packing->highest_number = larger(packing->highest_number, latest->number);
    packing->package->tests++;
    return add_file(packing, &test->input, "", "") && add_file(packing, &test->answers, "", "");
}

/* A subtask has an even share of the room that the earlier ones have left. */
static bool make_subtask(struct packing *packing, size_t index, struct error *error) {
    const struct package *package = packing->package;
    struct case_maker *maker = &packing->maker;
    packing->latest = (struct suite_file){.subtask = index, .number = packing->latest.number};
    packing->room = (packing->layout->most_bytes - packing->spooled) / (package->subtask_count - index);
    bool is_made = maker_open(maker, &package->subtasks[index].problem, package->seed ^ mix(index), error);
    maker->wants_samples = index == 0 && packing->layout->samples;
    is_made = is_made && make_suite(maker, keep_test, packing, error);
    maker_close(maker);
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
    for (size_t index = 0; index < ITEM_COUNT(struct suite_file, packing->files); index++) {
        struct suite_file *file = &ITEMS(struct suite_file, packing->files)[index];
        const char *ending = index % 2 ? layout->answer_ending : "in";
        char folder[48];
        if (layout->is_flat)
            snprintf(file->name, sizeof file->name, "%0*zu.%s", digits, file->number, ending);
        else
            snprintf(file->name, sizeof file->name, "%s%0*zu-%s.%s",
                     same_text(file->kind, SAMPLE_KIND) ? layout->samples
                                                        : folder_of(packing, file->subtask, folder),
                     digits, file->number, file->kind, ending);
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
        const struct suite_file *input = &ITEMS(struct suite_file, packing->files)[2 * index];
        const struct subtask *subtask = &package->subtasks[input->subtask];
        if (!buffer_print(&packing->text, packing->error, "%s:\n  subtaskId: %zu\n", input->name,
                          input->subtask + package->is_scored) ||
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

/* With a null checksum, the name alone decides. */
static bool lists(const struct buffer *list, const char *name, const uint64_t *checksum) {
    char line[sizeof(struct suite_file)];
    snprintf(line, sizeof line, LIST_LINE, checksum ? *checksum : 0, name);
    return strstr((const char *)list->bytes, checksum ? line : strchr(line, ' '));
}

/* A file of this name must be absent, or just as an older suite left it. `trouble` says why that matters. */
static bool check_is_ours(struct packing *packing, const char *name, const char *trouble) {
    struct error *error = packing->error;
    struct stat status;
    char path[PATH_MAX];
    if (!join_path(path, packing->package->folder, name, error)) return false;
    if (lstat(path, &status) != 0) return errno == ENOENT || fail_system(error, path, "create");
    bool is_listed = lists(&packing->old_list, name, NULL);
    if (is_listed && S_ISREG(status.st_mode)) {
        if (!load_file(path, READ_RAW, &packing->text, error)) return false;
        if (lists(&packing->old_list, name, &(uint64_t){checksum_of(packing, &packing->text)})) return true;
    }
    return fail(error, ERROR_INPUT,
                "%s %s, and %s. Nothing was changed: move it away, or write to another folder", path, trouble,
                is_listed ? "was edited since a suite wrote it" : "is not listed as a suite's own");
}

static bool check_old_file(struct packing *packing, const char *name) {
    return check_is_ours(packing, name, "would be replaced or removed");
}

/* The folders that the file leaves empty go too. */
static bool remove_old_file(struct packing *packing, const char *name) {
    struct package *package = packing->package;
    char path[PATH_MAX];
    if (!join_path(path, package->folder, name, packing->error)) return false;
    if (unlink(path) != 0) return errno == ENOENT || fail_system(packing->error, path, "remove");
    package->removed_tests += ends_with(name, ".in") && !lists(&packing->new_list, name, NULL);
    for (char *slash; (slash = strrchr(path, '/')) > path + strlen(package->folder);) {
        *slash = '\0';
        if (rmdir(path) != 0) break;
    }
    return true;
}

/* The list decides what is removed, so no name in it may lead out of the folder. */
static bool visit_old_files(struct packing *packing, bool (*visit)(struct packing *, const char *name)) {
    int size = 0;
    for (const char *line = (const char *)packing->old_list.bytes; *line; line += size, size = 0) {
        struct suite_file file;
        if (sscanf(line, "%*16[0-9a-f] %95[^\r\n]\n%n", file.name, &size) != 1 || strstr(file.name, ".."))
            return fail(packing->error, ERROR_INPUT,
                        "%s/" LIST_NAME
                        ": the line '%s' is damaged, so the older suite's files are not known; "
                        "remove them and this list, or write to another folder",
                        packing->package->folder, excerpt_of(line, strcspn(line, "\n")).text);
        if (!visit(packing, file.name)) return false;
    }
    return true;
}

static bool check_new_file(struct packing *packing, const struct suite_file *file) {
    static const char *const endings[] = {"", "ans", "out"};
    for (size_t index = 0; index < (ends_with(file->name, ".in") ? COUNT_OF(endings) : 1); index++) {
        char name[sizeof file->name];
        int stem = (int)(strlen(file->name) - (index ? strlen("in") : 0));
        snprintf(name, sizeof name, "%.*s%s", stem, file->name, endings[index]);
        if (!lists(&packing->old_list, name, NULL) &&
            !check_is_ours(packing, name,
                           index ? "would pass for the answer to a new test" : "is in the way"))
            return false;
    }
    return buffer_print(&packing->new_list, packing->error, LIST_LINE, file->checksum, file->name);
}

static bool save(const struct packing *packing, const char *name, const struct buffer *bytes) {
    return save_file(packing->package->folder, name, bytes, packing->package->unfinished, packing->error);
}

/* While the files change, the list has both suites, so that a run which is killed leaves no file unlisted.
 * All the old files go first, so that no new input ever stands beside an old answer. */
static bool replace_suite(struct packing *packing, struct error *error) {
    const struct suite_file *files = ITEMS(const struct suite_file, packing->files),
                            *end = files + ITEM_COUNT(struct suite_file, packing->files);
    struct buffer *text = &packing->text, *old_list = &packing->old_list, *new_list = &packing->new_list;
    char path[PATH_MAX];
    if (!join_path(path, packing->package->folder, LIST_NAME, error) ||
        ((access(path, F_OK) == 0 || errno != ENOENT) && !load_file(path, READ_RAW, old_list, error)) ||
        !buffer_append(old_list, "", 1, error) || !visit_old_files(packing, check_old_file))
        return false;
    for (const struct suite_file *file = files; file < end; file++)
        if (!check_new_file(packing, file)) return false;
    text->size = 0;
    if (!buffer_print(text, error, "%s%s", (char *)new_list->bytes, (char *)old_list->bytes) ||
        !save(packing, LIST_NAME, text) || !visit_old_files(packing, remove_old_file))
        return false;
    for (const struct suite_file *file = files; file < end; file++)
        if (!buffer_resize(text, file->size, error) ||
            !read_fully_at(packing->spool, SPOOL_NAME, file->offset, text->bytes, text->size, error) ||
            !save(packing, file->name, text))
            return false;
    return save(packing, LIST_NAME, new_list);
}

bool save_package(struct package *package, struct error *error) {
    struct packing packing = {package, &layouts[package->layout], .spool = open_spool(error), .error = error};
    if (packing.spool < 0) return false;
    bool is_saved = true;
    for (size_t index = 0; is_saved && index < package->subtask_count; index++)
        is_saved = make_subtask(&packing, index, error);
    if (is_saved) name_tests(&packing);
    is_saved = is_saved && (!packing.layout->describe || packing.layout->describe(&packing)) &&
               replace_suite(&packing, error);
    close(packing.spool);
    FREE_BUFFERS(&packing.files, &packing.text, &packing.old_list, &packing.new_list);
    return is_saved;
}
