/* Parsing with vectors: the first pass, and the frame around the second, which every SIMD tier shares.
 *
 * The survey turns a tile into one bit a byte for each class of character. Those masks say whether the tile
 * is plain, whether its numbers fit the width, where they end and where the lines do. Only then are numbers
 * converted.
 *
 * The including file defines `struct block`, 64 bytes of text, before it, and the functions declared below
 * after it. */
#pragma once

#include "kernel/tiers.h"

enum { BLOCK_BYTES = 64, TILE_BLOCKS = TILE_BYTES / BLOCK_BYTES };

/* One bit for each byte of the tile. Word 0 stands before the tile, and two zero words after it. */
typedef uint64_t tile_mask[1 + TILE_BLOCKS + 2];

struct survey {
    size_t size, blocks;
    uint64_t lines;
    tile_mask digits, breaks, separators, blanks;
    tile_mask ends; /* the last digit of each number */
};

#define NUMBER_TOO_LARGE SIZE_MAX

SPECIALISED struct block load_block(const uint8_t *text);
SPECIALISED uint64_t match_byte(struct block block, uint8_t byte);
SPECIALISED uint64_t match_digits(struct block block);

/* A quicker first pass, for tiers where masks are dear, over text that should have only digits, blanks and
 * LFs. Writes the digit masks of some leading blocks, fewer than all, and counts their lines. Returns how
 * many blocks it did: none, if it met any other byte. */
SPECIALISED size_t skim(const uint8_t *text, struct survey *restrict survey, uint64_t *lines);

/* Writes the tile's numbers, which fit the width but for 20-digit ones. Returns their count, or
 * NUMBER_TOO_LARGE. */
SPECIALISED size_t convert(const uint8_t *text, const struct survey *survey, unsigned width,
                           uint8_t *numbers);

/* Memory is slower than either pass, so both ask for later text: the first, which is short, at most now
 * and then. */
SPECIALISED void prefetch_later_tile(const uint8_t *text) {
    __builtin_prefetch(text + (size_t)2 * TILE_BYTES, 0, 2);
}

/* The bits of the bytes just before and just after those of one word. */
SPECIALISED uint64_t bits_before(const uint64_t *mask, size_t word) {
    return mask[word] << 1 | mask[word - 1] >> 63;
}

SPECIALISED uint64_t bits_after(const uint64_t *mask, size_t word) {
    return mask[word] >> 1 | mask[word + 1] << 63;
}

/* Returns the bytes that belong to no class. Most text has only digits, one separator and LF, and is not
 * varied. */
SPECIALISED uint64_t classify(const uint8_t *text, size_t word, uint64_t inside, uint8_t separator,
                              bool is_varied, bool has_rows, struct survey *restrict survey,
                              uint64_t *lines) {
    const uint8_t *bytes = text + (word - 1) * BLOCK_BYTES;

    struct block block = load_block(bytes);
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
    survey->digits[word] = digits;
    if (has_rows) {
        survey->breaks[word] = breaks;
        survey->separators[word] = separators;
        survey->blanks[word] = blanks;
    }
    return inside ^ (digits | breaks | separators | blanks);
}

SPECIALISED bool classify_tile(const uint8_t *text, uint8_t separator, bool is_varied, bool has_rows,
                               struct survey *restrict survey) {
    size_t blocks = survey->blocks;
    uint64_t strays = 0, lines = 0;
    size_t word = 1 + (is_varied || has_rows ? 0 : skim(text, survey, &lines));
    for (; word + 4 <= blocks; word += 4) {
        prefetch_later_tile(text + word * BLOCK_BYTES);
#pragma GCC unroll 4
        for (size_t step = 0; step < 4; step++)
            strays |= classify(text, word + step, UINT64_MAX, separator, is_varied, has_rows, survey, &lines);
    }
    for (; word < blocks; word++)
        strays |= classify(text, word, UINT64_MAX, separator, is_varied, has_rows, survey, &lines);
    uint64_t inside = low_bits(survey->size - (blocks - 1) * BLOCK_BYTES);
    strays |= classify(text, blocks, inside, separator, is_varied, has_rows, survey, &lines);
    survey->lines = lines;
    return strays == 0;
}

SPECIALISED bool survey_tile(const uint8_t *text, struct scan *scan, bool has_rows, struct survey *survey) {
    if (!scan->is_varied && classify_tile(text, scan->separator, false, has_rows, survey)) return true;
    scan->is_varied = true;
    return classify_tile(text, scan->separator, true, has_rows, survey);
}

static bool separators_stand_between_numbers(struct survey *survey, bool follows_number) {
    survey->separators[0] = survey->blanks[survey->blocks + 1] = 0;
    uint64_t misplaced = 0;
    for (size_t word = 1; word <= survey->blocks; word++) {
        uint64_t digit_after = bits_after(survey->digits, word);
        uint64_t number_before = bits_before(survey->digits, word) | (uint64_t)(word == 1 && follows_number);
        misplaced |=
            survey->separators[word] & ~(number_before & (digit_after | bits_after(survey->blanks, word)));
        misplaced |= survey->blanks[word] & ~(bits_before(survey->separators, word) & digit_after);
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
SPECIALISED bool mark_ends_if_numbers_fit(struct survey *survey, unsigned width) {
    uint64_t too_long = 0;
    size_t blocks = survey->blocks;
    for (size_t word = 1; word <= blocks; word++) {
        uint64_t digits = survey->digits[word];
        too_long |=
            long_runs(digits, width) | long_runs(digits >> 32 | survey->digits[word + 1] << 32, width);
        survey->ends[word] = digits & ~bits_after(survey->digits, word);
    }
    survey->ends[0] = survey->ends[blocks + 1] = survey->ends[blocks + 2] = 0;
    return too_long == 0;
}

static void record_rows(const struct survey *survey, struct scan *scan) {
    uint32_t *last = scan->row_starts + scan->rows, previous = *last, count = (uint32_t)scan->count;
    for (size_t word = 1; word <= survey->blocks; word++) {
        uint64_t ends = survey->ends[word];
        for (uint64_t breaks = survey->breaks[word]; breaks; breaks &= breaks - 1) {
            uint32_t start = count + count_bits(ends & (breaks ^ (breaks - 1)));
            last += start != previous;
            *last = previous = start;
        }
        count += count_bits(ends);
    }
    scan->rows = (size_t)(last - scan->row_starts);
}

SPECIALISED enum scan_result convert_tile(const uint8_t *text, struct survey *survey, struct scan *scan,
                                          unsigned width) {
    if (!mark_ends_if_numbers_fit(survey, width)) return width < 8 ? SCAN_TOO_NARROW : SCAN_ODD;
    size_t count = convert(text, survey, width, scan->numbers + scan->count * width);
    if (count == NUMBER_TOO_LARGE) return SCAN_ODD;
    if (scan->row_starts) record_rows(survey, scan);
    scan->count += count;
    scan->lines += survey->lines;
    return SCAN_DONE;
}

static enum scan_result scan_tile(const uint8_t *text, size_t size, struct scan *scan) {
    if (size == 0) return SCAN_DONE;
    struct survey survey;
    survey.size = size;
    survey.blocks = (size + BLOCK_BYTES - 1) / BLOCK_BYTES;
    survey.digits[0] = survey.digits[survey.blocks + 1] = survey.digits[survey.blocks + 2] = 0;

    bool is_separated = scan->separator != ' ';
    bool is_plain = scan->row_starts || is_separated ? survey_tile(text, scan, true, &survey)
                                                     : survey_tile(text, scan, false, &survey);
    if (!is_plain || (is_separated && !separators_stand_between_numbers(&survey, scan->follows_number)))
        return SCAN_ODD;
    FOR_WIDTH(scan->width, return convert_tile(text, &survey, scan, WIDTH));
}
