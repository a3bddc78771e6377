#include "cli/command.h"

static const struct command *const commands[] = {
    &eval_command,  &convert_command,  &gen_command,   &stats_command,  &play_command, &explain_command,
    &table_command, &validate_command, &check_command, &stress_command, &list_command,
};

const struct command *command_at(size_t index) {
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

const struct command *command_named(const char *name) {
    for (size_t index = 0; command_at(index); index++)
        if (same_text(name, commands[index]->name)) return commands[index];
    return NULL;
}

nimsum_status fail_usage(nimsum_error *error, const char *format, ...) {
    PRINT_ARGUMENTS(error->message, sizeof error->message, format);
    /* The message may quote a word of the user's, which must not drive the terminal. */
    for (char *byte = error->message; *byte; byte++)
        if ((unsigned char)*byte < ' ' || *byte == 0x7f) *byte = '?';
    return NIMSUM_BAD_ARGUMENT;
}

enum { PAGE_WIDTH = 100, HELP_COLUMN = 26 };

const nimsum_option *next_option(const char *command, const nimsum_option *last) {
    size_t index = 0;
    while (last && nimsum_option_at(command, index++) != last) continue;
    return nimsum_option_at(command, index);
}

struct option_label label_of(const nimsum_option *option) {
    struct option_label label;
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    snprintf(label.text, sizeof label.text, option->is_value_optional ? "%s--%s[=%s%s]" : "%s--%s%s%s",
             option->letter ? letter : "", option->name,
             option->value && !option->is_value_optional ? " " : "", option->value ? option->value : "");
    return label;
}

/* The cursor is at the indent already. */
static void print_wrapped(const char *text, int indent) {
    while (strlen(text) > (size_t)(PAGE_WIDTH - indent)) {
        const char *blank = text + PAGE_WIDTH - indent - 1;
        while (*blank != ' ') blank--;
        printf("%.*s\n%*s", (int)(blank - text), text, indent, "");
        text = blank + 1;
    }
    puts(text);
}

void print_overview(FILE *stream) {
    fputs("nimsum: " PURPOSE "\n\nUsage: nimsum [COMMAND] [options] [FILE...]\n\nCommands:\n", stream);
    const struct command *command;
    for (size_t index = 0; (command = command_at(index)); index++)
        fprintf(stream, "  %-10s%s%s\n", command->name, command->summary, index ? "" : " (the default)");
    fputs("\nTry `nimsum explain 3 6 9`, `nimsum --help` or `nimsum COMMAND --help`.\n", stream);
}

void print_help(const struct command *command, bool lists_commands) {
    if (lists_commands) {
        print_overview(stdout);
        putchar('\n');
    }
    printf("Usage: nimsum %s [options]%s\n\n", command->name, command->operands);
    print_wrapped(command->details, 0);
    puts("\nOptions:");
    for (const nimsum_option *option = NULL; (option = next_option(command->name, option));) {
        int room = HELP_COLUMN - printf("  %s", label_of(option).text);
        printf(room > 0 ? "%*s" : "\n%*s", room > 0 ? room : HELP_COLUMN, "");
        print_wrapped(option->help, HELP_COLUMN);
    }
    printf("\nExamples:\n%s", command->examples);
}
