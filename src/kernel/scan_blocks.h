/* The second pass for tiers that cannot compress a vector: each block's numbers go straight from the bits of its
 * mask into planes. Spare lanes convert whatever follows the block, and are overwritten. */
#pragma once

#include "kernel/scan_planes.h"

/* Transposes the 12 bytes that end with each `text[places[lane]]`, for LANES numbers. */
SPECIALISED struct planes load_planes(const uint8_t *text, const size_t *places);
/* Writes each lane as one or two bytes, which hold it. It may write up to a plane's size. */
SPECIALISED void store_narrowed(plane lanes, unsigned width, uint8_t *numbers);

/* The lowest bit that is set; for none, anything up to 64. */
SPECIALISED size_t first_place(uint64_t bits);

SPECIALISED void convert_lanes(const uint8_t *text, const size_t *places, unsigned width, uint8_t *numbers) {
    struct planes planes = load_planes(text, places);
    plane is_going = ~(plane){0};
    plane values = four_digit_values(planes.of[0], 4, &is_going);
    if (width < 4) {
        store_narrowed(values, width, numbers);
        return;
    }
    values = join_halves(values | four_digit_values(planes.of[1], 4, &is_going) << 16, 10000);
    values += (digit_values(planes.of[2]) >> 24 & is_going) * 100000000;
    memcpy(numbers, &values, sizeof values);
}

SPECIALISED size_t convert_blocks(const uint8_t *text, const struct survey *survey, unsigned width, uint8_t *numbers) {
    const size_t lanes = width == 8 ? WIDE_LANES : LANES;
    wide_plane overflows = {0};
    uint8_t *end = numbers;
    for (const uint64_t *word = survey->ends + 1, *last = survey->ends + survey->blocks; word <= last;
         word++, text += BLOCK_BYTES) {
        prefetch_next_tile(text);
        uint64_t ends = *word;
        uint8_t *target = end;
        end += (size_t)count_bits(ends) * width;
        do {
            size_t places[LANES];
#pragma GCC unroll 8
            for (size_t lane = 0; lane < lanes; lane++, ends &= ends - 1) places[lane] = first_place(ends);
            if (width == 8)
                convert_wide_lanes(text, places, target, &overflows);
            else
                convert_lanes(text, places, width, target);
            target += lanes * width;
        } while (ends);
    }
    return count_unless_overflowed((size_t)(end - numbers) / width, overflows);
}
