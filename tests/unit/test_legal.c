/* Legal moves, grades, masks and the n-th winning move, against a search of each game's tree. */
#include "game/steps.h"
#include "support.h"

enum { LENGTH = 3, LARGEST = 9, BASE = 32, SIZES = LARGEST + 1, POSITIONS = SIZES * SIZES * SIZES };

/* Bit t of `takes` allows a take of t that leaves stones, and of `last_takes` one that does not. */
struct rules {
    const char *name;
    uint32_t takes, last_takes;
    bool is_misere, is_staircase, has_ground;
};

static const struct rules all_rules[] = {
    {"nim", ~1U, ~1U, false, false, false},
    {"misere", ~1U, ~1U, true, false, false},
    {"staircase", ~1U, ~1U, false, true, false},
    {"staircase:0", ~1U, ~1U, false, true, true},
    {"misere:3", 0xe, 0xe, true, false, false},
    {"bash:3", 0xe, 0xe, false, false, false},
    {"subtract:2..4", 0x1c, 0x1c, false, false, false},
    {"subtract:1,3..4,8", 0x11a, 0x11a, false, false, false},
    {"subtract:squares", 0x212, 0x212, false, false, false},
    {"octal:0.3122", 0x1a, 0x6, false, false, false},
    {"octal:0.101", 0, 0xa, false, false, false},
};

static int8_t known[BASE][BASE][BASE]; /* 1 for a win and -1 for a loss */

static bool may_take(const struct rules *rules, const uint8_t *heaps, uint64_t index, uint64_t take) {
    if (index >= LENGTH || take > heaps[index] || (rules->has_ground && index == 0)) return false;
    return (take == heaps[index] ? rules->last_takes : rules->takes) >> take & 1;
}

static bool wins(const struct rules *rules, const uint8_t *heaps);

// NOLINTNEXTLINE(misc-no-recursion)
static bool move_wins(const struct rules *rules, const uint8_t *heaps, uint64_t index, uint64_t take) {
    if (!may_take(rules, heaps, index, take)) return false;
    uint8_t next[LENGTH] = {heaps[0], heaps[1], heaps[2]};
    next[index] -= (uint8_t)take;
    if (rules->is_staircase && index) next[index - 1] += (uint8_t)take;
    return !wins(rules, next);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool wins(const struct rules *rules, const uint8_t *heaps) {
    int8_t *verdict = &known[heaps[0]][heaps[1]][heaps[2]];
    if (*verdict) return *verdict > 0;
    bool is_win = rules->is_misere && !(heaps[0] | heaps[1] | heaps[2]);
    for (size_t index = 0; index < LENGTH; index++)
        for (uint64_t take = 1; take <= heaps[index]; take++) is_win |= move_wins(rules, heaps, index, take);
    *verdict = is_win ? 1 : -1;
    return is_win;
}

static void check_grades(const struct rules *rules, const struct game *game, const struct batch *batch,
                         const struct outcomes *outcomes, uint8_t (*positions)[LENGTH]) {
    for (unsigned round = 0; round < 200; round++) {
        uint8_t heaps[POSITIONS];
        uint64_t takes[POSITIONS], is_zero_based = round % 2;
        for (size_t at = 0; at < POSITIONS; at++) {
            heaps[at] = (uint8_t)draw_below(LENGTH + 2);
            takes[at] = draw_below(LARGEST + 3) - 1;
        }
        static struct answers answers;
        const uint8_t *grades = answers.grades;
        struct question question = {
            NEEDS_GRADE, .given = {{heaps, POSITIONS, 1}, span_of(takes, POSITIONS), is_zero_based}};
        answers.batch = *batch;
        answers.outcomes = *outcomes;
        SUCCEEDS(game_answer(game, &question, &answers, &error));
        for (size_t at = 0; at < POSITIONS; at++) {
            uint64_t index = heaps[at] + is_zero_based - 1;
            enum grade wanted = wins(rules, positions[at]) ? GRADE_BLUNDER : GRADE_LOST;
            if (move_wins(rules, positions[at], index, takes[at])) wanted = GRADE_BEST;
            if (!may_take(rules, positions[at], index, takes[at])) wanted = GRADE_ILLEGAL;
            if (grades[at] != wanted) FAIL("%s: position %zu has grade %d", rules->name, at, grades[at]);
        }
    }
}

static void check_masks(const struct rules *rules, const struct game *game, const struct batch *batch,
                        const struct outcomes *outcomes, uint8_t (*positions)[LENGTH], size_t max_take) {
    size_t row_size = LENGTH * max_take;
    static struct answers answers;
    struct buffer storage = {0};
    struct batch masks;
    answers.outcomes = *outcomes;
    for (unsigned round = 0; round < 4; round++) {
        enum mask mask = round % 2 ? MASK_WINNING : MASK_LEGAL;
        struct actions actions = {max_take, round / 2};
        SUCCEEDS(game_mask(game, batch, &answers, 0, mask, actions, &storage, &masks, &error));
        for (size_t byte = 0; byte < POSITIONS * row_size; byte++) {
            size_t action = byte % row_size,
                   index = actions.is_heap_major ? action / max_take : action % LENGTH;
            size_t take = 1 + (actions.is_heap_major ? action % max_take : action / LENGTH);
            if (masks.heaps[byte] !=
                (mask == MASK_LEGAL ? may_take : move_wins)(rules, positions[byte / row_size], index, take))
                FAIL("%s: round %u of the masks is wrong at byte %zu", rules->name, round, byte);
        }
    }
    struct error error;
    assert_false(game_mask(game, batch, &answers, 0, MASK_LEGAL, (struct actions){.max_take = 2}, &storage,
                           &masks, &error));
    assert_int_equal(error.position, rules->last_takes & 8 ? 3 : 4);
    buffer_free(&storage);
}

static void check_steps(const struct rules *rules, const struct game *game, struct span position,
                        const uint8_t *heaps) {
    struct move nth;
    uint64_t count = 0;
    for (size_t index = 0; index < LENGTH; index++)
        for (uint64_t take = 1; take <= LARGEST; take++) {
            if (!may_take(rules, heaps, index, take)) continue;
            game_legal_move(game, position, count++, &nth);
            assert_true(nth.heap == index + 1 && nth.take == take && nth.after == heaps[index] - take);
        }
    assert_true(game_legal_move(game, position, count + draw_below(2), &nth) == count && nth.heap == 0);
}

static void open_game(struct game *game, const char *name) {
    SUCCEEDS(
        game_open(game, name, &(struct game_setup){.kernel = best_kernel(), .table_limit = 1 << 16}, &error));
}

static void test_against_search(void **state) {
    (void)state;
    static uint8_t positions[POSITIONS][LENGTH];
    static uint64_t wide[POSITIONS * LENGTH];
    for (size_t at = 0; at < POSITIONS; at++)
        for (size_t index = LENGTH, rest = at; index-- > 0; rest /= SIZES)
            positions[at][index] = (uint8_t)(rest % SIZES);
    for (const struct rules *rules = all_rules; rules < all_rules + COUNT_OF(all_rules); rules++) {
        struct game game;
        open_game(&game, rules->name);
        memset(known, 0, sizeof known);
        for (unsigned width = 1; width <= 8; width *= 2) {
            copy_heaps(wide, width, (struct span){positions[0], sizeof positions, 1});
            struct batch batch = {
                .heaps = (uint8_t *)wide, .width = width, .count = POSITIONS, .length = LENGTH};
            struct outcomes outcomes;
            SUCCEEDS(game.type->evaluate(&game, &batch, &outcomes, &error));
            check_grades(rules, &game, &batch, &outcomes, positions);
            check_masks(rules, &game, &batch, &outcomes, positions, width == 8 ? 300 : LARGEST + width - 1);
            for (size_t at = 0; at < POSITIONS; at++)
                check_steps(rules, &game, batch_position(&batch, at), positions[at]);
        }
        game_close(&game);
    }
}

/* The heaps reach far past each preperiod, where the moves are counted by periods. */
static void test_the_nth_winning_move_is_the_one_stepped_to(void **state) {
    (void)state;
    const char *const names[] = {"octal:0.77", "octal:0.137",    "octal:4.3",
                                 "grundy",     "subtract:7..90", "subtract:1..40,100..300",
                                 "bash:9",     "lasker"};
    for (size_t which = 0; which < COUNT_OF(names); which++) {
        struct game game;
        open_game(&game, names[which]);
        for (unsigned round = 0; round < 60; round++) {
            uint64_t heaps[] = {draw_heap(11), draw_heap(11)}, count = 0;
            struct span position = span_of(heaps, 1 + round % 2);
            struct verdict verdict;
            SUCCEEDS(game_judge(&game, position, &verdict, &error));
            if (!verdict.is_win) continue;
            for (struct move move = {0}; game.type->next_move(&game, position, verdict.sum, &move);) {
                struct move nth = {.skips = count++};
                assert_true(game.type->next_move(&game, position, verdict.sum, &nth));
                assert_memory_equal(&move, &nth, offsetof(struct move, note));
            }
            assert_true(game_count_moves(&game, position, verdict.sum) == count);
        }
        game_close(&game);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_against_search),
                                       cmocka_unit_test(test_the_nth_winning_move_is_the_one_stepped_to)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
