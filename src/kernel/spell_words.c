/* Numbers to words of text. Each 64-bit lane has a number, and each step halves the lanes:
 *
 *     |       12345678        |
 *     |   1234    |   5678    |
 *     | 12  | 34  | 56  | 78  |
 *     |1 |2 |3 |4 |5 |6 |7 |8 |
 *
 * Columns of small numbers skip the first steps. */
#include "kernel/tier.h"

/* Each product and shift below is a division that is exact for the values that it meets. */
SPECIALISED vector split_twos(vector twos) {
    lanes_16 tens = (lanes_16)twos * 103 >> 10;
    return (vector)(((lanes_16)twos << 8) - tens * (10 * 256 - 1));
}

SPECIALISED vector split_fours(vector fours) {
    lanes_32 hundreds = (lanes_32)fours * 5243 >> 19;
    return split_twos((vector)(((lanes_32)fours << 16) - hundreds * (100 * 65536 - 1)));
}

SPECIALISED vector split_eights(vector eights) {
    vector high = times(eights, 0xd1b71759) >> 45;
    return split_fours(high | (eights - times(high, 10000)) << 32);
}

/* Turns digits into text, with the leading zeros left as zero bytes unless `has_more` is all ones. Negating a
 * word sets every bit above the first that is set, and so the bits of '0' in each byte from there on. */
SPECIALISED vector early_word(vector digits, vector has_more) {
    return digits | ((digits | -digits | has_more) & ASCII_ZEROS);
}

/* A number's last word has seven digits. `frame` adds the follower, and a digit even for the number 0. */
SPECIALISED vector last_word(vector digits, vector has_more, uint64_t frame) {
    return digits | ((digits | -digits | has_more) & ASCII_ZEROS >> 8) | frame;
}

SPECIALISED void spell_small(const uint64_t *numbers, size_t count, unsigned most_digits, uint64_t frame,
                             uint64_t *words) {
    for (size_t row = 0; row < count; row += VECTOR_WORDS) {
        vector values = load_vector(numbers + row);
        vector digits = most_digits == 2   ? split_twos(values) << 40
                        : most_digits == 4 ? split_fours(values) << 24
                                           : split_eights(values) >> 8;
        store_vector(words + row,
                     most_digits == 1 ? values << 48 | frame : last_word(digits, (vector){0}, frame));
    }
}

static void spell_32_bits(const uint64_t *numbers, size_t count, uint64_t frame,
                          struct word_column *columns) {
    for (size_t row = 0; row < count; row += VECTOR_WORDS) {
        vector values = load_vector(numbers + row), upper = times(values, 0x6b5fca6b) >> 54;
        vector digits = split_eights(values - times(upper, LAST_WORD_END)) >> 8;
        store_vector(columns[1].words + row, last_word(digits, (vector)(upper != 0), frame));
        store_vector(columns[0].words + row, early_word(split_fours(upper) << 32, (vector){0}));
    }
}

/* No vector has the product that divides 64 bits, so the numbers are first cut up one at a time. */
SPECIALISED void spell_64_bits(const uint64_t *numbers, size_t count, unsigned last, uint64_t frame,
                               struct word_column *columns) {
    for (size_t row = 0; row < count; row++) {
        uint64_t number = numbers[row], upper = number / LAST_WORD_END;
        columns[last].words[row] = number % LAST_WORD_END;
        columns[0].words[row] = last == 2 ? upper / WORD_END : upper;
        if (last == 2) columns[1].words[row] = upper % WORD_END;
    }
    for (size_t row = 0; row < count; row += VECTOR_WORDS) {
        vector has_more = {0};
        for (unsigned column = 0; column <= last; column++) {
            vector digits = split_eights(load_vector(columns[column].words + row));
            store_vector(columns[column].words + row, column == last ? last_word(digits >> 8, has_more, frame)
                                                                     : early_word(digits, has_more));
            has_more |= (vector)(digits != 0);
        }
    }
}

void OWN(spell_words)(const uint64_t *numbers, size_t count, uint64_t largest, uint8_t follower,
                      struct word_column *columns) {
    uint64_t frame = (uint64_t)follower << 56 | (uint64_t)'0' << 48;
    if (largest < 10)
        spell_small(numbers, count, 1, frame, columns->words);
    else if (largest < 100)
        spell_small(numbers, count, 2, frame, columns->words);
    else if (largest < 10000)
        spell_small(numbers, count, 4, frame, columns->words);
    else if (words_for(largest) == 1)
        spell_small(numbers, count, 7, frame, columns->words);
    else if (largest <= UINT32_MAX)
        spell_32_bits(numbers, count, frame, columns);
    else if (words_for(largest) == 2)
        spell_64_bits(numbers, count, 1, frame, columns);
    else
        spell_64_bits(numbers, count, 2, frame, columns);
}
