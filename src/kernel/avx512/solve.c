/* Nim on a matrix with the masks of AVX-512, but in vectors of 256 bits: filling wider ones from rows costs
 * more than they save. */
#define CHOOSES_BY_MASKS
#include "kernel/avx2/transpose.h"

#define CHOOSE(bits, mask)                                                                             \
    (vector) _mm256_mask_mov_epi##bits(                                                                \
        (__m256i)losing, (mask)_mm256_cmplt_epu##bits##_mask((__m256i)(heaps ^ sums), (__m256i)heaps), \
        (__m256i)winning)

SPECIALISED vector if_winning(vector heaps, vector sums, unsigned width, vector winning, vector losing) {
    return width == 1   ? CHOOSE(8, __mmask32)
           : width == 2 ? CHOOSE(16, __mmask16)
           : width == 4 ? CHOOSE(32, __mmask8)
                        : CHOOSE(64, __mmask8);
}
