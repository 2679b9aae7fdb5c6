// hip-tests' `Benchmark` and timed sections, over rocspec's engine. Times are in milliseconds.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <string>
#include <tuple>
#include <utility>

#include "hip_test_common.hh"
#include "resource_guards.hh"
#include "rocspec/engine.h"

enum TimerType { kTimerTypeCpu, kTimerTypeEvent };

namespace rocspec {

class TimedSection {
 public:
  TimedSection(rocspec_bench_iteration* iteration, TimerType timer, hipStream_t stream)
      : iteration_(iteration), stream_(stream) {
    if (iteration == nullptr) throw Failure("a timed section can only run within Run()");
    rocspec_bench_begin(iteration, timer == kTimerTypeEvent, stream);
  }
  TimedSection(const TimedSection&) = delete;
  TimedSection& operator=(const TimedSection&) = delete;
  ~TimedSection() { rocspec_bench_end(iteration_, stream_); }

 private:
  rocspec_bench_iteration* iteration_;
  hipStream_t stream_;
};

// All of `Benchmark` that does not depend on its body.
class BenchmarkBase {
 public:
  using ModifierSignature = std::function<float(float)>;
  static constexpr std::int64_t kWarmup = -1;

  void Configure(std::int64_t iterations, std::int64_t warmups) {
    if (iterations < 1 || iterations > kMostIterations || warmups < 0 || warmups > kMostIterations) {
      throw Failure(ROCSPEC_TEXT("Configure takes at least 1 iteration and 0 warm-ups, and at most "
                                 << kMostIterations << " of each, not " << iterations << " and "
                                 << warmups));
    }
    iterations_ = iterations;
    warmups_ = warmups;
  }

  void AddSectionName(const std::string& section) { name_ += '/' + section; }
  void RegisterModifier(ModifierSignature modifier) { modifier_ = std::move(modifier); }
  // Not in hip-tests: the bytes that an iteration moves, which give its row a bandwidth.
  void SetBytes(std::uint64_t bytes) { bytes_ = bytes; }

  float time() const { return iteration_ ? rocspec_bench_time_us(iteration_) / 1e3 : 0; }
  std::size_t iterations() const { return iterations_; }
  std::size_t warmups() const { return warmups_; }
  std::int64_t current() const { return current_; }

  TimedSection timed_section(TimerType timer, hipStream_t stream) const {
    return {iteration_, timer, stream};
  }

 protected:
  std::tuple<float, float, float, float> measure(std::function<void()> body) {
    Call call{*this, std::move(body), nullptr, 0};
    const rocspec_bench_request request{name_.c_str(), iterations_, warmups_, bytes_,
                                        &call,         iterate,     modify,   keep_failure};
    rocspec_bench_figures figures{};
    const bool has_result = rocspec_bench_run(&request, &figures);
    iteration_ = nullptr;
    if (!has_result) {
      if (cmd_options.progress && !cmd_options.no_display && call.calls > 0) std::puts("");
      std::rethrow_exception(call.error);
    }
    const float mean = figures.mean_us / 1e3, deviation = figures.deviation_us / 1e3,
                best = figures.min_us / 1e3, worst = figures.max_us / 1e3;
    display("Average time: " + std::to_string(mean) + " ms, Standard deviation: " +
            std::to_string(deviation) + " ms, Fastest: " + std::to_string(best) +
            " ms, Slowest: " + std::to_string(worst) + " ms\n");
    return {mean, deviation, best, worst};
  }

 private:
  // An exception must not cross the engine, so the first one waits here.
  struct Call {
    BenchmarkBase& benchmark;
    std::function<void()> body;
    std::exception_ptr error;
    std::size_t calls;
  };

  static bool iterate(void* context, rocspec_bench_iteration* iteration, std::int64_t number) {
    Call& call = *static_cast<Call*>(context);
    BenchmarkBase& self = call.benchmark;
    self.iteration_ = iteration;
    self.current_ = number;
    ++call.calls;
    try {
      if (number == kWarmup) {
        self.show_progress("warmup", call.calls, self.warmups_);
      } else {
        self.show_progress("measurement", number + 1, self.iterations_);
      }
      call.body();
    } catch (...) {
      call.error = std::current_exception();
    }
    self.iteration_ = nullptr;
    return !call.error;
  }

  static double modify(void* context, double time_us) {
    Call& call = *static_cast<Call*>(context);
    try {
      return call.benchmark.modifier_ ? call.benchmark.modifier_(time_us / 1e3) * 1e3 : time_us;
    } catch (...) {
      call.error = std::current_exception();
      return NAN;
    }
  }

  static void keep_failure(void* context, const char* message, std::size_t length) {
    Call& call = *static_cast<Call*>(context);
    if (!call.error) call.error = std::make_exception_ptr(Failure(std::string(message, length)));
  }

  void show_progress(const char* phase, std::size_t reached, std::size_t total) const {
    if (cmd_options.progress) display(ROCSPEC_TEXT(phase << ": [" << 100 * reached / total << "%]"));
  }

  void display(const std::string& text) const {
    if (cmd_options.no_display) return;
    const std::string name = ROCSPEC_TEXT(name_ << '/' << iterations_ << '/' << warmups_);
    std::printf("\r%-110s\t|\t%s", name.c_str(), text.c_str());
    std::fflush(stdout);
  }

  std::string name_ = walk.case_name;
  std::size_t iterations_ = cmd_options.iterations;
  std::size_t warmups_ = cmd_options.warmups;
  std::uint64_t bytes_ = 0;
  std::int64_t current_ = kWarmup;
  ModifierSignature modifier_;
  rocspec_bench_iteration* iteration_ = nullptr;
};

}  // namespace rocspec

// `Derived::operator()` is one iteration.
template <typename Derived>
class Benchmark : public rocspec::BenchmarkBase {
 public:
  // Prints the result line, and returns the mean, the deviation, the best and the worst time.
  template <typename... Arguments>
  std::tuple<float, float, float, float> Run(Arguments&&... arguments) {
    return measure([&] { static_cast<Derived&>(*this)(arguments...); });
  }
};

#define TIMED_SECTION_STREAM(timer, stream) \
  if (const auto rocspec_timed_section = this->timed_section(timer, stream); true)
#define TIMED_SECTION(timer) TIMED_SECTION_STREAM(timer, nullptr)

inline std::string GetAllocationSectionName(LinearAllocs type) {
  switch (type) {
    case LinearAllocs::malloc: return "host pageable";
    case LinearAllocs::hipHostMalloc: return "host pinned";
    case LinearAllocs::hipMalloc: return "device malloc";
    case LinearAllocs::hipMallocManaged: return "managed";
    default: return "unknown alloc type";
  }
}
