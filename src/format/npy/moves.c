/* An array with two columns that are moves, not heaps. Its runs are whole rows. */
#include "data/moves.h"

#include "base/limits.h"
#include "format/npy/array.h"
#include "format/npy/npy.h"

static bool take_column(const char **list, uint64_t columns, uint64_t *column) {
    size_t size;
    const char *item = next_item(list, &size);
    return item && parse_count(item, size, column) && (*column)-- && *column < columns;
}

bool choose_move_columns(const struct reader *reader, struct array *array, bool is_take_first,
                         struct error *error) {
    const char *list = reader->options.moves;
    if (!*list) {
        array->move_columns[0] = is_take_first;
        array->move_columns[1] = !is_take_first;
        return array->columns == 2 ||
               fail_at_byte(error, 0, "the array has %" PRIu64 " column%s, and moves are two: heap and take",
                            array->columns, plural(array->columns));
    }
    if (array->columns > MOST_HELD_HEAPS)
        return fail_at_byte(error, 0, "a row with a move may have at most %d columns", MOST_HELD_HEAPS);
    return (take_column(&list, array->columns, &array->move_columns[0]) &&
            take_column(&list, array->columns, &array->move_columns[1]) && !list &&
            array->move_columns[0] != array->move_columns[1]) ||
           fail(error, ERROR_USAGE,
                "%s: the columns of npy have no names, so " OPTION("moves") " takes two different numbers "
                                                                            "from 1 to %" PRIu64 ", not '%s'",
                reader->name, array->columns,
                excerpt_of(reader->options.moves, strlen(reader->options.moves)).text);
}

bool npy_holds_rows_of_moves(struct view start, uint64_t size, struct npy_header *header) {
    struct error ignored;
    if (!npy_read_header(start, header, &ignored) || header->size == 0) return false;
    bool has_rows = header->holds_moves
                        ? header->dimensions == 1
                        : header->dimensions == 2 && header->shape[1] == 2 && !header->is_fortran;
    return has_rows && header->size + (uint128)header->shape[0] * 2 * header->element.size == size;
}

static void copy_other_columns(const struct array *array, const uint8_t *elements, size_t rows,
                               uint8_t *target) {
    size_t size = array->element.size, low = smaller(array->move_columns[0], array->move_columns[1]),
           high = larger(array->move_columns[0], array->move_columns[1]);
    const struct range kept[] = {{0, low}, {low + 1, high}, {high + 1, array->columns}};
    for (size_t row = 0; row < rows; row++, elements += array->columns * size)
        for (const struct range *range = kept; range < kept + COUNT_OF(kept); range++) {
            if (range->low == range->high) continue;
            memcpy(target, elements + range->low * size, (range->high - range->low) * size);
            target += (range->high - range->low) * size;
        }
}

/* If the moves are at one end of each row, they can be the gap between positions that stay where they are. */
static bool view_in_place(const struct kernel *kernel, const struct array *array, const uint8_t *elements,
                          struct batch *batch) {
    uint64_t low = smaller(array->move_columns[0], array->move_columns[1]),
             high = larger(array->move_columns[0], array->move_columns[1]);
    if (high != 1 && low != array->columns - 2) return false;
    struct batch view = *batch;
    view.heaps = elements + (low == 0 ? 2 * (size_t)batch->width : 0);
    view.gap = 2;
    if (!are_heaps_as_they_lie(kernel, array->element, batch_extent(&view))) return false;
    *batch = view;
    return true;
}

bool split_off_moves(const struct reader *reader, const struct element_run *run, const uint8_t *elements,
                     uint8_t *copy, struct part *part, uint64_t *bad, struct error *error) {
    const struct array *array = &run->array;
    unsigned size = array->element.size;
    size_t rows = run->count / array->columns, length = array->columns - 2;
    struct move_column columns[2];
    for (size_t column = 0; column < 2; column++)
        columns[column] = (struct move_column){elements + array->move_columns[column] * size,
                                               (ptrdiff_t)(array->columns * size), array->element};
    uint8_t *takes = copy + rows * size, *heaps = takes + rows * size;
    read_moves(reader->kernel, columns, 0, rows, copy, takes);
    part->move_heaps = (struct span){copy, rows, size};
    part->move_takes = (struct span){takes, rows, size};
    part->batch = (struct batch){.heaps = heaps, .width = size, .count = rows, .length = length};
    if (length == 0 || view_in_place(reader->kernel, array, elements, &part->batch)) return true;

    copy_other_columns(array, elements, rows, heaps);
    size_t good = convert_elements(reader->kernel, array->element, batch_extent(&part->batch), heaps, error);
    if (good == rows * length) return true;
    size_t column = good % length;
    column += column >= smaller(array->move_columns[0], array->move_columns[1]);
    column += column >= larger(array->move_columns[0], array->move_columns[1]);
    part->batch.count = good / length;
    *bad = run->first + good / length * array->columns + column;
    return false;
}
