/* One position, worked as a teacher would on a board. */
#include "api/run.h"
#include "cli/command.h"
#include "contest/draft.h"

enum { MOST_MOVES_SHOWN = 1000 };

static void print_moves(const struct game *game, struct span position, struct verdict verdict) {
    if (!verdict.is_win || !game_has_field(game, FIELD_NEXT)) {
        puts(verdict.is_win ? "The player to move wins."
                            : "The player to move loses: there is no winning move.");
        return;
    }
    const char *heading =
        game_has_field(game, FIELD_COUNT) ? "Winning moves, each of which" : "One winning move, which";
    size_t count = 0;
    for (struct move move = {0}; game->type->next_move(game, position, verdict.sum, &move); putchar('\n')) {
        if (count == 0) printf("The player to move wins.\n\n%s leaves the other player a loss:\n", heading);
        if (count++ == MOST_MOVES_SHOWN) {
            puts("  and more, which `nimsum --all-moves --print heap,next` lists");
            break;
        }
        fputs("  ", stdout);
        game_describe_move(game, position, verdict.sum, &move, stdout);
    }
    if (count == 0) puts("The player to move wins without moving: the other player took the last stone.");
}

static bool read_heaps(const char **operands, struct buffer *heaps, struct error *error) {
    for (const char **operand = operands; *operand; operand++) {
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

static bool run_explain(nimsum_job *job, void *operands, struct error *error) {
    const struct game_type *type = job->game->type;
    struct buffer heaps = {0};
    struct verdict verdict;
    bool is_judged =
        read_heaps(operands, &heaps, error) && game_judge(job->game, numbers_in(&heaps), &verdict, error);
    if (is_judged) {
        printf("%s: %s.\n\n%s\n\n", job->options.game, type->description, type->explaining.theorem);
        game_explain(job->game, numbers_in(&heaps), verdict, stdout);
        print_moves(job->game, numbers_in(&heaps), verdict);
    }
    buffer_free(&heaps);
    return is_judged || (error->kind == ERROR_INPUT && error_prefix(error, "this position "));
}

static nimsum_status start_explain(struct invocation *invocation, nimsum_error *error) {
    invocation->job->tool = run_explain;
    return nimsum_job_run(invocation->job, NULL, invocation->operands, error);
}

const struct command explain_command = {
    .name = "explain",
    .operands = " HEAP...",
    .summary = "work one position by hand",
    .run = start_explain,
    .operand_counts = {1, SIZE_MAX},
    .takes_negative_numbers = true,
    .details =
        "Shows the rule that decides the game, the heaps or their Grundy values in binary, the verdict and "
        "the winning moves.",
    .examples = "  nimsum explain 3 6 9\n"
                "  nimsum explain --game octal:0.77 5 8\n",
};
