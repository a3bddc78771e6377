#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/descriptor.h"

enum {
    SMALL_FILE = 64 << 10, /* read faster than it is mapped */
    PEEK_BYTES = 128 << 10,
    PAUSE_MILLISECONDS = 20,
};

static void map_file(struct source *source) {
    void *map = mmap(NULL, source->end, PROT_READ, MAP_SHARED, source->descriptor, 0);
    source->map = map == MAP_FAILED ? NULL : map;
}

bool source_open(struct source *source, const char *path, bool may_map, struct error *error) {
    bool is_standard = same_text(path, "-");
    *source = (struct source){.name = is_standard ? "<stdin>" : path, .is_borrowed = is_standard};
    source->descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0) return fail_system(error, source->name, "open");

    struct stat status;
    if (fstat(source->descriptor, &status) != 0) return fail_system(error, source->name, "read");
    if (S_ISFIFO(status.st_mode)) widen_pipe(source->descriptor);
    source->is_regular = S_ISREG(status.st_mode);
    off_t start = source->is_regular ? lseek(source->descriptor, 0, SEEK_CUR) : -1;
    if (start < 0 || status.st_size - start <= SMALL_FILE) return true;

    source->is_sized = true;
    source->start = source->position = (uint64_t)start;
    source->end = (uint64_t)status.st_size;
    if (may_map) map_file(source);
    return true;
}

void source_close(struct source *source) {
    if (source->map) munmap((void *)source->map, source->end);
    if (source->is_borrowed && source->is_sized) lseek(source->descriptor, (off_t)source->position, SEEK_SET);
    if (!source->is_borrowed && source->descriptor >= 0) close(source->descriptor);
    buffer_free(&source->ahead);
}

static bool is_readable_soon(const struct source *source) {
    struct pollfd waiting = {.fd = source->descriptor, .events = POLLIN};
    return source->is_regular || poll(&waiting, 1, PAUSE_MILLISECONDS) > 0;
}

/* Reads what is there, which may be nothing. */
static bool read_once(struct source *source, struct buffer *target, size_t most, struct error *error) {
    ssize_t size = read(source->descriptor, buffer_end(target), most);
    if (size < 0) return errno == EINTR || errno == EAGAIN || fail_system(error, source->name, "read");
    target->size += (size_t)size;
    source->has_ended = size == 0;
    return true;
}

/* Reads until the target has `most` bytes, or has `least` and the input pauses. */
static bool fill(struct source *source, struct buffer *target, size_t least, size_t most,
                 struct error *error) {
    while (target->size < most && !source->has_ended) {
        if (atomic_load(&source->is_abandoned)) return fail(error, ERROR_STOPPED, "stopped");
        if (!is_readable_soon(source)) {
            if (target->size >= least) break;
        } else if (!read_once(source, target, most - target->size, error)) {
            return false;
        }
    }
    return true;
}

static bool read_ahead(struct source *source, size_t wanted, struct error *error) {
    struct buffer *ahead = &source->ahead;
    if (!buffer_reserve(ahead, wanted + PEEK_BYTES, error)) return false;
    ahead->size -= source->skipped;
    memmove(ahead->bytes, ahead->bytes + source->skipped, ahead->size);
    source->skipped = 0;
    if (!source->is_sized) return fill(source, ahead, wanted, wanted + PEEK_BYTES, error);

    size_t size = smaller(wanted + PEEK_BYTES, source->end - source->position) - ahead->size;
    if (!source_read_at(source, source->position + ahead->size, buffer_end(ahead), size, error)) return false;
    ahead->size += size;
    return true;
}

bool source_peek(struct source *source, size_t wanted, struct view *view, struct error *error) {
    if (source->map) {
        *view = (struct view){source->map + source->position, source->end - source->position};
        return true;
    }
    if (source->ahead.size - source->skipped < wanted && !read_ahead(source, wanted, error)) return false;
    *view = (struct view){source->ahead.bytes + source->skipped, source->ahead.size - source->skipped};
    return true;
}

void source_skip(struct source *source, size_t size) {
    source->position += size;
    source->skipped = smaller(source->skipped + size, source->ahead.size);
}

bool source_read(struct source *source, struct buffer *target, size_t wanted, struct error *error) {
    size_t start = target->size, peeked = smaller(source->ahead.size - source->skipped, wanted);
    if (!buffer_reserve(target, wanted, error)) return false;
    if (peeked && !buffer_append(target, source->ahead.bytes + source->skipped, peeked, error)) return false;
    bool is_read = fill(source, target, start + 1, start + wanted, error);
    source_skip(source, target->size - start);
    return is_read;
}

bool source_is_exhausted(const struct source *source) {
    if (source->is_sized) return source->position == source->end;
    return source->has_ended && source->skipped == source->ahead.size;
}

bool source_read_at(const struct source *source, uint64_t offset, void *target, size_t size,
                    struct error *error) {
    return read_fully_at(source->descriptor, source->name, offset, target, size, error);
}

void source_release(const struct source *source, uint64_t from, uint64_t to) {
    if (source->map && from < to) madvise((void *)(source->map + from), to - from, MADV_DONTNEED);
}

bool source_check_whole(const struct source *source, struct error *error) {
    struct stat status;
    return !source->map || fstat(source->descriptor, &status) != 0 ||
           (uint64_t)status.st_size >= source->end ||
           fail(error, ERROR_SYSTEM, "%s: the file was cut short while it was being read", source->name);
}
