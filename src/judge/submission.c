#include "judge/submission.h"

/* Longer than any right token, since the system limits an argument, and so a --win text, to 128 KiB. */
enum { LONGEST_TOKEN = 1 << 20 };

static void skip_byte_order_mark(struct stream *stream) {
    if (stream_peek(stream) != END_OF_STREAM && stream->end - stream->at >= 3 &&
        memcmp(stream->at, "\xef\xbb\xbf", 3) == 0)
        stream->at += 3;
}

bool submission_open_file(struct submission *submission, const char *path, struct error *error) {
    if (!stream_open(&submission->stream, path, error)) return false;
    skip_byte_order_mark(&submission->stream);
    return true;
}

void submission_open_text(struct submission *submission, const struct buffer *text) {
    *submission = (struct submission){0};
    if (text->size == 0) return;
    submission->stream.at = text->bytes;
    submission->stream.end = buffer_end(text);
    skip_byte_order_mark(&submission->stream);
}

void submission_close(struct submission *submission) {
    stream_close(&submission->stream);
    buffer_free(&submission->text);
    buffer_free(&submission->tokens);
}

static bool read_token(struct submission *submission, struct error *error) {
    struct stream *stream = &submission->stream;
    struct buffer *text = &submission->text;
    struct token token = {.start = text->size};
    int byte;
    while (is_white_space(byte = stream_peek(stream))) stream_skip(stream);
    for (; byte != END_OF_STREAM && !is_white_space(byte) && token.size < LONGEST_TOKEN;
         byte = stream_peek(stream)) {
        if (!buffer_reserve(text, 1, error)) return false;
        text->bytes[text->size++] = (uint8_t)byte;
        token.size++;
        stream_skip(stream);
    }
    for (; is_white_space(byte) && !is_line_break(byte); byte = stream_peek(stream)) stream_skip(stream);
    token.ends_line = byte == END_OF_STREAM || is_line_break(byte);
    return buffer_append(&submission->tokens, &token, sizeof token, error);
}

bool submission_peek(struct submission *submission, size_t ahead, struct token *token, struct error *error) {
    while (ITEM_COUNT(struct token, submission->tokens) <= submission->passed + ahead)
        if (!read_token(submission, error)) return false;
    *token = ITEMS(struct token, submission->tokens)[submission->passed + ahead];
    return true;
}

void submission_pass(struct submission *submission, size_t count) {
    submission->passed += count;
    if (submission->passed == ITEM_COUNT(struct token, submission->tokens))
        submission->passed = submission->tokens.size = submission->text.size = 0;
}
