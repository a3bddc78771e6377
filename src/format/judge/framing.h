/* What the two readers of judge text share. Each chunk is first converted to plain numbers, in parallel. The
 * stitch then goes through the numbers in order. Around the cases stands a frame: T before them, or a 0 or
 * the end of the input after them. */
#pragma once

#include "format/text/tiles.h"

/* Cuts after the last blank or line break. */
size_t judge_cut(struct reader *reader, struct chunk *chunk);

/* Sets the chunk's `converted`. On a fault, the numbers before the fault are there. */
bool judge_convert(struct chunk *chunk);

/* The byte where a number starts; the chunk's size for one past the last. */
size_t judge_token_start(const struct chunk *chunk, size_t index);

/* Where the stitch stands in the input. */
struct frame {
    const struct reader *reader;
    struct chunk *chunk;
    size_t at; /* the next of that chunk's numbers */
    bool has_count, has_ended;
    uint64_t count, cases_done;
};

/* The first takes up a chunk, and reads T if that is due. The second fails if numbers are left over, or if
 * the input ends between two cases and should not. */
bool frame_enter(struct frame *frame, struct chunk *chunk);
bool frame_leave(const struct frame *frame);

static inline size_t numbers_left(const struct frame *frame) {
    return frame->chunk->converted.length - frame->at;
}

/* The next `most` numbers, or as many as the chunk has. */
static inline struct span next_numbers(const struct frame *frame, uint64_t most) {
    return span_slice(frame->chunk->converted, frame->at, smaller(most, numbers_left(frame)));
}

static inline void frame_count_cases(struct frame *frame, uint64_t cases) {
    frame->cases_done += cases;
    frame->has_ended = frame->has_count && frame->cases_done == frame->count;
}

static inline bool ends_with_zero(const struct reader *reader) {
    return reader->format->ending == ENDS_WITH_ZERO;
}
