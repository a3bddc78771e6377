/* Moore's Nim: a move takes from 1 to K heaps. By Moore's theorem, a position is lost exactly when, in
 * binary, each column's count of ones is a multiple of K + 1. The parameter is K. */
#include "game/steps.h"

/* What is left of a count of ones when groups of K + 1 are taken away. */
static uint64_t left_over(const struct game *game, uint64_t ones) {
    return ones <= game->parameter ? ones : ones % (game->parameter + 1);
}

struct bit_counts {
    struct verdict verdict;
    uint64_t ones[64];
};

/* Counts the ones at one bit of every byte, each in its own byte of the result, for up to UINT8_MAX heaps. */
SPECIALISED uint64_t count_bytewise(struct span heaps, unsigned width, unsigned bit) {
    uint64_t counts = 0;
    for (size_t index = 0; index < heaps.length; index++)
        counts += load_number(heaps.heaps, width, index) >> bit & UINT64_C(0x0101010101010101);
    return counts;
}

SPECIALISED void count_at_width(struct span heaps, unsigned width, struct bit_counts *columns) {
    for (size_t done = 0; done < heaps.length; done += UINT8_MAX)
        for (unsigned bit = 0; bit < 8; bit++) {
            uint64_t counts =
                count_bytewise(span_slice(heaps, done, smaller(UINT8_MAX, heaps.length - done)), width, bit);
            for (unsigned byte = 0; byte < width; byte++)
                columns->ones[8 * byte + bit] += counts >> 8 * byte & UINT8_MAX;
        }
}

static void judge_counts(const struct game *game, struct bit_counts *columns) {
    bool is_win = false;
    for (unsigned column = 0; column < 64; column++) is_win |= left_over(game, columns->ones[column]) != 0;
    columns->verdict = (struct verdict){is_win, is_win};
}

static void count_ones(struct span heaps, struct bit_counts *columns) {
    *columns = (struct bit_counts){0};
    FOR_WIDTH(heaps.width, count_at_width(heaps, WIDTH, columns));
}

/* A win nearly always shows in the first few columns that are counted. */
SPECIALISED bool short_position_wins(const struct game *game, struct span position, unsigned width) {
    for (unsigned bit = 0; bit < 8; bit++) {
        uint64_t counts = count_bytewise(position, width, bit);
        for (; counts; counts >>= 8)
            if (left_over(game, counts & UINT8_MAX)) return true;
    }
    return false;
}

static bool position_wins(const struct game *game, struct span position) {
    if (position.length <= UINT8_MAX)
        FOR_WIDTH(position.width, return short_position_wins(game, position, WIDTH));
    struct bit_counts columns;
    count_ones(position, &columns);
    judge_counts(game, &columns);
    return columns.verdict.is_win;
}

static bool evaluate(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error) {
    return evaluate_singly(position_wins, game, batch, outcomes, error);
}

static bool fold(const struct game *game, struct span heaps, uint64_t heaps_before, void *columns,
                 struct error *error) {
    (void)heaps_before, (void)error;
    count_ones(heaps, columns);
    judge_counts(game, columns);
    return true;
}

static void merge(const struct game *game, void *total, const void *next) {
    for (size_t column = 0; column < 64; column++)
        ((struct bit_counts *)total)->ones[column] += ((const struct bit_counts *)next)->ones[column];
    judge_counts(game, total);
}

/* Lowers at most K heaps so that the position is lost, preferring those from `first` on. It goes from the
 * highest column down. A heap that has been lowered may have any bits below; if there are too few of those to
 * fill the column up, the heaps with its spare ones are lowered too, and that makes at most K. */
static void make_loss(const struct game *game, struct span position, size_t first, uint64_t *next) {
    copy_heaps(next, sizeof *next, position);
    uint64_t lowered = 0;
    for (unsigned column = bit_length(game->setup.kernel->or_span(position)); column-- > 0;) {
        uint64_t ones = 0;
        for (size_t index = 0; index < position.length; index++) ones += next[index] >> column & 1;
        uint64_t spare = left_over(game, ones);
        bool fills = spare && game->parameter - spare < lowered;
        uint64_t changes = fills ? game->parameter - spare + 1 : spare;
        lowered += fills ? 0 : spare;
        for (size_t index = first; changes > 0; index = index + 1 < position.length ? index + 1 : 0) {
            if (fills ? next[index] == span_heap(position, index) : !(next[index] >> column & 1)) continue;
            next[index] = fills ? next[index] | UINT64_C(1) << column : next[index] & ~low_bits(column + 1);
            changes--;
        }
    }
}

/* The winning moves are too many to list. The one that is shown is worked out by apply(). */
static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) {
    (void)game, (void)position, (void)sum;
    return move->heap++ == 0 && !is_skipped(move);
}

static void apply(const struct game *game, struct span position, const struct move *move, uint64_t *next) {
    if (move->next)
        memcpy(next, move->next, position.length * sizeof *next);
    else
        make_loss(game, position, 0, next);
}

static bool can_win_with(const struct game *game, struct span position, const uint64_t *next) {
    uint64_t lowered = 0;
    for (size_t index = 0; index < position.length; index++) {
        if (next[index] > span_heap(position, index)) return false;
        lowered += next[index] < span_heap(position, index);
    }
    return lowered <= game->parameter && !position_wins(game, span_of(next, position.length));
}

static bool complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random) {
    (void)random;
    struct bit_counts columns;
    heaps[index] = 0;
    count_ones(span_of(heaps, length), &columns);
    for (unsigned column = 0; column < 64; column++) {
        uint64_t spare = left_over(game, columns.ones[column]);
        if (spare && spare != game->parameter) return false;
        heaps[index] |= (uint64_t)(spare != 0) << column;
    }
    return range_holds(sizes, heaps[index]);
}

static void explain(const struct game *game, struct span position, struct verdict verdict, FILE *page) {
    struct bit_counts columns;
    count_ones(position, &columns);
    uint64_t all = game->setup.kernel->or_span(position);
    unsigned bits = bit_length(all | 1);
    int width = snprintf(NULL, 0, "%zu", position.length), size_width = snprintf(NULL, 0, "%" PRIu64, all);
    int margin = (int)strlen("  heap :  ") + width + size_width;
    for (size_t index = 0; index < position.length; index++) {
        uint64_t heap = span_heap(position, index);
        fprintf(page, "  heap %*zu:  %*" PRIu64 "  =", width, index + 1, size_width, heap);
        for (unsigned column = bits; column-- > 0;) fprintf(page, " %*d", width, (int)(heap >> column & 1));
        fputc('\n', page);
    }
    fprintf(page, "%-*s  =", margin, "  ones");
    for (unsigned column = bits; column-- > 0;) fprintf(page, " %*" PRIu64, width, columns.ones[column]);
    fprintf(page, "\n\n%s a multiple of K + 1.\n", verdict.is_win ? "Some count is not" : "Every count is");
}

static bool describe_move(const struct game *game, struct span position, const struct move *move,
                          FILE *page) {
    struct buffer storage = {0};
    struct span next = {0};
    struct error error;
    if (!game_apply_one(game, position, move, &storage, &next, &error)) fputs(error.message, page);
    for (size_t index = 0, shown = 0; index < next.length; index++)
        if (span_heap(next, index) != span_heap(position, index))
            fprintf(page, "%sheap %zu: %" PRIu64 " -> %" PRIu64, shown++ ? ", " : "take from ", index + 1,
                    span_heap(position, index), span_heap(next, index));
    buffer_free(&storage);
    return true;
}

/* The variants look for multiples of K, of 2 as in Nim, or of K + 2. */
static void use_wrong_multiple(struct replay *replay, struct span *position, struct verdict *verdict) {
    struct game wrong = *replay->game;
    wrong.parameter = (uint64_t[]){wrong.parameter - 1, 1, wrong.parameter + 1}[replay->variant];
    verdict->sum = verdict->is_win = position_wins(&wrong, *position);
}

/* The rest draws positions. Changing one heap seldom makes a loss, so losses are made whole. */
enum {
    MOST_WEIGHED = 60, /* heaps, for which the number of columns fits in 64 bits */
    EXACT_HEAPS = 1 << 10,
    LOWERING_TRIES = 64,
};

static bool is_within(const uint64_t *heaps, size_t length, struct range sizes) {
    for (size_t index = 0; index < length; index++)
        if (!range_holds(sizes, heaps[index])) return false;
    return true;
}

static void draw_all(uint64_t *heaps, size_t length, struct range sizes, uint64_t *key) {
    for (size_t index = 0; index < length; index++) heaps[index] = draw_in(key, sizes.low, sizes.high);
}

/* Draws each column evenly among those that lose, and so favours no loss; but it may miss the range. */
static bool try_by_columns(const struct game *game, uint64_t *heaps, size_t length, struct range sizes,
                           uint64_t *key) {
    uint64_t up_to[MOST_WEIGHED + 1], total = 0; /* how many losing columns have at most so many ones */
    for (uint64_t ones = 0, ways = 1; ones <= length; ways = ways * (length - ones) / (ones + 1), ones++)
        up_to[ones] = total += left_over(game, ones) ? 0 : ways;
    for (size_t tries = EXACT_HEAPS / length; tries > 0; tries--) {
        memset(heaps, 0, length * sizeof *heaps);
        bool is_low_enough = true;
        for (unsigned column = bit_length(sizes.high); is_low_enough && column-- > 0;) {
            size_t ones = 0;
            for (uint64_t choice = draw_in(key, 0, total - 1); ones < length && up_to[ones] <= choice;)
                ones++;
            for (size_t last = length - ones; last < length; last++) { /* Floyd's way to draw a subset */
                size_t index = draw_in(key, 0, last);
                index = heaps[index] >> column & 1 ? last : index;
                heaps[index] |= UINT64_C(1) << column;
                is_low_enough &= heaps[index] <= sizes.high;
            }
        }
        if (is_within(heaps, length, sizes)) return true;
    }
    return false;
}

/* Draws any position and makes its winning move. The heaps that it lowers come out smaller than is fair. */
static bool try_by_lowering(const struct game *game, uint64_t *heaps, size_t length, struct range sizes,
                            uint64_t *key) {
    uint64_t *drawn = malloc(length * sizeof *drawn);
    bool is_found = false;
    for (size_t tries = LOWERING_TRIES; drawn && tries > 0 && !is_found; tries--) {
        draw_all(drawn, length, sizes, key);
        make_loss(game, span_of(drawn, length), draw_in(key, 0, length - 1), heaps);
        is_found = is_within(heaps, length, sizes);
    }
    free(drawn);
    return is_found;
}

/* Builds the loss whose largest heap is least. Groups of K + 1 equal heaps lose. If some heaps are left over,
 * they are the least size, and all the others get the next bit up, and between them make up each column of
 * that size. Each column's ones go first to the heaps that are below the largest, as those have room for any.
 * Returns the largest heap, or 0 if it is too large, and writes the position unless `heaps` is null. */
static uint64_t build_least(const struct game *game, uint64_t *heaps, uint64_t length, uint64_t least) {
    uint64_t spare = left_over(game, length), upper = length - spare, wanted = game->parameter - spare + 1;
    if (upper == 0 || least >> 63) return 0;
    uint64_t largest = UINT64_C(1) << bit_length(least), tied = upper; /* the first so many are the largest */
    for (size_t index = 0; heaps && index < length; index++) heaps[index] = index < upper ? largest : least;
    for (unsigned column = bit_length(least); column-- > 0;) {
        if (!(least >> column & 1)) continue;
        uint64_t below = smaller(upper - tied, wanted), raised = wanted - below;
        for (size_t index = 0; heaps && index < wanted; index++)
            heaps[index < below ? upper - 1 - index : index - below] |= UINT64_C(1) << column;
        largest |= (uint64_t)(raised > 0) << column;
        tied = raised ? raised : tied;
    }
    return largest;
}

static bool allows(const struct game *game, bool wants_win, uint64_t length, struct range sizes) {
    bool least_loses = sizes.low == 0 || left_over(game, length) == 0;
    if (wants_win) return length && (!least_loses || sizes.low < sizes.high);
    return least_loses ||
           range_holds((struct range){1, sizes.high}, build_least(game, NULL, length, sizes.low));
}

static void draw(const struct game *game, bool wants_win, uint64_t *heaps, size_t length, struct range sizes,
                 uint64_t key) {
    if (wants_win) {
        do draw_all(heaps, length, sizes, &key);
        while (!position_wins(game, span_of(heaps, length)));
        return;
    }
    if (length == 0 || (length <= MOST_WEIGHED && try_by_columns(game, heaps, length, sizes, &key)) ||
        try_by_lowering(game, heaps, length, sizes, &key))
        return;
    if (sizes.low && left_over(game, length)) {
        build_least(game, heaps, length, sizes.low);
        return;
    }
    /* Groups of equal heaps, and zeros after them. */
    for (size_t index = 0, grouped = length - left_over(game, length); index < length; index++)
        heaps[index] = index >= grouped         ? 0
                       : left_over(game, index) ? heaps[index - 1]
                                                : draw_in(&key, sizes.low, sizes.high);
}

const struct game_type moore_game = {
    .explaining.theorem =
        "Write the heaps in binary, one under another. A move changes at most K ones in a column, and the "
        "player to\nmove loses exactly when the count of ones in every column is a multiple of K + 1.",
    .lacks = 1 << FIELD_SUM | 1 << FIELD_COUNT | (MOVE_FIELDS & ~(1 << FIELD_NEXT)),
    .usage = "moore:K, where K, from 1 up, is the most heaps that a move may take from",
    .evaluate = evaluate,
    .fold_size = sizeof(struct bit_counts),
    .fold = fold,
    .merge = merge,
    .next_move = next_move,
    .apply = apply,
    .can_win_with = can_win_with,
    .explaining.explain = explain,
    .explaining.describe_move = describe_move,
    .trapping.mistakes =
        (const struct mistake[]){{"the wrong multiple for Moore's Nim", 3, use_wrong_multiple, NULL}, {0}},
    .drawing.complete_loss = complete_loss,
    .drawing.rule = &(const struct draw_rule){allows, draw},
};
