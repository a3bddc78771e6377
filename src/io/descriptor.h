/* System calls that may do only part of their work, repeated until they have done all of it. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

#define AT_THE_END UINT64_MAX

enum { PAUSE_MILLISECONDS = 20 }; /* how often a wait for a pipe looks whether to stop */

bool read_fully_at(int descriptor, const char *name, uint64_t offset, void *target, size_t size,
                   struct error *error);

/* An offset of AT_THE_END writes where the descriptor stands. `stop` may be null; setting it ends the wait
 * for a full pipe, if the descriptor does not block. */
bool write_unless_stopped(int descriptor, const char *name, uint64_t offset, struct view bytes,
                          const atomic_bool *stop, struct error *error);

/* For /proc and /sys. Returns `text`, which is empty if the file cannot be read. */
char *read_small_file(const char *path, char *text, size_t capacity);

/* Opens a file in $TMPDIR that has no name, and so cannot be left behind. Returns -1 on failure. */
int open_spool(struct error *error);

#define SPOOL_NAME "a temporary file (in $TMPDIR)"

static inline bool write_spool(int spool, uint64_t at, const void *bytes, size_t size, struct error *error) {
    return write_unless_stopped(spool, SPOOL_NAME, at, (struct view){bytes, size}, NULL, error);
}
