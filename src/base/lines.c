#include "base/lines.h"

#include "base/platform.h"

size_t skip_blanks(struct view text, size_t at) {
    for (size_t size; (size = blank_size(text, at));) at += size;
    return at;
}

size_t skip_white_space(struct view text, size_t at) {
    for (at = skip_blanks(text, at); at < text.size && is_line_break(text.bytes[at]);)
        at = skip_blanks(text, at + 1);
    return at;
}

size_t token_end(struct view text, size_t at) {
    while (at < text.size && !is_line_break(text.bytes[at]) && !blank_size(text, at)) at++;
    return at;
}

struct view trim_blanks(struct view text) {
    text = view_between(text, skip_blanks(text, 0), text.size);
    for (size_t size; (size = blank_size_before(text, text.size));) text.size -= size;
    return text;
}

/* The two searches go in steps, so that a kind of break that a file lacks is not sought to its end. */
enum { SEARCH_STEP = 1024 };

size_t line_start(struct view text, size_t at) {
    for (; at > 0; at -= smaller(at, SEARCH_STEP)) {
        const uint8_t *end = text.bytes + at, *step = end - smaller(at, SEARCH_STEP);
        const uint8_t *feed = find_last_byte(step, '\n', (size_t)(end - step)), *from = feed ? feed : step;
        const uint8_t *found = find_last_byte(from, '\r', (size_t)(end - from));
        if (found || feed) return (size_t)((found ? found : feed) + 1 - text.bytes);
    }
    return 0;
}

size_t line_end(struct view text, size_t at) {
    for (; at < text.size; at += SEARCH_STEP) {
        const uint8_t *step = text.bytes + at;
        size_t size = smaller(text.size - at, SEARCH_STEP);
        const uint8_t *feed = memchr(step, '\n', size);
        const uint8_t *found = memchr(step, '\r', feed ? (size_t)(feed - step) : size);
        if (found || feed) return (size_t)((found ? found : feed) - text.bytes);
    }
    return text.size;
}

size_t next_line(struct view text, size_t at) {
    at = line_end(text, at);
    if (at + 1 < text.size && text.bytes[at] == '\r' && text.bytes[at + 1] == '\n') at++;
    return smaller(at + 1, text.size);
}

/* The loop has no branch, and its counts fit a byte, so that the compiler vectorises it. */
uint64_t count_lines(struct view text) {
    enum { STEP = 240 };
    if (text.size == 0) return 0;
    size_t last = text.size - 1;
    uint64_t lines = is_line_break(text.bytes[last]);
    for (size_t done = 0; done < last; done += STEP) {
        uint8_t found = 0;
        for (size_t at = done; at < smaller(done + STEP, last); at++)
            found = (uint8_t)(found + ((text.bytes[at] == '\n') |
                                       ((text.bytes[at] == '\r') & (text.bytes[at + 1] != '\n'))));
        lines += found;
    }
    return lines;
}
