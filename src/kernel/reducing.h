/* The operations that reduce heaps to sums and verdicts, and that read packed files. */
#pragma once

#include "base/batch.h"

/* The XOR of the heaps at even and at odd places, counted from 0. */
struct xor_pair {
    uint64_t even, odd;
};

/* Which heaps of each position are summed, counted from 0. */
enum places { EVERY_PLACE, EVEN_PLACES, ODD_PLACES };

/* Reduce one long position. */
typedef struct xor_pair xor_span_operation(struct span heaps);
typedef uint64_t or_span_operation(struct span heaps);

/* Writes one sum for each position, of whatever lengths. */
typedef void xor_batch_operation(const struct batch *batch, enum places places, uint64_t *sums);

/* Writes 1 for each sum that is not zero, else 0, and counts the ones. */
typedef size_t mark_wins_operation(struct span sums, uint8_t *wins);

/* Writes each heap, of at most 4 bytes, less as many periods as leave it at `floor` or above. */
typedef void wrap_operation(struct span heaps, uint32_t floor, uint32_t period, uint32_t *wrapped);

/* Writes length + 1 running totals from 0, for lengths of at most 4 bytes; returns the last one unwrapped. */
typedef uint64_t accumulate_operation(struct span lengths, uint32_t *starts);

/* XXH3, 64 bits, no seed. */
typedef uint64_t checksum_operation(const void *bytes, size_t size);

#define EACH_REDUCING_OPERATION(DO) \
    DO(xor_span) DO(or_span) DO(xor_batch) DO(mark_wins) DO(wrap) DO(accumulate) DO(checksum)
