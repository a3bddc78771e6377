/* The command line: its words become a job's options and operands, and its outcome an exit status. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <strings.h>
#include <unistd.h>

#include "cli/command.h"

/* A closed standard stream stays unusable, but no file that is opened later takes its number. */
static void hold_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static bool is_option(const char *word) {
    return word[0] == '-' && word[1];
}

/* Sets `attached` to the option's value, if that is in the same word. */
static const nimsum_option *find_option(const char *word, const char **attached) {
    size_t size = strcspn(word + 2, "=");
    const nimsum_option *option;
    for (size_t index = 0; (option = nimsum_option_at(NULL, index)); index++) {
        if (option->takes_one_dash && strcasecmp(word + 1, option->name) == 0) return option;
        if (word[1] == option->letter) {
            *attached = word[2] ? word + 2 : NULL;
            return option;
        }
        if (word[1] == '-' && strlen(option->name) == size && memcmp(option->name, word + 2, size) == 0) {
            *attached = word[2 + size] ? word + 3 + size : NULL;
            return option;
        }
    }
    return NULL;
}

static nimsum_status take_option(const struct invocation *invocation, char *const **words,
                                 nimsum_error *error) {
    const char *word = **words, *value = NULL;
    const nimsum_option *option = find_option(word, &value);
    if (!option)
        return fail_usage(error, "there is no option '%.80s'; see `nimsum %s --help`", word,
                          invocation->command->name);
    /* Adding no value finds out whether the command takes the option. */
    nimsum_status status = nimsum_job_add(invocation->job, option->name, NULL, error);
    if (status) return status;
    if (value && !option->value) return fail_usage(error, "--%s takes no value", option->name);
    if (!value && option->value && !option->is_value_optional && !(value = *++*words))
        return fail_usage(error, "--%s needs a value: --%s %s", option->name, option->name, option->value);
    /* The later of --progress and --no-progress counts. */
    if (same_text(option->name, "no-progress")) nimsum_job_set(invocation->job, "progress", NULL, NULL);
    return nimsum_job_add(invocation->job, option->name, value ? value : "", error);
}

/* Splits the words after the command's name into options and operands. getopt_long() would accept
 * abbreviations, and each new option could then break someone's script. */
static nimsum_status parse_arguments(struct invocation *invocation, char *const *words, nimsum_error *error) {
    const struct command *command = invocation->command;
    const char *after_file = NULL; /* the operand that directly follows --against FILE */
    for (bool takes_options = true; *words; words++) {
        const char *word = *words;
        bool is_number = command->takes_negative_numbers && word[0] == '-' && isdigit((unsigned char)word[1]);
        if (takes_options && same_text(word, "--")) {
            takes_options = false;
        } else if (takes_options && is_option(word) && !is_number) {
            nimsum_status status = take_option(invocation, &words, error);
            if (status) return status;
            if (strncmp(word, "--against", strlen("--against")) == 0 && words[1] && !is_option(words[1]))
                after_file = words[1];
        } else {
            invocation->operands[invocation->operand_count++] = word;
            takes_options &= !command->takes_command_line;
        }
    }
    /* The shell expands `--against train-*.csv test.csv` so that all but one of those files become inputs. */
    if (after_file && invocation->operand_count > 1)
        return fail_usage(
            error,
            "--against takes one file, so '%.200s' would be an input; give --against before each "
            "file to compare with, and put the inputs first",
            after_file);
    return NIMSUM_OK;
}

static void print_note(void *context, int is_warning, const char *line) {
    (void)context;
    fprintf(stderr, "%s%s\n", is_warning ? "nimsum: note: " : "", line);
}

static nimsum_status run_command(struct invocation *invocation, nimsum_error *error) {
    const struct command *command = invocation->command;
    const char *first = invocation->operands[0];
    if (command == &eval_command && first && command_named(first) && access(first, F_OK) != 0)
        return fail_usage(error, "the command comes first: nimsum %s [options]", first);
    if (invocation->operand_count < command->operand_counts.fewest ||
        invocation->operand_count > command->operand_counts.most)
        return fail_usage(error, "write nimsum %s [options]%s; see `nimsum %s --help`", command->name,
                          command->operands, command->name);
    return command->run(invocation, error);
}

static nimsum_status run(struct invocation *invocation, bool is_named, nimsum_error *error) {
    nimsum_job_setup setup = {sizeof setup, invocation->command->name, .may_map = 1, .spelling = "flags",
                              .on_note = print_note};
    nimsum_status status = nimsum_job_open(&setup, &invocation->job, error);
    loose_ends.job = invocation->job;
    if (!status) status = parse_arguments(invocation, invocation->words + 1 + is_named, error);
    if (status) return status;
    if (nimsum_job_get(invocation->job, "help"))
        print_help(invocation->command, !is_named);
    else if (nimsum_job_get(invocation->job, "version"))
        printf("nimsum %s\n", nimsum_version());
    else
        status = run_command(invocation, error);
    if (status || (fflush(stdout) == 0 && !ferror(stdout))) return status;
    snprintf(error->message, sizeof error->message, "<stdout>: cannot write: %s", strerror(errno));
    return errno == EPIPE ? NIMSUM_BROKEN_PIPE : NIMSUM_SYSTEM_ERROR;
}

int main(int count, char **words) {
    enum { USAGE_STATUS = 2 };
    hold_standard_descriptors();
    if (count < 1 || (count == 1 && isatty(STDIN_FILENO))) {
        print_overview(stderr);
        return USAGE_STATUS;
    }
    handle_signals();
    const struct command *named = count > 1 ? command_named(words[1]) : NULL;
    const struct command *command = named ? named : &eval_command;
    struct invocation invocation = {
        .words = words, .command = command, .operands = calloc((size_t)count, sizeof(const char *))};
    nimsum_error error = {.message = "out of memory"};
    nimsum_status status = invocation.operands ? run(&invocation, named != NULL, &error) : NIMSUM_NO_MEMORY;
    loose_ends.job = NULL;
    nimsum_job_close(invocation.job);
    free(invocation.operands);
    if (status == NIMSUM_OK) return invocation.status;
    if (status == NIMSUM_BROKEN_PIPE) end_by_signal(SIGPIPE);
    fprintf(stderr, "nimsum: %s\n", error.message);
    if (command->failure_status) return command->failure_status;
    return status == NIMSUM_BAD_ARGUMENT ? USAGE_STATUS : EXIT_FAILURE;
}
