/* Reading judge text by a layout of its cases. The numbers are converted in parallel, as usual; the stitch
 * then walks through them a word at a time, and copies the heaps out. Positions in a row that have one game
 * become one part. */
#include "format/judge/case_layout.h"
#include "format/judge/framing.h"

/* A position that has ended in this chunk. The chunk's buffer holds these, and `kept` their games' names. */
struct found_position {
    size_t first_number; /* in the chunk; 0 if the position began in an earlier one */
    size_t game;         /* where its game's name starts */
};

/* Only the stitch, which runs in order, touches this state. */
struct described_state {
    struct frame frame;

    /* The case at hand. */
    struct case_walk walk;
    bool has_nonzero, has_game;
    struct buffer game_numbers, game, last_game;
    size_t suspect; /* the number to blame if the game is refused: its first 0, or else its last word */
    bool suspects_zero;

    /* What the chunk gets. The heaps of the position at hand come last. */
    struct buffer heaps;
    size_t heaps_ended;    /* the bytes of those heaps that belong to positions that have ended */
    size_t position_start; /* the number of the chunk with which the position at hand began */
};

static bool fail_at_number(const struct described_state *state, size_t number, const struct error *cause) {
    if (cause->kind == ERROR_MEMORY) return fail_memory(&state->frame.chunk->fault);
    return fail_at_byte(&state->frame.chunk->fault, judge_token_start(state->frame.chunk, number),
                        "case %" PRIu64 ": %s", state->frame.cases_done + 1, cause->message);
}

/* The game is tried here, since a later stage could not say where its numbers stand in the text. */
static bool name_game(struct described_state *state) {
    const struct case_layout *layout = state->walk.layout;
    struct error cause;
    buffer_swap(&state->game, &state->last_game);
    state->has_game = true;
    state->suspects_zero = false;
    return (layout_name_game(layout, &state->game_numbers, &state->game, &cause) &&
            (same_bytes(&state->game, &state->last_game) ||
             layout->check_game(layout->setup, (const char *)state->game.bytes, &cause))) ||
           fail_at_number(state, state->suspect, &cause);
}

static bool has_games(const struct described_state *state) {
    return state->walk.layout->game && !state->frame.reader->options.gives_all_numbers;
}

static bool end_position(struct described_state *state) {
    struct chunk *chunk = state->frame.chunk;
    size_t count = ITEM_COUNT(struct found_position, chunk->own);
    struct found_position found = {state->position_start,
                                   count ? ITEMS(struct found_position, chunk->own)[count - 1].game : 0};
    if (has_games(state) &&
        !(count && same_text((char *)chunk->kept.bytes + found.game, (char *)state->game.bytes))) {
        found.game = chunk->kept.size;
        if (!buffer_append(&chunk->kept, state->game.bytes, state->game.size, &chunk->fault)) return false;
    }
    state->heaps_ended = state->heaps.size;
    state->position_start = state->frame.at;
    uint32_t end = (uint32_t)ITEM_COUNT(uint64_t, state->heaps);
    return buffer_append(&chunk->starts, &end, sizeof end, &chunk->fault) &&
           buffer_append(&chunk->own, &found, sizeof found, &chunk->fault);
}

/* Whether every number of the case at hand has been 0, in a format that zeros end. */
static bool may_be_closing(const struct described_state *state) {
    return ends_with_zero(state->frame.reader) && !state->has_nonzero;
}

/* Takes as much of the word at hand as the chunk has. */
static bool read_word(struct described_state *state) {
    const struct word *word = walk_word(&state->walk);
    struct error *fault = &state->frame.chunk->fault;
    struct span numbers = next_numbers(&state->frame, state->walk.wanted);
    bool is_copied = word->is_heaps || state->frame.reader->options.gives_all_numbers;
    uint64_t held = is_copied ? (state->heaps.size - state->heaps_ended) / sizeof(uint64_t)
                              : ITEM_COUNT(struct game_number, state->game_numbers);
    if ((is_copied || word->is_in_game) && state->walk.wanted > MOST_HELD_HEAPS - held)
        return fail_at_byte(
            fault, judge_token_start(state->frame.chunk, state->frame.at),
            "'%s' is past the limit of %d numbers in a case that " OPTION("case") " describes", word->name,
            MOST_HELD_HEAPS);
    if (is_copied && !append_numbers(&state->heaps, numbers, fault)) return false;
    for (size_t index = 0; word->is_in_game && index < numbers.length && !state->suspects_zero; index++) {
        state->suspects_zero = span_heap(numbers, index) == 0;
        state->suspect = state->frame.at + (state->suspects_zero ? index : 0);
    }
    if (may_be_closing(state)) state->has_nonzero = state->frame.reader->kernel->or_span(numbers) != 0;
    state->frame.at += numbers.length;
    return walk_take(&state->walk, numbers, fault);
}

static bool end_word(struct described_state *state) {
    const struct case_layout *layout = state->walk.layout;
    struct case_walk *walk = &state->walk;
    size_t end = layout->words[layout->position].end;
    struct error cause;
    if (may_be_closing(state) && walk->numbers >= layout->closing_zeros) return state->frame.has_ended = true;
    state->has_game &= walk->at > layout->last_in_game;
    if (walk->at == (state->frame.reader->options.gives_all_numbers ? layout->count - 1 : end) &&
        !end_position(state))
        return false;
    if (!walk_on(walk, &cause)) return fail_at_number(state, state->frame.at, &cause);
    /* The game waits for a number that shows this to be a case, and not the closing zeros. */
    if (layout->game && !state->has_game && walk->at > layout->last_in_game && walk->at <= end &&
        !may_be_closing(state) && !name_game(state))
        return false;
    if (!walk_is_over(walk)) return true;
    frame_count_cases(&state->frame, 1);
    state->position_start = state->frame.at;
    state->has_nonzero = state->has_game = false;
    walk_begin_case(walk);
    return true;
}

/* Gives the chunk the positions that have ended, and keeps the heaps of the one that has not. */
static bool hand_over(struct described_state *state, struct error *error) {
    struct chunk *chunk = state->frame.chunk;
    const struct found_position *found = ITEMS(const struct found_position, chunk->own);
    size_t count = ITEM_COUNT(struct found_position, chunk->own);
    if (count == 0) return true;
    if (!buffer_append(&chunk->notes, state->heaps.bytes + state->heaps_ended,
                       state->heaps.size - state->heaps_ended, error))
        return false;
    buffer_swap(&chunk->notes, &state->heaps);
    state->heaps_ended = 0;
    struct batch all = {chunk->notes.bytes, sizeof(uint64_t), .count = count,
                        .starts = ITEMS(uint32_t, chunk->starts)};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && found[end].game == found[first].game) end++;
        struct part part = whole_part(batch_slice(&all, first, end - first), first);
        if (has_games(state)) part.game_name = (const char *)chunk->kept.bytes + found[first].game;
        if (!add_part(&chunk->parts, part, error)) return false;
    }
    return true;
}

static bool stitch(struct reader *reader, struct chunk *chunk) {
    struct described_state *state = reader->own;
    struct frame *frame = &state->frame;
    struct case_walk *walk = &state->walk;
    if (!walk->layout) {
        *walk = (struct case_walk){.layout = reader->options.cases, .game_numbers = &state->game_numbers};
        walk_begin_case(walk);
    }
    chunk->starts.size = state->suspect = 0;
    state->suspects_zero = false;
    if (!buffer_append(&chunk->starts, &(uint32_t){0}, sizeof(uint32_t), &chunk->fault) ||
        !buffer_reserve(&state->heaps, 0, &chunk->fault) || !frame_enter(frame, chunk))
        return false;
    state->position_start = frame->at;
    bool is_read = true;
    while (is_read && !frame->has_ended && (!walk->wanted || numbers_left(frame)))
        is_read = walk->wanted ? read_word(state) : end_word(state);
    if (!hand_over(state, &chunk->fault) || !is_read) return false;
    if (frame->has_ended || walk->numbers == 0 || !chunk_ends_input(chunk)) return frame_leave(frame);
    /* Statements often close with one 0 where a case opens with several numbers. */
    return (walk->numbers == 1 && may_be_closing(state)) ||
           fail_at_byte(&chunk->fault, chunk->size,
                        "the input ends in case %" PRIu64
                        ", at '%s'; it is cut short, or needs another " OPTION("from") " or " OPTION("case"),
                        frame->cases_done + 1, walk_word(walk)->name);
}

static size_t locate(const struct chunk *chunk, const struct part *part, size_t position) {
    const struct found_position *found = ITEMS(const struct found_position, chunk->own);
    return judge_token_start(chunk, found[part->origin + position].first_number);
}

static void destroy(void *own) {
    struct described_state *state = own;
    FREE_BUFFERS(&state->game_numbers, &state->game, &state->last_game, &state->heaps);
}

const struct reader_type described_case_reader = {
    .state_size = sizeof(struct described_state),
    .cut = judge_cut,
    .decode = judge_convert,
    .stitch = stitch,
    .locate = locate,
    .destroy = destroy,
};
