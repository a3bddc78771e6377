/* The one way from results to text, whether plain, CSV or JSON Lines. A format brings only its dialect. The
 * wanted fields and the verdict's template are compiled once into a script, in which fixed text and fields
 * take turns:
 *
 *     --print verdict,heaps --win 'take {take}' --to jsonl
 *     `{"verdict":"take `  take  `","heaps":`  heaps  `}\n`
 *
 * script_write_row() defines what a row looks like, and two faster ways must agree with it. The printer tries
 * the lookup, then the grid, and runs the script for any row that neither takes. */
#pragma once

#include "format/writer.h"

/* What sets one text format apart from another. */
struct dialect {
    bool is_json;          /* a row is an object, a list is an array, and a word is a string */
    const char *absent;    /* stands for a field of a move where there is no move. If this is null, the field
                              is written as an array would hold it: 0, -1 or an empty list */
    const char *empty_row; /* stands for an empty list that is the whole row; may be null */

    /* Both are null if a verdict is written as it is, and may then run over several lines. An opening that
     * starts with a quote is closed by one. */
    bool (*open_verdict)(const char *template, const char **opening, struct error *error);
    bool (*escape)(struct buffer *text, char byte, struct error *error);

    /* Appends a kept cell or its name, and the separator. A quoted cell's quotes are doubled in its text. */
    bool (*append_cell)(struct buffer *target, struct view text, bool was_quoted, uint8_t separator,
                        struct error *error);
};

/* One field or one byte of a template. */
struct template_token {
    enum field field; /* FIELD_NONE for a byte */
    char byte;
};
bool take_template_token(const char **template, struct template_token *token, struct error *error);

/* Fixed text, then a field. A line break can only end a step's text, so every line starts at a step. */
struct step {
    uint32_t text_start, text_size;
    enum field field;       /* FIELD_NONE if the step only ends a line */
    char opening, closing;  /* the brackets or quotes around the value, or 0 */
    char separator;         /* between the numbers of a list */
    const char *when_empty; /* stands for a list of no numbers */
    const char *when_absent;
};

/* A printer has two scripts, for a loss and for a win, so `verdict` and `win` are fixed text in each. */
struct script {
    struct buffer text, steps;
    unsigned fields;                 /* the set that has steps */
    size_t room;                     /* that a row takes at most, but for its lists */
    size_t repeat_start, repeat_end; /* the steps that are written for each of a position's moves */
};

static inline const struct step *first_step(const struct script *script) {
    return ITEMS(const struct step, script->steps);
}

static inline size_t step_count(const struct script *script) {
    return ITEM_COUNT(struct step, script->steps);
}

/* The lookup is for rows that have few forms: a verdict, a grade, a heap and a small take. The script writes
 * each form once, and a row is then one copy from that table. A row's key is a number with a digit for each
 * field. Where there are very few keys, an entry holds a run of up to eight rows. */
struct row_lookup {
    uint8_t *entries, *sizes; /* null if the rows have too many forms, or are too long */
    size_t entry_size;
    unsigned run_rows; /* 0 unless the entries are runs */

    /* The key's digits, the lowest first. FIELD_VERDICT stands for whether the row has a move, if a move is
     * shown, and else for whether it is a win. A heap that is shown says that already. */
    struct key_digit {
        enum field field;
        unsigned values;
    } digits[FIELD_NONE];
    size_t digit_count;
};

/* This is the `own` of a writer of text. */
struct printer {
    const struct dialect *dialect;
    uint8_t separator;
    struct script scripts[2]; /* for a loss and for a win */
    unsigned fields;          /* of either script */
    bool shows_verdict;       /* so the two scripts may differ */
    bool has_stand_in;        /* a step writes something in place of an empty list, beside its brackets */
    struct row_lookup lookup;
    struct names keys; /* in JSON, what stands before each kept cell: "name": */
};

bool printer_open(struct result_writer *writer, struct error *error);
void printer_close(struct result_writer *writer);
bool print_results(const struct result_writer *writer, const struct results *results, struct sink *sink,
                   struct error *error);

/* The two steps of opening a printer. */
bool script_compile(const struct result_writer *writer, bool is_win, struct error *error);
bool lookup_open(const struct result_writer *writer, struct error *error);

/* Writes the row, less any kept cells, by the one of the two scripts that its verdict chooses. */
bool script_write_row(const struct result_writer *writer, const struct results *results, size_t row,
                      struct sink *sink, struct error *error);

/* Writes rows from the first on, and says how many: none if a number is past the table. */
bool lookup_write(const struct result_writer *writer, const struct results *results, size_t *written,
                  struct sink *sink, struct error *error);

/* The grid lays a row out as the words of kernel/kernel.h. The kernels then spell a field for
 * many rows at once, and join the words. Short lists of one length have words for each number. Other lists,
 * and kept cells, are pieces that are copied in between. */
struct grid {
    const struct kernel *kernel;
    const struct results *results;
    uint64_t largest[FIELD_NONE]; /* no number of the field is above this */
    unsigned piece_fields;        /* the set of lists that are pieces */

    /* There are two kinds of row, each with its own layout. Rows of kind 1 have a move, if any is shown. */
    uint8_t kinds[MOST_OUTCOMES + WORD_STEP];
    bool has_odd_rows; /* which are of neither kind, such as a win with no move */
    struct word_layout layout;

    /* A number or a word of each row, and the byte that follows it. Both kinds share a slot if they can. */
    struct grid_slot {
        enum field field;
        size_t item; /* which number of a list */
        uint8_t follower;
        struct word_column *columns;
    } slots[2 * MOST_ROW_WORDS];
    struct word_column columns[2 * MOST_ROW_WORDS];
    struct grid_list {
        const struct step *step;
        struct view pieces[WORD_ROWS];
    } lists[4];
    size_t slot_count, column_count, list_count;
    struct view no_pieces[WORD_ROWS];
};

/* Whether the grid can write these results. With `kept`, each row opens with its text and the separator. */
bool grid_plan(struct grid *grid, const struct result_writer *writer, const struct results *results,
               const struct view *kept);

/* How many rows from `first` on one call of grid_write() can take; 0 if that row is odd. */
size_t grid_reach(const struct grid *grid, size_t first);

/* `scratch` holds the text of the lists meanwhile. */
bool grid_write(struct grid *grid, size_t first, size_t count, struct sink *scratch, struct sink *sink,
                struct error *error);
