#include "base/batch.h"

SPECIALISED void copy_between(void *target, unsigned to, const void *source, unsigned from, size_t length) {
    if (target == source && to > from)
        for (size_t index = length; index-- > 0;)
            store_number(target, to, index, load_number(source, from, index));
    else
        for (size_t index = 0; index < length; index++)
            store_number(target, to, index, load_number(source, from, index));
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
