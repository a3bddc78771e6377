#include "data/next.h"

bool next_keeps_lengths(const struct results *results, uint64_t *largest) {
    bool keeps_lengths = true;
    uint64_t bits = *largest;
    for (const struct edit *edit = results->edits, *end = edit + results->edit_starts[results->count];
         edit < end; edit++) {
        keeps_lengths &= (edit->added == edit->removed) & (edit->added > 0);
        bits |= edit->heaps[0] | (edit->added > 1 ? edit->heaps[1] : 0);
    }
    *largest = bits;
    return keeps_lengths;
}

/* Whether a row has a move is hard to predict. So one that has none takes another's first edit, and makes it
 * in the spare number. */
SPECIALISED void play_at_width(const struct results *results, size_t first, struct batch copy, unsigned width,
                               uint8_t *restrict heaps) {
    const uint32_t *starts = results->edit_starts + first;
    size_t spare = batch_start(&copy, copy.count) - copy.gap, total = results->edit_starts[results->count];
    for (size_t row = 0; total && row < copy.count; row++) {
        size_t start = batch_start(&copy, row), count = starts[row + 1] - starts[row],
               has_move = -(size_t)(count > 0);
        const struct edit *edit = &results->edits[starts[row] & has_move];
        store_number(heaps, width, ((start + edit->first) & has_move) | (spare & ~has_move), edit->heaps[0]);
        if (count * edit->added <= 1) continue;
        for (const struct edit *end = edit + count; edit < end; edit++)
            for (size_t at = 0; at < edit->added; at++)
                store_number(heaps, width, start + edit->first + at, edit->heaps[at]);
    }
}

void play_next(const struct results *results, size_t first, const struct batch *copy, uint8_t *heaps) {
    FOR_WIDTH(copy->width, play_at_width(results, first, *copy, WIDTH, heaps));
}
