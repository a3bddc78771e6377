/* Text in blocks of 64 bytes, and masks with a bit for each byte of a block, the first byte's lowest. */
#pragma once

#include "kernel/tier.h"

enum { BLOCK_BYTES = 64, BLOCK_VECTORS = BLOCK_BYTES / VECTOR_BYTES };

struct text_block {
    lanes_8 parts[BLOCK_VECTORS];
};

SPECIALISED struct text_block load_block(const uint8_t *text) {
    struct text_block block;
#if TIER_NEON
    /* Byte i goes to lane i / 4 of part i % 4, as mask_of() needs. */
    uint8x16x4_t bytes = vld4q_u8(text);
    for (size_t part = 0; part < BLOCK_VECTORS; part++) block.parts[part] = (lanes_8)bytes.val[part];
#else
    for (size_t part = 0; part < BLOCK_VECTORS; part++)
        block.parts[part] = (lanes_8)load_vector(text + part * VECTOR_BYTES);
#endif
    return block;
}

#if TIER_AVX512

SPECIALISED uint64_t match_byte(struct text_block block, uint8_t byte) {
    return _mm512_cmpeq_epi8_mask((__m512i)block.parts[0], _mm512_set1_epi8((char)byte));
}

SPECIALISED uint64_t match_digits(struct text_block block) {
    return _mm512_cmplt_epu8_mask(_mm512_sub_epi8((__m512i)block.parts[0], _mm512_set1_epi8('0')),
                                  _mm512_set1_epi8(10));
}

/* Turns each of 64 bytes into a blank, unless its bit is set. */
SPECIALISED void blank_all_but(uint8_t *text, uint64_t mask) {
    _mm512_storeu_si512(text, _mm512_mask_blend_epi8(mask, _mm512_set1_epi8(' '), _mm512_loadu_si512(text)));
}

/* Byte i holds first + step * (i / repeats). */
SPECIALISED __m512i counting_bytes(int first, int step, int repeats) {
    int8_t bytes[BLOCK_BYTES];
#pragma GCC unroll 64
    for (int place = 0; place < BLOCK_BYTES; place++)
        bytes[place] = (int8_t)(first + step * (place / repeats));
    return _mm512_loadu_si512(bytes);
}

#else

#if TIER_NEON
/* NEON has no instruction that makes a mask, so shift-and-insert steps pack the four comparisons into 64
 * bits. Here is one lane, for the text "7 42" and a match of the digits:
 *
 *     part      3     2     1     0
 *     byte      '2'   '4'   ' '   '7'
 *     match     ff    ff    00    ff
 *     pairs     11......    01......      each odd part takes in the part below, shifted by 1
 *     nibble    1101....                  and again, shifted by 2; narrowing then joins the 16 nibbles
 */
SPECIALISED uint64_t mask_of(struct text_block matches) {
    uint8x16_t late = vsriq_n_u8((uint8x16_t)matches.parts[3], (uint8x16_t)matches.parts[2], 1);
    uint8x16_t early = vsriq_n_u8((uint8x16_t)matches.parts[1], (uint8x16_t)matches.parts[0], 1);
    uint8x16_t nibbles = vsriq_n_u8(late, early, 2), doubled = vsriq_n_u8(nibbles, nibbles, 4);
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(doubled), 4)), 0);
}
#else
SPECIALISED uint64_t mask_of(struct text_block matches) {
    uint64_t mask = 0;
    for (size_t part = 0; part < BLOCK_VECTORS; part++)
        mask |= (uint64_t)(uint32_t)X86(movemask_epi8)((native)matches.parts[part]) << part * VECTOR_BYTES;
    return mask;
}
#endif

SPECIALISED uint64_t match_byte(struct text_block block, uint8_t byte) {
    for (size_t part = 0; part < BLOCK_VECTORS; part++)
        block.parts[part] = (lanes_8)(block.parts[part] == byte);
    return mask_of(block);
}

/* Moves the digits to the top of the signed range, where one comparison finds them. */
SPECIALISED lanes_8 digit_lanes(lanes_8 bytes) {
    typedef int8_t signed_bytes __attribute__((vector_size(VECTOR_BYTES)));
    return (lanes_8)((signed_bytes)(bytes + (INT8_MAX - '9')) > INT8_MAX - 10);
}

SPECIALISED uint64_t match_digits(struct text_block block) {
    for (size_t part = 0; part < BLOCK_VECTORS; part++) block.parts[part] = digit_lanes(block.parts[part]);
    return mask_of(block);
}

/* Turns each of 64 bytes into a blank, unless its bit is set. */
SPECIALISED void blank_all_but(uint8_t *text, uint64_t mask) {
    const uint64_t own_bit = UINT64_C(0x8040201008040201);
    for (size_t at = 0; at < BLOCK_BYTES; at += VECTOR_BYTES, mask >>= VECTOR_BYTES) {
#if TIER_AVX2
        vector mask_byte = (vector){0, 1, 2, 3} * EACH_BYTE;
        vector bits = (vector)_mm256_shuffle_epi8(_mm256_set1_epi32((int)(uint32_t)mask), (__m256i)mask_byte);
#else
        vector bits = {(mask & 0xff) * EACH_BYTE, (mask >> 8 & 0xff) * EACH_BYTE};
#endif
        vector is_blanked = (vector)((lanes_8)(bits & own_bit) == 0);
        store_vector(text + at, (load_vector(text + at) & ~is_blanked) | (is_blanked & ' ' * EACH_BYTE));
    }
}

#endif

/* The functions below move marks along a text, a block's mask at a time, so "on" is a shift to the left. Each
 * step has a carry of its own, which takes what the step needs from one block to the next. */

/* Moves each mark on by 1 to 63 bytes. */
SPECIALISED uint64_t move_on(uint64_t marks, unsigned distance, uint64_t *carry) {
    uint64_t moved = marks << distance | *carry;
    *carry = marks >> (64 - distance);
    return moved;
}

/* Moves each mark in a run to the first byte after the run, as an addition's carry ripples through ones. */
SPECIALISED uint64_t move_past(uint64_t marks, uint64_t runs, uint64_t *carry) {
    uint64_t sum;
    marks |= *carry;
    *carry = __builtin_add_overflow(runs, marks & runs, &sum);
    return (sum | marks) & ~runs;
}

/* The bytes from each opening quote up to, but without, its closing one: a prefix XOR of the quotes. A
 * doubled quote closes and opens again, and so needs no rule of its own. */
SPECIALISED uint64_t between_quotes(uint64_t quotes, uint64_t *carry) {
    if (!quotes) return *carry;
    for (unsigned distance = 1; distance < 64; distance *= 2) quotes ^= quotes << distance;
    quotes ^= *carry;
    *carry = -(quotes >> 63);
    return quotes;
}

/* The bytes before the first mark; all of them if there is none. */
SPECIALISED uint64_t before_first(uint64_t marks) {
    return ~marks & (marks - 1);
}

/* For each of the ends, writes `count` plus the number of marks up to and at it. Returns where the next would
 * go. Most blocks have one or two ends, which are written without a branch; so it may write two more. */
SPECIALISED uint32_t *count_up_to_ends(uint64_t marks, uint64_t ends, uint32_t count, uint32_t *counts) {
    uint32_t *next = counts + count_bits(ends);
    do {
        for (unsigned step = 0; step < 2; step++, ends &= ends - 1)
            *counts++ = count + count_bits(marks & (ends ^ (ends - 1)));
    } while (ends);
    return next;
}
