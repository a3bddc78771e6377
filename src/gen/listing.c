#include "gen/listing.h"

#define TOO_MANY ((uint128)1 << 63)

static uint128 choices(const struct shape *shape, size_t index) {
    struct range sizes = heap_sizes(shape, index);
    return (uint128)sizes.high - sizes.low + 1;
}

static bool has_one_size(const struct shape *shape) {
    return shape->sizes.low == shape->sizes.high;
}

static uint128 count_of_length(const struct shape *shape, uint64_t length) {
    uint128 count = 1;
    for (size_t index = 0; index < length && count <= TOO_MANY; index++) count *= choices(shape, index);
    return count;
}

bool listing_count(const struct shape *shape, uint64_t *count) {
    uint128 total = has_one_size(shape) ? shape->lengths.high - shape->lengths.low + 1 : 0;
    for (uint64_t length = shape->lengths.low;
         !has_one_size(shape) && length <= shape->lengths.high && total <= TOO_MANY; length++)
        total += count_of_length(shape, length);
    *count = (uint64_t)total;
    return total <= TOO_MANY;
}

size_t listing_seek(const struct shape *shape, uint64_t index, uint64_t *heaps) {
    size_t length = shape->lengths.low + (has_one_size(shape) ? index : 0);
    for (; !has_one_size(shape) && index >= count_of_length(shape, length); length++)
        index -= (uint64_t)count_of_length(shape, length);
    for (size_t place = length; place-- > 0;) {
        heaps[place] = heap_sizes(shape, place).low + (uint64_t)(index % choices(shape, place));
        index = (uint64_t)(index / choices(shape, place));
    }
    return length;
}

size_t listing_step(const struct shape *shape, uint64_t *heaps, size_t length) {
    for (size_t place = length; place-- > 0;) {
        struct range sizes = heap_sizes(shape, place);
        bool carries = heaps[place] == sizes.high;
        heaps[place] = carries ? sizes.low : heaps[place] + 1;
        if (!carries) return length;
    }
    if (length < shape->lengths.high) heaps[length++] = shape->sizes.low;
    return length;
}
