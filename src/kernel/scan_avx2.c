/* Parsing with AVX2. Numbers of up to two digits are too dense to load one by one: a value is computed at
 * every byte, and shuffles keep those at the ends of numbers. Longer ones go through planes. */
#include <immintrin.h>

struct block {
    __m256i low, high;
};
#include "kernel/planes_avx2.h"

SPECIALISED uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

SPECIALISED struct block load_block(const uint8_t *text) {
    return (struct block){_mm256_loadu_si256((const void *)text),
                          _mm256_loadu_si256((const void *)(text + 32))};
}

SPECIALISED uint64_t match_byte(struct block block, uint8_t byte) {
    __m256i wanted = _mm256_set1_epi8((char)byte);
    return top_bits(_mm256_cmpeq_epi8(block.low, wanted), _mm256_cmpeq_epi8(block.high, wanted));
}

/* Moves the digits to the top of the signed range, where one comparison finds them. */
SPECIALISED uint64_t match_digits(struct block block) {
    __m256i shift = _mm256_set1_epi8(INT8_MAX - '9'), below = _mm256_set1_epi8(INT8_MAX - 10);
    return top_bits(_mm256_cmpgt_epi8(_mm256_add_epi8(block.low, shift), below),
                    _mm256_cmpgt_epi8(_mm256_add_epi8(block.high, shift), below));
}

/* The value of the two digits that end at each byte. Every separator counts as a leading zero. */
SPECIALISED __m256i two_digit_values(const uint8_t *text) {
    __m256i zero = _mm256_set1_epi8('0');
    __m256i times_ten =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 0, 0, 0, 0, 0, 0));
    __m256i tens =
        _mm256_shuffle_epi8(times_ten, _mm256_subs_epu8(_mm256_loadu_si256((const void *)(text - 1)), zero));
    return _mm256_add_epi8(tens, _mm256_sub_epi8(_mm256_loadu_si256((const void *)text), zero));
}

/* The shuffle control that packs the ends among 16 bytes: four places from each half, with a gap between. */
SPECIALISED __m128i places_of_ends(const uint8_t *masks) {
    return _mm_set_epi64x((long long)end_places[masks[1]], (long long)end_places[masks[0]]);
}

static size_t convert_two_digits(const uint8_t *text, const struct survey *survey, uint8_t *numbers) {
    const uint8_t *masks = (const uint8_t *)(survey->ends + 1);
    const __m256i second_half = _mm256_set1_epi64x(0x0808080800000000);
    size_t count = 0, size = survey->size;
    for (size_t at = 0; at < size; at += 32, masks += 4) {
        prefetch_next_tile(text + at);
        __m256i places = _mm256_set_m128i(places_of_ends(masks + 2), places_of_ends(masks));
        __m256i packed = _mm256_shuffle_epi8(
            two_digit_values(text + at), _mm256_or_si256(_mm256_packus_epi16(places, places), second_half));
        uint64_t halves[2] = {(uint64_t)_mm256_extract_epi64(packed, 0),
                              (uint64_t)_mm256_extract_epi64(packed, 2)};
        uint64_t ends = load_number(masks, 4, 0);
        for (size_t quarter = 0; quarter < 4; quarter++) {
            store_number(numbers + count, 4, 0, halves[quarter / 2] >> quarter % 2 * 32);
            count += count_bits(ends >> quarter * 8 & 0xff);
        }
    }
    return count;
}

SPECIALISED size_t convert(const uint8_t *text, const struct survey *survey, unsigned width,
                           uint8_t *numbers) {
    return width == 1 ? convert_two_digits(text, survey, numbers)
                      : convert_by_table(text, survey, width, numbers);
}

void install_scan_avx2(struct kernel *kernel) {
    kernel->scan = scan_tile;
}
