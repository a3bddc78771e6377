/* Moves that come from a source of their own, one for each position of the whole input.
 *
 * In general a second pass reads the moves on a thread of its own. It offers each task's moves to the main
 * pass, in order, and waits until they are used up, so memory stays flat. Arrays, and an npy file that is one
 * plain array, need no such pass: each task of the main pass reads its own rows of them. */
#include <stdio.h>
#include <sys/stat.h>

#include "engine/pipeline.h"
#include "engine/team.h"
#include "format/given_moves.h"
#include "format/npy/header.h"
#include "source/source.h"

/* The moves of the second pass come in blocks. A block is this header, and then each column. */
struct block {
    uint64_t rows;
    uint32_t columns, width;
};

struct stream {
    struct files files;
    struct pass pass;
    struct control control;
    struct call call;

    /* Under the call's lock. Whoever changes these wakes the other side. */
    struct view offer;
    bool is_counting; /* the main pass wants no more offers */

    /* To be read once the call has ended. */
    bool is_good;
    struct error error;

    /* Only the main pass uses these. */
    struct view blocks; /* what is left of the offer */
    uint64_t first_row; /* of the first of those blocks */
    size_t columns;     /* of the blocks so far */
};

struct supply {
    struct move_supply base;
    const struct pass *pass;
    const char *name; /* for messages */

    /* Sets `moves` to the columns of up to `count` rows from `first` on, kept in the task's buffers. */
    bool (*fetch)(struct supply *supply, struct task *task, uint64_t first, size_t count,
                  struct span moves[2]);

    uint64_t rows;         /* for a stream, known only at its end */
    struct stream *stream; /* null unless a second pass reads the moves */
    struct move_arrays arrays;
    struct {
        struct raw_input raw;
        struct npy_header header;
        struct move_places places;
    } npy;
};

/* Points `moves` at room in the task for `count` rows from `first` on, or for as many as the supply has. */
static bool reserve_rows(const struct supply *supply, const struct move_arrays *columns, struct task *task,
                         uint64_t first, size_t count, struct span moves[2]) {
    count = smaller(count, supply->rows - smaller(first, supply->rows));
    for (size_t column = 0; column < columns->count; column++) {
        unsigned width = move_width(columns, column);
        if (!buffer_resize(&task->moves[column], count * width, &task->error)) return false;
        moves[column] = (struct span){task->moves[column].bytes, count, width};
    }
    return true;
}

static bool fetch_from_arrays(struct supply *supply, struct task *task, uint64_t first, size_t count,
                              struct span moves[2]) {
    if (!reserve_rows(supply, &supply->arrays, task, first, count, moves)) return false;
    read_moves(supply->pass->kernel, &supply->arrays, first, moves);
    return true;
}

static void supply_arrays(struct supply *supply, const struct arrays *arrays) {
    supply->name = "the arrays of moves";
    supply->fetch = fetch_from_arrays;
    supply->rows = arrays->rows;
    supply->arrays.count = ITEM_COUNT(struct heap_array, arrays->items);
    for (size_t column = 0; column < supply->arrays.count; column++) {
        const struct heap_array *array = ITEMS(const struct heap_array, arrays->items) + column;
        supply->arrays.items[column] = (struct move_array){array->data, array->row_stride, array->element};
    }
}

static bool fetch_from_npy(struct supply *supply, struct task *task, uint64_t first, size_t count,
                           struct span moves[2]) {
    _Alignas(64) uint8_t rows[64 << 10]; /* which stay in the cache until their columns are parted */
    rows[0] = 0;                         /* GCC takes the pointer to them for a read */
    struct move_arrays columns =
        columns_of_rows(rows, supply->npy.header.element, supply->npy.places.count, &supply->npy.places);
    size_t row_size = supply->npy.places.count * supply->npy.header.element.size;
    if (!reserve_rows(supply, &columns, task, first, count, moves)) return false;
    for (size_t done = 0, some; done < moves->length; done += some) {
        some = smaller(sizeof rows / row_size, moves->length - done);
        if (!raw_read_at(&supply->npy.raw, supply->npy.header.size + (first + done) * row_size, rows,
                         some * row_size, &task->error))
            return false;
        struct span slices[2] = {{0}};
        for (size_t column = 0; column < columns.count; column++)
            slices[column] = span_slice(moves[column], done, some);
        read_moves(supply->pass->kernel, &columns, 0, slices);
    }
    return true;
}

/* Returns false for any other kind of file, and after any fault, which the second pass then meets and
 * reports. */
static bool supply_npy(struct supply *supply, const char *path) {
    struct stat status;
    if (!is_regular_file(path) || stat(path, &status) != 0)
        return false; /* a pipe must not be opened twice */
    uint8_t bytes[4 << 10] = {0};
    struct view start = {bytes, smaller(sizeof bytes, (uint64_t)status.st_size)};
    struct npy_header *npy = &supply->npy.header;
    struct error ignored;
    if (!raw_open(&supply->npy.raw, path, false, &ignored) ||
        !raw_read_at(&supply->npy.raw, 0, bytes, start.size, &ignored) ||
        !npy_read_header(start, npy, &ignored) || npy->size == 0)
        return false;
    uint64_t columns = npy->holds_moves ? 2 : npy->dimensions == 1 ? 1 : npy->shape[1];
    if (!place_only_moves(columns, npy->is_take_first, &supply->npy.places, &ignored)) return false;
    supply->fetch = fetch_from_npy;
    supply->rows = npy->shape[0];
    return !(npy->is_fortran && columns > 1) && !(npy->holds_moves && npy->dimensions > 1) &&
           npy->size + (uint128)supply->rows * columns * npy->element.size == (uint64_t)status.st_size;
}

/* A format with no columns to choose among gives each move as a position of one heap or two. */
static bool split_positions(const struct batch *batch, size_t columns, uint8_t *numbers,
                            struct error *error) {
    for (size_t row = 0; row < batch->count; row++) {
        struct span move = batch_position(batch, row);
        if (move.length != columns)
            return fail_at_position(error, row,
                                    "is no move: moves are all a heap and a take, or all an action");
        for (size_t column = 0; column < columns; column++)
            store_number(numbers, move.width, column * batch->count + row, span_heap(move, column));
    }
    return true;
}

static bool write_block(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                        struct error *error) {
    (void)totals;
    const struct kernel *kernel = ((const struct stream *)context)->pass.kernel;
    const struct span moves[] = {part->move_heaps, part->move_takes};
    struct block block = {part->batch.count, part->first_length == 1 ? 1 : 2, part->batch.width};
    if (moves[0].heaps) {
        block.columns = moves[1].heaps ? 2 : 1;
        block.width = width_for(kernel->or_span(moves[0]) | kernel->or_span(moves[block.columns - 1]));
    }
    size_t size = block.rows * block.width;
    uint8_t *numbers = sink_reserve(sink, sizeof block + block.columns * size, error);
    if (!numbers) return false;
    memcpy(numbers, &block, sizeof block);
    numbers += sizeof block;
    for (size_t column = 0; moves[0].heaps && column < block.columns; column++)
        copy_heaps(numbers + column * size, block.width, span_slice(moves[column], 0, block.rows));
    if (!moves[0].heaps && !split_positions(&part->batch, block.columns, numbers, error)) return false;
    sink_commit(sink, numbers + block.columns * size);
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
    stream->is_good = run_files(&stream->pass, &stream->files, &stream->error);
}

/* Waits, with the call's lock held, for an offer or for the end of the file. The file may be a pipe that
 * stays silent, so the wait also ends if the job is stopped, or if an earlier task than `task` has failed. */
static bool await_offer(const struct supply *supply, const struct task *task, struct error *error) {
    struct stream *stream = supply->stream;
    pthread_cond_broadcast(&stream->call.changed);
    while (!stream->call.has_ended && (stream->is_counting || !stream->offer.size)) {
        if (supply->pass->control->stop || (task && schedule_has_dropped(&task->pipeline->schedule, task)))
            return fail_stopped(error);
        call_await_tick(&stream->call);
    }
    if (!stream->call.has_ended || stream->is_good) return true;
    *error = stream->error;
    return false;
}

/* Gives the used offer back and takes the next. At the end of the file `blocks` is left empty. */
static bool take_offer(const struct supply *supply, struct task *task) {
    struct stream *stream = supply->stream;
    pthread_mutex_lock(&stream->call.lock);
    if (stream->blocks.bytes) stream->offer.size = 0;
    bool is_good = await_offer(supply, task, &task->error);
    stream->blocks = is_good && stream->offer.size ? stream->offer : (struct view){0};
    pthread_mutex_unlock(&stream->call.lock);
    return is_good;
}

/* Appends to a column that lies in the buffer, and widens the column if the new numbers are wider. */
static bool append_numbers(struct buffer *buffer, struct span *column, struct span more,
                           struct error *error) {
    unsigned width = (unsigned)larger(column->width, more.width);
    if (!buffer_resize(buffer, (column->length + more.length) * width, error)) return false;
    if (column->length && width != column->width)
        copy_heaps(buffer->bytes, width, (struct span){buffer->bytes, column->length, column->width});
    copy_heaps(buffer->bytes + column->length * width, width, more);
    *column = (struct span){buffer->bytes, column->length + more.length, width};
    return true;
}

static bool fetch_from_stream(struct supply *supply, struct task *task, uint64_t first, size_t count,
                              struct span moves[2]) {
    struct stream *stream = supply->stream;
    while (moves->length < count) {
        if (stream->blocks.size == 0 && !take_offer(supply, task)) return false;
        if (stream->blocks.size == 0) break;
        struct block block;
        memcpy(&block, stream->blocks.bytes, sizeof block);
        if (stream->first_row && block.columns != stream->columns)
            return fail(&task->error, ERROR_INPUT, "%s: some moves are a heap and a take, and some an action",
                        supply->name);
        stream->columns = block.columns;
        struct span numbers = {stream->blocks.bytes + sizeof block, block.columns * block.rows, block.width};
        size_t skipped = smaller(first + moves->length - stream->first_row, block.rows),
               some = smaller(count - moves->length, block.rows - skipped);
        for (size_t column = 0; column < block.columns; column++)
            if (!append_numbers(&task->moves[column], &moves[column],
                                span_slice(numbers, column * block.rows + skipped, some), &task->error))
                return false;
        if (skipped + some < block.rows) break;
        size_t size = sizeof block + numbers.length * numbers.width;
        stream->blocks = (struct view){stream->blocks.bytes + size, stream->blocks.size - size};
        stream->first_row += block.rows;
    }
    return true;
}

static bool supply_stream(struct supply *supply, struct stream *stream, const struct files *files,
                          struct error *error) {
    /* A short row of text becomes 16 bytes of moves, so a task of the usual size would outgrow the cache. */
    enum { TASK_SIZE = 128 << 10 };
    const struct format *named = format_for_path(files->paths[0]);
    *stream = (struct stream){
        .files = {files->paths, files->count,
                  .options = {.format = named && named->has_columns ? named : &rows_format, .moves = ""}},
        .pass = {.kernel = supply->pass->kernel,
                 .consumer = {stream, HOLD_ALL, .consume = write_block, .receive = offer_blocks},
                 .threads = supply->pass->threads,
                 .task_size = TASK_SIZE,
                 .control = &stream->control}};
    if (!call_start(&stream->call, read_stream, stream))
        return fail(error, ERROR_MEMORY, "%s: no thread can be started to read it", supply->name);
    supply->base.attach.order = IN_ORDER_WAITING;
    supply->fetch = fetch_from_stream;
    supply->stream = stream;
    return true;
}

/* Tells the second pass to offer no more. With `waits`, it then waits for that pass to end, and so learns how
 * many moves there are. */
static bool end_stream(struct supply *supply, bool waits, struct error *error) {
    struct stream *stream = supply->stream;
    pthread_mutex_lock(&stream->call.lock);
    stream->is_counting = true;
    pthread_cond_broadcast(&stream->call.changed);
    bool is_counted = waits && await_offer(supply, NULL, error);
    if (is_counted) supply->rows = stream->pass.result.totals.positions;
    pthread_mutex_unlock(&stream->call.lock);
    return is_counted;
}

static bool fail_count(const struct supply *supply, const char *positions, struct error *error) {
    fail(error, ERROR_INPUT, "%" PRIu64 " move%s for %s; each position needs exactly one", supply->rows,
         plural(supply->rows), positions);
    return supply->fetch == fetch_from_arrays ? error_prefix(error, "%s: ", supply->name)
                                              : error_in_file(error, supply->name, 0, 0);
}

static bool check_count(struct move_supply *base, uint64_t positions, struct error *error) {
    struct supply *supply = (struct supply *)base;
    char words[48];
    snprintf(words, sizeof words, "%" PRIu64 " position%s", positions, plural(positions));
    return (!supply->stream || end_stream(supply, true, error)) &&
           (supply->rows == positions || fail_count(supply, words, error));
}

static bool attach(struct task *task) {
    struct supply *supply = (struct supply *)task->pipeline->pass->moves;
    if (part_count(task) == 0) return true;
    struct part *parts = parts_of(task), *end = parts + part_count(task);
    struct span moves[2] = {{0}};
    size_t count = end[-1].index + part_positions(end - 1) - parts->index;
    if (count && !supply->fetch(supply, task, parts->index - task->pipeline->first_index, count, moves))
        return drop_parts_from(task, parts);
    for (struct part *part = parts; part < end; part++) {
        size_t at = part->index - parts->index, some = part_positions(part);
        if (some == 0) continue;
        if (at + some > moves->length) {
            if (!supply->stream || end_stream(supply, true, &task->error))
                fail_count(supply, "more positions than that", &task->error);
            return drop_parts_from(task, part);
        }
        part->move_heaps = span_slice(moves[0], at, some);
        if (moves[1].heaps) part->move_takes = span_slice(moves[1], at, some);
    }
    return true;
}

bool run_with_moves(struct pass *pass, struct source positions, struct source moves, struct error *error) {
    struct supply supply = {{{IN_PARALLEL, attach}, check_count}, pass, .npy.raw.descriptor = -1};
    struct stream stream;
    bool is_good = true;
    if (moves.type == &arrays_type) {
        supply_arrays(&supply, &moves.arrays);
    } else {
        const struct files *files = &moves.files;
        supply.name = input_name(files->paths[0]);
        is_good = supply_npy(&supply, files->paths[0]) || supply_stream(&supply, &stream, files, error);
    }
    pass->moves = &supply.base;
    is_good = is_good && positions.type->run(&positions, pass, error);
    pass->moves = NULL;
    if (supply.stream) {
        stream.control.stop = true;
        end_stream(&supply, false, error);
        call_join(&stream.call);
    }
    raw_close(&supply.npy.raw);
    return is_good;
}
