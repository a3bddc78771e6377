/* Tables as programs write them take a fast path, and not the tokeniser that goes byte by byte. That the
 * paths agree is tested from outside, where the scalar kernel leaves all but plain rows to the tokeniser. */
#include "format/reader.h"
#include "support.h"

enum { ROWS = 2000 };

static void check_is_fast(const struct kernel *kernel, const char *row, const char *columns) {
    struct buffer text = {0};
    for (size_t index = 0; index < ROWS; index++) SUCCEEDS(buffer_append(&text, row, strlen(row), &error));
    struct reader reader = {"in.csv", {.columns = columns}, kernel, .wanted_end = UINT64_MAX};
    struct chunk chunk = {.bytes = text.bytes, .size = text.size, .is_last = true};
    assert_true(reader_cut(&reader, &chunk));
    reader_decode(&chunk);
    assert_true(reader_stitch(&reader, &chunk));
    struct batch batch = ITEMS(struct part, chunk.parts)->batch;
    assert_int_equal(batch.count, ROWS);
    assert_int_equal(span_heap(batch_position(&batch, ROWS - 1), 1), 45);
    if (chunk.slow_records) FAIL("%zu rows like %s were read slowly", chunk.slow_records, row);
    chunk_free(&chunk);
    reader_free(&reader);
    buffer_free(&text);
}

static void test_plain_rows(void **state) {
    const struct kernel *kernel = kernel_or_skip(state);
    check_is_fast(kernel, "3,45\n", NULL);
    check_is_fast(kernel, "7;3;45\r\n", "2,3");
    check_is_fast(kernel, "3.000000000000000000e+00 4.500000000000000000e+01\n", NULL);
    check_is_fast(kernel, "1.000000e+00,3.000000e+00,4.500000e+01\r\n", "2,3");
}

static void test_gathered_rows(void **state) {
    const struct kernel *kernel = kernel_or_skip(state);
    if (same_text(kernel->name, "scalar")) return;
    check_is_fast(kernel, "\"a, b\",3,45.0\n", "2,3");
    check_is_fast(kernel, "7,\"[3, 45]\"\n", "2");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_plain_rows),
                                       cmocka_unit_test(test_gathered_rows)};
    return run_for_each_kernel(tests, COUNT_OF(tests));
}
