/* Positions or results to bytes. Any number of threads may write with one writer, each to its own sink. */
#pragma once

#include "data/part.h"
#include "format/format.h"
#include "format/keep.h"

/* With all moves, a position has a row for each of its winning moves. */
enum { FOLLOWS_OWN_ROW = 1, PRECEDES_OWN_ROW = 2 };

/* What a report works out, as columns of up to MOST_OUTCOMES rows. Only the writer's fields are filled in. */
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
    const struct part *part;       /* has their place in the input, and any kept cells */
    size_t first;                  /* the place of the first position in the part */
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

struct position_writer {
    const struct format *format;
    const struct kernel *kernel;
    uint64_t width;                  /* if not 0, every case has this many heaps and judge text has no n */
    const struct case_layout *cases; /* if not null, a position is all the numbers of such a case */
    uint64_t pad;
    bool is_one_line;
    bool has_planes; /* heaps are stored as bit planes, by a format that can */
    bool omits_header;
    const struct integer_type *integer;
};

struct position_writer_type {
    /* These may be null. Only an opening that counts may use `positions`; only a closing may use `heaps`. */
    bool (*opening)(const struct position_writer *writer, const struct totals *totals, struct buffer *buffer,
                    struct error *error);
    bool (*closing)(const struct position_writer *writer, const struct totals *totals, struct buffer *buffer,
                    struct error *error);
    bool (*write)(const struct position_writer *writer, const struct part *part, struct sink *sink,
                  struct error *error);
    bool needs_one_width, needs_heaps; /* write() is given only positions that meet these */
};

/* Pads the positions and writes them. A fragment must know its whole length. A fault is at a position of the
 * part, and its message goes on from the words "position N". Adds the heaps to the part's totals. */
bool write_positions(void *writer, const struct part *part, struct sink *sink, struct error *error);

/* For the formats that are tables. */
static inline uint64_t table_columns(const struct position_writer *writer, uint64_t first_length) {
    return larger(writer->pad, first_length);
}

struct result_writer {
    const struct format *format;
    const struct kernel *kernel;
    enum field columns[MOST_COLUMNS + 1]; /* up to FIELD_NONE */
    const char *verdicts[2];              /* the templates for a loss and for a win */
    const char *join; /* if not null, it takes the place of the line break between two moves of a position */
    bool omits_header;
    struct keep *keep; /* null unless columns of the input go in front */
    const struct integer_type *integer;
    uint64_t max_take; /* a mask has so many booleans for each heap */

    unsigned fields; /* the columns', and those that `open` finds in the templates */
    void *own;
};

/* A line of a summary. */
struct tally {
    const char *name;
    uint64_t number;
};

struct result_writer_type {
    unsigned fields; /* the set that it can hold */
    enum field default_field;
    bool may_repeat_fields;
    bool holds_text;               /* and so kept cells */
    const struct dialect *dialect; /* of a format that is text */

    /* These may be null. `close` is called even if `open` fails. */
    bool (*open)(struct result_writer *writer, struct error *error);
    void (*close)(struct result_writer *writer);
    bool (*opening)(const struct result_writer *writer, const struct totals *totals, struct buffer *buffer,
                    struct error *error);
    bool (*summary)(const struct result_writer *writer, const struct tally *tallies, size_t count,
                    struct buffer *buffer, struct error *error);

    /* A fault is at a row's position, and its message goes on from "position N". */
    bool (*write)(const struct result_writer *writer, const struct results *results, struct sink *sink,
                  struct error *error);
};

/* How many of a column's first `rows` numbers the type holds. If not all, it fails at the next. */
size_t count_numbers_held(const struct kernel *kernel, const struct results *results, size_t rows,
                          enum field field, const struct integer_type *integer, struct error *error);

struct line_style {
    uint8_t separator;
    uint8_t after_length; /* if not 0, each line opens with the list's length and this byte */
};

/* Writes each number with the separator after it. The last separator is still in the sink's buffer when this
 * returns, so the caller may replace it. */
bool write_numbers(const struct kernel *kernel, struct span numbers, uint8_t separator, struct sink *sink,
                   struct error *error);

/* Writes the part's positions, of which there is at least one, or its fragment. */
bool write_lines(const struct kernel *kernel, const struct part *part, struct line_style style,
                 struct sink *sink, struct error *error);
