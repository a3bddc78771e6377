/* Giving a job its source, its moves and its output arrays, which are checked here once. */
#include "api/job.h"

/* Whether the job's source may become, or grow as, one of this type. Null is for a type that cannot grow. */
static bool check_source(const nimsum_job *job, const struct source_type *type, struct error *error) {
    if (job->command & (GEN | TABLE))
        return fail(error, ERROR_USAGE, "%s reads no positions", command_name(job->command));
    return !job->source.type || job->source.type == type ||
           fail(error, ERROR_USAGE, "a job reads files, arrays, one stream or one generator, not a mixture");
}

nimsum_status nimsum_job_read_file(nimsum_job *job, const char *path, nimsum_error *message) {
    struct error error;
    bool is_good = path
                       ? check_source(job, &files_type, &error) && source_add_file(&job->source, path, &error)
                       : fail(&error, ERROR_USAGE, "`path` is NULL");
    return status_of(is_good, &error, job->spelling, message);
}

nimsum_status nimsum_job_read_generator(nimsum_job *job, nimsum_job *generator, nimsum_error *message) {
    struct error error;
    bool is_good = check_source(job, NULL, &error) &&
                   ((generator && generator->command == GEN) ||
                    fail(&error, ERROR_USAGE, "`generator` must be a job for \"gen\""));
    if (is_good) job->source = (struct source){&generator_job_type, .own = generator};
    return status_of(is_good, &error, job->spelling, message);
}

nimsum_status nimsum_job_outline(nimsum_job *job, nimsum_outline *outline, nimsum_error *message) {
    struct error error;
    struct source source =
        job->command == GEN ? (struct source){&generator_job_type, .own = job} : job->source;
    *outline = (nimsum_outline){NIMSUM_UNKNOWN, NIMSUM_UNKNOWN, NULL};
    return status_of(!source.type || !source.type->outline || source.type->outline(&source, outline, &error),
                     &error, job->spelling, message);
}

/* One of the caller's structs, with its names looked up and its defaults filled in. */
struct described {
    nimsum_array array;
    enum field field;
    struct element_type element;
    ptrdiff_t row_stride, column_stride;
};

static bool describe(const nimsum_array *arrays, size_t index, struct described *own, struct error *error) {
    nimsum_array *array = &own->array;
    *own = (struct described){0};
    if (!arrays) return fail(error, ERROR_USAGE, "`arrays` is NULL");
    if (!read_struct(array, sizeof *array, (const uint8_t *)arrays + index * arrays->size, error))
        return false;
    own->field = array->field ? field_named(array->field, strlen(array->field)) : FIELD_HEAPS;
    if (own->field == FIELD_NONE || own->field == FIELD_VERDICT)
        return fail(error, ERROR_USAGE, "no array can hold a field '%s'",
                    excerpt_of(array->field, strlen(array->field)).text);
    if (!array->type || !element_type_named(array->type, &own->element))
        return fail(error, ERROR_USAGE, "an array's `type` is u8 to u64, i8 to i64, f16 to f64 or bool");
    if (!is_among(own->field, LIST_FIELDS)) array->columns = 1;
    if (array->offsets && (!is_among(own->field, LIST_FIELDS) || array->strides))
        return fail(error, ERROR_USAGE, "only lists have `offsets`, and then no `strides`");
    if (array->offsets && array->offset_bytes != 4 && array->offset_bytes != 8)
        return fail(error, ERROR_USAGE, "`offset_bytes` must be 4 or 8");
    if (!array->data && array->columns && (array->rows || array->offsets))
        return fail(error, ERROR_USAGE, "`data` is NULL");
    own->column_stride = array->strides && is_among(own->field, LIST_FIELDS) ? array->strides[1]
                                                                             : (ptrdiff_t)own->element.size;
    own->row_stride = array->strides ? array->strides[0] : (ptrdiff_t)(array->columns * own->element.size);
    return true;
}

static bool add_arrays(struct buffer *items, const nimsum_array *arrays, size_t count, struct error *error) {
    if (count == 0) return fail(error, ERROR_USAGE, "`count` is 0");
    for (size_t index = 0; index < count; index++) {
        struct described own;
        if (!describe(arrays, index, &own, error)) return false;
        const nimsum_array *array = &own.array;
        if (own.field != FIELD_HEAPS)
            return fail(error, ERROR_USAGE, "a source holds heaps, not %s", field_name(own.field));
        if (count > 1 && (array->offsets || array->rows != arrays->rows))
            return fail(error, ERROR_USAGE, "arrays side by side have the same `rows`, and no `offsets`");
        struct heap_array heaps = {array->data ? array->data : "",
                                   own.element,
                                   array->rows,
                                   array->columns,
                                   own.row_stride,
                                   own.column_stride,
                                   {array->offsets, array->rows + 1, (unsigned)array->offset_bytes},
                                   .is_beside_last = index > 0};
        if (!buffer_append(items, &heaps, sizeof heaps, error)) return false;
    }
    return true;
}

nimsum_status nimsum_job_read_arrays(nimsum_job *job, const nimsum_array *arrays, size_t count,
                                     nimsum_error *message) {
    struct error error;
    struct buffer items = {0};
    bool is_good = check_source(job, &arrays_type, &error) && add_arrays(&items, arrays, count, &error) &&
                   source_add_arrays(&job->source, ITEMS(struct heap_array, items), count,
                                     job->setup.first_index, &error);
    buffer_free(&items);
    return status_of(is_good, &error, job->spelling, message);
}

static struct arrow_layout layout_for(const nimsum_job *job, const struct ArrowSchema *schema,
                                      const size_t *columns, size_t count) {
    return (struct arrow_layout){schema, columns, count, job->given[OPTION_TRUST_FLOATS].count > 0};
}

nimsum_status nimsum_job_read_arrow(nimsum_job *job, const struct ArrowSchema *schema,
                                    const struct ArrowArray *array, const size_t *columns, size_t count,
                                    nimsum_error *message) {
    struct error error;
    bool is_good = check_source(job, &arrays_type, &error) &&
                   source_add_arrow(&job->source, layout_for(job, schema, columns, count), array,
                                    job->setup.first_index, &error);
    return status_of(is_good, &error, job->spelling, message);
}

nimsum_status nimsum_job_read_arrow_stream(nimsum_job *job, struct ArrowArrayStream *stream,
                                           const size_t *columns, size_t count, nimsum_error *message) {
    struct error error;
    bool is_good = check_source(job, NULL, &error) &&
                   source_open_arrow_stream(&job->source, stream, layout_for(job, NULL, columns, count),
                                            job->setup.first_index, &error);
    return status_of(is_good, &error, job->spelling, message);
}

static bool add_moves(struct source *moves, const nimsum_array *given, struct error *error) {
    nimsum_array array;
    struct described own;
    if (!read_struct(&array, sizeof array, given, error)) return false;
    if (array.offsets) return fail(error, ERROR_USAGE, "a position has one move, so moves have no `offsets`");
    array.size = sizeof array;
    array.field = "take";
    if (!describe(&array, 0, &own, error)) return false;
    struct arrays *arrays = &moves->arrays;
    struct heap_array column = {array.data ? array.data : "",
                                own.element,
                                array.rows,
                                1,
                                own.row_stride,
                                .is_beside_last = arrays->items.size > 0};
    if (column.is_beside_last && array.rows != arrays->rows)
        return fail(error, ERROR_USAGE, "the moves have %" PRIu64 " heap%s, but %zu take%s", arrays->rows,
                    plural(arrays->rows), array.rows, plural(array.rows));
    return source_add_arrays(moves, &column, 1, 0, error);
}

nimsum_status nimsum_job_read_moves(nimsum_job *job, const nimsum_array *heaps, const nimsum_array *takes,
                                    nimsum_error *message) {
    struct error error;
    source_close(&job->moves);
    bool is_good = (job->command == EVAL ||
                    fail(&error, ERROR_USAGE, "%s grades no moves", command_name(job->command))) &&
                   (heaps || fail(&error, ERROR_USAGE, "`heaps` is NULL")) &&
                   add_moves(&job->moves, heaps, &error) && (!takes || add_moves(&job->moves, takes, &error));
    if (!is_good) source_close(&job->moves);
    return status_of(is_good, &error, job->spelling, message);
}

static bool set_targets(nimsum_job *job, const nimsum_array *arrays, size_t count, struct error *error) {
    if (count > MOST_COLUMNS) return fail(error, ERROR_USAGE, "a job fills at most %d arrays", MOST_COLUMNS);
    job->targets.size = 0;
    for (size_t index = 0; index < count; index++) {
        struct described own;
        if (!describe(arrays, index, &own, error)) return false;
        const nimsum_array *array = &own.array;
        const struct integer_type *integer =
            own.element.kind == 'b' ? &boolean_type : integer_type_named(array->type);
        if (!integer)
            return fail(error, ERROR_USAGE, "results are integers in the machine's byte order, not %s",
                        array->type);
        struct target target = {own.field,         integer,        array->data,
                                array->rows,       array->columns, own.row_stride,
                                own.column_stride, array->offsets, (unsigned)array->offset_bytes};
        if (!buffer_append(&job->targets, &target, sizeof target, error)) return false;
    }
    return true;
}

nimsum_status nimsum_job_write_arrays(nimsum_job *job, const nimsum_array *arrays, size_t count,
                                      nimsum_error *message) {
    struct error error;
    job->has_targets = set_targets(job, arrays, count, &error);
    return status_of(job->has_targets, &error, job->spelling, message);
}
