#include "gen/loss_search.h"

enum { BITS = 65 /* of a value, and the parity of a count */ };

/* Gaussian elimination, which says for sure whether any odd number of the values cancel. Gives the heaps of
 * some that do, though not always the fewest, and returns their count, or 0. */
static size_t eliminate(const struct specimen *specimens, size_t count, uint64_t heaps[BITS]) {
    struct row {
        uint64_t value, members; /* the second has a bit for each of `heaps` that went into the first */
    } rows[BITS] = {0};          /* by the bit length of the value */
    for (size_t index = 0, rank = 0; index < count; index++) {
        struct row row = {specimens[index].value, 0};
        while (row.value && rows[bit_length(row.value)].value) {
            const struct row *pivot = &rows[bit_length(row.value)];
            row = (struct row){row.value ^ pivot->value, row.members ^ pivot->members};
        }
        if (row.value) {
            rows[bit_length(row.value)] = (struct row){row.value, row.members | UINT64_C(1) << rank};
            heaps[rank++] = specimens[index].heap;
        } else if (count_bits(row.members) % 2 == 0) {
            size_t kept = 0;
            for (; row.members; row.members &= row.members - 1)
                heaps[kept++] = heaps[lowest_bit(row.members)];
            heaps[kept] = specimens[index].heap;
            return kept + 1;
        }
    }
    return 0;
}

static int compare_values(const void *first, const void *second) {
    uint64_t left = ((const struct specimen *)first)->value, right = ((const struct specimen *)second)->value;
    return (left > right) - (left < right);
}

/* Tries each specimen for each heap but the last, whose value the others settle. Off a board the order of the
 * heaps does not matter, so only rising choices are tried. */
static enum finding backtrack(const struct specimen *specimens, size_t count, const struct shape *shape,
                              uint64_t *heaps, size_t length, size_t *choices) {
    uint64_t sum = 0;
    for (size_t place = 0, steps = 0; steps < MOST_SEARCH_STEPS; steps++) {
        if (place == length - 1) {
            const struct specimen *last = bsearch(&(struct specimen){.value = sum}, specimens, count,
                                                  sizeof *specimens, compare_values);
            if (last && (heaps[place] = last->heap) <= heap_sizes(shape, place).high) return LOSS_FOUND;
        } else if (choices[place] < count) {
            const struct specimen *specimen = &specimens[choices[place]++];
            if ((heaps[place] = specimen->heap) > heap_sizes(shape, place).high) continue;
            sum ^= specimen->value;
            choices[place + 1] = shape->board ? 0 : choices[place] - 1;
            place++;
            continue;
        }
        if (place == 0) return NO_LOSS;
        sum ^= specimens[choices[--place] - 1].value;
    }
    return GAVE_UP;
}

bool search_for_loss(const struct specimen *specimens, size_t count, const struct shape *shape,
                     uint64_t *heaps, size_t length, enum finding *finding, struct error *error) {
    uint64_t cancelling[BITS];
    size_t needed = eliminate(specimens, count, cancelling);
    *finding = needed ? LOSS_FOUND : NO_LOSS;
    if (needed == 0) return true;
    if (needed <= length && !shape->board) {
        for (size_t index = 0; index < length; index++) heaps[index] = cancelling[index < needed ? index : 0];
        return true;
    }
    size_t *choices = calloc(length + 1, sizeof *choices);
    if (!choices) return fail_memory(error);
    *finding = backtrack(specimens, count, shape, heaps, length, choices);
    free(choices);
    return true;
}
