/* A job's life: opening it, setting its options, and running it. */
#include "api/job.h"

#include <stdarg.h>
#include <unistd.h>

#include "api/cases.h"
#include "api/idle.h"
#include "base/limits.h"
#include "engine/thread.h"
#include "problem/reference.h"

static bool open_job(nimsum_job *job, const nimsum_job_setup *given, struct error *error) {
    nimsum_job_setup *setup = &job->setup;
    if (!read_struct(setup, sizeof *setup, given, error)) return false;
    const char *command = setup->command ? setup->command : "eval",
               *spelling = setup->spelling ? setup->spelling : "";
    if (!command_bit(command))
        return fail(error, ERROR_USAGE, "there is no command '%s'",
                    excerpt_of(command, strlen(command)).text);
    memcpy(job->command, command, strlen(command));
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

void nimsum_job_close(nimsum_job *job) {
    if (!job) return;
    for (size_t option = 0; option < OPTION_END; option++) free(job->given[option]);
    for (size_t index = 0; index < ITEM_COUNT(char *, job->paths); index++)
        free(ITEMS(char *, job->paths)[index]);
    buffer_free(&job->paths);
    buffer_free(&job->arrays);
    arrow_stream_close(job->arrow);
    buffer_free(&job->targets);
    buffer_free(&job->json);
    free(job);
}

static bool set_option(nimsum_job *job, const char *name, const char *value, struct error *error) {
    enum option_id id = name ? option_named(name) : OPTION_END;
    if (id == OPTION_END)
        return fail(error, ERROR_USAGE, "there is no option '%s'",
                    excerpt_of(name, name ? strlen(name) : 0).text);
    const struct option *option = &option_table[id];
    if (!((option->commands | option->ignored_by) & command_bit(job->command)))
        return fail(error, ERROR_USAGE, "%s does not take " OPTION("%s") "; see `nimsum %s --help`",
                    job->command, name, job->command);
    if (value && *value && !option->shown.value)
        return fail(error, ERROR_USAGE, OPTION("%s") " takes no value", name);
    char *copy = value ? strdup(value) : NULL;
    if (value && !copy) return fail_memory(error);
    free(job->given[id]);
    job->given[id] = copy;
    return true;
}

nimsum_status nimsum_job_set(nimsum_job *job, const char *name, const char *value, nimsum_error *message) {
    struct error error;
    return status_of(set_option(job, name, value, &error), &error, job->spelling, message);
}

const char *nimsum_job_get(const nimsum_job *job, const char *name) {
    enum option_id id = option_named(name);
    return id == OPTION_END ? NULL : job->given[id];
}

static bool borrow_game(nimsum_job *job, struct error *error) {
    for (const enum option_id *option = OPTIONS(OPTION_GAME, OPTION_KERNEL, OPTION_TABLE_LIMIT);
         *option != OPTION_END; option++)
        if (has_option(&job->settings, *option))
            return fail(error, ERROR_USAGE, "the evaluator has settled " OPTION("%s") " already",
                        option_name(*option));
    job->kernel = &job->setup.evaluator->kernel;
    /* The copy shares the evaluator's tables, but gives up computing them when this job is stopped. */
    job->own_evaluator.game = job->setup.evaluator->game;
    job->own_evaluator.game.setup.stop = &job->control.stop;
    job->game = &job->own_evaluator.game;
    return true;
}

static bool open_game(nimsum_job *job, struct error *error) {
    const struct settings *settings = &job->settings;
    nimsum_evaluator *own = &job->own_evaluator;
    const char *name = settings->values[OPTION_GAME];
    struct game_setup setup = {&own->kernel, DEFAULT_TABLE_LIMIT, load_pairs, &job->control.stop};
    job->kernel = &own->kernel;
    job->game = &own->game;
    return read_count_option(settings, OPTION_TABLE_LIMIT, (struct range){0, LARGEST_TABLE_LIMIT},
                             &setup.table_limit, error) &&
           kernel_select(&own->kernel, settings->values[OPTION_KERNEL], error) &&
           (job->cases.game ? open_game_of_cases(job, &setup, error)
                            : game_open(&own->game, name ? name : "nim", &setup, error));
}

bool job_begin(nimsum_job *job, struct error *error) {
    struct settings *settings = &job->settings;
    *settings = (struct settings){0};
    memcpy(settings->values, job->given, sizeof settings->values);
    if (!imply_problem(settings, error) || !read_case_option(job, error) ||
        !(job->setup.evaluator ? borrow_game : open_game)(job, error))
        return false;
    if (has_option(settings, OPTION_KEEP) && !has_option(settings, OPTION_SUMMARY) &&
        !(job->keep = keep_open(settings->values[OPTION_KEEP])))
        return fail_memory(error);
    note_idle_for_command(job);
    return true;
}

void job_end(nimsum_job *job) {
    keep_close(job->keep);
    job->keep = NULL;
    if (!job->setup.evaluator) game_close(&job->own_evaluator.game);
}

void job_note(const nimsum_job *job, bool is_warning, const char *format, ...) {
    char marked[sizeof(nimsum_error)], line[sizeof(nimsum_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(marked, sizeof marked, format, arguments);
    va_end(arguments);
    respell(marked, job->spelling, line, sizeof line);
    if (job->setup.on_note) job->setup.on_note(job->setup.context, is_warning, line);
}

struct running {
    nimsum_job *job;
    nimsum_progress *progress;
    void *context;
    struct error error;
    bool is_done;
};

static void run_command(void *context) {
    static const struct {
        unsigned bit;
        bool (*run)(nimsum_job *job, struct error *error);
    } commands[] = {{EVAL, run_eval},   {CONVERT, run_convert}, {GEN, run_gen},
                    {TABLE, run_table}, {STATS, run_stats},     {PLAY, run_play}};
    struct running *running = context;
    nimsum_job *job = running->job;
    size_t index = 0;
    while (index < COUNT_OF(commands) && commands[index].bit != command_bit(job->command)) index++;
    running->is_done =
        index < COUNT_OF(commands)
            ? job_begin(job, &running->error) && commands[index].run(job, &running->error)
            : fail(&running->error, ERROR_USAGE, "only the command line runs %s", job->command);
    job_end(job);
}

static void show_progress(void *context) {
    const struct running *running = context;
    nimsum_job *job = running->job;
    if (!job->control.stop && running->progress(running->context, job->control.positions, job->control.share))
        nimsum_job_stop(job);
}

nimsum_status nimsum_job_run(nimsum_job *job, nimsum_progress *progress, void *context,
                             nimsum_error *message) {
    struct running running = {.job = job, .progress = progress, .context = context};
    job->stats = (nimsum_stats){0};
    job->control.positions = 0;
    job->control.share = -1;
    if (!(progress && call_on_new_thread(run_command, &running, show_progress)) &&
        !call_with_stack(run_command, &running))
        fail(&running.error, ERROR_MEMORY,
             "this thread's stack is too small, and no other thread can be started");
    job->control.stop = false;
    return status_of(running.is_done, &running.error, job->spelling, message);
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
