/* Grundy values that are computed as far as the input needs, or until their period is proved.
 * The table grows under a lock, by doubling; readers use snapshots that never change. */
#pragma once

#include <pthread.h>

#include "game/steps.h"

struct snapshot {
    struct snapshot *older;
    struct period period; /* its length is 0 until it is proved */
    /* If the table sorts its heaps: all of them by value and then by size, and value_count + 1 places among
     * them, which are in the same allocation. */
    uint32_t *sorted_heaps, *value_starts;
    size_t value_count;
    size_t size;
    uint32_t values[];
};

/* The first member of the game's own state. */
struct grundy_table {
    /* Computes the values from `done` up to `size`, and adds the steps that took to `work`. */
    bool (*extend)(const struct game *game, uint32_t *values, size_t done, size_t size, struct error *error);

    /* Values that repeat over as many heaps as the game's longest take repeat for ever. With splits, by the
     * Guy-Smith theorem, they must repeat over a further preperiod and period. */
    bool has_splits;
    bool sorts_heaps;

    struct heap_rule rule;
    uint64_t work;
    pthread_mutex_t lock;
    _Atomic(struct snapshot *) latest;
};

/* The game's heap rule has only `next_move` and any `check_move`. Opening adds the table's steps to those. */
bool grundy_open(struct game *game, struct error *error);
void grundy_close(struct game *game);

static inline const struct snapshot *grundy_snapshot(const struct game *game) {
    return atomic_load_explicit(&((struct grundy_table *)game->own)->latest, memory_order_acquire);
}

static inline uint64_t wrap_heap(uint64_t heap, struct period period) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a heap is past a table only if its period is known.
    return heap < period.preperiod ? heap : period.preperiod + (heap - period.preperiod) % period.length;
}

/* For a heap that has been prepared, or a smaller one. */
static inline uint32_t snapshot_value(const struct snapshot *snapshot, uint64_t heap) {
    return snapshot->values[heap < snapshot->size ? heap : wrap_heap(heap, snapshot->period)];
}
