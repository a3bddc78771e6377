/* Coins on a strip. Paired off from the top, they are Nim on the gaps within the pairs: if the lower coin of
 * a pair moves, the upper one can follow it. A position lists the squares in any order. */
#include "game/steps.h"

/* The empty squares between a coin and the next one down, in squares that are sorted upwards. */
static uint64_t gap_below(const uint64_t *sorted, size_t rank) {
    return sorted[rank] - (rank ? sorted[rank - 1] : 0) - 1;
}

/* The coins pair off from the top. */
static uint64_t xor_of_gaps(const uint64_t *sorted, size_t length) {
    uint64_t sum = 0;
    for (size_t rank = 1 - length % 2; rank < length; rank += 2) sum ^= gap_below(sorted, rank);
    return sum;
}

enum { FEW_COINS = 32 };

static void sort_squares(uint64_t *squares, size_t length) {
    size_t sorted = 1;
    while (sorted < length && squares[sorted - 1] <= squares[sorted]) sorted++;
    if (sorted < length && length > FEW_COINS) {
        qsort(squares, length, sizeof *squares, compare_numbers);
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
    for (size_t index = 0; index < position.length; index++)
        ITEMS(uint64_t, *sorted)[index] = span_heap(position, index);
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
    return is_good && mark_nonzero_sums(game, batch->count, outcomes);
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

SPECIALISED struct coin coin_at(const struct span *position, size_t index) {
    FOR_WIDTH(position->width, return scan((struct span){position->heaps, position->length, WIDTH}, index));
}

static struct coin coin_by_search(const uint64_t *sorted, size_t length, uint64_t square) {
    size_t rank = count_at_most(span_of(sorted, length), square) - 1;
    bool is_upper = (length - rank) % 2;
    return (struct coin){is_upper, gap_below(sorted, rank), gap_below(sorted, rank + !is_upper)};
}

/* The upper coin narrows the pair's gap and the lower one widens it. 0 if this coin cannot win. */
static uint64_t slide_to_win(struct coin coin, uint64_t sum) {
    uint64_t target = coin.pair_gap ^ sum,
             take = larger(target, coin.pair_gap) - smaller(target, coin.pair_gap);
    return take & -(uint64_t)(((target < coin.pair_gap) == coin.is_upper) & (take <= coin.room));
}

SPECIALISED uint64_t winning_take(const struct game *game, struct span position, uint64_t sum, uint64_t note,
                                  size_t index) {
    (void)game, (void)note;
    return slide_to_win(coin_at(&position, index), sum);
}

static struct takes legal_takes(const struct game *game, const struct span *position, size_t index) {
    (void)game;
    return takes_up_to(coin_at(position, index).room);
}

static enum grade grade(const struct game *game, const struct span *position, uint64_t sum, size_t index,
                        uint64_t take) {
    (void)game;
    struct coin coin = coin_at(position, index);
    return grade_of(take - 1 < coin.room, take == slide_to_win(coin, sum));
}

/* A scan costs a pass over all the coins, so many coins are sorted after a few scans, if memory allows. */
static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    (void)game;
    struct buffer sorted = {0};
    struct error unused;
    bool is_found = false;
    for (size_t index = move->heap, scans = 0; !is_found && index < position.length; index++) {
        if (++scans == FEW_COINS) copy_sorted(position, &sorted, &unused);
        struct coin coin =
            sorted.size ? coin_by_search(ITEMS(uint64_t, sorted), position.length, span_heap(position, index))
                        : coin_at(&position, index);
        uint64_t take = slide_to_win(coin, sum);
        is_found = take && !is_skipped(move) && take_from(move, position, index, take);
    }
    buffer_free(&sorted);
    return is_found;
}

/* Wins are listed only among few coins, and only if more than the first is wanted. */
static bool list_wins(const struct game *game, const struct batch *tile, const uint64_t *sums,
                      struct win_list *list) {
    if (list->wants_only_first || batch_heap_count(tile) > FEW_COINS * tile->count) return false;
    FOR_WIDTH(tile->width, return list_takes(winning_take, NULL, *game, *tile, WIDTH, sums, list));
}

static uint64_t share_of_sum(const struct game *game, struct span position, size_t index) {
    (void)game;
    struct coin coin = coin_at(&position, index);
    return coin.is_upper ? coin.pair_gap : 0;
}

static bool describe_move(const struct game *game, struct span position, const struct move *move,
                          FILE *page) {
    (void)game, (void)position;
    return fprintf(page, "slide token %" PRIu64 " from square %" PRIu64 " to %" PRIu64, move->heap,
                   move->before, move->after);
}

static void leave_unsorted(struct replay *replay, struct span *position, struct verdict *verdict) {
    copy_heaps(replay->scratch, sizeof(uint64_t), *position);
    verdict->sum = xor_of_gaps(replay->scratch, position->length);
    verdict->is_win = verdict->sum != 0;
}

/* The variants pair from the bottom, give a lone coin no gap, or count one of the coins into each gap. */
static void use_wrong_gaps(struct replay *replay, struct span *position, struct verdict *verdict) {
    size_t length = position->length, firsts[] = {1, 1 + length % 2, 1 - length % 2};
    copy_heaps(replay->scratch, sizeof(uint64_t), *position);
    sort_squares(replay->scratch, length);
    uint64_t sum = 0;
    for (size_t rank = firsts[replay->variant]; rank < length; rank += 2)
        sum ^= gap_below(replay->scratch, rank) + (replay->variant == 2);
    *verdict = (struct verdict){sum != 0, sum};
}

/* The rest draws positions, which are made in order and then shuffled. */
enum { DRAWN_COINS = 1 << 16, FEWEST_TRIES = 64 };

/* Where the strip is crowded, each square is visited once. Elsewhere the few that repeat are drawn again. */
static void draw_sorted(uint64_t *squares, size_t length, struct range sizes, uint64_t *key) {
    size_t kept = 0;
    if ((sizes.high - sizes.low) / 8 < length)
        for (uint64_t square = sizes.low; kept < length; square++)
            if (draw_in(key, 0, sizes.high - square) < length - kept) squares[kept++] = square;
    while (kept < length) {
        for (; kept < length; kept++) squares[kept] = draw_in(key, sizes.low, sizes.high);
        sort_squares(squares, length);
        kept = 1;
        for (size_t rank = 1; rank < length; rank++)
            if (squares[rank] != squares[kept - 1]) squares[kept++] = squares[rank];
    }
}

static void shuffle(uint64_t *squares, size_t length, uint64_t *key) {
    for (; length > 1; length--) {
        size_t other = draw_in(key, 0, length - 1);
        uint64_t kept = squares[other];
        squares[other] = squares[length - 1];
        squares[length - 1] = kept;
    }
}

void draw_distinct(uint64_t *heaps, size_t length, struct range sizes, uint64_t key) {
    draw_sorted(heaps, length, sizes, &key);
    shuffle(heaps, length, &key);
}

/* The lowest of an odd count has a gap of its own. To cancel it, the pairs need as many spare squares. */
static bool allows(const struct game *game, bool wants_win, uint64_t length, struct range sizes) {
    (void)game;
    if (length == 0) return !wants_win;
    if (sizes.low == 0 || sizes.high - sizes.low < length - 1) return false;
    uint64_t spare = sizes.high - sizes.low - (length - 1), lowest_gap = length % 2 ? sizes.low - 1 : 0;
    return wants_win ? spare || lowest_gap : lowest_gap <= (length > 1 ? spare : 0);
}

/* Draws all the coins but one. In any one place in their order, at most one square for it makes a loss, so
 * every loss is as likely as any other. */
static bool try_loss(uint64_t *squares, size_t length, struct range sizes, uint64_t *key) {
    draw_sorted(squares, length - 1, sizes, key);
    size_t rank = draw_in(key, 0, length - 1);
    memmove(squares + rank + 1, squares + rank, (length - 1 - rank) * sizeof *squares);
    uint64_t below = rank ? squares[rank - 1] : 0,
             most = rank + 1 < length ? squares[rank + 1] - 1 : UINT64_MAX;
    if (below == most) return false;
    bool is_upper = (length - rank) % 2;
    squares[rank] = is_upper ? below + 1 : most;
    uint64_t gap = xor_of_gaps(squares, length);
    squares[rank] = is_upper ? below + 1 + gap : most - gap;
    return gap < most - below && range_holds(sizes, squares[rank]);
}

/* For limits that allow hardly any position with the verdict: the coins lie close, but for the highest. */
static void build(bool wants_win, uint64_t *squares, size_t length, struct range sizes) {
    for (size_t rank = 0; rank < length; rank++) squares[rank] = sizes.low + rank;
    uint64_t sum = xor_of_gaps(squares, length);
    squares[length - 1] += wants_win ? sum == 0 : sum;
}

static void draw(const struct game *game, bool wants_win, uint64_t *squares, size_t length,
                 struct range sizes, uint64_t key) {
    (void)game;
    if (length == 0) return;
    bool is_found = false;
    for (size_t tries = larger(DRAWN_COINS / length, FEWEST_TRIES); tries > 0 && !is_found; tries--) {
        if (wants_win) draw_sorted(squares, length, sizes, &key);
        is_found = wants_win ? xor_of_gaps(squares, length) != 0 : try_loss(squares, length, sizes, &key);
    }
    if (!is_found) build(wants_win, squares, length, sizes);
    shuffle(squares, length, &key);
}

const struct game_type coins_game = {
    .explaining.theorem =
        "Pair the coins off from the highest down; one that is left over pairs with square 0. If the lower "
        "coin of a\npair moves, the upper one can follow it. So the upper coin counts as a Nim heap of the "
        "empty squares in its\npair, and the player to move wins when the XOR of these is not 0.",
    .explaining.share_of_sum = share_of_sum,
    .explaining.describe_move = describe_move,
    .has_tokens = true,
    .needs_distinct_heaps = true,
    .take_rule = &(const struct take_rule){legal_takes, grade, .shape = TAKES_UP_TO_LIMIT},
    .evaluate = evaluate,
    .next_move = next_move,
    .shortcuts.list_wins = list_wins,
    .drawing.rule = &(const struct draw_rule){allows, draw},
    .trapping.mistakes =
        (const struct mistake[]){{"the coins not sorted", 1, leave_unsorted, NULL},
                                 {"the wrong gaps between the coins", 3, use_wrong_gaps, NULL},
                                 {0}},
};
