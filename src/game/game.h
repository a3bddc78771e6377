/* A game: its rules as a table of steps. Callers with many positions use game/answers.h, which picks the
 * fastest of these steps for them. Once a game is open, any number of threads may use it.
 *
 * Where a step fails on a position, the error is there, and its message goes on from "position N". */
#pragma once

#include <stdatomic.h>

#include "column/quantity.h"
#include "data/field.h"
#include "kernel/kernel.h"

struct answers;
struct game;
struct win_list;

/* A move that the user lists: `heap` becomes `rest` and, unless it is 0, `part`. */
struct rule {
    uint64_t heap, part, rest;
};

/* The moves of the game `rules`, where they are in memory and not in a file. */
struct given_rules {
    const void *rules;
    uint64_t count, largest_heap;
};

struct game_setup {
    const struct kernel *kernel;
    uint64_t table_limit;
    /* Appends a struct rule for each line of the game's file. With no arrows, a line is `heap rest`. */
    bool (*load_rules)(const struct game *game, bool has_arrows, struct buffer *rules, struct error *error);
    const atomic_bool *stop;               /* may be null; once it is set, long work fails */
    const struct given_rules *given_rules; /* may be null; only game_open() reads it */
};

struct game {
    const struct game_type *type;
    struct game_type *own_type; /* the same: a copy, which its `open` may change to suit the argument */
    struct game_setup setup;
    uint64_t parameter;
    void *own;
    char *path; /* of the file that its rules were read from, which no output may replace; or null */
    struct move_indexes *indexes; /* see heap_sum.c */
    struct buffer takes;          /* of struct range; see struct take_rule */
    bool serves_misere;           /* its `solve` shortcut plays the Grundy values as misère Nim */
    uint64_t longest_take;        /* that any heap allows; UINT64_MAX where there is no limit */
};

struct verdict {
    bool is_win;
    uint64_t sum;
};

/* The verdicts of a batch. */
struct outcomes {
    uint64_t sums[MOST_OUTCOMES];
    uint8_t wins[MOST_OUTCOMES]; /* 1 or 0 */
    size_t win_count;
};

/* A winning move, and also the place from which the search for the next one goes on. The first four members
 * are the fields of those names. `heap` counts from 1, so a zeroed move comes before the first. */
struct move {
    uint64_t heap, take, before, after;
    uint64_t part;        /* the smaller of the two heaps that a split leaves, or 0 */
    uint64_t note;        /* the game's own, for its search */
    const uint64_t *next; /* null, unless game_find_move() needs a whole position to say what the move is */
    uint128 skips;        /* the search first passes over so many winning moves, and counts this down */
};

/* From which heap on something repeats, and after how many heaps. A length of 0 says that none is known. */
struct period {
    uint64_t preperiod, length;
};

/* Heaps are worked on so many at a time, so that what is made of them stays in the first-level cache. */
enum { VALUE_TILE = 2048 };

#define ANY_PART UINT64_MAX

/* The rules of one heap, for a sum of independent heaps. They need only `value` and `next_move`. */
struct heap_rule {
    uint64_t (*value)(const struct game *game, uint64_t heap);
    /* As the game's next_move(), for the moves in the heap `move->before` that leave the value `target`. */
    bool (*next_move)(const struct game *game, uint64_t target, struct move *move);

    /* Makes the heap's value known, or refuses the heap. It sets `known` to heaps that need no such call. */
    bool (*prepare)(const struct game *game, uint64_t heap, struct range *known, struct error *error);
    /* The values of up to VALUE_TILE numbers, perhaps in `scratch`. An unprepared number gets any value. */
    struct span (*values)(const struct game *game, struct span heaps, uint64_t *scratch);
    bool (*prove_period)(const struct game *game, struct period *period, struct error *error);
    /* The period, as far as it is known already, of the values and of the moves that lead to each value: of
     * all those moves, or only of the first. */
    struct period (*period_of_moves)(const struct game *game, bool only_first);
    /* For heaps with too many splits to step through: whether the move is legal and leaves the value
     * `target`. If its part is ANY_PART, a part that does is filled in. */
    bool (*check_move)(const struct game *game, uint64_t target, struct move *move);

    /* For the generator, in a game whose losses follow no formula. Appends heaps of the range, as uint64_t,
     * among which is every value that the range has. */
    bool (*sample)(const struct game *game, struct range sizes, struct buffer *heaps, struct error *error);
    bool samples_all_but_zeros; /* the sample rises, and any heap that it leaves out has the value 0 */
    /* Where the values are so many that the sample may stop short: the fewest heaps of the range, in odd
     * number, whose values cancel. Returns their count, or 0 if there are none. */
    size_t (*find_odd_loss)(const struct game *game, struct range sizes, uint64_t heaps[3]);
    /* Draws a heap of the range with that value, or misses. Every heap, of whatever value, is as likely. */
    bool (*draw_heap)(const struct game *game, uint64_t value, struct range sizes, uint64_t random,
                      uint64_t *heap);
};

/* A game has this to draw whole positions itself, if setting one heap seldom makes a loss. */
struct draw_rule {
    /* Whether any position of that length, with heaps in the range, has the verdict. It must be quick. */
    bool (*allows)(const struct game *game, bool is_win, uint64_t length, struct range sizes);
    void (*draw)(const struct game *game, bool is_win, uint64_t *heaps, size_t length, struct range sizes,
                 uint64_t key);
};

/* What a game offers the generator. Every member may be null. */
struct drawing_steps {
    /* Sets one heap, inside the range, so that the position is lost. It favours no loss over another. A sum
     * of heaps with a draw_heap() is given this step. */
    bool (*complete_loss)(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random);
    /* Builds some loss, if there is any. */
    bool (*build_loss)(const struct game *game, uint64_t *heaps, size_t length, struct range sizes);
    const struct draw_rule *rule;
    bool cancels_sums; /* complete_loss() only XORs the heap with the position's sum */
};

/* What a game offers `explain`. All but the theorem may be null. */
struct explaining_steps {
    const char *theorem;
    const char *if_ignored, *if_turned; /* said of an ignored heap; and of a verdict that is not the sum's */
    void (*explain)(const struct game *game, struct span position, struct verdict verdict, FILE *page);
    /* Returns false to leave the move to the usual words. */
    bool (*describe_move)(const struct game *game, struct span position, const struct move *move, FILE *page);
    uint64_t (*share_of_sum)(const struct game *game, struct span position, size_t index);
};

/* A mistaken solution, on its way through a test. */
struct replay {
    const struct game *game;
    unsigned variant;
    uint64_t carried;  /* from the case before */
    uint64_t *scratch; /* has room for the case */
};

/* A mistake that solutions make, as a model that can be replayed on any case. */
struct mistake {
    const char *cause; /* as stress words it; null if it only guides the suite */
    unsigned variants;
    /* Turns the right verdict into the mistaken one, and the position into what the solution has read. */
    void (*distort)(struct replay *replay, struct span *position, struct verdict *verdict);
    /* May be null. Whether a shrunk failure points to the mistake, though no variant fits it exactly. */
    bool (*is_hinted_by)(struct span last_case, uint64_t largest_heap);
};

enum { LONGEST_HARD_CASE = 2 };

/* What a game offers the judge tools. Every member may be null. */
struct trapping_steps {
    const struct mistake *mistakes; /* that only this game invites, up to a zeroed one */
    /* Lists cases that are hard for those mistakes, the hardest last. Returns a length, or 0 past the end. */
    size_t (*hard_case)(size_t number, uint64_t heaps[LONGEST_HARD_CASE]);
    /* The verdict of a solution that went wrong only in its sum, if that is not just whether the sum is 0. */
    bool (*wins_with_sum)(const struct game *game, struct span position, uint64_t sum);
};

/* Faster ways to what a game's plain steps give; game_solve() chooses among them. Each may be null. */
struct shortcuts {
    /* Answers the first positions of a batch of any layout in one pass. Returns which of the needs it met:
     * none if the batch does not suit it, and all or none unless the batch is plain. */
    unsigned (*solve)(const struct game *game, const struct batch *batch, unsigned needs,
                      struct answers *answers);
    /* Lists the winning moves of evaluated positions whose extent is at most VALUE_TILE, or returns false. */
    bool (*list_wins)(const struct game *game, const struct batch *tile, const uint64_t *sums,
                      struct win_list *list);
};

/* A game needs a theorem, `evaluate` and `next_move`; or, if it is a sum of heaps, only a heap rule. */
struct game_type {
    const char *name, *description; /* game_open() sets these */
    unsigned lacks;                 /* the set of fields that mean nothing in it */
    bool has_tokens;                /* its "heaps" are places, so 0 is not an empty one */
    bool needs_distinct_heaps;      /* and none of 0 */
    uint64_t fixed_length;
    bool (*ignores_heap)(const struct game *game, size_t index); /* in its verdict */
    const struct heap_rule *heap_rule;
    const struct take_rule *take_rule; /* see steps.h; for a game whose move is a heap and a take */

    const char *usage; /* how to write the game, if its argument is its parameter: a number from 1 up */

    /* `game->own` starts as so many zeroed bytes, and `close` frees what those point to. The argument is what
     * follows the colon, or null. */
    size_t own_size;
    bool (*open)(struct game *game, const char *argument, struct error *error);
    void (*close)(struct game *game);

    /* Takes up to MOST_OUTCOMES plain rows. */
    bool (*evaluate)(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error);
    /* Steps to a won position's next winning move, or returns false. It defines the order of the moves. */
    bool (*next_move)(const struct game *game, struct span position, uint64_t sum, struct move *move);

    /* Each fragment of a long position is folded into `fold_size` bytes, on any thread, and the folds are
     * merged in order. A fold starts with the verdict of its heaps; if that is all, game_open() sets the size
     * and `merge`. A game with no fold is given its positions whole. */
    size_t fold_size;
    bool (*fold)(const struct game *game, struct span heaps, uint64_t heaps_before, void *fold,
                 struct error *error);
    void (*merge)(const struct game *game, void *total, const void *next);

    /* For a move that may change several heaps: makes it in `next`, which is a copy of the position. */
    void (*apply)(const struct game *game, struct span position, const struct move *move, uint64_t *next);
    /* Whether one heap has any legal move. Without this, every heap but an empty one has. game_open() sets it
     * for a game with takes. */
    bool (*can_move)(const struct game *game, struct span position, size_t index);
    /* Where next_move() does not give every winning move: whether one leads to `next`. */
    bool (*can_win_with)(const struct game *game, struct span position, const uint64_t *next);
    /* Where a take limits the next one: changes a copy of the game to the rules after that take. */
    void (*remember)(struct game *copy, uint64_t take);

    struct shortcuts shortcuts;
    struct drawing_steps drawing;
    struct explaining_steps explaining;
    struct trapping_steps trapping;
};

struct named_game {
    const char *name, *syntax;
    const struct game_type *type;
    const char *argument; /* where the name stands for one */
    const char *description;
};

/* The games that there are. Null past the last. */
const struct named_game *named_game_at(size_t index);

/* Opens "bash:3" and the like. Close the game even if this fails. */
bool game_open(struct game *game, const char *text, const struct game_setup *setup, struct error *error);
void game_close(struct game *game);

static inline bool game_has_field(const struct game *game, enum field field) {
    return !is_among(field, game->type->lacks);
}

/* Refuses a game whose move is not a heap and a take. `what` was asked for: "the field 'grade'". */
bool require_takes(const struct game *game, const char *what, struct error *error);

static inline bool game_may_go_on(const struct game *game, struct error *error) {
    return !game->setup.stop || !atomic_load_explicit(game->setup.stop, memory_order_relaxed) ||
           fail_stopped(error);
}

/* The rest is for callers that have one position at a time. All but the first two need it judged already. */
bool game_judge(const struct game *game, struct span position, struct verdict *verdict, struct error *error);
bool game_heap_value(const struct game *game, uint64_t heap, uint64_t *value, struct error *error);
uint128 game_count_moves(const struct game *game, struct span position, uint64_t sum); /* of a win */
uint64_t game_share_of_sum(const struct game *game, struct span position, size_t index);

/* These word the reason for a verdict, and one winning move, for a learner. */
void game_explain(const struct game *game, struct span position, struct verdict verdict, FILE *page);
void game_describe_move(const struct game *game, struct span position, uint64_t sum, const struct move *move,
                        FILE *page);

/* What a solution says of its move. Only the members that are among `fields` count. */
struct claim {
    unsigned fields;
    uint64_t heap, take, before, after;
    const uint64_t *next;
    size_t next_length;
};

/* Finds a winning move of a won position that fits the claim, in a time that does not grow with the size of a
 * heap; `move->heap` is 0 if there is none. The move may point into the claim. It fails only for memory. */
bool game_find_move(const struct game *game, struct span position, uint64_t sum, const struct claim *claim,
                    struct move *move, struct error *error);

/* Draws heaps that all differ, evenly. The range must have enough. */
void draw_distinct(uint64_t *heaps, size_t length, struct range sizes, uint64_t key);

/* The Walsh-Hadamard transform, which is its own inverse but for a factor of `size`. The numbers may wrap. */
void walsh_transform(uint64_t *numbers, size_t size);

/* `--pick random` chooses by a key, which is the mix() of this counter for a position's index. */
static inline uint64_t pick_counter(uint64_t seed, uint64_t index) {
    return mix(~seed) + index * GOLDEN_STEP;
}

/* A number below the count. The bias is under 2^-32 for any count that a position can have. */
static inline uint128 pick_below(uint128 count, uint64_t key) {
    return count <= UINT32_MAX ? count * key >> 64 : ((uint128)key << 64 | mix(key + GOLDEN_STEP)) % count;
}
