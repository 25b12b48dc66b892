# lockstep_objects: the grammars, the compiler and the runtime, with their inner symbols reachable.
find_package(BISON 3.6 REQUIRED)
find_package(FLEX REQUIRED)
find_package(Threads REQUIRED)
foreach(name mpc mpfr gmp)
  find_library(${name}_LIBRARY ${name} REQUIRED)
endforeach()
# Too little of these is used to ask users for them at run time, so their archives are preferred.
set(small_libraries nettle csv jansson)
foreach(name IN LISTS small_libraries)
  find_library(${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
endforeach()
# Arb has no archive and loads slowly, so it is opened at run time and only its headers are needed.
# From FLINT 3 on they are in flint/.
find_path(arb_INCLUDE_DIR NAMES flint/acb_mat.h acb_mat.h REQUIRED)
# So is GEOS, which would also bring the C++ runtime into every program that links Lockstep.
find_path(geos_INCLUDE_DIR geos_c.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.c grammar/*.c compiler/*.c runtime/*.c)

# grammar/NAME.y and grammar/NAME.l become grammar/NAME_parser.{c,h} and NAME_scanner.{c,h}.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/grammar")
file(GLOB grammars CONFIGURE_DEPENDS grammar/*.y)
foreach(grammar IN LISTS grammars)
  get_filename_component(name "${grammar}" NAME_WE)
  set(stem "${PROJECT_BINARY_DIR}/grammar/${name}")
  bison_target(${name}_parser "${grammar}" "${stem}_parser.c" DEFINES_FILE "${stem}_parser.h"
               COMPILE_FLAGS "-Wall -Werror")
  flex_target(${name}_scanner "${PROJECT_SOURCE_DIR}/grammar/${name}.l" "${stem}_scanner.c"
              DEFINES_FILE "${stem}_scanner.h")
  list(APPEND sources ${BISON_${name}_parser_OUTPUTS} ${FLEX_${name}_scanner_OUTPUTS})
endforeach()

# Interpreted kernels are built once for each set of vector instructions, and chosen at run time.
foreach(set plain avx2 avx512)
  set(options -ffp-contract=fast -fno-math-errno -Wno-psabi)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT set STREQUAL plain)
    list(APPEND options -mavx2 -mfma)
    if(set STREQUAL avx512)
      list(APPEND options -mavx512f -mavx512dq -mavx512vl -mavx512bw)
    endif()
  endif()
  file(GLOB builds CONFIGURE_DEPENDS runtime/*/interpreted/${set}*.c)
  set_source_files_properties(${builds} PROPERTIES COMPILE_OPTIONS "${options}")
endforeach()
# In double-double arithmetic nothing is contracted, so that every device rounds alike.
file(GLOB builds CONFIGURE_DEPENDS runtime/*/interpreted/*_precise.c)
set_property(SOURCE ${builds} APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=off)

embed_files(problems embedded_problems "${PROJECT_SOURCE_DIR}/problems")
embed_files(pasted embedded_sources "${PROJECT_SOURCE_DIR}" runtime/kernels/* runtime/track/*
            runtime/device/launch.h compiler/codegen/listing.h)
embed_files(templates embedded_templates "${PROJECT_SOURCE_DIR}/runtime/ahead/templates")
embed_files(page embedded_page "${PROJECT_SOURCE_DIR}/runtime/export/page")

add_library(lockstep_objects STATIC ${sources} ${page} ${problems} ${pasted} ${templates})
target_include_directories(lockstep_objects PUBLIC "${PROJECT_SOURCE_DIR}/runtime/include"
                           "${PROJECT_SOURCE_DIR}" PRIVATE "${PROJECT_BINARY_DIR}")
target_include_directories(lockstep_objects SYSTEM PRIVATE "${arb_INCLUDE_DIR}" "${geos_INCLUDE_DIR}")
target_link_libraries(lockstep_objects PUBLIC ${mpc_LIBRARY} ${mpfr_LIBRARY} ${gmp_LIBRARY}
                      ${nettle_LIBRARY} ${csv_LIBRARY} ${jansson_LIBRARY}
                      Threads::Threads ${CMAKE_DL_LIBS} m)
set(poison_definition "LOCKSTEP_POISON=$<BOOL:${LOCKSTEP_POISON}>")
set_source_files_properties(runtime/device/stream.c PROPERTIES COMPILE_DEFINITIONS "${poison_definition}")
