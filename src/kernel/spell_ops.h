/* The operations that write numbers as text. */
#pragma once

#include "base/decimal.h"

/* Beats memcpy() on text that is mostly no longer than the step, which is at most COPY_SPILL. It reads and
 * writes up to a step past the text's end. */
enum { SHORT_STEP = 16, COPY_SPILL = 32 };
SPECIALISED uint8_t *copy_in_steps(uint8_t *target, struct view text, size_t step) {
    size_t at = 0;
    do memcpy(target + at, text.bytes + at, step);
    while ((at += step) < text.size);
    return target + text.size;
}

/* Writes up to MOST_SPELLED numbers in decimal, each with the byte that follows it, which is not 0. Returns
 * the end. It reads both on to a multiple of SPELLED_STEP, and needs DECIMAL_ROOM bytes for each of those,
 * and JOIN_SPILL more. */
enum { MOST_SPELLED = 512, SPELLED_STEP = 16 };
typedef uint8_t *spell_operation(struct span numbers, const uint8_t *followers, uint8_t *text);

/* Rows of results are put together from words: up to eight bytes of text each, after as many zero bytes as
 * fill the word. A column has a word for each row, so that vectors can work on many rows at once.
 *
 *     heap        take, in two words
 *     ......3_    .......1  4748364$        3 14748364
 *     .....12_    ........  ......7$   ->   12 7              . is a zero, _ a blank and $ a line break */
enum { WORD_ROWS = 128, WORD_STEP = 8, MOST_ROW_WORDS = 32 };
struct word_column {
    _Alignas(64) uint64_t words[WORD_ROWS];
};

/* A number's last word has seven digits, and the byte that follows them. */
#define LAST_WORD_END UINT64_C(10000000)
#define WORD_END UINT64_C(100000000)

static inline unsigned words_for(uint64_t largest) {
    return largest < LAST_WORD_END ? 1 : largest < LAST_WORD_END * WORD_END ? 2 : 3;
}

/* Fills words_for(largest) columns. The count is a multiple of WORD_STEP. */
typedef void spell_words_operation(const uint64_t *numbers, size_t count, uint64_t largest, uint8_t follower,
                                   struct word_column *columns);

/* The columns that make a row, for each of two kinds of row. Text of any length, such as a list, can go
 * before a word as a piece, which needs COPY_SPILL readable bytes after it. Where one kind has pieces, so has
 * the other, though they may be empty. */
struct word_layout {
    size_t width; /* in words */
    const struct word_column *columns[2][MOST_ROW_WORDS];
    const struct view *pieces[2][MOST_ROW_WORDS]; /* each is null, or has a piece for each row */
    bool has_pieces;
};

/* Writes up to WORD_ROWS rows, each of the kind 0 or 1, and returns their end. It reads on to a multiple of
 * WORD_STEP, and needs room for all those rows' words and pieces, and JOIN_SPILL bytes. */
enum { JOIN_SPILL = 64 };
typedef uint8_t *join_words_operation(const struct word_layout *layout, const uint8_t *kinds, size_t count,
                                      uint8_t *text);
