#include "engine/move_array_file.h"

#include <sys/stat.h>

#include "format/npy/npy.h"
#include "io/raw.h"

enum { HEADER_BYTES = 4 << 10, STEP_BYTES = 64 << 10 /* which stay in the cache until they are parted */ };

struct move_array_file {
    struct move_supply supply;
    const struct kernel *kernel;
    struct raw_input raw;
    struct npy_header header;
};

static bool fetch(struct move_supply *supply, uint64_t first, size_t count, struct fetched_moves *moves,
                  struct error *error) {
    const struct move_array_file *file = (const struct move_array_file *)supply;
    const struct npy_header *header = &file->header;
    size_t width = moves->heap_width = moves->take_width = header->element.size, row_size = 2 * width;
    count = smaller(count, header->shape[0] - smaller(first, header->shape[0]));
    if (!buffer_resize(&moves->heaps, count * width, error) ||
        !buffer_resize(&moves->takes, count * width, error))
        return false;
    _Alignas(64) uint8_t rows[STEP_BYTES];
    const struct move_column columns[] = {
        {rows + width * header->is_take_first, (ptrdiff_t)row_size, header->element},
        {rows + width * !header->is_take_first, (ptrdiff_t)row_size, header->element}};
    for (size_t done = 0, some; done < count; done += some) {
        some = smaller(STEP_BYTES / row_size, count - done);
        if (!raw_read_at(&file->raw, header->size + (first + done) * row_size, rows, some * row_size, error))
            return false;
        read_moves(file->kernel, columns, 0, some, moves->heaps.bytes + done * width,
                   moves->takes.bytes + done * width);
    }
    return true;
}

static bool count_moves(struct move_supply *supply, uint64_t *count, struct error *error) {
    (void)error;
    *count = ((const struct move_array_file *)supply)->header.shape[0];
    return true;
}

static void close_file(struct move_supply *supply) {
    raw_close(&((struct move_array_file *)supply)->raw);
    free(supply);
}

struct move_supply *move_array_file_open(const char *path, const struct kernel *kernel) {
    /* A pipe must not be opened twice. */
    struct stat status;
    if (same_text(path, "-") || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
    struct move_array_file *file = malloc(sizeof *file);
    if (!file) return NULL;
    *file = (struct move_array_file){{path, 0, false, fetch, count_moves, close_file}, .kernel = kernel};
    uint8_t bytes[HEADER_BYTES];
    struct view start = {bytes, smaller(sizeof bytes, (uint64_t)status.st_size)};
    struct error ignored;
    if (raw_open(&file->raw, path, false, &ignored) &&
        raw_read_at(&file->raw, 0, bytes, start.size, &ignored) &&
        npy_holds_rows_of_moves(start, (uint64_t)status.st_size, &file->header))
        return &file->supply;
    close_file(&file->supply);
    return NULL;
}
