/* One number, however it is spelled, or the reason why it is no heap. */
#include "column/cell.h"
#include "column/quantity.h"

static struct view take_digits(struct view token, size_t *at) {
    size_t start = *at;
    while (*at < token.size && is_digit(token.bytes[*at])) ++*at;
    return view_between(token, start, *at);
}

static bool take_either(struct view token, size_t *at, uint8_t first, uint8_t second) {
    bool is_there = *at < token.size && (token.bytes[*at] == first || token.bytes[*at] == second);
    *at += is_there;
    return is_there;
}

static bool take_sign(struct view token, size_t *at) {
    return take_either(token, at, '+', '-') && token.bytes[*at - 1] == '-';
}

/* Spreadsheets group digits with these, and with a point, a comma or an apostrophe. */
static size_t group_space_size(struct view token, size_t at) {
    static const char *const spaces[] = {" ", "\u00a0", "\u202f", "\u2009"};
    for (size_t index = 0; index < COUNT_OF(spaces); index++)
        if (starts_with(view_between(token, at, token.size), spaces[index])) return strlen(spaces[index]);
    return 0;
}

struct digit_groups find_groups(struct view token) {
    struct digit_groups groups = {0};
    size_t at = 0;
    bool has_blank = false;
    take_sign(token, &at);
    struct view first = take_digits(token, &at);
    if (first.size < 1 || first.size > 3 || first.bytes[0] == '0') return groups;
    while (at < token.size) {
        size_t space = group_space_size(token, at);
        if (!space && !strchr(".,'", token.bytes[at])) return (struct digit_groups){0};
        at += larger(space, 1);
        struct view group = take_digits(token, &at);
        bool is_fraction = !space && has_blank && at == token.size;
        if (group.size != 3 && !is_fraction) return (struct digit_groups){0};
        has_blank |= space > 0;
        groups.is_grouped = true;
        groups.has_zeros |= space && group.bytes[0] == '0';
        groups.has_no_break_space |= space > 1;
    }
    return groups;
}

/* The value of the first `units` digits, with zeros for any that are lacking; it stops growing past 64 bits.
 * A point among the digits is passed over. `has_fraction` is set if any later digit is not 0. */
static uint128 read_digits(struct view digits, int64_t units, bool *has_fraction) {
    uint128 value = 0;
    for (const uint8_t *digit = digits.bytes; digit < digits.bytes + digits.size; digit++) {
        if (!is_digit(*digit)) continue;
        if (units-- <= 0)
            *has_fraction |= *digit != '0';
        else if (value <= UINT64_MAX)
            value = value * 10 + *digit - '0';
    }
    for (; units > 0 && value && value <= UINT64_MAX; units--) value *= 10;
    return value;
}

/* Reads the number times 10^scale. */
static enum number_problem read_number(struct view token, enum spelling spelling, int scale,
                                       uint64_t *value) {
    size_t at = 0;
    bool is_negative = take_sign(token, &at), has_fraction = false;
    struct view whole = take_digits(token, &at);
    bool has_point = take_either(token, &at, '.', spelling >= SPELLING_EITHER_POINT ? ',' : '.');
    size_t decimals = take_digits(token, &at).size;
    bool has_exponent = take_either(token, &at, 'e', 'E'), is_small = has_exponent && take_sign(token, &at);
    struct view power = take_digits(token, &at);

    bool is_decimal = at == token.size && whole.size + decimals > 0 && has_exponent == (power.size > 0);
    bool is_float = has_point || has_exponent;
    bool is_doubtful = is_float && (spelling == SPELLING_EUROPEAN || memchr(token.bytes, ',', token.size));
    *value = 0;
    if ((!is_decimal || is_doubtful) && find_groups(token).is_grouped) return NUMBER_GROUPED;
    if (!is_decimal) return NUMBER_NONE;

    uint128 places = read_digits(power, (int64_t)power.size, &has_fraction);
    int64_t exponent = (places < INT32_MAX ? (int64_t)places : INT32_MAX) * (is_small ? -1 : 1);
    struct view digits = {whole.bytes, whole.size + has_point + decimals};
    uint128 number = read_digits(digits, (int64_t)whole.size + exponent + scale, &has_fraction);
    *value = (uint64_t)number;
    /* Floating point has a negative zero, which is a zero like any other. */
    if (is_negative && (number || has_fraction || spelling == SPELLING_INTEGER)) return NUMBER_NEGATIVE;
    if (has_fraction) return NUMBER_FRACTIONAL;
    if (!is_float || spelling == SPELLING_EXACT)
        return number > UINT64_MAX ? NUMBER_PAST_64_BITS : NUMBER_GOOD;
    if (spelling == SPELLING_INTEGER) return NUMBER_NOT_INTEGER_SPELLING;
    if (number >= FLOAT_LIMIT) return NUMBER_PAST_53_BITS;
    return number && decimals && exponent > (int64_t)decimals ? NUMBER_ROUNDED : NUMBER_GOOD;
}

enum number_problem parse_number(struct view token, enum spelling spelling, uint64_t *value) {
    return read_number(token, spelling, 0, value);
}

static bool parse_scaled(const char *text, size_t size, int scale, uint64_t *value) {
    return size && *text != '+' && *text != '-' &&
           read_number((struct view){(const uint8_t *)text, size}, SPELLING_EXACT, scale, value) ==
               NUMBER_GOOD;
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

bool fail_number(struct error *error, size_t at, struct view token, enum number_problem problem) {
    static const char *const causes[] = {
        [NUMBER_NONE] = "is not a number",
        [NUMBER_NEGATIVE] = "is negative, and a heap is 0 or more",
        [NUMBER_FRACTIONAL] = "is fractional, and a heap is a whole number",
        [NUMBER_PAST_64_BITS] = "is too large: the largest heap is 18446744073709551615",
        [NUMBER_NOT_INTEGER_SPELLING] =
            "is a float, which only " OPTION("from rows") " reads; write it as an integer",
        [NUMBER_PAST_53_BITS] =
            "is too large for a float to hold exactly (2^53 or more); save it as an integer",
        [NUMBER_ROUNDED] = "may have been rounded when it was saved: its digits stop short of the units; "
                           "save it as an integer, or give " OPTION("trust-floats") " if it is exact",
        [NUMBER_GROUPED] = "may be a number with digit groups; save it with no thousands separator",
    };
    fail_at_byte(error, at, "'%s' %s", shown(token).text, causes[problem]);
    if (token.size > 1 && (token.bytes[0] == 0) != (token.bytes[1] == 0))
        error_append(error, "; if this is UTF-16, save it with a byte order mark");
    return false;
}
