/* An Arrow stream as a source: its batches are fetched some at a time, read as arrays, and released. */
#include <errno.h>

#include "engine/pipeline.h"
#include "source/arrow_abi.h"
#include "source/source.h"

/* A group is large enough to pay for starting the threads, and small enough to keep memory flat. */
enum { GROUP_HEAPS = 4 << 20, GROUP_BATCHES = 1024 };

struct arrow_stream {
    struct ArrowArrayStream *stream; /* the caller's */
    struct ArrowSchema schema;
    struct arrow_layout layout;
    bool is_used, has_ended;
    size_t columns[]; /* the layout's */
};

bool check_arrow_call(struct ArrowArrayStream *stream, int code, struct error *error) {
    if (code == 0) return true;
    const char *cause = stream->get_last_error(stream);
    cause = cause ? cause : strerror(code);
    return fail(error,
                code == ENOMEM   ? ERROR_MEMORY
                : code == EINVAL ? ERROR_INPUT
                                 : ERROR_SYSTEM,
                "the Arrow stream failed: %.*s", (int)strcspn(cause, "\n"), cause);
}

/* Fetches a group of batches, sends it through the pipeline, and releases it. */
static bool feed_group(struct arrow_stream *own, struct pipeline *pipeline, struct error *error) {
    struct source group = {.arrays.first_index = pipeline->next_index};
    struct ArrowArray batches[GROUP_BATCHES], *end = batches;
    bool is_good = true;
    while (is_good && group.arrays.work < GROUP_HEAPS && end < batches + GROUP_BATCHES) {
        *end = (struct ArrowArray){0};
        is_good = check_arrow_call(own->stream, own->stream->get_next(own->stream, end), error);
        own->has_ended = !is_good || !end->release;
        if (own->has_ended) break;
        is_good = source_add_arrow(&group, own->layout, end++, error);
    }
    is_good = is_good && feed_arrays(pipeline, &group.arrays, error);
    for (struct ArrowArray *batch = batches; batch < end; batch++) batch->release(batch);
    source_close(&group);
    return is_good;
}

static bool run_stream(const struct source *source, struct pass *pass, struct error *error) {
    struct arrow_stream *own = source->own;
    if (pass->shard.count)
        return fail(error, ERROR_USAGE, OPTION("shard") " needs a count of positions, which a stream lacks");
    if (own->is_used) return fail(error, ERROR_USAGE, "an Arrow stream can be read only once");
    own->is_used = true;
    struct pipeline pipeline;
    if (!pipeline_open(&pipeline, pass, source->arrays.first_index, UNKNOWN, error)) return false;
    bool is_good = true;
    while (is_good && !own->has_ended) is_good = feed_group(own, &pipeline, error);
    return pipeline_close(&pipeline, is_good, error);
}

static void close_stream(struct source *source) {
    struct arrow_stream *own = source->own;
    if (own->schema.release) own->schema.release(&own->schema);
    arrays_type.close(source);
    free(own);
}

bool source_open_arrow_stream(struct source *source, struct ArrowArrayStream *stream,
                              struct arrow_layout layout, struct error *error) {
    static const struct source_type type = {"arrays", run_stream, outline_arrays, close_stream};
    if (!stream || !stream->release)
        return fail(error, ERROR_USAGE, "the Arrow stream is NULL, or has been released");
    size_t columns_size = layout.columns ? layout.count * sizeof *layout.columns : 0;
    struct arrow_stream *own = calloc(1, sizeof *own + columns_size);
    if (!own) return fail_memory(error);
    own->stream = stream;
    own->layout = layout;
    own->layout.schema = &own->schema;
    if (layout.columns) own->layout.columns = memcpy(own->columns, layout.columns, columns_size);
    bool is_good = check_arrow_call(stream, stream->get_schema(stream, &own->schema), error);
    if (!is_good) own->schema.release = NULL; /* after a failure the struct means nothing */

    /* The source's arrays are the columns with no rows, which give the outline. */
    is_good = is_good && source_add_arrow(source, own->layout, NULL, error);
    source->arrays.rows = UNKNOWN;
    *source = (struct source){&type, .arrays = source->arrays, own};
    if (!is_good) source_close(source);
    return is_good;
}
