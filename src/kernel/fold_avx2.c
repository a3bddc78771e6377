/* XOR with AVX2. Byte shuffles stay inside each 128-bit half, so one more step joins the halves. */
#include <immintrin.h>
#include <stdint.h>

typedef uint64_t vector __attribute__((vector_size(32)));
#include "kernel/draw_vectors.h"
#include "kernel/fold_vectors.h"
#include "kernel/spell_avx2.h"

SPECIALISED vector shuffle_halves(vector bytes, uint64_t low_word, uint64_t high_word) {
    return (vector)_mm256_shuffle_epi8((__m256i)bytes,
                                       (__m256i)(vector){low_word, high_word, low_word, high_word});
}

SPECIALISED vector repeat_last_in_halves(vector lanes, unsigned lane_bytes) {
    if (lane_bytes == 16) return lanes;
    return shuffle_halves(lanes, lane_before(16, lane_bytes), lane_before(16, lane_bytes));
}

SPECIALISED vector load_partial(const uint8_t *bytes, size_t size) {
    return load_by_copy(bytes, size);
}

/* Each half has its own carry, which grows by the totals of the two halves before it: one crossing a vector.
 */
SPECIALISED vector running_xor(vector lanes, unsigned lane_bytes, struct carry *carry) {
    lanes = running_xor_in_words(lanes, lane_bytes);
    if (lane_bytes <= 8) lanes ^= shuffle_halves(lanes, UINT64_MAX, lane_before(8, lane_bytes));
    vector totals = repeat_last_in_halves(lanes, lane_bytes);
    carry->sums ^=
        carry->totals ^ (vector)_mm256_permute2x128_si256((__m256i)carry->totals, (__m256i)totals, 0x21);
    carry->totals = totals;
    return lanes ^ carry->sums;
}

SPECIALISED vector load_spread(const uint8_t *bytes, size_t stride) {
    __m256i pairs = _mm256_set_m128i(_mm_loadu_si128((const void *)(bytes + 2 * stride)),
                                     _mm_loadu_si128((const void *)bytes));
    return shuffle_halves((vector)pairs, BYTE_PLACES, BYTE_PLACES + EACH_BYTE * stride);
}

SPECIALISED vector multiply_halves(vector first, vector second) {
    return (vector)_mm256_mul_epu32((__m256i)first, (__m256i)second);
}

/* Packing works within the halves, so it leaves the pairs of sums in turn in one half and in the other. */
static size_t mark_wins_by_packing(const uint64_t *sums, size_t count, uint8_t *wins) {
    size_t done = 0, total = 0;
    for (; done + VECTOR_BYTES <= count; done += VECTOR_BYTES) {
        __m256i losses[8];
        for (size_t part = 0; part < 8; part++)
            losses[part] = (__m256i)(load_vector((const uint8_t *)(sums + done + part * VECTOR_WORDS)) == 0);
        for (size_t part = 0; part < 4; part++)
            losses[part] = _mm256_packs_epi32(losses[2 * part], losses[2 * part + 1]);
        __m256i packed = _mm256_packs_epi16(_mm256_packs_epi32(losses[0], losses[1]),
                                            _mm256_packs_epi32(losses[2], losses[3]));
        vector ordered = shuffle_halves((vector)_mm256_permute4x64_epi64(packed, 0xd8), 0x0b0a030209080100,
                                        0x0f0e07060d0c0504);
        store_vector(wins + done, ~ordered & EACH_BYTE);
        total += count_bits(~(uint32_t)_mm256_movemask_epi8(packed));
    }
    return total + mark_wins(sums + done, count - done, wins + done);
}

/* Lengths of one byte, while 32 bits hold their total, take the steps of running_xor() with additions. */
static uint64_t accumulate_in_lanes(struct span lengths, uint32_t *starts) {
    typedef uint32_t lanes __attribute__((vector_size(VECTOR_BYTES)));
    if (lengths.width > 1 || lengths.length > UINT32_MAX / UINT8_MAX) return accumulate(lengths, starts);
    lanes carry = {0}, earlier = {0};
    size_t done = starts[0] = 0;
    for (; done + 8 <= lengths.length; done += 8) {
        lanes sums = (lanes)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(lengths.heaps + done)));
        sums += (lanes)((vector)sums << 32);
        sums += (lanes)shuffle_halves((vector)sums, UINT64_MAX, lane_before(8, 4));
        lanes totals = (lanes)repeat_last_in_halves((vector)sums, 4);
        carry += earlier + (lanes)_mm256_permute2x128_si256((__m256i)earlier, (__m256i)totals, 0x21);
        earlier = totals;
        store_vector(starts + done + 1, (vector)(sums + carry));
    }
    for (; done < lengths.length; done++) starts[done + 1] = starts[done] + lengths.heaps[done];
    return starts[done];
}

void install_fold_avx2(struct kernel *kernel) {
    install_fold_vectors(kernel);
    kernel->mark_wins = mark_wins_by_packing;
    kernel->accumulate = accumulate_in_lanes;
    kernel->draw = draw;
    kernel->spell = spell_with_avx2;
}
