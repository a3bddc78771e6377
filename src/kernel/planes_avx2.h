/* Planes of eight numbers, for the AVX2 parser and for the AVX-512 parser's longest numbers. */
#pragma once

#include <immintrin.h>
#include <stdint.h>

typedef uint32_t plane __attribute__((vector_size(32)));
#include "kernel/scan_planes.h"

SPECIALISED __m256i load_two(const uint8_t *low, const uint8_t *high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)low)),
                                   _mm_loadu_si128((const void *)high), 1);
}

SPECIALISED struct planes load_planes(const uint8_t *text, const uint16_t *places) {
    __m256i rows[4];
    for (size_t row = 0; row < 4; row++) rows[row] = load_two(text + places[row], text + places[row + 4]);
    __m256i early[2] = {_mm256_unpacklo_epi32(rows[0], rows[1]), _mm256_unpacklo_epi32(rows[2], rows[3])};
    __m256i late[2] = {_mm256_unpackhi_epi32(rows[0], rows[1]), _mm256_unpackhi_epi32(rows[2], rows[3])};
    return (struct planes){
        {(plane)_mm256_unpacklo_epi64(early[0], early[1]), (plane)_mm256_unpackhi_epi64(early[0], early[1]),
         (plane)_mm256_unpacklo_epi64(late[0], late[1]), (plane)_mm256_unpackhi_epi64(late[0], late[1])}};
}

SPECIALISED plane four_digit_values(plane digits) {
    __m256i pairs = _mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(1 << 8 | 10));
    return (plane)_mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
}
