/* Blanks and lines, one byte at a time, for the slow paths. LF, CRLF and CR each end a line. */
#pragma once

#include "base/buffer.h"

enum { LONGEST_BLANK = 3 };

/* The size of the blank at `at`, or 0. A blank is a tab, or a plain, no-break or full-width space. */
static inline size_t blank_size(struct view text, size_t at) {
    if (at >= text.size) return 0;
    const uint8_t *bytes = text.bytes + at;
    if (bytes[0] == ' ' || bytes[0] == '\t') return 1;
    if (bytes[0] == 0xc2) return text.size - at >= 2 && bytes[1] == 0xa0 ? 2 : 0;
    return bytes[0] == 0xe3 && text.size - at >= 3 && bytes[1] == 0x80 && bytes[2] == 0x80 ? 3 : 0;
}

/* The size of the blank that ends just before `at`, or 0. */
static inline size_t blank_size_before(struct view text, size_t at) {
    for (size_t size = 1; size <= LONGEST_BLANK && size <= at; size++)
        if (blank_size(text, at - size) == size) return size;
    return 0;
}

static inline bool is_letter(int byte) {
    return (unsigned)((byte | 0x20) - 'a') < 26;
}

static inline struct view view_between(struct view text, size_t start, size_t end) {
    return (struct view){text.bytes + start, end - start};
}

static inline bool view_equals(struct view text, const char *other, size_t size) {
    return text.size == size && memcmp(text.bytes, other, size) == 0;
}

size_t skip_blanks(struct view text, size_t at);
size_t skip_white_space(struct view text, size_t at); /* line breaks too */
size_t token_end(struct view text, size_t at);
struct view trim_blanks(struct view text);

size_t line_start(struct view text, size_t at);
size_t line_end(struct view text, size_t at);  /* its line break, or the end of the text */
size_t next_line(struct view text, size_t at); /* just after that */
uint64_t count_lines(struct view text);        /* line breaks */
