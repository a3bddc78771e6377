/* The arrays of an npy file as its reader sees them, and the storing and fetching of Fortran order. */
#pragma once

#include "format/reader.h"

struct array {
    struct element_type element;
    bool is_stored; /* it is in Fortran order, so none of its rows is whole before its end */
    uint64_t rows, columns;
    uint64_t offset;          /* of its data in the input */
    uint64_t first_row;       /* among all positions of the input */
    struct move_places moves; /* if the reader was asked for moves */
};

/* Elements of an array, counted in C order. */
struct element_run {
    struct array array;
    uint64_t first, count;
};

/* Stores some of the `count` elements at byte `at` of the chunk, which follow `done` others of the array.
 * Lowers `count` to how many it took. */
bool fortran_store(const struct reader *reader, struct chunk *chunk, const struct array *array, size_t at,
                   uint64_t done, uint64_t *count);

/* How long the run from this element on should be: whole rows, or a fragment of one. */
uint64_t fortran_run_length(const struct reader *reader, const struct array *array, uint64_t first);

/* Writes the run in C order. */
bool fortran_fetch(const struct reader *reader, struct chunk *chunk, const struct element_run *run,
                   uint8_t *target);
