cmake_minimum_required(VERSION 3.18)
project(marks C)

find_package(rocprofiler-sdk-roctx REQUIRED)
add_executable(marks marks.c)
target_compile_definitions(marks PRIVATE "HEADER=<rocprofiler-sdk-roctx/roctx.h>")
target_link_libraries(marks PRIVATE rocprofiler-sdk-roctx::rocprofiler-sdk-roctx)

find_package(rocspec 0.1 REQUIRED)
enable_testing()
add_test(NAME untraced COMMAND marks)
rocspec_discover_tests(MANIFEST marks.toml)
