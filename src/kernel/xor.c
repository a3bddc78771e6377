/* The XOR of positions. With vectors, the way depends on how many bytes a position has:
 *
 *     up to a few vectors      fold several positions together (xor_folded.h)
 *     other short ones         take differences of a running XOR (xor_running.h)
 *     long                     stream through its vectors
 */
#include "kernel/tier.h"

#if TIER_SCALAR

/* A loop for each position. The build turns auto-vectorisation off, to keep this tier a true baseline. */

SPECIALISED uint64_t xor_every(struct span heaps, unsigned width, size_t first, size_t step) {
    uint64_t sum = 0;
    for (size_t index = first; index < heaps.length; index += step)
        sum ^= load_number(heaps.heaps, width, index);
    return sum;
}

SPECIALISED struct xor_pair xor_pairs(struct span heaps, unsigned width) {
    struct xor_pair pair = {0, 0};
    for (size_t index = 0; index + 1 < heaps.length; index += 2) {
        pair.even ^= load_number(heaps.heaps, width, index);
        pair.odd ^= load_number(heaps.heaps, width, index + 1);
    }
    if (heaps.length % 2) pair.even ^= load_number(heaps.heaps, width, heaps.length - 1);
    return pair;
}

struct xor_pair OWN(xor_span)(struct span heaps) {
    FOR_WIDTH(heaps.width, return xor_pairs(heaps, WIDTH));
}

uint64_t OWN(or_span)(struct span heaps) {
    uint64_t bits = 0;
    FOR_WIDTH(heaps.width,
              for (size_t at = 0; at < heaps.length; at++) bits |= load_number(heaps.heaps, WIDTH, at));
    return bits;
}

SPECIALISED void xor_positions(struct batch batch, unsigned width, enum places places, uint64_t *sums) {
    for (size_t index = 0; index < batch.count; index++) {
        struct span position = batch_position(&batch, index);
        sums[index] = places == EVERY_PLACE ? xor_every(position, width, 0, 1)
                                            : xor_every(position, width, places == ODD_PLACES, 2);
    }
}

void OWN(xor_batch)(const struct batch *batch, enum places places, uint64_t *sums) {
    FOR_WIDTH(batch->width, xor_positions(*batch, WIDTH, places, sums));
}

#else

#include "kernel/xor_running.h"

enum {
    MEDIUM_BYTES = 2 * VECTOR_BYTES, /* from this mean size on, xor_medium_positions() is the faster way */
    LONG_BYTES = 768,                /* and from this one on, a loop for each position */
    FEW_HEAPS = 32,                  /* in a lone position, are summed before vectors could be set up */
};

SPECIALISED vector combine(vector first, vector second, bool is_or) {
    return is_or ? first | second : first ^ second;
}

SPECIALISED vector reduce_to_vector(struct span heaps, bool is_or) {
    size_t size = heaps.length * heaps.width, at = 0;
    vector streams[STEP_VECTORS] = {{0}};
    for (; at + STEP_BYTES <= size; at += STEP_BYTES) {
        /* Asking for a line now and then reads faster than asking for all, or than interleaved streams. On
         * Zen 3, which takes the AVX2 tier, any prefetch loses a sixth. */
#if !TIER_AVX2
        prefetch_line(heaps.heaps + at);
#endif
        for (size_t stream = 0; stream < STEP_VECTORS; stream++)
            streams[stream] =
                combine(streams[stream], load_vector(heaps.heaps + at + stream * VECTOR_BYTES), is_or);
    }
    vector total =
        combine(combine(streams[0], streams[1], is_or), combine(streams[2], streams[3], is_or), is_or);
    for (; at + VECTOR_BYTES <= size; at += VECTOR_BYTES)
        total = combine(total, load_vector(heaps.heaps + at), is_or);
    return combine(total, load_up_to(heaps.heaps + at, size - at), is_or);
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

/* How many positions from `first` on to take for the room. A little under what the mean length allows nearly
 * always fits, which spares a search. */
SPECIALISED size_t count_group(const struct batch *batch, size_t first, size_t room, size_t usual) {
    size_t count = smaller(usual, batch->count - first);
    return count && batch_start(batch, first + count) - batch_start(batch, first) <= room
               ? count
               : batch_fit(batch, first, room);
}

void OWN(xor_batch)(const struct batch *batch, enum places places, uint64_t *sums) {
    if (batch->count <= 1 && batch_heap_count(batch) <= FEW_HEAPS) {
        scalar_xor_batch(batch, places, sums);
        return;
    }
    if (!batch->starts && batch->length == 1 && !batch->gap && places != ODD_PLACES) {
        OWN(widen)(batch_extent(batch), sums);
        return;
    }
    size_t done =
        batch->starts ? xor_ragged_by_folding(batch, places, sums) : xor_by_folding(batch, places, sums);
    if (done == batch->count) return;
    size_t room = RUNNING_BYTES / batch->width,
           usual = room * 7 / 8 * batch->count / (batch_extent(batch).length + 1);
    while (done < batch->count) {
        size_t count = count_group(batch, done, room, usual);
        struct batch group = batch_slice(batch, done, larger(count, 1));
        size_t size = batch_extent(&group).length * batch->width;
        if (count == 0 || size > count * LONG_BYTES)
            xor_long_positions(&group, places, sums + done);
        else if (places == EVERY_PLACE && size > count * MEDIUM_BYTES)
            xor_medium_positions(group, sums + done);
        else
            xor_short_positions(group, places, sums + done);
        done += group.count;
    }
}

#endif
