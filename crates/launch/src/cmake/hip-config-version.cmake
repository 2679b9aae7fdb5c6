# The language's package and this one describe the same library.
include("${ROCSPEC_ROCM}/lib/cmake/hip-lang/hip-lang-config-version.cmake")
