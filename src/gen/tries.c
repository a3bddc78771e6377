/* Draws each position until a try has the wanted verdict and passes the filters: the side of the split, and
 * `playable`.
 *
 * draw_position() is the plain definition of what a seed gives, and may never change. draw_group() gives the
 * same positions faster: each of its steps runs over a whole group, with few branches that depend on chance,
 * and the positions whose try failed get their next try together. */
#include "game/answers.h"
#include "gen/generator.h"

enum {
    PATIENCE = 32,
    MOST_TRIES = 1 << 24,
    LENGTHS_TRIED = 512,
    PLAYABLE_HEAPS = 1 << 26, /* that are drawn to find a playable position, whose chance is unknown */
    MOST_ROUNDS = 512,
};

/* A length is kept for as long as a position that passes the filters is likely to turn up. */
static uint64_t tries_for_length(const struct generator_options *options) {
    if (!options->side.name) return options->is_playable ? PATIENCE : 1;
    return smaller(SHARE_WHOLE / side_share(&options->side), MOST_TRIES / PATIENCE) * PATIENCE;
}

/* With one size, every try gives the same position. */
static uint64_t patience_for_length(const struct generator_options *options) {
    bool has_one_size = !options->draw && options->shape.sizes.low == options->shape.sizes.high;
    return has_one_size ? 1 : tries_for_length(options);
}

static bool may_try_length(const struct generator_options *options, uint64_t lengths_tried) {
    uint64_t tries = lengths_tried * tries_for_length(options);
    return tries < MOST_TRIES &&
           (lengths_tried < LENGTHS_TRIED ||
            (options->is_playable && tries * (options->shape.lengths.high + 1) < PLAYABLE_HEAPS));
}

static uint64_t draw_length(const struct generator *generator, bool is_win, struct random *random) {
    for (;;) {
        uint64_t length = random_in(random, generator->options.shape.lengths);
        if (!generator->options.is_balanced || verdict_fits_length(&generator->verdicts, is_win, length))
            return length;
    }
}

/* Appends one try. A caller with rules of its own chooses the length itself. */
static bool draw_try(const struct generator *generator, bool is_win, size_t length, struct random *random,
                     struct buffer *buffer, struct error *error) {
    const struct generator_options *options = &generator->options;
    if (!game_may_go_on(generator->game, error) || !buffer_reserve(buffer, length * sizeof(uint64_t), error))
        return false;
    if (options->draw)
        return options->draw(options->draw_context, random, options->is_balanced ? &is_win : NULL, buffer,
                             error);
    uint64_t *heaps = (uint64_t *)(void *)buffer_end(buffer);
    buffer->size += length * sizeof *heaps;
    if (options->is_balanced)
        draw_with_verdict(&generator->verdicts, is_win, random, heaps, length);
    else if (generator->game->type->needs_distinct_heaps)
        draw_distinct(heaps, length, options->shape.sizes, random_next(random));
    else
        draw_heaps(&options->shape, random, heaps, length);
    return true;
}

static bool fail_to_find(const struct generator_options *options, bool is_win, struct error *error) {
    const char *kind = is_win ? "win" : "loss";
    fail(error, ERROR_USAGE, "no %s%s within these limits was found", options->is_playable ? "playable " : "",
         options->is_balanced ? kind : "position");
    if (!options->side.name) return error_append(error, "; widen the limits");
    return error_append(error, " on the %s side of the split; widen the limits or change " OPTION("%s"),
                        options->side.name, share_option(&options->side));
}

/* Appends the position of that index. */
static bool draw_position(const struct generator *generator, uint64_t index, bool is_win,
                          struct buffer *buffer, struct error *error) {
    const struct generator_options *options = &generator->options;
    struct random random = random_stream(generator->position_key, index);
    size_t start = buffer->size;
    for (uint64_t lengths_tried = 0; may_try_length(options, lengths_tried); lengths_tried++) {
        size_t length = options->draw ? 0 : draw_length(generator, is_win, &random);
        for (uint64_t tries = patience_for_length(options); tries > 0; tries--) {
            if (!draw_try(generator, is_win, length, &random, buffer, error)) return false;
            struct batch one =
                batch_of_one((struct span){buffer->bytes + start, (buffer->size - start) / 8, 8});
            uint8_t is_wanted = true;
            if (has_filter(options)) mark_wanted(generator, &one, &is_wanted);
            if (is_wanted) return true;
            buffer->size = start;
        }
    }
    return fail_to_find(options, is_win, error);
}

/* The positions of a group that are to get a try. Their heaps lie side by side. */
struct tries {
    const struct kernel *kernel;
    size_t count;
    uint64_t counters[GROUP]; /* of each position's random numbers */
    uint32_t starts[GROUP + 1];
    uint8_t wins[GROUP];
    uint16_t places[GROUP]; /* in the group */
    uint8_t is_good[GROUP];
};

static size_t length_of(const struct tries *tries, size_t index) {
    return tries->starts[index + 1] - tries->starts[index];
}

/* The kernel gives each position's first draw of a length. That stands unless it does not allow the verdict,
 * as one Nim heap allows no loss. */
static void draw_lengths(const struct generator *generator, struct position_range range,
                         struct tries *restrict tries) {
    const struct range allowed = generator->options.shape.lengths;
    uint64_t lengths[GROUP], key = generator->position_key, spread = allowed.high - allowed.low;
    bool is_drawn =
        spread < UINT32_MAX && tries->kernel->draw_lengths(key, range.first, tries->count, allowed.low,
                                                           (uint32_t)spread + 1, lengths, tries->counters);
    const struct verdicts *verdicts = &generator->verdicts;
    const uint64_t fitting_from = verdicts->fitting_from;
    uint32_t end = tries->starts[0] = 0;
    for (size_t index = 0, count = tries->count; index < count; index++) {
        if (UNLIKELY(!is_drawn || lengths[index] < fitting_from) &&
            !(is_drawn && verdict_fits_length(verdicts, tries->wins[index], lengths[index]))) {
            struct random random = random_stream(key, range.first + index);
            lengths[index] = draw_length(generator, tries->wins[index], &random);
            tries->counters[index] = random.counter;
        }
        tries->starts[index + 1] = end += (uint32_t)lengths[index];
    }
    if (range.whole_length) {
        tries->starts[1] = (uint32_t)range.heap_count;
        tries->counters[0] += range.heaps_before * GOLDEN_STEP;
    }
}

static void draw_blindly(const struct generator *generator, const struct tries *tries, uint64_t *heaps) {
    const struct shape *shape = &generator->options.shape;
    uint64_t spread = shape->sizes.high - shape->sizes.low;
    if (spread < UINT32_MAX && !shape->board &&
        tries->kernel->draw(tries->counters, tries->starts, tries->count, shape->sizes.low,
                            (uint32_t)spread + 1, heaps))
        return;
    for (size_t index = 0; index < tries->count; index++)
        draw_heaps(shape, &(struct random){tries->counters[index]}, heaps + tries->starts[index],
                   length_of(tries, index));
}

/* Does what draw_with_verdict() does for each loss. Some games can tell how from the sums alone. A counter
 * moves past the numbers that this takes, but for one a heap, which keep_failures() adds for every try. */
static void make_losses(const struct verdicts *verdicts, struct tries *restrict tries, const uint64_t *sums,
                        uint64_t *restrict heaps) {
    uint8_t is_loss[GROUP];
    uint32_t losses[GROUP];
    for (size_t index = 0; index < tries->count; index++)
        is_loss[index] = !tries->wins[index] & (tries->starts[index + 1] > tries->starts[index]);
    const uint32_t *loss = losses,
                   *end = losses + tries->kernel->list_marks(is_loss, tries->count, 0, losses);
    const size_t solved_heap = verdicts->solved_heap;
    const struct range sizes = heap_sizes(&verdicts->shape, solved_heap);
    for (; verdicts->game->type->drawing.cancels_sums && loss < end; loss++) {
        uint64_t *heap = heaps + tries->starts[*loss] + (length_of(tries, *loss) > 1) * solved_heap;
        tries->is_good[*loss] = (*heap ^= sums[*loss]) - sizes.low <= sizes.high - sizes.low;
        tries->counters[*loss] += GOLDEN_STEP;
    }
    for (; loss < end; loss++) {
        uint64_t *position = heaps + tries->starts[*loss];
        size_t length = length_of(tries, *loss);
        struct random random = {tries->counters[*loss]};
        if (verdicts->by_classes) {
            draw_with_verdict(verdicts, false, &random, position, length);
            tries->is_good[*loss] = true;
        } else {
            random_skip(&random, length);
            tries->is_good[*loss] = try_making_loss(verdicts, &random, position, length);
        }
        tries->counters[*loss] = random.counter - length * GOLDEN_STEP;
    }
}

/* Makes the tries past the end of the buffer. */
static bool make_tries(const struct generator *generator, struct tries *tries, struct buffer *buffer,
                       struct error *error) {
    const struct verdicts *verdicts = &generator->verdicts;
    if (!buffer_reserve(buffer, ((size_t)tries->starts[tries->count] + DRAW_SPILL) * sizeof(uint64_t),
                        error) ||
        !game_may_go_on(generator->game, error))
        return false;
    uint64_t *heaps = (uint64_t *)(void *)buffer_end(buffer);
    struct batch batch = batch_of_group(heaps, tries->starts, tries->count, &generator->options.shape);
    draw_blindly(generator, tries, heaps);
    memset(tries->is_good, 1, batch.count);
    if (generator->options.is_balanced) {
        struct outcomes outcomes;
        if (!verdicts->game->type->evaluate(verdicts->game, &batch, &outcomes, error)) return false;
        for (size_t index = 0; index < batch.count; index++)
            tries->is_good[index] = outcomes.wins[index] == tries->wins[index];
        if (verdicts->can_solve || verdicts->by_classes) make_losses(verdicts, tries, outcomes.sums, heaps);
    }
    if (has_filter(&generator->options)) {
        uint8_t marks[GROUP];
        mark_wanted(generator, &batch, marks);
        for (size_t index = 0; index < batch.count; index++) tries->is_good[index] &= marks[index];
    }
    return true;
}

/* Keeps the positions whose try failed, and steps their counters past the numbers that their heaps took. */
static void keep_failures(struct tries *tries) {
    uint32_t failures[GROUP], end = 0;
    uint8_t has_failed[GROUP];
    for (size_t index = 0; index < tries->count; index++) has_failed[index] = tries->is_good[index] ^ 1;
    size_t count = tries->count = tries->kernel->list_marks(has_failed, tries->count, 0, failures);
    for (size_t index = 0; index < count; index++) {
        size_t from = failures[index], length = length_of(tries, from);
        tries->counters[index] = tries->counters[from] + length * GOLDEN_STEP;
        tries->wins[index] = tries->wins[from];
        tries->places[index] = tries->places[from];
        tries->starts[index] = end;
        end += (uint32_t)length;
    }
    tries->starts[count] = end;
}

/* Leaves in `tries` the positions that failed in every round. */
static bool draw_group(const struct generator *generator, struct position_range range, struct tries *tries,
                       struct buffer *heaps, uint32_t *starts, struct error *error) {
    const struct generator_options *options = &generator->options;
    draw_lengths(generator, range, tries);
    memcpy(starts, tries->starts, (tries->count + 1) * sizeof *starts);
    if (!make_tries(generator, tries, heaps, error)) return false;
    heaps->size = starts[tries->count] * sizeof(uint64_t);
    if (!options->is_balanced && !has_filter(options)) tries->count = 0;

    /* There are fewer rounds than the tries after which draw_position() would take another course. */
    size_t rounds = generator->verdicts.by_classes ? TRIES_BEFORE_CLASSES : MOST_ROUNDS;
    if (has_filter(options)) rounds = smaller(rounds, patience_for_length(options));
    for (keep_failures(tries); tries->count && --rounds; keep_failures(tries)) {
        if (!make_tries(generator, tries, heaps, error)) return false;
        uint32_t successes[GROUP];
        size_t count = tries->kernel->list_marks(tries->is_good, tries->count, 0, successes);
        for (const uint32_t *success = successes; success < successes + count; success++)
            memcpy(ITEMS(uint64_t, *heaps) + starts[tries->places[*success]],
                   buffer_end(heaps) + tries->starts[*success] * sizeof(uint64_t),
                   length_of(tries, *success) * sizeof(uint64_t));
    }
    return true;
}

bool draw_positions(const struct generator *generator, struct position_range range, struct buffer *heaps,
                    uint32_t *starts, struct error *error) {
    struct tries tries;
    tries.kernel = generator->game->setup.kernel;
    tries.count = range.whole_length ? 1 : range.count;
    choose_wins(generator, range.first, tries.count, tries.wins);
    for (unsigned place = 0; place < GROUP; place++) tries.places[place] = (uint16_t)place;
    if (generator->game->type->drawing.rule || generator->options.draw)
        memset(starts, 0, (range.count + 1) * sizeof *starts);
    else if (!draw_group(generator, range, &tries, heaps, starts, error))
        return false;
    if (tries.count == 0) return true;

    /* The positions that are left are drawn afresh, one by one. Their lengths may change, so the group is put
     * together anew past the end of the buffer, and then moved down. */
    size_t old_size = heaps->size;
    for (size_t place = 0, start = 0, next = 0; place < range.count; place++) {
        size_t size = starts[place + 1] * sizeof(uint64_t) - start;
        if (next < tries.count && tries.places[next] == place) {
            if (!draw_position(generator, range.first + place, tries.wins[next++], heaps, error))
                return false;
        } else if (!buffer_reserve(heaps, size, error) ||
                   !buffer_append(heaps, heaps->bytes + start, size, error)) {
            return false;
        }
        start += size;
        starts[place + 1] = (uint32_t)((heaps->size - old_size) / sizeof(uint64_t));
    }
    heaps->size -= old_size;
    memmove(heaps->bytes, heaps->bytes + old_size, heaps->size);
    return true;
}
