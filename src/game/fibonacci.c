/* Fibonacci Nim. By Whinihan's theorem, the player to move wins when allowed to take the smallest term of the
 * heap's Zeckendorf sum. The parameter is the most that the next move may take, or 0 for an opening. */
#include "game/steps.h"

enum { TERM_COUNT = 92 /* 1, 2, 3, 5 ... below 2^64 */, SMALL_HEAPS = 1024 };

struct zeckendorf {
    uint64_t all[TERM_COUNT];
    uint16_t smallest[SMALL_HEAPS]; /* of each heap */
};

static bool open_game(struct game *game, const char *argument, struct error *error) {
    (void)argument, (void)error;
    struct zeckendorf *terms = game->own;
    for (size_t index = 0; index < TERM_COUNT; index++)
        terms->all[index] = index < 2 ? index + 1 : terms->all[index - 1] + terms->all[index - 2];
    const uint64_t *largest = terms->all;
    for (size_t heap = 1; heap < SMALL_HEAPS; heap++) {
        largest += largest[1] == heap;
        terms->smallest[heap] = *largest == heap ? (uint16_t)heap : terms->smallest[heap - *largest];
    }
    return true;
}

static uint64_t term(const struct game *game, size_t index) {
    return ((const struct zeckendorf *)game->own)->all[index];
}

static size_t terms_up_to(const struct game *game, uint64_t heap) {
    return count_at_most(span_of(((const struct zeckendorf *)game->own)->all, TERM_COUNT), heap);
}

/* These two give a term of the heap's Zeckendorf sum, or 0 for a heap of 0. */
static uint64_t largest_term(const struct game *game, uint64_t heap) {
    return heap ? term(game, terms_up_to(game, heap) - 1) : 0;
}

static uint64_t smallest_term(const struct game *game, uint64_t heap) {
    if (heap < SMALL_HEAPS) return ((const struct zeckendorf *)game->own)->smallest[heap];
    for (size_t index = terms_up_to(game, heap); index-- > 0 && term(game, index) != heap;)
        heap -= term(game, index) < heap ? term(game, index) : 0;
    return heap;
}

SPECIALISED bool is_win(const struct game *game, struct span position) {
    uint64_t heap = span_heap(position, 0);
    return game->parameter ? heap && smallest_term(game, heap) <= game->parameter
                           : (heap < SMALL_HEAPS ? smallest_term : largest_term)(game, heap) != heap;
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    return evaluate_singly(is_win, game, batch, outcomes, error);
}

static struct takes legal_takes(const struct game *game, const struct span *position, size_t index) {
    uint64_t heap = span_heap(*position, index);
    return takes_up_to(game->parameter ? smaller(game->parameter, heap) : heap - (heap > 0));
}

static enum grade grade(const struct game *game, const struct span *position, uint64_t sum, size_t index,
                        uint64_t take) {
    (void)sum;
    bool is_legal = take - 1 < legal_takes(game, position, index).most;
    uint64_t after = (span_heap(*position, index) - take) & -(uint64_t)is_legal;
    return grade_of(is_legal, after == 0 || smallest_term(game, after) > (uint128)2 * take);
}

static void remember(struct game *copy, uint64_t take) {
    copy->parameter = take > UINT64_MAX / 2 ? UINT64_MAX : 2 * take;
}

/* Only the sum of the heap's few smallest terms can win. */
static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    uint64_t heap = span_heap(position, 0);
    for (uint64_t take = move->take; take < heap;) {
        take += smallest_term(game, heap - take);
        enum grade found = grade(game, &position, sum, 0, take);
        if (found == GRADE_ILLEGAL) break;
        if (found == GRADE_BEST && !is_skipped(move)) return take_from(move, position, 0, take);
    }
    return false;
}

/* The losses are 0 and the terms. They are drawn by their numbers, from 0 to TERM_COUNT. */
static size_t losses_below(const struct game *game, uint64_t heap) {
    return heap ? 1 + terms_up_to(game, heap - 1) : 0;
}

static size_t count_losses(const struct game *game, struct range sizes) {
    return 1 + terms_up_to(game, sizes.high) - losses_below(game, sizes.low);
}

static bool allows(const struct game *game, bool wants_win, uint64_t length, struct range sizes) {
    size_t losses = count_losses(game, sizes);
    return length == 1 && (wants_win ? sizes.high - sizes.low >= losses : losses > 0);
}

static bool complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random) {
    if (!allows(game, false, length, sizes)) return false;
    size_t number = losses_below(game, sizes.low) + draw_in(&random, 0, count_losses(game, sizes) - 1);
    heaps[index] = number ? term(game, number - 1) : 0;
    return true;
}

static void draw(const struct game *game, bool wants_win, uint64_t *heaps, size_t length, struct range sizes,
                 uint64_t key) {
    if (!wants_win) {
        complete_loss(game, heaps, length, 0, sizes, key);
        return;
    }
    do *heaps = draw_in(&key, sizes.low, sizes.high);
    while (!is_win(game, span_of(heaps, 1)));
}

static void explain(const struct game *game, struct span position, struct verdict verdict, FILE *page) {
    uint64_t heap = span_heap(position, 0);
    if (!verdict.is_win) {
        fprintf(page, "%" PRIu64 " is a Fibonacci number.\n", heap);
        return;
    }
    fprintf(page, "%" PRIu64 " is no Fibonacci number: it is ", heap);
    for (uint64_t rest = heap; rest; rest -= largest_term(game, rest))
        fprintf(page, "%s%" PRIu64, rest < heap ? " + " : "", largest_term(game, rest));
    fputs(".\n", page);
}

/* The solution's list of Fibonacci numbers ends at about 10^8, 10^9, 2^31 or 10^18. */
static void list_too_few(struct replay *replay, struct span *position, struct verdict *verdict) {
    static const size_t listed[] = {39, 43, 45, 86};
    verdict->sum = verdict->is_win |=
        span_heap(*position, 0) > term(replay->game, listed[replay->variant] - 1);
}

/* Each Fibonacci number, between its neighbours. */
static size_t hard_case(size_t number, uint64_t heaps[LONGEST_HARD_CASE]) {
    heaps[0] = fibonacci_number(number / 3 + 2) + number % 3 - 1;
    return number / 3 < TERM_COUNT;
}

const struct game_type fibonacci_game = {
    .explaining.theorem =
        "Write the heap as a sum of Fibonacci numbers, each as large as it can be. Taking the smallest of "
        "them wins,\nas the next is out of reach. The first move may not take all, so it loses when the sum "
        "has only one term.",
    .lacks = 1 << FIELD_SUM,
    .fixed_length = 1,
    .take_rule = &(const struct take_rule){legal_takes, .grade = grade},
    .own_size = sizeof(struct zeckendorf),
    .open = open_game,
    .evaluate = evaluate,
    .next_move = next_move,
    .remember = remember,
    .explaining.explain = explain,
    .trapping.mistakes = (const struct mistake[]){{"too few Fibonacci numbers", 4, list_too_few, NULL}, {0}},
    .trapping.hard_case = hard_case,
    .drawing.complete_loss = complete_loss,
    .drawing.rule = &(const struct draw_rule){allows, draw},
};
