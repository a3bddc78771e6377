# A project that uses nimsum, either as it is installed or straight from a git repository.
cmake_minimum_required(VERSION 3.16)
project(consumer C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(nimsum GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(nimsum)
else()
  find_package(nimsum 1.0 REQUIRED)
endif()

add_executable(with_shared evaluate.c)
target_link_libraries(with_shared PRIVATE nimsum::nimsum)
add_executable(with_static evaluate.c)
target_link_libraries(with_static PRIVATE nimsum::static)
