/* The operations that reduce and fetch heaps. */
#include "checkasm.h"

#define XXH_INLINE_ALL
#define XXH_VECTOR 0
#include <xxhash.h>

enum { USUAL_BYTES = 16 << 10 };

static uint64_t xor_of(struct span heaps, enum places places) {
    uint64_t sum = 0;
    for (size_t index = 0; index < heaps.length; index++)
        if (places == EVERY_PLACE || index % 2 == (places == ODD_PLACES)) sum ^= span_heap(heaps, index);
    return sum;
}

/* Zeros but for a few numbers, so that a kernel that misses any number gives the wrong OR. Adds them to
 * `seen`. */
static struct span sparse_numbers(struct trial *trial, size_t length, unsigned width, uint64_t *seen) {
    uint8_t *numbers = memset(guarded_memory(trial, length * width, 1), 0, length * width);
    for (size_t turn = 0; length && turn < 3; turn++) {
        size_t index = turn == 0 ? length - 1 : any_below(length);
        uint64_t bit = UINT64_C(1) << any_below(8 * (size_t)width);
        store_number(numbers, width, index, load_number(numbers, width, index) | bit);
        *seen |= bit;
    }
    return (struct span){numbers, length, width};
}

/* Random numbers in half of the rounds, and sparse ones in the rest. */
static struct span numbers_with_or(struct trial *trial, size_t length, unsigned width, uint64_t *seen) {
    if (any_below(2)) return sparse_numbers(trial, length, width, seen);
    struct span numbers = some_numbers(trial, length, width);
    for (size_t index = 0; index < length; index++) *seen |= span_heap(numbers, index);
    return numbers;
}

void check_xor_span(struct trial *trial) {
    trial->rounds = 4000;
    unsigned width = some_width(trial, 4);
    struct span heaps = some_numbers(trial, some_size(trial, USUAL_BYTES / width, 2000), width);
    struct xor_pair pair;
    CALL(trial, heaps.length * width, pair = trial->kernel->xor_span(heaps));
    EXPECT(trial, pair.even, xor_of(heaps, EVEN_PLACES));
    EXPECT(trial, pair.odd, xor_of(heaps, ODD_PLACES));
}

void check_or_span(struct trial *trial) {
    trial->rounds = 4000;
    unsigned width = some_width(trial, 4);
    uint64_t expected = 0, seen;
    struct span heaps = sparse_numbers(trial, some_size(trial, USUAL_BYTES / width, 2000), width, &expected);
    CALL(trial, heaps.length * width, seen = trial->kernel->or_span(heaps));
    EXPECT(trial, seen, expected);
}

void check_xor_batch(struct trial *trial) {
    trial->rounds = 4000;
    struct batch batch = some_batch(trial, some_width(trial, 4), 1024);
    uint64_t *sums = GUARDED(trial, uint64_t, batch.count);
    for (enum places places = EVERY_PLACE; places <= ODD_PLACES; places++) {
        CALL(trial, batch_heap_count(&batch) * batch.width, trial->kernel->xor_batch(&batch, places, sums));
        for (size_t index = 0; index < batch.count; index++)
            EXPECT(trial, sums[index], xor_of(batch_position(&batch, index), places));
    }
}

void check_xor_columns(struct trial *trial) {
    struct span columns[18];
    unsigned width = some_width(trial, 4);
    size_t rows = some_size(trial, 512, 300), count = some_choice(trial, 8, 1, COUNT_OF(columns));
    uint64_t expected = 0, seen;
    for (size_t column = 0; column < count; column++)
        columns[column] = numbers_with_or(trial, rows, width, &expected);
    uint8_t *sums = GUARDED(trial, uint8_t, rows * width);
    CALL(trial, count * rows * width, seen = trial->kernel->xor_columns(columns, count, sums));
    EXPECT(trial, seen, expected);
    for (size_t row = 0; row < rows; row++) {
        uint64_t sum = 0;
        for (size_t column = 0; column < count; column++) sum ^= span_heap(columns[column], row);
        EXPECT(trial, load_number(sums, width, row), sum);
    }
}

void check_narrow(struct trial *trial) {
    unsigned from = (unsigned)larger(some_width(trial, 8), 2),
             to = from >> some_choice(trial, 3, 1, lowest_bit(from));
    uint64_t expected = 0, seen;
    struct span numbers = numbers_with_or(trial, some_size(trial, USUAL_BYTES / from, 600), from, &expected);
    uint8_t *copy = GUARDED(trial, uint8_t, numbers.length * to);
    CALL(trial, numbers.length * from, seen = trial->kernel->narrow(numbers, to, copy));
    EXPECT(trial, seen, expected);
    for (size_t at = 0; at < numbers.length; at++)
        EXPECT(trial, load_number(copy, to, at), span_heap(numbers, at) & low_bits(8 * (size_t)to));
}

void check_widen(struct trial *trial) {
    unsigned width = some_width(trial, 1);
    struct span numbers = some_numbers(trial, some_size(trial, 2048, 300), width);
    uint64_t *wide = GUARDED(trial, uint64_t, numbers.length);
    CALL(trial, numbers.length * width, trial->kernel->widen(numbers, wide));
    for (size_t at = 0; at < numbers.length; at++) EXPECT(trial, wide[at], span_heap(numbers, at));
}

void check_mark_wins(struct trial *trial) {
    unsigned width = some_width(trial, 8);
    size_t count = some_size(trial, 1024, 1024), expected = 0, total;
    uint8_t *sums = GUARDED(trial, uint8_t, count * width), *wins = GUARDED(trial, uint8_t, count);
    uint64_t losses = any_below(3); /* of three sums; with none, a narrow count would overflow soonest */
    for (size_t at = 0; at < count; at++) {
        uint64_t is_win = any_below(3) >= losses;
        store_number(sums, width, at, is_win << any_below(8 * (size_t)width));
        expected += is_win;
    }
    CALL(trial, count * width, total = trial->kernel->mark_wins((struct span){sums, count, width}, wins));
    EXPECT(trial, total, expected);
    for (size_t at = 0; at < count; at++) EXPECT(trial, wins[at], load_number(sums, width, at) != 0);
}

void check_accumulate(struct trial *trial) {
    struct span lengths =
        some_numbers(trial, some_size(trial, 1024, 300), (unsigned)smaller(some_width(trial, 1), 4));
    uint32_t *starts = GUARDED(trial, uint32_t, lengths.length + 1);
    uint64_t expected = 0, total;
    CALL(trial, lengths.length * lengths.width, total = trial->kernel->accumulate(lengths, starts));
    for (size_t at = 0; at < lengths.length; expected += span_heap(lengths, at++))
        EXPECT(trial, starts[at], (uint32_t)expected);
    EXPECT(trial, starts[lengths.length], (uint32_t)expected);
    EXPECT(trial, total, expected);
}

void check_checksum(struct trial *trial) {
    struct span bytes = some_numbers(trial, some_size(trial, USUAL_BYTES, 1 << 17), 1);
    uint64_t sum;
    CALL(trial, bytes.length, sum = trial->kernel->checksum(bytes.heaps, bytes.length));
    /* For no bytes, the value is the one that xxHash publishes. */
    EXPECT(trial, sum, bytes.length ? XXH3_64bits(bytes.heaps, bytes.length) : UINT64_C(0x2d06800538d394c2));
}
