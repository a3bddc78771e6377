#include "compare.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/input.h"

enum { TABLE_LIMIT = 600, MOST_OUTPUT = 1 << 20 };

struct outcome {
    struct buffer output;
    struct error error;
};

/* No fuzzer guesses a checksum, so here they are all 0. */
static uint64_t no_checksum(const void *bytes, size_t size) {
    (void)bytes, (void)size;
    return 0;
}

static bool load_no_rules(const struct game *game, bool has_arrows, struct buffer *rules,
                          struct error *error) {
    (void)game, (void)has_arrows, (void)rules;
    return fail(error, ERROR_SYSTEM, "a fuzzer opens no files");
}

static struct buffer *gathered;

static bool gather(void *context, struct view bytes, struct error *error) {
    (void)context;
    return gathered->size + bytes.size <= MOST_OUTPUT
               ? buffer_append(gathered, bytes.bytes, bytes.size, error)
               : fail(error, ERROR_STOPPED, "enough");
}

static const char *as_file(struct view bytes) {
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) descriptor = memfd_create("input", 0);
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, bytes.bytes, bytes.size, 0) < 0) abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}

static void run(const struct fuzz_case *fuzz, const char *kernel_name, struct pass pass,
                struct outcome *outcome) {
    struct kernel kernel;
    struct game game;
    struct report report = {0};
    struct report_options options = fuzz->report;
    struct error *error = &outcome->error;
    if (!kernel_select(&kernel, kernel_name, error)) abort();
    kernel.checksum = no_checksum;
    pass.kernel = &kernel;
    if (!options.format) options.format = &text_format;
    struct read_options read = fuzz->read;
    options.keep = read.keep = fuzz->keep ? keep_open(fuzz->keep) : NULL;
    gathered = &outcome->output;
    if (game_open(&game, fuzz->game, &(struct game_setup){&kernel, TABLE_LIMIT, .load_rules = load_no_rules},
                  error) &&
        report_open(&report, &options, &game, error)) {
        pass.consumer = reporting_consumer(&game, &report);
        pass.consumer.receive = gather;
        const char *path = as_file(fuzz->input);
        if (run_files(&pass, &(struct files){.paths = &path, .count = 1, .options = read}, error))
            error->kind = ERROR_NONE;
    }
    report_close(&report);
    keep_close(read.keep);
    game_close(&game);
}

/* A fault in a position that spans tasks is placed in the fragment that shows it, but the position's number
 * is exact. */
static const char *exact_part(const struct error *error) {
    const char *position = strstr(error->message, ": position ");
    return position ? position : error->message;
}

static bool agree(const struct outcome *first, const struct outcome *second, bool is_compressed) {
    size_t common = smaller(first->output.size, second->output.size);
    if (first->error.kind == ERROR_STOPPED || second->error.kind == ERROR_STOPPED) return true;
    /* Damage to a compressed frame shows only at its end, and what it decoded to before that may hold a fault
     * of its own. */
    if (is_compressed && first->error.kind != ERROR_NONE) return second->error.kind != ERROR_NONE;
    /* The magic of a tar archive lies past a tiny first task, which then meets some other fault. */
    if (strstr(first->error.message, "tar archive")) return true;
    if (first->error.kind != second->error.kind ||
        (common && memcmp(first->output.bytes, second->output.bytes, common) != 0))
        return false;
    return first->error.kind == ERROR_NONE ? first->output.size == second->output.size
                                           : same_text(exact_part(&first->error), exact_part(&second->error));
}

void compare_runs(const struct fuzz_case *fuzz) {
    static const size_t task_sizes[] = {2, 7, 31, 200, 5000, 0};
    const struct kernel_tier *tier = kernel_tier(fuzz->variety % 3);
    size_t task_size = task_sizes[fuzz->variety / 3 % COUNT_OF(task_sizes)];
    struct outcome plain = {0}, varied = {0};
    run(fuzz, "scalar", (struct pass){.threads = 1}, &plain);
    run(fuzz, tier && tier_runs_here(tier) ? tier->kernel.name : NULL,
        (struct pass){.threads = 3,
                      .window = 5,
                      .task_size = task_size ? task_size + fuzz->input.size / 100 : 0,
                      .output_cap = 4000},
        &varied);
    if (!agree(&plain, &varied, compression_of(fuzz->input) != NO_COMPRESSION)) {
        fprintf(stderr, "plain: %zu bytes, %s\nvaried: %zu bytes, %s\n", plain.output.size,
                plain.error.message, varied.output.size, varied.error.message);
        abort();
    }
    buffer_free(&plain.output);
    buffer_free(&varied.output);
}
