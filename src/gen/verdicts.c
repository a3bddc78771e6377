/* Positions are drawn until one has the verdict, which favours none of them. A game that can solve for one
 * heap makes that quick for losses. Where the verdict is too rare to meet, a random walk from an example
 * takes over. Sampler 2 has no need of either. */
#include "gen/verdicts.h"

#include "base/limits.h"
#include "gen/classes.h"

enum { SOLVED_TRIES = 1024, BLIND_HEAPS = 1 << 24, BLIND_TRIES = 1 << 14, WALK_STEPS = 256 };

bool has_verdict(const struct verdicts *verdicts, bool is_win, const uint64_t *heaps, size_t length) {
    struct verdict verdict;
    struct error unused;
    return game_judge(verdicts->game, span_of(heaps, length), &verdict, &unused) && verdict.is_win == is_win;
}

bool verdict_is_possible(const struct verdicts *verdicts, bool is_win) {
    struct range lengths = verdicts->shape.lengths;
    for (uint64_t length = lengths.low; verdicts->rule && length <= smaller(lengths.high, MOST_HELD_HEAPS);
         length++)
        if (verdict_fits_length(verdicts, is_win, length)) return true;
    for (size_t index = 0; index < LENGTH_CLASSES; index++)
        if (verdicts->examples[is_win][index].exists) return true;
    return false;
}

static bool solve(const struct verdicts *verdicts, struct random *random, uint64_t *heaps, size_t length,
                  size_t index) {
    const struct game *game = verdicts->game;
    return game_complete_loss(game, heaps, length, index, heap_sizes(&verdicts->shape, index),
                              random_next(random));
}

bool try_making_loss(const struct verdicts *verdicts, struct random *random, uint64_t *heaps, size_t length) {
    if (!verdicts->can_solve || length == 0) return has_verdict(verdicts, false, heaps, length);
    return solve(verdicts, random, heaps, length, length > 1 ? verdicts->solved_heap : 0);
}

/* Each step changes two heaps, and is taken back unless the verdict holds. */
static void walk_from_example(const struct verdicts *verdicts, bool is_win, struct random *random,
                              uint64_t *heaps, size_t length) {
    const struct shape *shape = &verdicts->shape;
    const struct buffer *example = &verdicts->examples[is_win][length_class(shape, length)].heaps;
    for (size_t index = 0; index < length; index++)
        heaps[index] = ITEMS(uint64_t, *example)[index < ITEM_COUNT(uint64_t, *example) ? index : 0];
    for (size_t step = 0; length && step < WALK_STEPS; step++) {
        size_t first = random_below(random, length), second = random_below(random, length);
        uint64_t old_first = heaps[first], old_second = heaps[second], kind = random_below(random, 4);
        heaps[first] = kind == 0 ? old_second : random_in(random, heap_sizes(shape, first));
        if (kind <= 1) heaps[second] = kind == 0 ? old_first : heaps[first];
        if (kind == 2 && !is_win && verdicts->can_solve) solve(verdicts, random, heaps, length, second);
        if (range_holds(heap_sizes(shape, first), heaps[first]) &&
            range_holds(heap_sizes(shape, second), heaps[second]) &&
            has_verdict(verdicts, is_win, heaps, length))
            continue;
        heaps[second] = old_second;
        heaps[first] = old_first;
    }
}

static size_t most_tries(const struct verdicts *verdicts, size_t length) {
    return verdicts->can_solve ? SOLVED_TRIES : larger(BLIND_TRIES, BLIND_HEAPS / (length + 16));
}

/* Returns how many tries it took, or 0 if none had the verdict. */
static size_t draw_by_trial(const struct verdicts *verdicts, bool is_win, struct random *random,
                            uint64_t *heaps, size_t length, size_t most) {
    for (size_t tries = 1; tries <= most; tries++) {
        draw_heaps(&verdicts->shape, random, heaps, length);
        if (is_win ? has_verdict(verdicts, true, heaps, length)
                   : try_making_loss(verdicts, random, heaps, length))
            return tries;
    }
    return 0;
}

void draw_from_classes(const struct verdicts *verdicts, bool is_win, struct random *random, uint64_t *heaps,
                       size_t length) {
    if (length && !class_sampler_draw(verdicts->by_classes, is_win, random, heaps, length))
        walk_from_example(verdicts, is_win, random, heaps, length);
}

void draw_with_verdict(const struct verdicts *verdicts, bool is_win, struct random *random, uint64_t *heaps,
                       size_t length) {
    if (length == 0) return;
    if (verdicts->rule) {
        verdicts->rule->draw(verdicts->game, is_win, heaps, length, verdicts->shape.sizes,
                             random_next(random));
        return;
    }
    if (verdicts->by_classes) {
        if (!draw_by_trial(verdicts, is_win, random, heaps, length, is_win ? TRIES_BEFORE_CLASSES : 0))
            draw_from_classes(verdicts, is_win, random, heaps, length);
    } else if (!draw_by_trial(verdicts, is_win, random, heaps, length, most_tries(verdicts, length))) {
        walk_from_example(verdicts, is_win, random, heaps, length);
    }
}

bool verdicts_use_classes(struct verdicts *verdicts, struct error *error) {
    verdicts->can_solve = game_can_complete_loss(verdicts->game);
    return find_missed_losses(verdicts, error) &&
           class_sampler_open(&verdicts->by_classes, verdicts->game, &verdicts->shape, error);
}

/* A guess at how many tries a position takes. A shorter position of the length's class stands in for it. */
static uint64_t usual_tries(const struct verdicts *verdicts, bool is_win, uint64_t length) {
    enum { ENOUGH_HITS = 4, BUDGET = 1 << 15 };
    const struct shape *shape = &verdicts->shape;
    struct random random = random_stream(0, length);
    uint64_t heaps[LENGTH_CLASSES];
    size_t stand_in = shape->board ? smaller(length, LONG_LENGTH) : length_class(shape, length), hits = 0,
           tries = 0;
    while (hits < ENOUGH_HITS && tries < BUDGET) {
        size_t taken = draw_by_trial(verdicts, is_win, &random, heaps, stand_in, BUDGET - tries);
        hits += taken > 0;
        tries = taken ? tries + taken : BUDGET;
    }
    return hits ? tries / hits : most_tries(verdicts, length);
}

/* It goes by a few of the shortest lengths, and counts work in heaps, with 16 more for each try. */
bool trial_is_slow(const struct verdicts *verdicts, bool is_win, uint64_t count) {
    enum { LENGTHS = 4, FEW_TRIES = 16, SLOW_WORK = 1 << 27 };
    if (verdicts->by_classes || !game_has_classes(verdicts->game) || count == 0) return false;
    struct range lengths = verdicts->shape.lengths;
    uint64_t samples = 0, tries = 0, work = 0;
    for (uint64_t length = lengths.low; length <= lengths.high && length < lengths.low + LENGTHS; length++) {
        if (!verdict_fits_length(verdicts, is_win, length)) continue;
        uint64_t taken = usual_tries(verdicts, is_win, length);
        samples++;
        tries += taken;
        work += taken * (length + 16);
    }
    return tries > samples * FEW_TRIES && (uint128)work * count > (uint128)samples * SLOW_WORK;
}
