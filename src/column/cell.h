/* How the text of a cell is read, whether it comes from a CSV file, from Arrow, from JSON or from Python. */
#pragma once

#include <strings.h>

#include "base/lines.h"

enum spelling {
    SPELLING_INTEGER,      /* digits, perhaps after a plus sign */
    SPELLING_EXACT,        /* also 2.5e6, as an option has it, which was never a float */
    SPELLING_FLOAT,        /* also whole numbers written as floats */
    SPELLING_EITHER_POINT, /* also a decimal comma, which makes 1,000 ambiguous */
    SPELLING_EUROPEAN,     /* where the comma is expected, so 1.000 is ambiguous too */
};

enum number_problem {
    NUMBER_GOOD,
    NUMBER_NONE, /* it does not even look like a number */
    NUMBER_NEGATIVE,
    NUMBER_FRACTIONAL,
    NUMBER_PAST_64_BITS,
    NUMBER_NOT_INTEGER_SPELLING,
    NUMBER_PAST_53_BITS,
    NUMBER_ROUNDED,
    NUMBER_GROUPED,
};

/* A float holds every whole number below this. */
#define FLOAT_LIMIT (UINT64_C(1) << 53)

/* Even if the problem is NUMBER_ROUNDED, `value` has the number as it is spelled. */
enum number_problem parse_number(struct view token, enum spelling spelling, uint64_t *value);

/* Whether text could be one number with its digits in groups of three. If a group after a blank starts with a
 * zero, or no-break spaces part the groups, that is more likely than a list. */
struct digit_groups {
    bool is_grouped, has_zeros, has_no_break_space;
};

struct digit_groups find_groups(struct view token);

/* Says why the token at byte `at` is no heap. Returns false. */
bool fail_number(struct error *error, size_t at, struct view token, enum number_problem problem);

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
 * fractional or huge names no move, and gives NO_MOVE, or 0 for a take. Other text is a fault at `at`. */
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

static inline bool starts_with(struct view text, const char *start) {
    return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

static inline bool has_byte(struct view text, uint8_t byte) {
    return memchr(text.bytes, byte, text.size) != NULL;
}

static inline struct excerpt shown(struct view text) {
    return excerpt_of(text.bytes, text.size);
}

static inline uint8_t closing_bracket(uint8_t opening) {
    return opening == '[' ? ']' : opening == '(' ? ')' : 0;
}

static inline bool is_bracketed(struct view cell) {
    return cell.size >= 2 && closing_bracket(cell.bytes[0]) &&
           cell.bytes[cell.size - 1] == closing_bracket(cell.bytes[0]);
}

/* Whether the text is one of the words, which have blanks between. `compare` is strncmp or strncasecmp. */
bool is_one_of(struct view text, const char *words, int (*compare)(const char *, const char *, size_t));
