/* The older ROCTx API: marks and ranges only. Link with -lroctx64. */
#ifndef ROCSPEC_ROCTRACER_ROCTX_H
#define ROCSPEC_ROCTRACER_ROCTX_H

#include "../rocspec-roctx-ranges.h"

#define ROCTX_VERSION_MAJOR 4
#define ROCTX_VERSION_MINOR 1

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The version of the library that is loaded. */
uint32_t roctx_version_major(void);
uint32_t roctx_version_minor(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
