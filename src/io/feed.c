#include "io/feed.h"

/* Gives the slice the carry's buffer, and the carry the slice's old one. */
static void adopt_carry(struct feed *feed, struct slice *slice) {
    buffer_swap(&feed->carry, &slice->storage);
    slice->state = SLICE_READY;
    slice->bytes = slice->storage.bytes;
    slice->size = slice->storage.size;
}

static bool join_bytes(struct feed *feed, struct slice *slice, struct error *error) {
    size_t rest = feed->rest_size;
    if (rest == 0) return true;
    if (slice->state != SLICE_MAPPED) {
        size_t headroom = slice->storage.size;
        if (rest > headroom) {
            if (!buffer_append(&feed->carry, slice->bytes, slice->size, error)) return false;
            adopt_carry(feed, slice);
            return true;
        }
        memcpy(slice->storage.bytes + headroom - rest, feed->carry.bytes, rest);
    }
    slice->bytes -= rest;
    slice->size += rest;
    return true;
}

static void read_byte_order_mark(struct feed *feed, struct slice *slice) {
    if (slice->size < 3 && !slice->is_last) return;
    bool is_little = slice->size >= 2 && memcmp(slice->bytes, "\xff\xfe", 2) == 0;
    bool is_big = slice->size >= 2 && memcmp(slice->bytes, "\xfe\xff", 2) == 0;
    bool is_utf8 = slice->size >= 3 && memcmp(slice->bytes, "\xef\xbb\xbf", 3) == 0;
    feed->encoding = is_little || is_big ? ENCODING_UTF16 : ENCODING_BYTES;
    feed->utf16.is_big_endian = is_big;
    feed->offset = is_utf8 ? 3 : feed->encoding == ENCODING_UTF16 ? 2 : 0;
    feed->rest_size = feed->carry.size = 0;
    slice->bytes += feed->offset;
    slice->size -= feed->offset;
}

bool feed_join(struct feed *feed, struct slice *slice, struct error *error) {
    if (feed->encoding != ENCODING_UTF16 && !join_bytes(feed, slice, error)) return false;
    if (feed->encoding == ENCODING_UNKNOWN) read_byte_order_mark(feed, slice);
    if (feed->encoding != ENCODING_UTF16) return true;
    if (!utf16_append(&feed->utf16, (struct view){slice->bytes, slice->size}, slice->is_last, &feed->carry,
                      error))
        return false;
    adopt_carry(feed, slice);
    return true;
}

bool feed_keep_rest(struct feed *feed, struct slice *slice, size_t used, struct error *error) {
    feed->offset += used;
    feed->rest_size = slice->size - used;
    feed->carry.size = 0;
    if (slice->state == SLICE_MAPPED || feed->rest_size == 0) return true;
    /* A line that spans many slices goes back as it is, since copying it each time would be quadratic. */
    if (used == 0 && slice->bytes == slice->storage.bytes) {
        buffer_swap(&feed->carry, &slice->storage);
        feed->carry.size = feed->rest_size;
        return true;
    }
    return buffer_append(&feed->carry, slice->bytes + used, feed->rest_size, error);
}
