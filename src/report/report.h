/* Outcomes to text, CSV, TSV, JSONL or npy. Any number of threads may write with one report. */
#pragma once

#include "base/npy_type.h"
#include "base/part.h"
#include "base/sink.h"
#include "kernel/kernel.h"
#include "report/script.h"

struct report_options {
    enum report_style style;
    const char *columns;    /* null for the style's default */
    const char *win, *lose; /* null for Yes and No */
    bool has_all_moves;
    bool omits_header;
    const struct npy_integer *integer;
    const struct kernel *kernel;
};

enum { MOST_COLUMNS = 32, VERDICT_RUN_BYTES = 32 };

struct report {
    struct report_options options;
    struct move_finder finder;
    enum field columns[MOST_COLUMNS + 1];
    unsigned fields;          /* all that are used, in templates too */
    struct script scripts[2]; /* for a loss and for a win */

    /* If both scripts are short and fixed: the output for every run of 8, 4, 2 or 1 verdicts. Else the length
     * is 0. */
    unsigned run_length;
    uint8_t runs[256][VERDICT_RUN_BYTES], run_sizes[256];
};

/* The batch's heaps are read only for FIELDS_FROM_HEAPS. */
struct results {
    const struct batch *batch;
    const struct outcomes *outcomes;
    uint64_t first_index; /* from 0 */
};

/* Close the report even if this fails. */
bool report_open(struct report *report, const struct report_options *options, struct move_finder finder,
                 struct error *error);
void report_close(struct report *report);

/* What stands before the rows. Only npy's depends on the totals, and its size does not. */
bool report_opening(const struct report *report, const struct totals *totals, struct buffer *buffer,
                    struct error *error);

/* A fault is at a position, and its message goes on from "position N". Adds to the totals' rows for npy. */
bool report_write(const struct report *report, const struct results *results, struct sink *sink,
                  struct totals *totals, struct error *error);

bool report_summary(const struct report_options *options, const struct totals *totals, struct buffer *buffer,
                    struct error *error);

/* False for an unknown name. */
bool report_style_named(const char *name, enum report_style *style);
const char *report_style_name(size_t index); /* null past the last */
