/* OpenMP keeps a pool of threads for each thread that opens a team. The host program's pool holds its
 * `threadprivate` data, and is gone in a child that it forks, where waiting for it would hang. So each team
 * is opened from a new thread, whose pool is its own and ends with it. */
#include "engine/team.h"

#include <ctype.h>
#include <limits.h>
#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/platform.h"
#include "io/descriptor.h"

enum { STACK_NEEDED = 768 << 10, STACK_GIVEN = 4 << 20, TICK_NANOSECONDS = 50000000, MOST_CPUS = 1024 };

static void *make_call(void *context) {
    struct call *call = context;
    call->function(call->context);
    pthread_mutex_lock(&call->lock);
    call->has_ended = true;
    pthread_cond_broadcast(&call->changed);
    pthread_mutex_unlock(&call->lock);
    return NULL;
}

/* A new thread inherits the mask. The signals of faults must stay open, or their handlers are skipped. */
bool call_start(struct call *call, void (*function)(void *context), void *context) {
    static const int faults[] = {SIGBUS, SIGSEGV, SIGILL, SIGFPE, SIGABRT, SIGPROF};
    *call = (struct call){function, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t index = 0; index < COUNT_OF(faults); index++) sigdelset(&blocked, faults[index]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_GIVEN);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool is_started = pthread_create(&call->thread, &attributes, make_call, call) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return is_started;
}

void call_await_tick(struct call *call) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + TICK_NANOSECONDS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + TICK_NANOSECONDS) % 1000000000;
    pthread_cond_timedwait(&call->changed, &call->lock, &deadline);
}

bool call_on_new_thread(void (*function)(void *context), void *context, void (*tick)(void *context)) {
    struct call call;
    if (!call_start(&call, function, context)) return false;
    pthread_mutex_lock(&call.lock);
    while (tick && !call.has_ended) {
        call_await_tick(&call);
        if (!call.has_ended) tick(context);
    }
    pthread_mutex_unlock(&call.lock);
    pthread_join(call.thread, NULL);
    return true;
}

bool call_with_stack(void (*function)(void *context), void *context) {
    static _Thread_local bool has_room; /* asking takes a tenth of a small call */
    if (!has_room && !(has_room = stack_size() >= STACK_NEEDED))
        return call_on_new_thread(function, context, NULL);
    function(context);
    return true;
}

struct team {
    unsigned threads, first; /* the members from `first` on are OpenMP's, and any before is the caller */
    void (*work)(void *context);
    void *context;
    /* The CPUs that its threads have started on. Linux often starts a thread on its creator's CPU, and takes
     * several ticks to move it, which is a tenth of a short run. POSIX has no say in where a thread runs. */
    atomic_bool is_taken[MOST_CPUS];
};

#if NIMSUM_LINUX
/* Marks the calling thread's CPU as taken. Returns false if another thread has taken it. */
static bool take_current_cpu(struct team *team) {
    int cpu = sched_getcpu();
    return cpu < 0 || cpu >= MOST_CPUS || !atomic_exchange(&team->is_taken[cpu], true);
}

/* Moves the calling thread off a CPU that another has taken, if one is free. It is not pinned there. */
static void take_own_cpu(struct team *team) {
    cpu_set_t allowed;
    if (take_current_cpu(team) || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t untaken = allowed;
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++)
        if (team->is_taken[cpu]) CPU_CLR(cpu, &untaken);
    /* The system picks among them, since it knows which are idle. An empty set is refused. */
    if (sched_setaffinity(0, sizeof untaken, &untaken) != 0) return;
    take_current_cpu(team);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

void undo_thread_binding(void) {
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY")) return;
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int ids[MOST_CPUS], count = omp_get_place_num_procs(place);
        if (count > MOST_CPUS) return;
        omp_get_place_proc_ids(place, ids);
        for (int index = 0; index < count; index++) CPU_SET((size_t)ids[index], &allowed);
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
}
#else
static void take_own_cpu(struct team *team) {
    (void)team;
}

void undo_thread_binding(void) {}
#endif

/* What OpenMP will give its threads; 0 for the system's default. A bare number is in KiB. */
static size_t openmp_stack_size(void) {
    const char *text = getenv("OMP_STACKSIZE") ? getenv("OMP_STACKSIZE") : getenv("GOMP_STACKSIZE");
    if (!text) return 0;
    char *unit;
    size_t size = strtoull(text, &unit, 10);
    int letter = tolower((unsigned char)unit[strspn(unit, " \t")]);
    return size << (letter == 'b' ? 0 : letter == 'm' ? 20 : letter == 'g' ? 30 : 10);
}

static void *wait_at_gate(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* OpenMP ends the process if it cannot start a thread, so such threads are first tried out. One that has been
 * joined counts against the system's limits a moment longer, which a spare one and a pause allow for. */
static unsigned count_startable(unsigned wanted) {
    pthread_t threads[MOST_THREADS + 1];
    pthread_attr_t attributes;
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    unsigned started = 0;
    pthread_attr_init(&attributes);
    if (openmp_stack_size()) pthread_attr_setstacksize(&attributes, openmp_stack_size());
    pthread_mutex_lock(&gate);
    while (started <= wanted && pthread_create(&threads[started], &attributes, wait_at_gate, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (unsigned index = 0; index < started; index++) pthread_join(threads[index], NULL);
    pthread_attr_destroy(&attributes);
    if (started > wanted) return wanted;
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    return started / 2; /* what is running short may be memory, and the work needs some too */
}

/* libgomp spins while a team starts, which keeps a new thread off the CPU that it was put on; but it sleeps
 * if it has more threads than CPUs. So a team that fills the machine gets spare threads, which do nothing. */
static void open_team(void *context) {
    struct team *team = context;
    unsigned members = team->threads - team->first, size = members;
    if (members > 1 && team->threads == processor_count() && omp_get_proc_bind() == omp_proc_bind_false)
        size = team->threads + 1;
    take_own_cpu(team);
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): the analyser does not read the pragma */
    if (size > 1) size = 1 + count_startable(size - 1);
#pragma omp parallel num_threads(size)
    if ((unsigned)omp_get_thread_num() < members) {
        if (omp_get_thread_num() > 0) take_own_cpu(team);
        /* A member that cannot get a stack leaves the work to the others; the first has one. */
        call_with_stack(team->work, team->context);
    }
}

/* The caller works while the others start, unless OpenMP is to bind or limit the threads, since OpenMP would
 * not count the caller among them. */
void run_team(unsigned threads, void (*work)(void *context), void *context) {
    bool has_caller =
        omp_get_proc_bind() == omp_proc_bind_false && (unsigned)omp_get_thread_limit() >= threads;
    struct team team = {threads, has_caller, work, .context = context};
    struct call opening;
    /* Inside the host's own parallel region, its setting for nested teams holds. */
    bool may_nest = omp_get_active_level() < omp_get_max_active_levels();
    if (has_caller) take_own_cpu(&team);
    bool is_started = may_nest && call_start(&opening, open_team, &team);
    if (is_started) sched_yield(); /* it may have been put on this CPU, and must run to leave it */
    if (has_caller || !is_started) work(context);
    if (is_started) pthread_join(opening.thread, NULL);
}

unsigned processor_count(void) {
    return (unsigned)omp_get_num_procs();
}

static char *read_setting(const char *folder, const char *name, char text[64]) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return read_small_file(path, text, 64);
}

static uint64_t quota_in(const char *folder, bool is_unified) {
    char text[64], *rest;
    long long quota =
        strtoll(read_setting(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", text), &rest, 10);
    if (quota <= 0) return UINT_MAX;
    long long period = strtoll(is_unified ? rest : read_setting(folder, "cpu.cfs_period_us", text), NULL, 10);
    return period > 0 ? (uint64_t)((quota - 1) / period + 1) : UINT_MAX;
}

/* A group is bound by its ancestors too, and a container may see only one of those. */
static uint64_t quota_along(const char *root, const char *group, bool is_unified) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s", root, is_unified ? "" : "/cpu",
             same_text(group, "/") ? "" : group);
    uint64_t least = UINT_MAX;
    for (char *end = folder + strlen(folder); end && end >= folder + strlen(root);
         end = strrchr(folder, '/')) {
        *end = '\0';
        least = smaller(least, quota_in(folder, is_unified));
    }
    return least;
}

unsigned quota_cpu_count(const char *membership, const char *root) {
    char text[4096], *rest = read_small_file(membership, text, sizeof text);
    uint64_t least = UINT_MAX;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line) continue;
        if (!*controllers) least = smaller(least, quota_along(root, line, true));
        for (char *name; (name = strsep(&controllers, ","));)
            if (same_text(name, "cpu")) least = smaller(least, quota_along(root, line, false));
    }
    return (unsigned)least;
}

unsigned default_thread_count(void) {
    uint64_t allowed = smaller(smaller(processor_count(), (unsigned)omp_get_max_threads()), MOST_THREADS);
    return (unsigned)smaller(allowed, quota_cpu_count("/proc/self/cgroup", "/sys/fs/cgroup"));
}
