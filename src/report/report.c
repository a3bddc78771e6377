
#include "base/quantity.h"
#include "report/row.h"

const char *report_style_name(size_t index) {
    static const char *const names[] = {"text", "csv", "tsv", "jsonl", "npy"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

bool report_style_named(const char *name, enum report_style *style) {
    for (*style = STYLE_TEXT; report_style_name(*style); ++*style)
        if (same_text(name, report_style_name(*style))) return true;
    return false;
}

static bool parse_columns(struct report *report, struct error *error) {
    enum report_style style = report->options.style;
    const char *list = report->options.columns ? report->options.columns
                       : style == STYLE_NPY    ? "win"
                                               : "verdict";
    size_t count = 0, size;
    for (const char *item; (item = next_item(&list, &size)); count++) {
        enum field field = field_named(item, size);
        if (field == FIELD_NONE)
            return fail(
                error, ERROR_USAGE,
                "--print: there is no field '%s'; there are verdict, win, sum, count, index, heaps, heap, "
                "take, before, after and next",
                excerpt_of(item, size).text);
        if (count == MOST_COLUMNS)
            return fail(error, ERROR_USAGE, "--print takes at most %d fields", MOST_COLUMNS);
        if (style != STYLE_TEXT && is_among(field, report->fields))
            return fail(error, ERROR_USAGE, "--print names %s twice, and a table's columns must differ",
                        field_name(field));
        if (style == STYLE_NPY && is_among(field, LIST_FIELDS | 1 << FIELD_VERDICT))
            return fail(error, ERROR_USAGE, "npy holds only numbers, so it cannot hold %s; use csv or jsonl",
                        field_name(field));
        report->columns[count] = field;
        report->fields |= 1U << field;
    }
    report->columns[count] = FIELD_NONE;
    return true;
}

/* Writes the output for one verdict if it is short and the same for every position. Else returns 0. */
static size_t fixed_output(const struct script *script, bool is_win, uint8_t output[VERDICT_RUN_BYTES]) {
    if (script->fields & ~(1U << FIELD_WIN)) return 0;
    size_t size = 0;
    for (size_t index = 0; index < ITEM_COUNT(struct step, script->steps); index++) {
        const struct step *step = ITEMS(const struct step, script->steps) + index;
        if (size + step->text_size + 1 > VERDICT_RUN_BYTES) return 0;
        memcpy(output + size, script->text.bytes + step->text_start, step->text_size);
        size += step->text_size;
        if (step->field == FIELD_WIN) output[size++] = '0' + is_win;
    }
    return size;
}

static void tabulate_runs(struct report *report) {
    uint8_t outputs[2][VERDICT_RUN_BYTES];
    size_t sizes[] = {fixed_output(&report->scripts[0], false, outputs[0]),
                      fixed_output(&report->scripts[1], true, outputs[1])};
    if (!sizes[0] || !sizes[1]) return;
    for (report->run_length = 8; report->run_length * larger(sizes[0], sizes[1]) > VERDICT_RUN_BYTES;)
        report->run_length /= 2;
    for (unsigned wins = 0; wins < 1U << report->run_length; wins++)
        for (unsigned place = 0; place < report->run_length; place++) {
            memcpy(report->runs[wins] + report->run_sizes[wins], outputs[wins >> place & 1],
                   sizes[wins >> place & 1]);
            report->run_sizes[wins] += (uint8_t)sizes[wins >> place & 1];
        }
}

bool report_open(struct report *report, const struct report_options *options, struct move_finder finder,
                 struct error *error) {
    *report = (struct report){.options = *options, .finder = finder};
    if (!parse_columns(report, error)) return false;
    if (options->style == STYLE_NPY) return true;
    const char *templates[] = {options->lose ? options->lose : "No", options->win ? options->win : "Yes"};
    for (size_t is_win = 0; is_win < 2; is_win++) {
        if (!script_compile(&report->scripts[is_win], options->style, report->columns, templates[is_win],
                            error))
            return false;
        report->fields |= report->scripts[is_win].fields;
    }
    tabulate_runs(report);
    return true;
}

void report_close(struct report *report) {
    script_free(&report->scripts[0]);
    script_free(&report->scripts[1]);
}

static char separator_of(enum report_style style) {
    return style == STYLE_CSV ? ',' : '\t';
}

bool report_opening(const struct report *report, const struct totals *totals, struct buffer *buffer,
                    struct error *error) {
    enum report_style style = report->options.style;
    if (style == STYLE_NPY) return write_npy_opening(report, totals->rows, buffer, error);
    if ((style != STYLE_CSV && style != STYLE_TSV) || report->options.omits_header) return true;
    for (const enum field *column = report->columns; *column != FIELD_NONE; column++)
        if (!buffer_print(buffer, error, "%s%c", field_name(*column),
                          column[1] == FIELD_NONE ? '\n' : separator_of(style)))
            return false;
    return true;
}

/* Eight verdicts become one byte, and each run of them one copy, with no branch that depends on them. */
SPECIALISED uint8_t *write_runs(const struct report *report, const uint8_t *wins, size_t count,
                                unsigned run_length, uint8_t *text) {
    for (size_t done = 0; done < count; done += 8) {
        uint64_t bits = load_number(wins + done, 8, 0) * UINT64_C(0x0102040810204080) >> 56;
        for (unsigned place = 0; place < 8; place += run_length) {
            size_t run = bits >> place & low_bits(run_length);
            memcpy(text, report->runs[run], VERDICT_RUN_BYTES);
            text += report->run_sizes[run];
        }
    }
    return text;
}

bool report_write(const struct report *report, const struct results *results, struct sink *sink,
                  struct totals *totals, struct error *error) {
    if (report->options.style == STYLE_NPY) return write_npy_rows(report, results, sink, totals, error);
    if (!report->run_length) return write_text_rows(report, results, sink, error);

    size_t count = results->batch->count, whole = count / 8 * 8;
    uint8_t *text = sink_reserve(sink, (count / report->run_length + 8) * VERDICT_RUN_BYTES, error);
    if (!text) return false;
    const uint8_t *wins = results->outcomes->wins;
    FOR_WIDTH(report->run_length, text = write_runs(report, wins, whole, WIDTH, text));

    /* The last few are filled up with losses, which are then taken back. */
    uint8_t rest[8] = {0};
    memcpy(rest, wins + whole, count - whole);
    size_t loss_size = report->run_sizes[0] / report->run_length;
    sink_commit(sink,
                write_runs(report, rest, 8, report->run_length, text) - (whole + 8 - count) * loss_size);
    return true;
}

bool report_summary(const struct report_options *options, const struct totals *totals, struct buffer *buffer,
                    struct error *error) {
    static const char *const names[] = {"positions", "heaps", "wins", "losses"};
    uint64_t numbers[] = {totals->positions, totals->heaps, totals->wins, totals->positions - totals->wins};
    bool is_table = options->style == STYLE_CSV || options->style == STYLE_TSV, is_written = true;
    for (size_t index = 0; is_table && !options->omits_header && index < COUNT_OF(names); index++)
        is_written =
            is_written && buffer_print(buffer, error, "%s%c", names[index],
                                       index + 1 < COUNT_OF(names) ? separator_of(options->style) : '\n');
    for (size_t index = 0; is_written && index < COUNT_OF(names); index++) {
        bool is_last = index + 1 == COUNT_OF(names);
        if (is_table)
            is_written = buffer_print(buffer, error, "%" PRIu64 "%c", numbers[index],
                                      is_last ? '\n' : separator_of(options->style));
        else if (options->style == STYLE_JSONL)
            is_written = buffer_print(buffer, error, "%c\"%s\":%" PRIu64 "%s", index ? ',' : '{',
                                      names[index], numbers[index], is_last ? "}\n" : "");
        else
            is_written = buffer_print(buffer, error, "%s %" PRIu64 "\n", names[index], numbers[index]);
    }
    return is_written;
}
