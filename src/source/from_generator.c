/* The generator as a source: plan a range (ordered), make it (parallel), number it (ordered). If no position
 * may come twice, repeats are marked as they are made, then given spares (ordered) and replaced (parallel).
 */
#include "engine/pipeline.h"
#include "engine/team.h"
#include "gen/unique.h"
#include "source/source.h"

struct generating {
    const struct generator *generator;
    struct range indexes;
    struct position_range last;
    struct unique unique;
};

static bool plan(struct task *task) {
    struct generating *source = task->pipeline->source;
    task->range = source->last =
        generator_plan(source->generator, source->last, source->indexes.high, task->pipeline->task_size);
    uint64_t done = task->range.first + task->range.count;
    task->share =
        (double)(done - source->indexes.low) / (double)larger(source->indexes.high - source->indexes.low, 1);
    return done < source->indexes.high;
}

static bool make(struct task *task) {
    const struct generating *source = task->pipeline->source;
    struct part part;
    return generator_make(source->generator, task->range, &task->chunk.numbers, &task->chunk.starts,
                          &task->chunk.notes, &part, &task->error) &&
           add_part(&task->chunk.parts, part, &task->error);
}

/* Null if the task has made nothing. */
static struct batch *made_batch(const struct task *task) {
    return task->chunk.parts.size ? &ITEMS(struct part, task->chunk.parts)->batch : NULL;
}

static bool drop_made(struct task *task) {
    return drop_parts_from(task, ITEMS(struct part, task->chunk.parts));
}

static bool make_and_claim(struct task *task) {
    struct generating *source = task->pipeline->source;
    return make(task) && (!made_batch(task) ||
                          unique_claim(&source->unique, task->range.first, made_batch(task), &task->chunk.own,
                                       &task->chunk.notes, &task->error) ||
                          drop_made(task));
}

static bool find_spares(struct task *task) {
    struct generating *source = task->pipeline->source;
    return !made_batch(task) ||
           unique_find_spares(&source->unique, &task->chunk.own, &task->chunk.notes, &task->error) ||
           drop_made(task);
}

static bool replace_repeats(struct task *task) {
    struct chunk *chunk = &task->chunk;
    return !made_batch(task) ||
           unique_replace(made_batch(task), &chunk->notes, &chunk->numbers, ITEMS(uint32_t, chunk->starts),
                          &chunk->own, &task->error) ||
           drop_made(task);
}

struct touching {
    const struct key_table *table;
    size_t shares;
    atomic_size_t next;
};

static void touch_shares(void *context) {
    struct touching *touching = context;
    for (size_t share; (share = touching->next++) < touching->shares;)
        key_table_touch(touching->table, share, touching->shares);
}

/* Writes to every page of the table first. Each key reads its slot before it writes, and a huge page that is
 * first touched by a read is later split into small ones. */
static void touch_table(const struct pass *pass, const struct key_table *table) {
    enum { SHARE_SLOTS = 1 << 20 };
    struct touching touching = {table, table->size / SHARE_SLOTS, 0};
    if (touching.shares > 1)
        run_team((unsigned)smaller(pass->threads ? pass->threads : default_thread_count(), touching.shares),
                 touch_shares, &touching);
}

static bool generate(struct pass *pass, const struct generator *generator, uint64_t positions,
                     struct error *error) {
    static const struct stage stages[] = {{IN_ORDER, plan}, {IN_PARALLEL, make}, {IN_ORDER, number_parts}};
    static const struct stage unique_stages[] = {{IN_ORDER, plan},
                                                 {IN_PARALLEL, make_and_claim},
                                                 {IN_ORDER, find_spares},
                                                 {IN_PARALLEL, replace_repeats},
                                                 {IN_ORDER, number_parts}};
    bool is_unique = generator->options.is_unique;
    struct pipeline pipeline;
    bool is_good = pipeline_open(&pipeline, pass, (struct extent){0, positions}, error);

    /* A shard must also draw the shards before it if some indexes give no position, so as to find its start;
     * or if no position may come twice. */
    struct range indexes = {pipeline.wanted_first, smaller(pipeline.wanted_end, generator->count)};
    if (generator_skips_indexes(generator)) indexes = (struct range){0, generator->count};
    if (is_unique) indexes.low = 0;
    struct generating source = {generator, indexes, .last = {.first = indexes.low}};
    is_good = is_good && (!is_unique || unique_open(&source.unique, generator, indexes.high, error));
    touch_table(pass, &source.unique.memory);
    pipeline.source = &source;
    pipeline.next_index = indexes.low;
    struct intake intake = {is_unique ? unique_stages : stages,
                            is_unique ? COUNT_OF(unique_stages) : COUNT_OF(stages), .size = UNKNOWN};
    is_good = is_good && pipeline_run(&pipeline, &intake, error);
    unique_close(&source.unique);
    return pipeline_close(&pipeline, is_good, error);
}

static bool run(const struct source *source, struct pass *pass, struct error *error) {
    const struct generator *generator = source->own;
    if (!generator_skips_indexes(generator)) return generate(pass, generator, generator->count, error);
    if (pass->shard.count == 0) return generate(pass, generator, UNKNOWN, error);
    struct pass counting = counting_pass(pass);
    return generate(&counting, generator, UNKNOWN, error) &&
           generate(pass, generator, counting.result.totals.positions, error);
}

struct source generator_source(const struct generator *generator) {
    static const struct source_type type = {"generated", run, NULL, NULL};
    return (struct source){&type, .own = (void *)generator};
}
