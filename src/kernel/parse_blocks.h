/* Converting numbers from their ends, several at a time, on tiers with no permute across a whole vector.
 *
 * The bytes that end each number are loaded and transposed into groups: vectors that hold the same four
 * digits of every number, one number to a lane. Each block's numbers go straight from the bits of its mask
 * into groups; spare lanes load whatever follows the block, and are overwritten. Here is one lane, for "98
 * 305" with its end at the 5:
 *
 *     loaded     ' '  3    0    5       the last four bytes
 *     reversed    5   0    3   ' '      the units are now the lowest byte
 *     outside    00   00   00   ff      the bytes below '0'
 *     kept       ff   ff   ff   fe      outside - 1: the borrow stops at the first separator
 *     digits      5   0    3    0       text - '0', which saturates, AND kept
 *     pairs         5        3          multiply-add by 1 and 10
 *     value            305              multiply-add by 1 and 100
 *
 * A lane that has met a separator subtracts nothing in the next group, and so keeps no more digits.
 *
 * Numbers of more than nine digits are fewer, and each gets a row of 32 bytes instead. The gap from the end
 * before picks a row to subtract, with saturation, which both clears the earlier numbers and converts this
 * one:
 *
 *     loaded       ...  '9'  '8'  ' '  '3'  '0'  '5'     a gap of 4
 *     subtracted   ...  ff   ff   '0'  '0'  '0'  '0'
 *     digits       ...  0    0    0    3    0    5 */
#pragma once

#include "kernel/parse_lanes.h"

enum { ROW_BYTES = 32, ROW_VECTORS = ROW_BYTES / VECTOR_BYTES, LONGEST_GAP = TILE_BYTES + 1 };

/* A separator gives 0. */
SPECIALISED lanes_32 digit_values(lanes_32 text) {
    return subtract_saturating(text, (lanes_32)((lanes_8){0} + '0'));
}

/* The value of each four digits. `is_going` is all ones for the numbers that have not reached their start. */
SPECIALISED lanes_32 four_digit_values(lanes_32 text, lanes_32 *is_going) {
    text = reverse_bytes(text);
    lanes_32 outside = (lanes_32)((lanes_8)text < '0'), kept = outside + *is_going;
    *is_going &= (lanes_32)(outside == 0);
    return join_halves(join_digits(digit_values(text) & kept), 100);
}

/* The numbers end at `text[places[lane]]`, and the one before them at `before`. */
SPECIALISED struct loaded_digits load_rows(const uint8_t *text, ptrdiff_t before, const size_t *places) {
    __extension__ static _Alignas(BLOCK_BYTES) const uint8_t by_gap[ROW_BYTES + LONGEST_GAP] = {
        [0 ... ROW_BYTES - 1] = 0xff, [ROW_BYTES... ROW_BYTES + LONGEST_GAP - 1] = '0'};
    struct loaded_digits rows;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < WIDE_LANES; before = (ptrdiff_t)places[lane++])
        for (size_t part = 0; part < ROW_VECTORS; part++) {
            lanes_32 bytes, subtracted;
            memcpy(&bytes, text + places[lane] + 1 - ROW_BYTES + part * sizeof bytes, sizeof bytes);
            memcpy(&subtracted, by_gap + ((ptrdiff_t)places[lane] - before) + part * sizeof bytes,
                   sizeof bytes);
            rows.of[lane * ROW_VECTORS + part] = subtract_saturating(bytes, subtracted);
        }
    return rows;
}

SPECIALISED uint64_t sum_of_bytes(lanes_8 bytes) {
    uint16_t sum = 0;
    for (size_t lane = 0; lane < sizeof bytes; lane++) sum += bytes[lane];
    return sum;
}

/* Each byte lane counts what it sees, at most 252 times. The text is plain if they add up to its size. */
SPECIALISED size_t skim(const uint8_t *text, struct tile_masks *restrict masks, uint64_t *lines) {
    lanes_8 breaks = {0}, others = {0};
    size_t blocks = masks->blocks - 1;
#pragma GCC unroll 4
    for (size_t word = 1; word <= blocks; word++, text += BLOCK_BYTES) {
        masks->digits[word] = match_digits(load_block(text));
        for (size_t at = 0; at < BLOCK_BYTES; at += VECTOR_BYTES) {
            lanes_8 bytes = (lanes_8)load_vector(text + at);
            breaks -= (lanes_8)(bytes == '\n');
            others -= digit_lanes(bytes) | (lanes_8)(bytes == ' ');
        }
    }
    if (sum_of_bytes(breaks) + sum_of_bytes(others) != blocks * BLOCK_BYTES) return 0;
    *lines += sum_of_bytes(breaks);
    return blocks;
}

SPECIALISED void convert_lanes(struct loaded_digits groups, unsigned width, uint8_t *numbers) {
    lanes_32 is_going = ~(lanes_32){0};
    lanes_32 values = four_digit_values(groups.of[0], &is_going);
    if (width < 4) {
        store_narrowed(values, width, numbers);
        return;
    }
    values = join_halves(values | four_digit_values(groups.of[1], &is_going) << 16, 10000);
    values += (digit_values(groups.of[2]) >> 24 & is_going) * 100000000;
    memcpy(numbers, &values, sizeof values);
}

/* Groups that have been loaded, and where their numbers go. */
struct held_groups {
    struct loaded_digits groups;
    uint8_t *numbers;
};

/* Returns what store_wide_numbers() does. */
SPECIALISED vector convert_pending(struct held_groups pending, unsigned width) {
    if (width == 8) return store_wide_numbers(join_rows(pending.groups), pending.numbers);
    convert_lanes(pending.groups, width, pending.numbers);
    return (vector){0};
}

/* Each step converts what the step before loaded: both in one step are too long a chain to overlap. */
SPECIALISED size_t convert_blocks(const uint8_t *text, const struct tile_masks *masks, unsigned width,
                                  uint8_t *numbers) {
    const size_t lanes = width == 8 ? WIDE_LANES : LANES;
    struct held_groups pending = {.numbers = numbers};
    vector overflows = {0};
    uint8_t *end = numbers;
    ptrdiff_t last_end = -1; /* before the block, and counted from its start */
    for (const uint64_t *word = masks->ends + 1, *last = masks->ends + masks->blocks; word <= last;
         word++, text += BLOCK_BYTES) {
        prefetch_later_tile(text);
        uint64_t ends = *word;
        uint8_t *at = end;
        ptrdiff_t before = last_end;
        end += count_bits(ends) * width;
        do {
            size_t places[LANES];
#pragma GCC unroll 8
            for (size_t lane = 0; lane < lanes; lane++, ends &= ends - 1) places[lane] = first_place(ends);
            struct loaded_digits groups =
                width == 8 ? load_rows(text, before, places) : load_groups(text, places);
            overflows |= convert_pending(pending, width);
            pending = (struct held_groups){groups, at};
            at += lanes * width;
            before = (ptrdiff_t)places[lanes - 1];
        } while (ends);
        last_end = (*word ? (ptrdiff_t)bit_length(*word) - 1 : last_end) - BLOCK_BYTES;
    }
    /* Only the last spare lanes hold bytes from past the tile, which may be anything. */
    vector last_overflows = convert_pending(pending, width);
    for (size_t lane = 0; lane < WIDE_LANES; lane++)
        if (pending.numbers + lane * width < end) overflows[0] |= last_overflows[lane];
    return count_unless_overflowed((size_t)(end - numbers) / width, overflows);
}
