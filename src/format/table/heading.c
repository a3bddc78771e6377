/* The records are read down to the first position, and settle() then decides what they were. A step returns
 * whether the reading goes on: it ends when the top is settled, at a fault, and where more text is needed. */
#include "format/table/roles.h"

#define MARK_TITLES "if it is a title, start it with #"
#define SAY_WHICH "; say which with " OPTION("header") " or " OPTION("no-header")

/* The names that datasets give to a column of heaps, and to a column beside their heaps. */
#define HEAP_NAMES "heap heaps pile piles position positions state stones h1"
#define LABEL_NAMES "id index win label target verdict sum nimsum xor grundy take"

/* A record is judged by this much of it, so that one giant position need not be held. */
enum { RECORD_SAMPLE = 1 << 20 };

/* Sets of separators, in the order of preference. A blank separates where no other does. */
enum { HAS_SEMICOLON = 1, HAS_TAB = 2, HAS_COMMA = 4, HAS_WIDE_COMMA = 8, HAS_BLANK = 16 };

/* The last of the first `count` texts. */
static struct record last_text(const struct top *top, size_t count) {
    return count ? top->texts[count - 1] : (struct record){0};
}

static struct view text_of(const struct top *top, struct record record) {
    return view_between(top->text, record.start, record.end);
}

static struct record without_hash(const struct top *top, struct record comment) {
    comment.start = skip_blanks(top->text, skip_blanks(top->text, comment.start) + 1);
    return comment;
}

static unsigned separator_at(struct view text, size_t at) {
    uint8_t byte = text.bytes[at];
    return byte == ';'                 ? HAS_SEMICOLON
           : byte == '\t'              ? HAS_TAB
           : byte == ','               ? HAS_COMMA
           : wide_comma_size(text, at) ? HAS_WIDE_COMMA
                                       : 0;
}

/* The syntax for the first separator of the set. */
static struct syntax syntax_for(unsigned separators) {
    unsigned first = lowest_bit(separators | HAS_BLANK);
    return (struct syntax){(uint8_t) ";\t,, "[first], 1U << first == HAS_WIDE_COMMA, true, true};
}

/* Just after the quote that closes the one at `at` under any separator; 0 if none does. */
static size_t any_quote_end(struct cell_walk *walk, size_t at) {
    size_t end = 0;
    for (unsigned separator = HAS_SEMICOLON; !end && separator <= HAS_BLANK; separator *= 2) {
        walk->syntax = syntax_for(separator);
        end = quote_end(walk, at);
    }
    return end;
}

/* Finds the record at `at`, and as `bare` the same without a comment at its end. Returns false if more text
 * is needed. A long record is given as its sample, with `is_whole` false, as soon as the sample is there. */
static bool find_record(const struct top *top, size_t at, struct record *record, struct record *bare,
                        bool *is_whole) {
    struct view text = top->text;
    bool is_sample = text.size - at > RECORD_SAMPLE, is_all = top->chunk->is_last || is_sample;
    if (!is_all && line_end(text, at) == text.size) return false;
    struct view sample = {text.bytes, smaller(text.size, at + RECORD_SAMPLE)};
    struct cell_walk walk = {.text = sample};
    *record = *bare = (struct record){at, .above = top->skipped};
    bool may_open = true, has_comment = false,
         is_hash_line = opens_comment(sample, at = skip_blanks(sample, at));
    unsigned pending = 0; /* tabs at the end of a line are only padding */
    for (size_t next; at < sample.size && !is_line_break(text.bytes[at]); at = next) {
        if (!has_comment && !is_hash_line && blank_size_before(sample, at) && opens_comment(sample, at)) {
            *bare = (struct record){record->start, at, record->separators, top->skipped};
            has_comment = true;
        }
        bool opens_quote = may_open && text.bytes[at] == '"' && !is_hash_line && !has_comment;
        next = opens_quote ? any_quote_end(&walk, at) : list_end(sample, at, ' ');
        if (walk.is_unsure && !is_all) return false;
        if (!next) next = at + larger(1, blank_size(sample, at) + wide_comma_size(sample, at));
        pending |= separator_at(sample, at);
        if (!blank_size(sample, at)) record->separators |= pending;
        may_open = separator_at(sample, at) || blank_size(sample, at);
    }
    *is_whole = at < sample.size || !is_sample;
    if (!top->chunk->is_last && *is_whole && !has_line_break_at(text, at)) return false;
    while (!*is_whole && at > record->start && !separator_at(text, at) && text.bytes[at] != ' ') at--;
    record->end = at;
    if (!has_comment) *bare = *record;
    return true;
}

static void add_number(struct facts *found, struct cell cell) {
    uint64_t value;
    bool is_next = parse_number(cell_text(cell), SPELLING_INTEGER, &value) == NUMBER_GOOD &&
                   value == found->numbers && value == found->counted;
    found->counted = is_next ? found->counted + 1 : 0;
    found->opens_with_number |= found->filled == 1;
    found->opens_with_list |= found->cells == 0 && is_list(cell);
    found->has_list |= is_list(cell);
    found->numbers++;
}

static struct facts survey(const struct top *top, struct record record, struct syntax syntax) {
    struct facts found = {0};
    struct cell_walk walk = {text_of(top, record), .syntax = syntax};
    struct view before = {0};
    for (struct cell cell; next_cell(&walk, &cell); found.cells++) {
        struct view name = cell_text(cell);
        enum cell_kind kind = kind_of_cell(name);
        found.opens_with_quote |= found.cells == 0 && cell.is_quoted;
        found.index_names += found.index_names == found.cells && names_index(name);
        if (kind == CELL_EMPTY) continue;
        found.width = found.cells + 1;
        found.filled++;
        if (kind == CELL_NUMBERS) add_number(&found, cell);
        found.missing += kind == CELL_MISSING;
        found.phrases += token_end(name, 0) < name.size;
        found.has_series |= kind == CELL_WORDS && before.bytes && are_in_series(before, name);
        found.has_heaps_name |= is_one_of(name, HEAP_NAMES, strncasecmp);
        found.has_label |= is_one_of(name, LABEL_NAMES, strncasecmp);
        found.has_wanted_name |= item_starts_at(top->wanted, name, cell.is_quoted);
        before = name;
        if (range_count(&top->chosen) && !has_column(&top->chosen, found.cells)) continue;
        found.chosen++;
        found.chosen_numbers += kind == CELL_NUMBERS;
        found.chosen_misfits += kind == CELL_MISSING || kind == CELL_MISSPELLED;
    }
    return found;
}

/* The likeliest syntax for a record that has so many records of text above it. */
static struct syntax syntax_of(const struct top *top, struct record record, size_t texts_above) {
    unsigned above = last_text(top, texts_above).separators, shared = record.separators & above;
    unsigned separators = shared ? shared : record.separators ? record.separators : above;
    if (top->declared) return syntax_for(top->declared);
    /* Text may hold the other separators, so of several, take the first that shows a number or the wanted
     * name. */
    for (unsigned rest = separators; rest && (lists_columns(top->options) || texts_above); rest &= rest - 1) {
        struct facts found = survey(top, record, syntax_for(rest));
        if (found.has_wanted_name || found.chosen_numbers) return syntax_for(rest);
    }
    return syntax_for(separators);
}

static bool fail_record(const struct top *top, struct record record, const char *cause) {
    return fail_at_byte(&top->chunk->fault, record.start, "'%s' %s", shown(text_of(top, record)).text, cause);
}

/* Makes the record the first row, and notes what to add to the message if that row is refused. */
static void start_rows_at(struct top *top, struct record row, const char *advice) {
    top->first_row = row;
    top->layout->doubt = advice;
    top->layout->doubt_end = top->chunk->offset + row.end;
}

/* Completes the layout. The rows start after the record `last`, and any fault is put at byte `place`. */
static bool finish(struct top *top, struct cell_walk *header, struct record last, size_t place) {
    top->layout->syntax = top->syntax;
    top->layout->opens_with_list = top->row.opens_with_list;
    top->layout->first_width = top->first_row.end ? top->row.cells : 0;
    top->at = last.end ? next_line(top->text, last.end) : 0;
    top->chunk->skipped = last.above;
    top->is_done = layout_choose_columns(top->layout, header, top->options, &top->chunk->fault);
    if (!top->is_done) top->chunk->fault.byte = place;
    return false;
}

/* With no separator, a header such as "pile size" may be one name. */
static bool is_one_name(const struct top *top, struct record names, struct facts found) {
    const struct syntax whole = {NO_SEPARATOR, .has_free_text = true, .has_long_quotes = true};
    return found.width == 1 || survey(top, names, whole).has_wanted_name ||
           (top->row.cells == 1 && !found.has_series && !top->options->columns && !top->options->moves);
}

/* Only a header that is a comment may have another syntax than the rows, or start after its line does. */
static bool settle_on(struct top *top, struct record names, struct syntax syntax) {
    struct row_layout *layout = top->layout;
    struct facts found = survey(top, names, syntax), row = top->row;
    struct record line = {line_start(top->text, names.start), .end = names.end};
    if (range_count(&top->chosen) && !found.chosen && found.cells > column_bounds(&top->chosen).low &&
        top->options->header != HEADER_YES)
        return fail_record(top, line, "could be the header, or a row with no heaps" SAY_WHICH);
    layout->has_row_names = found.opens_with_quote && row.opens_with_quote && row.cells == found.cells + 1 &&
                            row.width > found.width;
    if (top->syntax.separator == ' ' && !layout->has_row_names && is_one_name(top, names, found))
        syntax.separator = top->syntax.separator = NO_SEPARATOR;
    syntax.has_wide_commas = top->syntax.has_wide_commas;
    /* A header of numbers alone is also a position, which any row may be. */
    size_t size = found.numbers < found.width ? line.end - line.start : 0;
    return buffer_append(&layout->header, top->text.bytes + line.start, size, &top->chunk->fault) &&
           finish(top, &(struct cell_walk){text_of(top, names), .syntax = syntax}, names, line.start);
}

/* The header is the last of the first `count` texts. With a count of 0 there is none. */
static bool settle_on_last(struct top *top, size_t count) {
    if (count) return settle_on(top, last_text(top, count), top->syntax);
    struct view first = trim_blanks(text_of(top, top->first_row));
    bool has_table_name = top->chunk->reader->format->has_header;
    bool has_no_columns = top->syntax.separator == ' ' && !top->options->columns && !top->options->moves;
    /* `1 000` is more likely one number than two heaps. In `001 000`, every heap is padded with zeros. */
    if (has_no_columns && find_groups(first).has_zeros && (has_table_name || token_end(first, 0) < 3)) {
        fail_number(&top->chunk->fault, top->first_row.start, first, NUMBER_GROUPED);
        return error_append(&top->chunk->fault,
                            ", or give " OPTION("columns all") " if these are several heaps");
    }
    if (has_no_columns && has_table_name && top->row.cells == 1 && !top->row.opens_with_list)
        top->syntax.separator = NO_SEPARATOR;
    return finish(top, NULL, top->opening, top->first_row.start);
}

static bool is_numbered_with_index(struct facts found) {
    return found.counted && found.index_names && found.index_names + found.counted == found.width;
}

/* Whether a comment's words name the columns. A word for each column is enough if the comment is just above
 * the rows and has their separator. Otherwise, and between blanks, where any few words would pass, they must
 * look like names. */
static bool names_columns(const struct top *top, struct facts found, struct syntax syntax, bool is_adjacent) {
    const struct facts *row = &top->row;
    bool fits = top->first_row.end && (found.width == row->width || found.width == row->cells);
    if (found.numbers || !found.filled) return fits && is_numbered_with_index(found);
    if (found.has_wanted_name || (fits && found.has_series)) return true;
    if (found.phrases || !is_adjacent) return false;
    bool is_separated = syntax.separator == top->syntax.separator &&
                        (syntax.separator != ' ' || (top->options->header == HEADER_YES && found.width > 1));
    bool has_short_first_row = found.has_series && found.width > row->width;
    return is_separated ? fits || has_short_first_row : fits && found.has_label;
}

/* Finds a comment after `from` that names the columns, as the header of np.savetxt does. */
static bool find_comment_header(const struct top *top, size_t from, struct record *names,
                                struct syntax *syntax) {
    enum header_choice choice = top->options->header;
    if (choice == HEADER_NO || (choice == HEADER_YES && top->row.counted > 1)) return false;
    const struct record comments[] = {top->last_comment, top->likely_comment};
    for (size_t index = 0; index < COUNT_OF(comments) && comments[index].end > from; index++) {
        *names = comments[index];
        *syntax = syntax_for(top->declared ? top->declared : names->separators);
        /* In #,h1,h2 the # is itself a name. */
        struct facts found = survey(top, *names, *syntax);
        if (syntax->separator != ' ' && found.index_names && names_columns(top, found, *syntax, index == 0))
            return true;
        *names = without_hash(top, *names);
        if (names_columns(top, survey(top, *names, *syntax), *syntax, index == 0)) return true;
    }
    return false;
}

/* Whether a first row of 0, 1, 2 and so on could be pandas' header. A lone 0 is an everyday position, unless
 * lists follow it, or it stands beside words that have numbers below them. */
static bool may_be_numbered_header(struct facts first, struct facts below, bool is_separated) {
    if (below.has_list) return first.counted == 1 || is_separated;
    return is_separated &&
           (first.counted > 1 || first.numbers == first.filled || below.numbers == below.filled);
}

/* No text or comment is surely the header, but the first row may be: pandas writes numbers by default. */
static bool settle_by_first_row(struct top *top) {
    struct facts first = top->row;
    enum header_choice choice = top->options->header;
    /* A file of moves is checked by its count of rows, and 0,1 is a common move. */
    bool is_guessing =
        choice == HEADER_GUESS && first.counted && (first.index_names || !has_only_moves(top->options));
    if (choice != HEADER_YES && !is_guessing) return settle_on_last(top, top->text_count);
    struct record record = top->first_row, second = {0}, bare;
    size_t at = skip_white_space(top->text, line_end(top->text, record.end));
    bool is_whole, has_second = at < top->text.size;
    if (has_second ? !find_record(top, line_start(top->text, at), &second, &bare, &is_whole)
                   : !top->chunk->is_last)
        return false;
    /* A tab and a 0 may also be the first of several indented positions. */
    if (top->syntax.separator == ' ' && top->text.bytes[record.start] == '\t' &&
        second.separators & HAS_TAB && top->text.bytes[second.start] != '\t') {
        top->syntax = syntax_for(HAS_TAB);
        first = survey(top, record, top->syntax);
    }
    struct facts below = survey(top, second, top->syntax);
    if (choice == HEADER_YES || is_numbered_with_index(first)) {
        top->row = below;
        return settle_on(top, record, top->syntax);
    }
    if (!has_second || !may_be_numbered_header(first, below, top->syntax.separator != ' '))
        return settle_on_last(top, top->text_count);
    return fail_record(top, record,
                       "could be a position, or the header that pandas writes by default" SAY_WHICH);
}

static struct facts survey_text(const struct top *top, size_t index) {
    return survey(top, top->texts[index], top->syntax);
}

static bool is_row_like(const struct top *top, struct facts found) {
    return top->options->header != HEADER_YES &&
           (found.chosen_misfits || (top->syntax.separator == ' ' ? found.chosen_numbers : found.numbers));
}

/* Whether the text at this index could be the header, so that the last of the `count` texts is a row. */
static bool has_shape(const struct top *top, size_t index, size_t count) {
    struct facts found = survey_text(top, index), last = survey_text(top, count - 1), row = top->row;
    bool has_blanks = top->syntax.separator == ' ';
    if (found.missing && found.missing == found.filled) return true;
    if (last.cells == 1 && (has_blanks || row.cells <= 1)) {
        /* In one column every line has the shape, so a title must stand apart, be a sentence, or be above a
         * plain name. */
        uint64_t empty_above_next = top->texts[index + 1].above.empty_rows;
        bool is_apart = empty_above_next > top->texts[index].above.empty_rows &&
                        empty_above_next == top->skipped.empty_rows;
        return !is_apart && !last.has_heaps_name && survey(top, top->texts[index], syntax_for(0)).width < 3;
    }
    if (found.width < 2 || found.width + found.opens_with_quote < last.width) return false;
    if (has_blanks)
        return !is_row_like(top, found) &&
               (found.has_series || (top->options->columns && !last.has_series && found.width == last.width));
    return found.has_series || found.width == last.width || found.width == last.cells ||
           found.width == row.width || found.width == row.cells;
}

/* The text at this index has the table's shape, and more text follows it. */
static bool settle_above_text(struct top *top, size_t index) {
    struct facts found = survey_text(top, index);
    if (is_row_like(top, found))
        return fail_record(top, top->texts[index],
                           "could be a title, or a row above the header; " MARK_TITLES);
    start_rows_at(top, top->texts[index + 1],
                  "The line above has the table's shape, so it is taken for the header; " MARK_TITLES
                  ", or give " OPTION("columns") " by name");
    top->row = survey_text(top, index + 1);
    /* Without this check the message would be about the header's names, which are not the cause. */
    if (!top->options->columns && !found.has_series && top->row.chosen_numbers < top->row.chosen)
        return fail_record(top, top->first_row,
                           "could be the header under a title, or a row under the header; start a title with "
                           "#, or give " OPTION("columns") " by name");
    return settle_on(top, top->texts[index], top->syntax);
}

/* The last text above the rows settles the separator, if it has any. Where it shares some with the first row,
 * the row chooses among those. */
static struct syntax choose_syntax(const struct top *top) {
    struct record last = last_text(top, top->text_count);
    bool is_shared = last.separators & top->first_row.separators && !top->has_named_header;
    if (!top->first_row.end) return syntax_of(top, last, larger(top->text_count, 1) - 1);
    return is_shared || !last.separators ? syntax_of(top, top->first_row, top->text_count)
                                         : syntax_of(top, last, 0);
}

/* Of the text above the first record that has a number in it:
 *
 *   - any last records with missing or misspelled numbers are rows;
 *   - the first record with the table's shape is the header, and what follows it is rows;
 *   - if none has that shape, the header is a comment, a row of numbers, or else the last record;
 *   - what is above the header is titles.
 *
 * So a record in doubt becomes a row, and the row reader refuses it unless it really is one. */
static bool settle(struct top *top) {
    size_t count = top->text_count;
    bool is_named = top->has_named_header;
    top->syntax = choose_syntax(top);
    for (; !is_named && count && is_row_like(top, survey_text(top, count - 1)); count--)
        start_rows_at(top, top->texts[count - 1],
                      count > 1 ? NULL
                                : "If this line is the header, give " OPTION("header") "; " MARK_TITLES);
    top->row = survey(top, top->first_row, top->syntax);
    for (size_t index = 0; !is_named && index + 1 < count; index++)
        if (has_shape(top, index, count)) return settle_above_text(top, index);
    struct record last = last_text(top, count), names;
    if (count > 1 && !top->first_row.end)
        return fail_record(top, last, "has no position below it, and more text above it");

    struct facts found = survey(top, last, top->syntax);
    bool is_narrow = top->syntax.separator != ' ' && found.width + found.opens_with_quote < top->row.width;
    if (count && (is_named || !is_narrow)) return settle_on_last(top, count);
    struct syntax syntax;
    if (find_comment_header(top, last.end, &names, &syntax)) return settle_on(top, names, syntax);
    return top->first_row.end && count == top->text_count ? settle_by_first_row(top)
                                                          : settle_on_last(top, count);
}

static bool has_only_chosen_numbers(const struct top *top, struct facts found) {
    return range_count(&top->chosen) && found.chosen && found.chosen_numbers == found.chosen;
}

/* A line that starts with # is the first row if its first column is not chosen and the others are numbers. */
static bool is_hash_row(const struct top *top, struct facts found, struct syntax syntax) {
    if (range_count(&top->chosen)) return !has_column(&top->chosen, 0) && has_only_chosen_numbers(top, found);
    struct record above = top->text_count ? last_text(top, top->text_count) : top->likely_comment;
    if (!above.end || !found.numbers || syntax.separator == ' ') return false;
    if (!top->text_count && survey(top, without_hash(top, above), syntax).has_wanted_name) return true;
    return top->has_named_header || survey(top, above, syntax).index_names;
}

enum record_kind { RECORD_EMPTY, RECORD_COMMENT, RECORD_DECLARATION, RECORD_TEXT, RECORD_NAMED, RECORD_ROW };

static enum record_kind classify(const struct top *top, struct view line, struct facts found,
                                 struct syntax syntax, bool is_whole) {
    const struct read_options *options = top->options;
    if (opens_comment(line, skip_blanks(line, 0)))
        return is_hash_row(top, found, syntax) ? RECORD_ROW : RECORD_COMMENT;
    if (!top->text_count && line.size == strlen("sep=;") && starts_with(line, "sep="))
        return RECORD_DECLARATION;
    /* Under a header, "" is how CSV spells an empty cell that is the whole row. */
    bool is_under_name = survey(top, last_text(top, top->text_count), syntax).width == 1;
    bool is_empty_row = (is_under_name && found.cells == 1 && found.opens_with_quote) ||
                        (has_only_moves(options) && found.cells > 1);
    if (is_whole && !found.filled && !is_empty_row) return RECORD_EMPTY;
    if (options->header == HEADER_NO || top->has_named_header) return RECORD_ROW;
    if (found.has_wanted_name || item_starts_at(top->wanted, trim_blanks(line), false)) return RECORD_NAMED;
    if (found.numbers == found.filled) return RECORD_ROW;
    if (options->header == HEADER_YES && !top->text_count) return RECORD_TEXT;
    if (syntax.separator != ' ') return found.numbers ? RECORD_ROW : RECORD_TEXT;
    bool is_row = (options->columns && found.opens_with_number) || has_only_chosen_numbers(top, found);
    return is_row ? RECORD_ROW : RECORD_TEXT;
}

static bool pass_record(struct top *top, struct record record, enum record_kind kind) {
    top->at = next_line(top->text, record.end);
    if (kind == RECORD_DECLARATION) {
        top->opening = record;
        top->declared = separator_at(top->text, record.end - 1);
        return top->declared ||
               fail_record(top, record, "names a separator, which must be a semicolon, a tab or a comma");
    }
    if (kind == RECORD_COMMENT) {
        struct facts found = survey(top, without_hash(top, record), syntax_for(record.separators));
        top->last_comment = record;
        if (found.has_wanted_name || (found.has_series && !top->likely_comment.end))
            top->likely_comment = record;
        top->skipped.comments++;
        return true;
    }
    if (kind == RECORD_EMPTY) {
        record.above.empty_rows = ++top->skipped.empty_rows;
        /* Empty cells may have another separator than the rows, so they are not read again; but a comment may
         * prove to be a row. */
        if (record.separators && !(lists_columns(top->options) && top->skipped.comments))
            top->opening = record;
        return true;
    }
    top->has_named_header = kind == RECORD_NAMED;
    top->texts[top->text_count++] = record;
    return ++top->skipped.titles <= MOST_TITLES || settle(top);
}

static bool look_at_record(struct top *top) {
    const struct read_options *options = top->options;
    struct record record, bare;
    bool is_whole;
    if (!find_record(top, top->at, &record, &bare, &is_whole)) return false;
    if (lists_columns(options)) bare = record;
    struct syntax syntax = syntax_of(top, bare, top->text_count);
    struct facts found = survey(top, bare, syntax);
    enum record_kind kind = classify(top, text_of(top, record), found, syntax, is_whole);
    /* Zeros in place of a file's first block, or a fence, would else pass for a title or a header. */
    if (kind != RECORD_ROW && !check_is_content(top->text, record.start, record.end, &top->chunk->fault))
        return false;
    /* Only a record that is surely a position may be left at its sample. */
    if (!is_whole && (kind != RECORD_ROW || options->header == HEADER_YES || found.counted)) {
        bare.end = record.end = line_end(top->text, record.end);
        if (record.end + 1 >= top->text.size && !top->chunk->is_last) return false;
    }
    if (kind != RECORD_ROW) return pass_record(top, record, kind);
    bare.end = larger(bare.end, bare.start + 1);
    bool is_doubtful = options->header == HEADER_NO && !found.numbers;
    start_rows_at(top, bare,
                  is_doubtful ? "With " OPTION("no-header") ", no line is taken for a header" : NULL);
    return settle(top);
}

void read_top(struct top *top, struct chunk *chunk, struct row_layout *layout) {
    top->options = &chunk->reader->options;
    top->layout = layout;
    top->chunk = chunk;
    top->text = (struct view){chunk->bytes, chunk->size};
    struct error has_names = {0};
    if (lists_columns(top->options)) {
        top->wanted = first_named_item(top->options->columns);
        if (!column_list_read(&top->chosen, &(struct names){0}, "columns", top->options->columns, &has_names))
            column_list_free(&top->chosen);
    }
    bool goes_on = has_names.kind != ERROR_MEMORY || fail_memory(&chunk->fault);
    while (goes_on && top->at < chunk->size) goes_on = look_at_record(top);
    if (goes_on && chunk->is_last) settle(top);
    column_list_free(&top->chosen);
}
