/* Drawing cases within a problem's rules: for gen, which has a draft on each thread, and for suites. */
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

/* How much a case may hold beside its first position. */
enum case_room { ROOM_SMALL = 256, ROOM_MODEST = 1 << 12, ROOM_LARGE = 1 << 20, ROOM_LARGEST = 1 << 22 };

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
    struct case_order order; /* of each case, but for its length */
};

/* Has the generator draw by those rules, within the shape that its options have now. A described case is then
 * one "position" of all its numbers. The sampling must last as long as the generator. */
bool sample_by_rules(struct sampling *sampling, const struct problem *problem,
                     struct generator_options *options, struct error *error);
