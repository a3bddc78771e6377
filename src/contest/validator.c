/* The rules of a problem's input, for a test in a file and for a case in memory. The validator shares no code
 * with the lenient readers, since those skip just what it must see. */
#include "contest/problem.h"
#include "contest/test_files.h"

/* mix() is one to one, so equal keys mean equal numbers. */
bool set_add(struct number_set *set, uint64_t number, bool *is_new, struct error *error) {
    if (2 * set->count >= set->table.size && !key_table_grow(&set->table, larger(4 * set->table.size, 64)))
        return fail_memory(error);
    uint64_t key = mix(number);
    *is_new = key ? key_table_add(&set->table, key) : !set->has_zero_key;
    set->has_zero_key |= key == 0;
    set->count += *is_new;
    return true;
}

void set_free(struct number_set *set) {
    if (set->table.size) key_table_close(&set->table);
    *set = (struct number_set){0};
}

struct line_place {
    uint64_t line, column;
};

struct number {
    uint64_t value;
    struct line_place place;
    const char *name;
};

/* The values so far of a list, of a name in a group, or of a position's heaps. */
struct sequence {
    uint64_t count, last;
    bool has_member;
    struct number_set seen;
};

struct validator {
    const struct problem *problem;
    const struct limits *limits;
    struct byte_stream *stream; /* null for a case in memory */
    struct span numbers;        /* of a case in memory */
    struct error *error;

    struct line_place next, last; /* of the next byte, and of the last number */
    uint64_t cases, heaps;

    /* The case at hand. Any heap counts towards the sequence of WHOLE_CASE. */
    struct case_walk walk;
    struct sequence sequences[MOST_WORDS];
    bool has_length;
    struct line_place game_place;
    struct buffer game_numbers, game;
};

/* Both return false. The first gives a place to a fault that has been described already. */
static bool place_fault(const struct validator *validator, struct line_place place) {
    return validator->stream &&
           error_in_file(validator->error, validator->stream->input.raw.name, place.line, place.column);
}

#define REFUSE(validator, place, ...) \
    (fail((validator)->error, ERROR_INPUT, __VA_ARGS__) || place_fault(validator, place))

static const char *name_of_byte(int byte) {
    return byte == END_OF_STREAM ? "the end of the file"
           : is_digit(byte)      ? "a number"
           : byte == ' '         ? "a blank"
           : byte == '\n'        ? "the end of the line"
           : byte == '\r'        ? "a CR (lines must end with LF alone)"
           : byte == '\t'        ? "a tab"
           : byte == 0xef        ? "a byte order mark or other non-ASCII text"
                                 : NULL;
}

static bool fail_expected(struct validator *validator, const char *wanted) {
    int byte = peek_byte(validator->stream);
    if (name_of_byte(byte))
        return REFUSE(validator, validator->next, "expected %s, found %s", wanted, name_of_byte(byte));
    return REFUSE(validator, validator->next, "expected %s, found '%s'", wanted, excerpt_of(&byte, 1).text);
}

static bool expect_byte(struct validator *validator, int wanted) {
    if (peek_byte(validator->stream) != wanted) return fail_expected(validator, name_of_byte(wanted));
    validator->stream->at += wanted != END_OF_STREAM;
    validator->next.line += wanted == '\n';
    validator->next.column = wanted == '\n' ? 1 : validator->next.column + 1;
    return true;
}

static bool expect_line_breaks(struct validator *validator, unsigned count) {
    for (; validator->stream && count > 0; count--)
        if (!expect_byte(validator, '\n')) return false;
    return true;
}

/* Reads the blank before the number too, unless the number opens its line. */
static bool read_number(struct validator *validator, const char *name, struct number *number) {
    if (validator->next.column > 1 && !expect_byte(validator, ' ')) return false;
    *number = (struct number){0, validator->last = validator->next, name};
    if (!is_digit(peek_byte(validator->stream))) return fail_expected(validator, name);
    for (int byte; is_digit(byte = peek_byte(validator->stream)); validator->stream->at++) {
        if (validator->next.column++ > number->place.column && number->value == 0)
            return REFUSE(validator, number->place, "%s has a leading zero", name);
        if (__builtin_mul_overflow(number->value, 10, &number->value) ||
            __builtin_add_overflow(number->value, byte - '0', &number->value))
            return REFUSE(validator, number->place, "%s passes 2^64-1", name);
    }
    return true;
}

static bool check_range(const struct validator *validator, struct number number, struct range allowed) {
    return range_holds(allowed, number.value) ||
           REFUSE(validator, number.place, "%s is %" PRIu64 ", outside %" PRIu64 "..%" PRIu64, number.name,
                  number.value, allowed.low, allowed.high);
}

static bool check_order(const struct validator *validator, struct sequence *sequence, struct number number,
                        bool is_sorted, bool is_distinct) {
    uint64_t last = sequence->last;
    bool is_new = sequence->count++ == 0 || number.value != last;
    sequence->last = number.value;
    if (is_sorted && number.value < last)
        return REFUSE(validator, number.place, "%s is %" PRIu64 " after %" PRIu64 ", and they must be sorted",
                      number.name, number.value, last);
    if (is_distinct && !is_sorted && !set_add(&sequence->seen, number.value, &is_new, validator->error))
        return false;
    return !is_distinct || is_new ||
           REFUSE(validator, number.place, "%s is %" PRIu64 " again, and they must be distinct", number.name,
                  number.value);
}

static bool end_sequence(struct validator *validator, size_t index) {
    const struct bound *bound = &validator->problem->bounds[index];
    bool lacks_member = bound->has_member && !validator->sequences[index].has_member;
    set_free(&validator->sequences[index].seen);
    validator->sequences[index] = (struct sequence){0};
    return !lacks_member || REFUSE(validator, validator->last, "%s must hold %" PRIu64,
                                   validator->problem->cases.words[index].name, bound->member);
}

static bool check_length(struct validator *validator, struct number length) {
    uint64_t fixed = validator->problem->game->type->fixed_length, total = validator->limits->total_heaps;
    validator->has_length = true;
    return check_range(validator, length, validator->limits->heaps) &&
           (!fixed || check_range(validator, length, (struct range){fixed, fixed})) &&
           ((!__builtin_add_overflow(validator->heaps, length.value, &validator->heaps) &&
             validator->heaps <= total) ||
            REFUSE(validator, length.place, "this case takes the file past its limit of %" PRIu64 " heaps",
                   total));
}

static bool check_number(struct validator *validator, struct number number) {
    const struct problem *problem = validator->problem;
    const struct case_layout *layout = &problem->cases;
    size_t at = validator->walk.at;
    if (validator->stream && validator->cases >= validator->limits->count.high)
        return REFUSE(validator, number.place, "this case is past the limit of %" PRIu64 " in a file",
                      validator->limits->count.high);
    /* A position's length is checked as soon as it is known, so that a wrong n itself is blamed. */
    if (!validator->has_length && at >= problem->length_word && group_holds(layout, layout->position, at) &&
        layout_has_heaps(layout)) {
        uint64_t length = amount_in_group(layout, layout->position, COUNTS_HEAPS, validator->walk.latest);
        const char *name =
            at == problem->length_word && length == number.value ? number.name : "the number of heaps";
        if (!check_length(validator, (struct number){length, number.place, name})) return false;
    }
    if (layout->words[at].is_heaps) {
        struct range sizes = validator->limits->sizes;
        sizes.low = larger(sizes.low, problem->game->type->needs_distinct_heaps);
        return check_range(validator, number, sizes) &&
               check_order(validator, &validator->sequences[WHOLE_CASE], number, problem->is_sorted,
                           problem->is_distinct);
    }
    const struct bound *bound = &problem->bounds[at];
    validator->sequences[at].has_member |= number.value == bound->member;
    return check_range(validator, number, bound_range(bound, &validator->walk)) &&
           check_order(validator, &validator->sequences[at], number, bound->is_sorted, bound->is_distinct);
}

static bool check_word(struct validator *validator) {
    struct case_walk *walk = &validator->walk;
    const struct word *word = walk_word(walk);
    char list_name[sizeof word->name + 16] = "";
    if (word->kind == NUMBER_LIST && !word->is_heaps) stpcpy(stpcpy(list_name, "a number of "), word->name);
    const char *name = word->is_heaps ? "a heap" : *list_name ? list_name : word->name;
    for (bool is_first = true; walk->wanted; is_first = false) {
        struct number number = {validator->stream ? 0 : span_heap(validator->numbers, walk->numbers),
                                .name = name};
        if (validator->stream && !read_number(validator, name, &number)) return false;
        if (word->is_in_game && is_first) validator->game_place = number.place;
        if (!walk_take(walk, span_of(&number.value, 1), validator->error) || !check_number(validator, number))
            return false;
    }
    return word->kind != NUMBER_LIST || end_sequence(validator, walk->at);
}

static bool end_position(struct validator *validator) {
    const struct case_layout *layout = &validator->problem->cases;
    struct number length = {validator->sequences[WHOLE_CASE].count, validator->last, "the number of heaps"};
    if (!validator->has_length && !check_length(validator, length)) return false;
    validator->has_length = false;
    end_sequence(validator, WHOLE_CASE);
    return !layout->game ||
           (layout_name_game(layout, &validator->game_numbers, &validator->game, validator->error) &&
            (layout->check_game(layout->setup, (const char *)validator->game.bytes, validator->error) ||
             place_fault(validator, validator->game_place)));
}

static bool check_case(struct validator *validator) {
    struct case_walk *walk = &validator->walk;
    const struct word *words = walk->layout->words;
    validator->game_place = validator->next;
    for (walk_begin_case(walk); !walk_is_over(walk);) {
        const struct word *word = walk_word(walk);
        size_t group = word->kind == GROUP_START ? walk->at : word->group;
        if ((walk_ends_position(walk) && !end_position(validator)) ||
            !expect_line_breaks(validator, breaks_before(word, validator->next.column == 1)) ||
            !check_word(validator))
            return false;
        if (!walk_on(walk, validator->error)) return place_fault(validator, validator->next);
        /* The rules of a name in a group hold from the group's first repeat to its last. */
        for (size_t index = group; walk->at > words[group].end && index < words[group].end; index++)
            if (words[index].kind == ONE_NUMBER && words[index].group == group &&
                !end_sequence(validator, index))
                return false;
    }
    validator->cases++;
    return true;
}

/* Passes the zeros that close judge-0, or else goes back to the start of the case. Statements often close
 * with one 0 where a case opens with several numbers. */
static bool check_case_or_closing(struct validator *validator, bool *is_closed) {
    const struct case_layout *layout = &validator->problem->cases;
    struct byte_stream *stream = validator->stream;
    struct line_place start = validator->next;
    struct number number = {0};
    stream->is_marked = true;
    stream->mark = stream->at;
    if (!expect_line_breaks(validator, layout->opening_breaks)) return false;
    for (uint64_t zeros = 1; !number.value && (zeros > 1 || peek_byte(stream) == '0'); zeros++) {
        if (!read_number(validator, "a number", &number)) return false;
        bool is_lone = zeros == 1 && validator->problem->is_described && peek_byte(stream) == '\n';
        *is_closed = !number.value && (zeros == layout->closing_zeros || is_lone);
        if (*is_closed) return expect_byte(validator, '\n');
    }
    stream->is_marked = false;
    stream->at = stream->mark;
    validator->next = start;
    return check_case(validator);
}

static bool check_cases(struct validator *validator) {
    enum case_ending ending = validator->problem->format->ending;
    struct number count = {0};
    if (ending == ENDS_BY_COUNT &&
        (!read_number(validator, "T", &count) || !check_range(validator, count, validator->limits->count) ||
         !expect_byte(validator, '\n')))
        return false;
    bool is_closed = false;
    while (ending == ENDS_BY_COUNT    ? validator->cases < count.value
           : ending == ENDS_WITH_ZERO ? !is_closed
                                      : peek_byte(validator->stream) != END_OF_STREAM)
        if (!(ending == ENDS_WITH_ZERO ? check_case_or_closing(validator, &is_closed)
                                       : check_case(validator)))
            return false;
    return expect_byte(validator, END_OF_STREAM) &&
           check_range(validator, (struct number){validator->cases, validator->next, "the number of cases"},
                       validator->limits->count);
}

static bool validate(struct validator *validator) {
    validator->walk =
        (struct case_walk){.layout = &validator->problem->cases, .game_numbers = &validator->game_numbers};
    bool is_valid = validator->stream ? check_cases(validator) : check_case(validator);
    for (size_t index = 0; index < validator->problem->cases.count; index++)
        set_free(&validator->sequences[index].seen);
    FREE_BUFFERS(&validator->game_numbers, &validator->game);
    return is_valid;
}

bool validate_file(const struct problem *problem, const char *path, struct error *error) {
    struct byte_stream stream = {0};
    bool is_valid =
        byte_stream_open(&stream, path, READ_UNPACKED, error) &&
        validate(&(struct validator){problem, &problem->limits, &stream, .error = error, .next = {1, 1}});
    return byte_stream_close(&stream, error) && is_valid;
}

bool validate_case(const struct problem *problem, const struct limits *limits, struct span numbers,
                   struct error *error) {
    if (problem->format->ending == ENDS_WITH_ZERO &&
        !problem->game->setup.kernel->or_span(span_slice(numbers, 0, problem->cases.closing_zeros)))
        return fail(error, ERROR_INPUT, "the case would read as the end of judge-0");
    return validate(&(struct validator){problem, limits, NULL, numbers, .error = error});
}
