/* Reading NumPy arrays. The cut finds runs of elements; integers in C order are then used where they lie. */
#include <unistd.h>

#include "format/npy/header.h"
#include "format/reader.h"
#include "io/descriptor.h"

struct array {
    struct element_type element;
    bool is_stored; /* it is in Fortran order, so none of its rows is whole before its end */
    uint64_t rows, columns;
    uint64_t offset;          /* of its data in the input */
    uint64_t first_row;       /* among all positions of the input */
    struct move_places moves; /* if the reader was asked for moves */
};

/* Whole rows of an array, or a fragment of one row. It becomes a part, whose origin is the run's index. */
struct element_run {
    struct array array;
    uint64_t row, column; /* of its first element */
    size_t rows, length;
};

struct npy_state {
    /* Only the cut uses these. In Fortran order, elements are taken long before they are given out. */
    struct array array;
    uint64_t elements, elements_taken, elements_given;

    /* Holds the stored arrays, at their offsets in the input, unless the input itself can be read again. */
    int spool;
    bool has_spool;
};

/* Fortran order puts each row's heaps far apart, so such an array is stored first, and then fetched a run of
 * rows at a time. That takes a read for each column of each run, and the more columns, the more runs too. So
 * an array of many columns is transposed on its way to the store, in panels, and a run takes a read a
 * panel:
 *
 *     the array       Fortran order      panels of two columns
 *     a b c d         a e i  b f j       a b  e f  i j
 *     e f g h         c g k  d h l       c d  g h  k l
 *     i j k l
 */
enum {
    RUN_TASKS = 4,      /* the size of a run, and of a panel */
    FEW_COLUMNS = 4096, /* up to which the reads of a run are large enough without panels */
};

static uint64_t run_elements(const struct reader *reader, const struct array *array) {
    return larger(RUN_TASKS * reader->task_size / array->element.size, 1);
}

/* Panels of one column are Fortran order itself, so such an array is stored as it is. */
static uint64_t panel_columns(const struct reader *reader, const struct array *array) {
    uint64_t most = run_elements(reader, array);
    return array->columns > smaller(FEW_COLUMNS, most) ? larger(most / array->rows, 1) : 1;
}

/* Copies columns that lie one after another into rows that are `stride` elements apart. */
SPECIALISED void transpose(uint8_t *target, size_t stride, const uint8_t *source, size_t rows, size_t columns,
                           unsigned size) {
    for (size_t column = 0; column < columns; column++)
#pragma GCC unroll 4
        for (size_t row = 0; row < rows; row++)
            store_number(target, size, row * stride + column, load_number(source, size, column * rows + row));
}

/* Stores some of the `count` elements at byte `at` of the chunk, and lowers `count` to how many it took. */
static bool store_columns(struct npy_state *state, struct chunk *chunk, size_t at, uint64_t *count) {
    const struct array *array = &state->array;
    const uint8_t *elements = chunk->bytes + at;
    unsigned size = array->element.size;
    uint64_t step = panel_columns(chunk->reader, array);
    if (!is_wanted(chunk->reader, array->first_row, array->rows) || (step == 1 && chunk->reader->file))
        return true;
    if (step > 1) {
        uint64_t columns = smaller(step, array->columns - state->elements_taken / array->rows);
        *count = *count >= columns * array->rows ? columns * array->rows : 0;
        if (*count == 0) return true;
        if (!buffer_resize(&chunk->numbers, *count * size, &chunk->fault)) return false;
        FOR_WIDTH(size, transpose(chunk->numbers.bytes, columns, elements, array->rows, columns, WIDTH));
        elements = chunk->numbers.bytes;
    }
    if (!state->has_spool && (state->spool = open_spool(&chunk->fault)) < 0) return false;
    state->has_spool = true;
    return write_spool(state->spool, chunk->offset + at, elements, *count * size, &chunk->fault);
}

/* Fills the chunk's `starts` with stored bytes. */
static bool fetch(struct chunk *chunk, bool is_panel, uint64_t offset, size_t size) {
    const struct raw_input *file = chunk->reader->file;
    const struct npy_state *state = chunk->reader->own;
    if (!buffer_resize(&chunk->starts, size, &chunk->fault)) return false;
    if (file && !is_panel)
        return raw_read_at(file, file->start + offset, chunk->starts.bytes, size, &chunk->fault);
    return read_fully_at(state->spool, SPOOL_NAME, offset, chunk->starts.bytes, size, &chunk->fault);
}

/* Writes a stored run in C order. */
static bool fetch_run(struct chunk *chunk, const struct element_run *run, uint8_t *target) {
    const struct array *array = &run->array;
    size_t size = array->element.size, step = panel_columns(chunk->reader, array), rows = run->rows,
           length = run->length;
    for (size_t done = 0, count; done < length; done += count) {
        /* Of this panel's `columns`, the run has `count`, after the first `skipped`. */
        size_t skipped = (run->column + done) % step, before = run->column + done - skipped;
        size_t columns = smaller(step, array->columns - before);
        uint64_t first = before * array->rows + run->row * columns + skipped;
        count = smaller(columns - skipped, length - done);
        if (!fetch(chunk, step > 1, array->offset + first * size, ((rows - 1) * columns + count) * size))
            return false;
        const uint8_t *fetched = chunk->starts.bytes;
        if (step == 1) FOR_WIDTH(size, transpose(target + done * size, length, fetched, rows, 1, WIDTH));
        for (size_t row = 0; step > 1 && row < rows; row++)
            memcpy(target + (row * length + done) * size, fetched + row * columns * size, count * size);
    }
    return true;
}

/* Reads the option `moves`, for rows of this length. */
static bool place_moves(const char *name, const char *list, uint64_t length, struct move_places *places,
                        struct error *error) {
    const char *rest = list;
    struct excerpt shown_list = excerpt_of(list, strlen(list));
    bool is_good = true;
    if (length > MOST_HELD_HEAPS)
        return fail_at_byte(error, 0, "a row with a move may have at most %d columns", MOST_HELD_HEAPS);
    for (places->count = 0; is_good && rest && places->count < 2; places->count++) {
        size_t size;
        uint64_t number = 0;
        const char *item = next_item(&rest, &size);
        is_good = item && parse_count(item, size, &number) && range_holds((struct range){1, length}, number);
        places->items[places->count] = places->items[1] = number - 1;
    }
    if (is_good && !rest && (places->count == 1 || places->items[0] != places->items[1])) return true;
    fail(error, ERROR_USAGE,
         "the columns of npy have no names, so " OPTION("moves") " takes one number or two different ones, "
                                                                 "from 1 to %" PRIu64 ", not '%s'",
         length, shown_list.text);
    return error_in_file(error, name, 0, 0);
}

static bool begin_array(const struct reader *reader, const struct npy_header *header, uint64_t offset,
                        struct error *error) {
    struct npy_state *state = reader->own;
    uint64_t width = reader->options.width, rows = header->shape[0], columns = header->shape[1];
    const char *moves = reader->options.moves;
    if (header->holds_moves && (!moves || *moves || header->dimensions != 1))
        return fail_at_byte(error, 0, NPY_IS_STRUCTURED);
    if (header->dimensions == 1 && (!moves || *moves)) {
        if (width && rows % width)
            return fail_at_byte(error, 0,
                                "the array's %" PRIu64
                                " elements are no whole number of positions of " OPTION("width") " %" PRIu64,
                                rows, width);
        columns = width ? width : rows;
        rows = width ? rows / width : 1;
    }
    if ((uint128)rows * columns > INT64_MAX / 8)
        return fail_at_byte(error, 0, "the array's shape is too large for any file");
    if (columns == 0 && rows > MOST_EMPTY_NPY_ROWS)
        return fail_at_byte(error, 0,
                            "the shape (%" PRIu64
                            ", 0) would make endless empty positions from no data; the limit is %d",
                            rows, MOST_EMPTY_NPY_ROWS);
    bool is_stored = header->is_fortran && header->dimensions == 2 && rows > 1 && columns > 1;
    struct array array = {header->element, is_stored, rows, columns, .offset = offset};
    array.first_row = state->array.first_row + state->array.rows;
    if (moves && !(*moves ? place_moves(reader->name, moves, columns, &array.moves, error)
                          : place_only_moves(columns, header->is_take_first, &array.moves, error)))
        return false;
    state->array = array;
    state->elements = rows * columns;
    state->elements_taken = state->elements_given = 0;
    return true;
}

/* Notes the array's next run, and lowers `count` to the elements that the run has. */
static bool add_run(struct npy_state *state, struct chunk *chunk, uint64_t *count) {
    uint64_t columns = state->array.columns, given = state->elements_given;
    struct element_run run = {state->array, .row = given / columns, .column = given % columns};
    run.length = smaller(*count, columns - run.column);
    run.rows = run.length == columns ? smaller(*count, state->elements - given) / columns : 1;
    *count = run.rows * run.length;
    state->elements_given += *count;
    return buffer_append(&chunk->notes, &run, sizeof run, &chunk->fault);
}

/* Moves `*at` past what can be used of the chunk, as far as any fault. */
static void cut_arrays(struct npy_state *state, struct chunk *chunk, size_t *at) {
    const struct reader *reader = chunk->reader;
    const struct array *array = &state->array;
    for (;;) {
        uint64_t least = reader->options.moves ? array->columns : 1; /* a row stays with its move */
        struct view rest = {chunk->bytes + *at, chunk->size - *at};
        if (state->elements_taken < state->elements) {
            uint64_t count =
                smaller(rest.size / array->element.size, state->elements - state->elements_taken);
            if (count < (array->is_stored ? 1 : least)) return;
            bool is_good =
                array->is_stored ? store_columns(state, chunk, *at, &count) : add_run(state, chunk, &count);
            if (!is_good || count == 0) return;
            state->elements_taken += count;
            *at += count * array->element.size;
            continue;
        }
        if (state->elements_given < state->elements) {
            if (!add_run(state, chunk, &(uint64_t){larger(run_elements(reader, array), least)})) return;
            bool lay_in_chunk = array->offset >= chunk->offset;
            if (!lay_in_chunk || state->elements_given < state->elements) return;
        }
        if (rest.size == 0) return;

        struct npy_header header;
        if (!npy_read_header(rest, &header, &chunk->fault) || header.size == 0 ||
            !begin_array(reader, &header, chunk->offset + *at + header.size, &chunk->fault)) {
            chunk->fault.byte += *at;
            return;
        }
        *at += header.size;
        struct element_run empty = {*array, .rows = array->rows};
        if (array->columns == 0 && !buffer_append(&chunk->notes, &empty, sizeof empty, &chunk->fault)) return;
    }
}

static size_t cut(struct reader *reader, struct chunk *chunk) {
    struct npy_state *state = reader->own;
    size_t at = 0;
    cut_arrays(state, chunk, &at);

    bool is_taken = state->elements_taken == state->elements;
    const struct element_run *runs = ITEMS(const struct element_run, chunk->notes);
    bool has_backlog =
        chunk->notes.size && runs[ITEM_COUNT(struct element_run, chunk->notes) - 1].array.is_stored;
    atomic_store(&reader->has_backlog, has_backlog);
    chunk->is_last &= !has_backlog;
    if (chunk_ends_input(chunk) && (at < chunk->size || !is_taken))
        fail_at_byte(&chunk->fault, chunk->size, "the file ends inside an npy %s: it was cut short",
                     is_taken ? "header" : "array");
    return at;
}

/* Where an element lies, counted from the chunk. The place wraps for a stored array, which lies before it. */
static size_t place_of(const struct chunk *chunk, const struct array *array, uint64_t row, uint64_t column) {
    uint64_t element = array->is_stored ? column * array->rows + row : row * array->columns + column;
    return array->offset + element * array->element.size - chunk->offset;
}

/* Leaves the batch with the heaps that stand beside the moves in its rows. Returns whether those are still to
 * be converted, in which case they are in `copy`. */
static bool leave_out_moves(const struct kernel *kernel, const struct array *array, uint8_t *copy,
                            struct batch *batch) {
    const uint8_t *elements = batch->heaps;
    batch->length -= array->moves.count;
    if (batch->length == 0) return false;
    /* A move at one end of each row can be the gap between positions that stay where they are. */
    const uint64_t *places = array->moves.items, low = smaller(places[0], places[1]),
                   high = larger(places[0], places[1]);
    batch->gap = (unsigned)array->moves.count;
    batch->heaps += low == 0 ? array->moves.count * batch->width : 0;
    if ((high < batch->gap || low >= batch->length) && is_direct_element(array->element) &&
        (array->element.kind == 'u' || !has_sign(kernel->or_span(batch_extent(batch)), batch->width)))
        return false;
    batch->gap = 0;
    batch->heaps = copy;
    const struct range ranges[] = {{0, low}, {low + 1, high}, {high + 1, array->columns}};
    for (size_t row = 0; row < batch->count; row++, elements += array->columns * batch->width)
        for (const struct range *range = ranges; range < ranges + COUNT_OF(ranges); range++) {
            if (range->low >= range->high) continue;
            memcpy(copy, elements + range->low * batch->width, (range->high - range->low) * batch->width);
            copy += (range->high - range->low) * batch->width;
        }
    return true;
}

/* Turns the batch's elements into heaps. A bad one ends the batch before its row, and is the fault. */
static bool convert(struct chunk *chunk, const struct element_run *run, uint8_t *copy, struct batch *batch) {
    const struct array *array = &run->array;
    size_t good =
        convert_elements(chunk->reader->kernel, array->element, batch_extent(batch), copy, &chunk->fault);
    if (!is_direct_element(array->element)) batch->heaps = copy;
    batch->count = good / batch->length;
    if (batch->count == run->rows) return true;
    const uint64_t *places = array->moves.items;
    uint64_t heap = run->column + good % batch->length, column = heap;
    column += array->moves.count > 0 && column >= smaller(places[0], places[1]);
    column += array->moves.count > 1 && column >= larger(places[0], places[1]);
    chunk->fault.byte = place_of(chunk, array, run->row + batch->count, column);
    chunk->fault.position = array->first_row + run->row + batch->count;
    chunk->fault.heap = heap + 1;
    return false;
}

/* A run may need a copy of its elements. Moves are read from that copy, so the heaps then need another. */
static size_t copy_room(const struct element_run *run) {
    return run->rows * run->length * run->array.element.size * (run->array.moves.count ? 2 : 1);
}

static bool decode_run(struct chunk *chunk, size_t index, uint8_t *copy) {
    const struct reader *reader = chunk->reader;
    const struct element_run *run = ITEMS(const struct element_run, chunk->notes) + index;
    const struct array *array = &run->array;
    unsigned width = run->length ? array->element.size : 1;
    const uint8_t *elements =
        array->is_stored ? copy : chunk->bytes + place_of(chunk, array, run->row, run->column);
    struct part part =
        whole_part((struct batch){elements, width, .count = run->rows, .length = run->length}, index);
    bool is_whole = run->length == array->columns,
         must_convert = run->length && is_wanted(reader, array->first_row + run->row, run->rows);
    if (must_convert && array->is_stored && !fetch_run(chunk, run, copy)) return false;
    if (must_convert && reader->options.moves) {
        part.moves = columns_of_rows(elements, array->element, array->columns, &array->moves);
        copy += copy_room(run) / 2;
        must_convert = leave_out_moves(reader->kernel, array, copy, &part.batch);
    } else if (must_convert && is_whole && !array->is_stored && is_direct_element(array->element)) {
        /* The consumer of whole positions checks their signs in its own pass over them. */
        part.batch.is_signed = array->element.kind == 'i';
    }
    bool is_good = !must_convert || part.batch.is_signed || convert(chunk, run, copy, &part.batch);
    if (is_good && !is_whole)
        part = fragment_part(batch_position(&part.batch, 0), run->column, array->columns, index);
    return add_part(&chunk->parts, part, &chunk->fault) && is_good;
}

static bool decode(struct chunk *chunk) {
    const struct element_run *runs = ITEMS(const struct element_run, chunk->notes);
    size_t count = ITEM_COUNT(struct element_run, chunk->notes), room = 0;
    for (size_t index = 0; index < count; index++) room += copy_room(&runs[index]);
    if (!buffer_resize(&chunk->numbers, room, &chunk->fault)) return false;
    for (size_t index = 0, used = 0; index < count; used += copy_room(&runs[index++]))
        if (!decode_run(chunk, index, chunk->numbers.bytes + used)) return false;
    return true;
}

static size_t locate(const struct chunk *chunk, const struct part *part, size_t position) {
    const struct element_run *run = ITEMS(const struct element_run, chunk->notes) + part->origin;
    return place_of(chunk, &run->array, run->row + position, run->column);
}

static void destroy(void *own) {
    const struct npy_state *state = own;
    if (state->has_spool) close(state->spool);
}

const struct reader_type npy_reader = {
    .state_size = sizeof(struct npy_state),
    .cut = cut,
    .decode = decode,
    .locate = locate,
    .destroy = destroy,
};
