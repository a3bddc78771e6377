/* A command line, split into options and operands, and the options read as numbers. */
#pragma once

#include "base/quantity.h"
#include "cli/options.h"

struct arguments {
    const char *values[OPTION_END]; /* null if it is absent; empty for a flag */
    bool is_implied[OPTION_END];    /* by --problem */
    const char **operands;          /* ends with null */
    size_t operand_count;
};

/* `words` ends with null and follows the command's name. Free the arguments even if this fails. */
bool arguments_parse(struct arguments *arguments, char *const *words, unsigned command,
                     const char *command_name, struct error *error);
void arguments_free(struct arguments *arguments);

static inline bool has_option(const struct arguments *arguments, enum option_id option) {
    return arguments->values[option] != NULL;
}

static inline bool was_typed(const struct arguments *arguments, enum option_id option) {
    return has_option(arguments, option) && !arguments->is_implied[option];
}

/* Each leaves the value as it is if the option is absent. */
bool read_count_option(const struct arguments *arguments, enum option_id option, struct range allowed,
                       uint64_t *count, struct error *error);
bool read_range_option(const struct arguments *arguments, enum option_id option, struct range *range,
                       struct error *error);
bool read_share_option(const struct arguments *arguments, enum option_id option, uint64_t *share,
                       struct error *error);

/* "--NAME takes WANTED, not 'VALUE'". Returns false. */
bool fail_option(const struct arguments *arguments, enum option_id option, const char *wanted,
                 struct error *error);

/* Fails if the option was typed beside one of the others, whose list ends with OPTION_END. */
bool check_apart(const struct arguments *arguments, enum option_id option, const enum option_id *others,
                 struct error *error);
#define OPTIONS(...) ((const enum option_id[]){__VA_ARGS__, OPTION_END})
