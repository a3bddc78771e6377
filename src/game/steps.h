/* What the files of this folder share: the rule for takes, and the steps that serve several games. */
#pragma once

#include "game/answers.h"

static inline bool is_word(const char *item, size_t size, const char *word) {
    return size == strlen(word) && memcmp(item, word, size) == 0;
}

/* Marks each position as won if its sum is not 0. Returns true. */
bool mark_nonzero_sums(const struct game *game, size_t count, struct outcomes *outcomes);

/* The `evaluate` of a game with no sum, given its verdict on one position. It checks any fixed length. */
SPECIALISED bool evaluate_singly(bool (*wins)(const struct game *game, struct span position),
                                 const struct game *game, const struct batch *batch,
                                 struct outcomes *outcomes, struct error *error) {
    uint64_t fixed = game->type->fixed_length;
    for (size_t row = 0; row < batch->count; row++) {
        struct span position = batch_position(batch, row);
        if (fixed && position.length != fixed)
            return fail_at_position(error, row, "has %zu heap%s, and %s needs exactly %s", position.length,
                                    plural(position.length), game->type->name, fixed == 1 ? "one" : "two");
        outcomes->sums[row] = wins(game, position);
    }
    return mark_nonzero_sums(game, batch->count, outcomes);
}

/* Where the verdict follows from an XOR, as in Nim or misère Nim, a fragment's own verdict is its fold. */
bool fold_to_verdict(const struct game *game, struct span heaps, uint64_t heaps_before, void *fold,
                     struct error *error);

/* A search calls this on each winning move that it finds, and goes on if the move is to be passed over. */
static inline bool is_skipped(struct move *move) {
    return move->skips && move->skips--;
}

/* Ends a search with the move that takes so many stones from `move->before`. Returns true. */
static inline bool take_stones(struct move *move, uint64_t take, uint64_t part) {
    *move = (struct move){move->heap, take, move->before, move->before - take, part, .note = move->note};
    return true;
}

static inline bool take_from(struct move *move, struct span position, size_t index, uint64_t take) {
    move->heap = index + 1;
    move->before = span_heap(position, index);
    return take_stones(move, take, 0);
}

/* A number from `low` to `high`. The key moves on. */
static inline uint64_t draw_in(uint64_t *key, uint64_t low, uint64_t high) {
    return low + (uint64_t)pick_below((uint128)(high - low) + 1, mix(*key += GOLDEN_STEP));
}

/* How many of the sorted numbers are at most `most`. No branch depends on the numbers. */
SPECIALISED size_t count_at_most(struct span sorted, uint64_t most) {
    size_t count = 0;
    for (size_t unsure = sorted.length, half; unsure > 0; unsure -= half) {
        half = (unsure + 1) / 2;
        count += half * (span_heap(sorted, count + half - 1) <= most);
    }
    return count;
}

/* 0, 1, 1, 2, 3, 5 and so on, from index 0. */
uint64_t fibonacci_number(size_t index);

/* Fills every `stride`-th heap so that their XOR is 0, if the range allows it. */
bool build_zero_xor(uint64_t *heaps, size_t count, size_t stride, struct range sizes);
/* The `build_loss` where a heap's value is its size or a remainder. It keeps to the range's last period. */
bool build_loss_in_period(const struct game *game, uint64_t *heaps, size_t length, struct range sizes);

/* What may be taken from one heap: each number up to `most` that is in one of the ranges, and `last`. */
struct takes {
    const struct range *ranges; /* at least one; sorted, apart and from 1 */
    size_t range_count;
    uint64_t most;
    uint64_t last; /* above `most`, or 0 */
};

static inline struct takes takes_up_to(uint64_t most) {
    static const struct range every_take = {1, UINT64_MAX};
    return (struct takes){&every_take, 1, most, 0};
}

/* For games whose move is a heap and a take. The position has been evaluated, and `index` counts from 0.
 * The steps take a pointer to it, since copying a span for each call would stall the processor. */
struct take_rule {
    /* If this is null, a heap allows those of `game->takes` that are at most its size. Unless the game adds
     * its own, those go from 1 up to any parameter. */
    struct takes (*legal_takes)(const struct game *game, const struct span *position, size_t index);
    /* Gives grade_of() a take, which may be 0. A sum of heaps needs no such step. */
    enum grade (*grade)(const struct game *game, const struct span *position, uint64_t sum, size_t index,
                        uint64_t take);
    /* What is known of the legal takes, which lets masks be made without asking about each heap. */
    enum take_shape {
        TAKES_FROM_SET,    /* only the heap's size matters, and all heaps above a take agree on it */
        TAKES_UP_TO_LIMIT, /* 1 to some number that depends on the whole position */
        TAKES_IRREGULAR,
    } shape;
    bool passes_stones_down; /* what is taken joins the heap before, if there is one */
};

/* Every legal move that does not win is a blunder here, even in a lost position. Whether a given move is
 * legal or wins is hard to predict, so no branch depends on either. */
static inline enum grade grade_of(bool is_legal, bool wins) {
    return (wins ? GRADE_BEST : GRADE_BLUNDER) | (!is_legal * GRADE_ILLEGAL);
}

/* Adds a range to `game->takes`, or lengthens the last one if the two meet. */
bool add_takes(struct game *game, uint64_t low, uint64_t high, struct error *error);

static inline struct takes takes_of_set(const struct game *game, uint64_t most) {
    return (struct takes){ITEMS(const struct range, game->takes), ITEM_COUNT(struct range, game->takes), most,
                          0};
}

/* From legal.c. The first is `can_move` for any takes; the last grades the given moves of plain rows. */
bool can_take(const struct game *game, struct span position, size_t index);
bool allows_take(const struct game *game, const struct span *position, size_t index, uint64_t take);
void grade_given_moves(const struct game *game, struct answers *answers);

/* A move in a heap. `fall` is the heap's size less what is left of it. */
struct listed_move {
    int16_t take, fall, part;
};

/* The winning moves of a tile, heap by heap and without the gaps. Counting them, picking one and marking them
 * all then need no branch that depends on the heaps. */
struct win_list {
    bool wants_only_first; /* of each heap's moves */
    /* If this is not null, and a heap has at most one winning move, the moves are not listed but marked
     * straight into these masks, which are zeroed. */
    uint8_t *masks;
    struct actions actions;

    /* Null where a heap has at most one winning move, and `entries` has its take, or 0. Otherwise `entries`
     * has the place among these of each heap's first winning move. */
    const struct listed_move *moves;
    uint64_t entries[VALUE_TILE], scratch[VALUE_TILE];
    uint32_t totals[2 * VALUE_TILE + 1]; /* the moves before each heap, with room for a search to overshoot */
};

/* For a game in which a heap has at most one winning take. This gives that take, or 0. `note` is whatever
 * else the game must know of the whole position, and comes from its note_step, if it has one. */
typedef uint64_t winning_take_step(const struct game *game, struct span position, uint64_t sum, uint64_t note,
                                   size_t index);
typedef uint64_t note_step(const struct game *game, struct span position);

SPECIALISED bool step_to_take(winning_take_step *winning_take, note_step *note, const struct game *game,
                              struct span position, unsigned width, uint64_t sum, struct move *move) {
    position.width = width;
    if (note && move->take == 0) move->note = note(game, position);
    uint128 skips = move->skips;
    for (size_t index = move->heap; index < position.length; index++) {
        uint64_t take = winning_take(game, position, sum, move->note, index);
        if (skips < (take != 0)) return take_from(move, position, index, take);
        skips -= take != 0;
    }
    move->skips = skips;
    return false;
}

/* Returns true. */
SPECIALISED bool list_takes(winning_take_step *winning_take, note_step *note, struct game game,
                            struct batch tile, unsigned width, const uint64_t *sums, struct win_list *list) {
    tile.width = width;
    uint32_t total = list->totals[0] = 0;
    uint8_t *restrict mask = list->masks;
    const struct actions actions = list->actions;
    for (size_t row = 0, at = 0; row < tile.count; row++) {
        struct span position = batch_position(&tile, row);
        uint64_t sum = sums[row], noted = note ? note(&game, position) : 0;
        size_t take_step = action_number(actions, position.length, 0, 2),
               heap_step = action_number(actions, position.length, 1, 1);
        for (size_t index = 0; mask && index < position.length; index++) {
            uint64_t take = winning_take(&game, position, sum, noted, index);
            mask[(take - (take != 0)) * take_step + index * heap_step] = take != 0;
        }
        if (mask) mask += position.length * actions.max_take;
        for (size_t index = 0; !mask && index < position.length; index++, at++) {
            uint64_t take = list->entries[at] = winning_take(&game, position, sum, noted, index);
            list->totals[at + 1] = total += take != 0;
        }
    }
    list->moves = NULL;
    return true;
}

/* Defines next_move() and list_wins() from the file's own winning_take(). */
#define DEFINE_STEPS_OF_WINNING_TAKE(note)                                                                  \
    static bool next_move(const struct game *game, struct span position, uint64_t sum, struct move *move) { \
        FOR_WIDTH(position.width,                                                                           \
                  return step_to_take(winning_take, note, game, position, WIDTH, sum, move));               \
    }                                                                                                       \
    static bool list_wins(const struct game *game, const struct batch *tile, const uint64_t *sums,          \
                          struct win_list *list) {                                                          \
        FOR_WIDTH(tile->width, return list_takes(winning_take, note, *game, *tile, WIDTH, sums, list));     \
    }

/* From lanes.c: the length that lanes would give the batch's first positions, or 0 if those do not suit them;
 * and a `solve` for struct shortcuts. */
size_t lane_length(const struct batch *batch, unsigned needs);
unsigned solve_in_lanes(const struct game *game, const struct lane_game *rules, const struct batch *batch,
                        unsigned needs, struct answers *answers);

/* From heap_sum.c. Opening gives a game with a heap rule all its other steps. */
bool open_heap_sum(struct game *game, struct error *error);
void close_heap_sum(struct game *game);

#define SPRAGUE_GRUNDY                                                                                  \
    "Each heap acts as a Nim heap whose size is its Grundy value: the smallest number that is not the " \
    "value of\nanything it can move to. The player to move wins when the XOR of these values is not 0."

/* The values of up to VALUE_TILE prepared heaps, perhaps in `scratch`. */
struct span heap_values(const struct game *game, struct span heaps, uint64_t *scratch);

/* For a heap rule's `values`. The first lowers each heap by as many periods as leave it at the preperiod or
 * above. The second gives each heap's entry in a table, or else the last entry.
 * The heaps may be in the scratch, if they are no narrower than the table. */
struct span wrap_heaps(const struct kernel *kernel, struct span heaps, struct period period,
                       uint64_t *scratch);
struct span look_up_heaps(struct span table, struct span heaps, uint64_t *scratch);

/* From subtract_range.c: gives a subtraction game whose takes are one range the steps that need no table. */
void use_take_range(struct game_type *type);
