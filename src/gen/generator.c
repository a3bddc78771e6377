#include "gen/generator.h"

#include "base/limits.h"
#include "gen/listing.h"

enum { GROUP = 256 }; /* positions whose heaps tend to fit the first-level cache */

/* Whether heaps are drawn with no regard to each other, so that a position can be made in pieces. */
static bool is_plain(const struct generator_options *options) {
    return !options->lists_all && !options->is_balanced && options->side == SIDE_BOTH &&
           !options->shape.board && !options->needs_whole_positions;
}

static uint64_t side_share(const struct generator_options *options) {
    return options->side == SIDE_TEST ? options->test_share : SHARE_WHOLE - options->test_share;
}

static bool check_verdict(const struct generator *generator, bool is_win, uint64_t wanted,
                          struct error *error) {
    return wanted == 0 || verdict_is_possible(&generator->verdicts, is_win) ||
           fail(error, ERROR_USAGE,
                "no position within these limits is a %s in %s, so --losing cannot be met; widen --heaps or "
                "--size",
                is_win ? "win" : "loss", generator->verdicts.game->type->name);
}

bool generator_open(struct generator *generator, const struct generator_options *options,
                    const struct game *game, struct error *error) {
    struct random keys = random_stream(options->seed, 0);
    *generator = (struct generator){.options = *options, .count = options->count};
    generator->position_key = random_next(&keys);
    generator->shuffle_key = random_next(&keys);

    struct shape *shape = &generator->options.shape;
    uint64_t fixed = game->type->fixed_length;
    if (fixed && !range_holds(shape->lengths, fixed))
        return fail(error, ERROR_USAGE, "%s needs exactly %" PRIu64 " heaps", game->type->name, fixed);
    if (fixed) shape->lengths = (struct range){fixed, fixed};
    if (shape->lengths.high > (is_plain(options) ? INT64_MAX : MOST_HELD_HEAPS))
        return fail(error, ERROR_USAGE, "with these options a position may have at most %" PRIu64 " heaps",
                    (uint64_t)(is_plain(options) ? INT64_MAX : MOST_HELD_HEAPS));
    if (options->lists_all)
        return listing_count(shape, &generator->count) ||
               fail(error, ERROR_USAGE,
                    "--all would list more than 2^63 positions; narrow --heaps or --size");
    if (options->side != SIDE_BOTH && side_share(options) == 0 && options->count)
        return fail(error, ERROR_USAGE, "this --test-share leaves that side of the split empty");
    if (!options->is_balanced) return true;

    generator->losses =
        (uint64_t)(((uint128)options->count * options->losing_share + SHARE_WHOLE / 2) / SHARE_WHOLE);
    return verdicts_open(&generator->verdicts, game, shape, error) &&
           check_verdict(generator, false, generator->losses, error) &&
           check_verdict(generator, true, options->count - generator->losses, error);
}

void generator_close(struct generator *generator) {
    verdicts_close(&generator->verdicts);
}

struct stretch generator_plan(const struct generator *generator, struct stretch last, uint64_t end,
                              size_t task_size) {
    const struct shape *shape = &generator->options.shape;
    uint64_t room = larger(1, task_size / (2 + bit_length(shape->sizes.high) * 3 / 10));
    struct stretch next = stretch_after(last);
    if (next.first == end) return next;
    if (shape->lengths.high > room && is_plain(&generator->options)) {
        struct random random = random_stream(generator->position_key, next.first);
        uint64_t length = random_in(&random, shape->lengths);
        if (length > room) {
            stretch_take_piece(&next, length, room);
            return next;
        }
    }
    uint64_t usual_length = generator->options.lists_all ? shape->lengths.high
                                                         : (shape->lengths.low + shape->lengths.high + 1) / 2;
    next.count =
        shape->lengths.high > room ? 1 : smaller(end - next.first, larger(1, room / (usual_length + 1)));
    return next;
}

/* A sum, so that neither the order of the heaps nor empty ones matter. */
static bool is_on_side(const struct generator_options *options, const uint64_t *heaps, size_t length) {
    if (options->side == SIDE_BOTH) return true;
    uint64_t hash = GOLDEN_STEP;
    for (size_t index = 0; index < length; index++) hash += mix(mix(heaps[index]));
    bool is_test = (uint128)mix(hash) * SHARE_WHOLE >> 64 < options->test_share;
    return is_test == (options->side == SIDE_TEST);
}

static bool must_win(const struct generator *generator, uint64_t index) {
    return permute(index, generator->count, generator->shuffle_key) >= generator->losses;
}

/* Appends one position as uint64_t. A length is kept for as long as its side is likely to turn up. */
static bool draw_position(const struct generator *generator, uint64_t index, struct buffer *buffer,
                          struct error *error) {
    enum { PATIENCE = 32, MOST_TRIES = 1 << 24, LENGTHS_TRIED = 512 };
    const struct generator_options *options = &generator->options;
    struct random random = random_stream(generator->position_key, index);
    bool is_win =
        options->is_balanced && must_win(generator, index);
uint64_t patience = options->side == SIDE_BOTH
                            ? 1
                            : smaller(SHARE_WHOLE / side_share(options), MOST_TRIES / PATIENCE) * PATIENCE;
    for (size_t round = 0; round < LENGTHS_TRIED && round * patience < MOST_TRIES; round++) {
        size_t length = options->is_balanced ? draw_length_for(&generator->verdicts, is_win, &random)
                                             : random_in(&random, options->shape.lengths);
        if (!buffer_reserve(buffer, length * sizeof(uint64_t), error)) return false;
        uint64_t *heaps = (uint64_t *)(void *)buffer_end(buffer);
        for (uint64_t tries = options->shape.sizes.low == options->shape.sizes.high ? 1 : patience; tries > 0;
             tries--) {
            if (options->is_balanced)
                draw_with_verdict(&generator->verdicts, is_win, &random, heaps, length);
            else
                draw_heaps(&options->shape, &random, heaps, length);
            if (!is_on_side(options, heaps, length)) continue;
            buffer->size += length * sizeof(uint64_t);
            return true;
        }
    }
    return fail(error, ERROR_USAGE,
                "no %s within these limits was found on the %s side of the split; widen the limits or change "
                "--test-share",
                !options->is_balanced ? "position"
                : is_win              ? "win"
                                      : "loss",
                options->side == SIDE_TEST ? "test" : "train");
}

/* Gives what draw_position() would, step by step for many at once. Nearly all positions are wins, so those that
 * must be are drawn blind, judged as a batch, and drawn again with care only if they lost. */
static bool draw_balanced_group(const struct generator *generator, uint64_t first, size_t count, struct buffer *buffer,
                                uint32_t *starts, struct error *error) {
    const struct verdicts *verdicts = &generator->verdicts;
    struct random randoms[GROUP];
    bool wins[GROUP];
    uint32_t by_verdict[GROUP]; /* losses from the front, wins from the back */
    size_t losses = 0;
    for (size_t index = 0; index < count; index++) wins[index] = must_win(generator, first + index);
    for (size_t index = 0; index < count; index++) {
        randoms[index] = random_stream(generator->position_key, first + index);
        starts[index + 1] = starts[index] + (uint32_t)draw_length_for(verdicts, wins[index], &randoms[index]);
        by_verdict[losses] = by_verdict[count - 1 - (index - losses)] = (uint32_t)index;
        losses += !wins[index];
    }
    if (!buffer_resize(buffer, starts[count] * sizeof(uint64_t), error)) return false;
    uint64_t *heaps = ITEMS(uint64_t, *buffer);
    for (size_t place = 0; place < count; place++) {
        size_t index = by_verdict[place], length = starts[index + 1] - starts[index];
        struct random random = randoms[index];
        if (place < losses)
            draw_with_verdict(verdicts, false, &random, heaps + starts[index], length);
        else
            draw_heaps(&verdicts->shape, &random, heaps + starts[index], length);
    }
    struct batch batch = {.heaps = buffer->bytes, .width = sizeof(uint64_t), .count = count, .starts = starts};
    struct outcomes outcomes;
    if (!verdicts->game->type->evaluate(verdicts->game, &batch, &outcomes, error)) return false;
    for (size_t index = 0; outcomes.win_count != count - losses && index < count; index++)
        if (wins[index] > outcomes.wins[index])
            draw_with_verdict(verdicts, true, &randoms[index], heaps + starts[index], starts[index + 1] - starts[index]);
    return true;
}

static bool draw_positions(const struct generator *generator, struct stretch stretch, struct buffer *heaps,
                           uint32_t *starts, struct error *error) {
    bool has_groups = generator->options.is_balanced && generator->options.side == SIDE_BOTH;
    for (size_t done = 0, count; done < stretch.count; done += count) {
        count = has_groups ? smaller(GROUP, stretch.count - done) : 1;
        if (!(has_groups ? draw_balanced_group(generator, stretch.first + done, count, heaps, starts + done, error)
                         : draw_position(generator, stretch.first + done, heaps, error)))
            return false;
        starts[done + count] = (uint32_t)ITEM_COUNT(uint64_t, *heaps);
    }
    return true;
}

/* The position at hand is kept past the end of the buffer, and is taken in if it is on the right side. */
static bool list_positions(const struct generator *generator, struct stretch stretch, struct buffer *buffer,
                           uint32_t *starts, size_t *count, struct error *error) {
    const struct shape *shape = &generator->options.shape;
    if (!buffer_reserve(buffer, (stretch.count + 1) * shape->lengths.high * sizeof(uint64_t), error))
        return false;
    uint64_t *first = ITEMS(uint64_t, *buffer), *heaps = first;
    size_t length = stretch.count ? listing_seek(shape, stretch.first, heaps) : 0;
    *count = 0;
    for (size_t index = 0; index < stretch.count; index++) {
        if (is_on_side(&generator->options, heaps, length)) {
            heaps = memcpy(heaps + length, heaps, length * sizeof *heaps);
            starts[++*count] = (uint32_t)(heaps - first);
        }
        length = listing_step(shape, heaps, length);
    }
    buffer_commit(buffer, (const uint8_t *)heaps);
    return true;
}

SPECIALISED bool draw_plain_heaps(struct range sizes, struct random random, size_t length, unsigned width,
                                  struct buffer *buffer, struct error *error) {
    if (!buffer_reserve(buffer, length * width, error)) return false;
    uint8_t *heaps = buffer_end(buffer);
    for (size_t index = 0; index < length; index++)
        store_number(heaps, width, index, random_in(&random, sizes));
    buffer->size += length * width;
    return true;
}

/* Gives what draw_positions() would, but at the final width and with nothing to check. */
SPECIALISED bool draw_plain_positions(const struct generator *generator, struct stretch stretch,
                                      unsigned width, struct buffer *heaps, uint32_t *starts,
                                      struct error *error) {
    struct shape shape = generator->options.shape;
    for (size_t index = 0; index < (stretch.whole_length ? 1 : stretch.count); index++) {
        struct random random = random_stream(generator->position_key, stretch.first + index);
        uint64_t length = random_in(&random, shape.lengths);
        random_skip(&random, stretch.heaps_before);
        if (!draw_plain_heaps(shape.sizes, random, stretch.whole_length ? stretch.heap_count : length, width,
                              heaps, error))
            return false;
        starts[index + 1] = (uint32_t)(heaps->size / width);
    }
    return true;
}

bool generator_make(const struct generator *generator, struct stretch stretch, struct buffer *heaps,
                    struct buffer *starts_buffer, struct part *part, struct error *error) {
    const struct generator_options *options = &generator->options;
    if (!buffer_resize(starts_buffer, (stretch.count + 2) * sizeof(uint32_t), error) ||
        !buffer_reserve(heaps, 0, error))
        return false;
    uint32_t *starts = ITEMS(uint32_t, *starts_buffer);
    unsigned width = width_for(options->shape.sizes.high);
    size_t count = stretch.count;
    heaps->size = starts[0] = 0;
    bool is_made;
    if (is_plain(options)) {
        FOR_WIDTH(width, is_made = draw_plain_positions(generator, stretch, WIDTH, heaps, starts, error));
    } else {
        is_made = options->lists_all ? list_positions(generator, stretch, heaps, starts, &count, error)
                                     : draw_positions(generator, stretch, heaps, starts, error);
        copy_heaps(heaps->bytes, width, span_of(ITEMS(uint64_t, *heaps), ITEM_COUNT(uint64_t, *heaps)));
    }
    struct range lengths = options->shape.lengths;
    struct batch batch = {heaps->bytes, width,       0,
                          count,        lengths.low, lengths.low == lengths.high ? NULL : starts};
    *part = stretch.whole_length ? fragment_part((struct span){heaps->bytes, stretch.heap_count, width},
                                                 stretch.heaps_before, stretch.whole_length, 0)
                                 : whole_part(batch, 0);
    return is_made;
}
