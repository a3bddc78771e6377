#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/limits.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/signals.h"
#include "engine/job.h"
#include "nimsum.h"

/* A closed standard stream stays unusable, but no file that is opened later takes its number. */
static void hold_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static bool check_operands(const struct command *command, const struct arguments *arguments,
                           struct error *error) {
    const char *first = arguments->operands[0];
    if (command->bit == EVAL && first && command_named(first) && access(first, F_OK) != 0)
        return fail(error, ERROR_USAGE, "the command comes first: nimsum %s [options]", first);
    return range_holds(command->operand_counts, arguments->operand_count) ||
           fail(error, ERROR_USAGE, "write nimsum %s [options]%s; see `nimsum %s --help`", command->name,
                command->operands, command->name);
}

static bool open_game(struct invocation *invocation, struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    const char *name = arguments->values[OPTION_GAME];
    struct game_setup setup = {&invocation->kernel, DEFAULT_TABLE_LIMIT, load_edges};
    return read_count_option(arguments, OPTION_TABLE_LIMIT, (struct range){0, LARGEST_TABLE_LIMIT},
                             &setup.table_limit, error) &&
           kernel_select(&invocation->kernel, arguments->values[OPTION_KERNEL], error) &&
           game_open(&invocation->game, name ? name : "nim", &setup, error);
}

static bool run(const struct command *command, bool is_named, struct invocation *invocation,
                struct error *error) {
    struct arguments *arguments = &invocation->arguments;
    if (!arguments_parse(arguments, invocation->words + 1 + is_named, command->bit, command->name, error))
        return false;
    if (has_option(arguments, OPTION_HELP))
        print_help(command, !is_named);
    else if (has_option(arguments, OPTION_VERSION))
        puts("nimsum " NIMSUM_VERSION);
    else if (!check_operands(command, arguments, error) || !open_game(invocation, error) ||
             !command->run(invocation, error))
        return false;
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail_system(error, "<stdout>", "write");
}

int main(int count, char **words) {
    hold_standard_descriptors();
    if (count < 1 || (count == 1 && isatty(STDIN_FILENO))) {
        print_overview(stderr);
        return eval_command.usage_status;
    }
    handle_signals();
    const struct command *named = count > 1 ? command_named(words[1]) : NULL;
    const struct command *command = named ? named : &eval_command;
    struct invocation invocation = {.words = words};
    struct error error;
    bool is_done = run(command, named != NULL, &invocation, &error);
    game_close(&invocation.game);
    arguments_free(&invocation.arguments);
    if (is_done) return invocation.status;
    if (error.kind == ERROR_STOPPED) end_by_signal(SIGPIPE);
    fprintf(stderr, "nimsum: %s\n", error.message);
    return error.kind == ERROR_USAGE ? command->usage_status : command->failure_status;
}
