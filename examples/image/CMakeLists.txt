cmake_minimum_required(VERSION 3.21)
# Unoptimised kernels read more, and make HIP launch one of its own.
set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel")
project(image LANGUAGES CXX HIP)

find_package(OpenMP REQUIRED)
find_package(rocprofiler-sdk-roctx REQUIRED)

add_library(image SHARED src/image.hip)

set(FAULT "" CACHE STRING "A regression to plant: EXTRA_COPY, LOST_FUSION or UNCOALESCED")
if(FAULT)
  target_compile_definitions(image PRIVATE FAULT_${FAULT})
endif()

add_executable(blur src/blur.cpp)
target_link_libraries(blur PRIVATE OpenMP::OpenMP_CXX rocprofiler-sdk-roctx::rocprofiler-sdk-roctx)
list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE offload)
target_compile_options(blur PRIVATE ${offload})
target_link_options(blur PRIVATE -fopenmp ${offload})

enable_testing()
find_package(rocspec)
if(rocspec_FOUND)
  rocspec_discover_tests(MANIFEST manifests BUILD_DIR .)
endif()
