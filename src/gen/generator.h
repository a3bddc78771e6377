/* Positions from a seed. Each depends only on the options and its own index, so threads and shards share
 * nothing. */
#pragma once

#include "base/key_table.h"
#include "data/part.h"
#include "gen/split.h"
#include "gen/verdicts.h"

enum { MOST_STRATIFIED = 100000000 }; /* positions */

struct generator_options {
    struct shape shape;
    uint64_t count, seed;
    bool lists_all;
    bool is_balanced;
    uint64_t losing_share; /* in parts of SHARE_WHOLE */
    struct side side;
    bool is_stratified; /* the side of a listing is given its share of the losses and of the wins */
    bool is_playable;   /* leaves out the positions with no move */
    bool is_unique;     /* see unique.h */
    uint64_t pad; /* the length that the caller fills positions up to, which may make two of them equal */
    bool needs_whole_positions; /* the caller takes no fragments */

    /* May be null. Appends one position as uint64_t, by rules that the generator does not know. `is_win` is
     * null where either verdict will do. Any thread may call it. */
    bool (*draw)(const void *context, struct random *random, const bool *is_win, struct buffer *heaps,
                 struct error *error);
    const void *draw_context;
};

/* A keyed shuffle of the indexes, which scatters the losses. */
struct shuffle {
    uint64_t count, key;
    unsigned half; /* the bits of a column */
    uint64_t rows;
    uint16_t *steps; /* by line, which is a row or a column, and by round; null if there are too many */
};

struct generator {
    const struct game *game;
    struct generator_options options;
    uint64_t count; /* of indexes; with `lists_all` and a filter, only some of them give a position */
    uint64_t losses;
    uint64_t position_key;
    struct shuffle shuffle;
    struct verdicts verdicts;
    struct key_table own_kinds; /* the hashes that a stratified side holds */
};

/* Close the generator even if this fails. */
bool generator_open(struct generator *generator, const struct generator_options *options,
                    const struct game *game, struct error *error);
void generator_close(struct generator *generator);

/* Whether some positions within the limits are not wanted, whatever their verdict. */
static inline bool has_filter(const struct generator_options *options) {
    return options->side.name || options->is_playable;
}

static inline bool generator_skips_indexes(const struct generator *generator) {
    return generator->options.lists_all && has_filter(&generator->options);
}

/* Whether the limits hold a loss, or else a win, though the generator's side holds none. It says no if the
 * limits hold more than `most` positions, or one that the game refuses. */
bool find_missing_verdict(const struct generator *generator, uint64_t most, bool *is_win);

/* Gives the range that follows `last` and makes about `task_size` bytes of text, before index `end`. */
struct position_range generator_plan(const struct generator *generator, struct position_range last,
                                     uint64_t end, size_t task_size);

/* Makes a range's positions. The part points into `heaps` and `starts`. */
bool generator_make(const struct generator *generator, struct position_range range, struct buffer *heaps,
                    struct buffer *starts, struct buffer *scratch, struct part *part, struct error *error);

/* The rest is for this folder alone. */

enum { GROUP = 256 }; /* positions whose heaps tend to fit the first-level cache */

/* Each takes up to GROUP positions, fills an empty buffer with their heaps as uint64_t, and writes the starts
 * after the first, which is 0. Drawing also takes a fragment. Listing takes no heed of the filters. */
bool draw_positions(const struct generator *generator, struct position_range range, struct buffer *heaps,
                    uint32_t *starts, struct error *error);
bool list_positions(const struct generator *generator, struct position_range range, struct buffer *heaps,
                    uint32_t *starts, struct error *error);

static inline struct batch batch_of_group(const void *heaps, const uint32_t *starts, size_t count,
                                          const struct shape *shape) {
    return (struct batch){heaps, sizeof(uint64_t), .count = count, .length = shape->lengths.low,
                          .starts = shape->lengths.low == shape->lengths.high ? NULL : starts};
}

/* Goes through the positions of a generator on one thread. It has its own copy of the generator, whose keys
 * and options the caller may change. */
struct position_stream {
    struct generator generator;
    uint64_t next;      /* index */
    struct batch batch; /* the positions at hand */
    struct buffer heaps, starts, scratch;
};

/* Steps over at least one index, and at most `most`: fewer where the positions are long. */
bool next_positions(struct position_stream *stream, uint64_t most, struct error *error);
void position_stream_close(struct position_stream *stream);

/* Deals the listing's positions to the sides, and fills `own_kinds`. */
bool stratify(struct generator *generator, struct error *error);

/* Writes 1 for each of up to GROUP positions that passes the filters, and else 0. */
void mark_wanted(const struct generator *generator, const struct batch *batch, uint8_t *marks);

/* A half rounds up. */
static inline uint64_t share_of(uint64_t count, uint64_t share) {
    return (uint64_t)(((uint128)count * share + SHARE_WHOLE / 2) / SHARE_WHOLE);
}

/* Counts the positions within the shape. Returns false if there are more than 2^63. */
bool listing_count(const struct shape *shape, uint64_t *count);

bool shuffle_open(struct shuffle *shuffle, uint64_t count, uint64_t key, struct error *error);

/* Says which positions are to be wins: all, with no balance. The shuffle makes the count of losses exact. */
void choose_wins(const struct generator *generator, uint64_t first, size_t count, uint8_t *wins);
