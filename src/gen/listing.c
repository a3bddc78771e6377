/* Lists every position within a shape: fewer heaps first, then in lexicographic order. */
#include "gen/generator.h"

#define TOO_MANY ((uint128)1 << 63)

static uint128 choices(const struct shape *shape, size_t index) {
    struct range sizes = heap_sizes(shape, index);
    return (uint128)sizes.high - sizes.low + 1;
}

static uint128 count_of_length(const struct shape *shape, uint64_t length) {
    uint128 count = 1;
    if (shape->sizes.low == shape->sizes.high) return 1; /* however long the position */
    for (size_t index = 0; index < length && count <= TOO_MANY; index++) count *= choices(shape, index);
    return count;
}

bool listing_count(const struct shape *shape, uint64_t *count) {
    uint128 total = 0;
    for (uint64_t length = shape->lengths.low; length <= shape->lengths.high && total <= TOO_MANY; length++)
        total += count_of_length(shape, length);
    *count = (uint64_t)total;
    return total <= TOO_MANY;
}

/* `heaps` must have room for the longest position. This and the next return the position's length. */
static size_t listing_seek(const struct shape *shape, uint64_t index, uint64_t *heaps) {
    size_t length = shape->lengths.low;
    for (; index >= count_of_length(shape, length); length++)
        index -= (uint64_t)count_of_length(shape, length);
    for (size_t place = length; place-- > 0;) {
        heaps[place] = heap_sizes(shape, place).low + (uint64_t)(index % choices(shape, place));
        index = (uint64_t)(index / choices(shape, place));
    }
    return length;
}

static size_t listing_step(const struct shape *shape, uint64_t *heaps, size_t length) {
    for (size_t place = length; place-- > 0;) {
        struct range sizes = heap_sizes(shape, place);
        bool carries = heaps[place] == sizes.high;
        heaps[place] = carries ? sizes.low : heaps[place] + 1;
        if (!carries) return length;
    }
    if (length < shape->lengths.high) heaps[length++] = shape->sizes.low;
    return length;
}

bool list_positions(const struct generator *generator, struct position_range range, struct buffer *buffer,
                    uint32_t *starts, struct error *error) {
    const struct shape *shape = &generator->options.shape;
    if (!buffer_resize(buffer, (range.count + 1) * shape->lengths.high * sizeof(uint64_t), error))
        return false;
    uint64_t *first = ITEMS(uint64_t, *buffer), *heaps = first;
    size_t length = range.count ? listing_seek(shape, range.first, heaps) : 0;
    for (size_t index = 0; index < range.count; index++) {
        heaps = memcpy(heaps + length, heaps, length * sizeof *heaps);
        starts[index + 1] = (uint32_t)(heaps - first);
        length = listing_step(shape, heaps, length);
    }
    buffer_commit(buffer, (const uint8_t *)heaps);
    return true;
}
