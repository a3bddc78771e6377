#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

bool read_fully_at(int descriptor, const char *name, uint64_t offset, void *target, size_t size,
                   struct error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, (uint8_t *)target + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return fail(error, ERROR_SYSTEM, "%s: the file was cut short while it was being read", name);
        if (got < 0 && errno != EINTR) return fail_system(error, name, "read");
        if (got > 0) done += (size_t)got;
    }
    return true;
}

bool write_unless_stopped(int descriptor, const char *name, uint64_t offset, struct view bytes,
                          const atomic_bool *stop, struct error *error) {
    for (size_t done = 0; done < bytes.size;) {
        const uint8_t *rest = bytes.bytes + done;
        ssize_t written = offset == AT_THE_END
                              ? write(descriptor, rest, bytes.size - done)
                              : pwrite(descriptor, rest, bytes.size - done, (off_t)(offset + done));
        if (written < 0 && errno != EAGAIN && errno != EINTR) return fail_system(error, name, "write");
        if (written < 0 && stop && *stop) return fail_stopped(error);
        if (written < 0)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, PAUSE_MILLISECONDS);
        else
            done += (size_t)written;
    }
    return true;
}

char *read_small_file(const char *path, char *text, size_t capacity) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? 0 : read(descriptor, text, capacity - 1);
    if (descriptor >= 0) close(descriptor);
    text[size > 0 ? size : 0] = '\0';
    return text;
}

int open_spool(struct error *error) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/nimsum-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        fail_system(error, SPOOL_NAME, "create");
    else
        unlink(path);
    return descriptor;
}
