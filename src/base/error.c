#include "base/error.h"

#include <errno.h>

bool fail(struct error *error, enum error_kind kind, const char *format, ...) {
    *error = (struct error){.kind = kind};
    PRINT_ARGUMENTS(error->message, sizeof error->message, format);
    return false;
}

bool fail_at_byte(struct error *error, size_t byte, const char *format, ...) {
    *error = (struct error){ERROR_INPUT, .byte = byte};
    PRINT_ARGUMENTS(error->message, sizeof error->message, format);
    return false;
}

bool fail_at_position(struct error *error, size_t position, const char *format, ...) {
    *error = (struct error){ERROR_INPUT, .position = position};
    PRINT_ARGUMENTS(error->message, sizeof error->message, format);
    return false;
}

bool fail_system(struct error *error, const char *name, const char *action) {
    int code = errno;
    enum error_kind kind = code == EPIPE ? ERROR_CLOSED : ERROR_SYSTEM;
    fail(error, kind, "cannot %s: %s", action, strerror(code));
    error->system_error = code;
    return error_in_file(error, name, 0, 0);
}

bool error_at_offset(struct error *error, const char *file, uint64_t offset) {
    if (error->kind == ERROR_INPUT) error_prefix(error, "byte %" PRIu64 ": ", offset);
    return error_in_file(error, file, 0, 0);
}

bool error_in_position(struct error *error, uint64_t position, uint64_t heap) {
    error->place.position = position;
    error->place.heap = heap;
    return heap ? error_prefix(error, "position %" PRIu64 ", heap %" PRIu64 ": ", position, heap)
                : error_prefix(error, "position %" PRIu64 " ", position);
}

bool error_in_file(struct error *error, const char *file, uint64_t line, uint64_t column) {
    error->place.names_file = true;
    error->place.line = line;
    error->place.column = column;
    return line ? error_prefix(error, "%s:%" PRIu64 ":%" PRIu64 ": ", file, line, column)
                : error_prefix(error, "%s: ", file);
}

bool error_prefix(struct error *error, const char *format, ...) {
    const struct error before = *error;
    PRINT_ARGUMENTS(error->message, sizeof error->message / 2, format);
    return error_append(error, "%s", before.message);
}

bool error_append(struct error *error, const char *format, ...) {
    size_t size = strlen(error->message);
    PRINT_ARGUMENTS(error->message + size, sizeof error->message - size, format);
    return false;
}

size_t character_size(const uint8_t *bytes, size_t size) {
    const uint8_t first = bytes[0];
    if (first < 0x80) return 1;
    size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (first < 0xc2 || first > 0xf4 || length > size) return 0;
    for (size_t index = 1; index < length; index++)
        if ((bytes[index] & 0xc0) != 0x80) return 0;
    bool is_overlong = (first == 0xe0 && bytes[1] < 0xa0) || (first == 0xf0 && bytes[1] < 0x90),
         is_no_character = (first == 0xed && bytes[1] >= 0xa0) || (first == 0xf4 && bytes[1] >= 0x90);
    return is_overlong || is_no_character ? 0 : length;
}

/* As character_size(), but 0 for a control too, and for the no-break space, which would pass for a blank. */
static size_t printable_length(const uint8_t *bytes, size_t size) {
    bool is_hidden = bytes[0] < ' ' || bytes[0] == 0x7f || (size > 1 && bytes[0] == 0xc2 && bytes[1] <= 0xa0);
    return is_hidden ? 0 : character_size(bytes, size);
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

/* `option` is a name, and perhaps a blank and a value. It is taken apart. */
static void spell_option(char *option, enum option_spelling spelling, char *text, size_t capacity) {
    if (spelling == AS_FLAG) {
        snprintf(text, capacity, "--%s", option);
        return;
    }
    char *value = option, *name = strsep(&value, " ");
    for (char *dash; spelling == AS_KEYWORD && (dash = strchr(name, '-'));) *dash = '_';
    const char *tail = spelling == AS_KEYWORD && same_text(name, "from") ? "_" : ""; /* Python reserves it */
    snprintf(text, capacity, "`%s%s%s%s`", name, tail, value ? "=" : "", value ? value : "");
}

void respell(const char *message, enum option_spelling spelling, char *target, size_t capacity) {
    size_t done = 0;
    for (const char *end = message + strlen(message); message < end;) {
        char option[128], text[256] = "";
        size_t size = printable_length((const uint8_t *)message, (size_t)(end - message));
        int marked_size = 0;
        if (sscanf(message, OPTION("%127[ -~]") "%n", option, &marked_size) == 1 && marked_size)
            spell_option(option, spelling, text, sizeof text);
        else if (size)
            memcpy(text, message, size);
        else
            snprintf(text, sizeof text, "\\x%02x", (uint8_t)*message);
        message += marked_size ? (size_t)marked_size : larger(size, 1);
        if (done + strlen(text) >= capacity) break;
        done += (size_t)snprintf(target + done, capacity - done, "%s", text);
    }
    target[done] = '\0';
}

nimsum_status status_of(bool is_good, const struct error *error, enum option_spelling spelling,
                        nimsum_error *message) {
    _Static_assert(sizeof *message == 1024, "the caller allocates it, so its size is fixed for good");
    if (is_good) return NIMSUM_OK;
    nimsum_error shown = {.system_error = error->system_error,
                          .position = error->place.position,
                          .heap = error->place.heap,
                          .line = error->place.line,
                          .column = error->place.column,
                          .names_file = error->place.names_file};
    respell(error->message, spelling, shown.message, sizeof shown.message);
    const char *first_option = strchr(error->message, '\001');
    if (first_option) sscanf(first_option + 1, "%31[^ \002]", shown.option);
    /* A caller who knows only the member `message` may not align the struct. */
    if (message) memcpy((void *)message, &shown, sizeof shown);
    return error->kind == ERROR_REFERENCE ? NIMSUM_SYSTEM_ERROR : (nimsum_status)error->kind;
}
