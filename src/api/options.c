#include "api/options.h"

#include <locale.h>
#include <sys/random.h>
#include <unistd.h>

#include "contest/suite.h"

/* Each defines a function that lists an option's choices: these words, or the names of a table's items. */
#define CHOICE_OF_WORDS(function, ...)                        \
    static const char *function(size_t index) {               \
        static const char *const words[] = {__VA_ARGS__};     \
        return index < COUNT_OF(words) ? words[index] : NULL; \
    }
#define CHOICE_OF_ITEMS(function, item_at, name)             \
    static const char *function(size_t index) {              \
        return item_at(index) ? item_at(index)->name : NULL; \
    }

CHOICE_OF_WORDS(side_choice, "train", "val", "test")
CHOICE_OF_WORDS(pick_choice, [PICK_FIRST] = "first", [PICK_RANDOM] = "random")
CHOICE_OF_WORDS(actions_choice, [TAKE_MAJOR] = "take-major", [HEAP_MAJOR] = "heap-major")
CHOICE_OF_ITEMS(problem_choice, catalogue_at, id)
CHOICE_OF_ITEMS(game_choice, named_game_at, name)
CHOICE_OF_ITEMS(kernel_choice, kernel_tier, kernel.name)
CHOICE_OF_ITEMS(type_choice, integer_type_at, name)

static const char *format_choice(size_t index, bool is_written) {
    const struct format *format;
    for (size_t place = 0; (format = format_at(place)); place++)
        if ((is_written ? format->positions || format->results : format->reader != NULL) && index-- == 0)
            return format->name;
    return NULL;
}

static const char *input_choice(size_t index) {
    return format_choice(index, false);
}

static const char *output_choice(size_t index) {
    return format_choice(index, true);
}

static const char *field_choice(size_t index) {
    return index < FIELD_GAME ? field_name((enum field)index) : NULL;
}

#define BLANK_AND_NAME(id, name, ...) " " #name
#define FIELD_NAMES EACH_FIELD(BLANK_AND_NAME)

enum {
    READERS = EVAL | PLAY | CONVERT | CHECK | STATS,
    PIPELINES = EVAL | PLAY | CONVERT | GEN | STATS,
    ANSWERERS = EVAL | GEN | CHECK | STRESS,
    LIMITED = GEN | VALIDATE | STRESS,
    PROBLEM_TAKERS = READERS | LIMITED,
    PLAYERS = ANSWERERS | PLAY | EXPLAIN | TABLE | STATS,
    EVERY_COMMAND = 2 * PLAY - 1,
};

const struct option_row option_rows[OPTION_END] = {
#define ROW(id, member, kind, ...) {__VA_ARGS__},
#include "api/options.def"
#undef ROW
};

enum option_id option_named(const char *name) {
    enum option_id option = 0;
    while (option < OPTION_END && !same_text(name, option_name(option))) option++;
    return option;
}

static const char *const command_names[] = {"eval",  "convert", "gen",  "explain", "table", "validate",
                                            "check", "stress",  "list", "stats",   "play"};

unsigned command_bit(const char *name) {
    for (unsigned index = 0; index < COUNT_OF(command_names); index++)
        if (same_text(name, command_names[index])) return 1U << index;
    return 0;
}

const char *command_name(unsigned bit) {
    return command_names[lowest_bit(bit)];
}

const nimsum_option *nimsum_option_at(const char *command, size_t index) {
    unsigned commands = command ? command_bit(command) : EVERY_COMMAND;
    for (const struct option_row *row = option_rows; row < option_rows + OPTION_END; row++)
        if (row->commands & commands && index-- == 0) return &row->shown;
    return NULL;
}

bool fail_value(enum option_id option, const char *wanted, const char *text, struct error *error) {
    return fail(error, ERROR_USAGE, OPTION("%s") " takes %s, not '%s'", option_name(option), wanted,
                EXCERPT(text));
}

bool fail_together(enum option_id first, enum option_id second, struct error *error) {
    return fail(error, ERROR_USAGE, OPTION("%s") " and " OPTION("%s") " do not go together",
                option_name(first), option_name(second));
}

enum option_id first_present(const struct options *options, const enum option_id *list) {
    while (*list != OPTION_END && !has_option(options, *list)) list++;
    return *list;
}

/* One option on its way from text to its type. */
struct parsing {
    enum option_id option;
    const char *text; /* the last that was given */
    struct texts all;
    struct error *error;
};

static bool refuse(const struct parsing *parsing, const char *wanted) {
    return fail_value(parsing->option, wanted, parsing->text, parsing->error);
}

static bool parse_flag_value(const struct parsing *parsing, flag_value *flag) {
    (void)parsing;
    return *flag = true;
}

static bool parse_text_value(const struct parsing *parsing, text_value *text) {
    *text = parsing->text;
    return true;
}

static bool parse_escaped_value(const struct parsing *parsing, escaped_value *text) {
    char *end = *text = calloc(strlen(parsing->text) + 1, 1);
    for (const char *at = parsing->text; end && *at; at++) {
        bool is_escape = at[0] == '\\' && at[1] && strchr("tn\\", at[1]);
        at += is_escape;
        *end++ = (char)(is_escape && *at == 't' ? '\t' : is_escape && *at == 'n' ? '\n' : *at);
    }
    return end || fail_memory(parsing->error);
}

static bool parse_fields_value(const struct parsing *parsing, fields_value *fields) {
    const char *list = parsing->text;
    size_t count = 0, size;
    for (const char *name; (name = next_item(&list, &size)); count++) {
        if (count == MOST_COLUMNS)
            return fail(parsing->error, ERROR_USAGE, OPTION("print") " takes at most %d fields",
                        MOST_COLUMNS);
        if (((*fields)[count] = field_named(name, size)) == FIELD_NONE)
            return fail(parsing->error, ERROR_USAGE,
                        OPTION("print") ": there is no field '%s'; there are" FIELD_NAMES,
                        excerpt_of(name, size).text);
    }
    (*fields)[count] = FIELD_NONE;
    return true;
}

static bool parse_texts_value(const struct parsing *parsing, texts_value *texts) {
    *texts = parsing->all;
    return true;
}

/* Of two numbers the later one counts, but a file that was named must not be dropped without a word. */
static bool parse_path_value(const struct parsing *parsing, path_value *path) {
    *path = parsing->text;
    for (size_t index = 0; index < parsing->all.count; index++) {
        const char *other = parsing->all.items[index];
        if (!same_text(other, *path))
            return fail(parsing->error, ERROR_USAGE, OPTION("%s") " takes one name, but was given %s and %s",
                        option_name(parsing->option), other, *path);
    }
    return **path || refuse(parsing, "a file's name");
}

static bool parse_count_value(const struct parsing *parsing, count_value *count) {
    struct range allowed = option_rows[parsing->option].allowed;
    if (!allowed.high) allowed.high = UINT64_MAX;
    if (parse_count(parsing->text, strlen(parsing->text), count) && range_holds(allowed, *count)) return true;
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a whole number from %" PRIu64 " to %" PRIu64, allowed.low, allowed.high);
    return refuse(parsing, wanted);
}

static bool parse_counts_value(const struct parsing *parsing, counts_value *counts) {
    const char *list = parsing->text;
    size_t size;
    if (!(counts->items = calloc(strlen(list) + 1, sizeof *counts->items)))
        return fail_memory(parsing->error);
    for (const char *item; (item = next_item(&list, &size));)
        if (!parse_count(item, size, &counts->items[counts->count++]))
            return refuse(parsing, "whole numbers with commas between, such as 1,3,5,7");
    return true;
}

static bool parse_range_value(const struct parsing *parsing, range_value *range) {
    return parse_range(parsing->text, strlen(parsing->text), range) ||
           refuse(parsing, "a whole number below 2^64, or a rising range such as 3..1e9");
}

static bool parse_share_value(const struct parsing *parsing, share_value *share) {
    return parse_share(parsing->text, strlen(parsing->text), share) ||
           refuse(parsing, "a share from 0 to 1, with at most 18 decimals");
}

static bool parse_shares_value(const struct parsing *parsing, shares_value *shares) {
    const char *text = parsing->text, *comma = strchr(text, ',');
    return (comma && parse_share(text, (size_t)(comma - text), &(*shares)[0]) &&
            parse_share(comma + 1, strlen(comma + 1), &(*shares)[1])) ||
           refuse(parsing, "two chances from 0 to 1, such as 0,0.25");
}

static bool parse_shard_value(const struct parsing *parsing, shard_value *shard) {
    const char *text = parsing->text, *slash = strchr(text, '/');
    return (slash && parse_count(text, (size_t)(slash - text), &shard->number) &&
            parse_count(slash + 1, strlen(slash + 1), &shard->count) &&
            range_holds((struct range){1, shard->count}, shard->number)) ||
           refuse(parsing, "K/N, with K from 1 to N");
}

static bool parse_seed_value(const struct parsing *parsing, seed_value *seed) {
    if (parse_count(parsing->text, strlen(parsing->text), &seed->number)) return true;
    if (!same_text(parsing->text, "random")) return refuse(parsing, "a whole number below 2^64, or random");
    seed->is_random = true;
    return getentropy(&seed->number, sizeof seed->number) == 0 ||
           fail_system(parsing->error, OPTION("seed random"), "get random bytes");
}

static bool parse_seconds_value(const struct parsing *parsing, seconds_value *seconds) {
    const double day = 86400;
    char *end;
    /* The library's host may have set a locale whose decimal point is a comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return fail_memory(parsing->error);
    locale_t before = uselocale(plain);
    *seconds = strtod(parsing->text, &end);
    uselocale(before);
    freelocale(plain);
    return (!*end && *seconds > 0 && *seconds <= day) || refuse(parsing, "seconds, above 0 and up to a day");
}

static bool parse_choice_value(const struct parsing *parsing, choice_value *place) {
    const char *(*choice)(size_t) = option_rows[parsing->option].shown.choice;
    for (*place = 0; choice(*place); ++*place)
        if (same_text(choice(*place), parsing->text)) return true;
    fail(parsing->error, ERROR_USAGE, OPTION("%s") " takes %s", option_name(parsing->option), choice(0));
    for (size_t index = 1; choice(index); index++)
        error_append(parsing->error, "%s%s", choice(index + 1) ? ", " : " or ", choice(index));
    return error_append(parsing->error, ", not '%s'", EXCERPT(parsing->text));
}

static bool parse_format_value(const struct parsing *parsing, format_value *format) {
    *format = format_named(parsing->text);
    return parse_choice_value(parsing, &(choice_value){0});
}

static bool parse_dtype_value(const struct parsing *parsing, dtype_value *type) {
    *type = integer_type_named(parsing->text);
    return parse_choice_value(parsing, &(choice_value){0});
}

static bool parse_problem_value(const struct parsing *parsing, problem_value *problem) {
    for (size_t index = 0; (*problem = catalogue_at(index)); index++)
        if (same_text((*problem)->id, parsing->text)) return true;
    return fail(parsing->error, ERROR_USAGE, "there is no problem '%s'; `nimsum list problems` shows them",
                EXCERPT(parsing->text));
}

static bool parse_value(const struct parsing *parsing, struct options *options) {
    switch (parsing->option) {
#define ROW(id, member, kind, ...) \
    case OPTION_##id:              \
        return parse_##kind##_value(parsing, &options->member);
#include "api/options.def"
#undef ROW
    default:
        return true;
    }
}

const char *implied_text(const struct catalogue_entry *problem, enum option_id option) {
    const char *implied[OPTION_END] = {
        [OPTION_FROM] = problem->from,
        [OPTION_WIDTH] = problem->width,
        [OPTION_GAME] = problem->game,
        [OPTION_WIN] = problem->win,
        [OPTION_LOSE] = problem->lose,
        [OPTION_COUNT] = problem->count,
        [OPTION_HEAPS] = problem->heaps,
        [OPTION_SIZE] = problem->size,
        [OPTION_TOTAL_HEAPS] = problem->total_heaps,
        [OPTION_CASE] = problem->description,
        [OPTION_LIMIT] = problem->bounds,
        [OPTION_TIME_LIMIT] = problem->seconds,
        [OPTION_MEMORY_LIMIT] = problem->megabytes,
        [OPTION_DISTINCT] = problem->is_distinct ? "" : NULL,
        [OPTION_OUTPUT_PATH] = problem->has_output_path ? "" : NULL,
        [OPTION_ONE_LINE] = problem->is_one_line ? "" : NULL,
        [OPTION_ALL_MOVES] = problem->has_all_moves ? "" : NULL,
    };
    return implied[option];
}

static bool check_together(const struct options *options, unsigned command, struct error *error) {
    for (enum option_id option = 0; option < OPTION_END; option++) {
        const struct option_row *row = &option_rows[option];
        if (!was_typed(options, option) || !(row->commands & command)) continue;
        for (const enum option_id *other = row->excludes; other && *other != OPTION_END; other++)
            if (was_typed(options, *other)) return fail_together(option, *other, error);
    }
    return command != GEN || !options->shard.count || !options->seed.is_random ||
           fail(error, ERROR_USAGE,
                "shards need one seed, so " OPTION("shard") " cannot take " OPTION("seed random"));
}

bool parse_options(struct options *options, const struct texts given[OPTION_END], unsigned command,
                   struct error *error) {
    _Static_assert(OPTION_PROBLEM == 0, "the problem is parsed before the options that it implies");
    *options = (struct options){0};
    for (enum option_id option = 0; option < OPTION_END; option++) {
        const struct option_row *row = &option_rows[option];
        if (!given[option].count && !row->fallback && !options->problem) continue;
        struct parsing parsing = {option, NULL, given[option], error};
        /* A problem's description of a case and a width are two layouts, of which one that was typed wins. */
        bool is_overruled = (option == OPTION_CASE && given[OPTION_WIDTH].count) ||
                            (option == OPTION_WIDTH && given[OPTION_CASE].count);
        if (given[option].count) {
            parsing.text = given[option].items[given[option].count - 1];
            options->origins[option] = TYPED;
        } else if (options->problem && !is_overruled) {
            parsing.text = implied_text(options->problem, option);
            options->origins[option] = parsing.text ? IMPLIED_BY_PROBLEM : ABSENT;
        }
        bool has_no_value = !parsing.text || (row->shown.is_value_optional && !*parsing.text);
        if (has_no_value) parsing.text = row->fallback;
        if (parsing.text && !parse_value(&parsing, options)) return false;
    }
    return check_together(options, command, error);
}

void free_options(struct options *options) {
    free(options->board.items);
    free(options->join);
}
