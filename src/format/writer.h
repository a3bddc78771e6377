/* Parts to bytes. Any number of threads may write with one writer, each to its own sink. */
#pragma once

#include "base/npy_type.h"
#include "base/part.h"
#include "base/sink.h"
#include "format/format.h"
#include "kernel/kernel.h"

struct writer {
    const struct format *format;
    const struct kernel *kernel;
    uint64_t width; /* if not 0, every case has this many heaps and judge text has no n */
    uint64_t pad;
    bool is_one_line;
    bool omits_header;
    const struct npy_integer *integer;
};

struct writer_type {
    /* These may be null. Only an opening that counts may use `positions`; only a closing may use `heaps`. */
    bool (*opening)(const struct writer *writer, const struct totals *totals, struct buffer *buffer,
                    struct error *error);
    bool (*closing)(const struct writer *writer, const struct totals *totals, struct buffer *buffer,
                    struct error *error);
    bool (*write)(const struct writer *writer, const struct part *part, struct sink *sink,
                  struct error *error);
};

/* Pads the positions and writes them. A fragment must know its whole length. A fault is at a position of the
 * part, and its message goes on from the words "position N". Adds the heaps written to the totals. */
bool writer_write(const struct writer *writer, const struct part *part, struct sink *sink,
                  struct totals *totals, struct error *error);

bool writer_opens_with_count(const struct writer *writer);

/* For the formats that are tables. */
static inline uint64_t table_columns(const struct writer *writer, uint64_t first_length) {
    return larger(writer->pad, first_length);
}

/* How many of the part's positions, from the first, have the table's width. If not all do, it fails at the
 * next. */
size_t count_table_rows(const struct writer *writer, const struct part *part, struct error *error);
