/* XOR with vectors: the logic that every SIMD tier shares.
 *
 * A long position is a plain stream of vectors. For short ones a loop a position would mispredict its end, so
 * a running XOR is stored for many positions at once, and each sum is the difference of two of its entries.
 * Where they fill a few vectors each, every lane keeps a running XOR of its own.
 * Positions of one length that fit in a word are spread one to a 64-bit lane and folded there.
 * Most others of up to a few vectors are folded several at a time, as xor_folded.h shows.
 *
 * A tier's xor.c includes this, and defines the functions that are only declared here. */
#pragma once

#include "kernel/simd/xor_folded.h"

enum {
    STEP_VECTORS = 4,
    STEP_BYTES = STEP_VECTORS * VECTOR_BYTES,
    RUNNING_BYTES = 8192,            /* of running XOR: a small part of the first-level cache */
    MEDIUM_BYTES = 2 * VECTOR_BYTES, /* from here on, folding a vector for each position is the faster way */
    LONG_BYTES = 768,                /* and from here on, a loop a position */
};

/* Reads fewer bytes than a vector holds, and zeroes the rest. */
SPECIALISED vector load_partial(const uint8_t *bytes, size_t size);

/* What one vector of a running XOR leaves for the next. It starts as zeros. */
struct carry {
    vector sums;
    vector totals; /* for a tier that adds them in one step late */
};

/* For lanes of 1 to 16 bytes: each lane's XOR with all lanes before it, in this vector and the earlier ones.
 */
SPECIALISED vector running_xor(vector lanes, unsigned lane_bytes, struct carry *carry);

/* As xor_by_folding(), for ragged positions. It beats the running XOR only on a tier that has masked loads.
 */
#ifdef FOLDS_RAGGED_POSITIONS
SPECIALISED size_t xor_ragged_by_folding(const struct batch *batch, unsigned width, enum places places,
                                         uint64_t *sums);
#else
#define xor_ragged_by_folding(batch, width, places, sums) 0
#endif

SPECIALISED void prefetch_step(const uint8_t *bytes) {
    for (size_t line = 0; line < STEP_BYTES; line += CACHE_LINE) prefetch_line(bytes + line);
}

/* The last step of running_xor(), given the vector's own running XOR and its last lane in every place. */
SPECIALISED vector add_carry(vector lanes, vector last, struct carry *carry) {
    lanes ^= carry->sums;
    carry->sums ^= last;
    return lanes;
}

SPECIALISED vector combine(vector first, vector second, bool is_or) {
    return is_or ? first | second : first ^ second;
}

SPECIALISED vector reduce_to_vector(struct span heaps, bool is_or) {
    size_t size = heaps.length * heaps.width, at = 0;
    vector streams[STEP_VECTORS] = {{0}};
    for (; at + STEP_BYTES <= size; at += STEP_BYTES) {
        /* Asking for a line now and then reads faster than asking for all, or than interleaved streams. */
        prefetch_line(heaps.heaps + at);
        for (size_t stream = 0; stream < STEP_VECTORS; stream++)
            streams[stream] =
                combine(streams[stream], load_vector(heaps.heaps + at + stream * VECTOR_BYTES), is_or);
    }
    vector total =
        combine(combine(streams[0], streams[1], is_or), combine(streams[2], streams[3], is_or), is_or);
    for (; at + VECTOR_BYTES <= size; at += VECTOR_BYTES)
        total = combine(total, load_vector(heaps.heaps + at), is_or);
    return combine(total, load_partial(heaps.heaps + at, size - at), is_or);
}

struct xor_pair OWN(xor_span)(struct span heaps) {
    vector total = reduce_to_vector(heaps, false);
    struct xor_pair words = {0, 0};
    for (size_t word = 0; word < VECTOR_WORDS; word += 2) {
        words.even ^= total[word];
        words.odd ^= total[word + 1];
    }
    if (heaps.width == 8) return words;
    unsigned bits = heaps.width * 8;
    uint64_t pair = words.even ^ words.odd;
    for (unsigned shift = 32; shift > bits; shift /= 2) pair ^= pair >> shift;
    return (struct xor_pair){pair & low_bits(bits), pair >> bits & low_bits(bits)};
}

uint64_t OWN(or_span)(struct span heaps) {
    return or_of_lanes(reduce_to_vector(heaps, true), heaps.width);
}

static void xor_long_positions(const struct batch *batch, enum places places, uint64_t *sums) {
    for (size_t index = 0; index < batch->count; index++) {
        struct xor_pair pair = OWN(xor_span)(batch_position(batch, index));
        sums[index] = (places == ODD_PLACES ? 0 : pair.even) ^ (places == EVEN_PLACES ? 0 : pair.odd);
    }
}

/* Stores, for each lane of the heaps, the XOR of the lanes up to it. */
SPECIALISED void store_running_xor(struct span heaps, unsigned lane_bytes, uint8_t *running) {
    size_t size = heaps.length * heaps.width, at = 0;
    struct carry carry = {{0}, {0}};
    for (; at + STEP_BYTES <= size; at += STEP_BYTES) {
        prefetch_step(heaps.heaps + at);
#pragma GCC unroll 8
        for (size_t part = 0; part < STEP_BYTES; part += VECTOR_BYTES)
            store_vector(running + at + part,
                         running_xor(load_vector(heaps.heaps + at + part), lane_bytes, &carry));
    }
    for (; at + VECTOR_BYTES <= size; at += VECTOR_BYTES)
        store_vector(running + at, running_xor(load_vector(heaps.heaps + at), lane_bytes, &carry));
    store_vector(running + at, running_xor(load_partial(heaps.heaps + at, size - at), lane_bytes, &carry));
}

/* With a step of 2, lanes are two heaps wide, which keeps one running XOR for even places and one for odd. */
SPECIALISED uint64_t sum_between(const uint8_t *before, unsigned width, enum places places, size_t start,
                                 size_t end) {
    if (places != EVERY_PLACE) {
        start += places == ODD_PLACES;
        end += (end - start) & 1;
    }
    return load_number(before, width, start) ^ load_number(before, width, end);
}

SPECIALISED void xor_short_positions(struct batch batch, unsigned width, enum places places,
                                     uint64_t *restrict sums) {
    _Alignas(CACHE_LINE) uint8_t storage[CACHE_LINE + RUNNING_BYTES + VECTOR_BYTES];
    unsigned lane_bytes = places == EVERY_PLACE ? width : 2 * width;
    memset(storage, 0, CACHE_LINE);
    store_running_xor(batch_extent(&batch), lane_bytes, storage + CACHE_LINE);
    const uint8_t *before = storage + CACHE_LINE - lane_bytes;

    if (!batch.starts) {
        size_t stride = batch.length + batch.gap;
#pragma GCC unroll 4
        for (size_t index = 0; index < batch.count; index++)
            sums[index] = sum_between(before, width, places, index * stride, index * stride + batch.length);
    } else if (batch.gap == 0 && places == EVERY_PLACE) {
        uint64_t previous = 0;
        size_t first = batch.starts[0];
#pragma GCC unroll 8
        for (size_t index = 0; index < batch.count; index++) {
            uint64_t running = load_number(before, width, batch.starts[index + 1] - first);
            sums[index] = running ^ previous;
            previous = running;
        }
    } else {
        size_t first = batch.starts[0];
#pragma GCC unroll 4
        for (size_t index = 0; index < batch.count; index++)
            sums[index] = sum_between(before, width, places, batch.starts[index] - first,
                                      batch.starts[index + 1] - first - batch.gap);
    }
}

/* Each lane keeps its own running XOR, which takes no shuffles. The XOR of all heaps before a place is then
 * that of the one vector of running values that ends there. */
SPECIALISED void xor_medium_positions(struct batch batch, unsigned width, uint64_t *restrict sums) {
    typedef uint64_t pair __attribute__((vector_size(16), aligned(1), may_alias));
    _Alignas(CACHE_LINE) uint8_t running[RUNNING_BYTES + 2 * VECTOR_BYTES];
    struct span heaps = batch_extent(&batch);
    size_t size = heaps.length * width, at = 0;
    vector lanes = {0};
    store_vector(running, lanes);
    for (; at + STEP_BYTES <= size; at += STEP_BYTES) {
        prefetch_step(heaps.heaps + at);
        for (size_t part = 0; part < STEP_BYTES; part += VECTOR_BYTES)
            store_vector(running + VECTOR_BYTES + at + part, lanes ^= load_vector(heaps.heaps + at + part));
    }
    for (; at + VECTOR_BYTES <= size; at += VECTOR_BYTES)
        store_vector(running + VECTOR_BYTES + at, lanes ^= load_vector(heaps.heaps + at));
    store_vector(running + VECTOR_BYTES + at, lanes ^ load_partial(heaps.heaps + at, size - at));

    size_t first = batch_start(&batch, 0);
#pragma GCC unroll 2
    for (size_t index = 0; index < batch.count; index++) {
        const uint8_t *before = running + (batch_start(&batch, index) - first) * width,
                      *after = running + (batch_start(&batch, index + 1) - first - batch.gap) * width;
        pair total = {0};
        for (size_t part = 0; part < VECTOR_BYTES; part += sizeof total)
            total ^= *(const pair *)(before + part) ^ *(const pair *)(after + part);
        uint64_t sum = total[0] ^ total[1];
        for (unsigned shift = 32; shift >= 8 * width; shift /= 2) sum ^= sum >> shift;
        sums[index] = sum & low_bits(8 * (size_t)width);
    }
}

/* Returns how many positions it summed: it stops where a load would pass the last heap. */
SPECIALISED size_t xor_word_positions(struct batch batch, unsigned width, enum places places,
                                      uint64_t *sums) {
    size_t stride = (batch.length + batch.gap) * width, size = batch_extent(&batch).length * width;
    uint64_t heap_bits = low_bits(8 * (size_t)width), summed_bits = 0;
    for (size_t place = places == ODD_PLACES; place < batch.length; place += places == EVERY_PLACE ? 1 : 2)
        summed_bits |= heap_bits << (place * width * 8);

    size_t done = 0, step = STEP_VECTORS * VECTOR_WORDS;
    for (; done + step <= batch.count && (done + step - VECTOR_WORDS) * stride + VECTOR_BYTES <= size;
         done += step) {
        prefetch_step(batch.heaps + done * stride);
#pragma GCC unroll 4
        for (size_t part = 0; part < step; part += VECTOR_WORDS) {
            vector words = load_spread(batch.heaps + (done + part) * stride, stride) & summed_bits;
            store_vector(sums + done + part, running_xor_in_words(words, width) >> (64 - 8 * width));
        }
    }
    return done;
}

/* A position of one heap is its own sum. */
SPECIALISED size_t widen_lone_heaps(const uint8_t *restrict heaps, unsigned width, size_t count,
                                    uint64_t *restrict sums) {
    for (size_t index = 0; index < count; index++) sums[index] = load_number(heaps, width, index);
    return count;
}

/* How many positions from `first` on to take for the room. A little under what the mean length allows nearly
 * always fits, which spares a search. */
SPECIALISED size_t count_group(const struct batch *batch, size_t first, size_t room, size_t usual) {
    size_t count = smaller(usual, batch->count - first);
    return count && batch_start(batch, first + count) - batch_start(batch, first) <= room
               ? count
               : batch_fit(batch, first, room);
}

SPECIALISED void xor_positions(const struct batch *batch, unsigned width, enum places places,
                               uint64_t *sums) {
    size_t done;
    if (!batch->starts && batch->length == 1 && !batch->gap && places != ODD_PLACES)
        done = widen_lone_heaps(batch->heaps, width, batch->count, sums);
    else if (batch->starts)
        done = xor_ragged_by_folding(batch, width, places, sums);
    else if ((batch->length + batch->gap) * width <= 8)
        done = xor_word_positions(*batch, width, places, sums);
    else
        done = xor_by_folding(batch, width, places, sums);
    if (done == batch->count) return;
    size_t room = RUNNING_BYTES / width,
           usual = room * 7 / 8 * batch->count / (batch_extent(batch).length + 1);
    while (done < batch->count) {
        size_t count = count_group(batch, done, room, usual);
        struct batch group = batch_slice(batch, done, larger(count, 1));
        if (count == 0 || batch_extent(&group).length * width > count * LONG_BYTES)
            xor_long_positions(&group, places, sums + done);
        else if (places == EVERY_PLACE && batch_extent(&group).length * width > count * MEDIUM_BYTES)
            xor_medium_positions(group, width, sums + done);
        else if (places == EVERY_PLACE)
            xor_short_positions(group, width, EVERY_PLACE, sums + done);
        else
            xor_short_positions(group, width, places == ODD_PLACES ? ODD_PLACES : EVEN_PLACES, sums + done);
        done += group.count;
    }
}

void OWN(xor_batch)(const struct batch *batch, enum places places, uint64_t *sums) {
    if (batch->count) FOR_WIDTH(batch->width, xor_positions(batch, WIDTH, places, sums));
}
