/* The two consumers that the commands use. Each keeps the pointer that it is given. */
#pragma once

#include "engine/consumer.h"
#include "format/writer.h"
#include "game/game.h"
#include "report/report.h"

struct evaluation {
    const struct game *game;
    /* Takes the outcomes, on any thread. If it is null, they are only counted. */
    bool (*take)(const struct evaluation *evaluation, const struct results *results, struct sink *sink,
                 struct totals *totals, struct error *error);
    void *context;
};

struct consumer evaluating_consumer(struct evaluation *evaluation);
struct consumer reporting_consumer(struct evaluation *evaluation, const struct game *game,
                                   struct report *report);
struct consumer summing_consumer(struct evaluation *evaluation, const struct game *game,
                                 struct report_options *options);
struct consumer writing_consumer(struct writer *writer);

/* Fails if the report prints a field that the game lacks. */
bool check_fields(const struct game *game, const struct report *report, struct error *error);
