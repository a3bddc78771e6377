/* CPU detection. The compiler's checks include whether the system saves the wide registers. */
#include "kernel/tiers.h"

static bool always(void) {
    return true;
}

static void install_scalar(struct kernel *kernel) {
    install_scan_scalar(kernel);
    install_fold_scalar(kernel);
}

#if defined(__x86_64__)

/* Each list matches the flags that cmake/kernels.cmake gives the tier's files, and what those imply. */
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("sse4.2") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("popcnt");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}

static void install_sse2(struct kernel *kernel) {
    install_scan_sse2(kernel);
    install_fold_sse2(kernel);
}

static void install_avx2(struct kernel *kernel) {
    install_scan_avx2(kernel);
    install_fold_avx2(kernel);
}

/* Skylake-X lacks the byte permutes, and so keeps the AVX2 parser. */
static void install_avx512(struct kernel *kernel) {
    if (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2"))
        install_scan_avx512(kernel);
    install_fold_avx512(kernel);
}

#elif defined(__aarch64__)

static void install_neon(struct kernel *kernel) {
    install_scan_neon(kernel);
    install_fold_neon(kernel);
}

#endif

static const struct kernel_tier tiers[] = {
#if defined(__x86_64__)
    {"avx512", "512-bit vectors (parsing needs VBMI2 too, and else uses avx2)", has_avx512, install_avx512},
    {"avx2", "256-bit vectors", has_avx2, install_avx2},
    {"sse2", "128-bit vectors, on every x86-64", always, install_sse2},
#elif defined(__aarch64__)
    {"neon", "128-bit vectors, on every 64-bit Arm", always, install_neon},
#endif
    {"scalar", "plain C, one number at a time", always, install_scalar},
};

const struct kernel_tier *kernel_tier(size_t index) {
    return index < COUNT_OF(tiers) ? &tiers[index] : NULL;
}

bool kernel_select(struct kernel *kernel, const char *name, struct error *error) {
    for (size_t chosen = 0; chosen < COUNT_OF(tiers); chosen++) {
        if ((name && !same_text(name, tiers[chosen].name)) || !tiers[chosen].runs_here()) continue;
        for (size_t index = COUNT_OF(tiers); index-- > chosen;) tiers[index].install(kernel);
        kernel->name = tiers[chosen].name;
        return true;
    }
    return fail(error, ERROR_USAGE,
                "no kernel '%s' runs on this CPU; `nimsum list kernels` shows those that do",
                name ? name : "");
}
