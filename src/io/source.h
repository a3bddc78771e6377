/* The raw bytes of one input: a mapping where that is possible, else reads. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

struct source {
    const char *name; /* for messages */
    int descriptor;
    bool is_borrowed; /* standard input, which stays open */
    bool is_regular;
    bool is_sized; /* large and regular, so read by offset; /proc and /sys files lie about their size */
    uint64_t start, position, end;
    const uint8_t *map; /* of the whole file, or null */

    struct buffer ahead; /* what source_peek() has read; `skipped` bytes of it are used up */
    size_t skipped;
    bool has_ended;
    atomic_bool is_abandoned; /* ends a wait for a silent pipe */
};

/* A path of "-" is standard input, from where it stands. */
bool source_open(struct source *source, const char *path, bool may_map, struct error *error);
void source_close(struct source *source);

/* Shows at least `wanted` bytes, unless the input ends first. The view lasts until the next peek. */
bool source_peek(struct source *source, size_t wanted, struct view *view, struct error *error);
void source_skip(struct source *source, size_t size);

/* Appends up to `wanted` bytes of a source that is not sized. It settles for fewer when a pipe pauses. */
bool source_read(struct source *source, struct buffer *target, size_t wanted, struct error *error);
bool source_is_exhausted(const struct source *source);

/* Fails if a mapped file has shrunk: the rest of its last page then reads as zeros, with no signal. */
bool source_check_whole(const struct source *source, struct error *error);

/* Any thread may call these, on a sized source. */
bool source_read_at(const struct source *source, uint64_t offset, void *target, size_t size,
                    struct error *error);
void source_release(const struct source *source, uint64_t from, uint64_t to);
