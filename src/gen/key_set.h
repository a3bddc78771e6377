/* A set of keys that are hashes already, for when their number is known and may be huge. Such a set misses
 * the cache and the TLB for each key, and the less often the smaller it is. So a key's highest bits choose a
 * cache line, which keeps only the other 48, and one comparison searches the whole line. */
#pragma once

#include "base/key_table.h"

enum { LINE_KEYS = 10, BYTES_PER_KEY = 11 /* with the overflow, rounded up */ };

struct key_line {
    uint32_t lows[LINE_KEYS];    /* bits 0 to 31 of each key */
    uint16_t middles[LINE_KEYS]; /* bits 32 to 47 */
    uint32_t count;
};

struct key_set {
    struct key_line *lines;
    size_t line_count; /* at least 2^16, so keys of one line that differ do so in the bits that it keeps */
    struct key_table overflow; /* for the few keys whose line is full */
    struct key_table memory;   /* that the lines lie in */
};

/* For up to `most` keys, none of them 0. Returns false if memory ran out; close it even so. */
bool key_set_open(struct key_set *set, uint64_t most);
void key_set_close(struct key_set *set);

static inline struct key_line *line_of(const struct key_set *set, uint64_t key) {
    return set->lines + (size_t)((uint128)key * set->line_count >> 64);
}

/* It is seldom wrong to say yes, and never to say no. */
static inline bool line_may_hold(const struct key_line *line, uint64_t key) {
    typedef uint32_t four_lows __attribute__((vector_size(16), may_alias));
    typedef uint64_t two_words __attribute__((vector_size(16)));
    const four_lows *lows = (const void *)line;
    uint32_t low = (uint32_t)key;
    two_words matches = (two_words)((lows[0] == low) | (lows[1] == low) | (lows[2] == low));
    return matches[0] | matches[1];
}

static inline bool line_holds(const struct key_line *line, uint64_t key) {
    for (size_t at = 0; at < line->count; at++)
        if (line->lows[at] == (uint32_t)key && line->middles[at] == (uint16_t)(key >> 32)) return true;
    return false;
}

/* Returns whether it is new. */
SPECIALISED bool key_set_add(const struct key_set *set, uint64_t key) {
    struct key_line *line = line_of(set, key);
    if (UNLIKELY(line_may_hold(line, key)) && line_holds(line, key)) return false;
    uint32_t count = line->count;
    if (UNLIKELY(count == LINE_KEYS)) return add_key(&set->overflow, key);
    line->lows[count] = (uint32_t)key;
    line->middles[count] = (uint16_t)(key >> 32);
    line->count = count + 1;
    return true;
}

/* Call this before each key of a list. A line goes to the second-level cache well ahead, since that can wait
 * for more lines at once than the first. Once it is there, it says whether the overflow will be needed. */
SPECIALISED void prefetch_lines(const struct key_set *set, const uint64_t *keys, size_t index, size_t count) {
    enum { FAR = 64, NEAR = 16 };
    if (UNLIKELY(index == 0))
        for (size_t at = 0; at < smaller(FAR, count); at++) __builtin_prefetch(line_of(set, keys[at]), 0, 2);
    if (index + FAR < count) __builtin_prefetch(line_of(set, keys[index + FAR]), 0, 2);
    if (index + NEAR < count && UNLIKELY(line_of(set, keys[index + NEAR])->count == LINE_KEYS))
        __builtin_prefetch(home_slot(&set->overflow, keys[index + NEAR]));
}
