/* The steps on vectors that the compiler's operators cannot express.
 *
 * Shuffles are cheap only within 16 bytes, so a vector is also seen as blocks of that size. */
#pragma once

#include "kernel/tier.h"

/* X86(name) is the intrinsic of that name at this tier's width, and `native` is the type that it takes. */
#if TIER_AVX512
#include <immintrin.h>
#define X86(name) _mm512_##name
typedef __m512i native;
#elif TIER_AVX2
#include <immintrin.h>
#define X86(name) _mm256_##name
typedef __m256i native;
#elif TIER_SSE2
#include <emmintrin.h>
#define X86(name) _mm_##name
typedef __m128i native;
#elif TIER_NEON
#include <arm_neon.h>
#endif

/* Multiplies the low 32 bits of each word by those of the factor. */
SPECIALISED vector times(vector words, uint64_t factor) {
#if TIER_SCALAR
    return (words & UINT32_MAX) * (uint32_t)factor;
#elif TIER_NEON
    return (vector)vmull_n_u32(vmovn_u64((uint64x2_t)words), (uint32_t)factor);
#else
    return (vector)X86(mul_epu32)((native)words, (native)((vector){0} + factor));
#endif
}

/* Adds up the eight bytes of each word, whose sum must fit a byte. */
SPECIALISED vector sum_bytes(vector words) {
#if TIER_SCALAR
    return words * EACH_BYTE >> 56;
#elif TIER_NEON
    return (vector)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8((uint8x16_t)words)));
#else
    return (vector)X86(sad_epu8)((native)words, (native)(vector){0});
#endif
}

#if !TIER_SCALAR

/* Reads no more than `size` bytes, and zeroes any rest of the vector. */
SPECIALISED vector load_up_to(const uint8_t *bytes, size_t size) {
#if TIER_AVX512
    return (vector)_mm512_maskz_loadu_epi8(low_bits(size), bytes);
#else
    if (size >= VECTOR_BYTES) return load_vector(bytes);
    vector loaded = {0};
    if (size) memcpy(&loaded, bytes, size);
    return loaded;
#endif
}

#if TIER_NEON
#define ZIP(bits, lanes)                                           \
    (vector)(is_high ? vzip2q_u##bits((lanes)first, (lanes)second) \
                     : vzip1q_u##bits((lanes)first, (lanes)second))
#else
#define ZIP(bits, lanes)                                                      \
    (vector)(is_high ? X86(unpackhi_epi##bits)((native)first, (native)second) \
                     : X86(unpacklo_epi##bits)((native)first, (native)second))
#endif

/* In each block, takes `unit` bytes from the two vectors in turn: from the low halves, or the high ones. */
SPECIALISED vector zip(vector first, vector second, unsigned unit, bool is_high) {
    if (unit == 1) return ZIP(8, uint8x16_t);
    if (unit == 2) return ZIP(16, uint16x8_t);
    return unit == 4 ? ZIP(32, uint32x4_t) : ZIP(64, uint64x2_t);
}

/* The same two words in every block. */
SPECIALISED vector in_each_block(uint64_t low, uint64_t high) {
#if VECTOR_BYTES == 64
    return (vector){low, high, low, high, low, high, low, high};
#elif VECTOR_BYTES == 32
    return (vector){low, high, low, high};
#else
    return (vector){low, high};
#endif
}

/* The control of a shuffle that leaves a block's first word as it is. */
#define BYTE_PLACES UINT64_C(0x0706050403020100)

/* The control that repeats the lane that ends at byte `end`, for lanes of at most 8 bytes. */
SPECIALISED uint64_t lane_before(unsigned end, unsigned lane_bytes) {
    return (BYTE_PLACES & EACH_BYTE * (lane_bytes - 1)) + EACH_BYTE * (end - lane_bytes);
}

#if !TIER_SSE2
/* Each byte of the two controls names the byte of a block that goes in its place, or is 0xff for a zero. */
SPECIALISED vector shuffle_blocks(vector bytes, uint64_t low, uint64_t high) {
#if TIER_NEON
    return (vector)vqtbl1q_u8((uint8x16_t)bytes, (uint8x16_t)in_each_block(low, high));
#else
    return (vector)X86(shuffle_epi8)((native)bytes, (native)in_each_block(low, high));
#endif
}
#endif

#endif

/* Takes the lanes of `first` where the mask has ones, and the others from `second`. */
SPECIALISED vector blend(vector mask, vector first, vector second) {
#if TIER_AVX2
    return (vector)_mm256_blendv_epi8((native)second, (native)first, (native)mask);
#else
    return second ^ ((first ^ second) & mask);
#endif
}
