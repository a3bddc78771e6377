#include "format/keep.h"

struct keep *keep_open(const char *list) {
    struct keep *keep = malloc(sizeof *keep);
    if (keep) *keep = (struct keep){.list = list, .lock = PTHREAD_MUTEX_INITIALIZER};
    return keep;
}

void keep_close(struct keep *keep) {
    if (!keep) return;
    pthread_mutex_destroy(&keep->lock);
    names_free(&keep->names);
    column_list_free(&keep->heaps);
    free(keep);
}

static bool settle(struct keep *keep, struct names *kept, struct error *error) {
    if (keep->is_settled)
        return (same_bytes(&kept->text, &keep->names.text) && same_bytes(&kept->ends, &keep->names.ends)) ||
               fail_at_byte(
                   error, 0,
                   "the columns for " OPTION("keep") " are not named as in the files before this one");
    if (keep->on_names && !keep->on_names(keep->writer, kept, error)) return false;
    keep->names = *kept;
    *kept = (struct names){0};
    keep->is_settled = true;
    return true;
}

bool keep_choose(struct keep *keep, const struct names *names, struct column_list *chosen,
                 struct error *error) {
    struct names kept = {0};
    bool is_good = choose_kept(chosen, names, keep->list, error);
    for (size_t index = 0; is_good && index < range_count(chosen); index++)
        for (uint64_t column = range_at(chosen, index).low; is_good && column <= range_at(chosen, index).high;
             column++)
            is_good = names_add(&kept, name_at(names, column), false, error);
    is_good = is_good && settle(keep, &kept, error);
    names_free(&kept);
    return is_good;
}

bool keep_choose_heaps(struct keep *keep, uint64_t heap_count, struct error *error) {
    struct names names = {0};
    pthread_mutex_lock(&keep->lock);
    bool is_good = keep->heap_count || (names_make_up(&names, 'h', heap_count, error) &&
                                        keep_choose(keep, &names, &keep->heaps, error));
    if (!is_good) column_list_free(&keep->heaps);
    if (is_good && !keep->heap_count) keep->heap_count = heap_count;
    pthread_mutex_unlock(&keep->lock);
    names_free(&names);
    if (is_good || error->kind != ERROR_INPUT) return is_good;
    error->kind = ERROR_USAGE;
    return error_append(error,
                        " (this input has no columns of its own, so its heaps are named h1, h2 and so on)");
}

bool keep_settle_unused(struct keep *keep, uint64_t first_length, struct error *error) {
    if (keep->is_settled || first_length)
        return keep->is_settled || keep_choose_heaps(keep, first_length, error);
    uint64_t highest = 0;
    for (char *at = strpbrk(keep->list, "123456789"); at; at = strpbrk(at, "123456789"))
        highest = larger(highest, strtoull(at, &at, 10));
    /* The list may name the columns of a table that turned out to be empty. */
    struct error ignored;
    return keep_choose_heaps(keep, highest, &ignored) || ignored.kind != ERROR_MEMORY || fail_memory(error);
}

bool append_table_cell(struct buffer *target, struct view text, bool was_quoted, uint8_t separator,
                       struct error *error) {
    if (!buffer_reserve(target, 2 * text.size + 3, error)) return false;
    bool needs_quotes = was_quoted;
    for (size_t at = 0; !was_quoted && at < text.size; at++)
        needs_quotes |= text.bytes[at] == '"' || text.bytes[at] == separator || is_line_break(text.bytes[at]);
    uint8_t *end = buffer_end(target);
    if (needs_quotes) *end++ = '"';
    for (size_t at = 0; at < text.size; at++) {
        if (text.bytes[at] == '"' && !was_quoted) *end++ = '"';
        *end++ = text.bytes[at];
    }
    if (needs_quotes) *end++ = '"';
    *end++ = separator;
    buffer_commit(target, end);
    return true;
}
