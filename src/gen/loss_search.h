/* The last search for a loss of odd length: on a board, or where Grundy values are too large to index a
 * table. No method is quick for all of those, so it may give up, and then says so. */
#pragma once

#include "gen/odd_loss.h"
#include "gen/shape.h"

enum { MOST_SEARCH_STEPS = 1 << 24 };
enum finding { LOSS_FOUND, NO_LOSS, GAVE_UP };

/* The specimens rise by value, and have the smallest heap of each value in the shape's sizes. */
bool search_for_loss(const struct specimen *specimens, size_t count, const struct shape *shape,
                     uint64_t *heaps, size_t length, enum finding *finding, struct error *error);
