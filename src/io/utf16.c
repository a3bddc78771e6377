#include "io/utf16.h"

enum { REPLACEMENT = 0xfffd, CONTROL_Z = 0x1a };

static uint8_t *write_character(uint8_t *text, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *text++ = (uint8_t)(leads[tail] | code >> 6 * tail);
    while (tail-- > 0) *text++ = 0x80 | (code >> 6 * tail & 0x3f);
    return text;
}

static uint8_t *write_unit(struct utf16 *state, uint8_t *text, uint8_t first, uint8_t second) {
    uint32_t unit = state->is_big_endian ? (uint32_t)first << 8 | second : (uint32_t)second << 8 | first;
    uint32_t high = state->high_surrogate;
    bool is_high = unit >> 10 == 0xd800 >> 10, is_low = unit >> 10 == 0xdc00 >> 10;
    state->high_surrogate = is_high ? unit : 0;
    if (high && is_low) return write_character(text, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
    if (high) text = write_character(text, REPLACEMENT);
    return is_high ? text : write_character(text, is_low ? REPLACEMENT : unit);
}

bool utf16_append(struct utf16 *state, struct view text, bool is_last, struct buffer *target,
                  struct error *error) {
    if (!buffer_reserve(target, text.size / 2 * 3 + 16, error)) return false;
    struct utf16 local = *state;
    uint8_t *end = buffer_end(target);
    size_t at = 0;
    if (local.has_odd_byte && text.size) end = write_unit(&local, end, local.odd_byte, text.bytes[at++]);
    for (; at + 1 < text.size; at += 2) end = write_unit(&local, end, text.bytes[at], text.bytes[at + 1]);
    if (text.size) {
        local.has_odd_byte = at < text.size;
        local.odd_byte = text.bytes[text.size - 1];
    }
    if (is_last && (local.high_surrogate || (local.has_odd_byte && local.odd_byte != CONTROL_Z)))
        end = write_character(end, REPLACEMENT);
    *state = is_last ? (struct utf16){0} : local;
    buffer_commit(target, end);
    return true;
}
