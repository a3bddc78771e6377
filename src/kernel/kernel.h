/* The inner loops, as a table of functions for each instruction set. Such a table is called a tier.
 *
 * Kernels never allocate, do I/O or start threads, and touch nothing outside their arguments but the margins
 * that their types state. kernel/tier.h says how one file serves every tier, and how to add an operation. */
#pragma once

#include "base/error.h"
#include "kernel/draw_ops.h"
#include "kernel/move_ops.h"
#include "kernel/parse_ops.h"
#include "kernel/spell_ops.h"
#include "kernel/xor_ops.h"

/* Every operation. The header that a comment names has the type of each, and says what it does. */
#define EACH_OPERATION(DO) \
    /* xor_ops.h */        \
    DO(xor_span)           \
    DO(or_span)            \
    DO(xor_batch)          \
    DO(xor_columns)        \
    DO(narrow)             \
    DO(widen)              \
    DO(mark_wins)          \
    DO(accumulate)         \
    DO(checksum)           \
    DO(pack_planes)        \
    DO(unpack_planes)      \
    DO(unpack_columns)     \
    DO(xor_planes)         \
    /* parse_ops.h */      \
    DO(parse)              \
    DO(split_cells)        \
    DO(isolate_numbers)    \
    /* spell_ops.h */      \
    DO(spell)              \
    DO(spell_words)        \
    DO(join_words)         \
    /* move_ops.h */       \
    DO(solve)              \
    DO(make_keys)          \
    DO(find_moves)         \
    DO(count_moves)        \
    DO(grade_moves)        \
    DO(count_grades)       \
    DO(unzip)              \
    DO(wrap)               \
    /* draw_ops.h */       \
    DO(draw)               \
    DO(draw_lengths)       \
    DO(mix_heaps)          \
    DO(mark_hashes)        \
    DO(list_marks)

/* A tier has a member for each operation: `parse` points to a parse_operation, and so on. */
struct kernel {
    const char *name;
#define MEMBER(operation) operation##_operation *operation; // NOLINT(bugprone-macro-parentheses)
    EACH_OPERATION(MEMBER)
#undef MEMBER
};

/* Each level includes those before it. Other CPUs, and their tiers, have the first. */
enum x86_level { X86_UNKNOWN, X86_SSE2, X86_AVX2, X86_AVX512, X86_AVX512_VBMI2 };

/* An instruction set that this build has kernels for. */
struct kernel_tier {
    struct kernel kernel;
    const char *description;
    enum x86_level needs;
};

/* The tiers of this build, best first; null past the last. */
const struct kernel_tier *kernel_tier(size_t index);
bool tier_runs_here(const struct kernel_tier *tier);

/* Fills the table for the named tier, or for the best that runs here if the name is null. */
bool kernel_select(struct kernel *kernel, const char *name, struct error *error);
