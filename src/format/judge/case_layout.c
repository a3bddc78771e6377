#include "format/judge/case_layout.h"

#include "base/decimal.h"
#include "base/lines.h"
#include "column/quantity.h"

#define BLANKS " \t\r\n"

static bool has_name(const struct word *word, const char *name, size_t size) {
    return size && strlen(word->name) == size && memcmp(word->name, name, size) == 0;
}

size_t word_named(const struct case_layout *layout, const char *name, size_t size) {
    for (size_t index = 0; index < layout->count; index++)
        if (has_name(&layout->words[index], name, size)) return index;
    return NO_WORD;
}

size_t word_in_scope(const struct case_layout *layout, size_t word, const char *name, size_t size) {
    for (size_t group = layout->words[word].group; group != NO_WORD; group = layout->words[group].group)
        for (size_t index = group; index < word; index++)
            if (layout->words[index].group == group && has_name(&layout->words[index], name, size))
                return index;
    return NO_WORD;
}

static void arrive(struct case_walk *walk, size_t at) {
    walk->at = at;
    walk->wanted =
        !walk_is_over(walk) && walk_word(walk)->kind < GROUP_START ? walk_count(walk, walk_word(walk)) : 0;
}

/* A repeat that holds a position forgets the numbers that the repeat before gave the game. */
static void begin_repeat(struct case_walk *walk, size_t group) {
    struct buffer *kept = walk->game_numbers;
    const struct word *start = &walk->layout->words[group];
    if (kept && (group == WHOLE_CASE || (start->is_heaps && group <= walk->layout->position)))
        while (kept->size &&
               ITEMS(struct game_number, *kept)[ITEM_COUNT(struct game_number, *kept) - 1].word > group)
            kept->size -= sizeof(struct game_number);
    walk->latest[start->end] = walk->numbers;
    arrive(walk, group + 1);
}

void walk_begin_case(struct case_walk *walk) {
    walk->numbers = 0;
    walk->latest[WHOLE_CASE] = 1;
    begin_repeat(walk, WHOLE_CASE);
}

bool walk_take(struct case_walk *walk, struct span numbers, struct error *error) {
    const struct word *word = walk_word(walk);
    walk->wanted -= numbers.length;
    walk->numbers += numbers.length;
    if (word->kind == ONE_NUMBER && numbers.length) walk->latest[walk->at] = span_heap(numbers, 0);
    for (size_t index = 0; word->is_in_game && walk->game_numbers && index < numbers.length; index++)
        if (!buffer_append(walk->game_numbers, &(struct game_number){walk->at, span_heap(numbers, index)},
                           sizeof(struct game_number), error))
            return false;
    return true;
}

bool walk_on(struct case_walk *walk, struct error *error) {
    enum { MOST_EMPTY_REPEATS = 1 << 22 };
    const struct word *word = walk_word(walk);
    if (word->kind == GROUP_START) {
        walk->latest[walk->at] = walk_count(walk, word);
        if (walk->latest[walk->at])
            begin_repeat(walk, walk->at);
        else
            arrive(walk, word->end + 1);
    } else if (word->kind == GROUP_END && --walk->latest[word->group]) {
        if (walk->latest[walk->at] == walk->numbers && ++walk->empty_repeats > MOST_EMPTY_REPEATS)
            return fail(error, ERROR_INPUT, "groups that hold no number come more than the limit of %d times",
                        MOST_EMPTY_REPEATS);
        begin_repeat(walk, word->group);
    } else {
        arrive(walk, walk->at + 1);
    }
    return true;
}

void walk_past(struct case_walk *walk, struct span whole_case) {
    struct error unused;
    walk->empty_repeats = 0;
    walk_take(walk, span_slice(whole_case, walk->numbers, walk->wanted), &unused);
    walk_on(walk, &unused);
}

struct layout_parser {
    struct case_layout *layout;
    size_t group;    /* the innermost that has not ended */
    unsigned breaks; /* since the last word */
    struct error *error;
};

static bool refuse(const struct layout_parser *parser, const char *text, size_t size, const char *fault) {
    return fail(parser->error, ERROR_USAGE, OPTION("case") ": '%s' %s", excerpt_of(text, size).text, fault);
}

static struct word *add_word(struct layout_parser *parser, enum word_kind kind) {
    struct word *word = &parser->layout->words[parser->layout->count++];
    *word = (struct word){
        .kind = kind, .counter = NO_WORD, .count = 1, .group = parser->group, .breaks = parser->breaks};
    word->follows_own_lines = parser->layout->count > 1 && word[-1].kind == GROUP_END &&
                              (word[-1].breaks || word[-1].follows_own_lines);
    parser->breaks = 0;
    if (kind == GROUP_START) parser->group = parser->layout->count - 1;
    if (kind == GROUP_END) {
        parser->layout->words[word->group].end = parser->layout->count - 1;
        parser->group = parser->layout->words[word->group].group;
    }
    return word;
}

/* Reads what follows the star of a list or a group. */
static bool parse_counter(const struct layout_parser *parser, size_t index, const char *text, size_t size) {
    struct word *words = parser->layout->words, *word = &words[index];
    if (parse_count(text, size, &word->count) && word->count > 0) return true;
    word->counter = word_in_scope(parser->layout, index, text, size);
    if (word->counter == NO_WORD)
        return refuse(parser, text, size,
                      word_named(parser->layout, text, size) == NO_WORD
                          ? "is no number that comes earlier in the case, so it cannot be a length"
                          : "is no number that comes earlier in this group or in one around it, so it cannot "
                            "be a length");
    return (words[word->counter].kind == ONE_NUMBER && !words[word->counter].is_heaps) ||
           refuse(parser, text, size, "is a list or a heap, so it cannot be a length");
}

static bool is_name(const char *text, size_t size) {
    for (size_t at = 0; at < size; at++)
        if (!is_letter(text[at]) && text[at] != '_' && (at == 0 || !is_digit(text[at]))) return false;
    return size > 0 && size < sizeof((struct word){0}).name;
}

static bool parse_numbers(struct layout_parser *parser, const char *text, size_t size) {
    struct case_layout *layout = parser->layout;
    const char *star = memchr(text, '*', size);
    size_t name_size = star ? (size_t)(star - text) : size, earlier = word_named(layout, text, name_size);
    if (!is_name(text, name_size) || name_size + 1 == size)
        return refuse(parser, text, size, "is none of heap, NAME, heaps*NAME, LIST*NAME, (WORDS)*NAME and /");
    struct word *word = add_word(parser, star ? NUMBER_LIST : ONE_NUMBER);
    memcpy(word->name, text, name_size);
    word->is_heaps = same_text(word->name, "heap") || same_text(word->name, "heaps");
    if (word->is_heaps && !star == same_text(word->name, "heaps"))
        return refuse(parser, text, size, "should be heap, for one, or heaps*NAME, for that many");
    if (!word->is_heaps && earlier != NO_WORD) return refuse(parser, text, name_size, "comes twice");
    for (size_t group = word->group; word->is_heaps && group != NO_WORD; group = layout->words[group].group)
        layout->words[group].is_heaps = true;
    if (word->is_heaps && star && layout->position == WHOLE_CASE) layout->position = word->group;
    return !star || parse_counter(parser, layout->count - 1, star + 1, size - name_size - 1);
}

static bool parse_group_end(struct layout_parser *parser, const char *text, size_t size) {
    size_t start = parser->group;
    if (start == WHOLE_CASE) return refuse(parser, text, size, "ends no group");
    if (size < strlen(")*n") || text[1] != '*')
        return refuse(parser, text, size, "should say how often its group comes, as in (x y /)*n");
    if (start + 1 == parser->layout->count) return refuse(parser, text, size, "ends a group of no words");
    add_word(parser, GROUP_END);
    parser->layout->has_groups = true;
    return parse_counter(parser, start, text + 2, size - 2);
}

static bool parse_words(struct layout_parser *parser, const char *text) {
    size_t size;
    for (const char *at = text; *(at += strspn(at, BLANKS)); at += size) {
        size = *at == '/' || *at == '(' ? 1 : 1 + strcspn(at + 1, BLANKS "/()");
        if (*at == '/')
            parser->breaks++;
        else if (parser->layout->count == MOST_WORDS - 1)
            return refuse(parser, at, size, "is past the limit of 32 words, of which each bracket is one");
        else if (*at == '(')
            add_word(parser, GROUP_START);
        else if (!(*at == ')' ? parse_group_end : parse_numbers)(parser, at, size))
            return false;
    }
    if (parser->group != WHOLE_CASE) return refuse(parser, text, strlen(text), "has a ( that is not closed");
    return parser->layout->count > 1 || refuse(parser, text, strlen(text), "has no numbers");
}

static bool check_positions(const struct layout_parser *parser, const char *text) {
    const struct case_layout *layout = parser->layout;
    for (size_t index = 0; index < layout->count; index++) {
        const struct word *word = &layout->words[index];
        if (word->is_heaps && (word->kind == NUMBER_LIST ? word->group != layout->position
                                                         : word->kind == ONE_NUMBER &&
                                                               !group_holds(layout, layout->position, index)))
            return refuse(parser, text, strlen(text),
                          "has heaps outside the group that holds heaps*NAME, which is a position each time; "
                          "(heap)*NAME adds heaps to one position");
    }
    return true;
}

/* The zeros that close judge-0 are as many as the numbers that open a case, up to its first line break or
 * its first list or group with a counter. */
static void count_closing_zeros(struct case_layout *layout) {
    enum { MOST_STEPS = 1 << 20 };
    struct case_walk walk = {.layout = layout};
    walk_begin_case(&walk);
    for (size_t steps = 0; steps < MOST_STEPS && !walk_ends_position(&walk); steps++) {
        const struct word *word = walk_word(&walk);
        if (walk.numbers && (word->breaks || word->counter != NO_WORD)) break;
        layout->opening_breaks += word->breaks;
        walk.numbers += walk.wanted;
        walk_on(&walk, &(struct error){0});
    }
    layout->closing_zeros = walk.numbers;
}

/* In the game's text, a name in a group with no heaps stands for all of its values, as a list does. The game
 * is then known only when that group ends. */
static bool add_to_game(struct case_layout *layout, size_t index, struct error *error) {
    size_t last = index;
    for (size_t group = layout->words[index].group;
         group != layout->position && !group_holds(layout, group, layout->position);
         group = layout->words[group].group) {
        if (layout->words[group].is_heaps)
            return fail(error, ERROR_USAGE,
                        OPTION("game") ": '%s' comes with each heap, but a position has one game; take the "
                                       "answers from a " OPTION("reference"),
                        layout->words[index].name);
        last = layout->words[group].end;
    }
    layout->words[index].is_in_game = true;
    layout->last_in_game = larger(layout->last_in_game, last);
    return last < layout->words[layout->position].end ||
           fail(error, ERROR_USAGE, OPTION("game") ": '%s' must come before the group of positions, or in it",
                layout->words[index].name);
}

static bool find_words_in_game(struct case_layout *layout, const char *game, struct error *error) {
    for (const char *brace = game; brace && (brace = strchr(brace, '{')); brace++) {
        size_t size = strcspn(brace + 1, "}"), index = word_named(layout, brace + 1, size);
        if (!brace[1 + size])
            return fail(error, ERROR_USAGE, OPTION("game") ": '%s' lacks its }",
                        excerpt_of(brace, size + 1).text);
        if (index == NO_WORD || layout->words[index].is_heaps)
            return fail(error, ERROR_USAGE, OPTION("game") ": '%s' is no NAME or LIST of " OPTION("case"),
                        excerpt_of(brace + 1, size).text);
        if (!add_to_game(layout, index, error)) return false;
        layout->game = game;
    }
    return true;
}

bool layout_parse(struct case_layout *layout, const char *text, const char *game, struct error *error) {
    struct layout_parser parser = {layout, NO_WORD, 0, error};
    *layout = (struct case_layout){0};
    add_word(&parser, GROUP_START);
    if (!parse_words(&parser, text)) return false;
    parser.breaks = 1;
    add_word(&parser, GROUP_END);
    count_closing_zeros(layout);
    return check_positions(&parser, text) && find_words_in_game(layout, game, error);
}

void layout_usual(struct case_layout *layout, uint64_t width, bool is_one_line) {
    layout_parse(layout,
                 width         ? "heaps*1"
                 : is_one_line ? "n heaps*n"
                               : "n / heaps*n",
                 NULL, &(struct error){0});
    if (width) layout->closing_zeros = layout->words[1].count = width;
}

bool layout_name_game(const struct case_layout *layout, const struct buffer *game_numbers,
                      struct buffer *text, struct error *error) {
    const struct game_number *numbers = ITEMS(const struct game_number, *game_numbers);
    size_t count = ITEM_COUNT(struct game_number, *game_numbers);
    text->size = 0;
    for (const char *at = layout->game;; at += strcspn(at, "}") + 1) {
        size_t size = strcspn(at, "{");
        if (!at[size]) return buffer_append(text, at, size + 1, error);
        if (!buffer_append(text, at, size, error) || !buffer_reserve(text, count * DECIMAL_ROOM, error))
            return false;
        at += size + 1;
        uint8_t *start = buffer_end(text), *end = start;
        for (size_t index = 0, word = word_named(layout, at, strcspn(at, "}")); index < count; index++) {
            if (numbers[index].word != word) continue;
            if (end != start) *end++ = ',';
            end = write_decimal(end, numbers[index].value);
        }
        buffer_commit(text, end);
    }
}
