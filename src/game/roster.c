/* The games that there are, and how one is opened by its name. */
#include "game/steps.h"

extern const struct game_type nim_game, misere_game, staircase_game, bash_game, subtract_game, wythoff_game,
    octal_game, graph_game, moore_game, lasker_game, fibonacci_game, coins_game, values_game, rules_game;

static const struct named_game games[] = {
    {"nim", "nim", &nim_game, NULL, "take any number of stones from one heap"},
    {"misere", "misere[:M]", &misere_game, NULL,
     "as nim, but whoever takes the last stone loses; with :M a move takes at most M"},
    {"staircase", "staircase[:0]", &staircase_game, NULL,
     "heap i is stair i; move stones one stair down, and off stair 1. With :0 the first heap is the ground"},
    {"bash", "bash:M", &bash_game, NULL, "take 1 to M stones from one heap"},
    {"subtract", "subtract:SET", &subtract_game, NULL,
     "take a number in SET from one heap: 1,3,4 or 2..5,9 or squares, fibonacci or primes"},
    {"wythoff", "wythoff", &wythoff_game, NULL, "two heaps; take any number from one, or the same from both"},
    {"octal", "octal:CODE", &octal_game, NULL,
     "a take-and-break game: octal:0.77 is Kayles, octal:0.137 is Dawson's chess"},
    {"grundy", "grundy", &octal_game, "4.", "split one heap into two unequal ones"},
    {"graph", "graph:FILE", &graph_game, NULL,
     "each heap is a token on a vertex of the acyclic graph in FILE; move one along an edge"},
    {"moore", "moore:K", &moore_game, NULL, "take from 1 to K heaps, any number from each"},
    {"lasker", "lasker", &lasker_game, NULL, "take any number of stones from one heap, or split one in two"},
    {"fibonacci", "fibonacci", &fibonacci_game, NULL,
     "one heap; the first move takes some but not all, and each later one at most twice the last"},
    {"coins", "coins", &coins_game, NULL,
     "each heap is the square, from 1, of a coin on a strip; slide one towards 1 without meeting another"},
    {"values", "values:FILE", &values_game, NULL,
     "each heap has the Grundy value that the b-file FILE gives it; the moves are not known"},
    {"kayles", "kayles", &octal_game, "0.77",
     "knock down one pin of a row, or two that are neighbours: octal:0.77"},
    {"dawson", "dawson", &octal_game, "0.137",
     "Dawson's chess: take one stone of a row, and its neighbours with it: octal:0.137"},
    {"rules", "rules:FILE", &rules_game, NULL,
     "your own game: each line of FILE is a move, such as 7 -> 4 or 7 -> 2 3"},
};

const struct named_game *named_game_at(size_t index) {
    return index < COUNT_OF(games) ? &games[index] : NULL;
}

/* Misère play turns the verdict of a position only if it turns that of every fragment. */
static void merge_verdicts(const struct game *game, void *total, const void *next) {
    (void)game;
    struct verdict *first = total, second = *(const struct verdict *)next;
    bool is_turned = first->is_win != (first->sum != 0) && second.is_win != (second.sum != 0);
    first->sum ^= second.sum;
    first->is_win = (first->sum != 0) != is_turned;
}

/* Opens a copy of the type, and fills in the steps that follow from the others. */
static bool open_named(struct game *game, const struct named_game *named, const char *argument,
                       struct error *error) {
    struct game_type *type = malloc(sizeof *type);
    if (!type) return fail_memory(error);
    *type = *named->type;
    type->name = named->name;
    type->description = named->description;
    game->type = game->own_type = type;
    if (argument && !strchr(named->syntax, ':'))
        return fail(error, ERROR_USAGE, "%s takes nothing after a colon", type->name);
    if (type->usage && (argument || !strchr(named->syntax, '[')) &&
        !(argument && parse_count(argument, strlen(argument), &game->parameter) && game->parameter > 0))
        return fail(error, ERROR_USAGE, "write %s", type->usage);
    if (type->own_size && !(game->own = calloc(1, type->own_size))) return fail_memory(error);
    if (type->open && !type->open(game, argument ? argument : named->argument, error)) return false;
    if (!type->evaluate && !open_heap_sum(game, error)) return false;
    if (type->take_rule && !type->take_rule->legal_takes && !game->takes.size &&
        !add_takes(game, 1, game->parameter ? game->parameter : UINT64_MAX, error))
        return false;
    if (type->take_rule && !type->can_move &&
        (type->take_rule->legal_takes || takes_of_set(game, 1).ranges[0].low > 1))
        type->can_move = can_take;
    if (type->fold && !type->merge) {
        type->fold_size = sizeof(struct verdict);
        type->merge = merge_verdicts;
    }
    return true;
}

bool game_open(struct game *game, const char *text, const struct game_setup *setup, struct error *error) {
    *game = (struct game){.setup = *setup, .longest_take = UINT64_MAX};
    size_t size = strcspn(text, ":");
    for (const struct named_game *named = games; named < games + COUNT_OF(games); named++)
        if (is_word(text, size, named->name))
            return open_named(game, named, text[size] ? text + size + 1 : NULL, error) ||
                   (error->kind == ERROR_USAGE &&
                    error_prefix(error, "game '%s': ", excerpt_of(text, strlen(text)).text));
    return fail(error, ERROR_USAGE, "there is no game '%s'; `nimsum list games` shows them",
                excerpt_of(text, strlen(text)).text);
}

void game_close(struct game *game) {
    if (game->own && game->type->close) game->type->close(game);
    close_heap_sum(game);
    buffer_free(&game->takes);
    free(game->own);
    free(game->own_type);
    free(game->path);
    *game = (struct game){0};
}
