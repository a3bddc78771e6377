/* Inputs with known answers. A unit of at most 1 MiB is drawn once, and each thread copies it over its own
 * share. */
#pragma once

#include "base/buffer.h"
#include "kernel/kernel.h"

enum shape_kind { SHAPE_LONG, SHAPE_FIXED, SHAPE_RAGGED };
enum { FIXED_LENGTH = 6, LONGEST_RAGGED = 16 };

/* How the positions are stored: as bare heaps and then lengths, as judge-eof text, as that in zstd, or as
 * nimb. */
enum storage { STORED_BARE, STORED_TEXT, STORED_ZSTD, STORED_NIMB };

struct recipe {
    enum storage storage;
    unsigned bits;
    enum shape_kind shape;
    uint64_t bytes; /* for all threads together, unless they fit a core's own caches */
    unsigned threads;
    bool is_file;
};

struct workload {
    struct recipe recipe;
    struct buffer unit;
    size_t positions, heaps, plain_size; /* of the unit */
    uint64_t sum_digest;                 /* the total of digest() over its positions' sums */
    uint64_t number_digest;              /* and over its numbers as text has them */
    size_t copies;                       /* in each share, or in the file */
    uint8_t **shares;
    uint64_t *long_sums; /* of each share, for one long position */
    int file;
};

/* Stirs a number and its place in the unit, so that a total of these shows any wrong or misplaced one. */
uint64_t digest(uint64_t number, size_t place);

/* Free it even if this fails. */
bool workload_make(struct workload *workload, struct recipe recipe, struct error *error);
void workload_free(struct workload *workload);

static inline size_t share_size(const struct workload *workload) {
    return workload->copies * workload->unit.size;
}
