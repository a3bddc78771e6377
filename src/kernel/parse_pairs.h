/* Converting numbers of up to four digits with AVX2.
 *
 * They are too dense to load one by one. Two ends are never neighbours, so each pair of bytes holds
 * at most one. A value is computed for every pair, and a shuffle keeps the pairs in which a number ends:
 *
 *     text       | 4 2 | _ 7 | _ 1 | 5 _ |     _ is a blank
 *     digits     | 4 2 | 0 7 | 0 1 | 1 5 |     the last pair ends early, so it takes the text one byte back
 *     values     | 42  |  7  |  1  | 15  |     multiply-add by 10 and 1
 *     has an end |  1  |  1  |  0  |  1  |     these bits choose the shuffle from a table
 *     numbers      42     7    15
 */
#pragma once

#include "kernel/parse_blocks.h"

/* A pair's end is its second byte, if that is a digit. Gives the two bytes that end `back` places before. */
SPECIALISED __m256i bytes_before_ends(const uint8_t *text, size_t back) {
    __m256i pairs = _mm256_loadu_si256((const void *)text);
    __m256i ends_late = _mm256_cmpgt_epi16(_mm256_add_epi8(pairs, _mm256_set1_epi8(INT8_MAX - '9')),
                                           _mm256_set1_epi16((INT8_MAX - 10) << 8 | 0xff));
    return _mm256_blendv_epi8(_mm256_loadu_si256((const void *)(text - back - 1)),
                              _mm256_loadu_si256((const void *)(text - back)), ends_late);
}

/* Every separator counts as a leading zero. */
SPECIALISED __m256i join_pairs(__m256i pairs) {
    return _mm256_maddubs_epi16((__m256i)digit_values((lanes_32)pairs), _mm256_set1_epi16(1 << 8 | 10));
}

/* The value of the number that ends in each pair. The two bytes before its last two count only if it has both
 * tens and hundreds, which are compared in the high bytes of their lanes. */
SPECIALISED __m256i pair_values(const uint8_t *text, unsigned width) {
    __m256i last = bytes_before_ends(text, 0);
    if (width == 1) return join_pairs(last);
    __m256i first = bytes_before_ends(text, 2);
    __m256i is_long = _mm256_cmpgt_epi16(_mm256_min_epi16(first, _mm256_slli_epi16(last, 8)),
                                         _mm256_set1_epi16(('0' << 8) - 1));
    return _mm256_add_epi16(join_pairs(last),
                            _mm256_mullo_epi16(join_pairs(first), is_long & _mm256_set1_epi16(100)));
}

/* One bit for each pair of bytes, set if a number ends in it. */
SPECIALISED void mark_pairs(const struct tile_masks *masks, uint8_t *marks) {
    for (size_t index = 0; index < 4 * masks->blocks; index++) {
        uint16_t bits = (uint16_t)load_number(masks->ends + 1, 2, index);
        bits = (bits | bits >> 1) & 0x5555;
        bits = (bits | bits >> 1) & 0x3333;
        bits = (bits | bits >> 2) & 0x0f0f;
        marks[index] = (uint8_t)(bits | bits >> 4);
    }
}

/* For each mask, the places of the pairs that it marks. */
#define PLACE(mask, bit) \
    ((uint64_t)((mask) >> (bit)&1) * 2 * (bit) << 8 * __builtin_popcount((mask) & ((1 << (bit)) - 1)))
#define ROW(mask)                                                                                          \
    (PLACE(mask, 1) | PLACE(mask, 2) | PLACE(mask, 3) | PLACE(mask, 4) | PLACE(mask, 5) | PLACE(mask, 6) | \
     PLACE(mask, 7))
#define ROWS_4(mask) ROW(mask), ROW((mask) + 1), ROW((mask) + 2), ROW((mask) + 3)
#define ROWS_16(mask) ROWS_4(mask), ROWS_4((mask) + 4), ROWS_4((mask) + 8), ROWS_4((mask) + 12)
#define ROWS_64(mask) ROWS_16(mask), ROWS_16((mask) + 16), ROWS_16((mask) + 32), ROWS_16((mask) + 48)
static const uint64_t pair_places[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};

/* Each sixteen bytes hold at most eight numbers, which one shuffle packs and one store writes. */
SPECIALISED size_t convert_pairs(const uint8_t *text, const struct tile_masks *masks, unsigned width,
                                 uint8_t *numbers) {
    uint8_t all_marks[4 * TILE_BLOCKS] = {0}, *end = numbers;
    mark_pairs(masks, all_marks);
    for (const uint8_t *marks = all_marks, *last = marks + 4 * masks->blocks; marks < last;
         marks += 4, text += BLOCK_BYTES) {
        prefetch_later_tile(text);
        __m256i early = pair_values(text, width), late = pair_values(text + 32, width);
        __m128i quarters[] = {_mm256_castsi256_si128(early), _mm256_extracti128_si256(early, 1),
                              _mm256_castsi256_si128(late), _mm256_extracti128_si256(late, 1)};
#pragma GCC unroll 4
        for (size_t quarter = 0; quarter < 4; quarter++) {
            unsigned ends = marks[quarter];
            __m128i places = _mm_loadl_epi64((const void *)&pair_places[ends]);
            if (width == 1)
                _mm_storel_epi64((void *)end, _mm_shuffle_epi8(quarters[quarter], places));
            else
                _mm_storeu_si128((void *)end,
                                 _mm_shuffle_epi8(quarters[quarter],
                                                  _mm_unpacklo_epi8(places, places | _mm_set1_epi8(1))));
            end += count_bits(ends) * width;
        }
    }
    return (size_t)(end - numbers) / width;
}
