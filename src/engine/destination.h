/* An output, with what its format puts before and after the tasks' bytes, and compression. */
#pragma once

#include "engine/pass.h"

/* When the opening is written: a format that opens with a count must wait for it. */
enum opening_time { OPENING_FIRST, OPENING_MENDED_LAST, OPENING_BEFORE_SPOOL };

struct destination {
    const struct pass *pass;
    uint64_t count; /* of positions, or UNKNOWN */
    struct output output;
    enum opening_time opening_time;
    int body; /* where the tasks' bytes go: the output or the spool */
    _Atomic uint64_t body_size, written_back;
    double closing_seconds; /* in which one thread copied the spool and waited for the disk */
    struct compressor compressor;
    struct buffer scratch;
    struct buffer held; /* see is_holding() */
};

/* Whether knowing the count of positions beforehand would spare the pass a temporary file. */
bool destination_gains_by_count(const struct pass *pass);

/* A destination that has opened must be closed. That finishes the output, with the totals of the pass, if all
 * went well, and else abandons it. */
bool destination_open(struct destination *destination, const struct pass *pass, uint64_t count,
                      struct error *error);
bool destination_close(struct destination *destination, bool is_good, struct error *error);

/* Called in order. Linux lets one thread at a time write to a file, so threads that wrote side by side would
 * only spin. If the bytes are compressed, `plain` is what they hold. */
bool destination_write(struct destination *destination, uint64_t first_length, struct view bytes,
                       const struct buffer *plain, struct error *error);

/* A file is synced at its end, which is quick if the disk has kept up. Any thread may call this, to hand the
 * disk what has been written since the last time, if that is enough to be worth it. */
void destination_start_writeback(struct destination *destination);
