/* Reading the header of a NumPy array, versions 1 to 3. */
#pragma once

#include "column/element.h"

#define NPY_MAGIC "\x93NUMPY"
enum { NPY_MAGIC_SIZE = 6 };

#define NPY_IS_STRUCTURED "the array is structured; save its heaps as a plain 2-D array"

struct npy_header {
    size_t size; /* in bytes, from the magic to the data; 0 while it is not all there */
    struct element_type element;
    bool is_fortran;
    unsigned dimensions; /* 1 or 2 */
    uint64_t shape[2];   /* with one dimension, the second is how many fields an element has */
    /* The one structure that is read: the fields `heap` and `take` of one type, as results have them. */
    bool holds_moves, is_take_first;
};

/* A fault is at a byte of the view. */
bool npy_read_header(struct view bytes, struct npy_header *header, struct error *error);
