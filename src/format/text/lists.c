/* Lists of numbers as lines of text. Positions are written so, and so are the lists in results. */
#include "format/writer.h"

enum {
    SHORT_LENGTH = 16, /* a list of up to this many numbers is copied whole, with no branch to mispredict */
    FEWEST_SPELLED = 8 /* numbers that are worth a call of the kernel */
};

/* The kernel spells many numbers at once far faster than one list's few. So the numbers of many lists wait
 * here, in the order of the text, each with the byte that follows it. */
struct queue {
    union {
        uint32_t narrow[MOST_SPELLED + SHORT_LENGTH];
        uint64_t wide[MOST_SPELLED];
    } numbers;
    uint8_t followers[MOST_SPELLED];
    size_t count;
    unsigned width;
};

/* Arrays of 64 bits mostly hold small numbers, so the values decide and not their width. */
static unsigned width_to_queue(const struct kernel *kernel, struct span numbers) {
    return numbers.width < sizeof(uint64_t) || kernel->or_span(numbers) <= UINT32_MAX ? sizeof(uint32_t)
                                                                                      : sizeof(uint64_t);
}

static bool write_queue(const struct kernel *kernel, const struct queue *queue, struct sink *sink,
                        struct error *error) {
    struct span numbers = {(const uint8_t *)&queue->numbers, queue->count, queue->width};
    uint8_t *text = sink_reserve(sink, (queue->count + SPELLED_STEP) * DECIMAL_ROOM + JOIN_SPILL, error);
    if (text) sink_commit(sink, kernel->spell(numbers, queue->followers, text));
    return text != NULL;
}

bool write_numbers(const struct kernel *kernel, struct span numbers, uint8_t separator, struct sink *sink,
                   struct error *error) {
    if (numbers.length < FEWEST_SPELLED) {
        uint8_t *text = sink_reserve(sink, (size_t)FEWEST_SPELLED * DECIMAL_ROOM, error);
        if (text) sink_commit(sink, write_decimals(text, numbers, separator));
        return text != NULL;
    }
    struct queue queue;
    memset(queue.followers, separator, smaller(numbers.length, sizeof queue.followers));
    for (size_t done = 0; done < numbers.length; done += queue.count) {
        struct span some = span_slice(numbers, done, smaller(MOST_SPELLED, numbers.length - done));
        queue.count = some.length;
        queue.width = width_to_queue(kernel, some);
        copy_heaps(&queue.numbers, queue.width, some);
        if (!write_queue(kernel, &queue, sink, error)) return false;
    }
    return true;
}

/* Writes one line, or the share of it that a fragment holds. */
static bool write_fragment(const struct kernel *kernel, const struct part *part, struct line_style style,
                           struct sink *sink, struct error *error) {
    if (part->heaps_before == 0 && style.after_length &&
        !write_numbers(kernel, span_of(&part->whole_length, 1), style.after_length, sink, error))
        return false;
    /* An empty list has no separator to become its line break, unless a blank follows its length. */
    if (part->whole_length == 0 && style.after_length != ' ') return sink_write(sink, "\n", 1, error);
    if (!write_numbers(kernel, fragment_heaps(part), style.separator, sink, error)) return false;
    if (part->closes) buffer_end(&sink->buffer)[-1] = '\n';
    return true;
}

/* The numbers go through a local array, which tells the compiler that it may use vectors. */
SPECIALISED void copy_short(uint32_t *numbers, const uint8_t *heaps, unsigned width) {
    uint32_t widened[SHORT_LENGTH];
    for (size_t index = 0; index < SHORT_LENGTH; index++)
        widened[index] = (uint32_t)load_number(heaps, width, index);
    memcpy(numbers, widened, sizeof widened);
}

/* Queues the lists from `first` on, until one is empty or does not fit. Returns the index of that list. */
SPECIALISED size_t queue_lists(struct batch lists, unsigned width, size_t first, struct line_style style,
                               struct queue *restrict queue) {
    size_t count = 0, readable = batch_start(&lists, lists.count) - lists.gap,
           has_length = style.after_length != 0;
    unsigned queue_width = width == sizeof(uint64_t) ? queue->width : sizeof(uint32_t);
    memset(queue->followers, style.separator, sizeof queue->followers);
    for (; first < lists.count; first++) {
        size_t start = batch_start(&lists, first), length = batch_position(&lists, first).length;
        if (length == 0 || count + has_length + length > MOST_SPELLED) break;
        if (has_length) {
            store_number(&queue->numbers, queue_width, count, length);
            queue->followers[count++] = style.after_length;
        }
        const uint8_t *heaps = lists.heaps + start * width;
        if (queue_width == sizeof(uint32_t) && length <= SHORT_LENGTH && start + SHORT_LENGTH <= readable)
            copy_short(queue->numbers.narrow + count, heaps, width);
        else
            copy_heaps((uint8_t *)&queue->numbers + count * queue_width, queue_width,
                       (struct span){heaps, length, width});
        count += length;
        queue->followers[count - 1] = '\n';
    }
    queue->count = count;
    return first;
}

bool write_lines(const struct kernel *kernel, const struct part *part, struct line_style style,
                 struct sink *sink, struct error *error) {
    if (part->is_fragment) return write_fragment(kernel, part, style, sink, error);
    struct batch lists = part->batch;
    struct queue queue;
    queue.width = width_to_queue(kernel, batch_extent(&lists));
    for (size_t done = 0, end = 0; done < lists.count; done = end) {
        FOR_WIDTH(lists.width, end = queue_lists(lists, WIDTH, done, style, &queue));
        if (end > done) {
            if (!write_queue(kernel, &queue, sink, error)) return false;
            continue;
        }
        struct span list = batch_position(&lists, end++);
        struct part whole = fragment_part(list, 0, list.length, 0);
        if (!write_fragment(kernel, &whole, style, sink, error)) return false;
    }
    return true;
}
