// nimsum-bench: hands the harness's cases to Google Benchmark.
#include <benchmark/benchmark.h>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>
#include <vector>

extern "C" {
#include "harness.h"
}

namespace {

bool has_failed = false;

void time_case(benchmark::State &state, size_t index) {
    harness_work work{};
    work.fault = harness_prepare(index);
    while (work.fault == nullptr && state.KeepRunningBatch(state.max_iterations))
        work = harness_run(index, static_cast<uint64_t>(state.max_iterations));
    if (work.fault != nullptr) {
        has_failed = true;
        state.SkipWithError(work.fault);
        return;
    }
    const auto rate = benchmark::Counter::kIsIterationInvariantRate;
    state.counters["bytes_per_second"] = {static_cast<double>(work.bytes), rate};
    state.counters["positions_per_second"] = {static_cast<double>(work.positions), rate};
    state.counters["threads_used"] = work.threads;
}

int check_cases(size_t count) {
    size_t failures = 0;
    for (size_t index = 0; index < count; index++)
        if (const char *fault = harness_prepare(index)) {
            std::printf("%s: %s\n", harness_case_name(index), fault);
            failures++;
        }
    std::printf("%zu passed, %zu failed\n", count - failures, failures);
    return failures > 0 ? 1 : 0;
}

// OpenMP reads its settings before main(), so pinning means starting again.
void restart_pinned(char **words) {
    if (std::getenv("OMP_PROC_BIND") != nullptr) return;
    setenv("OMP_PROC_BIND", "spread", 1);
    setenv("OMP_PLACES", "threads", 0);
    execv("/proc/self/exe", words);
    std::perror("nimsum-bench: --pin");
    std::exit(1);
}

void print_help() {
    std::puts("Usage: nimsum-bench [--pin] [--check] [Google Benchmark's flags]\n\n"
              "Cases are named operation/kernel/bits/shape/bytes/threads.\n\n"
              "  --pin    bind each thread to one CPU, spread over the machine\n"
              "  --check  run each case once, untimed, and check its answers\n\n"
              "Examples:\n"
              "  nimsum-bench --benchmark_out=machine.json\n"
              "  nimsum-bench --benchmark_filter='^xor/.*/32/ragged/'\n");
    benchmark::PrintDefaultHelp();
}

} // namespace

int main(int count, char **words) {
    // Later flags win over these.
    std::string defaults[] = {"--benchmark_min_time=0.02", "--benchmark_repetitions=3",
                              "--benchmark_display_aggregates_only=true"};
    std::vector<char *> flags = {words[0]};
    for (std::string &flag : defaults) flags.push_back(flag.data());
    bool only_checks = false;
    for (char **word = words + 1; word < words + count; word++)
        if (std::string(*word) == "--pin")
            restart_pinned(words);
        else if (std::string(*word) == "--check")
            only_checks = true;
        else
            flags.push_back(*word);
    int flag_count = static_cast<int>(flags.size());
    benchmark::Initialize(&flag_count, flags.data(), print_help);
    if (benchmark::ReportUnrecognizedArguments(flag_count, flags.data())) return 2;

    const size_t cases = harness_list_cases();
    if (only_checks) return check_cases(cases);
    harness_describe([](const char *name, const char *value) { benchmark::AddCustomContext(name, value); });
    for (size_t index = 0; index < cases; index++)
        benchmark::RegisterBenchmark(harness_case_name(index), time_case, index)->UseRealTime();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return has_failed ? 1 : 0;
}
