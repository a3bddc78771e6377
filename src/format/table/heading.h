/* The top of a table: which records are titles, which one is the header, and where the rows start. */
#pragma once

#include "format/table/roles.h"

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
