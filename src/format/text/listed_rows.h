/* Rows of results that have so few forms that a list holds the text of each: those whose numbers are a
 * move's heap and one byte more, or just one byte. Writing such a row is one copy. */
#pragma once

#include "format/writer.h"

enum { LISTED_HEAPS = 16, LISTED_ROW_BYTES = 16 };

/* The last byte is the size of the text. */
typedef uint8_t listed_row[LISTED_ROW_BYTES];

struct row_list {
    listed_row *rows; /* by heap, and then by the other number; null if the rows cannot be listed */
    enum field field; /* of that number */
};

/* The slow way to write one row, from which the list is made. */
typedef bool row_writing(const struct result_writer *writer, const struct results *results, size_t row,
                         struct sink *sink, struct error *error);

bool row_list_open(struct row_list *list, const struct result_writer *writer, row_writing *write_row,
                   struct error *error);

/* Writes all the rows or none, and says how many. */
bool write_listed_rows(const struct row_list *list, const struct result_writer *writer,
                       const struct results *results, struct sink *sink, size_t *written,
                       struct error *error);
