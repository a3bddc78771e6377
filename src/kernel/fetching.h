/* The operations that read a caller's arrays. Such an array comes from memory, not from the cache, so they do
 * all that they can in the one pass that fetches it. Each returns the OR of all the numbers that it read,
 * which shows whether any was negative, or too wide. */
#pragma once

#include "base/batch.h"

/* Copies the low `width` bytes of each number, for a width below the numbers' own. */
typedef uint64_t narrow_operation(struct span numbers, unsigned width, uint8_t *target);

/* The other way, to 64 bits. */
typedef void widen_operation(struct span numbers, void *target);

/* Writes the XOR of each row, for one or more columns of the same length and width, at that width. */
typedef uint64_t xor_columns_operation(const struct span *columns, size_t count, uint8_t *sums);

#define EACH_FETCHING_OPERATION(DO) DO(narrow) DO(widen) DO(xor_columns)
