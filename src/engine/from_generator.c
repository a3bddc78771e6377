/* The generator as a source: plan a range (ordered), make it (parallel), number it (ordered). If no
 * position may come twice, repeats are found (ordered) and replaced (parallel) before they are numbered. */
#include "engine/cpus.h"
#include "engine/pipeline.h"
#include "engine/team.h"
#include "gen/unique.h"

struct generating {
    const struct generator *generator;
    struct range indexes;
    struct position_range last;
    struct unique unique;
};

static bool plan(void *context) {
    struct task *task = context;
    struct generating *source = task->pipeline->source;
    task_reset(task);
    task->range = source->last =
        generator_plan(source->generator, source->last, source->indexes.high, task->pipeline->task_size);
    uint64_t done = task->range.first + task->range.count;
    task->share =
        (double)(done - source->indexes.low) / (double)larger(source->indexes.high - source->indexes.low, 1);
    return done < source->indexes.high;
}

static bool make(void *context) {
    struct task *task = context;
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

static bool make_and_hash(void *context) {
    struct task *task = context;
    const struct generating *source = task->pipeline->source;
    return make(task) && (!made_batch(task) ||
                          unique_hash(source->generator, task->range.first, made_batch(task),
                                      &task->chunk.own, &task->error) ||
                          drop_made(task));
}

static bool find_repeats(void *context) {
    struct task *task = context;
    struct generating *source = task->pipeline->source;
    return !made_batch(task) ||
           unique_find_repeats(&source->unique, &task->chunk.own, &task->chunk.notes, &task->error) ||
           drop_made(task);
}

static bool replace_repeats(void *context) {
    struct task *task = context;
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

static void touch_shares(void *context, int thread) {
    (void)thread;
    struct touching *touching = context;
    for (size_t share; (share = touching->next++) < touching->shares;)
        key_table_touch(touching->table, share, touching->shares);
}

/* Left to the ordered stage, the table's page faults would take a third of its time. */
static void touch_table(const struct pass *pass, const struct key_table *table) {
    enum { SHARE_SLOTS = 1 << 20 };
    struct touching touching = {table, table->size / SHARE_SLOTS, 0};
    if (touching.shares > 1)
        run_team((unsigned)smaller(pass->threads ? pass->threads : default_thread_count(), touching.shares),
                 touch_shares, &touching);
}

static bool generate(struct pass *pass, const struct generator *generator, struct range wanted,
                     uint64_t count, struct error *error) {
    static const struct stage stages[] = {{true, plan}, {false, make}, {true, number_parts}};
    static const struct stage unique_stages[] = {{true, plan},
                                                 {false, make_and_hash},
                                                 {true, find_repeats},
                                                 {false, replace_repeats},
                                                 {true, number_parts}};
    /* A shard goes through those before it if some indexes give no position, or if it must know theirs. */
    bool is_unique = generator->options.is_unique;
    struct range indexes = generator_skips_indexes(generator) ? (struct range){0, generator->count} : wanted;
    if (is_unique) indexes.low = 0;
    struct generating source = {generator, indexes, .last = {.first = indexes.low}};
    struct pipeline pipeline;
    bool is_good = pipeline_open(&pipeline, pass, wanted, count, error) &&
                   (!is_unique || unique_open(&source.unique, generator, indexes.high, error));
    touch_table(pass, &source.unique.seen.memory);
    pipeline.source = &source;
    pipeline.next_index = indexes.low;
    is_good = is_good && pipeline_run(&pipeline, is_unique ? unique_stages : stages,
                                      is_unique ? COUNT_OF(unique_stages) : COUNT_OF(stages), UNKNOWN, error);
    unique_close(&source.unique);
    return pipeline_close(&pipeline, is_good, error);
}

bool run_generator(struct pass *pass, const struct generator *generator, struct error *error) {
    uint64_t count = generator->count;
    if (generator_skips_indexes(generator)) {
        if (pass->shard.count == 0) return generate(pass, generator, ALL_POSITIONS, UNKNOWN, error);
        struct pass counting = {.kernel = pass->kernel,
                                .threads = pass->threads,
                                .control = pass->control,
                                .task_size = pass->task_size};
        if (!generate(&counting, generator, ALL_POSITIONS, UNKNOWN, error)) return false;
        count = counting.result.totals.positions;
    }
    struct range wanted = shard_bounds(pass->shard, count);
    return generate(pass, generator, wanted, wanted.high - wanted.low, error);
}
