/* The fast way to rows of short texts and 32-bit numbers: each field is spelled for many rows at once. */
#pragma once

#include "report/report.h"

enum { COLUMN_ROWS = 256, FEWEST_COLUMN_ROWS = 8 };

bool suits_columns(const struct report *report);

static inline size_t room_for_columns(const struct report *report) {
    return COLUMN_ROWS * larger(report->scripts[0].room, report->scripts[1].room);
}

/* Takes up to COLUMN_ROWS. Returns the end of their text, or null if a number is too large. */
uint8_t *write_by_columns(const struct report *report, const struct results *results, size_t first,
                          size_t count, uint8_t *text);
