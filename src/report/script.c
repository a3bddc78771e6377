#include "report/script.h"

#include <ctype.h>

#include "base/decimal.h"

struct compiler {
    struct script *script;
    enum report_style style;
    size_t text_done; /* belongs to a step */
    struct error *error;
};

static bool end_step(struct compiler *compiler, struct step step) {
    struct script *script = compiler->script;
    step.text_start = (uint32_t)compiler->text_done;
    step.text_size = (uint32_t)(script->text.size - compiler->text_done);
    compiler->text_done = script->text.size;
    script->fields |= step.field == FIELD_NONE ? 0 : 1U << step.field;
    script->room += step.text_size + TEXT_STRIDE + DECIMAL_ROOM;
    return buffer_append(&script->steps, &step, sizeof step, compiler->error);
}

static bool add_text(struct compiler *compiler, const char *text) {
    return buffer_append(&compiler->script->text, text, strlen(text), compiler->error);
}

static bool is_delimited(enum report_style style) {
    return style == STYLE_CSV || style == STYLE_TSV;
}

static bool add_field(struct compiler *compiler, enum field field, bool is_in_verdict, bool is_whole_row) {
    bool is_json = compiler->style == STYLE_JSONL && !is_in_verdict;
    /* A row with nothing in it would be skipped when it is read again. */
    const char *empty = is_json ? "[]" : is_delimited(compiler->style) && is_whole_row ? "\"\"" : "";
    const char *absent =
        is_delimited(compiler->style) && field == FIELD_NEXT
            ? empty
            : absent_text(compiler->style == STYLE_JSONL && is_in_verdict ? STYLE_TEXT : compiler->style);
    return end_step(
        compiler,
        (struct step){.field = field, .is_array = is_json, .when_empty = empty, .when_absent = absent});
}

static bool add_escaped(struct compiler *compiler, char byte) {
    if (compiler->style == STYLE_JSONL && byte == '\n') return add_text(compiler, "\\n");
    if (compiler->style == STYLE_JSONL && (uint8_t)byte < ' ')
        return buffer_print(&compiler->script->text, compiler->error, "\\u%04x", byte);
    if (compiler->style == STYLE_JSONL && (byte == '"' || byte == '\\') && !add_text(compiler, "\\"))
        return false;
    if (is_delimited(compiler->style) && byte == '"' && !add_text(compiler, "\"")) return false;
    if (!add_text(compiler, (char[]){byte, '\0'})) return false;
    return compiler->style != STYLE_TEXT || byte != '\n' ||
           end_step(compiler, (struct step){.field = FIELD_NONE});
}

/* One field or one byte of a template. */
struct token {
    enum field field;
    char byte;
};

static bool take_token(const char **template, struct token *token, struct error *error) {
    const char *text = (*template)++;
    *token = (struct token){FIELD_NONE, *text};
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
    return fail(
        error, ERROR_USAGE,
        "'%s' in a --win or --lose text is no field; there are {win}, {sum}, {count}, {index}, {heaps}, "
        "{heap}, {take}, {before}, {after} and {next}, and \\{ is a plain brace",
        excerpt_of(text, size + 1 + (text[1 + size] == '}')).text);
}

static bool is_signed_integer(const char *text) {
    return (*text == '-' || *text == '+') && text[1] && strspn(text + 1, "0123456789") == strlen(text + 1);
}

/* What a CSV cell that holds the template needs around it. A list may be empty, and so hides no formula. */
static bool inspect_cell(const char *template, bool *needs_quotes, bool *is_formula, struct error *error) {
    bool may_be_first = !is_signed_integer(template);
    *needs_quotes = *template == '\0';
    for (struct token token; *template;) {
        if (!take_token(&template, &token, error)) return false;
        bool is_byte = token.field == FIELD_NONE;
        *needs_quotes |=
            is_byte ? strchr(",;\t\"\r\n", token.byte) != NULL : is_among(token.field, LIST_FIELDS);
        *is_formula |= may_be_first && is_byte && strchr("=+-@\t\r", token.byte);
        may_be_first &= is_byte ? token.byte == ' ' : is_among(token.field, LIST_FIELDS);
    }
    return true;
}

static bool add_verdict(struct compiler *compiler, const char *template) {
    bool needs_quotes = compiler->style == STYLE_JSONL, is_formula = false;
    if (is_delimited(compiler->style) && !inspect_cell(template, &needs_quotes, &is_formula, compiler->error))
        return false;
    if (!add_text(compiler, needs_quotes ? "\"" : "") || !add_text(compiler, is_formula ? "'" : ""))
        return false;
    for (struct token token; *template;)
        if (!take_token(&template, &token, compiler->error) ||
            !(token.field == FIELD_NONE ? add_escaped(compiler, token.byte)
                                        : add_field(compiler, token.field, true, false)))
            return false;
    return add_text(compiler, needs_quotes ? "\"" : "");
}

/* From the first line that holds a move field to the last. In a table, a step ends a line only at the row's
 * end. */
static void find_repeated_lines(struct script *script) {
    const struct step *steps = ITEMS(const struct step, script->steps);
    bool has_move = false;
    for (size_t index = 0, line = 0; index < ITEM_COUNT(struct step, script->steps); index++) {
        has_move |= is_among(steps[index].field, MOVE_FIELDS);
        if (steps[index].field != FIELD_NONE) continue;
        if (has_move && script->repeat_end == 0) script->repeat_start = line;
        if (has_move) script->repeat_end = index + 1;
        has_move = false;
        line = index + 1;
    }
}

bool script_compile(struct script *script, enum report_style style, const enum field *columns,
                    const char *template, struct error *error) {
    static const char *const separators[] = {" ", ",", "\t", ",", ""};
    struct compiler compiler = {script, style, 0, error};
    for (const enum field *column = columns; *column != FIELD_NONE; column++) {
        if (!add_text(&compiler, column > columns ? separators[style] : style == STYLE_JSONL ? "{" : ""))
            return false;
        if (style == STYLE_JSONL && !buffer_print(&script->text, error, "\"%s\":", field_name(*column)))
            return false;
        if (!(*column == FIELD_VERDICT ? add_verdict(&compiler, template)
                                       : add_field(&compiler, *column, false, columns[1] == FIELD_NONE)))
            return false;
    }
    if (!add_text(&compiler, style == STYLE_JSONL ? "}\n" : "\n") ||
        !end_step(&compiler, (struct step){.field = FIELD_NONE}))
        return false;
    find_repeated_lines(script);
    if (!buffer_reserve(&script->text, TEXT_STRIDE, error)) return false;
    memset(buffer_end(&script->text), 0, TEXT_STRIDE);
    return true;
}

void script_free(struct script *script) {
    buffer_free(&script->text);
    buffer_free(&script->steps);
}
