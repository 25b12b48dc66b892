# What a wheel has besides the usual files. wheel_backend.py then copies in whatever these link to.
option(LOCKSTEP_WHEEL_ARB "Put Arb in the wheel, with FLINT and what that links to" ON)

# Libraries that are opened at run time go on the run path, under the names that they are opened by.
set_target_properties(lockstep lockstep_shared PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/lockstep")
function(carry library name)
  get_filename_component(file "${library}" REALPATH)
  install(FILES "${file}" DESTINATION lib/lockstep RENAME "${name}")
endfunction()

find_library(geos_c_LIBRARY geos_c REQUIRED)
carry("${geos_c_LIBRARY}" liblockstep-geos-c.so)
if(LOCKSTEP_WHEEL_ARB)
  # From FLINT 3 on, Arb is inside it. Either is opened by this name: runtime/certify/arb_library.c.
  find_library(arb_LIBRARY NAMES flint-arb arb flint REQUIRED)
  carry("${arb_LIBRARY}" libflint-arb.so.2)
endif()

# CMake looks for packages beside each folder of the PATH, and so in an active environment.
install(FILES cmake/wheel-config.cmake DESTINATION "${SKBUILD_DATA_DIR}/share/cmake/lockstep"
        RENAME lockstep-config.cmake)
install(FILES "${PROJECT_BINARY_DIR}/lockstep-config-version.cmake"
        DESTINATION "${SKBUILD_DATA_DIR}/share/cmake/lockstep")
