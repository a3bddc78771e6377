/* Giving a job its source, its moves and its output arrays, which are checked here once. */
#include "api/job.h"

/* Readies the job's source to become, or grow as, one of this type. Null is for a type that cannot grow. */
static bool prepare_source(nimsum_job *job, const struct source_type *type) {
    if (job->command & (GEN | TABLE))
        return fail(&job->error, ERROR_USAGE, "%s reads no positions", command_name(job->command));
    job->source.arrays.first_index = job->setup.first_index;
    return !job->source.type || job->source.type == type ||
           fail(&job->error, ERROR_USAGE, "a job reads only files, arrays, one stream or one generator");
}

nimsum_status nimsum_job_read_file(nimsum_job *job, const char *path, nimsum_error *message) {
    bool is_good = (path || fail(&job->error, ERROR_USAGE, "`path` is NULL")) &&
                   prepare_source(job, &files_type) &&
                   add_text(&job->given[OPTION_END], path, false, &job->error);
    if (is_good) job->source = files_source(job->given[OPTION_END]);
    return job_status(job, is_good, message);
}

nimsum_status nimsum_job_read_generator(nimsum_job *job, nimsum_job *generator, nimsum_error *message) {
    bool is_good = prepare_source(job, NULL) &&
                   ((generator && generator->command == GEN) ||
                    fail(&job->error, ERROR_USAGE, "`generator` must be a job for \"gen\""));
    if (is_good) job->source = (struct source){&generator_job_type, .own = generator};
    return job_status(job, is_good, message);
}

nimsum_status nimsum_job_read_arrow(nimsum_job *job, const struct ArrowSchema *schema,
                                    const struct ArrowArray *array, const size_t *columns, size_t count,
                                    nimsum_error *message) {
    struct arrow_layout layout = {schema, columns, count, job->given[OPTION_TRUST_FLOATS].count > 0};
    bool is_good =
        prepare_source(job, &arrays_type) && source_add_arrow(&job->source, layout, array, &job->error);
    return job_status(job, is_good, message);
}

nimsum_status nimsum_job_read_arrow_stream(nimsum_job *job, struct ArrowArrayStream *stream,
                                           const size_t *columns, size_t count, nimsum_error *message) {
    struct arrow_layout layout = {NULL, columns, count, job->given[OPTION_TRUST_FLOATS].count > 0};
    bool is_good =
        prepare_source(job, NULL) && source_open_arrow_stream(&job->source, stream, layout, &job->error);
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
static bool describe(const nimsum_array *arrays, size_t index, const char *name, struct heap_array *own,
                     struct error *error) {
    nimsum_array array;
    if (!arrays) return fail(error, ERROR_USAGE, "an array is NULL");
    if (!read_struct(&array, sizeof array, (const uint8_t *)arrays + index * arrays->size, error))
        return false;
    if (!name) name = array.field;
    *own = (struct heap_array){array.data ? array.data : "", .rows = array.rows};
    if (array.offsets)
        own->offsets = (struct span){array.offsets, array.rows + 1, (unsigned)array.offset_bytes};
    own->field = name ? field_named(name, strlen(name)) : FIELD_HEAPS;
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

static bool add_arrays(nimsum_job *job, const nimsum_array *arrays, struct heap_array *own, size_t count,
                       struct error *error) {
    if (count == 0) return fail(error, ERROR_USAGE, "`count` is 0");
    if (!own) return fail_memory(error);
    for (size_t index = 0; index < count; index++) {
        if (!describe(arrays, index, NULL, &own[index], error)) return false;
        if (own[index].field != FIELD_HEAPS)
            return fail(error, ERROR_USAGE, "a source holds heaps, not %s", field_name(own[index].field));
        if (count > 1 && (own[index].offsets.heaps || own[index].rows != own->rows))
            return fail(error, ERROR_USAGE, "arrays side by side have the same `rows`, and no `offsets`");
    }
    return source_add_arrays(&job->source, own, count, error);
}

nimsum_status nimsum_job_read_arrays(nimsum_job *job, const nimsum_array *arrays, size_t count,
                                     nimsum_error *message) {
    struct heap_array *own = calloc(count, sizeof *own);
    bool is_good = prepare_source(job, &arrays_type) && add_arrays(job, arrays, own, count, &job->error);
    free(own);
    return job_status(job, is_good, message);
}

static bool set_moves(nimsum_job *job, const nimsum_array *heaps, const nimsum_array *takes,
                      struct error *error) {
    struct heap_array columns[2] = {0};
    source_close(&job->moves);
    if (job->command != EVAL)
        return fail(error, ERROR_USAGE, "%s grades no moves", command_name(job->command));
    if (!describe(heaps, 0, "heap", &columns[0], error)) return false;
    if (takes && !describe(takes, 0, "take", &columns[1], error)) return false;
    if (takes && columns[0].rows != columns[1].rows)
        return fail(error, ERROR_USAGE, "the moves have %zu heap%s, but %zu take%s", columns[0].rows,
                    plural(columns[0].rows), columns[1].rows, plural(columns[1].rows));
    return source_add_arrays(&job->moves, columns, takes ? 2 : 1, error);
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
    bool is_good = job->command == STATS || fail(&job->error, ERROR_USAGE, "only stats compares two sets");
    if (is_good) job->compared = other;
    return job_status(job, is_good, message);
}
