/* No position twice. Positions are drawn as usual, and each repeat gives way to the next new position from a
 * second stream, of spares with its verdict. That depends only on the order of the positions, so threads and
 * shards agree on it. Only a 64-bit hash of each position is kept: two equal hashes cost a spare, and never
 * let a repeat through.
 *
 * Threads claim the hashes of their positions in any order. Of two claims to one hash the lower index wins,
 * whichever came first, and the other index is marked as a repeat. Only the repeats are then handled in
 * order. */
#pragma once

#include "gen/generator.h"

struct unique {
    const struct generator *generator;
    struct key_table memory; /* that the lines of claims lie in */
    size_t line_count;
    atomic_size_t touched; /* how many of the first lines have had their page faults dealt to a thread */
    unsigned index_bits;
    _Atomic uint64_t *repeats; /* a bit for each index */

    uint64_t done, wins; /* the positions that are free of repeats so far, and the wins among them */
    struct spares {
        struct position_stream stream;
        struct buffer wins, keys; /* of the stream's batch */
        size_t taken;             /* of the stream's batch */
    } spares[2];                  /* losses and wins; with no balance, the second stream has both */
};

/* Prepares for the positions before index `end`. Close it even if this fails. */
bool unique_open(struct unique *unique, const struct generator *generator, uint64_t end, struct error *error);
void unique_close(struct unique *unique);

/* Each batch from generator_make() goes through these three steps. Claiming notes its verdicts in `wins`.
 * Finding spares must take the batches in order, and the other two steps run on any thread. Replacing changes
 * the batch's heaps and starts, and may swap `heaps` with `scratch`. */
bool unique_claim(struct unique *unique, uint64_t first, const struct batch *batch, struct buffer *wins,
                  struct buffer *scratch, struct error *error);
bool unique_find_spares(struct unique *unique, const struct buffer *wins, struct buffer *replacements,
                        struct error *error);
bool unique_replace(struct batch *batch, const struct buffer *replacements, struct buffer *heaps,
                    uint32_t *starts, struct buffer *scratch, struct error *error);
