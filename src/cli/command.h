/* The table of commands, what each is handed, and their help. It knows the library by nimsum.h alone. */
#pragma once

#include <stdatomic.h>

#include "base/common.h"
#include "nimsum.h"

struct invocation {
    char *const *words; /* the whole command line */
    const struct command *command;
    nimsum_job *job;       /* has the options */
    const char **operands; /* ends with null */
    size_t operand_count;
    int status; /* a command may set it; else the outcome does */
};

struct command {
    const char *name, *operands, *summary;
    nimsum_status (*run)(struct invocation *invocation, nimsum_error *error);
    struct {
        size_t fewest, most;
    } operand_counts;
    bool takes_negative_numbers; /* as operands, which would else pass for options */
    bool takes_command_line;     /* whose options are its own */
    int failure_status;          /* 0 for the usual: 2 for bad usage, and 1 for any other failure */
    const char *details, *examples;
};

extern const struct command eval_command, convert_command, gen_command, stats_command, play_command,
    explain_command, table_command, validate_command, check_command, stress_command, list_command;

/* Both return null if there is none. The first command is the default. */
const struct command *command_at(size_t index);
const struct command *command_named(const char *name);

/* Returns NIMSUM_BAD_ARGUMENT. */
nimsum_status fail_usage(nimsum_error *error, const char *format, ...) PRINTF_LIKE(2);

#define PURPOSE "evaluate positions of Nim and its relatives in bulk"

void print_overview(FILE *stream);
void print_help(const struct command *command, bool lists_commands);

/* Steps through the options that a command lists, or through all of them if it is null. */
const nimsum_option *next_option(const char *command, const nimsum_option *last);

/* Such as "-o, --output FILE". */
struct option_label {
    char text[48];
};
struct option_label label_of(const nimsum_option *option);

/* What a signal's handler needs to know. These are the command's only globals. */
struct loose_ends {
    _Atomic(nimsum_job *) job;
    _Atomic(void (*)(void)) stop_children; /* so that a solution does not outlive this process */
};
extern struct loose_ends loose_ends;

void handle_signals(void);

/* Tidies up, and dies of the signal as the shell expects. */
void end_by_signal(int number);
