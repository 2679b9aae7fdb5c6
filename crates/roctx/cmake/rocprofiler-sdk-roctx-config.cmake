# rocspec's ROCTx. The package and its target have AMD's names, so that a project builds with either.

if(NOT TARGET rocprofiler-sdk-roctx::rocprofiler-sdk-roctx)
  # The real path, since /lib is often a link to /usr/lib.
  get_filename_component(_roctx_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_roctx_prefix "${_roctx_prefix}/../../.." ABSOLUTE)
  add_library(rocprofiler-sdk-roctx::rocprofiler-sdk-roctx SHARED IMPORTED)
  set_target_properties(rocprofiler-sdk-roctx::rocprofiler-sdk-roctx PROPERTIES
    IMPORTED_LOCATION "${_roctx_prefix}/lib/librocprofiler-sdk-roctx.so.1"
    IMPORTED_SONAME librocprofiler-sdk-roctx.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_roctx_prefix}/include")
  unset(_roctx_prefix)
endif()
