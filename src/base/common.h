/* Small helpers that every folder uses. */
#pragma once

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/limits.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "nimsum needs a 64-bit little-endian machine"
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Prints a function's variable arguments into the text. */
#define PRINT_ARGUMENTS(text, capacity, format)       \
    do {                                              \
        va_list arguments;                            \
        va_start(arguments, format);                  \
        vsnprintf(text, capacity, format, arguments); \
        va_end(arguments);                            \
    } while (0)

/* For functions whose width or mode argument must become a constant at each call. */
#ifdef NIMSUM_UNSPECIALISED
#define SPECIALISED static inline __attribute__((unused))
#else
#define SPECIALISED static inline __attribute__((always_inline, unused))
#endif

__extension__ typedef unsigned __int128 uint128;

static inline uint64_t smaller(uint64_t first, uint64_t second) {
    return first < second ? first : second;
}

static inline uint64_t larger(uint64_t first, uint64_t second) {
    return first > second ? first : second;
}

static inline uint64_t round_up(uint64_t value, uint64_t step) {
    return (value + step - 1) / step * step;
}

/* For qsort() and bsearch(), on items that are or start with a uint64_t. */
static inline int compare_numbers(const void *first, const void *second) {
    uint64_t left = *(const uint64_t *)first, right = *(const uint64_t *)second;
    return (left > right) - (left < right);
}

static inline unsigned count_bits(uint64_t bits) {
    return (unsigned)__builtin_popcountll(bits);
}

static inline unsigned lowest_bit(uint64_t bits) {
    return (unsigned)__builtin_ctzll(bits);
}

/* How many binary digits the value has; none for 0. */
static inline unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* A mask of the lowest `count` bits, for a count of 0 to 64. */
static inline uint64_t low_bits(size_t count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline bool is_digit(int byte) {
    return (unsigned)(byte - '0') < 10;
}

static inline bool is_line_break(int byte) {
    return byte == '\n' || byte == '\r';
}

static inline bool same_text(const char *first, const char *second) {
    return strcmp(first, second) == 0;
}

/* The ending that makes a noun agree with a count. */
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* Seconds on a clock that only runs forward. */
static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The step and the mixer of SplitMix64, which every position that gen has ever made depends on. */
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
