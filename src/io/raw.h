/* The raw bytes of one input: a mapping where that is possible, else reads. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

struct raw_input {
    const char *name; /* for messages */
    int descriptor;
    bool is_borrowed; /* standard input, which stays open */
    bool is_regular;
    bool is_sized; /* large and regular, so read by offset; /proc and /sys files lie about their size */
    uint64_t start, position, end;
    const uint8_t *map; /* of the whole file, or null */

    struct buffer ahead; /* what raw_peek() has read; `skipped` bytes of it are used up */
    size_t skipped;
    bool has_ended;
    /* Either flag ends a wait for a silent pipe, and either may be null. */
    const atomic_bool *stop, *is_abandoned;
};

/* What messages call the input at a path. */
static inline const char *input_name(const char *path) {
    return same_text(path, "-") ? "<stdin>" : path;
}

/* Whether the path names a file that can be opened and read more than once. */
bool is_regular_file(const char *path);

/* A path of "-" is standard input, from where it stands. */
bool raw_open(struct raw_input *raw, const char *path, bool may_map, struct error *error);
void raw_close(struct raw_input *raw);

/* Shows at least `wanted` bytes, unless the input ends first. The view lasts until the next peek. */
bool raw_peek(struct raw_input *raw, size_t wanted, struct view *view, struct error *error);
void raw_skip(struct raw_input *raw, size_t size);

/* Fills the buffer to its capacity from an input that is not sized. It takes less when a pipe pauses. */
bool raw_read(struct raw_input *raw, struct buffer *target, struct error *error);
bool raw_is_exhausted(const struct raw_input *raw);

/* Fails if a mapped file has shrunk: the rest of its last page then reads as zeros, with no signal. */
bool raw_check_whole(const struct raw_input *raw, struct error *error);

/* Any thread may call these, on a sized input. */
bool raw_read_at(const struct raw_input *raw, uint64_t offset, void *target, size_t size,
                 struct error *error);
void raw_release(const struct raw_input *raw, uint64_t from, uint64_t to);
