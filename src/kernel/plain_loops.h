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

/* The digits of a value below 10,000, one a byte, the leading one lowest. */
SPECIALISED uint32_t four_digits(uint32_t value) {
    uint32_t hundreds = value * 10486 >> 20, twos = (value - hundreds * 100) << 16 | hundreds;
    uint32_t tens = (twos * 103 >> 10) & 0x000f000f;
    return (twos - tens * 10) << 8 | tens;
}

static void spell(const uint32_t *restrict numbers, const uint8_t *restrict followers, size_t count,
                  struct spellings *restrict spellings) {
    const uint32_t zeros = 0x30303030;
    for (size_t index = 0; index < count; index++) {
        uint32_t number = numbers[index], upper = number / 10000, top = upper / 10000, tens = top * 103 >> 10;
        uint32_t first = (top - tens * 10) << 24 | tens << 16;
        uint32_t second = four_digits(upper - top * 10000), third = four_digits(number - upper * 10000);
        spellings->records[index][0] = first | zeros;
        spellings->records[index][1] = second | zeros;
        spellings->records[index][2] = third | zeros;
        spellings->records[index][3] = followers[index];
        uint32_t leading = top ? first : upper ? second : third;
        spellings->sizes[index] = (top ? 9U : upper ? 5U : 1U) + ((leading & 0xffffff) != 0) + ((leading & 0xffff) != 0) +
                                  ((leading & 0xff) != 0);
    }
}

static uint64_t checksum(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}

static void install_plain_loops(struct kernel *kernel) {
    kernel->mark_wins = mark_wins;
    kernel->wrap = wrap;
    kernel->accumulate = accumulate;
    kernel->spell = spell;
kernel->checksum = checksum;
}
