#include "gen/generator.h"

/* Whether heaps are drawn with no regard to each other, so that a position can be made in fragments. */
static bool is_plain(const struct generator_options *options) {
    return !options->lists_all && !options->is_balanced && !has_filter(options) && !options->is_unique &&
           !options->shape.board && !options->needs_whole_positions && !options->draw;
}

static bool check_verdict(const struct generator *generator, bool is_win, uint64_t wanted,
                          struct error *error) {
    if (wanted && !is_win && generator->verdicts.may_hide_losses)
        return fail(error, ERROR_USAGE,
                    "the search for a loss in %s passed its limit of %d steps, so " OPTION(
                        "losing") " cannot be met, "
                                  "though these limits may hold one; an even number of heaps always does",
                    generator->verdicts.game->type->name, MOST_SEARCH_STEPS);
    return wanted == 0 || verdict_is_possible(&generator->verdicts, is_win) ||
           fail(error, ERROR_USAGE,
                "no position within these limits is a %s in %s, so " OPTION(
                    "losing") " cannot be met; widen " OPTION("heaps") " or " OPTION("size"),
                is_win ? "win" : "loss", generator->verdicts.game->type->name);
}

/* A position of distinct heaps can be no longer than the sizes have room for. */
static bool fit_distinct_heaps(struct generator_options *options, const char *game, struct error *error) {
    struct shape *shape = &options->shape;
    if (options->lists_all || shape->board)
        return fail(error, ERROR_USAGE,
                    "the heaps of %s must differ, so it cannot take " OPTION("all") " or " OPTION("board"),
                    game);
    options->needs_whole_positions = true;
    shape->sizes.low = larger(shape->sizes.low, 1);
    shape->lengths.high = smaller(shape->lengths.high, shape->sizes.high - shape->sizes.low + 1);
    return (shape->sizes.high && shape->lengths.low <= shape->lengths.high) ||
           fail(error, ERROR_USAGE,
                "the heaps of %s must differ, and start at 1, so " OPTION(
                    "size") " is too narrow for " OPTION("heaps"),
                game);
}

/* A game can say whether a position is over only if it accepts the heaps, so the largest is tried. */
static bool check_playable(const struct generator *generator, struct error *error) {
    const struct game *game = generator->game;
    uint64_t value;
    if (!game_has_field(game, FIELD_OVER))
        return fail(error, ERROR_USAGE, "%s does not know its moves, so it cannot take " OPTION("playable"),
                    game->type->name);
    return !game->type->heap_rule ||
           game_heap_value(game, generator->options.shape.sizes.high, &value, error) || blame_limits(error);
}

/* Under one key, two sides would draw many positions that differ in a single heap. So val and test have keys
 * of their own, which no seed that a person would choose gives to train. */
static struct random keys_for(const struct generator_options *options) {
    const struct side *side = &options->side;
    if (!side->name || side->id == SIDE_TRAIN) return random_stream(options->seed, 0);
    return random_stream(mix(options->seed + GOLDEN_STEP) ^ mix(side->id + 1), 0);
}

bool generator_open(struct generator *generator, const struct generator_options *options,
                    const struct game *game, struct error *error) {
    struct random keys = keys_for(options);
    *generator = (struct generator){.game = game, .options = *options, .count = options->count};
    generator->position_key = random_next(&keys);

    struct shape *shape = &generator->options.shape;
    uint64_t fixed = options->draw ? 0 : game->type->fixed_length;
    if (fixed && !range_holds(shape->lengths, fixed))
        return fail(error, ERROR_USAGE, "%s needs exactly %" PRIu64 " heaps", game->type->name, fixed);
    if (fixed) shape->lengths = (struct range){fixed, fixed};
    if (!options->draw && game->type->needs_distinct_heaps &&
        !fit_distinct_heaps(&generator->options, game->type->name, error))
        return false;
    options = &generator->options;
    if (shape->lengths.high > (is_plain(options) ? INT64_MAX : MOST_HELD_HEAPS))
        return fail(error, ERROR_USAGE, "with these options a position may have at most %" PRIu64 " heaps",
                    (uint64_t)(is_plain(options) ? INT64_MAX : MOST_HELD_HEAPS));
    if (options->is_playable && !check_playable(generator, error)) return false;
    if (options->lists_all && !listing_count(shape, &generator->count))
        return fail(error, ERROR_USAGE,
                    OPTION("all") " would list more than 2^63 positions; narrow " OPTION(
                        "heaps") " or " OPTION("size"));
    if (options->lists_all) return !options->is_stratified || stratify(generator, error);
    if (options->side.name && side_share(&options->side) == 0 && options->count)
        return fail(error, ERROR_USAGE, "this " OPTION("%s") " leaves that side of the split empty",
                    share_option(&options->side));
    if (!options->is_balanced) return true;

    generator->losses = share_of(options->count, options->losing_share);
    if (!shuffle_open(&generator->shuffle, options->count, random_next(&keys), error)) return false;
    if (options->draw) return true;
    return verdicts_open(&generator->verdicts, game, shape, error) &&
           check_verdict(generator, false, generator->losses, error) &&
           check_verdict(generator, true, options->count - generator->losses, error);
}

void generator_close(struct generator *generator) {
    key_table_close(&generator->own_kinds);
    free(generator->shuffle.steps);
    verdicts_close(&generator->verdicts);
}

struct position_range generator_plan(const struct generator *generator, struct position_range last,
                                     uint64_t end, size_t task_size) {
    const struct shape *shape = &generator->options.shape;
    uint64_t room = larger(1, task_size / (2 + bit_length(shape->sizes.high) * 3 / 10));
    struct position_range next = range_after(last);
    if (next.first == end) return next;
    /* Tasks may grow, so a position that has begun in fragments may now fit in one. */
    if (next.heaps_before || (shape->lengths.high > room && is_plain(&generator->options))) {
        struct random random = random_stream(generator->position_key, next.first);
        uint64_t length = random_in(&random, shape->lengths);
        if (next.heaps_before || length > room) {
            range_take_fragment(&next, length, room);
            return next;
        }
    }
    uint64_t usual_length = generator->options.lists_all ? shape->lengths.high
                                                         : (shape->lengths.low + shape->lengths.high + 1) / 2;
    next.count =
        shape->lengths.high > room ? 1 : smaller(end - next.first, larger(1, room / (usual_length + 1)));
    return next;
}

/* Drops the listed positions that are not wanted, and returns how many are left. */
static size_t sift_listed(const struct generator *generator, struct buffer *buffer, uint32_t *starts,
                          size_t count) {
    struct batch batch = batch_of_group(buffer->bytes, starts, count, &generator->options.shape);
    uint8_t marks[GROUP];
    mark_wanted(generator, &batch, marks);
    uint64_t *heaps = ITEMS(uint64_t, *buffer);
    size_t kept = 0;
    for (uint32_t index = 0, start = 0, end; index < count; index++, start = end) {
        end = starts[index + 1];
        if (!marks[index]) continue;
        memmove(heaps + starts[kept], heaps + start, (end - start) * sizeof *heaps);
        starts[kept + 1] = starts[kept] + end - start;
        kept++;
    }
    buffer->size = starts[kept] * sizeof *heaps;
    return kept;
}

bool generator_make(const struct generator *generator, struct position_range range, struct buffer *heaps,
                    struct buffer *starts_buffer, struct buffer *scratch, struct part *part,
                    struct error *error) {
    const struct shape *shape = &generator->options.shape;
    heaps->size = 0;
    if (!buffer_resize(starts_buffer, (range.count + 1) * sizeof(uint32_t), error)) return false;
    uint32_t *starts = ITEMS(uint32_t, *starts_buffer);
    unsigned width = width_for(shape->sizes.high);
    size_t count = starts[0] = 0;
    for (uint64_t done = 0; done < larger(range.count, 1); done += GROUP) {
        struct position_range some = range;
        some.first += done;
        some.count = smaller(GROUP, range.count - done);
        uint32_t own_starts[GROUP + 1];
        size_t made = some.count;
        scratch->size = own_starts[0] = 0;
        if (!(generator->options.lists_all ? list_positions : draw_positions)(generator, some, scratch,
                                                                              own_starts, error))
            return false;
        if (generator_skips_indexes(generator) && made)
            made = sift_listed(generator, scratch, own_starts, made);
        struct span wide = span_of(ITEMS(uint64_t, *scratch), ITEM_COUNT(uint64_t, *scratch));
        if (!buffer_reserve(heaps, wide.length * width, error)) return false;
        copy_heaps(buffer_end(heaps), width, wide);
        heaps->size += wide.length * width;
        uint32_t *restrict next = starts + count + 1, base = starts[count];
        for (size_t index = 0; index < made; index++) next[index] = base + own_starts[index + 1];
        count += made;
    }
    struct batch batch = batch_of_group(heaps->bytes, starts, count, shape);
    batch.width = width;
    *part = range.whole_length ? fragment_part((struct span){heaps->bytes, range.heap_count, width},
                                               range.heaps_before, range.whole_length, 0)
                               : whole_part(batch, 0);
    return true;
}

bool next_positions(struct position_stream *stream, uint64_t most, struct error *error) {
    enum { MOST_HEAPS = 1 << 15 };
    const struct generator *generator = &stream->generator;
    uint64_t room = MOST_HEAPS / (generator->options.shape.lengths.high + 1);
    struct position_range range = {stream->next, .count = larger(1, smaller(most, room))};
    struct part part;
    if (!game_may_go_on(generator->game, error) ||
        !generator_make(generator, range, &stream->heaps, &stream->starts, &stream->scratch, &part, error))
        return false;
    stream->next += range.count;
    stream->batch = part.batch;
    return true;
}

void position_stream_close(struct position_stream *stream) {
    FREE_BUFFERS(&stream->heaps, &stream->starts, &stream->scratch);
}
