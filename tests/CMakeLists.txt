# Each file in unit/ is one cmocka program, linked with the helpers in support/.
find_library(cmocka_LIBRARY cmocka REQUIRED)
file(GLOB helpers CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${helpers})
target_link_libraries(test_support PUBLIC lockstep_objects ${cmocka_LIBRARY})

file(GLOB units CONFIGURE_DEPENDS unit/*.c)
foreach(unit IN LISTS units)
  get_filename_component(name "${unit}" NAME_WE)
  add_executable(${name} "${unit}")
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "LOCKSTEP_CACHE=${PROJECT_BINARY_DIR}/cache")
endforeach()
target_compile_definitions(test_device PRIVATE "${poison_definition}")

add_subdirectory(fuzz)

# The benchmark's own programs: see bench/run.py.
foreach(name throughput ceiling)
  add_executable(bench_${name} bench/${name}.c)
  target_link_libraries(bench_${name} PRIVATE lockstep_objects)
endforeach()

# The end-to-end tests build these themselves. Here they meet the warnings and clang-tidy.
file(GLOB standalone CONFIGURE_DEPENDS faults/*.c "${PROJECT_SOURCE_DIR}/examples/*/*.c")
add_library(standalone_sources OBJECT ${standalone})
target_link_libraries(standalone_sources PRIVATE lockstep_objects)
target_include_directories(standalone_sources SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}/generated/p3p")
