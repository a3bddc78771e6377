// nimsum-bench: hands the harness's cases to Google Benchmark.
#include <algorithm>
#include <benchmark/benchmark.h>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

#include "arguments.h"

extern "C" {
#include "harness.h"
}

namespace {

bool has_failed = false;

// With all iterations in one batch, the first call starts the clock and the second stops it.
void toggle_clock(void *context) {
    auto &state = *static_cast<benchmark::State *>(context);
    state.KeepRunningBatch(state.max_iterations);
}

void time_case(benchmark::State &state, size_t index) {
    harness_work work{};
    work.fault = harness_prepare(index);
    if (work.fault == nullptr)
        work = harness_run(index, static_cast<uint64_t>(state.max_iterations), {toggle_clock, &state});
    if (work.fault != nullptr) {
        has_failed = true;
        state.SkipWithError(work.fault);
        return;
    }
    const auto rate = benchmark::Counter::kIsIterationInvariantRate;
    state.counters["bytes_per_second"] = {static_cast<double>(work.bytes), rate};
    state.counters["positions_per_second"] = {static_cast<double>(work.positions), rate};
    state.counters["threads_used"] = work.threads;
    state.counters["disturbed"] = work.is_disturbed ? 1 : 0;
    state.counters["ceiling"] = work.ceiling;
    state.counters["cycles_per_second"] = work.clock;
}

// Of the rates, this is the figure that the report gives.
double largest(const std::vector<double> &values) {
    return *std::max_element(values.begin(), values.end());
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

} // namespace

int main(int count, char **words) {
    Arguments arguments = read_arguments(count, words);
    if (arguments.pins) restart_pinned(words);
    std::vector<char *> flags;
    for (std::string &flag : arguments.flags) flags.push_back(flag.data());
    int flag_count = static_cast<int>(flags.size());
    benchmark::Initialize(&flag_count, flags.data(), print_help);
    if (benchmark::ReportUnrecognizedArguments(flag_count, flags.data())) return 2;

    const harness_plan plan = {arguments.is_quick, arguments.sizes.data(), arguments.threads.data(),
                               arguments.sizes.size(), arguments.threads.size()};
    const size_t cases = harness_list_cases(&plan);
    if (arguments.only_checks) return check_cases(cases);
    harness_describe([](const char *name, const char *value) { benchmark::AddCustomContext(name, value); });
    for (size_t index = 0; index < cases; index++)
        benchmark::RegisterBenchmark(harness_case_name(index), time_case, index)
            ->UseRealTime()
            ->ComputeStatistics("max", largest);
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return has_failed ? 1 : 0;
}
