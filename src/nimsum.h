/* libnimsum: evaluates positions of Nim and its relatives in bulk.
 *
 * The library never prints, exits or handles signals, and has no mutable global state. Its threads are its
 * own, so a host's OpenMP is left alone, and a process may fork between calls.
 *
 * nimsum_evaluate() and nimsum_evaluate_file() give wins and sums. A job, further down, does all that the
 * commands eval, convert, gen, play, stats and table do.
 *
 * Structs that start with `size` may grow in later releases. Zero the struct, set `size` to its sizeof, and
 * fill in what you need: zero is the default for every member. */
#ifndef NIMSUM_H
#define NIMSUM_H

#include <stddef.h>
#include <stdint.h>

#define NIMSUM_VERSION "1.2.1"

#if defined(__GNUC__)
#define NIMSUM_API __attribute__((visibility("default")))
#else
#define NIMSUM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum nimsum_status {
    NIMSUM_OK = 0,
    NIMSUM_BAD_INPUT = 1,    /* the positions, or a game's file, are at fault */
    NIMSUM_BAD_ARGUMENT = 2, /* the call is at fault */
    NIMSUM_SYSTEM_ERROR = 3, /* a file could not be opened, read or written */
    NIMSUM_NO_MEMORY = 4,
    NIMSUM_STOPPED = 5,    /* a callback or nimsum_job_stop() asked to stop */
    NIMSUM_BROKEN_PIPE = 6 /* the reader of the output has gone */
} nimsum_status;

/* Yours to allocate. Every function accepts NULL for it, and writes it only on failure. */
typedef struct nimsum_error {
    char message[944]; /* one line that names the place and the cause */

    /* The same as data, with the status as its kind. What does not apply is 0, or an empty text. */
    char option[32];         /* the name of the option that is at fault */
    uint64_t position, heap; /* both from 1; the heap is a row's column in a matrix */
    uint64_t line, column;   /* both from 1, in a text file */
    int64_t names_file;      /* not 0 if the message starts with the name of the file that is at fault */
    int64_t system_error;    /* errno */
} nimsum_error;

/* A game, with its tables, and a choice of kernel and threads. */
typedef struct nimsum_evaluator nimsum_evaluator;

typedef struct nimsum_options {
    size_t size;
    const char *game;     /* as --game spells it, such as "misere" or "octal:0.77"; NULL for "nim" */
    const char *kernel;   /* NULL for the best that this CPU runs */
    uint64_t threads;     /* at most 1024; 0 for the CPUs that the process may use */
    uint64_t table_limit; /* the largest heap whose Grundy value may be computed; 0 for 2^20 */
} nimsum_options;

/* Positions in your own memory, as NumPy and Arrow hold them. No alignment is needed. */
typedef struct nimsum_positions {
    size_t size;
    size_t count;        /* of positions */
    const void *heaps;   /* integers in the machine's byte order */
    size_t heap_count;   /* in that array; nothing past it is read */
    size_t heap_bytes;   /* 1, 2, 4 or 8 */
    size_t is_signed;    /* if not 0, a negative heap is an error */
    const void *offsets; /* count + 1 places in `heaps`; NULL if each position has heap_count / count heaps */
    size_t offset_bytes; /* 4 or 8 */
} nimsum_positions;

typedef struct nimsum_file_options {
    size_t size;
    const char *format;  /* as --from spells it; NULL to go by the content and the name */
    uint64_t width;      /* as --width */
    const char *columns; /* as --columns */
    int64_t header;      /* 1 as --header, -1 as --no-header */
    uint64_t may_map; /* if not 0, map the file: faster, but SIGBUS is yours if it is cut short meanwhile */
} nimsum_file_options;

/* Takes the outcomes of `count` positions from `first_index` (from 0) on. The arrays last only until it
 * returns. Calls come one at a time and in order, but on any thread. Return 0 to go on; all else stops. */
typedef int nimsum_callback(void *context, uint64_t first_index, size_t count, const uint8_t *wins,
                            const uint64_t *sums);

/* The library's version, as a static string. Safe on any thread. */
NIMSUM_API const char *nimsum_version(void);

/* Makes an evaluator, which you own until nimsum_close(). `options` may be NULL, and nothing in it is kept.
 * On failure `*evaluator` is NULL. Safe on any thread. */
NIMSUM_API nimsum_status nimsum_open(const nimsum_options *options, nimsum_evaluator **evaluator,
                                     nimsum_error *error);

/* Frees the evaluator, which no other thread may be using. NULL is allowed. It cannot fail. */
NIMSUM_API void nimsum_close(nimsum_evaluator *evaluator);

/* Writes, for each position, 1 to `wins` if the player to move wins and else 0, and its nim-sum or Grundy
 * value to `sums` (for wythoff, which has none, the same as to `wins`). Either may be NULL. All arrays stay
 * yours: the heaps are neither copied nor kept. Any number of threads may share the evaluator. After a
 * failure it is as good as before, and the contents of the two outputs are unspecified. */
NIMSUM_API nimsum_status nimsum_evaluate(nimsum_evaluator *evaluator, const nimsum_positions *positions,
                                         uint8_t *wins, uint64_t *sums, nimsum_error *error);

/* Streams the outcomes of a file in any format, compressed or not, in constant memory. A path of "-" is
 * standard input. `options` may be NULL, and nothing is kept. Any number of threads may share the evaluator.
 * After a failure it is as good as before, and the callback has had some of the outcomes before the fault and
 * none from beyond it (but a zstd frame's checksum is seen only at its end). */
NIMSUM_API nimsum_status nimsum_evaluate_file(nimsum_evaluator *evaluator, const char *path,
                                              const nimsum_file_options *options, nimsum_callback *callback,
                                              void *context, nimsum_error *error);

/* A job is a command, options by name, a source and an output. It reads files, your arrays or a generator,
 * and writes to your arrays, else to `on_rows`, else where the option "output" says (by default, standard
 * output). One thread at a time may use it. */
typedef struct nimsum_job nimsum_job;

/* A column of numbers or of lists, one for each of `rows`. No alignment is needed. */
typedef struct nimsum_array {
    size_t size;
    const char *field; /* as the option "print" names it; NULL for "heaps" */
    const char *type;  /* "u8" to "u64", "i8" to "i64" or "bool". A source may also be "f16" to "f64", and
                          big-endian if ">" comes first */
    void *data;
    size_t rows;
    size_t columns;           /* a list's length; with offsets, the number of elements in `data` */
    const ptrdiff_t *strides; /* bytes from row to row, and within a list; NULL if there are no gaps */
    void *offsets;            /* rows + 1 places in `data`, for lists of any length; else NULL */
    size_t offset_bytes;      /* 4 or 8 */
} nimsum_array;

typedef struct nimsum_job_setup {
    size_t size;
    const char *command; /* "eval", "convert", "gen", "play", "stats" or "table"; NULL for "eval" */
    nimsum_evaluator
        *evaluator;       /* lends its game, tables, kernel and threads, and must outlive the job; or NULL */
    uint64_t may_map;     /* as in nimsum_file_options */
    uint64_t first_index; /* how many positions came before your arrays, for "index" and for messages */
    const char *spelling; /* of options in messages: "flags" (--all-moves), "keywords" (all_moves) or NULL */

    /* Each may be NULL. What they are given lasts only until they return. */
    void *context;
    /* The next rows: a column for each field, of the type "dtype" (u64). `win`, `policy` and `legal` are
     * bool, and `grade` is u8. Lists have offsets. Calls come one at a time and in order, but on any thread.
     * Return 0 to go on. */
    int (*on_rows)(void *context, const nimsum_array *const *columns, size_t count);
    /* A line for the user, such as a warning that an option has no effect. One at a time, on any thread. */
    void (*on_note)(void *context, int is_warning, const char *line);
} nimsum_job_setup;

/* Called about twenty times a second, on the thread that runs the job. The share that is done is negative if
 * it is unknown. Return 0 to go on. */
typedef int nimsum_progress(void *context, uint64_t positions, double share);

/* What the latest run did. */
typedef struct nimsum_stats {
    uint64_t positions, heaps, wins;
    uint64_t rows;                /* of results */
    uint64_t preperiod, period;   /* for "table" with "period" */
    uint64_t bytes, stored_bytes; /* read, or written by "gen"; the second is 0 unless they were compressed */
    uint64_t threads;
    double seconds, serial_share;
    const char *format, *compression, *kernel;
    uint64_t skipped_titles, skipped_comments, skipped_empty_rows; /* of tables */
    uint64_t grades[4]; /* of the moves that were graded: best, blunder, lost and illegal */

    /* For "stats". The last is all that it found, charts included, as the JSON object of docs/datasets.md. */
    uint64_t distinct, distinct_unordered, shared, is_estimate;
    const char *json;

    /* How the positions were answered, such as "lanes" or "rows,steps"; docs/results.md lists the names. */
    const char *path;
} nimsum_stats;

typedef struct nimsum_option {
    const char *name;
    const char *value; /* what the help calls it; NULL for a flag */
    const char *help;
    char letter; /* its short form, or 0 */
    int is_value_optional;
    const char *(*choice)(size_t index); /* NULL, or lists its usual values, and gives NULL past the last */
    int is_repeatable;                   /* every value of nimsum_job_add() counts, not just the last */
    int takes_one_dash; /* a command line may spell it as another tool does: -appes or -APPES */
} nimsum_option;

/* The options that a command lists, or all of them if it is NULL; NULL past the last. They are static. */
NIMSUM_API const nimsum_option *nimsum_option_at(const char *command, size_t index);

/* Makes a job, which you own until nimsum_job_close(). On failure `*job` is NULL; closing NULL is allowed. */
NIMSUM_API nimsum_status nimsum_job_open(const nimsum_job_setup *setup, nimsum_job **job,
                                         nimsum_error *error);
NIMSUM_API void nimsum_job_close(nimsum_job *job);

/* Sets an option of the command line, named without its dashes, to a copy of `value`: "" for a flag, and NULL
 * to unset it. It is checked when the job runs. What nimsum_job_get() gives lasts until it is set again. */
NIMSUM_API nimsum_status nimsum_job_set(nimsum_job *job, const char *name, const char *value,
                                        nimsum_error *error);
NIMSUM_API const char *nimsum_job_get(const nimsum_job *job, const char *name);

/* Gives the option once more, as a command line does. "limit" and "against" take every value, an option that
 * names one file refuses a second, and for the rest the last counts. nimsum_job_get() gives the last. */
NIMSUM_API nimsum_status nimsum_job_add(nimsum_job *job, const char *name, const char *value,
                                        nimsum_error *error);

/* Each adds to the source, which is of one kind. "-" is standard input. The arrays of one call stand side by
 * side, as the columns of a table do. Paths and structs are copied; the data, and a generator (a job for
 * "gen"), stay yours, and must last while the job may run. */
NIMSUM_API nimsum_status nimsum_job_read_file(nimsum_job *job, const char *path, nimsum_error *error);
NIMSUM_API nimsum_status nimsum_job_read_arrays(nimsum_job *job, const nimsum_array *arrays, size_t count,
                                                nimsum_error *error);
NIMSUM_API nimsum_status nimsum_job_read_generator(nimsum_job *job, nimsum_job *generator,
                                                   nimsum_error *error);

/* Gives a job for eval a move for each position of its source, whatever that is: two columns of as many
 * `rows`, of which `field` and `columns` are not used. The field "grade" then has 0 for best, 1 for blunder,
 * 2 for lost and 3 for illegal, which a negative or NaN entry is too. If `takes` is NULL, the first column
 * holds actions. The data stays yours, as above. */
NIMSUM_API nimsum_status nimsum_job_read_moves(nimsum_job *job, const nimsum_array *heaps,
                                               const nimsum_array *takes, nimsum_error *error);

/* For "stats": counts what is shared with the source of another job, in place of "against". That source is
 * read with this job's options. The other job stays yours, and must last while this one may run. */
NIMSUM_API nimsum_status nimsum_job_compare_with(nimsum_job *job, const nimsum_job *other,
                                                 nimsum_error *error);

/* Arrow data, by its C data and stream interfaces: a column whose cells are positions, or a struct, such as a
 * record batch, of one such column or of a column for each heap. `columns` has the places, from 0, of the
 * struct's children to read, or is NULL for all. A null heap is an error. Numbers, and lists of numbers
 * (plain, large or of a fixed size), are read where they lie. Text, decimals, booleans, dictionaries and list
 * views are copied, and text is read as a cell of CSV is, so set "trust-floats" first if you need it.
 *
 * The first adds an array to the source, or with a NULL `array` only its type. Its buffers must last while
 * the job may run. The second makes a stream the source of one run, which fetches batches, maybe on another
 * thread, and releases them as it goes. You still release all that you pass. */
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;
NIMSUM_API nimsum_status nimsum_job_read_arrow(nimsum_job *job, const struct ArrowSchema *schema,
                                               const struct ArrowArray *array, const size_t *columns,
                                               size_t count, nimsum_error *error);
NIMSUM_API nimsum_status nimsum_job_read_arrow_stream(nimsum_job *job, struct ArrowArrayStream *stream,
                                                      const size_t *columns, size_t count,
                                                      nimsum_error *error);

/* What is known before a run of the positions that a job reads or, for "gen", draws. Of files, nothing is. */
#define NIMSUM_UNKNOWN UINT64_MAX
typedef struct nimsum_outline {
    uint64_t positions; /* before "shard", or "split" on a source, leaves any out; or NIMSUM_UNKNOWN */
    uint64_t length;    /* the heaps in each; NIMSUM_UNKNOWN if that may differ */
    const char *type;   /* an integer type that holds every heap, as a static string; or NULL */
} nimsum_outline;
NIMSUM_API nimsum_status nimsum_job_outline(nimsum_job *job, nimsum_outline *outline, nimsum_error *error);

/* Has each array filled with its field, in place of "print"; the data stays yours. It is an error if they are
 * too small, or if a number does not fit. Where there is no winning move, a move field is 0, and `next` is
 * empty, or zeros. */
NIMSUM_API nimsum_status nimsum_job_write_arrays(nimsum_job *job, const nimsum_array *arrays, size_t count,
                                                 nimsum_error *error);

/* `progress` may be NULL. A job may run again, whether or not it failed. After a failure an output file is as
 * it was. The statistics belong to the job. */
NIMSUM_API nimsum_status nimsum_job_run(nimsum_job *job, nimsum_progress *progress, void *context,
                                        nimsum_error *error);
NIMSUM_API const nimsum_stats *nimsum_job_stats(const nimsum_job *job);

/* Both are safe on any thread and in a signal handler. The first makes the run end soon, with NIMSUM_STOPPED.
 * The second is for a process that is about to die: it removes the unfinished output file, and gives the name
 * of the file that is being read, or NULL. */
NIMSUM_API void nimsum_job_stop(nimsum_job *job);
NIMSUM_API const char *nimsum_job_abandon(nimsum_job *job);

#ifdef __cplusplus
}
#endif

#endif
