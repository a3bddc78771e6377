/* A caller's arrays as a source: plan a stretch (ordered), check it (parallel), number it (ordered). */

#include "engine/pipeline.h"

struct viewing {
    const struct arrays *arrays;
    struct stretch last;
};

static uint64_t start_of(const struct arrays *arrays, size_t position) {
    return arrays->offsets.heaps ? span_heap(arrays->offsets, position) : position * arrays->length;
}

static bool check_bounds(const struct arrays *arrays, size_t position, struct error *error) {
    uint64_t start = start_of(arrays, position), end = start_of(arrays, position + 1);
    return (start <= end && end <= arrays->heaps.length) ||
           fail(error, ERROR_INPUT,
                "position %zu runs from offset %" PRIu64 " to %" PRIu64
                "; offsets must not fall, nor pass the %zu heaps",
                position + 1, start, end, arrays->heaps.length);
}

/* The offsets are not checked yet, so this must end whatever they are. */
static size_t count_fitting(const struct arrays *arrays, size_t first, size_t room) {
    size_t low = 0, high = smaller(arrays->count - first, room);
    while (low < high) {
        size_t middle = high - (high - low) / 2;
        bool fits = start_of(arrays, first + middle) - start_of(arrays, first) <= room;
        low = fits ? middle : low;
        high = fits ? high : middle - 1;
    }
    return low;
}

static bool plan(void *context) {
    struct task *task = context;
    struct viewing *source = task->pipeline->source;
    const struct arrays *arrays = source->arrays;
    size_t room = larger(1, task->pipeline->task_size / arrays->heaps.width);
    struct stretch next = stretch_after(source->last);
    task_reset(task);
    next.count = count_fitting(arrays, next.first, room);
    bool is_good =
        next.count || next.first == arrays->count || check_bounds(arrays, next.first, &task->error);
    if (is_good && next.count == 0 && next.first < arrays->count)
        stretch_take_piece(&next, start_of(arrays, next.first + 1) - start_of(arrays, next.first), room);
    task->stretch = source->last = next;
    return is_good && next.first + next.count < arrays->count;
}

static bool check_signs(const struct task *task, const struct arrays *arrays, struct span heaps,
                        struct error *error) {
    unsigned sign = 8 * heaps.width - 1;
    if (!arrays->is_signed || task->pipeline->job->kernel->or_span(heaps) >> sign == 0) return true;
    size_t index = (size_t)(heaps.heaps - arrays->heaps.heaps) / heaps.width;
    while (span_heap(arrays->heaps, index) >> sign == 0) index++;
    return fail(error, ERROR_INPUT, "heaps[%zu] is negative, and a heap is 0 or more", index);
}

static bool view(void *context) {
    struct task *task = context;
    const struct arrays *arrays = ((const struct viewing *)task->pipeline->source)->arrays;
    struct stretch stretch = task->stretch;
    struct error *error = &task->error;
    if (stretch.count == 0 && stretch.whole_length == 0) return true;
    uint64_t start = start_of(arrays, stretch.first);
    struct part part;
    if (stretch.whole_length) {
        part = fragment_part(span_slice(arrays->heaps, start + stretch.heaps_before, stretch.heap_count),
                             stretch.heaps_before, stretch.whole_length, 0);
    } else {
        bool is_ragged = arrays->offsets.heaps;
        if (is_ragged && !buffer_resize(&task->chunk.starts, (stretch.count + 1) * sizeof(uint32_t), error))
            return false;
        uint32_t *starts = is_ragged ? ITEMS(uint32_t, task->chunk.starts) : NULL;
        for (size_t index = 0; is_ragged && index <= stretch.count; index++) {
            if (index < stretch.count && !check_bounds(arrays, stretch.first + index, error)) return false;
            starts[index] = (uint32_t)(start_of(arrays, stretch.first + index) - start);
        }
        part = whole_part((struct batch){span_slice(arrays->heaps, start, 0).heaps, arrays->heaps.width, 0,
                                         stretch.count, arrays->length, starts},
                          0);
    }
    return check_signs(task, arrays, batch_extent(&part.batch), error) &&
           add_part(&task->chunk.parts, part, error);
}

bool run_arrays(struct job *job, const struct arrays *arrays, struct error *error) {
    static const struct stage stages[] = {{true, plan}, {false, view}, {true, number_parts}};
    struct viewing source = {.arrays = arrays};
    struct pipeline pipeline;
    bool is_good = pipeline_open(&pipeline, job, ALL_POSITIONS, arrays->count, error);
    pipeline.source = &source;
    is_good = is_good &&
              pipeline_run(&pipeline, stages, COUNT_OF(stages),
                           (arrays->heaps.length + arrays->count) * arrays->heaps.width / pipeline.task_size,
                           error);
    return pipeline_close(&pipeline, is_good, error);
}
