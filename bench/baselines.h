/* What the kernels are measured against. baselines.c is compiled once for each instruction set. */
#pragma once

#include "kernel/kernel.h"

struct baselines {
    const char *tier;
    /* The ceiling: loads a multiple of 512 aligned bytes, and returns the XOR of their words. */
    uint64_t (*load)(const uint8_t *bytes, size_t size, bool is_far);
    /* The scalar kernel's loops, as the compiler vectorises them. */
    void (*install_vectorised)(struct kernel *kernel);
};

const struct baselines *best_baselines(void);
