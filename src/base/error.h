/* A failure on its way up to the caller, who alone prints it. */
#pragma once

#include "base/common.h"
#include "nimsum.h"

enum error_kind {
    ERROR_NONE = NIMSUM_OK,
    ERROR_INPUT = NIMSUM_BAD_INPUT,     /* the data is at fault */
    ERROR_USAGE = NIMSUM_BAD_ARGUMENT,  /* the options are at fault */
    ERROR_SYSTEM = NIMSUM_SYSTEM_ERROR, /* a file could not be opened, read or written */
    ERROR_MEMORY = NIMSUM_NO_MEMORY,
    ERROR_STOPPED = NIMSUM_STOPPED,    /* the run was told to stop */
    ERROR_CLOSED = NIMSUM_BROKEN_PIPE, /* the reader of the output's pipe has gone */
    ERROR_MISMATCH,  /* a solution's output is wrong, which is a finding and never a job's status */
    ERROR_REFERENCE, /* the program that gives the judge tools their answers has failed */
};

struct error {
    enum error_kind kind;
    int system_error; /* errno, for an ERROR_SYSTEM or ERROR_CLOSED */

    /* A function that finds an ERROR_INPUT knows only its own arguments, so it says where the fault is among
     * those. A caller that knows more sets `place`, with error_in_position() or error_in_file(). */
    size_t byte;     /* of the bytes that the failing function was given */
    size_t position; /* of the positions that it was given */
    size_t heap;     /* of that position, from 1; or 0 */

    /* Each number counts from 1, and is 0 if the message does not name it. */
    struct {
        uint64_t position, heap; /* in the whole input */
        uint64_t line, column;   /* of a text file */
        bool names_file;
    } place;

    char message[1024];
};

/* All of these return false, so that a caller can write `return fail(...)`. */
bool fail(struct error *error, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
bool fail_at_byte(struct error *error, size_t byte, const char *format, ...) PRINTF_LIKE(3);
bool fail_at_position(struct error *error, size_t position, const char *format, ...) PRINTF_LIKE(3);

static inline bool fail_memory(struct error *error) {
    fail(error, ERROR_MEMORY, "out of memory");
    return false;
}

static inline bool fail_stopped(struct error *error) {
    fail(error, ERROR_STOPPED, "the run was stopped");
    return false;
}

/* Reports errno as "NAME: cannot ACTION: reason". */
bool fail_system(struct error *error, const char *name, const char *action);

/* Each records a place and puts it in front of the message: "position 7 " or, with a heap, "position 7, heap
 * 2: "; and "FILE:LINE:COLUMN: " or, with no line, "FILE: ". */
bool error_in_position(struct error *error, uint64_t position, uint64_t heap);
bool error_in_file(struct error *error, const char *file, uint64_t line, uint64_t column);
bool error_at_offset(struct error *error, const char *file, uint64_t offset); /* "FILE: byte 9: " */

/* These add other words before or after the message. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_append(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Marks an option in a message, with or without a value: OPTION("pad") or OPTION("from rows"). Each caller
 * spells options in its own way, so the marks stay until respell() is called. */
#define OPTION(text) "\001" text "\002"

enum option_spelling { AS_FLAG, AS_NAME, AS_KEYWORD }; /* --from rows, `from=rows` and `from_=rows` */

/* Writes the message as it is shown: its options spelled, and with no byte that could drive a terminal. */
void respell(const char *message, enum option_spelling spelling, char *target, size_t capacity);

/* The outcome of a public function. A failure is also described in `message`, unless that is null. */
nimsum_status status_of(bool is_good, const struct error *error, enum option_spelling spelling,
                        nimsum_error *message);

/* The size of the character that opens the bytes, or 0 if they are not UTF-8. RFC 3629, section 4. */
size_t character_size(const uint8_t *bytes, size_t size);

/* A short, printable copy of untrusted text, for a message. */
struct excerpt {
    char text[176];
};
struct excerpt excerpt_of(const void *bytes, size_t size);
#define EXCERPT(string) (excerpt_of(string, strlen(string)).text)
