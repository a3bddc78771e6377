/* --help, from the tables of commands and options. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

#define PURPOSE "evaluate positions of Nim and its relatives in bulk"

void print_overview(FILE *stream);
void print_help(const struct command *command, bool lists_commands);

/* Steps through the options that a command lists, from null to null. */
const struct option *next_option(const struct command *command, const struct option *last);

/* Such as "-o, --output FILE". */
struct option_label {
    char text[48];
};
struct option_label label_of(const struct option *option);
