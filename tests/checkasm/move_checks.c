/* The operations on moves, against a search through each position's heaps. */
#include "checkasm.h"

/* Heaps of all magnitudes put the first winning one anywhere. A third of the positions are made losses.
 * Returns the sum. */
static uint64_t fill_position(struct span position, unsigned bits) {
    uint64_t sum = 0;
    for (size_t place = 0; place < position.length; place++) {
        uint64_t heap = place + 1 == position.length && any_below(3) == 0 ? sum : any_heap(bits);
        store_number((uint8_t *)position.heaps, position.width, place, heap);
        sum ^= heap;
    }
    return sum;
}

static struct batch some_positions(struct trial *trial, uint64_t **sums) {
    trial->rounds = 2000;
    struct batch batch = some_batch(trial, some_width(trial, 1), trial->is_usual ? 1024 : 300);
    *sums = GUARDED(trial, uint64_t, batch.count);
    for (size_t index = 0; index < batch.count; index++)
        (*sums)[index] = fill_position(batch_position(&batch, index), 8 * batch.width);
    return batch;
}

struct winning {
    uint64_t number, before, after; /* of the first winning heap, counted from 1; or zeros */
    uint64_t count;
};

static struct winning search(struct span position, uint64_t sum) {
    struct winning found = {0};
    for (size_t place = position.length; place-- > 0;) {
        uint64_t heap = span_heap(position, place), others = sum ^ heap;
        if (others < heap) found = (struct winning){place + 1, heap, others, found.count + 1};
    }
    return found;
}

/* Gives the position a move that is the winning one, or that misses something by a little. Returns its grade.
 */
static unsigned give_move(struct span position, uint64_t sum, unsigned first_heap, struct span heaps,
                          struct span takes, size_t index) {
    uint64_t place = any_below(smaller(position.length + 2, UINT8_MAX)) - 1;
    store_number((uint8_t *)heaps.heaps, heaps.width, index, place + first_heap);
    place = span_heap(heaps, index) - first_heap;
    uint64_t heap = place < position.length ? span_heap(position, place) : 0;
    const uint64_t choices[] = {heap - (heap ^ sum), heap, heap + 1, 0, 1, any_bits()};
    store_number((uint8_t *)takes.heaps, takes.width, index, choices[any_below(COUNT_OF(choices))]);
    uint64_t take = span_heap(takes, index);
    return take == 0 || take > heap ? ILLEGAL : sum == 0 ? LOST : (sum ^ heap ^ (heap - take)) != 0;
}

void check_find_moves(struct trial *trial) {
    uint64_t *sums;
    struct batch batch = some_positions(trial, &sums);
    static struct move_columns moves;
    CALL(trial, batch_heap_count(&batch) * batch.width, trial->kernel->find_moves(&batch, sums, &moves));
    for (size_t index = 0; index < batch.count; index++) {
        struct winning found = search(batch_position(&batch, index), sums[index]);
        EXPECT(trial, moves.heap[index], found.number);
        EXPECT(trial, moves.take[index], found.before - found.after);
        EXPECT(trial, moves.before[index], found.before);
        EXPECT(trial, moves.after[index], found.after);
    }
}

void check_count_moves(struct trial *trial) {
    uint64_t *sums;
    struct batch batch = some_positions(trial, &sums);
    uint64_t *counts = GUARDED(trial, uint64_t, batch.count);
    CALL(trial, batch_heap_count(&batch) * batch.width, trial->kernel->count_moves(&batch, sums, counts));
    for (size_t index = 0; index < batch.count; index++)
        EXPECT(trial, counts[index], search(batch_position(&batch, index), sums[index]).count);
}

void check_grade_moves(struct trial *trial) {
    uint64_t *sums;
    struct batch batch = some_positions(trial, &sums);
    struct span heaps = some_numbers(trial, batch.count, 1U << some_choice(trial, 0, 0, 3));
    struct span takes = some_numbers(trial, batch.count, 1U << some_choice(trial, 0, 0, 3));
    uint8_t *grades = GUARDED(trial, uint8_t, batch.count), *expected = GUARDED(trial, uint8_t, batch.count);
    unsigned first_heap = (unsigned)any_below(2);
    for (size_t index = 0; index < batch.count; index++)
        expected[index] =
            (uint8_t)give_move(batch_position(&batch, index), sums[index], first_heap, heaps, takes, index);
    CALL(trial, batch_heap_count(&batch) * batch.width,
         trial->kernel->grade_moves(&batch, sums, heaps, takes, first_heap, grades));
    for (size_t index = 0; index < batch.count; index++) EXPECT(trial, grades[index], expected[index]);
}

void check_count_grades(struct trial *trial) {
    size_t count = some_size(trial, 1024, 2100),
           only = any_below(8); /* one grade alone would overflow a count soonest */
    uint8_t *grades = GUARDED(trial, uint8_t, count);
    uint64_t totals[] = {1, 2, 3, 4}, expected[] = {1, 2, 3, 4};
    for (size_t at = 0; at < count; at++)
        expected[grades[at] = (uint8_t)(only <= ILLEGAL ? only : any_below(4))]++;
    CALL(trial, count, trial->kernel->count_grades(grades, count, totals));
    for (size_t grade = 0; grade <= ILLEGAL; grade++) EXPECT(trial, totals[grade], expected[grade]);
}

void check_unzip(struct trial *trial) {
    unsigned width = some_width(trial, 1);
    size_t count = some_size(trial, 1024, 2100);
    ptrdiff_t stride =
        (ptrdiff_t)width * (5 * (ptrdiff_t)some_choice(trial, 1, 0, 2) - 3); /* backwards, packed or apart */
    size_t reach = count ? (count - 1) * (size_t)labs(stride) : 0;
    const uint8_t *pairs = GUARDED(trial, uint8_t, reach + 2 * (size_t)width) + (stride < 0 ? reach : 0);
    uint8_t *firsts = GUARDED(trial, uint8_t, count * width),
            *seconds = GUARDED(trial, uint8_t, count * width);
    CALL(trial, 2 * count * width, trial->kernel->unzip(pairs, stride, width, count, firsts, seconds));
    for (size_t at = 0; at < count; at++) {
        EXPECT(trial, load_number(firsts, width, at), load_number(pairs + (ptrdiff_t)at * stride, width, 0));
        EXPECT(trial, load_number(seconds, width, at), load_number(pairs + (ptrdiff_t)at * stride, width, 1));
    }
}

void check_wrap(struct trial *trial) {
    struct span heaps =
        some_numbers(trial, some_size(trial, 1024, 300), (unsigned)smaller(some_width(trial, 4), 4));
    uint32_t *wrapped = GUARDED(trial, uint32_t, heaps.length), floor = (uint32_t)any_heap(20);
    uint32_t period = (uint32_t)larger(1, any_heap(32));
    CALL(trial, heaps.length * heaps.width, trial->kernel->wrap(heaps, floor, period, wrapped));
    for (size_t at = 0; at < heaps.length; at++) {
        uint64_t heap = span_heap(heaps, at);
        EXPECT(trial, wrapped[at], heap < floor ? heap : floor + (heap - floor) % period);
    }
}

/* By rows, with gaps or without, or by columns. All that is no heap is all ones, which would show in the OR.
 */
static struct matrix some_matrix(struct trial *trial) {
    struct matrix matrix = {.width = some_width(trial, 1)};
    matrix.rows = larger(1, some_size(trial, SOLVED_ROWS, SOLVED_ROWS + 200));
    matrix.length = some_choice(trial, 8, 1, MOST_SOLVED_LENGTH);
    size_t width = matrix.width, gap = some_choice(trial, 0, 0, 3),
           step = gap == 3 ? matrix.rows * width + 1 : width;
    matrix.stride = gap == 3 ? width : (matrix.length + gap) * width;
    size_t size = (matrix.rows - 1) * matrix.stride + (matrix.length - 1) * step + width;
    uint8_t *first = memset(GUARDED(trial, uint8_t, size), 0xff, size);
    for (size_t column = 0; column < matrix.length; column++) matrix.columns[column] = first + column * step;
    unsigned bits = 8 * matrix.width - (unsigned)any_below(2);
    for (size_t row = 0; row < matrix.rows; row++) {
        uint64_t heaps[MOST_SOLVED_LENGTH];
        fill_position(span_of(heaps, matrix.length), bits);
        for (size_t column = 0; column < matrix.length; column++)
            store_number(first + column * step + row * matrix.stride, matrix.width, 0, heaps[column]);
    }
    return matrix;
}

/* Copies the row's heaps, and returns their sum. */
static uint64_t read_row(const struct matrix *matrix, size_t row, uint64_t heaps[MOST_SOLVED_LENGTH]) {
    uint64_t sum = 0;
    for (size_t column = 0; column < matrix->length; column++)
        sum ^= heaps[column] = load_number(matrix->columns[column] + row * matrix->stride, matrix->width, 0);
    return sum;
}

/* The kernel never asks where the arrays come from, so random ones serve. */
static struct lane_game some_lane_game(struct trial *trial, struct matrix *matrix, bool is_random) {
    struct lane_game game = {
        (enum lane_family)some_choice(trial, LIKE_NIM, 0, BY_VALUES - (matrix->width > 1)),
        .first_stair = any_below(2)};
    game.is_misere = game.family != LIKE_STAIRCASE && some_choice(trial, 0, 0, 1);
    if (game.family != BY_VALUES) return game;
    game.size = (size_t)1 << some_choice(trial, 5, 4, 8);
    game.value_bits = (unsigned)some_choice(trial, 3, 1, 5);
    size_t slots = game.size << game.value_bits;
    uint8_t *values = GUARDED(trial, uint8_t, BYTE_HEAPS),
            *reach = memset(GUARDED(trial, uint8_t, 4 * (size_t)BYTE_HEAPS), 0, 4 * (size_t)BYTE_HEAPS);
    uint8_t *moves = GUARDED(trial, uint8_t, 4 * slots);
    for (size_t heap = 0; heap < BYTE_HEAPS; heap++) values[heap] &= (uint8_t)low_bits(game.value_bits);
    for (size_t slot = 0; slot < slots; slot++) {
        size_t target = slot & low_bits(game.value_bits), heap = slot >> game.value_bits;
        moves[slot] = (uint8_t)(heap ? any_below(2) * any_below(4) : 0);
        if (heap == 0) moves[slots + slot] = 0;
        reach[target / 8 * BYTE_HEAPS + heap] |= (uint8_t)((moves[slot] > 0) << target % 8);
    }
    for (size_t row = 0; row < matrix->rows; row++)
        for (size_t column = 0; column < matrix->length; column++)
            ((uint8_t *)matrix->columns[column])[row * matrix->stride] &= (uint8_t)(game.size - 1);
    game.values = values;
    game.moves = moves;
    game.reach = !is_random && some_choice(trial, 1, 0, 1) ? reach : NULL;
    return game;
}

struct lane_moves {
    size_t count, heaps_with_moves;
    uint64_t sum, large, moves[4 * MOST_SOLVED_LENGTH][3]; /* heap, take and before */
};

static void list_lane_moves(const struct lane_game *game, const uint64_t *heaps, size_t length,
                            struct lane_moves *list) {
    uint64_t values[MOST_SOLVED_LENGTH];
    *list = (struct lane_moves){0};
    for (size_t column = 0; column < length; column++) {
        values[column] = game->values ? game->values[heaps[column]] : heaps[column];
        list->sum ^= game->family != LIKE_STAIRCASE || column % 2 == game->first_stair ? values[column] : 0;
        list->large += values[column] > 1;
    }
    for (size_t column = 0; column < length; column++) {
        uint64_t heap = heaps[column], target = values[column] ^ list->sum ^
                                                (game->is_misere && list->large == (values[column] > 1));
        uint64_t take = heap - target, count = target < heap, below = column ? heaps[column - 1] : UINT64_MAX;
        const uint8_t *slot = game->values ? game->moves + (heap << game->value_bits | target) : NULL;
        if (slot) count = *slot;
        if (game->family == LIKE_STAIRCASE && column % 2 != game->first_stair)
            count = (below ^ list->sum) > below && (take = (below ^ list->sum) - below) <= heap;
        list->heaps_with_moves += count > 0;
        for (size_t number = 0; number < count; number++)
            memcpy(list->moves[list->count++],
                   (uint64_t[]){column + 1, slot ? slot[(number + 1) * game->size << game->value_bits] : take,
                                heap},
                   sizeof *list->moves);
    }
}

/* A given move wins if it is among those listed. give_move() knows only whether it is legal. */
static uint64_t grade_by_list(const struct lane_moves *list, uint64_t number, uint64_t take) {
    for (size_t at = 0; at < list->count; at++)
        if (list->moves[at][0] == number && list->moves[at][1] == take) return 0;
    return list->count ? 1 : LOST;
}

void check_solve(struct trial *trial) {
    static struct solution solution;
    trial->rounds = 4000;
    struct matrix matrix = some_matrix(trial);
    size_t count = smaller(matrix.rows, SOLVED_ROWS);
    const uint64_t *keys = some_choice(trial, 0, 0, 1) ? GUARDED(trial, uint64_t, count) : NULL;
    struct lane_game game = some_lane_game(trial, &matrix, keys != NULL);
    unsigned wanted = (unsigned)some_choice(trial, SOLVE_MOVES, 0, game.family == LIKE_NIM ? 7 : 3);
    if (wanted & SOLVE_SIZES) wanted |= SOLVE_MOVES;
    uint64_t heaps[MOST_SOLVED_LENGTH], grades[SOLVED_ROWS], seen, expected_seen = 0;
    struct span numbers = {(uint8_t *)solution.given_heaps, count, matrix.width},
                takes = some_numbers(trial, count, matrix.width);
    solution.first_heap = (unsigned)any_below(2);
    for (size_t row = 0; row < count; row++)
        grades[row] = give_move(span_of(heaps, matrix.length), read_row(&matrix, row, heaps) ^ any_below(2),
                                solution.first_heap, numbers, takes, row);
    CALL(trial, count * matrix.length * matrix.width,
         (memcpy(solution.grades, takes.heaps, wanted & SOLVE_GRADES ? count * matrix.width : 0),
          seen = trial->kernel->solve(&matrix, &game, wanted, keys, &solution)));

    const uint64_t *columns[] = {solution.sums,         solution.moves.heap,  solution.moves.take,
                                 solution.moves.before, solution.moves.after, solution.counts};
    for (size_t row = 0; row < count; row++) {
        struct lane_moves list;
        read_row(&matrix, row, heaps);
        list_lane_moves(&game, heaps, matrix.length, &list);
        const uint64_t *move = list.moves[keys ? (size_t)((uint128)list.count * keys[row] >> 64) : 0];
        uint64_t after = (move[2] - move[1]) & low_bits(8 * (size_t)matrix.width),
                 expected[] = {list.sum, move[0], move[1],
                               move[2],  after,   game.reach ? list.heaps_with_moves : list.count};
        for (size_t field = 0; field < (wanted & SOLVE_SIZES ? 6 : wanted & SOLVE_MOVES ? 3 : 1); field++)
            EXPECT(trial, load_number(columns[field], matrix.width, row), expected[field]);
        if (game.is_misere)
            EXPECT(trial, load_number(solution.misere_wins, matrix.width, row) != 0,
                   (list.sum != 0) == (list.large > 0));
        if (grades[row] != ILLEGAL)
            grades[row] =
                grade_by_list(&list, span_heap(numbers, row) + !solution.first_heap, span_heap(takes, row));
        if (wanted & SOLVE_GRADES)
            EXPECT(trial, load_number(solution.grades, matrix.width, row), grades[row]);
        for (size_t column = 0; column < matrix.length; column++) expected_seen |= heaps[column];
    }
    EXPECT(trial, seen, expected_seen);
}

void check_make_keys(struct trial *trial) {
    size_t count = some_size(trial, 1024, 300);
    uint64_t counter = any_bits(), *keys = GUARDED(trial, uint64_t, count);
    CALL(trial, count * sizeof *keys, trial->kernel->make_keys(counter, count, keys));
    for (size_t at = 0; at < count; at++) EXPECT(trial, keys[at], mix(counter + at * GOLDEN_STEP));
}
