# find_package(lockstep) gives the libraries lockstep::lockstep (which is lockstep::shared) and
# lockstep::static, the command lockstep::program, and the function lockstep_add_solver.
include("${CMAKE_CURRENT_LIST_DIR}/lockstep-targets.cmake")
if(NOT TARGET lockstep::lockstep)
  add_library(lockstep::lockstep INTERFACE IMPORTED)
  set_target_properties(lockstep::lockstep PROPERTIES INTERFACE_LINK_LIBRARIES lockstep::shared)
endif()

# lockstep_add_solver(<name> SYSTEM <file or shipped problem> [CUDA] [OPTIONS <option>...]
#                     [DEPENDS <file>...])
#
# Compiles the system ahead of time into the static library <name>, with the header <name>.h. With
# CUDA it runs on the GPU, and the project must have enabled that language. OPTIONS go to `lockstep
# compile`, which runs in the current source folder, and DEPENDS names the other files that it reads.
macro(lockstep_add_solver)
  # The solver is C, even in a project that has only C++. A function could not enable a language.
  if(NOT CMAKE_C_COMPILER_LOADED AND NOT ";${ARGN};" MATCHES ";CUDA;")
    enable_language(C)
  endif()
  lockstep_add_solver_target(${ARGN})
endmacro()

function(lockstep_add_solver_target name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG CUDA SYSTEM "OPTIONS;DEPENDS")
  if(NOT ARG_SYSTEM OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: lockstep_add_solver(<name> SYSTEM <file> [CUDA] "
                        "[OPTIONS <option>...] [DEPENDS <file>...])")
  endif()
  set(language C)
  set(suffix c)
  if(ARG_CUDA)
    set(language CUDA)
    set(suffix cu)
  endif()
  if(NOT CMAKE_${language}_COMPILER_LOADED)
    message(FATAL_ERROR "lockstep_add_solver(${name}) needs ${language} among the project's languages")
  endif()
  get_filename_component(file "${ARG_SYSTEM}" ABSOLUTE)
  if(ARG_SYSTEM MATCHES "[./]" OR (EXISTS "${file}" AND NOT IS_DIRECTORY "${file}"))
    list(APPEND ARG_DEPENDS "${file}")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.lockstep")
  add_custom_command(
    OUTPUT "${folder}/${name}.${suffix}" "${folder}/${name}.h"
    COMMAND lockstep::program compile "${ARG_SYSTEM}" --name ${name} -o "${folder}" --quiet
            ${ARG_OPTIONS}
    DEPENDS lockstep::program ${ARG_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling ${ARG_SYSTEM} with Lockstep"
    VERBATIM)
  find_package(Threads REQUIRED)
  add_library(${name} STATIC "${folder}/${name}.${suffix}" "${folder}/${name}.h")
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${name} PUBLIC "${folder}")
  target_link_libraries(${name} PRIVATE Threads::Threads m)
  if(NOT ARG_CUDA)
    target_compile_options(${name} PRIVATE -O2 -fno-math-errno -ffp-contract=fast)
  endif()
endfunction()
