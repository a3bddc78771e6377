#include "column/element.h"

const struct integer_type boolean_type = {"bool", 1, 1};

/* In the order in which integer_type_for() tries them. */
static const struct integer_type integers[] = {
    {"u8", 1, UINT8_MAX},   {"i16", 2, INT16_MAX}, {"i32", 4, INT32_MAX},  {"i64", 8, INT64_MAX},
    {"u64", 8, UINT64_MAX}, {"i8", 1, INT8_MAX},   {"u16", 2, UINT16_MAX}, {"u32", 4, UINT32_MAX},
};

const struct integer_type *integer_type_at(size_t index) {
    return index < COUNT_OF(integers) ? &integers[index] : NULL;
}

const struct integer_type *integer_type_named(const char *name) {
    for (size_t index = 0; index < COUNT_OF(integers); index++)
        if (same_text(name, integers[index].name)) return &integers[index];
    return NULL;
}

const struct integer_type *integer_type_for(uint64_t largest) {
    const struct integer_type *integer = integers;
    while (integer->largest < largest) integer++;
    return integer;
}

bool element_type_named(const char *name, struct element_type *element) {
    static const char *const bits[] = {"8", "16", "32", "64"};
    bool is_big_endian = *name == '>';
    name += is_big_endian;
    *element = (struct element_type){*name, 1, is_big_endian};
    for (unsigned size = *name == 'f'; *name && strchr("iuf", *name) && size < COUNT_OF(bits); size++) {
        element->size = 1U << size;
        if (same_text(name + 1, bits[size])) return true;
    }
    return same_text(name, "bool");
}

bool is_direct_element(struct element_type element) {
    return (element.kind == 'u' || element.kind == 'i') && (!element.is_big_endian || element.size == 1);
}

bool fail_negative(struct error *error, uint64_t number, unsigned size) {
    return fail(error, ERROR_INPUT, "-%" PRIu64 " is negative, and a heap is 0 or more",
                -number & low_bits(8 * (size_t)size));
}

/* Reads a float from its bits, so that all precisions are one case. Returns why it is no heap, or null. */
SPECIALISED const char *read_float(uint64_t bits, unsigned size, uint64_t *value) {
    unsigned fraction_bits = size == 2 ? 10 : size == 4 ? 23 : 52, sign_bit = 8 * size - 1;
    uint64_t magnitude = bits & low_bits(sign_bit), highest = low_bits(sign_bit - fraction_bits);
    uint64_t exponent = magnitude >> fraction_bits, bias = highest / 2;
    *value = 0;
    if (magnitude == 0) return NULL;
    if (exponent == highest) return "is NaN or infinite; if it marks a missing heap, fill it with 0";
    if (bits >> sign_bit) return "is negative, and a heap is 0 or more";
    if (exponent > bias + fraction_bits)
        return "is too large for its float type to hold exactly; save the array as integers";
    uint64_t significand = (bits & low_bits(fraction_bits)) | UINT64_C(1) << fraction_bits,
             shift = bias + fraction_bits - exponent;
    if (exponent < bias || significand & low_bits(shift))
        return "is fractional, and a heap is a whole number";
    *value = significand >> shift;
    return NULL;
}

SPECIALISED size_t convert_each(struct element_type element, struct span elements, unsigned size,
                                uint8_t *target, struct error *error) {
    for (size_t index = 0; index < elements.length; index++) {
        uint64_t value = load_number(elements.heaps, size, index);
        if (element.is_big_endian) value = __builtin_bswap64(value) >> (64 - 8 * size);
        if (element.kind == 'b') value = value != 0;
        if (element.kind == 'i' && has_sign(value, size)) {
            fail_negative(error, value, size);
            return index;
        }
        const char *cause = element.kind == 'f' && size > 1 ? read_float(value, size, &value) : NULL;
        if (cause) {
            fail(error, ERROR_INPUT, "this element %s", cause);
            return index;
        }
        if (target) store_number(target, size, index, value);
    }
    return elements.length;
}

/* Adding 2^23 to a smaller float, or 2^52 to a double, rounds it to a whole number and leaves that number in
 * the low bits. The float was whole if subtracting gives it back. Unlike read_float(), this vectorises. */
#define READ_WHOLE(real, integer, shift)                                                \
    do {                                                                                \
        const real large = (real)((integer)1 << (shift));                               \
        integer faults = 0, large_bits;                                                 \
        memcpy(&large_bits, &large, sizeof large);                                      \
        for (size_t index = 0; index < count; index++) {                                \
            union {                                                                     \
                integer bits;                                                           \
                real value;                                                             \
            } given = {(integer)load_number(elements, sizeof(real), index)}, sum, back; \
            sum.value = given.value + large;                                            \
            back.value = sum.value - large;                                             \
            faults |= (back.bits ^ given.bits) | (sum.bits ^ large_bits) >> (shift);    \
            store_number(heaps, sizeof(real), index, sum.bits ^ large_bits);            \
        }                                                                               \
        return faults == 0;                                                             \
    } while (0)

static bool read_whole_floats(const uint8_t *restrict elements, unsigned size, size_t count,
                              uint8_t *restrict heaps) {
    if (size == 4) READ_WHOLE(float, uint32_t, 23);
    READ_WHOLE(double, uint64_t, 52);
}

/* Converts floats a block at a time until one is out of the ordinary, and returns how many it did. */
static size_t convert_plain_floats(struct span elements, uint8_t *target) {
    enum { BLOCK = 256 };
    /* The target may be the elements themselves, which read_float() must see unchanged if a block fails. */
    uint8_t heaps[BLOCK * sizeof(double)];
    size_t done = 0, size = elements.width;
    for (; done + BLOCK <= elements.length &&
           read_whole_floats(elements.heaps + done * size, elements.width, BLOCK, heaps);
         done += BLOCK)
        memcpy(target + done * size, heaps, BLOCK * size);
    return done;
}

size_t convert_elements(const struct kernel *kernel, struct element_type element, struct span elements,
                        uint8_t *target, struct error *error) {
    if (is_direct_element(element)) {
        if (element.kind == 'u' || !has_sign(kernel->or_span(elements), element.size)) return elements.length;
        target = NULL;
    }
    size_t done = 0;
    if (element.kind == 'f' && element.size >= 4 && !element.is_big_endian) {
        done = convert_plain_floats(elements, target);
        elements = span_slice(elements, done, elements.length - done);
        target += done * element.size;
    }
    FOR_WIDTH(element.size, return done + convert_each(element, elements, WIDTH, target, error));
}
