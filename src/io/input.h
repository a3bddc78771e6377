/* An input as a series of buffers. Each is taken (in order, and cheaply where that can be), loaded (in
 * parallel), and joined to the bytes that the reader of the buffer before left unused (in order). */
#pragma once

#include <iconv.h>

#include "io/compression.h"

struct input {
    struct raw_input raw;
    enum compression compression;
    struct decompressor decompressor;
    bool has_ended;

    /* These belong to the joining. */
    bool knows_encoding;
    iconv_t from_utf16;        /* null for any other encoding */
    struct buffer unconverted; /* the start of a UTF-16 character that the last buffer cut */
    uint64_t offset;           /* of the first plain byte not used yet */
    size_t rest_size;          /* bytes not used yet */
    struct buffer carry;       /* holds them, unless they lie in the mapping */
};

enum bytes_state {
    BYTES_READY,
    BYTES_MAPPED, /* ready too, but its pages may not be in memory yet */
    BYTES_UNREAD, /* still in the file */
    BYTES_PACKED, /* still in compressed frames */
};

/* One task's share of an input's plain bytes. Zeroed, it is valid, and it keeps its buffers between uses. */
struct input_bytes {
    enum bytes_state state;
    const uint8_t *bytes;
    size_t size;
    size_t wanted; /* the size that was asked for, which is also the room left for the previous task's rest */
    bool is_last;
    uint64_t raw_start, raw_end; /* where it came from in the raw bytes */

    /* Unless the bytes are mapped, this holds them, after the room for the previous task's rest. */
    struct buffer storage;

    struct buffer frame_storage; /* a copy of the compressed frames, unless they are mapped */
    struct decompressor decompressor;
};

/* Close the input even if this fails. `stop` may be null; setting it ends a wait for a silent pipe. */
bool input_open(struct input *input, const char *path, bool may_map, const atomic_bool *stop,
                struct error *error);
void input_close(struct input *input);

/* Taking gives about `wanted` plain bytes, which may be none, and loading makes them ready. If either fails,
 * `taken` holds the bytes before the fault. After the last buffer come empty ones, also marked as last. */
bool input_take(struct input *input, struct input_bytes *taken, size_t wanted, struct error *error);
bool input_load(const struct input *input, struct input_bytes *taken, struct error *error);

/* Call both for every buffer, in order. Joining puts the unused bytes in front, drops a byte order mark, and
 * turns UTF-16 into UTF-8. Use no bytes until the encoding is known, which takes three. */
bool input_join(struct input *input, struct input_bytes *taken, struct error *error);
bool input_keep_rest(struct input *input, struct input_bytes *taken, size_t used, struct error *error);

/* Whether taking is real work, which one thread had best keep to itself. */
bool input_is_serial(const struct input *input);

void input_bytes_free(struct input_bytes *taken);
