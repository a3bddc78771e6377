/* Parsing with SSE2: masks from four 16-byte compares, and planes of four numbers. */
#include <emmintrin.h>
#include <stdint.h>

struct block {
    __m128i quarters[4];
};
typedef uint32_t plane __attribute__((vector_size(16)));
#include "kernel/scan_blocks.h"

SPECIALISED struct block load_block(const uint8_t *text) {
    struct block block;
    for (size_t quarter = 0; quarter < 4; quarter++)
        block.quarters[quarter] = _mm_loadu_si128((const void *)(text + 16 * quarter));
    return block;
}

SPECIALISED uint64_t match_byte(struct block block, uint8_t byte) {
    uint64_t mask = 0;
    for (size_t quarter = 0; quarter < 4; quarter++)
        mask |=
            (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(block.quarters[quarter], _mm_set1_epi8((char)byte)))
            << 16 * quarter;
    return mask;
}

/* Moves the digits to the top of the signed range, where one comparison finds them. */
SPECIALISED uint64_t match_digits(struct block block) {
    uint64_t mask = 0;
    for (size_t quarter = 0; quarter < 4; quarter++) {
        __m128i moved = _mm_add_epi8(block.quarters[quarter], _mm_set1_epi8(INT8_MAX - '9'));
        mask |= (uint64_t)_mm_movemask_epi8(_mm_cmpgt_epi8(moved, _mm_set1_epi8(INT8_MAX - 10)))
                << 16 * quarter;
    }
    return mask;
}

SPECIALISED size_t first_place(uint64_t bits) {
    return lowest_bit(bits | UINT64_C(1) << 63);
}

SPECIALISED __m128i load_row(const uint8_t *text) {
    return _mm_loadu_si128((const void *)text);
}

SPECIALISED struct planes load_planes(const uint8_t *text, const size_t *places) {
    __m128i rows[4];
    for (size_t row = 0; row < 4; row++) rows[row] = load_row(text - 15 + places[row]);
    __m128i early[] = {_mm_unpacklo_epi32(rows[0], rows[1]), _mm_unpacklo_epi32(rows[2], rows[3])};
    __m128i late[] = {_mm_unpackhi_epi32(rows[0], rows[1]), _mm_unpackhi_epi32(rows[2], rows[3])};
    return (struct planes){{(plane)_mm_unpackhi_epi64(late[0], late[1]),
                            (plane)_mm_unpacklo_epi64(late[0], late[1]),
                            (plane)_mm_unpackhi_epi64(early[0], early[1])}};
}

SPECIALISED struct planes load_wide_planes(const uint8_t *text, const size_t *places) {
    __m128i late[] = {load_row(text - 15 + places[0]), load_row(text - 15 + places[1])};
    return (struct planes){
        {(plane)_mm_unpackhi_epi64(late[0], late[1]), (plane)_mm_unpacklo_epi64(late[0], late[1]),
         (plane)_mm_unpacklo_epi64(load_row(text - 23 + places[0]), load_row(text - 23 + places[1]))}};
}

SPECIALISED plane reverse_bytes(plane bytes, unsigned lane_bytes) {
    __m128i words = _mm_or_si128(_mm_slli_epi16((__m128i)bytes, 8), _mm_srli_epi16((__m128i)bytes, 8));
    if (lane_bytes == 4) return (plane)_mm_shufflehi_epi16(_mm_shufflelo_epi16(words, 0xb1), 0xb1);
    return (plane)_mm_shufflehi_epi16(_mm_shufflelo_epi16(words, 0x1b), 0x1b);
}

SPECIALISED plane digit_values(plane text) {
    return (plane)_mm_subs_epu8((__m128i)text, _mm_set1_epi8('0'));
}

/* With no multiply-add of bytes, the 256 that each ten is worth in its word is brought down to 10. */
SPECIALISED plane join_digits(plane digits) {
    __m128i excess = _mm_mullo_epi16(_mm_srli_epi16((__m128i)digits, 8), _mm_set1_epi16(256 - 10));
    return (plane)_mm_sub_epi16((__m128i)digits, excess);
}

SPECIALISED plane join_halves(plane halves, int unit) {
    return (plane)_mm_madd_epi16((__m128i)halves, _mm_set1_epi32(unit << 16 | 1));
}

SPECIALISED wide_plane multiply(wide_plane lanes, uint32_t factor) {
    return (wide_plane)_mm_mul_epu32((__m128i)lanes, _mm_set1_epi64x(factor));
}

SPECIALISED void store_narrowed(plane lanes, unsigned width, uint8_t *numbers) {
    __m128i words = _mm_packs_epi32((__m128i)lanes, (__m128i)lanes);
    _mm_storel_epi64((void *)numbers, width == 2 ? words : _mm_packus_epi16(words, words));
}

SPECIALISED size_t convert(const uint8_t *text, const struct survey *survey, unsigned width,
                           uint8_t *numbers) {
    return convert_blocks(text, survey, width, numbers);
}

void install_scan_sse2(struct kernel *kernel) {
    kernel->scan = scan_tile;
}
