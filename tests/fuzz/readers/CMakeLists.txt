# Fuzz targets for the program's own readers, with attempt.c in place of its exits and allocator.
set(cli "${PROJECT_SOURCE_DIR}/cli")
add_library(fuzzed_readers STATIC attempt.c)
foreach(name base/buffer base/store options output/file run/batches run/candidates run/fingerprint
             run/format2 run/launcher run/message run/ranks run/record run/state)
  target_sources(fuzzed_readers PRIVATE "${cli}/${name}.c")
endforeach()
target_include_directories(fuzzed_readers PUBLIC "${PROJECT_SOURCE_DIR}/runtime/include"
                                                 "${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzzed_readers PUBLIC lockstep::static ${nettle_LIBRARY}
                                            Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(target IN LISTS targets)
  add_fuzz_target("${target}" fuzzed_readers)
endforeach()
