#include "stats/distinct.h"

enum {
    BLOCK_KEYS = 1 << 9,
    SLAB_BLOCKS = 1 << 11,
    FEWEST_CHECKED = 1 << 13, /* keys, below which a bucket's repeats take too little memory to matter */
};

void distinct_open(struct distinct *set, size_t most_keys) {
    *set = (struct distinct){.most_keys = most_keys};
    pthread_mutex_init(&set->slab_lock, NULL);
    for (size_t index = 0; index < BUCKETS; index++) pthread_mutex_init(&set->buckets[index].lock, NULL);
}

void distinct_close(struct distinct *set) {
    for (struct bucket *bucket = set->buckets; bucket < set->buckets + BUCKETS; bucket++) {
        pthread_mutex_destroy(&bucket->lock);
        buffer_free(&bucket->blocks);
        key_table_close(&bucket->index);
    }
    for (size_t index = 0; index < MOST_SLABS; index++) key_table_close(&set->slabs[index]);
    pthread_mutex_destroy(&set->slab_lock);
}

static uint64_t *key_at(const struct bucket *bucket, size_t index) {
    return ITEMS(uint64_t *, bucket->blocks)[index / BLOCK_KEYS] + index % BLOCK_KEYS;
}

/* This and the next three return false if memory ran out. */
static bool add_block(struct distinct *set, struct bucket *bucket) {
    pthread_mutex_lock(&set->slab_lock);
    struct key_table *slab = &set->slabs[set->blocks_cut / SLAB_BLOCKS];
    uint64_t *block = NULL;
    if (slab->slots || key_table_open(slab, (size_t)SLAB_BLOCKS * BLOCK_KEYS))
        block = slab->slots + set->blocks_cut++ % SLAB_BLOCKS * BLOCK_KEYS;
    pthread_mutex_unlock(&set->slab_lock);
    struct error unused;
    return block && buffer_append(&bucket->blocks, (const void *)&block, sizeof block, &unused);
}

/* Keeps each key of the bucket's sample once. The table is sparse, since each collision is mispredicted. */
static bool keep_first_copies(struct bucket *bucket) {
    struct key_table seen;
    if (!key_table_open(&seen, 4 * bucket->count)) return false;
    const struct bucket old = *bucket;
    uint64_t unsampled_bits = low_bits(old.halvings) << 1, odd = 0;
    size_t kept = 0;
    for (size_t index = 0; index < old.count; index++) {
        uint64_t key = *key_at(&old, kept) = *key_at(&old, index);
        bool is_kept = !(key & unsampled_bits) && key_table_add(&seen, key);
        kept += is_kept;
        odd += key & is_kept;
    }
    bucket->count = bucket->checked = kept;
    bucket->odd = odd;
    key_table_close(&seen);
    return true;
}

static bool drop_repeats(const struct distinct *set, struct bucket *bucket) {
    while (bucket->count > bucket->checked || bucket->count >= set->most_keys) {
        bucket->halvings += bucket->count == bucket->checked;
        if (!keep_first_copies(bucket)) return false;
    }
    return true;
}

/* A bucket grows by three quarters between checks, so a distinct key takes at most 14 bytes. */
static bool append_keys(struct distinct *set, struct bucket *bucket, const uint64_t *keys, size_t count) {
    for (size_t done = 0, some; done < count; done += some) {
        bool is_full = bucket->count == ITEM_COUNT(uint64_t *, bucket->blocks) * BLOCK_KEYS;
        if (is_full && !add_block(set, bucket)) return false;
        some = smaller(count - done, BLOCK_KEYS - bucket->count % BLOCK_KEYS);
        memcpy(key_at(bucket, bucket->count), keys + done, some * sizeof *keys);
        bucket->count += some;
        size_t next_check = smaller(larger(bucket->checked * 7 / 4, FEWEST_CHECKED), set->most_keys * 5 / 4);
        if (bucket->count >= next_check && !drop_repeats(set, bucket)) return false;
    }
    return true;
}

bool distinct_add(struct distinct *set, const struct position_keys *keys, uint64_t *restrict sorted,
                  struct error *error) {
    size_t starts[BUCKETS + 1] = {0};
    for (size_t index = 0; index < keys->count; index++) starts[keys->buckets[index]]++;
    for (size_t bucket = 1; bucket <= BUCKETS; bucket++) starts[bucket] += starts[bucket - 1];
    for (size_t index = 0; index < keys->count; index++)
        sorted[--starts[keys->buckets[index]]] = keys->hashes[index];

    /* Threads start at different buckets, so as not to queue behind each other. */
    for (size_t step = 0; keys->count && step < BUCKETS; step++) {
        size_t number = (keys->buckets[0] + step) % BUCKETS, count = starts[number + 1] - starts[number];
        if (count == 0) continue;
        pthread_mutex_lock(&set->buckets[number].lock);
        bool is_added = append_keys(set, &set->buckets[number], sorted + starts[number], count);
        pthread_mutex_unlock(&set->buckets[number].lock);
        if (!is_added) return fail_memory(error);
    }
    return true;
}

bool distinct_settle(struct distinct *set, bool is_looked_up) {
    for (size_t number; (number = set->next++) < BUCKETS;) {
        struct bucket *bucket = &set->buckets[number];
        if (!drop_repeats(set, bucket)) return false;
        if (bucket->halvings) set->is_estimate = true;
        uint64_t weight = low_bits(bucket->halvings) + 1;
        set->counts[0] += (bucket->count - bucket->odd) * weight;
        set->counts[1] += bucket->odd * weight;
        if (!is_looked_up) continue;
        if (!key_table_open(&bucket->index, bucket->count + bucket->count / 2 + 1)) return false;
        for (size_t index = 0; index < bucket->count; index++)
            key_table_add(&bucket->index, *key_at(bucket, index));
    }
    return true;
}

/* Each key misses the cache and the TLB. Those misses overlap only if they are close together in the code, so
 * the slots are fetched in bursts, ahead of the keys at hand. */
uint64_t distinct_count_shared(const struct distinct *set, const struct position_keys *keys) {
    enum { BURST = 64 };
    uint64_t shared = 0;
    for (size_t index = 0, next = 0; index < keys->count; index++) {
        for (; index % BURST == 0 && next < smaller(index + BURST + BURST, keys->count); next++)
            __builtin_prefetch(home_slot(&set->buckets[keys->buckets[next]].index, keys->hashes[next]), 0, 2);
        const struct bucket *bucket = &set->buckets[keys->buckets[index]];
        shared += (uint64_t)(*find_slot(&bucket->index, keys->hashes[index]) != 0) << bucket->halvings;
    }
    return shared;
}
