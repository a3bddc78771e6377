/* A solution is started by a supervisor, which is a process that is forked while this one is still small:
 * Linux counts the size of the process that starts a program towards that program's peak memory. The
 * supervisor adopts whatever a solution leaves behind, and kills it even if this process dies first. It
 * watches the memory and does not cap it, since a cap on the address space breaks Java and the sanitizers.
 * Without Linux it sees processes only as they exit, and reaches only those that stay in their group. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <regex.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "contest/solution/solution.h"
#include "engine/team.h"
#include "io/descriptor.h"

/* The command has one supervisor, which a signal handler must be able to stop. */
static struct {
    pid_t process;
    int socket; /* the end that this process holds */
} supervisor;

static void add_usage(struct run *run, double seconds, double megabytes) {
    run->cpu_seconds += seconds;
    if (megabytes > run->megabytes) run->megabytes = megabytes;
}

#if NIMSUM_LINUX
#include <sys/prctl.h>

#define ANY_KIND_OF_CHILD __WALL

/* Makes this process the parent of any descendant that loses its own. */
static void adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

struct process {
    long long id, parent, ticks, pages;
};

/* Appends each process or thread of a folder of /proc. The fields of its stat are numbered as in proc(5), and
 * the second is a name, which may hold anything. */
static void list_processes(const char *folder, struct buffer *list) {
    enum { STATE = 3, PARENT = 4, USER_TIME = 14, CHILDREN_SYSTEM_TIME = 17, RESIDENT_PAGES = 24 };
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        char path[2 * NAME_MAX], text[1024];
        struct process process = {.id = strtoll(entry->d_name, NULL, 10)};
        snprintf(path, sizeof path, "%s/%lld/stat", folder, process.id);
        char *at = process.id ? strrchr(read_small_file(path, text, sizeof text), ')') : NULL;
        if (!at || strlen(at) < strlen(") S ")) continue;
        at += strlen(") S");
        for (int field = STATE + 1; field <= RESIDENT_PAGES; field++) {
            long long value = strtoll(at, &at, 10);
            if (field == PARENT) process.parent = value;
            if (field >= USER_TIME && field <= CHILDREN_SYSTEM_TIME) process.ticks += value;
            if (field == RESIDENT_PAGES) process.pages = value;
        }
        buffer_append(list, &process, sizeof process, &(struct error){0});
    }
    if (entries) closedir(entries);
}

/* Once a process's main thread has exited, only its other threads show its memory. */
static long long resident_pages(const struct process *process) {
    char folder[64];
    struct buffer threads = {0};
    long long pages = process->pages;
    snprintf(folder, sizeof folder, "/proc/%lld/task", process->id);
    if (pages == 0) list_processes(folder, &threads);
    for (size_t index = 0; pages == 0 && index < ITEM_COUNT(struct process, threads); index++)
        pages = ITEMS(struct process, threads)[index].pages;
    buffer_free(&threads);
    return pages;
}

/* NOLINTNEXTLINE(misc-no-recursion): each process is visited once. */
static void visit_children(const struct buffer *list, long long parent, struct run *run, int signal_number) {
    for (size_t index = 0; index < ITEM_COUNT(struct process, *list); index++) {
        struct process *process = &ITEMS(struct process, *list)[index];
        if (process->parent != parent) continue;
        process->parent = 0;
        if (signal_number) kill((pid_t)process->id, signal_number);
        add_usage(run, (double)process->ticks / (double)sysconf(_SC_CLK_TCK),
                  (double)(resident_pages(process) * sysconf(_SC_PAGESIZE)) / (1 << 20));
        visit_children(list, process->id, run, signal_number);
    }
}

/* Adds the usage of each living descendant to the run, and sends it the signal unless that is 0. */
static void visit_descendants(struct run *run, int signal_number) {
    struct buffer list = {0};
    list_processes("/proc", &list);
    visit_children(&list, getpid(), run, signal_number);
    buffer_free(&list);
}
#else
#define ANY_KIND_OF_CHILD 0

static void adopt_orphans(void) {}

static void visit_descendants(struct run *run, int signal_number) {
    (void)run, (void)signal_number;
}
#endif

#ifdef __APPLE__
enum { PEAK_UNITS_A_MEGABYTE = 1 << 20 };
#else
enum { PEAK_UNITS_A_MEGABYTE = 1 << 10 };
#endif

/* Returns whether any child is left. wait4() is in every Unix, though not in POSIX, which has no way to ask
 * for one child's peak memory. */
static bool reap_children(struct run *run) {
    struct rusage used;
    int status;
    pid_t child;
    while ((child = wait4(-1, &status, WNOHANG | ANY_KIND_OF_CHILD, &used)) > 0) {
        add_usage(run,
                  (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                      (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e-6,
                  (double)used.ru_maxrss / (double)PEAK_UNITS_A_MEGABYTE);
        if (child == run->process) run->status = status;
    }
    return child == 0;
}

static void watch_solution(const struct program *solution, struct run *run) {
    const double seconds_between_looks = 0.02, seconds_to_kill = 5;
    program_start(solution, run);
    for (double last_look = 0; program_goes_on(solution, run);) {
        if (run->clock_seconds < last_look + seconds_between_looks) continue;
        last_look = run->clock_seconds;
        run->cpu_seconds = 0; /* each look, and the reaping, counts all of it again */
        visit_descendants(run, 0);
        /* The socket has news during a run only when its other end has gone. */
        if (poll(&(struct pollfd){supervisor.socket, POLLIN, 0}, 1, 0) > 0) break;
    }
    if (!run->process) return;
    run->cpu_seconds = 0;
    /* The signal to the group gets most processes at once. Those that left it are still descendants. */
    kill(-run->process, SIGKILL);
    for (double end = seconds_now() + seconds_to_kill; reap_children(run) && seconds_now() < end;
         poll(NULL, 0, 1))
        visit_descendants(&(struct run){0}, SIGKILL);
}

/* A word counts by its last part, as /usr/bin/python3.12 does, or by its ending. */
#define WORD_BREAK "[:space:]\"';&|()"
#define RUNTIME_PATTERN "((^|[/" WORD_BREAK "])(python|pypy|java)[0-9.]*|\\.py|\\.jar)($|[" WORD_BREAK "])"

bool runs_python_or_java(const char *const *command) {
    regex_t runtime;
    bool is_named = false;
    if (regcomp(&runtime, RUNTIME_PATTERN, REG_EXTENDED | REG_NOSUB) != 0) return false;
    for (const char *const *word = command; *word && !is_named; word++) {
        struct file_start start = start_of_file(*word);
        is_named = regexec(&runtime, *word, 0, NULL, 0) == 0 ||
                   (start.is_script && regexec(&runtime, start.text, 0, NULL, 0) == 0);
    }
    regfree(&runtime);
    return is_named;
}

/* The stack may outgrow the memory limit, so that endless recursion is reported as too much memory. */
static void prepare_inheritance(const struct program *solution) {
    const uint64_t largest_stack = UINT64_C(1088) << 20;
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur =
        larger(stack.rlim_cur, smaller(smaller(solution->megabytes << 21, largest_stack), stack.rlim_max));
    setrlimit(RLIMIT_STACK, &stack);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* On a large machine Java lets hundreds of megabytes of garbage lie, which a judge's Java does not. */
    if (runs_python_or_java(solution->command)) setenv("JAVA_TOOL_OPTIONS", "-XX:MaxNewSize=16m", 0);
    undo_thread_binding();
    DIR *folder = opendir("/dev/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    if (folder) closedir(folder);
}

/* The two processes take turns with a run: each sends it whole, and waits to get it back. Only the first
 * process uses its buffers. Returns false if the other end has gone. */
static bool receive_run(struct run *run) {
    ssize_t got;
    while ((got = recv(supervisor.socket, run, sizeof *run, MSG_WAITALL)) < 0 && errno == EINTR) continue;
    return got == sizeof *run;
}

static _Noreturn void supervise(const struct program *solution) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid();
    adopt_orphans();
    prepare_inheritance(solution);
    for (struct run run; receive_run(&run); send(supervisor.socket, &run, sizeof run, MSG_NOSIGNAL))
        watch_solution(solution, &run);
    _exit(0);
}

static bool ask_supervisor(const struct program *program, struct run *run, struct error *error) {
    return (send(supervisor.socket, run, sizeof *run, MSG_NOSIGNAL) == sizeof *run && receive_run(run)) ||
           fail(error, ERROR_SYSTEM, "%s: the process that watches over it was killed", program->command[0]);
}

bool supervisor_start(struct program *solution, struct error *error) {
    int ends[2];
    solution->supervise = ask_supervisor;
    if (!program_open(solution, error)) return false;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || (supervisor.process = fork()) < 0)
        return fail_system(error, solution->command[0], "start");
    bool is_supervisor = supervisor.process == 0;
    supervisor.socket = ends[is_supervisor];
    close(ends[!is_supervisor]);
    fcntl(supervisor.socket, F_SETFD, FD_CLOEXEC);
    if (is_supervisor) supervise(solution);
    return true;
}

void supervisor_stop(void) {
    if (supervisor.process <= 0) return;
    shutdown(supervisor.socket, SHUT_RDWR);
    while (waitpid(supervisor.process, NULL, 0) < 0 && errno == EINTR) continue;
    supervisor.process = 0;
}
