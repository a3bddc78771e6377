/* The field `next` for many rows at once, where each row is a position and no move changes its length. */
#pragma once

#include "data/results.h"

/* Whether that is so of the moves. Adds the bits of the heaps that they leave to `largest`. */
bool next_keeps_lengths(const struct results *results, uint64_t *largest);

/* Plays the moves of the rows from `first` on in `heaps`, which the batch views: a copy of their extent, with
 * room for one more number. */
void play_next(const struct results *results, size_t first, const struct batch *copy, uint8_t *heaps);
