#include <ctype.h>

#include "format/text/printer.h"

struct compiler {
    struct printer *printer;
    struct script *script;
    bool is_win;
    size_t text_done; /* how much of the script's text belongs to steps */
    struct error *error;
};

static bool end_step(struct compiler *compiler, struct step step) {
    struct script *script = compiler->script;
    step.text_start = (uint32_t)compiler->text_done;
    step.text_size = (uint32_t)(script->text.size - compiler->text_done);
    compiler->text_done = script->text.size;
    script->room += step.text_size + COPY_SPILL + DECIMAL_ROOM;
    return buffer_append(&script->steps, &step, sizeof step, compiler->error);
}

static bool add_text(struct compiler *compiler, const char *text) {
    return buffer_append(&compiler->script->text, text, strlen(text), compiler->error);
}

/* Inside a verdict, which is one string, a field is plain text even in JSON. */
static bool add_field(struct compiler *compiler, enum field field, bool is_in_verdict, bool is_whole_row) {
    struct printer *printer = compiler->printer;
    const struct dialect *dialect = printer->dialect;
    enum field_type type = field_rows[field].type;
    if (field == FIELD_WIN) {
        printer->shows_verdict = true;
        return add_text(compiler, compiler->is_win ? "1" : "0");
    }
    bool is_json = dialect->is_json && !is_in_verdict, is_list = is_among(field, LIST_FIELDS);
    const char *marks = !is_json ? "\0" : is_list ? "[]" : type == TYPE_WORD ? "\"\"" : "\0";
    struct step step = {.field = field, .opening = marks[0], .closing = marks[1]};
    step.separator = is_json ? ',' : ' ';
    step.when_empty = is_whole_row && dialect->empty_row ? dialect->empty_row : marks;
    printer->has_stand_in |= step.when_empty != marks;
    if (dialect->absent)
        step.when_absent = is_in_verdict ? "-" : dialect->absent;
    else
        step.when_absent = is_list ? step.when_empty : type == TYPE_SIGNED ? "-1" : "0";
    compiler->script->fields |= 1U << field;
    return end_step(compiler, step);
}

static bool add_token(struct compiler *compiler, struct template_token token) {
    const struct dialect *dialect = compiler->printer->dialect;
    if (token.field != FIELD_NONE) return add_field(compiler, token.field, true, false);
    if (dialect->escape) return dialect->escape(&compiler->script->text, token.byte, compiler->error);
    return add_text(compiler, (char[]){token.byte, '\0'}) &&
           (token.byte != '\n' || end_step(compiler, (struct step){.field = FIELD_NONE}));
}

bool take_template_token(const char **template, struct template_token *token, struct error *error) {
    const char *text = (*template)++;
    *token = (struct template_token){FIELD_NONE, *text};
    if (text[0] == '\\' && text[1] && strchr("nt\\{", text[1])) {
        token->byte = (char)(text[1] == 'n' ? '\n' : text[1] == 't' ? '\t' : text[1]);
        ++*template;
    }
    size_t size = 0;
    while (text[0] == '{' && isalpha((uint8_t)text[1 + size])) size++;
    if (size == 0) return true;
    token->field = field_named(text + 1, size);
    *template = text + size + 2;
    if (text[1 + size] == '}' && token->field != FIELD_NONE && token->field != FIELD_VERDICT) return true;
    fail(error, ERROR_USAGE, "'%s' in a " OPTION("win") " or " OPTION("lose") " text is no field; there are ",
         excerpt_of(text, size + 1 + (text[1 + size] == '}')).text);
    for (enum field field = 0; field < FIELD_NONE; field++)
        if (field != FIELD_VERDICT) error_append(error, "{%s}, ", field_name(field));
    return error_append(error, "and \\{ is a plain brace");
}

static bool add_verdict(struct compiler *compiler, const char *template) {
    const struct dialect *dialect = compiler->printer->dialect;
    const char *opening = "";
    compiler->printer->shows_verdict = true;
    if (dialect->open_verdict && !dialect->open_verdict(template, &opening, compiler->error)) return false;
    if (!add_text(compiler, opening)) return false;
    for (struct template_token token; *template;)
        if (!take_template_token(&template, &token, compiler->error) || !add_token(compiler, token))
            return false;
    return *opening != '"' || add_text(compiler, "\"");
}

/* The lines that repeat run from the first line that shows a field of the move to the last such line. */
static void find_repeated_lines(struct script *script) {
    const struct step *steps = first_step(script);
    bool has_move = false;
    for (size_t index = 0, line = 0; index < step_count(script); index++) {
        has_move |= is_among(steps[index].field, MOVE_FIELDS);
        if (steps[index].field != FIELD_NONE) continue;
        if (has_move && script->repeat_end == 0) script->repeat_start = line;
        if (has_move) script->repeat_end = index + 1;
        has_move = false;
        line = index + 1;
    }
}

bool script_compile(const struct result_writer *writer, bool is_win, struct error *error) {
    struct printer *printer = writer->own;
    struct script *script = &printer->scripts[is_win];
    struct compiler compiler = {printer, script, is_win, 0, error};
    bool is_json = printer->dialect->is_json;
    const enum field *columns = writer->columns;
    /* Kept cells come first, and bring the brace with them. */
    if (is_json && !writer->keep && !add_text(&compiler, "{")) return false;
    for (const enum field *column = columns; *column != FIELD_NONE; column++) {
        if (column > columns && !add_text(&compiler, (char[]){(char)printer->separator, '\0'})) return false;
        if (is_json && !buffer_print(&script->text, error, "\"%s\":", field_name(*column))) return false;
        if (!(*column == FIELD_VERDICT ? add_verdict(&compiler, writer->verdicts[is_win])
                                       : add_field(&compiler, *column, false, columns[1] == FIELD_NONE)))
            return false;
    }
    if (!add_text(&compiler, is_json ? "}\n" : "\n") ||
        !end_step(&compiler, (struct step){.field = FIELD_NONE}) ||
        !buffer_reserve(&script->text, COPY_SPILL, error))
        return false;
    find_repeated_lines(script);
    return true;
}

static uint8_t *put_text(uint8_t *text, const char *source) {
    while (*source) *text++ = (uint8_t)*source++;
    return text;
}

static uint8_t *put_mark(uint8_t *text, char mark) {
    *text = (uint8_t)mark;
    return text + (mark != 0);
}

/* As write_numbers(), but faster, for bytes that are 0 or 1. */
static bool write_booleans(struct span booleans, uint8_t separator, struct sink *sink, struct error *error) {
    uint8_t *restrict text = sink_reserve(sink, 2 * booleans.length, error);
    if (!text) return false;
    for (size_t index = 0; index < booleans.length; index++)
        store_number(text, 2, index, (uint16_t)(separator << 8 | '0' | booleans.heaps[index]));
    sink_commit(sink, text + 2 * booleans.length);
    return true;
}

/* A list of any length goes through the sink. Returns its end, with `room` bytes after that, or null. */
static uint8_t *write_list(const struct kernel *kernel, const struct step *step, struct span list,
                           uint8_t *text, size_t room, struct sink *sink, struct error *error) {
    if (list.length == 0) return put_text(text, step->when_empty);
    sink_commit(sink, put_mark(text, step->opening));
    uint8_t separator = (uint8_t)step->separator;
    if (!(is_among(step->field, MASK_FIELDS) ? write_booleans(list, separator, sink, error)
                                             : write_numbers(kernel, list, separator, sink, error)))
        return NULL;
    sink->buffer.size--; /* the last separator */
    text = sink_reserve(sink, room, error);
    return text ? put_mark(text, step->closing) : NULL;
}

bool script_write_row(const struct result_writer *writer, const struct results *results, size_t row,
                      struct sink *sink, struct error *error) {
    const struct script *script = &((const struct printer *)writer->own)->scripts[results->wins[row]];
    /* Of a position's rows, only the first has the lines before those that repeat, and only the last has the
     * lines after them. */
    unsigned neighbours = results->neighbours ? results->neighbours[row] : 0;
    const struct step *step = first_step(script) + (neighbours & FOLLOWS_OWN_ROW ? script->repeat_start : 0),
                      *end = first_step(script) +
                             (neighbours & PRECEDES_OWN_ROW ? script->repeat_end : step_count(script));
    uint8_t *text = sink_reserve(sink, script->room, error);
    for (; text && step < end; step++) {
        text = copy_in_steps(text, (struct view){script->text.bytes + step->text_start, step->text_size},
                             SHORT_STEP);
        if (step->field == FIELD_NONE) continue;
        if (is_among(step->field, MOVE_FIELDS) && !results->has_move[row]) {
            text = put_text(text, step->when_absent);
        } else if (is_among(step->field, LIST_FIELDS)) {
            text = write_list(writer->kernel, step, row_list(results, step->field, row), text, script->room,
                              sink, error);
        } else if (is_among(step->field, WORD_FIELDS)) {
            const char *word = field_rows[step->field].words[span_heap(results->numbers[step->field], row)];
            text = put_mark(put_text(put_mark(text, step->opening), word), step->closing);
        } else {
            text = write_decimal(text, span_heap(results->numbers[step->field], row));
        }
    }
    if (!text) return false;
    /* A text that joins two moves takes the place of the line break between them. */
    bool is_joined = writer->join && neighbours & PRECEDES_OWN_ROW;
    sink_commit(sink, text - is_joined);
    return !is_joined || sink_write(sink, writer->join, strlen(writer->join), error);
}
