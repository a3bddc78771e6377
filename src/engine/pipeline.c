#include "engine/pipeline.h"

#include "base/platform.h"
#include "engine/team.h"
#include "format/judge/case_layout.h"

enum {
    /* A task's input and its output are each about this large at most. That is enough work to hide the
     * ordered stages, and fits the second-level cache. */
    TASK_SIZE = 1 << 20,
    HUGE_PAGE = 2 << 20,
    PROBE_SIZE = 32 << 10,
    SMALLEST_TASK_SIZE = 2 << 10,
    /* A task with more output waits for its turn, and then writes as it goes. Tasks come near this only if
     * their input cannot be divided: the masks of one zstd frame of bytes are over 30 MB. */
    OUTPUT_CAP = 40 << 20,
};

bool number_parts(struct task *task) {
    struct pipeline *pipeline = task->pipeline;
    struct part *parts = parts_of(task);
    size_t kept = 0;
    for (size_t index = 0; index < part_count(task); index++) {
        struct part part = parts[index];
        uint64_t start = pipeline->next_index;
        uint64_t first = larger(start, pipeline->wanted.low),
                 end = smaller(start + part.batch.count, pipeline->wanted.high);
        pipeline->next_index += part_positions(&part);
        /* An empty shard still has the header that the others have. */
        if (pipeline->wanted.low == pipeline->wanted.high && start == 0 && part_positions(&part))
            pipeline->first_length = part.is_fragment ? part_heaps(&part) : batch_length(&part.batch, 0);
        if (first >= end) continue;
        part_narrow(&part, first - start, end - first);
        part.index = first;
        part.positions_done = first - pipeline->wanted.low;
        task->totals.positions += part_positions(&part);
        parts[kept++] = part;
    }
    task->chunk.parts.size = kept * sizeof *parts;
    return pipeline->next_index < larger(pipeline->wanted.high, 1);
}

bool drop_parts_from(struct task *task, struct part *part) {
    size_t kept = (size_t)(part - parts_of(task));
    for (size_t index = kept; index < part_count(task); index++) release_part(part++);
    task->chunk.parts.size = kept * sizeof *part;
    return false;
}

bool fail_part(struct task *task, struct part *part) {
    struct error *error = &task->error;
    if (error->kind == ERROR_INPUT) {
        error_in_position(error, part->index + error->position + 1, error->heap);
        if (task->chunk.reader) reader_locate(&task->chunk, part, error);
    }
    return drop_parts_from(task, part);
}

static bool compress_output(struct task *task, struct error *error) {
    const struct pass *pass = task->pipeline->pass;
    task->output_size += task->sink.buffer.size;
    if (!pass->compression || task->sink.buffer.size == 0) return true;
    if (compress_buffer(&task->compressor, pass->compression, pass->level, &task->sink.buffer, error))
        return true;
    task->sink.buffer.size = 0;
    return false;
}

/* Empties the sink. Only the task whose turn it is to deliver may call this. */
static bool write_output(struct task *task, struct error *error) {
    struct pipeline *pipeline = task->pipeline;
    const struct consumer *consumer = &pipeline->pass->consumer;
    struct view bytes = {task->sink.buffer.bytes, task->sink.buffer.size};
    task->sink.buffer.size = 0;
    if (pipeline->control->stop) return fail_stopped(error);
    if (bytes.size == 0) return true;
    pipeline->pass->bytes_written += bytes.size;
    if (!pipeline->pass->format) return consumer->receive(consumer->context, bytes, error);
    return destination_write(&pipeline->destination, parts_of(task)->first_length, bytes,
                             &task->compressor.plain, error);
}

/* A task whose output has outgrown its sink waits for its turn, and writes what it has. The wait is not timed
 * as work, but the rest of the stage is timed as serial, since it holds up every later task. */
static bool drain_early(struct sink *sink, struct error *error) {
    struct task *task = sink->context;
    if (!compress_output(task, error)) return false;
    if (task->turn_start == 0) {
        task->wait_start = seconds_now();
        if (!await_next_turn(task)) return fail_stopped(error);
        task->turn_start = seconds_now();
    }
    return write_output(task, error);
}

/* A part that names a game has it open only while it is consumed. */
static bool consume_part(struct task *task, struct part *part) {
    const struct pass *pass = task->pipeline->pass;
    if (!prepare_part(task, part)) return false;
    struct game game;
    part->totals = &task->totals;
    part->game = part->game_name ? &game : NULL;
    bool is_consumed = (!part->game || game_open(&game, part->game_name,
                                                 task->chunk.reader->options.cases->setup, &task->error)) &&
                       (pass->side.name ? for_plain_rows(task, part, consume_marked) : hand_over(task, part));
    if (part->game) game_close(&game);
    part->game = NULL;
    if (is_consumed) release_part(part);
    return is_consumed || fail_part(task, part);
}

/* A task that was sized by its output fills about TASK_SIZE of its sink. Faulting that in as small pages
 * takes longer than several tasks do, so the sink starts as one huge page. */
static void prepare_sink(struct task *task) {
    const struct pipeline *pipeline = task->pipeline;
    if (task->sink.buffer.bytes || !pipeline->pass->format || pipeline->is_probing ||
        pipeline->task_size == pipeline->largest_task_size)
        return;
    uint8_t *page = aligned_alloc(HUGE_PAGE, HUGE_PAGE);
    if (!page) return;
    advise_pages(PREFER_HUGE_PAGES, page, HUGE_PAGE);
    task->sink.buffer = (struct buffer){page, .capacity = HUGE_PAGE};
}

static bool consumes(const struct pass *pass) {
    return pass->consumer.consume || pass->consumer.game;
}

static bool consume_parts(struct task *task) {
    prepare_sink(task);
    struct part *parts = parts_of(task);
    bool is_good = true;
    size_t count = consumes(task->pipeline->pass) ? part_count(task) : 0;
    for (size_t index = 0; is_good && index < count; index++)
        is_good = parts[index].batch.count == 0 || consume_part(task, &parts[index]);
    return compress_output(task, &task->error) && is_good;
}

/* Sizes the next tasks so that each writes about TASK_SIZE, once enough has been seen to tell. */
static void learn_task_size(struct pipeline *pipeline, const struct task *task) {
    struct sample *sample = &pipeline->sample;
    sample->input_size += task->input_size;
    sample->output_size += task->output_size + task->totals.positions * pipeline->pass->consumer.stored_size;
    sample->positions += task->totals.positions;
    if (sample->positions == 0 || sample->input_size < PROBE_SIZE / 2) return;
    uint64_t fitting = (uint64_t)((uint128)sample->input_size * TASK_SIZE / larger(sample->output_size, 1));
    pipeline->task_size = smaller(round_up(fitting + 1, SMALLEST_TASK_SIZE), pipeline->largest_task_size);
    pipeline->is_sized = true;
    *sample = (struct sample){0};
}

static bool deliver(struct task *task) {
    struct pipeline *pipeline = task->pipeline;
    struct totals *totals = &pipeline->pass->totals;
    totals->positions += task->totals.positions;
    totals->heaps += task->totals.heaps;
    totals->wins += task->totals.wins;
    totals->rows += task->totals.rows;
    totals->paths |= task->totals.paths;
    for (size_t grade = 0; grade < GRADE_COUNT; grade++) totals->grades[grade] += task->totals.grades[grade];
    pipeline->control->positions = totals->positions;
    pipeline->control->share = task->share;
    if (pipeline->is_probing || pipeline->keeps_learning) learn_task_size(pipeline, task);
    return write_output(task, &task->error);
}

static bool finish(struct task *task) {
    struct pipeline *pipeline = task->pipeline;
    if (pipeline->pass->format) destination_start_writeback(&pipeline->destination);
    return !pipeline->intake->finish || pipeline->intake->finish(task);
}

static void begin_task(struct task *task) {
    drop_parts_from(task, parts_of(task));
    task->number = task->pipeline->tasks_begun++;
    task->source = task->pipeline->intake->source;
    task->input_size = task->pipeline->task_size;
    task->error.kind = ERROR_NONE;
    task->totals = (struct totals){0};
    task->sink.buffer.size = task->output_size = 0;
}

bool run_stage(struct task *task) {
    const struct pipeline *pipeline = task->pipeline;
    const struct stage *stage = &pipeline->stages[task->stage];
    if (task->stage == 0) begin_task(task);
    task->turn_start = 0;
    if (!pipeline->is_timed) return stage->run(task);

    double start = seconds_now();
    bool goes_on = stage->run(task);
    double end = seconds_now(), seconds_in_turn = task->turn_start > 0 ? end - task->turn_start : 0;
    double seconds = (task->turn_start > 0 ? task->wait_start : end) - start + seconds_in_turn;
    task->busy_seconds += seconds;
    task->serial_seconds += stage->order != IN_PARALLEL || pipeline->is_probing ? seconds : seconds_in_turn;
    if (pipeline->pass->on_stage) pipeline->pass->on_stage(task, start, seconds, seconds_in_turn);
    return goes_on;
}

static bool grow_window(struct pipeline *pipeline, size_t window, struct error *error) {
    if (window <= pipeline->window) return true;
    struct task *tasks = realloc(pipeline->tasks, window * sizeof *tasks);
    if (!tasks) return fail_memory(error);
    memset(tasks + pipeline->window, 0, (window - pipeline->window) * sizeof *tasks);
    size_t cap = pipeline->pass->output_cap ? pipeline->pass->output_cap : OUTPUT_CAP;
    for (struct task *task = tasks; task < tasks + window; task++) {
        task->pipeline = pipeline;
        task->sink = (struct sink){task->sink.buffer, cap, drain_early, task};
    }
    pipeline->tasks = tasks;
    pipeline->window = window;
    return true;
}

bool pipeline_open(struct pipeline *pipeline, struct pass *pass, uint64_t first_index, uint64_t positions,
                   struct error *error) {
    struct shard shard = pass->shard;
    struct range wanted = {first_index, UINT64_MAX};
    if (shard.count) {
        wanted.low = first_index + (uint64_t)((uint128)(shard.number - 1) * positions / shard.count);
        wanted.high = first_index + (uint64_t)((uint128)shard.number * positions / shard.count);
    }
    size_t task_size = pass->task_size ? pass->task_size : TASK_SIZE;
    /* Where each task ends a block of the format, the size of tasks would show in the bytes. */
    bool is_probing = task_size > PROBE_SIZE && consumes(pass) && !(pass->format && pass->format->has_blocks);
    *pipeline = (struct pipeline){.pass = pass,
                                  .control = pass->control ? pass->control : &pipeline->own_control,
                                  .task_size = is_probing ? PROBE_SIZE : task_size,
                                  .largest_task_size = task_size,
                                  .is_probing = is_probing,
                                  .keeps_learning = is_probing && !pass->compression,
                                  .first_index = first_index,
                                  .positions = positions,
                                  .wanted = wanted,
                                  .start_time = seconds_now(),
                                  .next_index = first_index};
    pass->stats.threads = 1;
    if (pass->side.name || (pass->consumer.game && !pass->consumer.game->type->fold))
        pass->consumer.holding = HOLD_ALL;
    uint64_t count = shard.count ? wanted.high - wanted.low : positions;
    return !pass->format || destination_open(&pipeline->destination, pass, count, error);
}

static void add_stage(struct pipeline *pipeline, enum stage_order order, bool (*run)(struct task *task)) {
    pipeline->stages[pipeline->stage_count++] = (struct stage){order, run};
}

static void list_stages(struct pipeline *pipeline, const struct intake *intake) {
    const struct pass *pass = pipeline->pass;
    memcpy(pipeline->stages, intake->stages, intake->stage_count * sizeof *intake->stages);
    pipeline->stage_count = intake->stage_count;
    if (intake->stages[intake->stage_count - 1].order == IN_PARALLEL)
        add_stage(pipeline, IN_ORDER, number_parts);
    add_stage(pipeline, IN_PARALLEL, fold_fragments);
    add_stage(pipeline, IN_ORDER, merge_fragments);
    if (pass->moves) add_stage(pipeline, pass->moves->attach.order, pass->moves->attach.run);
    if (pass->side.name) add_stage(pipeline, IN_PARALLEL, mark_parts);
    if (pass->side.name) add_stage(pipeline, IN_ORDER, number_marked);
    add_stage(pipeline, IN_PARALLEL, consume_parts);
    add_stage(pipeline, IN_ORDER, deliver);
    add_stage(pipeline, IN_PARALLEL, finish);
}

/* Runs one task on the calling thread, and returns whether more follow. */
static bool run_alone(struct pipeline *pipeline) {
    struct task *task = pipeline->tasks;
    bool goes_on = true;
    for (task->stage = 0; task->stage < pipeline->stage_count; task->stage++) goes_on &= run_stage(task);
    if (!pipeline->is_probing) return goes_on;
    /* A probe that was too small to tell is followed by one of twice its size. */
    if (!pipeline->is_sized)
        pipeline->task_size = smaller(2 * pipeline->task_size, pipeline->largest_task_size);
    pipeline->is_probing = !pipeline->is_sized && pipeline->task_size < pipeline->largest_task_size;
    return goes_on;
}

static unsigned count_threads(struct pipeline *pipeline) {
    uint64_t tasks = pipeline->intake->size / pipeline->task_size;
    if (tasks <= 1) return 1;
    /* The default is read from files, which a small call should not wait for. */
    if (!pipeline->pass->threads) pipeline->pass->threads = default_thread_count();
    return (unsigned)smaller(pipeline->pass->threads, tasks);
}

bool pipeline_run(struct pipeline *pipeline, const struct intake *intake, struct error *error) {
    const struct pass *pass = pipeline->pass;
    pipeline->intake = intake;
    pipeline->is_timed = intake->size > PROBE_SIZE; /* the clock would be a tenth of a small call */
    list_stages(pipeline, intake);
    if (!grow_window(pipeline, 1, error)) return false;

    /* An input of unknown size may well be one task, which is not worth starting threads for. */
    bool goes_on = intake->size != UNKNOWN || run_alone(pipeline);
    while (goes_on && (pipeline->is_probing || count_threads(pipeline) == 1)) goes_on = run_alone(pipeline);
    const struct task *last = pipeline->tasks;
    if (goes_on) {
        /* More tasks than keep the CPUs busy would only push each other out of the cache. */
        size_t window = pass->window ? pass->window : 2 * smaller(pass->threads, processor_count()) + 2;
        if (!grow_window(pipeline, window, error)) return false;
        pipeline->team_size = (unsigned)smaller(count_threads(pipeline), window);
        last = schedule_tasks(pipeline);
    }
    if (last->error.kind != ERROR_NONE) *error = last->error;
    return last->error.kind == ERROR_NONE;
}

static void free_task(struct task *task) {
    drop_parts_from(task, parts_of(task));
    FREE_BUFFERS(&task->unpacked, &task->moves, &task->sink.buffer);
    FREE_BUFFERS(&task->sieve.marks, &task->sieve.rows, &task->sieve.heaps);
    input_bytes_free(&task->taken);
    chunk_free(&task->chunk);
    compressor_free(&task->compressor);
}

bool pipeline_close(struct pipeline *pipeline, bool is_good, struct error *error) {
    struct pass *pass = pipeline->pass;
    double busy_seconds = 0, serial_seconds = 0;
    for (size_t index = 0; index < pipeline->window; index++) {
        busy_seconds += pipeline->tasks[index].busy_seconds;
        serial_seconds += pipeline->tasks[index].serial_seconds;
        free_task(&pipeline->tasks[index]);
    }
    free(pipeline->tasks);
    release_part(&pipeline->open);

    pass->totals.first_length = pipeline->sifted ? pipeline->first_sifted_length : pipeline->first_length;
    uint64_t positions =
        pass->shard.count ? pipeline->positions : pipeline->next_index - pipeline->first_index;
    is_good = is_good && (!pass->moves || pass->moves->check_count(pass->moves, positions, error));
    if (pass->format) is_good = destination_close(&pipeline->destination, is_good, error);

    double closing_seconds = pipeline->destination.closing_seconds;
    pass->stats.seconds = seconds_now() - pipeline->start_time;
    pass->stats.serial_share =
        busy_seconds > 0 ? (serial_seconds + closing_seconds) / (busy_seconds + closing_seconds) : 1;
    return is_good;
}
