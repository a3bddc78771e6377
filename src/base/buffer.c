#include "base/buffer.h"

bool buffer_grow(struct buffer *buffer, size_t extra, struct error *error) {
    if (extra > SIZE_MAX / 4 - buffer->size) return fail_memory(error);
    size_t capacity = larger(buffer->size + extra + 64, buffer->capacity + buffer->capacity / 2);
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    if (!bytes) return fail_memory(error);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

bool buffer_resize(struct buffer *buffer, size_t size, struct error *error) {
    if (size >= buffer->size && !buffer_reserve(buffer, size - buffer->size, error)) return false;
    buffer->size = size;
    return true;
}

bool buffer_append(struct buffer *buffer, const void *bytes, size_t size, struct error *error) {
    if (!buffer_reserve(buffer, size, error)) return false;
    if (size) memcpy(buffer_end(buffer), bytes, size);
    buffer->size += size;
    return true;
}

bool buffer_print(struct buffer *buffer, struct error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!buffer_reserve(buffer, size + 1, error)) return false;

    va_start(arguments, format);
    vsnprintf((char *)buffer_end(buffer), size + 1, format, arguments);
    va_end(arguments);
    buffer->size += size;
    return true;
}

void buffer_swap(struct buffer *first, struct buffer *second) {
    struct buffer kept = *first;
    *first = *second;
    *second = kept;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
