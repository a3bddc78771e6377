#include "contest/program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/format.h"
#include "io/descriptor.h"

extern char **environ;

enum { KEPT_COMPLAINTS = 1 << 20 }; /* standard error may be of any length, but must not fill the disk */

bool program_open(struct program *program, struct error *error) {
    for (; program->open_files < PROGRAM_FILES; program->open_files++)
        if ((program->files[program->open_files] = open_spool(error)) < 0) return false;
    fcntl(program->files[PROGRAM_COMPLAINTS], F_SETFL, O_APPEND); /* so that it can be cut short in a run */
    return true;
}

void program_close(struct program *program) {
    while (program->open_files > 0) close(program->files[--program->open_files]);
    free(program->own_words);
    program->own_words = NULL;
}

/* This process's environment, with the program's own OUTPUT_PATH if it has one. Null if memory ran out. The
 * path through /proc also serves a program whose launcher closes the descriptors that it does not know. */
static char **environment_of(const struct program *program, char variable[64]) {
    size_t count = 0, kept = 0, name_size = strlen("OUTPUT_PATH=");
    snprintf(variable, 64, "OUTPUT_PATH=/proc/%d/fd/%d", (int)getpid(), program->files[PROGRAM_OUTPUT_PATH]);
    if (access(variable + name_size, W_OK) != 0) stpcpy(variable + name_size, "/dev/fd/3");
    while (environ && environ[count]) count++;
    char **environment = calloc(count + 2, sizeof *environment);
    for (size_t index = 0; environment && index < count; index++)
        if (!program->has_output_path || strncmp(environ[index], variable, name_size) != 0)
            environment[kept++] = environ[index];
    if (environment && program->has_output_path) environment[kept] = variable;
    return environment;
}

void program_start(const struct program *program, struct run *run) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    char variable[64], **environment = environment_of(program, variable);
    int code = environment ? 0 : ENOMEM;
    for (int file = 0; file < PROGRAM_OUTPUT_PATH + program->has_output_path && !code; file++)
        code = posix_spawn_file_actions_adddup2(&actions, program->files[file], file);
    if (!code)
        code = posix_spawnp(&run->process, program->command[0], &actions, &attributes,
                            (char *const *)program->command, environment);
    if (code) run->process = 0;
    run->start_error = code;
    run->start_time = seconds_now();
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
}

static uint64_t size_of(const struct program *program, size_t file) {
    struct stat status;
    return fstat(program->files[file], &status) == 0 ? (uint64_t)status.st_size : 0;
}

PRINTF_LIKE(3) static void rule(struct run *run, enum ruling ruling, const char *format, ...) {
    run->ruling = ruling;
    PRINT_ARGUMENTS(run->detail.message, sizeof run->detail.message, format);
}

/* Rules on the run so far, and returns whether it may still be accepted. A brute force gets more time. */
static bool rule_on_run(const struct program *program, struct run *run) {
    if (size_of(program, PROGRAM_OUTPUT) + size_of(program, PROGRAM_OUTPUT_PATH) > run->output_cap)
        rule(run, RULING_WRONG_ANSWER, "it wrote far more than the answer, and was stopped");
    else if (run->clock_seconds > (program->supervise ? 3 : 5) * program->seconds)
        rule(run, RULING_TIME_LIMIT, "it had not ended after %s times %g s on the clock",
             program->supervise ? "three" : "five", program->seconds);
    else if (run->megabytes > (double)program->megabytes)
        rule(run, RULING_MEMORY_LIMIT, "it used more than %" PRIu64 " MB", program->megabytes);
    else if (run->cpu_seconds > program->seconds)
        rule(run, RULING_TIME_LIMIT, "it took more than %g s of CPU time", program->seconds);
    else if (WIFSIGNALED(run->status))
        rule(run, RULING_CRASH, "it died of signal %d (%s)", WTERMSIG(run->status),
             strsignal(WTERMSIG(run->status)));
    else if (run->status)
        rule(run, RULING_CRASH, "it exited with status %d", WEXITSTATUS(run->status));
    return run->ruling == RULING_ACCEPTED;
}

/* The naps grow with the run, so they add at most a tenth to it. A process that has exited is left unreaped,
 * so that its number still stands for its group. */
bool program_goes_on(const struct program *program, struct run *run) {
    enum { SHORTEST_NAP = 100000, LONGEST_NAP = 10000000 }; /* nanoseconds */
    uint64_t nap = smaller(SHORTEST_NAP + (uint64_t)(run->clock_seconds * 1e8), LONGEST_NAP);
    siginfo_t news = {0};
    if (!run->process || !rule_on_run(program, run)) return false;
    nanosleep(&(struct timespec){0, (long)nap}, NULL);
    if (waitid(P_PID, (id_t)run->process, &news, WEXITED | WNOHANG | WNOWAIT) != 0 && errno == ECHILD) {
        run->start_error = ECHILD;
        run->process = 0;
    }
    if (news.si_pid) return false;
    run->clock_seconds = seconds_now() - run->start_time;
    return size_of(program, PROGRAM_COMPLAINTS) <= KEPT_COMPLAINTS ||
           ftruncate(program->files[PROGRAM_COMPLAINTS], KEPT_COMPLAINTS / 2) == 0;
}

/* Stands for the group while the reference is being started. No process has this number. */
enum { GROUP_IS_STARTING = INT_MAX };

void kill_reference(const struct program *reference) {
    int group;
    while ((group = reference->group) == GROUP_IS_STARTING) continue;
    if (group) kill(-group, SIGKILL);
}

/* Signals wait until the group is noted, or one of them could leave the reference running. */
static bool watch_reference(struct program *reference, struct run *run, struct error *error) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    reference->group = GROUP_IS_STARTING;
    program_start(reference, run);
    reference->group = run->process;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    while (!*reference->stop && program_goes_on(reference, run)) continue;
    if (run->process) kill_reference(reference);
    reference->group = 0;
    while (run->process && waitpid(run->process, &run->status, 0) < 0 && errno == EINTR) continue;
    return !*reference->stop || fail_stopped(error);
}

static bool read_back(const struct program *program, size_t file, uint64_t cap, struct buffer *bytes,
                      struct error *error) {
    return buffer_resize(bytes, smaller(size_of(program, file), cap), error) &&
           read_fully_at(program->files[file], SPOOL_NAME, 0, bytes->bytes, bytes->size, error);
}

/* If the program has written to $OUTPUT_PATH, its standard output was only for debugging. Writing one byte
 * past the output shows a full disk, for which the program must not be blamed. */
bool program_run(struct program *program, const struct buffer *input, uint64_t output_cap, struct run *run,
                 struct error *error) {
    enum { BLOCK = 4096 };
    *run = (struct run){run->output, run->complaints, .output_cap = output_cap};
    for (size_t file = 0; file < PROGRAM_FILES; file++)
        if (ftruncate(program->files[file], 0) != 0 || lseek(program->files[file], 0, SEEK_SET) != 0)
            return fail_system(error, SPOOL_NAME, "write");
    if (!write_spool(program->files[PROGRAM_INPUT], 0, input->bytes, input->size, error) ||
        !(program->supervise ? program->supervise(program, run, error)
                             : watch_reference(program, run, error)))
        return false;
    if (run->start_error) return fail_to_start(program->command[0], run->start_error, error);
    if (run->ruling == RULING_ACCEPTED) rule_on_run(program, run);
    size_t output = size_of(program, PROGRAM_OUTPUT_PATH) ? PROGRAM_OUTPUT_PATH : PROGRAM_OUTPUT;
    return read_back(program, output, output_cap + 1, &run->output, error) &&
           read_back(program, PROGRAM_COMPLAINTS, 2 * KEPT_COMPLAINTS, &run->complaints, error) &&
           write_spool(program->files[output], run->output.size + BLOCK, "", 1, error);
}

struct file_start start_of_file(const char *path) {
    struct file_start start = {0};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        read_small_file(path, start.text, sizeof start.text);
    start.is_script = strncmp(start.text, "#!", 2) == 0 || ends_with(path, ".sh");
    start.has_crlf = start.is_script && start.text[strcspn(start.text, "\r\n")] == '\r';
    return start;
}

bool fail_to_start(const char *path, int code, struct error *error) {
    static const char *const compiled[] = {".c",  ".cc", ".cpp",  ".cxx", ".c++", ".cs",
                                           ".go", ".hs", ".java", ".kt",  ".pas", ".rs"};
    static const char *const interpreted[][2] = {
        {".py", "python3"}, {".sh", "sh"}, {".js", "node"}, {".rb", "ruby"}, {".pl", "perl"}};
    struct stat status;
    struct file_start start = start_of_file(path);
    bool names_interpreter = strncmp(start.text, "#!", 2) == 0;
    errno = code;
    fail_system(error, path, "run");
    error->kind = ERROR_USAGE;
    if (code == ECHILD)
        return error_append(error, "; it cannot be waited for, as SIGCHLD is ignored or handled");
    if (code != ENOENT && code != EACCES && code != ENOEXEC) return false;
    if (stat(path, &status) != 0)
        return strchr(path, ' ') &&
               error_append(error, "; give the command as separate words, with no quotes around it");
    if (S_ISDIR(status.st_mode)) return error_append(error, "; it is a folder");
    if (strncmp(start.text, "\xef\xbb\xbf#!", 5) == 0)
        return error_append(error, "; a byte order mark stands before its #! line");
    for (size_t index = 0; !names_interpreter && index < COUNT_OF(compiled); index++)
        if (ends_with(path, compiled[index]))
            return error_append(error, "; it is a source file, so compile it, and give the program");
    for (size_t index = 0; !names_interpreter && index < COUNT_OF(interpreted); index++)
        if (ends_with(path, interpreted[index][0]))
            return error_append(error, "; it is a source file, so put %s before it", interpreted[index][1]);
    if (!strchr(path, '/')) return error_append(error, "; for the file in this folder, write ./%s", path);
    if (code == EACCES) return error_append(error, "; it may need chmod +x");
    if (start.has_crlf)
        return error_append(error, "; its #! line ends with a CR, so save it with LF line ends, not CRLF");
    if (names_interpreter)
        return error_append(error, "; the interpreter in its line '%s' is missing",
                            excerpt_of(start.text, strcspn(start.text, "\n")).text);
    return error_append(error, strncmp(start.text, "MZ", 2) == 0
                                   ? "; it is a program for Windows"
                                   : "; it is no program for this machine, nor a script with a #! line");
}

char **split_words(const char *line) {
    size_t size = strlen(line) + 1, count = 0;
    char **words = calloc(size, sizeof *words + 1);
    for (char *rest = words ? memcpy(words + size, line, size) : NULL, *word;
         (word = strsep(&rest, " \t\r\n"));)
        if (*word) words[count++] = word;
    return words;
}

static bool blame_reference(const char *name, const struct run *run, struct error *error) {
    enum { LONGEST_QUOTE = 160 };
    fail(error, ERROR_REFERENCE, "the reference %s ", name);
    if (run->ruling == RULING_WRONG_ANSWER)
        return error_append(error, "wrote more than a test's answers may hold");
    if (run->ruling == RULING_TIME_LIMIT)
        return error_append(error, "is too slow: %s. Narrow %s, %s or %s, or raise %s", run->detail.message,
                            OPTION("heaps"), OPTION("size"), OPTION("count"), OPTION("time-limit"));
    error_append(error, run->ruling == RULING_CRASH ? "crashed: %s" : "printed nothing", run->detail.message);
    /* Python and assert() give their reason in the last line of standard error. */
    const char *text = (const char *)run->complaints.bytes;
    size_t end = run->complaints.size, size = 0;
    while (end > 0 && is_line_break(text[end - 1])) end--;
    while (size < smaller(end, LONGEST_QUOTE) && text[end - size - 1] != '\n') size++;
    return size && error_append(error, ", saying '%.*s'", (int)size, text + end - size);
}

bool reference_answer(struct program *reference, const struct buffer *input, uint64_t cap,
                      struct buffer *answers, struct error *error) {
    struct run run = {.output = *answers};
    bool is_good = program_run(reference, input, cap, &run, error);
    if (is_good && (run.ruling != RULING_ACCEPTED || (run.output.size == 0 && !reference->may_be_silent)))
        is_good = blame_reference(*reference->command, &run, error);
    *answers = run.output;
    buffer_free(&run.complaints);
    return is_good || (run.start_error && error_prefix(error, "the reference "));
}
