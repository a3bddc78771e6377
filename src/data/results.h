/* Results as columns: what a report works out, and every format writes. */
#pragma once

#include "data/part.h"

/* With all moves, a position has a row for each of its winning moves. */
enum { FOLLOWS_OWN_ROW = 1, PRECEDES_OWN_ROW = 2 };

/* Up to MOST_OUTCOMES rows. Only the fields that the writer asked for are filled in. */
struct results {
    size_t count;
    const uint8_t *wins;     /* 1 or 0 for each row */
    const uint8_t *has_move; /* the same, for a move field in text, and for `next` */

    /* By field, each of whatever width holds it; flags and words are bytes. In a row with no move, a move
     * field is 0, or UINT64_MAX if it is signed. `heap` is there whenever any move field is. */
    struct span numbers[FIELD_NONE];
    /* By field, as plain rows; see row_list(). A move field's list means nothing in a row with no move. */
    struct batch lists[FIELD_NONE];

    const struct batch *positions; /* plain rows if the writer keeps columns or has lists; else any layout */
    const struct kept_cells *kept; /* may be null */
    uint64_t first_index;          /* by which the kept cells of the first position are found */
    uint64_t positions_done;       /* by this run before these */
    uint64_t first_length;         /* of the first position that this run handles */
    const uint32_t *position_of;   /* for each row; null if rows and positions go one to one */
    const uint8_t *neighbours;     /* for each row, the flags above; null in the same case */
};

static inline size_t row_position(const struct results *results, size_t row) {
    return results->position_of ? results->position_of[row] : row;
}

/* A move field has a list for each row. Any other has one for each position, which all its rows share. */
static inline struct span row_list(const struct results *results, enum field field, size_t row) {
    return batch_position(&results->lists[field],
                          is_among(field, MOVE_FIELDS) ? row : row_position(results, row));
}
