# Gives a project Rocspec.cmake, and the program that lies in the same tree as this file.

find_program(ROCSPEC_EXECUTABLE rocspec HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" NO_DEFAULT_PATH)
include("${CMAKE_CURRENT_LIST_DIR}/Rocspec.cmake")
