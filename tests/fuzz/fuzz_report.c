/* The parsers of games and of templates. Two bytes of options, then a game, or --print, --win and --lose a
 * line. */
#include "api/options.h"
#include "compare.h"

static const char positions[] =
    "2 1 1 2 3 5 2 0 7 2 9 4 2 20 33 2 6 10 2 0 0 2 71 72 2 255 1 2 2 2 2 300 599 "
    "3 1 1 1 0 5 1 2 3 4 5 2 1000000007 3 2 18446744073709551615 1";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    enum { LONGEST = 400 };
    char text[LONGEST + 1] = {0}, *rest = text;
    if (size < 2 || size - 2 > LONGEST) return 0;
    memcpy(text, bytes + 2, size - 2);
    enum field fields[MOST_COLUMNS + 1] = {FIELD_WIN, FIELD_COUNT, FIELD_HEAP, FIELD_AFTER, FIELD_NONE};
    struct fuzz_case fuzz = {.variety = bytes[0],
                             .game = text,
                             .report = {.fields = fields, .integer = integer_type_at(bytes[1] / 32)},
                             .read.format = format_named("judge-eof"),
                             .input = {(const uint8_t *)positions, sizeof positions - 1}};
    if (same_text(TARGET, "template")) {
        fuzz.game = bytes[1] & 1 ? "misere" : "nim";
        fuzz.report.has_all_moves = bytes[1] & 2;
        const struct format *formats[] = {&text_format, &csv_format, &tsv_format, &jsonl_format, &npy_format};
        fuzz.report.format = formats[bytes[1] / 4 % COUNT_OF(formats)];
        char *names = strsep(&rest, "\n");
        struct texts given[OPTION_END] = {[OPTION_PRINT] = {&names, 1}};
        struct options options;
        if (!parse_options(&options, given, EVAL, &(struct error){0})) return 0;
        memcpy(fields, options.print, sizeof fields);
        fuzz.report.win = strsep(&rest, "\n");
        fuzz.report.lose = rest;
    }
    compare_runs(&fuzz);
    return 0;
}
