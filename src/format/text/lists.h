/* Lists of numbers as lines of text. Positions are written so, and so are the lists in results. */
#pragma once

#include "base/buffer.h"
#include "data/part.h"
#include "kernel/kernel.h"

struct line_style {
    uint8_t separator;
    uint8_t after_length; /* if not 0, each line opens with the list's length and this byte */
};

/* Writes each number with the separator after it. The last separator is still in the sink's buffer when this
 * returns, so the caller may replace it. */
bool write_numbers(const struct kernel *kernel, struct span numbers, uint8_t separator, struct sink *sink,
                   struct error *error);

/* Writes the part's positions, of which there is at least one, or its fragment. */
bool write_lines(const struct kernel *kernel, const struct part *part, struct line_style style,
                 struct sink *sink, struct error *error);
