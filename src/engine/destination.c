#include "engine/destination.h"

#include <unistd.h>

#include "base/platform.h"
#include "io/descriptor.h"

enum { COPY_BYTES = 1 << 20, MOST_HELD = 1 << 20, WRITEBACK_BYTES = 8 << 20 };

bool destination_gains_by_count(const struct pass *pass) {
    const struct destination_options *options = pass->destination;
    const struct consumer *consumer = &pass->consumer;
    if (!options || pass->side.name) return false;
    bool is_named = options->path && !same_text(options->path, "-");
    return consumer->opening_kind != OPENS_PLAINLY && !consumer->has_uneven_rows &&
           (consumer->opening_kind == OPENS_WITH_COUNT || options->compression || !is_named);
}

bool destination_open(struct destination *destination, const struct pass *pass, uint64_t count,
                      struct error *error) {
    const struct destination_options *options = pass->destination;
    const struct consumer *consumer = &pass->consumer;
    if (consumer->has_uneven_rows) count = UNKNOWN;
    *destination = (struct destination){
        .options = *options, .consumer = consumer, .count = count, .is_holding = options->compression};
    struct output *output = &destination->output;
    const atomic_bool *stop = pass->control ? &pass->control->stop : NULL;
    if (!output_open(output, options->path, options->unfinished, stop, error)) return false;
    if ((options->is_binary || options->compression) && isatty(output->descriptor)) {
        output_abandon(output);
        return fail(error, ERROR_USAGE,
                    "binary output is not written to a terminal; use " OPTION("output FILE") " or a pipe");
    }
    if (consumer->opening_kind != OPENS_PLAINLY && count == UNKNOWN) {
        bool can_mend =
            consumer->opening_kind == OPENS_WITH_PADDED_COUNT && output->unfinished && !options->compression;
        destination->opening_time = can_mend ? OPENING_MENDED_LAST : OPENING_BEFORE_SPOOL;
    }
    destination->body =
        destination->opening_time == OPENING_BEFORE_SPOOL ? open_spool(error) : output->descriptor;
    if (destination->body < 0) output_abandon(output);
    return destination->body >= 0;
}

/* Whether the tasks' bytes go straight to a file of this run's own. */
static bool is_synced(const struct destination *destination) {
    return destination->output.unfinished && destination->opening_time != OPENING_BEFORE_SPOOL;
}

static bool write_body(struct destination *destination, struct view bytes, struct error *error) {
    if (is_synced(destination))
        advise_file(PREPARE_TO_WRITE, destination->body, (uint64_t)lseek(destination->body, 0, SEEK_CUR),
                    bytes.size);
    destination->body_size += bytes.size;
    if (destination->opening_time == OPENING_BEFORE_SPOOL)
        return write_fully_at(destination->body, SPOOL_NAME, AT_THE_END, bytes.bytes, bytes.size, error);
    return output_write(&destination->output, AT_THE_END, bytes, error);
}

static bool append_edge(struct destination *destination, bool is_opening, const struct totals *totals,
                        struct error *error) {
    const struct consumer *consumer = destination->consumer;
    return !(is_opening ? consumer->opening : consumer->closing) ||
           (is_opening ? consumer->opening : consumer->closing)(consumer->context, totals,
                                                                &destination->scratch, error);
}

static bool compress(struct destination *destination, struct buffer *bytes, struct error *error) {
    const struct destination_options *options = &destination->options;
    return !options->compression ||
           compress_buffer(&destination->compressor, options->compression, options->level, bytes, error);
}

static bool write_scratch(struct destination *destination, uint64_t offset, struct error *error) {
    const struct buffer *bytes = &destination->scratch;
    return output_write(&destination->output, offset, (struct view){bytes->bytes, bytes->size}, error);
}

/* Writes the opening or the closing. */
static bool write_edge(struct destination *destination, bool is_opening, const struct totals *totals,
                       uint64_t offset, struct error *error) {
    destination->scratch.size = 0;
    return append_edge(destination, is_opening, totals, error) &&
           (destination->scratch.size == 0 || (compress(destination, &destination->scratch, error) &&
                                               write_scratch(destination, offset, error)));
}

static bool write_as_one_frame(struct destination *destination, const struct totals *totals,
                               struct error *error) {
    return append_edge(destination, true, totals, error) &&
           buffer_append(&destination->scratch, destination->held.bytes, destination->held.size, error) &&
           append_edge(destination, false, totals, error) &&
           compress(destination, &destination->scratch, error) &&
           write_scratch(destination, AT_THE_END, error);
}

bool destination_write(struct destination *destination, uint64_t first_length, struct view bytes,
                       const struct buffer *plain, struct error *error) {
    struct buffer *held = &destination->held;
    if (destination->is_holding && held->size + plain->size <= MOST_HELD)
        return buffer_append(held, plain->bytes, plain->size, error);
    destination->is_holding = false;
    if (!destination->has_begun && destination->opening_time != OPENING_BEFORE_SPOOL &&
        !write_edge(destination, true,
                    &(struct totals){.positions = destination->count,
                                     .rows = destination->count,
                                     .first_length = first_length},
                    AT_THE_END, error))
        return false;
    destination->has_begun = true;
    if (held->size && !(compress(destination, held, error) &&
                        write_body(destination, (struct view){held->bytes, held->size}, error)))
        return false;
    held->size = 0;
    return write_body(destination, bytes, error);
}

struct range destination_take_written(struct destination *destination) {
    struct range written = {destination->written_back, destination->written_back};
    if (is_synced(destination))
        written.high = destination->written_back = destination->body_size / WRITEBACK_BYTES * WRITEBACK_BYTES;
    return written;
}

void destination_start_writeback(const struct destination *destination, struct range written) {
    if (written.low < written.high)
        advise_file(START_WRITEBACK, destination->body, written.low, written.high - written.low);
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

static void release(struct destination *destination) {
    if (destination->opening_time == OPENING_BEFORE_SPOOL) close(destination->body);
    compressor_free(&destination->compressor);
    buffer_free(&destination->scratch);
    buffer_free(&destination->held);
}

void destination_abandon(struct destination *destination) {
    release(destination);
    output_abandon(&destination->output);
}

static bool write_rest(struct destination *destination, const struct totals *totals, struct error *error) {
    if (destination->is_holding) return write_as_one_frame(destination, totals, error);
    enum opening_time time = destination->has_begun ? destination->opening_time : OPENING_BEFORE_SPOOL;
    if (time == OPENING_FIRST && destination->consumer->opening_kind != OPENS_PLAINLY &&
        totals->positions != destination->count)
        return fail(error, ERROR_INPUT, "the input changed after its positions were counted");
    return (time == OPENING_FIRST ||
            write_edge(destination, true, totals, time == OPENING_MENDED_LAST ? 0 : AT_THE_END, error)) &&
           (time != OPENING_BEFORE_SPOOL || !destination->has_begun || copy_spool(destination, error)) &&
           write_edge(destination, false, totals, AT_THE_END, error);
}

bool destination_finish(struct destination *destination, const struct totals *totals, struct error *error) {
    if (!write_rest(destination, totals, error)) {
        destination_abandon(destination);
        return false;
    }
    release(destination);
    double start = seconds_now();
    bool is_done = output_commit(&destination->output, error);
    destination->closing_seconds += seconds_now() - start;
    return is_done;
}
