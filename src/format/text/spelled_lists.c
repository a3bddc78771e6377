#include "format/text/spelled_lists.h"

#include "data/next.h"
#include "format/text/write_positions.h"

enum { MOST_HEAPS = 64 * MOST_OUTCOMES }; /* longer lists are spelled quickly enough one by one */

static bool suits(const struct results *results, const struct batch *batch, enum field field) {
    if (results->position_of || batch->count == 0 || batch->width > sizeof(uint32_t) ||
        batch_extent(batch).length > MOST_HEAPS)
        return false;
    bool has_empty = false;
    for (size_t row = 0; row < batch->count; row++) has_empty |= batch_position(batch, row).length == 0;
    uint64_t largest = 0;
    return !has_empty && (field != FIELD_NEXT ||
                          (next_keeps_lengths(results, &largest) && width_for(largest) <= batch->width));
}

/* Points the batch at the positions after the moves, in `copy`. */
static bool make_next(const struct results *results, struct batch *batch, uint32_t *starts,
                      struct buffer *copy, struct error *error) {
    struct span heaps = batch_extent(batch);
    if (!buffer_resize(copy, (heaps.length + 1) * heaps.width, error)) return false;
    batch->heaps = memcpy(copy->bytes, heaps.heaps, heaps.length * heaps.width);
    for (size_t row = 0; batch->starts && row <= batch->count; row++)
        starts[row] = batch->starts[row] - batch->starts[0];
    if (batch->starts) batch->starts = starts;
    play_next(results, 0, batch, copy->bytes);
    return true;
}

bool spell_lists(struct spelled_lists *lists, const struct kernel *kernel, const struct results *results,
                 enum field field, uint8_t separator, struct error *error) {
    struct part part = whole_part(batch_slice(results->positions, 0, results->count), 0);
    struct buffer copy = {0}, *text = &lists->sink.buffer;
    lists->separator = separator;
    if (!suits(results, &part.batch, field)) return true;
    bool is_good =
        (field != FIELD_NEXT || make_next(results, &part.batch, lists->starts, &copy, error)) &&
        buffer_reserve(text, (batch_extent(&part.batch).length + MOST_SPELLED) * SPELLED_BYTES, error) &&
        write_lines(kernel, &part, results->count, (struct line_style){separator, 0}, &lists->sink, error);
    buffer_free(&copy);
    lists->starts[0] = 0;
    for (size_t row = 0; is_good && row < results->count; row++) {
        const uint8_t *end = memchr(text->bytes + lists->starts[row], '\n', text->size - lists->starts[row]);
        lists->starts[row + 1] = (uint32_t)(end + 1 - text->bytes);
    }
    return is_good;
}
