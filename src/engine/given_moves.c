#include <stdio.h>

#include "engine/pipeline.h"

static bool fail_count(const struct move_supply *supply, uint64_t moves, const char *positions,
                       struct error *error) {
    return fail(error, ERROR_INPUT, "%s: %" PRIu64 " move%s for %s; each position needs exactly one",
                supply->name, moves, plural(moves), positions);
}

bool check_move_count(struct move_supply *supply, uint64_t positions, struct error *error) {
    uint64_t moves;
    char words[48];
    snprintf(words, sizeof words, "%" PRIu64 " position%s", positions, plural(positions));
    return supply->count(supply, &moves, error) &&
           (moves == positions || fail_count(supply, moves, words, error));
}

bool attach_moves(void *context) {
    struct task *task = context;
    struct move_supply *supply = task->pipeline->pass->moves;
    struct fetched_moves *moves = &task->moves;
    if (task->chunk.parts.size == 0) return true;
    struct part *parts = ITEMS(struct part, task->chunk.parts),
                *end = parts + ITEM_COUNT(struct part, task->chunk.parts);
    uint64_t first = parts->index;
    size_t count = end[-1].index + part_positions(end - 1) - first;
    if (count && !supply->fetch(supply, first - supply->first_index, count, moves, &task->error))
        return drop_parts_from(task, parts);
    for (struct part *part = parts; part < end; part++) {
        size_t at = part->index - first, some = part_positions(part);
        if (some == 0) continue;
        if ((at + some) * moves->take_width > moves->takes.size) {
            uint64_t given;
            if (supply->count(supply, &given, &task->error))
                fail_count(supply, given, "more positions than that", &task->error);
            return drop_parts_from(task, part);
        }
        part->move_heaps =
            (struct span){moves->heaps.bytes + at * moves->heap_width, some, moves->heap_width};
        part->move_takes =
            (struct span){moves->takes.bytes + at * moves->take_width, some, moves->take_width};
    }
    return true;
}

static bool fetch_from_arrays(struct move_supply *supply, uint64_t first, size_t count,
                              struct fetched_moves *moves, struct error *error) {
    const struct move_arrays *arrays = (const struct move_arrays *)supply;
    count = smaller(count, arrays->rows - smaller(first, arrays->rows));
    moves->heap_width = arrays->columns[0].element.size;
    moves->take_width = arrays->columns[1].element.size;
    if (!buffer_resize(&moves->heaps, count * moves->heap_width, error) ||
        !buffer_resize(&moves->takes, count * moves->take_width, error))
        return false;
    read_moves(arrays->kernel, arrays->columns, first, count, moves->heaps.bytes, moves->takes.bytes);
    return true;
}

static bool count_in_arrays(struct move_supply *supply, uint64_t *count, struct error *error) {
    (void)error;
    *count = ((const struct move_arrays *)supply)->rows;
    return true;
}

struct move_supply *supply_from_arrays(struct move_arrays *arrays, const struct kernel *kernel,
                                       uint64_t first_index) {
    arrays->kernel = kernel;
    arrays->supply = (struct move_supply){"the arrays of moves", first_index,     false,
                                          fetch_from_arrays,     count_in_arrays, NULL};
    return &arrays->supply;
}
