/* Finds the members of JSON Lines records, and converts no value. It checks a record's structure, but any run
 * of letters, digits and signs passes for a number or a word, as the NaN that Python writes must. */
#include "core.h"

enum { MOST_KEYS = 1 << 14, DEEPEST = 200 };

#define TEXT(literal) ((struct view){(const uint8_t *)(literal), sizeof(literal) - 1})

struct scan {
    const uint8_t *at; /* the text ends with a NUL, at which every loop stops */
    size_t line, rows;
    bool is_nested; /* the keys of objects inside a record count too */

    struct names keys;  /* those of the cells, and then the others as they come */
    size_t next_key;    /* the one after the latest */
    struct buffer path; /* of the key that is being read. Keys are spelled as in the file, and one inside an
                           object has those above it in front: state","heaps */

    /* Each column's first text is empty, so that its ends are Arrow's offsets. */
    size_t cell_count;
    struct names *cells;
    struct names *members; /* the column after the cells: each record's kept members */
    bool keeps_all;
    struct names kept;
    struct error error;
};

static bool fail_record(struct scan *scan, const char *expected) {
    if (is_line_break(*scan->at) || !*scan->at)
        return fail(&scan->error, ERROR_INPUT,
                    "line %zu ends inside its record, so the file is cut short or is not JSON Lines; if it "
                    "is one JSON document, load it with json.load() or pandas.read_json()",
                    scan->line);
    const char *rest = (const char *)scan->at;
    return fail(&scan->error, ERROR_INPUT, "line %zu is not a record of JSON Lines: %s should stand at '%s'",
                scan->line, expected, excerpt_of(rest, strcspn(rest, "\r\n")).text);
}

static inline void skip_spaces(struct scan *scan) {
    while (*scan->at == ' ' || *scan->at == '\t') scan->at++;
}

static inline bool take_byte(struct scan *scan, uint8_t byte) {
    skip_spaces(scan);
    bool is_there = *scan->at == byte;
    scan->at += is_there;
    return is_there;
}

/* From just after the opening quote. */
static inline bool finish_string(struct scan *scan) {
    const uint8_t *at = scan->at;
    while (*at != '"' && (*at >= ' ' || *at == '\t')) at += *at == '\\' && at[1] >= ' ' ? 2 : 1;
    scan->at = at + (*at == '"');
    return *at == '"' || fail_record(scan, "a closing quote");
}

/* Returns the number of names if it is none of them. Records mostly have their keys in one order, so the
 * search starts at `first` and goes round. */
static inline size_t search_keys(const struct names *names, struct view key, size_t first) {
    size_t count = name_count(names);
    for (size_t step = 0; step < count; step++) {
        size_t index = first + step < count ? first + step : first + step - count;
        if (view_equals(name_at(names, index), (const char *)key.bytes, key.size)) return index;
    }
    return count;
}

static bool add_key(struct scan *scan, struct view key) {
    if (name_count(&scan->keys) >= MOST_KEYS)
        return fail(&scan->error, ERROR_INPUT,
                    "by line %zu the records have more than the limit of %d different keys", scan->line,
                    MOST_KEYS);
    return names_add(&scan->keys, key, false, &scan->error);
}

/* Adds the last of the text of a cell, or all of it. */
static inline bool end_cell(struct scan *scan, struct names *column, struct view text) {
    return buffer_append(&column->text, text.bytes, text.size, &scan->error) &&
           buffer_append(&column->ends, &column->text.size, sizeof(size_t), &scan->error);
}

/* Every member gets a comma after it, so that the labels can follow the last. */
static inline bool keep_members(struct scan *scan, const uint8_t *start, const uint8_t *end) {
    return buffer_append(&scan->members->text, start, (size_t)(end - start), &scan->error) &&
           buffer_append(&scan->members->text, ",", 1, &scan->error);
}

static inline bool has_cell(const struct scan *scan, const struct names *column) {
    return name_count(column) > scan->rows + 1;
}

/* Spells the value as a cell of CSV would: with no quotes, and with 1 and 0 for true and false. */
static inline bool add_cell(struct scan *scan, size_t key, struct view value) {
    struct names *column = &scan->cells[key];
    if (has_cell(scan, column))
        return fail(&scan->error, ERROR_INPUT, "line %zu has the key '%s' twice", scan->line,
                    excerpt_of(name_at(&scan->keys, key).bytes, name_at(&scan->keys, key).size).text);
    if (value.bytes[0] == '"')
        value = view_between(value, 1, value.size - 1);
    else if (view_equals(value, "true", 4))
        value = TEXT("1");
    else if (view_equals(value, "false", 5))
        value = TEXT("0");
    if (!end_cell(scan, column, value)) return false;
    uint8_t *end = buffer_end(&column->text);
    for (uint8_t *at = end - value.size; value.bytes[0] == '[' && at < end; at++)
        *at = *at == '"' ? ' ' : *at;
    return true;
}

/* In these functions `is_named` says that the keys of the object count as columns. */
// NOLINTBEGIN(misc-no-recursion): JSON nests, and DEEPEST bounds it.
static bool finish_items(struct scan *scan, uint8_t closing, unsigned depth, bool is_named);

static inline bool skip_value(struct scan *scan, unsigned depth, bool is_named) {
    skip_spaces(scan);
    const uint8_t *start = scan->at, *at = start;
    while (is_digit(*at) || is_letter(*at) || *at == '.' || *at == '-' || *at == '+') at++;
    if ((scan->at = at) > start) return true;
    if (take_byte(scan, '"')) return finish_string(scan);
    if (depth == DEEPEST)
        return fail(&scan->error, ERROR_INPUT, "line %zu nests deeper than the limit of %d", scan->line,
                    DEEPEST);
    if (take_byte(scan, '[')) return finish_items(scan, ']', depth + 1, false);
    return take_byte(scan, '{') ? finish_items(scan, '}', depth + 1, is_named) : fail_record(scan, "a value");
}

static inline bool read_member(struct scan *scan, unsigned depth, bool is_named) {
    if (!take_byte(scan, '"')) return fail_record(scan, "a key in double quotes");
    const uint8_t *start = scan->at - 1;
    if (!finish_string(scan)) return false;
    struct view own_key = {start + 1, (size_t)(scan->at - start) - 2}, key = own_key;
    size_t above = scan->path.size;
    if (!take_byte(scan, ':')) return fail_record(scan, "a colon");
    if (!is_named) return skip_value(scan, depth, false);
    if (scan->is_nested) {
        if (!buffer_print(&scan->path, &scan->error, "%s%.*s", depth ? "\",\"" : "", (int)key.size,
                          key.bytes))
            return false;
        key = (struct view){scan->path.bytes, scan->path.size};
    }
    size_t found = search_keys(&scan->keys, key, scan->next_key);
    if (found == name_count(&scan->keys) && !add_key(scan, key)) return false;
    scan->next_key = found + 1;
    skip_spaces(scan);
    const uint8_t *value = scan->at;
    if (!skip_value(scan, depth, scan->is_nested)) return false;
    scan->path.size = above;
    if (depth == 0 && search_keys(&scan->kept, own_key, 0) < name_count(&scan->kept) &&
        !keep_members(scan, start, scan->at))
        return false;
    return found >= scan->cell_count ||
           add_cell(scan, found, (struct view){value, (size_t)(scan->at - value)});
}

/* An object or an array, from just after its opening. */
static bool finish_items(struct scan *scan, uint8_t closing, unsigned depth, bool is_named) {
    bool is_object = closing == '}';
    if (take_byte(scan, closing)) return true;
    do
        if (!(is_object ? read_member(scan, depth, is_named) : skip_value(scan, depth, false))) return false;
    while (take_byte(scan, ','));
    return take_byte(scan, closing) || fail_record(scan, is_object ? "a comma or }" : "a comma or ]");
}
// NOLINTEND(misc-no-recursion)

static bool read_record(struct scan *scan) {
    if (!take_byte(scan, '{')) return fail_record(scan, "an object");
    const uint8_t *start = scan->at;
    if (!finish_items(scan, '}', 0, true)) return false;
    struct view members = {start, (size_t)(scan->at - start) - 1};
    if (scan->keeps_all && skip_blanks(members, 0) < members.size && !keep_members(scan, start, scan->at - 1))
        return false;
    for (struct names *column = scan->cells; column < scan->members; column++)
        if (!has_cell(scan, column) && !end_cell(scan, column, TEXT("null"))) return false;
    scan->rows++;
    skip_spaces(scan);
    return end_cell(scan, scan->members, TEXT("")) &&
           (is_line_break(*scan->at) || !*scan->at || fail_record(scan, "a line break"));
}

static bool read_records(struct scan *scan, const uint8_t *end) {
    for (struct names *column = scan->cells; column <= scan->members; column++)
        if (!end_cell(scan, column, TEXT(""))) return false;
    for (skip_spaces(scan); scan->at < end; skip_spaces(scan)) {
        if (!*scan->at) return fail(&scan->error, ERROR_INPUT, "line %zu has a NUL byte", scan->line);
        if (strncmp((const char *)scan->at, "\xef\xbb\xbf", 3) == 0) {
            scan->at += 3;
        } else if (is_line_break(*scan->at)) {
            scan->line += scan->at[0] == '\n' || scan->at[1] != '\n';
            scan->at++;
        } else if (!read_record(scan)) {
            return false;
        }
    }
    return true;
}

/* Each column is freed once it is copied, so that the next copy can have its memory. */
static PyObject *findings_of(const struct scan *scan) {
    PyObject *keys = PyList_New(0), *columns = PyList_New(0);
    for (size_t index = 0; keys && index < name_count(&scan->keys); index++) {
        struct view key = name_at(&scan->keys, index);
        append_object(&keys, PyBytes_FromStringAndSize((const char *)key.bytes, (Py_ssize_t)key.size));
    }
    for (struct names *column = scan->cells; keys && columns && column <= scan->members; column++) {
        append_object(&columns, Py_BuildValue("NN", copy_of(&column->ends), copy_of(&column->text)));
        names_free(column);
    }
    return Py_BuildValue("nNN", (Py_ssize_t)scan->rows, keys, columns);
}

/* Returns how many records there are, every key, and columns: one for each key of `cells`, and then one of
 * the members whose keys are in `kept`, which may be True for all or False for none. */
PyObject *scan_json(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *block, *cells, *kept, *result = NULL;
    Py_ssize_t first_line;
    int is_nested;
    if (!PyArg_ParseTuple(arguments, "SnpO!O", &block, &first_line, &is_nested, &PyList_Type, &cells, &kept))
        return NULL;
    struct scan scan = {(const uint8_t *)PyBytes_AsString(block), (size_t)first_line, .is_nested = is_nested,
                        .cell_count = (size_t)PyList_Size(cells), .keeps_all = kept == Py_True};
    if (!(scan.cells = calloc(scan.cell_count + 1, sizeof *scan.cells))) return PyErr_NoMemory();
    scan.members = scan.cells + scan.cell_count;
    if (read_names(cells, &scan.keys) && (!PyList_Check(kept) || read_names(kept, &scan.kept))) {
        const uint8_t *end = scan.at + PyBytes_Size(block);
        PyThreadState *thread = PyEval_SaveThread();
        bool is_good = read_records(&scan, end);
        PyEval_RestoreThread(thread);
        result = is_good ? findings_of(&scan) : raise_error(&scan.error);
    }
    for (struct names *column = scan.cells; column <= scan.members; column++) names_free(column);
    free(scan.cells);
    names_free(&scan.keys);
    names_free(&scan.kept);
    buffer_free(&scan.path);
    return result;
}
