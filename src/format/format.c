#include "format/format.h"

#include <strings.h>

#include "base/npy_type.h"
#include "format/nimb.h"

static const struct format formats[] = {
    {"judge", NULL, &judge_reader, &judge_writer, .ending = ENDS_BY_COUNT},
    {"judge-eof", NULL, &judge_reader, &judge_writer, .ending = ENDS_WITH_INPUT},
    {"judge-0", NULL, &judge_reader, &judge_writer, .ending = ENDS_WITH_ZERO},
    {"rows", NULL, &rows_reader, &rows_writer, .separator = ' '},
    {"csv", ".csv", &rows_reader, &table_writer, .separator = ','},
    {"tsv", ".tsv", &rows_reader, &table_writer, .separator = '\t'},
    {"npy", ".npy", &npy_reader, &npy_writer, .magic = NPY_MAGIC},
    {"nimb", ".nimb", &nimb_reader, &nimb_writer, .magic = NIMB_MAGIC},
};

const struct format *format_at(size_t index) {
    return index < COUNT_OF(formats) ? &formats[index] : NULL;
}

const struct format *format_named(const char *name) {
    for (size_t index = 0; index < COUNT_OF(formats); index++)
        if (same_text(name, formats[index].name)) return &formats[index];
    return NULL;
}

const struct format *format_for_path(const char *path) {
    for (size_t index = 0; index < COUNT_OF(formats); index++)
        if (formats[index].extension && has_extension(path, formats[index].extension)) return &formats[index];
    return NULL;
}

static bool ends_with(const char *path, size_t length, const char *ending) {
    size_t size = strlen(ending);
    return length >= size && strncasecmp(path + length - size, ending, size) == 0;
}

bool has_zstd_extension(const char *path) {
    return ends_with(path, strlen(path), ".zst");
}

bool has_extension(const char *path, const char *extension) {
    return ends_with(path, strlen(path) - (has_zstd_extension(path) ? strlen(".zst") : 0), extension);
}
