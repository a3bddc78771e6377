/* Rows as columns of words, which the kernels spell and join. */
#include "format/text/printer.h"

enum {
    FEWEST_ROWS = 8,
    MOST_LIST_WORDS = 20, /* of a row; further lists are pieces */
    LONGEST_PIECES = 64,  /* numbers in the average list; the script writes longer lists fast enough */
    TOO_WIDE = MOST_ROW_WORDS + 1,
};

/* Lays out one kind of row, from left to right. */
struct typesetter {
    struct grid *grid;
    unsigned kind;
    size_t width;  /* in words; TOO_WIDE or more if the grid cannot write the row */
    uint64_t text; /* fixed text that is in no column yet */
};

/* A word has its text at its end, after zero bytes. */
static uint64_t push_byte(uint64_t word, uint8_t byte) {
    return word >> 8 | (uint64_t)byte << 56;
}

static void end_text(struct typesetter *setter) {
    if (setter->text && setter->width++ < MOST_ROW_WORDS) {
        struct word_column *column = &setter->grid->columns[setter->grid->column_count++];
        for (size_t row = 0; row < WORD_ROWS; row++) column->words[row] = setter->text;
        setter->grid->layout.columns[setter->kind][setter->width - 1] = column;
    }
    setter->text = 0;
}

static void add_text(struct typesetter *setter, const void *text, size_t size) {
    for (size_t at = 0; at < size && setter->width <= MOST_ROW_WORDS; at++) {
        if (setter->text & 0xff) end_text(setter);
        setter->text = push_byte(setter->text, ((const uint8_t *)text)[at]);
    }
}

static void add_slot(struct typesetter *setter, enum field field, size_t item, uint8_t follower) {
    struct grid *grid = setter->grid;
    size_t words = words_for(grid->largest[field]);
    end_text(setter);
    if ((setter->width += words) > MOST_ROW_WORDS) return;
    struct grid_slot *slot = grid->slots, *end = grid->slots + grid->slot_count;
    while (slot < end && (slot->field != field || slot->item != item || slot->follower != follower)) slot++;
    if (slot == end) {
        grid->slots[grid->slot_count++] =
            (struct grid_slot){field, item, follower, grid->columns + grid->column_count};
        grid->column_count += words;
    }
    for (size_t word = 0; word < words; word++)
        grid->layout.columns[setter->kind][setter->width - words + word] = &slot->columns[word];
}

/* Where rows of one kind have a piece and those of the other have none, the others get an empty piece. */
static void add_piece(struct typesetter *setter, const struct view *pieces) {
    struct word_layout *layout = &setter->grid->layout;
    end_text(setter);
    if (setter->width >= MOST_ROW_WORDS) return;
    const struct view **other = &layout->pieces[!setter->kind][setter->width];
    layout->has_pieces = true;
    layout->pieces[setter->kind][setter->width] = pieces;
    if (!*other) *other = setter->grid->no_pieces;
}

static void add_list_piece(struct typesetter *setter, const struct step *step) {
    struct grid *grid = setter->grid;
    struct grid_list *list = grid->lists, *end = grid->lists + grid->list_count;
    while (list < end && (list->step->field != step->field || list->step->separator != step->separator))
        list++;
    if (list == grid->lists + COUNT_OF(grid->lists)) {
        setter->width = TOO_WIDE;
        return;
    }
    if (list == end) grid->lists[grid->list_count++].step = step;
    add_piece(setter, list->pieces);
}

/* A number's last word has room for the byte that follows it: a separator, a closing mark, or else the first
 * byte of the next step's text. Returns whether that byte of the text is now written. */
static bool add_field(struct typesetter *setter, const struct step *step, uint8_t next_byte) {
    /* Two fields with nothing between them are left to the script. */
    if (!step->closing && !next_byte) setter->width = TOO_WIDE;
    add_text(setter, &step->opening, step->opening != 0);
    if (is_among(step->field, setter->grid->piece_fields)) {
        add_list_piece(setter, step);
        add_text(setter, &step->closing, step->closing != 0);
        return false;
    }
    size_t last =
        is_among(step->field, LIST_FIELDS) ? setter->grid->results->lists[step->field].length - 1 : 0;
    for (size_t item = 0; item < last; item++) add_slot(setter, step->field, item, (uint8_t)step->separator);
    add_slot(setter, step->field, last, step->closing ? (uint8_t)step->closing : next_byte);
    return !step->closing;
}

static void lay_out(struct typesetter *setter, const struct script *script, bool has_move) {
    size_t taken = 0; /* of this step's text, by the field before it */
    for (const struct step *step = first_step(script), *end = step + step_count(script);
         step < end && setter->width <= MOST_ROW_WORDS; step++) {
        add_text(setter, script->text.bytes + step->text_start + taken, step->text_size - taken);
        taken = 0;
        if (is_among(step->field, MOVE_FIELDS) && !has_move)
            add_text(setter, step->when_absent, strlen(step->when_absent));
        else if (step->field != FIELD_NONE)
            taken = add_field(setter, step, step[1].text_size ? script->text.bytes[step[1].text_start] : 0);
    }
    end_text(setter);
}

/* Whether a position's rows, one for each of its moves, have one list of the field between them. */
static bool shares_lists(const struct results *results, enum field field) {
    return results->position_of && !is_among(field, MOVE_FIELDS);
}

/* The lists that some rows show. */
static struct batch lists_of_rows(const struct results *results, enum field field, size_t first,
                                  size_t count) {
    if (!shares_lists(results, field)) return batch_slice(&results->lists[field], first, count);
    const uint32_t *positions = results->position_of + first;
    return batch_slice(&results->lists[field], positions[0], positions[count - 1] + 1U - positions[0]);
}

/* Returns false for lists that the script must write: long ones, and empty ones that need a stand-in. */
static bool measure_lists(struct grid *grid, enum field field, bool has_stand_in, size_t *words) {
    struct batch lists = lists_of_rows(grid->results, field, 0, grid->results->count);
    for (size_t index = 0; has_stand_in && index < lists.count; index++)
        if (batch_length(&lists, index) == 0) return false;
    if (batch_extent(&lists).length > LONGEST_PIECES * lists.count) return false;
    bool is_matrix = !shares_lists(grid->results, field) && !lists.starts && lists.length;
    grid->largest[field] = is_matrix ? grid->kernel->or_span(batch_extent(&lists)) : 0;
    if (!is_matrix || (*words += lists.length * words_for(grid->largest[field])) > MOST_LIST_WORDS)
        grid->piece_fields |= 1U << field;
    return true;
}

/* A signed field holds -1 where there is no move, which would make its slot as wide as can be. */
static uint64_t bound_numbers(const struct grid *grid, enum field field) {
    struct span numbers = span_slice(grid->results->numbers[field], 0, grid->results->count);
    if (!is_among(field, SIGNED_FIELDS) || numbers.width != sizeof(uint64_t))
        return grid->kernel->or_span(numbers);
    uint64_t bound = 0;
    for (size_t row = 0; row < numbers.length; row++)
        bound |= load_number(numbers.heaps, sizeof bound, row) + 1;
    return bound;
}

bool grid_plan(struct grid *grid, const struct result_writer *writer, const struct results *results,
               const struct view *kept) {
    const struct printer *printer = writer->own;
    const struct script *scripts = printer->scripts;
    static const struct word_column no_words;
    size_t count = results->count;
    bool repeats_whole_rows =
        !writer->join && scripts[1].repeat_start == 0 && scripts[1].repeat_end == step_count(&scripts[1]);
    if (count < FEWEST_ROWS || (results->neighbours && !repeats_whole_rows)) return false;
    /* An initialiser would clear all the columns too. */
    grid->kernel = writer->kernel;
    grid->results = results;
    grid->layout = (struct word_layout){0};
    grid->slot_count = grid->column_count = grid->list_count = grid->piece_fields = 0;
    size_t list_words = 0;
    for (unsigned left = printer->fields; left; left &= left - 1) {
        enum field field = lowest_bit(left);
        if (!is_among(field, LIST_FIELDS))
            grid->largest[field] = bound_numbers(grid, field);
        else if (!measure_lists(grid, field, printer->has_stand_in, &list_words))
            return false;
    }
    for (size_t row = 0; grid->piece_fields && row < WORD_ROWS; row++)
        grid->no_pieces[row] = (struct view){(const uint8_t *)&no_words, 0};

    /* Where the verdict is shown, it is the row's kind. Wins then have a move, and losses mostly have none,
     * though in play every row has one. */
    bool shows_move = printer->fields & MOVE_FIELDS, shows_verdict = printer->shows_verdict;
    memcpy(grid->kinds, shows_move && !shows_verdict ? results->has_move : results->wins, count);
    memset(grid->kinds + count, 0, WORD_STEP);
    bool differs = shows_move && shows_verdict && memcmp(results->wins, results->has_move, count) != 0,
         all_have_moves = differs && !memchr(results->has_move, 0, count);
    grid->has_odd_rows = differs && !all_have_moves;

    for (unsigned kind = 0; kind < 2; kind++) {
        struct typesetter setter = {grid, kind, 0, 0};
        for (size_t word = 0; word < MOST_ROW_WORDS; word++) grid->layout.columns[kind][word] = &no_words;
        if (kept) add_piece(&setter, kept);
        add_text(&setter, &printer->separator, kept != NULL);
        lay_out(&setter, &scripts[kind], kind || all_have_moves);
        grid->layout.width = larger(grid->layout.width, setter.width);
    }
    return grid->layout.width <= MOST_ROW_WORDS;
}

size_t grid_reach(const struct grid *grid, size_t first) {
    const struct results *results = grid->results;
    size_t end = smaller(first + WORD_ROWS, results->count), row = grid->has_odd_rows ? first : end;
    while (row < end && results->wins[row] == results->has_move[row]) row++;
    return row - first;
}

/* No word has more than seven letters, so it fits with its follower where a small number would. */
static void spell_word_slot(const struct grid_slot *slot, struct span values) {
    uint64_t spelled[UINT8_MAX + 1], *restrict words = slot->columns->words;
    const char *const *names = field_rows[slot->field].words;
    for (size_t value = 0; names[value]; value++) {
        uint64_t word = 0;
        for (const char *letter = names[value]; *letter; letter++) word = push_byte(word, (uint8_t)*letter);
        spelled[value] = push_byte(word, slot->follower);
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < values.length; row++) words[row] = spelled[values.heaps[row]];
}

SPECIALISED void pick_items(struct batch lists, unsigned width, size_t item, uint64_t *restrict items) {
#pragma GCC unroll 4
    for (size_t row = 0; row < lists.count; row++)
        items[row] = load_number(lists.heaps, width, row * (lists.length + lists.gap) + item);
}

static void spell_slot(const struct grid *grid, const struct grid_slot *slot, size_t first, size_t count) {
    uint64_t copy[WORD_ROWS + WORD_STEP];
    const void *numbers = copy;
    if (is_among(slot->field, LIST_FIELDS)) {
        struct batch lists = batch_slice(&grid->results->lists[slot->field], first, count);
        FOR_WIDTH(lists.width, pick_items(lists, WIDTH, slot->item, copy));
    } else if (grid->results->numbers[slot->field].width == sizeof *copy && count % WORD_STEP == 0) {
        numbers = grid->results->numbers[slot->field].heaps + first * sizeof *copy;
    } else {
        grid->kernel->widen(span_slice(grid->results->numbers[slot->field], first, count), copy);
    }
    memset(copy + count, 0, WORD_STEP * sizeof *copy);
    grid->kernel->spell_words(numbers, round_up(count, WORD_STEP), grid->largest[slot->field], slot->follower,
                              slot->columns);
}

/* Writes the rows' lists as lines, and then finds each row's line. */
static bool spell_lists(struct grid *grid, size_t first, size_t count, struct sink *scratch,
                        struct error *error) {
    scratch->buffer.size = 0;
    for (const struct grid_list *list = grid->lists; list < grid->lists + grid->list_count; list++) {
        struct part lists = whole_part(lists_of_rows(grid->results, list->step->field, first, count), 0);
        struct line_style style = {(uint8_t)list->step->separator, 0};
        if (!write_lines(grid->kernel, &lists, style, scratch, error)) return false;
    }
    const uint8_t *end = sink_reserve(scratch, COPY_SPILL, error), *line = scratch->buffer.bytes;
    for (struct grid_list *list = grid->lists; end && list < grid->lists + grid->list_count; list++) {
        const uint8_t *neighbours =
            shares_lists(grid->results, list->step->field) ? grid->results->neighbours + first : NULL;
        for (size_t row = 0; row < count; row++) {
            if (neighbours && row && neighbours[row] & FOLLOWS_OWN_ROW) {
                list->pieces[row] = list->pieces[row - 1];
                continue;
            }
            const uint8_t *line_break = memchr(line, '\n', (size_t)(end - line));
            list->pieces[row] = (struct view){line, (size_t)(line_break - line)};
            line = line_break + 1;
        }
    }
    return end != NULL;
}

bool grid_write(struct grid *grid, size_t first, size_t count, struct sink *scratch, struct sink *sink,
                struct error *error) {
    const struct word_layout *layout = &grid->layout;
    if (grid->list_count && !spell_lists(grid, first, count, scratch, error)) return false;
    for (const struct grid_slot *slot = grid->slots; slot < grid->slots + grid->slot_count; slot++)
        if (is_among(slot->field, WORD_FIELDS))
            spell_word_slot(slot, span_slice(grid->results->numbers[slot->field], first, count));
        else
            spell_slot(grid, slot, first, count);
    size_t room = round_up(count, WORD_STEP) * layout->width * sizeof(uint64_t) + JOIN_SPILL;
    for (size_t word = 0; layout->has_pieces && word < layout->width; word++) {
        const struct view *one = layout->pieces[0][word], *other = layout->pieces[1][word];
        for (size_t row = 0; one && row < count; row++) room += one[row].size | other[row].size;
    }
    uint8_t *text = sink_reserve(sink, room, error);
    if (text) sink_commit(sink, grid->kernel->join_words(layout, grid->kinds + first, count, text));
    return text != NULL;
}
