/* Puts rows of text together from columns. PyArrow's casts and joins take several times as long. */
#include "core.h"

/* A column, and the text that comes before it in every row. */
struct joined_column {
    int kind;                          /* 'i' for int64, 'u' for uint64, or 't' for text */
    struct view before, numbers, text; /* for text, the numbers are its offsets */
};

static inline uint8_t *write_cell(uint8_t *end, const struct joined_column *column, size_t row) {
    end = (uint8_t *)memcpy(end, column->before.bytes, column->before.size) + column->before.size;
    uint64_t number = load_number(column->numbers.bytes, 8, row);
    if (column->kind == 't') {
        size_t size = load_number(column->numbers.bytes, 8, row + 1) - number;
        return (uint8_t *)memcpy(end, column->text.bytes + number, size) + size;
    }
    bool is_negative = column->kind == 'i' && has_sign(number, 8);
    *end = '-';
    return write_decimal(end + is_negative, is_negative ? -number : number);
}

/* Each column is a tuple of the members of struct joined_column. Every row ends with the same text. */
PyObject *join_rows(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *list, *result = NULL;
    Py_ssize_t rows, done = 0;
    const char *ending;
    if (!PyArg_ParseTuple(arguments, "nO!s", &rows, &PyList_Type, &list, &ending)) return NULL;
    Py_ssize_t count = PyList_Size(list);
    size_t size = (size_t)rows * strlen(ending) + 1;
    struct joined_column *columns = PyMem_Calloc((size_t)count, sizeof *columns);
    if (!columns) return PyErr_NoMemory();
    for (struct joined_column *column = columns;
         done < count && PyArg_ParseTuple(PyList_GetItem(list, done), "CO&O&O&", &column->kind, as_view,
                                          &column->before, as_view, &column->numbers, as_view, &column->text);
         column++, done++)
        size += (size_t)rows * (column->before.size + DECIMAL_ROOM) + column->text.size;
    if (done == count && (result = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)size))) {
        uint8_t *start = (uint8_t *)PyByteArray_AsString(result), *end = start;
        PyThreadState *thread = PyEval_SaveThread();
        for (size_t row = 0; row < (size_t)rows; row++) {
            for (Py_ssize_t index = 0; index < count; index++) end = write_cell(end, &columns[index], row);
            end = (uint8_t *)stpcpy((char *)end, ending);
        }
        PyEval_RestoreThread(thread);
        if (PyByteArray_Resize(result, end - start) < 0) Py_CLEAR(result);
    }
    PyMem_Free(columns);
    return result;
}
