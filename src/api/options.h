/* Options as typed values. parse_options() reads and checks a job's texts once, and everything after it uses
 * struct options. The options themselves are listed in options.def. */
#pragma once

#include "engine/pass.h"

/* Sets of commands. */
enum {
    EVAL = 1 << 0,
    CONVERT = 1 << 1,
    GEN = 1 << 2,
    EXPLAIN = 1 << 3,
    TABLE = 1 << 4,
    VALIDATE = 1 << 5,
    CHECK = 1 << 6,
    STRESS = 1 << 7,
    LIST = 1 << 8,
    STATS = 1 << 9,
    PLAY = 1 << 10,
};

/* The type of each kind of option. */
typedef bool flag_value;
typedef uint64_t count_value;
typedef uint64_t share_value; /* in parts of SHARE_WHOLE */
typedef double seconds_value;
typedef struct range range_value;
typedef unsigned choice_value;  /* a place in the list that the row's `choice` gives */
typedef const char *text_value; /* a name, a template or a list of columns, which its user interprets */
typedef char *escaped_value;    /* a copy, with \t, \n and \\ turned into what they stand for */
typedef const char *path_value; /* never empty */
typedef enum field fields_value[MOST_COLUMNS + 1];
typedef const struct catalogue_entry *problem_value;
typedef const struct format *format_value;
typedef const struct integer_type *dtype_value;
typedef uint64_t shares_value[2]; /* one for each player */
typedef struct shard shard_value;
typedef struct {
    uint64_t number;
    bool is_random; /* the number was drawn for this run */
} seed_value;
typedef struct {
    uint64_t *items;
    size_t count;
} counts_value;
typedef struct texts {
    char **items;
    size_t count;
} texts_value; /* one for each time that the option was given */

enum { PICK_FIRST, PICK_RANDOM };
enum { TAKE_MAJOR, HEAP_MAJOR };

enum option_id {
#define ROW(id, ...) OPTION_##id,
#include "api/options.def"
#undef ROW
    OPTION_END,
};

enum option_origin { ABSENT, IMPLIED_BY_PROBLEM, TYPED };

/* The member of an absent option holds its row's `fallback`, or zero. */
struct options {
    uint8_t origins[OPTION_END];
#define ROW(id, member, kind, ...) kind##_value member;
#include "api/options.def"
#undef ROW
};

struct option_row {
    nimsum_option shown;
    unsigned commands;
    unsigned ignored_by;  /* these accept it unlisted, so that one description of a problem serves them all */
    struct range allowed; /* for a count; zeros allow any */
    const char *fallback; /* the text of its default, or null */
    const enum option_id *excludes; /* the options that may not be typed beside it, or null */
};

extern const struct option_row option_rows[OPTION_END];

/* A list of options, which ends with OPTION_END. */
#define OPTIONS(...) ((const enum option_id[]){__VA_ARGS__, OPTION_END})

static inline const char *option_name(enum option_id option) {
    return option_rows[option].shown.name;
}

enum option_id option_named(const char *name); /* OPTION_END if there is none */
unsigned command_bit(const char *name);        /* 0 if there is none */
const char *command_name(unsigned bit);

/* The options point into `given`, which has the texts of each. Free the options even if this fails. */
bool parse_options(struct options *options, const struct texts given[OPTION_END], unsigned command,
                   struct error *error);
void free_options(struct options *options);

/* The text that a known problem stands for: "" for a flag, and null if it says nothing of the option. */
const char *implied_text(const struct catalogue_entry *problem, enum option_id option);

static inline bool has_option(const struct options *options, enum option_id option) {
    return options->origins[option] != ABSENT;
}

static inline bool was_typed(const struct options *options, enum option_id option) {
    return options->origins[option] == TYPED;
}

/* The first of the listed options that is not absent, or OPTION_END. */
enum option_id first_present(const struct options *options, const enum option_id *list);

/* "OPTION takes WANTED, not 'TEXT'", and "FIRST and SECOND do not go together". Both return false. */
bool fail_value(enum option_id option, const char *wanted, const char *text, struct error *error);
bool fail_together(enum option_id first, enum option_id second, struct error *error);
