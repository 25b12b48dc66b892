# A wheel puts this in its environment's share/cmake/lockstep. It leads to the package itself, which
# lies among the environment's Python modules.
file(GLOB lockstep_CONFIG_FILES
     "${CMAKE_CURRENT_LIST_DIR}/../../../lib*/python3*/*-packages/lockstep_native/lib/cmake/lockstep/lockstep-config.cmake")
if(NOT lockstep_CONFIG_FILES)
  set(lockstep_FOUND FALSE)
  set(lockstep_NOT_FOUND_MESSAGE "Add the folder of the module lockstep_native to CMAKE_PREFIX_PATH")
  return()
endif()
list(GET lockstep_CONFIG_FILES 0 lockstep_CONFIG_FILES)
include("${lockstep_CONFIG_FILES}")
