/* Reading and writing the files of tests. */
#pragma once

#include "io/input.h"
#include "io/output.h"

enum read_mode {
    READ_RAW,      /* exactly as it is, so that a contestant's output cannot be a zip bomb */
    READ_UNPACKED, /* decompressed, if need be */
    READ_AS_TEXT,  /* and then as UTF-8 with no byte order mark and no closing Ctrl-Z, however it was saved */
};

enum { END_OF_STREAM = -1 };

/* A file or a pipe, one byte at a time. To read memory, set `bytes` alone; the stream only borrows them. */
struct byte_stream {
    struct buffer bytes;
    size_t at, mark; /* while `is_marked`, the bytes from `mark` on are kept, so `at` may go back to it */
    bool is_marked, is_file;
    enum read_mode mode;
    struct input input;
    struct input_bytes taken;
    struct error fault; /* a failed read looks like the end, and is noted here */
};

/* A stream that fails to open is empty. Closing fails with the stream's fault, if it has one. */
bool byte_stream_open(struct byte_stream *stream, const char *path, enum read_mode mode, struct error *error);
bool byte_stream_close(struct byte_stream *stream, struct error *error);
bool byte_stream_refill(struct byte_stream *stream);

/* Add one to `at` to pass the byte. */
static inline int peek_byte(struct byte_stream *stream) {
    bool has_byte = stream->at < stream->bytes.size || byte_stream_refill(stream);
    return has_byte ? stream->bytes.bytes[stream->at] : END_OF_STREAM;
}

/* Replaces the buffer's bytes with the file's. */
bool load_file(const char *path, enum read_mode mode, struct buffer *bytes, struct error *error);

bool join_path(char path[PATH_MAX], const char *folder, const char *name, struct error *error);

/* Makes the folder, and any folders in the name, if need be. With a null folder, the name is a whole path. */
bool save_file(const char *folder, const char *name, const struct buffer *bytes,
               struct unfinished_file *unfinished, struct error *error);
