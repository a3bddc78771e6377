/* The command list. */
#include "api/run.h"
#include "cli/command.h"

static void list_kernels(void) {
    const struct kernel_tier *tier;
    for (size_t index = 0; (tier = kernel_tier(index)); index++)
        if (tier_runs_here(tier)) printf("%-8s%s\n", tier->kernel.name, tier->description);
}

static void list_games(void) {
    const struct named_game *game;
    for (size_t index = 0; (game = named_game_at(index)); index++)
        printf("%-11s%-15s%s\n", game->name, game->syntax, game->description);
}

/* Each line is the options that the problem stands for, to copy and change. */
static void list_problems(void) {
    for (size_t index = 0; catalogue_at(index); index++) {
        printf("%-21s", catalogue_at(index)->id);
        for (enum option_id option = 0; option < OPTION_END; option++) {
            const char *value = implied_text(catalogue_at(index), option);
            if (!value) continue;
            printf(" --%s", option_name(option));
            if (*value) printf(strpbrk(value, "{\\ *") ? " '%s'" : " %s", value);
        }
        putchar('\n');
    }
}

static nimsum_status start_list(struct invocation *invocation, nimsum_error *error) {
    const char *topic = invocation->operands[0];
    void (*list)(void) = same_text(topic, "kernels")    ? list_kernels
                         : same_text(topic, "games")    ? list_games
                         : same_text(topic, "problems") ? list_problems
                                                        : NULL;
    if (!list) return fail_usage(error, "list takes kernels, games or problems, not '%s'", EXCERPT(topic));
    list();
    return NIMSUM_OK;
}

const struct command list_command = {
    .name = "list",
    .operands = " kernels|games|problems",
    .summary = "list the kernels, games or judge problems",
    .run = start_list,
    .operand_counts = {1, 1},
    .details = "Prints one a line, the name first. The kernels are those that run on this CPU, best first.",
    .examples = "  nimsum list kernels\n"
                "  nimsum list problems | grep misere\n",
};
