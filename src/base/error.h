/* A failure on its way up to the caller, who alone prints it. */
#pragma once

#include "base/common.h"

enum error_kind {
    ERROR_NONE,
    ERROR_INPUT,  /* the data is at fault */
    ERROR_USAGE,  /* the options are at fault */
    ERROR_SYSTEM, /* a file could not be opened, read or written */
    ERROR_MEMORY,
    ERROR_STOPPED, /* whoever takes the results wants no more */
};

struct error {
    enum error_kind kind;
    size_t at; /* for ERROR_INPUT: the byte or position at fault, as the failing function documents */
    char message[1024];
};

/* All of these return false, so that a caller can write `return fail(...)`. */
bool fail(struct error *error, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
bool fail_at(struct error *error, size_t at, const char *format, ...) PRINTF_LIKE(3);

static inline bool fail_memory(struct error *error) {
    fail(error, ERROR_MEMORY, "out of memory");
    return false;
}

/* Reports errno as "NAME: cannot ACTION: reason". */
bool fail_system(struct error *error, const char *name, const char *action);

/* Puts the place in front of the message, once a caller knows it. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_append(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* A short, printable copy of untrusted text, for a message. */
struct excerpt {
    char text[176];
};
struct excerpt excerpt_of(const void *bytes, size_t size);
