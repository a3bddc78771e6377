#include "contest/test_files.h"

#include <errno.h>
#include <sys/stat.h>

#include "io/descriptor.h"

enum { BYTES_A_READ = 256 << 10, CONTROL_Z = 0x1a };

bool byte_stream_open(struct byte_stream *stream, const char *path, enum read_mode mode,
                      struct error *error) {
    stream->mode = mode;
    stream->is_file = input_open(&stream->input, path, false, NULL, error);
    if (!stream->is_file) input_close(&stream->input);
    if (mode == READ_RAW) stream->input.compression = NO_COMPRESSION;
    return stream->is_file;
}

bool byte_stream_close(struct byte_stream *stream, struct error *error) {
    if (!stream->is_file) return true;
    input_close(&stream->input);
    buffer_free(&stream->bytes);
    input_bytes_free(&stream->taken);
    if (stream->fault.kind != ERROR_NONE) *error = stream->fault;
    return stream->fault.kind == ERROR_NONE;
}

/* A Ctrl-Z is held back until it is known not to be the last byte. */
static bool decode_text(struct byte_stream *stream) {
    struct input_bytes *taken = &stream->taken;
    if (!input_join(&stream->input, taken, &stream->fault)) return false;
    size_t used = stream->input.knows_encoding ? taken->size : 0;
    used -= used && taken->bytes[used - 1] == CONTROL_Z;
    if (!input_keep_rest(&stream->input, taken, used, &stream->fault)) return false;
    taken->size = used;
    return true;
}

bool byte_stream_refill(struct byte_stream *stream) {
    struct input_bytes *taken = &stream->taken;
    struct buffer *bytes = &stream->bytes;
    if (!stream->is_file) return false;
    size_t dropped = stream->is_marked ? stream->mark : stream->at;
    if (dropped) memmove(bytes->bytes, bytes->bytes + dropped, bytes->size - dropped);
    bytes->size -= dropped;
    stream->at -= dropped;
    stream->mark = 0;
    while (stream->at == bytes->size)
        if (taken->is_last || stream->fault.kind != ERROR_NONE ||
            !input_take(&stream->input, taken, BYTES_A_READ, &stream->fault) ||
            !input_load(&stream->input, taken, &stream->fault) ||
            (stream->mode == READ_AS_TEXT && !decode_text(stream)) ||
            !buffer_append(bytes, taken->bytes, taken->size, &stream->fault))
            return false;
    return true;
}

bool load_file(const char *path, enum read_mode mode, struct buffer *bytes, struct error *error) {
    struct byte_stream stream = {.is_marked = true};
    if (!byte_stream_open(&stream, path, mode, error)) return false;
    while (byte_stream_refill(&stream)) stream.at = stream.bytes.size;
    buffer_swap(bytes, &stream.bytes);
    return byte_stream_close(&stream, error) && buffer_reserve(bytes, 0, error);
}

bool join_path(char path[PATH_MAX], const char *folder, const char *name, struct error *error) {
    if (*folder && snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX) return true;
    errno = *folder ? ENAMETOOLONG : ENOENT;
    return fail_system(error, folder, "open");
}

bool save_file(const char *folder, const char *name, const struct buffer *bytes,
               struct unfinished_file *unfinished, struct error *error) {
    char path[PATH_MAX] = "/";
    if (folder && !join_path(path, folder, name, error)) return false;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST) return fail_system(error, path, "create");
    }
    struct output output;
    if (!output_open(&output, folder ? path : name, unfinished, NULL, error)) return false;
    output.skips_sync = true; /* a suite has hundreds of files, and can be made again */
    if (output_write(&output, AT_THE_END, (struct view){bytes->bytes, bytes->size}, error))
        return output_commit(&output, error);
    output_abandon(&output);
    return false;
}
