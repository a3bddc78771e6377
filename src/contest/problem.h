/* A judge's problem: the layout of its input, its game, the texts of its answers, and its limits. */
#pragma once

#include "base/key_table.h"
#include "contest/program.h"
#include "format/judge/case_layout.h"
#include "report/report.h"

/* A problem that the option `problem` knows, as the texts of the options that it stands for. A limit is null
 * where the statement sets none. */
struct catalogue_entry {
    const char *id, *game, *from, *win, *lose;
    const char *count, *heaps, *size, *seconds, *megabytes;
    const char *total_heaps, *width, *description, *bounds;
    bool is_one_line, has_all_moves, is_distinct, has_output_path;
    bool avoids_empty_heaps; /* the statement bounds a heap only from above: 0 is valid, but not promised */
};

/* Null past the last. */
const struct catalogue_entry *catalogue_at(size_t index);

/* What a number of a case counts. A number that counts several things has the last of them in this list. */
enum counted { COUNTS_NOTHING, COUNTS_NUMBERS, COUNTS_POSITIONS, COUNTS_HEAPS };

enum { LONGEST_LIST = 1 << 22 }; /* No list or group is drawn longer, unless it counts heaps. */

/* What the option `limit` says about one word of a case. */
struct bound {
    bool is_stated;
    struct range range;
    size_t low_word, high_word;              /* an earlier word that stands for that end, or NO_WORD */
    bool is_sorted, is_distinct, has_member; /* these hold over a list, or over the repeats of a group */
    uint64_t member;

    /* These follow from all of the bounds together. */
    enum counted counts;
    struct range usual;     /* holds every value with which the word may be drawn */
    struct range promising; /* the same, less the values that would leave a later word with none */
    /* A number whose high end is a heap, such as k in "(heap k /)*n", may simply follow that heap down. Any
     * other such number is drawn first, and then bounds the heaps in turn. */
    bool is_under_heap, follows_heap;
};

struct limits {
    struct range count, heaps, sizes; /* of cases in a file, heaps in a position and stones in a heap */
    uint64_t total_heaps;
};

#define JUDGE_DEFAULTS ((struct limits){{1, 100}, {1, 100}, {1, 1000000000}, UINT64_MAX})

struct problem {
    const struct game *game;   /* where each case has its own game, one of their kind */
    struct program *reference; /* if not null, it gives the answers, and the game only shapes the tests */

    const struct format *format;
    struct case_layout cases;
    bool is_described; /* by the option `case`; otherwise `cases` is the usual layout */
    /* The word that settles a position's length. It is WHOLE_CASE where every position has one length, and
     * NO_WORD where only the position's end does. */
    size_t length_word;

    struct report_options answers;
    bool ignores_case, accepts_any_move, compares_lines, compares_spaces;

    struct limits limits; /* wide open where they are not stated */
    bool states_count, states_heaps, states_sizes;
    struct bound bounds[MOST_WORDS];
    bool is_sorted, is_distinct;

    /* A statement may allow these, though its own tests never have them. Then a suite has none either. */
    bool avoids_empty_heaps, avoids_longest_input;
};

static inline bool has_groups_of_positions(const struct problem *problem) {
    return problem->cases.position != WHOLE_CASE;
}

/* Whether the answers to a case's positions share a line. */
static inline bool joins_positions(const struct problem *problem) {
    return problem->answers.join && !problem->answers.has_all_moves && has_groups_of_positions(problem);
}

/* Whether the problem has one game, and heaps that are free of each other. */
static inline bool is_plain(const struct problem *problem) {
    return layout_has_heaps(&problem->cases) && !problem->cases.game && !problem->is_sorted &&
           !problem->is_distinct;
}

/* Sets the bounds from lists of items such as m=1..9, r=l..1e9, a=sorted, a=distinct and a=with:1, with
 * commas between. The first list may be null. A later range replaces an earlier one. */
bool parse_bounds(struct problem *problem, const char *first, char *const *lists, size_t count,
                  struct error *error);

/* The range of the word at hand. Its low end may be above its high one. */
static inline struct range bound_range(const struct bound *bound, const struct case_walk *walk) {
    return (struct range){bound->low_word == NO_WORD ? bound->range.low : walk->latest[bound->low_word],
                          bound->high_word == NO_WORD ? bound->range.high : walk->latest[bound->high_word]};
}

/* How many heaps, positions or other numbers one repeat of a group has, given a value for each counter. */
uint64_t amount_in_group(const struct case_layout *layout, size_t group, enum counted counted,
                         const uint64_t values[MOST_WORDS]);

/* The limits to make tests within: those stated, else the defaults, narrowed to what the others allow. */
bool settle_limits(const struct problem *problem, struct limits defaults, struct limits *limits,
                   struct error *error);

bool check_is_judge_text(const struct problem *problem, struct error *error);

/* Holds a file to the problem's limits and to the exact layout that gen writes. The first fault is an
 * ERROR_INPUT that names its line and column. */
bool validate_file(const struct problem *problem, const char *path, struct error *error);

/* Holds all the numbers of one case to the same rules, within these limits. */
bool validate_case(const struct problem *problem, const struct limits *limits, struct span numbers,
                   struct error *error);

/* The numbers that have been seen so far. A zeroed set is empty and valid, and freeing leaves it so. */
struct number_set {
    struct key_table table;
    size_t count;
    bool has_zero_key; /* which the table cannot hold */
};

bool set_add(struct number_set *set, uint64_t number, bool *is_new, struct error *error);
void set_free(struct number_set *set);
