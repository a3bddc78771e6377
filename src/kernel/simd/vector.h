/* The widest vector of a tier, whose size the build gives as VECTOR_BYTES. */
#pragma once

#include "kernel/operations.h"

enum { VECTOR_WORDS = VECTOR_BYTES / 8, CACHE_LINE = 64 };

typedef uint64_t vector __attribute__((vector_size(VECTOR_BYTES)));

SPECIALISED vector load_vector(const uint8_t *bytes) {
    vector loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

SPECIALISED void store_vector(void *bytes, vector stored) {
    memcpy(bytes, &stored, sizeof stored);
}

/* For tiers with no masked load. */
SPECIALISED vector load_by_copy(const uint8_t *bytes, size_t size) {
    vector loaded = {0};
    if (size) memcpy(&loaded, bytes, size);
    return loaded;
}

/* All ones for each heap that has no winning move, given the sum in the same lane, and else zero. */
SPECIALISED vector losing_lanes(vector heaps, vector sums, unsigned width) {
    typedef uint8_t lanes_8 __attribute__((vector_size(VECTOR_BYTES)));
    typedef uint16_t lanes_16 __attribute__((vector_size(VECTOR_BYTES)));
    typedef uint32_t lanes_32 __attribute__((vector_size(VECTOR_BYTES)));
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

/* Byte-shuffle controls, a word at a time. */
#define EACH_BYTE UINT64_C(0x0101010101010101)
#define BYTE_PLACES UINT64_C(0x0706050403020100)

/* Repeats the lane that ends at byte `end`, for lanes of at most 8 bytes. */
SPECIALISED uint64_t lane_before(unsigned end, unsigned lane_bytes) {
    return (BYTE_PLACES & EACH_BYTE * (lane_bytes - 1)) + EACH_BYTE * (end - lane_bytes);
}

/* Each tier's vector.h defines these three. */

/* Starts word i at byte i * stride, for a stride of at most 8. It may read a whole vector. */
SPECIALISED vector load_spread(const uint8_t *bytes, size_t stride);

/* Multiplies the low 32 bits of each pair of words. */
SPECIALISED vector multiply_halves(vector first, vector second);

/* Adds up the eight bytes of each word. */
SPECIALISED vector sum_bytes(vector words);
