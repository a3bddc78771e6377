#include "base/key_table.h"

#include "base/platform.h"

enum { HUGE_PAGE = 2 << 20 };

bool key_table_open(struct key_table *table, size_t size) {
    size_t bytes = size * sizeof(uint64_t), alignment = bytes < HUGE_PAGE ? sizeof(uint64_t) : HUGE_PAGE;
    uint64_t *memory = calloc(bytes + alignment, 1);
    *table = (struct key_table){0};
    if (!memory) return false;
    *table = (struct key_table){memory + -(uintptr_t)memory % alignment / sizeof *memory, size, memory};
    if (alignment == HUGE_PAGE) advise_pages(PREFER_HUGE_PAGES, table->slots, bytes);
    return true;
}

void key_table_close(struct key_table *table) {
    free(table->memory);
    *table = (struct key_table){0};
}

bool key_table_grow(struct key_table *table, size_t size) {
    struct key_table grown;
    if (!key_table_open(&grown, size)) return false;
    for (size_t slot = 0; slot < table->size; slot++)
        if (table->slots[slot]) key_table_add(&grown, table->slots[slot]);
    key_table_close(table);
    *table = grown;
    return true;
}
