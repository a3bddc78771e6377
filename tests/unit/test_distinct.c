/* Counting distinct keys in buckets that are tiny, so that they must sample. */
#include "stats/distinct.h"
#include "support.h"

enum { MOST_KEYS = 204, BATCH = 1000 };

/* The keys of so many numbers from `first` on. Every fourth has its lowest bit set. */
static const struct position_keys *keys_from(uint64_t first) {
    static struct position_keys keys = {.count = BATCH};
    for (uint64_t index = 0; index < BATCH; index++) {
        keys.hashes[index] = mix(first + index + 1) << 1 | (index % 4 == 0);
        keys.buckets[index] = (uint8_t)mix(~(first + index));
    }
    return &keys;
}

static void add_batch(struct distinct *set, uint64_t number) {
    uint64_t scratch[BATCH];
    struct error error;
    assert_true(distinct_add(set, keys_from(number * BATCH), scratch, &error));
}

static uint64_t count_shared(const struct distinct *set, uint64_t first_batch, uint64_t end_batch) {
    uint64_t count = 0;
    for (uint64_t number = first_batch; number < end_batch; number++)
        count += distinct_count_shared(set, keys_from(number * BATCH));
    return count;
}

static void counts_are_exact_while_the_keys_fit(void **state) {
    (void)state;
    struct distinct set;
    distinct_open(&set, MOST_KEYS);
    for (uint64_t number = 0; number < 90; number++) add_batch(&set, number % 32);
    assert_true(distinct_settle(&set, true));
    assert_false(set.is_estimate);
    assert_int_equal(set.counts[false], 24000);
    assert_int_equal(set.counts[true], 8000);
    assert_int_equal(count_shared(&set, 30, 50), 2000);
    distinct_close(&set);
}

static void estimates_are_close_bounded_and_ignore_order(void **state) {
    (void)state;
    struct distinct rising, falling;
    distinct_open(&rising, MOST_KEYS);
    distinct_open(&falling, MOST_KEYS);
    for (uint64_t number = 0; number < 800; number++) add_batch(&rising, number);
    for (uint64_t number = 1600; number-- > 0;) add_batch(&falling, number / 2);
    assert_true(distinct_settle(&rising, true) && distinct_settle(&falling, true));
    assert_true(rising.is_estimate);
    assert_in_range(rising.counts[false], 580000, 620000);
    assert_in_range(rising.counts[true], 190000, 210000);
    assert_in_range(count_shared(&rising, 400, 1200), 385000, 415000);
    assert_int_equal(rising.counts[false], falling.counts[false]);
    for (size_t index = 0; index < BUCKETS; index++)
        assert_in_range(ITEM_COUNT(uint64_t *, rising.buckets[index].blocks), 1, 2);
    distinct_close(&rising);
    distinct_close(&falling);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_are_exact_while_the_keys_fit),
                                       cmocka_unit_test(estimates_are_close_bounded_and_ignore_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
