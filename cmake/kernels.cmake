# Instruction-set flags go on kernel files alone, so the binary runs on any CPU of its architecture.
# src/kernel/kernel.c checks for every feature that is named here.
set(kernel_folder ${PROJECT_SOURCE_DIR}/src/kernel)
set(nimsum_kernel_sources ${kernel_folder}/kernel.c)

macro(nimsum_add_kernel name)
  list(APPEND nimsum_kernel_sources ${kernel_folder}/${name}.c)
  set_source_files_properties(${kernel_folder}/${name}.c PROPERTIES COMPILE_OPTIONS "${ARGN}")
endmacro()

set(unvectorised -fno-tree-vectorize -fno-tree-slp-vectorize)
nimsum_add_kernel(scan_scalar ${unvectorised})
nimsum_add_kernel(fold_scalar ${unvectorised})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(nimsum_is_x86 ON)
  # Generic tuning clears a register before each bit count, for old Intel cores, and the parser is full of them.
  set(nimsum_avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt -mtune=znver2)
  set(nimsum_avx512_flags ${nimsum_avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  nimsum_add_kernel(scan_sse2)
  nimsum_add_kernel(fold_sse2)
  nimsum_add_kernel(scan_avx2 ${nimsum_avx2_flags})
  nimsum_add_kernel(fold_avx2 ${nimsum_avx2_flags})
  nimsum_add_kernel(scan_avx512 ${nimsum_avx512_flags} -mavx512vbmi -mavx512vbmi2)
  nimsum_add_kernel(fold_avx512 ${nimsum_avx512_flags})
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  nimsum_add_kernel(scan_neon)
  nimsum_add_kernel(fold_neon)
endif()
