/* Reading tables by masks: split_cells() finds the cells, and isolate_numbers() cleans the chosen ones. */
#include "kernel/tier.h"

#if TIER_SCALAR

/* Without vectors, masks are slower than the table reader's tokeniser, so this tier declines every record. */
void OWN(split_cells)(struct view text, uint8_t separator, struct cell_index *index) {
    (void)text, (void)separator;
    index->cell_starts[0] = index->record_starts[0] = 0;
    index->records = 0;
    index->is_irregular = true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the other tiers write the text
size_t OWN(isolate_numbers)(uint8_t *text, size_t size, struct number_style style,
                            struct isolated *isolated) {
    (void)text, (void)size, (void)style, (void)isolated;
    return 0;
}

#else

#include "kernel/text_blocks.h"

/* The tokeniser goes from masks of the quotes, separators and line breaks to the places of the cells.
 *
 *     text        " a , b " , 1 2 \n 7 ,
 *     quotes      1 . . . 1 . . . .  . .
 *     quoted      1 1 1 1 . . . . .  . .     the prefix XOR of the quotes
 *     ends        . . . . . 1 . . 1  . 1     separators and line breaks that are not quoted
 *     starts      0           6      9       the place after each end, listed
 *
 * The prefix XOR is right only while each quote opens a cell or closes one. The first that does not, such as
 * the inch mark in 5" wide, ends the work. */

/* list_places() writes `base` plus the place of each mark, and up to 32 more numbers. It returns where the
 * next would go. */
#if TIER_AVX512

SPECIALISED void store_places(__m128i packed, uint32_t base, uint32_t *places) {
    _mm512_storeu_si512(places, _mm512_add_epi32(_mm512_cvtepu8_epi32(packed), _mm512_set1_epi32((int)base)));
}

/* A block has more than 32 only where cells are empty, so that branch is seldom mispredicted. */
SPECIALISED uint32_t *list_places(uint64_t marks, uint32_t base, uint32_t *places) {
    __m512i packed = _mm512_maskz_compress_epi8(marks, counting_bytes(0, 1, 1));
    store_places(_mm512_castsi512_si128(packed), base, places);
    store_places(_mm512_extracti32x4_epi32(packed, 1), base, places + 16);
    if (UNLIKELY(count_bits(marks) > 32)) {
        store_places(_mm512_extracti32x4_epi32(packed, 2), base, places + 32);
        store_places(_mm512_extracti32x4_epi32(packed, 3), base, places + 48);
    }
    return places + count_bits(marks);
}

#else

/* The places are written eight at a time, since a branch for each would be mispredicted. */
SPECIALISED uint32_t *list_places(uint64_t marks, uint32_t base, uint32_t *places) {
    uint32_t *next = places + count_bits(marks);
    do {
#pragma GCC unroll 8
        for (unsigned step = 0; step < 8; step++, marks &= marks - 1)
            *places++ = base + lowest_bit(marks | UINT64_C(1) << 63);
    } while (marks);
    return next;
}

#endif

struct split_carries {
    uint64_t quoted, start, first, closing, last, bracket, content, returns;
};

struct cell_marks {
    uint64_t ends, breaks; /* of cells, and of records */
    uint64_t irregular, quoted_breaks, padded_quotes;
};

/* An unquoted list, such as [1, 2], is one cell to the reader's tokeniser, though it holds separators. */
SPECIALISED uint64_t separators_in_brackets(struct text_block block, uint64_t firsts, uint64_t ends,
                                            uint64_t separators, uint64_t *carry) {
    uint64_t openings = firsts & (match_byte(block, '[') | match_byte(block, '('));
    if (!(openings | *carry)) return 0;
    return separators & move_past(openings, ~(ends | match_byte(block, ']') | match_byte(block, ')')), carry);
}

SPECIALISED struct cell_marks mark_cells(const uint8_t *text, uint8_t separator, bool has_blank_separator,
                                         struct split_carries *carries) {
    struct text_block block = load_block(text);
    uint64_t feeds = match_byte(block, '\n'), returns = match_byte(block, '\r');
    uint64_t before_feed = feeds >> 1 | (uint64_t)(text[BLOCK_BYTES] == '\n') << 63;
    uint64_t breaks = feeds | (returns & ~before_feed), blanks = match_byte(block, ' ');
    if (separator != '\t') blanks |= match_byte(block, '\t');
    uint64_t quotes = match_byte(block, '"'), quoted = between_quotes(quotes, &carries->quoted);
    uint64_t padding = (blanks | (returns & before_feed)) & ~quoted;

    struct cell_marks marks = {.breaks = breaks & ~quoted,
                               .quoted_breaks = breaks & quoted,
                               .irregular = match_byte(block, ROW_END)};
    uint64_t separators = match_byte(block, separator) & ~feeds & ~quoted;
    if (has_blank_separator) {
        /* The first blank of a run separates, and the rest are padding. 0xc2 and 0xe3 start wider blanks. */
        separators = blanks & padding & move_on(~(padding | marks.breaks), 1, &carries->content);
        padding &= ~separators;
        marks.irregular |= (match_byte(block, 0xc2) | match_byte(block, 0xe3)) & ~quoted;
    }
    marks.ends = separators | marks.breaks;

    uint64_t starts = move_on(marks.ends, 1, &carries->start),
             firsts = move_past(starts, padding, &carries->first);
    uint64_t openings = quotes & quoted, after_closing = move_on(quotes & ~quoted, 1, &carries->closing);
    marks.irregular |= openings & ~(firsts | after_closing);
    marks.irregular |= move_past(after_closing & ~openings, padding, &carries->last) & ~marks.ends;
    marks.irregular |= separators_in_brackets(block, firsts, marks.ends, separators, &carries->bracket);
    marks.padded_quotes = (openings & firsts & ~starts) | (after_closing & blanks & padding);
    return marks;
}

/* As mark_cells(), at half the cost, for text as programs write it: no padding beside quotes, no bare lists
 * and no CR but in CRLF. */
SPECIALISED struct cell_marks mark_strict_cells(const uint8_t *text, uint8_t separator,
                                                struct split_carries *carries) {
    struct text_block block = load_block(text);
    uint64_t feeds = match_byte(block, '\n'), returns = match_byte(block, '\r'),
             quotes = match_byte(block, '"');
    uint64_t brackets = match_byte(block, '[') | match_byte(block, '(');
    struct cell_marks marks = {feeds | match_byte(block, separator), feeds,
                               .irregular = match_byte(block, ROW_END)};
    marks.irregular |= move_on(returns, 1, &carries->returns) & ~feeds;
    if (!(quotes | carries->quoted | carries->closing)) {
        marks.irregular |= brackets;
        carries->start = marks.ends >> 63;
        return marks;
    }
    uint64_t quoted = between_quotes(quotes, &carries->quoted);
    marks.ends &= ~quoted;
    marks.breaks &= ~quoted;
    marks.quoted_breaks = feeds & quoted;
    uint64_t starts = move_on(marks.ends, 1, &carries->start),
             after_closing = move_on(quotes & ~quoted, 1, &carries->closing);
    marks.irregular |= (brackets & ~quoted) | (quotes & quoted & ~(starts | after_closing)) |
                       (after_closing & ~(quotes | marks.ends | returns));
    return marks;
}

enum split_mode { STRICT_CELLS, PADDED_CELLS, BLANK_SEPARATED };

SPECIALISED void split_blocks(struct view text, uint8_t separator, enum split_mode mode,
                              struct cell_index *index) {
    struct split_carries carries = {.start = 1};
    uint32_t *first_cell = index->cell_starts + 1, *cells = first_cell, *records = index->record_starts + 1;
    uint64_t irregular = 0, quoted_breaks = 0, padded_quotes = 0;
    index->cell_starts[0] = index->record_starts[0] = 0;
    for (size_t at = 0; at < text.size && !irregular; at += BLOCK_BYTES) {
        __builtin_prefetch(text.bytes + at + text.size, 0, 2); /* the text of the next call */
        struct cell_marks marks =
            mode == STRICT_CELLS ? mark_strict_cells(text.bytes + at, separator, &carries)
                                 : mark_cells(text.bytes + at, separator, mode == BLANK_SEPARATED, &carries);
        if (UNLIKELY(marks.irregular || text.size - at < BLOCK_BYTES)) {
            irregular = marks.irregular & low_bits(text.size - at);
            marks.ends &= low_bits(text.size - at) & before_first(irregular);
            marks.breaks &= marks.ends;
        }
        records = count_up_to_ends(marks.ends, marks.breaks, (uint32_t)(cells - first_cell), records);
        cells = list_places(marks.ends, (uint32_t)at + 1, cells);
        quoted_breaks |= marks.quoted_breaks;
        padded_quotes |= marks.padded_quotes;
    }
    index->records = (size_t)(records - index->record_starts - 1);
    index->is_irregular = irregular;
    index->has_quoted_break = quoted_breaks;
    index->has_padded_quote = padded_quotes;
}

void OWN(split_cells)(struct view text, uint8_t separator, struct cell_index *index) {
    if (separator == ' ') {
        split_blocks(text, ' ', BLANK_SEPARATED, index);
        return;
    }
    if (!index->is_varied) split_blocks(text, separator, STRICT_CELLS, index);
    index->is_varied = index->is_varied || index->is_irregular;
    if (index->is_varied) split_blocks(text, separator, PADDED_CELLS, index);
}

/* The chosen cells are checked and cleaned like this:
 *
 *     text        " 1 2 " , _ 7 . 0 , , $     _ is a blank, and $ the end of a row
 *     fractions   . . . . . . . 1 1 . . .     a point after a digit, and the zeros after it
 *     numbers     . 1 1 . . . 1 . . . . .     the other digits; all else becomes blanks
 *     afters      . . . . 1 . . . . 1 . .     the first byte after each number that is no quote or padding
 *     allowed     . 1 . . . . 1 . . . 1 .     the same after a row's start, or a separator in afters
 *
 * A number must start where one is allowed. That one rule refuses both two numbers in a cell and an empty
 * cell before a number, and lets a row end in empty cells. */

struct number_carries {
    uint64_t quoted, closing, digit, point, zeros, group, after, past, opening, allowed, leading_zero;
};

struct number_marks {
    uint64_t digits, starts, row_ends;
    uint64_t points, irregular;
};

/* Returns the points and their zeros. */
SPECIALISED uint64_t mark_fractions(struct text_block block, struct number_style style, uint64_t after_digit,
                                    struct number_carries *carries, struct number_marks *marks) {
    uint64_t commas = style.comma_is_point ? match_byte(block, ',') : 0;
    uint64_t points = marks->points = match_byte(block, '.') | commas;
    if (!(points | carries->point | carries->zeros | carries->group)) return 0;
    uint64_t zeros = match_byte(block, '0'), firsts = move_on(points, 1, &carries->point) | carries->zeros;
    uint64_t after = move_past(firsts, zeros, &carries->zeros);
    /* 1,000 may be a thousand, and so may 1.000 in a file with semicolons. */
    uint64_t doubtful = style.comma_is_point && style.separator != '\t' ? points : commas;
    marks->irregular |=
        (points & ~after_digit) | (after & (marks->digits | points | move_on(doubtful, 4, &carries->group)));
    return points | (zeros & ~(zeros + (firsts & zeros)));
}

/* Marks the numbers that start where none is allowed. In a list a separator need only follow a number. */
SPECIALISED uint64_t misplaced(struct number_marks marks, uint64_t after_number, uint64_t separators,
                               uint64_t padding, bool is_list, struct number_carries *carries) {
    uint64_t afters = move_past(after_number, padding, &carries->past);
    if (is_list) return separators & ~afters;
    uint64_t openings = move_on(marks.row_ends | (separators & afters), 1, &carries->opening);
    return marks.starts & ~move_past(openings, padding, &carries->allowed);
}

SPECIALISED struct number_marks mark_numbers(const uint8_t *text, struct number_style style,
                                             struct number_carries *carries) {
    struct text_block block = load_block(text);
    struct number_marks marks = {.digits = match_digits(block), .row_ends = match_byte(block, ROW_END)};
    uint64_t after_digit = move_on(marks.digits, 1, &carries->digit);
    uint64_t fractions = mark_fractions(block, style, after_digit, carries, &marks);
    uint64_t numbers = marks.digits | fractions, after_number = move_on(numbers, 1, &carries->after);
    marks.digits &= ~fractions;
    marks.starts = numbers & ~after_number;

    uint64_t separators = style.separator == ' ' ? 0 : match_byte(block, style.separator);
    if (!style.is_list && separators &&
        !(~(numbers | separators | marks.row_ends) | carries->quoted | carries->closing)) {
        /* Most blocks have no padding or quotes, and the compiler then drops the additions. */
        marks.irregular |= misplaced(marks, after_number & ~numbers, separators, 0, false, carries);
        return marks;
    }
    uint64_t padding = (match_byte(block, ' ') | match_byte(block, '\t')) & ~separators;
    if (style.is_list) {
        padding |= match_byte(block, '\n') | match_byte(block, '\r');
        /* With no brackets around it, 1 000 may be one number. */
        if (style.separator == ' ')
            marks.irregular |=
                marks.digits & move_on(marks.starts & match_byte(block, '0'), 1, &carries->leading_zero);
    } else if (style.separator != ' ') {
        uint64_t quotes = match_byte(block, '"'), quoted = between_quotes(quotes, &carries->quoted);
        marks.irregular |= quoted & (separators | marks.row_ends);
        marks.irregular |= quotes & move_on(quotes & ~quoted, 1, &carries->closing);
        padding |= quotes;
    }
    marks.irregular |= ~(numbers | separators | padding | marks.row_ends);
    if (style.separator != ' ')
        marks.irregular |=
            misplaced(marks, after_number & ~numbers, separators, padding, style.is_list, carries);
    return marks;
}

SPECIALISED size_t isolate_blocks(uint8_t *text, size_t size, struct number_style style,
                                  struct isolated *isolated) {
    struct number_carries carries = {.opening = 1};
    uint32_t *row_ends = isolated->row_ends, count = isolated->count;
    uint64_t irregular = 0, points = 0;
    for (size_t at = 0; at < size && !irregular; at += BLOCK_BYTES) {
        struct number_marks marks = mark_numbers(text + at, style, &carries);
        irregular = marks.irregular;
        points |= marks.points;
        blank_all_but(text + at, marks.digits);
        if (UNLIKELY(irregular)) marks.row_ends &= before_first(irregular);
        row_ends = count_up_to_ends(marks.starts, marks.row_ends, count, row_ends);
        count += count_bits(marks.starts);
    }
    isolated->has_point = points;
    return (size_t)(row_ends - isolated->row_ends);
}

size_t OWN(isolate_numbers)(uint8_t *text, size_t size, struct number_style style,
                            struct isolated *isolated) {
    /* The commonest styles get loops with no questions about the others. */
    if (style.separator == ',' && style.is_list)
        return isolate_blocks(text, size, (struct number_style){',', true, false}, isolated);
    if (style.separator == ',')
        return isolate_blocks(text, size, (struct number_style){',', false, false}, isolated);
    return isolate_blocks(text, size, style, isolated);
}

#endif
