/* Parsing with AVX2. Numbers of up to two digits are too dense to load one by one: a value is computed at
 * every byte, and shuffles keep those at the ends of numbers. Longer ones go through planes. */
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

/* The value of the two digits that end at each byte. Every separator counts as a leading zero. */
SPECIALISED __m256i two_digit_values(const uint8_t *text) {
    __m256i times_ten =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 0, 0, 0, 0, 0, 0));
    __m256i tens = _mm256_shuffle_epi8(
        times_ten, (__m256i)digit_values((plane)_mm256_loadu_si256((const void *)(text - 1))));
    return _mm256_add_epi8(tens, (__m256i)digit_values((plane)_mm256_loadu_si256((const void *)text)));
}

/* For each byte of a mask of ends, the places of its bits. Ends are never neighbours, so a pair holds at most
 * one. */
#define HAS_END(mask, pair) (((mask) >> 2 * (pair)&3) != 0)
#define PLACE(mask, pair) (2U * (pair) + ((mask) >> (2 * (pair) + 1) & 1))
#define PREPEND(mask, pair, rest) (HAS_END(mask, pair) ? (rest) << 8 | PLACE(mask, pair) : (rest))
#define ROW(mask) PREPEND(mask, 0, PREPEND(mask, 1, PREPEND(mask, 2, PLACE(mask, 3))))
#define ROWS_4(mask) ROW(mask), ROW((mask) + 1), ROW((mask) + 2), ROW((mask) + 3)
#define ROWS_16(mask) ROWS_4(mask), ROWS_4((mask) + 4), ROWS_4((mask) + 8), ROWS_4((mask) + 12)
#define ROWS_64(mask) ROWS_16(mask), ROWS_16((mask) + 16), ROWS_16((mask) + 32), ROWS_16((mask) + 48)
static const uint32_t end_places[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};

/* Each eight bytes hold at most four numbers, which one shuffle packs and one store writes. */
static size_t convert_two_digits(const uint8_t *text, const struct survey *survey, uint8_t *numbers) {
    const uint8_t *masks = (const uint8_t *)(survey->ends + 1);
    uint8_t *end = numbers;
    for (size_t left = survey->blocks; left > 0; left--, text += BLOCK_BYTES, masks += 8) {
        prefetch_later_tile(text);
        _Alignas(32) uint8_t values[BLOCK_BYTES + 8];
        _mm256_store_si256((void *)values, two_digit_values(text));
        _mm256_store_si256((void *)(values + 32), two_digit_values(text + 32));
#pragma GCC unroll 8
        for (size_t eighth = 0; eighth < 8; eighth++) {
            unsigned ends = masks[eighth];
            __m128i packed = _mm_shuffle_epi8(_mm_loadl_epi64((const void *)(values + 8 * eighth)),
                                              _mm_cvtsi32_si128((int)end_places[ends]));
            store_number(end, 4, 0, (uint32_t)_mm_cvtsi128_si32(packed));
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
