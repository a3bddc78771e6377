#include "format/judge/framing.h"

#include "column/cell.h"

size_t judge_cut(struct reader *reader, struct chunk *chunk) {
    (void)reader;
    if (chunk->is_last) return chunk->size;
    struct view text = {chunk->bytes, chunk->size};
    for (size_t cut = text.size; cut > 0 && cut >= chunk->seen; cut--) {
        uint8_t before = text.bytes[cut - 1];
        if (before == '\n' || (before == '\r' && cut < text.size) || blank_size_before(text, cut)) return cut;
    }
    if (text.size > LONGEST_LINE)
        fail_at_byte(&chunk->fault, 0, "'%s' goes on for more than %d MiB with no blank, and so is no number",
                     shown(text).text, LONGEST_LINE >> 20);
    return 0;
}

/* The slow path: a tile's worth of tokens, one at a time. */
static bool convert_odd_tile(struct tiles *tiles, size_t *at) {
    struct chunk *chunk = tiles->chunk;
    struct view text = {chunk->bytes, chunk->size};
    size_t first = *at;
    while (*at < smaller(first + TILE_BYTES, text.size)) {
        size_t start = skip_white_space(text, *at);
        *at = token_end(text, start);
        if (start == *at) break;
        uint64_t value;
        struct view token = view_between(text, start, *at);
        enum number_problem problem = parse_number(token, SPELLING_INTEGER, &value);
        if (problem) {
            fail_number(&chunk->fault, start, token, problem);
            bool is_opening = chunk->offset + start == 0;
            if (problem == NUMBER_NONE && (is_opening || has_byte(token, ',')))
                error_append(&chunk->fault,
                             "; if the file has one position a line, use " OPTION("from rows"));
            return false;
        }
        if (!tiles_add(tiles, value)) return false;
    }
    tiles->parsed.lines += count_lines(view_between(text, first, *at));
    return true;
}

bool judge_convert(struct chunk *chunk) {
    struct tiles tiles;
    bool is_good = tiles_begin(&tiles, chunk, ' ', false);
    for (size_t at = 0; is_good && at < chunk->size;) {
        enum plain_result result = tiles_parse(&tiles, &at, chunk->size);
        is_good = result == PLAIN_ODD ? convert_odd_tile(&tiles, &at) : result != PLAIN_FAILED;
    }
    if (is_good) chunk->extent.line = tiles.parsed.lines;
    chunk->converted = tiles_span(&tiles);
    return is_good;
}

size_t judge_token_start(const struct chunk *chunk, size_t index) {
    struct view text = {chunk->bytes, chunk->size};
    size_t at = skip_white_space(text, 0);
    for (; index > 0 && at < text.size; index--) at = skip_white_space(text, token_end(text, at));
    return at;
}

#define WITH_NO_COUNT OPTION("from judge-eof")
#define WITH_ROWS OPTION("from rows")

bool frame_enter(struct frame *frame, struct chunk *chunk) {
    const struct reader *reader = frame->reader = chunk->reader;
    frame->chunk = chunk;
    frame->at = 0;
    if (reader->format->ending != ENDS_BY_COUNT || frame->has_count || !numbers_left(frame)) return true;
    struct view text = {chunk->bytes, chunk->size};
    size_t next = skip_blanks(text, token_end(text, judge_token_start(chunk, 0)));
    if (reader->is_guessed && next < text.size && !is_line_break(text.bytes[next]))
        return fail_at_byte(
            &chunk->fault, next,
            "the first line should hold only T, the number of cases. Say what the layout is: " WITH_ROWS
            " (one position a line), " WITH_NO_COUNT " (n and n heaps, with no T) or " OPTION("from judge"));
    frame->has_count = true;
    frame->count = span_heap(chunk->converted, frame->at++);
    frame_count_cases(frame, 0);
    return true;
}

bool frame_leave(const struct frame *frame) {
    struct error *fault = &frame->chunk->fault;
    bool is_left_over = numbers_left(frame) > 0;
    if (!is_left_over && (frame->has_ended || !chunk_ends_input(frame->chunk) ||
                          frame->reader->format->ending == ENDS_WITH_INPUT))
        return true;
    size_t at = is_left_over ? judge_token_start(frame->chunk, frame->at) : frame->chunk->size;
    if (ends_with_zero(frame->reader))
        return fail_at_byte(fault, at, "%s, use " WITH_NO_COUNT,
                            is_left_over
                                ? "numbers are left over after the 0 that ends the input; if it is a case"
                                : "the input ends without its closing 0; if it has none");
    if (!frame->has_count)
        return fail_at_byte(fault, at,
                            "the input is empty, and should open with T, the number of cases; " WITH_NO_COUNT
                            " and " WITH_ROWS " allow an empty one");
    fail_at_byte(fault, at,
                 is_left_over ? "numbers are left over after" : "the input ends after %" PRIu64 " of",
                 frame->cases_done);
    return error_append(fault,
                        " the %" PRIu64 " case%s that T promises; if there is no T, use " WITH_NO_COUNT "%s",
                        frame->count, plural(frame->count),
                        frame->reader->options.cases ? "" : ", or " WITH_ROWS " for one position a line");
}
