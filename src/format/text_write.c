/* Writing judge text, rows, CSV and TSV. */

#include "base/decimal.h"
#include "base/limits.h"
#include "format/writer.h"

struct line_style {
    uint8_t separator;
    uint8_t after_length; /* 0 if n is not written */
};

/* Positions of up to this many heaps are copied whole, whatever their length, with no branch to mispredict.
 */
enum { SHORT_LENGTH = 16 };

/* Numbers in the order of the text, each with the byte that follows it. */
struct queue {
    uint32_t numbers[MOST_SPELLED + SHORT_LENGTH];
    uint8_t followers[MOST_SPELLED];
    size_t count;
};

static bool write_queue(const struct kernel *kernel, const struct queue *queue, struct sink *sink,
                        struct error *error) {
    uint8_t *text = sink_reserve(sink, (queue->count + 1) * SPELLED_BYTES, error);
    if (!text) return false;
    struct spellings spellings;
    size_t count = queue->count;
    kernel->spell(queue->numbers, count, &spellings);
#pragma GCC unroll 4
    for (size_t index = 0; index < count; index++) {
        text = copy_spelling(text, &spellings, index);
        *text++ = queue->followers[index];
    }
    sink_commit(sink, text);
    return true;
}

/* Through an array of its own, which tells the compiler that it may use vectors. */
SPECIALISED void copy_short(uint32_t *numbers, const uint8_t *heaps, unsigned width) {
    uint32_t widened[SHORT_LENGTH];
    for (size_t index = 0; index < SHORT_LENGTH; index++)
        widened[index] = (uint32_t)load_number(heaps, width, index);
    memcpy(numbers, widened, sizeof widened);
}

/* Takes positions from `first` on, while they fit and have heaps. Returns the first that it leaves. */
SPECIALISED size_t queue_positions(struct batch batch, unsigned width, size_t first, struct line_style style,
                                   struct queue *restrict queue) {
    size_t count = 0, readable = batch_start(&batch, batch.count) - batch.gap,
           has_length = style.after_length != 0;
    memset(queue->followers, style.separator, sizeof queue->followers);
    for (; first < batch.count; first++) {
        size_t start = batch_start(&batch, first), length = batch_position(&batch, first).length;
        if (length == 0 || count + has_length + length > MOST_SPELLED) break;
        if (has_length) {
            queue->numbers[count] = (uint32_t)length;
            queue->followers[count++] = style.after_length;
        }
        const uint8_t *heaps = batch.heaps + start * width;
        if (length <= SHORT_LENGTH && start + SHORT_LENGTH <= readable)
            copy_short(queue->numbers + count, heaps, width);
        else
            copy_heaps(queue->numbers + count, sizeof(uint32_t), (struct span){heaps, length, width});
        count += length;
        queue->followers[count - 1] = '\n';
    }
    queue->count = count;
    return first;
}

static bool write_heaps(const struct kernel *kernel, struct span heaps, uint8_t separator, struct sink *sink,
                        struct error *error) {
    if (heaps.width > sizeof(uint32_t)) return sink_decimals(sink, heaps, separator, error);
    struct queue queue;
    memset(queue.followers, separator, sizeof queue.followers);
    for (size_t done = 0; done < heaps.length; done += queue.count) {
        queue.count = smaller(MOST_SPELLED, heaps.length - done);
        copy_heaps(queue.numbers, sizeof(uint32_t), span_slice(heaps, done, queue.count));
        if (!write_queue(kernel, &queue, sink, error)) return false;
    }
    return true;
}

static bool write_fragment(const struct kernel *kernel, const struct part *part, struct line_style style,
                           struct sink *sink, struct error *error) {
    if (part->heaps_before == 0 && style.after_length &&
        !sink_decimals(sink, span_of(&part->whole_length, 1), style.after_length, error))
        return false;
    if (part->whole_length == 0 && style.after_length == '\n') return sink_write(sink, "\n", 1, error);
    if (!write_heaps(kernel, fragment_heaps(part), style.separator, sink, error)) return false;
    if (part->closes) buffer_end(&sink->buffer)[-1] = '\n';
    return true;
}

/* Writes the first `count` positions; a fault that the caller found at the next one stands. */
static bool write_lines(const struct kernel *kernel, const struct part *part, size_t count,
                        struct line_style style, struct sink *sink, struct error *error) {
    if (part->is_fragment) return count && write_fragment(kernel, part, style, sink, error);
    struct batch batch = batch_slice(&part->batch, 0, count);
    struct queue queue;
    for (size_t done = 0, end = 0; done < count; done = end) {
        if (batch.width <= sizeof(uint32_t))
            FOR_WIDTH(batch.width, end = queue_positions(batch, WIDTH, done, style, &queue));
        if (end > done) {
            if (!write_queue(kernel, &queue, sink, error)) return false;
            continue;
        }
        struct span heaps = batch_position(&batch, end++);
        struct part whole = fragment_part(heaps, 0, heaps.length, 0);
        if (!write_fragment(kernel, &whole, style, sink, error)) return false;
    }
    return count == part->batch.count;
}

/* How many of the first `count` positions come before an empty one, at which it fails. */
static size_t count_until_empty(const struct writer *writer, const struct part *part, size_t count,
                                struct error *error) {
    for (size_t index = 0; index < count && !part->is_fragment; index++) {
        if (batch_position(&part->batch, index).length) continue;
        fail_at(error, index, "is empty, which %s cannot hold; --pad 1 gives it one heap of 0",
                writer->format->name);
        return index;
    }
    return count;
}

static size_t count_until_zeros(const struct writer *writer, const struct part *part, struct error *error) {
    for (size_t index = 0; index < part->batch.count; index++) {
        if (writer->kernel->or_span(batch_position(&part->batch, index))) continue;
        fail_at(error, index, "is all zeros, which would end judge-0 with a --width; keep the sizes above 0");
        return index;
    }
    return part->batch.count;
}

static bool write_cases(const struct writer *writer, const struct part *part, struct sink *sink,
                        struct error *error) {
    size_t count = part->batch.count;
    if (writer->format->ending == ENDS_WITH_ZERO)
        count = writer->width ? count_until_zeros(writer, part, error)
                              : count_until_empty(writer, part, count, error);
    uint8_t after_length = writer->is_one_line ? ' ' : '\n';
    return write_lines(writer->kernel, part, count,
                       (struct line_style){' ', writer->width ? 0 : after_length}, sink, error);
}

static bool open_cases(const struct writer *writer, const struct totals *totals, struct buffer *buffer,
                       struct error *error) {
    return writer->format->ending != ENDS_BY_COUNT ||
           buffer_print(buffer, error, "%" PRIu64 "\n", totals->positions);
}

static bool close_cases(const struct writer *writer, const struct totals *totals, struct buffer *buffer,
                        struct error *error) {
    (void)totals;
    for (uint64_t left = writer->format->ending == ENDS_WITH_ZERO ? larger(writer->width, 1) : 0; left > 0;
         left--)
        if (!buffer_append(buffer, left > 1 ? "0 " : "0\n", 2, error)) return false;
    return true;
}

static bool write_rows(const struct writer *writer, const struct part *part, struct sink *sink,
                       struct error *error) {
    bool is_table = writer->format->writer == &table_writer;
    size_t count = is_table ? count_table_rows(writer, part, error) : part->batch.count;
    count = count_until_empty(writer, part, count, error);
    return write_lines(writer->kernel, part, count, (struct line_style){writer->format->separator, 0}, sink,
                       error);
}

static bool open_table(const struct writer *writer, const struct totals *totals, struct buffer *buffer,
                       struct error *error) {
    uint64_t columns = writer->omits_header ? 0 : table_columns(writer, totals->first_length);
    if (columns > MOST_NAMED_COLUMNS)
        return fail(error, ERROR_USAGE,
                    "a header of %" PRIu64 " columns is past the limit of %d; use --no-header", columns,
                    MOST_NAMED_COLUMNS);
    for (uint64_t column = 1; column <= columns; column++)
        if (!buffer_print(buffer, error, "h%" PRIu64 "%c", column,
                          column < columns ? writer->format->separator : '\n'))
            return false;
    return true;
}

const struct writer_type judge_writer = {open_cases, close_cases, write_cases};
const struct writer_type rows_writer = {NULL, NULL, write_rows};
const struct writer_type table_writer = {open_table, NULL, write_rows};
