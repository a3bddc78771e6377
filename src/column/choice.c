#include "column/choice.h"

#include "column/cell.h"

static bool append_range(struct buffer *ranges, struct range range, struct error *error) {
    struct range *last = ranges->size ? (struct range *)(void *)buffer_end(ranges) - 1 : NULL;
    if (!last || last->high + 1 != range.low) return buffer_append(ranges, &range, sizeof range, error);
    last->high = range.high;
    return true;
}

void column_list_free(struct column_list *list) {
    FREE_BUFFERS(&list->ranges, &list->sorted);
}

struct range column_bounds(const struct column_list *list) {
    const struct range *sorted = ITEMS(const struct range, list->sorted);
    return (struct range){sorted[0].low, sorted[range_count(list) - 1].high};
}

static int compare_to_range(const void *column, const void *range) {
    uint64_t wanted = *(const uint64_t *)column;
    return (wanted > ((const struct range *)range)->high) - (wanted < ((const struct range *)range)->low);
}

bool has_column(const struct column_list *list, uint64_t column) {
    return list->sorted.size &&
           bsearch(&column, list->sorted.bytes, range_count(list), sizeof(struct range), compare_to_range);
}

static size_t column_count(const struct names *names) {
    return name_count(names) - names->nested;
}

/* The state of reading one option's list of columns. */
struct lookup {
    const struct names *names;
    const char *option;
    bool is_of_frame;
    struct error *error;
    struct buffer entries;
    struct view number_as_name, number_as_place; /* the latest number that was read in each way */
};

static bool fail_asked(const struct lookup *lookup, struct view item, const char *cause) {
    return fail_at_byte(lookup->error, 0, OPTION("%s") " asks for '%s', but %s", lookup->option,
                        shown(item).text, cause);
}

static bool fail_unknown(const struct lookup *lookup, struct view name) {
    enum { MOST_SHOWN = 8 };
    const struct names *names = lookup->names;
    size_t count = name_count(names);
    fail_asked(lookup, name,
               !count                ? "the file has no header; give numbers from 1"
               : lookup->is_of_frame ? "the columns are "
                                     : "the header has no such column");
    for (size_t column = 0; lookup->is_of_frame && column < smaller(count, MOST_SHOWN); column++)
        error_append(lookup->error, "%s'%.40s'%s", column ? ", " : "", shown(name_at(names, column)).text,
                     column + 1 == MOST_SHOWN && count > MOST_SHOWN ? ", ..." : "");
    for (size_t column = 0; column < count; column++)
        if (name_at(names, column).size == name.size &&
            strncasecmp((const char *)name_at(names, column).bytes, (const char *)name.bytes, name.size) == 0)
            return error_append(lookup->error, "; it has '%s'", shown(name_at(names, column)).text);
    return false;
}

static bool find_place(struct lookup *lookup, uint64_t number, uint64_t *column) {
    const struct names *names = lookup->names;
    uint64_t count = column_count(names) - names->unnumbered;
    *column = number - 1 + names->unnumbered;
    if (number == 0)
        return fail(lookup->error, ERROR_USAGE,
                    OPTION("%s") " counts columns from 1, so there is no column 0", lookup->option);
    if (count && number > count)
        return fail_at_byte(lookup->error, 0,
                            OPTION("%s") " asks for column %" PRIu64 ", but there %s only %" PRIu64,
                            lookup->option, number, count == 1 ? "is" : "are", count);
    /* The user counts as in the frame that the file was saved from, which had no column for its index. */
    if (lookup->is_of_frame && *column < count_index_columns(names) && !same_text(lookup->option, "keep"))
        return fail_at_byte(lookup->error, 0,
                            OPTION("%s") " asks for column %" PRIu64 ", which is an index; give names",
                            lookup->option, number);
    return true;
}

static bool find_column(struct lookup *lookup, struct view text, uint64_t *column) {
    uint64_t number;
    bool is_number = parse_count((const char *)text.bytes, text.size, &number);
    const struct name_entry *found = find_name(&lookup->entries, text);
    bool is_place = is_number && !(found && lookup->is_of_frame);
    if (is_number) *(is_place ? &lookup->number_as_place : &lookup->number_as_name) = text;
    if (is_place) return find_place(lookup, number, column);
    if (!found) return fail_unknown(lookup, text);
    *column = found->column;
    return !found->is_repeated || fail_asked(lookup, text, "several columns have that name; give its number");
}

static bool find_range(struct lookup *lookup, struct view item, struct range *range) {
    if (lookup->is_of_frame && !find_name(&lookup->entries, item)) item = trim_blanks(item);
    const uint8_t *dots = memmem(item.bytes, item.size, "..", 2);
    /* R makes names such as x..1, which are no ranges. */
    bool may_be_name = lookup->is_of_frame || !parse_range((const char *)item.bytes, item.size, range);
    if (!dots || (may_be_name && find_name(&lookup->entries, item))) {
        bool is_found = find_column(lookup, item, &range->low);
        range->high = range->low;
        return is_found;
    }
    size_t before = (size_t)(dots - item.bytes);
    return find_column(lookup, view_between(item, 0, before), &range->low) &&
           find_column(lookup, view_between(item, before + 2, item.size), &range->high) &&
           (range->low <= range->high || fail_asked(lookup, item, "that range runs backwards"));
}

static bool sort_list(struct column_list *list, const char *option, struct error *error) {
    list->sorted.size = 0;
    if (!buffer_append(&list->sorted, list->ranges.bytes, list->ranges.size, error)) return false;
    struct range *sorted = ITEMS(struct range, list->sorted);
    qsort(sorted, range_count(list), sizeof *sorted, compare_numbers);
    for (size_t index = 1; index < range_count(list); index++)
        if (sorted[index].low <= sorted[index - 1].high)
            return fail(error, ERROR_USAGE, OPTION("%s") " chooses column %" PRIu64 " twice", option,
                        sorted[index].low + 1);
    return true;
}

static uint8_t unmarked(uint8_t byte) {
    return byte == COMMA_IN_NAME ? ',' : byte;
}

bool column_list_read(struct column_list *list, const struct names *names, const char *option,
                      const char *text, struct error *error) {
    struct lookup lookup = {names, option, *text == FRAME_LIST, .error = error};
    struct buffer copy = {0}; /* of the text, with the commas of names put back */
    text += lookup.is_of_frame;
    const char *start = text;
    size_t size = strlen(text);
    bool is_read = names_sort(names, &lookup.entries, error) && buffer_resize(&copy, size, error);
    for (size_t at = 0; is_read && at < size; at++) copy.bytes[at] = unmarked((uint8_t)text[at]);
    for (const char *item; is_read && (item = next_item(&text, &size)) && *item != ADDED_NAME;) {
        struct range range = {0};
        is_read = find_range(&lookup, (struct view){copy.bytes + (item - start), size}, &range) &&
                  append_range(&list->ranges, range, error);
        if (is_read && lookup.number_as_name.bytes && lookup.number_as_place.bytes)
            is_read = fail_at_byte(
                error, 0,
                OPTION("%s") " has numbers of which only some are names of columns, such as '%s' "
                             "but not '%s'; give only names",
                option, shown(lookup.number_as_name).text, shown(lookup.number_as_place).text);
    }
    FREE_BUFFERS(&lookup.entries, &copy);
    return is_read && sort_list(list, option, error);
}

bool means_all(const char *text) {
    text += *text == FRAME_LIST;
    return strncmp(text, "all", 3) == 0 && (!text[3] || (text[3] == ',' && text[4] == ADDED_NAME));
}

/* Refuses `all` where a column has that name. A frame would take it for the column and the command for every
 * column, so either reading would be a guess. */
static bool check_all(const struct names *names, const char *text, struct error *error) {
    for (size_t column = 0;
         text && *text == FRAME_LIST && column_count(names) > 1 && column < name_count(names); column++)
        if (view_equals(name_at(names, column), "all", 3))
            return fail_at_byte(
                error, 0, OPTION("columns") " asks for 'all', which is also a column's name; give numbers");
    return true;
}

static bool is_index(const struct names *names, size_t leading_indexes, size_t column) {
    return column < leading_indexes || names_stored_index(name_at(names, column));
}

/* Chooses every column but those of the moves. With no header to count them, the last range has no end. */
static bool choose_around(struct column_list *heaps, const struct column_list *moves, struct error *error) {
    uint64_t first = 0;
    for (size_t index = 0; index < range_count(moves); index++) {
        struct range gap = ITEMS(const struct range, moves->sorted)[index];
        if (first < gap.low && !append_range(&heaps->ranges, (struct range){first, gap.low - 1}, error))
            return false;
        first = gap.high + 1;
    }
    return append_range(&heaps->ranges, (struct range){first, UINT64_MAX}, error);
}

static bool choose_all_heaps(struct column_list *heaps, const struct names *names, bool needs_series,
                             const struct column_list *moves, struct error *error) {
    if (!name_count(names)) return choose_around(heaps, moves, error);
    struct view before = {0};
    for (size_t column = 0, indexes = count_index_columns(names); column < column_count(names); column++) {
        struct view name = name_at(names, column);
        if (is_index(names, indexes, column) || has_column(moves, column)) continue;
        if (needs_series && before.bytes && !are_in_series(before, name))
            return fail_at_byte(error, 0,
                                "the columns '%s' and '%s' may not both be heaps; say which are with " OPTION(
                                    "columns") " (names, numbers from 1, ranges such as 2..4, or all)",
                                shown(before).text, shown(name).text);
        if (!append_range(&heaps->ranges, (struct range){column, column}, error)) return false;
        before = name;
    }
    return range_count(heaps) || fail_at_byte(error, 0, "the table has no column for heaps%s",
                                              range_count(moves) ? " beside the moves" : "");
}

bool choose_heaps(struct column_list *heaps, const struct names *names, const char *text,
                  const struct column_list *moves, struct error *error) {
    if (!text || means_all(text))
        return check_all(names, text, error) && choose_all_heaps(heaps, names, !text, moves, error) &&
               sort_list(heaps, "columns", error);
    if (!column_list_read(heaps, names, "columns", text, error)) return false;
    for (size_t index = 0; index < range_count(moves); index++)
        for (uint64_t column = range_at(moves, index).low; column <= range_at(moves, index).high; column++)
            if (has_column(heaps, column))
                return fail(error, ERROR_USAGE,
                            "column %" PRIu64 " is both in " OPTION("columns") " and in " OPTION("moves"),
                            column + 1);
    return true;
}

/* An index is always kept, so those that the list left out are put in front of it. */
static bool add_indexes(struct column_list *kept, const struct names *names, struct error *error) {
    struct buffer ranges = {0};
    bool is_good = true;
    for (size_t column = 0, indexes = count_index_columns(names); is_good && column < column_count(names);
         column++)
        if (is_index(names, indexes, column) && !has_column(kept, column))
            is_good = append_range(&ranges, (struct range){column, column}, error);
    for (size_t index = 0; is_good && index < range_count(kept); index++)
        is_good = append_range(&ranges, range_at(kept, index), error);
    buffer_swap(&ranges, &kept->ranges);
    buffer_free(&ranges);
    return is_good && sort_list(kept, "keep", error);
}

static bool check_added_names(const struct column_list *kept, const struct names *names, const char *text,
                              struct error *error) {
    size_t size;
    for (const char *item; (item = next_item(&text, &size));)
        for (size_t column = 0; *item == ADDED_NAME && column < name_count(names); column++)
            if (name_at(names, column).size == size - 1 && has_column(kept, column) &&
                item_starts_at((struct view){(const uint8_t *)item + 1, size - 1}, name_at(names, column),
                               false))
                return fail_at_byte(
                    error, 0,
                    "the table has a column '%s' already; name the new one, as in "
                    "fields={'new_name': 'win'}, or leave the old one out with " OPTION("keep"),
                    shown(name_at(names, column)).text);
    return true;
}

bool choose_kept(struct column_list *kept, const struct names *names, const char *text, struct error *error) {
    bool is_all = means_all(text);
    if (!is_all && !column_list_read(kept, names, "keep", text, error)) return false;
    if (!name_count(names))
        return !range_count(kept) ||
               fail_at_byte(error, 0, OPTION("keep") " asks for a column, but there are none");
    bool is_chosen =
        !is_all || (append_range(&kept->ranges, (struct range){0, name_count(names) - 1}, error) &&
                    sort_list(kept, "keep", error));
    return is_chosen && (*text != FRAME_LIST || (add_indexes(kept, names, error) &&
                                                 check_added_names(kept, names, text + 1, error)));
}

struct view first_named_item(const char *text) {
    size_t size;
    const char *item;
    text += *text == FRAME_LIST;
    for (struct range range; (item = next_item(&text, &size)) && parse_range(item, size, &range);) continue;
    return (struct view){(const uint8_t *)item, item ? size : 0};
}

bool item_starts_at(struct view item, struct view name, bool was_quoted) {
    size_t matched = 0;
    for (size_t at = 0; at < name.size; at += was_quoted && name.bytes[at] == '"' ? 2 : 1)
        if (matched == item.size || unmarked(item.bytes[matched++]) != name.bytes[at]) return false;
    return matched &&
           (matched == item.size || (item.size - matched > 2 && memcmp(item.bytes + matched, "..", 2) == 0));
}
