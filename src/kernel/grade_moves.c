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

/* A grade has two bits, so three sums tell all four counts. */
void OWN(count_grades)(const uint8_t *grades, size_t count, uint64_t totals[ILLEGAL + 1]) {
    vector sums = {0}, odd = {0}, illegal = {0};
    size_t done = 0;
    for (; done + VECTOR_BYTES <= count; done += VECTOR_BYTES) {
        vector some = load_vector(grades + done);
        sums += sum_bytes(some);
        odd += sum_bytes(some & EACH_BYTE);
        illegal += sum_bytes(some & some >> 1);
    }
    vector lost = (sums - odd) / 2 - illegal;
    vector counts[] = {done / VECTOR_WORDS - odd - lost, odd - illegal, lost, illegal};
    for (size_t grade = 0; grade <= ILLEGAL; grade++)
        for (size_t word = 0; word < VECTOR_WORDS; word++) totals[grade] += counts[grade][word];
    for (; done < count; done++) totals[grades[done]]++;
}

/* Pairs that lie apart are first packed, with one load for each. They may be the first to be read of their
 * rows, so the memory ahead is asked for. */
SPECIALISED void unzip_at_width(const uint8_t *pairs, ptrdiff_t stride, unsigned width, size_t count,
                                uint8_t *restrict firsts, uint8_t *restrict seconds) {
    enum { AHEAD = 2048 };
    const size_t size = 2 * (size_t)width;
    const bool are_apart = stride != (ptrdiff_t)size;
    for (size_t done = 0, some; done < count; done += some, pairs += (ptrdiff_t)some * stride) {
        uint8_t packed[2 * sizeof(uint64_t) * STEP];
        some = are_apart ? smaller(STEP, count - done) : count;
        size_t to_pack = are_apart ? some : 0;
#pragma GCC unroll 8
        for (size_t row = 0; row < to_pack; row++) {
            __builtin_prefetch(pairs + (ptrdiff_t)row * stride + AHEAD);
            memcpy(packed + row * size, pairs + (ptrdiff_t)row * stride, size);
        }
        const uint8_t *numbers = are_apart ? packed : pairs;
        for (size_t row = 0; row < some; row++) {
            store_number(firsts, width, done + row, load_number(numbers, width, 2 * row));
            store_number(seconds, width, done + row, load_number(numbers, width, 2 * row + 1));
        }
    }
}

void OWN(unzip)(const uint8_t *pairs, ptrdiff_t stride, unsigned width, size_t count, uint8_t *firsts,
                uint8_t *seconds) {
    FOR_WIDTH(width, unzip_at_width(pairs, stride, WIDTH, count, firsts, seconds));
}
