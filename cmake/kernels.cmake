# Instruction-set flags go on kernel files alone, so the binary runs on any CPU of its architecture.
# src/kernel/x86.c checks for every feature that is named here.
set(kernel_folder ${PROJECT_SOURCE_DIR}/src/kernel)

# nimsum_add_tier(NAME VECTOR_BYTES N [LIKE TIER] [FLAGS FLAG...]) takes each operation's file from the first of
# these folders that has it: NAME, TIER and scalar. Whichever it is, it is compiled with the tier's own flags.
macro(nimsum_add_tier name)
  cmake_parse_arguments(tier "" "VECTOR_BYTES;LIKE" FLAGS ${ARGN})
  list(APPEND nimsum_tiers ${name})
  set(nimsum_${name}_flags ${tier_FLAGS})
  set(nimsum_${name}_definitions TIER=${name} VECTOR_BYTES=${tier_VECTOR_BYTES})
  file(GLOB operations CONFIGURE_DEPENDS RELATIVE ${kernel_folder}/scalar ${kernel_folder}/scalar/*.c)
  foreach(operation ${operations})
    set(patterns ${name} ${tier_LIKE} scalar)
    list(TRANSFORM patterns REPLACE ".+" "${kernel_folder}/\\0/${operation}")
    file(GLOB found CONFIGURE_DEPENDS ${patterns})
    foreach(candidate ${patterns})
      if(candidate IN_LIST found)
        list(APPEND nimsum_${name}_sources ${candidate})
        break()
      endif()
    endforeach()
  endforeach()
  add_library(nimsum_kernel_${name} OBJECT ${nimsum_${name}_sources})
  target_link_libraries(nimsum_kernel_${name} PRIVATE nimsum_flags)
  target_compile_options(nimsum_kernel_${name} PRIVATE ${tier_FLAGS} ${nimsum_all_tiers_flags})
  target_compile_definitions(nimsum_kernel_${name} PRIVATE ${nimsum_${name}_definitions})
  list(APPEND nimsum_kernel_objects $<TARGET_OBJECTS:nimsum_kernel_${name}>)
endmacro()

# A short loop that straddles two cache lines can run at half speed, so its place is not left to the linker.
set(nimsum_all_tiers_flags -falign-functions=64 -falign-loops=32)

nimsum_add_tier(scalar VECTOR_BYTES 8 FLAGS -fno-tree-vectorize -fno-tree-slp-vectorize)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(nimsum_is_x86 ON)
  nimsum_add_tier(sse2 VECTOR_BYTES 16)
  # Generic tuning clears a register before each bit count, for old Intel cores, and the parser is full of them.
  nimsum_add_tier(avx2 VECTOR_BYTES 32 FLAGS -mavx2 -mbmi -mbmi2 -mpopcnt -mtune=znver2)
  nimsum_add_tier(avx512 VECTOR_BYTES 64 LIKE avx2
                  FLAGS ${nimsum_avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  set_source_files_properties(${kernel_folder}/avx512/parse.c ${kernel_folder}/avx512/join.c
                              ${kernel_folder}/avx512/spell.c ${kernel_folder}/avx512/cells.c
                              PROPERTIES COMPILE_OPTIONS "-mavx512vbmi;-mavx512vbmi2")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  nimsum_add_tier(neon VECTOR_BYTES 16)
endif()

# With a sanitizer's checks in each of their many copies, these files would take minutes to compile. In a single
# copy the loops have no constant length, so Clang would warn that it cannot unroll them.
if(NIMSUM_SANITIZE)
  file(GLOB much_copied ${kernel_folder}/*/solve.c ${kernel_folder}/*/xor.c ${kernel_folder}/*/join.c)
  set_property(SOURCE ${much_copied} APPEND PROPERTY COMPILE_OPTIONS -DNIMSUM_UNSPECIALISED
                                                     $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
endif()
