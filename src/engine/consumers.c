#include "engine/consumers.h"

static bool fold_fragment(void *context, struct part *fragment, struct error *error) {
    const struct game *game = ((const struct evaluation *)context)->game;
    return game->type->fold(game, fragment_heaps(fragment), fragment->heaps_before, &fragment->fold, error);
}

static bool evaluate_part(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                          struct error *error) {
    const struct evaluation *evaluation = context;
    const struct game *game = evaluation->game;
    struct outcomes outcomes;
    size_t count = part_positions(part);
    for (size_t done = 0; done < count; done += MOST_OUTCOMES) {
        struct batch batch = batch_slice(&part->batch, done, smaller(MOST_OUTCOMES, count - done));
        struct results results = {&batch, &outcomes, part->index + done};
        if (!(part->is_fragment ? game->type->finish(game, part->fold, &outcomes, error)
                                : game->type->evaluate(game, &batch, &outcomes, error)) ||
            (evaluation->take && !evaluation->take(evaluation, &results, sink, totals, error))) {
            error->at += done;
            return false;
        }
        totals->wins += outcomes.win_count;
    }
    totals->heaps += part_heaps(part);
    return true;
}

struct consumer evaluating_consumer(struct evaluation *evaluation) {
    return (struct consumer){.context = evaluation, .fold = fold_fragment, .consume = evaluate_part};
}

static bool write_results(const struct evaluation *evaluation, const struct results *results,
                          struct sink *sink, struct totals *totals, struct error *error) {
    return report_write(evaluation->context, results, sink, totals, error);
}

static bool open_results(void *context, const struct totals *totals, struct buffer *buffer,
                         struct error *error) {
    return report_opening(((const struct evaluation *)context)->context, totals, buffer, error);
}

struct consumer reporting_consumer(struct evaluation *evaluation, const struct game *game,
                                   struct report *report) {
    *evaluation = (struct evaluation){game, write_results, report};
    struct consumer consumer = evaluating_consumer(evaluation);
    consumer.holding = report->fields & FIELDS_FROM_HEAPS ? HOLD_ALL : HOLD_NONE;
    consumer.opening = open_results;
    consumer.opens_with_count = consumer.has_fixed_opening = report->options.style == STYLE_NPY;
    return consumer;
}

static bool write_summary(void *context, const struct totals *totals, struct buffer *buffer,
                          struct error *error) {
    return report_summary(((const struct evaluation *)context)->context, totals, buffer, error);
}

struct consumer summing_consumer(struct evaluation *evaluation, const struct game *game,
                                 struct report_options *options) {
    *evaluation = (struct evaluation){game, NULL, options};
    struct consumer consumer = evaluating_consumer(evaluation);
    consumer.closing = write_summary;
    return consumer;
}

bool check_fields(const struct game *game, const struct report *report, struct error *error) {
    unsigned lacking = report->fields & ((unsigned)game->type->lacks_sum << FIELD_SUM |
                                         (unsigned)game->type->lacks_take << FIELD_TAKE);
    return !lacking || fail(error, ERROR_USAGE, "the game %s has no field '%s'", game->type->name,
                            field_name(lowest_bit(lacking)));
}

static bool write_positions(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                            struct error *error) {
    return writer_write(context, part, sink, totals, error);
}

static bool open_positions(void *context, const struct totals *totals, struct buffer *buffer,
                           struct error *error) {
    const struct writer *writer = context;
    return !writer->format->writer->opening || writer->format->writer->opening(writer, totals, buffer, error);
}

static bool close_positions(void *context, const struct totals *totals, struct buffer *buffer,
                            struct error *error) {
    const struct writer *writer = context;
    return !writer->format->writer->closing || writer->format->writer->closing(writer, totals, buffer, error);
}

struct consumer writing_consumer(struct writer *writer) {
    return (struct consumer){.context = writer,
                             .holding = HOLD_UNKNOWN_LENGTHS,
                             .consume = write_positions,
                             .opening = open_positions,
                             .closing = close_positions,
                             .opens_with_count = writer_opens_with_count(writer),
                             .has_fixed_opening = writer->format->writer == &npy_writer};
}
