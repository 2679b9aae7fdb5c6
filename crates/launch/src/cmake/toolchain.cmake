# `rocspec cmake` puts the variables that this reads in front of it. See docs/cmake.md.

# CMake keeps a build folder's first toolchain file, and would pass over a new one in silence.
if(DEFINED ENV{ROCSPEC_CMAKE_TARGET} AND NOT "$ENV{ROCSPEC_CMAKE_TARGET}" STREQUAL "${ROCSPEC_BACKEND} ${ROCSPEC_ARCH}")
  message(FATAL_ERROR "This folder is configured for ${ROCSPEC_BACKEND} ${ROCSPEC_ARCH}, "
                      "not for $ENV{ROCSPEC_CMAKE_TARGET}. Use another folder, or delete this one.")
endif()

# What the user gave with -D stays. As a FILEPATH, a bare `g++` would be looked for in the current folder.
set(CMAKE_C_COMPILER "${ROCSPEC_CLANG}" CACHE STRING "C compiler")
set(CMAKE_CXX_COMPILER "${ROCSPEC_CLANGXX}" CACHE STRING "C++ compiler")
set(CMAKE_HIP_COMPILER "${ROCSPEC_CLANGXX}" CACHE STRING "HIP compiler")
set(CMAKE_HIP_COMPILER_ROCM_ROOT "${ROCSPEC_ROCM}")
set(ROCM_PATH "${ROCSPEC_ROCM}" CACHE PATH "ROCm's folder")

set(CMAKE_HIP_ARCHITECTURES "${ROCSPEC_ARCH}" CACHE STRING "GPUs that the HIP language compiles for")
set(GPU_TARGETS "${ROCSPEC_ARCH}" CACHE STRING "GPUs that hip::device compiles for")

set(rocspec_DIR "${CMAKE_CURRENT_LIST_DIR}")
set(rocprofiler-sdk-roctx_DIR "${ROCSPEC_ROCTX}/lib/cmake/rocprofiler-sdk-roctx")
if(ROCSPEC_PINNED)
  # One by one, since the pinned tree also holds an OpenSSL, a zlib and more that are not the user's.
  foreach(_rocspec_package IN ITEMS AMDDeviceLibs amd_comgr hiprtc hsa-runtime64)
    set(${_rocspec_package}_DIR "${ROCSPEC_ROCM}/lib/cmake/${_rocspec_package}")
  endforeach()
  set(hip_DIR "${CMAKE_CURRENT_LIST_DIR}")
  set(HIP_DIR "${CMAKE_CURRENT_LIST_DIR}")
else()
  list(APPEND CMAKE_PREFIX_PATH "${ROCSPEC_ROCM}")
endif()

# Gives the GPU to the programs of `add_test`.
set(_rocspec_run "${ROCSPEC_EXECUTABLE}" run "--backend=${ROCSPEC_BACKEND}" "--arch=${ROCSPEC_ARCH}" --)
if(CMAKE_VERSION VERSION_LESS 3.29)
  set(CMAKE_CROSSCOMPILING_EMULATOR "${_rocspec_run}" CACHE STRING "What starts the programs of tests")
else()
  set(CMAKE_TEST_LAUNCHER "${_rocspec_run}" CACHE STRING "What starts the programs of tests")
endif()
