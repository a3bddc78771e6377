/* The file's pass turns each task's moves into blocks, and offers those to the main pass. It then waits until
 * they are used up, so it is never more than its window of tasks ahead, and memory stays flat. */
#include "engine/move_file.h"

#include "engine/thread.h"

/* A short row of text becomes 16 bytes of moves, so a task of the usual size would outgrow the cache. */
enum { MOVE_TASK_SIZE = 128 << 10 };

/* A block is this, then its heaps, then its takes. */
struct block {
    size_t count, width;
};

struct move_file {
    struct move_supply supply;
    const char *path;
    struct pass pass;
    struct control control;
    const struct control *main_control;
    struct call reading;

    /* Under the call's lock. Whoever changes them wakes the other side. */
    struct view offer;
    bool is_counting;

    /* To be read once the call has ended. */
    bool is_good;
    struct error error;

    /* The main pass's own. */
    struct view blocks; /* what is left of the offer */
    uint64_t first_row; /* of the first of them */
};

/* A format with no columns to choose among gives each move as a position of two heaps. */
static bool split_pairs(const struct batch *batch, uint8_t *heaps, uint8_t *takes, struct error *error) {
    for (size_t row = 0; row < batch->count; row++) {
        struct span pair = batch_position(batch, row);
        if (pair.length != 2) return fail_at_position(error, row, "is no move: a move is a heap and a take");
        store_number(heaps, pair.width, row, span_heap(pair, 0));
        store_number(takes, pair.width, row, span_heap(pair, 1));
    }
    return true;
}

static unsigned least_width(const struct kernel *kernel, const struct part *part) {
    return width_for(kernel->or_span(part->move_heaps) | kernel->or_span(part->move_takes));
}

static bool write_block(void *context, const struct part *part, const void *fold, struct sink *sink,
                        struct totals *totals, struct error *error) {
    (void)fold, (void)totals;
    const struct move_file *file = context;
    bool has_moves = part->move_heaps.heaps != NULL;
    struct block block = {part->batch.count,
                          has_moves ? least_width(file->pass.kernel, part) : part->batch.width};
    size_t size = block.count * block.width;
    uint8_t *heaps = sink_reserve(sink, sizeof block + 2 * size, error);
    if (!heaps) return false;
    memcpy(heaps, &block, sizeof block);
    heaps += sizeof block;
    if (has_moves) {
        copy_heaps(heaps, (unsigned)block.width, span_slice(part->move_heaps, 0, block.count));
        copy_heaps(heaps + size, (unsigned)block.width, span_slice(part->move_takes, 0, block.count));
    } else if (!split_pairs(&part->batch, heaps, heaps + size, error)) {
        return false;
    }
    sink_commit(sink, heaps + 2 * size);
    return true;
}

static bool offer_blocks(void *context, struct view bytes, struct error *error) {
    (void)error;
    struct move_file *file = context;
    pthread_mutex_lock(&file->reading.lock);
    file->offer = bytes;
    pthread_cond_broadcast(&file->reading.changed);
    while (file->offer.size && !file->is_counting)
        pthread_cond_wait(&file->reading.changed, &file->reading.lock);
    file->offer.size = 0;
    pthread_mutex_unlock(&file->reading.lock);
    return true;
}

static void read_whole_file(void *context) {
    struct move_file *file = context;
    const struct format *named = format_for_path(file->path);
    struct files files = {
        .paths = &file->path,
        .count = 1,
        .options = {.format = named && named->has_columns ? named : &rows_format, .moves = ""}};
    file->is_good = run_files(&file->pass, &files, &file->error);
}

static bool check_read(const struct move_file *file, struct error *error) {
    if (!file->is_good) *error = file->error;
    return file->is_good;
}

/* The file may be a pipe that stays silent, so the wait must notice if the job is stopped. */
static bool await_change(struct move_file *file, struct error *error) {
    call_await_tick(&file->reading);
    return !file->main_control->stop || fail_stopped(error);
}

/* Leaves no blocks at the end of the file. */
static bool take_offer(struct move_file *file, struct error *error) {
    bool is_running = true;
    pthread_mutex_lock(&file->reading.lock);
    if (file->blocks.bytes) file->offer.size = 0;
    pthread_cond_broadcast(&file->reading.changed);
    while (is_running && !file->offer.size && !file->reading.has_ended)
        is_running = await_change(file, error);
    file->blocks = is_running && file->offer.size ? file->offer : (struct view){0};
    pthread_mutex_unlock(&file->reading.lock);
    return is_running && (file->blocks.size || check_read(file, error));
}

static bool append_numbers(struct buffer *buffer, unsigned *width, struct span numbers, struct error *error) {
    size_t count = buffer->size / *width;
    unsigned wider = (unsigned)larger(*width, numbers.width);
    if (!buffer_resize(buffer, (count + numbers.length) * wider, error)) return false;
    if (wider != *width) copy_heaps(buffer->bytes, wider, (struct span){buffer->bytes, count, *width});
    copy_heaps(buffer->bytes + count * wider, wider, numbers);
    *width = wider;
    return true;
}

static bool fetch(struct move_supply *supply, uint64_t first, size_t count, struct fetched_moves *moves,
                  struct error *error) {
    struct move_file *file = (struct move_file *)supply;
    moves->heaps.size = moves->takes.size = 0;
    moves->heap_width = moves->take_width = 1;
    while (count > 0 && !file->is_counting) {
        if (file->blocks.size == 0 && !take_offer(file, error)) return false;
        if (file->blocks.size == 0) break;
        struct block block;
        memcpy(&block, file->blocks.bytes, sizeof block);
        struct span numbers = {file->blocks.bytes + sizeof block, 2 * block.count, (unsigned)block.width};
        size_t skipped = smaller(first - file->first_row, block.count),
               some = smaller(count, block.count - skipped);
        if (!append_numbers(&moves->heaps, &moves->heap_width, span_slice(numbers, skipped, some), error) ||
            !append_numbers(&moves->takes, &moves->take_width,
                            span_slice(numbers, block.count + skipped, some), error))
            return false;
        first += some;
        count -= some;
        if (skipped + some < block.count) break;
        size_t size = sizeof block + numbers.length * numbers.width;
        file->blocks = (struct view){file->blocks.bytes + size, file->blocks.size - size};
        file->first_row += block.count;
    }
    return true;
}

/* From here on, offers are dropped. */
static void stop_fetching(struct move_file *file) {
    pthread_mutex_lock(&file->reading.lock);
    file->is_counting = true;
    pthread_cond_broadcast(&file->reading.changed);
    pthread_mutex_unlock(&file->reading.lock);
}

static bool count_moves(struct move_supply *supply, uint64_t *count, struct error *error) {
    struct move_file *file = (struct move_file *)supply;
    bool is_running = true;
    stop_fetching(file);
    pthread_mutex_lock(&file->reading.lock);
    while (is_running && !file->reading.has_ended) is_running = await_change(file, error);
    pthread_mutex_unlock(&file->reading.lock);
    *count = is_running ? file->pass.result.totals.positions : 0;
    return is_running && check_read(file, error);
}

static void close_file(struct move_supply *supply) {
    struct move_file *file = (struct move_file *)supply;
    file->control.stop = true;
    stop_fetching(file);
    call_join(&file->reading);
    free(file);
}

struct move_supply *move_file_open(const char *path, const struct pass *main_pass, struct error *error) {
    struct move_file *file = calloc(1, sizeof *file);
    if (!file) {
        fail_memory(error);
        return NULL;
    }
    file->supply = (struct move_supply){
        same_text(path, "-") ? "<stdin>" : path, 0, true, fetch, count_moves, close_file};
    file->path = path;
    file->main_control = main_pass->control;
    file->pass = (struct pass){.kernel = main_pass->kernel,
                               .consumer = {file, HOLD_ALL, .consume = write_block, .receive = offer_blocks},
                               .threads = main_pass->threads,
                               .task_size = MOVE_TASK_SIZE,
                               .control = &file->control};
    if (call_start(&file->reading, read_whole_file, file)) return &file->supply;
    fail(error, ERROR_MEMORY, "%s: no thread can be started to read it", path);
    free(file);
    return NULL;
}
