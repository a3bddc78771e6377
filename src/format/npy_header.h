/* The header of a NumPy array, versions 1 to 3. */
#pragma once

#include "base/buffer.h"

struct npy_element {
    char kind; /* 'b', 'i', 'u' or 'f' */
    unsigned size;
    bool is_big_endian;
};

struct npy_header {
    size_t size; /* in bytes, from the magic to the data; 0 while it is not all there */
    struct npy_element element;
    bool is_fortran;
    unsigned dimensions; /* 1 or 2 */
    uint64_t shape[2];
};

/* A fault is at a byte of the view. */
bool npy_read_header(struct view bytes, struct npy_header *header, struct error *error);
