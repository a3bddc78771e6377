#include "stats/census.h"

#include "game/answers.h"

/* What one thread needs for one batch. */
struct workspace {
    struct answers answers;
    struct histogram charts[CHART_END];
    struct position_keys ordered, unordered;
    uint64_t scratch[MOST_ADDED_KEYS];
};

static struct mixed mix_heap(uint64_t heap) {
    return (struct mixed){mix(heap), mix(mix(heap))};
}

struct census *census_open(const struct kernel *kernel, bool has_others) {
    struct census *census = calloc(1, sizeof *census);
    if (!census) return NULL;
    census->kernel = kernel;
    census->has_others = census->is_on_others = has_others;
    for (uint64_t heap = 0; heap < TABLED_HEAPS; heap++) census->small_heaps[heap] = mix_heap(heap);
    distinct_open(&census->ordered, MOST_BUCKET_KEYS);
    distinct_open(&census->unordered, MOST_BUCKET_KEYS);
    distinct_open(&census->others, MOST_BUCKET_KEYS);
    pthread_mutex_init(&census->lock, NULL);
    return census;
}

void census_close(struct census *census) {
    distinct_close(&census->ordered);
    distinct_close(&census->unordered);
    distinct_close(&census->others);
    pthread_mutex_destroy(&census->lock);
    free(census);
}

/* The hash is mixed once more, so that a key says nothing of its bucket. Its lowest bit is left clear. */
SPECIALISED void set_key(struct position_keys *keys, size_t index, uint64_t hash, uint64_t second_hash) {
    keys->hashes[index] = larger(mix(hash + GOLDEN_STEP) & ~UINT64_C(1), 2);
    keys->buckets[index] = (uint8_t)((hash + second_hash * GOLDEN_STEP) * GOLDEN_STEP >> 56);
}

static uint64_t chain(uint64_t hash, uint64_t next) {
    return ((hash << 29 | hash >> 35) ^ next) * GOLDEN_STEP;
}

/* The keys depend on the heaps' values alone, not on their width. A sum ignores order, and mix(0) is 0. If
 * `small_heaps` is not null, it has the hashes of every heap in the batch. */
SPECIALISED void hash_at_width(struct batch batch, unsigned width, const struct mixed *small_heaps,
                               struct workspace *work) {
    work->ordered.count = work->unordered.count = batch.count;
    for (size_t index = 0; index < batch.count; index++) {
        struct span position = batch_position(&batch, index);
        uint64_t sums[2] = {0, 0}, chains[2] = {mix(position.length + 1), GOLDEN_STEP};
        for (size_t place = 0; place < position.length; place++) {
            uint64_t heap = load_number(position.heaps, width, place);
            struct mixed mixed = small_heaps ? small_heaps[heap] : mix_heap(heap);
            sums[0] += mixed.twice;
            sums[1] += mixed.once;
            chains[0] = chain(chains[0], mixed.twice);
            chains[1] = chain(chains[1], mixed.once);
        }
        set_key(&work->ordered, index, chains[0], chains[1]);
        set_key(&work->unordered, index, sums[0], sums[1]);
    }
}

SPECIALISED void chart_at_width(struct histogram *chart, struct span values, unsigned width) {
    uint64_t largest = chart->largest, least = ~chart->inverted_least;
    for (size_t index = 0; index < values.length; index++) {
        uint64_t value = load_number(values.heaps, width, index);
        chart->bins[width == 1 ? value : bin_of(value)]++;
        largest = larger(largest, value);
        least = smaller(least, value);
    }
    chart->largest = largest;
    chart->inverted_least = ~least;
}

static void chart_values(struct histogram *chart, struct span values) {
    FOR_WIDTH(values.width, chart_at_width(chart, values, WIDTH));
}

static void merge_charts(struct histogram *total, const struct histogram *other) {
    for (size_t bin = 0; bin <= bin_of(other->largest); bin++) total->bins[bin] += other->bins[bin];
    total->largest = larger(total->largest, other->largest);
    total->inverted_least = larger(total->inverted_least, other->inverted_least);
}

static void chart_heaps(const struct batch *batch, struct workspace *work) {
    size_t lengths = batch->starts ? batch->count : 1;
    for (size_t index = 0; index < lengths; index++) work->scratch[index] = batch_length(batch, index);
    chart_values(&work->charts[CHART_HEAPS], span_of(work->scratch, lengths));
    work->charts[CHART_HEAPS].bins[bin_of(work->scratch[0])] += batch->count - lengths;
    if (!batch->gap) chart_values(&work->charts[CHART_SIZES], batch_extent(batch));
    for (size_t index = 0; batch->gap && index < batch->count; index++)
        chart_values(&work->charts[CHART_SIZES], batch_position(batch, index));
}

/* Takes up to MOST_ADDED_KEYS positions. */
static bool add_some(struct census *census, const struct game *game, const struct batch *batch,
                     struct workspace *work, uint64_t *wins, struct error *error) {
    if (batch->width == 1 || census->kernel->or_span(batch_extent(batch)) < TABLED_HEAPS)
        FOR_WIDTH(batch->width, hash_at_width(*batch, WIDTH, census->small_heaps, work));
    else
        FOR_WIDTH(batch->width, hash_at_width(*batch, WIDTH, NULL, work));
    if (census->is_on_others) return distinct_add(&census->others, &work->unordered, work->scratch, error);
    chart_heaps(batch, work);
    struct answers *answers = &work->answers;
    bool has_counts = game_has_field(game, FIELD_COUNT);
    struct question question = {NEEDS_WIN | NEEDS_SUM | (has_counts ? NEEDS_COUNT : 0), .caps_counts = true};
    for (size_t done = 0; done < batch->count; done += answers->batch.count) {
        struct batch rest = batch_slice(batch, done, batch->count - done);
        if (!game_solve(game, &rest, &question, answers, error)) {
            error->position += done;
            return false;
        }
        if (game_has_field(game, FIELD_SUM)) chart_values(&work->charts[CHART_SUMS], answers->sums);
        if (has_counts) chart_values(&work->charts[CHART_MOVES], answers->counts);
        for (size_t index = 0, count = answers->batch.count; index < count; index++)
            work->ordered.hashes[done + index] |= answers->outcomes.wins[index];
        *wins += answers->outcomes.win_count;
    }
    if (census->has_others) census->shared += distinct_count_shared(&census->others, &work->unordered);
    return distinct_add(&census->ordered, &work->ordered, work->scratch, error) &&
           distinct_add(&census->unordered, &work->unordered, work->scratch, error);
}

bool census_add(struct census *census, const struct game *game, const struct batch *batch, uint64_t *wins,
                struct error *error) {
    struct workspace *work = aligned_alloc(_Alignof(struct workspace), sizeof *work);
    if (!work) return fail_memory(error);
    memset(work->charts, 0, sizeof work->charts);
    answers_open(&work->answers);
    bool is_good = true;
    for (size_t done = 0; is_good && done < batch->count; done += MOST_ADDED_KEYS) {
        struct batch some = batch_slice(batch, done, smaller(MOST_ADDED_KEYS, batch->count - done));
        if (!(is_good = add_some(census, game, &some, work, wins, error))) error->position += done;
    }
    pthread_mutex_lock(&census->lock);
    for (size_t chart = 0; chart < CHART_END; chart++)
        merge_charts(&census->charts[chart], &work->charts[chart]);
    pthread_mutex_unlock(&census->lock);
    answers_close(&work->answers);
    free(work);
    return is_good;
}

void census_settle(void *context) {
    struct census *census = context;
    bool is_settled = census->is_on_others ? distinct_settle(&census->others, true)
                                           : distinct_settle(&census->ordered, false) &&
                                                 distinct_settle(&census->unordered, false);
    if (!is_settled) census->lacks_memory = true;
}

/* An estimate may overshoot a count that is known exactly, so each estimate is held to such a count. */
bool census_sum_up(struct census *census, const struct totals *totals, struct error *error) {
    census->is_on_others = false;
    census->distinct[false] = smaller(census->ordered.counts[false], totals->positions - totals->wins);
    census->distinct[true] = smaller(census->ordered.counts[true], totals->wins);
    census->distinct_unordered =
        smaller(census->unordered.counts[0], census->distinct[0] + census->distinct[1]);
    census->shared = smaller(census->shared, totals->positions);
    census->is_estimate = census->ordered.is_estimate || census->others.is_estimate;
    return !census->lacks_memory || fail_memory(error);
}
