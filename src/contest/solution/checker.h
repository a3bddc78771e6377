/* Comparing a solution's output with the right answers, token by token. */
#pragma once

#include "contest/draft.h"
#include "contest/test_files.h"

/* A token as it is put together, and the white space before it. */
struct token {
    struct buffer text;
    struct gap {
        uint64_t line_breaks;
        uint64_t hash; /* of the white space that counts: all of it, or what follows the last line break */
    } gap;
};

/* One output on its way through a test. */
struct checker {
    const struct problem *problem;
    struct byte_stream stream;     /* the output */
    const struct mistake *mistake; /* if not null, the output is held to this mistake's answers */
    struct replay replay;
    struct checker *other; /* a second output, for check_files(); or null */

    struct error fault; /* for check_files(): an ERROR_MISMATCH, or a failure to read the output */
    struct report report;
    struct sink sink;
    struct token wanted, found;
    struct buffer next, scratch; /* the position that the output says its move leads to; and the replay's */
};

/* Holds an output to the answers of the cases, or to the `answers` of a reference, and closes its stream. A
 * wrong output fails with an ERROR_MISMATCH, whose `position` is the case if that is known. */
bool check_test(struct checker *checker, struct batch cases, const struct buffer *answers,
                struct error *error);

/* Streams an input once against both outputs, and closes their streams. A wrong output only gets its fault.
 */
bool check_files(struct files input, struct checker *first, uint64_t *cases, struct error *error);
