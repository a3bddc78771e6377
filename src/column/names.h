/* The names of an input's columns. */
#pragma once

#include "base/buffer.h"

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
