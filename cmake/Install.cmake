# What `cmake --install` and CPack write. Nothing in it names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/lockstep")
install(TARGETS lockstep lockstep_shared EXPORT lockstep)
install(FILES runtime/include/lockstep.h TYPE INCLUDE)
if(TARGET lockstep_mpi)
  # The program looks for it in ../lib/lockstep, whatever the system calls its library folder.
  install(TARGETS lockstep_mpi LIBRARY DESTINATION lib/lockstep)
  set_target_properties(lockstep_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
if(SKBUILD)
  include(cmake/Wheel.cmake)
else()
  install(TARGETS lockstep_static EXPORT lockstep)
  install(DIRECTORY docs/ examples TYPE DOC PATTERN __pycache__ EXCLUDE)
  install(FILES README.md TYPE DOC OPTIONAL)
  install(FILES LICENSE TYPE DOC)
  # Debian looks for the licence under this name.
  install(FILES LICENSE TYPE DOC RENAME copyright)
endif()
set_target_properties(lockstep PROPERTIES EXPORT_NAME program)

install(EXPORT lockstep NAMESPACE lockstep:: FILE lockstep-targets.cmake
        DESTINATION "${package_folder}")
write_basic_package_version_file(lockstep-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/lockstep-config.cmake "${PROJECT_BINARY_DIR}/lockstep-config-version.cmake"
        DESTINATION "${package_folder}")

foreach(folder LIBDIR INCLUDEDIR)
  file(RELATIVE_PATH PC_${folder} "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
       "${CMAKE_INSTALL_FULL_${folder}}")
endforeach()
list(JOIN LOCKSTEP_NEEDED " -l" PC_NEEDED)
configure_file(cmake/lockstep.pc.in lockstep.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/lockstep.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_VENDOR Lockstep)
set(CPACK_PACKAGE_CONTACT "The Lockstep maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler for polynomial homotopies on GPUs and CPUs")
set(CPACK_PACKAGE_DESCRIPTION
    "Lockstep compiles a family of polynomial systems into a path tracker, solves\nits instances and synthesises linkages. This package has the program, the C\nlibraries and their header.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/cmake/Debian.cmake")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgeos-c1v5 (>= 3.10) | libgeos-c1t64, libexpat1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | clang, libflint-arb2 | libflint-dev (>= 3)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmpc-dev, openmpi-bin")
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/;/\\\\.venv;/build[^/]*/;/dist/")
include(CPack)
