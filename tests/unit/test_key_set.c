/* The set of keys behind --unique, with keys that are made to meet in its lines. */
#include "base/mix.h"
#include "gen/key_set.h"
#include "support.h"

static void check_each_is_new_once(const uint64_t *keys, size_t count, uint64_t most) {
    struct key_set set;
    assert_true(key_set_open(&set, most));
    for (size_t round = 0; round < 2; round++)
        for (size_t index = 0; index < count; index++) {
            prefetch_lines(&set, keys, index, count);
            assert_int_equal(key_set_add(&set, keys[index]), round == 0);
        }
    key_set_close(&set);
}

/* Most of them share a line, and so overflow it. */
static void every_bit_tells_keys_apart(void **state) {
    (void)state;
    uint64_t keys[65];
    for (size_t round = 0; round < 20; round++) {
        keys[64] = round ? draw_bits() : UINT64_C(3) << 62;
        for (size_t bit = 0; bit < 64; bit++) keys[(bit + 7 * round) % 64] = keys[64] ^ UINT64_C(1) << bit;
        check_each_is_new_once(keys, COUNT_OF(keys), COUNT_OF(keys));
    }
}

static void it_holds_as_many_as_it_was_opened_for(void **state) {
    (void)state;
    enum { COUNT = 500000 };
    static uint64_t keys[COUNT];
    for (size_t index = 0; index < COUNT; index++) keys[index] = mix(index + 1);
    check_each_is_new_once(keys, COUNT, COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_bit_tells_keys_apart),
                                       cmocka_unit_test(it_holds_as_many_as_it_was_opened_for)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
