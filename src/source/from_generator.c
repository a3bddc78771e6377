/* The generator as a source: plan a range (ordered), make it (parallel), number it (ordered). If no position
 * may come twice, repeats are marked when made, then given spares (ordered) and replaced (parallel). */
#include "engine/pipeline.h"
#include "gen/unique.h"
#include "source/source.h"

struct generating {
    const struct generator *generator;
    struct range indexes;
    struct position_range last;
    struct unique unique;
};

static bool plan_draws(struct task *task) {
    struct generating *source = task->source;
    task->range = source->last =
        generator_plan(source->generator, source->last, source->indexes.high, task->pipeline->task_size);
    uint64_t done = task->range.first + task->range.count;
    task->share =
        (double)(done - source->indexes.low) / (double)larger(source->indexes.high - source->indexes.low, 1);
    return done < source->indexes.high;
}

/* Gives the task one part, or none if the range has no position. */
static bool make(struct task *task) {
    struct generating *source = task->source;
    struct chunk *chunk = &task->chunk;
    struct part part;
    return generator_make(source->generator, task->range, &chunk->numbers, &chunk->starts, &chunk->notes,
                          &part, &task->error) &&
           (!source->generator->options.is_unique || part.batch.count == 0 ||
            unique_claim(&source->unique, task->range.first, &part.batch, &chunk->own, &chunk->notes,
                         &task->error)) &&
           add_part(&chunk->parts, part, &task->error);
}

static bool find_spares(struct task *task) {
    struct generating *source = task->source;
    return part_count(task) == 0 ||
           unique_find_spares(&source->unique, &task->chunk.own, &task->chunk.notes, &task->error) ||
           drop_parts_from(task, parts_of(task));
}

static bool replace_repeats(struct task *task) {
    struct chunk *chunk = &task->chunk;
    return part_count(task) == 0 ||
           unique_replace(&parts_of(task)->batch, &chunk->notes, &chunk->numbers,
                          ITEMS(uint32_t, chunk->starts), &chunk->own, &task->error) ||
           drop_parts_from(task, parts_of(task));
}

static bool generate(struct pass *pass, const struct generator *generator, uint64_t positions,
                     struct error *error) {
    static const struct stage stages[] = {
        {IN_ORDER, plan_draws}, {IN_PARALLEL, make}, {IN_ORDER, find_spares}, {IN_PARALLEL, replace_repeats}};
    enum { STAGES_WITH_REPEATS = 2 };
    bool is_unique = generator->options.is_unique;
    struct pipeline pipeline;
    if (!pipeline_open(&pipeline, pass, 0, positions, error)) return false;

    /* A shard must also draw the shards before it if some indexes give no position, so as to find its start;
     * or if no position may come twice. */
    struct range indexes = {pipeline.wanted.low, smaller(pipeline.wanted.high, generator->count)};
    if (generator_skips_indexes(generator)) indexes = (struct range){0, generator->count};
    if (is_unique) indexes.low = 0;
    struct generating source = {generator, indexes, .last = {.first = indexes.low}};
    bool is_good = !is_unique || unique_open(&source.unique, generator, indexes.high, error);
    pipeline.next_index = indexes.low;
    struct intake intake = {&source, stages, is_unique ? COUNT_OF(stages) : STAGES_WITH_REPEATS,
                            .size = UNKNOWN};
    is_good = is_good && pipeline_run(&pipeline, &intake, error);
    unique_close(&source.unique);
    return pipeline_close(&pipeline, is_good, error);
}

static bool run_generator(const struct source *source, struct pass *pass, struct error *error) {
    const struct generator *generator = source->own;
    if (!generator_skips_indexes(generator)) return generate(pass, generator, generator->count, error);
    if (pass->shard.count == 0) return generate(pass, generator, UNKNOWN, error);
    struct pass counting = counting_pass(pass);
    return generate(&counting, generator, UNKNOWN, error) &&
           generate(pass, generator, counting.totals.positions, error);
}

const struct source_type generator_type = {"generated", run_generator, NULL, NULL};
