/* zstd and gzip. Here a gzip member is called a frame too. */
#pragma once

#include "io/raw.h"

enum compression { NO_COMPRESSION, ZSTD_COMPRESSION, GZIP_COMPRESSION };

static inline const char *compression_name(enum compression compression) {
    return compression == ZSTD_COMPRESSION ? "zstd" : compression == GZIP_COMPRESSION ? "gzip" : "none";
}

enum { DEFAULT_ZSTD_LEVEL = 1, HIGHEST_ZSTD_LEVEL = 22, COMPRESSION_MAGIC_SIZE = 4 };

/* A zeroed compressor is valid. */
struct compressor {
    struct ZSTD_CCtx_s *zstd;
    struct gzip_encoder *gzip;
    struct buffer plain; /* the bytes that were compressed last */
};

/* Replaces the buffer's bytes with at least one frame. The frames are small, independent and checksummed, and
 * state their size, so that threads can compress them, and later decompress them, side by side. Only zstd has
 * a level. */
bool compress_buffer(struct compressor *compressor, enum compression compression, int level,
                     struct buffer *buffer, struct error *error);
void compressor_free(struct compressor *compressor);

enum compression compression_of(struct view start);

/* Shows the next frame, if it is small and its end can be found without decoding it, as in the files of
 * nimsum, pzstd and bgzip; else the size is 0. Any thread can decode it, to at most `content_size` bytes. */
bool find_frame(enum compression compression, struct raw_input *raw, struct view *frame, size_t *content_size,
                struct error *error);

/* A zeroed decompressor is valid. */
struct decompressor {
    bool is_in_frame;
    uint64_t frame_start;
    struct ZSTD_DCtx_s *zstd;
    struct gzip_decoder *gzip;
};

/* Decodes into the buffer, which it does not enlarge, until the buffer is full or a frame ends. */
bool decompress_some(struct decompressor *decompressor, enum compression compression, struct raw_input *raw,
                     struct buffer *plain, struct error *error);
void decompressor_free(struct decompressor *decompressor);
