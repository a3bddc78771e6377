#include "io/compression.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/batch.h"

/* A gzip member does not usually say where it ends. BGZF, the gzip of bgzip and samtools, puts the member's
 * size less one in an extra field: the two bytes that follow this header. Any gzip reader skips the field. */
#define BGZF_HEADER "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"
enum { BGZF_SIZE_AT = sizeof BGZF_HEADER - 1, BGZF_HEADER_SIZE = BGZF_SIZE_AT + 2, BGZF_LARGEST = 64 << 10 };

enum {
    /* The most plain bytes in a frame that is written. A gzip member must fit even if they do not shrink. */
    ZSTD_FRAME_BYTES = 2 << 20,
    GZIP_MEMBER_BYTES = BGZF_LARGEST - 256,

    LARGEST_PARALLEL_FRAME = 4 << 20, /* also bounds what a false content size can allocate */
    LARGEST_PZSTD_FRAME = 17 << 20,   /* pzstd cuts at 8 MiB by default, and at 16 up to level 16 */
    PZSTD_MARK_SIZE = 12,
    LONGEST_HEADER = PZSTD_MARK_SIZE + 18,
    GZIP_FLAGS_AT = 3,
};

struct gzip_encoder {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
};

static bool append_zstd(struct compressor *compressor, int level, struct view plain, struct buffer *frames,
                        struct error *error) {
    size_t bound = ZSTD_compressBound(plain.size);
    if (!compressor->zstd && !(compressor->zstd = ZSTD_createCCtx())) return fail_memory(error);
    if (!buffer_reserve(frames, bound, error)) return false;
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
    /* Digits repeat by chance, and such short matches take longer to code than they are worth. The default
     * level therefore keeps a table so small that it finds only near matches, such as the keys of JSON. */
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_hashLog, level == DEFAULT_ZSTD_LEVEL ? 6 : 0);
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_minMatch, level == DEFAULT_ZSTD_LEVEL ? 7 : 0);
    size_t packed = ZSTD_compress2(compressor->zstd, buffer_end(frames), bound, plain.bytes, plain.size);
    /* With room for the worst case, only an allocation can fail. */
    if (ZSTD_isError(packed)) return fail_memory(error);
    frames->size += packed;
    return true;
}

static bool append_gzip(struct compressor *compressor, struct view plain, struct buffer *members,
                        struct error *error) {
    if (!compressor->gzip && !(compressor->gzip = calloc(1, sizeof *compressor->gzip)))
        return fail_memory(error);
    if (!buffer_reserve(members, BGZF_LARGEST, error)) return false;
    uint8_t *member = memcpy(buffer_end(members), BGZF_HEADER, BGZF_SIZE_AT);
    struct isal_zstream *stream = &compressor->gzip->stream;
    isal_deflate_stateless_init(stream);
    stream->gzip_flag = IGZIP_GZIP_NO_HDR;
    stream->level = 2;
    stream->level_buf = compressor->gzip->tables;
    stream->level_buf_size = sizeof compressor->gzip->tables;
    stream->next_in = (uint8_t *)plain.bytes;
    stream->avail_in = (uint32_t)plain.size;
    stream->next_out = member + BGZF_HEADER_SIZE;
    stream->avail_out = BGZF_LARGEST - BGZF_HEADER_SIZE;
    if (isal_deflate_stateless(stream) != COMP_OK)
        return fail(error, ERROR_SYSTEM, "the gzip library could not compress the output");
    store_number(member + BGZF_SIZE_AT, 2, 0, (uint64_t)(stream->next_out - member - 1));
    buffer_commit(members, stream->next_out);
    return true;
}

bool compress_buffer(struct compressor *compressor, enum compression compression, int level,
                     struct buffer *buffer, struct error *error) {
    if (!buffer_reserve(buffer, 0, error)) return false;
    buffer_swap(buffer, &compressor->plain);
    buffer->size = 0;
    struct view rest = {compressor->plain.bytes, compressor->plain.size};
    size_t most = compression == GZIP_COMPRESSION ? GZIP_MEMBER_BYTES : ZSTD_FRAME_BYTES;
    for (size_t left = rest.size / most + 1; left > 0; left--) {
        struct view piece = {rest.bytes, rest.size / left};
        if (!(compression == GZIP_COMPRESSION ? append_gzip(compressor, piece, buffer, error)
                                              : append_zstd(compressor, level, piece, buffer, error)))
            return false;
        rest = (struct view){rest.bytes + piece.size, rest.size - piece.size};
    }
    return true;
}

void compressor_free(struct compressor *compressor) {
    ZSTD_freeCCtx(compressor->zstd);
    free(compressor->gzip);
    buffer_free(&compressor->plain);
}

struct gzip_decoder {
    struct inflate_state state;
    struct isal_gzip_header header; /* isal_inflate() would forget it between two pieces of input */
    bool is_past_header;
};

enum compression compression_of(struct view start) {
    if (start.size >= 2 && start.bytes[0] == 0x1f && start.bytes[1] == 0x8b) return GZIP_COMPRESSION;
    uint64_t magic =
        start.size < COMPRESSION_MAGIC_SIZE ? 0 : load_number(start.bytes, COMPRESSION_MAGIC_SIZE, 0);
    return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START
               ? ZSTD_COMPRESSION
               : NO_COMPRESSION;
}

/* Each of the two measures returns the size of the frame that opens the bytes, or 0 if the frame must stream.
 * A size past the bytes is only a request for so many.
 *
 * A zstd frame is measured by the headers of its blocks (RFC 8878, section 3.1.1). One that states no content
 * size is mostly endless, unless pzstd has put its mark, a skippable frame, in front. */
static size_t measure_zstd(struct view bytes, size_t *content_size) {
    enum { BLOCK_HEADER = 3, REPEATED = 1, COMPRESSED = 2, HAS_CHECKSUM = 4, CHECKSUM_SIZE = 4 };
    static const uint8_t dictionary_id_sizes[] = {0, 1, 2, 4}, content_size_sizes[] = {0, 2, 4, 8};
    bool is_marked = load_number(bytes.bytes, 8, 0) == (UINT64_C(4) << 32 | ZSTD_MAGIC_SKIPPABLE_START);
    size_t at = is_marked ? PZSTD_MARK_SIZE : 0,
           most = is_marked ? LARGEST_PZSTD_FRAME : LARGEST_PARALLEL_FRAME;
    size_t stated = ZSTD_getFrameContentSize(bytes.bytes + at, bytes.size - at), bound = 0;
    if (load_number(bytes.bytes + at, 4, 0) != ZSTD_MAGICNUMBER || (stated > most && !is_marked)) return 0;
    unsigned descriptor = bytes.bytes[at + COMPRESSION_MAGIC_SIZE], is_single_segment = descriptor >> 5 & 1;
    at += COMPRESSION_MAGIC_SIZE + 1U + !is_single_segment + dictionary_id_sizes[descriptor & 3] +
          larger(content_size_sizes[descriptor >> 6], is_single_segment);
    for (bool is_last = false; !is_last;) {
        if (at > 2 * most) return 0;
        if (at + BLOCK_HEADER > bytes.size) return at + BLOCK_HEADER;
        size_t header = load_number(bytes.bytes + at - 1, 4, 0) >> 8, type = header >> 1 & 3,
               size = header >> 3;
        bound += type == COMPRESSED ? ZSTD_BLOCKSIZE_MAX : size;
        at += BLOCK_HEADER + (type == REPEATED ? 1 : size);
        is_last = header & 1;
    }
    *content_size = smaller(stated, bound);
    return *content_size > most ? 0 : at + (descriptor & HAS_CHECKSUM ? CHECKSUM_SIZE : 0);
}

/* A BGZF member states its size in its header, whose time and system vary, and its content's at its end. */
static size_t measure_gzip(struct view bytes, size_t *content_size) {
    enum { EXTRA_AT = 10, TRAILER_SIZE = 8 };
    size_t size = load_number(bytes.bytes + BGZF_SIZE_AT, 2, 0) + 1;
    if (memcmp(bytes.bytes, BGZF_HEADER, GZIP_FLAGS_AT + 1) != 0 || size <= BGZF_HEADER_SIZE + TRAILER_SIZE ||
        memcmp(bytes.bytes + EXTRA_AT, &BGZF_HEADER[EXTRA_AT], BGZF_SIZE_AT - EXTRA_AT) != 0)
        return 0;
    *content_size = size > bytes.size ? 0 : load_number(bytes.bytes + size - 4, 4, 0);
    return *content_size <= BGZF_LARGEST ? size : 0;
}

bool find_frame(enum compression compression, struct raw_input *raw, struct view *frame, size_t *content_size,
                struct error *error) {
    for (size_t size = LONGEST_HEADER; raw_peek(raw, size, frame, error);) {
        if (frame->size < size)
            size = 0;
        else
            size = (compression == GZIP_COMPRESSION ? measure_gzip : measure_zstd)(*frame, content_size);
        if (size > frame->size) continue;
        frame->size = size;
        return true;
    }
    return false;
}

#define WINDOW_TOO_LARGE "this zstd frame needs a window past the limit of 2 GiB (--long=31)"

/* Each of the two decoders begins a frame unless it is in one. It then passes over the bytes that it uses.
 *
 * zstd checks the window only if it cannot decode the frame in one go, which depends on how the bytes arrive.
 * RFC 8878, section 3.1.1.1. */
static bool decode_zstd(struct decompressor *decompressor, struct raw_input *raw, struct view packed,
                        struct buffer *plain, struct error *error) {
    if (!decompressor->is_in_frame) {
        if (packed.size > 5 && load_number(packed.bytes, 4, 0) == ZSTD_MAGICNUMBER &&
            !(packed.bytes[4] & 0x20) && packed.bytes[5] > (LARGEST_ZSTD_WINDOW_LOG - 10) << 3)
            return fail(error, ERROR_INPUT, WINDOW_TOO_LARGE);
        if (!decompressor->zstd && !(decompressor->zstd = ZSTD_createDCtx())) return fail_memory(error);
        ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only);
        ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax, LARGEST_ZSTD_WINDOW_LOG);
    }
    ZSTD_inBuffer input = {packed.bytes, packed.size, 0};
    ZSTD_outBuffer output = {buffer_end(plain), plain->capacity - plain->size, 0};
    size_t code = ZSTD_decompressStream(decompressor->zstd, &output, &input);
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return fail(error, ERROR_MEMORY, "out of memory for the zstd window");
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
        return fail(error, ERROR_INPUT, WINDOW_TOO_LARGE);
    if (ZSTD_isError(code))
        return fail(error, ERROR_INPUT, "this zstd frame is damaged (%s)", ZSTD_getErrorName(code));
    decompressor->is_in_frame = code != 0;
    raw_skip(raw, input.pos);
    plain->size += output.pos;
    return true;
}

/* A reserved flag may announce a field that cannot be skipped. RFC 1952, section 2.3.1.2. */
static bool decode_gzip(struct decompressor *decompressor, struct raw_input *raw, struct view packed,
                        struct buffer *plain, struct error *error) {
    enum { RESERVED_FLAGS = 0xe0 };
    if (!decompressor->gzip && !(decompressor->gzip = calloc(1, sizeof *decompressor->gzip)))
        return fail_memory(error);
    struct gzip_decoder *gzip = decompressor->gzip;
    struct inflate_state *state = &gzip->state;
    if (!decompressor->is_in_frame) {
        if (packed.size > GZIP_FLAGS_AT && packed.bytes[GZIP_FLAGS_AT] & RESERVED_FLAGS)
            return fail(error, ERROR_INPUT, "this gzip member is damaged (its header sets a reserved flag)");
        isal_inflate_init(state);
        isal_gzip_header_init(&gzip->header);
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
        gzip->is_past_header = false;
    }
    size_t offered = state->avail_in = (uint32_t)smaller(packed.size, INT32_MAX);
    state->next_in = (uint8_t *)packed.bytes;
    state->next_out = buffer_end(plain);
    state->avail_out = (uint32_t)(plain->capacity - plain->size);
    int code = gzip->is_past_header ? isal_inflate(state) : isal_read_gzip_header(state, &gzip->header);
    if (code != ISAL_DECOMP_OK && code != ISAL_END_INPUT)
        return fail(error, ERROR_INPUT, "this gzip member is damaged%s",
                    code == ISAL_INCORRECT_CHECKSUM ? " (its checksum is wrong)" : "");
    gzip->is_past_header |= code == ISAL_DECOMP_OK;
    decompressor->is_in_frame = state->block_state != ISAL_BLOCK_FINISH;
    raw_skip(raw, offered - state->avail_in);
    plain->size = plain->capacity - state->avail_out;
    return true;
}

/* Tapes and some archivers fill a gzip file's last block with zeros, which the gzip tool skips too. */
static bool peek_at_frame(enum compression compression, struct raw_input *raw, struct view *packed,
                          struct error *error) {
    for (size_t zeros = 1; zeros; raw_skip(raw, zeros)) {
        if (!raw_peek(raw, LONGEST_HEADER, packed, error)) return false;
        for (zeros = 0; compression == GZIP_COMPRESSION && zeros < packed->size && packed->bytes[zeros] == 0;)
            zeros++;
    }
    return true;
}

bool decompress_some(struct decompressor *decompressor, enum compression compression, struct raw_input *raw,
                     struct buffer *plain, struct error *error) {
    const char *name = compression_name(compression),
               *frame = compression == GZIP_COMPRESSION ? "member" : "frame";
    do {
        struct view packed;
        size_t size_before = plain->size;
        if (decompressor->is_in_frame) {
            if (!raw_peek(raw, 1, &packed, error)) return false;
        } else {
            if (!peek_at_frame(compression, raw, &packed, error)) return false;
            if (packed.size == 0) return true;
            decompressor->frame_start = raw->position;
            if (compression_of(packed) != compression) {
                fail(error, ERROR_INPUT, "the bytes after the last %s %s are not a %s", name, frame, frame);
                return error_at_offset(error, raw->name, raw->position - raw->start);
            }
        }
        if (!(compression == GZIP_COMPRESSION ? decode_gzip : decode_zstd)(decompressor, raw, packed, plain,
                                                                           error))
            return error_at_offset(error, raw->name, decompressor->frame_start - raw->start);
        /* A frame that is cut short raises no error: it only stops making progress. */
        if (decompressor->is_in_frame && packed.size == 0 && plain->size == size_before) {
            fail(error, ERROR_INPUT, "the file ends inside a %s %s: it was cut short", name, frame);
            return error_at_offset(error, raw->name, raw->position - raw->start);
        }
    } while (decompressor->is_in_frame && plain->size < plain->capacity);
    return true;
}

void decompressor_free(struct decompressor *decompressor) {
    ZSTD_freeDCtx(decompressor->zstd);
    free(decompressor->gzip);
}
