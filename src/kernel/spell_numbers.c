/* Lists of numbers to text. */
#include "kernel/tier.h"

#if !TIER_SCALAR
SPECIALISED lanes_16 high_product(lanes_16 lanes, uint16_t factor) {
#if TIER_NEON
    return (lanes_16)vuzp2q_u16((uint16x8_t)vmull_n_u16(vget_low_u16((uint16x8_t)lanes), factor),
                                (uint16x8_t)vmull_high_n_u16((uint16x8_t)lanes, factor));
#else
    return (lanes_16)X86(mulhi_epu16)((native)lanes, (native)((lanes_16){0} + factor));
#endif
}
#endif

/* Each tier with vectors has a spell_narrow(), for at least one number of 32 bits. */
#if TIER_AVX512

/* AVX-512 takes sixteen numbers of 32 bits at a time. Each is cut into groups of four bytes, with zero bytes
 * in place of its leading zeros. The groups are zipped into the order of the text, and one instruction
 * squeezes the zero bytes out of each vector. Only as many groups are made as the largest number needs.
 *
 *                  high   middle  low
 *     2147483647   .214   7483    647_
 *          90125   ....   ..90    125_     ->   2147483647 90125 0
 *              0   ....   ....    ..0$          . is a zero byte, _ a blank and $ a line break */

enum { SPELLED_LANES = 16, LOW_END = 1000, MIDDLE_END = 10000 };

struct thirds {
    lanes_32 high, middle, low;
};

#define LANE_NUMBERS ((lanes_32){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

SPECIALISED lanes_32 high_product_32(lanes_32 lanes, uint32_t factor) {
    __m512i factors = (__m512i)((lanes_32){0} + factor), even = _mm512_mul_epu32((__m512i)lanes, factors),
            odd = _mm512_mul_epu32(_mm512_srli_epi64((__m512i)lanes, 32), factors);
    return (lanes_32)_mm512_mask_mov_epi32(_mm512_srli_epi64(even, 32), 0xaaaa, odd);
}

/* Four digits of each value below 10000, the leading one lowest. Zeros in front stay zero bytes unless
 * `above` is not 0: negating sets every bit past the first that is set, and so those of '0' from there on. */
SPECIALISED lanes_32 spell_group(lanes_32 values, lanes_32 above) {
    lanes_16 hundreds = high_product((lanes_16)values, 5243) >> 3;
    lanes_16 pairs = hundreds | (lanes_16)((lanes_32)((lanes_16)values - hundreds * 100) << 16);
    /* The whole part of a tenth is the first digit, and ten times its fraction is the second. */
    lanes_32 digits = (lanes_32)(high_product(pairs, 6554) | (high_product(pairs * 6554, 10 << 8) & 0xff00));
    return digits | ((digits | -digits | (lanes_32)(above != 0)) & 0x30303030);
}

SPECIALISED uint8_t *put_text(uint8_t *text, __m512i bytes) {
    uint64_t is_text = _mm512_test_epi8_mask(bytes, bytes);
    _mm512_storeu_si512(text, _mm512_maskz_compress_epi8(is_text, bytes));
    return text + count_bits(is_text);
}

/* Vector `part` of those that hold each number's groups side by side. */
SPECIALISED __m512i zip_groups(struct thirds text, unsigned used, unsigned part) {
    if (used == 1) return (__m512i)text.low;
    lanes_32 places = LANE_NUMBERS + part * SPELLED_LANES, is_low = (lanes_32)(places % used == used - 1);
    __m512i sources = (__m512i)(places / used + (is_low & SPELLED_LANES));
    __m512i zipped = _mm512_permutex2var_epi32((__m512i)text.middle, sources, (__m512i)text.low);
    if (used == 2) return zipped;
    __mmask16 is_high = (__mmask16)(0x9249 << (3 - part) % 3);
    return _mm512_mask_permutexvar_epi32(zipped, is_high, sources, (__m512i)text.high);
}

/* Each lane is the number without its lower groups. */
SPECIALISED struct thirds divide(const uint32_t *numbers, unsigned used) {
    struct thirds quotients = {.low = (lanes_32)_mm512_loadu_si512(numbers)};
    if (used > 1) quotients.middle = high_product_32(quotients.low, 0x10624dd3) >> 6;
    if (used > 2) quotients.high = high_product_32(quotients.middle, 1717987) >> 2;
    return quotients;
}

/* A remainder fits 16 bits, so the cheap multiply of those will do. */
SPECIALISED lanes_32 remainder_of(lanes_32 whole, lanes_32 quotient, uint16_t divisor) {
    return (lanes_32)((lanes_16)whole - (lanes_16)quotient * divisor) & 0xffff;
}

SPECIALISED struct thirds spell_groups(struct thirds quotients, const uint8_t *followers) {
    lanes_32 ends = (lanes_32)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)followers));
    lanes_32 low = spell_group(remainder_of(quotients.low, quotients.middle, LOW_END), quotients.middle);
    return (struct thirds){
        spell_group(quotients.high, (lanes_32){0}),
        spell_group(remainder_of(quotients.middle, quotients.high, MIDDLE_END), quotients.high),
        low >> 8 | '0' << 16 | ends << 24};
}

SPECIALISED uint8_t *put_groups(uint8_t *text, struct thirds spelled, unsigned used) {
#pragma GCC unroll 3
    for (unsigned part = 0; part < used; part++) text = put_text(text, zip_groups(spelled, used, part));
    return text;
}

/* The chain from a number to its text is too long to overlap with the next, so each turn of the loop divides
 * sixteen numbers, spells the sixteen before those, and writes the sixteen before them. */
SPECIALISED uint8_t *spell_all(const uint32_t *numbers, const uint8_t *followers, size_t count, unsigned used,
                               uint8_t *text) {
    size_t last = (count - 1) / SPELLED_LANES * SPELLED_LANES;
    struct thirds spelled = spell_groups(divide(numbers, used), followers),
                  quotients = divide(numbers + smaller(SPELLED_LANES, last), used);
    for (size_t at = SPELLED_LANES; at <= last; at += SPELLED_LANES) {
        text = put_groups(text, spelled, used);
        spelled = spell_groups(quotients, followers + at);
        quotients = divide(numbers + smaller(at + SPELLED_LANES, last), used);
    }
    lanes_32 is_present = (lanes_32)(LANE_NUMBERS < (uint32_t)(count - last));
    return put_groups(
        text,
        (struct thirds){spelled.high & is_present, spelled.middle & is_present, spelled.low & is_present},
        used);
}

static uint8_t *spell_narrow(const uint32_t *numbers, const uint8_t *followers, size_t count, uint8_t *text) {
    uint32_t largest = 0;
    for (size_t index = 0; index < count; index++)
        largest = numbers[index] > largest ? numbers[index] : largest;
    return largest < LOW_END                ? spell_all(numbers, followers, count, 1, text)
           : largest < LOW_END * MIDDLE_END ? spell_all(numbers, followers, count, 2, text)
                                            : spell_all(numbers, followers, count, 3, text);
}

#elif !TIER_SCALAR

/* The narrower tiers cannot squeeze bytes out of a vector. So they spell each number, with leading zeros, at
 * the end of a record of its own, and then copy the digits that count. */
enum { SPELLED_LANES = VECTOR_BYTES / 4, RECORD_BYTES = 16 };

/* The low 16 bits of each pair of lanes, side by side. */
SPECIALISED lanes_16 pair_up(lanes_32 first, lanes_32 second) {
    return (lanes_16)((first & 0xffff) | second << 16);
}

/* The two digits of each value below 100, the leading one lowest. */
SPECIALISED vector spell_pairs(lanes_16 values) {
    return (vector)((values << 8) + 0x3030 - high_product(values, 6554) * (10 * 256 - 1));
}

/* Halving both sides of each comparison lets a signed one serve. */
SPECIALISED vector count_digits(lanes_32 numbers) {
    typedef int32_t signed_lanes __attribute__((vector_size(VECTOR_BYTES)));
    signed_lanes sizes = (signed_lanes){0} + 1;
#pragma GCC unroll 9
    for (int64_t unit = 10; unit <= 1000000000; unit *= 10)
        sizes -= (signed_lanes)(numbers >> 1) > (int32_t)(unit / 2 - 1);
    return (vector)sizes;
}

static uint8_t *spell_narrow(const uint32_t *numbers, const uint8_t *followers, size_t count, uint8_t *text) {
    lanes_16 fours[MOST_SPELLED / SPELLED_LANES], tops[MOST_SPELLED / SPELLED_LANES];
    uint32_t sizes[MOST_SPELLED];
    uint8_t records[MOST_SPELLED + 1][RECORD_BYTES]; /* one spare, since a copy reads past its record */
    for (size_t at = 0; at < count; at += SPELLED_LANES) {
        vector whole = load_vector(numbers + at);
        store_vector(sizes + at, count_digits((lanes_32)whole));
#if TIER_AVX2
        /* The zips below work within halves, and this order makes them yield the records in turn. */
        whole = (vector)_mm256_permutevar8x32_epi32((native)whole, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
#endif
        lanes_32 upper =
            (lanes_32)(times(whole, 0xd1b71759) >> 45 | times(whole >> 32, 0xd1b71759) >> 45 << 32);
        lanes_32 top = (lanes_32)(high_product((lanes_16)(upper >> 4), 53688) >> 9);
        fours[at / SPELLED_LANES] = pair_up(upper, (lanes_32)whole) - pair_up(top, upper) * 10000;
        tops[at / SPELLED_LANES] = (lanes_16)(top << 16);
    }
    for (size_t at = 0; at < count; at += SPELLED_LANES) {
        lanes_16 hundreds = high_product(fours[at / SPELLED_LANES], 5243) >> 3;
        vector leading = spell_pairs(hundreds),
               trailing = spell_pairs(fours[at / SPELLED_LANES] - hundreds * 100),
               top = spell_pairs(tops[at / SPELLED_LANES]);
#pragma GCC unroll 4
        for (size_t part = 0; part < 4; part++)
            store_vector(records[at + part * SPELLED_LANES / 4],
                         zip(zip(top, top, 4, part / 2), zip(leading, trailing, 2, part / 2), 8, part % 2));
    }
#pragma GCC unroll 4
    for (size_t index = 0; index < count; index++) {
        memcpy(text, (const uint8_t *)records + (index + 1) * RECORD_BYTES - sizes[index], RECORD_BYTES);
        text += sizes[index];
        *text++ = followers[index];
    }
    return text;
}

#endif

/* The general way spells each number as a row of words, and then gives each last word its own follower. */
uint8_t *OWN(spell)(struct span numbers, const uint8_t *followers, uint8_t *text) {
#if !TIER_SCALAR
    if (numbers.width == sizeof(uint32_t) && numbers.length)
        return spell_narrow((const void *)numbers.heaps, followers, numbers.length, text);
#endif
    static const uint8_t kinds[WORD_ROWS];
    struct word_column wide, words[3];
    struct word_layout layout = {.columns = {{words, words + 1, words + 2}, {words, words + 1, words + 2}}};
    uint64_t largest = OWN(or_span)(numbers);
    layout.width = words_for(largest);
    for (size_t done = 0; done < numbers.length; done += WORD_ROWS) {
        size_t count = smaller(WORD_ROWS, numbers.length - done), padded = round_up(count, WORD_STEP);
        OWN(widen)(span_slice(numbers, done, padded), wide.words);
        OWN(spell_words)(wide.words, padded, largest, 0, words);
        for (size_t row = 0; row < padded; row++)
            words[layout.width - 1].words[row] |= (uint64_t)followers[done + row] << 56;
        text = OWN(join_words)(&layout, kinds, count, text);
    }
    return text;
}
