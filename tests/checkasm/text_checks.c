/* The operations that parse and spell, against printf().
 * tests/unit/test_parse.c has the parser's corners, and tests/fuzz sets the table kernels against the
 * tokeniser. */
#include <stdio.h>

#include "checkasm.h"

enum { LONGEST_CELL = 40 };

/* Rows of numbers as text, and where printf() put their parts. */
struct table {
    char text[TILE_BYTES + LONGEST_CELL];
    size_t size, count, rows;
    uint64_t numbers[TILE_NUMBERS];
    uint32_t cell_starts[TILE_NUMBERS], row_starts[TILE_NUMBERS];
};

/* Each cell takes one of the formats. The table has at least one row, and fits a tile. */
static const struct table *some_table(struct trial *trial, unsigned bits, char separator, char row_end,
                                      size_t formats) {
    static const char *const around[][2] = {
        {"", ""}, {"\"", "\""}, {" ", " "}, {"", ".00"}, {"\"a,\"\"\n", "\""}};
    static struct table table;
    size_t wanted = some_size(trial, TILE_BYTES - LONGEST_CELL, TILE_BYTES - LONGEST_CELL);
    table.size = table.count = table.rows = 0;
    for (bool is_last = false; !is_last;) {
        uint64_t number = trial->is_usual ? any_bits() & low_bits(bits) : any_heap(bits);
        const char *const *format = around[any_below(4) ? 0 : any_below(formats)];
        table.size +=
            (size_t)sprintf(table.text + table.size, "%s%" PRIu64 "%s", format[0], number, format[1]);
        is_last = table.size >= wanted;
        bool ends_row = is_last || any_below(8) == 0;
        table.text[table.size++] = (char)(ends_row ? row_end : separator);
        table.numbers[table.count++] = number;
        table.cell_starts[table.count] = (uint32_t)table.size;
        if (ends_row) table.row_starts[++table.rows] = (uint32_t)table.count;
    }
    return &table;
}

void check_parse(struct trial *trial) {
    unsigned width = some_width(trial, 4);
    char separator = " ,\t"[some_choice(trial, 0, 0, 2)];
    const struct table *table = some_table(trial,
                                           width == 1   ? 6
                                           : width == 2 ? 13
                                           : width == 4 ? 29
                                                        : 64,
                                           separator, '\n', 1);
    uint8_t *text = GUARDED(trial, uint8_t, table->size + (size_t)2 * TILE_MARGIN) + TILE_MARGIN;
    memcpy(text, table->text, table->size);
    text[-1] = '\n';
    struct parsed parsed, fresh = {.separator = (uint8_t)separator, .width = width};
    fresh.numbers = GUARDED(trial, uint8_t, (size_t)TILE_NUMBERS * width);
    fresh.row_starts = GUARDED(trial, uint32_t, TILE_NUMBERS + 1);
    fresh.row_starts[0] = 0;
    enum parse_result result;
    CALL(trial, table->size, parsed = fresh, result = trial->kernel->parse(text, table->size, &parsed));
    EXPECT(trial, result, PARSE_DONE);
    EXPECT(trial, parsed.count, table->count);
    EXPECT(trial, parsed.lines, table->rows);
    EXPECT(trial, parsed.rows, table->rows);
    for (size_t at = 0; at < table->count; at++)
        EXPECT(trial, load_number(parsed.numbers, width, at), table->numbers[at]);
    for (size_t row = 0; row <= table->rows; row++)
        EXPECT(trial, parsed.row_starts[row], table->row_starts[row]);
}

void check_split_cells(struct trial *trial) {
    const struct table *table = some_table(trial, 13, ',', '\n', 5);
    uint8_t *text = memcpy(GUARDED(trial, uint8_t, table->size + CELL_MARGIN), table->text, table->size);
    struct cell_index index = {.cell_starts = GUARDED(trial, uint32_t, table->size + CELL_MARGIN)};
    index.record_starts = GUARDED(trial, uint32_t, table->size + CELL_MARGIN);
    CALL(trial, table->size, trial->kernel->split_cells((struct view){text, table->size}, ',', &index));
    if ((trial->was_declined = same_text(trial->kernel->name, "scalar"))) return;
    EXPECT(trial, index.is_irregular, false);
    EXPECT(trial, index.records, table->rows);
    for (size_t at = 0; at <= table->count; at++)
        EXPECT(trial, index.cell_starts[at], table->cell_starts[at]);
    for (size_t row = 0; row <= table->rows; row++)
        EXPECT(trial, index.record_starts[row], table->row_starts[row]);
}

void check_isolate_numbers(struct trial *trial) {
    const struct table *table = some_table(trial, 13, ',', ROW_END, 4);
    size_t padded = round_up(table->size, 64), rows;
    char *text = memset(GUARDED(trial, char, padded + CELL_MARGIN), ' ', padded + CELL_MARGIN);
    struct isolated isolated = {.row_ends = GUARDED(trial, uint32_t, table->size + CELL_MARGIN)};
    /* The text is changed in place, so the time includes a copy. */
    CALL(trial, table->size,
         rows = trial->kernel->isolate_numbers(memcpy(text, table->text, table->size), table->size,
                                               (struct number_style){.separator = ','}, &isolated));
    if ((trial->was_declined = same_text(trial->kernel->name, "scalar"))) return;
    EXPECT(trial, rows, table->rows);
    for (size_t row = 0; row < rows; row++) EXPECT(trial, isolated.row_ends[row], table->row_starts[row + 1]);
    text[padded] = '\0';
    for (size_t at = 0; at < table->count; at++) EXPECT(trial, strtoull(text, &text, 10), table->numbers[at]);
    EXPECT(trial, text[strspn(text, " ")], '\0');
}

/* The largest number picks a speller's path, so each round reaches a power of ten, or stays just below one.
 */
static uint64_t some_largest(const struct trial *trial, uint64_t usual, unsigned most_digits) {
    uint64_t unit = 1;
    for (size_t digits = any_below(most_digits); digits > 0; digits--) unit *= 10;
    const uint64_t choices[] = {unit,      unit - 1, unit, unit - 1, UINT32_MAX, UINT32_MAX + UINT64_C(1),
                                UINT64_MAX};
    return trial->is_usual ? usual : choices[any_below(COUNT_OF(choices))];
}

/* Some numbers end in a run of zeros or of nines. */
static uint64_t any_up_to(uint64_t largest) {
    uint64_t number = any_heap(bit_length(largest)), unit = any_below(2) ? 1000 : 10000000;
    return smaller(any_below(3) ? number : number / unit * unit - any_below(2), largest);
}

void check_spell(struct trial *trial) {
    static char expected[MOST_SPELLED * DECIMAL_ROOM];
    unsigned width = trial->width = trial->is_usual || any_below(2) ? 4 : 8;
    size_t count = some_size(trial, MOST_SPELLED, MOST_SPELLED), padded = round_up(count, SPELLED_STEP),
           size = 0;
    uint64_t largest =
        smaller(some_largest(trial, 999999999, width == 4 ? 10 : 20), low_bits((size_t)8 * width));
    uint8_t *numbers = GUARDED(trial, uint8_t, padded * width), *followers = GUARDED(trial, uint8_t, padded);
    for (size_t at = 0; at < count; at++) {
        uint64_t number = any_up_to(largest);
        store_number(numbers, width, at, number);
        followers[at] = (uint8_t)(1 + any_below(255));
        size += (size_t)sprintf(expected + size, "%" PRIu64 "%c", number, followers[at]);
    }
    uint8_t *text = GUARDED(trial, uint8_t, padded * DECIMAL_ROOM + JOIN_SPILL), *end;
    CALL(trial, count * width,
         end = trial->kernel->spell((struct span){numbers, count, width}, followers, text));
    EXPECT(trial, end - text, size);
    EXPECT(trial, memcmp(text, expected, size), 0);
}

void check_spell_words(struct trial *trial) {
    /* The first rounds have every number of four digits, which the divisions of all longer ones rest on. */
    bool is_counting = !trial->is_usual && trial->round * WORD_ROWS < 10000;
    uint64_t largest = is_counting ? 9999 : some_largest(trial, 9999, 20), numbers[WORD_ROWS];
    for (size_t row = 0; row < WORD_ROWS; row++)
        numbers[row] = is_counting ? (trial->round * WORD_ROWS + row) % 10000 : any_up_to(largest);
    struct word_column *columns = GUARDED(trial, struct word_column, words_for(largest));
    trial->width = 8;
    CALL(trial, sizeof numbers, trial->kernel->spell_words(numbers, WORD_ROWS, largest, ',', columns));
    for (size_t row = 0; row < WORD_ROWS; row++) {
        char expected[32] = {0};
        snprintf(expected, sizeof expected, "%*" PRIu64 ",", 8 * (int)smaller(words_for(largest), 3) - 1,
                 numbers[row]);
        for (size_t at = 0; expected[at] == ' '; at++) expected[at] = '\0';
        for (size_t word = 0; word < words_for(largest); word++)
            EXPECT(trial, columns[word].words[row], load_number(expected, 8, word));
    }
}

void check_join_words(struct trial *trial) {
    struct word_layout layout = {.width = some_choice(trial, 3, 1, any_below(2) ? 4 : MOST_ROW_WORDS)};
    size_t count = some_size(trial, WORD_ROWS, WORD_ROWS), padded = round_up(count, WORD_STEP);
    struct word_column *columns = GUARDED(trial, struct word_column, layout.width);
    uint8_t *kinds = GUARDED(trial, uint8_t, padded);
    for (size_t row = 0; row < padded; row++) {
        kinds[row] &= 1;
        for (size_t column = 0; column < layout.width; column++)
            columns[column].words[row] =
                (columns[column].words[row] | UINT64_MAX / 255 << row % 8) & ~low_bits(8 * any_below(9));
    }
    for (size_t word = 0; word < 2 * layout.width; word++)
        layout.columns[word % 2][word / 2] = &columns[any_below(layout.width)];
    enum { LONGEST_PIECE = 70 };
    const uint8_t *source = GUARDED(trial, uint8_t, LONGEST_PIECE + COPY_SPILL);
    struct view pieces[2][WORD_ROWS];
    size_t pieces_at = some_choice(trial, layout.width, 0, 2 * layout.width);
    layout.has_pieces = pieces_at < layout.width;
    for (size_t index = 0; layout.has_pieces && index < 2 * count; index++) {
        size_t size = any_below(LONGEST_PIECE);
        pieces[index % 2][index / 2] = (struct view){source + LONGEST_PIECE - size, size};
        layout.pieces[index % 2][pieces_at] = pieces[index % 2];
    }
    uint8_t *text =
                GUARDED(trial, uint8_t,
                        padded * layout.width * 8 + layout.has_pieces * count * LONGEST_PIECE + JOIN_SPILL),
            *end;
    CALL(trial, count * layout.width * 8, end = trial->kernel->join_words(&layout, kinds, count, text));
    for (size_t row = 0; row < count; row++)
        for (size_t at = 0; at < 8 * layout.width; at++) {
            for (size_t done = 0; at == 8 * pieces_at && done < pieces[kinds[row]][row].size; done++)
                EXPECT(trial, *text++, pieces[kinds[row]][row].bytes[done]);
            uint8_t byte = (uint8_t)(layout.columns[kinds[row]][at / 8]->words[row] >> at % 8 * 8);
            if (byte) EXPECT(trial, *text++, byte);
        }
    EXPECT(trial, end - text, 0);
}
