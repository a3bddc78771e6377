# A first ./dev run waits for the whole build, so each file gets only as much optimisation as it gains from.

# Has a target's files share one reading of some headers. Compiler caches and clang-tidy cannot use the result.
function(nimsum_precompile target)
  if(NOT CMAKE_C_COMPILER_LAUNCHER AND NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    target_precompile_headers(${target} PRIVATE ${ARGN})
    # A newer GCC reads the headers again for a file with other optimisation flags, which is no fault.
    set_target_properties(${target} PROPERTIES PCH_WARN_INVALID OFF)
  endif()
endfunction()

# Most builds join files into larger units, as the end of this file says. The tests wrap calls from one file to another
# at link time, and other tools expect a command for each file.
if(NOT NIMSUM_TESTS AND NOT NIMSUM_SANITIZE AND NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  set(joins_files ON)
endif()

nimsum_precompile(nimsum_objects src/base/common.h)
if(nimsum_is_x86 AND NOT joins_files)
  nimsum_precompile(nimsum_kernel_avx2 <immintrin.h>)
  nimsum_precompile(nimsum_kernel_avx512 <immintrin.h>)
elseif(nimsum_is_x86 AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
  # GCC's immintrin.h spends five sixths of its time on extensions past AVX2, so this tier reads only the parts up to that.
  target_compile_options(nimsum_kernel_avx2 PRIVATE -D_IMMINTRIN_H_INCLUDED --include=x86gprintrin.h
                                                    --include=smmintrin.h --include=avxintrin.h --include=avx2intrin.h)
endif()

# The command's own files need not wait for the library's archive.
set_target_properties(nimsum_commands PROPERTIES OPTIMIZE_DEPENDENCIES ON)

if(NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT CMAKE_C_FLAGS_RELEASE MATCHES "-O3")
  return()
endif()

# These passes take a sixth of GCC's time, and on Zen 3 they gain nothing in these targets. The scalar tier keeps them
# since it is the benchmarks' baseline, and the avx512 tier since Zen 3 cannot time it.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND nimsum_is_x86)
  set(no_late_cse -fno-gcse -fno-rerun-cse-after-loop -fno-cse-follow-jumps)
  target_compile_options(nimsum_kernel_avx2 PRIVATE ${no_late_cse})
  target_compile_options(nimsum_kernel_sse2 PRIVATE ${no_late_cse} -fno-tree-vrp)
  target_compile_options(nimsum_objects PRIVATE ${no_late_cse} -fno-tree-vrp -fno-schedule-insns2)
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
endif()
nimsum_optimise("${plain_loops}" base/* column/* data/* engine/* format/* format/*/* game/* gen/* report/* source/* stats/*)
nimsum_optimise(-O3 format/judge/read_usual format/table/plain_rows format/table/window format/text/tiles)
nimsum_optimise("${plain_loops}" kernel/grade_moves kernel/map_heaps kernel/solve_games)
# These copy many small structs for each batch. GCC would join their members in vectors through the stack, and stall.
nimsum_optimise("${plain_loops} -fno-tree-slp-vectorize" engine/consumers game/* report/columns)

# Code that runs once a job or once a task, or that waits for the system or for other programs.
nimsum_optimise(-O1 api/* contest/* contest/*/* io/* base/buffer base/error base/platform
                column/choice column/names engine/destination engine/pipeline engine/scheduler engine/team
                format/format format/judge/case_layout format/npy/header format/table/heading
                format/table/roles format/text/dialects format/text/script game/claim game/explanation game/roster
                game/steps source/from_files stats/figures)
nimsum_optimise("${plain_loops}" api/memory)
# This code takes no time that a user could notice.
nimsum_optimise(-Og cli/* tools/* api/contest contest/catalogue contest/package contest/problem contest/program contest/suite
                contest/solution/diagnosis contest/solution/shrink contest/solution/stress contest/solution/supervisor)

# Starting the compiler and reading the headers take a sixth of the build. So a target's files that share a folder and
# flags are compiled as one unit, and no two of them may use one name. Games name their steps alike, and
# stay apart; so does the one file of the avx512 tier that has flags of its own.
function(nimsum_join_sources target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    get_property(flags SOURCE ${source} PROPERTY COMPILE_FLAGS)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    file(STRINGS ${source} defines_game REGEX "^const struct game_type ")
    if(defines_game OR "${target}:${source}" MATCHES "avx512:.*/xor\\.c$")
      continue()
    endif()
    string(MAKE_C_IDENTIFIER "${folder}${flags}" unit)
    list(APPEND units ${unit})
    string(APPEND ${unit}_text "#include \"${source}\"\n")
    set(${unit}_flags "${flags}")
    list(REMOVE_ITEM sources ${source})
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(unit ${units})
    set(joined ${PROJECT_BINARY_DIR}/joined/${target}/${unit}.c)
    file(GENERATE OUTPUT ${joined} CONTENT "${${unit}_text}")
    set_source_files_properties(${joined} PROPERTIES COMPILE_FLAGS "${${unit}_flags}")
    list(PREPEND sources ${joined})
  endforeach()
  set_target_properties(${target} PROPERTIES SOURCES "${sources}")
endfunction()

if(joins_files)
  foreach(target ${nimsum_tiers})
    nimsum_join_sources(nimsum_kernel_${target})
  endforeach()
  nimsum_join_sources(nimsum_objects)
  nimsum_join_sources(nimsum_commands)
endif()
