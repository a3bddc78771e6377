/* NumPy's .npy files. */
#pragma once

#include "format/format.h"
#include "format/npy/header.h"

/* Whether a file of that size and start is one whole array of moves, each a row of two elements. */
bool npy_holds_rows_of_moves(struct view start, uint64_t size, struct npy_header *header);

extern const struct reader_type npy_reader;
extern const struct position_writer_type npy_writer;
extern const struct result_writer_type npy_result_writer;
