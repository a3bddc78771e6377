/* The three formats of judge text, and their writer. */
#include "format/judge/case_layout.h"
#include "format/writer.h"

/* The blank after a line's last number becomes its line break. */
static bool end_lines(struct sink *sink, unsigned count, bool *has_blank, struct error *error) {
    for (; count > 0; count--, *has_blank = false) {
        sink->buffer.size -= *has_blank;
        if (!sink_write(sink, "\n", 1, error)) return false;
    }
    return true;
}

static bool write_described(const struct position_writer *writer, struct span numbers, struct sink *sink,
                            struct error *error) {
    struct case_walk walk = {.layout = writer->cases};
    bool has_blank = false;
    for (walk_begin_case(&walk); !walk_is_over(&walk);) {
        struct span own = span_slice(numbers, walk.numbers, walk.wanted);
        if (!end_lines(sink, breaks_before(walk_word(&walk), !has_blank), &has_blank, error) ||
            !write_numbers(writer->kernel, own, ' ', sink, error) || !walk_take(&walk, own, error) ||
            !walk_on(&walk, error))
            return false;
        has_blank |= own.length > 0;
    }
    return true;
}

static bool write_cases(const struct position_writer *writer, const struct part *part, struct sink *sink,
                        struct error *error) {
    uint8_t after_length = writer->is_one_line ? ' ' : '\n';
    if (!writer->cases)
        return write_lines(writer->kernel, part, (struct line_style){' ', writer->width ? 0 : after_length},
                           sink, error);
    for (size_t index = 0; index < part->batch.count; index++)
        if (!write_described(writer, batch_position(&part->batch, index), sink, error)) return false;
    return true;
}

static bool open_cases(const struct position_writer *writer, const struct totals *totals,
                       struct buffer *buffer, struct error *error) {
    return writer->format->ending != ENDS_BY_COUNT ||
           buffer_print(buffer, error, "%" PRIu64 "\n", totals->positions);
}

static bool close_cases(const struct position_writer *writer, const struct totals *totals,
                        struct buffer *buffer, struct error *error) {
    (void)totals;
    if (writer->format->ending != ENDS_WITH_ZERO) return true;
    for (unsigned left = writer->cases ? writer->cases->opening_breaks : 0; left > 0; left--)
        if (!buffer_append(buffer, "\n", 1, error)) return false;
    for (uint64_t left = writer->cases ? writer->cases->closing_zeros : larger(writer->width, 1); left > 0;
         left--)
        if (!buffer_append(buffer, left > 1 ? "0 " : "0\n", 2, error)) return false;
    return true;
}

static const struct position_writer_type case_writer = {open_cases, close_cases, .write = write_cases};

#define JUDGE_TEXT .reader = &usual_case_reader, .positions = &case_writer, .uses_width = true

const struct format judge_format = {"judge", JUDGE_TEXT, .opening_kind = OPENS_WITH_COUNT,
                                    .ending = ENDS_BY_COUNT};
const struct format judge_eof_format = {"judge-eof", JUDGE_TEXT, .ending = ENDS_WITH_INPUT};
const struct format judge_zero_format = {"judge-0", JUDGE_TEXT, .ending = ENDS_WITH_ZERO};
