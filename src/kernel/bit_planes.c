/* Bit planes, in vector code that every tier compiles at its own width.
 *
 * Eight bytes of a row are 64 bits, each in a plane of its own, and a word of a plane covers 64 rows. So
 * packing and unpacking both transpose a square of 64 by 64 bits. That takes six rounds, which trade ever
 * larger blocks across the diagonal. Here are the two rounds of a square of 4 by 4:
 *
 *     word 0    a b c d        a e c g        a e i m
 *     word 1    e f g h   ->   b f d h   ->   b f j n
 *     word 2    i j k l        i m k o        c g k o
 *     word 3    m n o p        j n l p        d h l p
 *                        single bits    blocks of 2 by 2
 *
 * Each 64-bit lane of a vector has a square of its own, so no bit ever crosses lanes. */
#include "kernel/tier.h"

enum { BAND_BYTES = VECTOR_BYTES < PLANE_BYTES ? VECTOR_BYTES : PLANE_BYTES, BAND_WORDS = BAND_BYTES / 8 };

/* As much of a plane as a vector holds. */
typedef uint64_t band __attribute__((vector_size(BAND_BYTES), aligned(1), may_alias));

struct squares {
    _Alignas(BAND_BYTES) band words[64];
};

/* Three of the rounds, on eight words that stand `unit` apart in their square, for a unit of 1 or 8. */
SPECIALISED void trade_blocks(band words[8], unsigned unit) {
#pragma GCC unroll 3
    for (unsigned step = 1; step < 8; step *= 2) {
        unsigned shift = step * unit;
        uint64_t low = UINT64_MAX / ((UINT64_C(1) << shift) + 1); /* 0x5555..., 0x3333... and so on */
#pragma GCC unroll 8
        for (unsigned index = 0; index < 8; index++) {
            if (index & step) continue;
            band differences = (words[index] >> shift ^ words[index + step]) & low;
            words[index + step] ^= differences;
            words[index] ^= differences << shift;
        }
    }
}

SPECIALISED void trade_bytes(struct squares *squares) {
    for (size_t first = 0; first < 8; first++) {
        band words[8];
#pragma GCC unroll 8
        for (size_t index = 0; index < 8; index++) words[index] = squares->words[first + 8 * index];
        trade_blocks(words, 8);
#pragma GCC unroll 8
        for (size_t index = 0; index < 8; index++) squares->words[first + 8 * index] = words[index];
    }
}

/* The planes of one byte of a row. */
struct byte_planes {
    size_t offset; /* of the first in its set */
    size_t count;  /* up to 8, and none for a byte past the heap's bits or past the row */
};

SPECIALISED struct byte_planes find_planes(struct planes planes, unsigned width, size_t byte) {
    size_t column = byte >> lowest_bit(width), first_bit = (byte & (width - 1)) * 8;
    if (column >= planes.columns || first_bit >= planes.bits) return (struct byte_planes){0, 0};
    return (struct byte_planes){(first_bit * planes.columns + column) * PLANE_BYTES,
                                smaller(planes.bits - first_bit, 8)};
}

/* Each of these two moves bytes `first_byte` to `first_byte + 7` of the rows that one band covers. */
SPECIALISED void pack_squares(const uint8_t *rows, struct planes planes, unsigned width, size_t first_byte,
                              uint8_t *target) {
    struct squares squares;
    rows += first_byte;
    for (size_t lane = 0; lane < BAND_WORDS; lane++)
        for (size_t row = 0; row < 64; row++, rows += planes.columns * width)
            squares.words[row][lane] = load_number(rows, 8, 0);
    trade_bytes(&squares);
#pragma GCC unroll 1
    for (size_t byte = 0; byte < 8; byte++) {
        struct byte_planes found = find_planes(planes, width, first_byte + byte);
        if (found.count) trade_blocks(squares.words + 8 * byte, 1);
        for (size_t bit = 0; bit < found.count; bit++)
            *(band *)(target + found.offset + bit * planes.columns * PLANE_BYTES) =
                squares.words[8 * byte + bit];
    }
}

/* Afterwards, byte j of word k is that byte of row 8 * j + k. */
SPECIALISED void unpack_byte(struct planes planes, unsigned width, size_t byte, band *target) {
    struct byte_planes found = find_planes(planes, width, byte);
    band words[8];
#pragma GCC unroll 8
    for (size_t bit = 0; bit < 8; bit++)
        words[bit] = bit < found.count
                         ? *(const band *)(planes.bytes + found.offset + bit * planes.columns * PLANE_BYTES)
                         : (band){0};
    if (found.count) trade_blocks(words, 1);
#pragma GCC unroll 8
    for (size_t bit = 0; bit < 8; bit++) target[bit] = words[bit];
}

SPECIALISED void unpack_squares(struct planes planes, unsigned width, size_t first_byte, uint8_t *rows) {
    struct squares squares;
#pragma GCC unroll 1
    for (size_t byte = 0; byte < 8; byte++)
        unpack_byte(planes, width, first_byte + byte, squares.words + 8 * byte);
    trade_bytes(&squares);
    rows += first_byte;
    for (size_t lane = 0; lane < BAND_WORDS; lane++)
#pragma GCC unroll 16
        for (size_t row = 0; row < 64; row++, rows += planes.columns * width)
            store_number(rows, 8, 0, load_number(squares.words + row, 8, lane));
}

void OWN(pack_planes)(const uint8_t *rows, struct planes planes, size_t sets, uint8_t *target) {
    size_t row_size = planes.columns * planes_width(planes);
    for (; sets > 0; sets--, target += plane_set_size(planes))
        for (size_t at = 0; at < PLANE_BYTES; at += BAND_BYTES, rows += row_size * 8 * BAND_BYTES)
            for (size_t byte = 0; byte < row_size; byte += 8)
                pack_squares(rows, planes, planes_width(planes), byte, target + at);
}

void OWN(unpack_planes)(struct planes planes, size_t sets, uint8_t *rows) {
    enum { AHEAD = 16 << 10 };
    size_t row_size = planes.columns * planes_width(planes), set_size = plane_set_size(planes);
    for (; sets > 0; sets--, planes.bytes += set_size - PLANE_BYTES) {
        prefetch_ahead(planes.bytes, set_size, larger(set_size, AHEAD));
        /* A row's last word spills into the next row, so it is written before the words that belong there. */
        for (size_t at = 0; at < PLANE_BYTES; at += BAND_BYTES, planes.bytes += BAND_BYTES)
            for (size_t word = (row_size + 7) / 8; word-- > 0;)
                unpack_squares(planes, planes_width(planes), 8 * word, rows + 8 * at * row_size);
        rows += unpacked_set_size(planes);
    }
}

SPECIALISED void unpack_column(struct planes planes, size_t column, uint8_t *restrict heaps) {
    for (size_t at = 0; at < PLANE_BYTES; at += BAND_BYTES, planes.bytes += BAND_BYTES) {
        _Alignas(BAND_BYTES) band words[8];
        unpack_byte(planes, 1, column, words);
        for (size_t byte = 0; byte < BAND_BYTES; byte++)
#pragma GCC unroll 8
            for (size_t word = 0; word < 8; word++)
                heaps[8 * (at + byte) + word] = ((const uint8_t *)&words[word])[byte];
    }
}

void OWN(unpack_columns)(struct planes planes, size_t sets, uint8_t *columns) {
    for (size_t set = 0; set < sets; set++)
        for (size_t column = 0; column < planes.columns; column++)
            unpack_column(planes_from(planes, set), column, columns + (column * sets + set) * PLANE_ROWS);
}

/* Each byte of the product is the same eight bits. The mask keeps one, and the sum carries it to the top. */
SPECIALISED void spread_bits(uint64_t bits, uint8_t *bytes) {
    const uint64_t own_bit = 0x8040201008040201;
#pragma GCC unroll 8
    for (size_t word = 0; word < 8; word++, bits >>= 8)
        store_number(bytes, 8, word,
                     (((bits & 0xff) * EACH_BYTE & own_bit) + 0x7f * EACH_BYTE) >> 7 & EACH_BYTE);
}

/* XOR across the columns gives one bit of 256 sums, and OR across those bits tells which are not zero. */
size_t OWN(xor_planes)(struct planes planes, size_t sets, uint8_t *wins) {
    enum { BANDS = PLANE_BYTES / BAND_BYTES };
    const band *plane = (const band *)planes.bytes;
    size_t total = 0;
    for (size_t set = 0; set < sets; set++) {
        band won[BANDS] = {{0}};
        for (unsigned bit = 0; bit < planes.bits; bit++) {
            band sums[BANDS] = {{0}};
            for (size_t column = 0; column < planes.columns; column++, plane += BANDS)
                for (size_t part = 0; part < BANDS; part++) sums[part] ^= plane[part];
            for (size_t part = 0; part < BANDS; part++) won[part] |= sums[part];
        }
        for (size_t word = 0; word < PLANE_BYTES / 8; word++) {
            total += count_bits(load_number(won, 8, word));
            if (wins) spread_bits(load_number(won, 8, word), wins + set * PLANE_ROWS + 64 * word);
        }
    }
    return total;
}
