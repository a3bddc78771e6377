#include "base/npy_type.h"

#include <stdio.h>

#include "base/batch.h"

static const struct npy_integer integers[] = {
    {"u8", "'|u1'", 1, UINT8_MAX},   {"i16", "'<i2'", 2, INT16_MAX},  {"i32", "'<i4'", 4, INT32_MAX},
    {"i64", "'<i8'", 8, INT64_MAX},  {"u64", "'<u8'", 8, UINT64_MAX}, {"i8", "'|i1'", 1, INT8_MAX},
    {"u16", "'<u2'", 2, UINT16_MAX}, {"u32", "'<u4'", 4, UINT32_MAX},
};

const struct npy_integer *npy_integer_at(size_t index) {
    return index < COUNT_OF(integers) ? &integers[index] : NULL;
}

const struct npy_integer *npy_integer_named(const char *name) {
    for (size_t index = 0; index < COUNT_OF(integers); index++)
        if (same_text(name, integers[index].name)) return &integers[index];
    return NULL;
}

const struct npy_integer *npy_integer_for(uint64_t largest) {
    const struct npy_integer *integer = integers;
    while (integer->largest < largest) integer++;
    return integer;
}

bool npy_write_header(struct buffer *buffer, const char *description, uint64_t rows, const uint64_t *columns,
                      struct error *error) {
    enum { PREFIX = NPY_MAGIC_SIZE + 4, ROOM_BESIDE_DESCRIPTION = 104, ALIGNMENT = 64 };
    char shape[48];
    if (columns)
        snprintf(shape, sizeof shape, "%" PRIu64 ", %" PRIu64, rows, *columns);
    else
        snprintf(shape, sizeof shape, "%" PRIu64 ",", rows);

    size_t size = round_up(PREFIX + strlen(description) + ROOM_BESIDE_DESCRIPTION, ALIGNMENT);
    size_t end = buffer->size + size;
    uint8_t prefix[PREFIX] = NPY_MAGIC "\x01";
    store_number(prefix + PREFIX - 2, 2, 0, size - PREFIX);
    return buffer_append(buffer, prefix, PREFIX, error) &&
           buffer_print(buffer, error, "{'descr': %s, 'fortran_order': False, 'shape': (%s), }", description,
                        shape) &&
           buffer_print(buffer, error, "%*s\n", (int)(end - buffer->size - 1), "");
}
