/* A hash table of keys that are hashes already, with linear probing. A slot of 0 is free, so no key is 0. */
#pragma once

#include "base/common.h"

struct key_table {
    uint64_t *slots;
    size_t size; /* more slots than there will ever be keys */
    void *memory;
};

/* Opening returns false if memory ran out. Such a table may be closed, as may a zeroed one. */
bool key_table_open(struct key_table *table, size_t size);
void key_table_close(struct key_table *table);
/* Moves the keys to a larger table. If memory ran out, it returns false and changes nothing. */
bool key_table_grow(struct key_table *table, size_t size);

/* The first slot to try for a key, which follows from the key's highest bits. */
static inline uint64_t *home_slot(const struct key_table *table, uint64_t key) {
    return table->slots + (size_t)((uint128)key * table->size >> 64);
}

/* The slot that holds the key, or else the free one where it belongs. */
static inline uint64_t *find_slot(const struct key_table *table, uint64_t key) {
    uint64_t *slot = home_slot(table, key);
    while (*slot && *slot != key)
        if (++slot == table->slots + table->size) slot = table->slots;
    return slot;
}

/* Returns whether the key is new. */
static inline bool key_table_add(const struct key_table *table, uint64_t key) {
    uint64_t *slot = find_slot(table, key), before = *slot;
    *slot = key;
    return before == 0;
}
