/* The one rule, for text, Arrow and Python alike, of which columns hold heaps and which are kept. */
#pragma once

#include "column/names.h"
#include "column/quantity.h"

/* An option lists columns as names, numbers from 1 and ranges of either, with commas between. A list from the
 * Python package starts with FRAME_LIST, and is read as a data frame would read it: a number that is a
 * column's name means that column, and an index is always kept. In such a list COMMA_IN_NAME stands for a
 * comma within a name, and ADDED_NAME starts the name of a column of results, which no kept one may share. */
enum list_mark { FRAME_LIST = '\x1e', COMMA_IN_NAME = '\x1f', ADDED_NAME = '\x1d' };

/* Ranges of columns, counted from 0, which do not overlap. A zeroed list is empty. */
struct column_list {
    struct buffer ranges; /* in the order that they were given */
    struct buffer sorted;
};

static inline size_t range_count(const struct column_list *list) {
    return ITEM_COUNT(struct range, list->ranges);
}

static inline struct range range_at(const struct column_list *list, size_t index) {
    return ITEMS(const struct range, list->ranges)[index];
}

/* The lowest and the highest column of a list that is not empty. */
struct range column_bounds(const struct column_list *list);
bool has_column(const struct column_list *list, uint64_t column);
void column_list_free(struct column_list *list);

/* The next three functions read an option's list. Where there are no names, any number will do. A fault of
 * the names is an ERROR_INPUT at byte 0. */
bool column_list_read(struct column_list *list, const struct names *names, const char *option,
                      const char *text, struct error *error);
bool choose_kept(struct column_list *kept, const struct names *names, const char *text, struct error *error);

/* The list `all` chooses every column but an index and those of the moves. A null list chooses the same,
 * provided that their names form a series. */
bool choose_heaps(struct column_list *heaps, const struct names *names, const char *text,
                  const struct column_list *moves, struct error *error);

bool means_all(const char *text);

/* The first item of a list that is not a number or a range of numbers; empty if there is none. */
struct view first_named_item(const char *text);

/* Whether the item is this name, or a range that starts at it. */
bool item_starts_at(struct view item, struct view name, bool was_quoted);
