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
static bool print_chart(const char *title, const struct histogram *histogram, struct buffer *text,
                        struct error *error) {
    struct bar bars[MOST_BARS];
    size_t count = histogram_bars(histogram, bars), label_width = 0;
    uint64_t most = 1;
    for (struct bar *bar = bars; bar < bars + count; bar++) {
        size_t size = (size_t)snprintf(bar->label, sizeof bar->label, "%" PRIu64, bar->low);
        if (bar->high > bar->low)
            size += (size_t)snprintf(bar->label + size, sizeof bar->label - size, "..%" PRIu64, bar->high);
        label_width = larger(label_width, size);
        most = larger(most, bar->count);
    }
    char marks[LONGEST_BAR + 1] = " ";
    memset(marks + 1, '#', LONGEST_BAR);
    if (count && !buffer_print(text, error, "\n%s\n", title)) return false;
    for (size_t index = 0; index < count; index++) {
        int length = (int)(((uint128)bars[index].count * LONGEST_BAR + most - 1) / most);
        if (!buffer_print(text, error, "  %*s  %*" PRIu64 "%.*s\n", (int)label_width, bars[index].label,
                          snprintf(NULL, 0, "%" PRIu64, most), bars[index].count, length ? length + 1 : 0,
                          marks))
            return false;
    }
    return true;
}

static bool print_chart_as_json(const char *key, const struct histogram *histogram, struct buffer *text,
                                struct error *error) {
    struct bar bars[MOST_BARS];
    size_t count = histogram_bars(histogram, bars);
    if (count && !buffer_print(text, error, "%s\"%s\":[", buffer_end(text)[-1] == '{' ? "" : ",", key))
        return false;
    for (size_t index = 0; index < count; index++)
        if (!buffer_print(text, error, "{\"low\":%" PRIu64 ",\"high\":%" PRIu64 ",\"count\":%" PRIu64 "}%c",
                          bars[index].low, bars[index].high, bars[index].count,
                          index + 1 < count ? ',' : ']'))
            return false;
    return true;
}

bool print_figures(const struct figures *figures, bool as_json, struct buffer *text, struct error *error) {
    const struct totals *totals = &figures->totals;
    const char *mark = figures->is_estimate ? " (estimate)" : "";
    const struct figure {
        uint64_t number;
        const char *key, *label, *mark; /* the label is null for a figure that only JSON has */
    } list[] = {{totals->positions, "positions", "positions", ""},
                {totals->heaps, "heaps", "heaps", ""},
                {totals->wins, "wins", "wins", ""},
                {totals->positions - totals->wins, "losses", "losses", ""},
                {figures->distinct[0] + figures->distinct[1], "distinct", "distinct", mark},
                {figures->unordered, "distinct_unordered", "distinct-unordered", mark},
                {figures->distinct[1], "distinct_wins", NULL, NULL},
                {figures->distinct[0], "distinct_losses", NULL, NULL},
                {figures->shared, "shared", "shared", mark}};
    bool is_good = true;
    for (const struct figure *one = list; is_good && one < list + COUNT_OF(list) - !figures->has_shared;
         one++)
        if (as_json)
            is_good = buffer_print(text, error, "%s\"%s\":%" PRIu64 ",", one == list ? "{" : "", one->key,
                                   one->number);
        else if (one->label)
            is_good = buffer_print(text, error, "%s %" PRIu64 "%s\n", one->label, one->number, one->mark);
    if (is_good && as_json)
        is_good = buffer_print(text, error, "\"estimated\":%s,\"charts\":{",
                               figures->is_estimate ? "true" : "false");
    for (size_t chart = 0; is_good && chart < CHART_END; chart++)
        is_good = as_json ? print_chart_as_json(chart_names[chart].key, &figures->charts[chart], text, error)
                          : print_chart(chart_names[chart].title, &figures->charts[chart], text, error);
    return is_good && (!as_json || buffer_print(text, error, "}}\n"));
}
