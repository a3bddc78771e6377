/* Nim on a matrix with SSE2. */
#include "kernel/simd/solve_tiles.h"
#include "kernel/sse2/vector.h"

SPECIALISED vector load_blocks(const uint8_t *bytes, size_t step) {
    (void)step;
    return load_vector(bytes);
}

SPECIALISED vector zip(vector first, vector second, unsigned unit, bool is_high) {
    __m128i one = (__m128i)first, other = (__m128i)second;
    if (unit == 1) return (vector)(is_high ? _mm_unpackhi_epi8(one, other) : _mm_unpacklo_epi8(one, other));
    if (unit == 2) return (vector)(is_high ? _mm_unpackhi_epi16(one, other) : _mm_unpacklo_epi16(one, other));
    if (unit == 4) return (vector)(is_high ? _mm_unpackhi_epi32(one, other) : _mm_unpacklo_epi32(one, other));
    return (vector)(is_high ? _mm_unpackhi_epi64(one, other) : _mm_unpacklo_epi64(one, other));
}

SPECIALISED vector load_zipped(const uint8_t *bytes, size_t step, size_t stride, unsigned width) {
    (void)step;
    return zip((vector){load_number(bytes, 8, 0)}, (vector){load_number(bytes + stride, 8, 0)}, width, false);
}
