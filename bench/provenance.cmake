# What a result file says of the build: the commit, the compiler, the flags and the libraries.
function(nimsum_git variable)
  execute_process(COMMAND git ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${variable} "${output}" PARENT_SCOPE)
endfunction()

# Each commit touches the log, which makes CMake run again.
nimsum_git(log rev-parse --git-path logs/HEAD)
get_filename_component(log "${log}" ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})
if(EXISTS ${log} AND NOT IS_DIRECTORY ${log})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${log})
endif()

nimsum_git(commit rev-parse --short HEAD)
nimsum_git(changes status --porcelain -- CMakeLists.txt cmake src bench :!bench/results)
if(changes)
  string(APPEND commit -dirty)
endif()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/commit "${commit}") # for compare.py

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" flags)
set(nimsum_contenders_flags ${contender_flags})
foreach(part ${nimsum_tiers} all_tiers contenders)
  list(JOIN nimsum_${part}_flags " " own)
  if(own)
    string(APPEND flags " (${part}: ${own})")
  endif()
endforeach()

set_property(SOURCE machine.c PROPERTY COMPILE_DEFINITIONS BUILD_COMMIT="${commit}" BUILD_FLAGS="${flags}"
             BUILD_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}" BUILD_LIBRARIES="${libraries}")
