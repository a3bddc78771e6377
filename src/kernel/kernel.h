/* The table of inner loops, and the choice among instruction sets.
 * Kernels never allocate, do I/O or start threads. Except for parse(), they touch nothing outside their
 * arguments. */
#pragma once

#include "base/error.h"
#include "kernel/cells.h"
#include "kernel/drawing.h"
#include "kernel/fetching.h"
#include "kernel/packing.h"
#include "kernel/parsing.h"
#include "kernel/reducing.h"
#include "kernel/reporting.h"
#include "kernel/solving.h"

#define EACH_OPERATION(DO)      \
    EACH_PARSING_OPERATION(DO)  \
    EACH_FETCHING_OPERATION(DO) \
    EACH_CELL_OPERATION(DO)     \
    EACH_PACKING_OPERATION(DO)  \
    EACH_SOLVING_OPERATION(DO)  \
    EACH_REDUCING_OPERATION(DO) EACH_REPORTING_OPERATION(DO) EACH_DRAWING_OPERATION(DO)

/* It has a member for each operation: `parse` points to a parse_operation, and so on. */
struct kernel {
    const char *name;
#define MEMBER(operation) operation##_operation *operation; // NOLINT(bugprone-macro-parentheses)
    EACH_OPERATION(MEMBER)
#undef MEMBER
};

/* One instruction set. Its table is complete, so choosing a tier runs no code of any other but scalar. */
struct kernel_tier {
    const struct kernel *kernel;
    const char *description;
    bool (*runs_here)(void);
    void (*adapt)(struct kernel *kernel); /* may be null; replaces what this very CPU cannot run */
};

/* The tiers of this build, best first; null past the last. */
const struct kernel_tier *kernel_tier(size_t index);

/* Fills the table for the named tier, or for the best that runs here if the name is null. */
bool kernel_select(struct kernel *kernel, const char *name, struct error *error);
