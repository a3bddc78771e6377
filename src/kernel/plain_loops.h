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

/* The two digits of a value below 100, one a byte, the leading one lowest. */
SPECIALISED uint16_t two_digits(uint16_t value) {
    uint16_t tens = value / 10;
    return (uint16_t)((value << 8) - tens * (10 * 256 - 1) + 0x3030);
}

/* Multiplies are cheapest in 16-bit lanes, so the numbers are first cut into groups of four digits. */
static void spell(const uint32_t *restrict numbers, size_t count, struct spellings *restrict spellings) {
    uint16_t groups[2 * MOST_SPELLED], tops[MOST_SPELLED];
    uint16_t pairs[4 * MOST_SPELLED], top_pairs[MOST_SPELLED];
    count = round_up(count, SPELLED_STEP);
    for (size_t index = 0; index < count; index++) {
        uint32_t number = numbers[index], upper = number / 10000, top = upper / 10000;
        uint32_t middle = upper - top * 10000, low = number - upper * 10000,
                 leading = top     ? top
                           : upper ? middle
                                   : low;
        store_number(groups, 4, index, low << 16 | middle);
        tops[index] = (uint16_t)top;
        int32_t first = (int32_t)leading;
        spellings->sizes[index] = (top ? 9U : upper ? 5U : 1U) + (first > 9) + (first > 99) + (first > 999);
    }
    for (size_t index = 0; index < 2 * count; index++) {
        uint16_t hundreds = groups[index] / 100;
        pairs[2 * index] = two_digits(hundreds);
        pairs[2 * index + 1] = two_digits((uint16_t)(groups[index] - hundreds * 100));
    }
    for (size_t index = 0; index < count; index++) top_pairs[index] = two_digits(tops[index]);
    for (size_t index = 0; index < count; index++) {
        spellings->records[index][0] = (uint64_t)top_pairs[index] << 48;
        spellings->records[index][1] = load_number(pairs, 8, index);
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
