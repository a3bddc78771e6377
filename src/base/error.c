#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

bool fail(struct error *error, enum error_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    error->at = 0;
    return false;
}

bool fail_at(struct error *error, size_t at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = ERROR_INPUT;
    error->at = at;
    return false;
}

bool fail_system(struct error *error, const char *name, const char *action) {
    int code = errno;
    enum error_kind kind = code == EPIPE ? ERROR_STOPPED : ERROR_SYSTEM;
    return fail(error, kind, "%s: cannot %s: %s", name, action, strerror(code));
}

bool error_prefix(struct error *error, const char *format, ...) {
    char prefix[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);

    size_t added = strlen(prefix);
    size_t kept = smaller(strlen(error->message), sizeof error->message - 1 - added);
    memmove(error->message + added, error->message, kept);
    memcpy(error->message, prefix, added);
    error->message[added + kept] = '\0';
    return false;
}

bool error_append(struct error *error, const char *format, ...) {
    size_t size = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + size, sizeof error->message - size, format, arguments);
    va_end(arguments);
    return false;
}

/* The length of the printable UTF-8 character that opens `bytes`, or 0. */
static size_t printable_length(const uint8_t *bytes, size_t size) {
    if (bytes[0] < 0x80) return bytes[0] >= ' ' && bytes[0] != 0x7f;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc3 || bytes[0] > 0xf4 || length > size) return 0;
    for (size_t index = 1; index < length; index++)
        if ((bytes[index] & 0xc0) != 0x80) return 0;
    return length;
}

struct excerpt excerpt_of(const void *bytes, size_t size) {
    enum { MOST_SHOWN = 40 };
    const uint8_t *text = bytes;
    struct excerpt excerpt = {{0}};
    char *end = excerpt.text;
    size_t at = 0;
    while (at < smaller(size, MOST_SHOWN)) {
        size_t length = printable_length(text + at, size - at);
        memcpy(end, text + at, length);
        end += length ? length : (size_t)snprintf(end, 5, "\\x%02x", text[at]);
        at += length ? length : 1;
    }
    if (at < size) memcpy(end, "...", 4);
    return excerpt;
}
