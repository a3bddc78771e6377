/* A build tool. It prints the man page or a shell's completions from the tables of commands and options. */
#include "cli/command.h"
#include "game/game.h"

static void print_escaped(const char *text, const char *special, const char *const *replacements) {
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(replacements[found - special], stdout);
        else
            putchar(*text);
    }
}

static void print_roff(const char *before, const char *text, const char *end) {
    fputs(before, stdout);
    print_escaped(text, "\\-'^", (const char *[]){"\\e", "\\-", "\\(aq", "\\(ha"});
    fputs(end, stdout);
}

static void print_man_page(void) {
    const struct command *command;
    puts(".TH NIMSUM 1 \"\" \"nimsum " NIMSUM_VERSION "\"\n.SH NAME\nnimsum \\- " PURPOSE
         "\n.SH SYNOPSIS\n.nf");
    for (size_t index = 0; (command = command_at(index)); index++) {
        printf(index == 0 ? "\\fBnimsum\\fR [\\fB%s\\fR]" : "\\fBnimsum %s\\fR", command->name);
        print_roff(" [options]", command->operands, "\n");
    }
    puts(".fi\n.SH COMMANDS");
    for (size_t index = 0; (command = command_at(index)); index++) {
        print_roff(".SS ", command->name, "\n");
        print_roff("", command->details, "\n.PP\n.EX\n");
        print_roff("", command->examples, ".EE\n");
    }
    puts(".SH OPTIONS");
    for (const nimsum_option *option = NULL; (option = next_option(NULL, option));) {
        print_roff(".TP\n\\fB", label_of(option).text, "\\fR\n");
        print_roff("", option->help, "\n.br\nFor:");
        for (size_t index = 0; (command = command_at(index)); index++)
            for (const nimsum_option *own = NULL; (own = next_option(command->name, own));)
                if (own == option) printf(" %s", command->name);
        putchar('\n');
    }
    puts(".SH GAMES");
    for (size_t index = 0; named_game_at(index); index++) {
        print_roff(".TP\n\\fB", named_game_at(index)->syntax, "\\fR\n");
        print_roff("", named_game_at(index)->description, "\n");
    }
    puts(".SH ENVIRONMENT\n.TP\n.B OMP_NUM_THREADS\nLowers the default number of threads.\n"
         ".TP\n.B TMPDIR\nHolds output while a count that must open it is not yet known.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/nimsum under the installation's prefix.");
}

static void print_choices(const nimsum_option *option) {
    for (size_t index = 0; option->choice(index); index++)
        printf("%s%s", index ? " " : "", option->choice(index));
}

static void print_command_names(void) {
    for (size_t index = 0; command_at(index); index++) printf(" %s", command_at(index)->name);
}

static void print_bash(void) {
    puts("_nimsum() {\n    local word=${COMP_WORDS[COMP_CWORD]} words=\n    case ${COMP_WORDS[COMP_CWORD - "
         "1]} in");
    for (const nimsum_option *option = NULL; (option = next_option(NULL, option));) {
        if (!option->value || option->is_value_optional) continue;
        printf(option->letter ? "    --%s | -%c) " : "    --%s) ", option->name, option->letter);
        fputs(option->choice ? "words='" : "return", stdout);
        if (option->choice) print_choices(option);
        puts(option->choice ? "' ;;" : " ;;");
    }
    puts("    list) words='kernels games problems' ;;\n    esac\n"
         "    if [[ -z $words && $word == -* ]]; then\n        case ${COMP_WORDS[1]} in");
    for (size_t index = 1; command_at(index - 1); index++) {
        const struct command *command = command_at(command_at(index) ? index : 0);
        printf("        %s) words='", command_at(index) ? command->name : "*");
        for (const nimsum_option *option = NULL; (option = next_option(command->name, option));)
            printf(" --%s", option->name);
        puts("' ;;");
    }
    fputs("        esac\n    elif ((COMP_CWORD == 1)); then\n        words='", stdout);
    print_command_names();
    puts("'\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
         "complete -o default -F _nimsum nimsum");
}

static void print_zsh_option(const nimsum_option *option, const char *dashes, const char *name,
                             const char *joint) {
    printf("        '%s%s%s[", dashes, name, option->value ? joint : "");
    print_escaped(option->help, "\\[]:'", (const char *[]){"\\\\", "\\[", "\\]", "\\:", "'\\''"});
    putchar(']');
    if (option->value)
        printf(":%s%s:%s", option->is_value_optional ? ":" : "", option->value,
               option->choice                                                        ? "("
               : same_text(option->value, "FILE") || same_text(option->value, "DIR") ? "_files"
                                                                                     : " ");
    if (option->choice) print_choices(option);
    puts(option->choice ? ")' \\" : "' \\");
}

static void print_zsh(void) {
    const struct command *command;
    fputs("#compdef nimsum\n\nlocal name=eval\nlocal -a names=(", stdout);
    print_command_names();
    puts(
        " )\nif ((CURRENT == 2)) && [[ $words[2] != -* ]]; then\n"
        "    _alternative 'commands:command:compadd -a names' 'files:file:_files'\n    return\n"
        "elif ((${names[(Ie)$words[2]]})); then\n    name=$words[2]\n    shift words\n    ((CURRENT--))\nfi\n"
        "case $name in");
    for (size_t index = 0; (command = command_at(index)); index++) {
        printf("%s)\n    _arguments -S \\\n", command->name);
        for (const nimsum_option *option = NULL; (option = next_option(command->name, option));) {
            print_zsh_option(option, "--", option->name, option->is_value_optional ? "=-" : "=");
            if (option->letter) print_zsh_option(option, "-", (char[]){option->letter, '\0'}, "+");
        }
        puts(command == &list_command ? "        ':topic:(kernels games problems)' ;;"
                                      : "        '*:file:_files' ;;");
    }
    puts("esac");
}

int main(int count, char **words) {
    if (count != 3 || !freopen(words[2], "w", stdout)) {
        fputs("usage: nimsum-manual man|bash|zsh FILE\n", stderr);
        return 2;
    }
    (same_text(words[1], "man") ? print_man_page : same_text(words[1], "bash") ? print_bash : print_zsh)();
    return fclose(stdout) != 0;
}
