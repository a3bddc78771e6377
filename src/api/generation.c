/* The commands that write positions: convert, and gen with the generator that its options describe. */
#include "api/run.h"
#include "contest/drawing.h"

static const struct report_options heaps_alone = {.fields = FIELDS(FIELD_HEAPS)};

/* `fallback` is the format if neither `to` nor the output's name gives one. */
static bool setup_position_writer(const nimsum_job *job, const struct format *fallback,
                                  struct position_writer *writer, struct error *error) {
    const struct options *options = &job->options;
    *writer = (struct position_writer){.format = named_format(options),
                                       .kernel = job->kernel,
                                       .has_planes = options->planes,
                                       .is_one_line = options->one_line,
                                       .omits_header = options->no_header,
                                       .pad = options->pad,
                                       .integer = dtype_or(options, "i64")};
    if (!setup_position_format(options, &writer->format, error)) return false;
    if (writer->format && writer->format->results && !writer->format->positions)
        return fail(error, ERROR_USAGE,
                    "%s holds results, not positions; use nimsum eval " OPTION("print heaps"),
                    writer->format->name);
    if (!writer->format || !writer->format->positions) writer->format = fallback;
    return true;
}

bool run_convert(nimsum_job *job, struct error *error) {
    struct position_writer writer;
    if (writes_to_memory(job)) return launch_to_memory(job, heaps_alone, error);
    return setup_position_writer(job, &judge_format, &writer, error) &&
           launch(job, writing_consumer(&writer), writer.format, error);
}

/* Zero a generation and plan it. Opening it makes the job's generator the job's source. */
struct generation {
    struct problem problem;
    struct sampling sampling;
    bool writes_judge_text; /* which alone can hold a case's parameters */
    struct generator_options options;
};

static bool can_be_drawn(const struct generator_options *options, const struct game *game) {
    struct generator generator;
    struct error unused;
    bool is_open = generator_open(&generator, options, game, &unused);
    generator_close(&generator);
    return is_open;
}

/* A range of counts is settled by the seed, and the heaps then share out `total-heaps` evenly. If that leaves
 * the positions too short to be balanced, the count is halved. */
static bool settle_shape(const struct options *given, const struct problem *problem,
                         struct generator_options *options, struct error *error) {
    static const struct limits usual = {{10, 10}, {1, 8}, {1, 100}, UINT64_MAX};
    struct limits limits;
    if (!settle_limits(problem, given->problem ? JUDGE_DEFAULTS : usual, &limits, error)) return false;
    struct random random = random_stream(options->seed, UINT64_MAX);
    options->count = random_in(&random, limits.count);
    for (;; options->count = larger(options->count / 2, limits.count.low)) {
        options->shape = (struct shape){.lengths = limits.heaps, .sizes = limits.sizes};
        uint64_t *longest = &options->shape.lengths.high;
        if (limits.total_heaps < UINT64_MAX && options->count)
            *longest = smaller(*longest, limits.total_heaps / options->count);
        if (!options->is_balanced || *longest == limits.heaps.high || options->count == limits.count.low ||
            given->board.count || can_be_drawn(options, problem->game))
            return true;
    }
}

static bool generation_plan(struct generation *generation, const nimsum_job *job, struct error *error) {
    const struct options *given = &job->options;
    struct problem *problem = &generation->problem;
    struct generator_options *options = &generation->options;
    if (!read_problem(job, problem, error)) return false;
    *options = (struct generator_options){.lists_all = given->all,
                                          .is_balanced = has_option(given, OPTION_LOSING),
                                          .losing_share = given->losing,
                                          .is_unique = given->unique && !given->all,
                                          .is_stratified = given->stratify,
                                          .is_playable = given->playable,
                                          .pad = given->pad,
                                          .side = job->side,
                                          .seed = given->seed.number};
    if (!settle_shape(given, problem, options, error)) return false;
    if (given->stratify && !(given->all && options->side.name))
        return fail(error, ERROR_USAGE, OPTION("stratify") " needs " OPTION("all") " and " OPTION("split"));
    counts_value board = given->board;
    if (board.count)
        options->shape = (struct shape){.lengths = {board.count, board.count}, .board = board.items};
    for (size_t heap = 0; heap < board.count; heap++)
        options->shape.sizes.high = larger(options->shape.sizes.high, board.items[heap]);
    return !given->width || options->shape.lengths.low == given->width ||
           fail(error, ERROR_USAGE, OPTION("board") " must have as many heaps as " OPTION("width") " says");
}

static void note_missing_verdict(const struct generator *generator, const nimsum_job *job) {
    enum { SMALL_BOARD = 1 << 16 }; /* a run that only draws looks through so many positions at most */
    const struct generator_options *options = &generator->options;
    bool is_win;
    if (options->side.name && !options->is_balanced && !options->draw &&
        !job->game->type->needs_distinct_heaps &&
        find_missing_verdict(generator, options->lists_all ? MOST_STRATIFIED : SMALL_BOARD, &is_win))
        job_note(job, true, "the %s side has no %s within these limits%s", options->side.name,
                 is_win ? "win" : "loss",
                 options->is_stratified
                     ? ", which hold too few for every side to get one"
                     : "; " OPTION("all") " with " OPTION("stratify") " gives each side its share");
}

/* The generator knows nothing of parameters or order, and of distinct heaps only if the game needs them. */
static bool follow_rules(struct generation *generation, const nimsum_job *job, struct error *error) {
    const struct problem *problem = &generation->problem;
    enum option_id rule = problem->is_described ? OPTION_CASE
                          : problem->is_sorted  ? OPTION_SORTED
                                                : OPTION_DISTINCT;
    if (rule == OPTION_DISTINCT && (!problem->is_distinct || job->game->type->needs_distinct_heaps))
        return true;
    if (problem->is_described && !generation->writes_judge_text)
        return fail(
            error, ERROR_USAGE,
            "the cases that " OPTION("case") " describes can be written only as judge, judge-eof or judge-0");
    enum option_id other = first_present(
        &job->options, OPTIONS(OPTION_ALL, OPTION_BOARD, OPTION_PAD,
                               rule == OPTION_CASE ? OPTION_SPLIT : OPTION_END, OPTION_PLAYABLE));
    if (other != OPTION_END) return fail_together(rule, other, error);
    return sample_by_rules(&generation->sampling, problem, &generation->options, error);
}

static bool generation_open(struct generation *generation, nimsum_job *job, struct error *error) {
    if (!follow_rules(generation, job, error)) return false;
    if (job->options.sampler == 1 && generation->options.is_balanced && !generation->options.draw &&
        game_has_classes(job->game))
        return fail(error, ERROR_USAGE,
                    OPTION("sampler 1") " is gone for %s; leave it out, or use nimsum 1.1.0 to draw the same "
                                        "positions again",
                    job->game->type->name);
    if (!generator_open(&job->generator, &generation->options, job->game, error)) return false;
    note_missing_verdict(&job->generator, job);
    job->source = (struct source){&generator_type, .own = &job->generator};
    return true;
}

bool run_gen(nimsum_job *job, struct error *error) {
    struct generation generation = {0};
    const struct problem *problem = &generation.problem;
    struct position_writer writer;
    if (!generation_plan(&generation, job, error)) return false;
    if (writes_to_memory(job))
        return generation_open(&generation, job, error) && launch_to_memory(job, heaps_alone, error);
    if (!setup_position_writer(job, problem->format, &writer, error)) return false;
    writer.width = job->options.width;
    writer.cases = problem->is_described ? &problem->cases : NULL;
    generation.writes_judge_text = writer.format->ending != HAS_NO_CASES;
    if (writer.width && writer.pad > writer.width && generation.writes_judge_text)
        return fail(error, ERROR_USAGE, OPTION("pad") " would make the cases longer than " OPTION("width"));
    if (!job->options.dtype) writer.integer = integer_type_for(generation.options.shape.sizes.high);
    generation.options.needs_whole_positions = writer.width && writer.format->ending == ENDS_WITH_ZERO;
    return generation_open(&generation, job, error) &&
           launch(job, writing_consumer(&writer), writer.format, error);
}

/* A job for gen may be the source of another job, and its options are read anew for each run. */
static bool run_generator_job(const struct source *source, struct pass *pass, struct error *error) {
    nimsum_job *job = source->own;
    struct generation generation = {0};
    bool is_done = job_begin(job, error);
    if (!pass->shard.count) pass->shard = job->options.shard;
    is_done = is_done && generation_plan(&generation, job, error) &&
              generation_open(&generation, job, error) && job->source.type->run(&job->source, pass, error);
    job_end(job);
    return is_done;
}

static bool outline_generator_job(const struct source *source, nimsum_outline *outline, struct error *error) {
    nimsum_job *job = source->own;
    struct generation generation = {0};
    const struct generator_options *options = &generation.options;
    bool is_good = job_begin(job, error) && generation_plan(&generation, job, error);
    if (is_good) {
        uint64_t longest = larger(options->shape.lengths.high, options->pad);
        if (!options->lists_all) outline->positions = options->count;
        if (larger(options->shape.lengths.low, options->pad) == longest) outline->length = longest;
        outline->type = dtype_or(&job->options, integer_type_for(options->shape.sizes.high)->name)->name;
    }
    job_end(job);
    return is_good;
}

const struct source_type generator_job_type = {"generated", run_generator_job, outline_generator_job, NULL};
