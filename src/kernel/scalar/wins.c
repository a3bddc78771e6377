/* Sums to verdicts, for a tier with no better way. */
#include "kernel/simd/wins.h"

size_t OWN(mark_wins)(struct span sums, uint8_t *wins) {
    return mark_plainly(sums, wins);
}
