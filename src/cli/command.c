#include "cli/command.h"

static const struct command *const commands[] = {
    &eval_command,     &convert_command, &gen_command,    &explain_command, &table_command,
    &validate_command, &check_command,   &stress_command, &list_command,
};

const struct command *command_at(size_t index) {
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

const struct command *command_named(const char *name) {
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        if (same_text(name, commands[index]->name)) return commands[index];
    return NULL;
}
