/* Reading NumPy arrays. The cut finds runs of elements; in C order, whole-number types are then used where
 * they lie. */
#include "base/limits.h"
#include "format/npy/fortran.h"
#include "format/npy/header.h"

/* Only the cut uses this. In Fortran order, elements are taken from the input long before they are given out.
 */
struct npy_state {
    struct array array;
    uint64_t elements, elements_taken, elements_given;
};

/* Reads the option `moves`, for rows of this length. */
static bool place_moves(const char *name, const char *list, uint64_t length, struct move_places *places,
                        struct error *error) {
    const char *rest = list;
    struct excerpt given = excerpt_of(list, strlen(list));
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
         length, given.text);
    return error_in_file(error, name, 0, 0);
}

static bool begin_array(const struct reader *reader, const struct npy_header *header, uint64_t offset,
                        struct error *error) {
    struct npy_state *state = reader->own;
    uint64_t width = reader->options.width, rows = header->shape[0], columns = header->shape[1];
    const char *moves = reader->options.moves;
    if (header->holds_moves && (!moves || *moves || header->dimensions != 1))
        return fail_at_byte(error, 0, NPY_IS_STRUCTURED);
    if (header->holds_moves || (moves && !*moves && header->dimensions == 1)) {
        columns = header->holds_moves ? 2 : 1;
    } else if (header->dimensions == 1) {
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
    *state = (struct npy_state){.array = array, .elements = rows * columns};
    return true;
}

static bool add_run(struct npy_state *state, struct chunk *chunk, uint64_t count) {
    struct element_run run = {state->array, state->elements_given, count};
    state->elements_given += count;
    return buffer_append(&chunk->notes, &run, sizeof run, &chunk->fault);
}

static bool cut_arrays(const struct reader *reader, struct chunk *chunk, size_t *at) {
    struct npy_state *state = reader->own;
    for (;;) {
        /* A row stays with its move. */
        uint64_t unit = reader->options.moves ? larger(state->array.columns, 1) : 1;
        struct view rest = {chunk->bytes + *at, chunk->size - *at};
        if (state->elements_taken < state->elements) {
            uint64_t count =
                smaller(rest.size / state->array.element.size, state->elements - state->elements_taken);
            if (!state->array.is_stored) count -= count % unit;
            if (count && !(state->array.is_stored ? fortran_store(reader, chunk, &state->array, *at,
                                                                  state->elements_taken, &count)
                                                  : add_run(state, chunk, count)))
                return false;
            if (count == 0) return true;
            state->elements_taken += count;
            *at += count * state->array.element.size;
            continue;
        }
        if (state->elements_given < state->elements) {
            if (!add_run(state, chunk,
                         round_up(fortran_run_length(reader, &state->array, state->elements_given), unit)))
                return false;
            bool lay_in_chunk = state->array.offset >= chunk->offset;
            if (!lay_in_chunk || state->elements_given < state->elements) return true;
        }
        if (rest.size == 0) return true;

        struct npy_header header;
        if (!npy_read_header(rest, &header, &chunk->fault) ||
            (header.size &&
             !begin_array(reader, &header, chunk->offset + *at + header.size, &chunk->fault))) {
            chunk->fault.byte += *at;
            return false;
        }
        if (header.size == 0) return true;
        *at += header.size;
        if (state->array.columns == 0 && !add_run(state, chunk, 0)) return false;
    }
}

static bool cut(struct reader *reader, struct chunk *chunk) {
    const struct npy_state *state = reader->own;
    size_t at = 0, offered = chunk->size;
    chunk->notes.size = 0;
    bool is_good = cut_arrays(reader, chunk, &at);
    chunk->size = at;

    bool is_taken = state->elements_taken == state->elements;
    const struct element_run *runs = ITEMS(const struct element_run, chunk->notes);
    bool has_backlog =
        chunk->notes.size && runs[ITEM_COUNT(struct element_run, chunk->notes) - 1].array.is_stored;
    atomic_store(&reader->has_backlog, has_backlog);
    chunk->is_last &= !has_backlog;
    if (chunk_ends_input(chunk) && (at < offered || !is_taken))
        return fail_at_byte(&chunk->fault, offered, "the file ends inside an npy %s: it was cut short",
                            is_taken ? "header" : "array");
    return is_good;
}

/* Where an element lies, counted from the chunk. A stored array lies before the chunk, so the place wraps
 * around. */
static size_t place_of(const struct chunk *chunk, const struct array *array, uint64_t element) {
    if (array->is_stored) element = element % array->columns * array->rows + element / array->columns;
    return array->offset + element * array->element.size - chunk->offset;
}

static bool needs_copy(const struct element_run *run) {
    return run->array.is_stored || !is_direct_element(run->array.element);
}

/* A run with moves needs room for another copy of the heaps between those. */
static size_t copy_room(const struct reader *reader, const struct element_run *run) {
    size_t copies = reader->options.moves ? run->array.is_stored + 1U : needs_copy(run);
    return copies * run->count * run->array.element.size;
}

/* Notes where a bad element is, for stitch() to name, since only then are the earlier files counted. */
static bool fail_element(struct chunk *chunk, const struct array *array, uint64_t bad) {
    uint64_t column = bad % array->columns;
    chunk->fault.byte = place_of(chunk, array, bad);
    chunk->fault.position = array->first_row + bad / array->columns;
    chunk->fault.heap = column + 1;
    for (size_t index = 0; index < array->moves.count; index++)
        chunk->fault.heap -= array->moves.items[index] < column;
    return false;
}

/* Gives the batch the heaps that stand beside the moves in the run's rows. If a heap is bad, the batch ends
 * before its row. */
static bool take_heaps_beside_moves(const struct kernel *kernel, struct chunk *chunk,
                                    const struct element_run *run, const uint8_t *elements, uint8_t *copy,
                                    struct batch *batch) {
    const struct array *array = &run->array;
    const uint64_t *places = array->moves.items, low = smaller(places[0], places[1]),
                   high = larger(places[0], places[1]);
    /* A move at one end of each row can be the gap between positions that stay where they are. */
    struct batch view = *batch;
    struct error ignored;
    view.gap = (unsigned)array->moves.count;
    view.heaps = elements + (low == 0 ? (size_t)view.gap * view.width : 0);
    if ((high < view.gap || low >= view.length) && is_direct_element(array->element) &&
        convert_elements(kernel, array->element, batch_extent(&view), NULL, &ignored) ==
            batch_extent(&view).length) {
        *batch = view;
        return true;
    }
    const struct range ranges[] = {{0, low}, {low + 1, high}, {high + 1, array->columns}};
    uint8_t *end = copy;
    for (size_t row = 0; row < batch->count; row++, elements += array->columns * batch->width)
        for (const struct range *range = ranges; range < ranges + COUNT_OF(ranges); range++) {
            if (range->low >= range->high) continue;
            memcpy(end, elements + range->low * batch->width, (range->high - range->low) * batch->width);
            end += (range->high - range->low) * batch->width;
        }
    size_t good = convert_elements(kernel, array->element, batch_extent(batch), copy, &chunk->fault),
           column = good % batch->length;
    if (good == batch->count * batch->length) return true;
    column += column >= low;
    column += array->moves.count == 2 && column >= high;
    batch->count = good / batch->length;
    return fail_element(chunk, array, run->first + batch->count * array->columns + column);
}

static bool add_rows_with_moves(const struct kernel *kernel, struct chunk *chunk,
                                const struct element_run *run, const uint8_t *elements, uint8_t *copy,
                                size_t origin) {
    const struct array *array = &run->array;
    size_t rows = run->count / array->columns, length = array->columns - array->moves.count;
    if (array->is_stored) copy += run->count * array->element.size;
    struct part part =
        whole_part((struct batch){copy, array->element.size, .count = rows, .length = length}, origin);
    part.moves = columns_of_rows(elements, array->element, array->columns, &array->moves);
    bool is_good = length == 0 || take_heaps_beside_moves(kernel, chunk, run, elements, copy, &part.batch);
    return add_part(&chunk->parts, part, &chunk->fault) && is_good;
}

/* Turns `count` of the run's elements into heaps. A fault lowers `count` to the elements before it. */
static bool convert(const struct reader *reader, struct chunk *chunk, const struct element_run *run,
                    struct span elements, uint8_t *copy, size_t first, size_t *count) {
    size_t good = convert_elements(reader->kernel, run->array.element, span_slice(elements, first, *count),
                                   copy + first * elements.width, &chunk->fault);
    if (good == *count) return true;
    *count = good;
    return fail_element(chunk, &run->array, run->first + first + good);
}

/* A run may start and end inside a row. A part's origin is its first element, counted through all the runs of
 * the chunk. */
static bool add_rows(const struct reader *reader, struct chunk *chunk, const struct element_run *run,
                     struct span elements, uint8_t *copy, bool is_wanted, size_t origin) {
    uint64_t columns = run->array.columns;
    struct span heaps = {needs_copy(run) ? copy : elements.heaps, elements.length, elements.width};
    bool is_good = true;
    for (size_t done = 0, count; is_good && done < heaps.length; done += count) {
        size_t before = (run->first + done) % columns, left = heaps.length - done;
        bool is_whole = before == 0 && left >= columns;
        count = is_whole ? left / columns * columns : smaller(columns - before, left);
        struct part part = whole_part(
            (struct batch){heaps.heaps + done * heaps.width, heaps.width, .length = columns}, origin + done);
        part.batch.is_signed = is_whole && !needs_copy(run) && run->array.element.kind == 'i';
        is_good =
            !is_wanted || part.batch.is_signed || convert(reader, chunk, run, elements, copy, done, &count);
        part.batch.count = count / columns;
        if (!is_whole) part = fragment_part(span_slice(heaps, done, count), before, columns, origin + done);
        if (!add_part(&chunk->parts, part, &chunk->fault)) return false;
    }
    return is_good;
}

static bool decode_run(const struct reader *reader, struct chunk *chunk, const struct element_run *run,
                       uint8_t *copy, size_t origin) {
    const struct array *array = &run->array;
    if (array->columns == 0)
        return add_part(&chunk->parts,
                        whole_part((struct batch){.heaps = copy, .width = 1, .count = array->rows}, origin),
                        &chunk->fault);
    const uint8_t *elements = array->is_stored ? copy : chunk->bytes + place_of(chunk, array, run->first);
    bool is_wanted =
        array->first_row + run->first / array->columns < reader->wanted_end &&
        array->first_row + (run->first + run->count - 1) / array->columns >= reader->wanted_first;
    if (is_wanted && array->is_stored && !fortran_fetch(reader, chunk, run, copy)) return false;
    if (is_wanted && reader->options.moves)
        return add_rows_with_moves(reader->kernel, chunk, run, elements, copy, origin);
    return add_rows(reader, chunk, run, (struct span){elements, run->count, array->element.size}, copy,
                    is_wanted, origin);
}

static bool decode(const struct reader *reader, struct chunk *chunk) {
    const struct element_run *runs = ITEMS(const struct element_run, chunk->notes);
    size_t count = ITEM_COUNT(struct element_run, chunk->notes), copied = 0, origin = 0;
    for (size_t index = 0; index < count; index++) copied += copy_room(reader, &runs[index]);
    if (!buffer_resize(&chunk->numbers, copied, &chunk->fault)) return false;

    uint8_t *copy = chunk->numbers.bytes;
    for (const struct element_run *run = runs; count > 0; count--, run++) {
        if (!decode_run(reader, chunk, run, copy, origin)) return false;
        copy += copy_room(reader, run);
        origin += larger(run->count, 1);
    }
    return true;
}

static size_t locate(const struct reader *reader, const struct chunk *chunk, const struct part *part,
                     size_t position) {
    (void)reader;
    const struct element_run *run = ITEMS(const struct element_run, chunk->notes);
    size_t element = part->origin;
    for (; element >= larger(run->count, 1); run++) element -= larger(run->count, 1);
    return place_of(chunk, &run->array, run->first + element + position * run->array.columns);
}

static bool stitch(struct reader *reader, struct chunk *chunk) {
    struct error *fault = &chunk->fault;
    return fault->kind != ERROR_INPUT || !fault->heap ||
           error_in_position(fault, reader->positions_before + fault->position + 1, fault->heap);
}

const struct reader_type npy_reader = {
    .state_size = sizeof(struct npy_state),
    .cut = cut,
    .decode = decode,
    .stitch = stitch,
    .locate = locate,
};
