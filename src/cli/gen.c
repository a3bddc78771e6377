#include <stdio.h>

#include "cli/launch.h"
#include "cli/signals.h"
#include "judge/suite.h"

static bool read_board(const struct arguments *arguments, struct buffer *board, struct shape *shape,
                       struct error *error) {
    const char *list = arguments->values[OPTION_BOARD];
    if (!list) return true;
    shape->sizes = (struct range){0, 0};
    size_t size;
    for (const char *item; (item = next_item(&list, &size));) {
        uint64_t limit;
        if (!parse_count(item, size, &limit))
            return fail_option(arguments, OPTION_BOARD, "whole numbers with commas between, such as 1,3,5,7",
                               error);
        if (!buffer_append(board, &limit, sizeof limit, error)) return false;
        shape->sizes.high = larger(shape->sizes.high, limit);
    }
    shape->board = ITEMS(const uint64_t, *board);
    shape->lengths.low = shape->lengths.high = ITEM_COUNT(uint64_t, *board);
    return check_apart(arguments, OPTION_BOARD, OPTIONS(OPTION_HEAPS, OPTION_SIZE, OPTION_TOTAL_HEAPS),
                       error);
}

static bool read_split(const struct arguments *arguments, struct generator_options *options,
                       struct error *error) {
    const char *side = arguments->values[OPTION_SPLIT];
    options->test_share = SHARE_WHOLE / 10;
    if (!side)
        return !has_option(arguments, OPTION_TEST_SHARE) ||
               fail(error, ERROR_USAGE, "--test-share needs --split train or --split test");
    options->side = same_text(side, "test") ? SIDE_TEST : SIDE_TRAIN;
    return (options->side == SIDE_TEST || same_text(side, "train") ||
            fail_option(arguments, OPTION_SPLIT, "train or test", error)) &&
           read_share_option(arguments, OPTION_TEST_SHARE, &options->test_share, error);
}

/* A range of counts is settled by the seed, and the heaps then share out --total-heaps evenly. */
static bool read_shape(const struct arguments *arguments, const struct problem *problem,
                       struct generator_options *options, struct error *error) {
    static const struct limits usual = {{10, 10}, {1, 8}, {1, 100}, UINT64_MAX};
    struct limits limits;
    if (!settle_limits(problem, has_option(arguments, OPTION_PROBLEM) ? JUDGE_DEFAULTS : usual, &limits,
                       error))
        return false;
    struct random random = random_stream(options->seed, UINT64_MAX);
    options->count = random_in(&random, limits.count);
    if (limits.total_heaps < UINT64_MAX && options->count)
        limits.heaps.high = smaller(limits.heaps.high, limits.total_heaps / options->count);
    options->shape = (struct shape){.lengths = limits.heaps, .sizes = limits.sizes};
    return true;
}

static bool read_generator_options(const struct arguments *arguments, const struct problem *problem,
                                   struct buffer *board, struct generator_options *options,
                                   struct error *error) {
    *options = (struct generator_options){.lists_all = has_option(arguments, OPTION_ALL),
                                          .is_balanced = has_option(arguments, OPTION_LOSING)};
    if (has_option(arguments, OPTION_SHARD) && has_option(arguments, OPTION_SEED) &&
        same_text(arguments->values[OPTION_SEED], "random"))
        return fail(error, ERROR_USAGE,
                    "the shards of a dataset need one seed, so --shard cannot take --seed random");
    if (!check_apart(arguments, OPTION_ALL, OPTIONS(OPTION_COUNT, OPTION_LOSING, OPTION_TOTAL_HEAPS),
                     error) ||
        !read_share_option(arguments, OPTION_LOSING, &options->losing_share, error) ||
        !read_split(arguments, options, error) || !read_seed(arguments, &options->seed, error) ||
        !read_shape(arguments, problem, options, error) ||
        !read_board(arguments, board, &options->shape, error))
        return false;
    return !problem->layout.width || options->shape.lengths.low == problem->layout.width ||
           fail(error, ERROR_USAGE, "--board must have as many heaps as --width says");
}

static bool write_positions(const struct invocation *invocation, const struct problem *problem,
                            struct generator_options *options, struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    struct writer writer;
    if (!read_writer_options(invocation, problem->layout.format->name, &writer, error)) return false;
    writer.width = problem->layout.width;
    if (writer.width && writer.pad > writer.width && writer.format->writer == &judge_writer)
        return fail(error, ERROR_USAGE, "--pad would make the cases longer than --width");
    if (!has_option(arguments, OPTION_DTYPE)) writer.integer = npy_integer_for(options->shape.sizes.high);
    options->needs_whole_positions = writer.width && writer.format->ending == ENDS_WITH_ZERO;

    struct generator generator;
    bool is_done =
        generator_open(&generator, options, &invocation->game, error) &&
        launch(invocation, writing_consumer(&writer), writer.format->magic != NULL, NULL, &generator, error);
    generator_close(&generator);
    return is_done;
}

static bool write_suite(const struct arguments *arguments, const struct problem *problem,
                        struct error *error) {
    const char *folder = arguments->values[OPTION_SUITE];
    uint64_t seed;
    size_t count;
    if (!check_apart(arguments, OPTION_SUITE,
                     OPTIONS(OPTION_OUTPUT, OPTION_ZSTD, OPTION_SHARD, OPTION_ALL, OPTION_BOARD,
                             OPTION_LOSING, OPTION_SPLIT, OPTION_TEST_SHARE, OPTION_PAD),
                     error) ||
        !read_seed(arguments, &seed, error) ||
        !save_suite(problem, seed, folder, &loose_ends.unfinished, &count, error))
        return false;
    fprintf(stderr, "wrote %zu test%s to %s\n", count, plural(count), folder);
    return true;
}

static bool run(struct invocation *invocation, struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    struct problem problem;
    if (!read_problem(invocation, &problem, error)) return false;
    if (has_option(arguments, OPTION_SUITE)) return write_suite(arguments, &problem, error);
    struct buffer board = {0};
    struct generator_options options;
    bool is_done = read_generator_options(arguments, &problem, &board, &options, error) &&
                   write_positions(invocation, &problem, &options, error);
    buffer_free(&board);
    return is_done;
}

const struct command gen_command = {
    .name = "gen",
    .operands = "",
    .summary = "make positions, or a problem's test suite",
    .bit = GEN,
    .run = run,
    USUAL_STATUSES,
    .details =
        "Draws heap counts and sizes uniformly. The same options give the same positions on every machine "
        "and in every release. A RANGE is A..B, both ends included, or one number; numbers may be written "
        "as 1e9.",
    .examples = "  nimsum gen --count 1e8 --heaps 3..16 --size 1..1e9 --losing 0.5 --seed 7 -o big.nimb.zst\n"
                "  nimsum gen --count 1e6 --heaps 6 --losing 0.5 --split train -o train.npy\n"
                "  nimsum gen --all --board 1,3,5,7 --to csv\n"
                "  nimsum gen --problem luogu-p2197 --suite tests\n",
};
