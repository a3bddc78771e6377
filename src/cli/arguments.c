/* getopt_long() would accept abbreviations, and each new option could then break someone's script. */
#include "cli/arguments.h"

#include <stdio.h>

#include "judge/catalogue.h"

/* `attached` is the value, if it is in the same word. */
static enum option_id find_option(const char *word, const char **attached) {
    size_t size = strcspn(word + 2, "=");
    for (enum option_id id = 0; id < OPTION_END; id++) {
        const struct option *option = &option_table[id];
        if (word[1] == option->letter) {
            *attached = word[2] ? word + 2 : NULL;
            return id;
        }
        if (word[1] == '-' && strlen(option->name) == size && memcmp(option->name, word + 2, size) == 0) {
            *attached = word[2 + size] ? word + 3 + size : NULL;
            return id;
        }
    }
    return OPTION_END;
}

static bool take_option(struct arguments *arguments, char *const **words, unsigned command,
                        const char *command_name, struct error *error) {
    const char *word = **words, *value = NULL;
    enum option_id id = find_option(word, &value);
    if (id == OPTION_END)
        return fail(error, ERROR_USAGE, "there is no option '%s'; see `nimsum %s --help`",
                    excerpt_of(word, strlen(word)).text, command_name);
    const struct option *option = &option_table[id];
    if (!((option->commands | option->ignored_by) & command))
        return fail(error, ERROR_USAGE, "%s does not take --%s; see `nimsum %s --help`", command_name,
                    option->name, command_name);
    if (value && !option->value) return fail(error, ERROR_USAGE, "--%s takes no value", option->name);
    if (!value && option->value && !option->is_value_optional && !(value = *++*words))
        return fail(error, ERROR_USAGE, "--%s needs a value: --%s %s", option->name, option->name,
                    option->value);
    arguments->values[id] = value ? value : "";
    if (id == OPTION_PROGRESS || id == OPTION_NO_PROGRESS)
        arguments->values[id == OPTION_PROGRESS ? OPTION_NO_PROGRESS : OPTION_PROGRESS] = NULL;
    return true;
}

static bool imply_problem(struct arguments *arguments, struct error *error) {
    const char *id = arguments->values[OPTION_PROBLEM];
    const struct catalogue_entry *entry = catalogue_named(id);
    if (!entry)
        return fail(error, ERROR_USAGE, "there is no problem '%s'; `nimsum list problems` shows them",
                    excerpt_of(id, strlen(id)).text);
    const char *implied[OPTION_END] = {
        [OPTION_FROM] = entry->from,
        [OPTION_WIDTH] = entry->width,
        [OPTION_GAME] = entry->game,
        [OPTION_WIN] = entry->win,
        [OPTION_LOSE] = entry->lose,
        [OPTION_COUNT] = entry->count,
        [OPTION_HEAPS] = entry->heaps,
        [OPTION_SIZE] = entry->size,
        [OPTION_TOTAL_HEAPS] = entry->total_heaps,
        [OPTION_ONE_LINE] = entry->is_one_line ? "" : NULL,
        [OPTION_ALL_MOVES] = entry->has_all_moves ? "" : NULL,
    };
    for (size_t option = 0; option < OPTION_END; option++) {
        arguments->is_implied[option] = !arguments->values[option] && implied[option];
        if (arguments->is_implied[option]) arguments->values[option] = implied[option];
    }
    return true;
}

bool arguments_parse(struct arguments *arguments, char *const *words, unsigned command,
                     const char *command_name, struct error *error) {
    size_t count = 0;
    while (words[count]) count++;
    *arguments = (struct arguments){.operands = calloc(count + 1, sizeof(const char *))};
    if (!arguments->operands) return fail_memory(error);
    for (bool takes_options = true; *words; words++) {
        const char *word = *words;
        bool is_negative_heap = command == EXPLAIN && word[0] == '-' && is_digit(word[1]);
        if (takes_options && same_text(word, "--")) {
            takes_options = false;
        } else if (takes_options && word[0] == '-' && word[1] && !is_negative_heap) {
            if (!take_option(arguments, &words, command, command_name, error)) return false;
        } else {
            arguments->operands[arguments->operand_count++] = word;
            /* What follows a solution's name is its own. */
            takes_options &= command != STRESS;
        }
    }
    return !has_option(arguments, OPTION_PROBLEM) || imply_problem(arguments, error);
}

void arguments_free(struct arguments *arguments) {
    free(arguments->operands);
}

bool fail_option(const struct arguments *arguments, enum option_id option, const char *wanted,
                 struct error *error) {
    const char *value = arguments->values[option];
    return fail(error, ERROR_USAGE, "--%s takes %s, not '%s'", option_table[option].name, wanted,
                excerpt_of(value, strlen(value)).text);
}

bool read_count_option(const struct arguments *arguments, enum option_id option, struct range allowed,
                       uint64_t *count, struct error *error) {
    const char *value = arguments->values[option];
    if (!value || (parse_count(value, strlen(value), count) && range_holds(allowed, *count))) return true;
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a whole number from %" PRIu64 " to %" PRIu64, allowed.low, allowed.high);
    return fail_option(arguments, option, wanted, error);
}

bool read_range_option(const struct arguments *arguments, enum option_id option, struct range *range,
                       struct error *error) {
    const char *value = arguments->values[option];
    return !value || parse_range(value, strlen(value), range) ||
           fail_option(arguments, option, "a whole number below 2^64, or a rising range such as 3..1e9",
                       error);
}

bool read_share_option(const struct arguments *arguments, enum option_id option, uint64_t *share,
                       struct error *error) {
    const char *value = arguments->values[option];
    return !value || parse_share(value, strlen(value), share) ||
           fail_option(arguments, option, "a share from 0 to 1, with at most 18 decimals", error);
}

bool check_apart(const struct arguments *arguments, enum option_id option, const enum option_id *others,
                 struct error *error) {
    for (; was_typed(arguments, option) && *others != OPTION_END; others++)
        if (was_typed(arguments, *others))
            return fail(error, ERROR_USAGE, "--%s and --%s do not go together", option_table[option].name,
                        option_table[*others].name);
    return true;
}
