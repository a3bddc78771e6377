#include "format/table/roles.h"

/* Columns with no name at the end of a header are no columns. */
static bool read_names(const struct row_layout *layout, struct cell_walk *header, struct names *names,
                       struct error *error) {
    size_t named = 0;
    names->unnumbered = layout->has_row_names;
    if (layout->has_row_names && !names_add(names, (struct view){0}, false, error)) return false;
    for (struct cell cell; next_cell(header, &cell);) {
        if (name_count(names) > MOST_NAMED_COLUMNS)
            return fail_at_byte(error, 0, "the header has more than the limit of %d columns",
                                MOST_NAMED_COLUMNS);
        if (!names_add(names, cell_text(cell), cell.is_quoted, error)) return false;
        if (cell_text(cell).size) named = names->ends.size;
    }
    names->ends.size = named;
    return true;
}

/* A file of moves has one column, the action; or two, which are the heap and the take unless their names say
 * the opposite. */
static bool choose_only_moves(struct row_layout *layout, const struct names *names, struct error *error) {
    size_t first = count_index_columns(names);
    size_t count = layout->has_header ? name_count(names) - first : layout->first_width == 1 ? 1 : 2;
    bool is_take_first = layout->has_header && view_equals(name_at(names, first), "take", strlen("take"));
    if (!place_only_moves(count, is_take_first, &layout->moves, error)) return false;
    layout->moves.items[0] += first;
    layout->moves.items[1] += first;
    layout->width = first + count;
    return true;
}

static bool find_moves(struct move_places *places, const struct names *names, const char *text,
                       struct column_list *moves, struct error *error) {
    if (!column_list_read(moves, names, "moves", text, error)) return false;
    for (size_t index = 0; index < range_count(moves); index++)
        for (uint64_t column = range_at(moves, index).low;
             column <= range_at(moves, index).high && places->count <= 2; column++) {
            if (places->count++ == 0) places->items[0] = column;
            places->items[1] = column;
        }
    return places->count == 1 || places->count == 2 ||
           fail(error, ERROR_USAGE,
                OPTION("moves") " takes two columns, the heap's and then the take's, or the action's one");
}

static bool find_heaps(struct row_layout *layout, const struct names *names, const struct column_list *moves,
                       const struct read_options *options, struct error *error) {
    if (!choose_heaps(&layout->heaps, names, options->columns, moves, error))
        return layout->has_header && !options->columns &&
               error_prefix(error, "this line is read as a header, and ");
    struct range bounds = column_bounds(&layout->heaps);
    layout->is_single = bounds.low == bounds.high || layout->syntax.separator == NO_SEPARATOR;
    layout->may_be_lists = !layout->has_header && !lists_columns(options) && !options->moves;
    layout->has_index = !lists_columns(options) && bounds.low > 0;
    layout->syntax.has_free_text = lists_columns(options) || layout->has_index;
    return true;
}

/* With no header, the first row says how many columns there are. */
static bool find_kept(struct row_layout *layout, struct names *names, const struct read_options *options,
                      struct error *error) {
    if (!layout->has_header && !layout->first_width) return true;
    if (!layout->has_header &&
        !names_make_up(names, layout->may_be_lists ? 'h' : 'c', layout->first_width, error))
        return false;
    if (means_all(options->keep->list)) layout->width = name_count(names);
    return keep_choose(options->keep, names, &layout->kept, error);
}

static enum spelling spelling_between(uint8_t separator) {
    return separator == ';' ? SPELLING_EUROPEAN : separator == '\t' ? SPELLING_EITHER_POINT : SPELLING_FLOAT;
}

bool layout_choose_columns(struct row_layout *layout, struct cell_walk *header,
                           const struct read_options *options, struct error *error) {
    struct names names = {0};
    struct column_list moves = {0};
    bool is_chosen = !header || read_names(layout, header, &names, error);
    layout->width = name_count(&names);
    layout->has_header = layout->width > 0;
    if (has_only_moves(options))
        is_chosen = is_chosen && choose_only_moves(layout, &names, error);
    else
        is_chosen = is_chosen &&
                    (!options->moves || find_moves(&layout->moves, &names, options->moves, &moves, error)) &&
                    find_heaps(layout, &names, &moves, options, error) &&
                    (!options->keep || find_kept(layout, &names, options, error));
    names_free(&names);
    column_list_free(&moves);

    uint64_t highest = larger(layout->moves.items[0], layout->moves.items[1]);
    for (size_t index = 0, count = range_count(&layout->heaps); index < count; index++) {
        struct range range = range_at(&layout->heaps, index);
        highest = larger(highest, index + 1 < count ? range.high : range.low);
    }
    layout->fewest_cells = (uint32_t)smaller(highest, UINT32_MAX - 1) + 1;
    struct syntax *syntax = &layout->syntax;
    layout->rule = (struct cell_rule){spelling_between(syntax->separator), options->trusts_floats};
    layout->opens_with_list &= layout->may_be_lists;
    syntax->has_long_quotes = syntax->has_free_text || layout->is_single || layout->opens_with_list;
    /* In free text a full-width comma is punctuation, unless the first line showed that it separates. */
    syntax->has_wide_commas |= syntax->separator == ',' && !syntax->has_free_text;
    return is_chosen;
}
