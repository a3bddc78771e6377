/* Making cases within a problem's rules: for gen, which has a draft on each thread, and for suites. */
#pragma once

#include "contest/draft.h"
#include "gen/generator.h"

/* How a number, or the numbers of a list, are picked from their range. */
enum pick {
    PICK_UNIFORM,
    PICK_LEAST,
    PICK_SMALL,
    PICK_MIXED, /* of every magnitude, and often at an end of the range */
    PICK_LARGEST,
    PICK_DENSE,  /* a list is the least numbers in order: 1, 2, 3 and so on */
    PICK_SPARSE, /* a list is spread evenly from one end of the range to the other */
};

struct pick_style {
    enum pick counters; /* for the lengths of lists and the repeats of groups */
    enum pick numbers;
};

#define STYLE(pick) ((struct pick_style){pick, pick})

/* The case that is asked for. */
struct case_order {
    uint64_t length;            /* of its first position; the layout may allow only a length near it */
    struct range other_lengths; /* of any further positions */
    struct range sizes;
    struct pick_style style;
    /* Unless the bounds demand more, no more positions are drawn than have so many heaps, and lists and
     * groups are kept to about so many other numbers. */
    uint64_t heap_room, number_room;
};

/* The first so many numbers of the range. */
static inline struct range lowest_of(struct range range, uint64_t count) {
    return (struct range){range.low, range.low + smaller(range.high - range.low, count - 1)};
}

void sort_numbers(uint64_t *numbers, size_t count);
/* The range must have room for all the numbers. */
void redraw_repeats(struct draft *draft, uint64_t *numbers, size_t count, struct range range);

/* Draws all of a case but its heaps, and takes up its first position. The draft's sizes are those of the
 * order, less any that the parameters rule out. If no such parameters turn up, the draft has no game. */
bool draw_parameters(struct draft *draft, const struct case_order *order);

/* These change the position at hand. draw_draft_heaps() draws its heaps uniformly and arranges them.
 * arrange_heaps() draws repeated heaps afresh and sorts them, where the problem asks for that. */
void draw_draft_heaps(struct draft *draft);
void arrange_heaps(struct draft *draft);
/* Every heap is `size`, or the nearest in the draft's sizes. Heaps that must be distinct are consecutive. */
void fill_equal(struct draft *draft, uint64_t size);
/* Changes heaps, but none of the first `kept`, until the position has the verdict. It soon gives up. */
bool settle_verdict(struct draft *draft, bool is_win, size_t kept);

/* Says that no case could be drawn, and why if the game said so. Returns false. */
bool fail_no_case(const struct draft *draft, struct error *error);

/* For gen, where the problem has rules that the generator does not know: a layout of its cases, or heaps that
 * are sorted or distinct. */
struct sampling {
    const struct problem *problem;
    struct limits limits;
    uint64_t room; /* of each case, as in struct case_order */
};

/* Has the generator draw by those rules, within the shape that its options have now. A described case is then
 * one "position" of all its numbers. The sampling must last as long as the generator. */
bool sample_by_rules(struct sampling *sampling, const struct problem *problem,
                     struct generator_options *options, struct error *error);

/* Parts of the range of sizes. */
enum scale { SCALE_TINY, SCALE_LEAST, SCALE_MODEST, SCALE_FULL, SCALE_TOP, SCALE_COUNT };

/* How much a case may hold beside its first position. */
enum case_room { ROOM_SMALL = 256, ROOM_MODEST = 1 << 12, ROOM_LARGE = 1 << 20, ROOM_LARGEST = 1 << 22 };

/* Gets each test as it is made, numbered from 1. Returning false ends the suite with that error. */
typedef bool take_test(void *context, size_t number, const char *kind, struct test *test,
                       struct error *error);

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

    /* While a suite is made. */
    const char *kind;                 /* of the test that is being filled */
    struct number_set offered, taken; /* the hashes of this kind's cases, and of all tests */
    bool wants_samples;               /* after all the other kinds */
    take_test *take;
    void *context;
};

enum { WORK_IN_A_TEST = 1 << 25, WORK_IN_A_RANDOM_TEST = 1 << 21 };

/* Close the maker even if this fails. */
bool maker_open(struct case_maker *maker, const struct problem *problem, uint64_t seed, struct error *error);
void maker_close(struct case_maker *maker);

static inline struct range shortest_lengths(const struct case_maker *maker, uint64_t count) {
    return lowest_of(maker->limits.heaps, count);
}

/* Each makes the latest case, or returns false if it found none. maker_begin() has no regard to the verdict.
 * maker_draw() gives the other verdict where the scale and the lengths rule this one out. In maker_fill()
 * every heap is `size`, or the nearest to it that the problem allows. */
bool maker_begin(struct case_maker *maker, uint64_t length, struct range sizes);
bool maker_draw(struct case_maker *maker, enum scale scale, struct range lengths, bool is_win);
bool maker_fill(struct case_maker *maker, uint64_t length, uint64_t size, enum pick pick);

/* These are about the latest case. It is costly if its game took long to work out, so that few more should be
 * drawn. It is added to the test only if that leaves room for the cases that the test must still have. */
bool case_is_allowed(struct case_maker *maker);
bool case_is_costly(struct case_maker *maker);
bool add_case_if_it_fits(struct case_maker *maker);

void begin_test(struct case_maker *maker);
/* Adds the smallest case until the test has as many cases as it must. */
bool complete_test(struct case_maker *maker);
