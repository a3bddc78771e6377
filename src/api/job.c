/* A job as a handle: opening it, setting its options, and stopping it. */
#include "api/job.h"

#include <unistd.h>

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

static bool open_job(const nimsum_job_setup *given, nimsum_job **job, struct error *error) {
    nimsum_job_setup setup;
    if (!job) return fail(error, ERROR_USAGE, "`job` is NULL");
    *job = NULL;
    if (!read_struct(&setup, sizeof setup, given, error)) return false;
    unsigned command = setup.command ? command_bit(setup.command) : EVAL;
    if (!command) return fail(error, ERROR_USAGE, "there is no command '%s'", EXCERPT(setup.command));
    const char *spelling = setup.spelling ? setup.spelling : "";
    bool has_flags = same_text(spelling, "flags");
    if (*spelling && !has_flags && !same_text(spelling, "keywords"))
        return fail(error, ERROR_USAGE, "`spelling` is \"flags\", \"keywords\" or NULL");
    if (!(*job = calloc(1, sizeof **job))) return fail_memory(error);
    (*job)->setup = setup;
    (*job)->command = command;
    (*job)->spelling = has_flags ? AS_FLAG : *spelling ? AS_KEYWORD : AS_NAME;
    return true;
}

nimsum_status nimsum_job_open(const nimsum_job_setup *setup, nimsum_job **job, nimsum_error *message) {
    struct error error;
    return status_of(open_job(setup, job, &error), &error, AS_NAME, message);
}

void nimsum_job_close(nimsum_job *job) {
    if (!job) return;
    for (struct texts *texts = job->given; texts < job->given + COUNT_OF(job->given); texts++) {
        while (texts->count) free(texts->items[--texts->count]);
        if (texts->items) free(texts->items); /* most are null, and a small job would notice the calls */
    }
    source_close(&job->source);
    source_close(&job->moves);
    buffer_free(&job->json);
    free(job);
}

bool add_text(struct texts *texts, const char *text, bool replaces, struct error *error) {
    char **items = realloc(texts->items, (texts->count + 1) * sizeof *items), *copy = NULL;
    if (items) texts->items = items;
    /* The text may be one that it replaces, so it is copied first. */
    if (!items || (text && !(copy = strdup(text)))) return fail_memory(error);
    while (replaces && texts->count) free(items[--texts->count]);
    if (copy) items[texts->count++] = copy;
    return true;
}

static bool give_option(nimsum_job *job, const char *name, const char *value, bool replaces) {
    struct error *error = &job->error;
    enum option_id option = name ? option_named(name) : OPTION_END;
    if (option == OPTION_END)
        return fail(error, ERROR_USAGE, "there is no option '%s'", name ? EXCERPT(name) : "");
    const struct option_row *row = &option_rows[option];
    if (!((row->commands | row->ignored_by) & job->command))
        return fail(error, ERROR_USAGE, "%s does not take " OPTION("%s") "; see `nimsum %s --help`",
                    command_name(job->command), name, command_name(job->command));
    if (value && *value && !row->shown.value)
        return fail(error, ERROR_USAGE, OPTION("%s") " takes no value", name);
    return add_text(&job->given[option], value, replaces, error);
}

nimsum_status nimsum_job_set(nimsum_job *job, const char *name, const char *value, nimsum_error *message) {
    return job_status(job, give_option(job, name, value, true), message);
}

nimsum_status nimsum_job_add(nimsum_job *job, const char *name, const char *value, nimsum_error *message) {
    return job_status(job, give_option(job, name, value, false), message);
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
    return &job->pass.stats;
}

void nimsum_job_stop(nimsum_job *job) {
    job->control.stop = true;
}

const char *nimsum_job_abandon(nimsum_job *job) {
    kill_reference(&job->reference);
    if (job->unfinished.exists) unlink(job->unfinished.path);
    return job->control.input_name;
}
