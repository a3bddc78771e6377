#include "base/platform.h"

#include <fcntl.h>
#include <sys/mman.h>

#if NIMSUM_LINUX
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

const uint8_t *find_last_byte(const uint8_t *bytes, uint8_t wanted, size_t size) {
    return memrchr(bytes, wanted, size);
}

/* Asking for the first thread's attributes reads a file in /proc, so its limit is asked for instead. */
size_t stack_size(void) {
    struct rlimit limit;
    if (syscall(SYS_gettid) == getpid()) return getrlimit(RLIMIT_STACK, &limit) == 0 ? limit.rlim_cur : 0;
    pthread_attr_t attributes;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size;
}

/* Older headers lack POPULATE_WRITE, and older kernels refuse it. glibc ignores POSIX_MADV_DONTNEED. */
void advise_pages(enum page_advice advice, const void *memory, size_t size) {
    enum { POPULATE_WRITE = 23 };
    static const int codes[] = {[PREFER_HUGE_PAGES] = MADV_HUGEPAGE,
                                [PREPARE_PAGES] = POPULATE_WRITE,
                                [RELEASE_PAGES] = MADV_DONTNEED};
    madvise((void *)memory, size, codes[advice]);
}

void advise_file(enum file_advice advice, int descriptor, uint64_t offset, size_t size) {
    enum { EXT4_MAGIC = 0xef53, WORTH_A_CALL = 128 << 10 };
    struct statfs system;
    /* The same advice on a mapping, MADV_SEQUENTIAL, doubles the time. */
    if (advice == READ_FURTHER_AHEAD) posix_fadvise(descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
    if (advice == WIDEN_PIPE) fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);
    /* ext4 otherwise accounts for each block by itself, which is a third of a write. On a network file system
     * the call would cost a round trip, and on Btrfs it would turn compression off. */
    if (advice == PREPARE_TO_WRITE && size >= WORTH_A_CALL && fstatfs(descriptor, &system) == 0 &&
        system.f_type == EXT4_MAGIC)
        fallocate(descriptor, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
    /* POSIX_FADV_DONTNEED would start it too, but would also drop from the cache what may be read next. */
    if (advice == START_WRITEBACK)
        sync_file_range(descriptor, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
}

int open_for_polling(const char *path) {
    struct stat status;
    bool is_pipe = stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
    return open(path, O_RDONLY | O_CLOEXEC | (is_pipe ? O_NONBLOCK : 0));
}

int reopen_pipe(int descriptor) {
    char own_path[32];
    snprintf(own_path, sizeof own_path, "/proc/self/fd/%d", descriptor);
    bool is_writable = (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
    return is_writable ? open(own_path, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;
}

/* Naming the file needs /proc, which a bare root may lack. */
int open_nameless_file(const char *folder) {
    return access("/proc/self/fd", F_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
}

bool name_file(int descriptor, const char *path) {
    char own_path[32];
    snprintf(own_path, sizeof own_path, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, own_path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}
#else
const uint8_t *find_last_byte(const uint8_t *bytes, uint8_t wanted, size_t size) {
    while (size--)
        if (bytes[size] == wanted) return bytes + size;
    return NULL;
}

size_t stack_size(void) {
    return 0;
}

void advise_pages(enum page_advice advice, const void *memory, size_t size) {
    if (advice == RELEASE_PAGES) posix_madvise((void *)memory, size, POSIX_MADV_DONTNEED);
}

void advise_file(enum file_advice advice, int descriptor, uint64_t offset, size_t size) {
    (void)advice, (void)descriptor, (void)offset, (void)size;
}

int open_for_polling(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC);
}

int reopen_pipe(int descriptor) {
    (void)descriptor;
    return -1;
}

int open_nameless_file(const char *folder) {
    (void)folder;
    return -1;
}

bool name_file(int descriptor, const char *path) {
    (void)descriptor, (void)path;
    return false;
}
#endif
