/* One run of the pipeline, from files, a generator or a caller's arrays to a consumer. */
#pragma once

#include "engine/destination.h"
#include "format/reader.h"
#include "gen/generator.h"

struct progress {
    uint64_t positions;
    double share; /* of the file or of the count; negative if unknown */
};

struct shard {
    uint64_t number, count; /* from 1; a count of 0 means no sharding */
};

struct job_result {
    struct totals totals;
    const char *format; /* of the inputs, or "several"; null for none */
    uint64_t compressed_files, files;
    uint64_t bytes_read, plain_bytes, bytes_written;
    double seconds, serial_share;
    unsigned threads;
};

/* Zero is the default for every option. */
struct job {
    const struct kernel *kernel;
    struct consumer consumer;
    const struct destination_options *destination;
    unsigned threads;
    struct shard shard;

    void (*on_progress)(void *context, struct progress progress); /* called in order, for each task */
    void *progress_context;

    /* For tests, which make them tiny. */
    size_t task_size, output_cap, window;

    struct job_result result;
};

struct files {
    const char *const *paths;
    size_t count;
    struct read_options options;
    bool may_map;
    _Atomic(const char *) *open_name; /* if not null: set while a file is mapped, for a handler of SIGBUS */
};

/* Heaps in the caller's memory. With no offsets, every position has `length` heaps. */
struct arrays {
    struct span heaps;
    bool is_signed;
    size_t count, length;
    struct span offsets; /* count + 1 of them, or null heaps */
};

bool run_files(struct job *job, const struct files *files, struct error *error);
bool run_generator(struct job *job, const struct generator *generator, struct error *error);
bool run_arrays(struct job *job, const struct arrays *arrays, struct error *error);

/* As struct game_setup wants it. */
bool load_edges(const struct kernel *kernel, const char *path, struct buffer *edges, struct error *error);
