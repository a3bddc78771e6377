/* The type Job. It lends the library arrays and Arrow data where they lie, runs it with the GIL released, and
 * hands back the rows that have no array. */
#include "core.h"

/* The library gives a thousand rows at a time, on any thread. They are gathered into blocks of this size, so
 * that the GIL is taken once for many. */
enum { BLOCK_BYTES = 8 << 20 };

struct block_column {
    const char *type;            /* a static name of the library's */
    struct buffer data, lengths; /* only lists have the second */
};

struct job {
    PyObject base;
    nimsum_job *job;

    /* The library borrows these for as long as the job lives. */
    PyObject *lent;        /* a list of arrays, capsules and other jobs */
    struct buffer batches; /* struct ArrowArray */
    nimsum_array *arrays;  /* those of the latest lend(), with their strides after them */

    PyObject *on_rows, *notes; /* both are held by `lent`; the second is a list of (is_warning, line) */
    PyObject *on_progress;     /* held by the caller of a run */
    PyObject *raised[3];       /* the first exception of a callback, as PyErr_Fetch() gives it */

    struct block_column *block; /* a column with no type ends it */
    size_t block_size;
};

/* The library writes it only as a call fails, and finish() reads it at once. */
static _Thread_local nimsum_error failure;

static PyObject *finish(nimsum_status status) {
    return finish_call(status, &failure);
}

static bool keep(struct job *self, PyObject *object) {
    return PyList_Append(self->lent, object) == 0;
}

/* Ends a callback, which may run on any thread, and takes over what Python returned to it. If that is null,
 * the exception is kept for the thread that runs the job, and the result is 1, which stops the library. */
static int end_callback(struct job *self, PyGILState_STATE state, PyObject *result) {
    if (!result && !self->raised[0]) PyErr_Fetch(&self->raised[0], &self->raised[1], &self->raised[2]);
    PyErr_Clear();
    Py_XDECREF(result);
    PyGILState_Release(state);
    return !result;
}

static void keep_note(void *job, int is_warning, const char *line) {
    struct job *self = job;
    PyGILState_STATE state = PyGILState_Ensure();
    end_callback(self, state, PyObject_CallMethod(self->notes, "append", "((is))", is_warning, line));
}

/* Python runs its signal handlers only when it is asked to, so this is where Ctrl-C is seen. */
static int show_progress(void *job, uint64_t positions, double share) {
    struct job *self = job;
    PyGILState_STATE state = PyGILState_Ensure();
    if (PyErr_CheckSignals() < 0) return end_callback(self, state, NULL);
    return end_callback(self, state,
                        PyObject_CallFunction(self->on_progress, "Kd", (unsigned long long)positions, share));
}

static int hand_over_block(struct job *self) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *block = PyList_New(0);
    for (struct block_column *column = self->block; block && column->type; column++) {
        append_object(&block,
                      Py_BuildValue("sNN", column->type, copy_of(&column->data), copy_of(&column->lengths)));
        column->data.size = column->lengths.size = 0;
    }
    self->block_size = 0;
    return end_callback(self, state, PyObject_CallFunction(self->on_rows, "(N)", block));
}

/* A type is "bool", or a letter and a number of bits. */
static bool append_rows(struct block_column *column, const nimsum_array *array, struct error *error) {
    size_t size = *array->type == 'b' ? 1 : strtoul(array->type + 1, NULL, 10) / 8;
    column->type = array->type;
    if (!array->offsets) return buffer_append(&column->data, array->data, array->rows * size, error);
    struct span offsets = {array->offsets, array->rows + 1, (unsigned)array->offset_bytes};
    for (size_t row = 0; row < array->rows; row++) {
        uint64_t length = span_heap(offsets, row + 1) - span_heap(offsets, row);
        if (!buffer_append(&column->lengths, &length, sizeof length, error)) return false;
    }
    size_t start = span_heap(offsets, 0) * size, end = span_heap(offsets, array->rows) * size;
    return buffer_append(&column->data, (const uint8_t *)array->data + start, end - start, error);
}

static int gather_rows(void *job, const nimsum_array *const *arrays, size_t count) {
    struct job *self = job;
    struct error error;
    bool is_good = self->block || (self->block = calloc(count + 1, sizeof *self->block));
    self->block_size = 0;
    for (size_t index = 0; is_good && index < count; index++) {
        is_good = append_rows(&self->block[index], arrays[index], &error);
        self->block_size += self->block[index].data.size + self->block[index].lengths.size;
    }
    if (is_good) return self->block_size >= BLOCK_BYTES && hand_over_block(self);
    PyGILState_STATE state = PyGILState_Ensure();
    return end_callback(self, state, PyErr_NoMemory());
}

static int job_init(struct job *self, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    nimsum_job_setup setup = {sizeof setup, .spelling = "keywords", .context = self, .on_note = keep_note};
    PyObject *evaluator;
    unsigned long long first_index;
    if (!PyArg_ParseTuple(arguments, "sOKOO", &setup.command, &evaluator, &first_index, &self->on_rows,
                          &self->notes) ||
        !(self->lent = PyList_New(0)) || !keep(self, arguments) ||
        (evaluator != Py_None && !(setup.evaluator = PyCapsule_GetPointer(evaluator, EVALUATOR_CAPSULE))))
        return -1;
    setup.first_index = first_index;
    setup.on_rows = self->on_rows == Py_None ? NULL : gather_rows;
    nimsum_status status = nimsum_job_open(&setup, &self->job, &failure);
    return status == NIMSUM_OK || finish(status) ? 0 : -1;
}

static void job_free(struct job *self) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback); /* a producer's release() may run Python code */
    nimsum_job_close(self->job);
    struct ArrowArray *batches = ITEMS(struct ArrowArray, self->batches);
    for (size_t index = 0; index < ITEM_COUNT(struct ArrowArray, self->batches); index++)
        batches[index].release(&batches[index]);
    Py_XDECREF(self->lent);
    PyErr_Restore(type, value, traceback);
    for (struct block_column *column = self->block; column && column->type; column++)
        FREE_BUFFERS(&column->data, &column->lengths);
    free(self->block);
    buffer_free(&self->batches);
    PyMem_Free(self->arrays);
    PyTypeObject *own_type = Py_TYPE((PyObject *)self);
    (__extension__(freefunc) PyType_GetSlot(own_type, Py_tp_free))(self);
    Py_DECREF(own_type);
}

static PyObject *job_set(struct job *self, PyObject *arguments) {
    const char *name, *value = NULL;
    if (!PyArg_ParseTuple(arguments, "s|y", &name, &value)) return NULL;
    return finish(nimsum_job_set(self->job, name, value, &failure));
}

static PyObject *job_read_file(struct job *self, PyObject *arguments) {
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path)) return NULL;
    return finish(nimsum_job_read_file(self->job, path, &failure));
}

static PyObject *job_compare_with(struct job *self, PyObject *arguments) {
    struct job *other;
    if (!PyArg_ParseTuple(arguments, "O!", Py_TYPE((PyObject *)self), &other) || !keep(self, arguments))
        return NULL;
    return finish(nimsum_job_compare_with(self->job, other->job, &failure));
}

/* The library's name for the elements, or null. The format is one of the struct module's. */
static const char *type_of(const Py_buffer *view) {
    static const char *const letters[] = {"bhilqn", "BHILQN", "efd"};
    static const char *const names[][4] = {
        {">i8", ">i16", ">i32", ">i64"}, {">u8", ">u16", ">u32", ">u64"}, {">f8", ">f16", ">f32", ">f64"}};
    const char *format = view->format ? view->format : "B", *letter = format + strspn(format, "@=<>!");
    if (strcmp(letter, "?") == 0) return "bool";
    for (size_t kind = 0; strlen(letter) == 1 && kind < 3; kind++)
        if (strchr(letters[kind], *letter))
            return names[kind][__builtin_ctz((unsigned)view->itemsize)] + (*format != '>' && *format != '!');
    return NULL;
}

/* Describes a list or tuple of NumPy's arrays, which keep their memory while the job holds them. An array of
 * one dimension is a column, and one of two has a list in each row. */
static nimsum_array *lend(struct job *self, PyObject *objects, int flags) {
    Py_ssize_t count = PySequence_Size(objects);
    PyMem_Free(self->arrays);
    if (!(self->arrays = PyMem_Calloc((size_t)count, sizeof(nimsum_array) + 2 * sizeof(ptrdiff_t))))
        return (void *)PyErr_NoMemory();
    ptrdiff_t *strides = (ptrdiff_t *)(self->arrays + count);
    for (Py_ssize_t index = 0; index < count; index++, strides += 2) {
        Py_buffer view;
        PyObject *object =
            PyList_Check(objects) ? PyList_GetItem(objects, index) : PyTuple_GetItem(objects, index);
        if (PyObject_GetBuffer(object, &view, flags) < 0) return NULL;
        const char *type = view.ndim == 1 || view.ndim == 2 ? type_of(&view) : NULL;
        if (type) {
            size_t rows = (size_t)view.shape[0], columns = view.ndim == 2 ? (size_t)view.shape[1] : 1;
            strides[0] = view.strides[0];
            strides[1] = view.ndim == 2 ? view.strides[1] : view.itemsize;
            self->arrays[index] =
                (nimsum_array){sizeof(nimsum_array), NULL, type, view.buf, rows, columns, .strides = strides};
        }
        PyBuffer_Release(&view);
        if (!type) return (void *)PyErr_Format(PyExc_TypeError, "expected numbers in one or two dimensions");
    }
    return keep(self, objects) ? self->arrays : NULL;
}

static PyObject *job_read_arrays(struct job *self, PyObject *objects) {
    const nimsum_array *arrays = lend(self, objects, PyBUF_RECORDS_RO);
    if (!arrays) return NULL;
    return finish(nimsum_job_read_arrays(self->job, arrays, (size_t)PyTuple_Size(objects), &failure));
}

static PyObject *job_read_lists(struct job *self, PyObject *values_and_offsets) {
    nimsum_array *lists = lend(self, values_and_offsets, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT);
    if (!lists) return NULL;
    const nimsum_array *offsets = lists + 1;
    if (offsets->rows == 0 || offsets->columns != 1 || strcmp(offsets->type, "i64") != 0)
        return PyErr_Format(PyExc_TypeError, "the offsets must be a column of int64, with at least one");
    lists->columns *= lists->rows;
    lists->rows = offsets->rows - 1;
    lists->strides = NULL;
    lists->offsets = offsets->data;
    lists->offset_bytes = sizeof(int64_t);
    return finish(nimsum_job_read_arrays(self->job, lists, 1, &failure));
}

static PyObject *job_read_moves(struct job *self, PyObject *objects) {
    const nimsum_array *heaps = lend(self, objects, PyBUF_RECORDS_RO);
    if (!heaps) return NULL;
    const nimsum_array *takes = PyTuple_Size(objects) > 1 ? heaps + 1 : NULL;
    return finish(nimsum_job_read_moves(self->job, heaps, takes, &failure));
}

static PyObject *job_write_arrays(struct job *self, PyObject *by_field) {
    PyObject *objects = PyDict_Values(by_field), *field;
    nimsum_array *arrays = objects ? lend(self, objects, PyBUF_RECORDS) : NULL;
    Py_XDECREF(objects);
    if (!arrays) return NULL;
    size_t count = 0;
    for (Py_ssize_t place = 0; PyDict_Next(by_field, &place, &field, NULL); count++)
        if (!(arrays[count].field = PyUnicode_AsUTF8AndSize(field, NULL))) return NULL;
    return finish(nimsum_job_write_arrays(self->job, arrays, count, &failure));
}

/* With all the batches of a table at hand, the job knows how many rows it has. A failure is left in the job,
 * as the library leaves its own. */
static bool add_batches(struct job *self, struct ArrowArrayStream *stream) {
    struct error *error = &self->job->error;
    struct ArrowSchema schema;
    struct ArrowArray batch;
    if (!check_arrow_call(stream, stream->get_schema(stream, &schema), error)) return false;
    bool is_good = nimsum_job_read_arrow(self->job, &schema, NULL, NULL, 0, NULL) == NIMSUM_OK;
    while (is_good) {
        is_good = buffer_reserve(&self->batches, sizeof batch, error) &&
                  check_arrow_call(stream, stream->get_next(stream, &batch), error);
        if (!is_good || !batch.release) break;
        is_good = buffer_append(&self->batches, &batch, sizeof batch, error) &&
                  nimsum_job_read_arrow(self->job, &schema, &batch, NULL, 0, NULL) == NIMSUM_OK;
    }
    schema.release(&schema);
    return is_good;
}

/* A capsule of Arrow's PyCapsule interface releases its stream when it is freed, so the job keeps it. The GIL
 * is released, since a table's text cells are read at once, and the producer may need it on other threads. */
static PyObject *job_read_arrow(struct job *self, PyObject *arguments) {
    PyObject *capsule;
    int is_table;
    if (!PyArg_ParseTuple(arguments, "Op", &capsule, &is_table) || !keep(self, capsule)) return NULL;
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    if (!stream) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    nimsum_status status = is_table ? job_status(self->job, add_batches(self, stream), &failure)
                                    : nimsum_job_read_arrow_stream(self->job, stream, NULL, 0, &failure);
    PyEval_RestoreThread(thread);
    return finish(status);
}

static PyObject *job_outline(struct job *self, PyObject *Py_UNUSED(arguments)) {
    nimsum_outline outline;
    nimsum_status status = nimsum_job_outline(self->job, &outline, &failure);
    if (status != NIMSUM_OK) return finish(status);
    return Py_BuildValue("NNz", number_unless(outline.positions, NIMSUM_UNKNOWN),
                         number_unless(outline.length, NIMSUM_UNKNOWN), outline.type);
}

static PyObject *job_launch(struct job *self, PyObject *on_progress) {
    self->on_progress = on_progress;
    PyThreadState *thread = PyEval_SaveThread();
    nimsum_status status =
        nimsum_job_run(self->job, on_progress == Py_None ? NULL : show_progress, self, &failure);
    if (status == NIMSUM_OK && self->block_size) hand_over_block(self);
    PyEval_RestoreThread(thread);
    if (self->raised[0]) {
        PyErr_Restore(self->raised[0], self->raised[1], self->raised[2]);
        memset(self->raised, 0, sizeof self->raised);
        return NULL;
    }
    return status == NIMSUM_OK ? PyLong_FromUnsignedLongLong(nimsum_job_stats(self->job)->rows)
                               : finish(status);
}

static PyObject *job_stats(struct job *self, PyObject *Py_UNUSED(arguments)) {
    typedef unsigned long long number;
    const nimsum_stats *stats = nimsum_job_stats(self->job);
    return Py_BuildValue("{sKsKsKsKsKsKsdszszs(KKKK)}", "positions", (number)stats->positions, "heaps",
                         (number)stats->heaps, "wins", (number)stats->wins, "preperiod",
                         (number)stats->preperiod, "period", (number)stats->period, "threads",
                         (number)stats->threads, "seconds", stats->seconds, "kernel", stats->kernel, "json",
                         stats->json, "grades", (number)stats->grades[0], (number)stats->grades[1],
                         (number)stats->grades[2], (number)stats->grades[3]);
}

#define METHOD(name, convention) \
    { #name, (PyCFunction)job_##name, convention, NULL }

static PyMethodDef methods[] = {
    METHOD(set, METH_VARARGS),          METHOD(read_file, METH_VARARGS),
    METHOD(read_arrays, METH_VARARGS),  METHOD(read_lists, METH_VARARGS),
    METHOD(read_arrow, METH_VARARGS),   METHOD(read_moves, METH_VARARGS),
    METHOD(compare_with, METH_VARARGS), METHOD(outline, METH_NOARGS),
    METHOD(write_arrays, METH_O),       METHOD(launch, METH_O),
    METHOD(stats, METH_NOARGS),         {0},
};

/* Python keeps functions in void pointers, which POSIX allows and ISO C does not. */
static PyType_Slot slots[] = {
    {Py_tp_init, __extension__(void *) job_init},
    {Py_tp_dealloc, __extension__(void *) job_free},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec job_spec = {"nimsum._core.Job", sizeof(struct job), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                        slots};
