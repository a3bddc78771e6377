#include "io/compress.h"

#include <zstd.h>

enum { LARGEST_FRAME = 2 << 20 };

bool compress_buffer(struct compressor *compressor, int level, struct buffer *buffer, struct error *error) {
    if (!compressor->encoder && !(compressor->encoder = ZSTD_createCCtx())) return fail_memory(error);
    if (!buffer_reserve(buffer, 0, error)) return false;
    ZSTD_CCtx_setParameter(compressor->encoder, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(compressor->encoder, ZSTD_c_checksumFlag, 1);

    struct buffer *frames = &compressor->frames;
    frames->size = 0;
    size_t at = 0;
    for (size_t left = buffer->size / LARGEST_FRAME + 1; left > 0; left--) {
        size_t size = (buffer->size - at) / left, bound = ZSTD_compressBound(size);
        if (!buffer_reserve(frames, bound, error)) return false;
        size_t packed =
            ZSTD_compress2(compressor->encoder, buffer_end(frames), bound, buffer->bytes + at, size);
        /* With room for the worst case, only an allocation can fail. */
        if (ZSTD_isError(packed)) return fail_memory(error);
        frames->size += packed;
        at += size;
    }
    buffer_swap(buffer, frames);
    return true;
}

void compressor_free(struct compressor *compressor) {
    ZSTD_freeCCtx(compressor->encoder);
    buffer_free(&compressor->frames);
}
