/* nimsum._core: the job API of nimsum.h for Python, and the library's rules for columns and cells.
 *
 * One build serves every Python from 3.11 on, even if it is made with later headers. So no format of
 * PyArg_Parse or Py_BuildValue has a #, which those headers pass on in a way that 3.11 and 3.12 refuse, and
 * no function ends with a Py_RETURN_ macro, which in those headers takes no reference. */
#pragma once

/* Python.h must come first, so each file here includes only this one. */
#include <Python.h>

#include "api/job.h"
#include "column/cell.h"
#include "source/arrow_abi.h"

#define EVALUATOR_CAPSULE "nimsum.evaluator"

extern PyType_Spec job_spec;

/* Returns None, or raises the exception for the status. */
PyObject *finish_call(nimsum_status status, const nimsum_error *error);

/* Raises the exception for a failure of one of the library's inner functions. */
PyObject *raise_error(const struct error *error);

/* Moves an item to the end of a list. If either is null, as after a failure, it clears the list and fails. */
bool append_object(PyObject **list, PyObject *item);

/* A converter for the format O&, from bytes or a NumPy array. The view lasts as long as the object does. */
int as_view(PyObject *object, struct view *view);

/* The list holds bytes. */
bool read_names(PyObject *list, struct names *names);

static inline PyObject *number_unless(uint64_t number, uint64_t none) {
    return number == none ? Py_NewRef(Py_None) : PyLong_FromUnsignedLongLong(number);
}

static inline PyObject *copy_of(const struct buffer *buffer) {
    return PyByteArray_FromStringAndSize((const char *)buffer->bytes, (Py_ssize_t)buffer->size);
}

PyObject *split_csv(PyObject *module, PyObject *arguments);
PyObject *join_rows(PyObject *module, PyObject *arguments);
PyObject *scan_json(PyObject *module, PyObject *arguments);
