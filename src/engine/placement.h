/* Linux often starts a thread on its creator's CPU, and takes several ticks to move it: a tenth of a short
 * run. */
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The CPUs that a team's threads have started on. Zero it first. */
struct placement {
    atomic_bool is_taken[CPU_SETSIZE];
};

/* Moves the calling thread off a CPU that another has taken, if one is free. It is not pinned there. */
void take_own_cpu(struct placement *placement);
