/* Cases within a problem's limits, of a wanted verdict and scale. */
#pragma once

#include "gen/verdicts.h"
#include "judge/test.h"

/* Parts of the range of sizes. */
enum scale { SCALE_TINY, SCALE_LEAST, SCALE_MODEST, SCALE_FULL, SCALE_TOP, SCALE_COUNT };

struct sampler {
    const struct problem *problem;
    struct limits limits;
    struct verdicts scales[SCALE_COUNT];
    struct random random;
    struct buffer heaps; /* the latest case, as uint64_t, with room for one more */
};

/* Close it even if this fails. */
bool sampler_open(struct sampler *sampler, const struct problem *problem, uint64_t seed, struct error *error);
void sampler_close(struct sampler *sampler);

/* The shortest lengths that the problem allows: so many of them. */
struct range shortest_lengths(const struct sampler *sampler, uint64_t count);

/* Where the scale and the lengths rule the verdict out, the case has the other one. */
void sampler_draw(struct sampler *sampler, enum scale scale, struct range lengths, bool is_win);
void sampler_draw_blind(struct sampler *sampler, uint64_t length);
/* Every heap is `size`, or the nearest to it that the problem allows. */
void sampler_fill(struct sampler *sampler, uint64_t length, uint64_t size);

static inline struct span sampler_case(const struct sampler *sampler) {
    return span_of(ITEMS(uint64_t, sampler->heaps), ITEM_COUNT(uint64_t, sampler->heaps));
}

bool case_is_allowed(const struct sampler *sampler, struct span position);
/* Whether one more case of this length leaves room for the cases that the test must still have. */
bool test_has_room(const struct sampler *sampler, const struct test *test, uint64_t length);
/* Adds the smallest cases until the test has as many as it must. This replaces the latest case. */
bool complete_test(struct sampler *sampler, struct test *test, struct error *error);

/* A small test, whose scale goes round with its number. */
bool draw_random_test(struct sampler *sampler, uint64_t number, struct test *test, struct error *error);
