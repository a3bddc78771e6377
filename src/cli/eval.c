#include <stdio.h>

#include "cli/launch.h"

static bool read_style(const struct arguments *arguments, enum report_style *style, struct error *error) {
    const char *path = arguments->values[OPTION_OUTPUT];
    if (has_option(arguments, OPTION_TO))
        return report_style_named(arguments->values[OPTION_TO], style) ||
               fail_option(arguments, OPTION_TO, "text, csv, tsv, jsonl or npy for results", error);
    for (size_t index = STYLE_TEXT + 1; path && report_style_name(index); index++) {
        char extension[16];
        snprintf(extension, sizeof extension, ".%s", report_style_name(index));
        if (has_extension(path, extension)) *style = (enum report_style)index;
    }
    const struct format *format = path && *style == STYLE_TEXT ? format_for_path(path) : NULL;
    return !format ||
           fail(error, ERROR_USAGE, "%s holds positions, not results; use nimsum convert", format->name);
}

static bool run(struct invocation *invocation, struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    const struct game *game = &invocation->game;
    struct report_options options = read_answer_options(invocation);
    struct files files;
    if (!read_style(arguments, &options.style, error) || !read_dtype(arguments, &options.integer, error) ||
        !read_input_options(invocation, options.style == STYLE_CSV || options.style == STYLE_TSV, &files,
                            error))
        return false;
    bool is_summary = has_option(arguments, OPTION_SUMMARY), is_binary = options.style == STYLE_NPY;
    if (is_summary && is_binary)
        return fail(error, ERROR_USAGE, "--summary is written as text, csv, tsv or jsonl, not as npy");

    struct report report;
    struct evaluation evaluation;
    bool is_done = report_open(&report, &options, game_move_finder(game), error) &&
                   check_fields(game, &report, error) &&
                   launch(invocation,
                          is_summary ? summing_consumer(&evaluation, game, &options)
                                     : reporting_consumer(&evaluation, game, &report),
                          is_binary, &files, NULL, error);
    report_close(&report);
    return is_done;
}

const struct command eval_command = {
    .name = "eval",
    .operands = " [FILE...]",
    .summary = "say who wins each position",
    .bit = EVAL,
    .run = run,
    .operand_counts = ANY_NUMBER,
    USUAL_STATUSES,
    .details =
        "Prints Yes for each position that the player to move wins, and No for each other. With no FILE, or "
        "with -, it reads standard input. Judge text is T, then T cases, each n and n heaps. Exit status: 0 "
        "done, 1 bad input or failed I/O, 2 bad usage.",
    .examples = "  nimsum positions.txt\n"
                "  nimsum --summary big.nimb.zst\n"
                "  nimsum --game misere --print heaps,win,heap,take positions.csv -o labels.csv\n"
                "  echo 3,6,9 | nimsum --win 'take {take} from heap {heap}' --lose resign\n",
};
