/* No position twice. Positions are drawn as usual, and each one that came before gives way to the next new
 * one from a second stream, of spares with its verdict. That depends only on their order, so threads and
 * shards agree on it. Only a 64-bit hash of each is kept: two that are equal cost a spare, never a repeat. */
#pragma once

#include "gen/generator.h"
#include "gen/key_set.h"

struct spares {
    struct generator generator;
    uint64_t wanted; /* positions of this verdict in the whole dataset */
    uint64_t drawn;  /* from this stream */
    struct batch batch;
    size_t taken; /* of the batch */
    struct buffer heaps, starts, scratch, keys;
};

struct unique {
    const struct generator *generator;
    struct key_set seen;
    uint64_t done, wins;     /* positions so far, and the wins among them */
    struct spares spares[2]; /* losses and wins; with no balance, the second has both */
};

/* For the positions before index `end`. Close it even if this fails. */
bool unique_open(struct unique *unique, const struct generator *generator, uint64_t end, struct error *error);
void unique_close(struct unique *unique);

/* Three steps for each batch that generator_make() gives. The second must take them in order; the others run
 * on any thread. The last makes the batch's heaps and starts anew, and may swap `heaps` with `scratch`. */
bool unique_hash(const struct generator *generator, uint64_t first, const struct batch *batch,
                 struct buffer *keys, struct error *error);
bool unique_find_repeats(struct unique *unique, const struct buffer *keys, struct buffer *replacements,
                         struct error *error);
bool unique_replace(struct batch *batch, const struct buffer *replacements, struct buffer *heaps,
                    uint32_t *starts, struct buffer *scratch, struct error *error);
