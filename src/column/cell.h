/* How the text of a cell is read, whether it comes from a CSV file, from Arrow, from JSON or from Python. */
#pragma once

#include "base/lines.h"
#include "column/number.h"

struct cell_rule {
    enum spelling spelling;
    bool trusts_floats; /* a float that may have been rounded, such as 1.2e+07, is taken as it is spelled */
};

/* Reads a cell that holds one heap. No function here trims a cell's blanks. */
enum number_problem parse_cell(struct view cell, struct cell_rule rule, uint64_t *heap);

/* A walk through a cell that holds a whole position: `3 6 9`, `[3, 6, 9]` or `(3, 6, 9)`. */
struct heap_walk {
    struct view cell;
    struct cell_rule rule;
    size_t at;
    struct view item; /* the text of the latest heap, or of the problem */
    uint64_t heap;
    enum number_problem problem;
};

/* Returns false at the end of the cell, and at a problem. */
bool next_heap(struct heap_walk *walk);

/* As fail_number(), with advice for a cell that marks a missing value. */
bool fail_heap_cell(struct error *error, size_t at, struct view cell, enum number_problem problem);

/* Reads the "heap", "take" or "action" of a given move, as `what` says. A number that is missing, negative,
 * fractional or huge names no move, and gives NO_MOVE, or 0 for a take. Other text is a fault at byte `at`.
 */
bool read_move_cell(struct view cell, struct cell_rule rule, const char *what, size_t at, uint64_t *number,
                    struct error *error);

enum cell_kind {
    CELL_EMPTY,
    CELL_NUMBERS,    /* a number, even one that is no heap, or a list of them */
    CELL_MISSING,    /* NA, NaN, #N/A and the like */
    CELL_MISSPELLED, /* it was meant for a number: 3 stones, $5 */
    CELL_WORDS,
};

enum cell_kind kind_of_cell(struct view text);

/* Whether there is a # at `at`, and it starts no spreadsheet's error. */
bool opens_comment(struct view text, size_t at);

/* The size of the full-width comma at `at`, or 0. */
static inline size_t wide_comma_size(struct view text, size_t at) {
    return text.size - at >= 3 && memcmp(text.bytes + at, "\xef\xbc\x8c", 3) == 0 ? 3 : 0;
}

static inline uint8_t closing_bracket(uint8_t opening) {
    return opening == '[' ? ']' : opening == '(' ? ')' : 0;
}

static inline bool is_bracketed(struct view cell) {
    return cell.size >= 2 && closing_bracket(cell.bytes[0]) &&
           cell.bytes[cell.size - 1] == closing_bracket(cell.bytes[0]);
}

/* Whether datasets give this name to a column beside their heaps, as they do id and win. */
bool names_label(struct view name);

/* Whether datasets give this name to a column of heaps, as they do heaps and position. */
bool names_heaps(struct view name);
