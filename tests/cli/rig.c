/* Linked into a test build of the command with --wrap, so that the environment can shrink its tasks, time
 * them, and make its system calls fail. The product itself has no such switches. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "engine/pipeline.h"

#define WRAP(type, name, ...)        \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

static size_t setting(const char *name) {
    const char *value = getenv(name);
    return value ? strtoul(value, NULL, 10) : 0;
}

/* The stages of every task, which bench/scaling.py replays. */
static struct stage_time {
    uint64_t task;
    size_t stage;
    bool is_ordered, is_probe;
    double start, seconds, seconds_in_turn;
} traced[1 << 21];
static atomic_size_t traced_count;

static void trace_stage(const struct task *task, double start, double seconds, double seconds_in_turn) {
    const struct pipeline *pipeline = task->pipeline;
    bool is_ordered = pipeline->stages[task->stage].order != IN_PARALLEL;
    struct stage_time time = {task->number, task->stage, is_ordered,     pipeline->is_probing,
                              start,        seconds,     seconds_in_turn};
    size_t index = traced_count++;
    if (index < COUNT_OF(traced)) traced[index] = time;
}

static void write_trace(double seconds) {
    FILE *file = fopen(getenv("RIG_TRACE"), "w");
    if (!file || traced_count > COUNT_OF(traced)) abort();
    fprintf(file, "%.9f\n", seconds);
    for (const struct stage_time *time = traced; time < traced + traced_count; time++)
        fprintf(file, "%" PRIu64 " %zu %d %d %.9f %.9f %.9f\n", time->task, time->stage, time->is_ordered,
                time->is_probe, time->start, time->seconds, time->seconds_in_turn);
    fclose(file);
}

WRAP(bool, pipeline_close, struct pipeline *pipeline, bool is_good, struct error *error) {
    is_good = __real_pipeline_close(pipeline, is_good, error);
    if (pipeline->pass->on_stage) write_trace(pipeline->pass->stats.seconds);
    return is_good;
}

WRAP(bool, pipeline_open, struct pipeline *pipeline, struct pass *pass, uint64_t first_index,
     uint64_t positions, struct error *error) {
    if (setting("RIG_TASK_SIZE")) {
        pass->task_size = setting("RIG_TASK_SIZE");
        pass->window = (size_t)2 * pass->threads;
    }
    pass->output_cap = setting("RIG_OUTPUT_CAP");
    if (getenv("RIG_TRACE") && pass->format) pass->on_stage = trace_stage;
    return __real_pipeline_open(pipeline, pass, first_index, positions, error);
}

/* It says so, which tells a test when it has gone past the last call. */
static bool is_doomed(const char *name, atomic_size_t *calls, int code) {
    if (++*calls != setting(name)) return false;
    fputs("rigged\n", stderr);
    errno = code;
    return true;
}

static atomic_size_t allocations, writes;

WRAP(void *, malloc, size_t size) {
    return is_doomed("RIG_ALLOCATION", &allocations, ENOMEM) ? NULL : __real_malloc(size);
}

WRAP(void *, calloc, size_t count, size_t size) {
    return is_doomed("RIG_ALLOCATION", &allocations, ENOMEM) ? NULL : __real_calloc(count, size);
}

WRAP(void *, realloc, void *bytes, size_t size) {
    return is_doomed("RIG_ALLOCATION", &allocations, ENOMEM) ? NULL : __real_realloc(bytes, size);
}

/* Writes also come up short, as they may. */
WRAP(ssize_t, write, int descriptor, const void *bytes, size_t size) {
    if (is_doomed("RIG_WRITE", &writes, ENOSPC)) return -1;
    return __real_write(descriptor, bytes, setting("RIG_WRITE") ? size - size / 8 : size);
}

WRAP(ssize_t, pwrite, int descriptor, const void *bytes, size_t size, off_t offset) {
    if (is_doomed("RIG_WRITE", &writes, ENOSPC)) return -1;
    return __real_pwrite(descriptor, bytes, setting("RIG_WRITE") ? size - size / 8 : size, offset);
}

WRAP(int, close, int descriptor) {
    bool fails = setting("RIG_FULL_AT_CLOSE") && (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY;
    int result = __real_close(descriptor);
    if (fails) errno = ENOSPC;
    return fails ? -1 : result;
}

WRAP(int, open_nameless_file, const char *folder) {
    return setting("RIG_NO_NAMELESS_FILES") ? -1 : __real_open_nameless_file(folder);
}

WRAP(int, fsync, int descriptor) {
    errno = EIO;
    return setting("RIG_SYNC") ? -1 : __real_fsync(descriptor);
}

WRAP(void *, mmap, void *address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    if (setting("RIG_NO_MAPPING")) return MAP_FAILED;
    void *map = __real_mmap(address, size, protection, flags, descriptor, offset);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    if (setting("RIG_CUT_TO") && truncate(path, (off_t)setting("RIG_CUT_TO")) != 0) abort();
    return map;
}
