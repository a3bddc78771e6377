/* XOR of short positions, where a loop for each would mispredict its end. A running XOR is stored for many
 * positions at once, and each sum is then the difference of two of its entries:
 *
 *     heaps      | 3  5 | 1  4  6 | 2 |
 *     running  0 | 3  6 | 7  3  5 | 7 |
 *     sums         0^6    6^5       5^7
 */
#pragma once

#include "kernel/xor_folded.h"

enum {
    STEP_VECTORS = 4,
    STEP_BYTES = STEP_VECTORS * VECTOR_BYTES,
    RUNNING_BYTES = 8192, /* of running XOR: a small part of the first-level cache */
};

/* What one vector of a running XOR leaves for the next. It starts as zeros. */
struct carry {
    vector sums;
    vector totals; /* of the vector before, which AVX2 adds in one step late */
};

/* running_xor() takes lanes of 1 to 16 bytes, or one lane as wide as the vector. It gives each lane's XOR
 * with all lanes before it, in this vector and the earlier ones. */
#if TIER_AVX512

SPECIALISED vector repeat_last_in_words(vector lanes, unsigned lane_bytes) {
    if (lane_bytes >= 8) return lanes;
    return shuffle_blocks(lanes, lane_before(8, lane_bytes), lane_before(16, lane_bytes));
}

#define SHIFT_WORDS_UP(words, count) \
    ((vector)_mm512_alignr_epi64((__m512i)(words), _mm512_setzero_si512(), 8 - (count)))

SPECIALISED vector repeat_last(vector lanes, unsigned lane_bytes) {
    if (lane_bytes == 4) return (vector)_mm512_permutexvar_epi32(_mm512_set1_epi32(15), (__m512i)lanes);
    vector last = lane_bytes == 16 ? (vector){6, 7, 6, 7, 6, 7, 6, 7} : (vector){7, 7, 7, 7, 7, 7, 7, 7};
    return (vector)_mm512_permutexvar_epi64((__m512i)last, (__m512i)repeat_last_in_words(lanes, lane_bytes));
}

SPECIALISED vector running_xor(vector lanes, unsigned lane_bytes, struct carry *carry) {
    if (lane_bytes == VECTOR_BYTES) return carry->sums ^= lanes;
    lanes = running_xor_in_words(lanes, lane_bytes);
    vector totals = repeat_last_in_words(lanes, lane_bytes), running = totals;
    if (lane_bytes <= 8) running ^= SHIFT_WORDS_UP(running, 1);
    running ^= SHIFT_WORDS_UP(running, 2);
    running ^= SHIFT_WORDS_UP(running, 4);
    lanes ^= totals ^ running;
    vector result = lanes ^ carry->sums;
    carry->sums ^= repeat_last(lanes, lane_bytes);
    return result;
}

#elif TIER_AVX2

/* Each half has its own carry, which grows by the totals of the two halves before it. So only one shuffle for
 * each vector has to cross its halves. */
SPECIALISED vector running_xor(vector lanes, unsigned lane_bytes, struct carry *carry) {
    if (lane_bytes == VECTOR_BYTES) return carry->sums ^= lanes;
    lanes = running_xor_in_words(lanes, lane_bytes);
    if (lane_bytes <= 8) lanes ^= shuffle_blocks(lanes, UINT64_MAX, lane_before(8, lane_bytes));
    vector totals = lane_bytes == 16
                        ? lanes
                        : shuffle_blocks(lanes, lane_before(16, lane_bytes), lane_before(16, lane_bytes));
    carry->sums ^=
        carry->totals ^ (vector)_mm256_permute2x128_si256((__m256i)carry->totals, (__m256i)totals, 0x21);
    carry->totals = totals;
    return lanes ^ carry->sums;
}

#else

#if TIER_NEON
#define SHIFT_BYTES_UP(bytes, count) ((vector)vextq_u8(vdupq_n_u8(0), (uint8x16_t)(bytes), 16 - (count)))
#else
#define SHIFT_BYTES_UP(bytes, count) ((vector)_mm_slli_si128((__m128i)(bytes), count))
#endif

SPECIALISED vector repeat_last(vector lanes, unsigned lane_bytes) {
    if (lane_bytes == 16) return lanes;
#if TIER_NEON
    return shuffle_blocks(lanes, lane_before(16, lane_bytes), lane_before(16, lane_bytes));
#else
    if (lane_bytes <= 1) lanes = zip(lanes, lanes, 1, true);
    if (lane_bytes <= 2) lanes = zip(lanes, lanes, 2, true);
    return lane_bytes <= 4 ? (vector)_mm_shuffle_epi32((__m128i)lanes, 0xff) : zip(lanes, lanes, 8, true);
#endif
}

SPECIALISED vector running_xor(vector lanes, unsigned lane_bytes, struct carry *carry) {
    if (lane_bytes <= 1) lanes ^= SHIFT_BYTES_UP(lanes, 1);
    if (lane_bytes <= 2) lanes ^= SHIFT_BYTES_UP(lanes, 2);
    if (lane_bytes <= 4) lanes ^= SHIFT_BYTES_UP(lanes, 4);
    if (lane_bytes <= 8) lanes ^= SHIFT_BYTES_UP(lanes, 8);
    vector result = lanes ^ carry->sums;
    carry->sums ^= repeat_last(lanes, lane_bytes);
    return result;
}

#endif

/* Stores, for each lane of the heaps, the XOR of the lanes up to it. */
SPECIALISED void store_running_xor(struct span heaps, unsigned lane_bytes, uint8_t *running) {
    size_t size = heaps.length * heaps.width, at = 0;
    struct carry carry = {{0}, {0}};
    for (; at + STEP_BYTES <= size; at += STEP_BYTES) {
        prefetch_ahead(heaps.heaps + at, STEP_BYTES, PREFETCH_BYTES);
#pragma GCC unroll 8
        for (size_t part = 0; part < STEP_BYTES; part += VECTOR_BYTES)
            store_vector(running + at + part,
                         running_xor(load_vector(heaps.heaps + at + part), lane_bytes, &carry));
    }
    for (; at <= size; at += VECTOR_BYTES)
        store_vector(running + at, running_xor(load_up_to(heaps.heaps + at, size - at), lane_bytes, &carry));
}

/* For even or odd places, lanes are two heaps wide, which keeps one running XOR for each. */
SPECIALISED void take_differences(struct batch batch, unsigned width, enum places places,
                                  const uint8_t *before, uint64_t *restrict sums) {
    size_t first = batch_start(&batch, 0), is_odd = places == ODD_PLACES;
    if (places != EVERY_PLACE) {
        for (size_t index = 0; index < batch.count; index++) {
            size_t start = batch_start(&batch, index) - first + is_odd,
                   end = batch_start(&batch, index + 1) - first - batch.gap;
            sums[index] =
                load_number(before, width, start) ^ load_number(before, width, end + ((end - start) & 1));
        }
    } else if (batch.starts && batch.gap == 0) {
        uint64_t previous = 0;
#pragma GCC unroll 8
        for (size_t index = 0; index < batch.count; index++) {
            uint64_t running = load_number(before, width, batch.starts[index + 1] - first);
            sums[index] = running ^ previous;
            previous = running;
        }
    } else {
#pragma GCC unroll 2
        for (size_t index = 0; index < batch.count; index++)
            sums[index] = load_number(before, width, batch_start(&batch, index) - first) ^
                          load_number(before, width, batch_start(&batch, index + 1) - first - batch.gap);
    }
}

static void xor_short_positions(struct batch batch, enum places places, uint64_t *sums) {
    _Alignas(CACHE_LINE) uint8_t storage[CACHE_LINE + RUNNING_BYTES + VECTOR_BYTES];
    uint8_t *running = storage + CACHE_LINE;
    unsigned lane_bytes = places == EVERY_PLACE ? batch.width : 2 * batch.width;
    memset(storage, 0, CACHE_LINE);
    if (lane_bytes == 16)
        store_running_xor(batch_extent(&batch), 16, running);
    else
        FOR_WIDTH(lane_bytes, store_running_xor(batch_extent(&batch), WIDTH, running));
    FOR_WIDTH(batch.width, take_differences(batch, WIDTH, places, running - lane_bytes, sums));
}

/* Each lane keeps its own running XOR, which takes no shuffles. The XOR of all heaps before a place is then
 * that of the one vector of running values that ends there. */
static void xor_medium_positions(struct batch batch, uint64_t *restrict sums) {
    typedef uint64_t pair __attribute__((vector_size(16), aligned(1), may_alias));
    _Alignas(CACHE_LINE) uint8_t running[RUNNING_BYTES + 2 * VECTOR_BYTES];
    store_vector(running, (vector){0});
    store_running_xor(batch_extent(&batch), VECTOR_BYTES, running + VECTOR_BYTES);
    size_t width = batch.width, first = batch_start(&batch, 0);
    for (size_t index = 0; index < batch.count; index++) {
        const uint8_t *before = running + (batch_start(&batch, index) - first) * width,
                      *after = running + (batch_start(&batch, index + 1) - first - batch.gap) * width;
        pair total = {0};
        for (size_t part = 0; part < VECTOR_BYTES; part += sizeof total)
            total ^= *(const pair *)(before + part) ^ *(const pair *)(after + part);
        uint64_t sum = total[0] ^ total[1];
        if (width <= 4) sum ^= sum << 32;
        if (width <= 2) sum ^= sum << 16;
        if (width <= 1) sum ^= sum << 8;
        sums[index] = sum >> (64 - 8 * width);
    }
}
