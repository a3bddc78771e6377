/* Draws a position that has a given verdict, as evenly as the limits allow. */
#pragma once

#include "game/game.h"
#include "gen/random.h"

enum {
    /* Four more copies of a heap change no verdict, so from here on only a length modulo 4 matters. */
    LONG_LENGTH = 64,
    LENGTH_CLASSES = LONG_LENGTH + 4,
    MOST_SEARCH_STEPS = 1 << 24, /* of the last search for a loss */
    TRIES_BEFORE_CLASSES = 8,    /* for a win, since most positions are wins */
};

struct verdicts {
    const struct game *game;
    struct shape shape;
    /* A loss and a win for each length_class(), where the limits hold one. */
    struct example {
        bool exists;
        struct buffer heaps;
    } examples[2][LENGTH_CLASSES];
    uint64_t fitting_from;        /* the length from which on both examples surely exist */
    size_t solved_heap;           /* which heap is set to make a loss, where there are two or more */
    const struct draw_rule *rule; /* if not null, the game draws for itself, and there are no examples */
    bool can_solve;               /* the game can set one heap so that the position is lost */
    bool may_hide_losses;         /* no loss was found, but the search gave up */
    struct buffer sample;         /* of the heaps, if the game has classes */
    struct classes *by_classes;   /* null unless classes.c serves the game */
};

/* Close the verdicts even if this fails. */
bool verdicts_open(struct verdicts *verdicts, const struct game *game, const struct shape *shape,
                   struct error *error);
void verdicts_close(struct verdicts *verdicts);

/* Makes a game's refusal of a position a fault of the options. Returns false. */
bool blame_limits(struct error *error);

bool verdict_is_possible(const struct verdicts *verdicts, bool is_win);

/* The verdict must fit the length. Each trial is draw_heaps(), and for a loss then try_making_loss(), which
 * needs a heap. A loss that is built from classes has no trials. */
void draw_with_verdict(const struct verdicts *verdicts, bool is_win, struct random *random, uint64_t *heaps,
                       size_t length);
bool try_making_loss(const struct verdicts *verdicts, struct random *random, uint64_t *heaps, size_t length);

/* The heaps must be within the shape, for which verdicts_open() has prepared the game. */
bool has_verdict(const struct verdicts *verdicts, bool is_win, const uint64_t *heaps, size_t length);

static inline size_t length_class(uint64_t length) {
    return length < LONG_LENGTH ? length : LONG_LENGTH + length % 4;
}

static inline bool verdict_fits_length(const struct verdicts *verdicts, bool is_win, uint64_t length) {
    if (verdicts->rule) return verdicts->rule->allows(verdicts->game, is_win, length, verdicts->shape.sizes);
    return verdicts->examples[is_win][length_class(length)].exists;
}

/* Whether the game's values come from a table or a file, and its losses from no formula. */
static inline bool game_has_classes(const struct game *game) {
    return game->type->heap_rule && game->type->heap_rule->sample;
}

/* From examples.c: fills in `examples` and `may_hide_losses`. */
bool find_examples(struct verdicts *verdicts, struct error *error);

/* From classes.c. Opening sets `by_classes`, if the classes can be listed. Any number of threads may draw at
 * once, and a draw returns false if it found no such position. */
bool classes_open(struct verdicts *verdicts, struct error *error);
void classes_close(struct classes *classes);
bool classes_draw(const struct verdicts *verdicts, bool is_win, struct random *random, uint64_t *heaps,
                  size_t length);
