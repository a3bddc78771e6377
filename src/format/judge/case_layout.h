/* The layout of one case of judge text, such as "n m / heaps*n" or "n / (x y /)*n", and the walk through a
 * case's numbers that the reader, the writer and the judge tools all share. */
#pragma once

#include "base/batch.h"
#include "format/format.h"

/* The case itself is a group that comes once, so its first and last words are brackets. */
enum { MOST_WORDS = 32 + 2, NO_WORD = MOST_WORDS, WHOLE_CASE = 0 };

/* A case with its own game may need a struct part to itself, which is fifty times the size of its text. Such
 * input is therefore read in small tasks. */
enum { TASK_SIZE_WITH_GAMES = 64 << 10 };

enum word_kind { ONE_NUMBER, NUMBER_LIST, GROUP_START, GROUP_END };

struct word {
    char name[32];
    enum word_kind kind;
    bool is_heaps;  /* the word is "heap" or "heaps", or starts a group that holds one of them */
    size_t counter; /* the earlier word that says how long a list is or how often a group comes, or NO_WORD */
    uint64_t count; /* the same, where there is no counter */
    size_t group;   /* the start of the group that holds this word, or that it ends */
    size_t end;     /* of the group that this word starts */
    unsigned breaks;        /* line breaks before the word */
    bool follows_own_lines; /* the group before the word ends its last line, which is then not ended twice */
    bool is_in_game;
};

struct game_setup;

struct case_layout {
    struct word words[MOST_WORDS];
    size_t count;
    size_t position; /* the group whose heaps are one position each time; usually WHOLE_CASE */
    bool has_groups;
    uint64_t closing_zeros; /* a case that opens with so many zeros is the end of judge-0 */
    unsigned opening_breaks;

    /* These are set only if the game's text holds {NAME} or {LIST}. All such names are known once the word
     * `last_in_game` has been read. check_game() says whether a game can be opened. */
    const char *game;
    size_t last_in_game;
    bool (*check_game)(const struct game_setup *setup, const char *name, struct error *error);
    const struct game_setup *setup;
};

/* The game's text may be null, and must outlive the layout. */
bool layout_parse(struct case_layout *layout, const char *text, const char *game, struct error *error);

/* n and n heaps, or with a width just so many heaps. */
void layout_usual(struct case_layout *layout, uint64_t width, bool is_one_line);

static inline bool layout_has_heaps(const struct case_layout *layout) {
    return layout->words[WHOLE_CASE].is_heaps;
}

/* Whether the word lies in the group, at any depth. */
static inline bool group_holds(const struct case_layout *layout, size_t group, size_t word) {
    return group < word && word <= layout->words[group].end;
}

/* Both return NO_WORD if there is no such word. word_in_scope() sees only what `word` may refer to: the words
 * before it, less those in groups that have ended. */
size_t word_named(const struct case_layout *layout, const char *name, size_t size);
size_t word_in_scope(const struct case_layout *layout, size_t word, const char *name, size_t size);

static inline unsigned breaks_before(const struct word *word, bool is_line_empty) {
    return word->breaks - (word->breaks && word->follows_own_lines && is_line_empty);
}

/* Appends the numbers as uint64_t. */
static inline bool append_numbers(struct buffer *buffer, struct span numbers, struct error *error) {
    if (!buffer_reserve(buffer, numbers.length * sizeof(uint64_t), error)) return false;
    copy_heaps(buffer_end(buffer), sizeof(uint64_t), numbers);
    buffer->size += numbers.length * sizeof(uint64_t);
    return true;
}

/* A number that the game's text holds. */
struct game_number {
    size_t word;
    uint64_t value;
};

/* Replaces the text with the name of the game that has these numbers, as a C string. */
bool layout_name_game(const struct case_layout *layout, const struct buffer *game_numbers,
                      struct buffer *text, struct error *error);

/* A walk visits the start of a group once, and its end after each repeat. Set the first two members. */
struct case_walk {
    const struct case_layout *layout;
    struct buffer *game_numbers; /* collects those of the position at hand; null if nobody needs the game */

    size_t at;        /* the word at hand */
    uint64_t wanted;  /* how many more numbers it has */
    uint64_t numbers; /* of the case so far */
    /* By word: the last value of a single number; for a group's start, the repeats that are left, this one
     * included; for its end, the `numbers` before this repeat. */
    uint64_t latest[MOST_WORDS];
    uint64_t empty_repeats;
};

void walk_begin_case(struct case_walk *walk);

/* Gives the word at hand some of the numbers that it wants. */
bool walk_take(struct case_walk *walk, struct span numbers, struct error *error);

/* Goes on to the next word, once no more are wanted. It fails only on an input that would have it repeat
 * groups of no numbers without end. */
bool walk_on(struct case_walk *walk, struct error *error);

/* Takes the word's numbers from a case that is known to be sound, and goes on. It collects no game. */
void walk_past(struct case_walk *walk, struct span whole_case);

static inline const struct word *walk_word(const struct case_walk *walk) {
    return &walk->layout->words[walk->at];
}

/* A list's length, or a group's repeats. */
static inline uint64_t walk_count(const struct case_walk *walk, const struct word *word) {
    return word->counter == NO_WORD ? word->count : walk->latest[word->counter];
}

static inline bool walk_ends_position(const struct case_walk *walk) {
    return walk->at == walk->layout->words[walk->layout->position].end && layout_has_heaps(walk->layout);
}

static inline bool walk_is_over(const struct case_walk *walk) {
    return walk->at == walk->layout->count;
}
