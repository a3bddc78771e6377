/* The operations that draw and hash, against gen's own plain functions. */
#include "checkasm.h"
#include "gen/random.h"

static struct range some_range(void) {
    uint64_t low = any_heap(63);
    uint64_t size = any_below(4) ? larger(1, any_heap(32)) : UINT64_C(1) << any_below(32);
    return (struct range){low, low + size - 1};
}

static bool leaves_drawing_to_gen(const struct kernel *kernel) {
    return strncmp(kernel->name, "avx", 3) != 0;
}

void check_draw(struct trial *trial) {
    size_t count = some_size(trial, 256, 40);
    struct range range = some_range();
    uint64_t *counters = GUARDED(trial, uint64_t, count);
    uint32_t *starts = GUARDED(trial, uint32_t, count + 1), size = (uint32_t)(range.high - range.low + 1);
    starts[0] = 0;
    for (size_t index = 0; index < count; index++)
        starts[index + 1] =
            starts[index] + (uint32_t)(trial->is_usual ? 8 : any_heap(trial->round % 3 ? 6 : 3));
    uint64_t *heaps = GUARDED(trial, uint64_t, starts[count] + DRAW_SPILL);
    bool has_drawn;
    trial->width = 8;
    CALL(trial, starts[count] * sizeof *heaps,
         has_drawn = trial->kernel->draw(counters, starts, count, range.low, size, heaps));
    EXPECT(trial, trial->was_declined = !has_drawn, leaves_drawing_to_gen(trial->kernel));
    for (size_t index = 0; has_drawn && index < count; index++) {
        struct random random = {counters[index]};
        for (size_t at = starts[index]; at < starts[index + 1]; at++)
            EXPECT(trial, heaps[at], random_in(&random, range));
    }
    /* This counter steps to 0, which mixes to 0: a draw that must be tried again. */
    uint64_t spare[1 + DRAW_SPILL];
    EXPECT(trial, trial->kernel->draw((uint64_t[]){-GOLDEN_STEP}, (uint32_t[]){0, 1}, 1, 0, 1000, spare),
           false);
}

void check_draw_lengths(struct trial *trial) {
    size_t count = some_size(trial, 1024, 100);
    struct range range = some_range();
    uint64_t key = any_bits(), first = any_heap(64),
             *lengths = GUARDED(trial, uint64_t, round_up(count, DRAW_SPILL));
    uint64_t *counters = GUARDED(trial, uint64_t, round_up(count, DRAW_SPILL));
    uint32_t size = (uint32_t)(range.high - range.low + 1);
    bool has_drawn;
    trial->width = 8;
    CALL(trial, count * sizeof *lengths,
         has_drawn = trial->kernel->draw_lengths(key, first, count, range.low, size, lengths, counters));
    EXPECT(trial, trial->was_declined = !has_drawn, leaves_drawing_to_gen(trial->kernel));
    for (size_t index = 0; has_drawn && index < count; index++) {
        struct random stream = random_stream(key, first + index);
        EXPECT(trial, lengths[index], random_in(&stream, range));
        EXPECT(trial, counters[index], stream.counter);
    }
}

void check_mix_heaps(struct trial *trial) {
    struct span heaps = some_numbers(trial, some_size(trial, 2048, 600), some_width(trial, 4));
    uint64_t *terms = GUARDED(trial, uint64_t, heaps.length);
    CALL(trial, heaps.length * heaps.width, trial->kernel->mix_heaps(heaps, terms));
    for (size_t at = 0; at < heaps.length; at++) EXPECT(trial, terms[at], mix(mix(span_heap(heaps, at))));
}

void check_mark_hashes(struct trial *trial) {
    size_t count = some_size(trial, 1024, 1024), expected = 0, total;
    uint64_t *sums = GUARDED(trial, uint64_t, count), start = any_bits();
    uint8_t *marks = GUARDED(trial, uint8_t, count);
    /* Both ends are hashes that occur, and they count. */
    uint64_t one = count ? mix(start + sums[0]) : 0, other = count ? mix(start + sums[count / 2]) : 0;
    uint64_t low = any_below(4) ? smaller(one, other) : 0,
             high = any_below(4) ? larger(one, other) : UINT64_MAX;
    trial->width = 8;
    CALL(trial, count * sizeof *sums,
         total = trial->kernel->mark_hashes(sums, count, start, low, high, marks));
    for (size_t at = 0; at < count; at++) {
        EXPECT(trial, marks[at], mix(start + sums[at]) >= low && mix(start + sums[at]) <= high);
        expected += marks[at];
    }
    EXPECT(trial, total, expected);
}

void check_list_marks(struct trial *trial) {
    size_t count = some_size(trial, 1024, 300), expected = 0, listed, rarity = 1 + any_below(4);
    uint8_t *marks = GUARDED(trial, uint8_t, count);
    uint32_t *places = GUARDED(trial, uint32_t, count), first = (uint32_t)any_heap(31);
    for (size_t at = 0; at < count; at++) marks[at] = any_below(rarity) == 0;
    trial->width = 1;
    CALL(trial, count, listed = trial->kernel->list_marks(marks, count, first, places));
    for (size_t at = 0; at < count; at++) {
        if (marks[at]) EXPECT(trial, places[expected], first + at);
        expected += marks[at];
    }
    EXPECT(trial, listed, expected);
}
