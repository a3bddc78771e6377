/* Results as text in any dialect, by running a script for each row. */
#pragma once

#include "format/text/listed_rows.h"
#include "format/text/script.h"
#include "format/writer.h"

enum { VERDICT_RUN_BYTES = 32, GRADE_RUN = 4 };

/* A text writer's own state. */
struct text_results {
    struct dialect dialect;
    struct script scripts[2]; /* for a loss and for a win */
    bool has_short_rows;      /* which short_rows.h can write */
    struct row_list list;

    /* If both scripts are short and fixed: the output for every run of 8, 4, 2 or 1 verdicts. Else the length
     * is 0. */
    unsigned run_length;
    bool has_grade_runs; /* the table has runs of grades instead */
    uint8_t runs[256][VERDICT_RUN_BYTES], run_sizes[256];
};

bool text_results_open(struct result_writer *writer, const struct dialect *dialect, struct error *error);
void text_results_close(struct result_writer *writer);
bool text_results_write(const struct result_writer *writer, const struct results *results, struct sink *sink,
                        struct error *error);

#define TEXT_RESULTS                                                                                       \
    .fields = ALL_FIELDS, .holds_text = true, .default_field = FIELD_VERDICT, .close = text_results_close, \
    .write = text_results_write
