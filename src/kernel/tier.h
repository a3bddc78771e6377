/* What every kernel file starts from: the names of its functions, and vectors of its tier's width.
 *
 * The build compiles each .c file of this folder, but dispatch.c, once for each tier. It defines
 *
 *     TIER            scalar, sse2, avx2, avx512 or neon
 *     TIER_SCALAR...  the one of TIER_SCALAR, TIER_SSE2, TIER_AVX2, TIER_AVX512 and TIER_NEON that applies
 *     VECTOR_BYTES    8, 16, 32 or 64
 *
 * So one body, written with the compiler's vector types, serves all widths, and `#if TIER_AVX2` marks the few
 * steps that need an instruction of their own. A tier's version of an operation is called its form.
 *
 * To add an operation `name`, declare the type `name_operation` and add DO(name) in kernel.h, and define
 * OWN(name) in a .c file here. A new file needs no change to the build. */
#pragma once

#include "kernel/kernel.h"

#define JOIN(tier, name) tier##_##name
#define OF_TIER(tier, name) JOIN(tier, name)

/* OWN(xor_span) is avx2_xor_span in one object, and scalar_xor_span in another. */
#define OWN(name) OF_TIER(TIER, name)

/* Any form may leave a tail or a rare case to the scalar form. */
#define DECLARE_FORMS(name) name##_operation OWN(name), scalar_##name;
EACH_OPERATION(DECLARE_FORMS)

/* For a function that is large, or that gains nothing from its constants. Each copy costs build time. */
#define NOT_INLINED static __attribute__((noinline))

enum { VECTOR_WORDS = VECTOR_BYTES / 8, CACHE_LINE = 64 };

/* A vector's lanes are words of 64 bits, until it is cast to one of the other three types. */
typedef uint64_t vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t lanes_32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t lanes_16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint8_t lanes_8 __attribute__((vector_size(VECTOR_BYTES)));

#define EACH_BYTE UINT64_C(0x0101010101010101)

SPECIALISED vector load_vector(const void *bytes) {
    vector loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

SPECIALISED void store_vector(void *bytes, vector stored) {
    memcpy(bytes, &stored, sizeof stored);
}

/* Asks for as many bytes `distance` further on. The hardware's prefetcher stops at each page. */
SPECIALISED void prefetch_ahead(const uint8_t *bytes, size_t size, size_t distance) {
    for (size_t line = 0; line < size; line += CACHE_LINE) __builtin_prefetch(bytes + line + distance, 0, 2);
}

/* All ones in each lane where the two are equal, and else zero. */
SPECIALISED vector equal_lanes(vector first, vector second, unsigned width) {
    if (width == 1) return (vector)((lanes_8)first == (lanes_8)second);
    if (width == 2) return (vector)((lanes_16)first == (lanes_16)second);
    return width == 4 ? (vector)((lanes_32)first == (lanes_32)second) : (vector)(first == second);
}

/* All ones for each heap that has no winning move, given the sum in the same lane, and else zero. */
SPECIALISED vector losing_lanes(vector heaps, vector sums, unsigned width) {
    vector after = heaps ^ sums;
    if (width == 1) return (vector)((lanes_8)after >= (lanes_8)heaps);
    if (width == 2) return (vector)((lanes_16)after >= (lanes_16)heaps);
    if (width == 4) return (vector)((lanes_32)after >= (lanes_32)heaps);
    return ~(vector)(after < heaps);
}

/* A 1 in the lowest bit of each of a word's heaps. */
SPECIALISED uint64_t each_heap(unsigned width) {
    return UINT64_MAX / low_bits(8 * (size_t)width);
}

SPECIALISED uint64_t or_of_lanes(vector lanes, unsigned width) {
    uint64_t seen = 0;
    for (size_t word = 0; word < VECTOR_WORDS; word++) seen |= lanes[word];
    for (unsigned shift = 32; shift >= 8 * width; shift /= 2) seen |= seen >> shift;
    return seen & low_bits(8 * (size_t)width);
}

/* The rest are steps that the compiler's operators cannot express. Shuffles are cheap only within 16 bytes,
 * so a vector is also seen as blocks of that size. */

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

#if !TIER_AVX512
/* Loads the vector's first block from one place, and any second block from another. */
SPECIALISED vector load_blocks(const uint8_t *first, const uint8_t *second) {
#if TIER_AVX2
    return (vector)_mm256_set_m128i(_mm_loadu_si128((const void *)second),
                                    _mm_loadu_si128((const void *)first));
#else
    (void)second;
    return load_vector(first);
#endif
}
#endif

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
    vector words;
    for (size_t word = 0; word < VECTOR_WORDS; word++) words[word] = word % 2 ? high : low;
    return words;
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
