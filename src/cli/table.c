#include "base/decimal.h"
#include "cli/settings.h"

enum { LINES_A_WRITE = 1 << 14 };

static bool write_out(struct destination *destination, struct buffer *text, struct error *error) {
    uint64_t offset = 0;
    return (!destination->options.is_compressed ||
            compress_buffer(&destination->compressor, destination->options.level, text, error)) &&
           destination_place(destination, 0, text, &offset, error) &&
           destination_fill(destination, text, offset, error);
}

static bool write_values(const struct game *game, uint64_t last, struct destination *destination,
                         struct buffer *text, struct error *error) {
    uint64_t value;
    if (!game_heap_value(game, last, &value, error))
        return error->kind == ERROR_INPUT && error_prefix(error, "the table ");
    for (uint64_t heap = 0;; heap++) {
        if (!buffer_reserve(text, (size_t)2 * DECIMAL_ROOM, error)) return false;
        uint8_t *end = write_decimal(buffer_end(text), heap);
        *end++ = ' ';
        end = write_decimal(end, game->type->heap_rule->value(game, heap));
        *end++ = '\n';
        buffer_commit(text, end);
        if (heap == last) return write_out(destination, text, error);
        if ((heap + 1) % LINES_A_WRITE == 0 && !write_out(destination, text, error)) return false;
    }
}

static bool write_period(const struct game *game, struct destination *destination, struct buffer *text,
                         struct error *error) {
    struct period period;
    if (!game->type->heap_rule->prove_period)
        return fail(error, ERROR_INPUT, "no period is proved: the values of %s follow no periodic rule",
                    game->type->name);
    return game->type->heap_rule->prove_period(game, &period, error) &&
           buffer_print(text, error, "preperiod %" PRIu64 " period %" PRIu64 "\n", period.preperiod,
                        period.length) &&
           write_out(destination, text, error);
}

static bool run(struct invocation *invocation, struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    const struct game *game = &invocation->game;
    bool wants_period = has_option(arguments, OPTION_PERIOD);
    if (wants_period == has_option(arguments, OPTION_UPTO))
        return fail(error, ERROR_USAGE, "table needs either --upto N or --period");
    if (!game->type->heap_rule)
        return fail(error, ERROR_USAGE,
                    "%s is no sum of independent heaps, so it has no table of Grundy values",
                    game->type->name);
    uint64_t last = 0;
    struct destination_options options;
    struct destination destination;
    const struct consumer no_edges = {0};
    if (!read_count_option(arguments, OPTION_UPTO, (struct range){0, UINT64_MAX}, &last, error) ||
        !read_destination_options(arguments, false, &options, error) ||
        !destination_open(&destination, &options, &no_edges, 0, error))
        return false;
    struct buffer text = {0};
    bool is_written = wants_period ? write_period(game, &destination, &text, error)
                                   : write_values(game, last, &destination, &text, error);
    buffer_free(&text);
    if (!is_written) destination_abandon(&destination);
    return is_written && destination_finish(&destination, &(struct totals){0}, error);
}

const struct command table_command = {
    .name = "table",
    .operands = "",
    .summary = "print a game's Grundy values, or prove their period",
    .bit = TABLE,
    .run = run,
    USUAL_STATUSES,
    .details =
        "With --upto, prints a heap and its value on each line, as an OEIS b-file does. With --period, "
        "prints "
        "the smallest period and the first heap from which it holds, or exits 1 if none is proved within "
        "the --table-limit.",
    .examples = "  nimsum table --game grundy --upto 100\n"
                "  nimsum table --game octal:0.77 --period\n",
};
