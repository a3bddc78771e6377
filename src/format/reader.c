/* What all readers share: choosing the format, and naming the place of a fault. */
#include "format/reader.h"

#include "base/lines.h"

enum { LONGEST_MAGIC = 8, CONTROL_Z = 0x1a };

/* Returns null while more bytes are needed. */
static const struct format *choose_format(struct reader *reader, const struct chunk *chunk) {
    struct view start = {chunk->bytes, chunk->size};
    if (chunk->size < LONGEST_MAGIC && !chunk->is_last) return NULL;
    const struct format *format = format_for_magic(start);
    if (format || reader->options.format) return format ? format : reader->options.format;

    /* Text under a binary name is read as any text is, but a file with no bytes is what its name says. */
    format = format_for_path(reader->name);
    if (format && format->reader && (!format->is_binary || chunk->size == 0)) return format;
    reader->is_guessed = true;
    return guess_text_format(start, chunk->is_last);
}

static bool begin(struct reader *reader, struct chunk *chunk) {
    const struct format *format = choose_format(reader, chunk);
    if (!format) return false;
    if (!format->reader) return fail_at_byte(&chunk->fault, 0, "this is %s", format->refusal);
    if (reader->options.cases && format != reader->options.format)
        return fail(&chunk->fault, ERROR_USAGE, "%s: " OPTION("case") " is for judge text, and this is %s",
                    reader->name, format->name);
    if (reader->options.columns && !format->has_columns && !reader->options.are_columns_optional)
        return fail(
            &chunk->fault, ERROR_USAGE,
            "%s: " OPTION("columns") " is for rows, csv and tsv, and this is read as %s; see " OPTION("from"),
            reader->name, format->name);
    reader->type = reader->options.cases ? &described_case_reader : format->reader;
    reader->own = calloc(1, reader->type->state_size);
    if (!reader->own) return fail_memory(&chunk->fault);
    reader->format = format;
    chunk->seen = 0;
    return true;
}

bool check_is_content(struct view text, size_t start, size_t end, struct error *error) {
    const uint8_t *first = text.bytes + start, *nul = memchr(first, 0, end - start);
    if (nul)
        return fail_at_byte(
            error, (size_t)(nul - text.bytes),
            "NUL bytes stand here in place of text. A crash or a broken copy leaves such zeros, so "
            "the file may have lost data; if it is UTF-16, save it with a byte order mark");
    bool is_fence = end - start >= 3 && (memcmp(first, "```", 3) == 0 || memcmp(first, "~~~", 3) == 0) &&
                    token_end(text, start) >= end;
    return !is_fence ||
           fail_at_byte(error, start,
                        "this is the fence of a Markdown code block; keep only the lines between the fences");
}

/* If the word at a fault is NUL bytes or a Markdown fence, saying so replaces whatever the reader said. */
static void name_common_cause(struct view text, struct error *fault) {
    if (fault->kind == ERROR_INPUT && fault->byte < text.size)
        check_is_content(text, fault->byte, token_end(text, fault->byte), fault);
}

bool reader_cut(struct reader *reader, struct chunk *chunk) {
    chunk->reader = NULL;
    chunk->fault.kind = ERROR_NONE;
    chunk->parts.size = chunk->notes.size = chunk->kept.size = chunk->slow_records = 0;
    chunk->skipped = (struct skipped){0};
    chunk->extent = (struct text_place){0};
    if (!reader->format) begin(reader, chunk);
    if (!reader->format || !buffer_resize(&chunk->own, reader->type->chunk_state_size, &chunk->fault)) {
        chunk->size = 0;
        return chunk->fault.kind == ERROR_NONE;
    }
    memset(chunk->own.bytes, 0, chunk->own.size);
    chunk->reader = reader;
    if (!reader->format->is_binary && chunk->is_last && chunk->size &&
        chunk->bytes[chunk->size - 1] == CONTROL_Z)
        chunk->size--;
    struct view offered = {chunk->bytes, chunk->size};
    chunk->size = reader->type->cut(reader, chunk);
    if (!reader->format->is_binary) name_common_cause(offered, &chunk->fault);
    return chunk->fault.kind == ERROR_NONE;
}

void reader_decode(struct chunk *chunk) {
    if (!chunk->reader || !chunk->reader->type->decode(chunk) || chunk->reader->format->is_binary) return;
    struct view text = {chunk->bytes, chunk->size};
    chunk->extent.column = chunk->size - (chunk->extent.line ? line_start(text, text.size) : 0);
}

static struct text_place advance(struct text_place place, struct text_place extent) {
    return (struct text_place){place.line + extent.line, extent.column + (extent.line ? 0 : place.column)};
}

static bool name_place(const struct chunk *chunk, size_t at, struct error *error) {
    const struct reader *reader = chunk->reader;
    if (error->kind != ERROR_INPUT) return false;
    if (reader->format->is_binary) return error_at_offset(error, reader->name, chunk->offset + at);
    struct view before = {chunk->bytes, at};
    struct text_place place =
        advance(chunk->start, (struct text_place){count_lines(before), at - line_start(before, at)});
    return error_in_file(error, reader->name, place.line + 1, place.column + 1);
}

bool reader_stitch(struct reader *reader, struct chunk *chunk) {
    struct error *fault = &chunk->fault;
    if (!chunk->reader)
        return fault->kind == ERROR_INPUT ? error_at_offset(fault, reader->name, 0)
                                          : fault->kind == ERROR_NONE;
    chunk->start = reader->place;
    reader->place = advance(reader->place, chunk->extent);
    reader->skipped.titles += chunk->skipped.titles;
    reader->skipped.comments += chunk->skipped.comments;
    reader->skipped.empty_rows += chunk->skipped.empty_rows;
    if (reader->type->stitch && fault->kind != ERROR_MEMORY) reader->type->stitch(reader, chunk);
    if (!reader->format->is_binary) name_common_cause((struct view){chunk->bytes, chunk->size}, fault);
    /* A decoder that finds a bad heap counts its position within this file. */
    if (fault->kind == ERROR_INPUT && fault->heap)
        error_in_position(fault, reader->positions_before + fault->position + 1, fault->heap);
    return fault->kind == ERROR_NONE || name_place(chunk, fault->byte, fault);
}

bool reader_verify(const struct chunk *chunk, struct part *part, struct error *error) {
    part->needs_check = part->needs_check && !chunk->reader->type->verify(chunk, part, error);
    return !part->needs_check || name_place(chunk, error->byte, error);
}

void reader_locate(const struct chunk *chunk, const struct part *part, struct error *error) {
    size_t start = chunk->reader->type->locate(chunk, part, part->clipped + error->position);
    name_place(chunk, start + (error->heap ? (error->heap - 1) * part->batch.width : 0), error);
}

void reader_free(struct reader *reader) {
    if (reader->format && reader->type->destroy) reader->type->destroy(reader->own);
    free(reader->own);
}

void chunk_free(struct chunk *chunk) {
    FREE_BUFFERS(&chunk->parts, &chunk->own, &chunk->numbers, &chunk->starts, &chunk->notes, &chunk->kept,
                 &chunk->kept_rows, &chunk->moves[0], &chunk->moves[1]);
}
