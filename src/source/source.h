/* A source of positions: files, arrays, an Arrow stream or a generator. Given moves and the second set of
 * `stats` are sources too. Each kind supplies the first stages of the pipeline, and the rest are shared. */
#pragma once

#include "engine/pass.h"

/* Files, read one after another. Each has its own format, unless the options name one. */
struct files {
    const char *const *paths; /* "-" is standard input */
    size_t count;
    struct read_options options;
    bool may_map;
};

/* Heaps in the caller's memory: a matrix with a row for each position, or lists, which have `rows` + 1
 * offsets into `columns` elements. */
struct heap_array {
    const uint8_t *data;
    struct element_type element;
    size_t rows, columns;
    ptrdiff_t row_stride, column_stride; /* in bytes */
    struct span offsets;                 /* its heaps are null for a matrix */
    uint8_t *owned; /* a copy that the source made and frees; null for the caller's memory */

    /* A job's arrays for results are described in the same way, and are written to. */
    enum field field;
    const struct integer_type *integer; /* null if the elements cannot take results */
};

/* Arrays that stand side by side, and so hold the same positions. */
struct joined {
    struct joined *next;  /* which has the positions that follow, or null */
    uint64_t first_index; /* of its first position in the whole input */
    size_t count, columns;
    unsigned width;       /* of the widest element */
    bool lies_in_rows;    /* it is one array, with no gaps */
    bool lies_in_columns; /* the elements are integers of one type, and no column has gaps */
    struct heap_array arrays[];
};

struct arrays {
    struct joined *first, *last;
    uint64_t first_index; /* how many positions came before the source */
    uint64_t rows;        /* in the arrays */
    uint64_t work, size;  /* roughly their heaps and rows together, and the bytes of those */
};

/* A zeroed source has no type, and nothing to read. */
struct source {
    const struct source_type *type;
    struct files files;   /* for files_type */
    struct arrays arrays; /* for arrays_type and an Arrow stream */
    void *own;            /* for any other type */
};

struct source_type {
    const char *name; /* for the statistics, where no file names its format */

    /* Sends the positions through the pipeline. */
    bool (*run)(const struct source *source, struct pass *pass, struct error *error);
    /* Fills in what is known of the positions before a run. Null if nothing is. */
    bool (*outline)(const struct source *source, nimsum_outline *outline, struct error *error);
    /* Frees what a job's source holds. Null if it holds nothing. */
    void (*close)(struct source *source);
};

/* A source of the last type has an open generator for its `own`. */
extern const struct source_type files_type, arrays_type, generator_type;

static inline void source_close(struct source *source) {
    if (source->type && source->type->close) source->type->close(source);
    *source = (struct source){0};
}

/* Which columns of an Arrow array hold the heaps, and how they are read. */
struct arrow_layout {
    const struct ArrowSchema *schema;
    const size_t *columns; /* of a struct; null for all */
    size_t count;
    bool trusts_floats; /* in cells of text */
};

/* Each adds to a source that has no type yet or has the right one, and that must be closed in the end. The
 * first takes arrays side by side, and copies the structs but not the heaps. The second takes the columns of
 * an Arrow array, after checking that no cell is null or bad text; a null `array` stands for one with no
 * rows. */
bool source_add_arrays(struct source *source, const struct heap_array *arrays, size_t count,
                       struct error *error);
bool source_add_arrow(struct source *source, struct arrow_layout layout, const struct ArrowArray *array,
                      struct error *error);

/* Reads and checks the stream's schema, which takes the place of the layout's. On success, close the source
 * in the end; the stream stays the caller's. */
bool source_open_arrow_stream(struct source *source, struct ArrowArrayStream *stream,
                              struct arrow_layout layout, struct error *error);

/* `code` is what one of the stream's functions returned. */
bool check_arrow_call(struct ArrowArrayStream *stream, int code, struct error *error);

/* The `run` of files, for a caller who has no other kind of source. */
bool run_files(struct pass *pass, const struct files *files, struct error *error);

/* For a source that is a series of arrays, as a stream is. The first sends some into an open pipeline. */
struct pipeline;
bool feed_arrays(struct pipeline *pipeline, const struct arrays *arrays, struct error *error);
bool outline_arrays(const struct source *source, nimsum_outline *outline, struct error *error);

/* Runs a pass whose positions each get a move from a second source. That source is one file, or arrays side
 * by side, with two columns (the heap and the take) or one (the action). */
bool run_with_moves(struct pass *pass, struct source positions, struct source moves, struct error *error);

/* The `load_rules` of struct game_setup. */
bool load_rules(const struct game *game, bool has_arrows, struct buffer *rules, struct error *error);
