# The libraries that users link, lockstep::shared and lockstep::static, with only lockstep.h visible.
include(GNUInstallDirs)

# Static Nettle, libcsv and Jansson go inside, so that users need not have them.
set(inner_archives "")
set(outer_libraries ${mpc_LIBRARY} ${mpfr_LIBRARY} ${gmp_LIBRARY})
set(LOCKSTEP_NEEDED mpc mpfr gmp)
foreach(name IN LISTS small_libraries)
  if(${name}_LIBRARY MATCHES "\\.a$")
    list(APPEND inner_archives ${${name}_LIBRARY})
  else()
    list(APPEND outer_libraries ${${name}_LIBRARY})
    list(APPEND LOCKSTEP_NEEDED ${name})
  endif()
endforeach()
list(APPEND outer_libraries Threads::Threads ${CMAKE_DL_LIBS} m)
list(APPEND LOCKSTEP_NEEDED pthread ${CMAKE_DL_LIBS} m)
list(REMOVE_DUPLICATES LOCKSTEP_NEEDED)

# One object with its inner symbols made local, so that a program can neither call them nor clash
# with them.
set(sealed "${PROJECT_BINARY_DIR}/lockstep.o")
add_custom_command(
  OUTPUT "${sealed}"
  COMMAND "${CMAKE_LINKER}" -r --whole-archive "$<TARGET_FILE:lockstep_objects>" --no-whole-archive
          ${inner_archives} -o "${sealed}"
  COMMAND "${CMAKE_OBJCOPY}" --localize-hidden --wildcard "--keep-global-symbol=lockstep_*"
          "${sealed}"
  DEPENDS lockstep_objects
  VERBATIM)
add_custom_target(lockstep_sealed DEPENDS "${sealed}")

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(lockstep_${kind} ${type} "${sealed}")
  add_library(lockstep::${kind} ALIAS lockstep_${kind})
  add_dependencies(lockstep_${kind} lockstep_sealed)
  set_target_properties(lockstep_${kind} PROPERTIES OUTPUT_NAME lockstep EXPORT_NAME ${kind}
                                                    LINKER_LANGUAGE C)
  target_include_directories(
    lockstep_${kind} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>"
                               "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()
target_link_libraries(lockstep_shared PRIVATE ${outer_libraries})
target_link_libraries(lockstep_static INTERFACE "$<BUILD_INTERFACE:${outer_libraries}>"
                                                "$<INSTALL_INTERFACE:${LOCKSTEP_NEEDED}>")

# No release changes a structure of lockstep.h or removes a call, so binaries linked against an
# earlier one keep loading. The soname is therefore that of the first release, whatever the version.
# A wheel cannot hold symbolic links.
if(NOT SKBUILD)
  set_target_properties(lockstep_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0.1)
endif()
