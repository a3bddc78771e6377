#include "block.h"

#include <stdio.h>
#include <unistd.h>

#include "contender.h"
#include "gen/random.h"
#include "io/descriptor.h"
#include "nimsum.h"

static uint8_t draw_length(struct random *random) {
    return (uint8_t)(1 + random_below(random, LONGEST_RAGGED));
}

static bool draw_bare(struct block *block, size_t size, struct random *random, struct error *error) {
    if (!buffer_resize(&block->bytes, size, error)) return false;
    uint8_t *bytes = block->bytes.bytes;
    for (size_t at = 0; at < size; at++) bytes[at] = (uint8_t)random_next(random);
    for (size_t count = 1, heaps = 0;; count++) {
        heaps += bytes[size - count] = draw_length(random);
        if (heaps + count > size) return true;
        for (unsigned order = 0; order < COUNT_OF(block->ragged_counts); order++)
            if ((heaps << order) + count <= size) block->ragged_counts[order] = count;
    }
}

static bool add_number(struct block *block, uint64_t number, char separator, struct error *error) {
    return buffer_append(&block->numbers, &number, sizeof number, error) &&
           buffer_print(&block->bytes, error, "%" PRIu64 "%c", number, separator);
}

/* The oracle: it keeps its own XOR as it draws. Every other position is made a loss, where the sizes allow.
 */
static bool draw_case(struct block *block, uint64_t largest, struct random *random, struct error *error) {
    uint64_t sum = 0, length = draw_length(random);
    if (!add_number(block, length, '\n', error)) return false;
    for (uint64_t left = length; left > 0; left--) {
        bool cancels = left == 1 && ITEM_COUNT(uint64_t, block->sums) % 2 && sum <= largest;
        uint64_t heap = cancels ? sum : random_below(random, largest + 1);
        sum ^= heap;
        if (!add_number(block, heap, left == 1 ? '\n' : ' ', error)) return false;
    }
    return buffer_append(&block->sums, &sum, sizeof sum, error);
}

/* Text has the sizes that judges use: 2, 4, 9 or 18 digits. */
static bool draw_text(struct block *block, unsigned bits, size_t size, struct random *random,
                      struct error *error) {
    static const uint64_t largest[] = {99, 9999, 999999999, 999999999999999999};
    size_t longest_case = sizeof "16" + LONGEST_RAGGED * ((size_t)bits / 3 + 1);
    while (block->bytes.size + longest_case <= size)
        if (!draw_case(block, largest[lowest_bit(bits / 8)], random, error)) return false;
    return true;
}

static bool convert(const char *source, const char *target, enum storage storage, struct error *error) {
    nimsum_job *job;
    nimsum_error fault;
    nimsum_job_setup setup = {.size = sizeof setup, .command = "convert"};
    bool has_failed = nimsum_job_open(&setup, &job, &fault) || nimsum_job_read_file(job, source, &fault) ||
                      nimsum_job_set(job, "from", "judge-eof", &fault) ||
                      nimsum_job_set(job, "to", storage == STORED_NIMB ? "nimb" : "judge-eof", &fault) ||
                      nimsum_job_set(job, "zstd", storage == STORED_ZSTD ? "1" : NULL, &fault) ||
                      nimsum_job_set(job, "output", target, &fault) ||
                      nimsum_job_run(job, NULL, NULL, &fault);
    nimsum_job_close(job);
    return !has_failed || fail(error, ERROR_SYSTEM, "%s", fault.message);
}

/* Replaces the text with what the product makes of it. */
static bool pack(struct block *block, enum storage storage, struct error *error) {
    struct scratch_file text = {.descriptor = -1}, packed = {.descriptor = -1};
    bool is_good =
        block_make_file(block, 1, &text, error) && block_make_file(block, 0, &packed, error) &&
        convert(text.path, packed.path, storage, error) &&
        buffer_resize(&block->bytes, (size_t)lseek(packed.descriptor, 0, SEEK_END), error) &&
        read_fully_at(packed.descriptor, SPOOL_NAME, 0, block->bytes.bytes, block->bytes.size, error);
    close(text.descriptor);
    close(packed.descriptor);
    return is_good;
}

bool block_draw(struct block *block, enum storage storage, unsigned bits, size_t size, struct error *error) {
    *block = (struct block){0};
    struct random random = random_stream(1, 0);
    bool is_good = storage == STORED_BARE ? draw_bare(block, size, &random, error)
                                          : draw_text(block, bits, size, &random, error);
    if (storage == STORED_NIMB) is_good = is_good && pack(block, storage, error);
    block->plain_size = block->bytes.size;
    return is_good && (storage != STORED_ZSTD || pack(block, storage, error));
}

/* Each width's positions are the last so many, and a shuffle between those bounds keeps their totals. */
void block_shuffle_lengths(const struct block *block, uint8_t *copy, uint64_t seed) {
    struct random random = random_stream(2, seed);
    for (size_t order = COUNT_OF(block->ragged_counts), done = 0; order-- > 0;
         done = block->ragged_counts[order]) {
        uint8_t *lengths = copy + block->bytes.size - block->ragged_counts[order];
        for (size_t left = block->ragged_counts[order] - done; left > 1; left--) {
            size_t other = random_below(&random, left);
            uint8_t length = lengths[other];
            lengths[other] = lengths[left - 1];
            lengths[left - 1] = length;
        }
    }
}

/* Large, aligned writes let the page cache take large runs of memory. In scattered pages, the cost of mapping
 * a file differs by a quarter from one copy of it to the next. */
bool block_make_file(const struct block *block, size_t copies, struct scratch_file *file,
                     struct error *error) {
    enum { WRITE_BYTES = 4 << 20 };
    struct buffer waiting = {0};
    file->descriptor = open_spool(error);
    snprintf(file->path, sizeof file->path, "/dev/fd/%d", file->descriptor);
    bool is_good = file->descriptor >= 0;
    for (size_t copy = 1; is_good && copy <= copies; copy++) {
        is_good = buffer_append(&waiting, block->bytes.bytes, block->bytes.size, error);
        if (!is_good || (waiting.size < WRITE_BYTES && copy < copies)) continue;
        size_t size = copy < copies ? WRITE_BYTES : waiting.size;
        is_good = write_spool(file->descriptor, AT_THE_END, waiting.bytes, size, error);
        memmove(waiting.bytes, waiting.bytes + size, waiting.size -= size);
    }
    buffer_free(&waiting);
    /* Else the system would write it back during some timing. */
    return is_good && (fsync(file->descriptor) == 0 || fail_system(error, SPOOL_NAME, "write"));
}
