/* What a task holds of the input: batches of whole positions, and fragments of those that cross tasks. */
#pragma once

#include "column/given_moves.h"
#include "data/field.h"

#define UNKNOWN UINT64_MAX

struct kept_row {
    uint32_t start, size;
    bool is_copied;
};

/* The cells of a table's rows that go through to the results unread. A row's cells are as RFC 4180 has them,
 * with the separator between. */
struct kept_cells {
    const uint8_t *input, *copies; /* each may be read KEPT_MARGIN past the end of a row */
    const struct kept_row *rows;
    uint8_t separator;
};

enum { KEPT_MARGIN = 32 };

struct game;

struct part {
    struct batch batch; /* in any layout; a fragment is a plain batch of one */

    bool is_fragment;
    bool closes;           /* this fragment is its position's last */
    uint64_t heaps_before; /* in its position's earlier fragments */
    uint64_t whole_length; /* of its position, or UNKNOWN */
    void *fold;            /* the game's fold of its position so far, if the pipeline makes one */
    struct piece *pieces;  /* the pipeline's copies of its position's heaps, if it makes those */

    size_t origin;  /* where the reader found the part, in the reader's own terms */
    size_t clipped; /* how many positions were cut off its start since then */
    /* If a split has left a copy of only some positions, this gives each one's place in the uncopied part.
     * That place, and not the copy's row, leads to its index, kept cells and move. Otherwise it is null. */
    const uint32_t *rows;
    bool needs_check; /* its bytes have a checksum that has not been verified yet */

    const struct game *game; /* null for the game of the whole run */
    /* If not null, the pipeline opens this game for just as long as the part is consumed, since the tables of
     * many games would not fit in memory. Such a part is no fragment. */
    const char *game_name;

    struct given_columns moves;    /* a given move for each position, as the source has it */
    const struct kept_cells *kept; /* of the part as the reader made it; null if it has none */

    /* The part's place among all the positions is known only once the tasks before it are counted. */
    uint64_t index;          /* of its first position in the whole input, from 0 */
    uint64_t positions_done; /* that this run handles before it */
    uint64_t first_length;   /* of the first position that this run handles */

    struct totals *totals; /* of the part's task, to which its consumer adds */
};

/* What one task makes of a source that is not read: some whole positions, or a fragment of one. */
struct position_range {
    uint64_t first, count;
    uint64_t heaps_before, heap_count, whole_length; /* of the fragment; all 0 for whole positions */
};

/* An empty range that starts where the last one ended. */
static inline struct position_range range_after(struct position_range last) {
    return (struct position_range){.first = last.first + last.count,
                                   .heaps_before = last.count ? 0 : last.heaps_before + last.heap_count};
}

/* Makes the range the next fragment of a position. The count is 1 only for the last fragment. */
static inline void range_take_fragment(struct position_range *range, uint64_t whole_length, uint64_t room) {
    range->whole_length = whole_length;
    range->heap_count = smaller(room, whole_length - range->heaps_before);
    range->count = range->heaps_before + range->heap_count == whole_length;
}

/* The lines of tables that gave no position. */
struct skipped {
    uint64_t titles, comments, empty_rows;
};

struct totals {
    uint64_t positions, heaps, wins;
    uint64_t rows; /* of a table of results */
    uint64_t first_length;
    uint64_t grades[GRADE_COUNT];
    unsigned paths; /* the set of enum path, in game/answers.h, by which the positions were answered */
};

static inline struct part whole_part(struct batch batch, size_t origin) {
    return (struct part){.batch = batch, .origin = origin};
}

static inline struct part fragment_part(struct span heaps, uint64_t before, uint64_t whole_length,
                                        size_t origin) {
    return (struct part){.batch = batch_of_one(heaps),
                         .is_fragment = true,
                         .closes = before + heaps.length == whole_length,
                         .heaps_before = before,
                         .whole_length = whole_length,
                         .origin = origin};
}

/* Narrows a part to some of its positions, with all that lies beside them. */
static inline void part_narrow(struct part *part, size_t first, size_t count) {
    part->batch = batch_slice(&part->batch, first, count);
    if (part->rows) part->rows += first;
    part->clipped += part->rows ? 0 : first;
    part->index += part->rows ? 0 : first;
    part->moves.first += part->rows ? 0 : first;
    part->positions_done += first;
}

static inline struct view kept_text(const struct part *part, size_t position) {
    const struct kept_cells *kept = part->kept;
    struct kept_row row = kept->rows[part->clipped + (part->rows ? part->rows[position] : position)];
    return (struct view){(row.is_copied ? kept->copies : kept->input) + row.start, row.size};
}

static inline struct span fragment_heaps(const struct part *part) {
    return batch_position(&part->batch, 0);
}

/* How many positions end in this part. */
static inline size_t part_positions(const struct part *part) {
    return part->is_fragment ? part->closes : part->batch.count;
}

/* How many heaps those positions have. */
static inline uint64_t part_heaps(const struct part *part) {
    if (!part->is_fragment) return batch_heap_count(&part->batch);
    return part->closes ? part->heaps_before + part->batch.length : 0;
}

/* Appends the part to an array of parts, unless it is empty. */
static inline bool add_part(struct buffer *parts, struct part part, struct error *error) {
    bool is_empty = part.is_fragment ? part.batch.length == 0 && !part.closes : part.batch.count == 0;
    return is_empty || buffer_append(parts, &part, sizeof part, error);
}
