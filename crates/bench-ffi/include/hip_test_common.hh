// What every test of hip-tests' kind starts from: HIP, test cases, `main`, and checks of HIP calls.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <iostream>
#include <string>

#include "rocspec/cases.hh"
#include "rocspec/main.hh"

namespace rocspec {

inline void check_status(const char* place, const char* call, hipError_t found, hipError_t wanted) {
  if (found == wanted) return;
  fail(place, std::string("`") + call + "` gave " + hipGetErrorName(found) + " (" +
                  hipGetErrorString(found) + "), not " + hipGetErrorName(wanted));
}

}  // namespace rocspec

// In braces, since programs written for hip-tests may leave out the semicolon after it.
#define HIP_CHECK(...) \
  { rocspec::check_status(ROCSPEC_PLACE, #__VA_ARGS__, (__VA_ARGS__), hipSuccess); }
#define HIP_CHECK_ERROR(call, wanted) \
  { rocspec::check_status(ROCSPEC_PLACE, #call, (call), (wanted)); }

constexpr std::size_t operator""_KB(unsigned long long count) { return count << 10; }
constexpr std::size_t operator""_MB(unsigned long long count) { return count << 20; }
constexpr std::size_t operator""_GB(unsigned long long count) { return count << 30; }
