/* The one way to make moves, for `next`, `played`, play and the checker; and the end of a game. */
#include "data/layouts.h"
#include "game/steps.h"

/* Writes the position that a row's move leaves, and returns its length. A split adds a heap. */
static size_t apply_row(const struct game *game, struct span position, const struct moves *moves, size_t row,
                        uint64_t *next) {
    struct move move = {span_heap(moves->heap, row),
                        span_heap(moves->take, row),
                        0,
                        span_heap(moves->after, row),
                        moves->part.heaps ? span_heap(moves->part, row) : 0,
                        .next = moves->next};
    copy_heaps(next, sizeof *next, position);
    if (move.heap && game->type->apply) game->type->apply(game, position, &move, next);
    if (!move.heap || game->type->apply) return position.length;
    uint64_t *heap = next + move.heap - 1;
    if (move.part) memmove(heap + 1, heap, (position.length - move.heap + 1) * sizeof *next);
    heap[0] = move.part;
    heap[move.part != 0] = move.after - move.part;
    return position.length + (move.part != 0);
}

/* For a game whose move is not just a take. The storage holds starts, then heaps. */
static bool apply_by_rows(const struct game *game, const struct batch *positions, const uint32_t *position_of,
                          const struct moves *moves, struct buffer *storage, struct batch *next,
                          struct error *error) {
    size_t count = moves->heap.length, room = count, start_words = count / 2 + 1;
    for (size_t row = 0; row < count; row++)
        room += batch_length(positions, position_of ? position_of[row] : row);
    if (!buffer_resize(storage, (start_words + room) * sizeof(uint64_t), error)) return false;
    uint32_t *starts = ITEMS(uint32_t, *storage);
    uint64_t *heaps = ITEMS(uint64_t, *storage) + start_words;
    bool is_even = true;
    for (size_t row = starts[0] = 0; row < count; row++) {
        struct span position = batch_position(positions, position_of ? position_of[row] : row);
        size_t length = apply_row(game, position, moves, row, heaps + starts[row]);
        starts[row + 1] = starts[row] + (uint32_t)length;
        is_even &= length == starts[1];
    }
    struct span all = span_of(heaps, starts[count]);
    unsigned width = width_for(game->setup.kernel->or_span(all));
    copy_heaps(heaps, width, all);
    *next = (struct batch){
        all.heaps, width, 0, count, is_even ? starts[1] : 0, .starts = is_even ? NULL : starts};
    return true;
}

enum { GROUP = 8 };

/* Whether a row has a move is hard to predict, so a row with none takes no stones from its first heap. The
 * places of a group are all found before its first store, which the compiler could not do by itself. */
SPECIALISED void subtract_takes(struct batch next, unsigned width, uint8_t *heaps, const uint32_t *indexes,
                                const void *takes) {
    size_t row = 0, stride = next.length + next.gap, places[GROUP];
    for (; !next.starts && row + GROUP <= next.count; row += GROUP) {
#pragma GCC unroll 8
        for (size_t at = 0; at < GROUP; at++) places[at] = (row + at) * stride + indexes[row + at];
#pragma GCC unroll 8
        for (size_t at = 0; at < GROUP; at++)
            store_number(heaps, width, places[at],
                         load_number(heaps, width, places[at]) - load_number(takes, width, row + at));
    }
    for (; row < next.count; row++) {
        size_t place = batch_start(&next, row) + indexes[row];
        store_number(heaps, width, place, load_number(heaps, width, place) - load_number(takes, width, row));
    }
}

/* Adds each take to the heap before its own. Returns how many rows come before the first that overflows. */
static size_t pass_down(struct batch next, uint8_t *heaps, const uint32_t *indexes, const void *takes) {
    for (size_t row = 0; row < next.count; row++) {
        uint64_t has_below = -(uint64_t)(indexes[row] > 0),
                 take = load_number(takes, next.width, row) & has_below;
        size_t place = batch_start(&next, row) + ((indexes[row] - 1) & has_below);
        uint64_t heap = load_number(heaps, next.width, place) + take;
        if (heap < take) return row;
        store_number(heaps, next.width, place, heap);
    }
    return next.count;
}

static unsigned width_for_any(uint128 heap) {
    return width_for(heap > UINT64_MAX ? UINT64_MAX : (uint64_t)heap);
}

/* The heaps' indexes count from 0. */
static bool apply_takes(const struct game *game, const struct batch *positions, const uint32_t *position_of,
                        const uint32_t *indexes, struct span takes, struct buffer *storage,
                        struct batch *next, struct error *error) {
    const struct kernel *kernel = game->setup.kernel;
    bool passes_down = game->type->take_rule->passes_stones_down;
    uint128 largest =
        passes_down ? (uint128)kernel->or_span(batch_extent(positions)) + kernel->or_span(takes) : 0;
    unsigned width = (unsigned)larger(positions->width, width_for_any(largest));
    uint8_t *heaps = batch_copy(positions, position_of, takes.length, width, storage, next, error);
    if (!heaps) return false;
    uint64_t fitted[MOST_OUTCOMES];
    copy_heaps(fitted, width, takes);
    FOR_WIDTH(width, subtract_takes(*next, WIDTH, heaps, indexes, fitted));
    if (passes_down) next->count = pass_down(*next, heaps, indexes, fitted);
    return next->count == takes.length ||
           fail_at_position(
               error, next->count,
               "has a move that would make a heap pass 2^64-1, so the position after it cannot be printed");
}

bool game_apply(const struct game *game, const struct batch *positions, const uint32_t *position_of,
                const struct moves *moves, struct buffer *storage, struct batch *next, struct error *error) {
    *next = (struct batch){.width = 1};
    if (moves->heap.length == 0) return true;
    if (!game->type->take_rule)
        return apply_by_rows(game, positions, position_of, moves, storage, next, error);
    size_t count = moves->heap.length;
    uint32_t indexes[MOST_OUTCOMES];
    copy_heaps(indexes, sizeof *indexes, moves->heap);
    for (size_t row = 0; row < count; row++) indexes[row] -= indexes[row] > 0;
    return apply_takes(game, positions, position_of, indexes, span_slice(moves->take, 0, count), storage,
                       next, error);
}

bool game_apply_one(const struct game *game, struct span position, const struct move *move,
                    struct buffer *storage, struct span *next, struct error *error) {
    struct batch batch = batch_of_one(position), after;
    struct moves moves = moves_of_one(move);
    if (!game_apply(game, &batch, NULL, &moves, storage, &after, error)) return false;
    *next = batch_position(&after, 0);
    return true;
}

/* Copies each number less `least`, or 0 where the move is illegal. The width holds every number of a legal
 * move, and the numbers are first narrowed to it, as NumPy's usual 64 bits take several times as long. */
static struct span keep_legal(const struct kernel *kernel, struct span numbers, unsigned width,
                              unsigned least, const uint8_t *restrict grades, void *kept) {
    if (numbers.width > width)
        kernel->narrow(numbers, width, kept);
    else
        copy_heaps(kept, width, numbers);
    FOR_WIDTH(
        width, for (size_t row = 0; row < numbers.length; row++) {
            uint64_t number = load_number(kept, WIDTH, row) - least;
            store_number(kept, WIDTH, row, grades[row] != GRADE_ILLEGAL ? number : 0);
        });
    return (struct span){kept, numbers.length, width};
}

bool game_apply_given(const struct game *game, const struct batch *positions, const struct answers *answers,
                      size_t first, struct buffer *storage, struct batch *next, struct error *error) {
    const struct kernel *kernel = game->setup.kernel;
    const struct given_moves *given = &answers->given;
    size_t count = positions->count;
    const uint8_t *grades = answers->grades + first;
    uint32_t indexes[MOST_OUTCOMES];
    uint64_t kept[MOST_OUTCOMES];
    unsigned index_width = positions->starts ? sizeof *indexes : width_for(positions->length);
    copy_heaps(indexes, sizeof *indexes,
               keep_legal(kernel, span_slice(given->heaps, first, count), index_width, !given->is_zero_based,
                          grades, kept));
    struct span takes =
        keep_legal(kernel, span_slice(given->takes, first, count), positions->width, 0, grades, kept);
    return apply_takes(game, positions, NULL, indexes, takes, storage, next, error);
}

/* Stones that are passed down can all end in one heap, which apply_takes() bounds by a sum of two ORs. */
unsigned game_width_in_play(const struct game *game, const struct batch *openings) {
    uint64_t longest = 0, largest = game->setup.kernel->or_span(batch_extent(openings));
    if (!game->type->take_rule->passes_stones_down) return width_for(largest);
    for (size_t row = 0; row < openings->count; row++) longest = larger(longest, batch_length(openings, row));
    return width_for_any((uint128)largest * 4 * (longest + 1));
}

/* A position nearly always has a stone in its first eight bytes. So in a matrix one pass tests those with no
 * branch, and only the rows that are still marked are read in full. */
static void mark_empty(const struct kernel *kernel, struct batch batch, uint8_t *restrict marks) {
    size_t size = batch.length * batch.width, stride = size + (size_t)batch.gap * batch.width;
    if (!batch.starts && !batch.gap && size <= 8 && count_bits(size) == 1) { /* each row is one number */
        kernel->mark_wins((struct span){batch.heaps, batch.count, (unsigned)size}, marks);
        for (size_t row = 0; row < batch.count; row++) marks[row] ^= 1;
        return;
    }
    size_t tested = batch.starts || !size ? 0 : batch.count - smaller(batch.count, 8);
    uint64_t mask = low_bits(8 * smaller(size, 8));
#pragma GCC unroll 8
    for (size_t row = 0; row < tested; row++)
        marks[row] = !(load_number(batch.heaps + row * stride, 8, 0) & mask);
    memset(marks + tested, 1, batch.count - tested);
    uint8_t *mark = size <= 8 ? marks + tested : marks, *end = marks + batch.count;
    for (; (mark = memchr(mark, 1, (size_t)(end - mark))); mark++) {
        struct span position = batch_position(&batch, (size_t)(mark - marks));
        for (size_t heap = 0; *mark && heap < position.length; heap++) *mark = span_heap(position, heap) == 0;
    }
}

void game_mark_over(const struct game *game, const struct batch *batch, const uint8_t *grades,
                    uint8_t *marks) {
    /* Where a take limits the next one, every take allows a next take of 1. */
    struct game moved = *game;
    if (game->type->remember) game->type->remember(&moved, 1);
    if (batch->count && !game->type->can_move) mark_empty(game->setup.kernel, *batch, marks);
    for (size_t row = 0; game->type->can_move && row < batch->count; row++) {
        const struct game *rules = grades && grades[row] != GRADE_ILLEGAL ? &moved : game;
        struct span position = batch_position(batch, row);
        size_t index = 0;
        while (index < position.length && !game->type->can_move(rules, position, index)) index++;
        marks[row] = index == position.length;
    }
}
