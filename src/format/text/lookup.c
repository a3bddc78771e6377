/* Rows that have few forms, copied from a table. */
#include "format/text/printer.h"

enum {
    BYTE_VALUES = 256, /* of a row's last number */
    FEW_VALUES = 17,   /* of a number before that: enough for the heap of a move in a short position */
    MOST_KEYS = 2 * FEW_VALUES * BYTE_VALUES, /* which keeps the table in the second-level cache */
    SHORT_ROW = 8,
    LONG_ROW = 16,  /* bytes of an entry that is one row */
    RUN_BYTES = 32, /* of an entry that is a run of rows */
    LONGEST_RUN = 8,
    GROUP = 4, /* rows that are copied together */
};

/* Returns how many keys there are. */
static uint64_t choose_key(const struct printer *printer, struct row_lookup *lookup) {
    unsigned fields = printer->fields, numbers = fields & ~(unsigned)(FLAG_FIELDS | WORD_FIELDS);
    if ((printer->shows_verdict || fields & MOVE_FIELDS) && !is_among(FIELD_HEAP, fields))
        fields |= 1U << FIELD_VERDICT;
    uint64_t keys = 1;
    for (enum field field = FIELD_NONE; field-- > 0;) {
        if (!is_among(field, fields)) continue;
        unsigned values = !is_among(field, numbers) ? 2 : numbers >> field > 1 ? FEW_VALUES : BYTE_VALUES;
        while (is_among(field, WORD_FIELDS) && field_rows[field].words[values]) values++;
        lookup->digits[lookup->digit_count++] = (struct key_digit){field, values};
        keys *= values;
    }
    return keys;
}

/* Has the script write the rows that each entry stands for, and drops the table if an entry is too small for
 * them. A run's first row has the lowest digit. */
static bool fill_table(const struct result_writer *writer, struct row_lookup *lookup, size_t count,
                       struct sink *sink, struct error *error) {
    uint8_t values[FIELD_NONE] = {0}, is_win;
    struct results one = {.count = 1, .wins = &is_win, .has_move = &is_win};
    for (enum field field = 0; field < FIELD_NONE; field++)
        one.numbers[field] = (struct span){&values[field], 1, 1};
    if (!(lookup->entries = calloc(count, lookup->entry_size + 1))) return fail_memory(error);
    lookup->sizes = lookup->entries + count * lookup->entry_size;
    for (unsigned entry = 0; entry < count; entry++) {
        sink->buffer.size = 0;
        for (unsigned row = 0, key = entry; row < larger(lookup->run_rows, 1); row++) {
            for (size_t index = 0; index < lookup->digit_count; key /= lookup->digits[index++].values)
                values[lookup->digits[index].field] = (uint8_t)(key % lookup->digits[index].values);
            is_win = values[FIELD_VERDICT] || values[FIELD_HEAP];
            if (!script_write_row(writer, &one, 0, sink, error)) return false;
        }
        if (sink->buffer.size > lookup->entry_size) {
            free(lookup->entries);
            lookup->entries = NULL;
            break;
        }
        memcpy(lookup->entries + entry * lookup->entry_size, sink->buffer.bytes, sink->buffer.size);
        lookup->sizes[entry] = (uint8_t)sink->buffer.size;
    }
    return true;
}

bool lookup_open(const struct result_writer *writer, struct error *error) {
    struct printer *printer = writer->own;
    struct row_lookup *lookup = &printer->lookup;
    uint64_t keys = choose_key(printer, lookup);
    if (printer->fields & (LIST_FIELDS | SIGNED_FIELDS) || keys > MOST_KEYS) return true;
    /* A run's key must fit a byte. */
    if (lookup->digit_count == 1 && keys <= 4) lookup->run_rows = keys == 2 ? LONGEST_RUN : 4;
    lookup->entry_size = lookup->run_rows ? RUN_BYTES : SHORT_ROW;
    struct sink sink = {0};
    bool is_good;
    /* Shorter runs are tried next, or larger entries. */
    while ((is_good = fill_table(writer, lookup, lookup->run_rows ? BYTE_VALUES : keys, &sink, error)) &&
           !lookup->entries && (lookup->run_rows > 1 || lookup->entry_size == SHORT_ROW)) {
        lookup->run_rows /= 2;
        lookup->entry_size = larger(lookup->entry_size, LONG_ROW);
    }
    buffer_free(&sink.buffer);
    return is_good;
}

static struct span digit_column(const struct printer *printer, size_t index, const struct results *results) {
    enum field field = printer->lookup.digits[index].field;
    if (field != FIELD_VERDICT) return span_slice(results->numbers[field], 0, results->count);
    return (struct span){printer->fields & MOVE_FIELDS ? results->has_move : results->wins, results->count,
                         1};
}

/* Returns false if a number is past the table. The lowest digit has a value for any byte. */
static bool find_keys(const struct result_writer *writer, const struct results *results,
                      uint16_t *restrict keys) {
    enum { SAMPLE = 16 }; /* rows that are tried first, so that large numbers cost little */
    const struct printer *printer = writer->own;
    uint16_t unit = 1;
    for (size_t index = 0; index < printer->lookup.digit_count; index++) {
        struct span numbers = digit_column(printer, index, results);
        uint8_t copy[MOST_OUTCOMES], highest = 0;
        if (numbers.width > 1 &&
            (writer->kernel->or_span(span_slice(numbers, 0, smaller(SAMPLE, numbers.length))) > UINT8_MAX ||
             writer->kernel->narrow(numbers, 1, copy) > UINT8_MAX))
            return false;
        const uint8_t *digits = numbers.width > 1 ? copy : numbers.heaps;
        for (size_t row = 0; index == 0 && row < numbers.length; row++) keys[row] = digits[row];
        for (size_t row = 0; index > 0 && row < numbers.length; row++) {
            keys[row] += (uint16_t)(digits[row] * unit);
            highest = digits[row] > highest ? digits[row] : highest;
        }
        if (highest >= printer->lookup.digits[index].values) return false;
        unit *= (uint16_t)printer->lookup.digits[index].values;
    }
    return true;
}

/* One multiplication gathers the keys of a run into the top byte, so no branch depends on the rows. */
SPECIALISED uint8_t *copy_runs(const struct row_lookup *lookup, unsigned run_rows, const uint8_t *keys,
                               size_t count, uint8_t *restrict text) {
    const uint8_t *entries = lookup->entries, *sizes = lookup->sizes;
    uint64_t factor = 0;
    for (uint64_t place = 0, unit = 1; place < run_rows; place++, unit *= lookup->digits->values)
        factor |= unit << (56 - 8 * place);
#pragma GCC unroll 4
    for (size_t index = 0; index < count / run_rows; index++) {
        size_t run = load_number(keys, run_rows, index) * factor >> 56, size = sizes[run];
        memcpy(text, entries + run * RUN_BYTES, RUN_BYTES);
        text += size;
    }
    return text;
}

/* A load may have to wait for the place of every store before it, so a group's loads all come first. */
SPECIALISED uint8_t *copy_rows(const struct row_lookup *lookup, size_t entry_size, const uint16_t *keys,
                               size_t count, uint8_t *text) {
    const uint8_t *entries = lookup->entries, *sizes = lookup->sizes;
    for (const uint16_t *end = keys + count; keys < end; keys += GROUP) {
        uint8_t texts[GROUP][LONG_ROW];
        size_t text_sizes[GROUP];
#pragma GCC unroll 4
        for (size_t index = 0; index < GROUP; index++) {
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): every row has a key.
            text_sizes[index] = sizes[keys[index]];
            memcpy(texts[index], entries + keys[index] * entry_size, entry_size);
        }
#pragma GCC unroll 4
        for (size_t index = 0; index < GROUP; text += text_sizes[index++])
            memcpy(text, texts[index], entry_size);
    }
    return text;
}

bool lookup_write(const struct result_writer *writer, const struct results *results, size_t *written,
                  struct sink *sink, struct error *error) {
    const struct printer *printer = writer->own;
    const struct row_lookup *lookup = &printer->lookup;
    uint16_t keys[MOST_OUTCOMES];
    size_t count = results->count / LONGEST_RUN * LONGEST_RUN;
    *written = 0;
    /* The table has a move in every win, and in no loss. */
    if (!lookup->entries || results->neighbours || count == 0 ||
        (printer->fields & MOVE_FIELDS && printer->shows_verdict &&
         memcmp(results->wins, results->has_move, count) != 0) ||
        (!lookup->run_rows && !find_keys(writer, results, keys)))
        return true;
    uint8_t *text = sink_reserve(sink, count * lookup->entry_size / larger(lookup->run_rows, 1), error);
    if (!text) return false;
    if (lookup->run_rows)
        FOR_WIDTH(lookup->run_rows,
                  text = copy_runs(lookup, WIDTH, digit_column(printer, 0, results).heaps, count, text));
    else
        text = lookup->entry_size == SHORT_ROW ? copy_rows(lookup, SHORT_ROW, keys, count, text)
                                               : copy_rows(lookup, LONG_ROW, keys, count, text);
    sink_commit(sink, text);
    *written = count;
    return true;
}
