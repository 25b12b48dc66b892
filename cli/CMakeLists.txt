# The `lockstep` program, and the plug-in through which it reaches MPI.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/mpi/[^/]*$")
add_executable(lockstep ${sources})
set_target_properties(lockstep PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_include_directories(lockstep PRIVATE "${PROJECT_SOURCE_DIR}")
# The library keeps its own copies of these to itself.
target_link_libraries(lockstep PRIVATE lockstep::static ${nettle_LIBRARY} ${jansson_LIBRARY})

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_library(lockstep_mpi MODULE mpi/plugin.c)
  set_target_properties(lockstep_mpi PROPERTIES PREFIX "" OUTPUT_NAME lockstep-mpi
                                                LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  target_include_directories(lockstep_mpi PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(lockstep_mpi PRIVATE MPI::MPI_C)
  add_dependencies(lockstep lockstep_mpi)
else()
  message(STATUS "MPI was not found: lockstep will not share work among ranks")
endif()
