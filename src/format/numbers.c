#include "format/numbers.h"

static bool make_room(struct numbers *numbers, unsigned width) {
    struct scan *scan = &numbers->scan;
    struct chunk *chunk = numbers->chunk;
    if (!buffer_resize(&chunk->numbers, (scan->count + TILE_NUMBERS) * width, &chunk->fault)) return false;
    scan->numbers = chunk->numbers.bytes;
    if (width != scan->width) copy_heaps(scan->numbers, width, numbers_span(numbers));
    scan->width = width;
    if (!numbers->has_rows) return true;
    if (!buffer_resize(&chunk->starts, (scan->rows + 1 + TILE_NUMBERS) * sizeof(uint32_t), &chunk->fault))
        return false;
    scan->row_starts = ITEMS(uint32_t, chunk->starts);
    return true;
}

bool numbers_begin(struct numbers *numbers, const struct kernel *kernel, struct chunk *chunk,
                   uint8_t separator, bool has_rows) {
    *numbers = (struct numbers){
        kernel, chunk, has_rows, separator, {.separator = separator == ';' ? ',' : separator, .width = 1}};
    if (!make_room(numbers, 1)) return false;
    if (has_rows) numbers->scan.row_starts[0] = 0;
    return true;
}

/* Just after the last number that fits in a tile and is properly ended; `start` if there is none. */
static size_t tile_end(const uint8_t *text, size_t start, size_t end, uint8_t separator) {
    if (end - start <= TILE_BYTES) return end;
    size_t cut = start + TILE_BYTES;
    for (; cut > start; cut--) {
        uint8_t byte = text[cut];
        if ((byte == separator || is_line_break(byte) || (separator == ' ' && byte == '\t')) &&
            is_digit(text[cut - 1]))
            break;
    }
    return cut;
}

static enum plain_result scan_tile(struct numbers *numbers, const uint8_t *text, size_t size) {
    for (unsigned width = numbers->scan.width;; width *= 2) {
        if (!make_room(numbers, width)) return PLAIN_FAILED;
        enum scan_result result = numbers->kernel->scan(text, size, &numbers->scan);
        if (result != SCAN_TOO_NARROW) return result == SCAN_DONE ? PLAIN_DONE : PLAIN_ODD;
    }
}

/* The kernels read around a tile, and the bytes around a chunk may not exist. They also need every separator
 * to sort below the digits, so semicolons and commas trade places. */
static enum plain_result scan_copy_of_tile(struct numbers *numbers, const uint8_t *text, size_t size) {
    uint8_t padded[TILE_MARGIN + TILE_BYTES + TILE_MARGIN], *copy = padded + TILE_MARGIN;
    memset(padded, ' ', TILE_MARGIN);
    memcpy(copy, text, size);
    memset(copy + size, ' ', TILE_MARGIN);
    if (numbers->separator == ';')
        for (size_t at = 0; at < size; at++) copy[at] ^= copy[at] == ';' || copy[at] == ',' ? ';' ^ ',' : 0;
    return scan_tile(numbers, copy, size);
}

enum plain_result numbers_scan(struct numbers *numbers, size_t *at, size_t end) {
    const uint8_t *text = numbers->chunk->bytes;
    while (*at < end) {
        size_t start = *at, cut = tile_end(text, start, end, numbers->separator);
        if (cut == start) return PLAIN_ODD;
        numbers->scan.follows_number = start > 0 && is_digit(text[start - 1]);
        bool needs_copy =
            numbers->separator == ';' || start < TILE_MARGIN || numbers->chunk->size - cut < TILE_MARGIN;
        enum plain_result result =
            (needs_copy ? scan_copy_of_tile : scan_tile)(numbers, text + start, cut - start);
        if (result != PLAIN_DONE) return result;
        *at = cut;
    }
    return PLAIN_DONE;
}

bool numbers_add(struct numbers *numbers, uint64_t value) {
    struct scan *scan = &numbers->scan;
    unsigned width = (unsigned)larger(scan->width, width_for(value));
    bool has_room = width == scan->width && (scan->count + 1) * width <= numbers->chunk->numbers.size;
    if (!has_room && !make_room(numbers, width)) return false;
    store_number(scan->numbers, width, scan->count++, value);
    return true;
}

bool numbers_end_row(struct numbers *numbers) {
    struct scan *scan = &numbers->scan;
    if (!make_room(numbers, scan->width)) return false;
    scan->row_starts[++scan->rows] = (uint32_t)scan->count;
    return true;
}
