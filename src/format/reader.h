/* Bytes to parts, a chunk at a time: cut in order, decode in parallel, stitch in order.
 *
 * A step that finds a fault notes it in the chunk, at a byte of the chunk. The later steps still handle what
 * lies before it, and may replace it with an earlier one. */
#pragma once

#include "column/quantity.h"
#include "data/part.h"
#include "format/format.h"
#include "io/raw.h"

enum header_choice {
    HEADER_GUESS,
    HEADER_YES,
    HEADER_NO,
    HEADER_IF_WORDS, /* --no-header, where it may be meant for the table that is written */
};

struct read_options {
    const struct format *format;     /* null to go by the file's name and first line */
    uint64_t width;                  /* 0 for none */
    const struct case_layout *cases; /* describes a case of judge text; null for the usual one */
    bool gives_all_numbers;          /* of such a case, as its position, and not just its heaps */
    enum header_choice header;
    bool trusts_floats;
    const char *columns;
    bool are_columns_optional; /* `columns` is meant only for those of the files that are tables */
    const char *moves;         /* one column or two; or empty, for a table that has only them */
    struct keep *keep;
};

/* Counted from 0; columns are bytes. */
struct text_place {
    uint64_t line, column;
};

/* A zeroed chunk is valid, and keeps its buffers between uses. */
struct chunk {
    const uint8_t *bytes;
    size_t size;     /* what is offered; after the cut, what is used. The rest is offered again */
    size_t seen;     /* how much of the offer was in the last one */
    uint64_t offset; /* in the plain input */
    bool is_last;

    const struct reader *reader; /* null until the format is known */
    struct error fault;
    struct buffer parts;

    struct text_place start, extent;
    struct buffer own; /* the type's state for this chunk, zeroed before the cut */
    struct buffer numbers, starts, notes;
    struct span converted;                   /* judge text as plain numbers */
    struct buffer kept, kept_rows, moves[2]; /* what the text has beside its heaps */
    struct skipped skipped;
    size_t slow_records; /* of a table, which no fast path took */
};

struct reader {
    const char *name;
    struct read_options options;
    const struct kernel *kernel;
    const struct raw_input *file; /* null unless the input is a plain file, which can be read again */
    size_t task_size;
    uint64_t wanted_first, wanted_end; /* positions outside these need only be counted */
    uint64_t positions_before;         /* in earlier files; set before the first stitch */

    const struct format *format;
    const struct reader_type *type; /* the format's, unless the options describe its cases */
    bool is_guessed;                /* nothing said that it is judge text */
    void *own; /* the type's state. Each field belongs to the cut or to the stitch, or is set once */
    struct text_place place;
    struct skipped skipped;
    atomic_bool has_backlog; /* the next cuts need no new bytes */
};

struct reader_type {
    size_t state_size, chunk_state_size;
    /* Returns how many of the offered bytes it uses. */
    size_t (*cut)(struct reader *reader, struct chunk *chunk);
    bool (*decode)(struct chunk *chunk);
    bool (*stitch)(struct reader *reader, struct chunk *chunk); /* may be null */

    /* The byte where a position starts, counted within the part as the reader made it. */
    size_t (*locate)(const struct chunk *chunk, const struct part *part, size_t position);

    /* For parts that need a check. It checks their bytes. */
    bool (*verify)(const struct chunk *chunk, const struct part *part, struct error *error);
    void (*destroy)(void *state); /* may be null */
};

/* Returns false if the chunk has a fault, which makes it the last. */
bool reader_cut(struct reader *reader, struct chunk *chunk);
void reader_decode(struct chunk *chunk);

/* Returns false if the chunk has a fault, whose message now names its place. The parts before it are good. */
bool reader_stitch(struct reader *reader, struct chunk *chunk);

bool reader_verify(const struct chunk *chunk, struct part *part, struct error *error);

/* Puts the place of the error's position in the part, or of its heap, in front of the message. */
void reader_locate(const struct chunk *chunk, const struct part *part, struct error *error);

void reader_free(struct reader *reader);
void chunk_free(struct chunk *chunk);

/* Fails if a word or a line is what no text format holds: it has a NUL, or is a Markdown fence. */
bool check_is_content(struct view text, size_t start, size_t end, struct error *error);

/* Whether any of these positions needs more than to be counted. */
static inline bool is_wanted(const struct reader *reader, uint64_t first, uint64_t count) {
    return first < reader->wanted_end && first + count > reader->wanted_first;
}

/* Whether the input ends here and has had no fault, so that what is missing is now missing for good. */
static inline bool chunk_ends_input(const struct chunk *chunk) {
    return chunk->is_last && chunk->fault.kind == ERROR_NONE;
}
