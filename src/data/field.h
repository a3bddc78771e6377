/* What can be printed about a position. */
#pragma once

#include "base/common.h"

enum field {
    FIELD_VERDICT,
    FIELD_WIN,
    FIELD_SUM,
    FIELD_COUNT,
    FIELD_INDEX,
    FIELD_HEAPS,
    FIELD_HEAP, /* the move fields start here */
    FIELD_TAKE,
    FIELD_BEFORE,
    FIELD_AFTER,
    FIELD_NEXT, /* and end here */
    FIELD_GRADE,
    FIELD_POLICY,
    FIELD_LEGAL,
    FIELD_GAME, /* these two are only for play */
    FIELD_PLY,
    FIELD_NONE,
};

/* Sets of fields. */
enum {
    ALL_FIELDS = (1 << FIELD_NONE) - 1,
    MOVE_FIELDS = (2 << FIELD_NEXT) - (1 << FIELD_HEAP),
    POSITION_FIELDS = 1 << FIELD_HEAPS | 1 << FIELD_NEXT,
    MASK_FIELDS = 1 << FIELD_POLICY | 1 << FIELD_LEGAL,
    PLAY_FIELDS = 1 << FIELD_GAME | 1 << FIELD_PLY,
    LIST_FIELDS = POSITION_FIELDS | MASK_FIELDS,
    /* Which one pass over Nim's heaps can give, or which need nothing. */
    SOLVED_FIELDS = (1 << FIELD_NEXT) - 1 - (1 << FIELD_HEAPS),
    /* Which a fold cannot give. */
    FIELDS_FROM_HEAPS = MOVE_FIELDS | LIST_FIELDS | 1 << FIELD_COUNT | 1 << FIELD_GRADE,
};

static inline bool is_among(enum field field, unsigned set) {
    return set >> field & 1;
}

const char *field_name(enum field field);
enum field field_named(const char *name, size_t size); /* FIELD_NONE if there is none */

/* What a given move is worth. These numbers are what arrays hold. */
enum grade { GRADE_BEST, GRADE_BLUNDER, GRADE_LOST, GRADE_ILLEGAL, GRADE_COUNT };
const char *grade_name(enum grade grade);
