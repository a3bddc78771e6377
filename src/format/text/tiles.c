#include "format/text/tiles.h"

static bool make_room(struct tiles *tiles, unsigned width) {
    struct parsed *parsed = &tiles->parsed;
    struct chunk *chunk = tiles->chunk;
    if (!buffer_resize(&chunk->numbers, (parsed->count + TILE_NUMBERS) * width, &chunk->fault)) return false;
    parsed->numbers = chunk->numbers.bytes;
    if (width != parsed->width) copy_heaps(parsed->numbers, width, tiles_span(tiles));
    parsed->width = width;
    if (!tiles->has_rows) return true;
    if (!buffer_resize(&chunk->starts, (parsed->rows + 1 + TILE_NUMBERS) * sizeof(uint32_t), &chunk->fault))
        return false;
    parsed->row_starts = ITEMS(uint32_t, chunk->starts);
    return true;
}

bool tiles_begin(struct tiles *tiles, struct chunk *chunk, uint8_t separator, bool has_rows) {
    *tiles = (struct tiles){
        chunk, has_rows, separator, {.separator = separator == ';' ? ',' : separator, .width = 1}};
    if (!make_room(tiles, 1)) return false;
    if (has_rows) tiles->parsed.row_starts[0] = 0;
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

static enum plain_result parse_tile(struct tiles *tiles, const uint8_t *text, size_t size) {
    for (unsigned width = tiles->parsed.width;; width *= 2) {
        if (!make_room(tiles, width)) return PLAIN_FAILED;
        enum parse_result result = tiles->chunk->reader->kernel->parse(text, size, &tiles->parsed);
        if (result != PARSE_TOO_NARROW) return result == PARSE_DONE ? PLAIN_DONE : PLAIN_ODD;
    }
}

/* np.savetxt writes 31 as 3.100000000000000000e+01: a digit, a point, some decimals and an exponent. All the
 * numbers of a file have as many decimals, so the place of every byte is known. */
enum { MOST_DECIMALS = 24, LARGEST_EXPONENT = 15, EXPONENT_BYTES = sizeof "e+00" - 1 };

/* The decimals of the text's first number, or 0 unless it has that form. */
static size_t count_decimals(const uint8_t *text, size_t size) {
    size_t first = 0;
    while (first < size && !is_digit(text[first])) first++;
    if (first + 2 >= size || text[first + 1] != '.') return 0;
    size_t end = first + 2;
    while (end + 1 < size && is_digit(text[end])) end++;
    return (text[end] | 0x20) == 'e' && end - first - 2 <= MOST_DECIMALS ? end - first - 2 : 0;
}

/* Copies the text with each such number respelled as an integer, and returns the copy's size. Returns 0
 * unless every number is whole, is spelled down to its units, and is below 9e15, which a float holds exactly.
 * Both buffers have a margin. `coming` is the next tile, which is prefetched meanwhile. */
static size_t drop_exponents(const uint8_t *text, size_t size, size_t decimals, uint8_t *restrict copy,
                             const uint8_t *coming) {
    typedef uint8_t bytes __attribute__((vector_size(LARGEST_EXPONENT + 1)));
    uint8_t ramp[2 * sizeof(bytes)] = {0};
    memset(ramp + sizeof(bytes), 0xff, sizeof(bytes));
    bytes is_no_decimal, digits, is_fraction, bad_digits = {0};
    memcpy(&is_no_decimal, ramp + sizeof(bytes) - smaller(decimals, sizeof(bytes)), sizeof(bytes));
    const uint64_t late_decimals = low_bits(8 * (larger(decimals, sizeof(bytes)) - sizeof(bytes))),
                   highest = smaller(decimals, LARGEST_EXPONENT);
    uint64_t misfits = 0;
    uint8_t *next = copy;
    for (const uint8_t *start = text, *end = text + size; text < end;) {
        if (!is_digit(*text)) {
            *next++ = *text++;
            continue;
        }
        uint64_t tail = (load_number(text + 2 + decimals, EXPONENT_BYTES, 0) | 0x20) ^
                        load_number("e+00", EXPONENT_BYTES, 0),
                 exponent = (tail >> 16 & 0xff) * 10 + (tail >> 24);
        if (exponent >= highest && (exponent > highest || (exponent == LARGEST_EXPONENT && *text == '9')))
            return 0;
        memcpy(&digits, text + 2, sizeof digits);
        memcpy(&is_fraction, ramp + sizeof(bytes) - exponent, sizeof is_fraction);
        bad_digits |= ((bytes)((digits ^ '0') > 9) | ((digits ^ '0') & is_fraction)) & ~is_no_decimal;
        misfits |= (tail & 0xffff) | non_digits(tail) | (text[1] ^ (uint64_t)'.') |
                   ((load_number(text + 2 + sizeof digits, 8, 0) ^ ASCII_ZEROS) & late_decimals);
        __builtin_prefetch(coming + (text - start));
        *next = *text;
        memcpy(next + 1, &digits, sizeof digits);
        next += 1 + exponent;
        text += 2 + decimals + EXPONENT_BYTES;
        misfits |= is_digit(*text);
    }
    misfits |= load_number(&bad_digits, 8, 0) | load_number(&bad_digits, 8, 1);
    return misfits ? 0 : (size_t)(next - copy);
}

/* Some tiles are parsed from a copy. The kernels read around a tile, and the bytes around a chunk may not
 * exist. They also need every separator to sort below the digits, so semicolons and commas trade places. And
 * they know no exponents. */
static enum plain_result parse_copy_of_tile(struct tiles *tiles, const uint8_t *text, size_t size,
                                            size_t decimals) {
    uint8_t padded[2][TILE_MARGIN + TILE_BYTES + TILE_MARGIN], *copy = padded[0] + TILE_MARGIN;
    memcpy(copy, text, size);
    memset(copy + size, ' ', TILE_MARGIN);
    if (decimals) {
        if (!(size = drop_exponents(copy, size, decimals, padded[1] + TILE_MARGIN, text + size)))
            return PLAIN_ODD;
        copy = padded[1] + TILE_MARGIN;
        memset(copy + size, ' ', TILE_MARGIN);
    }
    memset(copy - TILE_MARGIN, ' ', TILE_MARGIN);
    if (tiles->separator == ';')
        for (size_t at = 0; at < size; at++) copy[at] ^= copy[at] == ';' || copy[at] == ',' ? ';' ^ ',' : 0;
    return parse_tile(tiles, copy, size);
}

enum plain_result tiles_parse(struct tiles *tiles, size_t *at, size_t end) {
    const uint8_t *text = tiles->chunk->bytes;
    while (*at < end) {
        size_t start = *at, cut = tile_end(text, start, end, tiles->separator);
        if (cut == start) return PLAIN_ODD;
        tiles->parsed.follows_number = start > 0 && is_digit(text[start - 1]);
        /* Judge text, which has no rows, has no floats either. */
        size_t decimals = tiles->has_rows ? count_decimals(text + start, cut - start) : 0;
        bool needs_copy = decimals || tiles->separator == ';' || start < TILE_MARGIN ||
                          tiles->chunk->size - cut < TILE_MARGIN;
        enum plain_result result = needs_copy ? parse_copy_of_tile(tiles, text + start, cut - start, decimals)
                                              : parse_tile(tiles, text + start, cut - start);
        if (result != PLAIN_DONE) return result;
        *at = cut;
    }
    return PLAIN_DONE;
}

enum plain_result tiles_parse_numbers(struct tiles *tiles, struct view text) {
    struct parsed *parsed = &tiles->parsed;
    struct tiles numbers = {tiles->chunk, false, ' ',
                            .parsed = {' ', false, parsed->width, parsed->numbers, .count = parsed->count}};
    enum plain_result result = PLAIN_DONE;
    for (size_t start = 0, cut; result == PLAIN_DONE && start < text.size; start = cut) {
        for (cut = smaller(start + TILE_BYTES, text.size); cut > start && is_digit(text.bytes[cut]);) cut--;
        result = cut > start ? parse_tile(&numbers, text.bytes + start, cut - start) : PLAIN_ODD;
    }
    parsed->numbers = numbers.parsed.numbers;
    parsed->width = numbers.parsed.width;
    parsed->count = numbers.parsed.count;
    return result;
}

bool tiles_add(struct tiles *tiles, uint64_t value) {
    struct parsed *parsed = &tiles->parsed;
    unsigned width = (unsigned)larger(parsed->width, width_for(value));
    bool has_room = width == parsed->width && (parsed->count + 1) * width <= tiles->chunk->numbers.size;
    if (!has_room && !make_room(tiles, width)) return false;
    store_number(parsed->numbers, width, parsed->count++, value);
    return true;
}

bool tiles_end_row(struct tiles *tiles) {
    struct parsed *parsed = &tiles->parsed;
    bool has_room = (parsed->rows + 2) * sizeof(uint32_t) <= tiles->chunk->starts.size;
    if (!has_room && !make_room(tiles, parsed->width)) return false;
    parsed->row_starts[++parsed->rows] = (uint32_t)parsed->count;
    return true;
}
