/* The packed format, which docs/nimb.md specifies: its layout, then reading it, then writing it. */
#include "format/reader.h"
#include "format/writer.h"

#define NIMB_MAGIC "\x89NIMB\r\n\x1a"

enum {
    NIMB_PLAIN_VERSION = 1,
    NIMB_PLANES_VERSION = 2,
    NIMB_ALIGNMENT = 8,
    NIMB_MOST_POSITIONS = 1 << 20,   /* in a block */
    NIMB_LARGEST_PAYLOAD = 16 << 20, /* packed or unpacked */
    NIMB_RUN_COLUMNS = 8,            /* of the planes of a block whose rows are not its positions */
};

struct nimb_stream_header {
    uint8_t magic[8];
    uint32_t version;
    uint32_t flags; /* 1 with planes, so that one changed byte cannot turn one version into the other */
};

enum nimb_kind { NIMB_EQUAL = 1, NIMB_RAGGED, NIMB_FRAGMENT, NIMB_END, NIMB_TABLE };

struct nimb_record {
    uint8_t kind, heap_width, length_width;
    uint8_t heap_bits; /* 0 unless the heaps are bit planes */
    uint32_t positions;
    uint64_t heaps;
    uint64_t positions_before;
    uint64_t heaps_before, whole_length; /* of a fragment's position */
    uint64_t payload_checksum;
    uint64_t record_checksum; /* of all that stands before it */
};

_Static_assert(sizeof(struct nimb_stream_header) == 16 && sizeof(struct nimb_record) == 56, "no padding");

enum { NIMB_CHECKED_BYTES = offsetof(struct nimb_record, record_checksum) };

/* What follows from a block's record. */
struct payload {
    struct planes planes;
    size_t sets;          /* of the planes; 0 if the heaps are plain */
    size_t unpacked_size; /* of the heaps, and of the zeros that fill up the last set */
    size_t lengths_at, size;
};

static struct payload payload_of(const struct nimb_record *record, const uint8_t *bytes) {
    size_t columns = record->kind == NIMB_TABLE ? record->heaps / record->positions : NIMB_RUN_COLUMNS;
    size_t sets = record->heap_bits ? plane_sets_for(round_up(record->heaps, columns) / columns) : 0;
    struct planes planes = {bytes, columns, record->heap_bits};
    size_t unpacked_size = sets ? sets * unpacked_set_size(planes) : record->heaps * record->heap_width;
    size_t lengths_at = sets ? sets * plane_set_size(planes) : unpacked_size;
    return (struct payload){
        planes, sets, unpacked_size, lengths_at,
        round_up(lengths_at + (size_t)record->positions * record->length_width, NIMB_ALIGNMENT)};
}

/* In reading, the cut hops from record to record. The heaps are then used where they lie, unless they are bit
 * planes whose rows are not the positions. */

/* Only the cut uses this. */
struct nimb_state {
    bool is_in_stream;
    uint32_t version;
    uint64_t earlier_positions; /* in the streams before this one */
    uint64_t positions, heaps;
    uint64_t open_heaps, open_length; /* of the position that is in fragments; 0 if there is none */
};

/* What the cut notes of each block. The block's part has the note's index as its origin. */
struct block_note {
    struct nimb_record record;
    struct payload payload;
    size_t at;
    bool is_wanted;
};

static bool is_width(unsigned width) {
    return width == 1 || width == 2 || width == 4 || width == 8;
}

static bool suits_its_kind(const struct nimb_record *record) {
    if (record->kind == NIMB_RAGGED)
        return record->positions && is_width(record->length_width) && record->length_width < 8;
    if (record->length_width) return false;
    if (record->kind == NIMB_FRAGMENT)
        return !record->positions && record->heaps && record->heaps_before < record->whole_length &&
               record->heaps <= record->whole_length - record->heaps_before;
    return (record->kind == NIMB_EQUAL || (record->kind == NIMB_TABLE && record->heap_bits)) &&
           record->positions && record->heaps % record->positions == 0;
}

static bool is_well_formed(const struct nimb_record *record, uint32_t version) {
    if (record->kind != NIMB_FRAGMENT && (record->heaps_before || record->whole_length)) return false;
    if (record->kind == NIMB_END)
        return !record->heap_width && !record->length_width && !record->heap_bits && !record->positions &&
               !record->payload_checksum;
    if (record->heap_bits && (version < NIMB_PLANES_VERSION || record->heap_bits > 64 || !record->heaps ||
                              record->heap_width != width_for(low_bits(record->heap_bits))))
        return false;
    return is_width(record->heap_width) && record->heaps <= NIMB_LARGEST_PAYLOAD &&
           record->positions <= NIMB_MOST_POSITIONS && suits_its_kind(record) &&
           payload_of(record, NULL).unpacked_size <= NIMB_LARGEST_PAYLOAD &&
           payload_of(record, NULL).size <= NIMB_LARGEST_PAYLOAD;
}

static bool follows(const struct nimb_state *state, const struct nimb_record *record) {
    return record->positions_before == state->positions && record->heaps_before == state->open_heaps &&
           (!state->open_heaps || record->whole_length == state->open_length) &&
           (record->kind != NIMB_END || record->heaps == state->heaps);
}

static void pass_record(struct nimb_state *state, const struct nimb_record *record) {
    state->is_in_stream = record->kind != NIMB_END;
    state->positions += record->positions;
    state->heaps += record->heaps;
    if (record->kind != NIMB_FRAGMENT) return;
    bool closes = record->heaps_before + record->heaps == record->whole_length;
    state->positions += closes;
    state->open_heaps = closes ? 0 : record->heaps_before + record->heaps;
    state->open_length = record->whole_length;
}

/* This and cut_record() return how many bytes they take: none at a fault, or if more bytes are needed. */
static size_t cut_stream_header(struct nimb_state *state, struct chunk *chunk, size_t at) {
    struct nimb_stream_header header;
    if (memcmp(chunk->bytes + at, NIMB_MAGIC, smaller(chunk->size - at, sizeof header.magic)) != 0)
        return fail_at_byte(&chunk->fault, at, "no nimb stream starts here");
    if (chunk->size - at < sizeof header) return 0;
    memcpy(&header, chunk->bytes + at, sizeof header);
    if (header.version < NIMB_PLAIN_VERSION || header.version > NIMB_PLANES_VERSION ||
        header.flags != (header.version == NIMB_PLANES_VERSION))
        return fail_at_byte(&chunk->fault, at + sizeof header.magic,
                            "this is nimb version %" PRIu32 " with flags %" PRIu32
                            ", which this nimsum does not read; the file is newer, or damaged",
                            header.version, header.flags);
    *state = (struct nimb_state){.is_in_stream = true,
                                 .version = header.version,
                                 .earlier_positions = state->earlier_positions + state->positions};
    return sizeof header;
}

static size_t cut_record(struct nimb_state *state, struct chunk *chunk, size_t at) {
    const struct reader *reader = chunk->reader;
    struct nimb_record record;
    if (chunk->size - at < sizeof record) return 0;
    memcpy(&record, chunk->bytes + at, sizeof record);
    if (reader->kernel->checksum(&record, NIMB_CHECKED_BYTES) != record.record_checksum)
        return fail_at_byte(&chunk->fault, at, "this nimb record fails its checksum: the file is damaged");
    if (!is_well_formed(&record, state->version))
        return fail_at_byte(&chunk->fault, at, "this nimb record breaks the rules of the format");
    if (!follows(state, &record))
        return fail_at_byte(
            &chunk->fault, at,
            "this nimb record does not follow the one before: blocks are missing or out of order");
    uint64_t first = state->earlier_positions + state->positions;
    struct block_note note = {record, payload_of(&record, chunk->bytes + at + sizeof record), at,
                              is_wanted(reader, first, larger(record.positions, 1))};
    size_t size = sizeof record + note.payload.size;
    if (chunk->size - at < size) return 0;
    pass_record(state, &record);
    return record.kind == NIMB_END || buffer_append(&chunk->notes, &note, sizeof note, &chunk->fault) ? size
                                                                                                      : 0;
}

static size_t cut(struct reader *reader, struct chunk *chunk) {
    struct nimb_state *state = reader->own;
    size_t at = 0;
    for (size_t size = 1; size && at < chunk->size; at += size)
        size = state->is_in_stream ? cut_record(state, chunk, at) : cut_stream_header(state, chunk, at);
    if (chunk_ends_input(chunk) && (at < chunk->size || state->is_in_stream))
        fail_at_byte(&chunk->fault, chunk->size,
                     "the file ends before its nimb end record: it was cut short");
    return at;
}

static bool fail_damaged(struct error *error, size_t at) {
    return fail_at_byte(error, at, "this nimb block's contents do not match its record: the file is damaged");
}

/* A table is left as planes, for the engine to unpack if it must. */
static size_t room_to_unpack(const struct block_note *note) {
    return note->payload.sets && note->record.kind != NIMB_TABLE ? note->payload.unpacked_size : 0;
}

static bool decode(struct chunk *chunk) {
    const struct block_note *notes = ITEMS(const struct block_note, chunk->notes);
    size_t count = ITEM_COUNT(struct block_note, chunk->notes), start_count = 0, room = PLANE_SPILL;
    for (size_t index = 0; index < count; index++) {
        if (notes[index].record.kind == NIMB_RAGGED) start_count += notes[index].record.positions + 1;
        room += room_to_unpack(&notes[index]);
    }
    if (!buffer_resize(&chunk->starts, start_count * sizeof(uint32_t), &chunk->fault) ||
        !buffer_resize(&chunk->numbers, room, &chunk->fault))
        return false;
    uint32_t *starts = ITEMS(uint32_t, chunk->starts);
    uint8_t *unpacked = chunk->numbers.bytes;
    for (size_t index = 0; index < count; unpacked += room_to_unpack(&notes[index++])) {
        const struct nimb_record *record = &notes[index].record;
        struct payload payload = notes[index].payload;
        if (room_to_unpack(&notes[index]) && notes[index].is_wanted)
            chunk->reader->kernel->unpack_planes(payload.planes, payload.sets, unpacked);
        struct span heaps = {payload.sets ? unpacked : payload.planes.bytes, record->heaps,
                             record->heap_width};
        struct part part =
            whole_part((struct batch){heaps.heaps, heaps.width, .count = record->positions}, index);
        if (record->kind == NIMB_FRAGMENT) {
            part = fragment_part(heaps, record->heaps_before, record->whole_length, index);
        } else if (record->kind == NIMB_TABLE) {
            part.batch = batch_of_planes(payload.planes, record->positions);
        } else if (record->kind == NIMB_EQUAL) {
            part.batch.length = record->heaps / record->positions;
        } else {
            struct span lengths = {payload.planes.bytes + payload.lengths_at, record->positions,
                                   record->length_width};
            if (chunk->reader->kernel->accumulate(lengths, starts) != record->heaps)
                return fail_damaged(&chunk->fault, notes[index].at);
            part.batch.starts = starts;
            starts += record->positions + 1;
        }
        part.needs_check = true;
        if (!add_part(&chunk->parts, part, &chunk->fault)) return false;
    }
    return true;
}

static bool verify(const struct chunk *chunk, const struct part *part, struct error *error) {
    const struct block_note *note = ITEMS(const struct block_note, chunk->notes) + part->origin;
    uint64_t checksum = chunk->reader->kernel->checksum(note->payload.planes.bytes, note->payload.size);
    return checksum == note->record.payload_checksum || fail_damaged(error, note->at);
}

static size_t locate(const struct chunk *chunk, const struct part *part, size_t position) {
    (void)position;
    return ITEMS(const struct block_note, chunk->notes)[part->origin].at;
}

static const struct reader_type nimb_reader = {
    .state_size = sizeof(struct nimb_state),
    .cut = cut,
    .decode = decode,
    .locate = locate,
    .verify = verify,
};

/* Small enough that a block stays in the second-level cache between its checksum and its use. */
enum { BLOCK_BYTES = 256 << 10 };

/* A block may grow up to this size, to fill one plane set with positions. */
enum { LARGEST_SET_BYTES = 2 << 20 };

static void gather_heaps(const struct batch *batch, uint8_t *target) {
    for (size_t index = 0; index < (batch->gap ? batch->count : 1); index++) {
        struct span heaps = batch->gap ? batch_position(batch, index) : batch_extent(batch);
        if (heaps.length) memcpy(target, heaps.heaps, heaps.length * heaps.width);
        target += heaps.length * heaps.width;
    }
}

/* The bytes that a stored length needs, or 0 if the lengths are all equal. */
static uint8_t length_width(const struct batch *batch) {
    uint64_t longest = 0, shortest = UINT64_MAX;
    for (size_t index = 0; index < (batch->starts ? batch->count : 1); index++) {
        longest = larger(longest, batch_position(batch, index).length);
        shortest = smaller(shortest, batch_position(batch, index).length);
    }
    return longest == shortest ? 0 : (uint8_t)width_for(longest);
}

/* Picks the smallest layout, and in a tie a table, since that is the fastest to evaluate. */
static struct nimb_record choose_layout(struct nimb_record plain, uint64_t all_bits) {
    if (plain.heaps == 0) return plain;
    struct nimb_record run = plain;
    run.heap_bits = (uint8_t)bit_length(all_bits | 1);
    struct nimb_record best = payload_of(&run, NULL).lengths_at < payload_of(&plain, NULL).lengths_at ? run
                                                                                                      : plain,
                       table = run;
    table.kind = NIMB_TABLE;
    return plain.kind == NIMB_EQUAL &&
                   payload_of(&table, NULL).lengths_at <= payload_of(&best, NULL).lengths_at
               ? table
               : best;
}

/* Replaces the `size` bytes of heaps with their planes, which are never larger. */
static bool pack_heaps(const struct kernel *kernel, struct payload payload, uint8_t *heaps, size_t size,
                       struct error *error) {
    uint8_t *rows = malloc(payload.unpacked_size + PLANE_SPILL);
    if (!rows) return fail_memory(error);
    memcpy(rows, heaps, size);
    memset(rows + size, 0, payload.unpacked_size + PLANE_SPILL - size);
    kernel->pack_planes(rows, payload.planes, payload.sets, heaps);
    free(rows);
    return true;
}

static bool write_block(const struct position_writer *writer, struct nimb_record record,
                        const struct batch *batch, struct sink *sink, struct error *error) {
    record.heaps = batch_heap_count(batch);
    size_t room = sizeof record + record.heaps * batch->width +
                  (size_t)record.positions * record.length_width + NIMB_ALIGNMENT;
    uint8_t *start = sink_reserve(sink, room, error);
    if (!start) return false;

    uint8_t *bytes = start + sizeof record;
    gather_heaps(batch, bytes);
    struct span heaps = {bytes, record.heaps, batch->width};
    uint64_t all_bits = writer->kernel->or_span(heaps);
    record.heap_width = (uint8_t)width_for(all_bits);
    if (record.heap_width != heaps.width) copy_heaps(bytes, record.heap_width, heaps);
    if (writer->has_planes) record = choose_layout(record, all_bits);
    struct payload payload = payload_of(&record, bytes);
    if (payload.sets && !pack_heaps(writer->kernel, payload, bytes, record.heaps * record.heap_width, error))
        return false;

    uint8_t *lengths = bytes + payload.lengths_at;
    for (size_t index = 0; record.length_width && index < batch->count; index++)
        store_number(lengths, record.length_width, index, batch_position(batch, index).length);
    memset(lengths + (size_t)record.positions * record.length_width, 0, NIMB_ALIGNMENT);

    record.payload_checksum = writer->kernel->checksum(bytes, payload.size);
    record.record_checksum = writer->kernel->checksum(&record, NIMB_CHECKED_BYTES);
    memcpy(start, &record, sizeof record);
    sink_commit(sink, bytes + payload.size);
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

/* How many positions from `first` on make the next block; 0 if the first alone needs fragments. */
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
    uint32_t version = writer->has_planes ? NIMB_PLANES_VERSION : NIMB_PLAIN_VERSION;
    struct nimb_stream_header header = {.version = version, .flags = writer->has_planes};
    memcpy(header.magic, NIMB_MAGIC, sizeof header.magic);
    return buffer_append(buffer, &header, sizeof header, error);
}

static bool close_stream(const struct position_writer *writer, const struct totals *totals,
                         struct buffer *buffer, struct error *error) {
    struct nimb_record record = {
        .kind = NIMB_END, .heaps = totals->heaps, .positions_before = totals->positions};
    record.record_checksum = writer->kernel->checksum(&record, NIMB_CHECKED_BYTES);
    return buffer_append(buffer, &record, sizeof record, error);
}

static const struct position_writer_type nimb_writer = {open_stream, close_stream, .write = write_part};

const struct format nimb_format = {"nimb",
                                   ".nimb",
                                   MAGIC(NIMB_MAGIC),
                                   .reader = &nimb_reader,
                                   .positions = &nimb_writer,
                                   .is_binary = true,
                                   .has_blocks = true,
                                   .uses_planes = true,
                                   .sharding = ALWAYS_SHARDS};
