#include "gen/key_set.h"

enum { FEWEST_LINES = 1 << 16, MEAN_KEYS = 6 /* of a line, once all are in */ };

/* One key in 77 overflows, give or take little, as they are hashes. There is room for one in 32. */
bool key_set_open(struct key_set *set, uint64_t most) {
    *set = (struct key_set){.line_count = larger(FEWEST_LINES, most / MEAN_KEYS)};
    if (most > SIZE_MAX / 32 || !key_table_open(&set->overflow, most / 32 + 64) ||
        !key_table_open(&set->memory, set->line_count * sizeof *set->lines / sizeof(uint64_t)))
        return false;
    set->lines = (void *)set->memory.slots;
    return true;
}

void key_set_close(struct key_set *set) {
    key_table_close(&set->overflow);
    key_table_close(&set->memory);
}
