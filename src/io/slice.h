/* One task's share of an input's plain bytes. A zeroed slice is valid, and keeps its buffers between uses. */
#pragma once

#include "io/source.h"

enum slice_state {
    SLICE_READY,
    SLICE_MAPPED, /* ready too, but its pages may not be in memory yet */
    SLICE_UNREAD,
    SLICE_PACKED,
};

struct slice {
    enum slice_state state;
    const uint8_t *bytes;
    size_t size;
    bool is_last;
    uint64_t source_start, source_end; /* where it came from in the raw bytes */

    struct buffer
        storage; /* holds the bytes, unless they are mapped, after room for the previous task's rest */

    struct view frames; /* whole zstd frames */
    struct buffer frame_storage;
    struct ZSTD_DCtx_s *decoder;
};

/* Makes room for `size` bytes after `headroom`, and leaves the slice empty. Returns null on failure. */
static inline uint8_t *slice_reserve(struct slice *slice, size_t headroom, size_t size, struct error *error) {
    slice->size = 0;
    if (!buffer_resize(&slice->storage, headroom, error) || !buffer_reserve(&slice->storage, size, error))
        return NULL;
    slice->bytes = buffer_end(&slice->storage);
    return buffer_end(&slice->storage);
}
