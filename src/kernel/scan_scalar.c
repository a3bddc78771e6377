/* Parsing in plain C: one pass, one byte at a time, as a fast contest reader does it. */
#include "kernel/tiers.h"

/* Whether a byte that is neither a digit nor a line break may stand at `at`. */
static bool is_good_separator(const uint8_t *text, size_t size, size_t at, const struct scan *scan) {
    if (scan->separator == ' ') return text[at] == ' ' || text[at] == '\t';
    if (at + 1 == size) return false;
    if (text[at] == ' ') return at > 0 && text[at - 1] == scan->separator && is_digit(text[at + 1]);
    bool follows_number = at > 0 ? is_digit(text[at - 1]) : scan->follows_number;
    return text[at] == scan->separator && follows_number && (is_digit(text[at + 1]) || text[at + 1] == ' ');
}

SPECIALISED enum scan_result scan_at_width(const uint8_t *text, size_t size, struct scan *result,
                                           unsigned width) {
    static const char largest[] = "18446744073709551615";
    enum { MOST_DIGITS = sizeof largest - 1 };
    struct scan scan = *result;
    for (size_t at = 0; at < size;) {
        if (is_digit(text[at])) {
            size_t start = at;
            uint64_t value = 0;
            for (; at < size && is_digit(text[at]); at++) value = value * 10 + text[at] - '0';
            if (UNLIKELY(at - start >= MOST_DIGITS) &&
                (at - start > MOST_DIGITS || memcmp(text + start, largest, MOST_DIGITS) > 0))
                return SCAN_ODD;
            if (value > low_bits(8 * (size_t)width)) return SCAN_TOO_NARROW;
            store_number(scan.numbers, width, scan.count++, value);
            if (at == size) break;
        }
        if (is_line_break(text[at])) {
            scan.lines += text[at] == '\n' || at + 1 == size || text[at + 1] != '\n';
            if (scan.row_starts && scan.row_starts[scan.rows] != scan.count)
                scan.row_starts[++scan.rows] = (uint32_t)scan.count;
        } else if (!is_good_separator(text, size, at, &scan)) {
            return SCAN_ODD;
        }
        at++;
    }
    *result = scan;
    return SCAN_DONE;
}

static enum scan_result scan_tile(const uint8_t *text, size_t size, struct scan *scan) {
    FOR_WIDTH(scan->width, return scan_at_width(text, size, scan, WIDTH));
}

void install_scan_scalar(struct kernel *kernel) {
    kernel->scan = scan_tile;
}
