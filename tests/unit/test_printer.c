/* The printer's shortcuts are taken where they should be, and write what its script writes row by row. */
#include "format/text/printer.h"
#include "support.h"

enum { LONGEST = 20 };

enum print_path { PRINTED_BY_SCRIPT = 1, PRINTED_BY_GRID = 2, PRINTED_BY_LOOKUP = 4 };
enum moves { MOVE_IF_WON, ALWAYS_A_MOVE, SOME_WINS_HAVE_NONE, ALL_MOVES };

struct sample {
    const char *fields, *win;
    unsigned bits, length; /* of the numbers; and of the lists, or 0 if they are ragged */
    enum moves moves;
    enum print_path path; /* that writes the rows as plain text */
};

static const struct sample samples[] = {
    {"verdict", "Yes", 8, 0, MOVE_IF_WON, PRINTED_BY_LOOKUP},
    {"grade", "", 8, 0, MOVE_IF_WON, PRINTED_BY_LOOKUP},
    {"win,grade,over", "", 8, 0, MOVE_IF_WON, PRINTED_BY_LOOKUP},
    {"sum", "", 8, 0, MOVE_IF_WON, PRINTED_BY_LOOKUP},
    {"take,win,heap", "", 4, 0, MOVE_IF_WON, PRINTED_BY_LOOKUP},
    {"heap,take", "", 4, 0, SOME_WINS_HAVE_NONE, PRINTED_BY_LOOKUP},
    {"verdict", "{heap}: {after}", 4, 0, MOVE_IF_WON, PRINTED_BY_LOOKUP},
    {"heap,take", "", 64, 0, MOVE_IF_WON, PRINTED_BY_GRID},
    {"verdict", "a text that is longer than an entry of the lookup", 8, 0, MOVE_IF_WON, PRINTED_BY_GRID},
    {"index,win,action,grade", "", 12, 0, MOVE_IF_WON, PRINTED_BY_GRID},
    {"win,heap,take", "", 4, 0, ALWAYS_A_MOVE, PRINTED_BY_GRID},
    {"win,heap,take", "", 4, 0, SOME_WINS_HAVE_NONE, PRINTED_BY_GRID | PRINTED_BY_SCRIPT},
    {"heaps,verdict,next", "Yes", 5, 6, MOVE_IF_WON, PRINTED_BY_GRID},
    {"heaps,next", "", 32, 8, MOVE_IF_WON, PRINTED_BY_GRID},
    {"next", "", 7, 0, MOVE_IF_WON, PRINTED_BY_GRID},
    {"heaps,take", "", 7, 0, ALL_MOVES, PRINTED_BY_GRID},
    {"heaps,next,played,win", "", 64, 0, MOVE_IF_WON, PRINTED_BY_GRID},
    {"verdict,heaps", "\"{next}\"\\n{policy}.", 30, 4, MOVE_IF_WON, PRINTED_BY_GRID},
    {"heaps,policy", "", 30, LONGEST, MOVE_IF_WON, PRINTED_BY_GRID},
    {"heaps,heap,next", "", 30, 3, ALL_MOVES, PRINTED_BY_GRID},
    {"verdict", "{heaps}{played}", 30, 0, MOVE_IF_WON, PRINTED_BY_SCRIPT},
    {"verdict", "{heap}{take}", 30, 3, MOVE_IF_WON, PRINTED_BY_SCRIPT},
    {"verdict", "Yes\\n{heap}", 30, 3, ALL_MOVES, PRINTED_BY_SCRIPT},
};

static void draw_rows(const struct sample *sample, struct results *results) {
    static uint8_t wins[MOST_OUTCOMES], has_move[MOST_OUTCOMES], neighbours[MOST_OUTCOMES];
    static uint32_t position_of[MOST_OUTCOMES];
    for (size_t row = 0; row < results->count; row++) {
        bool follows = sample->moves == ALL_MOVES && row && wins[row - 1] && draw_below(2);
        wins[row] = follows || draw_below(2);
        has_move[row] = sample->moves == ALWAYS_A_MOVE ||
                        (wins[row] && (sample->moves != SOME_WINS_HAVE_NONE || draw_below(10)));
        position_of[row] = (uint32_t)(row ? position_of[row - 1] + !follows : 0);
        neighbours[row] = follows ? FOLLOWS_OWN_ROW : 0;
        if (follows) neighbours[row - 1] |= PRECEDES_OWN_ROW;
    }
    results->wins = wins;
    results->has_move = has_move;
    results->position_of = sample->moves == ALL_MOVES ? position_of : NULL;
    results->neighbours = sample->moves == ALL_MOVES ? neighbours : NULL;
}

static void draw_column(const struct sample *sample, struct results *results, enum field field) {
    static uint64_t values[FIELD_NONE][MOST_OUTCOMES * LONGEST];
    static uint32_t starts[FIELD_NONE][MOST_OUTCOMES + 1];
    bool is_list = is_among(field, LIST_FIELDS), is_signed = is_among(field, SIGNED_FIELDS),
         is_small = is_among(field, FLAG_FIELDS | WORD_FIELDS | MASK_FIELDS);
    unsigned bits = !is_small                      ? sample->bits
                    : is_among(field, WORD_FIELDS) ? 2
                                                   : 1,
             width = !is_small && (is_signed || draw_below(2)) ? 8 : width_for(low_bits(bits));
    for (size_t index = 0; index < results->count * (is_list ? LONGEST : 1); index++)
        store_number(values[field], width, index,
                     is_signed && !results->has_move[index] ? UINT64_MAX : draw_heap(bits));
    /* A row has a move just where its heap is not 0. */
    for (size_t row = 0; field == FIELD_HEAP && row < results->count; row++)
        store_number(values[field], width, row, results->has_move[row] ? larger(draw_heap(bits), 1) : 0);
    for (size_t row = 0; row < results->count; row++)
        starts[field][row + 1] = starts[field][row] + (uint32_t)draw_below(LONGEST);
    results->numbers[field] = (struct span){(uint8_t *)values[field], results->count, width};
    results->lists[field] = (struct batch){.heaps = (uint8_t *)values[field],
                                           .width = width,
                                           .count = results->count,
                                           .length = sample->length,
                                           .starts = sample->length ? NULL : starts[field]};
}

static const struct kernel *real_kernel;
static size_t joined_rows;

static uint8_t *count_joined_rows(const struct word_layout *layout, const uint8_t *kinds, size_t count,
                                  uint8_t *text) {
    joined_rows += count;
    return real_kernel->join_words(layout, kinds, count, text);
}

/* Only the grid joins words. The lookup's table is made when the printer opens, so its rows alone do not show
 * a later change to the scripts. */
static unsigned find_paths(struct result_writer writer, const struct results *results) {
    struct kernel counting = *(real_kernel = writer.kernel);
    struct printer *printer = writer.own;
    struct sink sink = {0};
    counting.join_words = count_joined_rows;
    writer.kernel = &counting;
    for (size_t is_win = 0; is_win < 2; is_win++) buffer_end(&printer->scripts[is_win].text)[-1] = '|';
    size_t changed_rows = joined_rows = 0;
    SUCCEEDS(print_results(&writer, results, &sink, &error));
    for (size_t at = 0; at < sink.buffer.size; at++) changed_rows += sink.buffer.bytes[at] == '|';
    buffer_free(&sink.buffer);
    return (changed_rows < results->count ? PRINTED_BY_LOOKUP : 0U) | (joined_rows ? PRINTED_BY_GRID : 0U) |
           (changed_rows > joined_rows ? PRINTED_BY_SCRIPT : 0U);
}

/* Returns the paths that the printer took. */
static unsigned check_sample(const struct kernel *kernel, const struct format *format,
                             const struct sample *sample, size_t rows) {
    struct result_writer writer = {format, kernel, .verdicts = {"No", sample->win}};
    enum field *column = writer.columns;
    const char *list = sample->fields, *name;
    for (size_t size; (name = next_item(&list, &size));) *column++ = field_named(name, size);
    *column = FIELD_NONE;
    SUCCEEDS(format->results->open(&writer, &error));
    struct results results = {.count = rows};
    draw_rows(sample, &results);
    for (unsigned left = writer.fields; left; left &= left - 1)
        draw_column(sample, &results, lowest_bit(left));

    struct sink printed = {0}, plain = {0};
    SUCCEEDS(format->results->write(&writer, &results, &printed, &error));
    for (size_t row = 0; row < rows; row++)
        SUCCEEDS(script_write_row(&writer, &results, row, &plain, &error));
    if (printed.buffer.size != plain.buffer.size ||
        memcmp(printed.buffer.bytes, plain.buffer.bytes, plain.buffer.size) != 0)
        FAIL("%zu rows of %s as %s differ from the script's", rows, sample->fields, format->name);
    unsigned paths = find_paths(writer, &results);
    format->results->close(&writer);
    buffer_free(&printed.buffer);
    buffer_free(&plain.buffer);
    return paths;
}

static void test_shortcuts(void **state) {
    const struct kernel *kernel = kernel_or_skip(state);
    const struct format *formats[] = {&text_format, &csv_format, &jsonl_format};
    for (const struct sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        unsigned paths = check_sample(kernel, &text_format, sample, MOST_OUTCOMES);
        if (paths != sample->path) FAIL("%s took the paths %u", sample->fields, paths);
        for (size_t round = 0; round < 2 * COUNT_OF(formats); round++)
            check_sample(kernel, formats[round / 2], sample, 1 + draw_below(round % 2 ? MOST_OUTCOMES : 20));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_shortcuts)};
    return run_for_each_kernel(tests, COUNT_OF(tests));
}
