/* Checks a move that a solution names. */
#include "game/steps.h"

struct inquiry {
    const struct game *game;
    struct span position;
    uint64_t sum;
    const struct claim *claim;
    struct range heaps;    /* that the move may be in, from 1 */
    struct buffer storage; /* of the position after a move */
    struct error fault;
};

static bool says(const struct claim *claim, enum field field) {
    return is_among(field, claim->fields);
}

static bool leads_to_next(struct inquiry *inquiry, const struct move *move) {
    const struct claim *claim = inquiry->claim;
    struct span next;
    if (!game_apply_one(inquiry->game, inquiry->position, move, &inquiry->storage, &next, &inquiry->fault) ||
        next.length != claim->next_length)
        return false;
    for (size_t index = 0; index < next.length; index++)
        if (span_heap(next, index) != claim->next[index]) return false;
    return true;
}

static bool fits_claim(struct inquiry *inquiry, const struct move *move) {
    const struct claim *claim = inquiry->claim;
    return range_holds(inquiry->heaps, move->heap) &&
           (!says(claim, FIELD_TAKE) || move->take == claim->take) &&
           (!says(claim, FIELD_BEFORE) || move->before == claim->before) &&
           (!says(claim, FIELD_AFTER) || move->after == claim->after) &&
           (!says(claim, FIELD_NEXT) || leads_to_next(inquiry, move));
}

/* A move's first change is to its own heap or the one before; or, where the heaps are two, it is in both. */
static struct range possible_heaps(struct span position, const struct claim *claim) {
    if (says(claim, FIELD_HEAP)) return (struct range){claim->heap, claim->heap};
    if (!says(claim, FIELD_NEXT)) return (struct range){1, UINT64_MAX};
    size_t same = 0;
    while (same < smaller(position.length, claim->next_length) &&
           span_heap(position, same) == claim->next[same])
        same++;
    return (struct range){same + 1, same + 3};
}

/* Sets the move in one heap as far as the claim settles it. Returns false unless it says how much is left. */
static bool read_claim(const struct inquiry *inquiry, size_t index, struct move *move) {
    const struct claim *claim = inquiry->claim;
    uint64_t before = span_heap(inquiry->position, index), after = claim->after, part = ANY_PART;
    if (says(claim, FIELD_TAKE)) after = before - claim->take;
    if (says(claim, FIELD_NEXT)) {
        bool splits = claim->next_length > inquiry->position.length;
        part = splits ? claim->next[index] : 0;
        after = part + claim->next[index + splits];
    }
    *move = (struct move){index + 1, before - after, before, after, .part = part};
    return says(claim, FIELD_TAKE) || says(claim, FIELD_AFTER) || says(claim, FIELD_NEXT);
}

static bool wins_by_rule(const struct inquiry *inquiry, struct move *move) {
    const struct game *game = inquiry->game;
    const struct heap_rule *rule = game->type->heap_rule;
    if (move->after > move->before) return false;
    uint64_t target = rule->value(game, move->before) ^ inquiry->sum;
    if (!game->type->take_rule) return rule->check_move(game, target, move);
    move->part = 0;
    return allows_take(game, &inquiry->position, move->heap - 1, move->take) &&
           rule->value(game, move->after) == target;
}

static bool find_in_heap(struct inquiry *inquiry, size_t index, struct move *move) {
    const struct game *game = inquiry->game;
    const struct heap_rule *rule = game->type->heap_rule;
    if (says(inquiry->claim, FIELD_BEFORE) && span_heap(inquiry->position, index) != inquiry->claim->before)
        return false;
    if (read_claim(inquiry, index, move) && (game->type->take_rule || rule->check_move))
        return wins_by_rule(inquiry, move) && fits_claim(inquiry, move);
    *move = (struct move){.heap = index + 1, .before = move->before};
    while (rule->next_move(game, rule->value(game, move->before) ^ inquiry->sum, move))
        if (fits_claim(inquiry, move)) return true;
    return false;
}

/* A game that is no sum of heaps has hardly more winning moves than heaps, so they are stepped through. */
static bool find(struct inquiry *inquiry, struct move *move) {
    const struct game_type *type = inquiry->game->type;
    const struct claim *claim = inquiry->claim;
    struct span position = inquiry->position;
    if (says(claim, FIELD_NEXT) && claim->next_length < position.length) return false;
    if (says(claim, FIELD_NEXT) && type->can_win_with) {
        *move = (struct move){.heap = 1, .next = claim->next};
        return claim->next_length == position.length &&
               type->can_win_with(inquiry->game, position, claim->next);
    }
    *move = (struct move){.heap = larger(inquiry->heaps.low, 1) - 1};
    if (type->heap_rule && type->heap_rule->next_move) {
        for (size_t index = move->heap; index < smaller(inquiry->heaps.high, position.length); index++)
            if (find_in_heap(inquiry, index, move)) return true;
        return false;
    }
    while (type->next_move(inquiry->game, position, inquiry->sum, move) && move->heap <= inquiry->heaps.high)
        if (fits_claim(inquiry, move)) return true;
    return false;
}

bool game_find_move(const struct game *game, struct span position, uint64_t sum, const struct claim *claim,
                    struct move *move, struct error *error) {
    struct inquiry inquiry = {game, position, sum, claim, .heaps = possible_heaps(position, claim)};
    if (!find(&inquiry, move)) *move = (struct move){0};
    buffer_free(&inquiry.storage);
    return inquiry.fault.kind != ERROR_MEMORY || fail_memory(error);
}
