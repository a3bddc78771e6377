#include "base/batch.h"

SPECIALISED void copy_apart(uint8_t *restrict target, unsigned to, const uint8_t *restrict source,
                            unsigned from, size_t length) {
    for (size_t index = 0; index < length; index++)
        store_number(target, to, index, load_number(source, from, index));
}

/* A copy in place goes through a small stage, in the direction that overwrites nothing unread. */
SPECIALISED void copy_between(uint8_t *target, unsigned to, const uint8_t *source, unsigned from,
                              size_t length) {
    enum { STAGED = 256 };
    if (target != source) {
        copy_apart(target, to, source, from, length);
        return;
    }
    for (size_t done = 0; done < length; done += STAGED) {
        uint8_t stage[STAGED * sizeof(uint64_t)];
        size_t count = smaller(STAGED, length - done), first = to > from ? length - done - count : done;
        copy_apart(stage, to, source + first * from, from, count);
        memcpy(target + first * to, stage, count * to);
    }
}

SPECIALISED void copy_to(void *target, unsigned to, struct span source) {
    FOR_WIDTH(source.width, copy_between(target, to, source.heaps, WIDTH, source.length));
}

void copy_heaps(void *target, unsigned width, struct span source) {
    if (source.length == 0) return;
    if (width == source.width)
        memmove(target, source.heaps, source.length * width);
    else
        FOR_WIDTH(width, copy_to(target, WIDTH, source));
}
