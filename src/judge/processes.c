#include "judge/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "io/descriptor.h"

struct process {
    long long id, parent, ticks, pages;
    bool is_descendant;
};

/* The fields are numbered as in proc(5). The second is a name, which may hold anything. */
static bool read_process(const char *id, struct process *process) {
    enum { STATE = 3, PARENT = 4, USER_TIME = 14, CHILDREN_SYSTEM_TIME = 17, RESIDENT_PAGES = 24 };
    char path[NAME_MAX + 16], text[1024];
    snprintf(path, sizeof path, "/proc/%s/stat", id);
    char *at = strrchr(read_small_file(path, text, sizeof text), ')');
    if (!at || strlen(at) < strlen(") S ")) return false;
    at += strlen(") S");
    *process = (struct process){.id = strtoll(id, NULL, 10)};
    for (int field = STATE + 1; field <= RESIDENT_PAGES; field++) {
        long long value = strtoll(at, &at, 10);
        if (field == PARENT) process->parent = value;
        if (field >= USER_TIME && field <= CHILDREN_SYSTEM_TIME) process->ticks += value;
        if (field == RESIDENT_PAGES) process->pages = value;
    }
    return true;
}

static int compare_ids(const void *first, const void *second) {
    long long left = ((const struct process *)first)->id, right = ((const struct process *)second)->id;
    return (left > right) - (left < right);
}

static void mark_descendants(struct process *processes, size_t count) {
    qsort(processes, count, sizeof *processes, compare_ids);
    pid_t self = getpid();
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (struct process *process = processes; process < processes + count; process++) {
            const struct process *parent = bsearch(&(struct process){.id = process->parent}, processes, count,
                                                   sizeof *processes, compare_ids);
            if (!process->is_descendant && (process->parent == self || (parent && parent->is_descendant)))
                process->is_descendant = has_grown = true;
        }
    }
}

struct usage visit_descendants(int signal_number) {
    struct buffer list = {0};
    struct error unused;
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct process process;
        if (is_digit(entry->d_name[0]) && read_process(entry->d_name, &process))
            buffer_append(&list, &process, sizeof process, &unused);
    }
    if (folder) closedir(folder);
    struct process *processes = ITEMS(struct process, list);
    size_t count = ITEM_COUNT(struct process, list);
    if (count) mark_descendants(processes, count);
    struct usage usage = {0, 0};
    for (size_t index = 0; index < count; index++) {
        if (!processes[index].is_descendant) continue;
        if (signal_number) kill((pid_t)processes[index].id, signal_number);
        double megabytes = (double)(processes[index].pages * sysconf(_SC_PAGESIZE)) / (1 << 20);
        usage.megabytes = megabytes > usage.megabytes ? megabytes : usage.megabytes;
        usage.seconds += (double)processes[index].ticks / (double)sysconf(_SC_CLK_TCK);
    }
    buffer_free(&list);
    return usage;
}

void close_descriptors_on_exec(void) {
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        long descriptor = strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO) fcntl((int)descriptor, F_SETFD, FD_CLOEXEC);
    }
    if (folder) closedir(folder);
}
