/* The inner loops, as a table of functions for each instruction set. Such a table is called a tier.
 *
 * Kernels never allocate, do I/O or start threads, and touch nothing outside their arguments but the margins
 * that their types state. kernel/tier.h says how one file serves every tier, and how to add an operation. */
#pragma once

#include "base/decimal.h"
#include "base/planes.h"

/* The operations that reduce heaps to sums and verdicts, and that fetch them from arrays and packed files. */

/* The XOR of the heaps at even and at odd places, counted from 0. */
struct xor_pair {
    uint64_t even, odd;
};

/* Which heaps of each position are summed, counted from 0. */
enum places { EVERY_PLACE, EVEN_PLACES, ODD_PLACES };

/* Reduce one long position. */
typedef struct xor_pair xor_span_operation(struct span heaps);
typedef uint64_t or_span_operation(struct span heaps);

/* Writes one sum for each position, of whatever lengths. */
typedef void xor_batch_operation(const struct batch *batch, enum places places, uint64_t *sums);

/* Writes 1 for each sum that is not zero, else 0, and counts the ones. */
typedef size_t mark_wins_operation(struct span sums, uint8_t *wins);

/* Writes length + 1 running totals from 0, for lengths of at most 4 bytes; returns the last one unwrapped. */
typedef uint64_t accumulate_operation(struct span lengths, uint32_t *starts);

/* XXH3, 64 bits, no seed. */
typedef uint64_t checksum_operation(const void *bytes, size_t size);

/* narrow(), widen() and xor_columns() read a caller's arrays. Such an array comes from memory, not from the
 * cache, so they do all that they can in the one pass that fetches it. Where they return a number, it is the
 * OR of all the numbers that they read, which shows whether any was negative, or too wide. */

/* Copies the low `width` bytes of each number, for a width below the numbers' own. */
typedef uint64_t narrow_operation(struct span numbers, unsigned width, uint8_t *target);

/* Copies each number into 64 bits. */
typedef void widen_operation(struct span numbers, void *target);

/* Writes the XOR of each row, for one or more columns of the same length and width, at that width. */
typedef uint64_t xor_columns_operation(const struct span *columns, size_t count, uint8_t *sums);

/* The operations on bit planes take a count of whole plane sets. Packing may read PLANE_SPILL bytes after the
 * last row, and unpacking may overwrite them. */
enum { PLANE_SPILL = 8 };

/* Rows lie one after another, in heaps of planes_width(). Packing takes only its shape from `planes`. */
typedef void pack_planes_operation(const uint8_t *rows, struct planes planes, size_t sets, uint8_t *target);
typedef void unpack_planes_operation(struct planes planes, size_t sets, uint8_t *rows);

/* For heaps of one byte: writes each column after the one before, which takes a third of the time of rows. */
typedef void unpack_columns_operation(struct planes planes, size_t sets, uint8_t *columns);

/* Counts the rows whose XOR is not zero. Unless `wins` is null, it writes 1 for each of those, else 0. */
typedef size_t xor_planes_operation(struct planes planes, size_t sets, uint8_t *wins);

/* The operations that turn text into numbers, and that split tables into cells. */

enum {
    TILE_BYTES = 4096,                 /* the most text that one parse() takes */
    TILE_MARGIN = 128,                 /* readable bytes that parse() needs on each side of it */
    TILE_NUMBERS = TILE_BYTES / 2 + 64 /* room that parse() needs for numbers and for row ends */
};

enum parse_result {
    PARSE_DONE,
    PARSE_TOO_NARROW, /* a number may not fit the width: try again with twice that */
    PARSE_ODD,        /* something but plain numbers and separators: the format's slow path must decide */
};

/* A tile never splits a number or a CRLF. If it opens with a digit, the byte before it is below '0'. */
struct parsed {
    /* ' ' allows any blanks and tabs. A comma or a tab must stand once between two numbers, perhaps with one
     * blank after it; any number of them may end a line. */
    uint8_t separator;
    bool follows_number; /* the byte before the tile is a digit */
    unsigned width;

    /* These grow with each PARSE_DONE; the arrays must have room for TILE_NUMBERS more. */
    uint8_t *numbers;
    size_t count;
    uint32_t *row_starts; /* if not null: [0] is given, and `count` is added at the end of each line that has
                             numbers */
    size_t rows;
    uint64_t lines; /* LF, CRLF and CR each end one */

    bool is_varied; /* a hint that kernels keep: tabs, CRs or padding have been seen */
};

/* Converts the decimal numbers of one tile. */
typedef enum parse_result parse_operation(const uint8_t *text, size_t size, struct parsed *parsed);

/* split_cells() and isolate_numbers() read tables with text, quotes or padding in them.
 *
 * They take only what is regular, and stop at the first record that is not. The table reader's own tokeniser,
 * which goes byte by byte, defines what is right and does the rest; the scalar tier leaves it everything. */

enum {
    CELL_MARGIN = 128,   /* bytes that they may read past a text, and numbers written past an array */
    NO_SEPARATOR = '\n', /* as a separator: each record is one cell */
    ROW_END = 0,         /* what ends each row for isolate_numbers(); a record that has one is irregular */
};

/* Where the cells of some records lie. Each array needs room for one number a byte, and the margin. */
struct cell_index {
    uint32_t *cell_starts; /* a cell runs up to the byte before the next start, with its padding and quotes */
    uint32_t *record_starts; /* the number of each record's first cell, and one more for the end */
    size_t records;
    bool has_quoted_break; /* so there may be more lines than records */
    bool has_padded_quote; /* a blank may stand outside a cell's quotes, which RFC 4180 forbids */
    bool is_varied;        /* a hint that kernels keep: padding, bare lists or lone CRs have been seen */
    bool is_irregular;     /* it stopped before the end of the text */
};

/* Indexes the whole records at the start of the text, as RFC 4180 has them. A blank as the separator stands
 * for any run of blanks. The CR of a CRLF is left in the last cell. */
typedef void split_cells_operation(struct view text, uint8_t separator, struct cell_index *index);

/* How the numbers of a row are spelled. Each may have padding, and a point with only zeros after it. */
struct number_style {
    uint8_t separator; /* one stands between two numbers, which may be quoted; or a blank, for any blanks */
    bool is_list;      /* the separator may be left out, line breaks are blanks, and nothing is quoted */
    bool comma_is_point;
};

struct isolated {
    uint32_t *row_ends; /* for each row, the count of numbers up to its end */
    uint32_t count;     /* of the numbers before the first row */
    bool has_point;     /* so a number may be past what a float holds */
};

/* Turns all but the digits of whole numbers into blanks, which leaves text that parse() takes. Returns how
 * many rows, from the first, have nothing but such numbers, with no empty cell before one. The bytes from the
 * end of the text to the end of its block of 64 must be blanks. */
typedef size_t isolate_numbers_operation(uint8_t *text, size_t size, struct number_style style,
                                         struct isolated *isolated);

/* The operations that write numbers as text. */

/* Beats memcpy() on text that is mostly no longer than the step, which is at most COPY_SPILL. It reads and
 * writes up to a step past the text's end. */
enum { SHORT_STEP = 16, COPY_SPILL = 32 };
SPECIALISED uint8_t *copy_in_steps(uint8_t *target, struct view text, size_t step) {
    size_t at = 0;
    do memcpy(target + at, text.bytes + at, step);
    while ((at += step) < text.size);
    return target + text.size;
}

/* Writes up to MOST_SPELLED numbers in decimal, each with the byte that follows it, which is not 0. Returns
 * the end. It reads both on to a multiple of SPELLED_STEP, and needs DECIMAL_ROOM bytes for each of those,
 * and JOIN_SPILL more. */
enum { MOST_SPELLED = 512, SPELLED_STEP = 16 };
typedef uint8_t *spell_operation(struct span numbers, const uint8_t *followers, uint8_t *text);

/* Rows of results are put together from words: up to eight bytes of text each, after as many zero bytes as
 * fill the word. A column has a word for each row, so that vectors can work on many rows at once.
 *
 *     heap        take, in two words
 *     ......3_    .......1  4748364$        3 14748364
 *     .....12_    ........  ......7$   ->   12 7              . is a zero, _ a blank and $ a line break */
enum { WORD_ROWS = 128, WORD_STEP = 8, MOST_ROW_WORDS = 32 };
struct word_column {
    _Alignas(64) uint64_t words[WORD_ROWS];
};

/* A number's last word has seven digits, and the byte that follows them. */
#define LAST_WORD_END UINT64_C(10000000)
#define WORD_END UINT64_C(100000000)

static inline unsigned words_for(uint64_t largest) {
    return largest < LAST_WORD_END ? 1 : largest < LAST_WORD_END * WORD_END ? 2 : 3;
}

/* Fills words_for(largest) columns. The count is a multiple of WORD_STEP. */
typedef void spell_words_operation(const uint64_t *numbers, size_t count, uint64_t largest, uint8_t follower,
                                   struct word_column *columns);

/* The columns that make a row, for each of two kinds of row. Text of any length, such as a list, can go
 * before a word as a piece, which needs COPY_SPILL readable bytes after it. Where one kind has pieces, so has
 * the other, though they may be empty. */
struct word_layout {
    size_t width; /* in words */
    const struct word_column *columns[2][MOST_ROW_WORDS];
    const struct view *pieces[2][MOST_ROW_WORDS]; /* each is null, or has a piece for each row */
    bool has_pieces;
};

/* Writes up to WORD_ROWS rows, each of the kind 0 or 1, and returns their end. It reads on to a multiple of
 * WORD_STEP, and needs room for all those rows' words and pieces, and JOIN_SPILL bytes. */
enum { JOIN_SPILL = 64 };
typedef uint8_t *join_words_operation(const struct word_layout *layout, const uint8_t *kinds, size_t count,
                                      uint8_t *text);

/* The operations that find, count and grade moves. */

/* An operation takes at most SOLVED_ROWS positions. A column has a spare cache line, which vectors may spill
 * into, and which keeps the columns apart in the cache's sets. */
enum { SOLVED_ROWS = 1024, SOLVED_ROOM = SOLVED_ROWS + 8 };

/* A move for each position, as the members of struct move in game/game.h. All are 0 where there is none. */
struct move_columns {
    _Alignas(64) uint64_t heap[SOLVED_ROOM];
    uint64_t take[SOLVED_ROOM], before[SOLVED_ROOM], after[SOLVED_ROOM], part[SOLVED_ROOM];
};

/* Nim's first winning move in each position, all but its `part`; and the number of its winning moves. */
typedef void find_moves_operation(const struct batch *batch, const uint64_t *sums,
                                  struct move_columns *moves);
typedef void count_moves_operation(const struct batch *batch, const uint64_t *sums, uint64_t *counts);

/* Grades each position's move in Nim: 0 if it wins, 1 if it gives a win away, 2 if there was none, and 3 if
 * it is illegal. `first_heap` is what the moves call the first heap. */
enum { LOST = 2, ILLEGAL = 3 };
typedef void grade_moves_operation(const struct batch *batch, const uint64_t *sums, struct span heaps,
                                   struct span takes, unsigned first_heap, uint8_t *grades);

/* Adds how many there are of each grade to its total. */
typedef void count_grades_operation(const uint8_t *grades, size_t count, uint64_t totals[ILLEGAL + 1]);

/* Parts pairs of numbers that lie `stride` bytes apart into the first of each and the second. */
typedef void unzip_operation(const uint8_t *pairs, ptrdiff_t stride, unsigned width, size_t count,
                             uint8_t *firsts, uint8_t *seconds);

/* Writes each heap, of at most 4 bytes, less as many periods as leave it at `floor` or above. */
typedef void wrap_operation(struct span heaps, uint32_t floor, uint32_t period, uint32_t *wrapped);

/* The rest solves short positions of one length, in one pass over their heaps. Each position has a lane of
 * the vectors, and no result is wider than a heap, so a vector holds as many positions as it holds heaps. */
enum { MOST_SOLVED_LENGTH = 16, BYTE_HEAPS = 256 };

/* Positions that lie row after row, or as columns with no gaps. */
struct matrix {
    const uint8_t *columns[MOST_SOLVED_LENGTH]; /* the heaps of the first row */
    size_t stride;                              /* bytes from a row to the next: the width, for columns */
    size_t rows, length;
    size_t rows_before; /* of the same array, which tell with `rows` whether it can be in the cache */
    unsigned width;
};

enum lane_family { LIKE_NIM, LIKE_STAIRCASE, BY_VALUES };

/* A game that lanes can play. */
struct lane_game {
    enum lane_family family;
    bool is_misere;     /* not in a staircase */
    size_t first_stair; /* the column of stair 1 */

    /* BY_VALUES is a sum of heaps below `size`, which are bytes, as their Grundy values are. */
    size_t size;
    const uint8_t *values; /* BYTE_HEAPS of them */
    unsigned value_bits;
    /* A slot is a heap and a value that it might be moved to: heap << value_bits | value. The table has a row
     * of size << value_bits slots with their counts of moves, then a row with the takes of their first moves,
     * and so on. Heap 0 has only zeros. A position's moves must be at most 255, if they are to be counted. */
    const uint8_t *moves;
    /* May be null. A quicker way to the first move: bit b of reach[p * BYTE_HEAPS + heap] says whether the
     * heap has a move to the value 8p + b. With it, a count is only of the heaps that have a move. */
    const uint8_t *reach;
};

/* What is wanted besides the sums. Sizes are `before`, `after` and the counts, and need SOLVE_MOVES too. Only
 * a game like Nim has grades. */
enum { SOLVE_MOVES = 1, SOLVE_SIZES = 2, SOLVE_GRADES = 4 };

/* Here each column holds numbers as wide as the heaps, packed from its start. */
struct solution {
    struct move_columns moves;
    uint64_t sums[SOLVED_ROOM], counts[SOLVED_ROOM];
    uint64_t misere_wins[SOLVED_ROOM]; /* not 0 where misère play wins */

    /* For SOLVE_GRADES, the caller fills in the given moves. Their takes become grades, as grade_moves() has
     * them. `first_heap` is what the moves call the first heap. */
    uint64_t given_heaps[SOLVED_ROOM], grades[SOLVED_ROOM];
    unsigned first_heap;
};

/* Solves the matrix's first SOLVED_ROWS rows. The move is the first if `keys` is null, and else the move of
 * number count × key / 2^64. Returns the OR of the heaps, which shows whether any was negative. */
typedef uint64_t solve_operation(const struct matrix *matrix, const struct lane_game *game, unsigned wanted,
                                 const uint64_t *keys, struct solution *solution);

/* Writes mix(counter + i × GOLDEN_STEP) for each i below the count. */
typedef void make_keys_operation(uint64_t counter, size_t count, uint64_t *keys);

/* The operations that draw random positions, and that hash positions to split a dataset. */

enum { DRAW_SPILL = 16 };

/* Fills each position with what gen's random_in() gives from its counter on, for `size` values from `low`. It
 * may write DRAW_SPILL more. Returns false to leave them all to the caller: if a draw may have needed a
 * second try, or the tier has no faster way. */
typedef bool draw_operation(const uint64_t *counters, const uint32_t *starts, size_t count, uint64_t low,
                            uint32_t size, uint64_t *heaps);

/* Writes what gen's random_in() first gives for each stream from `first` on, and its counter after that. It
 * goes on to a multiple of DRAW_SPILL, and returns false as the one above does. */
typedef bool draw_lengths_operation(uint64_t key, uint64_t first, size_t count, uint64_t low, uint32_t size,
                                    uint64_t *lengths, uint64_t *counters);

/* Writes mix(mix(heap)) for each heap. */
typedef void mix_heaps_operation(struct span heaps, uint64_t *terms);

/* Writes 1 where mix(start + sum) is from `low` to `high`, and else 0. Returns the count of ones. */
typedef size_t mark_hashes_operation(const uint64_t *sums, size_t count, uint64_t start, uint64_t low,
                                     uint64_t high, uint8_t *marks);

/* Lists the places of the marks that are 1, from `first` on, and counts them. It may write `count` places. */
typedef size_t list_marks_operation(const uint8_t *marks, size_t count, uint32_t first, uint32_t *places);

#define EACH_OPERATION(DO) \
    DO(xor_span)           \
    DO(or_span)            \
    DO(xor_batch)          \
    DO(xor_columns)        \
    DO(narrow)             \
    DO(widen)              \
    DO(mark_wins)          \
    DO(accumulate)         \
    DO(checksum)           \
    DO(pack_planes)        \
    DO(unpack_planes)      \
    DO(unpack_columns)     \
    DO(xor_planes)         \
    DO(parse)              \
    DO(split_cells)        \
    DO(isolate_numbers)    \
    DO(spell)              \
    DO(spell_words)        \
    DO(join_words)         \
    DO(solve)              \
    DO(make_keys)          \
    DO(find_moves)         \
    DO(count_moves)        \
    DO(grade_moves)        \
    DO(count_grades)       \
    DO(unzip)              \
    DO(wrap)               \
    DO(draw)               \
    DO(draw_lengths)       \
    DO(mix_heaps)          \
    DO(mark_hashes)        \
    DO(list_marks)

/* A tier has a member for each operation: `parse` points to a parse_operation, and so on. */
struct kernel {
    const char *name;
#define MEMBER(operation) operation##_operation *operation; // NOLINT(bugprone-macro-parentheses)
    EACH_OPERATION(MEMBER)
#undef MEMBER
};

/* Each level includes those before it. Other CPUs, and their tiers, have the first. */
enum x86_level { X86_UNKNOWN, X86_SSE2, X86_AVX2, X86_AVX512, X86_AVX512_VBMI2 };

/* An instruction set that this build has kernels for. */
struct kernel_tier {
    struct kernel kernel;
    const char *description;
    enum x86_level needs;
};

/* The tiers of this build, best first; null past the last. */
const struct kernel_tier *kernel_tier(size_t index);
bool tier_runs_here(const struct kernel_tier *tier);

/* Fills the table for the named tier, or for the best that runs here if the name is null. */
bool kernel_select(struct kernel *kernel, const char *name, struct error *error);
