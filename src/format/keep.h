/* The option `keep`: which columns of the inputs go in front of the results. The first input settles their
 * names, which the writer then reads, and every later input must have the same. */
#pragma once

#include <pthread.h>

#include "column/choice.h"

struct keep {
    const char *list;
    pthread_mutex_t lock;
    bool is_settled;
    struct names names; /* of the kept columns, in their order */

    /* For inputs with no columns of their own, whose heaps are kept. */
    struct column_list heaps;
    uint64_t heap_count;

    /* May be null. The writer learns the names here before any row is written, and may refuse them. */
    const struct result_writer *writer;
    bool (*on_names)(const struct result_writer *writer, const struct names *names, struct error *error);
};

/* Null if there is no memory; closing null is allowed. It keeps the pointer to the list. */
struct keep *keep_open(const char *list);
void keep_close(struct keep *keep);

/* Chooses among a table's columns. A fault of the names is at byte 0. */
bool keep_choose(struct keep *keep, const struct names *names, struct column_list *chosen,
                 struct error *error);

/* Chooses among heaps, which are named h1, h2 and so on. Any thread may call it; the first call decides. */
bool keep_choose_heaps(struct keep *keep, uint64_t heap_count, struct error *error);

/* Names the kept columns for a header that has no row under it. They follow from the length of the input's
 * first position, or from the option's list if the input has no position. */
bool keep_settle_unused(struct keep *keep, uint64_t first_length, struct error *error);

/* Appends a cell as RFC 4180 has it, and the separator. A quoted cell's quotes are doubled already. */
bool append_table_cell(struct buffer *target, struct view text, bool was_quoted, uint8_t separator,
                       struct error *error);
