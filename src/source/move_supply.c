/* Moves that come from a source of their own, one for each position of the whole input.
 *
 * In general a second pass reads the file on a thread of its own. It offers each task's moves to the main
 * pass, in order, and waits until they are used up, so memory stays flat. Arrays, and an npy file that is one
 * plain array, need no such pass: each task of the main pass finds its own rows of them. */

#include "base/lines.h"
#include "engine/pipeline.h"
#include "engine/team.h"
#include "format/npy/header.h"
#include "source/source.h"

/* The moves of the second pass come in blocks. A block is this header, and then each move's numbers. */
struct block {
    uint32_t rows, columns, width;
};

struct supply {
    struct move_supply base;
    const struct pass *pass;
    const char *name; /* for messages */
    enum { FROM_ARRAYS, FROM_NPY, FROM_STREAM } kind;
    uint64_t rows; /* of a stream, UNKNOWN until its end */
    struct given_columns arrays;

    struct {
        struct raw_input raw;
        struct npy_header header;
        struct move_places places;
    } npy;

    struct stream {
        struct files files;
        struct pass pass;
        struct control control;
        struct call call;
        struct error error; /* to be read once the call has ended */

        /* Under the call's lock. Whoever changes these wakes the other side. */
        struct view offer;
        bool is_counting; /* the main pass wants no more offers */

        /* Only the main pass uses these. */
        struct view blocks; /* what is left of the offer */
        uint64_t first_row; /* of the first of those blocks */
        size_t columns;     /* of the blocks so far */
    } stream;
};

static void supply_arrays(struct supply *supply, const struct arrays *arrays) {
    supply->name = "the arrays of moves";
    supply->rows = arrays->rows;
    supply->arrays.count = arrays->first->count;
    for (size_t column = 0; column < supply->arrays.count; column++) {
        const struct heap_array *array = &arrays->first->arrays[column];
        supply->arrays.items[column] = (struct given_column){array->data, array->row_stride, array->element};
    }
}

/* Returns false for any other kind of file, and after any fault, which the second pass then reports. */
static bool supply_npy(struct supply *supply, const char *path) {
    struct raw_input *raw = &supply->npy.raw;
    struct npy_header *npy = &supply->npy.header;
    struct view start;
    struct error ignored;
    /* A pipe must not be opened twice. */
    if (!is_regular_file(path) || !raw_open(raw, path, false, &ignored) ||
        !raw_peek(raw, 1, &start, &ignored) || !npy_read_header(start, npy, &ignored) || npy->size == 0)
        return false;
    uint64_t columns = npy->shape[1], file_size = raw->is_sized ? raw->end : start.size;
    supply->kind = FROM_NPY;
    supply->rows = npy->shape[0];
    return place_only_moves(columns, npy->is_take_first, &supply->npy.places, &ignored) &&
           !(npy->is_fortran && columns > 1) && !(npy->holds_moves && npy->dimensions > 1) &&
           npy->size + (uint128)supply->rows * columns * npy->element.size == file_size;
}

/* For unsigned numbers that are one move after another, each of `length` numbers. */
static struct given_columns columns_of_numbers(struct span numbers, size_t length) {
    return columns_of_rows(numbers.heaps, (struct element_type){'u', numbers.width, false}, length,
                           &(struct move_places){{0, 1}, length});
}

/* The second pass narrows the moves, since the main pass copies them in an ordered stage. */
static bool write_blocks(void *context, const struct part *part, struct sink *sink, struct error *error) {
    const struct kernel *kernel = ((const struct stream *)context)->pass.kernel;
    struct given_columns columns = part->moves;
    /* A format with no columns to choose among gives each move as a position of one heap or two. */
    if (!columns.count)
        columns = columns_of_numbers(batch_extent(&part->batch), part->first_length == 1 ? 1 : 2);
    for (size_t row = 0; !part->moves.count && row < part->batch.count; row++)
        if (batch_length(&part->batch, row) != columns.count)
            return fail_at_position(error, row,
                                    "is no move: moves are all a heap and a take, or all an action");
    for (size_t done = 0; done < part->batch.count; done += MOST_READ_MOVES) {
        struct given_numbers moves;
        struct block block = {(uint32_t)smaller(part->batch.count - done, MOST_READ_MOVES),
                              .columns = (uint32_t)columns.count};
        read_moves(kernel, &columns, NULL, block.rows, &moves);
        columns.first += block.rows;
        block.width =
            width_for(kernel->or_span(moves.columns[0]) | kernel->or_span(moves.columns[columns.count - 1]));
        size_t size = sizeof block + block.rows * columns.count * block.width;
        uint8_t *bytes = sink_reserve(sink, size, error);
        if (!bytes) return false;
        memcpy(bytes, &block, sizeof block);
        interleave(bytes + sizeof block, block.width, moves.columns, columns.count, block.rows);
        sink_commit(sink, bytes + size);
    }
    return true;
}

static bool offer_blocks(void *context, struct view bytes, struct error *error) {
    (void)error;
    struct stream *stream = context;
    pthread_mutex_lock(&stream->call.lock);
    stream->offer = bytes;
    pthread_cond_broadcast(&stream->call.changed);
    while (stream->offer.size && !stream->is_counting)
        pthread_cond_wait(&stream->call.changed, &stream->call.lock);
    stream->offer.size = 0;
    pthread_mutex_unlock(&stream->call.lock);
    return true;
}

static void read_stream(void *context) {
    struct stream *stream = context;
    if (run_files(&stream->pass, &stream->files, &stream->error)) stream->error.kind = ERROR_NONE;
}

static bool supply_stream(struct supply *supply, const struct files *files, struct error *error) {
    /* A short row of text becomes 16 bytes of moves, so a task of the usual size would outgrow the cache. */
    enum { TASK_SIZE = 128 << 10 };
    const struct format *named = format_for_path(files->paths[0]);
    struct stream *stream = &supply->stream;
    stream->files = (struct files){
        files->paths, files->count,
        .options = {.format = named && named->has_columns ? named : &rows_format, .moves = ""}};
    stream->pass =
        (struct pass){.kernel = supply->pass->kernel,
                      .consumer = {stream, HOLD_ALL, .consume = write_blocks, .receive = offer_blocks},
                      .threads = supply->pass->threads,
                      .task_size = TASK_SIZE,
                      .control = &stream->control};
    if (!call_start(&stream->call, read_stream, stream))
        return fail(error, ERROR_MEMORY, "%s: no thread can be started to read it", supply->name);
    supply->base.attach.order = IN_ORDER_WAITING;
    supply->kind = FROM_STREAM;
    supply->rows = UNKNOWN;
    return true;
}

/* Gives any used offer back, and waits for the next or for the end of the file, which leaves `blocks` empty.
 * With `is_counting` no more offers are wanted. The file may be a pipe that stays silent, so the wait also
 * ends if the job is stopped, or if an earlier task than `task` has failed. */
static bool await_offer(struct supply *supply, const struct task *task, bool is_counting,
                        struct error *error) {
    struct stream *stream = &supply->stream;
    bool is_stopped = false;
    pthread_mutex_lock(&stream->call.lock);
    if (stream->blocks.bytes) stream->offer.size = 0;
    stream->is_counting |= is_counting;
    pthread_cond_broadcast(&stream->call.changed);
    while (!stream->call.has_ended && (stream->is_counting || !stream->offer.size)) {
        is_stopped = supply->pass->control->stop || stream->control.stop || (task && task_is_dropped(task));
        if (is_stopped) break;
        call_await_tick(&stream->call);
    }
    bool has_ended = stream->call.has_ended;
    stream->blocks = is_stopped || has_ended ? (struct view){0} : stream->offer;
    pthread_mutex_unlock(&stream->call.lock);
    if (!has_ended) return !is_stopped || fail_stopped(error);
    supply->rows = stream->pass.totals.positions;
    if (stream->error.kind != ERROR_NONE) *error = stream->error;
    return stream->error.kind == ERROR_NONE;
}

/* Appends to numbers that lie in the buffer, and widens those if the new ones are wider. */
static bool append_numbers(struct buffer *buffer, struct span *numbers, struct span more,
                           struct error *error) {
    unsigned width = (unsigned)larger(numbers->width, more.width);
    if (!buffer_resize(buffer, (numbers->length + more.length) * width, error)) return false;
    if (width != numbers->width)
        copy_heaps(buffer->bytes, width, (struct span){buffer->bytes, numbers->length, numbers->width});
    copy_heaps(buffer->bytes + numbers->length * width, width, more);
    *numbers = (struct span){buffer->bytes, numbers->length + more.length, width};
    return true;
}

static bool fetch_from_stream(struct supply *supply, struct task *task, uint64_t first, uint64_t end,
                              struct given_columns *moves) {
    struct stream *stream = &supply->stream;
    struct span numbers = {0};
    while (stream->first_row < end) {
        if (stream->blocks.size == 0 && !await_offer(supply, task, false, &task->error)) return false;
        if (stream->blocks.size == 0) break;
        struct block block;
        memcpy(&block, stream->blocks.bytes, sizeof block);
        if (stream->first_row && block.columns != stream->columns)
            return fail(&task->error, ERROR_INPUT, "%s: some moves are a heap and a take, and some an action",
                        supply->name);
        stream->columns = block.columns;
        struct range held = {stream->first_row, stream->first_row + block.rows};
        struct span all = {stream->blocks.bytes + sizeof block, block.rows * stream->columns, block.width};
        size_t from = (range_clamp(held, first) - held.low) * block.columns,
               to = (range_clamp(held, end) - held.low) * block.columns;
        if (!append_numbers(&task->moves, &numbers, span_slice(all, from, to - from), &task->error))
            return false;
        if (end < held.high) break;
        stream->blocks =
            view_between(stream->blocks, sizeof block + all.length * all.width, stream->blocks.size);
        stream->first_row = held.high;
    }
    if (numbers.length) *moves = columns_of_numbers(numbers, stream->columns);
    return true;
}

/* Finds the moves of the rows from `first` up to `end`, or of as many of those as the supply has. */
static bool fetch(struct supply *supply, struct task *task, uint64_t first, uint64_t end,
                  struct given_columns *moves) {
    if (supply->kind == FROM_STREAM) return fetch_from_stream(supply, task, first, end, moves);
    *moves = supply->arrays;
    moves->first = first;
    if (supply->kind == FROM_ARRAYS || first >= supply->rows) return true;
    const struct npy_header *npy = &supply->npy.header;
    size_t length = supply->npy.places.count, row_size = length * npy->element.size;
    if (!buffer_resize(&task->moves, (smaller(end, supply->rows) - first) * row_size, &task->error))
        return false;
    *moves = columns_of_rows(task->moves.bytes, npy->element, length, &supply->npy.places);
    return raw_read_at(&supply->npy.raw, npy->size + first * row_size, task->moves.bytes, task->moves.size,
                       &task->error);
}

static bool fail_count(const struct supply *supply, const char *positions, struct error *error) {
    fail(error, ERROR_INPUT, "%" PRIu64 " move%s for %s; each position needs exactly one", supply->rows,
         plural(supply->rows), positions);
    return supply->kind == FROM_ARRAYS ? error_prefix(error, "%s: ", supply->name)
                                       : error_in_file(error, supply->name, 0, 0);
}

static bool check_count(struct move_supply *base, uint64_t positions, struct error *error) {
    struct supply *supply = (struct supply *)base;
    char words[48];
    snprintf(words, sizeof words, "%" PRIu64 " position%s", positions, plural(positions));
    return (supply->kind != FROM_STREAM || await_offer(supply, NULL, true, error)) &&
           (supply->rows == positions || fail_count(supply, words, error));
}

static bool attach(struct task *task) {
    struct supply *supply = (struct supply *)task->pipeline->pass->moves;
    if (part_count(task) == 0) return true;
    struct part *parts = parts_of(task), *end = parts + part_count(task);
    struct given_columns moves = {0};
    uint64_t first = parts->index - task->pipeline->first_index,
             count = end[-1].index + part_positions(end - 1) - parts->index;
    if (count && !fetch(supply, task, first, first + count, &moves)) return drop_parts_from(task, parts);
    for (struct part *part = parts; part < end; part++) {
        size_t before = part->index - parts->index;
        part->moves = moves;
        part->moves.first += before;
        if (part_positions(part) && first + before + part_positions(part) > supply->rows) {
            fail_count(supply, "more positions than that", &task->error);
            return drop_parts_from(task, part);
        }
    }
    return true;
}

bool run_with_moves(struct pass *pass, struct source positions, struct source moves, struct error *error) {
    struct supply supply = {{{IN_PARALLEL, attach}, check_count}, pass, .npy.raw.descriptor = -1};
    bool is_good = true;
    if (moves.type == &arrays_type) {
        supply_arrays(&supply, &moves.arrays);
    } else {
        const struct files *files = &moves.files;
        supply.name = input_name(files->paths[0]);
        is_good = supply_npy(&supply, files->paths[0]) || supply_stream(&supply, files, error);
    }
    pass->moves = &supply.base;
    is_good = is_good && positions.type->run(&positions, pass, error);
    pass->moves = NULL;
    if (supply.kind == FROM_STREAM) {
        supply.stream.control.stop = true;
        await_offer(&supply, NULL, true, &(struct error){0});
        pthread_join(supply.stream.call.thread, NULL);
    }
    raw_close(&supply.npy.raw);
    return is_good;
}
