/* The mistakes that solutions are known to make, as models that can be replayed on any case.
 * A suite looks for cases on which each goes wrong; stress looks for the one that fits a solution's output.
 */
#pragma once

#include "judge/test.h"

#define CAUSE_32_BITS "heaps read into 32 bits"

/* A mistaken solution, on its way through a test. */
struct replay {
    const struct game *game;
    unsigned variant;
    uint64_t carried;  /* from the case before */
    uint64_t *scratch; /* has room for the case */
};

struct mistake {
    const char *cause; /* as stress words it; null if it only guides the suite */
    const char *game;  /* null for any */
    unsigned variants;
    /* Turns the right verdict into the mistaken one, and the position into what the solution has read. */
    void (*distort)(struct replay *replay, struct span *position, struct verdict *verdict);
    /* May be null. Whether a shrunk failure points to the mistake, though no variant fits it exactly. */
    bool (*is_hinted_by)(const struct test *test);
};

/* Those that can be made in the game, the most specific first; null past the last. */
const struct mistake *mistake_at(const struct game *game, size_t index);

uint64_t largest_heap(const struct test *test);
