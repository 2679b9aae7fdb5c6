# Makes a CTest test of each case of rocspec's manifests.
#
#   rocspec_discover_tests(MANIFEST <file or folder>...
#                          [ARCH <arch>...] [BACKEND <backend>] [BUILD_DIR <folder>] [PREFIX <text>]
#                          [ARGS <flag of `rocspec test`>...] [PROPERTIES <name> <value>...])
#
# The cases are listed whenever ctest runs, so a manifest can change without configuring again.
# The program is the one that ROCSPEC_EXECUTABLE names, or else `rocspec` on PATH.
# ARCH and BACKEND default to ROCSPEC_ARCH and ROCSPEC_BACKEND, which `rocspec cmake` sets.

cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.31)

function(rocspec_discover_tests)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "BACKEND;BUILD_DIR;PREFIX" "MANIFEST;ARCH;ARGS;PROPERTIES")
  if(DEFINED given_UNPARSED_ARGUMENTS OR DEFINED given_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "rocspec_discover_tests: unknown or without a value: "
                        "${given_UNPARSED_ARGUMENTS} ${given_KEYWORDS_MISSING_VALUES}")
  elseif(NOT DEFINED given_MANIFEST)
    message(FATAL_ERROR "rocspec_discover_tests: MANIFEST is required")
  elseif(given_ARGS MATCHES "(^|;)--shard")
    # Each test would take a shard of its one case.
    message(FATAL_ERROR "rocspec_discover_tests: for shards, run ctest with SHARD_INDEX and TOTAL_SHARDS")
  endif()
  find_program(ROCSPEC_EXECUTABLE rocspec REQUIRED)
  foreach(setting IN ITEMS ARCH BACKEND)
    if(NOT DEFINED given_${setting} AND DEFINED ROCSPEC_${setting})
      set(given_${setting} "${ROCSPEC_${setting}}")
    endif()
  endforeach()

  set(command "${ROCSPEC_EXECUTABLE}" test)
  foreach(manifest IN LISTS given_MANIFEST)
    get_filename_component(manifest "${manifest}" ABSOLUTE)
    list(APPEND command "--manifest=${manifest}")
  endforeach()
  foreach(arch IN LISTS given_ARCH)
    list(APPEND command "--arch=${arch}")
  endforeach()
  if(DEFINED given_BACKEND)
    list(APPEND command "--backend=${given_BACKEND}")
  endif()
  if(DEFINED given_BUILD_DIR)
    get_filename_component(folder "${given_BUILD_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    list(APPEND command "--build-dir=${folder}")
  endif()
  list(APPEND command ${given_ARGS})

  string(CONCAT script
    "include([==[${CMAKE_CURRENT_FUNCTION_LIST_FILE}]==])\n"
    "_rocspec_add_tests([==[${command}]==] [==[${given_PREFIX}]==] [==[${given_PROPERTIES}]==])\n")
  string(SHA1 digest "${script}")
  set(script_file "${CMAKE_CURRENT_BINARY_DIR}/rocspec-${digest}.cmake")
  file(WRITE "${script_file}" "${script}")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script_file}")
endfunction()

# Runs inside ctest.
function(_rocspec_add_tests command prefix properties)
  execute_process(COMMAND ${command} --list --format terse
                  OUTPUT_VARIABLE listing ERROR_VARIABLE errors RESULT_VARIABLE status)
  # A failing test in their place could be filtered out by -R or -L, and the run would pass.
  if(NOT status EQUAL 0)
    message(NOTICE "${errors}")
    message(FATAL_ERROR "rocspec could not list its cases (${status})")
  elseif(listing STREQUAL "")
    message(FATAL_ERROR "rocspec selected no case")
  endif()

  # These four have a meaning in CMake's lists. No name holds a control character, so while the
  # lines are a list, one stands in for each.
  string(ASCII 1 semicolon)
  string(ASCII 2 opening)
  string(ASCII 3 closing)
  string(ASCII 4 backslash)
  string(REPLACE ";" "${semicolon}" listing "${listing}")
  string(REPLACE "[" "${opening}" listing "${listing}")
  string(REPLACE "]" "${closing}" listing "${listing}")
  string(REPLACE "\\" "${backslash}" listing "${listing}")
  string(REGEX REPLACE ": test\n$" "" listing "${listing}")
  string(REPLACE ": test\n" ";" names "${listing}")

  foreach(name IN LISTS names)
    string(REPLACE "${semicolon}" ";" name "${name}")
    string(REPLACE "${opening}" "[" name "${name}")
    string(REPLACE "${closing}" "]" name "${name}")
    string(REPLACE "${backslash}" "\\" name "${name}")
    add_test("${prefix}${name}" ${command} --color=never --exact -- "${name}")
    # A report indents what a workload printed, so only rocspec's own verdict begins a line.
    set_tests_properties("${prefix}${name}" PROPERTIES
      SKIP_REGULAR_EXPRESSION "\ntest result: ok[.] 0 passed" ${properties})
  endforeach()
endfunction()

cmake_policy(POP)
