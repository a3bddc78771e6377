#include "engine/pipeline.h"

#include "base/limits.h"
#include "base/platform.h"
#include "engine/team.h"
#include "format/judge/case_layout.h"
#include "io/input.h"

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

static bool compress_output(struct task *task, struct error *error) {
    const struct destination_options *options = task->pipeline->pass->destination;
    task->output_size += task->sink.buffer.size;
    if (!options || !options->compression || task->sink.buffer.size == 0) return true;
    if (compress_buffer(&task->compressor, options->compression, options->level, &task->sink.buffer, error))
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
    pipeline->pass->result.bytes_written += bytes.size;
    if (!pipeline->has_destination) return consumer->receive(consumer->context, bytes, error);
    return destination_write(&pipeline->destination, parts_of(task)->first_length, bytes,
                             &task->compressor.plain, error);
}

/* A task whose output has outgrown its sink waits for its turn, and writes what it has. The wait is not timed
 * as work, but the rest of the stage is timed as serial, since it holds up every later task. */
static bool drain_early(struct sink *sink, struct error *error) {
    struct task *task = sink->context;
    struct schedule *schedule = &task->pipeline->schedule;
    if (!compress_output(task, error)) return false;
    if (task->turn_start == 0) {
        task->time.seconds = seconds_now() - task->time.start;
        if (!schedule_await_turn(schedule, task, schedule->stage_count - 2)) return fail_stopped(error);
        task->turn_start = seconds_now();
    }
    return write_output(task, error);
}

/* A part's checksum is verified just before its use, since that brings the part into the cache. */
static bool consume_part(struct task *task, struct part *part) {
    const struct pass *pass = task->pipeline->pass;
    if (!verify_part(task, part, &task->error)) return false;
    return (pass->side.name ? sift_part(task, part) : hand_over(task, part, &pass->consumer)) ||
           fail_part(task, part);
}

/* A part that names a game has it open only while it is consumed. */
static bool consume_in_own_game(struct task *task, struct part *part) {
    if (!part->game_name) return consume_part(task, part);
    const struct game_setup *setup = task->reader->options.cases->setup;
    struct game game;
    part->game = &game;
    bool is_consumed = game_open(&game, part->game_name, setup, &task->error) ? consume_part(task, part)
                                                                              : fail_part(task, part);
    part->game = NULL;
    game_close(&game);
    return is_consumed;
}

/* A task that was sized by its output fills about TASK_SIZE of its sink. Faulting that in as small pages
 * takes longer than several tasks do, so the sink starts as one huge page. */
static void prepare_sink(struct task *task) {
    const struct pipeline *pipeline = task->pipeline;
    if (task->sink.buffer.bytes || !pipeline->has_destination || pipeline->is_probing ||
        pipeline->task_size == pipeline->largest_task_size)
        return;
    uint8_t *page = aligned_alloc(HUGE_PAGE, HUGE_PAGE);
    if (!page) return;
    advise_pages(PREFER_HUGE_PAGES, page, HUGE_PAGE);
    task->sink.buffer = (struct buffer){page, .capacity = HUGE_PAGE};
}

static bool consume_parts(struct task *task) {
    prepare_sink(task);
    struct part *parts = parts_of(task);
    bool is_good = true;
    size_t count = task->pipeline->pass->consumer.consume ? part_count(task) : 0;
    for (size_t index = 0; is_good && index < count; index++)
        is_good = parts[index].batch.count == 0 || consume_in_own_game(task, &parts[index]);
    free_task_pieces(task);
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
    struct totals *totals = &pipeline->pass->result.totals;
    totals->positions += task->totals.positions;
    totals->heaps += task->totals.heaps;
    totals->wins += task->totals.wins;
    totals->rows += task->totals.rows;
    totals->paths |= task->totals.paths;
    for (size_t grade = 0; grade < GRADE_COUNT; grade++) totals->grades[grade] += task->totals.grades[grade];
    pipeline->control->positions = totals->positions;
    pipeline->control->share = task->share;
    if (pipeline->is_probing || pipeline->keeps_learning) learn_task_size(pipeline, task);
    if (!write_output(task, &task->error)) return false;
    if (pipeline->has_destination) task->written = destination_take_written(&pipeline->destination);
    return true;
}

static bool finish(struct task *task) {
    const struct pipeline *pipeline = task->pipeline;
    destination_start_writeback(&pipeline->destination, task->written);
    return !pipeline->intake->finish || pipeline->intake->finish(task);
}

static void begin_task(struct task *task) {
    free_task_pieces(task); /* a task that was dropped still has some */
    task->number = task->pipeline->tasks_begun++;
    task->input_size = task->pipeline->task_size;
    task->error.kind = ERROR_NONE;
    task->totals = (struct totals){0};
    task->chunk.parts.size = task->sink.buffer.size = task->output_size = 0;
    task->written = (struct range){0};
}

static bool run_stage(struct task *task, size_t index) {
    const struct pipeline *pipeline = task->pipeline;
    const struct stage *stage = &pipeline->schedule.stages[index];
    struct stage_time *time = &task->time;
    if (index == 0) begin_task(task);
    task->turn_start = 0;
    if (!pipeline->is_timed) return stage->run(task);

    *time = (struct stage_time){task->number, index, stage->order != IN_PARALLEL, pipeline->is_probing,
                                .start = seconds_now()};
    bool goes_on = stage->run(task);
    double end = seconds_now();
    time->seconds_in_turn = task->turn_start > 0 ? end - task->turn_start : 0;
    time->seconds = task->turn_start > 0 ? time->seconds + time->seconds_in_turn : end - time->start;
    task->busy_seconds += time->seconds;
    task->serial_seconds += time->is_ordered || time->is_probe ? time->seconds : time->seconds_in_turn;
    if (pipeline->pass->on_stage) pipeline->pass->on_stage(time);
    return goes_on;
}

static bool grow_window(struct pipeline *pipeline, size_t window, struct error *error) {
    struct schedule *schedule = &pipeline->schedule;
    if (window <= schedule->window) return true;
    struct task *tasks = realloc(schedule->tasks, window * sizeof *tasks);
    if (!tasks) return fail_memory(error);
    memset(tasks + schedule->window, 0, (window - schedule->window) * sizeof *tasks);
    for (struct task *task = tasks; task < tasks + window; task++) {
        task->pipeline = pipeline;
        task->sink.cap = pipeline->pass->output_cap ? pipeline->pass->output_cap : OUTPUT_CAP;
        task->sink.drain = drain_early;
        task->sink.context = task;
    }
    schedule->tasks = tasks;
    schedule->window = window;
    return true;
}

/* The first position of the pass's shard, and the first after it. */
static struct range wanted_positions(struct shard shard, struct extent extent) {
    if (shard.count == 0) return (struct range){extent.first_index, UINT64_MAX};
    return (struct range){
        extent.first_index + (uint64_t)((uint128)(shard.number - 1) * extent.positions / shard.count),
        extent.first_index + (uint64_t)((uint128)shard.number * extent.positions / shard.count)};
}

bool pipeline_open(struct pipeline *pipeline, struct pass *pass, struct extent extent, struct error *error) {
    struct range wanted = wanted_positions(pass->shard, extent);
    size_t task_size = pass->task_size ? pass->task_size : TASK_SIZE;
    bool is_probing = task_size > PROBE_SIZE && pass->consumer.consume &&
                      !(pass->destination && pass->destination->has_blocks);
    *pipeline = (struct pipeline){.pass = pass,
                                  .schedule = {.run = run_stage, .task_size = sizeof(struct task)},
                                  .threads = pass->threads,
                                  .task_size = is_probing ? PROBE_SIZE : task_size,
                                  .largest_task_size = task_size,
                                  .is_probing = is_probing,
                                  .keeps_learning =
                                      is_probing && !(pass->destination && pass->destination->compression),
                                  .first_index = extent.first_index,
                                  .positions = extent.positions,
                                  .wanted_first = wanted.low,
                                  .wanted_end = wanted.high,
                                  .start_time = seconds_now(),
                                  .next_index = extent.first_index};
    pipeline->control = pass->control ? pass->control : &pipeline->own_control;
    pass->result = (struct pass_result){0};
    if (pass->side.name) pass->consumer.holding = HOLD_ALL;
    if (!grow_window(pipeline, 1, error)) return false;
    if (!pass->destination) return true;

    uint64_t count = pass->shard.count ? wanted.high - wanted.low : extent.positions;
    pipeline->has_destination =
        destination_open(&pipeline->destination, pass, pass->side.name ? UNKNOWN : count, error);
    return pipeline->has_destination;
}

static void add_stage(struct schedule *schedule, enum stage_order order, bool (*run)(struct task *task)) {
    schedule->stages[schedule->stage_count++] = (struct stage){order, run};
}

static void list_stages(struct pipeline *pipeline, const struct intake *intake) {
    const struct pass *pass = pipeline->pass;
    struct schedule *schedule = &pipeline->schedule;
    memcpy(schedule->stages, intake->stages, intake->stage_count * sizeof *intake->stages);
    schedule->stage_count = intake->stage_count;
    add_stage(schedule, IN_PARALLEL, fold_fragments);
    add_stage(schedule, IN_ORDER, merge_fragments);
    if (pass->consumer.holding != HOLD_NONE) add_stage(schedule, IN_PARALLEL, join_fragments);
    if (pass->moves) add_stage(schedule, pass->moves->attach.order, pass->moves->attach.run);
    if (pass->side.name) add_stage(schedule, IN_PARALLEL, mark_parts);
    if (pass->side.name) add_stage(schedule, IN_ORDER, number_marked);
    add_stage(schedule, IN_PARALLEL, consume_parts);
    add_stage(schedule, IN_ORDER, deliver);
    add_stage(schedule, IN_PARALLEL, finish);
}

/* Returns whether more tasks follow. */
static bool run_alone(struct pipeline *pipeline, struct task *task) {
    bool goes_on = true;
    for (size_t stage = 0; stage < pipeline->schedule.stage_count; stage++) goes_on &= run_stage(task, stage);
    if (!pipeline->is_probing) return goes_on;
    /* A probe that was too small to tell is followed by one of twice its size. */
    if (!pipeline->is_sized)
        pipeline->task_size = smaller(2 * pipeline->task_size, pipeline->largest_task_size);
    pipeline->is_probing = !pipeline->is_sized && pipeline->task_size < pipeline->largest_task_size;
    return goes_on;
}

static unsigned count_threads(struct pipeline *pipeline, uint64_t size) {
    uint64_t tasks = size / pipeline->task_size;
    if (tasks <= 1) return 1;
    /* The default is read from files, which a small call should not wait for. */
    if (!pipeline->threads) pipeline->threads = default_thread_count();
    return (unsigned)smaller(pipeline->threads, tasks);
}

/* Returns the last task, or null after a failure. */
static const struct task *run_tasks(struct pipeline *pipeline, const struct intake *intake,
                                    struct error *error) {
    struct schedule *schedule = &pipeline->schedule;
    struct task *first = schedule->tasks;
    /* An input of unknown size may well be one task, which is not worth starting threads for. */
    bool goes_on = intake->size != UNKNOWN || run_alone(pipeline, first);
    while (goes_on && (pipeline->is_probing || count_threads(pipeline, intake->size) == 1))
        goes_on = run_alone(pipeline, first);
    if (!goes_on) return first;

    /* More tasks than keep the CPUs busy would only push each other out of the cache. */
    size_t window = pipeline->pass->window ? pipeline->pass->window
                                           : 2 * smaller(pipeline->threads, processor_count()) + 2;
    if (!grow_window(pipeline, window, error)) return NULL;
    schedule->threads = (unsigned)smaller(count_threads(pipeline, intake->size), window);
    schedule->is_first_stage_slow = intake->is_first_stage_slow;
    schedule->on_last_task = intake->on_last_task;
    schedule->context = pipeline->source;
    const struct task *last = schedule_run(schedule);
    if (!last) fail_memory(error);
    return last;
}

bool pipeline_run(struct pipeline *pipeline, const struct intake *intake, struct error *error) {
    pipeline->intake = intake;
    pipeline->is_timed = intake->size > PROBE_SIZE; /* the clock would be a tenth of a small call */
    list_stages(pipeline, intake);
    const struct task *last = run_tasks(pipeline, intake, error);
    if (last && last->error.kind != ERROR_NONE) *error = last->error;
    return last && last->error.kind == ERROR_NONE;
}

static void free_task(struct task *task) {
    free_task_pieces(task);
    buffer_free(&task->pieces);
    buffer_free(&task->folds);
    buffer_free(&task->unpacked);
    buffer_free(&task->sieve.marks);
    buffer_free(&task->sieve.rows);
    buffer_free(&task->sieve.heaps);
    buffer_free(&task->moves);
    buffer_free(&task->sink.buffer);
    input_bytes_free(&task->taken);
    chunk_free(&task->chunk);
    compressor_free(&task->compressor);
}

static bool check_move_count(const struct pipeline *pipeline, struct error *error) {
    const struct pass *pass = pipeline->pass;
    uint64_t positions =
        pass->shard.count ? pipeline->positions : pipeline->next_index - pipeline->first_index;
    return !pass->moves || pass->moves->check_count(pass->moves, positions, error);
}

bool pipeline_close(struct pipeline *pipeline, bool is_good, struct error *error) {
    struct schedule *schedule = &pipeline->schedule;
    struct pass_result *result = &pipeline->pass->result;
    double busy_seconds = 0, serial_seconds = 0;
    for (size_t index = 0; index < schedule->window; index++) {
        busy_seconds += schedule->tasks[index].busy_seconds;
        serial_seconds += schedule->tasks[index].serial_seconds;
        free_task(&schedule->tasks[index]);
    }
    free(schedule->tasks);
    free_open_position(&pipeline->open);

    result->totals.first_length = pipeline->sifted ? pipeline->first_sifted_length : pipeline->first_length;
    is_good = is_good && check_move_count(pipeline, error);
    if (pipeline->has_destination && !is_good) destination_abandon(&pipeline->destination);
    if (pipeline->has_destination && is_good)
        is_good = destination_finish(&pipeline->destination, &result->totals, error);

    double closing_seconds = pipeline->destination.closing_seconds;
    result->seconds = seconds_now() - pipeline->start_time;
    result->serial_share =
        busy_seconds > 0 ? (serial_seconds + closing_seconds) / (busy_seconds + closing_seconds) : 1;
    result->threads = (unsigned)larger(schedule->threads_used, 1);
    return is_good;
}
