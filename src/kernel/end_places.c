/* The table that turns eight bits of a mask of number ends into their places. */
#include <stdint.h>

/* Ends are never neighbours, so each pair of bits holds at most one. */
#define HAS_END(mask, pair) (((mask) >> 2 * (pair)&3) != 0)
#define PLACE(mask, pair) (2 * (pair) + ((mask) >> (2 * (pair) + 1) & 1))
#define PREPEND(mask, pair, rest) (HAS_END(mask, pair) ? (rest) << 16 | PLACE(mask, pair) : (rest))
#define ROW(mask) PREPEND(mask, 0, PREPEND(mask, 1, PREPEND(mask, 2, (uint64_t)PLACE(mask, 3))))
#define ROWS_4(mask) ROW(mask), ROW((mask) + 1), ROW((mask) + 2), ROW((mask) + 3)
#define ROWS_16(mask) ROWS_4(mask), ROWS_4((mask) + 4), ROWS_4((mask) + 8), ROWS_4((mask) + 12)
#define ROWS_64(mask) ROWS_16(mask), ROWS_16((mask) + 16), ROWS_16((mask) + 32), ROWS_16((mask) + 48)

const uint64_t end_places[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};
