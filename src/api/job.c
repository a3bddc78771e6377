/* A job as a handle: opening it, setting its options, and what every public function does with its arguments
 * and its outcome. */
#include "api/job.h"

#include <unistd.h>

#include "contest/program.h"

bool read_struct(void *own, size_t own_size, const void *given, struct error *error) {
    enum { LARGEST_STRUCT = 4096 };
    memset(own, 0, own_size);
    if (!given) return true;
    size_t size = *(const size_t *)given;
    if (size < sizeof size || size > LARGEST_STRUCT)
        return fail(error, ERROR_USAGE, "set the struct's `size` to its sizeof");
    for (size_t at = own_size; at < size; at++)
        if (((const uint8_t *)given)[at])
            return fail(error, ERROR_USAGE,
                        "the struct sets a member that nimsum " NIMSUM_VERSION " does not have");
    memcpy(own, given, smaller(size, own_size));
    return true;
}

static bool open_job(nimsum_job *job, const nimsum_job_setup *given, struct error *error) {
    nimsum_job_setup *setup = &job->setup;
    if (!read_struct(setup, sizeof *setup, given, error)) return false;
    const char *command = setup->command ? setup->command : "eval",
               *spelling = setup->spelling ? setup->spelling : "";
    if (!(job->command = command_bit(command)))
        return fail(error, ERROR_USAGE, "there is no command '%s'",
                    excerpt_of(command, strlen(command)).text);
    job->spelling = same_text(spelling, "flags")      ? AS_FLAG
                    : same_text(spelling, "keywords") ? AS_KEYWORD
                                                      : AS_NAME;
    return job->spelling != AS_NAME || !*spelling ||
           fail(error, ERROR_USAGE, "`spelling` is \"flags\", \"keywords\" or NULL");
}

nimsum_status nimsum_job_open(const nimsum_job_setup *setup, nimsum_job **job, nimsum_error *message) {
    struct error error;
    if (!job) return status_of(fail(&error, ERROR_USAGE, "`job` is NULL"), &error, AS_NAME, message);
    *job = calloc(1, sizeof **job);
    if (*job ? open_job(*job, setup, &error) : fail_memory(&error)) return NIMSUM_OK;
    free(*job);
    *job = NULL;
    return status_of(false, &error, AS_NAME, message);
}

static void clear_texts(struct texts *texts) {
    while (texts->count) free(texts->items[--texts->count]);
    free(texts->items);
    texts->items = NULL;
}

void nimsum_job_close(nimsum_job *job) {
    if (!job) return;
    for (size_t option = 0; option < OPTION_END; option++)
        if (job->given[option].items) clear_texts(&job->given[option]);
    source_close(&job->source);
    source_close(&job->moves);
    buffer_free(&job->targets);
    buffer_free(&job->json);
    free(job);
}

static bool add_text(struct texts *texts, const char *text, struct error *error) {
    char **items = realloc(texts->items, (texts->count + 1) * sizeof *items);
    if (!items) return fail_memory(error);
    texts->items = items;
    if (!(items[texts->count] = strdup(text))) return fail_memory(error);
    texts->count++;
    return true;
}

static bool give_option(nimsum_job *job, const char *name, const char *value, bool replaces,
                        struct error *error) {
    enum option_id option = name ? option_named(name) : OPTION_END;
    if (option == OPTION_END)
        return fail(error, ERROR_USAGE, "there is no option '%s'",
                    excerpt_of(name, name ? strlen(name) : 0).text);
    const struct option_row *row = &option_rows[option];
    if (!((row->commands | row->ignored_by) & job->command))
        return fail(error, ERROR_USAGE, "%s does not take " OPTION("%s") "; see `nimsum %s --help`",
                    command_name(job->command), name, command_name(job->command));
    if (value && *value && !row->shown.value)
        return fail(error, ERROR_USAGE, OPTION("%s") " takes no value", name);
    if (!replaces) return !value || add_text(&job->given[option], value, error);
    /* The value may be the text that it replaces, so it is copied first. */
    struct texts old = job->given[option];
    job->given[option] = (struct texts){0};
    bool is_set = !value || add_text(&job->given[option], value, error);
    clear_texts(&old);
    return is_set;
}

nimsum_status nimsum_job_set(nimsum_job *job, const char *name, const char *value, nimsum_error *message) {
    struct error error;
    return status_of(give_option(job, name, value, true, &error), &error, job->spelling, message);
}

nimsum_status nimsum_job_add(nimsum_job *job, const char *name, const char *value, nimsum_error *message) {
    struct error error;
    return status_of(give_option(job, name, value, false, &error), &error, job->spelling, message);
}

const char *nimsum_job_get(const nimsum_job *job, const char *name) {
    enum option_id option = option_named(name);
    if (option == OPTION_END || job->given[option].count == 0) return NULL;
    return job->given[option].items[job->given[option].count - 1];
}

void job_note(const nimsum_job *job, bool is_warning, const char *format, ...) {
    char marked[sizeof(nimsum_error)], line[sizeof(nimsum_error)];
    PRINT_ARGUMENTS(marked, sizeof marked, format);
    respell(marked, job->spelling, line, sizeof line);
    if (job->setup.on_note) job->setup.on_note(job->setup.context, is_warning, line);
}

const nimsum_stats *nimsum_job_stats(const nimsum_job *job) {
    return &job->stats;
}

void nimsum_job_stop(nimsum_job *job) {
    job->control.stop = true;
}

const char *nimsum_job_abandon(nimsum_job *job) {
    kill_reference(&job->reference_group);
    if (job->unfinished.exists) unlink(job->unfinished.path);
    return job->control.input_name;
}
