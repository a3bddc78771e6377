#include "judge/traps.h"

#include "judge/mistakes.h"

enum { DRAWS = 300, FIBONACCI_NUMBERS = 92 };

bool offer_new_case(const struct sampler *sampler, struct test *cases, struct error *error) {
    struct span position = sampler_case(sampler);
    for (size_t index = 0; index < test_count(cases); index++) {
        struct span other = test_case(cases, index);
        if (other.length == position.length && memcmp(other.heaps, position.heaps, sampler->heaps.size) == 0)
            return true;
    }
    return !case_is_allowed(sampler, position) || test_add(cases, position, error);
}

/* Neighbouring Fibonacci numbers come nearest to the golden ratio. Taking one from each gives the other
 * verdict. */
static void set_golden_pair(struct sampler *sampler, size_t number) {
    sampler_fill(sampler, 2, 0);
    uint64_t *heaps = ITEMS(uint64_t, sampler->heaps), lower = 1, upper = 1;
    for (size_t step = 0; step < number / 2; step++) {
        upper += lower;
        lower = upper - lower;
    }
    heaps[0] = lower - number % 2;
    heaps[1] = upper - number % 2;
}

static bool has_golden_pairs(const struct sampler *sampler) {
    return same_text(sampler->problem->game->type->name, "wythoff");
}

/* Some are losses but for one heap's bit 32. */
static void draw_candidate(struct sampler *sampler, size_t number) {
    const uint64_t bit = UINT64_C(1) << 32;
    if (number >= DRAWS) {
        set_golden_pair(sampler, number - DRAWS);
        return;
    }
    bool is_raised = number % 3 == 2 && sampler->limits.sizes.high >= bit;
    sampler_draw(sampler, (enum scale)(number % SCALE_COUNT), shortest_lengths(sampler, 4),
                 !is_raised && number % 2);
    uint64_t *heaps = ITEMS(uint64_t, sampler->heaps);
    if (is_raised && number % 2 && sampler->heaps.size) {
        heaps[0] ^= bit;
    } else if (is_raised) {
        heaps[sampler_case(sampler).length] = bit;
        sampler->heaps.size += sizeof bit;
    }
}

static bool is_trap(const struct mistake *mistake, struct replay replay, struct span position) {
    struct verdict right;
    struct error unused;
    if (!game_judge(replay.game, position, &right, &unused)) return false;
    struct verdict mistaken = right;
    mistake->distort(&replay, &position, &mistaken);
    return mistaken.is_win != right.is_win;
}

static bool draw_candidates(struct sampler *sampler, struct test *candidates, struct error *error) {
    size_t count = DRAWS + (has_golden_pairs(sampler) ? 2 * FIBONACCI_NUMBERS : 0);
    for (size_t number = 0; number < count && test_heap_count(candidates) < MOST_TEST_HEAPS; number++) {
        draw_candidate(sampler, number);
        if (!offer_new_case(sampler, candidates, error)) return false;
    }
    return true;
}

static bool offer_candidate(struct sampler *sampler, struct span position, struct test *cases,
                            struct error *error) {
    sampler->heaps.size = 0;
    return buffer_append(&sampler->heaps, position.heaps, position.length * position.width, error) &&
           offer_new_case(sampler, cases, error);
}

static bool pick_traps(struct sampler *sampler, const struct test *candidates, struct test *cases,
                       struct error *error) {
    enum { LARGEST_PAIRS = 6 };
    const struct game *game = sampler->problem->game;
    size_t count = test_count(candidates);
    const struct mistake *mistake;
    for (size_t index = 0; (mistake = mistake_at(game, index)); index++)
        for (unsigned variant = 0; variant < mistake->variants; variant++) {
            struct replay replay = {game, variant, 0, ITEMS(uint64_t, sampler->heaps)};
            size_t found = 0;
            while (found < count && !is_trap(mistake, replay, test_case(candidates, found))) found++;
            if (found < count && !offer_candidate(sampler, test_case(candidates, found), cases, error))
                return false;
        }
    /* There are more ways to round than there are variants, and the largest golden pairs are hardest for all.
     */
    for (size_t back = has_golden_pairs(sampler) ? smaller(count, LARGEST_PAIRS) : 0; back > 0; back--)
        if (!offer_candidate(sampler, test_case(candidates, count - back), cases, error)) return false;
    return true;
}

bool offer_traps(struct sampler *sampler, struct test *cases, struct error *error) {
    struct test candidates = {0};
    bool is_good =
        draw_candidates(sampler, &candidates, error) && pick_traps(sampler, &candidates, cases, error);
    test_free(&candidates);
    return is_good;
}
