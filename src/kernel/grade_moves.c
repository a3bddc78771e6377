/* Nim's grades, in passes that a compiler vectorises. Only fetching each move's heap is left to one position
 * at a time, and whether a move is legal, which nothing could predict, never decides a branch. */
#include "kernel/tier.h"

enum { STEP = 256 };

/* Defines the passes for lanes of one type. A move in a missing heap takes nothing from the first one. */
#define DEFINE_PASSES(name, lane)                                                                     \
    NOT_INLINED void widen_##name(lane wide[restrict STEP], struct span numbers) {                    \
        FOR_WIDTH(numbers.width, for (size_t row = 0; row < numbers.length; row++) wide[row] =        \
                                     (lane)load_number(numbers.heaps, WIDTH, row));                   \
    }                                                                                                 \
    SPECIALISED void fetch_##name(lane places[restrict STEP], size_t count, const uint8_t *heaps,     \
                                  unsigned width) {                                                   \
        _Pragma("GCC unroll 4") for (size_t row = 0; row < count; row++) places[row] =                \
            (lane)load_number(heaps, width, places[row]);                                             \
    }                                                                                                 \
    static void grade_##name(struct batch batch, const uint64_t *restrict sums, struct span heaps,    \
                             struct span given_takes, lane first_heap, uint8_t *restrict grades) {    \
        lane places[STEP], takes[STEP], stride = (lane)(batch.length + batch.gap), start = 0;         \
        widen_##name(places, heaps);                                                                  \
        widen_##name(takes, given_takes);                                                             \
        const uint32_t *starts = batch.starts;                                                        \
        for (size_t row = 0; row < batch.count; row++, start += stride) {                             \
            lane index = places[row] - first_heap;                                                    \
            lane length = starts ? starts[row + 1] - starts[row] - batch.gap : (lane)batch.length;    \
            lane is_there = -(lane)(index < length);                                                  \
            places[row] = ((starts ? starts[row] - starts[0] : start) + index) & is_there;            \
            takes[row] &= is_there;                                                                   \
        }                                                                                             \
        FOR_WIDTH(batch.width, fetch_##name(places, batch.count, batch_extent(&batch).heaps, WIDTH)); \
        for (size_t row = 0; row < batch.count; row++) {                                              \
            lane heap = places[row], sum = (lane)sums[row], take = takes[row];                        \
            lane grade = sum == 0 ? LOST : (heap ^ sum) != heap - take;                               \
            grades[row] = (uint8_t)(take - 1 < heap ? grade : ILLEGAL);                               \
        }                                                                                             \
    }

DEFINE_PASSES(narrow, uint32_t)
DEFINE_PASSES(wide, uint64_t)

void OWN(grade_moves)(const struct batch *batch, const uint64_t *sums, struct span heaps, struct span takes,
                      unsigned first_heap, uint8_t *grades) {
    for (size_t done = 0; done < batch->count; done += STEP) {
        struct batch some = batch_slice(batch, done, smaller(STEP, batch->count - done));
        struct span some_heaps = span_slice(heaps, done, some.count),
                    some_takes = span_slice(takes, done, some.count);
        size_t extent = batch_extent(&some).length;
        if (extent == 0)
            memset(grades + done, ILLEGAL, some.count);
        else if (larger(some.width, larger(heaps.width, takes.width)) <= sizeof(uint32_t) &&
                 extent <= INT32_MAX)
            grade_narrow(some, sums + done, some_heaps, some_takes, first_heap, grades + done);
        else
            grade_wide(some, sums + done, some_heaps, some_takes, first_heap, grades + done);
    }
}

/* A grade has two bits, so three sums tell all four counts. Each byte of a word sums its own. */
void OWN(count_grades)(const uint8_t *grades, size_t count, uint64_t totals[ILLEGAL + 1]) {
    enum { WORDS = 128 };
    const uint64_t ones = UINT64_MAX / UINT8_MAX, even_bytes = UINT64_MAX / UINT16_MAX * UINT8_MAX;
    for (size_t words; (words = smaller(count / 8, WORDS)) > 0; count -= 8 * words, grades += 8 * words) {
        uint64_t sums[3] = {0};
        for (size_t index = 0; index < words; index++) {
            uint64_t word = load_number(grades, 8, index);
            sums[0] += word & ones;
            sums[1] += word >> 1 & ones;
            sums[2] += word & word >> 1 & ones;
        }
        for (uint64_t *sum = sums; sum < sums + 3; sum++)
            *sum = ((*sum & even_bytes) + (*sum >> 8 & even_bytes)) * (UINT64_MAX / UINT16_MAX) >> 48;
        totals[0] += 8 * words - sums[0] - sums[1] + sums[2];
        totals[1] += sums[0] - sums[2];
        totals[LOST] += sums[1] - sums[2];
        totals[ILLEGAL] += sums[2];
    }
    while (count--) totals[grades[count]]++;
}

SPECIALISED void unzip_packed(const uint8_t *restrict pairs, unsigned width, size_t count,
                              uint8_t *restrict firsts, uint8_t *restrict seconds) {
    for (size_t row = 0; row < count; row++) {
        store_number(firsts, width, row, load_number(pairs, width, 2 * row));
        store_number(seconds, width, row, load_number(pairs, width, 2 * row + 1));
    }
}

/* Pairs that lie apart are first packed, with one load for each. They may be the first to be read of their
 * rows, so the memory ahead is asked for. */
SPECIALISED void unzip_at_width(const uint8_t *pairs, ptrdiff_t stride, unsigned width, size_t count,
                                uint8_t *firsts, uint8_t *seconds) {
    enum { AHEAD = 2048, BURST = 8 };
    const size_t size = 2 * (size_t)width;
    const bool are_apart = stride != (ptrdiff_t)size;
    for (size_t done = 0, some; done < count; done += some, pairs += (ptrdiff_t)some * stride) {
        uint8_t packed[2 * sizeof(uint64_t) * STEP];
        some = are_apart ? smaller(STEP, count - done) : count;
        size_t row = 0;
        for (; are_apart && row + BURST <= some; row += BURST) {
            __builtin_prefetch(pairs + (ptrdiff_t)row * stride + AHEAD);
            for (size_t at = row; at < row + BURST; at++)
                memcpy(packed + at * size, pairs + (ptrdiff_t)at * stride, size);
        }
        for (; are_apart && row < some; row++)
            memcpy(packed + row * size, pairs + (ptrdiff_t)row * stride, size);
        unzip_packed(are_apart ? packed : pairs, width, some, firsts + done * width, seconds + done * width);
    }
}

void OWN(unzip)(const uint8_t *pairs, ptrdiff_t stride, unsigned width, size_t count, uint8_t *firsts,
                uint8_t *seconds) {
    FOR_WIDTH(width, unzip_at_width(pairs, stride, WIDTH, count, firsts, seconds));
}
