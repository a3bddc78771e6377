/* Giving a job its source, its moves and its output arrays, which are checked here once. */
#include "api/job.h"

/* Whether the job's source may become, or grow as, one of this type. Null is for a type that cannot grow. */
static bool check_source(nimsum_job *job, const struct source_type *type) {
    if (job->command & (GEN | TABLE))
        return fail(&job->error, ERROR_USAGE, "%s reads no positions", command_name(job->command));
    return !job->source.type || job->source.type == type ||
           fail(&job->error, ERROR_USAGE,
                "a job reads files, arrays, one stream or one generator, not a mixture");
}

nimsum_status nimsum_job_read_file(nimsum_job *job, const char *path, nimsum_error *message) {
    bool is_good = (path || fail(&job->error, ERROR_USAGE, "`path` is NULL")) &&
                   check_source(job, &files_type) && source_add_file(&job->source, path, &job->error);
    return job_status(job, is_good, message);
}

nimsum_status nimsum_job_read_generator(nimsum_job *job, nimsum_job *generator, nimsum_error *message) {
    bool is_good =
        check_source(job, NULL) && ((generator && generator->command == GEN) ||
                                    fail(&job->error, ERROR_USAGE, "`generator` must be a job for \"gen\""));
    if (is_good) job->source = (struct source){&generator_job_type, .own = generator};
    return job_status(job, is_good, message);
}

nimsum_status nimsum_job_read_arrow(nimsum_job *job, const struct ArrowSchema *schema,
                                    const struct ArrowArray *array, const size_t *columns, size_t count,
                                    nimsum_error *message) {
    struct arrow_layout layout = {schema, columns, count, job->given[OPTION_TRUST_FLOATS].count > 0};
    bool is_good = check_source(job, &arrays_type) &&
                   source_add_arrow(&job->source, layout, array, job->setup.first_index, &job->error);
    return job_status(job, is_good, message);
}

nimsum_status nimsum_job_read_arrow_stream(nimsum_job *job, struct ArrowArrayStream *stream,
                                           const size_t *columns, size_t count, nimsum_error *message) {
    struct arrow_layout layout = {NULL, columns, count, job->given[OPTION_TRUST_FLOATS].count > 0};
    bool is_good = check_source(job, NULL) && source_open_arrow_stream(&job->source, stream, layout,
                                                                       job->setup.first_index, &job->error);
    return job_status(job, is_good, message);
}

nimsum_status nimsum_job_outline(nimsum_job *job, nimsum_outline *outline, nimsum_error *message) {
    struct source source =
        job->command == GEN ? (struct source){&generator_job_type, .own = job} : job->source;
    *outline = (nimsum_outline){NIMSUM_UNKNOWN, NIMSUM_UNKNOWN, NULL};
    bool is_good =
        !source.type || !source.type->outline || source.type->outline(&source, outline, &job->error);
    return job_status(job, is_good, message);
}

/* Unless `name` is null, it takes the place of the array's own `field`. */
static bool describe(const nimsum_array *arrays, size_t index, const char *name, struct caller_array *own,
                     struct error *error) {
    nimsum_array array;
    if (!arrays) return fail(error, ERROR_USAGE, "an array is NULL");
    if (!read_struct(&array, sizeof array, (const uint8_t *)arrays + index * arrays->size, error))
        return false;
    if (!name) name = array.field;
    *own = (struct caller_array){name ? field_named(name, strlen(name)) : FIELD_HEAPS, .data = array.data,
                                 .rows = array.rows, .offsets = array.offsets,
                                 .offset_width = array.offsets ? (unsigned)array.offset_bytes : 0};
    bool has_lists = is_among(own->field, LIST_FIELDS);
    if (name && (own->field == FIELD_NONE || own->field == FIELD_VERDICT))
        return fail(error, ERROR_USAGE, "no array can hold a field '%s'", EXCERPT(name));
    if (!array.type || !element_type_named(array.type, &own->element))
        return fail(error, ERROR_USAGE, "an array's `type` is u8 to u64, i8 to i64, f16 to f64 or bool");
    if (array.offsets && (!has_lists || array.strides))
        return fail(error, ERROR_USAGE, "only lists have `offsets`, and then no `strides`");
    if (array.offsets && array.offset_bytes != 4 && array.offset_bytes != 8)
        return fail(error, ERROR_USAGE, "`offset_bytes` must be 4 or 8");
    own->integer = own->element.kind == 'b' ? &boolean_type : integer_type_named(array.type);
    own->columns = has_lists ? array.columns : 1;
    own->column_stride = array.strides && has_lists ? array.strides[1] : (ptrdiff_t)own->element.size;
    own->row_stride = array.strides ? array.strides[0] : (ptrdiff_t)(own->columns * own->element.size);
    return array.data || !own->columns || !(array.rows || array.offsets) ||
           fail(error, ERROR_USAGE, "`data` is NULL");
}

static struct heap_array heaps_of(const struct caller_array *array, bool is_beside_last) {
    return (struct heap_array){array->data ? array->data : (const uint8_t *)"",
                               array->element,
                               array->rows,
                               array->columns,
                               array->row_stride,
                               array->column_stride,
                               {array->offsets, array->rows + 1, array->offset_width},
                               .is_beside_last = is_beside_last};
}

static bool add_array(struct buffer *items, const nimsum_array *arrays, size_t index, size_t count,
                      struct error *error) {
    struct caller_array array = {0};
    if (!describe(arrays, index, NULL, &array, error)) return false;
    if (array.field != FIELD_HEAPS)
        return fail(error, ERROR_USAGE, "a source holds heaps, not %s", field_name(array.field));
    if (count > 1 && (array.offsets || array.rows != arrays->rows))
        return fail(error, ERROR_USAGE, "arrays side by side have the same `rows`, and no `offsets`");
    struct heap_array heaps = heaps_of(&array, index > 0);
    return buffer_append(items, &heaps, sizeof heaps, error);
}

nimsum_status nimsum_job_read_arrays(nimsum_job *job, const nimsum_array *arrays, size_t count,
                                     nimsum_error *message) {
    struct buffer items = {0};
    bool is_good =
        check_source(job, &arrays_type) && (count || fail(&job->error, ERROR_USAGE, "`count` is 0"));
    for (size_t index = 0; is_good && index < count; index++)
        is_good = add_array(&items, arrays, index, count, &job->error);
    is_good = is_good && source_add_arrays(&job->source, ITEMS(struct heap_array, items), count,
                                           job->setup.first_index, &job->error);
    buffer_free(&items);
    return job_status(job, is_good, message);
}

static bool set_moves(nimsum_job *job, const nimsum_array *heaps, const nimsum_array *takes,
                      struct error *error) {
    struct caller_array first = {0}, second = {0};
    source_close(&job->moves);
    if (job->command != EVAL)
        return fail(error, ERROR_USAGE, "%s grades no moves", command_name(job->command));
    if (!describe(heaps, 0, "heap", &first, error) || (takes && !describe(takes, 0, "take", &second, error)))
        return false;
    if (takes && first.rows != second.rows)
        return fail(error, ERROR_USAGE, "the moves have %zu heap%s, but %zu take%s", first.rows,
                    plural(first.rows), second.rows, plural(second.rows));
    struct heap_array columns[] = {heaps_of(&first, false), heaps_of(&second, true)};
    return source_add_arrays(&job->moves, columns, takes ? 2 : 1, 0, error);
}

nimsum_status nimsum_job_read_moves(nimsum_job *job, const nimsum_array *heaps, const nimsum_array *takes,
                                    nimsum_error *message) {
    return job_status(job, set_moves(job, heaps, takes, &job->error), message);
}

nimsum_status nimsum_job_write_arrays(nimsum_job *job, const nimsum_array *arrays, size_t count,
                                      nimsum_error *message) {
    bool is_good = count <= MOST_COLUMNS ||
                   fail(&job->error, ERROR_USAGE, "a job fills at most %d arrays", MOST_COLUMNS);
    for (size_t index = 0; is_good && index < count; index++)
        is_good = describe(arrays, index, NULL, &job->targets[index], &job->error) &&
                  (job->targets[index].integer ||
                   fail(&job->error, ERROR_USAGE,
                        "array %zu: results are integers in the machine's byte order", index + 1));
    job->has_targets = is_good;
    job->target_count = is_good ? count : 0;
    return job_status(job, is_good, message);
}

nimsum_status nimsum_job_compare_with(nimsum_job *job, const nimsum_job *other, nimsum_error *message) {
    if (job->command == STATS) job->compared = other;
    return job_status(job,
                      job->command == STATS ||
                          fail(&job->error, ERROR_USAGE, "only a job for \"stats\" is compared with another"),
                      message);
}
