/* The known problems, with the limits that their statements give. */
#include "contest/problem.h"

/* Time limits are those for C++. HackerRank's statements have none, and its platform's are used. */
static const struct catalogue_entry entries[] = {
    {"acwing-891", "nim", "judge-eof", "Yes", "No", "1", "1..1e5", "1..1e9", "1", .megabytes = "64"},
    {"acwing-892", "staircase", "judge-eof", "Yes", "No", "1", "1..1e5", "1..1e9", "1", .megabytes = "64"},
    {"acwing-893", "subtract:{set}", "judge-eof", "Yes", "No", "1", "1..100", "1..10000", "1", "64",
     .description = "k / set*k / n / heaps*n", .bounds = "k=1..100,set=1..10000,set=distinct"},
    {"atcoder-abc297-g", "subtract:{l}..{r}", "judge-eof", "First", "Second", "1", "1..2e5", "1..1e9", "2",
     "1024", .description = "n l r / heaps*n", .bounds = "l=1..1e9,r=l..1e9"},
    {"atcoder-dp-k", "subtract:{a}", "judge-eof", "First", "Second", "1", "1", "1..1e5", "2", "1024",
     .description = "n heap / a*n", .bounds = "n=1..100,a=1..heap,a=sorted,a=distinct"},
    {"cses-1098", "bash:3", "judge", "first", "second", "1..2e5", "1..2e5", "1..1e9", "1", "512",
     .total_heaps = "2e5"},
    {"cses-1099", "staircase:0", "judge", "first", "second", "1..2e5", "1..2e5", "0..1e9", "1", "512",
     .total_heaps = "2e5"},
    {"cses-1730", "nim", "judge", "first", "second", "1..2e5", "1..2e5", "1..1e9", "1", "512",
     .total_heaps = "2e5"},
    {"cses-2207", "grundy", "judge", "first", "second", "1..1e5", "1", "1..1e6", "1", "512", .width = "1"},
    {"hackerrank-misere", "misere", "judge", "First", "Second", "1..100", "1..100", "1..1e9", "2", "512",
     .has_output_path = true},
    {"hackerrank-nim", "nim", "judge", "First", "Second", "1..100", "1..100", "0..100", "2", "512",
     .has_output_path = true},
    /* A move may also add to a heap there, which the other player takes back. */
    {"hackerrank-poker-nim", "nim", "judge", "First", "Second", "1..100", "1..100", "1..1e9", "2", "512",
     .description = "n k / heaps*n", .bounds = "k=1..100", .has_output_path = true},
    {"hdu-1846", "bash:{m}", "judge", "first", "second", "1..100", "1", "1..1000", "1", "32",
     .description = "heap m", .bounds = "m=1..1000"},
    {"hdu-1848", "subtract:fibonacci", "judge-0", "Fibo", "Nacci", NULL, "3", "1..1000", "1", "32",
     .width = "3"},
    {"hdu-1850", "nim", "judge-0", "{count}", "0", NULL, "2..100", "1..1e6", "1", .megabytes = "32"},
    {"hdu-2176", "nim", "judge-0", "Yes\\n{before} {after}", "No", NULL, "1..2e5", NULL, "1", "32",
     .has_all_moves = true},
    /* A move may also split a heap there, which changes no verdict. */
    {"hdu-2509", "misere", "judge-eof", "Yes", "No", NULL, "1..100", "0..100", "1", "32",
     .avoids_empty_heaps = true},
    {"hdu-2516", "fibonacci", "judge-0", "First win", "Second win", NULL, "1", "2..2147483647", "1", "32",
     .width = "1"},
    {"hdu-3032", "lasker", "judge", "Alice", "Bob", "1..100", "1..1e6", "1..2147483647", "1",
     .megabytes = "32"},
    {"luogu-p1247", "nim", "judge-eof", "{take} {heap}\\n{next}", "lose", "1", "1..5e5", "0..1e9", "1", "125",
     .avoids_empty_heaps = true},
    {"luogu-p2197", "nim", "judge", "Yes", "No", "1..10", "1..10000", "0..9999", "1", "125",
     .avoids_empty_heaps = true},
    {"luogu-p2252", "wythoff", "judge-eof", "1", "0", "1", "2", "0..1e9", "1", "125", .width = "2"},
    {"luogu-p4279", "misere", "judge", "John", "Brother", "1..500", "1..50", "0..5000", "1", "125",
     .avoids_empty_heaps = true},
    {"poj-1067", "wythoff", "judge-eof", "1", "0", NULL, "2", "0..1e9", "1", "10", .width = "2"},
    {"poj-1704", "coins", "judge", "Georgia will win", "Bob will win", "1..20", "1..1000", "1..10000", "1",
     "10", .is_distinct = true},
    {"poj-2234", "nim", "judge-eof", "Yes", "No", NULL, "1..20", "1..1e7", "1", "64", .is_one_line = true},
    {"poj-2975", "nim", "judge-0", "{count}", "0", NULL, "1..1000", "1..1e9", "1", .megabytes = "64"},
    {"spoj-mmmgame", "misere", "judge", "John", "Brother", "1..474", "1..47", .size = "1..4747"},
    {"uva-10165", "nim", "judge-0", "Yes", "No", NULL, NULL, "1..2e9", .seconds = "3"},
    {"uva-10404", "subtract:{set}", "judge-eof", "Stan wins", "Ollie wins", NULL, "1", "1..1e6", "6.666",
     .description = "heap m set*m", .bounds = "m=1..10,set=1..1e6,set=with:1"},
};

const struct catalogue_entry *catalogue_at(size_t index) {
    return index < COUNT_OF(entries) ? &entries[index] : NULL;
}
