/* The shape of a table: the cells of its records, what its columns are for, and what stands at its top. */
#pragma once

#include "column/cell.h"
#include "format/keep.h"
#include "format/reader.h"

/* The tokeniser goes a byte at a time, and follows RFC 4180 with the few liberties that people take. It
 * defines what the cells are; the kernel's split_cells() is a faster way for records that take no liberty. */
struct syntax {
    uint8_t separator;    /* a blank stands for any run of blanks; or NO_SEPARATOR */
    bool has_wide_commas; /* a full-width comma separates too */
    bool has_free_text;   /* cells may hold anything; else a # after a blank starts a comment */
    bool has_long_quotes; /* quotes may hold line breaks */
};

struct cell {
    struct view whole; /* without its quotes, if it has them; those inside are still doubled */
    bool is_quoted;
};

static inline struct view cell_text(struct cell cell) {
    return trim_blanks(cell.whole);
}

struct cell_walk {
    struct view text;
    size_t at; /* after the last cell: the record's line break, or the end of the text */
    struct syntax syntax;
    bool splits_lists; /* a separator ends a cell even inside brackets, as RFC 4180 has it */
    bool is_done;
    bool is_unsure; /* more text might close a quote that this does not */
};

bool next_cell(struct cell_walk *walk, struct cell *cell);

/* Goes on to the next cell from inside one, but outside its quotes. Returns where that one ends. */
size_t finish_cell(struct cell_walk *walk);
void skip_cells(struct cell_walk *walk);

/* Just after the quote that closes the one at `at`; 0 if none does. A quote that would close only on a later
 * line, and in the middle of a cell there, was a stray: to pair the two would swallow the rows between. */
size_t quote_end(struct cell_walk *walk, size_t at);

/* Just after the list of numbers, such as [3, 6], that opens at `at`; 0 if none does. */
size_t list_end(struct view text, size_t at, uint8_t separator);

/* Whether a whole line break is at the end of a line. A CR at the very end of the text may be half a CRLF. */
static inline bool has_line_break_at(struct view text, size_t at) {
    return at + (at < text.size && text.bytes[at] == '\r') < text.size;
}

/* Whether the cell could hold a position, but no single heap. */
static inline bool is_list(struct cell cell) {
    struct view text = cell_text(cell);
    return is_bracketed(text) || (cell.is_quoted && token_end(text, 0) < text.size);
}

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

/* The top of a table says which records are titles, which one is the header, and where the rows start. */
enum { MOST_TITLES = 100 };

/* A record that is not there ends at 0. */
struct record {
    size_t start, end;
    unsigned separators;  /* the set of those that stand outside its quotes and lists */
    struct skipped above; /* the lines that are skipped if this is the header */
};

/* What the cells of a record are, under one separator. Most members count cells. */
struct facts {
    size_t cells, width; /* `width` goes up to the last cell that is filled */
    size_t filled, numbers, missing, phrases;
    size_t chosen, chosen_numbers, chosen_misfits; /* all filled; a misfit is missing or misspelled */
    size_t index_names;                            /* at the start */
    size_t counted;                                /* if its numbers are 0, 1, 2 and so on; else 0 */
    bool opens_with_number, opens_with_quote, opens_with_list, has_list;
    bool has_series, has_label, has_heaps_name, has_wanted_name;
};

/* How far the reading of the top has come. The text is offered again, with more, until the reading is done. A
 * zeroed top is at the start. */
struct top {
    bool is_done;
    size_t at; /* once it is done: where the rows start */
    struct skipped skipped;

    const struct read_options *options;
    struct row_layout *layout;
    struct chunk *chunk;
    struct view text;
    struct view wanted;        /* the first name that the option `columns` gives, if any */
    struct column_list chosen; /* if that option gives only numbers */

    unsigned declared;     /* the separator that a sep= line gives, as a set */
    struct record opening; /* the rows start after this if there is no header */
    struct record last_comment, likely_comment;
    struct record texts[MOST_TITLES + 1]; /* the records above the first position that are no comments */
    size_t text_count;
    bool has_named_header; /* the last of the texts has the wanted name */

    /* These are set once the first position or the end is reached. */
    struct syntax syntax;
    struct record first_row;
    struct facts row;
};

/* Reads on, and fills in the layout once it has seen enough. A fault is left in the chunk. */
void read_top(struct top *top, struct chunk *chunk, struct row_layout *layout);
