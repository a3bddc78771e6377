#include "api/moves.h"

#include "api/setup.h"
#include "base/limits.h"
#include "engine/move_array_file.h"
#include "engine/move_file.h"
#include "game/legal.h"

static bool describe_column(const nimsum_array *given, struct move_column *column, size_t *rows,
                            struct error *error) {
    nimsum_array array;
    if (!given) return fail(error, ERROR_USAGE, "`heaps` or `takes` is NULL");
    if (!read_struct(&array, sizeof array, given, error)) return false;
    if (!array.type || !element_type_named(array.type, &column->element))
        return fail(error, ERROR_USAGE, "an array's `type` is u8 to u64, i8 to i64, f16 to f64 or bool");
    if (array.offsets) return fail(error, ERROR_USAGE, "a position has one move, so moves have no `offsets`");
    if (!array.data && array.rows) return fail(error, ERROR_USAGE, "`data` is NULL");
    column->data = array.data;
    column->stride = array.strides ? array.strides[0] : (ptrdiff_t)column->element.size;
    *rows = array.rows;
    return true;
}

static bool set_move_arrays(nimsum_job *job, const nimsum_array *heaps, const nimsum_array *takes,
                            struct error *error) {
    struct move_arrays *arrays = &job->move_arrays;
    size_t rows = 0;
    if (command_bit(job->command) != EVAL)
        return fail(error, ERROR_USAGE, "%s grades no moves", job->command);
    return describe_column(heaps, &arrays->columns[0], &arrays->rows, error) &&
           describe_column(takes, &arrays->columns[1], &rows, error) &&
           (rows == arrays->rows || fail(error, ERROR_USAGE, "the moves have %zu heap%s, but %zu take%s",
                                         arrays->rows, plural(arrays->rows), rows, plural(rows)));
}

nimsum_status nimsum_job_read_moves(nimsum_job *job, const nimsum_array *heaps, const nimsum_array *takes,
                                    nimsum_error *message) {
    struct error error;
    job->has_move_arrays = set_move_arrays(job, heaps, takes, &error);
    return status_of(job->has_move_arrays, &error, job->spelling, message);
}

bool read_pick(const nimsum_job *job, bool *is_random, struct error *error) {
    const char *pick = job->settings.values[OPTION_PICK];
    *is_random = pick && same_text(pick, "random");
    return !pick || *is_random || same_text(pick, "first") ||
           fail_option(&job->settings, OPTION_PICK, "first or random", error);
}

static bool check_given_moves(const nimsum_job *job, struct error *error) {
    const struct settings *settings = &job->settings;
    const char *columns = settings->values[OPTION_MOVES], *comma = columns ? strchr(columns, ',') : NULL;
    bool has_option_for_them = columns || has_option(settings, OPTION_MOVES_FROM);
    if (columns && (!comma || comma == columns || !comma[1]))
        return fail_option(settings, OPTION_MOVES, "two columns, HEAP,TAKE", error);
    if (job->has_move_arrays && has_option_for_them)
        return fail(
            error, ERROR_USAGE,
            "the job has arrays of moves, so it takes neither " OPTION("moves") " nor " OPTION("moves-from"));
    return check_apart(settings, OPTION_MOVES, OPTIONS(OPTION_MOVES_FROM), error) &&
           require_takes(job->game, "the field 'grade'", error);
}

bool read_move_options(const nimsum_job *job, struct report_options *options, struct error *error) {
    const struct settings *settings = &job->settings;
    options->has_moves =
        job->has_move_arrays || has_option(settings, OPTION_MOVES) || has_option(settings, OPTION_MOVES_FROM);
    options->is_zero_based = has_option(settings, OPTION_ZERO_BASED);
    return (!options->has_moves || check_given_moves(job, error)) &&
           read_count_option(settings, OPTION_MAX_TAKE, (struct range){1, MOST_ACTIONS}, &options->max_take,
                             error) &&
           read_pick(job, &options->picks_at_random, error) && read_seed(job, &options->seed, error);
}

static bool reads_standard_input(const nimsum_job *job) {
    for (size_t index = 0; index < ITEM_COUNT(char *, job->paths); index++)
        if (same_text(ITEMS(char *, job->paths)[index], "-")) return true;
    return false;
}

bool open_moves(nimsum_job *job, struct pass *pass, struct error *error) {
    const char *path = job->settings.values[OPTION_MOVES_FROM];
    uint64_t first_index = job->arrays.size || job->arrow ? job->setup.first_index : 0;
    if (job->has_move_arrays) pass->moves = supply_from_arrays(&job->move_arrays, job->kernel, first_index);
    if (!path) return true;
    if (!*path) return fail_option(&job->settings, OPTION_MOVES_FROM, "a file's name", error);
    if (same_text(path, "-") && reads_standard_input(job))
        return fail(error, ERROR_USAGE,
                    "the positions and " OPTION("moves-from") " cannot both be standard input");
    if (pass->destination && is_same_file(path, pass->destination->path))
        return fail(error, ERROR_USAGE, "%s: the output is this same file; write to another one", path);
    pass->moves = move_array_file_open(path, job->kernel);
    if (!pass->moves) pass->moves = move_file_open(path, pass, error);
    if (pass->moves) pass->moves->first_index = first_index;
    return pass->moves != NULL;
}

void close_moves(const nimsum_job *job, struct pass *pass) {
    if (has_option(&job->settings, OPTION_MOVES_FROM)) pass->moves->close(pass->moves);
}
