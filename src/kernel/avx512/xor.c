/* XOR with AVX-512 F, BW, DQ and VL, which Skylake-X has too. Masks take the place of tails. */
#define FOLDS_RAGGED_POSITIONS
#include "kernel/simd/xor.h"

#include "kernel/avx512/vector.h"

SPECIALISED vector repeat_last_in_words(vector lanes, unsigned lane_bytes) {
    if (lane_bytes >= 8) return lanes;
    return shuffle_quarters(lanes, lane_before(8, lane_bytes), lane_before(16, lane_bytes));
}

#define SHIFT_WORDS_UP(words, count) \
    ((vector)_mm512_alignr_epi64((__m512i)(words), _mm512_setzero_si512(), 8 - (count)))

SPECIALISED vector load_partial(const uint8_t *bytes, size_t size) {
    return (vector)_mm512_maskz_loadu_epi8(low_bits(size), bytes);
}

SPECIALISED vector repeat_last(vector lanes, unsigned lane_bytes) {
    if (lane_bytes == 4) return (vector)_mm512_permutexvar_epi32(_mm512_set1_epi32(15), (__m512i)lanes);
    vector last = lane_bytes == 16 ? (vector){6, 7, 6, 7, 6, 7, 6, 7} : (vector){7, 7, 7, 7, 7, 7, 7, 7};
    return (vector)_mm512_permutexvar_epi64((__m512i)last, (__m512i)repeat_last_in_words(lanes, lane_bytes));
}

SPECIALISED vector running_xor(vector lanes, unsigned lane_bytes, struct carry *carry) {
    lanes = running_xor_in_words(lanes, lane_bytes);
    vector totals = repeat_last_in_words(lanes, lane_bytes), running = totals;
    if (lane_bytes <= 8) running ^= SHIFT_WORDS_UP(running, 1);
    running ^= SHIFT_WORDS_UP(running, 2);
    running ^= SHIFT_WORDS_UP(running, 4);
    lanes ^= totals ^ running;
    return add_carry(lanes, repeat_last(lanes, lane_bytes), carry);
}

SPECIALISED __m512i fold_words(vector first, vector second) {
    return _mm512_xor_si512(_mm512_unpacklo_epi64((__m512i)first, (__m512i)second),
                            _mm512_unpackhi_epi64((__m512i)first, (__m512i)second));
}

SPECIALISED __m512i fold_quarters(__m512i first, __m512i second) {
    return _mm512_xor_si512(_mm512_shuffle_i64x2(first, second, 0x88),
                            _mm512_shuffle_i64x2(first, second, 0xdd));
}

SPECIALISED vector fold_vectors(const vector vectors[VECTOR_WORDS]) {
    return (vector)fold_quarters(
        fold_quarters(fold_words(vectors[0], vectors[1]), fold_words(vectors[2], vectors[3])),
        fold_quarters(fold_words(vectors[4], vectors[5]), fold_words(vectors[6], vectors[7])));
}

/* A bit for each heap of the vector that is wanted. */
SPECIALISED vector load_masked(const uint8_t *heaps, uint64_t mask, unsigned width) {
    if (width == 1) return (vector)_mm512_maskz_loadu_epi8(mask, heaps);
    if (width == 2) return (vector)_mm512_maskz_loadu_epi16((__mmask32)mask, heaps);
    return (vector)(width == 4 ? _mm512_maskz_loadu_epi32((__mmask16)mask, heaps)
                               : _mm512_maskz_loadu_epi64((__mmask8)mask, heaps));
}

SPECIALISED void xor_masked_positions(struct batch batch, unsigned width, vector summed,
                                      const uint64_t *masks, bool has_two_vectors, uint64_t *sums) {
    for (size_t done = 0; done < batch.count; done += VECTOR_WORDS) {
        vector vectors[VECTOR_WORDS];
#pragma GCC unroll 8
        for (size_t index = 0; index < VECTOR_WORDS; index++) {
            const uint8_t *heaps = batch.heaps + (size_t)batch.starts[done + index] * width;
            prefetch_line(heaps);
            vectors[index] = load_masked(heaps, masks[done + index], width);
            if (has_two_vectors)
                vectors[index] ^= load_masked(heaps + VECTOR_BYTES,
                                              masks[done + index] >> VECTOR_BYTES / width % 64, width);
        }
        store_sums(vectors, width, summed, sums + done);
    }
}

/* Writes a bit for each heap of each position, up to 64, and returns the greatest length. Made here in
 * vectors, a mask then costs the loop above only a load. */
SPECIALISED uint32_t make_masks(const uint32_t *starts, uint32_t gap, size_t count, uint64_t *masks) {
    typedef uint32_t lanes __attribute__((vector_size(VECTOR_BYTES / 2), aligned(4), may_alias));
    lanes longest = {0};
    for (size_t done = 0; done < count; done += VECTOR_WORDS) {
        __m256i lengths =
            (__m256i)(*(const lanes *)(starts + done + 1) - *(const lanes *)(starts + done) - gap);
        store_vector(masks + done,
                     ~(vector)_mm512_sllv_epi64(_mm512_set1_epi64(-1), _mm512_cvtepu32_epi64(lengths)));
        longest = (lanes)_mm256_max_epu32((__m256i)longest, lengths);
    }
    uint64_t greatest = 0;
    for (size_t lane = 0; lane < VECTOR_WORDS; lane++) greatest = larger(greatest, longest[lane]);
    return (uint32_t)greatest;
}

SPECIALISED size_t xor_ragged_by_folding(const struct batch *batch, unsigned width, enum places places,
                                         uint64_t *sums) {
    enum { LEAST_MEAN_BYTES = 18, STEP = 256 };
    size_t size = batch_heap_count(batch) * width, done = 0, lanes = VECTOR_BYTES / width;
    if (size < LEAST_MEAN_BYTES * batch->count || size > 2 * VECTOR_BYTES * batch->count) return 0;
    vector summed = summed_lanes(width, places);
    for (size_t count; (count = smaller(STEP, batch->count - done) / VECTOR_WORDS * VECTOR_WORDS);
         done += count) {
        uint64_t masks[STEP];
        size_t longest = make_masks(batch->starts + done, batch->gap, count, masks);
        if (longest > smaller(64, 2 * lanes)) break;
        if (width == 1 || longest <= lanes)
            xor_masked_positions(batch_slice(batch, done, count), width, summed, masks, false, sums + done);
        else
            xor_masked_positions(batch_slice(batch, done, count), width, summed, masks, true, sums + done);
    }
    return done;
}
