/* The second pass for tiers that cannot compress a vector: each block's numbers go straight from the bits of
 * its mask into planes. Spare lanes load whatever follows the block, and are overwritten. */
#pragma once

#include "kernel/scan_planes.h"

/* Transposes the 12 bytes that end with each `text[places[lane]]`, for LANES numbers. */
SPECIALISED struct planes load_planes(const uint8_t *text, const size_t *places);
/* Writes each lane as one or two bytes, which hold it. It may write up to a plane's size. */
SPECIALISED void store_narrowed(plane lanes, unsigned width, uint8_t *numbers);

/* The lowest bit that is set; for none, anything up to 64. */
SPECIALISED size_t first_place(uint64_t bits);

SPECIALISED void convert_lanes(struct planes planes, unsigned width, uint8_t *numbers) {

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

typedef plane loose_plane __attribute__((aligned(1), may_alias));

/* Each plane of all the tile's numbers. Loading and converting in one loop would be too long a chain to
 * overlap. */
struct gathered {
    _Alignas(sizeof(plane)) uint8_t of[3][TILE_NUMBERS * sizeof(uint64_t)];
};

/* Returns the bytes that each plane has. */
SPECIALISED size_t gather(const uint8_t *text, const struct survey *survey, unsigned width,
                          struct gathered *gathered) {
    const size_t lane_bytes = width == 8 ? 8 : 4, plane_count = width < 4 ? 1 : 3;
    size_t size = 0;
    for (const uint64_t *word = survey->ends + 1, *last = survey->ends + survey->blocks; word <= last;
         word++, text += BLOCK_BYTES) {
        prefetch_later_tile(text);
        uint64_t ends = *word;
        size_t at = size;
        size += count_bits(ends) * lane_bytes;
        do {
            size_t places[LANES];
#pragma GCC unroll 8
            for (size_t lane = 0; lane < sizeof(plane) / lane_bytes; lane++, ends &= ends - 1)
                places[lane] = first_place(ends);
            struct planes planes = width == 8 ? load_wide_planes(text, places) : load_planes(text, places);
#pragma GCC unroll 3
            for (size_t index = 0; index < plane_count; index++)
                *(loose_plane *)(gathered->of[index] + at) = planes.of[index];
            at += sizeof(plane);
        } while (ends);
    }
    for (size_t index = 0; index < plane_count; index++)
        *(loose_plane *)(gathered->of[index] + size) = (plane){0};
    return size;
}

SPECIALISED size_t convert_blocks(const uint8_t *text, const struct survey *survey, unsigned width,
                                  uint8_t *numbers) {
    struct gathered gathered;
    size_t size = gather(text, survey, width, &gathered), lane_bytes = width == 8 ? 8 : 4;
    wide_plane overflows = {0};
#pragma GCC unroll 2
    for (size_t at = 0; at < size; at += sizeof(plane), numbers += sizeof(plane) / lane_bytes * width) {
        struct planes planes;
#pragma GCC unroll 3
        for (size_t index = 0; index < 3; index++)
            planes.of[index] = *(const loose_plane *)(gathered.of[width < 4 ? 0 : index] + at);
        if (width == 8)
            convert_wide_lanes(planes, numbers, &overflows);
        else
            convert_lanes(planes, width, numbers);
    }
    return count_unless_overflowed(size / lane_bytes, overflows);
}
