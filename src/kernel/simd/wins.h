/* Sums to verdicts, in a loop that a compiler vectorises. It does that well for all but the widest sums. */
#pragma once

#include "kernel/operations.h"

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

SPECIALISED size_t mark_plainly(struct span sums, uint8_t *wins) {
    FOR_WIDTH(sums.width, return mark_at_width(sums.heaps, WIDTH, sums.length, wins));
}
