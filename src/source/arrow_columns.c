/* Finds the heaps in an Arrow array. It is one column whose cells are positions, or a struct of such a column
 * or of a column for each heap.
 *
 * Numbers, and plain or fixed-size lists of numbers, are read where they lie. Every other type is copied a
 * cell at a time: text, decimals, booleans, dictionaries, list views, and lists of those.
 *
 * Each level of an array has an `offset` of its own, where its slice starts. A struct's offset applies to its
 * children too, and a list's offsets count from its child's. The interface does not say how large most
 * buffers are, so only the lengths that the structs state can be checked. */

#include "column/cell.h"
#include "source/arrow_abi.h"
#include "source/source.h"

enum arrow_kind {
    ARROW_NUMBERS,
    ARROW_NULLS, /* the null type, which is what lists that are all empty are given */
    ARROW_BOOLEANS,
    ARROW_DECIMALS,
    ARROW_TEXTS,
    ARROW_TEXT_VIEWS,

    /* Each of these is followed by another level, for its values. */
    ARROW_CODES, /* of a dictionary */
    ARROW_LISTS,
    ARROW_LIST_VIEWS,
    ARROW_FIXED_LISTS,
};

struct arrow_level {
    enum arrow_kind kind;
    struct element_type element; /* of numbers and codes */
    unsigned width;              /* of an offset or a decimal, in bytes */
    long scale;                  /* how many of a decimal's digits follow the point */
    unsigned length;             /* of a fixed list */
    const struct ArrowArray *array;
};

enum { MOST_ARROW_LEVELS = 4 }; /* a dictionary of lists of codes of text */

/* A column's type, from the outside in. */
struct arrow_column {
    struct arrow_level levels[MOST_ARROW_LEVELS];
    const struct arrow_level *innermost;
    const struct arrow_level *list; /* null if a cell is no list */
};

static bool read_level(const struct ArrowSchema *schema, struct arrow_level *level) {
    static const char letters[] = "cCsSiIlLefg";
    static const char *const numbers[] = {"i8",  "u8",  "i16", "u16", "i32", "u32",
                                          "i64", "u64", "f16", "f32", "f64"};
    /* Hive stores text with no mark that it is text, so binary cells are read as text too. */
    static const struct {
        const char *format;
        enum arrow_kind kind;
        unsigned width;
    } others[] = {{"n", ARROW_NULLS, 0},       {"b", ARROW_BOOLEANS, 0},     {"u", ARROW_TEXTS, 4},
                  {"U", ARROW_TEXTS, 8},       {"z", ARROW_TEXTS, 4},        {"Z", ARROW_TEXTS, 8},
                  {"vu", ARROW_TEXT_VIEWS, 0}, {"vz", ARROW_TEXT_VIEWS, 0},  {"+l", ARROW_LISTS, 4},
                  {"+L", ARROW_LISTS, 8},      {"+vl", ARROW_LIST_VIEWS, 4}, {"+vL", ARROW_LIST_VIEWS, 8}};
    const char *format = schema->format, *letter = strlen(format) == 1 ? strchr(letters, *format) : NULL;
    *level =
        (struct arrow_level){schema->dictionary ? ARROW_CODES : ARROW_NUMBERS, .element = {'u', 1, false}};
    if (letter) return element_type_named(numbers[letter - letters], &level->element);
    if (schema->dictionary) return false;
    unsigned bits = 128;
    if (sscanf(format, "d:%*d,%ld,%u", &level->scale, &bits) > 0) {
        level->kind = ARROW_DECIMALS;
        level->width = bits / 8;
        return level->width >= 4 && level->width <= 32;
    }
    if (sscanf(format, "+w:%u", &level->length) > 0) level->kind = ARROW_FIXED_LISTS;
    for (size_t index = 0; index < COUNT_OF(others); index++)
        if (same_text(format, others[index].format)) {
            level->kind = others[index].kind;
            level->width = others[index].width;
        }
    return level->kind != ARROW_NUMBERS && (level->kind < ARROW_LISTS || schema->n_children == 1);
}

static bool is_struct(const struct ArrowSchema *schema) {
    return same_text(schema->format, "+s");
}

static bool fail_type(const struct ArrowSchema *column, const struct ArrowSchema *values, bool is_in_list,
                      struct error *error) {
    const char *format = values->format, *name = column->name ? column->name : "";
    fail(error, ERROR_INPUT, " holds %s%s (Arrow's format '%s'); heaps are numbers, or lists of numbers",
         is_in_list ? "lists of " : "",
         is_struct(values) ? "structs"
         : *format == 't'  ? "times"
         : *format == '+'  ? "nested values"
                           : "another type",
         excerpt_of(format, strlen(format)).text);
    if (is_struct(values) && !is_in_list) error_append(error, ", so name a field, as in 'state.heaps'");
    return *name ? error_prefix(error, "column '%s'", excerpt_of(name, strlen(name)).text)
                 : error_prefix(error, "the column");
}

/* Fails, with the column's name, for a type that holds no heaps. */
static bool read_arrow_type(const struct ArrowSchema *schema, struct arrow_column *column,
                            struct error *error) {
    *column = (struct arrow_column){0};
    struct arrow_level *level = column->levels;
    for (const struct ArrowSchema *inner = schema;;
         inner = inner->dictionary ? inner->dictionary : inner->children[0]) {
        if (level == column->levels + MOST_ARROW_LEVELS || !read_level(inner, level) ||
            (level->kind >= ARROW_LISTS && column->list))
            return fail_type(schema, inner, column->list != NULL, error);
        if (level->kind >= ARROW_LISTS) column->list = level;
        column->innermost = level++;
        if (column->innermost->kind < ARROW_CODES) return true;
    }
}

static bool fail_malformed_arrow(struct error *error) {
    fail(error, ERROR_INPUT, "the Arrow array lacks a buffer, a child or rows that its schema calls for");
    return false;
}

/* Gives each level its array, after checking that the column has rows up to `end`. */
static bool find_arrow_levels(struct arrow_column *column, const struct ArrowArray *array, size_t end,
                              struct error *error) {
    static const int64_t buffers[] = {[ARROW_NUMBERS] = 2, [ARROW_BOOLEANS] = 2,   [ARROW_DECIMALS] = 2,
                                      [ARROW_TEXTS] = 3,   [ARROW_TEXT_VIEWS] = 3, [ARROW_CODES] = 2,
                                      [ARROW_LISTS] = 2,   [ARROW_LIST_VIEWS] = 3, [ARROW_FIXED_LISTS] = 1};
    uint128 needed = end;
    for (struct arrow_level *level = column->levels; level <= column->innermost; level++) {
        bool has_child = level->kind >= ARROW_LISTS;
        if (!array || array->offset < 0 || array->length < 0 || needed > (uint64_t)array->length ||
            array->n_buffers < buffers[level->kind] || array->n_children != has_child)
            return fail_malformed_arrow(error);
        /* An empty buffer may be a null pointer. */
        if (array->length && buffers[level->kind] > 1 &&
            (!array->buffers[1] || (level->kind == ARROW_LIST_VIEWS && !array->buffers[2])))
            return fail_malformed_arrow(error);
        level->array = array;
        needed = ((uint128)array->offset + needed) * level->length;
        array = has_child ? array->children[0] : array->dictionary;
    }
    return true;
}

static bool fail_null_cell(bool is_position, struct error *error) {
    return fail(error, ERROR_INPUT,
                is_position ? "is null; a position with no heaps is an empty list"
                            : "this element is null; if it marks a missing heap, fill it with 0");
}

struct copying {
    struct cell_rule rule;
    struct buffer heaps;
    uint64_t bits; /* the OR of all the heaps */
    struct error *error;
    bool lacks_position; /* the error is for a whole position, and not for the heap that would come next */
};

static inline bool add_heap(struct copying *copying, uint64_t heap) {
    if (!buffer_reserve(&copying->heaps, sizeof heap, copying->error)) return false;
    store_number(buffer_end(&copying->heaps), sizeof heap, 0, heap);
    copying->heaps.size += sizeof heap;
    copying->bits |= heap;
    return true;
}

static bool add_number(struct copying *copying, struct element_type element, const uint8_t *bytes) {
    uint64_t heap = load_number(bytes, element.size, 0);
    bool is_good = element.kind == 'f'
                       ? convert_elements(NULL, element, (struct span){bytes, 1, element.size},
                                          (uint8_t *)&heap, copying->error)
                       : element.kind == 'u' || !has_sign(heap, element.size) ||
                             fail_negative(copying->error, heap, element.size);
    return is_good && add_heap(copying, heap);
}

/* Divides by ten, and returns the remainder. */
static unsigned drop_digit(uint64_t *words, size_t count) {
    uint128 rest = 0;
    while (count--) {
        rest = rest << 64 | words[count];
        words[count] = (uint64_t)(rest / 10);
        rest %= 10;
    }
    return (unsigned)rest;
}

static bool add_decimal(struct copying *copying, const struct arrow_level *level, const uint8_t *bytes) {
    enum { MOST_DIGITS = 78 };
    uint64_t words[4] = {0}, fraction = 0;
    memcpy(words, bytes, level->width);
    for (long digit = 0; digit < level->scale && digit < MOST_DIGITS; digit++)
        fraction |= drop_digit(words, (level->width + 7) / 8);
    bool is_huge = words[1] | words[2] | words[3];
    for (long digit = 0; digit > level->scale && words[0] && !is_huge; digit--)
        is_huge = __builtin_mul_overflow(words[0], 10, &words[0]);
    const char *cause = bytes[level->width - 1] >> 7 ? "is negative, and a heap is 0 or more"
                        : fraction                   ? "is fractional, and a heap is a whole number"
                        : is_huge ? "is too large: the largest heap is 18446744073709551615"
                                  : NULL;
    return cause ? fail(copying->error, ERROR_INPUT, "this element %s", cause) : add_heap(copying, words[0]);
}

static bool add_text(struct copying *copying, struct view text, bool is_position) {
    struct heap_walk walk = {text, copying->rule, .item = text};
    if (parse_cell(text, walk.rule, &walk.heap) == NUMBER_GOOD) return add_heap(copying, walk.heap);
    walk.cell = walk.item = trim_blanks(text);
    if (!is_position && !(walk.problem = parse_cell(walk.cell, walk.rule, &walk.heap)))
        return add_heap(copying, walk.heap);
    while (is_position && next_heap(&walk))
        if (!add_heap(copying, walk.heap)) return false;
    return !walk.problem || fail_heap_cell(copying->error, 0, walk.item, walk.problem);
}

static bool find_text(const struct arrow_level *level, size_t at, struct view *text) {
    enum { VIEW_BYTES = 16, LONGEST_INLINE = 12 };
    const struct ArrowArray *array = level->array;
    if (level->kind == ARROW_TEXTS) {
        uint64_t start = load_number(array->buffers[1], level->width, at),
                 end = load_number(array->buffers[1], level->width, at + 1);
        *text = start < end && array->buffers[2]
                    ? (struct view){(const uint8_t *)array->buffers[2] + start, end - start}
                    : (struct view){(const uint8_t *)"", 0};
        return start + text->size == end;
    }
    /* A view is four words: a size, and then either the text, or its first bytes, a buffer and an offset. The
     * last buffer has the sizes of those that hold text. */
    const uint8_t *view = (const uint8_t *)array->buffers[1] + at * VIEW_BYTES;
    uint64_t size = load_number(view, 4, 0), buffer = load_number(view, 4, 2),
             start = load_number(view, 4, 3);
    *text = (struct view){view + 4, size};
    if (size <= LONGEST_INLINE) return true;
    if (buffer + 3 >= (uint64_t)array->n_buffers ||
        start + size > load_number(array->buffers[array->n_buffers - 1], 8, buffer))
        return false;
    text->bytes = (const uint8_t *)array->buffers[2 + buffer] + start;
    return true;
}

static bool is_set(const void *bits, size_t at) {
    return ((const uint8_t *)bits)[at / 8] >> at % 8 & 1;
}

// NOLINTNEXTLINE(misc-no-recursion): each call goes one level further in, and there are at most four.
static bool add_cell(struct copying *copying, const struct arrow_level *level, uint64_t row,
                     bool is_position) {
    const struct ArrowArray *array = level->array;
    if (row >= (uint64_t)array->length) return fail_malformed_arrow(copying->error);
    size_t at = (size_t)array->offset + row;
    if (level->kind == ARROW_NULLS ||
        (array->null_count && array->buffers[0] && !is_set(array->buffers[0], at))) {
        copying->lacks_position = is_position || level->kind >= ARROW_LISTS;
        return fail_null_cell(copying->lacks_position, copying->error);
    }
    enum arrow_kind kind = level->kind;
    const uint8_t *values = kind == ARROW_FIXED_LISTS ? NULL : array->buffers[1];
    if (kind == ARROW_NUMBERS) return add_number(copying, level->element, values + at * level->element.size);
    if (kind == ARROW_BOOLEANS) return add_heap(copying, is_set(values, at));
    if (kind == ARROW_DECIMALS) return add_decimal(copying, level, values + at * level->width);
    if (kind == ARROW_CODES)
        return add_cell(copying, level + 1, load_number(values, level->element.size, at), is_position);
    struct view text;
    if (kind == ARROW_TEXTS || kind == ARROW_TEXT_VIEWS)
        return find_text(level, at, &text) ? add_text(copying, text, is_position)
                                           : fail_malformed_arrow(copying->error);

    uint64_t start = kind == ARROW_FIXED_LISTS ? at * level->length : load_number(values, level->width, at);
    uint64_t end = start + level->length;
    if (kind == ARROW_LISTS) end = load_number(values, level->width, at + 1);
    if (kind == ARROW_LIST_VIEWS) end = start + load_number(array->buffers[2], level->width, at);
    for (uint64_t item = start; item < end; item++)
        if (!add_cell(copying, level + 1, item, false)) return false;
    return start <= end || fail_malformed_arrow(copying->error);
}

/* Reads `heaps->rows` cells from row `first` on into memory that `heaps` then owns. If `heaps` has offsets,
 * each cell is a position. The error for a bad cell has its row among those, and its heap within the cell. */
static bool copy_arrow_cells(const struct arrow_column *column, size_t first, bool trusts_floats,
                             struct heap_array *heaps, struct error *error) {
    struct copying copying = {{SPELLING_FLOAT, trusts_floats}, .error = error};
    /* The offsets come first in the same memory, and the heaps that they point to follow. */
    size_t offsets = heaps->offsets.heaps ? heaps->rows + 1 : 0;
    bool is_good = buffer_reserve(&copying.heaps, (offsets + heaps->rows) * sizeof(uint64_t), error);
    copying.heaps.size = offsets * sizeof(uint64_t);
    for (size_t row = 0; is_good && row < heaps->rows; row++) {
        size_t start = ITEM_COUNT(uint64_t, copying.heaps);
        if (offsets) ITEMS(uint64_t, copying.heaps)[row] = start;
        if ((is_good = add_cell(&copying, column->levels, first + row, offsets > 0))) continue;
        error->position = row;
        error->heap = copying.lacks_position ? 0 : ITEM_COUNT(uint64_t, copying.heaps) - start + 1;
    }
    heaps->data = heaps->owned = copying.heaps.bytes;
    if (has_sign(copying.bits, sizeof(uint64_t))) heaps->element.kind = 'u';
    if (is_good && offsets) {
        heaps->columns = ITEMS(uint64_t, copying.heaps)[heaps->rows] = ITEM_COUNT(uint64_t, copying.heaps);
        heaps->offsets.heaps = heaps->data;
    }
    return is_good;
}

static bool lies_as_heaps(const struct arrow_column *column) {
    const struct arrow_level *outer = column->levels;
    bool is_plain_list = outer->kind == ARROW_LISTS || outer->kind == ARROW_FIXED_LISTS;
    return outer[is_plain_list].kind == ARROW_NUMBERS;
}

/* Whether the cells may hold different numbers of heaps. Text may be a list if it is the only column. */
static bool is_ragged(const struct arrow_column *column, bool is_alone) {
    enum arrow_kind kind = column->innermost->kind;
    return column->list ? column->list->kind != ARROW_FIXED_LISTS
                        : is_alone && (kind == ARROW_TEXTS || kind == ARROW_TEXT_VIEWS);
}

/* The column's shape and type, with no data yet. Copied heaps are signed where they can be, as results then
 * are. */
static struct heap_array outline_column(const struct arrow_column *column, size_t rows, bool is_alone) {
    static const uint64_t zero;
    struct element_type element = column->innermost->element;
    if (!lies_as_heaps(column))
        element = (struct element_type){element.kind == 'u' && element.size == 8 ? 'u' : 'i', 8, false};
    size_t length = column->list && column->list->kind == ARROW_FIXED_LISTS ? column->list->length : 1;
    unsigned offset_width = lies_as_heaps(column) && column->list ? column->list->width : 8;
    return (struct heap_array){
        .data = (const uint8_t *)&zero,
        .element = element,
        .rows = rows,
        .columns = length,
        .row_stride = (ptrdiff_t)(length * element.size),
        .column_stride = element.size,
        .offsets = {is_ragged(column, is_alone) ? (const uint8_t *)&zero : NULL, rows + 1, offset_width}};
}

/* How many of `count` elements from `first` on come before a null. A null count of -1 means "not counted". */
static size_t count_valid(const struct ArrowArray *array, size_t first, size_t count) {
    const uint8_t *bits = array->null_count ? array->buffers[0] : NULL;
    if (!bits) return count;
    size_t start = (size_t)array->offset + first, end = start + count, at = start;
    while (at < end && is_set(bits, at))
        at += at % 64 == 0 && at + 64 <= end && load_number(bits, 8, at / 64) == UINT64_MAX ? 64 : 1;
    return at - start;
}

/* Points `heaps` at its rows of the column, from `first` on. Returns false if one of them is or holds a null,
 * and leaves the error to copy_arrow_cells(), which meets that null in its place. */
static bool view_column(const struct arrow_column *column, size_t first, struct heap_array *heaps) {
    const struct arrow_level *list = column->list;
    const struct ArrowArray *values = column->innermost->array;
    if (list && count_valid(list->array, first, heaps->rows) < heaps->rows) return false;
    size_t first_value = list ? ((size_t)list->array->offset + first) * list->length : first;
    size_t start = 0, end = heaps->rows * heaps->columns;
    if (list && heaps->offsets.heaps) {
        heaps->offsets.heaps =
            (const uint8_t *)list->array->buffers[1] + ((size_t)list->array->offset + first) * list->width;
        heaps->columns = (size_t)values->length;
        /* Offsets that are out of order or of bounds are reported when the rows are read. */
        end = smaller(span_heap(heaps->offsets, heaps->rows), heaps->columns);
        start = smaller(span_heap(heaps->offsets, 0), end);
    }
    if (values->length)
        heaps->data = (const uint8_t *)values->buffers[1] +
                      ((size_t)values->offset + first_value) * heaps->element.size;
    return count_valid(values, first_value + start, end - start) == end - start;
}

/* Also checks that the column may stand where it does. */
static bool read_column_type(struct arrow_layout layout, size_t place, struct arrow_column *column,
                             struct error *error) {
    bool is_table = is_struct(layout.schema);
    size_t all = is_table ? (size_t)layout.schema->n_children : 1;
    if (place >= all) {
        fail(error, ERROR_USAGE, "there is no column %zu, from 0, among the %zu", place, all);
        return false;
    }
    if (!read_arrow_type(is_table ? layout.schema->children[place] : layout.schema, column, error))
        return false;
    if (is_ragged(column, false) && layout.count > 1)
        return fail(error, ERROR_INPUT, "a column of lists must be the only one; see " OPTION("columns"));
    return is_table || column->list || is_ragged(column, true) ||
           fail(error, ERROR_INPUT,
                "a lone column of numbers could be one position or many; give lists, or a table");
}

/* Once a bad cell is found, later columns are read only above it, so that the earliest is reported. */
static bool find_columns(struct arrow_layout layout, const struct ArrowArray *array, uint64_t first_index,
                         struct heap_array *found, struct error *error) {
    size_t all_rows = array ? (size_t)array->length : 0, heaps_before = 0, bad_heap = 0;
    bool is_table = all_rows && is_struct(layout.schema);
    size_t rows = is_table ? count_valid(array, 0, all_rows) : all_rows,
           first = is_table ? (size_t)array->offset : 0;
    if (rows < all_rows) fail_null_cell(true, error);
    for (size_t index = 0; index < layout.count; heaps_before += found[index++].columns) {
        size_t place = layout.columns ? layout.columns[index] : index;
        struct arrow_column column;
        if (!read_column_type(layout, place, &column, error) ||
            (rows &&
             !find_arrow_levels(&column, is_table ? array->children[place] : array, first + rows, error)))
            return false;
        found[index] = outline_column(&column, rows, layout.count == 1);
        if (!rows || (lies_as_heaps(&column) && view_column(&column, first, &found[index])) ||
            copy_arrow_cells(&column, first, layout.trusts_floats, &found[index], error))
            continue;
        if (error->kind != ERROR_INPUT) return false;
        rows = error->position;
        bad_heap = error->heap ? heaps_before + error->heap : 0;
    }
    return rows == all_rows || error_in_position(error, first_index + rows + 1, bad_heap);
}

bool source_add_arrow(struct source *source, struct arrow_layout layout, const struct ArrowArray *array,
                      struct error *error) {
    const struct ArrowSchema *schema = layout.schema;
    if (!schema || !schema->release || (array && !array->release))
        return fail(error, ERROR_USAGE, "the Arrow schema or array is NULL, or has been released");
    bool is_table = is_struct(schema);
    if (!layout.columns) layout.count = is_table ? (size_t)schema->n_children : 1;
    if (layout.count == 0) return fail(error, ERROR_INPUT, "the table has no column of heaps");
    if (array && (array->length < 0 || (is_table && (array->offset < 0 || array->n_buffers < 1 ||
                                                     array->n_children != schema->n_children))))
        return fail_malformed_arrow(error);
    struct heap_array *found = calloc(layout.count, sizeof *found);
    if (!found) return fail_memory(error);
    bool is_good =
        find_columns(layout, array, source->arrays.first_index + source->arrays.rows, found, error) &&
        source_add_arrays(source, found, layout.count, error);
    for (size_t index = 0; !is_good && index < layout.count; index++) free(found[index].owned);
    free(found);
    return is_good;
}
