/* Random heaps. Each heap's place first holds its counter; one flat loop then mixes and scales them all. */
#include "kernel/tier.h"

/* Vectors of 128 bits do not beat the scalar 64-bit multiply, so narrow tiers leave the drawing to gen. */
enum { CAN_DRAW = VECTOR_BYTES >= 32 };

/* Several vectors go through each step at once, as the chain of one is too long to overlap with the next. */
enum { PARTS = DRAW_SPILL / VECTOR_WORDS };

/* What 1 to DRAW_SPILL steps add to a counter. */
SPECIALISED void make_steps(vector steps[PARTS]) {
    for (size_t place = 0; place < DRAW_SPILL; place++)
        steps[place / VECTOR_WORDS][place % VECTOR_WORDS] = (place + 1) * GOLDEN_STEP;
}

/* All of mix() but its last step. */
SPECIALISED void start_mixing(vector bits[PARTS]) {
    for (size_t part = 0; part < PARTS; part++) bits[part] = MIX_FIRST(bits[part]);
    for (size_t part = 0; part < PARTS; part++) bits[part] = MIX_SECOND(bits[part]);
}

/* Turns counters into numbers below the size: the high word of their mix times the size. Lemire's method can
 * want a second try only if the 32 bits below that word are all 0, which sets the low half of a doubt. A
 * power of two needs no second try, and takes only the top bits, which the mix's last step leaves alone. */
SPECIALISED void draw_below(vector bits[PARTS], uint32_t size, vector *doubts) {
    if (size == 1) {
        for (size_t part = 0; part < PARTS; part++) bits[part] = (vector){0};
        return;
    }
    start_mixing(bits);
    if ((size & (size - 1)) == 0) {
        for (size_t part = 0; part < PARTS; part++) bits[part] >>= 64 - lowest_bit(size);
        return;
    }
    for (size_t part = 0; part < PARTS; part++) bits[part] = MIX_LAST(bits[part]);
    for (size_t part = 0; part < PARTS; part++) {
        vector product = times(bits[part] >> 32, size) + (times(bits[part], size) >> 32);
        *doubts |= (vector)((lanes_32)product == 0);
        bits[part] = product >> 32;
    }
}

SPECIALISED bool is_sure(vector doubts) {
    return (uint32_t)or_of_lanes(doubts, 8) == 0;
}

/* Stores so many vectors at a time, and lets the next position overwrite what is too much. */
SPECIALISED void place_counters(const uint64_t *counters, const uint32_t *starts, size_t count,
                                const vector *steps, size_t parts, uint64_t *restrict heaps) {
    for (size_t index = 0; index < count; index++) {
        uint64_t counter = counters[index];
        for (size_t at = starts[index]; at < starts[index + 1];
             at += parts * VECTOR_WORDS, counter += parts * VECTOR_WORDS * GOLDEN_STEP)
            for (size_t part = 0; part < parts; part++)
                store_vector(heaps + at + part * VECTOR_WORDS, steps[part] + counter);
    }
}

bool OWN(draw)(const uint64_t *counters, const uint32_t *starts, size_t count, uint64_t low, uint32_t size,
               uint64_t *restrict heaps) {
    if (!CAN_DRAW) return false;
    vector steps[PARTS], bits[PARTS], doubts = {0};
    make_steps(steps);
    uint32_t longest = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t length = starts[index + 1] - starts[index];
        longest = length > longest ? length : longest;
    }
    if (longest <= DRAW_SPILL / 2)
        place_counters(counters, starts, count, steps, PARTS / 2, heaps);
    else
        place_counters(counters, starts, count, steps, PARTS, heaps);
    size_t end = starts[count];
    memcpy(heaps + end, steps, sizeof steps);
    for (size_t at = starts[0]; at < end; at += DRAW_SPILL) {
        for (size_t part = 0; part < PARTS; part++)
            bits[part] = load_vector(heaps + at + part * VECTOR_WORDS);
        draw_below(bits, size, &doubts);
        for (size_t part = 0; part < PARTS; part++)
            store_vector(heaps + at + part * VECTOR_WORDS, bits[part] + low);
    }
    return is_sure(doubts);
}

bool OWN(draw_lengths)(uint64_t key, uint64_t first, size_t count, uint64_t low, uint32_t size,
                       uint64_t *restrict lengths, uint64_t *restrict counters) {
    if (!CAN_DRAW) return false;
    vector steps[PARTS], bits[PARTS], doubts = {0};
    make_steps(steps);
    for (size_t at = 0; at < count; at += DRAW_SPILL) {
        for (size_t part = 0; part < PARTS; part++)
            bits[part] = steps[part] + (key + (first + at - 1) * GOLDEN_STEP);
        start_mixing(bits);
        for (size_t part = 0; part < PARTS; part++) {
            bits[part] = MIX_LAST(bits[part]) + GOLDEN_STEP;
            store_vector(counters + at + part * VECTOR_WORDS, bits[part]);
        }
        draw_below(bits, size, &doubts);
        for (size_t part = 0; part < PARTS; part++)
            store_vector(lengths + at + part * VECTOR_WORDS, bits[part] + low);
    }
    return is_sure(doubts);
}
