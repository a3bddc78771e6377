/* The cells of a record. The tokeniser here goes a byte at a time, and follows RFC 4180 with the few
 * liberties that people take. It defines what the cells are; the kernel's split_cells() does the same faster
 * for records that take no liberty. */
#pragma once

#include "column/cell.h"
#include "kernel/parse_ops.h"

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
