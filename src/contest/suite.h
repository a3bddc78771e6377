/* A problem's tests, the smallest first, and the folder that a judge takes them in. */
#pragma once

#include "contest/case_maker.h"
#include "io/output.h"

#define SAMPLE_KIND "sample"

/* Packs the cases of each kind into as few tests as the limits allow, and hands on no test twice. */
bool make_suite(struct case_maker *maker, take_test *take, void *context, struct error *error);
/* Fills the maker's test with small cases, whose scale goes round with the number. */
bool draw_random_test(struct case_maker *maker, uint64_t number, struct error *error);

#define CAUSE_32_BITS "heaps read into 32 bits"

/* The mistakes that solutions are known to make in the game, the most specific first; null past the last. A
 * suite looks for cases on which each goes wrong, and stress for the one that fits a solution's output. */
const struct mistake *mistake_at(const struct game *game, size_t index);

/* Adds the maker's latest case, unless it is not allowed or this kind has it. A full test is ended first. */
void offer_case(struct case_maker *maker);
void end_test(struct case_maker *maker);
/* Wins and losses by turns, so that a loss always follows a sum that is not 0. */
void offer_drawn(struct case_maker *maker, enum scale scale, struct range lengths, uint64_t count);

/* The kinds of test that are not in suite.c. */
void offer_traps(struct case_maker *maker);
void offer_bits(struct case_maker *maker);
void make_maximum_tests(struct case_maker *maker);
void make_patterned_tests(struct case_maker *maker);
void apply_random_pattern(struct draft *draft);

struct subtask {
    struct problem problem;
    uint64_t points;
    uint64_t milliseconds, megabytes; /* 0 where no limit is stated */
};

struct package {
    size_t layout; /* a place among package_layout_name()'s */
    const struct subtask *subtasks;
    size_t subtask_count;
    bool is_scored; /* otherwise there is one subtask, which is the whole problem */
    uint64_t seed;
    const char *folder;
    const atomic_bool *stop;
    struct unfinished_file *unfinished;

    /* What became of it. */
    size_t tests, dropped_tests; /* the second were left out for the judge's limit on size */
    size_t removed_tests;        /* of an older suite, that no new test replaced */
    char advice[512];            /* what is left to set on the judge, if anything */
};

/* Null past the last. The first is the default. */
const char *package_layout_name(size_t index);

/* Makes the suite of each subtask, and puts the files in the folder in place of an older suite's. If that
 * would harm a file that no suite wrote, or one that was edited since, it fails and changes nothing. */
bool save_package(struct package *package, struct error *error);
