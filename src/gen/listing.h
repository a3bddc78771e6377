/* Every position within a shape: fewer heaps first, then in lexicographic order. */
#pragma once

#include "base/buffer.h"
#include "gen/shape.h"

/* False if there are more than 2^63. */
bool listing_count(const struct shape *shape, uint64_t *count);

/* `heaps` must have room for the longest position. Both return the position's length. */
size_t listing_seek(const struct shape *shape, uint64_t index, uint64_t *heaps);
size_t listing_step(const struct shape *shape, uint64_t *heaps, size_t length);
