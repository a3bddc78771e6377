#include "machine.h"

#include <omp.h>
#include <stdio.h>

#include "base/common.h"
#include "engine/team.h"
#include "harness.h"
#include "io/descriptor.h"
#include "kernel/kernel.h"
#include "nimsum.h"

enum { FACT_BYTES = 128, MOST_CPUS = 4096 };

static char *read_line(const char *path, char text[FACT_BYTES]) {
    read_small_file(path, text, FACT_BYTES);
    text[strcspn(text, "\n")] = '\0';
    return text;
}

static char *cpu_fact(unsigned cpu, const char *name, char text[FACT_BYTES]) {
    const char *folder = getenv("NIMSUM_BENCH_CPUS");
    char path[4096];
    snprintf(path, sizeof path, "%s/cpu%u/%s", folder ? folder : "/sys/devices/system/cpu", cpu, name);
    return read_line(path, text);
}

static char *cache_fact(unsigned cpu, unsigned index, const char *name, char text[FACT_BYTES]) {
    char path[64];
    snprintf(path, sizeof path, "cache/index%u/%s", index, name);
    return cpu_fact(cpu, path, text);
}

static uint64_t sizes[LAST_LEVEL + 1], totals[LAST_LEVEL + 1];

static void count_caches_of(unsigned cpu) {
    char text[FACT_BYTES];
    for (unsigned index = 0; *cache_fact(cpu, index, "type", text); index++) {
        if (same_text(text, "Instruction")) continue;
        uint64_t level = smaller(strtoull(cache_fact(cpu, index, "level", text), NULL, 10), LAST_LEVEL);
        uint64_t size = strtoull(cache_fact(cpu, index, "size", text), NULL, 10) << 10;
        if (cpu == 0) sizes[level] = size;
        /* A shared cache counts once, for the first CPU that has it. */
        if (strtoull(cache_fact(cpu, index, "shared_cpu_list", text), NULL, 10) == cpu) totals[level] += size;
    }
}

/* Before main(), so that threads only ever read the sizes. */
__attribute__((constructor)) static void find_caches(void) {
    for (unsigned cpu = 0; cpu < MOST_CPUS; cpu++) count_caches_of(cpu);
    if (!sizes[1]) memcpy(sizes, (uint64_t[]){0, 32 << 10, 1 << 20, 32 << 20}, 4 * sizeof *sizes);
    for (unsigned level = 2; level <= LAST_LEVEL; level++) {
        if (!sizes[level]) sizes[level] = sizes[level - 1];
        totals[level] = larger(larger(totals[level], totals[level - 1]), sizes[level]);
    }
}

uint64_t cache_size(unsigned level) {
    return sizes[level];
}

uint64_t total_cache_size(void) {
    return totals[LAST_LEVEL];
}

/* Virtual machines hide the cycle counters, and the time-stamp counter ignores turbo. But a chain of
 * additions of two registers takes one cycle a link on every current core. */
double measure_clock(void) {
#ifdef __OPTIMIZE__
    enum { TRIES = 2, LINKS = 1 << 16 };
    double best = 0;
    for (unsigned try = 0; try < TRIES; try++) {
        uint64_t sum = 0, step = 1;
        __asm__ volatile("" : "+r"(step)); /* some cores add a constant in no time at all */
        double start = seconds_now();
#pragma GCC unroll 32
        for (unsigned link = 0; link < LINKS; link++) {
            sum += step;
            __asm__ volatile("" : "+r"(sum));
        }
        double rate = LINKS / (seconds_now() - start);
        if (rate > best) best = rate;
    }
    return best;
#else
    return 0;
#endif
}

/* The first of two names that /proc/cpuinfo has: x86 and Arm differ. */
static void describe_processor(fact_taker *take, const char *name, const char *x86, const char *arm) {
    char text[16384], *rest = read_small_file("/proc/cpuinfo", text, sizeof text);
    for (char *line; (line = strsep(&rest, "\n"));)
        if ((strncmp(line, x86, strlen(x86)) == 0 || strncmp(line, arm, strlen(arm)) == 0) &&
            strstr(line, ": ")) {
            take(name, strstr(line, ": ") + 2);
            return;
        }
    take(name, "unknown");
}

static void describe_settings(fact_taker *take) {
    char text[FACT_BYTES];
    take("governor", *cpu_fact(0, "cpufreq/scaling_governor", text) ? text : "none shown");
    /* The setting in force stands in brackets, among the others. */
    char *rest = read_line("/sys/kernel/mm/transparent_hugepage/enabled", text);
    strsep(&rest, "[");
    take("huge_pages", rest ? strsep(&rest, "]") : "none shown");
    take("pinned", omp_get_proc_bind() == omp_proc_bind_false ? "no" : "yes");
}

void harness_describe(fact_taker *take) {
    char text[FACT_BYTES] = "";
    describe_processor(take, "cpu", "model name", "CPU part");
    describe_processor(take, "cpu_family", "cpu family", "CPU implementer");
    describe_processor(take, "cpu_model", "model\t", "CPU variant");
    describe_processor(take, "instruction_sets", "flags", "Features");
    for (size_t index = 0; kernel_tier(index); index++)
        if (tier_runs_here(kernel_tier(index)))
            snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", *text ? " " : "",
                     kernel_tier(index)->kernel.name);
    take("kernels", text);
    snprintf(text, sizeof text, "%u", default_thread_count());
    take("threads", text);
    snprintf(text, sizeof text, "%" PRIu64, total_cache_size());
    take("total_cache", text);
    describe_settings(take);
    take("compiler", BUILD_COMPILER);
    take("flags", BUILD_FLAGS);
    take("libraries", BUILD_LIBRARIES);
    take("commit", BUILD_COMMIT);
    take("version", NIMSUM_VERSION);
    take("method", "2"); /* raise it when a case's name comes to mean other work */
}
