/* Bytes that grow. A zeroed buffer is empty and valid. */
#pragma once

#include "base/error.h"

struct buffer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
};

/* Bytes that belong to someone else. */
struct view {
    const uint8_t *bytes;
    size_t size;
};

bool buffer_grow(struct buffer *buffer, size_t extra, struct error *error);

/* Makes room for `extra` bytes past the size. On success `bytes` is never null. */
static inline bool buffer_reserve(struct buffer *buffer, size_t extra, struct error *error) {
    return extra < buffer->capacity - buffer->size || buffer_grow(buffer, extra, error);
}

/* Sets the size; bytes past the old one are undefined. */
bool buffer_resize(struct buffer *buffer, size_t size, struct error *error);
bool buffer_append(struct buffer *buffer, const void *bytes, size_t size, struct error *error);
bool buffer_print(struct buffer *buffer, struct error *error, const char *format, ...) PRINTF_LIKE(3);
void buffer_swap(struct buffer *first, struct buffer *second);
void buffer_free(struct buffer *buffer);

/* Frees each of the buffers that the arguments point to. */
#define FREE_BUFFERS(...) \
    for (struct buffer **each = (struct buffer *[]){__VA_ARGS__, NULL}; *each; each++) buffer_free(*each)

static inline bool same_bytes(const struct buffer *first, const struct buffer *second) {
    return first->size == second->size && (!first->size || !memcmp(first->bytes, second->bytes, first->size));
}

static inline uint8_t *buffer_end(const struct buffer *buffer) {
    return buffer->bytes + buffer->size;
}

/* Takes in what was written from buffer_end() up to `end`. */
static inline void buffer_commit(struct buffer *buffer, const uint8_t *end) {
    buffer->size = (size_t)(end - buffer->bytes);
}

/* A buffer seen as an array. */
#define ITEMS(type, buffer) ((type *)(void *)(buffer).bytes)
#define ITEM_COUNT(type, buffer) ((buffer).size / sizeof(type))

/* Where a task writes its output: a buffer that is drained when it grows too large. */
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
