#include "game/rules.h"

#define EACH_GAME(DO) \
    DO(nim)           \
    DO(misere)        \
    DO(staircase)     \
    DO(bash)          \
    DO(subtract)      \
    DO(wythoff) DO(octal) DO(grundy) DO(graph) DO(moore) DO(lasker) DO(fibonacci) DO(coins) DO(values)

#define DECLARE_GAME(name) extern const struct game_type name##_game;
#define GAME_ROW(name) &name##_game,
EACH_GAME(DECLARE_GAME)
static const struct game_type *const types[] = {EACH_GAME(GAME_ROW)};

const struct game_type *game_type_at(size_t index) {
    return index < COUNT_OF(types) ? types[index] : NULL;
}

bool game_open(struct game *game, const char *text, const struct game_setup *setup, struct error *error) {
    *game = (struct game){.setup = *setup};
    size_t size = strcspn(text, ":");
    const char *argument = text[size] ? text + size + 1 : NULL;
    for (size_t index = 0; index < COUNT_OF(types); index++)
        if (strlen(types[index]->name) == size && memcmp(types[index]->name, text, size) == 0)
            game->type = types[index];
    if (!game->type)
        return fail(error, ERROR_USAGE, "there is no game '%s'; `nimsum list games` shows them",
                    excerpt_of(text, strlen(text)).text);
    bool is_open = argument && !strchr(game->type->syntax, ':')
                       ? fail(error, ERROR_USAGE, "%s takes nothing after a colon", game->type->name)
                       : !game->type->open || game->type->open(game, argument, error);
    return is_open || (error->kind == ERROR_USAGE &&
                       error_prefix(error, "game '%s': ", excerpt_of(text, strlen(text)).text));
}

void game_close(struct game *game) {
    if (game->own) game->type->close(game);
    free(game->path);
    game->own = game->path = NULL;
}

bool game_judge(const struct game *game, struct span position, struct verdict *verdict, struct error *error) {
    struct outcomes outcomes;
    struct batch batch = batch_of_one(position);
    if (!game->type->evaluate(game, &batch, &outcomes, error)) return false;
    *verdict = (struct verdict){outcomes.wins[0], outcomes.sums[0]};
    return true;
}

bool game_heap_value(const struct game *game, uint64_t heap, uint64_t *value, struct error *error) {
    const struct heap_rule *rule = game->type->heap_rule;
    struct batch batch = batch_of_one(span_of(&heap, 1));
    if (rule->prepare && !rule->prepare(game, &batch, error)) return false;
    *value = rule->value(game, heap);
    return true;
}

uint64_t game_share_of_sum(const struct game *game, struct span position, size_t index) {
    const struct game_type *type = game->type;
    if (type->share_of_sum) return type->share_of_sum(game, position, index);
    if (type->ignores_heap && type->ignores_heap(game, index)) return 0;
    return type->heap_rule ? type->heap_rule->value(game, span_heap(position, index))
                           : span_heap(position, index);
}

bool game_pick_move(const struct game *game, struct span position, uint64_t sum, uint64_t key,
                    struct move *move) {
    const struct game_type *type = game->type;
    uint128 count = type->count_moves(game, position, sum), number = pick_below(count, key);
    *move = (struct move){0};
    if (count == 0) return false;
    if (type->nth_move)
        type->nth_move(game, position, sum, number, move);
    else
        for (uint128 step = 0; step <= number; step++) type->next_move(game, position, sum, move);
    return true;
}

bool game_can_complete_loss(const struct game *game) {
    return game->type->complete_loss || (game->type->heap_rule && game->type->heap_rule->draw_heap);
}

bool game_complete_loss(const struct game *game, uint64_t *heaps, size_t length, size_t index,
                        struct range sizes, uint64_t random) {
    return (game->type->complete_loss ? game->type->complete_loss
                                      : heap_sum_complete_loss)(game, heaps, length, index, sizes, random);
}

bool game_edit(const struct game *game, struct span position, const struct move *move, struct buffer *edits,
               struct error *error) {
    return game->type->edit ? game->type->edit(game, position, move, edits, error)
                            : add_edit(edits, (struct edit){move->heap - 1, 1, 1, {move->after}}, error);
}

bool parse_parameter(struct game *game, const char *argument) {
    return argument && parse_count(argument, strlen(argument), &game->parameter) && game->parameter > 0;
}

bool load_rules(struct game *game, const char *path, const char *what, struct buffer *pairs,
                struct error *error) {
    if (!(game->path = strdup(path))) return fail_memory(error);
    return game->setup.load_pairs(game->setup.kernel, path, pairs, error) ||
           (error->kind == ERROR_INPUT && error_append(error, " (%s, and nothing else)", what));
}

void free_own(struct game *game) {
    free(game->own);
}

bool fail_fixed_length(const struct game *game, size_t position, uint64_t length, struct error *error) {
    return fail_at_position(error, position, "has %" PRIu64 " heap%s, and %s needs exactly %s", length,
                            plural(length), game->type->name, game->type->fixed_length == 1 ? "one" : "two");
}

void mark_nonzero_sums(const struct game *game, size_t count, struct outcomes *outcomes) {
    outcomes->win_count = game->setup.kernel->mark_wins(span_of(outcomes->sums, count), outcomes->wins);
}

void set_outcome(struct outcomes *outcomes, uint64_t sum, bool is_win) {
    outcomes->sums[0] = sum;
    outcomes->win_count = outcomes->wins[0] = is_win;
}

void merge_by_xor(const struct game *game, void *total, const void *next) {
    (void)game;
    *(uint64_t *)total ^= *(const uint64_t *)next;
}

bool finish_by_sum(const struct game *game, const void *total, uint64_t length, struct outcomes *outcomes,
                   struct error *error) {
    (void)game, (void)length, (void)error;
    uint64_t sum = *(const uint64_t *)total;
    set_outcome(outcomes, sum, sum != 0);
    return true;
}

uint128 count_by_stepping(const struct game *game, struct span position, uint64_t sum) {
    uint64_t count = 0;
    for (struct move move = {0}; game->type->next_move(game, position, sum, &move);) count++;
    return count;
}
