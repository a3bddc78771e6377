#include "arguments.h"

#include <benchmark/benchmark.h>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <sstream>

namespace {

struct ListOption {
    const char *name, *expected;
    uint64_t least, most;
};

const ListOption sizes_option = {"--sizes", "sizes from 4K to 1024G, such as 16K,1M,2G", 4096, 1ULL << 40};
const ListOption threads_option = {"--threads", "counts from 1 to 1024, such as 1,2,8", 1, 1024};

// A number, perhaps with K, M or G for a power of 1024; 0 if it is anything else.
uint64_t read_amount(const std::string &text) {
    size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    if (digits == 0 || digits > 13) return 0;
    std::string unit = text.substr(digits);
    for (char &letter : unit) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    uint64_t amount = std::stoull(text), scale = 1;
    for (const std::string letter : {"K", "M", "G"}) {
        scale *= 1024;
        if (unit == letter || unit == letter + "IB") return amount <= UINT64_MAX / scale ? amount * scale : 0;
    }
    return unit.empty() ? amount : 0;
}

std::vector<uint64_t> read_list(const ListOption &option, const std::string &list) {
    std::set<uint64_t> values;
    std::istringstream items(list + ",");
    for (std::string item; std::getline(items >> std::ws, item, ',');) {
        uint64_t value = read_amount(item);
        if (value < option.least || value > option.most) {
            std::fprintf(stderr, "nimsum-bench: %s takes %s, not '%s'\n", option.name, option.expected,
                         item.c_str());
            std::exit(2);
        }
        values.insert(value);
    }
    return {values.begin(), values.end()};
}

// Google Benchmark 1.7 refuses the unit in "0.1s", and later releases warn if it is missing.
std::string min_time_flag(std::string seconds) {
    if (seconds.ends_with('s')) seconds.pop_back();
    return "--benchmark_min_time=" + seconds + (MIN_TIME_HAS_UNIT && !seconds.ends_with('x') ? "s" : "");
}

// Many short repetitions in random order, so that every case meets some of the machine's quiet moments.
std::vector<std::string> default_flags(bool shows_console) {
    std::vector<std::string> flags = {min_time_flag("0.00015"), "--benchmark_enable_random_interleaving=true",
                                      "--benchmark_repetitions=45"};
    // JSON on standard output must keep the repetitions, which the report reads.
    if (shows_console) flags.emplace_back("--benchmark_display_aggregates_only=true");
    return flags;
}

} // namespace

Arguments read_arguments(int count, char **words) {
    Arguments arguments;
    std::vector<std::string> given;
    const char *preset = std::getenv("BENCHMARK_FORMAT");
    std::string format = preset != nullptr ? preset : "console";
    for (int index = 1; index < count; index++) {
        const std::string word = words[index], name = word.substr(0, word.find('='));
        std::string value = word.substr(std::min(name.size() + 1, word.size()));
        if (word == "--pin") {
            arguments.pins = true;
        } else if (word == "--check") {
            arguments.only_checks = true;
        } else if (word == "--quick") {
            arguments.is_quick = true;
        } else if (name == sizes_option.name || name == threads_option.name) {
            if (word == name && index + 1 < count) value = words[++index];
            if (name == sizes_option.name) arguments.sizes = read_list(sizes_option, value);
            if (name == threads_option.name) arguments.threads = read_list(threads_option, value);
        } else {
            if (name == "--benchmark_format") format = value;
            given.push_back(name == "--benchmark_min_time" ? min_time_flag(value) : word);
        }
    }
    arguments.flags = default_flags(format == "console");
    arguments.flags.insert(arguments.flags.begin(), words[0]);
    arguments.flags.insert(arguments.flags.end(), given.begin(), given.end());
    return arguments;
}

void print_help() {
    std::puts("Usage: nimsum-bench [options] [Google Benchmark's flags]\n\n"
              "Cases are named operation/kernel/bits/shape/bytes/threads.\n\n"
              "  --quick         32-bit heaps at four sizes, on one thread and on all\n"
              "  --sizes LIST    bytes of input, such as 16K,1M,2G; default: from L1 to beyond all caches\n"
              "  --threads LIST  such as 1,8; default: 1, 2, 4 and so on, up to all\n"
              "  --pin           bind each thread to one CPU, spread over the machine\n"
              "  --check         run each case once, untimed, and check its answers\n\n"
              "Examples:\n"
              "  nimsum-bench --pin --benchmark_out=machine.json && nimsum-bench-report machine.json\n"
              "  nimsum-bench --sizes 1G --benchmark_filter='^load|^xor/.*/32/ragged/'\n"
              "  nimsum-bench-deltas before.json after.json\n");
    benchmark::PrintDefaultHelp();
}
