/* Converting numbers from their ends, several at a time.
 *
 * The bytes that end each number are loaded and transposed into planes: vectors that hold the same digits of
 * every number, one number to a lane. With each lane's bytes reversed, subtracting 1 from the mask of its
 * separators marks the digits up to the first of them, and multiply-adds turn those into a value. Numbers of
 * up to nine digits take 32-bit lanes, and longer ones 64-bit lanes.
 *
 * The including file defines `plane`, a vector of uint32_t, before it, and the functions declared below after
 * it. */
#pragma once

#include "kernel/scan_survey.h"

enum { LANES = sizeof(plane) / sizeof(uint32_t), WIDE_LANES = LANES / 2 };

typedef uint8_t plane_bytes __attribute__((vector_size(sizeof(plane))));
typedef uint64_t wide_plane __attribute__((vector_size(sizeof(plane))));

struct planes {
    plane of[3]; /* from the end of the numbers back */
};

/* Transposes the 24 bytes that end with each `text[places[lane]]`, for WIDE_LANES numbers. */
SPECIALISED struct planes load_wide_planes(const uint8_t *text, const size_t *places);
SPECIALISED plane reverse_bytes(plane bytes, unsigned lane_bytes);
/* A separator gives 0. */
SPECIALISED plane digit_values(plane text);
/* Both take the first of each pair as the units. */
SPECIALISED plane join_digits(plane digits);
SPECIALISED plane join_halves(plane halves, int unit);
/* Multiplies the low 32 bits of each lane. */
SPECIALISED wide_plane multiply(wide_plane lanes, uint32_t factor);

/* The value of each four digits. `is_going` is all ones for the numbers that have not yet reached their
 * start. */
SPECIALISED plane four_digit_values(plane text, unsigned lane_bytes, plane *is_going) {
    text = reverse_bytes(text, lane_bytes);
    plane outside = (plane)((plane_bytes)text < '0');
    plane kept = lane_bytes == 4 ? outside + *is_going : (plane)((wide_plane)outside + (wide_plane)*is_going);
    *is_going &= lane_bytes == 4 ? (plane)(outside == 0) : (plane)((wide_plane)outside == 0);
    return join_halves(join_digits(digit_values(text) & kept), 100);
}

/* In the low half of each lane. */
SPECIALISED wide_plane eight_digit_values(plane text, plane *is_going) {
    wide_plane fours = (wide_plane)four_digit_values(text, 8, is_going);
    return (wide_plane)join_halves((plane)(fours | fours >> 16), 10000);
}

/* Returns lanes whose top bit is set if their number passes 2^64-1. Where the four leading digits are
 * the largest that can fit, it has wrapped around exactly if its own top bit is clear. */
SPECIALISED wide_plane convert_wide_lanes(struct planes planes, uint8_t *numbers) {
    const uint64_t top_unit = UINT64_C(10000000000000000);
    plane is_going = ~(plane){0};
    wide_plane values = eight_digit_values(planes.of[0], &is_going) & UINT32_MAX;
    values += multiply(eight_digit_values(planes.of[1], &is_going), 100000000);
    wide_plane top = (wide_plane)four_digit_values(planes.of[2], 8, &is_going);
    values += multiply(top, (uint32_t)top_unit) + (multiply(top, (uint32_t)(top_unit >> 32)) << 32);
    memcpy(numbers, &values, sizeof values);
    return (UINT64_MAX / top_unit - 1) + (values >> 63) - top;
}

SPECIALISED size_t count_unless_overflowed(size_t count, wide_plane overflows) {
    uint64_t any = 0;
    for (size_t lane = 0; lane < WIDE_LANES; lane++) any |= overflows[lane];
    return any >> 63 ? NUMBER_TOO_LARGE : count;
}
