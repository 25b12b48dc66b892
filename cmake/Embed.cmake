# embed_files(<output variable> <table> <folder>) makes a C source with every file of the folder as
# `const embedded_file <table>[]` (support/embedded.h). The build runs this same file as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_files output table folder)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*")
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${table}.c")
    # A removed file changes nothing but this list.
    file(CONFIGURE OUTPUT "${source}.list" CONTENT "${files}")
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

file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*")
set(entries "")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" bytes HEX)
  file(SIZE "${FOLDER}/${name}" length)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${name}\", \"${bytes}\", ${length}},\n")
endforeach()
file(WRITE "${OUTPUT}"
     "#include \"support/embedded.h\"\nconst embedded_file ${TABLE}[] = {\n${entries}    {0}};\n")
