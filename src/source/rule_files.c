/* The files that list a game: lines such as `7 -> 2 3`, or rows of two numbers. */
#include "column/cell.h"
#include "io/input.h"
#include "source/source.h"

/* One thread reads the file, so the parts come in order. */
static bool add_pairs(void *rules, const struct part *part, struct sink *sink, struct error *error) {
    (void)sink;
    for (size_t index = 0; index < part->batch.count; index++) {
        struct span pair = batch_position(&part->batch, index);
        if (pair.length != 2) return fail_at_position(error, index, "is not two numbers");
        if (part->index + index >= MOST_GRAPH_EDGES)
            return fail_at_position(error, index, "is past the limit of %d lines", MOST_GRAPH_EDGES);
        struct rule rule = {span_heap(pair, 0), .rest = span_heap(pair, 1)};
        if (!buffer_append(rules, &rule, sizeof rule, error)) return false;
    }
    return true;
}

/* Word processors turn a typed arrow into one character. */
static size_t arrow_size(struct view line, size_t at) {
    if (line.size - at >= 2 && memcmp(line.bytes + at, "->", 2) == 0) return 2;
    return line.size - at >= 3 && memcmp(line.bytes + at, "\u2192", 3) == 0 ? 3 : 0;
}

/* Whether the rest of the line is a comment, or the Ctrl-Z with which DOS ends a file, or nothing. */
static bool is_at_end(struct view line, size_t at) {
    return at == line.size || line.bytes[at] == '#' || (line.bytes[at] == 0x1a && at + 1 == line.size);
}

/* Reads one heap, and the blanks after it. */
static bool read_heap(struct view line, size_t *at, uint64_t *heap, struct error *error) {
    size_t start = *at;
    while (!is_at_end(line, *at) && !blank_size(line, *at) && !arrow_size(line, *at)) ++*at;
    struct view token = view_between(line, start, *at);
    if (token.size == 0) return fail_at_byte(error, start, "a heap is missing");
    *at = skip_blanks(line, *at);
    enum number_problem problem = parse_number(token, SPELLING_FLOAT, heap);
    if (problem == NUMBER_ROUNDED) return fail_at_byte(error, start, "write this heap with all its digits");
    return problem == NUMBER_GOOD || fail_number(error, start, token, problem);
}

static bool read_rule(struct view line, struct buffer *rules, struct error *error) {
    struct rule rule = {0};
    size_t at = skip_blanks(line, 0);
    if (is_at_end(line, at)) return true;
    if (!read_heap(line, &at, &rule.heap, error)) return false;
    if (!arrow_size(line, at)) return fail_at_byte(error, at, "the arrow is missing");
    at = skip_blanks(line, at + arrow_size(line, at));
    if (!read_heap(line, &at, &rule.rest, error) ||
        (!is_at_end(line, at) && !arrow_size(line, at) && !read_heap(line, &at, &rule.part, error)))
        return false;
    if (!is_at_end(line, at))
        return fail_at_byte(error, at, "a move has one arrow, and leaves at most two heaps");
    if (ITEM_COUNT(struct rule, *rules) == MOST_RULES)
        return fail_at_byte(error, 0, "this line is past the limit of %d moves", MOST_RULES);
    return buffer_append(rules, &rule, sizeof rule, error);
}

/* A line that reaches the end of the bytes waits for the next ones, since even its line break may be cut. */
static bool read_lines(struct input *input, struct input_bytes *taken, const char *name, uint64_t *line,
                       struct buffer *rules, struct error *error) {
    struct view text = {taken->bytes, taken->size};
    size_t at = 0;
    for (; input->knows_encoding && at < text.size; ++*line) {
        size_t end = line_end(text, at), next = next_line(text, end);
        bool is_too_long = end - at > LONGEST_LINE;
        if (next == text.size && !taken->is_last && !is_too_long) break;
        if (is_too_long ? fail_at_byte(error, 0, "this line is longer than %d MiB", LONGEST_LINE >> 20)
                        : read_rule(view_between(text, at, end), rules, error))
            at = next;
        else
            return error->kind == ERROR_INPUT && error_in_file(error, name, *line, error->byte + 1);
    }
    return input_keep_rest(input, taken, at, error);
}

static bool load_moves(const struct game *game, struct buffer *rules, struct error *error) {
    enum { BYTES_A_READ = 1 << 20 };
    struct input input;
    struct input_bytes taken = {0};
    const atomic_bool *stop = game->setup.stop;
    bool is_good = input_open(&input, game->path, false, stop, error);
    for (uint64_t line = 1; is_good && !taken.is_last;)
        is_good = (!stop || !*stop || fail_stopped(error)) &&
                  input_take(&input, &taken, BYTES_A_READ, error) && input_load(&input, &taken, error) &&
                  input_join(&input, &taken, error) &&
                  read_lines(&input, &taken, input_name(game->path), &line, rules, error);
    input_close(&input);
    input_bytes_free(&taken);
    return is_good;
}

bool load_rules(const struct game *game, bool has_arrows, struct buffer *rules, struct error *error) {
    if (has_arrows) return load_moves(game, rules, error);
    const char *path = game->path;
    struct pass pass = {game->setup.kernel, {rules, HOLD_ALL, .consume = add_pairs}, .threads = 1};
    struct files files = {&path, 1, {.format = &rows_format, .header = HEADER_NO}, false};
    return run_files(&pass, &files, error);
}
