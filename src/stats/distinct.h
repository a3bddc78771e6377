/* Counts distinct positions by their hashes, from any number of threads.
 *
 * One large hash table would miss the cache for every key, and stand half empty. So the keys are only
 * appended to one of many buckets, and a bucket that has grown by enough drops its repeats with a table that
 * fits the cache. A bucket with too many distinct keys keeps only the keys that have one more bit clear, and
 * counts each of them double (Wegman's adaptive sampling). The counts depend on the set of keys alone, not on
 * their order. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/buffer.h"
#include "base/key_table.h"

enum {
    BUCKETS = 256,
    MOST_BUCKET_KEYS = 419428, /* so that 107 million keys are counted exactly, in 1 GiB */
    MOST_SLABS = 129,          /* which hold that much */
    MOST_ADDED_KEYS = 1 << 15, /* at once; more keys make each lock serve more of them */
};

/* A key and its bucket are two independent hashes, 72 bits together. A key's lowest bit is the caller's. */
struct position_keys {
    size_t count;
    uint64_t hashes[MOST_ADDED_KEYS];
    uint8_t buckets[MOST_ADDED_KEYS];
};

struct distinct {
    size_t most_keys;   /* a bucket starts to sample at this many */
    atomic_size_t next; /* the bucket that is to be settled next */
    /* Settling finds these two. */
    _Atomic uint64_t counts[2]; /* of the distinct keys, by their lowest bit */
    atomic_bool is_estimate;
    struct bucket {
        pthread_mutex_t lock;
        struct buffer blocks;  /* pointers to the blocks that hold the keys */
        size_t count, checked; /* the keys, and how many of the first are known to differ */
        uint64_t odd;          /* how many of the checked keys have the lowest bit set */
        unsigned halvings;
        struct key_table index; /* of a settled set that is looked up */
    } buckets[BUCKETS];

    /* Blocks are cut from slabs, which are large enough for huge pages. */
    pthread_mutex_t slab_lock;
    struct key_table slabs[MOST_SLABS];
    size_t blocks_cut;
};

void distinct_open(struct distinct *set, size_t most_keys);
void distinct_close(struct distinct *set);

/* `sorted` is room for the hashes, which are sorted by bucket so that each lock is taken once. */
bool distinct_add(struct distinct *set, const struct position_keys *keys, uint64_t *restrict sorted,
                  struct error *error);

/* Drops the last repeats, once every key is added. Threads may share the work. False is for no memory. */
bool distinct_settle(struct distinct *set, bool is_looked_up);

/* How many of the keys a set has, counting each as often as it comes. The set is settled to be looked up. */
uint64_t distinct_count_shared(const struct distinct *set, const struct position_keys *keys);
