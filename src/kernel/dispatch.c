/* The tiers of this build, and the choice among them. */
#include "kernel/kernel.h"

#define DECLARE(name) name##_operation scalar_##name, sse2_##name, avx2_##name, avx512_##name, neon_##name;
EACH_OPERATION(DECLARE)

#define SCALAR(operation) .operation = scalar_##operation,
#define SSE2(operation) .operation = sse2_##operation,
#define AVX2(operation) .operation = avx2_##operation,
#define AVX512(operation) .operation = avx512_##operation,
#define NEON(operation) .operation = neon_##operation,

#if defined(__x86_64__)

#include <cpuid.h>
#include <stdatomic.h>

static bool has_all(unsigned features, unsigned wanted) {
    return (features & wanted) == wanted;
}

/* Each list matches the flags that cmake/kernels.cmake gives the tier's files, and what those imply. GCC 12's
 * __builtin_cpu_supports() will not do, since it finds no features in the CPUs of makers such as Hygon. */
static enum x86_level ask_cpu(void) {
    enum { SAVES_256_BITS = 0x06, SAVES_512_BITS = 0xe6 }; /* when the system switches threads */
    unsigned basic, extended, latest, saved, eax, ebx, edx;
    if (!__get_cpuid(1, &eax, &ebx, &basic, &edx) ||
        !__get_cpuid_count(7, 0, &eax, &extended, &latest, &edx) ||
        !has_all(basic, bit_OSXSAVE | bit_AVX | bit_SSE4_2 | bit_POPCNT))
        return X86_SSE2;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    if (!has_all(extended, bit_AVX2 | bit_BMI | bit_BMI2) || !has_all(saved, SAVES_256_BITS)) return X86_SSE2;
    if (!has_all(basic, bit_FMA) || !has_all(saved, SAVES_512_BITS) ||
        !has_all(extended, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | (unsigned)bit_AVX512VL))
        return X86_AVX2;
    return has_all(latest, bit_AVX512VBMI | bit_AVX512VBMI2) ? X86_AVX512_VBMI2 : X86_AVX512;
}

#ifndef GIVEN_X86_LEVEL /* by the tests that emulate every tier */
#define GIVEN_X86_LEVEL X86_UNKNOWN
#endif

/* The answer is kept, since in a virtual machine each question costs a trip to the host. */
static enum x86_level x86_level(void) {
    static _Atomic enum x86_level level = GIVEN_X86_LEVEL;
    if (level == X86_UNKNOWN) level = ask_cpu();
    return level;
}

#else
#define x86_level() X86_UNKNOWN
#endif

static const struct kernel_tier tiers[] = {
#if defined(__x86_64__)
    {{"avx512", EACH_OPERATION(AVX512)}, "512-bit vectors (without VBMI2, only for XOR)", X86_AVX512},
    {{"avx2", EACH_OPERATION(AVX2)}, "256-bit vectors", X86_AVX2},
    {{"sse2", EACH_OPERATION(SSE2)}, "128-bit vectors, on every x86-64", X86_SSE2},
#elif defined(__aarch64__)
    {{"neon", EACH_OPERATION(NEON)}, .description = "128-bit vectors, on every 64-bit Arm"},
#endif
    {{"scalar", EACH_OPERATION(SCALAR)}, .description = "plain C, one number at a time"},
};

const struct kernel_tier *kernel_tier(size_t index) {
    return index < COUNT_OF(tiers) ? &tiers[index] : NULL;
}

bool tier_runs_here(const struct kernel_tier *tier) {
    return tier->needs <= x86_level();
}

bool kernel_select(struct kernel *kernel, const char *name, struct error *error) {
    for (const struct kernel_tier *tier = tiers; tier < tiers + COUNT_OF(tiers); tier++) {
        if ((name && !same_text(name, tier->kernel.name)) || !tier_runs_here(tier)) continue;
        /* Skylake-X lacks the byte permutes of VBMI2, which the build allows in every file but xor.c. So it
         * takes the other operations from the next tier. */
        *kernel = tier[tier->needs == X86_AVX512 && x86_level() < X86_AVX512_VBMI2].kernel;
        kernel->name = tier->kernel.name;
        kernel->xor_span = tier->kernel.xor_span;
        kernel->or_span = tier->kernel.or_span;
        kernel->xor_batch = tier->kernel.xor_batch;
        return true;
    }
    return fail(error, ERROR_USAGE,
                "no kernel '%s' runs on this CPU; `nimsum list kernels` shows those that do",
                name ? name : "");
}
