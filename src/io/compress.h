/* Writing zstd: independent, checksummed frames, small enough for threads to decode side by side. */
#pragma once

#include "base/buffer.h"

enum { DEFAULT_ZSTD_LEVEL = 1, HIGHEST_ZSTD_LEVEL = 22 };

/* A zeroed compressor is valid. */
struct compressor {
    struct ZSTD_CCtx_s *encoder;
    struct buffer frames;
};

/* Replaces the buffer's bytes with at least one frame. */
bool compress_buffer(struct compressor *compressor, int level, struct buffer *buffer, struct error *error);
void compressor_free(struct compressor *compressor);
