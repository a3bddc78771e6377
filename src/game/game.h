/* A game works a batch at a time. A position that crosses tasks is folded fragment by fragment instead.
 * Once it is open, any number of threads may use a game. */
#pragma once

#include "base/buffer.h"
#include "base/outcome.h"
#include "base/quantity.h"
#include "kernel/kernel.h"

struct game_setup {
    const struct kernel *kernel;
    uint64_t table_limit;
    /* Appends the edges of a graph file, as pairs of uint64_t. */
    bool (*load_edges)(const struct kernel *kernel, const char *path, struct buffer *edges,
                       struct error *error);
};

struct game {
    const struct game_type *type;
    struct game_setup setup;
    uint64_t parameter;
    void *own;
};

struct period {
    uint64_t preperiod, length;
};

/* For games that are sums of independent heaps. */
struct heap_rule {
    /* Makes the values of the batch's heaps known. Null if they always are. A fault is at a position. */
    bool (*prepare)(const struct game *game, const struct batch *batch, struct error *error);
    uint64_t (*value)(const struct game *game, uint64_t heap);

    /* May be null. The values of up to VALUE_TILE numbers, in `scratch` or not. A number that was not
     * prepared gets any value. */
    struct span (*values)(const struct game *game, struct span heaps, uint64_t *scratch);

    /* Null if no period can be proved. */
    bool (*prove_period)(const struct game *game, struct period *period, struct error *error);

    /* For the shared search for winning moves: the next move in the heap `move->before` that leaves the value
     * `target`, where `is_first` says that there is no move to go on from; and how many such moves there are.
     */
    bool (*next_move)(const struct game *game, uint64_t target, bool is_first, struct move *move);
    uint128 (*count_moves)(const struct game *game, uint64_t heap,
                           uint64_t target); /* null to step through them */

    /* Appends heaps in the range, as uint64_t, among which is every value that the range has. Null where the
     * game builds its losses by a formula. */
    bool (*sample)(const struct game *game, struct range sizes, struct buffer *heaps, struct error *error);
};

enum { VALUE_TILE = 2048 };

struct game_type {
    const char *name, *syntax, *description;
    const char *theorem; /* what decides it, for a learner */
    bool lacks_sum, lacks_take;
    bool has_tokens;       /* its "heaps" are places, so 0 is not an empty one */
    uint64_t fixed_length; /* or 0 */
    const struct heap_rule *heap_rule;

    /* Null for a game with no argument. The argument is what follows the colon, or null. */
    bool (*open)(struct game *game, const char *argument, struct error *error);
    void (*close)(struct game *game);

    /* Takes up to MOST_OUTCOMES positions. A fault is at one of them, and its message goes on from "position
     * N". */
    bool (*evaluate)(const struct game *game, const struct batch *batch, struct outcomes *outcomes,
                     struct error *error);
    bool (*fold)(const struct game *game, struct span heaps, uint64_t heaps_before, struct fold *fold,
                 struct error *error);
    bool (*finish)(const struct game *game, struct fold fold, struct outcomes *outcomes, struct error *error);

    /* As struct move_finder describes them. */
    bool (*next_move)(const struct game *game, struct span position, uint64_t sum, struct move *move);
    uint128 (*count_moves)(const struct game *game, struct span position, uint64_t sum);
    void (*first_moves)(const struct batch *batch, const uint64_t *sums, struct move *moves);

    /* For the generator; either may be null. The first sets one heap, inside the range, so that the position
     * is lost; every such size is as likely as any other, over all positions. The second builds some loss, if
     * any. */
    bool (*complete_loss)(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                          struct range sizes, uint64_t random);
    bool (*build_loss)(const struct game *game, uint64_t *heaps, size_t length, struct range sizes);
    bool (*ignores_heap)(const struct game *game, size_t index); /* null if every heap bears on the verdict */
};

/* Null past the last. */
const struct game_type *game_type_at(size_t index);

/* Opens "bash:3" and the like. Close the game even if this fails. */
bool game_open(struct game *game, const char *text, const struct game_setup *setup, struct error *error);
void game_close(struct game *game);

struct verdict {
    bool is_win;
    uint64_t sum;
};

/* For callers that have one position at a time. */
bool game_judge(const struct game *game, struct span position, struct verdict *verdict, struct error *error);
bool game_heap_value(const struct game *game, uint64_t heap, uint64_t *value, struct error *error);

/* What one heap of a position that has been judged adds to its sum. */
uint64_t game_share_of_sum(const struct game *game, struct span position, size_t index);

static inline struct move_finder game_move_finder(const struct game *game) {
    return (struct move_finder){game, game->type->next_move, game->type->count_moves,
                                game->type->first_moves};
}
