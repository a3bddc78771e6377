/* Converting numbers with AVX-512 VBMI and VBMI2.
 *
 * Windows of 128 bytes overlap, so that each holds the whole of every number that ends after the overlap. The
 * value of two digits is computed at every byte. Compressing the places of the ends then gives the permute
 * that lines those pairs up, one number to a lane, and multiply-adds finish:
 *
 *     place     0   1   2   3   4   5   6
 *     text      4   2   _   3   0   5   _     _ is a blank
 *     pairs     4   42  0   3   30  5   0     ten times the digit before, plus this one
 *     stops     2   6                         the place after each end, compressed
 *     lane 1    pairs[6 - 3], pairs[6 - 1] = 3, 5, and 3 * 100 + 5 = 305
 *
 * A place before the number's start is clamped to the stop before it, where the pair is zero. */
#pragma once

#include "kernel/parse_tile.h"

enum {
    WINDOW_BYTES = 2 * BLOCK_BYTES,
    OVERLAP = 8, /* bytes, for numbers of up to nine digits */
    WIDE_OVERLAP = 24,
    MOST_WINDOWS = TILE_BYTES / (WINDOW_BYTES - WIDE_OVERLAP) + 1
};

/* Looked up by its low six bits, a plain byte gives itself, and any other byte something else. */
SPECIALISED size_t skim(const uint8_t *text, struct tile_masks *restrict masks, uint64_t *lines) {
    const uint64_t plain_bytes = low_bits(10) << '0' | UINT64_C(1) << ' ' | UINT64_C(1) << '\n';
    __m512i table = _mm512_mask_blend_epi8(plain_bytes, _mm512_set1_epi8(' '), counting_bytes(0, 1, 1));
    __m512i strays = _mm512_setzero_si512(), breaks = strays;
    size_t blocks = masks->blocks - 1;
#pragma GCC unroll 2
    for (size_t word = 1; word <= blocks; word++, text += BLOCK_BYTES) {
        __m512i bytes = _mm512_loadu_si512(text);
        strays |= _mm512_permutexvar_epi8(bytes, table) ^ bytes;
        breaks = _mm512_add_epi8(breaks, _mm512_subs_epu8(_mm512_set1_epi8('\n' + 1), bytes));
        masks->digits[word] = _mm512_cmpgt_epi8_mask(bytes, _mm512_set1_epi8(' '));
    }
    if (_mm512_test_epi64_mask(strays, strays)) return 0;
    vector counts = (vector)_mm512_sad_epu8(breaks, _mm512_setzero_si512());
    for (size_t lane = 0; lane < 8; lane++) *lines += counts[lane];
    return blocks;
}

/* The value of the two digits that end at each digit, and zero elsewhere. The byte before is looked up by its
 * low six bits, in a table that also takes away this digit's '0'. A separator counts as a leading zero. */
SPECIALISED __m512i pair_values(const uint8_t *text, uint64_t digits) {
    __m512i tens =
        _mm512_mask_blend_epi8(low_bits(10) << '0', _mm512_set1_epi8(-'0'), counting_bytes(-11 * '0', 10, 1));
    return _mm512_maskz_add_epi8(digits, _mm512_loadu_si512(text),
                                 _mm512_permutexvar_epi8(_mm512_loadu_si512(text - 1), tens));
}

/* The last byte is left zero, unless all are chosen. The form that zeroes all the rest is slower, since on
 * Zen 4 it waits for the register that it is about to overwrite. */
SPECIALISED __m512i compress(uint64_t chosen, __m512i bytes) {
    return _mm512_mask_compress_epi8(counting_bytes(BLOCK_BYTES - 1, -1, 1), chosen, bytes);
}

static size_t convert_two_digits(const uint8_t *text, const struct tile_masks *masks, uint8_t *numbers) {
    size_t count = 0, blocks = masks->blocks;
    for (size_t word = 1; word <= blocks; word++, text += BLOCK_BYTES) {
        prefetch_later_tile(text);
        __m512i values = compress(masks->ends[word], pair_values(text, UINT64_MAX));
        _mm256_storeu_si256((void *)(numbers + count), _mm512_castsi512_si256(values));
        count += count_bits(masks->ends[word]);
    }
    return count;
}

struct pair_window {
    __m512i pairs[2];
};

/* The mask of a window's low or high block. A window may start at any byte of the tile's masks. */
SPECIALISED uint64_t window_mask(const uint8_t *masks, size_t block) {
    uint64_t mask;
    memcpy(&mask, masks + block * sizeof mask, sizeof mask);
    return mask;
}

SPECIALISED uint64_t every_other_bit(uint64_t low, uint64_t high, unsigned first) {
    uint64_t chosen = UINT64_C(0x5555555555555555) << first;
    return _pext_u64(low, chosen) | _pext_u64(high, chosen) << 32;
}

/* The place after each end in a window, packed. Two ends are never neighbours, so one byte can stand for two
 * places, and one compression serves all 128. */
SPECIALISED __m512i list_stops(uint64_t low_ends, uint64_t high_ends) {
    uint64_t even = every_other_bit(low_ends, high_ends, 0), odd = every_other_bit(low_ends, high_ends, 1);
    return compress(even | odd,
                    _mm512_mask_blend_epi8(odd, counting_bytes(1, 2, 1), counting_bytes(2, 2, 1)));
}

/* Every byte of a lane holds the stop of the lane's number, or of the number before it. */
struct bounds {
    __m512i stop, floor;
};

/* The pairs that end so many places before each stop. */
SPECIALISED __m512i pairs_at(struct pair_window window, struct bounds bounds, __m512i back) {
    __m512i places = _mm512_max_epu8(_mm512_subs_epu8(bounds.stop, back), bounds.floor);
    return _mm512_permutex2var_epi8(window.pairs[0], places, window.pairs[1]);
}

SPECIALISED __m512i join_pairs(__m512i pairs) {
    return _mm512_maddubs_epi16(_mm512_set1_epi16(1 << 8 | 100), pairs);
}

SPECIALISED __m512i join_fours(__m512i fours) {
    return _mm512_madd_epi16(fours, _mm512_set1_epi32(1 << 16 | 10000));
}

SPECIALISED __m512i nine_digit_values(struct pair_window window, struct bounds bounds) {
    __m512i times_unit = _mm512_setr_epi32(0, 100000000, 200000000, 300000000, 400000000, 500000000,
                                           600000000, 700000000, 800000000, 900000000, 0, 0, 0, 0, 0, 0);
    __m512i top = _mm512_permutexvar_epi32(pairs_at(window, bounds, _mm512_set1_epi8(9)), times_unit);
    return _mm512_add_epi32(top,
                            join_fours(join_pairs(pairs_at(window, bounds, _mm512_set1_epi32(0x01030507)))));
}

SPECIALISED struct wide_digits twenty_digit_values(struct pair_window window, struct bounds bounds) {
    __m512i top_pairs = pairs_at(window, bounds, _mm512_set1_epi16(0x1113));
    __m512i other_pairs = pairs_at(window, bounds, _mm512_set1_epi64(0x01030507090b0d0f));
    return (struct wide_digits){(vector)_mm512_maddubs_epi16(_mm512_set1_epi64(1 << 8 | 100), top_pairs),
                                (vector)join_fours(join_pairs(other_pairs))};
}

/* Writes a vector of numbers, of which the first `count` are real. Returns what store_wide_numbers() does. */
SPECIALISED vector convert_lanes(struct pair_window window, struct bounds bounds, size_t count,
                                 unsigned width, uint8_t *numbers) {
    if (width == 8)
        return (vector)_mm512_maskz_mov_epi64(
            (__mmask8)_bzhi_u64(UINT64_MAX, (unsigned)count),
            (__m512i)store_wide_numbers(twenty_digit_values(window, bounds), numbers));
    _mm512_storeu_si512(numbers, width == 2 ? join_pairs(pairs_at(window, bounds, _mm512_set1_epi16(0x0103)))
                                            : nine_digit_values(window, bounds));
    return (vector){0};
}

SPECIALISED size_t convert_windows(const uint8_t *text, const struct tile_masks *masks, unsigned width,
                                   uint8_t *numbers) {
    const size_t overlap = width == 8 ? WIDE_OVERLAP : OVERLAP, step = WINDOW_BYTES - overlap,
                 lanes = BLOCK_BYTES / width;
    const uint8_t *digit_masks = (const uint8_t *)(masks->digits + 1) - overlap / 8,
                  *end_masks = (const uint8_t *)(masks->ends + 1) - overlap / 8;
    size_t windows = (masks->size + step - 1) / step;

    /* In a loop of their own, since with the rest they are too long a chain to overlap. */
    __m512i stops[MOST_WINDOWS];
    for (size_t index = 0, at = 0; index < windows; index++, at += step / 8)
        stops[index] = list_stops(window_mask(end_masks + at, 0), window_mask(end_masks + at, 1));

    /* The numbers that end in the overlap belong to the window before. Number -1 reads a zero. */
    __m512i lane_numbers[1 + WIDE_OVERLAP / 2 + 1];
    for (size_t first = 0; first < 1 + overlap / 2 + 1; first++)
        lane_numbers[first] =
            _mm512_add_epi8(counting_bytes(-1, 1, (int)width), _mm512_set1_epi8((char)first));

    vector overflows = {0};
    uint8_t *end = numbers;
    text -= overlap;
    for (size_t index = 0, at = 0; index < windows; index++, at += step / 8, text += step) {
        prefetch_later_tile(text);
        prefetch_later_tile(text + BLOCK_BYTES);
        /* The masks also clear what belongs to the tile before. */
        struct pair_window window = {{pair_values(text, window_mask(digit_masks + at, 0)),
                                      pair_values(text + BLOCK_BYTES, window_mask(digit_masks + at, 1))}};
        uint64_t low_ends = window_mask(end_masks + at, 0), high_ends = window_mask(end_masks + at, 1);
        size_t skipped = count_bits(low_ends & low_bits(overlap)),
               found = count_bits(low_ends >> overlap) + count_bits(high_ends);
        __m512i chosen = lane_numbers[skipped + 1], previous = lane_numbers[skipped];
        for (size_t done = 0;;) {
            struct bounds bounds = {_mm512_permutexvar_epi8(chosen, stops[index]),
                                    _mm512_permutexvar_epi8(previous, stops[index])};
            overflows |= convert_lanes(window, bounds, found - done, width, end + done * width);
            done += lanes;
            if (done >= found) break;
            chosen = _mm512_add_epi8(chosen, _mm512_set1_epi8((char)lanes));
            previous = _mm512_add_epi8(previous, _mm512_set1_epi8((char)lanes));
        }
        end += found * width;
    }
    return count_unless_overflowed((size_t)(end - numbers) / width, overflows);
}
