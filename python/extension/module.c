/* The module: its exceptions, its evaluators, the library's tables of options and fields, and its rules for
 * columns and cells, which serve the tables and objects that only Python can read. */
#include "core.h"

/* The exception's attributes have the place and the option, so that nobody need read the message for them. */
PyObject *finish_call(nimsum_status status, const nimsum_error *error) {
    if (status == NIMSUM_OK) return Py_NewRef(Py_None);
    PyObject *type = status == NIMSUM_BAD_INPUT || status == NIMSUM_BAD_ARGUMENT ? PyExc_ValueError
                     : status == NIMSUM_NO_MEMORY                                ? PyExc_MemoryError
                                                                                 : PyExc_OSError;
    /* Messages count from 1, as the command does, and Python counts from 0. */
    PyObject *message = error->position && !error->names_file
                            ? PyUnicode_FromFormat("%s (row %llu, counting from 0)", error->message,
                                                   (unsigned long long)error->position - 1)
                            : PyUnicode_FromFormat("%s", error->message);
    PyObject *exception = type == PyExc_OSError && error->system_error
                              ? PyObject_CallFunction(type, "iN", (int)error->system_error, message)
                              : PyObject_CallFunction(type, "(N)", message);
    if (!exception) return NULL;
    PyObject *data =
        Py_BuildValue("{szsNsNsNsNsN}", "option", *error->option ? error->option : NULL, "position",
                      number_unless(error->position, 0), "heap", number_unless(error->heap, 0), "line",
                      number_unless(error->line, 0), "column", number_unless(error->column, 0), "names_file",
                      PyBool_FromLong(error->names_file != 0));
    if (data && PyObject_SetAttrString(exception, "__dict__", data) == 0)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(data);
    Py_DECREF(exception);
    return NULL;
}

PyObject *raise_error(const struct error *error) {
    nimsum_error shown;
    return finish_call(status_of(false, error, AS_KEYWORD, &shown), &shown);
}

/* Raises an error like the library's. Both numbers count from 1, and `heap` may be 0 for none. */
static PyObject *refuse(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unsigned long long position, heap;
    const char *cause;
    if (!PyArg_ParseTuple(arguments, "KKs", &position, &heap, &cause)) return NULL;
    struct error error;
    fail(&error, ERROR_INPUT, "%s", cause);
    error_in_position(&error, position, heap);
    return raise_error(&error);
}

bool append_object(PyObject **list, PyObject *item) {
    if (!*list || !item || PyList_Append(*list, item) < 0) Py_CLEAR(*list);
    Py_XDECREF(item);
    return *list != NULL;
}

int as_view(PyObject *object, struct view *view) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(object, &buffer, PyBUF_SIMPLE) < 0) return 0;
    *view = (struct view){buffer.buf, (size_t)buffer.len};
    PyBuffer_Release(&buffer);
    return 1;
}

static void close_evaluator(PyObject *capsule) {
    nimsum_close(PyCapsule_GetPointer(capsule, EVALUATOR_CAPSULE));
}

static PyObject *open_evaluator(PyObject *Py_UNUSED(module), PyObject *arguments) {
    nimsum_options options = {.size = sizeof options};
    unsigned long long table_limit, largest_heap = 0;
    struct view moves = {0};
    if (!PyArg_ParseTuple(arguments, "yzK|O&K", &options.game, &options.kernel, &table_limit, as_view, &moves,
                          &largest_heap))
        return NULL;
    struct given_rules rules = {moves.bytes, moves.size / sizeof(struct rule), largest_heap};
    options.table_limit = table_limit;
    nimsum_evaluator *evaluator;
    nimsum_error error;
    PyThreadState *thread = PyEval_SaveThread(); /* a graph is read from its file */
    nimsum_status status = open_with_rules(&options, moves.bytes ? &rules : NULL, &evaluator, &error);
    PyEval_RestoreThread(thread);
    if (status != NIMSUM_OK) return finish_call(status, &error);
    PyObject *capsule = PyCapsule_New(evaluator, EVALUATOR_CAPSULE, close_evaluator);
    if (!capsule) nimsum_close(evaluator);
    return capsule;
}

static PyObject *list_options(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *command;
    if (!PyArg_ParseTuple(arguments, "z", &command)) return NULL;
    PyObject *options = PyList_New(0);
    const nimsum_option *option;
    for (size_t index = 0; options && (option = nimsum_option_at(command, index)); index++) {
        PyObject *choices = PyList_New(0);
        for (size_t at = 0; choices && option->choice && option->choice(at); at++)
            append_object(&choices, PyUnicode_FromString(option->choice(at)));
        append_object(&options, Py_BuildValue("szN", option->name, option->value, choices));
    }
    return options;
}

static PyObject *list_fields(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    static const char *const kinds[] = {
        [TYPE_VERDICT] = "verdict", [TYPE_FLAG] = "flag", [TYPE_NUMBER] = "number", [TYPE_SIGNED] = "signed",
        [TYPE_WORD] = "word",       [TYPE_LIST] = "list", [TYPE_MASK] = "mask"};
    PyObject *fields = PyList_New(0);
    for (size_t index = 0; fields && index < COUNT_OF(field_rows); index++)
        append_object(&fields, Py_BuildValue("ss", field_rows[index].name, kinds[field_rows[index].type]));
    return fields;
}

bool read_names(PyObject *list, struct names *names) {
    struct error error;
    struct view name;
    for (Py_ssize_t index = 0; index < PyList_Size(list); index++) {
        if (!as_view(PyList_GetItem(list, index), &name)) return false;
        if (!names_add(names, name, false, &error)) return raise_error(&error);
    }
    return true;
}

static PyObject *places_of(const struct column_list *list) {
    PyObject *places = PyList_New(0);
    for (size_t index = 0; index < range_count(list); index++)
        for (uint64_t column = range_at(list, index).low; places && column <= range_at(list, index).high;
             column++)
            append_object(&places, PyLong_FromUnsignedLongLong(column));
    return places;
}

/* Returns the places of the columns that `keep` chooses, or if that is None those of the heaps; and the
 * places of the moves. With no names, the library would choose among all that a file could have. */
static PyObject *choose_columns(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *list, *result = NULL;
    Py_ssize_t nested;
    const char *of_heaps, *of_moves, *keep;
    if (!PyArg_ParseTuple(arguments, "O!nzzz", &PyList_Type, &list, &nested, &of_heaps, &of_moves, &keep))
        return NULL;
    if (!keep && nested >= PyList_Size(list))
        return PyErr_Format(PyExc_ValueError, "the table has no column for heaps");
    struct names names = {.nested = (size_t)nested};
    struct column_list chosen = {0}, moves = {0};
    struct error error;
    if (read_names(list, &names)) {
        bool is_good = !of_moves || column_list_read(&moves, &names, "moves", of_moves, &error);
        is_good = is_good && (keep ? choose_kept(&chosen, &names, keep, &error)
                                   : choose_heaps(&chosen, &names, of_heaps, &moves, &error));
        result = is_good ? Py_BuildValue("NN", places_of(&chosen), places_of(&moves)) : raise_error(&error);
    }
    column_list_free(&chosen);
    column_list_free(&moves);
    names_free(&names);
    return result;
}

static PyObject *read_position(struct view cell, struct cell_rule rule) {
    struct heap_walk walk = {cell, .rule = rule};
    PyObject *heaps = PyList_New(0);
    while (heaps && next_heap(&walk)) append_object(&heaps, PyLong_FromUnsignedLongLong(walk.heap));
    if (!heaps || !walk.problem) return heaps;
    struct error error;
    fail_heap_cell(&error, 0, walk.item, walk.problem);
    error.place.heap = (uint64_t)PyList_Size(heaps) + 1;
    Py_DECREF(heaps);
    return raise_error(&error);
}

/* The role is "heap", "position", or "move's " and the name of one of its numbers. */
static PyObject *read_cell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    struct view text;
    const char *role;
    int trusts_floats;
    if (!PyArg_ParseTuple(arguments, "O&sp", as_view, &text, &role, &trusts_floats)) return NULL;
    struct cell_rule rule = {SPELLING_FLOAT, trusts_floats};
    struct view cell = trim_blanks(text);
    if (same_text(role, "position")) return read_position(cell, rule);
    uint64_t number;
    struct error error;
    const char *blank = strchr(role, ' ');
    enum number_problem problem = blank ? NUMBER_GOOD : parse_cell(cell, rule, &number);
    bool is_read = blank ? read_move_cell(cell, rule, blank + 1, 0, &number, &error)
                         : !problem || fail_heap_cell(&error, 0, cell, problem);
    return is_read ? PyLong_FromUnsignedLongLong(number) : raise_error(&error);
}

static PyMethodDef functions[] = {
    {"open_evaluator", open_evaluator, METH_VARARGS, NULL},
    {"options", list_options, METH_VARARGS, NULL},
    {"fields", list_fields, METH_NOARGS, NULL},
    {"refuse", refuse, METH_VARARGS, NULL},
    {"choose_columns", choose_columns, METH_VARARGS, NULL},
    {"read_cell", read_cell, METH_VARARGS, NULL},
    {"join_rows", join_rows, METH_VARARGS, NULL},
    {"split_csv", split_csv, METH_VARARGS, NULL},
    {"scan_json", scan_json, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nimsum._core", .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = PyModule_Create(&definition), *job_type = module ? PyType_FromSpec(&job_spec) : NULL;
    if (!job_type || PyModule_AddObjectRef(module, "Job", job_type) < 0 ||
        PyModule_AddIntMacro(module, MOST_RULES) < 0 ||
        PyModule_AddStringConstant(module, "version", nimsum_version()) < 0)
        Py_CLEAR(module);
    Py_XDECREF(job_type);
    return module;
}
