#include "io/input.h"

#include <errno.h>

bool input_open(struct input *input, const char *path, bool may_map, const atomic_bool *stop,
                struct error *error) {
    *input = (struct input){0};
    struct view start;
    if (!raw_open(&input->raw, path, may_map, error)) return false;
    input->raw.stop = stop;
    if (!raw_peek(&input->raw, COMPRESSION_MAGIC_SIZE, &start, error)) return false;
    input->compression = compression_of(start);
    return true;
}

void input_close(struct input *input) {
    if (input->from_utf16) iconv_close(input->from_utf16);
    FREE_BUFFERS(&input->unconverted, &input->carry);
    decompressor_free(&input->decompressor);
    raw_close(&input->raw);
}

/* Makes room for `size` bytes after the room for the last task's rest, and leaves `taken` empty. The bytes
 * start a cache line: on Zen 3 and 4, the system's copy from a file otherwise takes twice as long. */
static bool reserve(struct input_bytes *taken, size_t size, struct error *error) {
    enum { CACHE_LINE_BYTES = 64 };
    taken->size = 0;
    if (!buffer_resize(&taken->storage, taken->wanted, error) ||
        !buffer_reserve(&taken->storage, size + CACHE_LINE_BYTES, error))
        return false;
    taken->storage.size += -(uintptr_t)buffer_end(&taken->storage) % CACHE_LINE_BYTES;
    taken->bytes = buffer_end(&taken->storage);
    return true;
}

static bool take_plain(struct raw_input *raw, struct input_bytes *taken, struct error *error) {
    if (raw->is_sized) {
        if (!raw->map) taken->state = BYTES_UNREAD;
        taken->size = smaller(taken->wanted, raw->end - raw->position);
        raw_skip(raw, taken->size);
        return true;
    }
    if (!reserve(taken, taken->wanted, error)) return false;
    struct buffer room = {buffer_end(&taken->storage), 0, taken->wanted};
    bool is_read = raw_read(raw, &room, error);
    taken->size = room.size;
    return is_read;
}

/* Takes whole frames for input_load() to decode, as long as one more of their size would fit the task. */
static bool gather_frames(struct input *input, struct input_bytes *taken, struct error *error) {
    struct raw_input *raw = &input->raw;
    struct buffer *copies = &taken->frame_storage;
    size_t content_size = copies->size = 0;
    while (taken->size + content_size <= taken->wanted && raw->position - taken->raw_start < taken->wanted) {
        struct view frame;
        if (!find_frame(input->compression, raw, &frame, &content_size, error)) return false;
        if (frame.size == 0) break;
        if (!raw->map && !buffer_append(copies, frame.bytes, frame.size, error)) return false;
        taken->state = BYTES_PACKED;
        taken->size += content_size;
        raw_skip(raw, frame.size);
    }
    return true;
}

/* Other frames are decoded here, in order. They may be tiny, so this goes on until the task is full, or until
 * frames follow that can be gathered. */
static bool take_compressed(struct input *input, struct input_bytes *taken, struct error *error) {
    if (!input->decompressor.is_in_frame && !gather_frames(input, taken, error)) return false;
    if (taken->state == BYTES_PACKED) return true;
    if (!reserve(taken, taken->wanted, error)) return false;
    struct buffer room = {buffer_end(&taken->storage), 0, taken->wanted};
    struct view next = {0};
    size_t content_size;
    bool is_good = true;
    while (is_good && room.size < room.capacity && next.size == 0) {
        is_good = decompress_some(&input->decompressor, input->compression, &input->raw, &room, error);
        if (!is_good || input->decompressor.is_in_frame || raw_is_exhausted(&input->raw)) break;
        is_good = find_frame(input->compression, &input->raw, &next, &content_size, error);
    }
    taken->size = room.size;
    return is_good;
}

bool input_take(struct input *input, struct input_bytes *taken, size_t wanted, struct error *error) {
    struct raw_input *raw = &input->raw;
    bool is_mapped = raw->map && !input->compression;
    taken->state = is_mapped ? BYTES_MAPPED : BYTES_READY;
    taken->bytes = is_mapped ? raw->map + raw->position : (const uint8_t *)"";
    taken->size = taken->storage.size = 0;
    taken->wanted = wanted;
    taken->raw_start = taken->raw_end = raw->position;
    taken->is_last = input->has_ended;
    if (input->has_ended || wanted == 0) return true;
    bool is_taken = input->compression ? take_compressed(input, taken, error) : take_plain(raw, taken, error);
    taken->raw_end = raw->position;
    taken->is_last = input->has_ended = is_taken && raw_is_exhausted(raw) && !input->decompressor.is_in_frame;
    return is_taken;
}

/* The system maps 64 KiB around each fault. Taking the faults here keeps them out of the ordered steps. */
static void fault_in(const struct input_bytes *taken) {
    const volatile uint8_t *bytes = taken->bytes;
    for (size_t at = 0; at < taken->size; at += 64 << 10) (void)bytes[at];
    if (taken->size) (void)bytes[taken->size - 1];
}

static bool read_taken(const struct input *input, struct input_bytes *taken, struct error *error) {
    size_t size = taken->size;
    if (!reserve(taken, size, error) ||
        !raw_read_at(&input->raw, taken->raw_start, buffer_end(&taken->storage), size, error))
        return false;
    taken->size = size;
    return true;
}

/* The frames are read as a small input of their own. The room has a spare byte, so it fills up only if a
 * frame holds more than it said. */
static bool decode_taken(const struct input *input, struct input_bytes *taken, struct error *error) {
    const struct raw_input *raw = &input->raw;
    struct raw_input frames = {raw->name, .is_sized = true, .start = raw->start - taken->raw_start,
                               .end = taken->raw_end - taken->raw_start,
                               .map = raw->map ? raw->map + taken->raw_start : taken->frame_storage.bytes};
    struct buffer room = {.capacity = taken->size + 1};
    if (!reserve(taken, room.capacity, error)) return false;
    room.bytes = buffer_end(&taken->storage);
    for (taken->decompressor.is_in_frame = false; !raw_is_exhausted(&frames); taken->size = room.size) {
        if (!decompress_some(&taken->decompressor, input->compression, &frames, &room, error)) return false;
        if (room.size < room.capacity) continue;
        fail(error, ERROR_INPUT, "the compressed data here is damaged (it holds more than it states)");
        return error_at_offset(error, frames.name, taken->decompressor.frame_start - frames.start);
    }
    return true;
}

bool input_load(const struct input *input, struct input_bytes *taken, struct error *error) {
    bool is_loaded = true;
    if (taken->state == BYTES_MAPPED) fault_in(taken);
    if (taken->state == BYTES_UNREAD) is_loaded = read_taken(input, taken, error);
    if (taken->state == BYTES_PACKED) is_loaded = decode_taken(input, taken, error);
    taken->is_last &= is_loaded;
    return is_loaded;
}

/* Gives `taken` the carry's buffer, and the carry `taken`'s old one. */
static bool adopt_carry(struct input *input, struct input_bytes *taken) {
    buffer_swap(&input->carry, &taken->storage);
    taken->state = BYTES_READY;
    taken->bytes = taken->storage.bytes;
    taken->size = taken->storage.size;
    return true;
}

static bool join_bytes(struct input *input, struct input_bytes *taken, struct error *error) {
    size_t rest = taken->state == BYTES_MAPPED ? 0 : input->rest_size, headroom = taken->storage.size;
    if (rest > headroom)
        return buffer_append(&input->carry, taken->bytes, taken->size, error) && adopt_carry(input, taken);
    if (rest) memcpy(taken->storage.bytes + headroom - rest, input->carry.bytes, rest);
    taken->bytes -= input->rest_size;
    taken->size += input->rest_size;
    return true;
}

static bool read_byte_order_mark(struct input *input, struct input_bytes *taken, struct error *error) {
    if (taken->size < 3 && !taken->is_last) return true;
    bool is_little = taken->size >= 2 && memcmp(taken->bytes, "\xff\xfe", 2) == 0;
    bool is_big = taken->size >= 2 && memcmp(taken->bytes, "\xfe\xff", 2) == 0;
    bool is_utf8 = taken->size >= 3 && memcmp(taken->bytes, "\xef\xbb\xbf", 3) == 0;
    input->knows_encoding = true;
    input->offset = is_utf8 ? 3 : is_little || is_big ? 2 : 0;
    input->rest_size = input->carry.size = 0;
    taken->bytes += input->offset;
    taken->size -= input->offset;
    if (!is_little && !is_big) return true;
    iconv_t converter = iconv_open("UTF-8", is_big ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter == -1) return fail_system(error, "iconv", "convert from UTF-16");
    input->from_utf16 = converter;
    return true;
}

/* Appends to the carry. What is not UTF-16 becomes U+FFFD, which the readers then refuse at its place. */
static bool convert_utf16(struct input *input, const struct input_bytes *taken, struct error *error) {
    enum { CONTROL_Z = 0x1a };
    struct buffer *text = &input->unconverted;
    if (!buffer_append(text, taken->bytes, taken->size, error)) return false;
    size_t left = text->size, room = left / 2 * 3 + 4;
    if (!buffer_reserve(&input->carry, room, error)) return false;
    char *from = (char *)text->bytes, *to = (char *)buffer_end(&input->carry);
    if (taken->is_last && left % 2 && from[left - 1] == CONTROL_Z) left--;
    while (left && iconv(input->from_utf16, &from, &left, &to, &room) == (size_t)-1 &&
           (errno == EILSEQ || taken->is_last)) {
        to = stpcpy(to, "\ufffd");
        room -= strlen("\ufffd");
        from += smaller(left, 2);
        left -= smaller(left, 2);
    }
    if (left) memmove(text->bytes, from, left);
    text->size = left;
    buffer_commit(&input->carry, (const uint8_t *)to);
    return true;
}

bool input_join(struct input *input, struct input_bytes *taken, struct error *error) {
    if (!input->from_utf16 && !join_bytes(input, taken, error)) return false;
    if (!input->knows_encoding && !read_byte_order_mark(input, taken, error)) return false;
    return !input->from_utf16 || (convert_utf16(input, taken, error) && adopt_carry(input, taken));
}

bool input_keep_rest(struct input *input, struct input_bytes *taken, size_t used, struct error *error) {
    input->offset += used;
    input->rest_size = taken->size - used;
    input->carry.size = 0;
    if (taken->state == BYTES_MAPPED || input->rest_size == 0) return true;
    /* A line that spans many buffers goes back as it is, since copying it each time would be quadratic. */
    if (used == 0 && taken->bytes == taken->storage.bytes) {
        buffer_swap(&input->carry, &taken->storage);
        input->carry.size = input->rest_size;
        return true;
    }
    return buffer_append(&input->carry, taken->bytes + used, input->rest_size, error);
}

bool input_is_serial(const struct input *input) {
    return input->compression ? input->decompressor.is_in_frame : !input->raw.is_sized;
}

void input_bytes_free(struct input_bytes *taken) {
    FREE_BUFFERS(&taken->storage, &taken->frame_storage);
    decompressor_free(&taken->decompressor);
}
