/* Keeping the names of columns, finding them, and telling what they suggest. */
#include "column/cell.h"
#include "column/choice.h"

bool append_unquoted(struct buffer *target, struct view text, bool was_quoted, struct error *error) {
    if (!was_quoted) return buffer_append(target, text.bytes, text.size, error);
    if (!buffer_reserve(target, text.size, error)) return false;
    uint8_t *end = buffer_end(target);
    for (size_t at = 0; at < text.size; at += text.bytes[at] == '"' ? 2 : 1) *end++ = text.bytes[at];
    buffer_commit(target, end);
    return true;
}

bool names_add(struct names *names, struct view name, bool was_quoted, struct error *error) {
    return append_unquoted(&names->text, name, was_quoted, error) &&
           buffer_append(&names->ends, &names->text.size, sizeof(size_t), error);
}

bool names_make_up(struct names *names, char letter, uint64_t count, struct error *error) {
    if (count > MOST_NAMED_COLUMNS)
        return fail(error, ERROR_USAGE, OPTION("keep") " takes rows of at most %d columns",
                    MOST_NAMED_COLUMNS);
    for (uint64_t column = 1; column <= count; column++) {
        char name[24];
        size_t size = (size_t)snprintf(name, sizeof name, "%c%" PRIu64, letter, column);
        if (!names_add(names, (struct view){(const uint8_t *)name, size}, false, error)) return false;
    }
    return true;
}

void names_free(struct names *names) {
    FREE_BUFFERS(&names->text, &names->ends);
}

static int compare_entries(const void *first, const void *second) {
    struct view left = ((const struct name_entry *)first)->name,
                right = ((const struct name_entry *)second)->name;
    return left.size != right.size ? (left.size > right.size) - (left.size < right.size)
                                   : memcmp(left.bytes, right.bytes, left.size);
}

bool names_sort(const struct names *names, struct buffer *sorted, struct error *error) {
    size_t count = name_count(names);
    if (!buffer_resize(sorted, count * sizeof(struct name_entry), error)) return false;
    struct name_entry *entries = ITEMS(struct name_entry, *sorted);
    for (size_t column = 0; column < count; column++)
        entries[column] = (struct name_entry){name_at(names, column), column, false};
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t index = 1; index < count; index++)
        if (compare_entries(entries + index - 1, entries + index) == 0)
            entries[index - 1].is_repeated = entries[index].is_repeated = true;
    return true;
}

const struct name_entry *find_name(const struct buffer *sorted, struct view name) {
    struct name_entry key = {.name = name};
    return bsearch(&key, sorted->bytes, ITEM_COUNT(struct name_entry, *sorted), sizeof key, compare_entries);
}

static bool differ_only_in_numbers(struct view first, struct view second) {
    size_t left = 0, right = 0;
    while (left < first.size && right < second.size) {
        if (is_digit(first.bytes[left]) && is_digit(second.bytes[right])) {
            while (left < first.size && is_digit(first.bytes[left])) left++;
            while (right < second.size && is_digit(second.bytes[right])) right++;
        } else if (first.bytes[left++] != second.bytes[right++]) {
            return false;
        }
    }
    return left == first.size && right == second.size &&
           !view_equals(first, (const char *)second.bytes, second.size);
}

bool are_in_series(struct view first, struct view second) {
    return differ_only_in_numbers(first, second) ||
           (first.size == 1 && second.size == 1 && is_letter(first.bytes[0]) && is_letter(second.bytes[0]) &&
            second.bytes[0] == first.bytes[0] + 1);
}

bool names_stored_index(struct view name) {
    return starts_with(name, "__index_level_") || starts_with(name, "__null_dask_index__");
}

bool names_index(struct view name) {
    return name.size == 0 || view_equals(name, "#", 1) || starts_with(name, "Unnamed: 0") ||
           names_stored_index(name);
}

size_t count_index_columns(const struct names *names) {
    size_t count = 0;
    while (count + 1 + names->nested < name_count(names) && names_index(name_at(names, count))) count++;
    return count;
}
