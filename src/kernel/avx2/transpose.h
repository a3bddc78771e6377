/* What simd/solve_tiles.h needs to transpose rows with vectors of 256 bits. */
#pragma once

#include "kernel/avx2/vector.h"
#include "kernel/simd/solve_tiles.h"

SPECIALISED vector load_blocks(const uint8_t *bytes, size_t step) {
    return (vector)_mm256_set_m128i(_mm_loadu_si128((const void *)(bytes + step)),
                                    _mm_loadu_si128((const void *)bytes));
}

SPECIALISED vector zip(vector first, vector second, unsigned unit, bool is_high) {
    __m256i one = (__m256i)first, other = (__m256i)second;
    if (unit == 1)
        return (vector)(is_high ? _mm256_unpackhi_epi8(one, other) : _mm256_unpacklo_epi8(one, other));
    if (unit == 2)
        return (vector)(is_high ? _mm256_unpackhi_epi16(one, other) : _mm256_unpacklo_epi16(one, other));
    if (unit == 4)
        return (vector)(is_high ? _mm256_unpackhi_epi32(one, other) : _mm256_unpacklo_epi32(one, other));
    return (vector)(is_high ? _mm256_unpackhi_epi64(one, other) : _mm256_unpacklo_epi64(one, other));
}

SPECIALISED vector load_zipped(const uint8_t *bytes, size_t step, size_t stride, unsigned width) {
    vector places = (vector){0} + BYTE_PLACES;
    return (vector)_mm256_shuffle_epi8((__m256i)load_blocks(bytes, step),
                                       (__m256i)zip(places, places + EACH_BYTE * stride, width, false));
}
