/* The tokeniser, which splits a record into its cells. */
#include "format/table/roles.h"

size_t list_end(struct view text, size_t at, uint8_t separator) {
    uint8_t closing = closing_bracket(text.bytes[at]);
    for (at++; closing && at < text.size;) {
        uint8_t byte = text.bytes[at];
        size_t size = is_digit(byte) || (byte && strchr(",.+-eE", byte))
                          ? 1
                          : blank_size(text, at) + wide_comma_size(text, at);
        if (byte == closing) return at + 1;
        if (!size || (byte == '\t' && separator == '\t')) break;
        at += size;
    }
    return 0;
}

static size_t separator_size(const struct cell_walk *walk, size_t at) {
    if (walk->syntax.separator == ' ') return blank_size(walk->text, at);
    if (walk->text.bytes[at] == walk->syntax.separator) return 1;
    return walk->syntax.has_wide_commas ? wide_comma_size(walk->text, at) : 0;
}

static size_t skip_padding(const struct cell_walk *walk, size_t at) {
    for (size_t size; (size = blank_size(walk->text, at)) &&
                      !(walk->syntax.separator == '\t' && walk->text.bytes[at] == '\t');)
        at += size;
    return at;
}

static bool ends_record(const struct cell_walk *walk, size_t at) {
    if (at == walk->text.size || is_line_break(walk->text.bytes[at])) return true;
    return walk->text.bytes[at] == '#' && !walk->syntax.has_free_text && blank_size_before(walk->text, at) &&
           opens_comment(walk->text, at);
}

static bool ends_cell(const struct cell_walk *walk, size_t at) {
    return ends_record(walk, at) || separator_size(walk, at);
}

static bool only_padding_follows(const struct cell_walk *walk, size_t at) {
    return ends_cell(walk, at) || (walk->syntax.separator != ' ' && ends_cell(walk, skip_padding(walk, at)));
}

size_t quote_end(struct cell_walk *walk, size_t at) {
    struct view text = walk->text;
    bool has_break = false;
    for (at++; at < text.size; at++) {
        has_break |= is_line_break(text.bytes[at]);
        if (has_break && !walk->syntax.has_long_quotes) return 0;
        if (text.bytes[at] != '"' || (++at < text.size && text.bytes[at] == '"')) continue;
        walk->is_unsure |= has_break && skip_padding(walk, at) + LONGEST_BLANK > text.size;
        return !has_break || only_padding_follows(walk, at) ? at : 0;
    }
    walk->is_unsure = true;
    return 0;
}

size_t finish_cell(struct cell_walk *walk) {
    while (!ends_cell(walk, walk->at)) walk->at++;
    size_t end = walk->at;
    if (walk->syntax.separator == ' ') walk->at = skip_padding(walk, end);
    walk->is_done = ends_record(walk, walk->at);
    if (walk->is_done && walk->at < walk->text.size && walk->text.bytes[walk->at] == '#')
        walk->at = line_end(walk->text, walk->at);
    if (!walk->is_done && walk->syntax.separator != ' ') walk->at += separator_size(walk, end);
    return end;
}

bool next_cell(struct cell_walk *walk, struct cell *cell) {
    if (walk->is_done) return false;
    struct view text = walk->text;
    size_t start = walk->at, first = walk->at = skip_padding(walk, start);
    if (ends_record(walk, first)) {
        *cell = (struct cell){view_between(text, start, finish_cell(walk)), false};
        return walk->syntax.separator != ' ';
    }
    size_t closed = text.bytes[first] == '"' ? quote_end(walk, first) : 0;
    /* Free text is not searched for a list behind a wide blank, which the kernels would not see. */
    bool may_be_list = !walk->splits_lists &&
                       (!walk->syntax.has_free_text || first == start || text.bytes[first - 1] < 0x80);
    size_t listed = may_be_list ? list_end(text, first, walk->syntax.separator) : 0;
    if (closed || (listed && only_padding_follows(walk, listed))) walk->at = closed + listed;
    cell->is_quoted = closed && only_padding_follows(walk, closed);
    size_t end = finish_cell(walk);
    cell->whole = cell->is_quoted ? view_between(text, first + 1, closed - 1)
                                  : view_between(text, walk->syntax.separator == ' ' ? first : start, end);
    return true;
}

void skip_cells(struct cell_walk *walk) {
    for (struct cell cell; next_cell(walk, &cell);) continue;
}
