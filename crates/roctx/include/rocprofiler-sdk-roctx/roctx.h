/* ROCTx: marks, ranges, pauses and names for a profiler. Link with -lrocprofiler-sdk-roctx.
 *
 * The functions declared here return 0 on success. */
#ifndef ROCSPEC_ROCPROFILER_SDK_ROCTX_H
#define ROCSPEC_ROCPROFILER_SDK_ROCTX_H

#include "../rocspec-roctx-ranges.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef uint64_t roctx_thread_id_t;

/* What hsa_agent_t and hipStream_t are made of. */
struct hsa_agent_s;
struct ihipStream_t;

/* Stops all recording in the process, whichever thread is named. Pauses do not nest. */
int roctxProfilerPause(roctx_thread_id_t thread);

/* Ends a pause. */
int roctxProfilerResume(roctx_thread_id_t thread);

/* Stores the id by which the trace knows the calling thread. */
int roctxGetThreadId(roctx_thread_id_t* thread);

/* Name the calling thread, an agent, a device or a stream, in the trace alone. */
int roctxNameOsThread(const char* name);
int roctxNameHsaAgent(const char* name, const struct hsa_agent_s* agent);
int roctxNameHipDevice(const char* name, int device);
int roctxNameHipStream(const char* name, const struct ihipStream_t* stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
