/* Sums to verdicts with AVX2. */
#include "kernel/simd/wins.h"

#include "kernel/avx2/vector.h"

/* Packing works within the halves, so it leaves the pairs of sums in turn in one half and in the other. */
size_t OWN(mark_wins)(struct span sums, uint8_t *wins) {
    size_t done = 0, total = 0;
    for (; sums.width == 8 && done + VECTOR_BYTES <= sums.length; done += VECTOR_BYTES) {
        __m256i losses[8];
        for (size_t part = 0; part < 8; part++)
            losses[part] = (__m256i)(load_vector(sums.heaps + 8 * done + part * VECTOR_BYTES) == 0);
        for (size_t part = 0; part < 4; part++)
            losses[part] = _mm256_packs_epi32(losses[2 * part], losses[2 * part + 1]);
        __m256i packed = _mm256_packs_epi16(_mm256_packs_epi32(losses[0], losses[1]),
                                            _mm256_packs_epi32(losses[2], losses[3]));
        vector ordered = shuffle_halves((vector)_mm256_permute4x64_epi64(packed, 0xd8), 0x0b0a030209080100,
                                        0x0f0e07060d0c0504);
        store_vector(wins + done, ~ordered & EACH_BYTE);
        total += count_bits(~(uint32_t)_mm256_movemask_epi8(packed));
    }
    return total + mark_plainly(span_slice(sums, done, sums.length - done), wins + done);
}
