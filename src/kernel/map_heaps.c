/* Numbers made from each heap, in loops that a compiler vectorises: remainders, and the hash of a split. */
#include "kernel/tier.h"

/* Divides by multiplying. The quotient is at most one short, which one comparison mends. */
SPECIALISED void wrap_at_width(struct span heaps, unsigned width, uint32_t floor, uint32_t period,
                               uint32_t *restrict wrapped) {
    uint32_t reciprocal = UINT32_MAX / period;
    for (size_t index = 0; index < heaps.length; index++) {
        uint32_t heap = (uint32_t)load_number(heaps.heaps, width, index);
        uint32_t rest = heap - floor;
        rest -= (uint32_t)((uint64_t)rest * reciprocal >> 32) * period;
        rest = (rest >= period ? rest - period : rest) + floor;
        wrapped[index] = heap < floor ? heap : rest;
    }
}

void OWN(wrap)(struct span heaps, uint32_t floor, uint32_t period, uint32_t *wrapped) {
    FOR_WIDTH(heaps.width, wrap_at_width(heaps, WIDTH, floor, period, wrapped));
}

/* The chain of multiplies in two mixes is too long to overlap with the next heap's, so each has a pass. */
void OWN(mix_heaps)(struct span heaps, uint64_t *restrict terms) {
    FOR_WIDTH(heaps.width, for (size_t index = 0; index < heaps.length; index++) terms[index] =
                               mix(load_number(heaps.heaps, WIDTH, index)));
    for (size_t index = 0; index < heaps.length; index++) terms[index] = mix(terms[index]);
}

size_t OWN(mark_hashes)(const uint64_t *sums, size_t count, uint64_t start, uint64_t low, uint64_t high,
                        uint8_t *restrict marks) {
    size_t marked = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t is_marked = mix(start + sums[index]) - low <= high - low;
        marks[index] = (uint8_t)is_marked;
        marked += is_marked;
    }
    return marked;
}

size_t OWN(list_marks)(const uint8_t *marks, size_t count, uint32_t first, uint32_t *restrict places) {
    size_t listed = 0, index = 0;
#if TIER_AVX512
    lanes_32 next = (lanes_32){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + first;
    for (; index + 16 <= count; index += 16, next += 16) {
        __m128i bytes = _mm_loadu_si128((const void *)(marks + index));
        __mmask16 mask = (__mmask16)_mm_movemask_epi8(_mm_slli_epi16(bytes, 7));
        store_vector(places + listed, (vector)_mm512_maskz_compress_epi32(mask, (native)next));
        listed += count_bits(mask);
    }
#else
    /* Four marks choose a row of the table, which has the places of their ones. */
    typedef uint32_t four_places __attribute__((vector_size(16), aligned(4), may_alias));
    static const four_places table[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                          {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                          {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    four_places next = (four_places){0} + first;
    for (; index + 4 <= count; index += 4, next += 4) {
        uint32_t four = (uint32_t)load_number(marks + index, 4, 0);
        *(four_places *)(places + listed) = table[four * 0x10204080U >> 28] + next;
        listed += four * 0x01010101U >> 24;
    }
#endif
    for (; index < count; index++) {
        places[listed] = first + (uint32_t)index;
        listed += marks[index];
    }
    return listed;
}
