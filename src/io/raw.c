#include "io/raw.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/platform.h"
#include "io/descriptor.h"

enum {
    SMALL_FILE = 64 << 10, /* read faster than it is mapped */
    PEEK_BYTES = 128 << 10,
};

bool is_regular_file(const char *path) {
    struct stat status;
    return !same_text(path, "-") && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool raw_open(struct raw_input *raw, const char *path, bool may_map, struct error *error) {
    bool is_standard = same_text(path, "-");
    *raw = (struct raw_input){.name = input_name(path), .is_borrowed = is_standard};
    raw->descriptor = is_standard ? STDIN_FILENO : open_for_polling(path);
    if (raw->descriptor < 0) return fail_system(error, raw->name, "open");

    struct stat status;
    if (fstat(raw->descriptor, &status) != 0) return fail_system(error, raw->name, "read");
    if (S_ISFIFO(status.st_mode)) advise_file(WIDEN_PIPE, raw->descriptor, 0, 0);
    raw->is_regular = S_ISREG(status.st_mode);
    off_t start = raw->is_regular ? lseek(raw->descriptor, 0, SEEK_CUR) : -1;
    if (start < 0 || status.st_size - start <= SMALL_FILE) return true;

    raw->is_sized = true;
    raw->start = raw->position = (uint64_t)start;
    raw->end = (uint64_t)status.st_size;
    advise_file(READ_FURTHER_AHEAD, raw->descriptor, 0, 0);
    void *map = may_map ? mmap(NULL, raw->end, PROT_READ, MAP_SHARED, raw->descriptor, 0) : MAP_FAILED;
    raw->map = map == MAP_FAILED ? NULL : map;
    return true;
}

void raw_close(struct raw_input *raw) {
    if (raw->map) munmap((void *)raw->map, raw->end);
    if (raw->is_borrowed && raw->is_sized) lseek(raw->descriptor, (off_t)raw->position, SEEK_SET);
    if (!raw->is_borrowed && raw->descriptor >= 0) close(raw->descriptor);
    buffer_free(&raw->ahead);
}

/* Reads until the target has `most` bytes, or has `least` and the input pauses. */
static bool fill(struct raw_input *raw, struct buffer *target, size_t least, size_t most,
                 struct error *error) {
    while (target->size < most && !raw->has_ended) {
        if ((raw->is_abandoned && *raw->is_abandoned) || (raw->stop && *raw->stop))
            return fail_stopped(error);
        struct pollfd waiting = {.fd = raw->descriptor, .events = POLLIN};
        if (!raw->is_regular && poll(&waiting, 1, PAUSE_MILLISECONDS) <= 0) {
            if (target->size >= least) break;
            continue;
        }
        ssize_t size = read(raw->descriptor, buffer_end(target), most - target->size);
        if (size < 0 && errno != EINTR && errno != EAGAIN) return fail_system(error, raw->name, "read");
        if (size > 0) target->size += (size_t)size;
        raw->has_ended = size == 0;
    }
    return true;
}

static bool read_ahead(struct raw_input *raw, size_t wanted, struct error *error) {
    struct buffer *ahead = &raw->ahead;
    if (!buffer_reserve(ahead, wanted + PEEK_BYTES, error)) return false;
    ahead->size -= raw->skipped;
    memmove(ahead->bytes, ahead->bytes + raw->skipped, ahead->size);
    raw->skipped = 0;
    if (!raw->is_sized) return fill(raw, ahead, wanted, wanted + PEEK_BYTES, error);

    size_t size = smaller(wanted + PEEK_BYTES, raw->end - raw->position) - ahead->size;
    if (!raw_read_at(raw, raw->position + ahead->size, buffer_end(ahead), size, error)) return false;
    ahead->size += size;
    return true;
}

bool raw_peek(struct raw_input *raw, size_t wanted, struct view *view, struct error *error) {
    if (raw->map) {
        *view = (struct view){raw->map + raw->position, raw->end - raw->position};
        return true;
    }
    if (raw->ahead.size - raw->skipped < wanted && !read_ahead(raw, wanted, error)) return false;
    *view = (struct view){raw->ahead.bytes + raw->skipped, raw->ahead.size - raw->skipped};
    return true;
}

void raw_skip(struct raw_input *raw, size_t size) {
    raw->position += size;
    raw->skipped = smaller(raw->skipped + size, raw->ahead.size);
}

bool raw_read(struct raw_input *raw, struct buffer *target, struct error *error) {
    target->size = smaller(raw->ahead.size - raw->skipped, target->capacity);
    if (target->size) memcpy(target->bytes, raw->ahead.bytes + raw->skipped, target->size);
    bool is_read = fill(raw, target, 1, target->capacity, error);
    raw_skip(raw, target->size);
    return is_read;
}

bool raw_is_exhausted(const struct raw_input *raw) {
    if (raw->is_sized) return raw->position == raw->end;
    return raw->has_ended && raw->skipped == raw->ahead.size;
}

bool raw_read_at(const struct raw_input *raw, uint64_t offset, void *target, size_t size,
                 struct error *error) {
    return read_fully_at(raw->descriptor, raw->name, offset, target, size, error);
}

void raw_release(const struct raw_input *raw, uint64_t from, uint64_t to) {
    if (raw->map && from < to) advise_pages(RELEASE_PAGES, raw->map + from, to - from);
}

bool raw_check_whole(const struct raw_input *raw, struct error *error) {
    struct stat status;
    return !raw->map || fstat(raw->descriptor, &status) != 0 || (uint64_t)status.st_size >= raw->end ||
           fail(error, ERROR_SYSTEM, "%s: the file was cut short while it was being read", raw->name);
}
