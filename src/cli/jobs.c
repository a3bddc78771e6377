/* The commands that are just a job of the library's, with a progress line and statistics. */
#include <unistd.h>

#include "cli/command.h"

struct progress_line {
    bool is_forced; /* by --progress: it shows at once, and its last state stays */
    double start_time, next_time;
    int shown_width;
};

static const double first_delay = 1, interval = 0.2;

/* Returns whether a line is wanted. */
static bool progress_begin(struct progress_line *line, const nimsum_job *job) {
    *line = (struct progress_line){.is_forced = nimsum_job_get(job, "progress"), .start_time = seconds_now()};
    line->next_time = line->start_time + (line->is_forced ? 0 : first_delay);
    const char *path = nimsum_job_get(job, "output");
    bool writes_file = path && !same_text(path, "-");
    return line->is_forced || (!nimsum_job_get(job, "no-progress") && isatty(STDERR_FILENO) &&
                               (writes_file || !isatty(STDOUT_FILENO)));
}

static void draw(struct progress_line *line, uint64_t positions, double share) {
    char percent[16] = "", text[96];
    if (share >= 0) snprintf(percent, sizeof percent, "%3.0f%%  ", 100 * share);
    int width = snprintf(text, sizeof text, "%s%" PRIu64 " position%s  %.1f s", percent, positions,
                         plural(positions), seconds_now() - line->start_time);
    fprintf(stderr, "\r%-*s", line->shown_width, text);
    line->shown_width = width;
}

static int progress_show(void *context, uint64_t positions, double share) {
    struct progress_line *line = context;
    if (seconds_now() < line->next_time) return 0;
    line->next_time = seconds_now() + interval;
    draw(line, positions, share);
    return 0;
}

static void progress_end(struct progress_line *line, const nimsum_stats *stats_if_done) {
    if (line->is_forced && stats_if_done) {
        draw(line, stats_if_done->positions, 1);
        fputc('\n', stderr);
    } else if (line->shown_width) {
        fprintf(stderr, "\r%*s\r", line->shown_width, "");
    }
}

static void print_statistics(const nimsum_stats *stats) {
    fprintf(stderr, "format       %s\n", stats->format);
    fprintf(stderr, "compression  %s\n", stats->compression);
    fprintf(stderr, "bytes        %" PRIu64, stats->bytes);
    if (stats->stored_bytes) fprintf(stderr, " (%" PRIu64 " stored)", stats->stored_bytes);
    fprintf(stderr, "\npositions    %" PRIu64 "\n", stats->positions);
    if (stats->skipped_titles || stats->skipped_comments || stats->skipped_empty_rows)
        fprintf(stderr, "skipped      %" PRIu64 " title%s, %" PRIu64 " comment%s, %" PRIu64 " empty row%s\n",
                stats->skipped_titles, plural(stats->skipped_titles), stats->skipped_comments,
                plural(stats->skipped_comments), stats->skipped_empty_rows,
                plural(stats->skipped_empty_rows));
    fprintf(stderr, "time         %.3f s\n", stats->seconds);
    fprintf(stderr, "speed        %.2f GB/s\n", (double)stats->bytes / 1e9 / (stats->seconds + 1e-9));
    fprintf(stderr, "kernel       %s\n", stats->kernel);
    fprintf(stderr, "path         %s\n", stats->path);
    fprintf(stderr, "threads      %" PRIu64 "\n", stats->threads);
    fprintf(stderr, "serial       %.2f%%\n", 100 * stats->serial_share);
}

static nimsum_status run_job(struct invocation *invocation, nimsum_error *error) {
    nimsum_job *job = invocation->job;
    struct progress_line line;
    bool shows_progress = progress_begin(&line, job);
    nimsum_status status = nimsum_job_run(job, shows_progress ? progress_show : NULL, &line, error);
    /* A suite is no run over positions, and has no figures to show. */
    const nimsum_stats *stats =
        status == NIMSUM_OK && nimsum_job_stats(job)->format ? nimsum_job_stats(job) : NULL;
    progress_end(&line, stats);
    if (stats && nimsum_job_get(job, "stats")) print_statistics(stats);
    return status;
}

/* The source is the operands, or else standard input. */
static nimsum_status run_on_files(struct invocation *invocation, nimsum_error *error) {
    nimsum_status status =
        invocation->operand_count ? NIMSUM_OK : nimsum_job_read_file(invocation->job, "-", error);
    for (const char **path = invocation->operands; *path && !status; path++)
        status = nimsum_job_read_file(invocation->job, *path, error);
    return status ? status : run_job(invocation, error);
}

#define READS_FILES .operands = " [FILE...]", .run = run_on_files, .operand_counts = {0, SIZE_MAX}

const struct command eval_command = {
    .name = "eval",
    .summary = "say who wins each position",
    READS_FILES,
    .details =
        "Prints Yes for each position that the player to move wins, and No for each other. With no FILE, or "
        "with -, it reads standard input. Judge text is T, then T cases, each n and n heaps. Exit status: 0 "
        "done, 1 bad input or failed I/O, 2 bad usage.",
    .examples = "  nimsum positions.txt\n"
                "  nimsum --summary big.nimb.zst\n"
                "  nimsum --game misere --print heaps,win,heap,take positions.csv -o labels.csv\n"
                "  echo 3,6,9 | nimsum --win 'take {take} from heap {heap}' --lose resign\n",
};

const struct command convert_command = {
    .name = "convert",
    .summary = "write the same positions in another format",
    READS_FILES,
    .details =
        "Writes the positions of all the files as one. The format is that of --to, else that of the output's "
        "name (.nimb, .npy, .csv, .tsv, and .zst after any of them), else judge.",
    .examples = "  nimsum convert positions.txt -o positions.nimb.zst\n"
                "  nimsum convert --columns h1,h2,h3 survey.csv --to rows\n"
                "  nimsum convert ragged.nimb --pad 16 --dtype i32 -o table.npy\n",
};

const struct command gen_command = {
    .name = "gen",
    .operands = "",
    .summary = "make positions, or a problem's test suite",
    .run = run_job,
    .details =
        "Draws heap counts and sizes uniformly. The same options give the same positions on every machine. "
        "A RANGE is A..B, both ends included, or one number; numbers may be written as 1e9.",
    .examples = "  nimsum gen --count 1e8 --heaps 3..16 --size 1..1e9 --losing 0.5 --seed 7 -o big.nimb.zst\n"
                "  nimsum gen --count 1e6 --heaps 6 --losing 0.5 --split train -o train.npy\n"
                "  nimsum gen --all --board 1,3,5,7 --to csv\n"
                "  nimsum gen --problem luogu-p2197 --suite tests\n",
};

const struct command stats_command = {
    .name = "stats",
    .summary = "show what a dataset holds: its balance, repeats and spread",
    READS_FILES,
    .details =
        "Counts the positions, wins and losses, and how many positions are distinct, with and without "
        "regard to order and zeros. Bar charts follow; --to jsonl gives it all as one object. The counts are "
        "exact up to 1e8 distinct positions, and marked as estimates past that.",
    .examples = "  nimsum stats train.npy\n"
                "  nimsum stats test.npy --against train.npy\n"
                "  nimsum stats --columns h1..h3 survey.csv --split test --to jsonl\n",
};

const struct command play_command = {
    .name = "play",
    .summary = "play each position out",
    READS_FILES,
    .details = "Prints game, ply, heaps, win, heap and take for each move, until the player to move has "
               "none. A player makes a winning move if there is one, and else the first legal move, except "
               "for a chance of moving at random. The game's move must be a heap and a take.",
    .examples = "  nimsum play positions.txt\n"
                "  nimsum play --players 0.1,0.5 --pick random openings.npy -o games.npy\n"
                "  nimsum play --print game,heaps,policy --max-take 7 openings.csv -o targets.jsonl\n",
};

const struct command table_command = {
    .name = "table",
    .operands = "",
    .summary = "print a game's Grundy values, or prove their period",
    .run = run_job,
    .details =
        "With --upto, prints a heap and its value on each line, as an OEIS b-file does. With --period, "
        "prints the smallest period and the first heap from which it holds, or exits 1 if none is proved "
        "within the --table-limit.",
    .examples = "  nimsum table --game grundy --upto 100\n"
                "  nimsum table --game octal:0.77 --period\n",
};
