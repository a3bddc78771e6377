// The C++ standard library's reduction, with a sum of the heaps' own type.
#include <execution>
#include <numeric>

#include "contender.h"

namespace {

// With std::bit_xor, the linker could give one instruction set's copy of std::reduce to all of them.
template <typename Heap> struct Xor {
    Heap operator()(Heap first, Heap second) const {
        return first ^ second;
    }
};

template <typename Heap> Heap xor_of(const void *heaps, size_t start, size_t length) {
    const Heap *first = static_cast<const Heap *>(heaps) + start;
    return std::reduce(first, first + length, Heap{0}, Xor<Heap>{});
}

uint64_t xor_long(const void *heaps, unsigned width, size_t length) {
    FOR_HEAP_TYPE(width, {
        const heap *first = static_cast<const heap *>(heaps);
        return std::reduce(std::execution::unseq, first, first + length, heap{0}, Xor<heap>{});
    });
}

void xor_fixed(const void *__restrict heaps, unsigned width, size_t count, void *__restrict sums) {
    FOR_HEAP_TYPE(width, {
        for (size_t index = 0; index < count; index++)
            static_cast<heap *>(sums)[index] = xor_of<heap>(heaps, index * FIXED_LENGTH, FIXED_LENGTH);
    });
}

size_t xor_ragged(const void *__restrict heaps, unsigned width, const uint8_t *__restrict lengths,
                  size_t count, uint64_t *__restrict sums) {
    size_t start = 0;
    FOR_HEAP_TYPE(width, {
        for (size_t index = 0; index < count; start += lengths[index++])
            sums[index] = xor_of<heap>(heaps, start, lengths[index]);
    });
    return start;
}

const contender standard = {
    .name = "std_reduce", .xor_long = xor_long, .xor_fixed = xor_fixed, .xor_ragged = xor_ragged};
ADD_CONTENDER(standard);

} // namespace
