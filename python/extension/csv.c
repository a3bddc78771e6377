/* Makes Arrow columns of the plain CSV to which the library copies a table's cells. PyArrow's reader would
 * take 007 and 0x1F for integers, and reading text and then checking it takes three times as long as this. */
#include "core.h"

/* Stores where each cell ends, and returns how many cells the whole rows among the first `most_rows` have. */
static size_t find_cells(struct view text, size_t most_rows, uint32_t *ends, size_t *rows) {
    size_t count = 0, in_rows = 0;
    bool is_quoted = false;
    for (size_t at = 0; at < text.size && *rows < most_rows; at++) {
        uint8_t byte = text.bytes[at];
        is_quoted ^= byte == '"';
        ends[count] = (uint32_t)at;
        count += (size_t)((!is_quoted) & ((byte == ',') | (byte == '\n')));
        if (byte == '\n' && !is_quoted) in_rows = count, ++*rows;
    }
    return in_rows;
}

/* `ends[-1]` is one before the start of the text. A quoted cell comes without its outer quotes. */
static inline struct view cell_at(struct view text, const uint32_t *ends, size_t index) {
    struct view cell = view_between(text, (uint32_t)((ends - 1)[index] + 1), ends[index]);
    return cell.size > 1 && cell.bytes[0] == '"' ? view_between(cell, 1, cell.size - 1) : cell;
}

/* Up to eight digits are read as one word, since a loop over them would often be mispredicted. */
static inline bool read_digits(struct view digits, const uint8_t *text_end, uint64_t *number) {
    if (digits.size > 8 || text_end - digits.bytes < 8)
        return is_digit(digits.bytes[0]) && parse_number(digits, SPELLING_INTEGER, number) == NUMBER_GOOD;
    uint64_t word = (load_number(digits.bytes, 8, 0) ^ ASCII_ZEROS) << (64 - 8 * digits.size);
    *number = value_of_digits(word);
    return !non_digits(word);
}

/* Returns "int64" or "uint64" if that type holds every cell, and no cell has a plus sign or a leading zero,
 * which an integer would lose. Otherwise it returns null. */
static const char *read_integers(struct view text, const uint32_t *ends, size_t width, size_t rows,
                                 uint64_t *numbers) {
    bool has_negative = false, has_huge = false;
    for (size_t row = 0; row < rows; row++) {
        struct view cell = cell_at(text, ends, row * width);
        size_t at = cell.size > 1 && cell.bytes[0] == '-';
        bool is_negative = at;
        if (!cell.size || (cell.bytes[at] == '0' && cell.size > 1)) return NULL;
        uint64_t size;
        if (!read_digits(view_between(cell, at, cell.size), text.bytes + text.size, &size)) return NULL;
        numbers[row] = is_negative ? -size : size;
        has_negative |= is_negative;
        has_huge |= has_sign(size - is_negative, 8);
    }
    return !has_huge ? "int64" : has_negative ? NULL : "uint64";
}

/* The type of a column, and the list of its Arrow buffers after the first. */
static PyObject *read_column(struct view text, const uint32_t *ends, size_t width, size_t rows) {
    PyObject *words = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(8 * (rows + 1)));
    if (!words) return NULL;
    uint64_t *numbers = (uint64_t *)(void *)PyBytes_AsString(words);
    struct buffer bytes = {0};
    struct error error;
    bool is_good = true;
    PyThreadState *thread = PyEval_SaveThread();
    const char *type = read_integers(text, ends, width, rows, numbers);
    for (size_t row = 0; !type && is_good && row <= rows; row++) {
        numbers[row] = bytes.size;
        struct view cell = row < rows ? cell_at(text, ends, row * width) : view_between(text, 0, 0);
        is_good = append_unquoted(&bytes, cell, cell.bytes > text.bytes && cell.bytes[-1] == '"', &error);
    }
    PyEval_RestoreThread(thread);
    PyObject *column = !is_good ? raise_error(&error)
                       : type   ? Py_BuildValue("s[O]", type, words)
                                : Py_BuildValue("s[ON]", "large_binary", words, copy_of(&bytes));
    buffer_free(&bytes);
    Py_DECREF(words);
    return column;
}

/* Returns the bytes and rows that it read, and their columns but the last, which the library had to print. */
PyObject *split_csv(PyObject *Py_UNUSED(module), PyObject *arguments) {
    struct view text;
    Py_ssize_t most_rows;
    if (!PyArg_ParseTuple(arguments, "O&n", as_view, &text, &most_rows)) return NULL;
    text.size = smaller(text.size, INT32_MAX);
    uint32_t *ends = malloc((text.size + 2) * sizeof *ends);
    if (!ends) return PyErr_NoMemory();
    ends[0] = UINT32_MAX;
    size_t rows = 0;
    PyThreadState *thread = PyEval_SaveThread();
    size_t count = find_cells(text, (size_t)most_rows, ends + 1, &rows), width = rows ? count / rows : 1;
    PyEval_RestoreThread(thread);
    PyObject *columns =
        rows * width == count ? PyList_New(0) : PyErr_Format(PyExc_ValueError, "the rows differ in width");
    for (size_t index = 0; columns && index + 1 < width; index++)
        append_object(&columns, read_column(text, ends + 1 + index, width, rows));
    PyObject *result = Py_BuildValue("InN", ends[count] + 1, (Py_ssize_t)rows, columns);
    free(ends);
    return result;
}
