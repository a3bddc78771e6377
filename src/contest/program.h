/* Running a solution or a reference on a test. A program reads and writes temporary files, as it does on a
 * judge. Unlike pipes those cannot fill up, so whoever waits for the program only looks now and then, and
 * needs no signal handler, which a library may not set. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "base/buffer.h"

/* The first three are its standard streams. The last is the file that $OUTPUT_PATH names. */
enum { PROGRAM_INPUT, PROGRAM_OUTPUT, PROGRAM_COMPLAINTS, PROGRAM_OUTPUT_PATH, PROGRAM_FILES };

enum ruling { RULING_ACCEPTED, RULING_WRONG_ANSWER, RULING_TIME_LIMIT, RULING_MEMORY_LIMIT, RULING_CRASH };

/* One run of a program. It is ruled on only by how it ended; too long an output is a wrong answer. */
struct run {
    struct buffer output, complaints;
    uint64_t output_cap; /* in bytes */

    enum ruling ruling;
    struct error detail; /* for a wrong answer, `position` is the case from 0 */
    pid_t process;       /* 0 after a `start_error`, which is an errno */
    int start_error, status;
    double start_time, clock_seconds, cpu_seconds, megabytes;
};

struct program {
    const char *const *command;
    bool has_output_path;
    double seconds; /* of CPU time, for one run */
    uint64_t megabytes;
    /* Has another process start a solution, watch it, kill it and wait for it. This is null for a reference:
     * a setter's own program, whose output is the right answer, and whose only limit is on the clock. */
    bool (*supervise)(const struct program *program, struct run *run, struct error *error);

    /* These are only for a reference. */
    char **own_words; /* its command, which closing frees */
    const atomic_bool *stop;
    bool may_be_silent; /* printing nothing is otherwise taken for a failure */
    atomic_int group;   /* of its processes while it runs; else 0 */

    int files[PROGRAM_FILES];
    size_t open_files;
};

/* Close the program even if this fails. */
bool program_open(struct program *program, struct error *error);
void program_close(struct program *program);

/* Fails if the program cannot start, and explains why. */
bool program_run(struct program *program, const struct buffer *input, uint64_t output_cap, struct run *run,
                 struct error *error);

/* The steps of a run. The program gets no shell, a process group of its own and default signals.
 * program_goes_on() waits a moment, and returns false once the program has exited or broken a limit. */
void program_start(const struct program *program, struct run *run);
bool program_goes_on(const struct program *program, struct run *run);

/* Names the usual slips: a source file, a missing ./, a script with CRLF and so on. Returns false. */
bool fail_to_start(const char *path, int code, struct error *error);

/* The text is empty unless the path is a regular file. */
struct file_start {
    char text[4096];
    bool is_script; /* by its #! line, or by the ending .sh */
    bool has_crlf;  /* such a script may start, if only through env, and then fails at once */
};
struct file_start start_of_file(const char *path);

/* Splits a line at blanks. The list ends with null, and is one block to free. Null if memory ran out. */
char **split_words(const char *line);

/* Replaces the answers. A crash, a timeout, and no output or too much are each an ERROR_REFERENCE. */
bool reference_answer(struct program *reference, const struct buffer *input, uint64_t cap,
                      struct buffer *answers, struct error *error);

/* Ends a reference that is running. Safe on any thread and in a signal handler. */
void kill_reference(const struct program *reference);
