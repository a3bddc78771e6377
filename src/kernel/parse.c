/* Parsing a tile of text, which with vectors takes two passes.
 *
 * The first pass turns a tile into masks, with one bit a byte for each class of character:
 *
 *     text        1 2 , 7 \n 3 0 5 , 4 \n
 *     digits      1 1 . 1 .  1 1 1 . 1 .
 *     separators  . . 1 . .  . . . 1 . .
 *     breaks      . . . . 1  . . . . . 1
 *     ends        . 1 . 1 .  . . 1 . 1 .     a digit that no digit follows
 *
 * A byte in no class makes the tile odd, and a run of digits that is too long makes the width too narrow.
 * Counting the ends before each break gives the rows. Then the numbers are converted, from their ends. */
#include "kernel/tier.h"

#if TIER_SCALAR

/* Parsing in plain C: one pass, one byte at a time. The other tiers are tested against it.
 *
 *     text     1   2   ' '  7   \n   3   0   5
 *     value    1   12       7        3   30  305     each digit: value * 10 + digit
 *     numbers          12       7                305  stored at the first byte that is no digit
 *     rows                      2                     at a line break: how many numbers came before
 */

/* Whether a byte that is neither a digit nor a line break may stand at `at`. */
static bool is_good_separator(const uint8_t *text, size_t size, size_t at, const struct parsed *parsed) {
    if (parsed->separator == ' ') return text[at] == ' ' || text[at] == '\t';
    if (at + 1 == size) return text[at] == parsed->separator;
    if (text[at] == ' ') return at > 0 && text[at - 1] == parsed->separator && is_digit(text[at + 1]);
    bool follows_number = at > 0 ? is_digit(text[at - 1]) : parsed->follows_number;
    return text[at] == parsed->separator &&
           (follows_number || !(is_digit(text[at + 1]) || text[at + 1] == ' '));
}

SPECIALISED enum parse_result parse_at_width(const uint8_t *text, size_t size, struct parsed *result,
                                             unsigned width) {
    static const char largest[] = "18446744073709551615";
    enum { MOST_DIGITS = sizeof largest - 1 };
    struct parsed parsed = *result;
    for (size_t at = 0; at < size;) {
        if (is_digit(text[at])) {
            size_t start = at;
            uint64_t value = 0;
            for (; at < size && is_digit(text[at]); at++) value = value * 10 + text[at] - '0';
            if (UNLIKELY(at - start >= MOST_DIGITS) &&
                (at - start > MOST_DIGITS || memcmp(text + start, largest, MOST_DIGITS) > 0))
                return PARSE_ODD;
            if (value > low_bits(8 * (size_t)width)) return PARSE_TOO_NARROW;
            store_number(parsed.numbers, width, parsed.count++, value);
            if (at == size) break;
        }
        if (is_line_break(text[at])) {
            parsed.lines += text[at] == '\n' || at + 1 == size || text[at + 1] != '\n';
            if (parsed.row_starts && parsed.row_starts[parsed.rows] != parsed.count)
                parsed.row_starts[++parsed.rows] = (uint32_t)parsed.count;
        } else if (!is_good_separator(text, size, at, &parsed)) {
            return PARSE_ODD;
        }
        at++;
    }
    *result = parsed;
    return PARSE_DONE;
}

enum parse_result OWN(parse)(const uint8_t *text, size_t size, struct parsed *parsed) {
    FOR_WIDTH(parsed->width, return parse_at_width(text, size, parsed, WIDTH));
}

#else

/* Each of these headers also has skim(), a quicker first pass over text that should have only digits, blanks
 * and LFs. It writes the digit masks of some leading blocks, fewer than all, and counts their lines. It
 * returns how many blocks it did: none, if it met any other byte. */
#if TIER_AVX512
#include "kernel/parse_windows.h"
#elif TIER_AVX2
#include "kernel/parse_pairs.h"
#else
#include "kernel/parse_blocks.h"
#endif

/* The bits of the bytes just before and just after those of one word. */
SPECIALISED uint64_t bits_before(const uint64_t *mask, size_t word) {
    return mask[word] << 1 | mask[word - 1] >> 63;
}

SPECIALISED uint64_t bits_after(const uint64_t *mask, size_t word) {
    return mask[word] >> 1 | mask[word + 1] << 63;
}

/* Returns the bytes of no class. Most text has only digits, one separator and LF, and is not varied. */
SPECIALISED uint64_t classify(const uint8_t *text, size_t word, uint64_t inside, uint8_t separator,
                              bool is_varied, bool has_rows, struct tile_masks *restrict masks,
                              uint64_t *lines) {
    const uint8_t *bytes = text + (word - 1) * BLOCK_BYTES;

    struct text_block block = load_block(bytes);
    uint64_t digits = match_digits(block) & inside, breaks = match_byte(block, '\n') & inside;
    uint64_t separators = match_byte(block, separator) & inside, blanks = 0;
    *lines += count_bits(breaks);
    if (is_varied) {
        uint64_t returns = match_byte(block, '\r') & inside;
        uint64_t before_feed = breaks >> 1 | (uint64_t)(bytes[BLOCK_BYTES] == '\n') << 63;
        *lines += count_bits(returns & ~before_feed);
        breaks |= returns;
        blanks = match_byte(block, separator == ' ' ? '\t' : ' ') & inside;
    }
    masks->digits[word] = digits;
    if (has_rows) {
        masks->breaks[word] = breaks;
        masks->separators[word] = separators;
        masks->blanks[word] = blanks;
    }
    return inside ^ (digits | breaks | separators | blanks);
}

SPECIALISED bool classify_tile(const uint8_t *text, uint8_t separator, bool is_varied, bool has_rows,
                               struct tile_masks *restrict masks) {
    size_t blocks = masks->blocks;
    uint64_t strays = 0, lines = 0;
    size_t word = 1 + (is_varied || has_rows ? 0 : skim(text, masks, &lines));
    for (; word + 2 <= blocks; word += 2) {
        prefetch_later_tile(text + (word | 3) * BLOCK_BYTES);
#pragma GCC unroll 2
        for (size_t step = 0; step < 2; step++)
            strays |= classify(text, word + step, UINT64_MAX, separator, is_varied, has_rows, masks, &lines);
    }
#pragma GCC unroll 1
    for (; word <= blocks; word++) {
        uint64_t inside = low_bits(masks->size - (word - 1) * BLOCK_BYTES);
        strays |= classify(text, word, inside, separator, is_varied, has_rows, masks, &lines);
    }
    masks->lines = lines;
    return strays == 0;
}

SPECIALISED bool make_masks(const uint8_t *text, struct parsed *parsed, bool has_rows,
                            struct tile_masks *masks) {
    if (!parsed->is_varied && classify_tile(text, parsed->separator, false, has_rows, masks)) return true;
    parsed->is_varied = true;
    return classify_tile(text, parsed->separator, true, has_rows, masks);
}

static bool has_no_empty_cell_before_a_number(struct tile_masks *masks, bool follows_number) {
    masks->separators[0] = masks->blanks[masks->blocks + 1] = 0;
    uint64_t misplaced = 0;
    for (size_t word = 1; word <= masks->blocks; word++) {
        uint64_t digit_after = bits_after(masks->digits, word);
        uint64_t number_before = bits_before(masks->digits, word) | (uint64_t)(word == 1 && follows_number);
        misplaced |=
            masks->separators[word] & ~number_before & (digit_after | bits_after(masks->blanks, word));
        misplaced |= masks->blanks[word] & ~(bits_before(masks->separators, word) & digit_after);
    }
    return misplaced == 0;
}

/* The starts of runs of more than 2, 4, 9 or 20 digits: those that the width's converter cannot take. */
SPECIALISED uint64_t long_runs(uint64_t digits, unsigned width) {
    uint64_t two = digits & digits >> 1;
    if (width == 1) return two & digits >> 2;
    uint64_t five = two & two >> 2 & digits >> 4;
    if (width == 2) return five;
    uint64_t ten = five & five >> 5;
    return width == 4 ? ten : ten & ten >> 10 & digits >> 20;
}

/* Looks at each word and at the one that starts half-way through it, so that no run is missed at a seam. */
SPECIALISED bool mark_ends_if_numbers_fit(struct tile_masks *masks, unsigned width) {
    uint64_t too_long = 0;
    size_t blocks = masks->blocks;
    for (size_t word = 1; word <= blocks; word++) {
        uint64_t digits = masks->digits[word];
        too_long |= long_runs(digits, width) | long_runs(digits >> 32 | masks->digits[word + 1] << 32, width);
        masks->ends[word] = digits & ~bits_after(masks->digits, word);
    }
    masks->ends[0] = masks->ends[blocks + 1] = masks->ends[blocks + 2] = 0;
    return too_long == 0;
}

static void record_rows(const struct tile_masks *masks, struct parsed *parsed) {
    uint32_t *last = parsed->row_starts + parsed->rows, previous = *last, count = (uint32_t)parsed->count;
    for (size_t word = 1; word <= masks->blocks; word++) {
        uint64_t ends = masks->ends[word];
        for (uint64_t breaks = masks->breaks[word]; breaks; breaks &= breaks - 1) {
            uint32_t start = count + count_bits(ends & (breaks ^ (breaks - 1)));
            last += start != previous;
            *last = previous = start;
        }
        count += count_bits(ends);
    }
    parsed->rows = (size_t)(last - parsed->row_starts);
}

SPECIALISED enum parse_result convert_tile(const uint8_t *text, struct tile_masks *masks,
                                           struct parsed *parsed, unsigned width) {
    if (!mark_ends_if_numbers_fit(masks, width)) return width < 8 ? PARSE_TOO_NARROW : PARSE_ODD;
    uint8_t *numbers = parsed->numbers + parsed->count * width;
#if TIER_AVX512
    size_t count =
        width == 1 ? convert_two_digits(text, masks, numbers) : convert_windows(text, masks, width, numbers);
#elif TIER_AVX2
    size_t count =
        width <= 2 ? convert_pairs(text, masks, width, numbers) : convert_blocks(text, masks, width, numbers);
#else
    size_t count = convert_blocks(text, masks, width, numbers);
#endif
    if (count == NUMBER_TOO_LARGE) return PARSE_ODD;
    if (parsed->row_starts) record_rows(masks, parsed);
    parsed->count += count;
    parsed->lines += masks->lines;
    return PARSE_DONE;
}

enum parse_result OWN(parse)(const uint8_t *text, size_t size, struct parsed *parsed) {
    if (size == 0) return PARSE_DONE;
    struct tile_masks masks;
    masks.size = size;
    masks.blocks = (size + BLOCK_BYTES - 1) / BLOCK_BYTES;
    masks.digits[0] = masks.digits[masks.blocks + 1] = masks.digits[masks.blocks + 2] = 0;

    bool is_separated = parsed->separator != ' ';
    bool is_plain = parsed->row_starts || is_separated ? make_masks(text, parsed, true, &masks)
                                                       : make_masks(text, parsed, false, &masks);
    if (!is_plain || (is_separated && !has_no_empty_cell_before_a_number(&masks, parsed->follows_number)))
        return PARSE_ODD;
    FOR_WIDTH(parsed->width, return convert_tile(text, &masks, parsed, WIDTH));
}

#endif
