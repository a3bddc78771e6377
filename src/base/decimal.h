/* Numbers to decimal text, eight digits at a time in one register. */
#pragma once

#include "base/batch.h"
#include "base/buffer.h"

/* Room for the longest number, a separator and the bytes that a write may spill past its end. */
enum { DECIMAL_ROOM = 24 };

#define ASCII_ZEROS UINT64_C(0x3030303030303030)

/* The digits of a value below 10^8, one a byte, the leading one lowest. Each step halves every lane. */
static inline uint64_t eight_digits(uint64_t value) {
    uint64_t high = (uint32_t)value / 10000;
    uint64_t fours = (value << 32) - high * ((UINT64_C(10000) << 32) - 1);
    high = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = (fours << 16) - high * ((100 << 16) - 1);
    high = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return (twos << 8) - high * ((10 << 8) - 1);
}

/* The value of eight digits that lie as eight_digits() gives them. Each step doubles every lane. */
static inline uint64_t value_of_digits(uint64_t digits) {
    uint64_t twos = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    uint64_t fours = (twos * 100 + (twos >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(fours * 10000 + (fours >> 32));
}

/* Not 0 if any byte is above 9. */
static inline uint64_t non_digits(uint64_t digits) {
    return (digits | (digits + UINT64_C(0x7676767676767676))) & UINT64_C(0x8080808080808080);
}

static inline uint8_t *write_eight_digits(uint8_t *text, uint64_t value) {
    store_number(text, 8, 0, eight_digits(value) | ASCII_ZEROS);
    return text + 8;
}

/* Writes a value below 10^8, and returns the end of the number. */
static inline uint8_t *write_short_decimal(uint8_t *text, uint64_t value) {
    uint64_t digits = eight_digits(value);
    unsigned zeros = lowest_bit(digits | UINT64_C(1) << 56) / 8;
    store_number(text, 8, 0, (digits | ASCII_ZEROS) >> zeros * 8);
    return text + 8 - zeros;
}

/* Writes a value below 10^9 with no branch, since heaps of up to 10^9 would often mispredict one. */
static inline uint8_t *write_nine_digit_decimal(uint8_t *text, uint64_t value) {
    uint64_t top = (uint32_t)value / 100000000, has_top = top != 0;
    uint64_t digits = eight_digits(value - top * 100000000);
    unsigned zeros = lowest_bit(digits | has_top | UINT64_C(1) << 56) / 8;
    *text = (uint8_t)('0' + top);
    store_number(text + has_top, 8, 0, (digits | ASCII_ZEROS) >> zeros * 8);
    return text + has_top + 8 - zeros;
}

/* Returns the end of the number. */
static inline uint8_t *write_decimal(uint8_t *text, uint64_t value) {
    if (value < 1000000000) return write_nine_digit_decimal(text, value);
    uint64_t high = value / 100000000;
    if (high < 100000000)
        text = write_short_decimal(text, high);
    else
        text = write_eight_digits(write_short_decimal(text, high / 100000000), high % 100000000);
    return write_eight_digits(text, value % 100000000);
}

/* Writes each heap with the separator after it. Needs DECIMAL_ROOM bytes a heap. */
static inline uint8_t *write_decimals(uint8_t *text, struct span heaps, uint8_t separator) {
    for (size_t index = 0; index < heaps.length; index++) {
        uint64_t heap = span_heap(heaps, index);
        text = heaps.width <= 2 ? write_short_decimal(text, heap) : write_decimal(text, heap);
        *text++ = separator;
    }
    return text;
}
