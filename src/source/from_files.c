/* Files as a source: take bytes (ordered), load them (parallel), cut (ordered), decode (parallel), stitch
 * (ordered).
 *
 * A task has bytes of one file, but the tasks of the next file begin while those of the last are under way,
 * so many small files keep the threads as busy as one large file does. */
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/pipeline.h"
#include "io/descriptor.h"
#include "source/source.h"

struct file {
    size_t index; /* among the paths */
    struct input input;
    struct reader reader;
    uint64_t released; /* the end of the mapped pages that tasks have been told to release */
    bool is_stitched;  /* some of its tasks were not dropped */

    /* Counts the file's unfinished tasks, plus one until its last task has been cut and the next file has
     * begun. Whoever brings the count to 0 closes the file. */
    atomic_size_t users;
};

struct file_series {
    struct pipeline *pipeline;
    const struct files *files;
    struct file **open; /* an item for each path, which is null unless the file is open */
    atomic_size_t open_count;
    struct file *taking; /* belongs to take() */
    size_t uncut;        /* the first file that cut() has not seen to its end */
    pthread_mutex_t result_lock;
};

static void note_kind(const char **so_far, const char *name) {
    *so_far = !*so_far || same_text(*so_far, name) ? name : "several";
}

static void note_file(struct pass *pass, const struct file *file) {
    const struct format *format = file->reader.format;
    nimsum_stats *stats = &pass->stats;
    if (format) note_kind(&stats->format, format->name);
    note_kind(&stats->compression, compression_name(file->input.compression));
    pass->has_table |= format && format->has_columns;
    pass->uses_width |= format && format->uses_width;
    stats->skipped_titles += file->reader.skipped.titles;
    stats->skipped_comments += file->reader.skipped.comments;
    stats->skipped_empty_rows += file->reader.skipped.empty_rows;
    stats->stored_bytes += file->input.raw.position - file->input.raw.start;
    stats->bytes += file->input.offset;
}

/* Fails if the file has shrunk while it was read, since that explains any other fault in it. */
static bool close_file(struct file_series *series, struct file *file, struct error *error) {
    bool is_whole = !file->is_stitched || raw_check_whole(&file->input.raw, error);
    pthread_mutex_lock(&series->result_lock);
    if (file->is_stitched) note_file(series->pipeline->pass, file);
    pthread_mutex_unlock(&series->result_lock);
    reader_free(&file->reader);
    input_close(&file->input);
    series->open[file->index] = NULL;
    series->open_count--;
    free(file);
    return is_whole;
}

/* `before` is how many positions the earlier files have. Only a shard needs the right number. */
static bool open_file(struct file_series *series, size_t index, uint64_t before, struct error *error) {
    const struct pipeline *pipeline = series->pipeline;
    struct file *file = series->open[index] = calloc(1, sizeof *file);
    if (!file) return fail_memory(error);
    const char *path = series->files->paths[index];
    file->index = index;
    file->users = 1;
    file->reader = (struct reader){.name = input_name(path),
                                   .options = series->files->options,
                                   .kernel = pipeline->pass->kernel,
                                   .task_size = pipeline->largest_task_size,
                                   .wanted_first = larger(pipeline->wanted.low, before) - before,
                                   .wanted_end = pipeline->wanted.high - before};
    /* A handler of SIGBUS cannot tell which of several mapped files is at fault. */
    pipeline->control->input_name = ++series->open_count > 1 ? "one of the input files" : input_name(path);
    if (input_open(&file->input, path, series->files->may_map, &pipeline->control->stop, error)) {
        file->input.raw.is_abandoned = &pipeline->is_ending;
        if (file->input.raw.is_sized && !file->input.compression) file->reader.file = &file->input.raw;
        series->taking = file;
        return true;
    }
    close_file(series, file, error);
    return false;
}

static bool is_sharded(const struct task *task) {
    return task->pipeline->pass->shard.count > 0;
}

/* Whether the next file has been opened, so that its tasks can begin before those of this file end. Such
 * tasks may be dropped and made again, which a pipe would not allow. If the next file cannot be opened, as
 * when too many are, it is tried again once the others are closed. */
static bool goes_on_to_next_file(const struct task *task, const struct file *file) {
    struct file_series *series = task->source;
    size_t next = file->index + 1;
    struct error ignored;
    return next < series->files->count && !is_sharded(task) && is_regular_file(series->files->paths[next]) &&
           open_file(series, next, 0, &ignored);
}

/* Each release of mapped pages interrupts every thread, so releases are rarer where there are more. */
static void plan_release(struct task *task, struct file *file) {
    enum { STRIDE_FOR_A_THREAD = 8 << 20 };
    uint64_t stride = STRIDE_FOR_A_THREAD * larger(task->pipeline->team_size, 2);
    task->used_up.low = file->released;
    file->released = larger(file->released, task->taken.raw_start / stride * stride);
    task->used_up.high = file->released;
}

static double share_taken(const struct file_series *series, const struct file *file) {
    const struct raw_input *raw = &file->input.raw;
    if (!raw->is_regular || (!raw->is_sized && series->files->count == 1)) return -1;
    double share = raw->is_sized ? (double)(raw->position - raw->start) / (double)(raw->end - raw->start) : 1;
    return ((double)file->index + share) / (double)series->files->count;
}

static bool take(struct task *task) {
    struct file_series *series = task->source;
    struct file *file = task->origin = series->taking;
    bool had_ended = file->input.has_ended;
    file->users++;
    if (series->open_count == 1) task->pipeline->control->input_name = file->reader.name;
    size_t wanted = atomic_load(&file->reader.has_backlog) ? 0 : task->pipeline->task_size;
    bool is_taken = input_take(&file->input, &task->taken, wanted, &task->error);
    plan_release(task, file);
    task->share = share_taken(series, file);
    task->is_followed = file->input.has_ended && !had_ended && goes_on_to_next_file(task, file);
    task->is_slow_to_begin = input_is_serial(&series->taking->input);
    return is_taken;
}

static bool load(struct task *task) {
    /* A shard should not fetch the pages of the others. */
    if (is_sharded(task) && task->taken.state == BYTES_MAPPED) return true;
    return input_load(&((struct file *)task->origin)->input, &task->taken, &task->error);
}

static bool check_can_shard(const struct file *file, struct error *error) {
    const struct format *format = file->reader.format;
    if (!format || format->sharding == ALWAYS_SHARDS ||
        (format->sharding == SHARDS_UNCOMPRESSED && !file->input.compression))
        return true;
    return fail(error, ERROR_USAGE,
                "%s: " OPTION("shard") " takes nimb, npy and uncompressed rows files, and this is %s%s; "
                                       "convert it to nimb first",
                file->reader.name, file->input.compression ? "compressed " : "", format->name);
}

static bool cut(struct task *task) {
    struct file_series *series = task->source;
    struct file *file = task->origin;
    struct chunk *chunk = &task->chunk;
    chunk->reader = NULL;
    chunk->fault.kind = ERROR_NONE;
    if (!input_join(&file->input, &task->taken, &task->error)) return false;
    chunk->bytes = task->taken.bytes;
    chunk->size = file->input.knows_encoding ? task->taken.size : 0;
    chunk->seen = file->input.rest_size;
    chunk->offset = file->input.offset;
    chunk->is_last = task->taken.is_last;
    bool is_cut = reader_cut(&file->reader, chunk);
    if (is_sharded(task) && !check_can_shard(file, &task->error)) {
        chunk->reader = NULL;
        chunk->fault.kind = ERROR_NONE;
        return false;
    }
    task->input_size = chunk->size;
    if (!is_cut || !input_keep_rest(&file->input, &task->taken, chunk->size, &task->error)) return false;
    series->uncut = file->index + chunk->is_last;
    if (chunk->is_last && task->is_followed) file->users--;
    /* A reader with a backlog of positions needs more tasks after the file's last bytes. If the next file has
     * begun by then, returning false drops its tasks, and read_on() runs the pipeline again from here. */
    return chunk->is_last == task->is_followed;
}

static bool decode(struct task *task) {
    reader_decode(&task->chunk);
    return task->chunk.fault.kind == ERROR_NONE;
}

static bool stitch(struct task *task) {
    struct file *file = task->origin;
    if (!file->is_stitched) file->reader.positions_before = task->pipeline->next_index;
    file->is_stitched = true;
    bool is_good = reader_stitch(&file->reader, &task->chunk);
    if (!is_good) task->error = task->chunk.fault;
    if (number_parts(task)) return is_good;
    /* A fault after the last position that is wanted belongs to another shard. */
    task->error.kind = ERROR_NONE;
    return false;
}

static bool let_go(struct task *task) {
    struct file *file = task->origin;
    raw_release(&file->input.raw, task->used_up.low, task->used_up.high);
    return --file->users > 0 || close_file(task->source, file, &task->error);
}

/* Reads the first file that is not done, and as many more as can follow it without a break. */
static bool read_on(struct file_series *series, struct error *error) {
    static const struct stage stages[] = {
        {IN_ORDER, take}, {IN_PARALLEL, load}, {IN_ORDER, cut}, {IN_PARALLEL, decode}, {IN_ORDER, stitch}};
    struct pipeline *pipeline = series->pipeline;
    size_t first = series->uncut;
    if (!(series->taking = series->open[first]) && !open_file(series, first, pipeline->next_index, error))
        return false;
    const struct raw_input *raw = series->taking->reader.file;
    bool is_alone = first + 1 == series->files->count || pipeline->pass->shard.count;
    uint64_t size = is_alone && raw ? raw->end - raw->start : UNKNOWN;
    bool is_good =
        pipeline_run(pipeline, &(struct intake){series, stages, COUNT_OF(stages), size, let_go}, error);

    if (!is_good || pipeline->next_index >= pipeline->wanted.high) series->uncut = series->files->count;
    for (size_t index = series->taking->index + 1; index-- > first;) {
        struct file *file = series->open[index];
        bool has_backlog = file && index == series->uncut && file->is_stitched;
        if (file && !has_backlog) is_good = close_file(series, file, error) && is_good;
    }
    return is_good;
}

/* `positions` is their count, or UNKNOWN. On success it becomes the count to the end of the pass's shard. */
static bool read_files(struct pass *pass, const struct files *files, uint64_t *positions,
                       struct error *error) {
    struct pipeline pipeline;
    struct file_series series = {&pipeline, files, .result_lock = PTHREAD_MUTEX_INITIALIZER};
    if (!pipeline_open(&pipeline, pass, 0, *positions, error)) return false;
    bool is_good = (series.open = calloc(files->count + 1, sizeof(struct file *))) || fail_memory(error);
    /* Even an empty shard looks at the first position, for its header. */
    while (is_good && series.uncut < files->count && pipeline.next_index < larger(pipeline.wanted.high, 1))
        is_good = read_on(&series, error);
    if (series.open && series.open[series.uncut]) close_file(&series, series.open[series.uncut], error);
    pipeline.control->input_name = NULL;
    free(series.open);
    if (is_good) *positions = pipeline.next_index;
    return pipeline_close(&pipeline, is_good, error);
}

static bool count_positions(const struct pass *pass, const struct files *files, uint64_t *count,
                            struct error *error) {
    for (size_t index = 0; index < files->count; index++) {
        const char *path = files->paths[index];
        struct stat status;
        if ((same_text(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
            !S_ISREG(status.st_mode))
            return fail(error, ERROR_USAGE,
                        "%s: " OPTION("shard") " reads its input twice, so it needs a file and not a pipe",
                        input_name(path));
    }
    /* This shard lies beyond the end of any file, so the readers count the positions and decode none. */
    struct pass counting = counting_pass(pass);
    counting.shard = (struct shard){UNKNOWN, UNKNOWN};
    off_t place = lseek(STDIN_FILENO, 0, SEEK_CUR);
    bool is_counted = read_files(&counting, files, count, error);
    if (place >= 0) lseek(STDIN_FILENO, place, SEEK_SET);
    return is_counted;
}

/* Whether all are plain files in formats that can be counted without reading their heaps. */
static bool are_quickly_counted(const struct files *files) {
    for (size_t index = 0; index < files->count; index++) {
        char start[16] = {0};
        if (is_regular_file(files->paths[index])) read_small_file(files->paths[index], start, sizeof start);
        const struct format *format = format_for_magic((struct view){(uint8_t *)start, sizeof start});
        if (!format || format->sharding != ALWAYS_SHARDS) return false;
    }
    return files->may_map;
}

/* An output that starts with a count must be held back in a temporary file, unless the count is known first.
 * A fault that such counting meets is ignored, so that the real pass reports it in its turn. */
bool run_files(struct pass *pass, const struct files *files, struct error *error) {
    for (size_t index = 0; pass->format && index < files->count; index++)
        if (!check_is_not_output(files->paths[index], pass->path, error)) return false;
    uint64_t positions = UNKNOWN;
    bool counts = pass->shard.count || (destination_gains_by_count(pass) && are_quickly_counted(files));
    if (counts && !count_positions(pass, files, &positions, error) && pass->shard.count) return false;
    return read_files(pass, files, &positions, error);
}

static bool run(const struct source *source, struct pass *pass, struct error *error) {
    return run_files(pass, &source->files, error);
}

const struct source_type files_type = {"empty", run, NULL, NULL};
