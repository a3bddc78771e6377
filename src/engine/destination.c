/* A pass's destination: its opening, its tasks' bytes and its closing, in that order. */
#include <unistd.h>

#include "base/platform.h"
#include "engine/pass.h"
#include "io/descriptor.h"

enum { COPY_BYTES = 1 << 20, MOST_HELD = 1 << 20, WRITEBACK_BYTES = 8 << 20 };

/* Whether the output has a row for each position of the input. */
static bool keeps_count(const struct pass *pass) {
    return !pass->side.name && !pass->consumer.has_uneven_rows;
}

bool destination_gains_by_count(const struct pass *pass) {
    enum opening_kind kind = pass->format ? pass->format->opening_kind : OPENS_PLAINLY;
    if (kind == OPENS_PLAINLY || !keeps_count(pass)) return false;
    return kind == OPENS_WITH_COUNT || pass->compression || !pass->path || same_text(pass->path, "-");
}

bool destination_open(struct destination *destination, const struct pass *pass, uint64_t count,
                      struct error *error) {
    enum opening_kind kind = pass->format->opening_kind;
    *destination = (struct destination){pass, .count = keeps_count(pass) ? count : UNKNOWN};
    struct output *output = &destination->output;
    const atomic_bool *stop = pass->control ? &pass->control->stop : NULL;
    if (!output_open(output, pass->path, pass->unfinished, stop, error)) return false;
    if ((pass->format->is_binary || pass->compression) && isatty(output->descriptor)) {
        fail(error, ERROR_USAGE,
             "binary output is not written to a terminal; use " OPTION("output FILE") " or a pipe");
        return destination_close(destination, false, error);
    }
    destination->body = output->descriptor;
    if (kind == OPENS_PLAINLY || destination->count != UNKNOWN) return true;
    bool can_mend = kind == OPENS_WITH_PADDED_COUNT && output->unfinished && !pass->compression;
    if (!can_mend && (destination->body = open_spool(error)) < 0)
        return destination_close(destination, false, error);
    destination->opening_time = can_mend ? OPENING_MENDED_LAST : OPENING_BEFORE_SPOOL;
    return true;
}

/* Some readers stop after one frame, so a compressed output waits in `held`, plain, while it is small. */
static bool is_holding(const struct destination *destination) {
    return destination->pass->compression && destination->body_size == 0;
}

/* Whether the tasks' bytes go straight to a file of this run's own. */
static bool is_synced(const struct destination *destination) {
    return destination->output.unfinished && destination->opening_time != OPENING_BEFORE_SPOOL;
}

static bool write_body(struct destination *destination, struct view bytes, struct error *error) {
    if (is_synced(destination))
        advise_file(PREPARE_TO_WRITE, destination->body, (uint64_t)lseek(destination->body, 0, SEEK_CUR),
                    bytes.size);
    bool is_written = destination->opening_time == OPENING_BEFORE_SPOOL
                          ? write_spool(destination->body, AT_THE_END, bytes.bytes, bytes.size, error)
                          : output_write(&destination->output, AT_THE_END, bytes, error);
    destination->body_size += bytes.size;
    return is_written;
}

static bool compress(struct destination *destination, struct buffer *bytes, struct error *error) {
    const struct pass *pass = destination->pass;
    return !pass->compression ||
           compress_buffer(&destination->compressor, pass->compression, pass->level, bytes, error);
}

static bool write_scratch(struct destination *destination, uint64_t offset, struct error *error) {
    const struct buffer *bytes = &destination->scratch;
    return output_write(&destination->output, offset, (struct view){bytes->bytes, bytes->size}, error);
}

static bool append_edge(struct destination *destination, edge_writer *edge, const struct totals *totals,
                        struct error *error) {
    return !edge || edge(destination->pass->consumer.context, totals, &destination->scratch, error);
}

static bool write_edge(struct destination *destination, edge_writer *edge, const struct totals *totals,
                       uint64_t offset, struct error *error) {
    destination->scratch.size = 0;
    if (!append_edge(destination, edge, totals, error)) return false;
    return destination->scratch.size == 0 ||
           (compress(destination, &destination->scratch, error) && write_scratch(destination, offset, error));
}

bool destination_write(struct destination *destination, uint64_t first_length, struct view bytes,
                       const struct buffer *plain, struct error *error) {
    struct buffer *held = &destination->held;
    if (destination->body_size > 0) return write_body(destination, bytes, error);
    if (is_holding(destination) && held->size + plain->size <= MOST_HELD)
        return buffer_append(held, plain->bytes, plain->size, error);
    struct totals totals = {
        .positions = destination->count, .rows = destination->count, .first_length = first_length};
    return (destination->opening_time == OPENING_BEFORE_SPOOL ||
            write_edge(destination, destination->pass->consumer.opening, &totals, AT_THE_END, error)) &&
           (held->size == 0 || (compress(destination, held, error) &&
                                write_body(destination, (struct view){held->bytes, held->size}, error))) &&
           write_body(destination, bytes, error);
}

/* If two threads overtake each other here, a stretch is handed over twice, which does no harm. */
void destination_start_writeback(struct destination *destination) {
    if (!is_synced(destination)) return;
    uint64_t end = destination->body_size / WRITEBACK_BYTES * WRITEBACK_BYTES;
    uint64_t start = atomic_exchange(&destination->written_back, end);
    if (start < end) advise_file(START_WRITEBACK, destination->body, start, end - start);
}

static bool copy_spool(struct destination *destination, struct error *error) {
    struct buffer *bytes = &destination->scratch;
    uint64_t end = destination->body_size;
    double start = seconds_now();
    for (uint64_t offset = 0; offset < end; offset += bytes->size)
        if (!buffer_resize(bytes, smaller(COPY_BYTES, end - offset), error) ||
            !read_fully_at(destination->body, SPOOL_NAME, offset, bytes->bytes, bytes->size, error) ||
            !write_scratch(destination, AT_THE_END, error))
            return false;
    destination->closing_seconds += seconds_now() - start;
    return true;
}

static bool write_rest(struct destination *destination, struct error *error) {
    const struct consumer *consumer = &destination->pass->consumer;
    const struct totals *totals = &destination->pass->totals;
    if (is_holding(destination))
        return append_edge(destination, consumer->opening, totals, error) &&
               buffer_append(&destination->scratch, destination->held.bytes, destination->held.size, error) &&
               append_edge(destination, consumer->closing, totals, error) &&
               compress(destination, &destination->scratch, error) &&
               write_scratch(destination, AT_THE_END, error);
    enum opening_time time = destination->body_size > 0 ? destination->opening_time : OPENING_BEFORE_SPOOL;
    if (time == OPENING_FIRST && destination->pass->format->opening_kind != OPENS_PLAINLY &&
        totals->positions != destination->count)
        return fail(error, ERROR_INPUT, "the input changed after its positions were counted");
    return (time == OPENING_FIRST || write_edge(destination, consumer->opening, totals,
                                                time == OPENING_MENDED_LAST ? 0 : AT_THE_END, error)) &&
           (time != OPENING_BEFORE_SPOOL || copy_spool(destination, error)) &&
           write_edge(destination, consumer->closing, totals, AT_THE_END, error);
}

bool destination_close(struct destination *destination, bool is_good, struct error *error) {
    is_good = is_good && write_rest(destination, error);
    if (destination->opening_time == OPENING_BEFORE_SPOOL) close(destination->body);
    compressor_free(&destination->compressor);
    FREE_BUFFERS(&destination->scratch, &destination->held);
    double start = seconds_now();
    if (!is_good) output_abandon(&destination->output);
    is_good = is_good && output_commit(&destination->output, error);
    destination->closing_seconds += seconds_now() - start;
    return is_good;
}
