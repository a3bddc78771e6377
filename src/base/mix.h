/* The step and the mixer of SplitMix64, which every position that gen has ever made depends on. */
#pragma once

#include "base/common.h"

#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

/* A bijection in which every bit stirs every other. Its steps are macros so that they serve vectors too. */
#define MIX_FIRST(bits) (((bits) ^ (bits) >> 30) * UINT64_C(0xbf58476d1ce4e5b9))
#define MIX_SECOND(bits) (((bits) ^ (bits) >> 27) * UINT64_C(0x94d049bb133111eb))
#define MIX_LAST(bits) ((bits) ^ (bits) >> 31)

static inline uint64_t mix(uint64_t bits) {
    bits = MIX_FIRST(bits);
    bits = MIX_SECOND(bits);
    return MIX_LAST(bits);
}
