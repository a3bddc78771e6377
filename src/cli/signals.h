/* Leaving nothing behind when a signal, or the OpenMP runtime, ends the process. */
#pragma once

#include <stdatomic.h>

#include "io/output.h"

struct runner;

/* What a handler needs to know. These are the command's only globals. */
struct loose_ends {
    struct unfinished_file unfinished;
    _Atomic(const char *) input_name; /* of the file that is being read */
    _Atomic(struct runner *) runner;  /* whose solution must not outlive this process */
};

extern struct loose_ends loose_ends;

void handle_signals(void);

/* Tidies up, and dies of the signal as the shell expects. */
void end_by_signal(int number);
