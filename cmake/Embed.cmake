# embed_files(<output variable> <table> <folder> [<pattern>...]) makes a C source with the folder's
# files as `const embedded_file <table>[]` (support/embedded.h), named by their paths in the folder.
# Patterns such as `sub/*` choose among them. The build runs this same file as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_files output table folder)
    set(patterns ${ARGN})
    if(NOT patterns)
      set(patterns *)
    endif()
    list(TRANSFORM patterns PREPEND "${folder}/")
    file(GLOB_RECURSE names RELATIVE "${folder}" CONFIGURE_DEPENDS ${patterns})
    list(SORT names)
    list(TRANSFORM names PREPEND "${folder}/" OUTPUT_VARIABLE files)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${table}.c")
    # The script reads this list, which is also all that changes when a file is removed.
    file(CONFIGURE OUTPUT "${source}.list" CONTENT "${names}")
    add_custom_command(
      OUTPUT "${source}"
      COMMAND "${CMAKE_COMMAND}" "-DTABLE=${table}" "-DFOLDER=${folder}" "-DOUTPUT=${source}" -P
              "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${files} "${source}.list" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      VERBATIM)
    set(${output} "${source}" PARENT_SCOPE)
  endfunction()
  return()
endif()

file(READ "${OUTPUT}.list" names)
string(STRIP "${names}" names)
set(entries "")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" bytes HEX)
  file(SIZE "${FOLDER}/${name}" length)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${name}\", \"${bytes}\", ${length}},\n")
endforeach()
file(WRITE "${OUTPUT}"
     "#include \"support/embedded.h\"\nconst embedded_file ${TABLE}[] = {\n${entries}    {0}};\n")
