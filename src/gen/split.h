/* Partitions of all positions into test, val and train. What a seed gives may never change. */
#pragma once

#include "kernel/kernel.h"

/* A hash that ignores the order of the heaps and any zeros gives each position a place from 0 up to
 * SHARE_WHOLE. The sides take the places in this order, so adding val moves nothing into or out of test. */
enum side_id { SIDE_TEST, SIDE_VAL, SIDE_TRAIN, SIDE_COUNT };

struct side {
    const char *name; /* null if there is no split */
    enum side_id id;
    uint64_t shares[SIDE_COUNT]; /* of every side, in parts of SHARE_WHOLE */
    uint64_t seed;               /* which partition it is */
};

static inline uint64_t side_share(const struct side *side) {
    return side->shares[side->id];
}

/* The option that a message should name if the side is too small. */
static inline const char *share_option(const struct side *side) {
    return side->id == SIDE_VAL ? "val-share" : "test-share";
}

/* Writes the hash of each of some plain rows. */
void hash_for_split(const struct kernel *kernel, const struct side *side, const struct batch *batch,
                    uint64_t *hashes);

/* Writes 1 or 0 for each position of some plain rows, and returns how many positions are on the side. With
 * no split, all are. */
size_t mark_side(const struct kernel *kernel, const struct side *side, const struct batch *batch,
                 uint8_t *marks);
