#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/platform.h"
#include "io/descriptor.h"

static bool is_standard(const char *path) {
    return !path || same_text(path, "-");
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Whether the path is an entry of a folder such as /dev/fd. It sets `own` for this process's descriptor. */
static bool names_descriptor(const char *path, int *own) {
    char folder[PATH_MAX], real[PATH_MAX], self[32];
    const char *number = path + folder_length(path);
    if (!*number || strspn(number, "0123456789") != strlen(number) || strlen(number) > 9) return false;
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    if (!realpath(folder, real) || !same_text(real + folder_length(real), "fd")) return false;
    int size = snprintf(self, sizeof self, "/proc/%d/", (int)getpid());
    if (same_text(real, "/dev/fd") || strncmp(real, self, (size_t)size) == 0)
        *own = (int)strtol(number, NULL, 10);
    return *own >= 0 || strncmp(real, "/proc/", strlen("/proc/")) == 0;
}

/* Follows links up to a file or a descriptor. realpath() will not do, since that file need not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX], bool *is_descriptor, int *own) {
    enum { MOST_LINKS = 40 };
    errno = ENAMETOOLONG;
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX) return false;
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        char link[PATH_MAX];
        *is_descriptor = names_descriptor(target, own);
        ssize_t size = readlink(target, link, sizeof link);
        if (size < 0 || *is_descriptor) return true;
        int kept = link[0] == '/' ? 0 : folder_length(target);
        errno = ENAMETOOLONG;
        if (kept + size >= PATH_MAX) return false;
        memcpy(target + kept, link, (size_t)size);
        target[kept + size] = '\0';
    }
    errno = ELOOP;
    return false;
}

static uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++) hash = mix(hash + (uint8_t)*text);
    return hash;
}

/* A run holds a lock on its hidden file, so a hidden file with no lock is what a killed run has left. */
static bool lock_file(int descriptor, const char *path) {
    struct stat own, named;
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 && fstat(descriptor, &own) == 0 &&
           lstat(path, &named) == 0 && own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

static void remove_if_left_behind(const char *path) {
    int descriptor = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0 && lock_file(descriptor, path)) unlink(path);
    if (descriptor >= 0) close(descriptor);
}

/* Fails with EEXIST if the name is another run's. A file system that has no locks is no obstacle. */
static bool take_name(struct output *output, const char *path) {
    if (output->descriptor >= 0) {
        flock(output->descriptor, LOCK_EX | LOCK_NB);
        return name_file(output->descriptor, path);
    }
    output->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (output->descriptor < 0) return false;
    errno = 0;
    if (lock_file(output->descriptor, path) || (errno && errno != EWOULDBLOCK && errno != ENOENT))
        return true;
    close(output->descriptor);
    output->descriptor = -1;
    errno = EEXIST;
    return false;
}

/* Gives the file a hidden name beside its target, and creates it if it is not open yet. The name depends only
 * on the target, so the next run with that target finds a leftover and removes it. */
static bool hide_beside_target(struct output *output) {
    struct unfinished_file *unfinished = output->unfinished;
    int folder = folder_length(output->target);
    for (unsigned attempt = 0; attempt < 1000; attempt++) {
        snprintf(unfinished->path, sizeof unfinished->path, "%.*s.nimsum-%016" PRIx64 "-%u", folder,
                 output->target, hash_text(output->target + folder), attempt);
        remove_if_left_behind(unfinished->path);
        /* No signal may come between making the file and noting it. */
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before);
        unfinished->exists = take_name(output, unfinished->path);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        if (unfinished->exists || errno != EEXIST) break;
    }
    return unfinished->exists;
}

/* The owner first, since changing it clears the set-id bits. Only root may give a file away, but anyone may
 * keep a group of their own. */
static void copy_ownership(int descriptor, const struct stat *old) {
    bool is_kept =
        fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(descriptor, old->st_mode & (is_kept ? 07777 : 0777));
}

/* A pipe is opened so that it does not block, since nothing could cut short a wait within open() or write().
 * Standard output is left as it is: that is the command's usual pipe, and polling makes it a tenth slower. */
static bool open_in_place(struct output *output, const char *path, int flags, struct error *error) {
    struct stat status;
    bool is_pipe = (output->is_borrowed ? fstat(output->descriptor, &status) : stat(path, &status)) == 0 &&
                   S_ISFIFO(status.st_mode);
    if (output->is_borrowed) {
        int own = is_pipe && output->stop && !is_standard(path) ? reopen_pipe(output->descriptor) : -1;
        output->is_borrowed = own < 0;
        if (own >= 0) output->descriptor = own;
    } else {
        flags |= O_WRONLY | O_CLOEXEC | (is_pipe && output->stop ? O_NONBLOCK : 0);
        while ((output->descriptor = open(path, flags)) < 0 && errno == ENXIO && flags & O_NONBLOCK) {
            if (*output->stop) return fail_stopped(error);
            poll(NULL, 0, PAUSE_MILLISECONDS);
        }
    }
    if (output->descriptor < 0 || fcntl(output->descriptor, F_GETFD) < 0)
        return fail_system(error, output->name, "open");
    if (is_pipe) advise_file(WIDEN_PIPE, output->descriptor, 0, 0);
    return true;
}

bool output_open(struct output *output, const char *path, struct unfinished_file *unfinished,
                 const atomic_bool *stop, struct error *error) {
    *output =
        (struct output){.name = "<stdout>", .descriptor = STDOUT_FILENO, .is_borrowed = true, .stop = stop};
    if (is_standard(path)) return open_in_place(output, path, 0, error);
    output->name = path;
    output->descriptor = -1;
    struct stat status;
    bool is_descriptor = false, exists = stat(path, &status) == 0;
    /* A file with no name would find only at the end of the run that its name is too long. */
    if ((!exists && errno == ENAMETOOLONG) ||
        !follow_links(path, output->target, &is_descriptor, &output->descriptor))
        return fail_system(error, path, "create");
    /* Renaming over the file behind a descriptor would lose what the shell has written there. */
    output->is_borrowed = output->descriptor >= 0;
    if (is_descriptor || (exists && !S_ISREG(status.st_mode)))
        return open_in_place(output, path, is_descriptor ? O_APPEND : 0, error);
    if (exists && access(path, W_OK) != 0) return fail_system(error, path, "write");

    /* A file that has no name yet cannot be left behind, even by SIGKILL. Not every file system has those. */
    char folder[PATH_MAX + 2];
    output->unfinished = unfinished;
    unfinished->exists = false;
    snprintf(folder, sizeof folder, "%.*s.", folder_length(output->target), output->target);
    output->descriptor = open_nameless_file(folder);
    if (output->descriptor < 0 && !hide_beside_target(output)) return fail_system(error, path, "create");
    if (exists) copy_ownership(output->descriptor, &status);
    return true;
}

bool output_write(const struct output *output, uint64_t offset, struct view bytes, struct error *error) {
    return write_unless_stopped(output->descriptor, output->name, offset, bytes, output->stop, error);
}

/* A link cannot replace a file, so a nameless file whose target exists takes a hidden name for a moment. */
static bool move_to_target(struct output *output) {
    struct unfinished_file *unfinished = output->unfinished;
    if (!unfinished->exists && name_file(output->descriptor, output->target)) return true;
    if (!(unfinished->exists || hide_beside_target(output)) || rename(unfinished->path, output->target) != 0)
        return false;
    unfinished->exists = false;
    return true;
}

bool output_commit(struct output *output, struct error *error) {
    /* Unless the bytes are on the disk first, a crash could leave the new name on an empty file. Some file
     * systems report a full disk only on close, and closing a copy asks them too. */
    bool is_done = (!output->unfinished || output->skips_sync || fsync(output->descriptor) == 0 ||
                    errno == EINVAL || errno == ENOTSUP) &&
                   close(dup(output->descriptor)) == 0 && (!output->unfinished || move_to_target(output));
    if (!is_done) fail_system(error, output->name, "write");
    output_abandon(output);
    return is_done;
}

void output_abandon(struct output *output) {
    if (output->unfinished && output->unfinished->exists) {
        unlink(output->unfinished->path);
        output->unfinished->exists = false;
    }
    if (!output->is_borrowed) close(output->descriptor);
}

bool is_same_file(const char *input_path, const char *output_path) {
    struct stat input, output;
    return (is_standard(input_path) ? fstat(STDIN_FILENO, &input) : stat(input_path, &input)) == 0 &&
           (is_standard(output_path) ? fstat(STDOUT_FILENO, &output) : stat(output_path, &output)) == 0 &&
           S_ISREG(input.st_mode) && input.st_dev == output.st_dev && input.st_ino == output.st_ino;
}

bool check_is_not_output(const char *input_path, const char *output_path, struct error *error) {
    return !is_same_file(input_path, output_path) ||
           fail(error, ERROR_USAGE, "%s: the output is this same file; write to another one", input_path);
}
