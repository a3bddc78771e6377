/* Plays a group of games in lockstep, so that each ply is one batch to solve and one to apply. The plies are
 * noted as they are made, and then gathered game by game into a batch that is reported like any other. */
#include "data/layouts.h"
#include "report/report.h"

enum {
    LARGEST_GROUP = 256,
    NOTED_BYTES = 4 << 20, /* past which a group starts again smaller, and a lone game is gathered */
    SMALLEST_GROUP = 4,    /* has more room, since a lone game's plies take twice as long */
    SMALLEST_GROUP_BYTES = 32 << 20,
    GATHERED_HEAPS = 1 << 15, /* a batch of rows ends with the row that takes it past this */
    COPIED_BYTES = 32,        /* a short position is copied with whatever follows it */
};

struct noted_ply {
    uint64_t sum, take, number;
    uint32_t heap, start; /* the second is the position's place among the noted heaps */
    uint32_t next;        /* the place of the same game's next ply, or 0 */
    bool is_win;
};

struct playing {
    const struct report *report;
    const struct evaluated *evaluated;
    struct batch openings;
    struct game game; /* as the last move left it */
    unsigned width;   /* holds every heap of every ply */

    /* The group is `size` openings from `first` on. Each game's chain of plies starts with a blank one, whose
     * place among the plies is the game's place in the group. */
    size_t first, size;
    uint64_t ply;
    struct buffer plies, noted_heaps;

    /* The games that are not over. The arrays are by their row in `boards`. */
    struct batch boards;
    struct buffer board_storage[2];
    uint32_t last_plies[LARGEST_GROUP];
    uint64_t keys[LARGEST_GROUP], heaps[LARGEST_GROUP], takes[LARGEST_GROUP];

    /* The rows that are being gathered for the report. The members from `games` on are too large to clear. */
    size_t row_count;
    struct buffer row_heaps;
    uint32_t starts[MOST_OUTCOMES + 1];
    uint64_t games[MOST_OUTCOMES], numbers[MOST_OUTCOMES];
    struct answers rows, answers; /* the second are those of the boards */
};

/* It leaves the error alone unless it fails. */
static bool write_gathered(struct playing *playing, struct error *error) {
    struct answers *rows = &playing->rows;
    size_t count = playing->row_count;
    if (count == 0) return true;
    playing->row_count = playing->row_heaps.size = 0;
    rows->batch = (struct batch){playing->row_heaps.bytes,
                                 playing->width,
                                 0,
                                 count,
                                 playing->openings.length,
                                 .starts = playing->openings.starts ? playing->starts : NULL};
    rows->moves = moves_of_columns(&rows->solution.moves, count);
    struct question question = playing->report->question;
    question.given = (struct given_moves){rows->moves.heap, .takes = rows->moves.take};
    const struct evaluated *opened = playing->evaluated;
    const struct part part = {.first_length = opened->part->first_length, .totals = opened->part->totals};
    const struct evaluated evaluated = {&playing->game, rows,           &part,
                                        opened->sink,   playing->games, playing->numbers};
    bool is_good = game_answer(&playing->game, &question, rows, error);
    is_good &= report_write(playing->report, &evaluated, error);
    if (!is_good && error->kind == ERROR_INPUT)
        error->position = playing->games[error->position] - 1 - opened->part->index;
    return is_good;
}

/* Turns the noted plies of one game of the group into rows. */
static bool gather_game(struct playing *playing, size_t place, struct error *error) {
    struct answers *rows = &playing->rows;
    const struct noted_ply *plies = ITEMS(const struct noted_ply, playing->plies), *ply = &plies[place];
    size_t length = batch_length(&playing->openings, playing->first + place), size = length * playing->width;
    while (ply->next) {
        ply = &plies[ply->next];
        const uint8_t *heaps = playing->noted_heaps.bytes + (size_t)ply->start * playing->width;
        if (!buffer_reserve(&playing->row_heaps, size + COPIED_BYTES, error)) return false;
        memcpy(buffer_end(&playing->row_heaps), heaps, COPIED_BYTES);
        if (size > COPIED_BYTES) memcpy(buffer_end(&playing->row_heaps), heaps, size);
        playing->row_heaps.size += size;
        size_t row = playing->row_count++;
        uint64_t before = load_number(heaps, playing->width, ply->heap - 1);
        store_move(&rows->solution.moves, row,
                   &(struct move){ply->heap, ply->take, before, .after = before - ply->take});
        playing->starts[row + 1] = playing->starts[row] + (uint32_t)length;
        rows->outcomes.wins[row] = ply->is_win;
        rows->outcomes.sums[row] = ply->sum;
        playing->games[row] = playing->evaluated->part->index + playing->first + place + 1;
        playing->numbers[row] = ply->number;
        if ((row + 1 == MOST_OUTCOMES || playing->starts[row + 1] > GATHERED_HEAPS) &&
            !write_gathered(playing, error))
            return false;
    }
    return true;
}

static bool clear_notes(struct playing *playing, struct error *error) {
    if (!buffer_resize(&playing->plies, playing->size * sizeof(struct noted_ply), error)) return false;
    memset(playing->plies.bytes, 0, playing->plies.size);
    playing->noted_heaps.size = 0;
    for (uint32_t place = 0; place < playing->size; place++) playing->last_plies[place] = place;
    return game_may_go_on(&playing->game, error);
}

static bool gather_games(struct playing *playing, struct error *error) {
    for (size_t place = 0; place < playing->size; place++)
        if (!gather_game(playing, place, error)) return false;
    return clear_notes(playing, error);
}

/* Gives each board the move of its player, or a heap of 0 if it has none. A player who cannot win takes the
 * first legal move. Each use of a key takes a number of its own from it; the pick takes the key itself, so
 * that a game's first pick is the one that eval shows. */
static bool choose_moves(struct playing *playing, struct error *error) {
    const struct report_options *options = &playing->report->options;
    const struct game *game = &playing->game;
    struct answers *answers = &playing->answers;
    uint64_t chance = options->players[playing->ply % 2 == 0];
    struct question question = {NEEDS_OUTCOMES | NEEDS_MOVE, options->picks_at_random, .keys = playing->keys};
    if (!game_solve(game, &playing->boards, &question, answers, error)) return false;
    game->setup.kernel->widen(answers->moves.heap, playing->heaps);
    game->setup.kernel->widen(answers->moves.take, playing->takes);
    for (size_t row = 0; row < playing->boards.count; row++) {
        bool is_random =
            chance && (uint128)mix(playing->keys[row] - GOLDEN_STEP) * SHARE_WHOLE >> 64 < chance;
        if (!is_random && answers->outcomes.wins[row]) continue;
        struct span position = batch_position(&playing->boards, row);
        struct move move;
        uint128 count = is_random ? game_legal_move(game, position, ~(uint128)0, &move) : 0,
                number = is_random ? pick_below(count, mix(playing->keys[row] - 2 * GOLDEN_STEP)) : 0;
        game_legal_move(game, position, number, &move);
        playing->heaps[row] = move.heap;
        playing->takes[row] = move.take;
    }
    return true;
}

/* Notes each move that is to be shown, drops the games that had none, and lists the rows of the others. */
static bool note_plies(struct playing *playing, uint32_t *rows, size_t *count, struct error *error) {
    const struct side *side = &playing->report->options.side;
    const struct batch boards = playing->boards;
    struct span extent = batch_extent(&boards);
    size_t base = playing->noted_heaps.size / playing->width, kept = 0;
    if (!buffer_reserve(&playing->plies, boards.count * sizeof(struct noted_ply), error) ||
        !buffer_append(&playing->noted_heaps, extent.heaps, extent.length * extent.width, error) ||
        !buffer_reserve(&playing->noted_heaps, COPIED_BYTES, error))
        return false;
    uint8_t is_shown[LARGEST_GROUP];
    mark_side(playing->game.setup.kernel, side, &boards, is_shown);
    struct noted_ply *plies = ITEMS(struct noted_ply, playing->plies);
    uint32_t at = (uint32_t)ITEM_COUNT(struct noted_ply, playing->plies);
    const struct outcomes *outcomes = &playing->answers.outcomes;
    for (size_t row = 0; row < boards.count; row++) {
        uint64_t heap = playing->heaps[kept] = playing->heaps[row],
                 take = playing->takes[kept] = playing->takes[row];
        uint32_t last = playing->last_plies[row];
        if (heap == 0) continue;
        if (is_shown[row]) {
            plies[at] = (struct noted_ply){outcomes->sums[row],
                                           take,
                                           playing->ply,
                                           (uint32_t)heap,
                                           (uint32_t)(base + batch_start(&boards, row)),
                                           0,
                                           outcomes->wins[row]};
            last = plies[last].next = at++;
        }
        playing->last_plies[kept] = last;
        playing->keys[kept] = mix(playing->keys[row] - 3 * GOLDEN_STEP);
        rows[kept++] = (uint32_t)row;
    }
    playing->plies.size = at * sizeof *plies;
    *count = kept;
    return true;
}

/* Makes one ply in every game that is not over. */
static bool play_ply(struct playing *playing, struct error *error) {
    struct game *game = &playing->game;
    struct batch boards = playing->boards;
    uint32_t rows[LARGEST_GROUP];
    size_t count;
    if (!choose_moves(playing, error) || !note_plies(playing, rows, &count, error)) return false;

    /* Where a take changes the rules, a field that is worked out from them cannot wait. */
    if (count && game->type->remember) {
        unsigned fields = playing->report->writer.fields;
        if ((needs_of(fields) & (NEEDS_COUNT | NEEDS_TAKES) || is_among(FIELD_OVER, fields)) &&
            !(gather_games(playing, error) && write_gathered(playing, error)))
            return false;
        game->type->remember(game, playing->takes[0]);
    }
    struct moves moves = {span_of(playing->heaps, count), .take = span_of(playing->takes, count)};
    return game_apply(game, &boards, count < boards.count ? rows : NULL, &moves,
                      &playing->board_storage[++playing->ply % 2], &playing->boards, error);
}

/* Plays the group and gathers its rows. If several games run too long, or one of them breaks the rules, it
 * gathers nothing and sets `is_too_large`. */
static bool play_group(struct playing *playing, bool *is_too_large, struct error *error) {
    struct batch group = batch_slice(&playing->openings, playing->first, playing->size);
    playing->game.setup.kernel->make_keys(
        pick_counter(playing->report->options.seed, playing->evaluated->part->index + playing->first),
        group.count, playing->keys);
    playing->ply = 1;
    if (!clear_notes(playing, error) || !batch_copy(&group, NULL, group.count, playing->width,
                                                    &playing->board_storage[1], &playing->boards, error))
        return false;
    size_t room = group.count > 1 && group.count <= SMALLEST_GROUP ? SMALLEST_GROUP_BYTES : NOTED_BYTES;
    while (playing->boards.count) {
        bool is_good = play_ply(playing, error),
             is_full = playing->plies.size + playing->noted_heaps.size > room;
        if (!is_good && error->kind != ERROR_INPUT) return false;
        if ((*is_too_large = group.count > 1 && (is_full || !is_good))) return true;
        if (!is_good) error->position = playing->first;
        if ((is_full || !is_good) && !(gather_games(playing, error) && is_good)) return false;
    }
    return gather_games(playing, error);
}

bool report_play(const struct report *report, const struct evaluated *evaluated, struct error *error) {
    const struct game *game = evaluated->game;
    if (!require_takes(game, "play", error)) return false;
    struct playing *playing = aligned_alloc(_Alignof(struct playing), sizeof *playing);
    if (!playing) return fail_memory(error);
    memset(playing, 0, offsetof(struct playing, games));
    playing->report = report;
    playing->evaluated = evaluated;
    playing->openings = evaluated->answers->batch;
    playing->width = game_width_in_play(game, &playing->openings);
    answers_open(&playing->rows);
    answers_open(&playing->answers);
    bool is_good = true, is_too_large = false;
    for (size_t largest = game->type->remember ? 1 : LARGEST_GROUP;
         is_good && playing->first < playing->openings.count;) {
        playing->game = *game;
        playing->size =
            larger(smaller(largest, batch_fit(&playing->openings, playing->first, GATHERED_HEAPS)), 1);
        is_good = play_group(playing, &is_too_large, error);
        if (is_too_large)
            largest = playing->size > SMALLEST_GROUP ? larger(playing->size / 4, SMALLEST_GROUP) : 1;
        playing->first += is_too_large ? 0 : playing->size;
    }
    /* The rows before a fault are still written, and an error in writing them takes precedence. */
    is_good &= write_gathered(playing, error);
    answers_close(&playing->answers);
    FREE_BUFFERS(&playing->plies, &playing->noted_heaps, &playing->board_storage[0],
                 &playing->board_storage[1], &playing->row_heaps);
    free(playing);
    return is_good;
}
