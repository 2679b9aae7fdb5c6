# `find_package(hip)` for the pinned toolchain, which has the targets of that package but not its front.

set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
foreach(_hip IN ITEMS hip HIP)
  set(${_hip}_INCLUDE_DIR "${ROCSPEC_ROCM}/include")
  set(${_hip}_INCLUDE_DIRS "${ROCSPEC_ROCM}/include")
  set(${_hip}_LIBRARIES hip::host hip::device)
endforeach()

if(NOT TARGET hip::host)
  include("${ROCSPEC_ROCM}/lib/cmake/hip/hip-targets.cmake")
  set_property(TARGET hip::host PROPERTY INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1)
  list(TRANSFORM GPU_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE _hip_archs)
  set_target_properties(hip::device PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-xhip;${_hip_archs}>"
    INTERFACE_LINK_OPTIONS "--hip-link;${_hip_archs}")
endif()
