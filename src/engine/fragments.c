/* A position that crosses tasks comes in fragments. Where a game can fold a fragment into a few bytes, the
 * fragments are folded in parallel and the folds are merged in order. Otherwise the position is held: each
 * fragment is copied to a piece (parallel), the pieces are passed to the task with the last fragment
 * (ordered), and that task joins them (parallel). The heaps are copied twice so that the ordered stage only
 * moves pointers. */
#include "base/limits.h"
#include "engine/pipeline.h"

struct piece {
    struct piece *earlier; /* the piece before this one in its position, or null */
    size_t length;
    unsigned width;
    _Alignas(uint64_t) uint8_t heaps[];
};

static struct piece *new_piece(size_t length, unsigned width, struct error *error) {
    struct piece *piece = malloc(sizeof *piece + length * width);
    if (piece)
        *piece = (struct piece){NULL, length, width};
    else
        fail_memory(error);
    return piece;
}

void free_pieces(struct piece *last) {
    for (struct piece *earlier; last; last = earlier) {
        earlier = last->earlier;
        free(last);
    }
}

/* Where a task keeps the pieces that belong to one of its fragments. */
static struct piece **pieces_of(const struct task *task, const struct part *part) {
    return ITEMS(struct piece *, task->pieces) + (part - parts_of(task));
}

static bool copy_to_piece(struct task *task, const struct part *part) {
    struct span heaps = fragment_heaps(part);
    struct piece *piece = *pieces_of(task, part) = new_piece(heaps.length, heaps.width, &task->error);
    if (piece) copy_heaps(piece->heaps, heaps.width, heaps);
    return piece != NULL;
}

static bool is_held(const struct task *task, const struct part *part) {
    enum holding holding = task->pipeline->pass->consumer.holding;
    return holding == HOLD_ALL || (holding == HOLD_UNKNOWN_LENGTHS && part->whole_length == UNKNOWN);
}

/* Gives the task a fold of this size and a null piece for each of its parts. */
static bool make_room(struct task *task, size_t fold_size) {
    if (!buffer_resize(&task->folds, part_count(task) * fold_size, &task->error) ||
        !buffer_resize(&task->pieces, part_count(task) * sizeof(struct piece *), &task->error))
        return false;
    memset(task->pieces.bytes, 0, task->pieces.size);
    return true;
}

bool fold_fragments(struct task *task) {
    const struct game *game = task->pipeline->pass->consumer.game;
    size_t fold_size = game ? round_up(game->type->fold_size, sizeof(uint64_t)) : 0;
    for (size_t index = 0; index < part_count(task); index++) {
        struct part *part = &parts_of(task)[index];
        if (!part->is_fragment) continue;
        if ((task->pieces.size == 0 && !make_room(task, fold_size)) || !prepare_part(task, part))
            return drop_parts_from(task, part);
        if (is_held(task, part)) {
            if (!part->closes && !copy_to_piece(task, part)) return drop_parts_from(task, part);
        } else if (fold_size) {
            part->fold = task->folds.bytes + index * fold_size;
            if (!game->type->fold(game, fragment_heaps(part), part->heaps_before, part->fold, &task->error))
                return fail_part(task, part);
        }
    }
    return true;
}

/* Leaves the total so far in the part's fold too. */
static bool merge_fold(struct task *task, const struct part *part) {
    const struct game *game = task->pipeline->pass->consumer.game;
    struct buffer *total = &task->pipeline->open_fold;
    if (part->heaps_before == 0) {
        total->size = 0;
        return buffer_append(total, part->fold, game->type->fold_size, &task->error);
    }
    game->type->merge(game, total->bytes, part->fold);
    memcpy(part->fold, total->bytes, total->size);
    return true;
}

static bool hold_fragment(struct task *task, struct part *part) {
    struct piece **open = &task->pipeline->open_pieces, **own = pieces_of(task, part);
    uint64_t length = part->heaps_before + part->batch.length;
    if (length > MOST_HELD_HEAPS || (part->whole_length != UNKNOWN && part->whole_length > MOST_HELD_HEAPS))
        return fail_at_position(
            &task->error, 0,
            "has more than %d heaps, the limit for work that needs all of a position at once; "
            "its verdict and sum have no limit",
            MOST_HELD_HEAPS);
    if (part->closes) {
        *own = *open;
        *open = NULL;
        part->whole_length = length;
        part->is_fragment = *own != NULL;
        return true;
    }
    /* A fragment that knows its position's length has no copy yet, though the first one's did not know it. */
    if (!*own && !copy_to_piece(task, part)) return false;
    (*own)->earlier = *open;
    *open = *own;
    *own = NULL;
    part->batch.count = 0;
    return true;
}

bool merge_fragments(struct task *task) {
    struct pipeline *pipeline = task->pipeline;
    for (size_t index = 0; index < part_count(task); index++) {
        struct part *part = &parts_of(task)[index];
        bool holds = part->is_fragment && (pipeline->open_pieces || is_held(task, part));
        if ((holds && !hold_fragment(task, part)) || (part->fold && !merge_fold(task, part)))
            return fail_part(task, part);
        if (part->positions_done == 0 && part->batch.count)
            pipeline->first_length = part->is_fragment ? part->whole_length : batch_length(&part->batch, 0);
        part->first_length = pipeline->first_length;
    }
    return true;
}

/* Turns a position's last fragment into the whole position, which is then the part's only piece. */
static bool join_pieces(struct task *task, struct part *part) {
    struct piece **pieces = pieces_of(task, part);
    unsigned width = part->batch.width;
    for (const struct piece *piece = *pieces; piece; piece = piece->earlier)
        width = (unsigned)larger(width, piece->width);
    struct piece *whole = new_piece(part->whole_length, width, &task->error);
    if (!whole) return false;
    size_t start = part->heaps_before;
    copy_heaps(whole->heaps + start * width, width, fragment_heaps(part));
    for (const struct piece *piece = *pieces; piece; piece = piece->earlier) {
        start -= piece->length;
        copy_heaps(whole->heaps + start * width, width,
                   (struct span){piece->heaps, piece->length, piece->width});
    }
    free_pieces(*pieces);
    *pieces = whole;
    part->batch = batch_of_one((struct span){whole->heaps, whole->length, width});
    part->is_fragment = false;
    part->heaps_before = 0;
    return true;
}

bool prepare_part(struct task *task, struct part *part) {
    return (!part->needs_check || reader_verify(task->reader, &task->chunk, part, &task->error)) &&
           (!part->is_fragment || !*pieces_of(task, part) || join_pieces(task, part));
}

void free_task_pieces(struct task *task) {
    for (size_t index = 0; index < ITEM_COUNT(struct piece *, task->pieces); index++)
        free_pieces(ITEMS(struct piece *, task->pieces)[index]);
    task->pieces.size = 0;
}
