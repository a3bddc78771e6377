/* The numbers of a chunk of text, converted a tile at a time into an array as narrow as they allow. */
#pragma once

#include "format/reader.h"

struct tiles {
    struct chunk *chunk; /* has the text, the arrays and the fault */
    bool has_rows;
    uint8_t separator;
    struct parsed parsed;
};

bool tiles_begin(struct tiles *tiles, struct chunk *chunk, uint8_t separator, bool has_rows);

enum plain_result { PLAIN_DONE, PLAIN_ODD, PLAIN_FAILED };

/* Converts from `*at` to `end`, which splits no number and no CRLF. Stops before a tile for a slow path. */
enum plain_result tiles_parse(struct tiles *tiles, size_t *at, size_t end);

/* Converts other text than the chunk's: numbers with only blanks between, and TILE_MARGIN more blanks on each
 * side. It counts no rows or lines. */
enum plain_result tiles_parse_numbers(struct tiles *tiles, struct view text);

/* For the slow paths. */
bool tiles_add(struct tiles *tiles, uint64_t value);
bool tiles_end_row(struct tiles *tiles);

static inline struct span tiles_span(const struct tiles *tiles) {
    return (struct span){tiles->parsed.numbers, tiles->parsed.count, tiles->parsed.width};
}
