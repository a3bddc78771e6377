/* Positions are drawn until one has the verdict, which favours none of them. A game that can solve for one
 * heap makes that quick for losses. Where the verdict is too rare to meet, a random walk from an example
 * takes over. */
#include "gen/verdicts.h"

enum { SOLVED_TRIES = 1024, BLIND_HEAPS = 1 << 24, BLIND_TRIES = 1 << 14, WALK_STEPS = 256 };

bool has_verdict(const struct verdicts *verdicts, bool is_win, const uint64_t *heaps, size_t length) {
    struct verdict verdict;
    struct error unused;
    return game_judge(verdicts->game, span_of(heaps, length), &verdict, &unused) && verdict.is_win == is_win;
}

bool verdict_is_possible(const struct verdicts *verdicts, bool is_win) {
    for (size_t index = 0; index < LENGTH_CLASSES; index++)
        if (verdicts->examples[is_win][index].exists) return true;
    return false;
}

static bool solve(const struct verdicts *verdicts, struct random *random, uint64_t *heaps, size_t length,
                  size_t index) {
    const struct game *game = verdicts->game;
    return game->type->complete_loss(game, heaps, length, index, heap_sizes(&verdicts->shape, index),
                                     random_next(random));
}

bool try_making_loss(const struct verdicts *verdicts, struct random *random, uint64_t *heaps, size_t length) {
    if (!verdicts->game->type->complete_loss || length == 0)
        return has_verdict(verdicts, false, heaps, length);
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
        if (kind == 2 && !is_win && verdicts->game->type->complete_loss)
            solve(verdicts, random, heaps, length, second);
        if (range_holds(heap_sizes(shape, first), heaps[first]) &&
            range_holds(heap_sizes(shape, second), heaps[second]) &&
            has_verdict(verdicts, is_win, heaps, length))
            continue;
        heaps[second] = old_second;
        heaps[first] = old_first;
    }
}

void draw_with_verdict(const struct verdicts *verdicts, bool is_win, struct random *random, uint64_t *heaps,
                       size_t length) {
    if (length == 0) return;
    bool has_formula = verdicts->game->type->complete_loss;
    for (size_t tries = has_formula ? SOLVED_TRIES : larger(BLIND_TRIES, BLIND_HEAPS / (length + 16));
         tries > 0; tries--) {
        draw_heaps(&verdicts->shape, random, heaps, length);
        if (is_win ? has_verdict(verdicts, true, heaps, length)
                   : try_making_loss(verdicts, random, heaps, length))
            return;
    }
    walk_from_example(verdicts, is_win, random, heaps, length);
}
