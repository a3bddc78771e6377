#include "data/field.h"

static const char *const grade_names[] = {"best", "blunder", "lost", "illegal", NULL};

#define FIELD_ROW(id, name, type, needs, words) {#name, type, needs, words},
const struct field_row field_rows[FIELD_NONE] = {EACH_FIELD(FIELD_ROW)};

enum field field_named(const char *name, size_t size) {
    enum field field = FIELD_VERDICT;
    while (field < FIELD_NONE &&
           (strlen(field_name(field)) != size || memcmp(field_name(field), name, size) != 0))
        field++;
    return field;
}

unsigned needs_of(unsigned fields) {
    unsigned needs = 0;
    for (; fields; fields &= fields - 1) needs |= field_rows[lowest_bit(fields)].needs;
    return needs;
}
