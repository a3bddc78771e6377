/* Parsing with SSE2: masks from four 16-byte compares, and planes of four numbers. */
#include <emmintrin.h>
#include <stdint.h>

struct block {
    __m128i quarters[4];
};
typedef uint32_t plane __attribute__((vector_size(16)));
#include "kernel/scan_planes.h"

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

SPECIALISED struct planes load_planes(const uint8_t *text, const uint16_t *places) {
    __m128i rows[4];
    for (size_t row = 0; row < 4; row++) rows[row] = _mm_loadu_si128((const void *)(text + places[row]));
    __m128i early[2] = {_mm_unpacklo_epi32(rows[0], rows[1]), _mm_unpacklo_epi32(rows[2], rows[3])};
    __m128i late[2] = {_mm_unpackhi_epi32(rows[0], rows[1]), _mm_unpackhi_epi32(rows[2], rows[3])};
    return (struct planes){
        {(plane)_mm_unpacklo_epi64(early[0], early[1]), (plane)_mm_unpackhi_epi64(early[0], early[1]),
         (plane)_mm_unpacklo_epi64(late[0], late[1]), (plane)_mm_unpackhi_epi64(late[0], late[1])}};
}

/* With no multiply-add of bytes, one 16-bit multiply leaves ten times the first digit plus the second on top.
 */
SPECIALISED plane four_digit_values(plane digits) {
    __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16((__m128i)digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    return (plane)_mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
}

SPECIALISED size_t convert(const uint8_t *text, const struct survey *survey, unsigned width,
                           uint8_t *numbers) {
    return convert_by_table(text, survey, width, numbers);
}

void install_scan_sse2(struct kernel *kernel) {
    kernel->scan = scan_tile;
}
