/* One position, worked as a teacher would on a board. */
#include <stdio.h>

#include "cli/command.h"

enum { MOST_MOVES_SHOWN = 1000 };

struct lesson {
    const char *title; /* the game as it was typed, or null */
    const struct game *game;
    const uint64_t *heaps;
    size_t length;
    struct verdict verdict;
};

static int decimal_width(uint64_t value) {
    return snprintf(NULL, 0, "%" PRIu64, value);
}

static uint64_t value_of(const struct lesson *lesson, size_t index) {
    return game_share_of_sum(lesson->game, span_of(lesson->heaps, lesson->length), index);
}

static void print_bits(uint64_t value, unsigned count, char zero, char one) {
    while (count-- > 0) printf(" %c", value >> count & 1 ? one : zero);
}

static void print_columns(const struct lesson *lesson) {
    const struct game_type *type = lesson->game->type;
    bool has_values = type->heap_rule && type->heap_rule->next_move;
    uint64_t all_heaps = 0, all_values = 1, sum = lesson->verdict.sum;
    for (size_t index = 0; index < lesson->length; index++) {
        all_heaps |= lesson->heaps[index];
        all_values |= value_of(lesson, index);
    }
    int number_width = decimal_width(lesson->length), size_width = decimal_width(all_heaps);
    int value_width = decimal_width(all_values), margin = 0;
    unsigned bits = bit_length(all_values);
    for (size_t index = 0; index < lesson->length; index++) {
        margin = printf("  %s %*zu:  %*" PRIu64, type->has_tokens ? "token" : "heap", number_width, index + 1,
                        size_width, lesson->heaps[index]);
        if (has_values) margin += printf(" has Grundy value %*" PRIu64, value_width, value_of(lesson, index));
        if (type->ignores_heap && type->ignores_heap(lesson->game, index)) {
            puts("    is no odd stair, and does not count");
            continue;
        }
        fputs("  =", stdout);
        print_bits(value_of(lesson, index), bits, '0', '1');
        putchar('\n');
    }
    printf("%*s   ", margin, "");
    print_bits(0, bits, '-', '-');
    printf("\n%-*s  =", margin, "  XOR");
    print_bits(sum, bits, '0', '1');
    if (sum) {
        printf("\n%*s   ", margin, "");
        print_bits(sum, bits, ' ', '^');
        fputs("  odd columns", stdout);
    }
    printf("\n\nThe nim-sum is %" PRIu64 ": %s.\n", sum,
           sum ? "each marked column has an odd number of ones" : "every column has an even number of ones");
}

static void print_reason(const struct lesson *lesson) {
    const uint64_t *heaps = lesson->heaps;
    if (lesson->game->type->lacks_sum) {
        uint64_t least = smaller(heaps[0], heaps[1]), difference = larger(heaps[0], heaps[1]) - least;
        printf("Here d is %" PRIu64 ", and the smaller heap, %" PRIu64 ", is %sd times phi rounded down.\n",
               difference, least, lesson->verdict.is_win ? "not " : "");
        return;
    }
    print_columns(lesson);
    if (lesson->verdict.is_win != (lesson->verdict.sum != 0))
        puts("But no heap is above 1, so the verdict is the opposite of Nim's.");
}

static void print_move(const struct lesson *lesson, const struct move *move) {
    if (lesson->game->type->has_tokens)
        printf("  move token %" PRIu64 " from %" PRIu64 " to %" PRIu64, move->heap, move->before,
               move->after);
    else if (move->kind == MOVE_BOTH)
        printf("  take %" PRIu64 " from both heaps, leaving %" PRIu64 " and %" PRIu64, move->take,
               move->after, lesson->heaps[1] - move->take);
    else if (move->kind == MOVE_DOWN)
        printf("  move %" PRIu64 " from heap %" PRIu64 " down to heap %" PRIu64 ": %" PRIu64 " -> %" PRIu64,
               move->take, move->heap, move->heap - 1, move->before, move->after);
    else if (move->kind == MOVE_TAKE)
        printf("  take %" PRIu64 " from heap %" PRIu64 ": %" PRIu64 " -> %" PRIu64, move->take, move->heap,
               move->before, move->after);
    else if (move->take)
        printf("  take %" PRIu64 " from heap %" PRIu64 " and split the rest", move->take, move->heap);
    else
        printf("  split heap %" PRIu64, move->heap);
    if (move->kind == MOVE_SPLIT)
        printf(": %" PRIu64 " -> %" PRIu64 " and %" PRIu64, move->before, move->part,
               move->after - move->part);
    if (move->kind == MOVE_TAKE && (move->before ^ lesson->verdict.sum) == move->after &&
        !lesson->game->type->lacks_sum)
        printf(" (%" PRIu64 " XOR %" PRIu64 " = %" PRIu64 ")", move->before, lesson->verdict.sum,
               move->after);
    putchar('\n');
}

static void print_moves(const struct lesson *lesson) {
    if (!lesson->verdict.is_win) {
        puts("The player to move loses: there is no winning move.");
        return;
    }
    const struct game *game = lesson->game;
    size_t count = 0;
    struct move move = {0};
    while (game->type->next_move(game, span_of(lesson->heaps, lesson->length), lesson->verdict.sum, &move)) {
        if (count == 0)
            puts("The player to move wins.\n\nWinning moves, each of which leaves the other player a loss:");
        if (count++ == MOST_MOVES_SHOWN) {
            puts("  and more, which `nimsum --all-moves --print heap,next` lists");
            break;
        }
        print_move(lesson, &move);
    }
    if (count == 0) puts("The player to move wins without moving: the other player took the last stone.");
}

static bool read_heaps(const struct arguments *arguments, struct buffer *heaps, struct error *error) {
    for (const char **operand = arguments->operands; *operand; operand++) {
        const char *list = *operand;
        size_t size;
        for (const char *item; (item = next_item(&list, &size));) {
            uint64_t heap;
            if (size == 0 && !list && item != *operand) break;
            if (!parse_count(item, size, &heap))
                return fail(error, ERROR_USAGE,
                            "'%s' is no heap: a heap is a whole number from 0 to %" PRIu64,
                            excerpt_of(item, size).text, UINT64_MAX);
            if (!buffer_append(heaps, &heap, sizeof heap, error)) return false;
        }
    }
    return true;
}

static bool teach(struct lesson *lesson, struct error *error) {
    const struct game_type *type = lesson->game->type;
    if (!game_judge(lesson->game, span_of(lesson->heaps, lesson->length), &lesson->verdict, error))
        return error->kind == ERROR_INPUT && error_prefix(error, "this position ");
    printf("%s: %s.\n\n%s\n\n", lesson->title ? lesson->title : type->name, type->description, type->theorem);
    print_reason(lesson);
    print_moves(lesson);
    return true;
}

static bool run(struct invocation *invocation, struct error *error) {
    struct buffer heaps = {0};
    bool is_done = read_heaps(&invocation->arguments, &heaps, error) &&
                   teach(&(struct lesson){.title = invocation->arguments.values[OPTION_GAME],
                                          .game = &invocation->game,
                                          .heaps = ITEMS(uint64_t, heaps),
                                          .length = ITEM_COUNT(uint64_t, heaps)},
                         error);
    buffer_free(&heaps);
    return is_done;
}

const struct command explain_command = {
    .name = "explain",
    .operands = " HEAP...",
    .summary = "work one position by hand",
    .bit = EXPLAIN,
    .run = run,
    .operand_counts = {1, UINT64_MAX},
    USUAL_STATUSES,
    .details =
        "Shows the rule that decides the game, the heaps or their Grundy values in binary, the verdict and "
        "the winning moves.",
    .examples = "  nimsum explain 3 6 9\n"
                "  nimsum explain --game octal:0.77 5 8\n",
};
