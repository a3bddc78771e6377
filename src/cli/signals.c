/* Leaving nothing behind when a signal, or the OpenMP runtime, ends the process. */
#include <signal.h>
#include <unistd.h>

#include "cli/command.h"

struct loose_ends loose_ends;

/* Returns the name of the file that is being read, or null. */
static const char *tidy_up(void) {
    nimsum_job *job = loose_ends.job;
    void (*stop_children)(void) = loose_ends.stop_children;
    if (stop_children) stop_children();
    return job ? nimsum_job_abandon(job) : NULL;
}

static void tidy_up_at_exit(void) {
    tidy_up();
}

void end_by_signal(int number) {
    tidy_up();
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

static void say(const char *text) {
    for (; *text; text++) {
        char byte = *text;
        if ((unsigned char)byte < ' ' || byte == 0x7f) byte = '?';
        if (write(STDERR_FILENO, &byte, 1) < 0) return;
    }
}

/* Several threads may fault at once. The first speaks, and the others wait for its exit. */
static void report_cut_file(int number) {
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_reported)) pause();
    const char *name = tidy_up();
    if (!name) {
        end_by_signal(number);
        return;
    }
    say("nimsum: ");
    say(name);
    say(": the file was cut short, or its disk failed, while it was being read");
    ssize_t written = write(STDERR_FILENO, "\n", 1);
    (void)written;
    _exit(1);
}

void handle_signals(void) {
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};
    for (size_t index = 0; index < COUNT_OF(fatal); index++) {
        /* nohup and the shell's background jobs ignore signals on purpose. */
        struct sigaction before;
        if (sigaction(fatal[index], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[index], &(struct sigaction){.sa_handler = end_by_signal}, NULL);
    }
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = report_cut_file}, NULL);
    /* A file past `ulimit -f` is then a failed write like any other. */
    signal(SIGXFSZ, SIG_IGN);
    atexit(tidy_up_at_exit);
}
