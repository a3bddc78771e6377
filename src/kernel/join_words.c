/* Words to rows of text, by squeezing out their zero bytes. */
#include "kernel/tier.h"

/* Vectors choose each word, move its text to its start and measure it; all that is then left for each word is
 * a store and an addition. */

struct measured_column {
    _Alignas(CACHE_LINE) uint64_t words[WORD_ROWS], sizes[WORD_ROWS];
};

SPECIALISED void measure(const uint64_t *first, const uint64_t *second, const uint64_t *masks, size_t count,
                         struct measured_column *restrict column) {
    for (size_t row = 0; row < count; row += VECTOR_WORDS) {
        vector words = load_vector(first + row);
        if (masks) words ^= (words ^ load_vector(second + row)) & load_vector(masks + row);
        vector zeros = sum_bytes((vector)((lanes_8)words == 0) & EACH_BYTE);
        store_vector(column->words + row, words >> (8 * zeros & 63));
        store_vector(column->sizes + row, 8 - zeros);
    }
}

SPECIALISED uint8_t *put_rows(const struct word_layout *restrict layout,
                              const struct measured_column *columns, size_t width, bool has_pieces,
                              const uint8_t *kinds, size_t count, uint8_t *restrict text) {
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        for (size_t column = 0; column < width; column++) {
            if (has_pieces && layout->pieces[0][column])
                text = copy_in_steps(text, layout->pieces[kinds[row]][column][row], COPY_SPILL);
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): measure() has stored the words by vectors
            store_number(text, 8, 0, columns[column].words[row]);
            text += columns[column].sizes[row];
        }
    return text;
}

#if TIER_AVX512

/* AVX-512 takes eight rows at a time. Their columns are zipped until the words are in the order of the text,
 * and one instruction then squeezes the zero bytes out of each vector. */

enum { MOST_ZIPPED = 16 };

/* A perfect shuffle of the words of all the vectors. Each moves one bit of the column's number to the end. */
SPECIALISED void zip_columns(__m512i *vectors, size_t count) {
    __m512i low = (__m512i)(vector){0, 8, 1, 9, 2, 10, 3, 11},
            high = (__m512i)(vector){4, 12, 5, 13, 6, 14, 7, 15}, zipped[MOST_ZIPPED];
#pragma GCC unroll 8
    for (size_t at = 0; at < count / 2; at++) {
        zipped[2 * at] = _mm512_permutex2var_epi64(vectors[at], low, vectors[at + count / 2]);
        zipped[2 * at + 1] = _mm512_permutex2var_epi64(vectors[at], high, vectors[at + count / 2]);
    }
#pragma GCC unroll 16
    for (size_t at = 0; at < count; at++) vectors[at] = zipped[at];
}

/* `padded` is the width, rounded up to a power of two with empty words. */
SPECIALISED uint8_t *join_step(const struct word_layout *layout, size_t padded, const uint8_t *kinds,
                               size_t row, __mmask8 present, uint8_t *restrict text) {
    __m128i bytes = _mm_loadl_epi64((const void *)(kinds + row));
    __mmask8 is_second = (__mmask8)_mm_test_epi8_mask(bytes, bytes);
    __m512i vectors[MOST_ZIPPED];
#pragma GCC unroll 16
    for (size_t column = 0; column < padded; column++) {
        vectors[column] = _mm512_setzero_si512();
        if (column > padded / 2 && column >= layout->width) continue;
        vectors[column] = _mm512_maskz_mov_epi64(
            present,
            _mm512_mask_mov_epi64(_mm512_loadu_si512(layout->columns[0][column]->words + row), is_second,
                                  _mm512_loadu_si512(layout->columns[1][column]->words + row)));
    }
#pragma GCC unroll 4
    for (size_t done = 1; done < padded; done *= 2) zip_columns(vectors, padded);
#pragma GCC unroll 16
    for (size_t at = 0; at < padded; at++) {
        uint64_t is_text = _mm512_test_epi8_mask(vectors[at], vectors[at]);
        _mm512_storeu_si512(text, _mm512_maskz_compress_epi8(is_text, vectors[at]));
        text += count_bits(is_text);
    }
    return text;
}

SPECIALISED uint8_t *join_zipped(const struct word_layout *restrict layout, size_t padded,
                                 const uint8_t *kinds, size_t count, uint8_t *text) {
    size_t row = 0;
    for (; row + WORD_STEP <= count; row += WORD_STEP)
        text = join_step(layout, padded, kinds, row, 0xff, text);
    return row < count ? join_step(layout, padded, kinds, row, (__mmask8)low_bits(count - row), text) : text;
}

#endif

uint8_t *OWN(join_words)(const struct word_layout *layout, const uint8_t *kinds, size_t count,
                         uint8_t *text) {
    size_t width = layout->width;
#if TIER_AVX512
    if (!layout->has_pieces && width <= MOST_ZIPPED)
        return width == 1   ? join_zipped(layout, 1, kinds, count, text)
               : width == 2 ? join_zipped(layout, 2, kinds, count, text)
               : width <= 4 ? join_zipped(layout, 4, kinds, count, text)
               : width <= 8 ? join_zipped(layout, 8, kinds, count, text)
                            : join_zipped(layout, MOST_ZIPPED, kinds, count, text);
#endif
    struct measured_column columns[MOST_ROW_WORDS];
    struct word_column masks;
    size_t padded = round_up(count, WORD_STEP);
    bool has_masks = false;
    for (size_t column = 0; column < width; column++) {
        const uint64_t *first = layout->columns[0][column]->words,
                       *second = layout->columns[1][column]->words;
        if (first == second) {
            measure(first, NULL, NULL, padded, &columns[column]);
            continue;
        }
        for (size_t row = 0; !has_masks && row < padded; row++) masks.words[row] = -(uint64_t)kinds[row];
        has_masks = true;
        measure(first, second, masks.words, padded, &columns[column]);
    }
    if (layout->has_pieces)
        return width == 1 ? put_rows(layout, columns, 1, true, kinds, count, text)
                          : put_rows(layout, columns, width, true, kinds, count, text);
    return width == 1   ? put_rows(layout, columns, 1, false, kinds, count, text)
           : width == 2 ? put_rows(layout, columns, 2, false, kinds, count, text)
           : width == 3 ? put_rows(layout, columns, 3, false, kinds, count, text)
                        : put_rows(layout, columns, width, false, kinds, count, text);
}
