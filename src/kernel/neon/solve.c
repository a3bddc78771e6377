/* Nim on a matrix with NEON. */
#include "kernel/neon/vector.h"
#include "kernel/simd/solve_tiles.h"

SPECIALISED vector load_blocks(const uint8_t *bytes, size_t step) {
    (void)step;
    return load_vector(bytes);
}

#define ZIP(type, lanes) \
    (vector)(is_high ? vzip2q_##lanes((type)first, (type)second) : vzip1q_##lanes((type)first, (type)second))

SPECIALISED vector zip(vector first, vector second, unsigned unit, bool is_high) {
    if (unit == 1) return ZIP(uint8x16_t, u8);
    if (unit == 2) return ZIP(uint16x8_t, u16);
    return unit == 4 ? ZIP(uint32x4_t, u32) : ZIP(uint64x2_t, u64);
}

SPECIALISED vector load_zipped(const uint8_t *bytes, size_t step, size_t stride, unsigned width) {
    (void)step;
    return zip((vector){load_number(bytes, 8, 0)}, (vector){load_number(bytes + stride, 8, 0)}, width, false);
}
