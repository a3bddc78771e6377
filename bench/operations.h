/* What is timed: the product's own kernels and pipeline, and a loop that only loads. */
#pragma once

#include "harness.h"
#include "workload.h"

/* With `is_checking`, they also compare every answer with the workload's. */
typedef struct harness_work operation(const struct workload *workload, const struct kernel *kernel,
                                      uint64_t passes, bool is_checking);

operation run_load, run_xor, run_parse, run_zstd, run_pipeline;
