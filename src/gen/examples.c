/* Deciding which lengths allow a win and which a loss, by building one of each. */

#include "gen/loss_search.h"
#include "gen/verdicts.h"

enum { LARGEST_SEARCHED_VALUE = 1 << 22, SEARCH_STEPS = 1 << 27, RANDOM_TRIES = 4096 };

struct builder {
    struct verdicts *verdicts;
    struct buffer specimens; /* for a game of tables: the smallest heap of each value in the range */
    struct buffer odd_loss;  /* and the fewest heaps, in odd number, whose values cancel */
};

static int compare_specimens(const void *first, const void *second) {
    const struct specimen *left = first, *right = second;
    if (left->value != right->value) return left->value < right->value ? -1 : 1;
    return (left->heap > right->heap) - (left->heap < right->heap);
}

static bool collect_specimens(struct builder *builder, struct error *error) {
    const struct game *game = builder->verdicts->game;
    struct buffer heaps = {0};
    bool is_good = game->type->heap_rule->sample(game, builder->verdicts->shape.sizes, &heaps, error) &&
                   buffer_resize(&builder->specimens, 2 * heaps.size, error);
    struct specimen *specimens = ITEMS(struct specimen, builder->specimens);
    size_t count = is_good ? ITEM_COUNT(uint64_t, heaps) : 0, kept = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t heap = ITEMS(uint64_t, heaps)[index];
        specimens[index] = (struct specimen){game->type->heap_rule->value(game, heap), heap};
    }
    if (count) qsort(specimens, count, sizeof *specimens, compare_specimens);
    for (size_t index = 0; index < count; index++)
        if (index == 0 || specimens[index].value != specimens[kept - 1].value)
            specimens[kept++] = specimens[index];
    builder->specimens.size = kept * sizeof *specimens;
    buffer_free(&heaps);
    return is_good;
}

static size_t count_searched(const struct builder *builder) {
    size_t count = ITEM_COUNT(struct specimen, builder->specimens);
    while (count &&
           ITEMS(const struct specimen, builder->specimens)[count - 1].value >= LARGEST_SEARCHED_VALUE)
        count--;
    return count;
}

/* Sampler 1's draws depend on which loss this finds, and on where it gives up.
 * Breadth first, from state 0 to state 1. A state is an XOR of values, with the parity of their count as its
 * last bit. */
static bool find_odd_loss(struct builder *builder, struct error *error) {
    const struct specimen *specimens = ITEMS(const struct specimen, builder->specimens);
    size_t count = count_searched(builder);
    if (count == 0) return true;
    size_t states = (size_t)2 << bit_length(specimens[count - 1].value);
    uint32_t *reached_by = calloc(2 * states, sizeof *reached_by); /* a specimen's place, plus 1 */
    if (!reached_by) return fail_memory(error);
    uint32_t *queue = reached_by + states;
    for (size_t head = 0, tail = 1; head < tail && !reached_by[1] && head * count < SEARCH_STEPS; head++)
        for (uint32_t index = 0; index < count; index++) {
            uint32_t state = queue[head] ^ (uint32_t)(specimens[index].value << 1 | 1);
            if (state == 0 || reached_by[state]) continue;
            reached_by[state] = index + 1;
            queue[tail++] = state;
        }
    bool is_good = true;
    for (uint64_t state = 1; is_good && reached_by[state];) {
        const struct specimen *specimen = &specimens[reached_by[state] - 1];
        is_good = buffer_append(&builder->odd_loss, &specimen->heap, sizeof specimen->heap, error);
        state ^= specimen->value << 1 | 1;
    }
    free(reached_by);
    return is_good;
}

static void fill_with_least(const struct shape *shape, uint64_t *heaps, size_t length) {
    for (size_t index = 0; index < length; index++) heaps[index] = heap_sizes(shape, index).low;
}

/* Any change in the value of one heap turns a loss into a win. */
static bool try_least_and_neighbours(const struct builder *builder, bool is_win, uint64_t *heaps,
                                     size_t length) {
    const struct verdicts *verdicts = builder->verdicts;
    const struct specimen *specimens = ITEMS(const struct specimen, builder->specimens);
    size_t count = ITEM_COUNT(struct specimen, builder->specimens);
    fill_with_least(&verdicts->shape, heaps, length);
    if (has_verdict(verdicts, is_win, heaps, length)) return true;
    for (size_t index = 0; index < (verdicts->shape.board ? length : smaller(length, 2)); index++) {
        struct range sizes = heap_sizes(&verdicts->shape, index);
        for (size_t choice = 0; choice <= count; choice++) {
            heaps[index] = choice < count ? specimens[choice].heap : sizes.low + 1;
            if (range_holds(sizes, heaps[index]) && has_verdict(verdicts, is_win, heaps, length)) return true;
        }
        heaps[index] = sizes.low;
    }
    return false;
}

static bool build_example(const struct builder *builder, bool is_win, uint64_t *heaps, size_t length) {
    const struct verdicts *verdicts = builder->verdicts;
    const struct game *game = verdicts->game;
    const struct shape *shape = &verdicts->shape;
    if (!is_win && !shape->board && game->type->build_loss)
        return game->type->build_loss(game, heaps, length, shape->sizes);
    if (!is_win && !shape->board && length % 2 && builder->odd_loss.size) {
        if (ITEM_COUNT(uint64_t, builder->odd_loss) > length) return false;
        fill_with_least(shape, heaps, length);
        memcpy(heaps, builder->odd_loss.bytes, builder->odd_loss.size);
        return true;
    }
    if (try_least_and_neighbours(builder, is_win, heaps, length)) return true;

    /* What is left: a board of tokens, or values too many to search. */
    struct random random = random_stream(0, length);
    for (size_t tries = is_win || game->type->build_loss ? 0 : RANDOM_TRIES; tries > 0; tries--) {
        draw_heaps(shape, &random, heaps, length);
        if (has_verdict(verdicts, false, heaps, length)) return true;
    }
    return false;
}

static bool build_examples(const struct builder *builder, struct error *error) {
    const struct shape *shape = &builder->verdicts->shape;
    for (uint64_t length = shape->lengths.low;
         length <= smaller(shape->lengths.high, shape->lengths.low + LENGTH_CLASSES); length++) {
        size_t kind = length_class(shape, length), size = shape->board ? length : kind;
        for (size_t is_win = 0; is_win < 2; is_win++) {
            struct example *example = &builder->verdicts->examples[is_win][kind];
            if (!buffer_resize(&example->heaps, size * sizeof(uint64_t), error)) return false;
            example->exists = build_example(builder, is_win, ITEMS(uint64_t, example->heaps), size);
        }
    }
    return true;
}

/* The heap with the most room, among those that bear on the verdict. */
static size_t heap_to_solve(const struct verdicts *verdicts) {
    const struct game *game = verdicts->game;
    size_t best = 0;
    uint128 most_room = 0;
    for (size_t index = 0; index < (verdicts->shape.board ? verdicts->shape.lengths.low : 2); index++) {
        bool is_ignored = game->type->ignores_heap && game->type->ignores_heap(game, index);
        uint128 room = is_ignored ? 0 : (uint128)heap_sizes(&verdicts->shape, index).high + 1;
        if (room <= most_room) continue;
        best = index;
        most_room = room;
    }
    return best;
}

static bool find_odd_loss_surely(struct builder *builder, struct error *error) {
    const struct game *game = builder->verdicts->game;
    const struct heap_rule *rule = game->type->heap_rule;
    uint64_t heaps[3];
    if (rule->find_odd_loss)
        return buffer_append(&builder->odd_loss, heaps,
                             rule->find_odd_loss(game, builder->verdicts->shape.sizes, heaps) * sizeof *heaps,
                             error);
    return collect_specimens(builder, error) &&
           find_fewest_odd(ITEMS(const struct specimen, builder->specimens), count_searched(builder),
                           &builder->odd_loss, error);
}

bool find_missed_losses(struct verdicts *verdicts, struct error *error) {
    const struct heap_rule *rule = verdicts->game->type->heap_rule;
    if (!rule || !rule->sample || verdicts->shape.board) return true;
    struct builder builder = {.verdicts = verdicts};
    bool is_good = true, is_searched = false;
    for (size_t length = 1; is_good && length < LENGTH_CLASSES; length += 2) {
        struct example *example = &verdicts->examples[false][length];
        if (example->exists || example->heaps.size == 0) continue;
        is_good = is_searched || find_odd_loss_surely(&builder, error);
        is_searched = true;
        example->exists = is_good && builder.odd_loss.size &&
                          build_example(&builder, false, ITEMS(uint64_t, example->heaps), length);
    }
    buffer_free(&builder.specimens);
    buffer_free(&builder.odd_loss);
    return is_good;
}

/* An even number of equal heaps lose, so limits in which no loss was found have just one length, which is
 * odd. The searches before this one are sure, but for boards and large values. */
static bool settle_last_doubt(const struct builder *builder, struct error *error) {
    struct verdicts *verdicts = builder->verdicts;
    const struct shape *shape = &verdicts->shape;
    size_t count = ITEM_COUNT(struct specimen, builder->specimens);
    if (verdict_is_possible(verdicts, false) || count == 0 ||
        verdicts->game->type->heap_rule->find_odd_loss || (!shape->board && count_searched(builder) == count))
        return true;
    struct example *example = &verdicts->examples[false][length_class(shape, shape->lengths.low)];
    enum finding finding;
    if (!search_for_loss(ITEMS(const struct specimen, builder->specimens), count, shape,
                         ITEMS(uint64_t, example->heaps), ITEM_COUNT(uint64_t, example->heaps), &finding,
                         error))
        return false;
    example->exists = finding == LOSS_FOUND;
    verdicts->may_hide_losses = finding == GAVE_UP;
    return true;
}

bool verdicts_open(struct verdicts *verdicts, const struct game *game, const struct shape *shape,
                   struct error *error) {
    *verdicts = (struct verdicts){.game = game, .shape = *shape};
    verdicts->solved_heap = heap_to_solve(verdicts);
    verdicts->can_solve = game->type->complete_loss;
    if (!shape->board || shape->lengths.low == 1) verdicts->rule = game->type->draw_rule;
    if (verdicts->rule) return true;
    struct builder builder = {.verdicts = verdicts};
    bool has_samples = game->type->heap_rule && game->type->heap_rule->sample;
    bool is_good = (!has_samples || (collect_specimens(&builder, error) && find_odd_loss(&builder, error))) &&
                   build_examples(&builder, error) &&
                   (verdict_is_possible(verdicts, false) || find_missed_losses(verdicts, error)) &&
                   settle_last_doubt(&builder, error);
    buffer_free(&builder.specimens);
    buffer_free(&builder.odd_loss);
    if (is_good || error->kind != ERROR_INPUT) return is_good;
    error->kind = ERROR_USAGE;
    return error_prefix(error, "the largest position within these limits ");
}

void verdicts_close(struct verdicts *verdicts) {
    class_sampler_close(verdicts->by_classes);
    for (size_t is_win = 0; is_win < 2; is_win++)
        for (size_t kind = 0; kind < LENGTH_CLASSES; kind++)
            buffer_free(&verdicts->examples[is_win][kind].heaps);
}
