/* Reading judge text whose cases are n and n heaps, or a fixed number of heaps.
 *
 * The text does not say which numbers are an n, and a chunk's first n is known only once the chunk before is
 * done. So each chunk hops from n to n from a guess, in parallel, and the stitch hops from the true start
 * only until it meets that guess. A chain of hops is a batch of whole cases. It stops at the end of the
 * numbers, at a case that is not all there, or at an n of 0 if that ends the input. */
#include "format/judge/framing.h"

enum {
    GUESS_WINDOW = 2048, /* cases longer than this are so few that hopping in order costs nothing */
    GUESS_HOPS = 8,
    PREFETCH_BYTES = 1024, /* each hop waits for its load, and the numbers have left the first-level cache */
};

/* Only the stitch, which runs in order, touches this state. */
struct judge_state {
    struct frame frame;

    /* The case that goes on in the next chunk. */
    bool is_open;
    uint64_t length, heaps_done;
    bool has_stones; /* with a width, a case of zeros ends judge-0 */
};

/* This is a chunk's own state. */
struct hopper {
    struct span numbers;
    uint64_t least_length;
    struct batch guess;
    size_t entry; /* the guess's first n */
};

/* The length of the case whose n is at `at`, if it is all there. */
SPECIALISED bool whole_case(const struct hopper *hopper, unsigned width, size_t at, uint64_t *length) {
    if (at >= hopper->numbers.length) return false;
    *length = load_number(hopper->numbers.heaps, width, at);
    return *length < hopper->numbers.length - at && *length >= hopper->least_length;
}

/* Heaps tend to be larger than lengths, so the true chain covers the least ground. A wrong one often joins
 * it, so the end of the best chain is a safer guess than its start. */
SPECIALISED size_t likeliest_entry(const struct hopper *hopper, unsigned width) {
    size_t best_end = SIZE_MAX;
    for (size_t entry = 0; entry < smaller(smaller(GUESS_WINDOW, hopper->numbers.length), best_end);
         entry++) {
        size_t at = entry, hops = 0;
        for (uint64_t length; hops < GUESS_HOPS && at < best_end && whole_case(hopper, width, at, &length) &&
                              length < GUESS_WINDOW;
             hops++)
            at += length + 1;
        if (hops == GUESS_HOPS && at < best_end) best_end = at;
    }
    return smaller(best_end, hopper->numbers.length);
}

/* A chain is even if one n repeats to its end. Then no load waits for the one before, and no starts need be
 * stored. If the chain from this entry is even, it becomes the guess.
 *
 * A number can be the n of only one even chain, so trying every entry reads no number twice. Only entries
 * within the first hop are tried, since the later ones lie on the same chains. */
SPECIALISED bool guess_even_chain(struct hopper *hopper, unsigned width, size_t entry) {
    const uint8_t *first = hopper->numbers.heaps + entry * width;
    uint64_t length = load_number(first, width, 0), last_length;
    if (length >= smaller(GUESS_WINDOW, hopper->numbers.length / GUESS_HOPS) ||
        length < larger(entry, hopper->least_length) || load_number(first, width, length + 1) != length)
        return false;
    size_t count = (hopper->numbers.length - entry) / (length + 1);
#pragma GCC unroll 8
    for (size_t index = 0; index < count; index++)
        if (load_number(first, width, index * (length + 1)) != length) return false;
    if (whole_case(hopper, width, entry + count * (length + 1), &last_length)) return false;
    hopper->guess = (struct batch){first + width, width, .gap = 1, .count = count, .length = length};
    hopper->entry = entry;
    return true;
}

SPECIALISED void hop_from_guess(struct hopper *hopper, unsigned width, uint32_t *starts) {
    for (size_t entry = 0; entry < smaller(GUESS_WINDOW, hopper->numbers.length / GUESS_HOPS); entry++)
        if (guess_even_chain(hopper, width, entry)) return;
    size_t at = hopper->entry = likeliest_entry(hopper, width), count = 0;
    for (uint64_t length; whole_case(hopper, width, at, &length); at += length + 1) {
        __builtin_prefetch(hopper->numbers.heaps + at * width + PREFETCH_BYTES);
        starts[count++] = (uint32_t)at + 1;
    }
    starts[count] = (uint32_t)at + 1;
    hopper->guess = (struct batch){hopper->numbers.heaps, width, .gap = 1, .count = count, .starts = starts};
}

/* Any number might be a case, so the guess and the chain that leads to it each get room for that many starts.
 * Few of those pages are touched. */
static bool decode(struct chunk *chunk) {
    struct hopper *hopper = ITEMS(struct hopper, chunk->own);
    bool is_converted = judge_convert(chunk);
    if (chunk->reader->options.width) return is_converted;
    *hopper = (struct hopper){chunk->converted, .least_length = ends_with_zero(chunk->reader)};
    if (!buffer_resize(&chunk->starts, 2 * (hopper->numbers.length + 1) * sizeof(uint32_t), &chunk->fault))
        return false;
    FOR_WIDTH(hopper->numbers.width, hop_from_guess(hopper, WIDTH, ITEMS(uint32_t, chunk->starts)));
    return is_converted;
}

static bool continue_case(struct judge_state *state) {
    struct frame *frame = &state->frame;
    struct span heaps = next_numbers(frame, state->length - state->heaps_done);
    struct part part = fragment_part(heaps, state->heaps_done, state->length, frame->at);
    frame->at += heaps.length;
    state->heaps_done += heaps.length;
    state->is_open = !part.closes;

    /* These heaps may yet be the closing zeros. A length of UNKNOWN keeps writers from starting on them. */
    if (frame->reader->options.width && ends_with_zero(frame->reader)) {
        part.whole_length = UNKNOWN;
        state->has_stones = state->has_stones || frame->reader->kernel->or_span(heaps);
        frame->has_ended = part.closes && !state->has_stones;
        if (frame->has_ended) return true;
    }
    if (part.closes) frame_count_cases(frame, 1);
    return add_part(&frame->chunk->parts, part, &frame->chunk->fault);
}

static bool open_case(struct judge_state *state) {
    struct frame *frame = &state->frame;
    uint64_t width = frame->reader->options.width;
    state->length = width ? width : span_heap(frame->chunk->converted, frame->at++);
    state->heaps_done = 0;
    state->has_stones = false;
    frame->has_ended = state->length == 0 && ends_with_zero(frame->reader);
    return frame->has_ended || continue_case(state);
}

static bool add_cases(struct frame *frame, struct batch cases) {
    if (frame->has_count) cases.count = smaller(cases.count, frame->count - frame->cases_done);
    size_t origin = frame->at;
    frame->at += batch_heap_count(&cases) + cases.count * cases.gap;
    frame_count_cases(frame, cases.count);
    return add_part(&frame->chunk->parts, whole_part(cases, origin), &frame->chunk->fault);
}

/* Most cases show by their first heap that they are not the closing zeros. */
static bool add_cases_of_width(struct frame *frame) {
    uint64_t width = frame->reader->options.width;
    struct span rest = next_numbers(frame, UINT64_MAX);
    struct batch cases = {rest.heaps, rest.width, .count = rest.length / width, .length = width};
    for (size_t index = 0; ends_with_zero(frame->reader) && index < cases.count; index++)
        if (!span_heap(rest, index * width) && !frame->reader->kernel->or_span(batch_position(&cases, index)))
            cases.count = index;
    return add_cases(frame, cases);
}

/* Where the n of one of the guess's cases is. */
static size_t guessed_place(const struct hopper *hopper, size_t index) {
    return hopper->entry + batch_start(&hopper->guess, index) - batch_start(&hopper->guess, 0);
}

/* Adds the cases that lead from the true start to the guess, and then those of the guess from there on. */
static bool join_guess(struct frame *frame, struct hopper *hopper) {
    uint32_t *starts = ITEMS(uint32_t, frame->chunk->starts) + hopper->numbers.length + 1;
    const struct batch *guess = &hopper->guess;
    struct batch lead = {hopper->numbers.heaps, hopper->numbers.width, .gap = 1, .starts = starts};
    size_t at = frame->at, passed = 0;
    /* There may be several even chains that never meet, since in "3 3 3 3 3 ..." any number could be an n. */
    if (!guess->starts && at != hopper->entry) guess_even_chain(hopper, lead.width, at);
    for (uint64_t length;; at += length + 1, lead.count++) {
        starts[lead.count] = (uint32_t)at + 1;
        while (passed < guess->count && guessed_place(hopper, passed) < at) passed++;
        if (guessed_place(hopper, passed) == at || !whole_case(hopper, lead.width, at, &length)) break;
    }
    bool has_met = guessed_place(hopper, passed) == at;
    return add_cases(frame, lead) &&
           (!has_met || add_cases(frame, batch_slice(guess, passed, guess->count - passed)));
}

static bool stitch(struct reader *reader, struct chunk *chunk) {
    struct judge_state *state = reader->own;
    struct frame *frame = &state->frame;
    struct hopper *hopper = ITEMS(struct hopper, chunk->own);
    if (!frame_enter(frame, chunk) || (state->is_open && !continue_case(state)) ||
        (!frame->has_ended && numbers_left(frame) &&
         !(reader->options.width ? add_cases_of_width(frame) : join_guess(frame, hopper))) ||
        (!frame->has_ended && numbers_left(frame) && !open_case(state)))
        return false;
    if (!state->is_open || !chunk_ends_input(chunk)) return frame_leave(frame);
    return fail_at_byte(&chunk->fault, chunk->size,
                        "the input ends in case %" PRIu64 ", after %" PRIu64 " of its %" PRIu64
                        " heaps; it is cut short, or needs another " OPTION("from"),
                        frame->cases_done + 1, state->heaps_done, state->length);
}

static size_t locate(const struct chunk *chunk, const struct part *part, size_t position) {
    size_t at = part->origin, width = chunk->reader->options.width;
    for (; position > 0; position--) at += width ? width : span_heap(chunk->converted, at) + 1;
    return judge_token_start(chunk, at);
}

const struct reader_type usual_case_reader = {
    .state_size = sizeof(struct judge_state),
    .chunk_state_size = sizeof(struct hopper),
    .cut = judge_cut,
    .decode = decode,
    .stitch = stitch,
    .locate = locate,
};
