/* The progress line on standard error. */
#pragma once

#include "cli/arguments.h"
#include "engine/job.h"

struct progress_line {
    bool is_forced; /* by --progress: it shows at once, and its last state stays */
    double start_time, next_time;
    struct progress latest;
    int shown_width;
};

/* Returns whether a line is wanted. */
bool progress_begin(struct progress_line *line, const struct arguments *arguments);
void progress_show(void *line, struct progress progress);
void progress_end(struct progress_line *line, bool is_done);
