// What librocspec_bench_ffi.so exports; its source says what each item means.
// It ships with these headers, and may change with them.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

struct rocspec_bench_iteration;

struct rocspec_bench_request {
  const char* name;
  std::size_t iterations;
  std::size_t warmups;
  std::uint64_t bytes;
  void* context;
  bool (*body)(void* context, rocspec_bench_iteration* iteration, std::int64_t number);
  double (*modify)(void* context, double time_us);
  void (*fail)(void* context, const char* message, std::size_t length);
};

struct rocspec_bench_figures {
  double mean_us, deviation_us, min_us, max_us;
};

bool rocspec_bench_is_simulated();
bool rocspec_bench_run(const rocspec_bench_request* request, rocspec_bench_figures* figures);
void rocspec_bench_begin(rocspec_bench_iteration* iteration, bool uses_events, void* stream);
void rocspec_bench_end(rocspec_bench_iteration* iteration, void* stream);
double rocspec_bench_time_us(const rocspec_bench_iteration* iteration);
}
