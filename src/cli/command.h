/* The table of commands, and what each is handed. */
#pragma once

#include "cli/arguments.h"
#include "game/game.h"

struct invocation {
    char *const *words; /* the whole command line */
    struct arguments arguments;
    struct kernel kernel;
    struct game game;
    int status; /* a command may set it; else the outcome does */
};

struct command {
    const char *name, *operands, *summary;
    unsigned bit;
    bool (*run)(struct invocation *invocation, struct error *error);
    struct range operand_counts;
    int usage_status, failure_status;
    const char *details, *examples;
};

extern const struct command eval_command, convert_command, gen_command, explain_command, table_command,
    validate_command, check_command, stress_command, list_command;

/* Both return null if there is none. The first command is the default. */
const struct command *command_at(size_t index);
const struct command *command_named(const char *name);

#define USUAL_STATUSES .usage_status = 2, .failure_status = 1
#define ANY_NUMBER \
    { 0, UINT64_MAX }
