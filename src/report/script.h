/* The output for one verdict, compiled once: text and fields by turns, already escaped for its format. */
#pragma once

#include "base/buffer.h"
#include "report/field.h"

enum report_style { STYLE_TEXT, STYLE_CSV, STYLE_TSV, STYLE_JSONL, STYLE_NPY };

/* What stands for a move field where there is no move. An empty cell would make pandas round the column. */
static inline const char *absent_text(enum report_style style) {
    return style == STYLE_JSONL ? "null" : style == STYLE_TEXT ? "-" : "0";
}

/* Text, then a field. No text holds a line break but at its end, so lines start at steps. */
struct step {
    uint32_t text_start, text_size;
    enum field field;        /* or FIELD_NONE */
    bool is_array;           /* a list in brackets, with commas */
    const char *when_empty;  /* for a list of no heaps */
    const char *when_absent; /* for a move field with no move */
};

/* Text is copied this many bytes at a time. */
enum { TEXT_STRIDE = 16 };

struct script {
    struct buffer text, steps;
    unsigned fields;
    size_t room;                     /* for everything but lists */
    size_t repeat_start, repeat_end; /* the steps that --all-moves repeats */
};

/* `columns` ends with FIELD_NONE; `template` is the verdict's. Free the script even if this fails. */
bool script_compile(struct script *script, enum report_style style, const enum field *columns,
                    const char *template, struct error *error);
void script_free(struct script *script);
