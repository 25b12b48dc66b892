cmake_minimum_required(VERSION 3.20)
project(lockstep VERSION 0.2.0 LANGUAGES C)

option(LOCKSTEP_TESTS "Build the tests and benchmarks" ON)
option(LOCKSTEP_WERROR "Treat warnings as errors" OFF)
option(LOCKSTEP_POISON "Fill fresh and recycled device buffers with NaN" OFF)
option(LOCKSTEP_FUZZ "Build tests/fuzz with libFuzzer and the sanitizers (needs clang)" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<C_COMPILER_ID:GNU>:-Wshadow=local> "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/="
                    $<$<BOOL:${LOCKSTEP_WERROR}>:-Werror>)

# Some releases of glibc give CMPLX to GCC alone.
include(CheckSymbolExists)
check_symbol_exists(CMPLX complex.h HAVE_CMPLX)
if(NOT HAVE_CMPLX)
  add_compile_options("-DCMPLX(re,im)=__builtin_complex((double)(re),(double)(im))"
                      "-DCMPLXL(re,im)=__builtin_complex((long double)(re),(long double)(im))")
endif()

if(LOCKSTEP_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # With GMP and its kin linked in, a target can be copied to another machine.
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
endif()

include(cmake/Embed.cmake)
include(cmake/Library.cmake)
include(cmake/Public.cmake)

add_subdirectory(cli)
include(cmake/Install.cmake)
if(LOCKSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
