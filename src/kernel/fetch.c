/* Reading a caller's arrays, in loops that every tier compiles to vectors of its own width. */
#include "kernel/tier.h"

enum {
    AHEAD_BYTES = 4096,
    STEP_NUMBERS = 128,
    MOST_STREAMS = 8, /* columns that are read side by side; more would crowd each other out of the cache */
};

/* The OR vectorises well only in the numbers' own type, so there is one for each. */
SPECIALISED uint64_t narrow_step(const uint8_t *restrict numbers, unsigned from, size_t count,
                                 uint8_t *restrict target, unsigned to) {
    uint16_t seen_16 = 0;
    uint32_t seen_32 = 0;
    uint64_t seen_64 = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t number = load_number(numbers, from, index);
        store_number(target, to, index, number);
        seen_16 |= (uint16_t)number;
        seen_32 |= (uint32_t)number;
        seen_64 |= number;
    }
    return from == 2 ? seen_16 : from == 4 ? seen_32 : seen_64;
}

SPECIALISED uint64_t narrow_between(struct span numbers, unsigned from, uint8_t *target, unsigned to) {
    uint64_t seen = 0;
    for (size_t done = 0; to < from && done < numbers.length; done += STEP_NUMBERS) {
        prefetch_ahead(numbers.heaps + done * from, STEP_NUMBERS * from, AHEAD_BYTES);
        size_t count = smaller(STEP_NUMBERS, numbers.length - done);
        seen |= narrow_step(numbers.heaps + done * from, from, count, target + done * to, to);
    }
    return seen;
}

SPECIALISED uint64_t narrow_to(struct span numbers, uint8_t *target, unsigned to) {
    FOR_WIDTH(numbers.width, return narrow_between(numbers, WIDTH, target, to));
}

uint64_t OWN(narrow)(struct span numbers, unsigned width, uint8_t *target) {
    FOR_WIDTH(width, return narrow_to(numbers, target, WIDTH));
}

void OWN(widen)(struct span numbers, void *restrict target) {
    FOR_WIDTH(numbers.width, for (size_t index = 0; index < numbers.length; index++)
                                 store_number(target, 8, index, load_number(numbers.heaps, WIDTH, index)));
}

/* Adds the whole lines of some columns to the sums, or starts the sums. Returns the OR of what it read. XOR
 * and OR treat every bit alike, so one loop serves all widths. */
SPECIALISED vector xor_lines(const struct span *columns, size_t count, size_t size, bool is_first,
                             uint8_t *sums) {
    typedef uint64_t lanes __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
    enum { LINE_VECTORS = CACHE_LINE / VECTOR_BYTES };
    lanes seen = {0};
    for (size_t at = 0; at < size; at += CACHE_LINE) {
        lanes totals[LINE_VECTORS], *stored = (lanes *)(sums + at);
        for (size_t part = 0; part < LINE_VECTORS; part++)
            totals[part] = is_first ? (lanes){0} : stored[part];
        for (size_t column = 0; column < count; column++) {
            const lanes *line = (const lanes *)(columns[column].heaps + at);
            __builtin_prefetch((const uint8_t *)line + AHEAD_BYTES / 4, 0, 2);
            for (size_t part = 0; part < LINE_VECTORS; part++) {
                totals[part] ^= line[part];
                seen |= line[part];
            }
        }
        for (size_t part = 0; part < LINE_VECTORS; part++) stored[part] = totals[part];
    }
    return seen;
}

uint64_t OWN(xor_columns)(const struct span *columns, size_t count, uint8_t *sums) {
    unsigned width = columns->width;
    size_t size = columns->length * width / CACHE_LINE * CACHE_LINE;
    vector lanes = xor_lines(columns, smaller(count, MOST_STREAMS), size, true, sums);
    for (size_t done = MOST_STREAMS; done < count; done += MOST_STREAMS)
        lanes |= xor_lines(columns + done, smaller(count - done, MOST_STREAMS), size, false, sums);
    uint64_t seen = or_of_lanes(lanes, width);
    for (size_t row = size / width; row < columns->length; row++) {
        uint64_t sum = 0;
        for (size_t column = 0; column < count; column++) {
            sum ^= span_heap(columns[column], row);
            seen |= span_heap(columns[column], row);
        }
        store_number(sums, width, row, sum);
    }
    return seen;
}
