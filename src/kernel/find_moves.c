/* Nim's winning moves, in positions of any length.
 *
 * A loop that stops at the first winning heap would be mispredicted for most positions. So the heaps are
 * compared a group at a time, and the lowest bit of the answers is the move. A group may reach past its
 * position, since a won position has a winning heap of its own, and that comes first. */
#include "kernel/tier.h"

/* Without a way to gather the bits of a vector, heaps are compared singly, and a small group pays best. */
#if TIER_SCALAR || TIER_SSE2
enum { LARGEST_GROUP = 4 };
#else
enum { LARGEST_GROUP = 16 };
#endif

SPECIALISED size_t group_heaps(unsigned width) {
    return smaller(LARGEST_GROUP, CACHE_LINE / width);
}

/* winning_bits() gives a bit for each heap of a group, set if XOR with the sum makes the heap smaller. */
#if TIER_AVX512

SPECIALISED uint32_t winning_bits(const uint8_t *heaps, unsigned width, uint64_t sum) {
    if (width == 1) {
        __m128i group = _mm_loadu_si128((const void *)heaps);
        return _mm_cmplt_epu8_mask(group ^ _mm_set1_epi8((char)sum), group);
    }
    if (width == 2) {
        __m256i group = _mm256_loadu_si256((const void *)heaps);
        return _mm256_cmplt_epu16_mask(group ^ _mm256_set1_epi16((short)sum), group);
    }
    __m512i group = _mm512_loadu_si512(heaps);
    return width == 4 ? _mm512_cmplt_epu32_mask(group ^ _mm512_set1_epi32((int)sum), group)
                      : _mm512_cmplt_epu64_mask(group ^ _mm512_set1_epi64((long long)sum), group);
}

#elif TIER_AVX2

SPECIALISED uint32_t winning_bits(const uint8_t *heaps, unsigned width, uint64_t sum) {
    if (width == 1) {
        __m128i group = _mm_loadu_si128((const void *)heaps), after = group ^ _mm_set1_epi8((char)sum);
        return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_max_epu8(group, after), after)) ^ 0xffff;
    }
    vector first = load_vector(heaps);
    if (width == 2) {
        __m256i winning = (__m256i)~losing_lanes(first, (vector)_mm256_set1_epi16((short)sum), 2);
        return (uint32_t)_mm_movemask_epi8(
            _mm_packs_epi16(_mm256_castsi256_si128(winning), _mm256_extracti128_si256(winning, 1)));
    }
    vector sums = width == 4 ? (vector)_mm256_set1_epi32((int)sum) : (vector){0} + sum;
    vector low = ~losing_lanes(first, sums, width),
           high = ~losing_lanes(load_vector(heaps + VECTOR_BYTES), sums, width);
    return (uint32_t)(width == 4 ? _mm256_movemask_ps((__m256)low) | _mm256_movemask_ps((__m256)high) << 8
                                 : _mm256_movemask_pd((__m256d)low) | _mm256_movemask_pd((__m256d)high) << 4);
}

#elif TIER_NEON

/* NEON cannot gather bits, so the answers are narrowed to bytes, given their bit's weight and added up. */
SPECIALISED uint32_t winning_bits(const uint8_t *heaps, unsigned width, uint64_t sum) {
    vector sums = (vector){0} + sum * each_heap(width);
    uint8x16_t answers[4];
    for (size_t part = 0; part < group_heaps(width) * width / VECTOR_BYTES; part++)
        answers[part] = (uint8x16_t)~losing_lanes(load_vector(heaps + part * VECTOR_BYTES), sums, width);
    uint8x16_t bytes = width == 1 ? answers[0] : vuzp1q_u8(answers[0], answers[1]);
    if (width >= 4) bytes = vuzp1q_u8(bytes, vuzp1q_u8(answers[2], answers[3]));
    if (width == 8) bytes = vuzp1q_u8(bytes, vdupq_n_u8(0));
    bytes &= (uint8x16_t)vdupq_n_u64(UINT64_C(0x8040201008040201));
    return vaddv_u8(vget_low_u8(bytes)) | (uint32_t)vaddv_u8(vget_high_u8(bytes)) << 8;
}

#else

SPECIALISED uint32_t winning_bits(const uint8_t *heaps, unsigned width, uint64_t sum) {
    uint32_t bits = 0;
    for (unsigned place = 0; place < LARGEST_GROUP; place++)
        bits |= (uint32_t)((load_number(heaps, width, place) ^ sum) < load_number(heaps, width, place))
                << place;
    return bits;
}

#endif

/* For the positions whose first group has no winning heap, or would pass the last heap of the batch. */
SPECIALISED size_t find_anywhere(const uint8_t *heaps, unsigned width, const uint8_t *end, uint64_t sum) {
    size_t place = 0;
    for (; (place + group_heaps(width)) * width <= (size_t)(end - heaps); place += group_heaps(width)) {
        uint32_t bits = winning_bits(heaps + place * width, width, sum);
        if (bits) return place + lowest_bit(bits);
    }
    while ((load_number(heaps, width, place) ^ sum) > load_number(heaps, width, place)) place++;
    return place;
}

/* How many positions, from the first, have a whole group to read at their start and at their end. */
NOT_INLINED size_t count_roomy(const struct batch *batch) {
    size_t group = group_heaps(batch->width), count = batch->count,
           end = batch_start(batch, count) - batch->gap;
    while (count && batch_start(batch, count) + group > end) count--;
    return count;
}

/* Turns a place and its heap, in `heap` and `before`, into a move, or into zeros if that heap has none.
 * Returns the sum if that missed a win, and else 0. */
SPECIALISED uint64_t finish_move(uint64_t sum, size_t row, struct move_columns *moves) {
    uint64_t before = moves->before[row], after = before ^ sum, wins = -(uint64_t)(after < before);
    moves->heap[row] = (moves->heap[row] + 1) & wins;
    moves->take[row] = (before - after) & wins;
    moves->before[row] = before & wins;
    moves->after[row] = after & wins;
    return sum & ~wins;
}

NOT_INLINED bool finish_moves(const uint64_t *restrict sums, size_t first, size_t end,
                              struct move_columns *restrict moves) {
    uint64_t missed = 0;
    for (size_t row = first; row < end; row++) missed |= finish_move(sums[row], row, moves);
    return missed != 0;
}

/* The work is in three loops, since the chain from a position's start to its take is too long for the CPU to
 * overlap many, and the last loop vectorises. */
SPECIALISED void find_at_width(struct batch batch, unsigned width, size_t roomy, const uint64_t *sums,
                               struct move_columns *moves) {
    enum { STEP = 128 };
    const uint8_t *last = batch.heaps + (batch_start(&batch, batch.count) - batch.gap) * width;
    for (size_t first = 0; first < batch.count; first += STEP) {
        size_t end = smaller(first + STEP, batch.count), guessed = smaller(end, roomy);
        uint16_t answers[SOLVED_ROWS];
#pragma GCC unroll 4
        for (size_t row = first; row < guessed; row++)
            answers[row] =
                (uint16_t)winning_bits(batch.heaps + batch_start(&batch, row) * width, width, sums[row]);
#pragma GCC unroll 4
        for (size_t row = first; row < guessed; row++) {
            size_t place = moves->heap[row] =
                lowest_bit(answers[row] | UINT64_C(1) << (group_heaps(width) - 1));
            moves->before[row] = load_number(batch.heaps, width, batch_start(&batch, row) + place);
        }
        for (size_t row = finish_moves(sums, first, end, moves) ? first : end; row < end; row++) {
            if (!sums[row] || moves->heap[row]) continue;
            const uint8_t *heaps = batch.heaps + batch_start(&batch, row) * width;
            moves->heap[row] = find_anywhere(heaps, width, last, sums[row]);
            moves->before[row] = load_number(heaps, width, moves->heap[row]);
            finish_move(sums[row], row, moves);
        }
    }
}

void OWN(find_moves)(const struct batch *batch, const uint64_t *sums, struct move_columns *moves) {
    size_t roomy = count_roomy(batch);
    /* The last few positions start with a guess of an empty heap, which misses any win. */
    for (size_t row = roomy; row < batch->count; row++) moves->heap[row] = moves->before[row] = 0;
    FOR_WIDTH(batch->width, find_at_width(*batch, WIDTH, roomy, sums, moves));
}

SPECIALISED void count_at_width(struct batch batch, unsigned width, size_t roomy, const uint64_t *sums,
                                uint64_t *restrict counts) {
    const size_t group = group_heaps(width);
    for (size_t row = 0; row < batch.count; row++) {
        const uint8_t *heaps = batch.heaps + batch_start(&batch, row) * width;
        uint64_t left = batch_length(&batch, row), count = 0, sum = sums[row];
        for (; left > group; left -= group, heaps += group * width)
            count += count_bits(winning_bits(heaps, width, sum));
        if (row < roomy)
            count += count_bits(winning_bits(heaps, width, sum) & ((1U << left) - 1));
        else
#pragma GCC unroll 1
            while (left--) count += (load_number(heaps, width, left) ^ sum) < load_number(heaps, width, left);
        counts[row] = count;
    }
}

void OWN(count_moves)(const struct batch *batch, const uint64_t *sums, uint64_t *counts) {
    size_t roomy = count_roomy(batch);
    FOR_WIDTH(batch->width, count_at_width(*batch, WIDTH, roomy, sums, counts));
}
