/* Plain C, left to the compiler's vectoriser. Each sum has the heaps' own type, so no lane is widened, and
 * each short loop has a constant count. */
#include "contender.h"

static uint64_t xor_long(const void *heaps, unsigned width, size_t length) {
    FOR_HEAP_TYPE(width, {
        heap sum = 0;
        for (size_t index = 0; index < length; index++) sum ^= ((const heap *)heaps)[index];
        return sum;
    });
}

static void xor_fixed(const void *restrict heaps, unsigned width, size_t count, void *restrict sums) {
    FOR_HEAP_TYPE(width, {
        const heap *position = heaps;
        for (size_t index = 0; index < count; index++, position += FIXED_LENGTH) {
            heap sum = 0;
            for (size_t place = 0; place < FIXED_LENGTH; place++) sum ^= position[place];
            ((heap *)sums)[index] = sum;
        }
    });
}

/* A loop of the position's own length would mispredict its end, so this one masks a loop of the longest. */
static size_t xor_ragged(const void *restrict heaps, unsigned width, const uint8_t *restrict lengths,
                         size_t count, uint64_t *restrict sums) {
    size_t start = 0;
    FOR_HEAP_TYPE(width, {
        heap masks[2 * LONGEST_RAGGED] = {0};
        for (size_t place = 0; place < LONGEST_RAGGED; place++) masks[place] = (heap)UINT64_MAX;
        for (size_t index = 0; index < count; start += lengths[index++]) {
            const heap *position = (const heap *)heaps + start,
                       *mask = masks + LONGEST_RAGGED - lengths[index];
            heap sum = 0;
            /* Unrolled first, it would not be vectorised. */
            _Pragma("GCC unroll 1") for (size_t place = 0; place < LONGEST_RAGGED; place++) sum ^=
                position[place] & mask[place];
            sums[index] = sum;
        }
    });
    return start;
}

static const struct contender vectorised = {
    .name = "auto", .xor_long = xor_long, .xor_fixed = xor_fixed, .xor_ragged = xor_ragged};
ADD_CONTENDER(vectorised);
