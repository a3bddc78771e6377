/* Cases that are aimed at known mistakes. Each mistake is a model that can be replayed on any position, and a
 * suite has a trap for every variant that the limits let matter. */
#include "contest/suite.h"

/* If the game refuses the position, the verdict stays. */
static void rejudge(const struct replay *replay, struct span position, struct verdict *verdict) {
    game_judge(replay->game, position, verdict, &(struct error){0});
}

/* scanf() stops at the largest long before it cuts a number short. */
static void read_32_bits(struct replay *replay, struct span *position, struct verdict *verdict) {
    for (size_t index = 0; index < position->length; index++)
        replay->scratch[index] =
            (uint32_t)smaller(span_heap(*position, index), replay->variant ? INT64_MAX : UINT64_MAX);
    *position = span_of(replay->scratch, position->length);
    rejudge(replay, *position, verdict);
}

/* A C++ stream stops reading at too large a number, which no simple model follows. But such a failure will
 * not shrink below 2^31. */
static bool stops_shrinking_at_32_bits(struct span last_case, uint64_t largest) {
    (void)last_case;
    return range_holds((struct range){(uint64_t)INT32_MAX + 1, UINT64_C(2) << 32}, largest);
}

/* Gives the verdict of a wrong sum. The second variant still knows misère Nim's rule for heaps of 1. */
static void use_sum(const struct replay *replay, struct span position, uint64_t sum,
                    struct verdict *verdict) {
    const struct game *game = replay->game;
    if (!game_has_field(game, FIELD_SUM) || (replay->variant && game->setup.kernel->or_span(position) <= 1))
        return;
    *verdict = (struct verdict){game->type->trapping.wins_with_sum
                                    ? game->type->trapping.wins_with_sum(game, position, sum)
                                    : sum != 0,
                                sum};
}

static void keep_the_xor(struct replay *replay, struct span *position, struct verdict *verdict) {
    replay->carried ^= verdict->sum;
    use_sum(replay, *position, replay->carried, verdict);
}

static void add_for_xor(struct replay *replay, struct span *position, struct verdict *verdict) {
    uint64_t sum = 0;
    for (size_t index = 0; index < position->length; index++)
        sum += game_share_of_sum(replay->game, *position, index);
    use_sum(replay, *position, sum, verdict);
}

/* This models a loop that reads one heap too few. It also models one too many: the last read fails and leaves
 * the heap before in its variable, which then cancels. */
static void drop_last_heap(struct replay *replay, struct span *position, struct verdict *verdict) {
    position->length -= position->length > 0;
    rejudge(replay, *position, verdict);
}

/* With no brackets, `a ^ s < a` holds for nearly any heap, so the solution moves in the first. That is wrong
 * wherever the first heap has no winning move. */
static void move_in_first_heap(struct replay *replay, struct span *position, struct verdict *verdict) {
    struct move move = {0};
    if (verdict->is_win && replay->game->type->next_move(replay->game, *position, verdict->sum, &move))
        verdict->is_win = move.heap == 1 || span_heap(*position, 0) < 2;
}

static const struct mistake mistakes[] = {
    {CAUSE_32_BITS, 2, read_32_bits, stops_shrinking_at_32_bits},
    {"the XOR not reset between cases", 2, keep_the_xor, NULL},
    {"addition for XOR", 2, add_for_xor, NULL},
    {NULL, 1, drop_last_heap, NULL},
    {NULL, 1, move_in_first_heap, NULL},
    {0},
};

void list_suspects(const struct game *game, struct suspect suspects[MOST_SUSPECTS], size_t count) {
    const struct mistake *lists[] = {game->type->trapping.mistakes, mistakes};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (const struct mistake *mistake = lists[list]; mistake && mistake->distort; mistake++)
            for (unsigned variant = 0; variant < mistake->variants && count < MOST_SUSPECTS - 1; variant++)
                suspects[count++] = (struct suspect){mistake, variant, 0};
}

/* Offers the latest case if it is the first to trap some suspect. */
static void offer_if_trap(struct case_maker *maker, struct suspect *suspects) {
    struct draft *draft = &maker->draft;
    struct buffer scratch = {0};
    struct verdict right;
    bool is_wanted = false;
    if (!draft_is_allowed(draft) ||
        !game_judge(draft->game, span_of(draft->heaps, draft->length), &right, &(struct error){0}) ||
        !buffer_reserve(&scratch, draft->length * sizeof(uint64_t), &draft->fault))
        return;
    for (struct suspect *suspect = suspects; suspect->mistake; suspect++) {
        struct replay replay = {draft->game, suspect->variant, .scratch = ITEMS(uint64_t, scratch)};
        struct span position = span_of(draft->heaps, draft->length);
        struct verdict mistaken = right;
        suspect->mistake->distort(&replay, &position, &mistaken);
        if (mistaken.is_win != right.is_win && suspect->misses++ == 0) is_wanted = true;
    }
    buffer_free(&scratch);
    if (is_wanted) offer_case(maker);
}

/* Returns false if the limits rule this hard case out. */
static bool make_hard_case(struct case_maker *maker, const uint64_t *heaps, size_t length) {
    if (!maker_begin(maker, length, maker->limits.sizes) || maker->draft.length != length) return false;
    memcpy(maker->draft.heaps, heaps, length * sizeof *heaps);
    return draft_is_allowed(&maker->draft);
}

/* Offers the game's hard cases that trap a suspect. Real solutions go wrong in more ways than the suspects
 * model, so the last and hardest cases are offered too. */
static void offer_hard_cases(struct case_maker *maker, struct suspect *suspects) {
    const struct trapping_steps *steps = &maker->problem->game->type->trapping;
    uint64_t heaps[LONGEST_HARD_CASE],
        room = range_clamp((struct range){6, 400}, 4 * maker->limits.count.high);
    size_t number = 0;
    for (size_t length; steps->hard_case && (length = steps->hard_case(number, heaps)); number++)
        if (make_hard_case(maker, heaps, length)) offer_if_trap(maker, suspects);
    while (room > 0 && number-- > 0)
        if (make_hard_case(maker, heaps, steps->hard_case(number, heaps))) {
            offer_case(maker);
            room--;
        }
}

/* Every third candidate is a loss with bit 32 of one heap turned, which a 32-bit type takes for a loss. */
void offer_traps(struct case_maker *maker) {
    enum { DRAWS = 300, COSTLY_DRAWS = 16 };
    const uint64_t bit = UINT64_C(1) << 32;
    struct range lengths = shortest_lengths(maker, 4);
    struct suspect suspects[MOST_SUSPECTS] = {0};
    list_suspects(maker->problem->game, suspects, 0);
    for (size_t number = 0, costly = 0; number < DRAWS && costly < COSTLY_DRAWS; number++) {
        enum scale scale = (enum scale)(number % SCALE_COUNT);
        if (number % 3 == 2 && maker->limits.sizes.high >= bit
                ? maker_turn(maker, scale, random_in(&maker->draft.random, lengths), bit)
                : maker_draw(maker, scale, lengths, number % 2))
            offer_if_trap(maker, suspects);
        costly += case_is_costly(maker) || maker->draft.numbers.size > ROOM_LARGE;
    }
    offer_hard_cases(maker, suspects);
    offer_drawn(maker, SCALE_MODEST, shortest_lengths(maker, 6), 2);
}

/* The rest of this file puts heaps and sums at every power of two, where a loop over bits stops short, a type
 * is too narrow, or a logarithm in floating point rounds up. */
static void offer_xor(struct case_maker *maker, uint64_t bits) {
    enum { TRIES = 16 };
    bool is_found = false;
    for (size_t tries = 0; !is_found && tries < TRIES && !(tries && case_is_costly(maker)); tries++)
        is_found = maker_turn(maker, SCALE_FULL, 3 + tries % 2, bits);
    if (is_found) offer_case(maker);
}

/* Offers a loss of this magnitude, and its two neighbours. Random cases miss all three if losses are rare. */
static void offer_near_loss(struct case_maker *maker, uint64_t power) {
    struct draft *draft = &maker->draft;
    struct range sizes = {range_clamp(maker->limits.sizes, power),
                          range_clamp(maker->limits.sizes, power + (power - 1))};
    if (!maker_begin(maker, 2, sizes) || draft->length == 0) return;
    if (draft->length > 1) draft->sizes.high = maker->limits.sizes.high;
    if (!settle_verdict(draft, false, 0)) return;
    uint64_t *last = &draft->heaps[draft->length - 1], loss = *last;
    for (uint64_t step = 0; step < 3; step++) {
        *last = loss + step - 1;
        offer_case(maker);
    }
}

/* Each power of the base and the number below it, all in one case. */
static void offer_powers(struct case_maker *maker, uint64_t base) {
    uint64_t heaps[128];
    size_t count = 0;
    for (uint128 power = base; power <= UINT64_MAX; power *= base)
        for (uint64_t heap = (uint64_t)power - 1; heap <= power; heap++)
            if (range_holds(maker->limits.sizes, heap)) heaps[count++] = heap;
    offer_heaps(maker, span_of(heaps, count), 3, maker->limits.sizes);
}

void offer_bits(struct case_maker *maker) {
    enum { NEAR_LOSSES = 6, ROOMY_COUNT = 8 };
    const struct limits *limits = &maker->limits;
    for (unsigned bit = 0; bit < bit_length(limits->sizes.high); bit++) {
        uint64_t power = UINT64_C(1) << bit, around[] = {power, power - 1, power + 1};
        offer_xor(maker, power);
        offer_heaps(maker, span_of(around, 2), 0, limits->sizes); /* whose XOR is all ones */
        if (limits->count.high < ROOMY_COUNT) continue;
        offer_xor(maker, power + (power - 1));
        for (size_t index = 0; index < 2 * COUNT_OF(around); index++) /* each alone, and in a loss */
            offer_heaps(maker, span_of(&around[index / 2], 1), index % 2 ? 2 : 0, limits->sizes);
        for (size_t round = 0; round < (limits->heaps.high <= 2 ? NEAR_LOSSES : 1); round++)
            offer_near_loss(maker, power);
    }
    offer_powers(maker, 2);
    offer_powers(maker, 10);
}
