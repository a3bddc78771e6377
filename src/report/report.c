/* Which fields a report has. */
#include "report/report.h"

/* The heaps of a game keep their number, so every format can hold them. */
static bool choose_columns(struct result_writer *writer, const enum field *list, bool plays,
                           struct error *error) {
    const struct result_writer_type *type = writer->format->results;
    size_t count = 0;
    for (; list[count] != FIELD_NONE; count++) {
        enum field field = list[count];
        if (!type->may_repeat_fields && is_among(field, writer->fields))
            return fail(error, ERROR_USAGE,
                        OPTION("print") " names %s twice, and a table's columns must differ",
                        field_name(field));
        if (!is_among(field, type->fields) && !(plays && field == FIELD_HEAPS))
            return fail(error, ERROR_USAGE, "%s holds only numbers, so it cannot hold %s; use csv or jsonl",
                        writer->format->name, field_name(field));
        writer->columns[count] = field;
        writer->fields |= 1U << field;
    }
    writer->columns[count] = FIELD_NONE;
    return true;
}

static bool check_needs(const struct report_options *options, const struct game *game, enum field field,
                        struct error *error) {
    unsigned needs = field_rows[field].needs;
    char what[32];
    snprintf(what, sizeof what, "the field '%s'", field_name(field));
    if (needs & NEEDS_TAKES && !require_takes(game, what, error)) return false;
    if (needs & NEEDS_GRADE && !options->has_moves && !options->plays)
        return fail(error, ERROR_USAGE,
                    "%s needs the moves to grade: give eval " OPTION("moves HEAP,TAKE") " or " OPTION(
                        "moves-from FILE"),
                    what);
    if (needs & NEEDS_MAX_TAKE && !options->actions.max_take)
        return fail(error, ERROR_USAGE,
                    "%s needs the largest take that it has room for: give " OPTION("max-take M"), what);
    return !(needs & NEEDS_PLAY) || options->plays || fail(error, ERROR_USAGE, "%s is only for play", what);
}

static bool check_game(const struct report *report, const struct game *game, struct error *error) {
    const struct report_options *options = &report->options;
    unsigned lacking = report->writer.fields & game->type->lacks;
    for (unsigned left = report->writer.fields; left; left &= left - 1)
        if (field_rows[lowest_bit(left)].needs & ~(unsigned)ANSWERED_NEEDS &&
            !check_needs(options, game, lowest_bit(left), error))
            return false;
    if (lacking)
        return fail(error, ERROR_USAGE, "the game %s has no field '%s'", game->type->name,
                    field_name(lowest_bit(lacking)));
    return !(report->writer.fields & MOVE_FIELDS) || game_has_field(game, FIELD_COUNT) ||
           !(options->has_all_moves || options->picks_at_random) ||
           fail(error, ERROR_USAGE, "%s needs all the winning moves, and the game %s gives only one",
                options->has_all_moves ? OPTION("all-moves") : OPTION("pick random"), game->type->name);
}

/* With all moves and in play, the report has its moves from elsewhere. */
static struct question question_of(const struct report *report) {
    const struct report_options *options = &report->options;
    unsigned needs =
        (needs_of(report->writer.fields) & ANSWERED_NEEDS) | NEEDS_WIN | (options->keep ? NEEDS_HEAPS : 0);
    if (needs & NEEDS_MOVE && (options->has_all_moves || options->plays))
        needs = (needs & ~(unsigned)(NEEDS_MOVE | NEEDS_SIZES)) | NEEDS_OUTCOMES;
    return (struct question){needs, options->picks_at_random, options->seed,
                             .given.is_zero_based = options->is_zero_based, .actions = options->actions};
}

bool report_open(struct report *report, const struct report_options *options, const struct game *game,
                 struct error *error) {
    struct result_writer *writer = &report->writer;
    report->options = *options;
    *writer = (struct result_writer){
        .format = options->format,
        .kernel = game->setup.kernel,
        .verdicts = {options->lose ? options->lose : "No", options->win ? options->win : "Yes"},
        .join = options->format->results == text_format.results ? options->join : NULL,
        .omits_header = options->omits_header,
        .integer = options->integer,
        .keep = options->keep,
        .max_take = options->actions.max_take,
        .own = options->own};
    const struct result_writer_type *type = writer->format->results;
    if (writer->keep && !type->holds_text)
        return fail(error, ERROR_USAGE,
                    "%s holds only numbers, so it has no room for " OPTION("keep") "; use csv or jsonl",
                    writer->format->name);
    if (!choose_columns(writer, options->fields ? options->fields : FIELDS(type->default_field),
                        options->plays, error) ||
        (type->open && !type->open(writer, error)))
        return false;
    report->question = question_of(report);
    return check_game(report, game, error);
}

void report_close(struct report *report) {
    const struct format *format = report->writer.format;
    if (format && format->results->close) format->results->close(&report->writer);
}

bool report_summary(void *context, const struct totals *totals, struct buffer *buffer, struct error *error) {
    const struct report *report = context;
    struct tally tallies[4 + GRADE_COUNT] = {{"positions", totals->positions},
                                             {"heaps", totals->heaps},
                                             {"wins", totals->wins},
                                             {"losses", totals->positions - totals->wins}};
    size_t count = COUNT_OF(tallies) - GRADE_COUNT;
    for (enum grade grade = 0; report->options.has_moves && grade < GRADE_COUNT; grade++)
        tallies[count++] = (struct tally){grade_name(grade), totals->grades[grade]};
    return report->writer.format->results->summary(&report->writer, tallies, count, buffer, error);
}
