#include "cli/launch.h"

#include <stdio.h>

#include "base/limits.h"
#include "cli/progress.h"

static bool read_shard(const struct arguments *arguments, struct shard *shard, struct error *error) {
    const char *value = arguments->values[OPTION_SHARD];
    if (!value) return true;
    const char *slash = strchr(value, '/');
    return (slash && parse_count(value, (size_t)(slash - value), &shard->number) &&
            parse_count(slash + 1, strlen(slash + 1), &shard->count) &&
            range_holds((struct range){1, shard->count}, shard->number)) ||
           fail_option(arguments, OPTION_SHARD, "K/N, with K from 1 to N", error);
}

static void print_statistics(const struct job *job, bool has_input) {
    const struct job_result *result = &job->result;
    uint64_t compressed = has_input ? result->compressed_files : job->destination->is_compressed;
    uint64_t bytes = has_input ? result->plain_bytes : result->bytes_written;
    fprintf(stderr, "format       %s\n", result->format ? result->format : "generated");
    fprintf(stderr, "compression  %s\n",
            !compressed                  ? "none"
            : compressed < result->files ? "some zstd"
                                         : "zstd");
    fprintf(stderr, "bytes        %" PRIu64, bytes);
    if (has_input && compressed) fprintf(stderr, " (%" PRIu64 " stored)", result->bytes_read);
    fprintf(stderr, "\npositions    %" PRIu64 "\n", result->totals.positions);
    fprintf(stderr, "time         %.3f s\n", result->seconds);
    fprintf(stderr, "speed        %.2f GB/s\n", (double)bytes / 1e9 / (result->seconds + 1e-9));
    fprintf(stderr, "kernel       %s\n", job->kernel->name);
    fprintf(stderr, "threads      %u\n", result->threads);
    fprintf(stderr, "serial       %.2f%%\n", 100 * result->serial_share);
}

bool launch(const struct invocation *invocation, struct consumer consumer, bool is_binary,
            const struct files *files, const struct generator *generator, struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    struct destination_options destination;
    struct job job = {.kernel = &invocation->kernel, .consumer = consumer, .destination = &destination};
    uint64_t threads = 0;
    if (!read_count_option(arguments, OPTION_THREADS, (struct range){1, MOST_THREADS}, &threads, error) ||
        !read_shard(arguments, &job.shard, error) ||
        !read_destination_options(arguments, is_binary, &destination, error))
        return false;
    job.threads = (unsigned)threads;

    struct progress_line line;
    if (progress_begin(&line, arguments)) {
        job.on_progress = progress_show;
        job.progress_context = &line;
    }
    bool is_done = files ? run_files(&job, files, error) : run_generator(&job, generator, error);
    progress_end(&line, is_done);
    if (is_done && has_option(arguments, OPTION_STATS)) print_statistics(&job, files != NULL);
    return is_done;
}
