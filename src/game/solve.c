/* Answers a question about a batch. The game's `solve` shortcut goes first. Whatever that leaves is answered
 * from plain rows: moves from lists where the game can list its wins, and else by its plain steps. */
#include "data/layouts.h"
#include "game/steps.h"

/* In longer positions, stepping reaches the first winning move long before a list would be done. */
enum { LONGEST_LISTED_FOR_FIRST = 32 };

void name_paths(unsigned paths, char names[PATH_NAMES_SIZE]) {
    static const char *const all[PATH_COUNT] = {"planes", "columns", "lanes", "rows",
                                                "folds",  "groups",  "lists", "steps"};
    char *end = stpcpy(names, paths ? "" : "none");
    for (; paths; paths &= paths - 1)
        end = stpcpy(stpcpy(end, end > names ? "," : ""), all[lowest_bit(paths)]);
}

void answers_open(struct answers *answers) {
    answers->paths = 0;
    answers->rows = answers->narrowed = answers->padded = (struct buffer){0};
}

void answers_close(struct answers *answers) {
    FREE_BUFFERS(&answers->rows, &answers->narrowed, &answers->padded);
}

static bool choose_by_steps(const struct game *game, unsigned needs, size_t row, struct answers *answers,
                            struct error *error) {
    struct span position = batch_position(&answers->batch, row);
    uint64_t sum = answers->outcomes.sums[row];
    bool is_win = answers->outcomes.wins[row];
    uint128 count =
        is_win && (needs & NEEDS_COUNT || answers->keys) ? game_count_moves(game, position, sum) : 0;
    if (needs & NEEDS_COUNT && count > UINT64_MAX && !answers->caps_counts)
        return fail_at_position(error, row, "has more than 2^64-1 winning moves, which is too many to print");
    if (needs & NEEDS_COUNT)
        answers->solution.counts[row] = count > UINT64_MAX ? UINT64_MAX : (uint64_t)count;
    if (!(needs & NEEDS_MOVE)) return true;
    struct move move = {.skips = answers->keys ? pick_below(count, answers->keys[row]) : 0};
    if (!is_win || !game->type->next_move(game, position, sum, &move)) move = (struct move){0};
    store_move(&answers->solution.moves, row, &move);
    return true;
}

/* The list's totals never fall, so a search of a fixed number of steps finds the heap of a move's number,
 * even though it looks past the position. A row with no move goes through the same steps, and is masked. */
static void pick_listed(struct batch tile, const struct win_list *list, size_t first_step, size_t first_row,
                        struct answers *restrict answers) {
    struct span heaps = batch_extent(&tile);
    const uint64_t *keys = answers->keys;
    for (size_t row = 0, at = 0, length; row < tile.count; row++, at += length) {
        const uint32_t *totals = list->totals + at;
        length = batch_length(&tile, row);
        uint64_t count = totals[length] - totals[0], has_move = -(uint64_t)(count > 0);
        uint32_t number = totals[0] + (keys ? (uint32_t)((uint128)count * keys[first_row + row] >> 64) : 0);
        size_t place = 0;
        for (size_t step = first_step; step > 0; step /= 2)
            place += step & -(size_t)(totals[place + step] <= number);
        uint64_t entry = list->entries[(at + place) & has_move];
        uint64_t before = span_heap(heaps, (at + row * tile.gap + place) & has_move) & has_move;
        struct listed_move listed = {0};
        if (list->moves) listed = list->moves[(entry + number - totals[place]) & has_move];
        uint64_t take = (list->moves ? (uint64_t)listed.take : entry) & has_move,
                 fall = list->moves ? (uint64_t)listed.fall & has_move : take;
        struct move move = {(place + 1) & has_move, take, before, before - fall,
                            .part = (uint64_t)listed.part & has_move};
        store_move(&answers->solution.moves, first_row + row, &move);
    }
}

static void choose_from_list(const struct batch *tile, struct win_list *list, unsigned needs,
                             size_t first_row, struct answers *answers) {
    size_t longest = 0, heap_count = 0;
    for (size_t row = 0; row < tile->count; row++) {
        size_t start = heap_count, length = batch_length(tile, row);
        heap_count += length;
        longest = larger(longest, length);
        if (needs & NEEDS_COUNT)
            answers->solution.counts[first_row + row] = list->totals[heap_count] - list->totals[start];
    }
    if (!(needs & NEEDS_MOVE)) return;
    size_t reach = (size_t)1 << bit_length(longest - 1);
    memset(list->totals + heap_count + 1, UINT8_MAX, reach * sizeof *list->totals);
    pick_listed(*tile, list, reach / 2, first_row, answers);
}

static bool choose_moves(const struct game *game, unsigned needs, struct answers *answers,
                         struct error *error) {
    const struct batch *batch = &answers->batch;
    if (needs & NEEDS_MOVE) answers->moves = moves_of_columns(&answers->solution.moves, batch->count);
    if (needs & NEEDS_COUNT) answers->counts = span_of(answers->solution.counts, batch->count);
    bool may_list = game->type->shortcuts.list_wins &&
                    (answers->keys || needs & NEEDS_COUNT ||
                     batch_heap_count(batch) <= LONGEST_LISTED_FOR_FIRST * batch->count);
    struct win_list list;
    list.wants_only_first = !answers->keys && !(needs & NEEDS_COUNT);
    list.masks = NULL;
    list.actions = (struct actions){0};
    for (size_t done = 0, end; done < batch->count; done = end) {
        struct batch tile = batch_slice(batch, done, may_list ? batch_fit(batch, done, VALUE_TILE) : 0);
        end = may_list ? done + larger(tile.count, 1) : batch->count;
        bool is_listed = tile.count && batch_heap_count(&tile) &&
                         game->type->shortcuts.list_wins(game, &tile, answers->outcomes.sums + done, &list);
        answers->paths |= 1U << (is_listed ? PATH_LISTS : PATH_STEPS);
        if (is_listed) choose_from_list(&tile, &list, needs, done, answers);
        for (size_t row = done; !is_listed && row < end; row++) {
            if (choose_by_steps(game, needs, row, answers, error)) continue;
            answers->batch.count = row;
            return false;
        }
    }
    return true;
}

/* An action outside the masks becomes a take of 0, which no game allows. Older processors divide 32 bits
 * several times as fast as 64. */
static void decode_actions(struct batch batch, struct span numbers, struct actions actions,
                           uint32_t *restrict heaps, uint32_t *restrict takes) {
    for (size_t row = 0; row < batch.count; row++) {
        uint64_t length = batch_length(&batch, row), action = span_heap(numbers, row);
        uint64_t divisor = actions.is_heap_major ? actions.max_take : larger(length, 1);
        uint64_t is_inside = -(uint64_t)(action < length * actions.max_take);
        action &= is_inside;
        uint64_t major =
            (action | divisor) > UINT32_MAX ? action / divisor : (uint32_t)action / (uint32_t)divisor;
        uint64_t minor = action - major * divisor;
        heaps[row] = (uint32_t)(actions.is_heap_major ? major : minor);
        takes[row] = (uint32_t)(((actions.is_heap_major ? minor : major) + 1) & is_inside);
    }
}

static const uint64_t *keys_for(const struct game *game, const struct question *question, size_t count,
                                uint64_t *keys) {
    if (!question->picks_at_random || !(question->needs & NEEDS_MOVE)) return NULL;
    if (question->keys) return question->keys;
    uint64_t counter = pick_counter(question->seed, question->first_index);
    if (!question->rows) game->setup.kernel->make_keys(counter, count, keys);
    for (size_t row = 0; question->rows && row < count; row++)
        keys[row] = mix(counter + question->rows[row] * GOLDEN_STEP);
    return keys;
}

/* Sets the keys and the given moves of the positions that may be answered next. */
static bool read_question(const struct game *game, const struct batch *batch, const struct question *question,
                          struct answers *answers, struct error *error) {
    struct batch some = batch_slice(batch, 0, smaller(batch->count, MOST_OUTCOMES));
    answers->keys = keys_for(game, question, some.count, answers->own_keys);
    answers->given = question->given;
    answers->caps_counts = question->caps_counts;
    if (!(question->needs & NEEDS_GRADE) || question->given.takes.heaps) return true;
    if (!question->actions.max_take)
        return fail(error, ERROR_USAGE,
                    "moves in one column are actions, and those need " OPTION(
                        "max-take M") "; a heap and a take are two columns");
    uint32_t *heaps = answers->action_heaps, *takes = answers->action_takes;
    decode_actions(some, question->given.heaps, question->actions, heaps, takes);
    answers->given = (struct given_moves){{(const uint8_t *)heaps, some.count, sizeof *heaps},
                                          {(const uint8_t *)takes, some.count, sizeof *takes},
                                          .is_zero_based = true};
    return true;
}

/* Meets the needs that are left, once the outcomes of plain rows are known. */
static bool answer_rest(const struct game *game, unsigned needs, struct answers *answers,
                        struct error *error) {
    answers->sums = span_of(answers->outcomes.sums, answers->batch.count);
    if (needs & NEEDS_GRADE) grade_given_moves(game, answers);
    return !(needs & (NEEDS_MOVE | NEEDS_COUNT)) || choose_moves(game, needs, answers, error);
}

bool game_answer(const struct game *game, const struct question *question, struct answers *answers,
                 struct error *error) {
    return read_question(game, &answers->batch, question, answers, error) &&
           answer_rest(game, question->needs, answers, error);
}

bool answer_by_verdict(const struct batch *batch, const struct verdict *verdict, struct answers *answers) {
    answers->batch = *batch;
    answers->outcomes.sums[0] = verdict->sum;
    answers->outcomes.win_count = answers->outcomes.wins[0] = verdict->is_win;
    answers->sums = span_of(answers->outcomes.sums, 1);
    answers->paths |= 1U << PATH_FOLDS;
    return true;
}

bool game_solve(const struct game *game, const struct batch *batch, const struct question *question,
                struct answers *answers, struct error *error) {
    answers->batch = batch_slice(batch, 0, 0);
    if (!read_question(game, batch, question, answers, error)) return false;
    const struct shortcuts *shortcuts = &game->type->shortcuts;
    unsigned needs = question->needs & ANSWERED_NEEDS,
             met = shortcuts->solve ? shortcuts->solve(game, batch, needs, answers) : 0;
    if (!met) {
        struct batch some = batch_slice(batch, 0, aligned_count(batch, MOST_OUTCOMES)), rows;
        if (!batch_rows(game->setup.kernel, &some, &answers->rows, &rows, error)) return false;
        if (shortcuts->solve && !batch_is_plain(batch)) met = shortcuts->solve(game, &rows, needs, answers);
        if (!met && !game->type->evaluate(game, &rows, &answers->outcomes, error)) return false;
        if (!met) answers->batch = rows;
        if (!met) answers->paths |= 1U << PATH_ROWS;
    }
    if (met && !(needs & ~(met | NEEDS_HEAPS))) return true;
    if (met) game->setup.kernel->widen(answers->sums, answers->outcomes.sums);
    return answer_rest(game, needs & ~met, answers, error);
}
