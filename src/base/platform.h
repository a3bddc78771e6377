/* What Linux does better than POSIX can. Other systems get the same results, some of them more slowly. */
#pragma once

#include "base/common.h"

/* As memchr(), but from the end. */
const uint8_t *find_last_byte(const uint8_t *bytes, uint8_t wanted, size_t size);

/* The size of the calling thread's stack, or 0 if it is not known. */
size_t stack_size(void);

/* Advice changes only the speed, and a system may ignore it. */
enum page_advice {
    PREFER_HUGE_PAGES, /* for memory that is read at random, where small pages would each miss the TLB */
    PREPARE_PAGES,     /* takes the faults of whole pages that are about to be written */
    RELEASE_PAGES,     /* takes a part of a mapped file out of resident memory; it can still be read */
};
void advise_pages(enum page_advice advice, const void *memory, size_t size);

enum file_advice {
    READ_FURTHER_AHEAD, /* in a file that is not in the page cache, whether it is mapped or not */
    WIDEN_PIPE,         /* to hold a whole task, so that its two ends wake each other less often */
    PREPARE_TO_WRITE,   /* allocates the blocks of the range, where that makes the write quicker */
    START_WRITEBACK,    /* lets the disk begin on the range, so that the sync at the end waits less */
};
void advise_file(enum file_advice advice, int descriptor, uint64_t offset, size_t size);

/* Opens a file to be read. For a named pipe it is poll() that awaits a writer, since a wait in open() cannot
 * be cut short. POSIX lets poll() report such a pipe as ended, so elsewhere it is open() that waits. */
int open_for_polling(const char *path);

/* Opens the writing end of a pipe again, so that it does not block, and leaves the first descriptor and those
 * who share it as they are. Returns -1 if that cannot be done. */
int reopen_pipe(int descriptor);

/* Creates a file in a folder that has no name until name_file() gives it one, so that a killed run leaves
 * nothing behind. Returns -1 where the system has no such files. */
int open_nameless_file(const char *folder);
bool name_file(int descriptor, const char *path);
