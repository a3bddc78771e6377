/* What nimsum's kernels are measured against. A contender is one C or C++ file in bench/contenders, which
 * needs only this header and is never linked into the product.
 *
 * The build compiles each file once for each instruction set, and the best form that runs here is timed. So
 * keep all that a file defines static, and wrap it in `#ifdef __AVX512F__` or the like if it needs one set.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FIXED_LENGTH = 6,    /* heaps in each position of the shape `fixed` */
    LONGEST_RAGGED = 16, /* `ragged` has from 1 to this many */
    READABLE_SLACK = 128 /* bytes past its input that a function may read */
};

/* Heaps are unsigned, of `width` bytes (1, 2, 4 or 8), and aligned to that. A null member gets no cases. */
struct contender {
    const char *name;        /* letters, digits and underscores */
    bool (*runs_here)(void); /* for one that needs more of the CPU than the flags that it is built with */

    /* Returns the XOR of one position. */
    uint64_t (*xor_long)(const void *heaps, unsigned width, size_t length);

    /* Write the XOR of each of `count` positions. The first writes them as wide as the heaps, as nimsum does;
     * the second returns the total of the lengths. */
    void (*xor_fixed)(const void *heaps, unsigned width, size_t count, void *sums);
    size_t (*xor_ragged)(const void *heaps, unsigned width, const uint8_t *lengths, size_t count,
                         uint64_t *sums);

    /* Converts decimal numbers, each followed by one blank or line feed, and returns how many there were. */
    size_t (*parse)(const char *text, size_t size, unsigned width, void *numbers);

    /* A ceiling: returns the XOR of the 64-bit words of whole, aligned pages of 4 KiB. */
    uint64_t (*load)(const void *pages, size_t size);
};

/* Runs the statement with `heap` as the type of that width. */
#define FOR_HEAP_TYPE(width, ...)  \
    do {                           \
        if ((width) == 1) {        \
            typedef uint8_t heap;  \
            __VA_ARGS__;           \
        } else if ((width) == 2) { \
            typedef uint16_t heap; \
            __VA_ARGS__;           \
        } else if ((width) == 4) { \
            typedef uint32_t heap; \
            __VA_ARGS__;           \
        } else {                   \
            typedef uint64_t heap; \
            __VA_ARGS__;           \
        }                          \
    } while (0)

struct contender_entry {
    const struct contender *contender;
    const char *tier; /* whose flags it was compiled with */
};

/* The linker gathers the entries. A constructor would not do: it would run on CPUs that lack its tier. */
#define ADD_CONTENDER(variable)                          \
    static const struct contender_entry variable##_entry \
        __attribute__((used, section("contenders"))) = {&(variable), TIER_NAME}
