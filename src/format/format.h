/* The table of formats. Nothing outside a format asks which one it is: it reads the members below. */
#pragma once

#include "base/buffer.h"

/* How judge text says where its cases end. */
enum case_ending { HAS_NO_CASES, ENDS_BY_COUNT, ENDS_WITH_INPUT, ENDS_WITH_ZERO };

enum sharding { NEVER_SHARDS, SHARDS_UNCOMPRESSED, ALWAYS_SHARDS };

/* What a writer puts before the first position or row. */
enum opening_kind {
    OPENS_PLAINLY,
    OPENS_WITH_COUNT,
    OPENS_WITH_PADDED_COUNT, /* whose size does not depend on it, so it can be filled in at the end */
};

struct format {
    const char *name;
    const char *extension;       /* that selects it, or null */
    const char *magic;           /* stands at byte `magic_at` of every such file; a ? matches any byte */
    size_t magic_size, magic_at; /* the size is 0 if there is no magic */

    /* Each is null if the format cannot do that. */
    const struct reader_type *reader;
    const struct position_writer_type *positions;
    const struct result_writer_type *results;
    const char *refusal; /* for a format that is known only so that it can be refused by name */

    bool is_binary;
    bool has_columns;                         /* when it is read, there are columns to choose among */
    bool has_blocks;                          /* when it is written, each task ends a block */
    bool has_header;                          /* when it is written, a line of names comes first */
    bool uses_width, uses_dtype, uses_planes; /* the options of those names mean something to it */
    enum opening_kind opening_kind;
    enum sharding sharding;
    enum case_ending ending;
    uint8_t separator;
};

#define MAGIC(bytes) .magic = (bytes), .magic_size = sizeof(bytes) - 1

extern const struct format judge_format, judge_eof_format, judge_zero_format, rows_format, csv_format,
    tsv_format, npy_format, nimb_format, text_format, jsonl_format;

/* The readers of those formats stand in files of their own. */
extern const struct reader_type table_reader, npy_reader, usual_case_reader, described_case_reader;

/* Each returns null if there is no such format. An extension may have ".zst" or ".gz" after it. */
const struct format *format_at(size_t index);
const struct format *format_named(const char *name);
const struct format *format_for_path(const char *path);
const struct format *format_for_magic(struct view start);

/* Null while more bytes are needed. Any text that is no JSON and no table is taken for judge text. */
const struct format *guess_text_format(struct view start, bool is_whole);

/* Whether the name ends so, in any letter case. */
bool ends_with(const char *path, const char *ending);
