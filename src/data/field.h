/* What can be printed about a position. */
#pragma once

#include "base/error.h"

/* Positions are answered so many at a time, which keeps the answers in the cache until they are written. */
enum { MOST_OUTCOMES = 1024 };

enum field_type {
    TYPE_VERDICT, /* the user's text for a win or for a loss */
    TYPE_FLAG,    /* 1 or 0 */
    TYPE_NUMBER,
    TYPE_SIGNED, /* a number that is -1 where there is none */
    TYPE_WORD,   /* one of a few words in text, and the word's number in an array */
    TYPE_LIST,   /* heaps */
    TYPE_MASK,   /* a flag for each action */
};

/* What must be known before a field can be filled in. */
enum {
    NEEDS_WIN = 1 << 0,
    NEEDS_SUM = 1 << 1,
    NEEDS_COUNT = 1 << 2,     /* of the winning moves */
    NEEDS_MOVE = 1 << 3,      /* the heap and the take of the move that is shown */
    NEEDS_SIZES = 1 << 4,     /* that heap before and after the move */
    NEEDS_GRADE = 1 << 5,     /* of a move that the user gives */
    NEEDS_HEAPS = 1 << 6,     /* the whole position, as a plain row */
    NEEDS_WIDE_SUMS = 1 << 7, /* beside those rows, their sums in 64 bits */
    ANSWERED_NEEDS = (1 << 8) - 1,

    /* These are checked before a run starts. */
    NEEDS_TAKES = 1 << 8, /* a game whose move is a heap and a take */
    NEEDS_MAX_TAKE = 1 << 9,
    NEEDS_PLAY = 1 << 10,

    NEEDS_OUTCOMES = NEEDS_WIN | NEEDS_HEAPS | NEEDS_WIDE_SUMS,
    NEEDS_ACTIONS = NEEDS_TAKES | NEEDS_MAX_TAKE,
    NEEDS_GIVEN = NEEDS_TAKES | NEEDS_GRADE,
};

/* Every field: DO(ID, name, type, needs, words). A new field is a row here, and a function fill_NAME() in
 * report/columns.c. The fields of play come last. */
#define EACH_FIELD(DO)                                                      \
    DO(VERDICT, verdict, TYPE_VERDICT, NEEDS_WIN, NULL)                     \
    DO(WIN, win, TYPE_FLAG, NEEDS_WIN, NULL)                                \
    DO(SUM, sum, TYPE_NUMBER, NEEDS_SUM, NULL)                              \
    DO(COUNT, count, TYPE_NUMBER, NEEDS_COUNT, NULL)                        \
    DO(INDEX, index, TYPE_NUMBER, 0, NULL)                                  \
    DO(HEAPS, heaps, TYPE_LIST, NEEDS_HEAPS, NULL)                          \
    DO(HEAP, heap, TYPE_NUMBER, NEEDS_MOVE, NULL)                           \
    DO(TAKE, take, TYPE_NUMBER, NEEDS_MOVE, NULL)                           \
    DO(BEFORE, before, TYPE_NUMBER, NEEDS_MOVE | NEEDS_SIZES, NULL)         \
    DO(AFTER, after, TYPE_NUMBER, NEEDS_MOVE | NEEDS_SIZES, NULL)           \
    DO(NEXT, next, TYPE_LIST, NEEDS_MOVE | NEEDS_SIZES | NEEDS_HEAPS, NULL) \
    DO(GRADE, grade, TYPE_WORD, NEEDS_GIVEN, grade_names)                   \
    DO(POLICY, policy, TYPE_MASK, NEEDS_ACTIONS | NEEDS_OUTCOMES, NULL)     \
    DO(LEGAL, legal, TYPE_MASK, NEEDS_ACTIONS | NEEDS_HEAPS, NULL)          \
    DO(ACTION, action, TYPE_SIGNED, NEEDS_ACTIONS | NEEDS_MOVE, NULL)       \
    DO(OVER, over, TYPE_FLAG, NEEDS_HEAPS, NULL)                            \
    DO(PLAYED, played, TYPE_LIST, NEEDS_GIVEN | NEEDS_HEAPS, NULL)          \
    DO(ENDED, ended, TYPE_FLAG, NEEDS_GIVEN | NEEDS_HEAPS, NULL)            \
    DO(GAME, game, TYPE_NUMBER, NEEDS_PLAY, NULL)                           \
    DO(PLY, ply, TYPE_NUMBER, NEEDS_PLAY, NULL)

#define FIELD_CONSTANT(id, ...) FIELD_##id,
enum field { EACH_FIELD(FIELD_CONSTANT) FIELD_NONE };

struct field_row {
    const char *name;
    enum field_type type;
    unsigned needs;
    const char *const *words; /* the values of a TYPE_WORD, up to a null; each has at most 7 letters */
};
extern const struct field_row field_rows[FIELD_NONE];

/* These build the sets of fields below, in which each field has a bit. */
// NOLINTBEGIN(bugprone-macro-parentheses): each macro is one term of an OR.
#define IF_FLAG(id, name, type, ...) | (type == TYPE_FLAG) << FIELD_##id
#define IF_SIGNED(id, name, type, ...) | (type == TYPE_SIGNED) << FIELD_##id
#define IF_WORD(id, name, type, ...) | (type == TYPE_WORD) << FIELD_##id
#define IF_LIST(id, name, type, ...) | (type == TYPE_LIST) << FIELD_##id
#define IF_MASK(id, name, type, ...) | (type == TYPE_MASK) << FIELD_##id
#define IF_MOVE(id, name, type, needs, words) | (((needs)&NEEDS_MOVE) != 0) << FIELD_##id
// NOLINTEND(bugprone-macro-parentheses)
enum {
    ALL_FIELDS = (1 << FIELD_NONE) - 1,
    FLAG_FIELDS = 0 EACH_FIELD(IF_FLAG),
    SIGNED_FIELDS = 0 EACH_FIELD(IF_SIGNED),
    WORD_FIELDS = 0 EACH_FIELD(IF_WORD),
    POSITION_FIELDS = 0 EACH_FIELD(IF_LIST),
    MASK_FIELDS = 0 EACH_FIELD(IF_MASK),
    LIST_FIELDS = POSITION_FIELDS | MASK_FIELDS,
    /* These show a winning move: they are absent where there is none, and repeat with all moves. */
    MOVE_FIELDS = 0 EACH_FIELD(IF_MOVE),
};

static inline bool is_among(enum field field, unsigned set) {
    return set >> field & 1;
}

static inline const char *field_name(enum field field) {
    return field_rows[field].name;
}

enum field field_named(const char *name, size_t size); /* FIELD_NONE if there is none */

/* A list of fields ends with FIELD_NONE. */
enum { MOST_COLUMNS = 32 };
#define FIELDS(...) ((const enum field[]){__VA_ARGS__, FIELD_NONE})

/* All that a set of fields needs. */
unsigned needs_of(unsigned fields);

/* What a given move is worth. These numbers are what arrays hold. */
enum grade { GRADE_BEST, GRADE_BLUNDER, GRADE_LOST, GRADE_ILLEGAL, GRADE_COUNT };

static inline const char *grade_name(enum grade grade) {
    return field_rows[FIELD_GRADE].words[grade];
}
