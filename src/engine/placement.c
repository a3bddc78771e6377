#include "engine/placement.h"

static bool take(struct placement *placement, size_t cpu) {
    return !atomic_exchange(&placement->is_taken[cpu], true);
}

void take_own_cpu(struct placement *placement) {
    int current = sched_getcpu();
    cpu_set_t allowed, untaken;
    if (current < 0 || current >= CPU_SETSIZE || take(placement, (size_t)current) ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    untaken = allowed;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (placement->is_taken[cpu]) CPU_CLR(cpu, &untaken);
    /* The system picks among them, since it knows which are idle. An empty set is refused. */
    if (sched_setaffinity(0, sizeof untaken, &untaken) != 0) return;
    current = sched_getcpu();
    if (current >= 0 && current < CPU_SETSIZE) take(placement, (size_t)current);
    sched_setaffinity(0, sizeof allowed, &allowed);
}
