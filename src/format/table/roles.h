/* What the columns of a table are for. */
#pragma once

#include "column/choice.h"
#include "format/reader.h"
#include "format/table/cells.h"

struct row_layout {
    struct syntax syntax;
    struct cell_rule rule;
    uint64_t first_width;  /* of the first row; 0 if there is none */
    uint64_t width;        /* no row may be wider; 0 if any may */
    uint32_t fewest_cells; /* that the fast paths need: all the chosen, but for the end of the last range */
    bool has_header;
    bool has_row_names; /* as R writes them: a quoted first cell that the header has no name for */
    bool is_single;     /* the heaps are one column, whose cells may be whole positions */
    bool may_be_lists;  /* nothing is known of the columns, so a row may be one list in quotes or brackets */
    bool opens_with_list;
    bool has_index; /* only its first columns are free text, so a comment may still follow the heaps */

    struct column_list heaps; /* empty in a file that has only moves */
    struct column_list kept;
    struct move_places moves;

    struct buffer header; /* its text, unless a row could be just the same */

    /* If the first row might have been meant as a header or a title: what to say when it is refused. */
    const char *doubt;
    uint64_t doubt_end; /* the offset in the input at which it ends */
};

/* Completes a layout that has its separator. The walk is over the header, and null if there is none. A fault
 * is at byte 0 of the header, or else of the first row. */
bool layout_choose_columns(struct row_layout *layout, struct cell_walk *header,
                           const struct read_options *options, struct error *error);

static inline struct cell_walk walk_row(const struct row_layout *layout, struct view text, size_t at) {
    return (struct cell_walk){text, at, .syntax = layout->syntax};
}

/* What stands between kept cells. */
static inline uint8_t kept_separator(const struct row_layout *layout) {
    uint8_t separator = layout->syntax.separator;
    return separator == ' ' || separator == NO_SEPARATOR ? ',' : separator;
}

/* Whether the option chooses some columns, and not all. */
static inline bool lists_columns(const struct read_options *options) {
    return options->columns && !means_all(options->columns);
}

static inline const char *name_in_move(const struct row_layout *layout, size_t side) {
    return layout->moves.count == 1 ? "action" : side ? "take" : "heap";
}

static inline bool has_only_moves(const struct read_options *options) {
    return options->moves && !*options->moves;
}

/* In such a table an empty line is a missing action, since Polars and PyArrow write a null so. */
static inline bool has_only_named_actions(const struct row_layout *layout) {
    return layout->moves.count == 1 && layout->has_header && layout->width == 1;
}
