/* Parsing with AVX2. Numbers of up to two digits are too dense to load one by one: a value is computed for
 * every pair of bytes, and shuffles keep those at the ends of numbers. Longer ones go through planes. */
#include <immintrin.h>
#include <stdint.h>

struct block {
    __m256i low, high;
};
typedef uint32_t plane __attribute__((vector_size(32)));
#include "kernel/scan_blocks.h"

SPECIALISED uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

SPECIALISED struct block load_block(const uint8_t *text) {
    return (struct block){_mm256_loadu_si256((const void *)text),
                          _mm256_loadu_si256((const void *)(text + 32))};
}

SPECIALISED uint64_t match_byte(struct block block, uint8_t byte) {
    __m256i wanted = _mm256_set1_epi8((char)byte);
    return top_bits(_mm256_cmpeq_epi8(block.low, wanted), _mm256_cmpeq_epi8(block.high, wanted));
}

/* Moves the digits to the top of the signed range, where one comparison finds them. */
SPECIALISED uint64_t match_digits(struct block block) {
    __m256i shift = _mm256_set1_epi8(INT8_MAX - '9'), below = _mm256_set1_epi8(INT8_MAX - 10);
    return top_bits(_mm256_cmpgt_epi8(_mm256_add_epi8(block.low, shift), below),
                    _mm256_cmpgt_epi8(_mm256_add_epi8(block.high, shift), below));
}

SPECIALISED size_t first_place(uint64_t bits) {
    return _tzcnt_u64(bits);
}

SPECIALISED __m256i load_two(const uint8_t *low, const uint8_t *high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)low)),
                                   _mm_loadu_si128((const void *)high), 1);
}

SPECIALISED struct planes load_planes(const uint8_t *text, const size_t *places) {
    __m256i rows[4];
    for (size_t row = 0; row < 4; row++)
        rows[row] = load_two(text - 15 + places[row], text - 15 + places[row + 4]);
    __m256i early[] = {_mm256_unpacklo_epi32(rows[0], rows[1]), _mm256_unpacklo_epi32(rows[2], rows[3])};
    __m256i late[] = {_mm256_unpackhi_epi32(rows[0], rows[1]), _mm256_unpackhi_epi32(rows[2], rows[3])};
    return (struct planes){{(plane)_mm256_unpackhi_epi64(late[0], late[1]),
                            (plane)_mm256_unpacklo_epi64(late[0], late[1]),
                            (plane)_mm256_unpackhi_epi64(early[0], early[1])}};
}

SPECIALISED struct planes load_wide_planes(const uint8_t *text, const size_t *places) {
    __m256i early[2], late[2];
    for (size_t row = 0; row < 2; row++) {
        early[row] = load_two(text - 23 + places[row], text - 23 + places[row + 2]);
        late[row] = load_two(text - 15 + places[row], text - 15 + places[row + 2]);
    }
    return (struct planes){{(plane)_mm256_unpackhi_epi64(late[0], late[1]),
                            (plane)_mm256_unpacklo_epi64(late[0], late[1]),
                            (plane)_mm256_unpacklo_epi64(early[0], early[1])}};
}

SPECIALISED plane reverse_bytes(plane bytes, unsigned lane_bytes) {
    const plane places = {0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c,
                          0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c};
    return (plane)_mm256_shuffle_epi8((__m256i)bytes, (__m256i)(places ^ 0x01010101 * (lane_bytes - 1)));
}

SPECIALISED plane digit_values(plane text) {
    return (plane)_mm256_subs_epu8((__m256i)text, _mm256_set1_epi8('0'));
}

SPECIALISED plane join_digits(plane digits) {
    return (plane)_mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(10 << 8 | 1));
}

SPECIALISED plane join_halves(plane halves, int unit) {
    return (plane)_mm256_madd_epi16((__m256i)halves, _mm256_set1_epi32(unit << 16 | 1));
}

SPECIALISED wide_plane multiply(wide_plane lanes, uint32_t factor) {
    return (wide_plane)_mm256_mul_epu32((__m256i)lanes, _mm256_set1_epi64x(factor));
}

SPECIALISED void store_narrowed(plane lanes, unsigned width, uint8_t *numbers) {
    __m128i words =
        _mm_packus_epi32(_mm256_castsi256_si128((__m256i)lanes), _mm256_extracti128_si256((__m256i)lanes, 1));
    _mm_storeu_si128((void *)numbers, width == 2 ? words : _mm_packus_epi16(words, words));
}

/* Ends are never neighbours, so a pair of bytes holds at most one: the second byte, if that is a digit.
 * Gives each pair the value of the two digits that end there. Every separator counts as a leading zero. */
SPECIALISED __m256i pair_values(const uint8_t *text) {
    __m256i pairs = _mm256_loadu_si256((const void *)text);
    __m256i ends_late = _mm256_cmpgt_epi16(_mm256_add_epi8(pairs, _mm256_set1_epi8(INT8_MAX - '9')),
                                           _mm256_set1_epi16((INT8_MAX - 10) << 8 | 0xff));
    __m256i digits = _mm256_blendv_epi8(_mm256_loadu_si256((const void *)(text - 1)), pairs, ends_late);
    return _mm256_maddubs_epi16((__m256i)digit_values((plane)digits), _mm256_set1_epi16(1 << 8 | 10));
}

/* One bit for each pair of bytes, set if a number ends in it. */
SPECIALISED void mark_pairs(const struct survey *survey, uint8_t *masks) {
    for (size_t index = 0; index < 4 * survey->blocks; index++) {
        uint16_t bits = (uint16_t)load_number(survey->ends + 1, 2, index);
        bits = (bits | bits >> 1) & 0x5555;
        bits = (bits | bits >> 1) & 0x3333;
        bits = (bits | bits >> 2) & 0x0f0f;
        masks[index] = (uint8_t)(bits | bits >> 4);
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
static size_t convert_two_digits(const uint8_t *text, const struct survey *survey, uint8_t *numbers) {
    uint8_t all_masks[4 * TILE_BLOCKS] = {0}, *end = numbers;
    mark_pairs(survey, all_masks);
    for (const uint8_t *masks = all_masks, *last = masks + 4 * survey->blocks; masks < last;
         masks += 4, text += BLOCK_BYTES) {
        prefetch_later_tile(text);
        __m256i early = pair_values(text), late = pair_values(text + 32);
        __m128i quarters[] = {_mm256_castsi256_si128(early), _mm256_extracti128_si256(early, 1),
                              _mm256_castsi256_si128(late), _mm256_extracti128_si256(late, 1)};
#pragma GCC unroll 4
        for (size_t quarter = 0; quarter < 4; quarter++) {
            unsigned ends = masks[quarter];
            __m128i places = _mm_loadl_epi64((const void *)&pair_places[ends]);
            _mm_storel_epi64((void *)end, _mm_shuffle_epi8(quarters[quarter], places));
            end += count_bits(ends);
        }
    }
    return (size_t)(end - numbers);
}

SPECIALISED size_t convert(const uint8_t *text, const struct survey *survey, unsigned width,
                           uint8_t *numbers) {
    return width == 1 ? convert_two_digits(text, survey, numbers)
                      : convert_blocks(text, survey, width, numbers);
}

void install_scan_avx2(struct kernel *kernel) {
    kernel->scan = scan_tile;
}
