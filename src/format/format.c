#include "format/format.h"

#include <strings.h>

#include "column/cell.h"

#define IN_PYTHON(what, name) \
    what "; read it from Python, with nimsum.label_file('in" name "', 'out" name "')"
#define PIPED(what, command) what " data; pipe it through `" command "`"

static const char arrow[] = IN_PYTHON("Arrow data", ".arrow"),
                  zip[] = "a zip archive, as .xlsx and .npz files are; save it as .csv or .npy",
                  tar[] = "a tar archive; unpack it, or pipe it through `tar -xO`",
                  pickle[] = "a Python pickle; load it in Python, and call nimsum.evaluate()";

/* These formats are known only to refuse an input by name, and to note an output whose name promises one. */
static const struct format refused_formats[] = {
    {"parquet", ".parquet", MAGIC("PAR1\x15"), .refusal = IN_PYTHON("a Parquet file", ".parquet")},
    {"parquet", .extension = ".pq"},
    {"arrow", ".arrow", MAGIC("ARROW1\0"), .refusal = arrow},
    {"arrow", ".arrows", MAGIC("\xff\xff\xff\xff"), .refusal = arrow},
    {"arrow", ".feather", MAGIC("FEA1\0"), .refusal = arrow},
    {"json", ".json", .refusal = IN_PYTHON("JSON", ".jsonl")},
    {"zip", ".zip", MAGIC("PK\x03\x04"), .refusal = zip},
    {"npz", .extension = ".npz"},
    {"xlsx", .extension = ".xlsx"},
    {"ods", .extension = ".ods"},
    {"xls", ".xls", MAGIC("\xd0\xcf\x11\xe0"), .refusal = "an Excel workbook (.xls); save it as .csv"},
    {"hdf5", ".h5", MAGIC("\x89HDF"),
     .refusal = "an HDF5 file; load the array in Python, and call nimsum.evaluate()"},
    {"hdf5", .extension = ".hdf5"},
    {"pickle", ".pkl", MAGIC("\x80\x04\x95"), .refusal = pickle},
    {"pickle", ".pickle", MAGIC("\x80\x05\x95"), .refusal = pickle},
    {"pytorch", .extension = ".pt"},
    {"safetensors", .extension = ".safetensors"},
    {"sqlite", ".sqlite", MAGIC("SQLite f"), .refusal = "an SQLite database; export the table as .csv"},
    {"tar", ".tar", MAGIC("ustar\0"), .magic_at = 257, .refusal = tar},
    {"tar", MAGIC("ustar  \0"), .magic_at = 257, .refusal = tar},
    {"gzip", MAGIC("\x1f\x8b"), .refusal = "gzip data that was compressed again; decompress it once first"},
    {"xz", ".xz", MAGIC("\xfd\x37zXZ"), .refusal = PIPED("xz", "xz -dc")},
    {"lzma", ".lzma", MAGIC("\x5d\0\0"), .refusal = PIPED("lzma", "xz -dc")},
    {"bzip2", ".bz2", MAGIC("BZh?1AY&"), .refusal = PIPED("bzip2", "bzip2 -dc")},
    {"lz4", ".lz4", MAGIC("\x04\x22\x4d\x18"), .refusal = PIPED("lz4", "lz4 -dc")},
    {"lzip", ".lz", MAGIC("LZIP\x01"), .refusal = PIPED("lzip", "lzip -dc")},
    {"compress", ".Z", MAGIC("\x1f\x9d"), .refusal = PIPED("compress", "uncompress -c")},
    {"snappy", ".sz", MAGIC("\xff\x06\0\0sNaP"), .refusal = "Snappy data; decompress it first"},
    {"brotli", .extension = ".br"},
    {"7z", ".7z", MAGIC("7z\xbc\xaf"), .refusal = "a 7z archive; unpack it first"},
    {"rar", ".rar", MAGIC("Rar!\x1a"), .refusal = "a RAR archive; unpack it first"},
};

static const struct format *const formats[] = {
    &jsonl_format, &rows_format,  &csv_format,       &tsv_format,        &npy_format,
    &nimb_format,  &judge_format, &judge_eof_format, &judge_zero_format, &text_format};

const struct format *format_at(size_t index) {
    if (index < COUNT_OF(formats)) return formats[index];
    index -= COUNT_OF(formats);
    return index < COUNT_OF(refused_formats) ? &refused_formats[index] : NULL;
}

const struct format *format_named(const char *name) {
    for (size_t index = 0; format_at(index); index++)
        if (same_text(name, format_at(index)->name)) return format_at(index);
    return NULL;
}

static bool ends_at(const char *path, size_t length, const char *ending) {
    size_t size = strlen(ending);
    return length >= size && strncasecmp(path + length - size, ending, size) == 0;
}

bool ends_with(const char *path, const char *ending) {
    return ends_at(path, strlen(path), ending);
}

const struct format *format_for_path(const char *path) {
    bool is_compressed = ends_with(path, ".zst") || ends_with(path, ".gz");
    size_t length = is_compressed ? (size_t)(strrchr(path, '.') - path) : strlen(path);
    for (size_t index = 0; format_at(index); index++)
        if (format_at(index)->extension && ends_at(path, length, format_at(index)->extension))
            return format_at(index);
    return NULL;
}

static bool has_magic(const struct format *format, struct view start) {
    if (!format->magic || start.size < format->magic_at + format->magic_size) return false;
    for (size_t at = 0; at < format->magic_size; at++)
        if (format->magic[at] != '?' && format->magic[at] != (char)start.bytes[format->magic_at + at])
            return false;
    return true;
}

const struct format *format_for_magic(struct view start) {
    for (size_t index = 0; format_at(index); index++)
        if (has_magic(format_at(index), start)) return format_at(index);
    return NULL;
}

/* The first line that is not empty decides. */
const struct format *guess_text_format(struct view start, bool is_whole) {
    enum { LONGEST_WAIT = 1 << 20 };
    struct view text = {start.bytes, smaller(start.size, LONGEST_WAIT)};
    bool may_wait = !is_whole && text.size < LONGEST_WAIT;
    size_t first = skip_white_space(text, 0), end = line_end(text, first);
    struct view line = trim_blanks(view_between(text, first, end));

    /* JSON opens an object, or a list of lists or objects, and its first line ends as no table's does. */
    if (starts_with(line, "{") || starts_with(line, "[")) {
        size_t second = skip_white_space(text, first + 1);
        bool opens_json =
                 second < text.size && strchr(line.bytes[0] == '{' ? "\"" : "[{", text.bytes[second]),
             goes_on = end == text.size && (!is_whole || text.size < start.size);
        if (may_wait && (second == text.size || (opens_json && goes_on))) return NULL;
        if (opens_json && (goes_on || strchr("{}[],", line.bytes[line.size - 1])))
            return format_named("json");
    }

    /* A table has a comma, a semicolon, or tabs between names. */
    if (has_byte(line, ',') || has_byte(line, ';') || memmem(line.bytes, line.size, "，", strlen("，")))
        return &rows_format;
    if (may_wait && end + 1 >= text.size) return NULL;
    bool has_tab =
        line.size && has_byte(view_between(text, line_start(text, first), first + line.size), '\t');
    return has_tab && kind_of_cell(line) == CELL_WORDS ? &rows_format : &judge_format;
}
