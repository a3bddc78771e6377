#include "judge/stream.h"

enum { SLICE_BYTES = 256 << 10 };

bool stream_open(struct stream *stream, const char *path, struct error *error) {
    stream->is_file = true;
    return input_open(&stream->input, path, false, SLICE_BYTES, error);
}

void stream_close(struct stream *stream) {
    if (stream->is_file) input_close(&stream->input);
    slice_free(&stream->slice);
}

bool stream_refill(struct stream *stream) {
    struct slice *slice = &stream->slice;
    while (stream->is_file && !slice->is_last && stream->fault.kind == ERROR_NONE) {
        if (!input_take(&stream->input, slice, &stream->fault) ||
            !input_load(&stream->input, slice, &stream->fault))
            return false;
        stream->at = slice->bytes;
        stream->end = slice->bytes + slice->size;
        if (slice->size) return true;
    }
    return false;
}
