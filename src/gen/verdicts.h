/* Drawing a position that has a given verdict, as evenly as the limits allow. */
#pragma once

#include "gen/class_sampler.h"

/* Four more copies of a heap change no verdict, so from this length on only the remainder by 4 matters. */
enum { LONG_LENGTH = 64, LENGTH_CLASSES = LONG_LENGTH + 4 };

struct verdicts {
    const struct game *game;
    struct shape shape;
    /* For a loss and for a win: one such position of each length, where there is any. A board uses the first.
     */
    struct example {
        bool exists;
        struct buffer heaps;
    } examples[2][LENGTH_CLASSES];
    size_t solved_heap;               /* the one that is set to make a loss, where there are two or more */
    const struct draw_rule *rule;     /* if not null, the game draws for itself, and there are no examples */
    bool can_solve;                   /* for one heap, by game_complete_loss() */
    bool may_hide_losses;             /* none was found, but the search gave up */
    struct class_sampler *by_classes; /* null for sampler 1 */
};

/* Close it even if this fails. */
bool verdicts_open(struct verdicts *verdicts, const struct game *game, const struct shape *shape,
                   struct error *error);
void verdicts_close(struct verdicts *verdicts);

/* Looks again, and harder, at the lengths for which no loss was found. That changes what is drawn, so sampler
 * 1 does it only where it would draw no loss at all. */
bool find_missed_losses(struct verdicts *verdicts, struct error *error);

/* Changes to sampler 2, if it serves the game. Other positions are drawn from then on. */
bool verdicts_use_classes(struct verdicts *verdicts, struct error *error);

static inline bool verdicts_differ_from_sampler_1(const struct verdicts *verdicts) {
    return verdicts->by_classes || (verdicts->can_solve && !verdicts->game->type->complete_loss);
}

/* Whether finding so many positions by trial looks like taking seconds, where sampler 2 would not. */
bool trial_is_slow(const struct verdicts *verdicts, bool is_win, uint64_t count);

bool verdict_is_possible(const struct verdicts *verdicts, bool is_win);

/* The verdict must fit the length. Its first try is draw_heaps(), and for a loss then try_making_loss(); but
 * sampler 2 builds a loss at once. */
void draw_with_verdict(const struct verdicts *verdicts, bool is_win, struct random *random, uint64_t *heaps,
                       size_t length);

/* Most positions are wins, so even sampler 2 first tries for one. This is what it does after those tries. */
enum { TRIES_BEFORE_CLASSES = 8 };
void draw_from_classes(const struct verdicts *verdicts, bool is_win, struct random *random, uint64_t *heaps,
                       size_t length);

bool try_making_loss(const struct verdicts *verdicts, struct random *random, uint64_t *heaps, size_t length);

/* For heaps within the shape, which verdicts_open() has prepared. */
bool has_verdict(const struct verdicts *verdicts, bool is_win, const uint64_t *heaps, size_t length);

static inline size_t length_class(const struct shape *shape, uint64_t length) {
    return shape->board ? 0 : length < LONG_LENGTH ? length : LONG_LENGTH + length % 4;
}

static inline bool verdict_fits_length(const struct verdicts *verdicts, bool is_win, uint64_t length) {
    if (verdicts->rule) return verdicts->rule->allows(verdicts->game, is_win, length, verdicts->shape.sizes);
    return verdicts->examples[is_win][length_class(&verdicts->shape, length)].exists;
}

/* The verdict must be possible. */
static inline uint64_t draw_length_for(const struct verdicts *verdicts, bool is_win, struct random *random) {
    for (;;) {
        uint64_t length = random_in(random, verdicts->shape.lengths);
        if (verdict_fits_length(verdicts, is_win, length)) return length;
    }
}
