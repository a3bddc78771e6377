#include "gen/unique.h"

#include <sched.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LINE_CLAIMS = 7, BYTES_PER_KEY = 12 };

#define LOCKED UINT64_MAX

/* The set misses the cache for each key, so a key's highest bits choose one cache line, which is locked and
 * searched at once. A full line sends a key on to the next. The line's place implies those highest bits,
 * which leaves room in a claim for the index. */
struct claim_line {
    _Atomic uint64_t head; /* the lowest byte of each claim's key, and then the count of claims; or LOCKED */
    uint64_t claims[LINE_CLAIMS]; /* the key's next bits, above the index */
};

struct key_claim {
    struct claim_line *line; /* that is to be tried */
    uint64_t word;           /* as a line holds it */
    uint8_t low_byte;
};

enum claim_result { CLAIM_WON, CLAIM_LOST, LINE_IS_FULL };

/* In a list of replacements, each is followed by its heaps. */
struct replacement {
    uint32_t index, length;
};

bool unique_open(struct unique *unique, const struct generator *generator, uint64_t end,
                 struct error *error) {
    *unique = (struct unique){.generator = generator,
                              .line_count = (end / sizeof(struct claim_line) + 1) * BYTES_PER_KEY,
                              .index_bits = bit_length(end)};
    for (size_t is_win = 0; is_win < 2; is_win++) {
        struct generator *stream = &unique->spares[is_win].stream.generator;
        *stream = *generator;
        stream->position_key = mix(generator->position_key + 1 + is_win);
        stream->losses = is_win ? 0 : generator->count;
    }
    uint64_t most;
    if (listing_count(&generator->options.shape, &most) && most < generator->count)
        return fail(error, ERROR_USAGE,
                    OPTION("unique") " needs %" PRIu64
                                     " different positions, and these limits hold only %" PRIu64
                                     "; lower " OPTION("count") " or widen the limits",
                    generator->count, most);
    return (end < SIZE_MAX / 32 && key_table_open(&unique->memory, unique->line_count * (LINE_CLAIMS + 1)) &&
            (unique->repeats = calloc(end / 64 + 1, sizeof *unique->repeats))) ||
           fail(error, ERROR_MEMORY,
                "out of memory: " OPTION("unique") " needs %d bytes for each of %" PRIu64 " positions",
                BYTES_PER_KEY, end);
}

void unique_close(struct unique *unique) {
    key_table_close(&unique->memory);
    free((void *)unique->repeats);
    for (size_t is_win = 0; is_win < 2; is_win++) {
        position_stream_close(&unique->spares[is_win].stream);
        FREE_BUFFERS(&unique->spares[is_win].wins, &unique->spares[is_win].keys);
    }
}

static uint64_t key_of(const uint8_t *bytes, size_t size, uint8_t is_win) {
    return (XXH3_64bits(bytes, size) & ~UINT64_C(1)) | is_win;
}

/* A key is a hash, with the verdict as its lowest bit. Positions that padding would make equal get one key.
 * Rows of 4 to 8 bytes have their own loop, since XXH3's choice of a way would cost as much as their hash. */
__attribute__((flatten)) static bool make_keys(const struct generator *generator, uint64_t first,
                                               struct batch batch, struct buffer *wins, struct buffer *buffer,
                                               struct error *error) {
    if (!buffer_resize(wins, batch.count, error) ||
        !buffer_resize(buffer, batch.count * sizeof(uint64_t), error))
        return false;
    uint64_t *restrict keys = ITEMS(uint64_t, *buffer), pad = generator->options.pad;
    size_t index = 0, size = batch.starts || pad ? 0 : batch.length * batch.width;
    choose_wins(generator, first, batch.count, wins->bytes);
    for (; size >= 4 && size <= 8 && index < batch.count; index++)
        keys[index] = key_of(batch.heaps + index * size, size, wins->bytes[index]);
    for (; index < batch.count; index++) {
        struct span heaps = batch_position(&batch, index);
        while (heaps.length - 1 < pad && span_heap(heaps, heaps.length - 1) == 0) heaps.length--;
        keys[index] = key_of(heaps.heaps, heaps.length * heaps.width, wins->bytes[index]);
    }
    return true;
}

static struct claim_line *home_line(const struct unique *unique, uint64_t key) {
    return (struct claim_line *)(void *)unique->memory.slots +
           (size_t)((uint128)key * unique->line_count >> 64);
}

static struct key_claim claim_for(const struct unique *unique, uint64_t key, uint64_t index) {
    return (struct key_claim){home_line(unique, key), key >> 8 << unique->index_bits | index, (uint8_t)key};
}

/* Returns the line's head. Taking the lock is a write, which matters: a huge page that is first touched by a
 * read is later split into small ones. */
static uint64_t lock_line(struct claim_line *line) {
    uint64_t head;
    while (UNLIKELY((head = atomic_exchange_explicit(&line->head, LOCKED, memory_order_acquire)) == LOCKED))
        sched_yield();
    return head;
}

static void unlock_line(struct claim_line *line, uint64_t head) {
    atomic_store_explicit(&line->head, head, memory_order_release);
}

/* Tries one line, and moves on if it is full. Of two claims to a key, the higher index is marked a repeat. */
SPECIALISED enum claim_result try_claim(const struct unique *unique, struct key_claim *claim) {
    const uint64_t each_byte = UINT64_MAX / UINT8_MAX, low_byte = claim->low_byte;
    struct claim_line *line = claim->line;
    uint64_t own = claim->word, head = lock_line(line);
    uint64_t count = head >> 56, differences = head ^ low_byte * each_byte;
    bool has_equal_byte = (differences - each_byte) & ~differences & each_byte << 7;
    for (size_t place = 0; UNLIKELY(has_equal_byte) && place < count; place++) {
        uint64_t rival = line->claims[place], repeat = larger(rival, own) & low_bits(unique->index_bits);
        if ((rival ^ own) >> unique->index_bits || (uint8_t)(differences >> 8 * place)) continue;
        line->claims[place] = smaller(rival, own);
        unlock_line(line, head);
        unique->repeats[repeat / 64] |= UINT64_C(1) << repeat % 64;
        return own < rival ? CLAIM_WON : CLAIM_LOST;
    }
    if (UNLIKELY(count == LINE_CLAIMS)) {
        unlock_line(line, head);
        claim->line = line == home_line(unique, UINT64_MAX) ? home_line(unique, 0) : line + 1;
        return LINE_IS_FULL;
    }
    line->claims[count] = own;
    unlock_line(line, head + (low_byte << 8 * count) + (UINT64_C(1) << 56));
    return CLAIM_WON;
}

/* Returns whether the index now has the key. */
static bool finish_claim(const struct unique *unique, struct key_claim claim) {
    enum claim_result result = LINE_IS_FULL;
    while (result == LINE_IS_FULL) result = try_claim(unique, &claim);
    return result == CLAIM_WON;
}

/* Lines are fetched ahead in short bursts, since misses of the TLB overlap only if they are close together. A
 * claim that meets a full line waits while the next is fetched, and the oldest waiting claim goes on. */
bool unique_claim(struct unique *unique, uint64_t first, const struct batch *batch, struct buffer *wins,
                  struct buffer *scratch, struct error *error) {
    enum { BURST = 8, AHEAD = 48, WAITING = 16, HUGE_PAGE_LINES = 1 << 15 };
    /* The first batches share out the set's pages, since threads that fault on one page each clear it. */
    for (size_t at; (at = atomic_fetch_add(&unique->touched, HUGE_PAGE_LINES)) < unique->line_count;)
        unlock_line(home_line(unique, 0) + at, lock_line(home_line(unique, 0) + at));
    if (!make_keys(unique->generator, first, *batch, wins, scratch, error)) return false;
    const uint64_t *keys = ITEMS(uint64_t, *scratch);
    struct key_claim waiting[WAITING] = {0};
    for (size_t index = 0, count = batch->count, turn = 0; index < count; index++) {
        if (index % BURST == 0 && index + AHEAD + BURST <= count)
#pragma GCC unroll 8
            for (size_t at = 0; at < BURST; at++)
                __builtin_prefetch(home_line(unique, keys[index + AHEAD + at]), 0, 2);
        struct key_claim claim = claim_for(unique, keys[index], first + index);
        while (claim.line && try_claim(unique, &claim) == LINE_IS_FULL) {
            __builtin_prefetch(claim.line, 0, 2);
            struct key_claim oldest = waiting[turn % WAITING];
            waiting[turn++ % WAITING] = claim;
            claim = oldest;
        }
    }
    for (size_t at = 0; at < WAITING && waiting[at].line; at++) finish_claim(unique, waiting[at]);
    return true;
}

/* Readies the next spare, and fetches the lines of a later one. Few are drawn at first, since a run may need
 * just one, and each may be slow to draw. */
static bool ready_spare(const struct unique *unique, struct spares *spares, struct error *error) {
    enum { AHEAD = 16 };
    struct position_stream *stream = &spares->stream;
    if (spares->taken + AHEAD < stream->batch.count) {
        const struct claim_line *line =
            home_line(unique, ITEMS(uint64_t, spares->keys)[spares->taken + AHEAD]);
        __builtin_prefetch(line, 0, 2);
        __builtin_prefetch(line + 1, 0, 2);
    }
    if (spares->taken < stream->batch.count) return true;
    spares->taken = 0;
    return next_positions(stream, stream->next, error) &&
           make_keys(&stream->generator, 0, stream->batch, &spares->wins, &spares->keys, error);
}

/* Lengths are uniform, and so are the positions of each. If enough positions are left, a spare is therefore
 * new with a chance of at least (needed / wanted) / lengths. To miss 64 times as often as that suggests has a
 * chance below 10^-27, and is taken to show that too few exist. */
static bool replace(struct unique *unique, size_t index, bool is_win, uint64_t found,
                    struct buffer *replacements, struct error *error) {
    const struct generator *generator = unique->generator;
    const struct generator_options *options = &generator->options;
    struct spares *spares = &unique->spares[is_win];
    uint64_t wanted = is_win ? generator->count - generator->losses : generator->losses;
    uint128 patience = (uint128)wanted * 64 * (options->shape.lengths.high - options->shape.lengths.low + 1);
    for (uint128 spent = 0; spent < patience; spent += wanted - found) {
        if (!ready_spare(unique, spares, error)) return false;
        uint64_t key = ITEMS(uint64_t, spares->keys)[spares->taken++];
        if (!finish_claim(unique, claim_for(unique, key, unique->done + index))) continue;
        struct span heaps = batch_position(&spares->stream.batch, spares->taken - 1);
        struct replacement replacement = {(uint32_t)index, (uint32_t)heaps.length};
        return buffer_append(replacements, &replacement, sizeof replacement, error) &&
               buffer_append(replacements, heaps.heaps, heaps.length * heaps.width, error);
    }
    const char *kind = is_win ? "wins" : "losses";
    fail(error, ERROR_USAGE, OPTION("unique") " needs %" PRIu64 " different %s, and these limits hold fewer",
         wanted, options->is_balanced ? kind : "positions");
    if (options->side.name) error_append(error, " on the %s side", options->side.name);
    return error_append(error, " (%" PRIu64 " were found); lower " OPTION("count") " or widen the limits",
                        found);
}

/* A spare may take the key of a later position, so the marks are read afresh after each replacement. */
bool unique_find_spares(struct unique *unique, const struct buffer *wins, struct buffer *replacements,
                        struct error *error) {
    const uint8_t *is_win = wins->bytes;
    uint64_t win_count = unique->wins;
    replacements->size = 0;
    for (size_t index = 0; index < wins->size;) {
        uint64_t place = unique->done + index, marks = unique->repeats[place / 64] >> place % 64;
        uint64_t found = is_win[index] ? win_count : place - win_count;
        if (marks & 1 && !replace(unique, index, is_win[index], found, replacements, error)) return false;
        size_t step = marks ? larger(lowest_bit(marks), 1) : 64 - place % 64;
        for (size_t end = smaller(index + step, wins->size); index < end; index++) win_count += is_win[index];
    }
    unique->wins = win_count;
    unique->done += wins->size;
    return true;
}

/* Lengths may change, so the heaps are copied afresh: the positions up to a replacement, and then its own. */
bool unique_replace(struct batch *batch, const struct buffer *replacements, struct buffer *heaps,
                    uint32_t *starts, struct buffer *scratch, struct error *error) {
    if (replacements->size == 0) return true;
    if (!buffer_resize(scratch, heaps->size + replacements->size, error)) return false;
    uint32_t written = 0;
    for (size_t done = 0, at = 0, width = batch->width; done <= batch->count;) {
        struct replacement next = {(uint32_t)batch->count, 0}; /* stands for the end of the list */
        if (at < replacements->size) {
            memcpy(&next, replacements->bytes + at, sizeof next);
            at += sizeof next;
        }
        uint32_t from = starts[done], size = starts[next.index] - from;
        memcpy(scratch->bytes + written * width, heaps->bytes + from * width, size * width);
        memcpy(scratch->bytes + (written + size) * width, replacements->bytes + at, next.length * width);
        for (; done <= next.index; done++) starts[done] += written - from;
        written += size + next.length;
        at += next.length * width;
    }
    scratch->size = (size_t)written * batch->width;
    buffer_swap(heaps, scratch);
    batch->heaps = heaps->bytes;
    return true;
}
