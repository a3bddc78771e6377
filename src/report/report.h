/* Works out the fields that a format is to write, as columns. Any number of threads may use one report. */
#pragma once

#include "format/writer.h"
#include "game/answers.h"
#include "gen/split.h"

struct report_options {
    const struct format *format;
    const enum field *fields; /* up to FIELD_NONE; null for the format's default */
    const char *win, *lose;   /* null for Yes and No */
    const char *join;         /* stands between the moves of a position in place of a line break; or null */
    bool has_all_moves, omits_header;
    bool counts_from_zero;         /* in `index` */
    bool has_moves, is_zero_based; /* the positions come with moves, for `grade` */
    struct actions actions;
    bool picks_at_random;
    uint64_t seed;
    bool plays;          /* each position is played out */
    uint64_t players[2]; /* each one's share of random moves */
    struct side side;    /* in play, only the rows whose position is on this side are written */
    const struct integer_type *integer;
    struct keep *keep; /* may be null */
    void *own;         /* for a format that is handed its state */
};

struct report {
    struct report_options options;
    struct result_writer writer;
    struct question question; /* what the game is asked about every batch, but for the batch's own members */
};

/* Close the report even if this fails. A field that the game lacks is an error. */
bool report_open(struct report *report, const struct report_options *options, const struct game *game,
                 struct error *error);
void report_close(struct report *report);

/* The answers to the report's question about up to MOST_OUTCOMES positions, and the place of those. If a
 * position came in fragments that nobody needed whole, the batch has only the last of them. */
struct evaluated {
    const struct game *game;
    const struct answers *answers;
    const struct part *part; /* starts with those positions, but may have more; its totals count the rows */
    struct sink *sink;       /* for the results */
    const uint64_t *games, *plies; /* in play: the number of each position's game and ply, from 1 */
};

/* A fault is at a position, and its message goes on from "position N". Success leaves the error alone. */
bool report_write(const struct report *report, const struct evaluated *evaluated, struct error *error);

/* A game's rows are far larger than its position, so a task takes few. Its output can then wait in memory,
 * and its thread need not wait for its turn. */
enum { PLAY_TASK_SIZE = 4 << 10 };

/* As report_write(), but plays plain rows out, and writes a row for each move. */
bool report_play(const struct report *report, const struct evaluated *evaluated, struct error *error);

bool report_summary(void *report, const struct totals *totals, struct buffer *buffer, struct error *error);
