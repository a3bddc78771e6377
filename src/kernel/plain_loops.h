/* Loops in plain C that the compiler vectorises well. Each fold_*.c builds them with its own flags. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "kernel/tiers.h"

static size_t mark_wins(const uint64_t *restrict sums, size_t count, uint8_t *restrict wins) {
    for (size_t index = 0; index < count; index++) wins[index] = sums[index] != 0;
    uint32_t total = 0;
    for (size_t index = 0; index < count; index++) total += wins[index];
    return total;
}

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

static void wrap(struct span heaps, uint32_t floor, uint32_t period, uint32_t *wrapped) {
    FOR_WIDTH(heaps.width, wrap_at_width(heaps, WIDTH, floor, period, wrapped));
}

SPECIALISED uint64_t accumulate_at_width(struct span lengths, unsigned width, uint32_t *restrict starts) {
    uint64_t total = 0;
    starts[0] = 0;
#pragma GCC unroll 8
    for (size_t index = 0; index < lengths.length; index++) {
        total += load_number(lengths.heaps, width, index);
        starts[index + 1] = (uint32_t)total;
    }
    return total;
}

static uint64_t accumulate(struct span lengths, uint32_t *starts) {
    FOR_WIDTH(lengths.width, return accumulate_at_width(lengths, WIDTH, starts));
}

static uint64_t checksum(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}

static void install_plain_loops(struct kernel *kernel) {
    kernel->mark_wins = mark_wins;
    kernel->wrap = wrap;
    kernel->accumulate = accumulate;
    kernel->checksum = checksum;
}
