/* The counting on either side of the XOR: from lengths to starts, and from sums to verdicts. */
#include "kernel/tier.h"

/* Goes on from the first `done` lengths, whose starts are written. */
SPECIALISED uint64_t accumulate_rest(struct span lengths, unsigned width, size_t done,
                                     uint32_t *restrict starts) {
    uint64_t total = starts[done];
#pragma GCC unroll 8
    for (; done < lengths.length; done++) {
        total += load_number(lengths.heaps, width, done);
        starts[done + 1] = (uint32_t)total;
    }
    return total;
}

uint64_t OWN(accumulate)(struct span lengths, uint32_t *starts) {
    size_t done = starts[0] = 0;
#if TIER_AVX2 || TIER_AVX512
    /* Lengths of one byte, while 32 bits hold their total, are added up eight at a time. Each half of the
     * vector has its own carry, which grows by the totals of the two halves before it. */
    size_t end = lengths.width == 1 && lengths.length <= UINT32_MAX / UINT8_MAX ? lengths.length : 0;
    __m256i carry = _mm256_setzero_si256(), earlier = carry;
    const __m256i second_to_last_two = _mm256_setr_epi64x(-1, 0x0706050407060504, -1, 0x0706050407060504);
    for (; done + 8 <= end; done += 8) {
        __m256i sums = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(lengths.heaps + done)));
        sums = _mm256_add_epi32(sums, _mm256_slli_epi64(sums, 32));
        sums = _mm256_add_epi32(sums, _mm256_shuffle_epi8(sums, second_to_last_two));
        __m256i totals = _mm256_shuffle_epi32(sums, 0xff);
        carry = _mm256_add_epi32(carry,
                                 _mm256_add_epi32(earlier, _mm256_permute2x128_si256(earlier, totals, 0x21)));
        earlier = totals;
        _mm256_storeu_si256((void *)(starts + done + 1), _mm256_add_epi32(sums, carry));
    }
#endif
    FOR_WIDTH(lengths.width, return accumulate_rest(lengths, WIDTH, done, starts));
}

/* A compiler vectorises this loop well, for all but the widest sums. */
SPECIALISED size_t mark_at_width(const uint8_t *restrict sums, unsigned width, size_t count,
                                 uint8_t *restrict wins) {
    enum { STEP = 192 }; /* whole vectors, and a count that fits a byte, so that they need not widen it */
    size_t total = 0;
    for (size_t done = 0; done < count; done += STEP) {
        uint8_t found = 0;
        for (size_t index = done; index < smaller(done + STEP, count); index++) {
            wins[index] = load_number(sums, width, index) != 0;
            found = (uint8_t)(found + wins[index]);
        }
        total += found;
    }
    return total;
}

/* mark_wide() does MARKED_AT_ONCE sums of 64 bits, and returns how many of them are not zero. */
#if TIER_AVX512

#define MARKED_AT_ONCE 16

SPECIALISED size_t mark_wide(const uint8_t *sums, uint8_t *wins) {
    __m512i low = _mm512_loadu_si512(sums), high = _mm512_loadu_si512(sums + VECTOR_BYTES);
    __mmask16 won = _mm512_kunpackb(_mm512_test_epi64_mask(high, high), _mm512_test_epi64_mask(low, low));
    _mm_storeu_si128((void *)wins, _mm_maskz_mov_epi8(won, _mm_set1_epi8(1)));
    return count_bits(won);
}

#elif TIER_AVX2

#define MARKED_AT_ONCE 32

/* Packing works within the halves, so it leaves the pairs of sums in turn in one half and in the other. */
SPECIALISED size_t mark_wide(const uint8_t *sums, uint8_t *wins) {
    __m256i losses[8];
    for (size_t part = 0; part < 8; part++)
        losses[part] = (__m256i)(load_vector(sums + part * VECTOR_BYTES) == 0);
    for (size_t part = 0; part < 4; part++)
        losses[part] = _mm256_packs_epi32(losses[2 * part], losses[2 * part + 1]);
    __m256i packed = _mm256_packs_epi16(_mm256_packs_epi32(losses[0], losses[1]),
                                        _mm256_packs_epi32(losses[2], losses[3]));
    vector ordered = shuffle_blocks((vector)_mm256_permute4x64_epi64(packed, 0xd8), 0x0b0a030209080100,
                                    0x0f0e07060d0c0504);
    store_vector(wins, ~ordered & EACH_BYTE);
    return count_bits(~(uint32_t)_mm256_movemask_epi8(packed));
}

#endif

size_t OWN(mark_wins)(struct span sums, uint8_t *wins) {
    size_t done = 0, total = 0;
#ifdef MARKED_AT_ONCE
    for (; sums.width == 8 && done + MARKED_AT_ONCE <= sums.length; done += MARKED_AT_ONCE)
        total += mark_wide(sums.heaps + 8 * done, wins + done);
#endif
    FOR_WIDTH(sums.width, return total + mark_at_width(sums.heaps + done * WIDTH, WIDTH, sums.length - done,
                                                       wins + done));
}
