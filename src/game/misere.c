/* Misère Nim: as Nim while some heap is above 1; after that the verdict turns round. */
#include "game/misere.h"

#include "game/explanation.h"
#include "game/mistake.h"

static bool open_game(struct game *game, const char *argument, struct error *error) {
    if (!argument) return true;
    game->type = &misere_bash_game;
    return parse_parameter(game, argument) ||
           fail(error, ERROR_USAGE,
                "write misere, or misere:M, where M, from 1 up, is the most that a move may take");
}

static bool is_win(uint64_t sum, uint64_t seen) {
    return (sum != 0) == (seen > 1);
}

static bool has_empty_position(struct batch batch) {
    unsigned found = !batch.starts && batch.length == 0;
    for (size_t index = 0; batch.starts && index < batch.count; index++)
        found |= batch.starts[index + 1] - batch.starts[index] == batch.gap;
    return found;
}

/* The next position from `index` on that shows no heap above 1, or the count. None may be empty. */
SPECIALISED size_t skip_large_positions(struct batch batch, unsigned width, const uint64_t *sums,
                                        size_t index) {
#pragma GCC unroll 4
    for (; index < batch.count; index++)
        if ((sums[index] | load_number(batch.heaps, width, batch_start(&batch, index))) <= 1) break;
    return index;
}

/* The sum or the first heap nearly always shows a heap above 1, which spares a second pass over the heaps. */
SPECIALISED void turn_small_positions(const struct game *game, const struct batch *batch, unsigned width,
                                      struct outcomes *outcomes) {
    struct batch local = *batch;
    bool has_empty = has_empty_position(local);
    for (size_t index = 0; index < local.count; index++) {
        if (!has_empty && (index = skip_large_positions(local, width, outcomes->sums, index)) == local.count)
            break;
        struct span position = batch_position(&local, index);
        if ((outcomes->sums[index] | (position.length ? span_heap(position, 0) : 0)) > 1) continue;
        outcomes->win_count -= outcomes->wins[index];
        outcomes->wins[index] = is_win(outcomes->sums[index], game->setup.kernel->or_span(position));
        outcomes->win_count += outcomes->wins[index];
    }
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    nim_game.evaluate(game, batch, outcomes, error);
    FOR_WIDTH(batch->width, turn_small_positions(game, batch, WIDTH, outcomes));
    return true;
}

static bool fold(const struct game *game, struct span heaps, uint64_t heaps_before, void *result,
                 struct error *error) {
    struct misere_fold *own = result;
    nim_game.fold(game, heaps, heaps_before, &own->sum, error);
    own->seen = own->sum > 1 ? own->sum : game->setup.kernel->or_span(heaps);
    return true;
}

void misere_merge(const struct game *game, void *total, const void *next) {
    (void)game;
    ((struct misere_fold *)total)->sum ^= ((const struct misere_fold *)next)->sum;
    ((struct misere_fold *)total)->seen |= ((const struct misere_fold *)next)->seen;
}

bool misere_finish(const struct game *game, const void *total, uint64_t length, struct outcomes *outcomes,
                   struct error *error) {
    (void)game, (void)length, (void)error;
    const struct misere_fold *own = total;
    set_outcome(outcomes, own->sum, is_win(own->sum, own->seen));
    return true;
}

/* With fewer than two heaps above 1, the move must leave an odd number of ones: Nim's move, with the last bit
 * turned. */
static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    if (move->heap == 0)
        for (size_t index = 0; index < position.length && move->note < 2; index++)
            move->note += span_heap(position, index) > 1;
    return nim_next_move(game, position, move->note < 2 ? sum ^ 1 : sum, move);
}

SPECIALISED bool leaves_loss(const struct game *game, struct span position, uint64_t sum, size_t index,
                             uint64_t take) {
    (void)game;
    uint64_t heap = span_heap(position, index), seen = heap - take;
    sum ^= heap ^ seen;
    for (size_t other = 0; (sum | seen) <= 1 && other < position.length; other++)
        if (other != index) seen |= span_heap(position, other);
    return sum == (seen <= 1);
}

DEFINE_GRADE(any_number_of, leaves_loss)

SPECIALISED void mark_row(const struct game *game, struct span position, uint64_t sum,
                          uint8_t *restrict row) {
    size_t large = 0;
    for (size_t index = 0; index < position.length; index++) large += span_heap(position, index) > 1;
    nim_mark_row(game, position, sum ^ (large < 2), row);
}

DEFINE_MARK_WINS(mark_row)

/* The move is Nim's, unless no heap is above 1, which turns the verdict, or Nim's move might leave it so. */
static void first_moves(const struct game *game, const struct evaluated *evaluated, unsigned fields,
                        struct move_columns *moves) {
    const struct outcomes *outcomes = evaluated->outcomes;
    nim_game.first_moves(game, evaluated, fields | 1U << FIELD_AFTER, moves);
    for (size_t index = 0; index < evaluated->batch->count; index++) {
        uint64_t sum = outcomes->sums[index];
        bool is_turned = outcomes->wins[index] != (sum != 0),
             may_turn = (sum > 1) & (moves->after[index] <= 1);
        if (!(is_turned | may_turn)) continue;
        struct move move = {0};
        if (!outcomes->wins[index] || !next_move(game, batch_position(evaluated->batch, index), sum, &move))
            move = (struct move){0};
        moves->heap[index] = move.heap;
        moves->take[index] = move.take;
        moves->before[index] = move.before;
        moves->after[index] = move.after;
    }
}

static bool complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random) {
    (void)random;
    heaps[index] = 0;
    heaps[index] =
        xor_of_others(heaps, length, index) ^ (game->setup.kernel->or_span(span_of(heaps, length)) <= 1);
    return range_holds(sizes, heaps[index]);
}

static bool build_loss(const struct game *game, uint64_t *heaps, size_t length, struct range sizes) {
    (void)game;
    if (length == 0) return false;
    if (range_holds(sizes, 1) && (length % 2 || sizes.low == 0)) {
        for (size_t index = 0; index < length; index++) heaps[index] = index > 0 || length % 2;
        return true;
    }
    return sizes.high > 1 &&
           build_zero_xor(heaps, length, 1, (struct range){larger(sizes.low, 2), sizes.high});
}

static void explain(const struct game *game, struct span position, struct verdict verdict, FILE *page) {
    explain_by_xor(game, position, verdict, NULL, page);
    if (verdict.is_win != (verdict.sum != 0))
        fputs("But no heap is above 1, so the verdict is the opposite of Nim's.\n", page);
}

static bool wins_with_sum(const struct game *game, struct span position, uint64_t sum) {
    return is_win(sum, game->setup.kernel->or_span(position));
}

static void miss_all_ones(struct replay *replay, struct span *position, struct verdict *verdict) {
    /* The second variant knows the rule, but counts heaps where it should count ones. */
    if (replay->variant == 0)
        verdict->is_win = verdict->sum != 0;
    else if (replay->game->setup.kernel->or_span(*position) <= 1)
        verdict->is_win = position->length % 2 == 0;
}

const struct game_type misere_game = {
    .name = "misere",
    .syntax = "misere[:M]",
    .description = "as nim, but whoever takes the last stone loses; with :M a move takes at most M",
    .theorem =
        "While some heap is above 1, the player to move wins when the XOR of the heaps is not 0, as in Nim.\n"
        "With no heap above 1, the player to move wins when the number of ones is even.",
    .take_rule = &(const struct take_rule){.legal_takes = any_number_of,
                                           .leaves_loss = leaves_loss,
                                           .grade = grade,
                                           .mark_wins = mark_wins,
                                           .takes_any_number = true},
    .open = open_game,
    .evaluate = evaluate,
    MISERE_FOLD(fold),
    .next_move = next_move,
    .count_moves = count_by_stepping,
    .first_moves = first_moves,
    .explain = explain,
    .mistakes = (const struct mistake[]){{"the misère all-ones rule missed", 2, miss_all_ones, NULL}, {0}},
    .wins_with_sum = wins_with_sum,
    .complete_loss = complete_loss,
    .build_loss = build_loss,
};
