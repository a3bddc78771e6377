/* The rows of one chunk, and the paths to them. The slow path reads a record at a time with the tokeniser. It
 * takes any record, and alone reports faults; the faster paths hand it all that they are unsure of. */
#pragma once

#include "format/table/roles.h"
#include "format/text/tiles.h"

struct rows {
    /* The cut sets these. The layout is null if the chunk has no rows. */
    const struct row_layout *layout;
    struct view text;
    size_t start;                      /* after the top of the table */
    bool starts_in_line, ends_in_line; /* it has only a fragment of its first line, or of its only one */

    struct chunk *chunk; /* takes the kept cells and the moves; its `notes` are the last record's cells */
    struct error *fault;
    struct tiles tiles; /* has the heaps */
    size_t compared;    /* how many rows are_even() has seen */
    bool is_ragged;

    struct batch batch;
    struct kept_cells kept;
};

/* Adds every row, by the fast paths where it can. */
bool read_rows(struct rows *rows);

/* Takes about a tile of lines from `*at` on, if they are nothing but numbers and separators; else none. */
enum plain_result read_plain_rows(struct rows *rows, struct buffer *scratch, size_t *at);

/* Whether the rows so far are all of one length. */
bool are_even(struct rows *rows);

/* Adds the row at `*at`, unless it is empty, a comment or at fault, and moves on to the next record. */
bool read_record(struct rows *rows, size_t *at);

/* Whether the line at `at` starts with #, and is no row. It sets `is_unsure`, which may be null, if more text
 * could change the answer. */
bool is_comment(const struct row_layout *layout, struct view text, size_t at, bool *is_unsure);

/* Two steps of read_record() that a fast path borrows. keep_cells() takes the record that was split last. */
bool split_record(struct rows *rows, size_t *at);
bool keep_cells(struct rows *rows, struct kept_row *place);

/* Where the items of the next `count` rows go, in a buffer that has `size` bytes for each row; null if there
 * is no memory. The items count only once their rows have been added. */
static inline void *reserve_rows(const struct rows *rows, struct buffer *items, size_t size, size_t count) {
    size_t before = rows->tiles.parsed.rows * size;
    return buffer_resize(items, before + count * size, rows->fault) ? items->bytes + before : NULL;
}

/* Whether the record is the header again, perhaps after the byte order mark of a file that was appended. */
static inline bool repeats_header(const struct row_layout *layout, struct view record) {
    size_t size = layout->header.size;
    if (record.size == size + 3 && record.bytes[0] == 0xef) record = view_between(record, 3, record.size);
    return size && view_equals(record, (const char *)layout->header.bytes, size);
}
