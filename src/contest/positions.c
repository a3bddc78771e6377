/* Drawing the heaps of a draft's positions, and whole cases for gen. */
#include "contest/drawing.h"

void arrange_heaps(struct draft *draft) {
    if (draft->problem->is_distinct) redraw_repeats(draft, draft->heaps, draft->length, draft->sizes);
    if (draft->problem->is_sorted) sort_numbers(draft->heaps, draft->length);
}

void draw_draft_heaps(struct draft *draft) {
    for (size_t index = 0; index < draft->length; index++)
        draft->heaps[index] = random_in(&draft->random, draft->sizes);
    arrange_heaps(draft);
}

void fill_equal(struct draft *draft, uint64_t size) {
    uint64_t step = draft->problem->is_distinct && draft->length;
    uint64_t first = range_clamp(draft->sizes, smaller(size, draft->sizes.high - step * (draft->length - 1)));
    for (size_t index = 0; index < draft->length; index++) draft->heaps[index] = first + step * index;
}

/* If the game cannot solve for the heap, this seeks a lower one whose Grundy value cancels the rest. */
static bool solve_for_loss(struct draft *draft, size_t place) {
    enum { SEARCHED_HEAPS = 4096 };
    const struct game *game = draft->game;
    struct verdict verdict;
    struct error unused;
    uint64_t *heap = &draft->heaps[place], own, value;
    if (game->type->drawing.complete_loss)
        return game->type->drawing.complete_loss(game, draft->heaps, draft->length, place, draft->sizes,
                                                 random_next(&draft->random));
    if (!game->type->heap_rule ||
        !game_judge(game, span_of(draft->heaps, draft->length), &verdict, &unused) ||
        !game_heap_value(game, *heap, &own, &unused))
        return false;
    for (size_t steps = 0; steps != SEARCHED_HEAPS && *heap > draft->sizes.low; steps++)
        if (game_heap_value(game, --*heap, &value, &unused) && value == (verdict.sum ^ own)) return true;
    return false;
}

bool settle_verdict(struct draft *draft, bool is_win, size_t kept) {
    enum { SETTLING_TRIES = 32 };
    struct range places = {kept, draft->length - 1};
    for (size_t tries = 0; !draft_has_verdict(draft, is_win); tries++) {
        if (tries == SETTLING_TRIES || kept >= draft->length) return false;
        const struct draw_rule *rule = draft->game->type->drawing.rule;
        if (rule && kept == 0 && tries % 2 == 0) {
            if (!rule->allows(draft->game, is_win, draft->length, draft->sizes)) return false;
            rule->draw(draft->game, is_win, draft->heaps, draft->length, draft->sizes,
                       random_next(&draft->random));
        } else {
            size_t place = random_in(&draft->random, places);
            uint64_t before = draft->heaps[place];
            if (is_win || !solve_for_loss(draft, place)) {
                draft->heaps[place] = before;
                place = random_in(&draft->random, places);
                draft->heaps[place] = random_in(&draft->random, draft->sizes);
            }
        }
        arrange_heaps(draft);
    }
    return true;
}

bool fail_no_case(const struct draft *draft, struct error *error) {
    if (!draft_is_sound(draft, error)) return false;
    const struct problem *problem = draft->problem;
    for (size_t index = 0; index < problem->cases.count; index++) {
        const struct bound *bound = &problem->bounds[index];
        if (bound->counts && bound->counts != COUNTS_HEAPS && bound->usual.low > LONGEST_LIST)
            return fail(error, ERROR_USAGE, "'%s' is past the limit of %d on a drawn list or group",
                        problem->cases.words[index].name, LONGEST_LIST);
    }
    fail(error, ERROR_USAGE, "no case was found that is within all of the limits");
    return draft->refusal.kind != ERROR_NONE && error_append(error, "; %s", draft->refusal.message);
}

static bool try_case(struct draft *draft, struct case_order order, const bool *is_win) {
    order.length = random_in(&draft->random, order.other_lengths);
    for (bool has_game = draw_parameters(draft, &order); has_game; has_game = draft_next_position(draft))
        draw_draft_heaps(draft);
    return draft->game && (!is_win || settle_verdict(draft, *is_win, 0)) && draft_is_allowed(draft);
}

static bool fail_to_draw(const struct draft *draft, const bool *is_win, struct error *error) {
    if (!is_win || !draft->game || draft->fault.kind != ERROR_NONE) return fail_no_case(draft, error);
    if (game_judge(draft->game, span_of(draft->heaps, draft->length), &(struct verdict){0}, error))
        return fail(error, ERROR_USAGE,
                    "no %s was found within these limits, so %s cannot be met; widen %s or %s",
                    *is_win ? "win" : "loss", OPTION("losing"), OPTION("heaps"), OPTION("size"));
    error->kind = error->kind == ERROR_INPUT ? ERROR_USAGE : error->kind;
    return error_prefix(error, "a position within these limits ");
}

static bool draw_case(const void *context, struct random *random, const bool *is_win, struct buffer *numbers,
                      struct error *error) {
    enum { TRIES = 4096, NUMBERS_TRIED = 1 << 22 };
    const struct sampling *sampling = context;
    struct draft draft = {sampling->problem, &sampling->limits, .random = *random};
    bool is_drawn = false;
    for (size_t tries = 0, tried = 0; !is_drawn && tries < TRIES && tried < NUMBERS_TRIED; tries++) {
        is_drawn = try_case(&draft, sampling->order, is_win);
        /* A try with no game costs more, since draw_parameters() gives up only after many tries. */
        tried += draft.game ? larger(draft.length, draft.numbers.size / 64) : draft.numbers.size;
    }
    struct span drawn = span_of(draft.heaps, draft.length);
    if (is_drawn && sampling->problem->is_described) drawn = draft_numbers(&draft);
    bool is_good = is_drawn ? append_numbers(numbers, drawn, error) : fail_to_draw(&draft, is_win, error);
    *random = draft.random;
    draft_close(&draft);
    return is_good;
}

bool sample_by_rules(struct sampling *sampling, const struct problem *problem,
                     struct generator_options *options, struct error *error) {
    enum { USUAL_PARAMETERS = 100 };
    struct shape *shape = &options->shape;
    uint64_t total = problem->limits.total_heaps, count = larger(options->count, 1), most[MOST_WORDS];
    if (total != UINT64_MAX) total /= count;
    /* No option bounds the sum of a file's other numbers, so the cases share out a room for them. */
    uint64_t room = range_clamp((struct range){ROOM_MODEST, ROOM_LARGEST}, MOST_TEST_NUMBERS / count);
    *sampling =
        (struct sampling){problem,
                          {.heaps = shape->lengths, .sizes = shape->sizes, .total_heaps = total},
                          {0, shape->lengths, shape->sizes, STYLE(PICK_UNIFORM), smaller(total, room), room}};
    options->draw = draw_case;
    options->draw_context = sampling;
    if (!problem->is_described) return true;
    if (options->is_balanced && (has_groups_of_positions(problem) || !layout_has_heaps(&problem->cases)))
        return fail(error, ERROR_USAGE,
                    OPTION("losing") " needs a " OPTION("case") " that is exactly one position");
    /* The generator takes a whole case for one position. Its shape must therefore allow any number and any
     * length up to about the longest case, from which it works out the size of a task. */
    for (size_t index = 0; index < problem->cases.count; index++)
        most[index] = problem->bounds[index].counts == COUNTS_HEAPS ? shape->lengths.high
                                                                    : problem->bounds[index].usual.high;
    uint64_t others = smaller(amount_in_group(&problem->cases, WHOLE_CASE, COUNTS_NUMBERS, most), room),
             heaps = smaller(amount_in_group(&problem->cases, WHOLE_CASE, COUNTS_HEAPS, most), room);
    shape->sizes.high = UINT64_MAX;
    shape->lengths = (struct range){0, larger(shape->lengths.high, heaps) + others + USUAL_PARAMETERS};
    return true;
}
