/* What the two readers of judge text share. Each chunk is first converted to plain numbers, in parallel. The
 * stitch then goes through the numbers in order. Around the cases stands a frame: T before them, or a 0 or
 * the end of the input after them. */
#pragma once

#include "format/text/tiles.h"

/* Shortens the chunk to its last blank or line break. */
bool judge_cut(struct reader *reader, struct chunk *chunk);

/* On a fault, the numbers before the fault are there. */
bool judge_convert(const struct reader *reader, struct chunk *chunk, struct span *numbers);

/* The byte where a number starts; the chunk's size for one past the last. */
size_t judge_token_start(const struct chunk *chunk, size_t index);

/* Where the stitch stands in the input. */
struct frame {
    const struct reader *reader;
    struct chunk *chunk;
    struct span numbers; /* of that chunk */
    size_t at;           /* the next of those numbers */
    bool has_count, has_ended;
    uint64_t count, cases_done;
};

/* The first takes up a chunk, and reads T if that is due. The second fails if numbers are left over, or if
 * the input ends between two cases and should not. */
bool frame_enter(struct frame *frame, const struct reader *reader, struct chunk *chunk, struct span numbers);
bool frame_leave(const struct frame *frame);

static inline size_t numbers_left(const struct frame *frame) {
    return frame->numbers.length - frame->at;
}

static inline void frame_count_cases(struct frame *frame, uint64_t cases) {
    frame->cases_done += cases;
    frame->has_ended = frame->has_count && frame->cases_done == frame->count;
}

static inline bool ends_with_zero(const struct reader *reader) {
    return reader->format->ending == ENDS_WITH_ZERO;
}
