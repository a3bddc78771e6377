/* What the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka's macro would hide the product's function. */
#undef fail
#undef fail_msg

#include "base/buffer.h"
#include "kernel/kernel.h"

#define FAIL(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), abort())

/* For calls that take `&error`. */
#define SUCCEEDS(call)                                     \
    do {                                                   \
        struct error error;                                \
        if (!(call)) FAIL("%s: %s", #call, error.message); \
    } while (0)

/* The tests' own seeded numbers, apart from the product's. */
uint64_t draw_bits(void);
uint64_t draw_below(uint64_t end);
/* Of 0 to `most_bits` binary digits, each count as likely as any other. */
uint64_t draw_heap(unsigned most_bits);

/* Memory between two pages that fault when touched. */
struct guarded {
    uint8_t *start, *end;
};
struct guarded guarded_open(size_t size);
void guarded_close(struct guarded memory);

/* Runs each test once for each tier, with the kernel as its state. A tier that this CPU lacks is skipped
 * aloud. */
int run_for_each_kernel(const struct CMUnitTest *tests, size_t count);
const struct kernel *kernel_or_skip(void **state);
const struct kernel *best_kernel(void);

/* A file that lasts until the process ends, and whose bytes each call replaces. */
const char *scratch_file(struct view bytes);

static inline struct view view_of(const struct buffer *buffer) {
    return (struct view){buffer->bytes, buffer->size};
}
static inline struct view view_of_text(const char *text) {
    return (struct view){(const uint8_t *)text, strlen(text)};
}
