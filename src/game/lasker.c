/* Lasker's Nim: take from a heap, or split it in two. The Grundy values are the heaps, but that 4k + 3 and
 * 4k + 4 change places. Splits are found from the bits of those values, so no heap is too large. */
#include "game/steps.h"

/* Gives a heap's value, or a value's heap. */
static uint64_t swapped(uint64_t heap) {
    return heap + (heap % 4 == 3) - (heap % 4 == 0 && heap);
}

static uint64_t value(const struct game *game, uint64_t heap) {
    (void)game;
    return swapped(heap);
}

static bool prepare(const struct game *game, uint64_t heap, struct range *known, struct error *error) {
    (void)game;
    *known = (struct range){0, UINT64_MAX - 1};
    return heap < UINT64_MAX ||
           fail(error, ERROR_INPUT,
                "has a heap of 2^64-1, whose Grundy value in lasker is 2^64, past the largest sum");
}

SPECIALISED void swap_narrow(struct span heaps, unsigned width, uint32_t *restrict values) {
    for (size_t index = 0; index < heaps.length; index++) {
        uint32_t heap = (uint32_t)load_number(heaps.heaps, width, index);
        store_number(values, 4, index, heap + (heap % 4 == 3) - ((heap % 4 == 0) & (heap != 0)));
    }
}

static struct span values(const struct game *game, struct span heaps, uint64_t *scratch) {
    if (heaps.width < 4 || (heaps.width == 4 && game->setup.kernel->or_span(heaps) < UINT32_MAX)) {
        FOR_WIDTH(heaps.width, swap_narrow(heaps, WIDTH, (uint32_t *)scratch));
        return (struct span){(const uint8_t *)scratch, heaps.length, sizeof(uint32_t)};
    }
    for (size_t index = 0; index < heaps.length; index++) scratch[index] = swapped(span_heap(heaps, index));
    return span_of(scratch, heaps.length);
}

/* The splits of a heap whose parts' values have a given XOR, among those whose first part has one remainder
 * by 4. The values also have a known total, so the bits that they share are known, and each bit of the XOR
 * may go to either. The first part's value is `fixed` with any subset of `loose`. */
struct split_family {
    uint64_t fixed, loose;
    int shift; /* that value less the part */
};

static bool find_family(uint64_t heap, uint64_t target, unsigned remainder, struct split_family *family) {
    static const int shifts[] = {-1, 0, 0, 1};
    uint128 total = (uint128)heap + (uint128)(shifts[remainder] + shifts[(heap - remainder) % 4]);
    if (heap < 2 || total < target || (total - target) % 2) return false;
    uint64_t shared = (uint64_t)((total - target) / 2), low = swapped(4 + remainder) % 4;
    *family = (struct split_family){shared | low, target & ~UINT64_C(3), shifts[remainder]};
    return !(shared & target) && (low & ~target) == shared % 4;
}

/* How many of the family's first parts are at most `part`. */
static uint64_t count_up_to(struct split_family family, uint64_t part) {
    uint64_t end = part + (uint64_t)(family.shift + 1), count = 0;
    for (uint64_t reached = family.fixed; reached < end;) {
        if (family.loose == 0) return count + 1;
        uint64_t bit = UINT64_C(1) << (bit_length(family.loose) - 1);
        family.loose ^= bit;
        if ((reached | bit) >= end) continue;
        reached |= bit;
        count += UINT64_C(1) << count_bits(family.loose);
    }
    return count;
}

static uint64_t nth_part(struct split_family family, uint64_t number) {
    for (uint64_t loose = family.loose; number; loose &= loose - 1, number /= 2)
        family.fixed |= number % 2 * (loose & -loose);
    return family.fixed - (uint64_t)family.shift;
}

/* Counts the splits whose smaller part is at most `part`. */
static uint64_t count_splits(const struct split_family *families, size_t family_count, uint64_t part) {
    uint64_t count = 0;
    while (family_count--) count += count_up_to(families[family_count], part);
    return count;
}

/* Gives the smaller part of the next split that is not skipped, or 0. Each family has its own next split; and
 * past several, the wanted one is found by halving. */
static uint64_t next_part(uint64_t target, struct move *move) {
    struct split_family families[4];
    size_t count = 0;
    for (unsigned remainder = 0; remainder < 4; remainder++)
        count += find_family(move->before, target, remainder, &families[count]);
    uint64_t low = move->part + 1, high = move->before / 2, least = 0;
    if (move->skips == 0) {
        while (count--) {
            uint64_t done = count_up_to(families[count], move->part);
            if (done < count_up_to(families[count], high)) least = high = nth_part(families[count], done);
        }
        return least;
    }
    uint64_t done = count_splits(families, count, move->part),
             left = count_splits(families, count, high) - done;
    if (move->skips >= left) {
        move->skips -= left;
        return 0;
    }
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (count_splits(families, count, middle) - done > move->skips)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Splits take no stones, so they come first. */
static bool next_move(const struct game *game, uint64_t target, struct move *move) {
    (void)game;
    if (move->take) return false;
    uint64_t part = next_part(target, move);
    if (part) return take_stones(move, 0, part);
    return target < UINT64_MAX && swapped(target) < move->before && !is_skipped(move) &&
           take_stones(move, move->before - swapped(target), 0);
}

static bool check_move(const struct game *game, uint64_t target, struct move *move) {
    uint64_t heap = move->before, part = move->part;
    if (part == ANY_PART) move->part = 0;
    if (move->take) return move->part == 0 && swapped(move->after) == target;
    if (part == ANY_PART) return next_move(game, target, move) && move->take == 0;
    return part && part <= heap / 2 && (swapped(part) ^ swapped(heap - part)) == target;
}

static bool draw_heap(const struct game *game, uint64_t target, struct range sizes, uint64_t random,
                      uint64_t *heap) {
    (void)game, (void)random;
    *heap = swapped(target);
    return target < UINT64_MAX && range_holds(sizes, *heap);
}

static bool place_values(const uint64_t *cancelling, size_t count, uint64_t *heaps, size_t length,
                         struct range sizes) {
    for (size_t index = 0; index < count; index++)
        if (index >= length || !range_holds(sizes, swapped(cancelling[index]))) return false;
    for (size_t index = 0; index < count; index++) heaps[index] = swapped(cancelling[index]);
    return true;
}

/* As in Nim, an odd count needs a small value and two with the next bit up. The swaps may leave a gap at
 * either end of the range's values, so a few of each are tried, and three may have to stand in for one. */
static bool build_loss(const struct game *game, uint64_t *heaps, size_t length, struct range sizes) {
    (void)game;
    for (size_t index = 0; index < length; index++) heaps[index] = sizes.low;
    if (length % 2 == 0 || sizes.low == 0) return true;
    if (sizes.low >> 63) return false;
    for (uint64_t choice = 0; choice < 16; choice++) {
        uint64_t small = swapped(sizes.low + choice / 4);
        uint64_t large = (UINT64_C(3) << (bit_length(small | 1) - 1)) + choice % 4, rest = small ^ large;
        if (rest &&
            (place_values((uint64_t[]){small, large, rest}, 3, heaps, length, sizes) ||
             place_values((uint64_t[]){small, large, rest ^ 1, rest ^ 2, rest ^ 3}, 5, heaps, length, sizes)))
            return true;
    }
    return false;
}

/* The variants make neither half of the swap, only one half, or the swap for a heap of 0 too. */
static void miss_the_swap(struct replay *replay, struct span *position, struct verdict *verdict) {
    unsigned variant = replay->variant;
    uint64_t sum = 0;
    for (size_t index = 0; index < position->length; index++) {
        uint64_t heap = span_heap(*position, index);
        sum ^=
            heap + (variant & 1 && heap % 4 == 3) - (variant & 2 && heap % 4 == 0 && (heap || variant == 3));
    }
    *verdict = (struct verdict){sum != 0, sum};
}

const struct game_type lasker_game = {
    .explaining.theorem =
        SPRAGUE_GRUNDY "\nHere a heap's value is its size, except that 3 and 4 change places, as do 7 and 8, "
                       "and so on.",
    .heap_rule = &(const struct heap_rule){value, next_move, prepare, values, .check_move = check_move,
                                           .draw_heap = draw_heap},
    .trapping.mistakes =
        (const struct mistake[]){{"the wrong Grundy values for Lasker's Nim", 4, miss_the_swap, NULL}, {0}},
    .drawing.build_loss = build_loss,
};
