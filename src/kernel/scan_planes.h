/* Converting numbers from their ends, several at a time.
 *
 * The 16 bytes that end each number are loaded and transposed into planes: vectors that hold the same four
 * digits of every number. A plane is cleared from its last non-digit back, and multiply-adds turn it into
 * values below 10,000. All of this stays in 32-bit lanes.
 *
 * The including file defines `plane`, a vector of uint32_t, before it, and the functions declared below after
 * it. */
#pragma once

#include "kernel/scan_survey.h"

enum { LANES = sizeof(plane) / sizeof(uint32_t) };
typedef int8_t plane_bytes __attribute__((vector_size(sizeof(plane))));
typedef uint16_t narrow_plane __attribute__((vector_size(sizeof(plane) / 2)));

struct planes {
    plane of[4]; /* in the order of the text */
};

/* Transposes the 16 bytes at `text + places[lane]`. */
SPECIALISED struct planes load_planes(const uint8_t *text, const uint16_t *places);

/* The value of the four digits in each lane, which are 0 to 9 and stand in the order of the text. */
SPECIALISED plane four_digit_values(plane digits);

/* For each byte of a mask of ends: its up to four places, as 16-bit numbers. Two ends are never neighbours.
 */
extern const uint64_t end_places[256];

/* Lists where the numbers end, with no branch that depends on the text. */
SPECIALISED size_t list_ends_by_table(const uint8_t *text, const struct survey *survey, uint16_t *places) {
    const uint64_t next_byte = UINT64_C(0x0008000800080008);
    const uint8_t *masks = (const uint8_t *)(survey->ends + 1);
    uint64_t base = 0;
    size_t count = 0;
    for (size_t block = 0; block < survey->blocks; block++, masks += 8) {
        prefetch_next_tile(text + block * BLOCK_BYTES);
#pragma GCC unroll 8
        for (size_t byte = 0; byte < 8; byte++, base += next_byte) {
            store_number(places + count, 8, 0, end_places[masks[byte]] + base);
            count += count_bits(masks[byte]);
        }
    }
    return count;
}

/* Takes planes from the last to the first. `is_going` says which numbers have not yet reached their start. */
SPECIALISED plane plane_values(plane text, plane *is_going) {
    plane_bytes digits = (plane_bytes)text - '0';
    plane outside = (plane)((plane_bytes)(text ^ 0xb0b0b0b0) > INT8_MIN + 9);
    plane before_start = outside | outside >> 8;
    before_start |= before_start >> 16;
    plane values = four_digit_values((plane)digits & ~before_start) & *is_going;
    *is_going &= (plane)(outside == 0);
    return values;
}

/* Joins three planes of values into 64-bit numbers. Returns false if one of them is too large. */
SPECIALISED bool store_wide_numbers(plane top, plane middle, plane low, size_t count, uint8_t *numbers) {
    const uint64_t top_unit = UINT64_C(10000000000000000);
    uint32_t tops[LANES], middles[LANES], lows[LANES];
    memcpy(tops, &top, sizeof tops);
    memcpy(middles, &middle, sizeof middles);
    memcpy(lows, &low, sizeof lows);
    for (size_t lane = 0; lane < LANES; lane++)
        store_number(numbers, 8, lane,
                     tops[lane] * top_unit + middles[lane] * UINT64_C(100000000) + lows[lane]);

    plane is_near_limit = (plane)(top >= (uint32_t)(UINT64_MAX / top_unit));
    uint64_t words[LANES / 2], any = 0;
    memcpy(words, &is_near_limit, sizeof words);
    for (size_t word = 0; word < LANES / 2; word++) any |= words[word];
    for (size_t lane = 0; UNLIKELY(any) && lane < smaller(count, LANES); lane++)
        if ((uint128)tops[lane] * top_unit + middles[lane] * UINT64_C(100000000) + lows[lane] > UINT64_MAX)
            return false;
    return true;
}

/* `places` lists the last digit of each number, and has room for LANES more. */
SPECIALISED size_t convert_by_planes(const uint8_t *text, uint16_t *places, size_t count, unsigned width,
                                     uint8_t *numbers) {
    memset(places + count, 0, LANES * sizeof *places);
    for (size_t done = 0; done < count; done += LANES, numbers += (size_t)LANES * width) {
        struct planes planes = load_planes(text - 15, places + done);
        plane is_going = ~(plane){0};
        plane low = plane_values(planes.of[3], &is_going);
        if (width <= 2) {
            narrow_plane narrow = __builtin_convertvector(low, narrow_plane);
            if (width == 2) memcpy(numbers, &narrow, sizeof narrow);
            for (size_t lane = 0; width == 1 && lane < LANES; lane++) numbers[lane] = (uint8_t)narrow[lane];
            continue;
        }
        low = low + plane_values(planes.of[2], &is_going) * 10000;
        if (width == 4) {
            plane ninth = (planes.of[1] >> 24) - '0';
            low += (ninth & (plane)(ninth < 10) & is_going) * 100000000;
            memcpy(numbers, &low, sizeof low);
            continue;
        }
        plane middle = plane_values(planes.of[1], &is_going);
        middle += plane_values(planes.of[0], &is_going) * 10000;
        plane top = plane_values(load_planes(text - 19, places + done).of[0], &is_going);
        if (!store_wide_numbers(top, middle, low, count - done, numbers)) return NUMBER_TOO_LARGE;
    }
    return count;
}

SPECIALISED size_t convert_by_table(const uint8_t *text, const struct survey *survey, unsigned width,
                                    uint8_t *numbers) {
    uint16_t places[TILE_NUMBERS];
    return convert_by_planes(text, places, list_ends_by_table(text, survey, places), width, numbers);
}
