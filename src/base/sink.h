/* Where a task writes its output: a buffer that is drained when it grows too large. */
#pragma once

#include "base/buffer.h"

struct sink {
    struct buffer buffer;
    size_t cap;
    bool (*drain)(struct sink *sink, struct error *error); /* empties the buffer; null lets it grow */
    void *context;
};

/* Returns where up to `size` bytes may be written, or null. Follow it with sink_commit(). */
static inline uint8_t *sink_reserve(struct sink *sink, size_t size, struct error *error) {
    if (UNLIKELY(sink->buffer.size > sink->cap) && sink->drain && !sink->drain(sink, error)) return NULL;
    return buffer_reserve(&sink->buffer, size, error) ? buffer_end(&sink->buffer) : NULL;
}

static inline void sink_commit(struct sink *sink, const uint8_t *end) {
    buffer_commit(&sink->buffer, end);
}

static inline bool sink_write(struct sink *sink, const void *bytes, size_t size, struct error *error) {
    return sink_reserve(sink, size, error) && buffer_append(&sink->buffer, bytes, size, error);
}
