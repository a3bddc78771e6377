/* Numbers as options spell them: 1000, 1e9, 2.5e6, 3..16, 0.25. All of it is exact. */
#pragma once

#include "base/common.h"

struct range {
    uint64_t low, high; /* both included */
};

/* A share of a whole, from 0 to 1, in parts of SHARE_WHOLE. */
#define SHARE_WHOLE UINT64_C(1000000000000000000)

bool parse_count(const char *text, size_t size, uint64_t *count);
bool parse_range(const char *text, size_t size, struct range *range);
bool parse_share(const char *text, size_t size, uint64_t *share);

/* Steps through a comma-separated list: returns the next item, or null after the last. */
static inline const char *next_item(const char **list, size_t *size) {
    const char *item = *list;
    if (!item) return NULL;
    *size = strcspn(item, ",");
    *list = item[*size] ? item + *size + 1 : NULL;
    return item;
}

static inline bool range_holds(struct range range, uint64_t value) {
    return range.low <= value && value <= range.high;
}

static inline uint64_t range_clamp(struct range range, uint64_t value) {
    return larger(range.low, smaller(value, range.high));
}
