/* Writing nimb. */
#include "format/nimb/nimb.h"
#include "format/writer.h"

/* Small enough that a block stays in the second-level cache between its checksum and its use. */
enum { BLOCK_BYTES = 256 << 10 };

/* A block may pass that, up to this, to fill one plane set with positions. */
enum { LARGEST_SET_BYTES = 2 << 20 };

static void gather_heaps(const struct batch *batch, uint8_t *target) {
    if (batch->gap == 0) {
        copy_heaps(target, batch->width, batch_extent(batch));
        return;
    }
    for (size_t index = 0; index < batch->count; index++) {
        struct span position = batch_position(batch, index);
        memcpy(target, position.heaps, position.length * position.width);
        target += position.length * position.width;
    }
}

/* 0 if the lengths are all equal. */
static uint8_t length_width(const struct batch *batch) {
    uint64_t longest = 0, shortest = UINT64_MAX;
    for (size_t index = 0; index < (batch->starts ? batch->count : 1); index++) {
        longest = larger(longest, batch_position(batch, index).length);
        shortest = smaller(shortest, batch_position(batch, index).length);
    }
    return longest == shortest ? 0 : (uint8_t)width_for(longest);
}

static void seal(const struct position_writer *writer, struct nimb_record *record) {
    record->record_checksum = writer->kernel->checksum(record, NIMB_CHECKED_BYTES);
}

/* Picks the smallest layout, and in a tie a table, since that is the fastest to evaluate. */
static struct nimb_record choose_layout(struct nimb_record plain, uint64_t all_bits) {
    if (plain.heaps == 0) return plain;
    struct nimb_record run = plain;
    run.heap_bits = (uint8_t)bit_length(all_bits | 1);
    struct nimb_record best = nimb_heaps_size(&run) < nimb_heaps_size(&plain) ? run : plain, table = run;
    table.kind = NIMB_TABLE;
    return plain.kind == NIMB_EQUAL && nimb_heaps_size(&table) <= nimb_heaps_size(&best) ? table : best;
}

/* Replaces the payload's heaps with their planes, which are never larger. */
static bool pack_payload(const struct kernel *kernel, const struct nimb_record *record, uint8_t *payload,
                         struct error *error) {
    struct buffer rows = {0};
    size_t size = record->heaps * record->heap_width;
    if (!buffer_resize(&rows, nimb_stored_heaps(record) * record->heap_width + PLANE_SPILL, error))
        return false;
    memcpy(rows.bytes, payload, size);
    memset(rows.bytes + size, 0, rows.size - size);
    kernel->pack_planes(rows.bytes, nimb_planes(record, NULL), nimb_plane_sets(record), payload);
    buffer_free(&rows);
    return true;
}

static bool write_block(const struct position_writer *writer, struct nimb_record record,
                        const struct batch *batch, struct sink *sink, struct error *error) {
    record.heaps = batch_heap_count(batch);
    size_t room = sizeof record + record.heaps * batch->width +
                  (size_t)record.positions * record.length_width + NIMB_ALIGNMENT;
    uint8_t *start = sink_reserve(sink, room, error);
    if (!start) return false;

    uint8_t *payload = start + sizeof record;
    gather_heaps(batch, payload);
    struct span heaps = {payload, record.heaps, batch->width};
    uint64_t all_bits = writer->kernel->or_span(heaps);
    record.heap_width = (uint8_t)width_for(all_bits);
    if (record.heap_width != heaps.width) copy_heaps(payload, record.heap_width, heaps);
    if (writer->has_planes) record = choose_layout(record, all_bits);
    if (record.heap_bits && !pack_payload(writer->kernel, &record, payload, error)) return false;

    uint8_t *lengths = payload + nimb_heaps_size(&record);
    for (size_t index = 0; record.length_width && index < batch->count; index++)
        store_number(lengths, record.length_width, index, batch_position(batch, index).length);
    memset(lengths + (size_t)record.positions * record.length_width, 0, NIMB_ALIGNMENT);

    record.payload_checksum = writer->kernel->checksum(payload, nimb_payload_size(&record));
    seal(writer, &record);
    memcpy(start, &record, sizeof record);
    sink_commit(sink, payload + nimb_payload_size(&record));
    return true;
}

static bool write_fragments(const struct position_writer *writer, struct nimb_record record,
                            struct span heaps, struct sink *sink, struct error *error) {
    record.kind = NIMB_FRAGMENT;
    for (size_t done = 0; done < heaps.length;) {
        struct batch fragment =
            batch_of_one(span_slice(heaps, done, smaller(heaps.length - done, BLOCK_BYTES / heaps.width)));
        if (!write_block(writer, record, &fragment, sink, error)) return false;
        done += fragment.length;
        record.heaps_before += fragment.length;
    }
    return true;
}

/* How many positions from `first` on make the next block; 0 if that one needs fragments. */
static size_t count_for_block(const struct position_writer *writer, const struct batch *batch, size_t first) {
    size_t count = smaller(batch_fit(batch, first, BLOCK_BYTES / batch->width), BLOCK_BYTES);
    if (!writer->has_planes) return count;
    if (count >= PLANE_ROWS) return count - count % PLANE_ROWS;
    return batch_fit(batch, first, LARGEST_SET_BYTES / batch->width) >= PLANE_ROWS ? PLANE_ROWS : count;
}

static bool write_part(const struct position_writer *writer, const struct part *part, struct sink *sink,
                       struct error *error) {
    for (size_t done = 0; done < part->batch.count;) {
        struct nimb_record record = {.positions_before = part->positions_done + done};
        size_t count = count_for_block(writer, &part->batch, done);
        if (part->is_fragment || count == 0) {
            struct span heaps = batch_position(&part->batch, done++);
            record.heaps_before = part->heaps_before;
            record.whole_length = part->is_fragment ? part->whole_length : heaps.length;
            if (!write_fragments(writer, record, heaps, sink, error)) return false;
            continue;
        }
        struct batch block = batch_slice(&part->batch, done, count);
        record.positions = (uint32_t)count;
        record.length_width = length_width(&block);
        record.kind = record.length_width ? NIMB_RAGGED : NIMB_EQUAL;
        if (!write_block(writer, record, &block, sink, error)) return false;
        done += count;
    }
    return true;
}

static bool open_stream(const struct position_writer *writer, const struct totals *totals,
                        struct buffer *buffer, struct error *error) {
    (void)totals;
    struct nimb_stream_header header = {.version =
                                            writer->has_planes ? NIMB_PLANES_VERSION : NIMB_PLAIN_VERSION};
    header.flags = nimb_flags(header.version);
    memcpy(header.magic, NIMB_MAGIC, sizeof header.magic);
    return buffer_append(buffer, &header, sizeof header, error);
}

static bool close_stream(const struct position_writer *writer, const struct totals *totals,
                         struct buffer *buffer, struct error *error) {
    struct nimb_record record = {
        .kind = NIMB_END, .heaps = totals->heaps, .positions_before = totals->positions};
    seal(writer, &record);
    return buffer_append(buffer, &record, sizeof record, error);
}

const struct position_writer_type nimb_writer = {OPENS_PLAINLY, open_stream, close_stream, write_part};
