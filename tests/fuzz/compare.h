/* Runs one job twice, and aborts unless the two agree: with the scalar kernel on one thread in one task, and
 * with a SIMD kernel on several threads in small tasks. */
#pragma once

#include "engine/pass.h"
#include "source/source.h"

struct fuzz_case {
    uint8_t variety; /* picks the second run's kernel and tasks */
    const char *game;
    struct report_options report;
    struct read_options read;
    const char *keep; /* may be null */
    struct view input;
};

void compare_runs(const struct fuzz_case *fuzz);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
