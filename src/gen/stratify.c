/* Goes through a whole listing before any of it is written: to share out its losses and its wins among the
 * sides of a split, or to see whether a side lacks either. */
#include "game/answers.h"
#include "gen/generator.h"

/* Positions that differ only in order and zeros are of one kind. A kind is their hash, with their verdicts in
 * the two lowest bits. It can have both verdicts if order matters to the game. */
enum { HAS_LOSS = 1, HAS_WIN = 2, HAS_BOTH = 3 };

/* Lists the positions of every side. */
static struct position_stream stream_listing(const struct generator *generator) {
    struct position_stream stream = {.generator = *generator};
    stream.generator.options.lists_all = true;
    stream.generator.options.side.name = NULL;
    return stream;
}

/* Takes up to GROUP more positions, and judges them. */
static bool judge_next(struct position_stream *stream, struct outcomes *outcomes, struct error *error) {
    const struct game *game = stream->generator.game;
    return next_positions(stream, smaller(GROUP, stream->generator.count - stream->next), error) &&
           (stream->batch.count == 0 || game->type->evaluate(game, &stream->batch, outcomes, error));
}

bool find_missing_verdict(const struct generator *generator, uint64_t most, bool *is_win) {
    struct position_stream stream = stream_listing(generator);
    struct outcomes outcomes;
    struct error unused;
    unsigned anywhere = 0, on_side = 0;
    bool is_known =
        listing_count(&generator->options.shape, &stream.generator.count) && stream.generator.count <= most;
    while (is_known && stream.next < stream.generator.count && on_side != HAS_BOTH &&
           (is_known = judge_next(&stream, &outcomes, &unused))) {
        uint8_t is_kept[GROUP];
        if (stream.batch.count) mark_wanted(generator, &stream.batch, is_kept);
        for (size_t index = 0; index < stream.batch.count; index++) {
            anywhere |= 1U << outcomes.wins[index];
            on_side |= (unsigned)is_kept[index] << outcomes.wins[index];
        }
    }
    position_stream_close(&stream);
    *is_win = !(anywhere & ~on_side & HAS_LOSS);
    return is_known && anywhere != on_side;
}

/* Leaves the kinds at the start of the table's slots, rising and each once. */
static bool collect_kinds(const struct generator *generator, struct key_table *kinds, size_t *count,
                          struct error *error) {
    struct position_stream stream = stream_listing(generator);
    struct outcomes outcomes;
    bool is_good = true;
    while (is_good && stream.next < generator->count && (is_good = judge_next(&stream, &outcomes, error))) {
        if (stream.batch.count == 0) continue;
        if (2 * *count >= kinds->size)
            is_good = key_table_grow(kinds, 2 * larger(kinds->size, GROUP)) || fail_memory(error);
        uint64_t hashes[GROUP];
        hash_for_split(generator->game->setup.kernel, &generator->options.side, &stream.batch, hashes);
        for (size_t index = 0; is_good && index < stream.batch.count; index++)
            *count +=
                key_table_add(kinds, (hashes[index] & ~(uint64_t)HAS_BOTH) | 1U << outcomes.wins[index]);
    }
    position_stream_close(&stream);
    if (!is_good || *count == 0) return is_good;
    for (size_t slot = 0, packed = 0; packed < *count; slot++)
        packed += (kinds->slots[packed] = kinds->slots[slot]) != 0;
    qsort(kinds->slots, *count, sizeof *kinds->slots, compare_numbers);
    size_t merged = 0;
    for (size_t slot = 0; slot < *count; slot++) {
        uint64_t kind = kinds->slots[slot];
        if (merged && (kinds->slots[merged - 1] ^ kind) <= HAS_BOTH) kind |= kinds->slots[--merged];
        kinds->slots[merged++] = kind;
    }
    *count = merged;
    return true;
}

/* How many of so many kinds test and val get: the nearest whole number, but one at least for each side that
 * has a share, train included, if there are enough. */
static void share_out(const struct side *side, uint64_t count, uint64_t quotas[SIDE_COUNT]) {
    uint64_t sides = 0, least[SIDE_COUNT];
    for (size_t id = 0; id < SIDE_COUNT; id++) sides += side->shares[id] > 0;
    for (size_t id = 0; id < SIDE_COUNT; id++) {
        least[id] = side->shares[id] && count >= sides;
        quotas[id] = larger(share_of(count, side->shares[id]), least[id]);
    }
    while (quotas[SIDE_TEST] + quotas[SIDE_VAL] + least[SIDE_TRAIN] > count)
        quotas[quotas[SIDE_VAL] >= quotas[SIDE_TEST] ? SIDE_VAL : SIDE_TEST]--;
}

/* The kinds with a loss are dealt first, as they are fewer. A kind with both verdicts counts as both. */
static void deal_kinds(const struct side *side, const uint64_t *kinds, size_t count,
                       const struct key_table *own) {
    uint64_t totals[2] = {0, 0}, quotas[2][SIDE_COUNT];
    for (size_t index = 0; index < count; index++)
        for (size_t is_win = 0; is_win < 2; is_win++) totals[is_win] += kinds[index] >> is_win & 1;
    for (size_t is_win = 0; is_win < 2; is_win++) share_out(side, totals[is_win], quotas[is_win]);
    for (size_t is_win = 0; is_win < 2; is_win++)
        for (size_t index = 0; index < count; index++) {
            if ((kinds[index] & HAS_LOSS) == is_win) continue;
            enum side_id id = SIDE_TEST;
            while (id < SIDE_TRAIN && quotas[is_win][id] == 0) id++;
            quotas[false][id] -= !is_win;
            quotas[true][id] -= kinds[index] & HAS_WIN && quotas[true][id];
            if (id == side->id) key_table_add(own, kinds[index] | HAS_BOTH);
        }
}

bool stratify(struct generator *generator, struct error *error) {
    if (generator->count > MOST_STRATIFIED)
        return fail(error, ERROR_USAGE,
                    OPTION("stratify") " takes at most %d positions, and these limits hold %" PRIu64
                                       "; among so many, the usual split is close to even",
                    MOST_STRATIFIED, generator->count);
    struct key_table kinds = {0};
    size_t count = 0;
    bool is_good = collect_kinds(generator, &kinds, &count, error) &&
                   (key_table_open(&generator->own_kinds, 2 * count + 1) || fail_memory(error));
    if (is_good) deal_kinds(&generator->options.side, kinds.slots, count, &generator->own_kinds);
    key_table_close(&kinds);
    return is_good || blame_limits(error);
}

void mark_wanted(const struct generator *generator, const struct batch *batch, uint8_t *marks) {
    const struct generator_options *options = &generator->options;
    const struct kernel *kernel = generator->game->setup.kernel;
    if (options->side.name && options->is_stratified) {
        uint64_t hashes[GROUP];
        hash_for_split(kernel, &options->side, batch, hashes);
        for (size_t index = 0; index < batch->count; index++)
            marks[index] = *find_slot(&generator->own_kinds, hashes[index] | HAS_BOTH) != 0;
    } else {
        mark_side(kernel, &options->side, batch, marks);
    }
    if (!options->is_playable) return;
    uint8_t is_over[GROUP];
    game_mark_over(generator->game, batch, NULL, is_over);
    for (size_t index = 0; index < batch->count; index++) marks[index] &= !is_over[index];
}
