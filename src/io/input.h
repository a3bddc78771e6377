/* An input as a series of slices. Taking one is done in order and is cheap where it can be; loading is
 * parallel. */
#pragma once

#include "io/decompress.h"

struct input {
    struct source source;
    size_t slice_size;
    bool is_compressed;
    struct decompressor decompressor;
    bool has_ended;
};

/* Close the input even if this fails. */
bool input_open(struct input *input, const char *path, bool may_map, size_t slice_size, struct error *error);
void input_close(struct input *input);

/* If these fail, the slice holds the bytes before the fault. After the last slice come empty ones, also last.
 */
bool input_take(struct input *input, struct slice *slice, struct error *error);
bool input_load(const struct input *input, struct slice *slice, struct error *error);

/* Takes an empty slice. */
void input_take_nothing(const struct input *input, struct slice *slice);

/* Whether taking is real work, which one thread had best keep to itself. */
bool input_is_serial(const struct input *input);

void slice_free(struct slice *slice);
