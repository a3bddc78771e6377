/* The legal moves of Nim. */
#include "game/rules.h"

SPECIALISED bool leaves_loss(const struct game *game, struct span position, uint64_t sum, size_t index,
                             uint64_t take) {
    (void)game;
    uint64_t heap = span_heap(position, index);
    return (heap ^ sum) == heap - take;
}

static void grade_spans(const struct game *game, const struct evaluated *evaluated, struct span heaps,
                        struct span takes, bool is_zero_based, uint8_t *grades) {
    game->setup.kernel->grade_moves(evaluated->batch, evaluated->outcomes->sums, heaps, takes, !is_zero_based,
                                    grades);
}

DEFINE_MARK_WINS(nim_mark_row)

const struct take_rule nim_takes = {.legal_takes = any_number_of,
                                    .leaves_loss = leaves_loss,
                                    .grade_spans = grade_spans,
                                    .mark_wins = mark_wins,
                                    .takes_any_number = true};
