#include "base/quantity.h"

static bool parse_exponent(const char *text, const char *end, long *exponent) {
    bool is_negative = text < end && *text == '-';
    if (text < end && (*text == '-' || *text == '+')) text++;
    if (text == end || end - text > 3) return false;
    for (*exponent = 0; text < end; text++) {
        if (!is_digit(*text)) return false;
        *exponent = *exponent * 10 + (*text - '0');
    }
    if (is_negative) *exponent = -*exponent;
    return true;
}

/* The text's value times 10^scale, which must be a whole 64-bit number. */
static bool parse_scaled(const char *text, size_t size, long scale, uint64_t *result) {
    const char *end = text + size;
    uint128 value = 0;
    bool has_digit = false, has_point = false;
    for (; text < end && (is_digit(*text) || (*text == '.' && !has_point)); text++) {
        if (*text == '.') {
            has_point = true;
            continue;
        }
        if (value >> 120) return false;
        value = value * 10 + (unsigned)(*text - '0');
        has_digit = true;
        scale -= has_point;
    }
    long exponent = 0;
    if (!has_digit || (text < end && ((*text | 0x20) != 'e' || !parse_exponent(text + 1, end, &exponent))))
        return false;
    for (scale += exponent; scale < 0; scale++, value /= 10)
        if (value % 10) return false;
    for (; scale > 0 && value <= UINT64_MAX; scale--) value *= 10;
    *result = (uint64_t)value;
    return value <= UINT64_MAX;
}

bool parse_count(const char *text, size_t size, uint64_t *count) {
    return parse_scaled(text, size, 0, count);
}

bool parse_range(const char *text, size_t size, struct range *range) {
    const char *dots = memmem(text, size, "..", 2);
    if (!dots) return parse_count(text, size, &range->low) && parse_count(text, size, &range->high);
    size_t before = (size_t)(dots - text);
    return parse_count(text, before, &range->low) && parse_count(dots + 2, size - before - 2, &range->high) &&
           range->low <= range->high;
}

bool parse_share(const char *text, size_t size, uint64_t *share) {
    return parse_scaled(text, size, 18, share) && *share <= SHARE_WHOLE;
}

const char *next_item(const char **list, size_t *size) {
    const char *item = *list;
    if (!item) return NULL;
    *size = strcspn(item, ",");
    *list = item[*size] ? item + *size + 1 : NULL;
    return item;
}
