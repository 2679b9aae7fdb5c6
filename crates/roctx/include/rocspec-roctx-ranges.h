/* The marks and ranges that both ROCTx headers offer. Include one of those, not this.
 *
 * A message is copied during the call. A null one counts as empty. */
#ifndef ROCSPEC_ROCTX_RANGES_H
#define ROCSPEC_ROCTX_RANGES_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps the functions reachable from code that hides its symbols with a pragma. */
#pragma GCC visibility push(default)

/* Saves a jump in each call of the two functions that loops use most. */
#if defined(__GNUC__) && !defined(__clang__)
#define ROCSPEC_ROCTX_HOT __attribute__((noplt))
#else
#define ROCSPEC_ROCTX_HOT
#endif

typedef uint64_t roctx_range_id_t;

/* Records an instant. */
void roctxMarkA(const char* message);

/* Opens a range inside the calling thread's open ones. Returns its level, from 0. */
ROCSPEC_ROCTX_HOT int roctxRangePushA(const char* message);

/* Closes the calling thread's innermost range. Returns its level, or -1 if none is open. */
ROCSPEC_ROCTX_HOT int roctxRangePop(void);

/* Opens a range that may overlap others and end on any thread. Returns its id, from 1. */
roctx_range_id_t roctxRangeStartA(const char* message);

/* Closes the range with this id. An unknown id is ignored. */
void roctxRangeStop(roctx_range_id_t id);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#define roctxMark(message) roctxMarkA(message)
#define roctxRangePush(message) roctxRangePushA(message)
#define roctxRangeStart(message) roctxRangeStartA(message)

#endif
