/* The rows of one chunk, and the slow path to them: one record at a time, by the byte-wise tokeniser. It
 * takes any record, and alone reports faults; the faster paths hand it whatever they are not sure of. */
#pragma once

#include "format/table/roles.h"
#include "format/text/tiles.h"

struct rows {
    const struct row_layout *layout;
    struct view text;
    bool starts_in_line,
        ends_in_line;    /* the text has only a fragment of its first line, or of its only one */
    struct tiles tiles;  /* has the heaps, and the chunk, which has the kept cells and the moves */
    struct buffer cells; /* struct cell: those of the record that was split last */
};

static inline struct chunk *chunk_of(const struct rows *rows) {
    return rows->tiles.chunk;
}

/* Adds every row from `at` on, by the fast paths of bulk.c where it can. */
bool read_rows(struct rows *rows, size_t at);

/* Adds the row that starts at `*at`, unless it is empty or a comment, and moves on to the next record. On a
 * fault, no row is added. */
bool read_record(struct rows *rows, size_t *at);

/* Whether the line at `at` starts with #, and is no row. It sets `is_unsure`, which may be null, if more text
 * could change the answer. */
bool is_comment(const struct row_layout *layout, struct view text, size_t at, bool *is_unsure);

/* Two steps of read_record() that the fast paths borrow. The cells are kept of the record that was split
 * last. */
bool split_record(struct rows *rows, size_t *at);
bool keep_cells(struct rows *rows, struct kept_row *place);

/* Where the moves of the next `count` rows go; null if there is no memory. They count once their rows do. */
static inline uint64_t *reserve_moves(const struct rows *rows, size_t count) {
    struct chunk *chunk = chunk_of(rows);
    size_t length = rows->layout->moves.count, before = rows->tiles.parsed.rows;
    return buffer_resize(&chunk->moves, (before + count) * length * sizeof(uint64_t), &chunk->fault)
               ? ITEMS(uint64_t, chunk->moves) + before * length
               : NULL;
}

/* Whether the record is the header again, perhaps after the byte order mark of a file that was appended. */
static inline bool repeats_header(const struct row_layout *layout, struct view record) {
    size_t size = layout->header.size;
    if (record.size == size + 3 && record.bytes[0] == 0xef) record = view_between(record, 3, record.size);
    return size && record.size == size && record.bytes[0] == layout->header.bytes[0] &&
           memcmp(record.bytes, layout->header.bytes, size) == 0;
}
