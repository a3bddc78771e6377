/* Prints the figures of a census: as lines and bar charts for people, and as JSON for programs. */
#include "stats/census.h"

enum { LONGEST_BAR = 40, MOST_BARS = 18 /* 0 alone, and 17 for the rest */ };

static const struct {
    const char *key, *title;
} chart_names[CHART_END] = {
    [CHART_HEAPS] = {"heaps", "Positions by their number of heaps"},
    [CHART_SIZES] = {"sizes", "Heaps by size"},
    [CHART_SUMS] = {"sums", "Positions by nim-sum"},
    [CHART_MOVES] = {"winning_moves", "Positions by their number of winning moves"},
};

struct bar {
    uint64_t low, high, count;
    char label[48];
};

/* Joins the bins into bars of one width, except that 0 stands alone. Returns how many bars there are. */
static size_t histogram_bars(const struct histogram *histogram, struct bar bars[MOST_BARS]) {
    uint64_t low = larger(~histogram->inverted_least, 1), largest = histogram->largest;
    size_t count = 0;
    if (histogram->bins[0]) bars[count++] = (struct bar){.count = histogram->bins[0]};
    if (largest == 0) return count;

    /* A width that is a power of two, and no less than a bin's, cuts no bin in two. */
    unsigned shift = bits_dropped(largest);
    while ((largest >> shift) - (low >> shift) >= MOST_BARS - 1) shift++;
    for (;;) {
        struct bar bar = {low, .high = smaller(low | low_bits(shift), largest)};
        for (size_t bin = bin_of(bar.low); bin <= bin_of(bar.high); bin++) bar.count += histogram->bins[bin];
        bars[count++] = bar;
        if (bar.high == largest) return count;
        low = bar.high + 1;
    }
}

/* Lengths are rounded up, so that only a count of 0 has no bar. */
static void print_chart(FILE *file, const char *title, struct bar *bars, size_t count) {
    size_t label_width = 0;
    uint64_t most = 1;
    for (struct bar *bar = bars; bar < bars + count; bar++) {
        size_t size = (size_t)snprintf(bar->label, sizeof bar->label, "%" PRIu64, bar->low);
        if (bar->high > bar->low)
            size += (size_t)snprintf(bar->label + size, sizeof bar->label - size, "..%" PRIu64, bar->high);
        label_width = larger(label_width, size);
        most = larger(most, bar->count);
    }
    fprintf(file, "\n%s\n", title);
    for (const struct bar *bar = bars; bar < bars + count; bar++) {
        fprintf(file, "  %*s  %*" PRIu64 "%s", (int)label_width, bar->label,
                snprintf(NULL, 0, "%" PRIu64, most), bar->count, bar->count ? " " : "");
        for (uint128 drawn = 0; drawn < (uint128)bar->count * LONGEST_BAR; drawn += most) fputc('#', file);
        fputc('\n', file);
    }
}

static void print_charts(FILE *file, const struct histogram *charts, bool as_json) {
    for (size_t chart = 0, printed = 0; chart < CHART_END; chart++) {
        struct bar bars[MOST_BARS];
        size_t count = histogram_bars(&charts[chart], bars);
        if (count == 0) continue;
        if (!as_json) {
            print_chart(file, chart_names[chart].title, bars, count);
            continue;
        }
        fprintf(file, "%s\"%s\":[", printed++ ? "," : "", chart_names[chart].key);
        for (size_t index = 0; index < count; index++)
            fprintf(file, "{\"low\":%" PRIu64 ",\"high\":%" PRIu64 ",\"count\":%" PRIu64 "}%c",
                    bars[index].low, bars[index].high, bars[index].count, index + 1 < count ? ',' : ']');
    }
}

bool print_figures(const struct census *census, const struct totals *totals, bool as_json,
                   struct buffer *text, struct error *error) {
    const char *mark = census->is_estimate ? " (estimate)" : "";
    const struct figure {
        uint64_t number;
        const char *key, *label, *mark; /* the label is null for a figure that only JSON has */
    } list[] = {{totals->positions, "positions", "positions", ""},
                {totals->heaps, "heaps", "heaps", ""},
                {totals->wins, "wins", "wins", ""},
                {totals->positions - totals->wins, "losses", "losses", ""},
                {census->distinct[0] + census->distinct[1], "distinct", "distinct", mark},
                {census->distinct_unordered, "distinct_unordered", "distinct-unordered", mark},
                {census->distinct[1], "distinct_wins", NULL, NULL},
                {census->distinct[0], "distinct_losses", NULL, NULL},
                {census->shared, "shared", "shared", mark}};
    char printed[1 << 14]; /* the figures and four of the longest charts take about half */
    FILE *file = fmemopen(printed, sizeof printed, "w");
    if (!file) return fail_memory(error);
    for (const struct figure *one = list; one < list + COUNT_OF(list) - !census->has_others; one++)
        if (as_json)
            fprintf(file, "%c\"%s\":%" PRIu64, one == list ? '{' : ',', one->key, one->number);
        else if (one->label)
            fprintf(file, "%s %" PRIu64 "%s\n", one->label, one->number, one->mark);
    if (as_json) fprintf(file, ",\"estimated\":%s,\"charts\":{", census->is_estimate ? "true" : "false");
    print_charts(file, census->charts, as_json);
    if (as_json) fputs("}}\n", file);
    return fclose(file) == 0 ? buffer_append(text, printed, strlen(printed), error) : fail_memory(error);
}
