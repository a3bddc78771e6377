#include "cli/settings.h"

#include <stdio.h>
#include <sys/random.h>

#include "cli/signals.h"

static const struct range positive = {1, INT64_MAX};

static bool read_format(const struct arguments *arguments, enum option_id option,
                        const struct format **format, struct error *error) {
    return !has_option(arguments, option) || (*format = format_named(arguments->values[option])) ||
           fail_option(arguments, option, "judge, judge-eof, judge-0, rows, csv, tsv, npy or nimb", error);
}

bool read_input_options(const struct invocation *invocation, bool writes_table, struct files *files,
                        struct error *error) {
    static const char *const standard_input = "-";
    const struct arguments *arguments = &invocation->arguments;
    *files = (struct files){.paths = arguments->operand_count ? arguments->operands : &standard_input,
                            .count = larger(arguments->operand_count, 1),
                            .options.columns = arguments->values[OPTION_COLUMNS],
                            .may_map = !has_option(arguments, OPTION_NO_MMAP),
                            .open_name = &loose_ends.input_name};
    if (has_option(arguments, OPTION_NO_HEADER))
        files->options.header = writes_table ? HEADER_IF_WORDS : HEADER_NO;
    if (has_option(arguments, OPTION_HEADER)) files->options.header = HEADER_YES;
    return (writes_table || check_apart(arguments, OPTION_HEADER, OPTIONS(OPTION_NO_HEADER), error)) &&
           read_format(arguments, OPTION_FROM, &files->options.format, error) &&
           read_count_option(arguments, OPTION_WIDTH, positive, &files->options.width, error);
}

bool read_destination_options(const struct arguments *arguments, bool is_binary,
                              struct destination_options *options, struct error *error) {
    const char *path = arguments->values[OPTION_OUTPUT], *zstd = arguments->values[OPTION_ZSTD];
    uint64_t level = DEFAULT_ZSTD_LEVEL;
    if (path && !*path) return fail_option(arguments, OPTION_OUTPUT, "a file's name", error);
    if (zstd && *zstd &&
        !read_count_option(arguments, OPTION_ZSTD, (struct range){1, HIGHEST_ZSTD_LEVEL}, &level, error))
        return false;
    *options = (struct destination_options){.path = path,
                                            .is_binary = is_binary,
                                            .is_compressed = zstd || (path && has_zstd_extension(path)),
                                            .level = (int)level,
                                            .unfinished = &loose_ends.unfinished};
    return true;
}

struct report_options read_answer_options(const struct invocation *invocation) {
    const struct arguments *arguments = &invocation->arguments;
    return (struct report_options){.kernel = &invocation->kernel,
                                   .columns = arguments->values[OPTION_PRINT],
                                   .win = arguments->values[OPTION_WIN],
                                   .lose = arguments->values[OPTION_LOSE],
                                   .has_all_moves = has_option(arguments, OPTION_ALL_MOVES),
                                   .omits_header = has_option(arguments, OPTION_NO_HEADER)};
}

bool read_dtype(const struct arguments *arguments, const struct npy_integer **integer, struct error *error) {
    const char *name = arguments->values[OPTION_DTYPE];
    *integer = npy_integer_named(name ? name : "i64");
    return *integer || fail_option(arguments, OPTION_DTYPE, "u8, u16, u32, u64, i8, i16, i32 or i64", error);
}

bool read_writer_options(const struct invocation *invocation, const char *fallback, struct writer *writer,
                         struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    const char *path = arguments->values[OPTION_OUTPUT];
    *writer = (struct writer){.format = path ? format_for_path(path) : NULL,
                              .kernel = &invocation->kernel,
                              .is_one_line = has_option(arguments, OPTION_ONE_LINE),
                              .omits_header = has_option(arguments, OPTION_NO_HEADER)};
    if (path && has_extension(path, ".jsonl") && !has_option(arguments, OPTION_TO))
        return fail(error, ERROR_USAGE, "jsonl holds results, not positions; use nimsum eval --print heaps");
    if (!read_format(arguments, OPTION_TO, &writer->format, error)) return false;
    if (!writer->format && !(writer->format = format_named(fallback)))
        return read_format(arguments, OPTION_FROM, &writer->format, error);
    if (has_option(arguments, OPTION_PAD) && invocation->game.type->has_tokens)
        return fail(error, ERROR_USAGE,
                    "--pad would put tokens on vertex 0 of the graph, and so change the game");
    return read_count_option(arguments, OPTION_PAD, (struct range){0, INT64_MAX}, &writer->pad, error) &&
           read_dtype(arguments, &writer->integer, error);
}

static bool read_limits(const struct arguments *arguments, struct limits *limits, struct error *error) {
    *limits = NO_LIMITS;
    return read_range_option(arguments, OPTION_COUNT, &limits->count, error) &&
           read_range_option(arguments, OPTION_HEAPS, &limits->heaps, error) &&
           read_range_option(arguments, OPTION_SIZE, &limits->sizes, error) &&
           read_count_option(arguments, OPTION_TOTAL_HEAPS, (struct range){0, UINT64_MAX},
                             &limits->total_heaps, error);
}

bool read_problem(const struct invocation *invocation, struct problem *problem, struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    *problem = (struct problem){
        .game = &invocation->game,
        .layout = {.format = format_named("judge"),
                   .kernel = &invocation->kernel,
                   .is_one_line = has_option(arguments, OPTION_ONE_LINE)},
        .answers = read_answer_options(invocation),
        .ignores_case = has_option(arguments, OPTION_IGNORE_CASE),
        .accepts_any_move = has_option(arguments, OPTION_ANY_MOVE),
        .states_count = has_option(arguments, OPTION_COUNT),
        .states_heaps = has_option(arguments, OPTION_HEAPS),
        .states_sizes = has_option(arguments, OPTION_SIZE),
    };
    return read_format(arguments, OPTION_FROM, &problem->layout.format, error) &&
           read_format(arguments, OPTION_TO, &problem->layout.format, error) &&
           read_count_option(arguments, OPTION_WIDTH, positive, &problem->layout.width, error) &&
           read_limits(arguments, &problem->limits, error);
}

bool read_seed(const struct arguments *arguments, uint64_t *seed, struct error *error) {
    const char *value = arguments->values[OPTION_SEED];
    *seed = 1;
    if (!value || parse_count(value, strlen(value), seed)) return true;
    if (!same_text(value, "random"))
        return fail_option(arguments, OPTION_SEED, "a whole number below 2^64, or random", error);
    if (getrandom(seed, sizeof *seed, 0) != sizeof *seed)
        return fail_system(error, "--seed random", "get random bytes");
    fprintf(stderr, "seed %" PRIu64 "\n", *seed);
    return true;
}
