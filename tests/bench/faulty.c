/* A contender whose long XOR is right, and whose fixed one leaves the last position of a batch out. */
#include "contender.h"

static uint64_t xor_long(const void *heaps, unsigned width, size_t length) {
    uint64_t sum = 0;
    FOR_HEAP_TYPE(width, for (size_t index = 0; index < length; index++) sum ^= ((const heap *)heaps)[index]);
    return sum;
}

static void xor_fixed(const void *heaps, unsigned width, size_t count, void *sums) {
    FOR_HEAP_TYPE(width, {
        for (size_t index = 0; index + 1 < count; index++)
            ((heap *)sums)[index] =
                (heap)xor_long((const heap *)heaps + index * FIXED_LENGTH, width, FIXED_LENGTH);
    });
}

static const struct contender faulty = {.name = "faulty", .xor_long = xor_long, .xor_fixed = xor_fixed};
ADD_CONTENDER(faulty);
