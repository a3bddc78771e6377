/* What reading positions, writing positions and writing results share of NumPy's file format. */
#pragma once

#include "base/buffer.h"

#define NPY_MAGIC "\x93NUMPY"
enum { NPY_MAGIC_SIZE = 6 };

struct npy_integer {
    const char *name;        /* as --dtype spells it */
    const char *description; /* as a header does */
    unsigned width;
    uint64_t largest;
};

/* Both return null if there is none. */
const struct npy_integer *npy_integer_at(size_t index);
const struct npy_integer *npy_integer_named(const char *name);

/* The first type that holds the value among those that PyTorch handles well, then u64. */
const struct npy_integer *npy_integer_for(uint64_t largest);

/* Appends a header whose size does not depend on the shape, so that it can be filled in afterwards.
 * `columns` is null for one dimension. */
bool npy_write_header(struct buffer *buffer, const char *description, uint64_t rows, const uint64_t *columns,
                      struct error *error);
