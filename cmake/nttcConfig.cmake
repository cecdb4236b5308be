# find_package(nttc) gives NTTC_EXECUTABLE and
#
#   nttc_add_library(<target> SPEC <file or bundled name> [SET <key=value>...])
#
# which makes a static library from a spec, and makes it again when nttc, the spec or a file that
# the spec names changes.

get_filename_component(NTTC_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/nttc" ABSOLUTE)
set(NTTC_EXECUTABLE "${NTTC_EXECUTABLE}" CACHE INTERNAL "The nttc command")

function(nttc_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SPEC SET)
  if(NOT arg_SPEC OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: nttc_add_library(<target> SPEC <file> [SET <key=value>...])")
  endif()

  # The spec decides which sources there are, so nttc runs while CMake configures.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${NTTC_EXECUTABLE}")
  get_filename_component(file "${arg_SPEC}" ABSOLUTE)
  if(EXISTS "${file}" AND NOT IS_DIRECTORY "${file}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  endif()
  list(TRANSFORM arg_SET PREPEND --set=)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/nttc/${target}")
  # The folder is this target's alone, so the library may change its name.
  execute_process(
    COMMAND "${NTTC_EXECUTABLE}" build "${arg_SPEC}" ${arg_SET} -o "${folder}/library" --force
            --list-inputs "${folder}/inputs.txt"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    RESULT_VARIABLE status ERROR_VARIABLE diagnostics)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "nttc could not generate ${target}:\n ${diagnostics}")
  endif()
  file(STRINGS "${folder}/inputs.txt" inputs ENCODING UTF-8)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})

  set(NTTC_TARGET ${target})
  add_subdirectory("${folder}/library" "${folder}/build")
endfunction()
