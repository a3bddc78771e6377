/* The small steps that several games share, and the questions about one position. */
#include "game/steps.h"

uint64_t fibonacci_number(size_t index) {
    uint64_t before = 1, current = 0;
    while (index-- > 0) {
        current += before;
        before = current - before;
    }
    return current;
}

bool mark_nonzero_sums(const struct game *game, size_t count, struct outcomes *outcomes) {
    outcomes->win_count = game->setup.kernel->mark_wins(span_of(outcomes->sums, count), outcomes->wins);
    return true;
}

bool fold_to_verdict(const struct game *game, struct span heaps, uint64_t heaps_before, void *fold,
                     struct error *error) {
    (void)heaps_before;
    return game_judge(game, heaps, fold, error);
}

bool game_judge(const struct game *game, struct span position, struct verdict *verdict, struct error *error) {
    struct outcomes outcomes;
    struct batch batch = batch_of_one(position);
    if (!game->type->evaluate(game, &batch, &outcomes, error)) return false;
    *verdict = (struct verdict){outcomes.wins[0], outcomes.sums[0]};
    return true;
}

bool game_heap_value(const struct game *game, uint64_t heap, uint64_t *value, struct error *error) {
    const struct heap_rule *rule = game->type->heap_rule;
    if (rule->prepare && !rule->prepare(game, heap, &(struct range){0}, error)) return false;
    *value = rule->value(game, heap);
    return true;
}

uint128 game_count_moves(const struct game *game, struct span position, uint64_t sum) {
    struct move move = {.skips = ~(uint128)0};
    game->type->next_move(game, position, sum, &move);
    return ~move.skips;
}

uint64_t game_share_of_sum(const struct game *game, struct span position, size_t index) {
    const struct game_type *type = game->type;
    uint64_t heap = span_heap(position, index);
    if (type->explaining.share_of_sum) return type->explaining.share_of_sum(game, position, index);
    if (type->ignores_heap && type->ignores_heap(game, index)) return 0;
    return type->heap_rule ? type->heap_rule->value(game, heap) : heap;
}
