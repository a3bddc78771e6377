/* Where results go. A regular file gets its name only when it is whole, so it is never seen half done. */
#pragma once

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/buffer.h"

/* The hidden name that a file has while it is written, if it needs one, for a signal handler to remove. */
struct unfinished_file {
    volatile sig_atomic_t exists;
    char path[PATH_MAX + 32];
};

struct output {
    const char *name; /* for messages */
    int descriptor;
    bool is_borrowed; /* a descriptor that the process was given, which stays open */
    bool skips_sync;  /* set it after opening, for a file that is not worth a wait for the disk */
    const atomic_bool *stop;
    /* Null unless the file is this run's own, to be written at any offset. */
    struct unfinished_file *unfinished;
    char target[PATH_MAX];
};

/* A null path, or "-", is standard output. `stop` may be null; setting it ends a wait for a pipe's reader. On
 * success, end with exactly one of commit and abandon. */
bool output_open(struct output *output, const char *path, struct unfinished_file *unfinished,
                 const atomic_bool *stop, struct error *error);
bool output_write(const struct output *output, uint64_t offset, struct view bytes, struct error *error);
bool output_commit(struct output *output, struct error *error);
void output_abandon(struct output *output);

/* Whether both paths lead to one regular file, which fails the check. A path of "-" is stdin or stdout. */
bool is_same_file(const char *input_path, const char *output_path);
bool check_is_not_output(const char *input_path, const char *output_path, struct error *error);
