#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

static const double first_delay = 1, interval = 0.2;

bool progress_begin(struct progress_line *line, const struct arguments *arguments) {
    *line = (struct progress_line){.is_forced = has_option(arguments, OPTION_PROGRESS),
                                   .start_time = seconds_now()};
    line->next_time = line->start_time + (line->is_forced ? 0 : first_delay);
    const char *path = arguments->values[OPTION_OUTPUT];
    bool writes_file = path && !same_text(path, "-");
    return line->is_forced || (!has_option(arguments, OPTION_NO_PROGRESS) && isatty(STDERR_FILENO) &&
                               (writes_file || !isatty(STDOUT_FILENO)));
}

static void draw(struct progress_line *line) {
    struct progress progress = line->latest;
    char share[16] = "", text[96];
    if (progress.share >= 0) snprintf(share, sizeof share, "%3.0f%%  ", 100 * progress.share);
    int width = snprintf(text, sizeof text, "%s%" PRIu64 " position%s  %.1f s", share, progress.positions,
                         plural(progress.positions), seconds_now() - line->start_time);
    fprintf(stderr, "\r%-*s", line->shown_width, text);
    line->shown_width = width;
}

void progress_show(void *context, struct progress progress) {
    struct progress_line *line = context;
    line->latest = progress;
    double now = seconds_now();
    if (now < line->next_time) return;
    line->next_time = now + interval;
    draw(line);
}

void progress_end(struct progress_line *line, bool is_done) {
    if (line->is_forced && is_done) {
        line->latest.share = 1;
        draw(line);
        fputc('\n', stderr);
    } else if (line->shown_width) {
        fprintf(stderr, "\r%*s\r", line->shown_width, "");
    }
}
