/* Cases in memory. A test is a list of cases, each as all of its numbers. A draft is one case that is being
 * made, changed or answered, with one of its positions at hand. */
#pragma once

#include "contest/problem.h"
#include "gen/random.h"
#include "source/source.h"

/* To open a draft, set its problem; and its limits and random numbers too if it is to be drawn. */
struct draft {
    const struct problem *problem;
    const struct limits *limits;
    struct random random;
    struct buffer numbers; /* uint64_t; the heaps of the position at hand are out of date in it */
    size_t position_count, heap_count;

    /* The position at hand. In a case with no position, it has no heaps and the problem's own game. */
    size_t position, length;
    uint64_t *heaps;
    struct range sizes;      /* that the heaps are drawn from */
    const struct game *game; /* null if the parameters give none */

    struct error fault;   /* such as a lack of memory; no case is drawn or allowed after it */
    struct error refusal; /* why there is no game */

    struct case_walk start, end; /* of the position at hand */
    struct game own_game;
    struct buffer heap_storage, game_numbers, game_name, next_name;
};

void draft_close(struct draft *draft);

static inline struct span numbers_in(const struct buffer *buffer) {
    return span_of(ITEMS(uint64_t, *buffer), ITEM_COUNT(uint64_t, *buffer));
}

/* Each takes up a position, and returns whether that position has a game. draft_first_position() needs
 * `numbers` that are up to date. draft_next_position() also returns false at the last position, and then the
 * draft stays as it is. A game is kept, with its tables, for as long as its name stays the same. */
bool draft_first_position(struct draft *draft);
bool draft_read(struct draft *draft, struct span numbers);
bool draft_next_position(struct draft *draft);

/* Brings the case's numbers up to date, and returns them. */
struct span draft_numbers(struct draft *draft);

bool draft_has_verdict(const struct draft *draft, bool is_win);
bool draft_is_allowed(struct draft *draft);

/* Fails with the draft's fault, if it has one. */
bool draft_is_sound(const struct draft *draft, struct error *error);

enum { MOST_TEST_NUMBERS = 1 << 24, MOST_TEST_CASES = 1 << 24 };

/* A zeroed test is empty and valid. */
struct test {
    size_t count;
    struct buffer numbers;        /* uint64_t */
    struct buffer starts;         /* uint32_t, as in a batch */
    struct buffer input, answers; /* as text; see test_write() */
};

static inline struct batch test_cases(const struct test *test) {
    return (struct batch){test->numbers.bytes, sizeof(uint64_t), .count = test->count,
                          .starts = ITEMS(uint32_t, test->starts)};
}

static inline struct span test_case(const struct test *test, size_t index) {
    struct batch cases = test_cases(test);
    return batch_position(&cases, index);
}

static inline void test_clear(struct test *test) {
    test->count = test->numbers.size = test->input.size = 0;
}

bool test_add(struct test *test, struct span numbers, struct error *error);
void test_free(struct test *test);

/* Adds the source's cases from `first` up to `end`. */
bool test_extend(struct test *test, const struct test *source, size_t first, size_t end, struct error *error);

/* Replaces the cases, and keeps the file's own text as the input. */
bool test_load(struct test *test, const struct problem *problem, const char *path, struct error *error);

/* Writes the input, unless the test has one, and the answers, which are the reference's if there is one. */
bool test_write(struct test *test, const struct problem *problem, struct error *error);

/* A position and its verdict, from which its answer can be written. */
struct judged {
    const struct game *game; /* null stands for the empty line of a case with no positions to join */
    struct span position;
    struct verdict verdict;
    uint64_t index, case_index; /* in the input, from 0 */
    size_t place;               /* in its case, from 0 */
    const char *join;           /* takes the place of the line break after the answer; or null */
    const struct move *move;    /* to show in place of the first winning move; or null */
    uint64_t move_count;        /* of all winning moves, if a move is given */
};

typedef bool take_judged(void *context, struct judged judged, struct sink *sink, struct error *error);
take_judged write_answer; /* its context is a report */

/* Judges each position of whole cases, and hands it on. */
struct case_judge {
    const struct problem *problem;
    take_judged *take;
    void *context;
    bool is_shared; /* by several threads, so that no position can be given its index */
    uint64_t positions_done;
};

/* A consumer's step, for a reader that gives all the numbers of each case. */
bool judge_cases(void *judge, const struct part *part, struct sink *sink, struct error *error);
