/* Coins on a strip. Paired off from the top, they are Nim on the gaps within the pairs: if the lower coin of
 * a pair moves, the upper one can follow it. A position lists the squares in any order. */
#include "game/coins.h"

#include "game/mistake.h"

enum { FEW_COINS = 32 };

static int compare_squares(const void *first, const void *second) {
    uint64_t left = *(const uint64_t *)first, right = *(const uint64_t *)second;
    return (left > right) - (left < right);
}

void sort_squares(uint64_t *squares, size_t length) {
    size_t sorted = 1;
    while (sorted < length && squares[sorted - 1] <= squares[sorted]) sorted++;
    if (sorted < length && length > FEW_COINS) {
        qsort(squares, length, sizeof *squares, compare_squares);
        return;
    }
    /* An insertion sort with no branch on the data. */
    for (; sorted < length; sorted++) {
        uint64_t carried = squares[sorted];
        for (size_t place = sorted; place > 0; place--) {
            squares[place] = larger(squares[place - 1], carried);
            carried = smaller(squares[place - 1], carried);
        }
        squares[0] = carried;
    }
}

static bool copy_sorted(struct span position, struct buffer *sorted, struct error *error) {
    if (!buffer_resize(sorted, position.length * sizeof(uint64_t), error)) return false;
    copy_heaps(sorted->bytes, sizeof(uint64_t), position);
    sort_squares(ITEMS(uint64_t, *sorted), position.length);
    return true;
}

static bool check_squares(const uint64_t *sorted, size_t length, size_t position, struct error *error) {
    if (length && sorted[0] == 0)
        return fail_at_position(error, position,
                                "has a coin on square 0, and in coins the squares start at 1");
    for (size_t rank = 1; rank < length; rank++)
        if (sorted[rank] == sorted[rank - 1])
            return fail_at_position(error, position, "has two coins on square %" PRIu64, sorted[rank]);
    return true;
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    struct buffer sorted = {0};
    bool is_good = true;
    for (size_t index = 0; is_good && index < batch->count; index++) {
        struct span position = batch_position(batch, index);
        is_good = copy_sorted(position, &sorted, error) &&
                  check_squares(ITEMS(uint64_t, sorted), position.length, index, error);
        if (is_good) outcomes->sums[index] = xor_of_gaps(ITEMS(uint64_t, sorted), position.length);
    }
    buffer_free(&sorted);
    if (is_good) mark_nonzero_sums(game, batch->count, outcomes);
    return is_good;
}

struct coin {
    bool is_upper;     /* of its pair */
    uint64_t room;     /* to slide in */
    uint64_t pair_gap; /* between the two */
};

SPECIALISED struct coin scan(struct span position, size_t index) {
    uint64_t square = span_heap(position, index), below = 0, above = UINT64_MAX, higher = 0;
    for (size_t other = 0; other < position.length; other++) {
        uint64_t seen = span_heap(position, other);
        below = larger(below, seen & -(uint64_t)(seen < square));
        above = smaller(above, seen | -(uint64_t)(seen <= square));
        higher += seen > square;
    }
    return (struct coin){higher % 2 == 0, square - below - 1,
                         (higher % 2 ? above - square : square - below) - 1};
}

/* Told that the coins are few, the compiler unrolls the scan, which beats setting up vectors for it. */
SPECIALISED struct coin coin_by_scan(struct span position, size_t index) {
    return position.length <= 8
               ? scan((struct span){position.heaps, smaller(position.length, 8), position.width}, index)
               : scan(position, index);
}

static struct coin coin_by_search(const uint64_t *sorted, size_t length, uint64_t square) {
    size_t rank =
        (size_t)((const uint64_t *)bsearch(&square, sorted, length, sizeof square, compare_squares) - sorted);
    bool is_upper = (length - rank) % 2;
    return (struct coin){is_upper, gap_below(sorted, rank), gap_below(sorted, rank + !is_upper)};
}

/* The upper coin narrows the pair's gap and the lower one widens it. 0 if this coin cannot win. */
static uint64_t winning_take(struct coin coin, uint64_t sum) {
    uint64_t target = coin.pair_gap ^ sum,
             take = larger(target, coin.pair_gap) - smaller(target, coin.pair_gap);
    return take & -(uint64_t)(((target < coin.pair_gap) == coin.is_upper) & (take <= coin.room));
}

/* Steps on from `*index` to the next coin that can win, and gives its take; 0 if there is none. A scan costs
 * a pass over all the coins, so after a few they are sorted, if there is the memory. */
static uint64_t find_winner(struct span position, uint64_t sum, size_t *index, size_t *scans,
                            struct buffer *sorted) {
    struct error unused;
    for (; *index < position.length; ++*index) {
        if (++*scans == FEW_COINS) copy_sorted(position, sorted, &unused);
        struct coin coin = sorted->size ? coin_by_search(ITEMS(uint64_t, *sorted), position.length,
                                                         span_heap(position, *index))
                                        : coin_by_scan(position, *index);
        if (winning_take(coin, sum)) return winning_take(coin, sum);
    }
    return 0;
}

/* Passes over up to `most` winning moves after this one, leaves the last of them, and counts them. */
static uint64_t pass_moves(struct span position, uint64_t sum, uint64_t most, struct move *move) {
    struct buffer sorted = {0};
    uint64_t count = 0;
    for (size_t index = move->heap, scans = 0; count < most; index++, count++) {
        uint64_t take = find_winner(position, sum, &index, &scans, &sorted);
        if (take == 0) break;
        take_stones(move, index + 1, span_heap(position, index), span_heap(position, index) - take);
    }
    buffer_free(&sorted);
    return count;
}

static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    (void)game;
    return pass_moves(position, sum, 1, move);
}

static uint128 count_moves(const struct game *game, struct span position, uint64_t sum) {
    (void)game;
    return pass_moves(position, sum, UINT64_MAX, &(struct move){0});
}

static void nth_move(const struct game *game, struct span position, uint64_t sum, uint128 number,
                     struct move *move) {
    (void)game;
    *move = (struct move){0};
    pass_moves(position, sum, (uint64_t)number + 1, move);
}

static struct takes legal_takes(const struct game *game, struct span position, size_t index) {
    (void)game;
    FOR_WIDTH(
        position.width,
        return takes_up_to(coin_by_scan((struct span){position.heaps, position.length, WIDTH}, index).room));
}

static uint64_t longest_take(const struct game *game, uint64_t square) {
    (void)game;
    return square - (square > 0);
}

static bool leaves_loss(const struct game *game, struct span position, uint64_t sum, size_t index,
                        uint64_t take) {
    (void)game;
    return take == winning_take(coin_by_scan(position, index), sum);
}

SPECIALISED void mark_row(const struct game *game, struct span position, uint64_t sum,
                          uint8_t *restrict row) {
    (void)game;
    for (size_t index = 0; index < position.length; index++) {
        uint64_t take = winning_take(coin_by_scan(position, index), sum);
        mark_take(row, position.length, index, take, take != 0);
    }
}

DEFINE_MARK_WINS(mark_row)

static uint64_t share_of_sum(const struct game *game, struct span position, size_t index) {
    (void)game;
    struct coin coin = coin_by_scan(position, index);
    return coin.is_upper ? coin.pair_gap : 0;
}

static void describe_move(const struct game *game, struct span position, uint64_t sum,
                          const struct move *move, FILE *page) {
    (void)game, (void)position, (void)sum;
    fprintf(page, "slide token %" PRIu64 " from square %" PRIu64 " to %" PRIu64, move->heap, move->before,
            move->after);
}

static void leave_unsorted(struct replay *replay, struct span *position, struct verdict *verdict) {
    copy_heaps(replay->scratch, sizeof(uint64_t), *position);
    verdict->sum = xor_of_gaps(replay->scratch, position->length);
    verdict->is_win = verdict->sum != 0;
}

/* Pairs from the bottom, no gap for a coin that is left over, or gaps that count one of the coins. */
static void use_wrong_gaps(struct replay *replay, struct span *position, struct verdict *verdict) {
    size_t length = position->length, firsts[] = {1, 1 + length % 2, 1 - length % 2};
    copy_heaps(replay->scratch, sizeof(uint64_t), *position);
    sort_squares(replay->scratch, length);
    uint64_t sum = 0;
    for (size_t rank = firsts[replay->variant]; rank < length; rank += 2)
        sum ^= gap_below(replay->scratch, rank) + (replay->variant == 2);
    *verdict = (struct verdict){sum != 0, sum};
}

const struct game_type coins_game = {
    .name = "coins",
    .syntax = "coins",
    .description =
        "each heap is the square, from 1, of a coin on a strip; slide one towards 1 without meeting "
        "another",
    .theorem =
        "Pair the coins off from the highest down; one that is left over pairs with square 0. If the lower "
        "coin of a\n"
        "pair moves, the upper one can follow it. So the upper coin counts as a Nim heap of the empty "
        "squares in its\n"
        "pair, and the player to move wins when the XOR of these is not 0.",
    .has_tokens = true,
    .needs_distinct_heaps = true,
    .take_rule = &(const struct take_rule){.legal_takes = legal_takes,
                                           .leaves_loss = leaves_loss,
                                           .mark_wins = mark_wins,
                                           .longest_take = longest_take,
                                           .takes_depend_on_position = true},
    .evaluate = evaluate,
    .next_move = next_move,
    .count_moves = count_moves,
    .nth_move = nth_move,
    .share_of_sum = share_of_sum,
    .describe_move = describe_move,
    .mistakes = (const struct mistake[]){{"the coins not sorted", 1, leave_unsorted, NULL},
                                         {"the wrong gaps between the coins", 3, use_wrong_gaps, NULL},
                                         {0}},
    .draw_rule = &coins_draw_rule,
};
