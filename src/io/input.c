#include "io/input.h"

bool input_open(struct input *input, const char *path, bool may_map, size_t slice_size, struct error *error) {
    *input = (struct input){.slice_size = slice_size};
    struct view start;
    if (!source_open(&input->source, path, may_map, error)) return false;
    if (!source_peek(&input->source, ZSTD_MAGIC_SIZE, &start, error)) return false;
    input->is_compressed = is_zstd(start);
    return true;
}

void input_close(struct input *input) {
    decoder_free(input->decompressor.stream);
    source_close(&input->source);
}

void input_take_nothing(const struct input *input, struct slice *slice) {
    const struct source *source = &input->source;
    bool is_mapped = source->map && !input->is_compressed;
    slice->state = is_mapped ? SLICE_MAPPED : SLICE_READY;
    slice->bytes = is_mapped ? source->map + source->position : (const uint8_t *)"";
    slice->size = slice->storage.size = 0;
    slice->source_start = slice->source_end = source->position;
    slice->is_last = input->has_ended;
}

static bool take_plain(struct source *source, struct slice *slice, size_t wanted, struct error *error) {
    if (source->is_sized) {
        slice->state = source->map ? SLICE_MAPPED : SLICE_UNREAD;
        slice->size = smaller(wanted, source->end - source->position);
        source_skip(source, slice->size);
        return true;
    }
    if (!slice_reserve(slice, wanted, wanted, error)) return false;
    bool is_read = source_read(source, &slice->storage, wanted, error);
    slice->size = slice->storage.size - wanted;
    slice->storage.size = wanted;
    return is_read;
}

bool input_take(struct input *input, struct slice *slice, struct error *error) {
    struct source *source = &input->source;
    input_take_nothing(input, slice);
    if (input->has_ended) return true;
    bool is_taken = input->is_compressed
                        ? decompress_take(&input->decompressor, source, slice, input->slice_size, error)
                        : take_plain(source, slice, input->slice_size, error);
    slice->source_end = source->position;
    slice->is_last = input->has_ended =
        is_taken && source_is_exhausted(source) && !input->decompressor.is_in_frame;
    return is_taken;
}

/* The kernel maps 64 KiB around each fault. Taking the faults here keeps them out of the ordered steps. */
static void fault_in(const struct slice *slice) {
    const volatile uint8_t *bytes = slice->bytes;
    for (size_t at = 0; at < slice->size; at += 64 << 10) (void)bytes[at];
    if (slice->size) (void)bytes[slice->size - 1];
}

static bool read_slice(const struct input *input, struct slice *slice, struct error *error) {
    size_t size = slice->size;
    uint8_t *target = slice_reserve(slice, input->slice_size, size, error);
    if (!target || !source_read_at(&input->source, slice->source_start, target, size, error)) return false;
    slice->size = size;
    return true;
}

bool input_load(const struct input *input, struct slice *slice, struct error *error) {
    bool is_loaded = true;
    if (slice->state == SLICE_MAPPED) fault_in(slice);
    if (slice->state == SLICE_UNREAD) is_loaded = read_slice(input, slice, error);
    if (slice->state == SLICE_PACKED)
        is_loaded = decompress_frames(&input->source, slice, input->slice_size, error);
    slice->is_last &= is_loaded;
    return is_loaded;
}

bool input_is_serial(const struct input *input) {
    return input->is_compressed ? input->decompressor.is_in_frame : !input->source.is_sized;
}

void slice_free(struct slice *slice) {
    buffer_free(&slice->storage);
    buffer_free(&slice->frame_storage);
    decoder_free(slice->decoder);
}
