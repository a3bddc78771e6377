/* The table of formats for positions. */
#pragma once

#include "base/common.h"

/* How judge text says where its cases end. */
enum case_ending { ENDS_BY_COUNT, ENDS_WITH_INPUT, ENDS_WITH_ZERO };

struct format {
    const char *name;
    const char *extension; /* that selects it, or null */
    const struct reader_type *reader;
    const struct writer_type *writer;
    const char *magic; /* if it is binary; content that opens with this is read as this format */
    enum case_ending ending;
    uint8_t separator;
};

extern const struct reader_type judge_reader, rows_reader, npy_reader, nimb_reader;
extern const struct writer_type judge_writer, rows_writer, table_writer, npy_writer, nimb_writer;

/* Each returns null if there is no such format. */
const struct format *format_at(size_t index);
const struct format *format_named(const char *name);
const struct format *format_for_path(const char *path);

/* Whether the name ends so, in any letter case, before any ".zst". */
bool has_extension(const char *path, const char *extension);
bool has_zstd_extension(const char *path);
