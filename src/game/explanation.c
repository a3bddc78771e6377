/* The words of `explain` that serve most games. */
#include "game/game.h"

static int decimal_width(uint64_t value) {
    return snprintf(NULL, 0, "%" PRIu64, value);
}

static void print_bits(FILE *page, uint64_t value, unsigned count, char zero, char one) {
    while (count-- > 0) fprintf(page, " %c", value >> count & 1 ? one : zero);
}

/* Most games have their heaps, or their shares of the sum, set out in binary above their XOR. */
void game_explain(const struct game *game, struct span position, struct verdict verdict, FILE *page) {
    const struct game_type *type = game->type;
    if (type->explaining.explain) {
        type->explaining.explain(game, position, verdict, page);
        return;
    }
    const char *link = type->explaining.share_of_sum                   ? "counts as"
                       : type->heap_rule && type->heap_rule->next_move ? "has Grundy value"
                                                                       : NULL;
    uint64_t all_heaps = 0, all_values = 1, sum = verdict.sum;
    for (size_t index = 0; index < position.length; index++) {
        all_heaps |= span_heap(position, index);
        all_values |= game_share_of_sum(game, position, index);
    }
    int number_width = decimal_width(position.length), size_width = decimal_width(all_heaps);
    int value_width = decimal_width(all_values), margin = 0;
    unsigned bits = bit_length(all_values);
    for (size_t index = 0; index < position.length; index++) {
        uint64_t value = game_share_of_sum(game, position, index);
        margin = fprintf(page, "  %s %*zu:  %*" PRIu64, type->has_tokens ? "token" : "heap", number_width,
                         index + 1, size_width, span_heap(position, index));
        if (link) margin += fprintf(page, " %s %*" PRIu64, link, value_width, value);
        if (type->ignores_heap && type->ignores_heap(game, index)) {
            fprintf(page, "    %s\n", type->explaining.if_ignored);
            continue;
        }
        fputs("  =", page);
        print_bits(page, value, bits, '0', '1');
        fputc('\n', page);
    }
    fprintf(page, "%*s   ", margin, "");
    print_bits(page, 0, bits, '-', '-');
    fprintf(page, "\n%-*s  =", margin, "  XOR");
    print_bits(page, sum, bits, '0', '1');
    if (sum) {
        fprintf(page, "\n%*s   ", margin, "");
        print_bits(page, sum, bits, ' ', '^');
        fputs("  odd columns", page);
    }
    fprintf(page, "\n\nThe nim-sum is %" PRIu64 ": %s.\n", sum,
            sum ? "each marked column has an odd number of ones" : "every column has an even number of ones");
    if (verdict.is_win != (sum != 0)) fprintf(page, "%s\n", type->explaining.if_turned);
}

void game_describe_move(const struct game *game, struct span position, uint64_t sum, const struct move *move,
                        FILE *page) {
    const struct game_type *type = game->type;
    if (type->explaining.describe_move && type->explaining.describe_move(game, position, move, page)) return;
    bool has_take = game_has_field(game, FIELD_TAKE);
    if (!has_take)
        fprintf(page, "%s %" PRIu64 " from", type->has_tokens ? "move token" : "change heap", move->heap);
    else if (move->take)
        fprintf(page, "take %" PRIu64 " from heap %" PRIu64 "%s:", move->take, move->heap,
                move->part ? " and split the rest" : "");
    else
        fprintf(page, "split heap %" PRIu64 ":", move->heap);
    fprintf(page, " %" PRIu64 " %s ", move->before, has_take ? "->" : "to");
    if (move->part) fprintf(page, "%" PRIu64 " and ", move->part);
    fprintf(page, "%" PRIu64, move->after - move->part);
    if (has_take && !move->part && (move->before ^ sum) == move->after && game_has_field(game, FIELD_SUM))
        fprintf(page, " (%" PRIu64 " XOR %" PRIu64 " = %" PRIu64 ")", move->before, sum, move->after);
}
