/* Sums to verdicts with AVX-512. */
#include "kernel/simd/wins.h"

#include <immintrin.h>

size_t OWN(mark_wins)(struct span sums, uint8_t *wins) {
    size_t total = 0, done = 0;
    for (; sums.width == 8 && done + 16 <= sums.length; done += 16) {
        __m512i low = _mm512_loadu_si512(sums.heaps + 8 * done),
                high = _mm512_loadu_si512(sums.heaps + 8 * done + 64);
        __mmask16 won = _mm512_kunpackb(_mm512_test_epi64_mask(high, high), _mm512_test_epi64_mask(low, low));
        _mm_storeu_si128((void *)(wins + done), _mm_maskz_mov_epi8(won, _mm_set1_epi8(1)));
        total += count_bits(won);
    }
    return total + mark_plainly(span_slice(sums, done, sums.length - done), wins + done);
}
