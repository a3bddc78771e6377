#include "column/cell.h"

#include "column/given_moves.h"

static size_t comma_size(struct view text, size_t at) {
    return at < text.size && text.bytes[at] == ',' ? 1 : wide_comma_size(text, at);
}

static bool next_list_item(struct view cell, size_t *at, struct view *item) {
    bool has_commas = is_bracketed(cell);
    if (has_commas) cell = view_between(cell, 1, cell.size - 1);
    size_t start = skip_white_space(cell, *at), end = start;
    if (start == cell.size) return false;
    while (end < cell.size && !blank_size(cell, end) && !is_line_break(cell.bytes[end]) &&
           !(has_commas && comma_size(cell, end)))
        end++;
    *item = view_between(cell, start, end);
    *at = skip_white_space(cell, end);
    if (has_commas) *at += comma_size(cell, *at);
    return true;
}

bool is_one_of(struct view text, const char *words, int (*compare)(const char *, const char *, size_t)) {
    for (size_t size; (size = strcspn(words, " ")); words += size + (words[size] == ' '))
        if (size == text.size && compare(words, (const char *)text.bytes, size) == 0) return true;
    return false;
}

/* Whether a spreadsheet's error starts at `at`: #N/A, #DIV/0!, #NAME?, a translation of those, or the #### of
 * a narrow column. If such a cell passed for a comment, its row would be dropped without a word. The errors
 * are in capitals and most end in ! or ?; the others are known by name, or by a number in the next cell. */
static bool is_spreadsheet_error(struct view text, size_t at) {
    enum { LONGEST_NOT_AVAILABLE = sizeof "#Н/Д" - 1 };
    size_t end = at, hashes = 0, letters = 0, slashes = 0;
    for (; end < text.size && !strchr(" \t,;\r\n", text.bytes[end]); end++) {
        uint8_t byte = text.bytes[end];
        if (byte >= 'a' && byte <= 'z') return false;
        hashes += byte == '#';
        slashes += byte == '/';
        letters += is_letter(byte) || byte >= 0x80;
    }
    struct view cell = view_between(text, at, end);
    bool has_neighbour = end < text.size && text.bytes[end] != ' ' && !is_line_break(text.bytes[end]);
    if (hashes == cell.size) return hashes > 2 && has_neighbour;
    return (cell.size > 3 && (text.bytes[end - 1] == '!' || text.bytes[end - 1] == '?')) ||
           (slashes == 1 && letters >= 2 && cell.size <= LONGEST_NOT_AVAILABLE) ||
           (letters && has_neighbour && end + 1 < text.size && is_digit(text.bytes[end + 1])) ||
           is_one_of(cell, "#NV #YOK #BRAK #HIÁNYZIK #NEDOSTUPNÝ #NENÍ_K_DISPOZICI #GETTING_DATA",
                     strncasecmp);
}

bool opens_comment(struct view text, size_t at) {
    return at < text.size && text.bytes[at] == '#' && !is_spreadsheet_error(text, at);
}

static bool is_missing(struct view text) {
    return (text.bytes[0] == '#' && is_spreadsheet_error(text, 0)) ||
           is_one_of(text, "NA N/A N.A. <NA> NaN -NaN NULL None nil \\N inf -inf missing unknown - -- ? .",
                     strncasecmp);
}

static bool are_numbers(struct view text) {
    struct view item;
    for (size_t at = 0; next_list_item(text, &at, &item);) {
        uint64_t value;
        if (item.size && parse_number(item, SPELLING_EUROPEAN, &value) == NUMBER_NONE) return false;
    }
    return true;
}

/* Whether the text starts like a number, perhaps after punctuation, and is no ordinal such as "1st pile". */
static bool is_misspelled_number(struct view text) {
    size_t at = 0;
    while (at < text.size && text.bytes[at] && strchr(" +-.'\"`[({<>=~$", text.bytes[at])) at++;
    struct view rest = view_between(text, at, text.size);
    bool is_wide_digit =
        rest.size >= 3 && memcmp(rest.bytes, "\xef\xbc", 2) == 0 && rest.bytes[2] - 0x90U < 10;
    if (!rest.size || !is_digit(rest.bytes[0])) return is_wide_digit;
    while (at < text.size && is_digit(text.bytes[at])) at++;
    bool ends_word = at + 2 == text.size || (at + 2 < text.size && !is_letter(text.bytes[at + 2]));
    return !ends_word || !is_one_of(view_between(text, at, at + 2), "st nd rd th", strncasecmp);
}

enum cell_kind kind_of_cell(struct view text) {
    if (text.size == 0) return CELL_EMPTY;
    if (are_numbers(text)) return CELL_NUMBERS;
    return is_missing(text) ? CELL_MISSING : is_misspelled_number(text) ? CELL_MISSPELLED : CELL_WORDS;
}

enum number_problem parse_cell(struct view cell, struct cell_rule rule, uint64_t *heap) {
    enum { SAFE_DIGITS = 19 }; /* plain digits are by far the most common cell */
    size_t at = 0;
    for (*heap = 0; at < smaller(cell.size, SAFE_DIGITS) && is_digit(cell.bytes[at]); at++)
        *heap = *heap * 10 + cell.bytes[at] - '0';
    if (at && at == cell.size) return NUMBER_GOOD;
    enum number_problem problem = parse_number(cell, rule.spelling, heap);
    return problem == NUMBER_ROUNDED && rule.trusts_floats ? NUMBER_GOOD : problem;
}

bool next_heap(struct heap_walk *walk) {
    if (walk->at == 0) {
        if (is_bracketed(walk->cell)) walk->rule.spelling = SPELLING_FLOAT;
        walk->item = walk->cell;
        struct digit_groups groups = find_groups(walk->cell);
        walk->problem = groups.has_zeros || groups.has_no_break_space ? NUMBER_GROUPED : NUMBER_GOOD;
    }
    if (walk->problem || !next_list_item(walk->cell, &walk->at, &walk->item)) return false;
    walk->problem = parse_cell(walk->item, walk->rule, &walk->heap);
    return !walk->problem;
}

bool fail_heap_cell(struct error *error, size_t at, struct view cell, enum number_problem problem) {
    fail_number(error, at, cell, problem);
    if (problem == NUMBER_NONE && (cell.size == 0 || is_missing(cell)))
        error_append(error, "; it marks a missing value, so drop its row, or write 0 for an empty heap");
    return false;
}

bool read_move_cell(struct view cell, struct cell_rule rule, const char *what, size_t at, uint64_t *number,
                    struct error *error) {
    enum number_problem problem = parse_cell(cell, rule, number);
    if (problem == NUMBER_ROUNDED || problem == NUMBER_GROUPED) return fail_number(error, at, cell, problem);
    if (problem == NUMBER_NONE && cell.size && !is_missing(cell))
        return fail_at_byte(error, at, "'%s' is not a whole number, as a move's %s must be", shown(cell).text,
                            what);
    if (problem) *number = same_text(what, "take") ? 0 : NO_MOVE;
    return true;
}
