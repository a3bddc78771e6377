/* Nim, the games that are near to it, and sums of small heaps, on a matrix. Each position has a lane
 * (transpose.h), so no branch depends on the heaps. One body serves every tier. */
#include "kernel/transpose.h"

void OWN(make_keys)(uint64_t counter, size_t count, uint64_t *keys) {
    for (size_t index = 0; index < count; index++, counter += GOLDEN_STEP) keys[index] = mix(counter);
}

SPECIALISED vector minus(vector first, vector second, unsigned width) {
    if (width == 1) return (vector)((lanes_8)first - (lanes_8)second);
    if (width == 2) return (vector)((lanes_16)first - (lanes_16)second);
    return width == 4 ? (vector)((lanes_32)first - (lanes_32)second) : first - second;
}

/* All ones in each lane where the first is less than the second, and else zero. */
SPECIALISED vector below(vector first, vector second, unsigned width) {
    return ~losing_lanes(second, first ^ second, width);
}

/* Replaces each byte, which is below `size`, with its entry in an array of BYTE_HEAPS bytes. */
SPECIALISED vector look_up(const uint8_t *entries, size_t size, vector bytes) {
#if TIER_AVX512
    const native places = (native)bytes;
#define QUARTER(number) ((native)load_vector(entries + (number) * (size_t)VECTOR_BYTES))
    if (size <= VECTOR_BYTES) return (vector)_mm512_permutexvar_epi8(places, QUARTER(0));
    return (vector)_mm512_mask_mov_epi8(_mm512_permutex2var_epi8(QUARTER(0), places, QUARTER(1)),
                                        _mm512_movepi8_mask(places),
                                        _mm512_permutex2var_epi8(QUARTER(2), places, QUARTER(3)));
#elif TIER_AVX2 || TIER_NEON
    /* A shuffle looks up 16 entries, and gives 0 for a byte that is beyond them. */
    vector found = {0};
#pragma GCC unroll 2
    for (size_t first = 0; first < size; first += 16, bytes = (vector)((lanes_8)bytes - 16)) {
#if TIER_AVX2
        found |= (vector)_mm256_shuffle_epi8(
            _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(entries + first))),
            _mm256_adds_epu8((native)bytes, _mm256_set1_epi8(0x70)));
#else
        found |= (vector)vqtbl1q_u8(vld1q_u8(entries + first), (uint8x16_t)bytes);
#endif
    }
    return found;
#else
    (void)size;
    uint8_t found[VECTOR_BYTES];
    store_vector(found, bytes);
    for (size_t lane = 0; lane < VECTOR_BYTES; lane++) found[lane] = entries[found[lane]];
    return load_vector(found);
#endif
}

/* All ones for each heap that has a move to the target value. */
SPECIALISED vector can_reach(const struct lane_game *game, size_t size, vector heaps, vector targets) {
    static const uint8_t bits[BYTE_HEAPS] = {1, 2, 4, 8, 16, 32, 64, 128};
    const vector zeros = {0}, low = targets & 7 * EACH_BYTE;
    vector reached = zeros;
    for (size_t first = 0; first >> game->value_bits == 0; first += 8)
        reached |= look_up(game->reach + first / 8 * BYTE_HEAPS, size, heaps) &
                   equal_lanes(targets ^ low, zeros + first * EACH_BYTE, 1);
    return ~equal_lanes(reached & look_up(bits, 8, low), zeros, 1);
}

/* Gives the number of moves from each heap to its target value. No shuffle has room for two indexes. */
NOT_INLINED vector count_in_heaps(const struct lane_game *game, vector heaps, vector targets) {
    uint8_t sizes[VECTOR_BYTES], counts[VECTOR_BYTES];
    store_vector(sizes, heaps);
    store_vector(counts, targets);
#pragma GCC unroll 8
    for (size_t lane = 0; lane < VECTOR_BYTES; lane++)
        counts[lane] = game->moves[(size_t)sizes[lane] << game->value_bits | counts[lane]];
    return load_vector(counts);
}

/* One vector of each column of a strip. */
struct tile {
    const struct lane_game *game;
    enum lane_family family;
    unsigned width;
    const uint8_t *const *columns;
    size_t length;
    size_t offset, at; /* in bytes: in the strip's columns, and in the solution's */
    vector *values;    /* by column, in a game BY_VALUES */
    size_t table_size; /* how much of such a game's tables is searched: at least its `size` */
    vector sums;
    vector large; /* in misère play, how many of the values are above 1 */
};

SPECIALISED vector heaps_in(const struct tile *tile, size_t column) {
    return load_vector(tile->columns[column] + tile->offset);
}

SPECIALISED void store_column(const struct tile *tile, uint64_t *column, vector numbers) {
    store_vector((uint8_t *)column + tile->at, numbers);
}

/* The winning moves in one heap of each position. */
struct column_wins {
    vector counts, has_none;
    vector takes; /* in a game BY_VALUES, the value that the moves leave */
};

SPECIALISED struct column_wins wins_in(const struct tile *tile, size_t column) {
    const struct lane_game *game = tile->game;
    const unsigned width = tile->width;
    const vector zeros = {0}, ones = zeros + each_heap(width), heaps = heaps_in(tile, column);
    if (tile->family == BY_VALUES) {
        vector targets = tile->values[column] ^ tile->sums;
        /* In misère play the last bit turns if no other value is above 1. */
        if (game->is_misere)
            targets ^= ones & equal_lanes(tile->large, ones & below(ones, tile->values[column], 1), 1);
        vector counts = game->reach ? ones & can_reach(game, tile->table_size, heaps, targets)
                                    : count_in_heaps(game, heaps, targets);
        return (struct column_wins){counts, equal_lanes(counts, zeros, 1), targets};
    }
    vector has_none = losing_lanes(heaps, tile->sums, width), takes = minus(heaps, heaps ^ tile->sums, width);
    if (tile->family == LIKE_STAIRCASE && column % 2 != game->first_stair) {
        /* An even stair wins by raising the odd one below it. The ground has none below it. */
        vector odd = column ? heaps_in(tile, column - 1) : tile->sums;
        takes = minus(odd ^ tile->sums, odd, width);
        has_none = ~below(odd, odd ^ tile->sums, width) | below(heaps, takes, width);
    }
    return (struct column_wins){ones & ~has_none, has_none, takes};
}

SPECIALISED void scale_keys(const uint64_t *keys, size_t count, unsigned width, const uint8_t *totals,
                            uint8_t *scaled) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < count; lane++)
        store_number(scaled, width, lane,
                     (uint64_t)((uint128)load_number(totals, width, lane) * keys[lane] >> 64));
}

/* The number, from 0, of the move that each key picks. Lanes past the last key get 0. */
NOT_INLINED vector pick_numbers(vector totals, unsigned width, const uint64_t *keys, size_t key_count) {
    uint8_t numbers[VECTOR_BYTES], picked[VECTOR_BYTES] = {0};
    store_vector(numbers, totals);
    size_t lanes = smaller(key_count, VECTOR_BYTES / width);
    FOR_WIDTH(width, scale_keys(keys, lanes, WIDTH, numbers, picked));
    return load_vector(picked);
}

/* Each lane passes through its heaps while it is open, and ends with the move in the heap that closed it. */
struct lane_move {
    vector is_open;
    vector number, before, take;
    vector rank; /* among the winning moves of its heap */
};

SPECIALISED void pass_heap(const struct tile *tile, size_t column, vector takes, vector stays_open,
                           struct lane_move *move) {
    move->number = minus(move->number, move->is_open, tile->width);
    move->before = blend(move->is_open, heaps_in(tile, column), move->before);
    if (tile->family != LIKE_NIM) move->take = blend(move->is_open, takes, move->take);
    move->is_open &= stays_open;
}

/* Both ways to choose return the counts of winning moves. Those fit their lanes, so whole words are added. */
SPECIALISED vector choose_first(const struct tile *tile, struct lane_move *move) {
    vector totals = {0};
    for (size_t column = 0; column < tile->length; column++) {
        struct column_wins wins = wins_in(tile, column);
        pass_heap(tile, column, wins.takes, wins.has_none, move);
        totals += wins.counts;
    }
    return totals;
}

SPECIALISED vector choose_by_keys(const struct tile *tile, const uint64_t *keys, size_t key_count,
                                  struct lane_move *move) {
    struct column_wins wins[MOST_SOLVED_LENGTH];
    vector totals = {0};
    for (size_t column = 0; column < tile->length; column++)
        totals += (wins[column] = wins_in(tile, column)).counts;
    move->rank = pick_numbers(totals, tile->width, keys, key_count);
    for (size_t column = 0; column < tile->length; column++) {
        pass_heap(tile, column, wins[column].takes, ~below(move->rank, wins[column].counts, tile->width),
                  move);
        move->rank -= wins[column].counts & move->is_open;
    }
    return totals;
}

/* In a game BY_VALUES, `take` and `after` get the target and the rank, for look_up_takes(). */
SPECIALISED void store_moves(const struct tile *tile, struct lane_move move, vector counts, unsigned wanted,
                             struct solution *solution) {
    vector before = move.before & ~move.is_open,
           take = (tile->family == LIKE_NIM ? minus(before, before ^ tile->sums, tile->width) : move.take) &
                  ~move.is_open;
    store_column(tile, solution->moves.heap, move.number & ~move.is_open);
    store_column(tile, solution->moves.take, take);
    if (tile->family != BY_VALUES && !(wanted & SOLVE_SIZES)) return;
    store_column(tile, solution->moves.before, before);
    store_column(tile, solution->moves.after, tile->family == BY_VALUES ? move.rank : before - take);
    store_column(tile, solution->counts, counts);
}

static void look_up_takes(const struct lane_game game, size_t count, struct move_columns *moves) {
    uint8_t *takes = (uint8_t *)moves->take, *afters = (uint8_t *)moves->after;
    const uint8_t *befores = (const uint8_t *)moves->before;
    const size_t slots = game.size << game.value_bits, targets = (size_t)1 << game.value_bits;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        takes[row] = (game.moves + slots)[afters[row] * slots + befores[row] * targets + takes[row]];
    for (size_t at = 0; at < count; at += VECTOR_BYTES)
        store_vector(afters + at, minus(load_vector(befores + at), load_vector(takes + at), 1));
}

/* A move in a heap that is not there finds a heap of no stones, from which no take is legal. */
SPECIALISED void grade_given(const struct tile *tile, vector wins, struct solution *solution) {
    const unsigned width = tile->width;
    const vector zeros = {0}, ones = zeros + each_heap(width), first = solution->first_heap ? ones : zeros,
                 takes = load_vector((uint8_t *)solution->grades + tile->at);
    vector heaps = zeros, numbers = load_vector((uint8_t *)solution->given_heaps + tile->at);
    for (size_t column = 0; column < tile->length; column++, numbers = minus(numbers, ones, width))
        heaps |= heaps_in(tile, column) & equal_lanes(numbers, first, width);
    vector grades = ones & ~equal_lanes(minus(heaps, takes, width), heaps ^ tile->sums, width);
    grades = blend(equal_lanes(wins, zeros, width), LOST * ones, grades);
    store_column(tile, solution->grades,
                 grades | (ILLEGAL * ones & ~below(minus(takes, ones, width), heaps, width)));
}

/* Returns the OR of the tile's heaps. */
SPECIALISED vector solve_tile(struct tile tile, unsigned wanted, const uint64_t *keys, size_t key_count,
                              struct solution *solution) {
    const unsigned width = tile.width;
    const vector zeros = {0}, ones = zeros + each_heap(width);
    vector seen = zeros;
    for (size_t column = 0; column < tile.length; column++) {
        vector values = heaps_in(&tile, column);
        seen |= values;
        if (tile.family == BY_VALUES)
            values = tile.values[column] = look_up(tile.game->values, tile.table_size, values);
        if (tile.family != LIKE_STAIRCASE || column % 2 == tile.game->first_stair) tile.sums ^= values;
    }
    vector wins = tile.sums;
    store_column(&tile, solution->sums, tile.sums);
    if (tile.family != LIKE_STAIRCASE && tile.game->is_misere) {
        for (size_t column = 0; column < tile.length; column++)
            tile.large +=
                ones &
                below(ones, tile.family == BY_VALUES ? tile.values[column] : heaps_in(&tile, column), width);
        store_column(&tile, solution->misere_wins, wins ^= ones & equal_lanes(tile.large, zeros, width));
        /* With fewer than two heaps above 1, the moves are Nim's for a sum whose last bit is turned. */
        if (tile.family == LIKE_NIM) tile.sums ^= ones & ~below(ones, tile.large, width);
    }
    if (tile.family == LIKE_NIM && wanted & SOLVE_GRADES) grade_given(&tile, wins, solution);
    if (wanted & SOLVE_MOVES) {
        struct lane_move move = {.is_open = ~zeros};
        vector counts = keys ? choose_by_keys(&tile, keys, key_count, &move) : choose_first(&tile, &move);
        store_moves(&tile, move, counts, wanted, solution);
    }
    return seen;
}

/* Fills the strip with rows from `first` on, and returns how many. The rows that load_strip() cannot take are
 * copied singly, with empty heaps after them to fill whole vectors. */
NOT_INLINED size_t fill_strip(const struct matrix *matrix, size_t first, size_t end, struct strip *strip) {
    const size_t width = matrix->width, count = smaller(STRIP_BYTES >> lowest_bit(width), end - first);
#if !TIER_SCALAR
    size_t loaded = end_of_vectors(matrix, first, first + count) - first;
    if (loaded) {
        load_strip(matrix, first, loaded, strip);
        return loaded;
    }
#endif
    for (size_t column = 0; column < matrix->length; column++) {
        uint8_t *copy = strip->copies[column];
        strip->columns[column] = copy;
        store_vector(copy + (count * width - 1) / VECTOR_BYTES * VECTOR_BYTES, (vector){0});
        const uint8_t *heaps = matrix->columns[column] + first * matrix->stride;
        FOR_WIDTH(width, for (size_t row = 0, stride = matrix->stride; row < count; row++)
                             store_number(copy, WIDTH, row, load_number(heaps + row * stride, WIDTH, 0)));
    }
    return count;
}

SPECIALISED uint64_t solve_strips(const struct matrix *matrix, size_t first, struct lane_game game,
                                  enum lane_family family, unsigned width, size_t table_size, unsigned wanted,
                                  const uint64_t *keys, struct solution *solution) {
    struct strip strip;
    vector seen = {0}, values[MOST_SOLVED_LENGTH];
    size_t end = smaller(matrix->rows, SOLVED_ROWS), length = smaller(matrix->length, MOST_SOLVED_LENGTH);
    for (size_t count; first < end; first += count) {
        count = fill_strip(matrix, first, end, &strip);
        for (size_t row = 0; row < count; row += VECTOR_BYTES / width) {
            struct tile tile = {
                &game,  family,     width,      strip.columns, length, row * width, (first + row) * width,
                values, table_size, .sums = {0}};
            seen |= solve_tile(tile, wanted, keys ? keys + first + row : NULL, count - row, solution);
        }
    }
    if (family == BY_VALUES && wanted & SOLVE_MOVES) look_up_takes(game, end, &solution->moves);
    return or_of_lanes(seen, width);
}

SPECIALISED bool wants_first_move(const struct lane_game *game, unsigned wanted, const uint64_t *keys) {
    return wanted == SOLVE_MOVES && !keys && !game->is_misere;
}

uint64_t OWN(solve)(const struct matrix *matrix, const struct lane_game *game, unsigned wanted,
                    const uint64_t *keys, struct solution *solution) {
#if TIER_AVX2 || TIER_NEON
    /* A shuffle searches only 16 entries, so look_up() is a loop. Small boards get an unrolled copy. */
    enum { SMALL_TABLE = 32 };
    if (game->family == BY_VALUES && wants_first_move(game, wanted, keys) && game->reach &&
        game->size <= SMALL_TABLE)
        return solve_strips(matrix, 0, *game, BY_VALUES, 1, SMALL_TABLE, SOLVE_MOVES, NULL, solution);
#endif
    if (game->family == BY_VALUES)
        return solve_strips(matrix, 0, *game, BY_VALUES, 1, game->size, wanted, keys, solution);
    if (game->family == LIKE_STAIRCASE)
        FOR_WIDTH(matrix->width,
                  return solve_strips(matrix, 0, *game, LIKE_STAIRCASE, WIDTH, 0, wanted, keys, solution));
    uint64_t seen = 0;
    size_t done = 0;
#if !TIER_SCALAR
    size_t end = lies_as_columns(matrix) ? 0 : end_of_vectors(matrix, 0, smaller(matrix->rows, SOLVED_ROWS));
    if (end && wants_first_move(game, wanted, keys) && matrix->length <= MOST_HEAPS_IN_REGISTERS)
        seen = move_in_rows(matrix, done = end, solution);
    if (end && !wanted && !game->is_misere) seen = sum_rows(matrix, done = end, solution);
    if (done == SOLVED_ROWS) return seen;
#endif
    FOR_WIDTH(matrix->width,
              return seen | solve_strips(matrix, done, *game, LIKE_NIM, WIDTH, 0, wanted, keys, solution));
}
