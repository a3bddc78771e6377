/* What each instruction set's files add to the table. */
#pragma once

#include "kernel/kernel.h"

void install_scan_scalar(struct kernel *kernel);
void install_fold_scalar(struct kernel *kernel);
void install_scan_sse2(struct kernel *kernel);
void install_fold_sse2(struct kernel *kernel);
void install_scan_avx2(struct kernel *kernel);
void install_fold_avx2(struct kernel *kernel);
void install_scan_avx512(struct kernel *kernel);
void install_fold_avx512(struct kernel *kernel);
void install_scan_neon(struct kernel *kernel);
void install_fold_neon(struct kernel *kernel);
