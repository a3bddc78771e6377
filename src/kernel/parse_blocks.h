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

#include "kernel/parse_tile.h"

/* Either three groups, from the end of the numbers back, or the digits of WIDE_LANES rows. */
struct loaded_digits {
    lanes_32 of[4];
};

/* The lowest bit that is set; for none, anything up to 64. */
SPECIALISED size_t first_place(uint64_t bits) {
#if TIER_AVX2
    return _tzcnt_u64(bits);
#elif TIER_NEON
    return bits ? lowest_bit(bits) : 64;
#else
    return lowest_bit(bits | UINT64_C(1) << 63);
#endif
}

/* Loads the 16 bytes that end at each `text[places[lane]]`, and transposes them into groups:
 *
 *     the 16 bytes that end with      the groups, one number to a lane
 *     a:  ....  a2  a1  a0            of[0]:  a0  b0  c0  d0     the last four bytes of each
 *     b:  ....  b2  b1  b0            of[1]:  a1  b1  c1  d1     the four before those
 *     c:  ....  c2  c1  c0            of[2]:  a2  b2  c2  d2     and the four with the ninth digit
 *     d:  ....  d2  d1  d0 */
SPECIALISED struct loaded_digits load_groups(const uint8_t *text, const size_t *places) {
    vector rows[4];
    for (size_t row = 0; row < 4; row++)
        rows[row] = load_blocks(text - 15 + places[row], text - 15 + places[(row + 4) % LANES]);
    vector early[] = {zip(rows[0], rows[1], 4, false), zip(rows[2], rows[3], 4, false)};
    vector late[] = {zip(rows[0], rows[1], 4, true), zip(rows[2], rows[3], 4, true)};
    return (struct loaded_digits){{(lanes_32)zip(late[0], late[1], 8, true),
                                   (lanes_32)zip(late[0], late[1], 8, false),
                                   (lanes_32)zip(early[0], early[1], 8, true)}};
}

SPECIALISED lanes_32 reverse_bytes(lanes_32 lanes) {
#if TIER_SSE2
    lanes_16 pairs = (lanes_16)lanes << 8 | (lanes_16)lanes >> 8;
    return (lanes_32)_mm_shufflehi_epi16(_mm_shufflelo_epi16((__m128i)pairs, 0xb1), 0xb1);
#else
    return (lanes_32)shuffle_blocks((vector)lanes, 0x0405060700010203, 0x0c0d0e0f08090a0b);
#endif
}

SPECIALISED lanes_32 subtract_saturating(lanes_32 bytes, lanes_32 subtracted) {
#if TIER_NEON
    return (lanes_32)vqsubq_u8((uint8x16_t)bytes, (uint8x16_t)subtracted);
#else
    return (lanes_32)X86(subs_epu8)((native)bytes, (native)subtracted);
#endif
}

/* The value of each two bytes, of which the first is the units and the second the tens. */
SPECIALISED lanes_32 join_digits(lanes_32 digits) {
#if TIER_AVX2
    return (lanes_32)_mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(10 << 8 | 1));
#elif TIER_NEON
    return (lanes_32)vpaddlq_u8(vmulq_u8((uint8x16_t)digits, vreinterpretq_u8_u16(vdupq_n_u16(10 << 8 | 1))));
#else
    /* With no multiply-add of bytes, the 256 that each ten is worth in its lane is brought down to 10. */
    return (lanes_32)((lanes_16)digits - (lanes_16)_mm_mullo_epi16(_mm_srli_epi16((__m128i)digits, 8),
                                                                   _mm_set1_epi16(256 - 10)));
#endif
}

/* The low half of each lane, plus `unit` times the high half. */
SPECIALISED lanes_32 join_halves(lanes_32 halves, int unit) {
#if TIER_NEON
    return halves - (halves >> 16) * (uint32_t)(65536 - unit);
#else
    return (lanes_32)X86(madd_epi16)((native)halves, X86(set1_epi32)(unit << 16 | 1));
#endif
}

/* Writes each lane as one or two bytes, which hold it. It may write up to a vector's size. */
SPECIALISED void store_narrowed(lanes_32 lanes, unsigned width, uint8_t *numbers) {
#if TIER_AVX2
    __m128i words =
        _mm_packus_epi32(_mm256_castsi256_si128((__m256i)lanes), _mm256_extracti128_si256((__m256i)lanes, 1));
    _mm_storeu_si128((void *)numbers, width == 2 ? words : _mm_packus_epi16(words, words));
#elif TIER_NEON
    uint16x4_t words = vmovn_u32((uint32x4_t)lanes);
    vst1_u8(numbers, width == 2 ? vreinterpret_u8_u16(words) : vmovn_u16(vcombine_u16(words, words)));
#else
    __m128i words = _mm_packs_epi32((__m128i)lanes, (__m128i)lanes);
    _mm_storel_epi64((void *)numbers, width == 2 ? words : _mm_packus_epi16(words, words));
#endif
}

/* join_eights() gives the value of each eight digits, the leading one first. In each block of the result, the
 * two values from `first` come before the two from `second`. */
#if TIER_AVX2

SPECIALISED __m256i join_eights(lanes_32 first, lanes_32 second) {
    const __m256i by_ten = _mm256_set1_epi16(1 << 8 | 10);
    __m256i pairs = _mm256_packus_epi16(_mm256_maddubs_epi16((__m256i)first, by_ten),
                                        _mm256_maddubs_epi16((__m256i)second, by_ten));
    return _mm256_madd_epi16(_mm256_maddubs_epi16(pairs, _mm256_set1_epi16(1 << 8 | 100)),
                             _mm256_set1_epi32(1 << 16 | 10000));
}

#elif TIER_NEON

/* Each step scales the first of two neighbours, and adds them. */
SPECIALISED vector join_eights(lanes_32 first, lanes_32 second) {
    const uint8x16_t by_ten = vreinterpretq_u8_u16(vdupq_n_u16(1 << 8 | 10));
    uint8x16_t pairs = vpaddq_u8(vmulq_u8((uint8x16_t)first, by_ten), vmulq_u8((uint8x16_t)second, by_ten));
    uint16x8_t words = vreinterpretq_u16_u8(pairs);
    uint32x4_t fours =
        vreinterpretq_u32_u16(vmlaq_n_u16(vshrq_n_u16(words, 8), vandq_u16(words, vdupq_n_u16(0xff)), 100));
    return (vector)vmlaq_n_u32(vshrq_n_u32(fours, 16), vandq_u32(fours, vdupq_n_u32(0xffff)), 10000);
}

#else

/* The product's high byte is ten times a pair's first digit, plus its second. */
SPECIALISED __m128i join_fours(lanes_32 digits) {
    __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16((__m128i)digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    return _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
}

SPECIALISED vector join_eights(lanes_32 first, lanes_32 second) {
    return (vector)_mm_madd_epi16(_mm_packs_epi32(join_fours(first), join_fours(second)),
                                  _mm_set1_epi32(1 << 16 | 10000));
}

#endif

SPECIALISED struct wide_digits join_rows(struct loaded_digits rows) {
#if TIER_AVX2
    __m256i early = join_eights(rows.of[0], rows.of[1]), late = join_eights(rows.of[2], rows.of[3]);
    return (struct wide_digits){(vector)_mm256_permute2x128_si256(early, late, 0x20) >> 32,
                                (vector)_mm256_permute2x128_si256(early, late, 0x31)};
#else
    return (struct wide_digits){join_eights(rows.of[0], rows.of[2]) >> 32,
                                join_eights(rows.of[1], rows.of[3])};
#endif
}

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
            vector bytes = load_vector(text + places[lane] + 1 - ROW_BYTES + part * VECTOR_BYTES);
            vector subtracted =
                load_vector(by_gap + ((ptrdiff_t)places[lane] - before) + part * VECTOR_BYTES);
            rows.of[lane * ROW_VECTORS + part] = subtract_saturating((lanes_32)bytes, (lanes_32)subtracted);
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

/* Returns what store_wide_numbers() does. */
SPECIALISED vector convert_lanes(struct loaded_digits groups, unsigned width, uint8_t *numbers) {
    if (width == 8) return store_wide_numbers(join_rows(groups), numbers);
    lanes_32 is_going = ~(lanes_32){0};
    lanes_32 values = four_digit_values(groups.of[0], &is_going);
    if (width < 4) {
        store_narrowed(values, width, numbers);
    } else {
        values = join_halves(values | four_digit_values(groups.of[1], &is_going) << 16, 10000);
        values += (digit_values(groups.of[2]) >> 24 & is_going) * 100000000;
        store_vector(numbers, (vector)values);
    }
    return (vector){0};
}

/* Each step converts what the step before loaded: both in one step are too long a chain to overlap. */
SPECIALISED size_t convert_blocks(const uint8_t *text, const struct tile_masks *masks, unsigned width,
                                  uint8_t *numbers) {
    const size_t lanes = width == 8 ? WIDE_LANES : LANES;
    struct loaded_digits pending = {0};
    vector overflows = {0};
    uint8_t *end = numbers, *pending_at = numbers;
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
            overflows |= convert_lanes(pending, width, pending_at);
            pending = groups;
            pending_at = at;
            at += lanes * width;
            before = (ptrdiff_t)places[lanes - 1];
        } while (ends);
        last_end = (*word ? (ptrdiff_t)bit_length(*word) - 1 : last_end) - BLOCK_BYTES;
    }
    /* Only the last spare lanes hold bytes from past the tile, which may be anything. */
    vector last_overflows = convert_lanes(pending, width, pending_at);
    for (size_t lane = 0; lane < WIDE_LANES; lane++)
        if (pending_at + lane * width < end) overflows[0] |= last_overflows[lane];
    return count_unless_overflowed((size_t)(end - numbers) / width, overflows);
}
