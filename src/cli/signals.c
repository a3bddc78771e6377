#include "cli/signals.h"

#include <unistd.h>

#include "judge/runner.h"

struct loose_ends loose_ends;

static void tidy_up(void) {
    if (loose_ends.unfinished.exists) unlink(loose_ends.unfinished.path);
    struct runner *runner = loose_ends.runner;
    if (runner) runner_stop(runner);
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
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

/* Several threads may fault at once. The first speaks, and the others wait for its exit. */
static void report_cut_file(int number) {
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    const char *name = loose_ends.input_name;
    if (!name) {
        end_by_signal(number);
        return;
    }
    while (atomic_flag_test_and_set(&is_reported)) pause();
    tidy_up();
    say("nimsum: ");
    say(name);
    say(": the file was cut short, or its disk failed, while it was being read\n");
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
    atexit(tidy_up);
}
