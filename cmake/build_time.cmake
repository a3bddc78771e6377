# A first ./dev run waits for the whole build, so each file gets only as much optimisation as it gains from.

# Has a target's files share one reading of some headers. Compiler caches and clang-tidy cannot use the result.
function(nimsum_precompile target)
  if(NOT CMAKE_C_COMPILER_LAUNCHER AND NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    target_precompile_headers(${target} PRIVATE ${ARGN})
    # A newer GCC reads the headers again for a file with other optimisation flags, which is no fault.
    set_target_properties(${target} PROPERTIES PCH_WARN_INVALID OFF)
  endif()
endfunction()

nimsum_precompile(nimsum_objects src/base/common.h)
if(nimsum_is_x86)
  nimsum_precompile(nimsum_kernel_avx2 <immintrin.h>)
  nimsum_precompile(nimsum_kernel_avx512 <immintrin.h>)
endif()

if(NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT CMAKE_C_FLAGS_RELEASE MATCHES "-O3")
  return()
endif()

# nimsum_optimise(FLAGS PATTERN...) gives the flags to those files of src. A later call wins.
function(nimsum_optimise flags)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources ${patterns})
  set_source_files_properties(${sources} PROPERTIES COMPILE_FLAGS "${flags}")
endfunction()

# Plain loops need the vectoriser of -O3, but not its copies of each loop and of each loop's tail. The readers
# of text do gain from those.
set(plain_loops -O2)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  string(APPEND plain_loops " -fvect-cost-model=dynamic")
  set(fewer_passes "-fno-gcse -fno-schedule-insns2")
endif()
nimsum_optimise("${plain_loops}" base/* column/* data/* engine/* format/* format/*/* game/* gen/* report/* source/* stats/*)
nimsum_optimise(-O3 format/judge/read_usual format/table/plain_rows format/table/window format/text/tiles)
nimsum_optimise("${plain_loops}" kernel/grade_moves kernel/map_heaps kernel/solve_games)
# These copy many small structs for each batch. GCC would join their members in vectors through the stack, and stall.
nimsum_optimise("${plain_loops} -fno-tree-slp-vectorize" engine/consumers report/columns)
# The games do the same, and are mostly short loops that gain nothing from two of GCC's slower passes.
nimsum_optimise("${plain_loops} -fno-tree-slp-vectorize ${fewer_passes}" game/*)

# Code that runs once a job or once a task, or that waits for the system or for other programs.
nimsum_optimise(-O1 api/* cli/* contest/* contest/*/* io/* tools/* base/buffer base/error base/platform
                column/choice column/names engine/destination engine/pipeline engine/scheduler engine/task engine/team
                format/format format/judge/case_layout format/npy/header format/table/heading
                format/table/roles format/text/dialects format/text/script game/claim game/explanation game/roster
                game/steps source/from_files stats/figures)
nimsum_optimise("${plain_loops}" api/memory)
