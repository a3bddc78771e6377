/* The step and the mixer of SplitMix64, which every position that gen has ever made depends on. */
#pragma once

#include "base/common.h"

#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

/* A bijection in which every bit stirs every other. It is a macro so that it serves vectors too. */
#define MIX_IN_PLACE(bits)                                               \
    do {                                                                 \
        (bits) = ((bits) ^ (bits) >> 30) * UINT64_C(0xbf58476d1ce4e5b9); \
        (bits) = ((bits) ^ (bits) >> 27) * UINT64_C(0x94d049bb133111eb); \
        (bits) ^= (bits) >> 31;                                          \
    } while (0)

static inline uint64_t mix(uint64_t bits) {
    MIX_IN_PLACE(bits);
    return bits;
}
