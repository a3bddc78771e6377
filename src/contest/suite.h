/* A problem's tests, the smallest first: their cases, their packing, and the folder that a judge takes. */
#pragma once

#include "contest/drawing.h"

#define SAMPLE_KIND "sample"

/* Parts of the range of sizes. */
enum scale { SCALE_TINY, SCALE_LEAST, SCALE_MODEST, SCALE_FULL, SCALE_TOP, SCALE_COUNT };

/* Gets the maker's test, whose number is the count of `taken`. A failure ends the suite with that error. */
typedef bool take_test(void *context, struct error *error);

/* Makes the cases of suites and of random tests, and packs them into tests. A failure becomes the fault of
 * its draft, after which no case is made and a suite soon ends. */
struct case_maker {
    const struct problem *problem;
    struct limits limits;
    struct range sizes[SCALE_COUNT];
    struct verdicts scales[SCALE_COUNT]; /* only for a plain problem */
    enum case_room room;
    const struct pick_style *style; /* if not null, it overrules the style of every case */
    struct draft draft;             /* the latest case, which need not be allowed */
    struct buffer smallest;         /* the numbers of one case that is */
    uint64_t smallest_heaps;

    struct test test;                     /* that is being filled */
    uint64_t heaps_in_test, work_in_test; /* see case_work() */
    uint64_t budget;                      /* of heaps in a test of several cases */

    /* While a suite is made. */
    const char *kind;                 /* of the test that is being filled */
    struct number_set offered, taken; /* the hashes of this kind's cases, and of all tests */
    bool wants_samples;               /* after all the other kinds */
    take_test *take;
    void *context;
};

enum { WORK_IN_A_TEST = 1 << 25, WORK_IN_A_RANDOM_TEST = 1 << 21, UNSTATED_BUDGET = 1 << 18 };

/* Close the maker even if this fails. */
bool maker_open(struct case_maker *maker, const struct problem *problem, uint64_t seed, struct error *error);
void maker_close(struct case_maker *maker);

static inline struct range shortest_lengths(const struct case_maker *maker, uint64_t count) {
    return lowest_of(maker->limits.heaps, count);
}

/* Each makes the latest case, of the nearest length within the limits, or returns false if it found none.
 * maker_begin() has no regard to the verdict. maker_draw() gives the other verdict where the scale and the
 * lengths rule this one out. In maker_fill() every heap is `size`, or the nearest that the problem allows.
 * maker_turn() makes a win of a loss by turning these bits of one heap; in Nim they are then the XOR. */
bool maker_begin(struct case_maker *maker, uint64_t length, struct range sizes);
bool maker_draw(struct case_maker *maker, enum scale scale, struct range lengths, bool is_win);
bool maker_fill(struct case_maker *maker, uint64_t length, uint64_t size, enum pick pick);
bool maker_turn(struct case_maker *maker, enum scale scale, uint64_t length, uint64_t bits);

/* These are about the latest case. It is costly if its game took long to work out, so that few more should be
 * drawn. It is added to the test only if that leaves room for the cases that the test must still have. */
bool case_is_costly(struct case_maker *maker);
bool add_case_if_it_fits(struct case_maker *maker);

/* Packs the cases of each kind into as few tests as the limits allow, and hands on no test twice. */
bool make_suite(struct case_maker *maker, take_test *take, void *context, struct error *error);
/* Fills the maker's test with small cases, whose scale goes round with the number. */
bool draw_random_test(struct case_maker *maker, uint64_t number, struct error *error);

#define CAUSE_32_BITS "heaps read into 32 bits"

/* One variant of a mistake. A suite looks for a case on which it goes wrong, and stress for the one that fits
 * a solution's output. */
struct suspect {
    const struct mistake *mistake;
    unsigned variant;
    unsigned misses; /* cases on which it went wrong, or outputs that it did not predict */
};

enum { MOST_SUSPECTS = 64 };

/* Appends the mistakes that solutions are known to make in the game, the most specific first, to a list that
 * has `count` suspects and is otherwise zeroed. A zeroed suspect ends the list. */
void list_suspects(const struct game *game, struct suspect suspects[MOST_SUSPECTS], size_t count);

/* Adds the maker's latest case, unless it is not allowed or this kind has it. A full test is ended first. */
void offer_case(struct case_maker *maker);
void end_test(struct case_maker *maker);
/* Offers a case that opens with these heaps, if they are in range. `extra` more make it a loss. */
void offer_heaps(struct case_maker *maker, struct span heaps, size_t extra, struct range sizes);
void offer_loss(struct case_maker *maker, uint64_t length);
/* Wins and losses by turns, so that a loss always follows a sum that is not 0. */
void offer_drawn(struct case_maker *maker, enum scale scale, struct range lengths, uint64_t count);

/* The kinds of test that are not in suite.c. */
void offer_traps(struct case_maker *maker);
void offer_bits(struct case_maker *maker);
void make_maximum_tests(struct case_maker *maker);
void make_patterned_tests(struct case_maker *maker);

/* Makes the latest case in one of the patterns, which go round with the number. */
bool draw_pattern(struct case_maker *maker, uint64_t number, uint64_t length, struct range sizes);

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
