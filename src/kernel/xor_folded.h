/* XOR of positions that fill a vector or a few. Each position is reduced to one vector, and then as many
 * vectors as one has words are folded together, so that the shuffles are shared. With four words a vector:
 *
 *     positions    a0 a1 a2 a3     b0 b1 b2 b3     c0 c1 c2 c3     d0 d1 d2 d3
 *     pairs        a01 b01 a23 b23                 c01 d01 c23 d23                 a01 is a0 ^ a1
 *     sums         a0123 b0123 c0123 d0123 */
#pragma once

#include "kernel/tier.h"

SPECIALISED vector fold_words(vector first, vector second) {
    return zip(first, second, 8, false) ^ zip(first, second, 8, true);
}

#if TIER_AVX512
SPECIALISED vector fold_blocks(vector first, vector second) {
    return (vector)_mm512_shuffle_i64x2((__m512i)first, (__m512i)second, 0x88) ^
           (vector)_mm512_shuffle_i64x2((__m512i)first, (__m512i)second, 0xdd);
}

/* As fold_vectors() below, for vectors of which only the low halves count. */
SPECIALISED vector fold_halves(const vector halves[VECTOR_WORDS]) {
    vector pairs[4];
    for (size_t pair = 0; pair < 4; pair++) {
        const vector *first = halves + pair / 2 * 4 + pair % 2;
        pairs[pair] =
            (vector)_mm512_inserti64x4((__m512i)first[0], _mm512_castsi512_si256((__m512i)first[2]), 1);
    }
    return fold_blocks(fold_words(pairs[0], pairs[1]), fold_words(pairs[2], pairs[3]));
}
#endif

/* Word i of the result is the XOR of the words of vector i. */
SPECIALISED vector fold_vectors(const vector vectors[VECTOR_WORDS]) {
#if TIER_AVX512
    return fold_blocks(fold_blocks(fold_words(vectors[0], vectors[1]), fold_words(vectors[2], vectors[3])),
                       fold_blocks(fold_words(vectors[4], vectors[5]), fold_words(vectors[6], vectors[7])));
#elif TIER_AVX2
    __m256i low = (__m256i)fold_words(vectors[0], vectors[1]),
            high = (__m256i)fold_words(vectors[2], vectors[3]);
    return (vector)_mm256_blend_epi32(low, high, 0xf0) ^ (vector)_mm256_permute2x128_si256(low, high, 0x21);
#else
    return fold_words(vectors[0], vectors[1]);
#endif
}

enum { PREFETCH_BYTES = 16 << 10 };

SPECIALISED void prefetch_line(const uint8_t *bytes) {
    prefetch_ahead(bytes, CACHE_LINE, PREFETCH_BYTES);
}

/* Each lane's XOR with the lanes before it in its word. */
SPECIALISED vector running_xor_in_words(vector lanes, unsigned lane_bytes) {
    if (lane_bytes <= 1) lanes ^= lanes << 8;
    if (lane_bytes <= 2) lanes ^= lanes << 16;
    if (lane_bytes <= 4) lanes ^= lanes << 32;
    return lanes;
}

/* The bits of a vector of heaps that are summed. */
SPECIALISED vector summed_lanes(unsigned width, enum places places) {
    uint64_t even = width == 8 ? UINT64_MAX : UINT64_MAX / ((UINT64_C(1) << 8 * width) + 1);
    vector lanes = in_each_block(even, width == 8 ? 0 : even);
    return places == EVERY_PLACE ? ~(vector){0} : places == EVEN_PLACES ? lanes : ~lanes;
}

/* Each word is the XOR of a position's words, and becomes the XOR of its own heaps. Only this step depends on
 * the width, so the loops that fold are compiled once for all four. */
SPECIALISED void store_sums(vector words, unsigned width, uint64_t *sums) {
    store_vector(sums, running_xor_in_words(words, width) >> (64 - 8 * width));
}

/* Returns how many positions it summed: it stops where a load would pass the last heap. */
SPECIALISED size_t xor_equal_positions(struct batch batch, vector summed, size_t whole_vectors,
                                       uint64_t *sums) {
    size_t stride = (batch.length + batch.gap) * batch.width,
           size = batch_extent(&batch).length * batch.width;
    size_t last = whole_vectors * VECTOR_BYTES, done = 0;
    vector tail = {0};
    memset(&tail, 0xff, batch.length * batch.width - last);
    tail &= summed;
    for (; (done + VECTOR_WORDS - 1) * stride + last + VECTOR_BYTES <= size; done += VECTOR_WORDS) {
        vector vectors[VECTOR_WORDS];
#pragma GCC unroll 8
        for (size_t index = 0; index < VECTOR_WORDS; index++) {
            const uint8_t *heaps = batch.heaps + (done + index) * stride;
            vector whole = {0};
            prefetch_line(heaps);
#pragma GCC unroll 1
            for (size_t at = 0; at < last; at += VECTOR_BYTES) {
                prefetch_line(heaps + at + VECTOR_BYTES);
                whole ^= load_vector(heaps + at);
            }
            vectors[index] = (whole & summed) ^ (load_vector(heaps + last) & tail);
        }
        store_sums(fold_vectors(vectors), batch.width, sums + done);
    }
    return done;
}

/* Sums some leading positions, all of one length, or none if another way is faster. Returns how many. */
static size_t xor_by_folding(const struct batch *batch, enum places places, uint64_t *sums) {
    enum { LEAST_BYTES = 10, MOST_VECTORS = 12 };
    size_t size = batch->length * batch->width;
    if (size < LEAST_BYTES || size > MOST_VECTORS * VECTOR_BYTES) return 0;
    vector summed = summed_lanes(batch->width, places);
    if (size <= VECTOR_BYTES) return xor_equal_positions(*batch, summed, 0, sums);
    if (size <= 2 * VECTOR_BYTES) return xor_equal_positions(*batch, summed, 1, sums);
    return xor_equal_positions(*batch, summed, (size - 1) / VECTOR_BYTES, sums);
}

/* Ragged positions are folded too, where vectors are wide enough for that to beat the running XOR. Each is
 * loaded as far as the longest one reaches, and the bytes that are not its own are dropped. */
#if VECTOR_BYTES >= 32

enum { MOST_REACH = 128 };

/* Loads a position's bytes from `at` on, and zeroes those that are past its end or not summed. Each byte of
 * `last` holds the place of the position's last byte. Places count from -1, so that 127 is past every end. */
SPECIALISED vector load_own(const uint8_t *heaps, size_t at, uint32_t last, vector summed, size_t reach) {
    vector places, lasts = (vector)((lanes_32){0} + last);
    for (size_t word = 0; word < VECTOR_WORDS; word++)
        places[word] = BYTE_PLACES + (at + 8 * word) * EACH_BYTE;
    places = ((vector)((lanes_8)places - 1) & summed) | (127 * EACH_BYTE & ~summed);
#if TIER_AVX512
    /* A masked load would be no faster from the cache, and from memory it runs at half the speed on Zen 5. */
    vector others = (vector)_mm512_movm_epi8(_mm512_cmpgt_epi8_mask((__m512i)places, (__m512i)lasts));
    if (reach < VECTOR_BYTES)
        return (vector)_mm512_castsi256_si512(_mm256_loadu_si256((const void *)heaps)) & ~others;
#else
    vector others = (vector)_mm256_cmpgt_epi8((__m256i)places, (__m256i)lasts);
    (void)reach;
#endif
    return load_vector(heaps + at) & ~others;
}

SPECIALISED void xor_within_reach(struct batch batch, vector summed, const uint32_t *lasts, size_t reach,
                                  uint64_t *sums) {
    for (size_t done = 0; done < batch.count; done += VECTOR_WORDS) {
        vector vectors[VECTOR_WORDS];
#pragma GCC unroll 8
        for (size_t index = 0; index < VECTOR_WORDS; index++) {
            const uint8_t *heaps = batch.heaps + (size_t)batch.starts[done + index] * batch.width;
            if (reach >= CACHE_LINE || index % 2) prefetch_line(heaps);
            if (reach > CACHE_LINE && VECTOR_BYTES == CACHE_LINE) prefetch_line(heaps + CACHE_LINE);
            vectors[index] = (vector){0};
#pragma GCC unroll 4
            for (size_t at = 0; at < reach; at += VECTOR_BYTES)
                vectors[index] ^= load_own(heaps, at, lasts[done + index], summed, reach);
        }
#if TIER_AVX512
        if (reach < VECTOR_BYTES) {
            store_sums(fold_halves(vectors), batch.width, sums + done);
            continue;
        }
#endif
        store_sums(fold_vectors(vectors), batch.width, sums + done);
    }
}

/* Writes load_own()'s `last` for each position, and returns the OR of the places of their last bytes. Made
 * here in vectors, `last` then costs the loop above only a load. */
SPECIALISED uint64_t find_lasts(struct batch batch, uint32_t *restrict lasts) {
    uint32_t seen = 0, shift = lowest_bit(batch.width);
    for (size_t index = 0; index < batch.count; index++) {
        uint32_t length = batch.starts[index + 1] - batch.starts[index] - batch.gap;
        lasts[index] = (((length << shift) - 2) & 0xff) * (uint32_t)EACH_BYTE;
        seen |= length - (length != 0);
    }
    return (uint64_t)seen << shift;
}

/* As xor_by_folding(), for ragged positions. */
static size_t xor_ragged_by_folding(const struct batch *batch, enum places places, uint64_t *sums) {
    enum { LEAST_MEAN_BYTES = 12, STEP = 256 };
    size_t size = batch_heap_count(batch) * batch->width, end = batch->count, done = 0;
    if (size < LEAST_MEAN_BYTES * end || size > MOST_REACH * end) return 0;
    /* The loads must stay clear of the batch's end. */
    while (end && (size_t)(batch->starts[batch->count] - batch->gap - batch->starts[end - 1]) * batch->width <
                      MOST_REACH)
        end--;
    vector summed = summed_lanes(batch->width, places);
    for (size_t count; (count = smaller(STEP, end - done) / VECTOR_WORDS * VECTOR_WORDS); done += count) {
        uint32_t lasts[STEP];
        struct batch some = batch_slice(batch, done, count);
        uint64_t furthest = find_lasts(some, lasts);
        if (furthest >= MOST_REACH) break;
        if (furthest >= 64)
            xor_within_reach(some, summed, lasts, MOST_REACH, sums + done);
        else if (furthest >= 32)
            xor_within_reach(some, summed, lasts, 64, sums + done);
        else
            xor_within_reach(some, summed, lasts, 32, sums + done);
    }
    return done;
}

#else
#define xor_ragged_by_folding(batch, places, sums) 0
#endif
