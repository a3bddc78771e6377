/* The readers. Two bytes of options, then the file. */
#include "compare.h"
#include "format/judge/case_layout.h"

static struct read_options choose_description(uint8_t bits) {
    static const char *const texts[] = {"n m / heaps*n", "heap m", "k / set*k / n / heaps*n", "heaps*3"};
    static const struct format *const framings[] = {&judge_format, &judge_eof_format, &judge_zero_format};
    static struct case_layout layout;
    if (!layout_parse(&layout, texts[bits % 4], NULL, &(struct error){0})) abort();
    return (struct read_options){framings[bits / 4 % 3], .cases = &layout};
}

static struct read_options choose_options(uint8_t bits) {
    if (same_text(TARGET, "cases")) return choose_description(bits);
    static const char *const layouts[] = {NULL, "judge", "judge-eof", "judge-0"};
    static const char *const columns[] = {NULL, NULL, NULL, "all", "2", "2..3", "3,1", "a,b"};
    if (same_text(TARGET, "rows"))
        return (struct read_options){format_named("rows"), .columns = columns[bits % 8],
                                     .header = (enum header_choice)(bits / 8 % 4)};
    const char *name = same_text(TARGET, "judge") ? layouts[bits % 4] : TARGET;
    return (struct read_options){.format = name ? format_named(name) : NULL, .width = bits / 4 % 4};
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size >= 2)
        compare_runs(&(struct fuzz_case){.variety = bytes[0],
                                         .game = "nim",
                                         .report.fields = bytes[1] & 0x80   ? FIELDS(FIELD_SUM)
                                                          : bytes[1] & 0x40 ? FIELDS(FIELD_WIN)
                                                                            : FIELDS(FIELD_SUM, FIELD_HEAPS),
                                         .read = choose_options(bytes[1]),
                                         .input = {bytes + 2, size - 2}});
    return 0;
}
