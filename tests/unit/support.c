#include "support.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

uint64_t draw_bits(void) {
    static uint128 state = 20261225;
    state = state * UINT64_C(0xda942042e4dd58b5) + 1;
    return (uint64_t)(state >> 64);
}

uint64_t draw_below(uint64_t end) {
    return draw_bits() % end;
}

uint64_t draw_heap(unsigned most_bits) {
    return draw_bits() & low_bits(draw_below(most_bits + 1));
}

struct guarded guarded_open(size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size = round_up(size, page);
    uint8_t *map = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(map != MAP_FAILED && mprotect(map + page, size, PROT_READ | PROT_WRITE) == 0);
    for (size_t at = 0; at < size; at++) map[page + at] = (uint8_t)draw_bits();
    return (struct guarded){map + page, map + page + size};
}

void guarded_close(struct guarded memory) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    munmap(memory.start - page, (size_t)(memory.end - memory.start) + 2 * page);
}

int run_for_each_kernel(const struct CMUnitTest *tests, size_t count) {
    int failures = 0;
    const struct kernel_tier *tier;
    for (size_t index = 0; (tier = kernel_tier(index)); index++) {
        struct kernel kernel;
        struct error error;
        bool runs = kernel_select(&kernel, tier->kernel.name, &error);
        if (!runs) printf("SKIPPED: this CPU lacks %s\n", tier->kernel.name);
        for (size_t which = 0; which < count; which++) {
            char name[128];
            snprintf(name, sizeof name, "%s: %s", tier->kernel.name, tests[which].name);
            const struct CMUnitTest one[] = {
                {name, tests[which].test_func, NULL, NULL, runs ? &kernel : NULL}};
            failures += cmocka_run_group_tests_name(name, one, NULL, NULL);
        }
    }
    return failures != 0;
}

const struct kernel *kernel_or_skip(void **state) {
    if (*state) return *state;
    skip();
    abort();
}

const struct kernel *best_kernel(void) {
    static struct kernel kernel;
    if (!kernel.name) SUCCEEDS(kernel_select(&kernel, NULL, &error));
    return &kernel;
}

static char scratch_path[] = "/tmp/nimsum-test-XXXXXX";

static void remove_scratch(void) {
    unlink(scratch_path);
}

const char *scratch_file(struct view bytes) {
    static int descriptor = -1;
    if (descriptor < 0) {
        descriptor = mkstemp(scratch_path);
        atexit(remove_scratch);
    }
    assert_int_equal(ftruncate(descriptor, 0), 0);
    if (bytes.size) assert_int_equal(pwrite(descriptor, bytes.bytes, bytes.size, 0), bytes.size);
    return scratch_path;
}
