/* What the passes of parse.c hand each other, and the last step that all of its converters share. */
#pragma once

#include "kernel/text_blocks.h"

enum { TILE_BLOCKS = TILE_BYTES / BLOCK_BYTES };

/* One bit for each byte of the tile. Word 0 stands before the tile, and two zero words after it. */
typedef uint64_t tile_bits[1 + TILE_BLOCKS + 2];

struct tile_masks {
    size_t size, blocks;
    uint64_t lines;
    tile_bits digits, breaks, separators, blanks;
    tile_bits ends; /* the last digit of each number */
};

/* A converter returns the count of the numbers that it wrote, or this if one has passed 2^64-1. */
#define NUMBER_TOO_LARGE SIZE_MAX

/* Memory is slower than either pass, so both prefetch. The short first pass does so only now and then. */
SPECIALISED void prefetch_later_tile(const uint8_t *text) {
    __builtin_prefetch(text + (size_t)2 * TILE_BYTES, 0, 2);
}

enum { LANES = VECTOR_BYTES / 4, WIDE_LANES = VECTOR_WORDS };

/* Numbers of ten to twenty digits, one to a 64-bit lane:
 *
 *     number    1844 67440737 09551615
 *     top       1844                      times 10^16
 *     eights         67440737 09551615    the low half of the lane, times 10^8, and the high half */
struct wide_digits {
    vector top, eights;
};

/* Returns lanes whose top bit is set if their number passes 2^64-1. Where the four leading digits are
 * the largest that can fit, it has wrapped around exactly if its own top bit is clear. */
SPECIALISED vector store_wide_numbers(struct wide_digits digits, uint8_t *numbers) {
    const uint64_t top_unit = UINT64_C(10000000000000000);
    vector values = times(digits.eights, 100000000) + (digits.eights >> 32) +
                    times(digits.top, (uint32_t)top_unit) +
                    (times(digits.top, (uint32_t)(top_unit >> 32)) << 32);
    memcpy(numbers, &values, sizeof values);
    return (UINT64_MAX / top_unit - 1) + (values >> 63) - digits.top;
}

SPECIALISED size_t count_unless_overflowed(size_t count, vector overflows) {
    return or_of_lanes(overflows, 8) >> 63 ? NUMBER_TOO_LARGE : count;
}
