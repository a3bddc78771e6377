/* The text of `heaps` or `next` for all the rows of some results. The kernels spell many numbers at once far
 * faster than a row's few, so such a list is then only copied into its row. */
#pragma once

#include "format/writer.h"

struct spelled_lists {
    struct sink sink; /* a line for each row; empty if the lists are left to the slow way */
    uint8_t separator;
    uint32_t starts[MOST_OUTCOMES + 1];
};

/* Free the sink's buffer even if this fails. */
bool spell_lists(struct spelled_lists *lists, const struct kernel *kernel, const struct results *results,
                 enum field field, uint8_t separator, struct error *error);

static inline bool is_spelled(const struct spelled_lists *lists, uint8_t separator) {
    return lists->sink.buffer.size && lists->separator == separator;
}

static inline struct view spelled_list(const struct spelled_lists *lists, size_t row) {
    return (struct view){lists->sink.buffer.bytes + lists->starts[row],
                         lists->starts[row + 1] - lists->starts[row] - 1};
}
