/* Positions are drawn until one has the verdict, which favours no position. A game that can solve for one
 * heap makes that quick for losses, and classes.c builds the losses of the games that cannot. Where a verdict
 * is still too rare to meet, a random walk from an example takes over. */
#include "gen/verdicts.h"

enum { SOLVED_TRIES = 1024, BLIND_HEAPS = 1 << 24, BLIND_TRIES = 1 << 14, WALK_STEPS = 256 };

/* The heap with the most room, among the heaps that bear on the verdict. */
static size_t heap_to_solve(const struct verdicts *verdicts) {
    const struct game *game = verdicts->game;
    size_t best = 0;
    uint128 most_room = 0;
    for (size_t index = 0; index < (verdicts->shape.board ? verdicts->shape.lengths.low : 2); index++) {
        bool is_ignored = game->type->ignores_heap && game->type->ignores_heap(game, index);
        uint128 room = is_ignored ? 0 : (uint128)heap_sizes(&verdicts->shape, index).high + 1;
        if (room <= most_room) continue;
        best = index;
        most_room = room;
    }
    return best;
}

bool verdicts_open(struct verdicts *verdicts, const struct game *game, const struct shape *shape,
                   struct error *error) {
    *verdicts =
        (struct verdicts){.game = game, .shape = *shape, .can_solve = game->type->drawing.complete_loss};
    verdicts->solved_heap = heap_to_solve(verdicts);
    if (!shape->board || shape->lengths.low == 1) verdicts->rule = game->type->drawing.rule;
    if (verdicts->rule) return true;
    if (!game_has_classes(game)) return find_examples(verdicts, error);
    if (!game->type->heap_rule->sample(game, shape->sizes, &verdicts->sample, error))
        return blame_limits(error);
    return find_examples(verdicts, error) && classes_open(verdicts, error);
}

bool blame_limits(struct error *error) {
    if (error->kind != ERROR_INPUT) return false;
    error->kind = ERROR_USAGE;
    return error_prefix(error, "the largest position within these limits ");
}

void verdicts_close(struct verdicts *verdicts) {
    classes_close(verdicts->by_classes);
    buffer_free(&verdicts->sample);
    for (size_t is_win = 0; is_win < 2; is_win++)
        for (size_t kind = 0; kind < LENGTH_CLASSES; kind++)
            buffer_free(&verdicts->examples[is_win][kind].heaps);
}

bool has_verdict(const struct verdicts *verdicts, bool is_win, const uint64_t *heaps, size_t length) {
    struct verdict verdict;
    struct error unused;
    return game_judge(verdicts->game, span_of(heaps, length), &verdict, &unused) && verdict.is_win == is_win;
}

bool verdict_is_possible(const struct verdicts *verdicts, bool is_win) {
    struct range lengths = verdicts->shape.lengths;
    uint64_t last = smaller(lengths.high, verdicts->rule ? MOST_HELD_HEAPS : lengths.low + LENGTH_CLASSES);
    for (uint64_t length = lengths.low; length <= last; length++)
        if (verdict_fits_length(verdicts, is_win, length)) return true;
    return false;
}

static bool solve(const struct verdicts *verdicts, struct random *random, uint64_t *heaps, size_t length,
                  size_t index) {
    return verdicts->game->type->drawing.complete_loss(
        verdicts->game, heaps, length, index, heap_sizes(&verdicts->shape, index), random_next(random));
}

bool try_making_loss(const struct verdicts *verdicts, struct random *random, uint64_t *heaps, size_t length) {
    if (!verdicts->can_solve) return has_verdict(verdicts, false, heaps, length);
    return solve(verdicts, random, heaps, length, length > 1 ? verdicts->solved_heap : 0);
}

/* Each step changes two heaps, and is taken back unless the verdict holds. */
static void walk_from_example(const struct verdicts *verdicts, bool is_win, struct random *random,
                              uint64_t *heaps, size_t length) {
    const struct shape *shape = &verdicts->shape;
    const struct buffer *example = &verdicts->examples[is_win][length_class(length)].heaps;
    for (size_t index = 0; index < length; index++)
        heaps[index] = ITEMS(uint64_t, *example)[index < ITEM_COUNT(uint64_t, *example) ? index : 0];
    for (size_t step = 0; step < WALK_STEPS; step++) {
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

void draw_with_verdict(const struct verdicts *verdicts, bool is_win, struct random *random, uint64_t *heaps,
                       size_t length) {
    if (length == 0) return;
    if (verdicts->rule) {
        verdicts->rule->draw(verdicts->game, is_win, heaps, length, verdicts->shape.sizes,
                             random_next(random));
        return;
    }
    size_t tries = verdicts->can_solve ? SOLVED_TRIES : larger(BLIND_TRIES, BLIND_HEAPS / (length + 16));
    if (verdicts->by_classes) tries = is_win ? TRIES_BEFORE_CLASSES : 0;
    for (; tries > 0; tries--) {
        draw_heaps(&verdicts->shape, random, heaps, length);
        if (is_win ? has_verdict(verdicts, true, heaps, length)
                   : try_making_loss(verdicts, random, heaps, length))
            return;
    }
    if (!verdicts->by_classes || !classes_draw(verdicts, is_win, random, heaps, length))
        walk_from_example(verdicts, is_win, random, heaps, length);
}
