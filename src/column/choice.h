/* The names of an input's columns, and the one rule for which columns hold heaps and which are kept. */
#pragma once

#include "base/buffer.h"
#include "column/quantity.h"

/* A zeroed struct holds no names. */
struct names {
    struct buffer text, ends;
    size_t unnumbered; /* columns at the start that a number in a list does not count */
    size_t nested;     /* names at the end that are no columns, but fields of one, such as state.heaps */
};

static inline size_t name_count(const struct names *names) {
    return ITEM_COUNT(size_t, names->ends);
}

static inline struct view name_at(const struct names *names, size_t index) {
    const size_t *ends = ITEMS(const size_t, names->ends), start = index ? ends[index - 1] : 0;
    return (struct view){names->text.bytes + start, ends[index] - start};
}

/* Appends a cell's text. If the cell was quoted, each doubled quote in it stands for one. */
bool append_unquoted(struct buffer *target, struct view text, bool was_quoted, struct error *error);

bool names_add(struct names *names, struct view name, bool was_quoted, struct error *error);

/* Makes up names for a table with no header: h1, h2 and so on, if the letter is h. */
bool names_make_up(struct names *names, char letter, uint64_t count, struct error *error);

void names_free(struct names *names);

struct name_entry {
    struct view name;
    size_t column;
    bool is_repeated;
};

/* A list may give thousands of names, so they are looked up among sorted entries. Null means none. */
bool names_sort(const struct names *names, struct buffer *sorted, struct error *error);
const struct name_entry *find_name(const struct buffer *sorted, struct view name);

/* Whether two neighbouring columns are named as a series of heaps is: h1 and h2, or a and b. */
bool are_in_series(struct view first, struct view second);

/* Whether pandas or Dask made this name up for an index. They may store an index in any place. */
bool names_stored_index(struct view name);

/* Whether pandas, R or a person gives this name to a first column that numbers the rows. */
bool names_index(struct view name);

/* How many of the first columns have the name of an index. The last column is never counted. */
size_t count_index_columns(const struct names *names);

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
