// The command line of a program of test cases, and its `main`.
#pragma once

#include <fnmatch.h>
#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <exception>
#include <string>
#include <vector>

#include "cases.hh"
#include "engine.h"

struct CmdOptions {
  int iterations = 1000;
  int warmups = 100;
  bool no_display = false;
  bool progress = false;
};

inline CmdOptions cmd_options;

namespace rocspec {

// Every sample is kept, and written to the results.
inline constexpr int kMostIterations = 10'000'000;

inline constexpr char kUsage[] = R"(Usage: %s [OPTIONS] [NAME]...

Runs the test cases whose names fit a NAME, which may hold * and ?, or else all of them.

  -I, --iterations N  Measured iterations [default: 1000; on the software GPU, 5]
  -W, --warmups N     Iterations before those [default: 100; on the software GPU, 1]
  -S, --no-display    Print neither results nor progress
  -P, --progress      Show progress
  -l, --list-tests    Print the names of the cases, and run none
  -h, --help          Print this help
)";

inline int count_from(const char* text, const std::string& option, int least) {
  int count = 0;
  const char* end = text + std::strlen(text);
  const auto read = std::from_chars(text, end, count);
  if (read.ec != std::errc() || read.ptr != end || count < least || count > kMostIterations) {
    throw Failure(option + " takes a whole number from " + std::to_string(least) + " to " +
                  std::to_string(kMostIterations) + ", not `" + text + "`");
  }
  return count;
}

inline std::vector<Case> cases_named(const std::vector<std::string>& patterns) {
  const auto fits = [](const Case& one, const std::string& pattern) {
    return one.name == pattern || fnmatch(pattern.c_str(), one.name.c_str(), 0) == 0;
  };
  if (cases().empty()) throw Failure("this program has no TEST_CASE");
  for (const auto& pattern : patterns) {
    const auto fits_it = [&](const Case& one) { return fits(one, pattern); };
    if (std::none_of(cases().begin(), cases().end(), fits_it)) {
      throw Failure("no test case fits `" + pattern + "`; --list-tests prints their names");
    }
  }
  std::vector<Case> chosen;
  for (const Case& one : cases()) {
    const auto names_it = [&](const std::string& pattern) { return fits(one, pattern); };
    if (patterns.empty() || std::any_of(patterns.begin(), patterns.end(), names_it)) {
      chosen.push_back(one);
    }
  }
  return chosen;
}

inline bool passes(const Case& one) {
  try {
    walk.run(one);
    return true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s: %s\n", one.name.c_str(), error.what());
    return false;
  }
}

// Returns 0 if every case passed, 1 if one failed, and 2 if the arguments are wrong.
inline int run_cases(int argc, char** argv) try {
  static const option options[] = {
      {"iterations", required_argument, nullptr, 'I'},
      {"warmups", required_argument, nullptr, 'W'},
      {"no-display", no_argument, nullptr, 'S'},
      {"progress", no_argument, nullptr, 'P'},
      {"list-tests", no_argument, nullptr, 'l'},
      {"help", no_argument, nullptr, 'h'},
      {},
  };
  const bool is_simulated = rocspec_bench_is_simulated();
  if (is_simulated) {
    cmd_options.iterations = 5;
    cmd_options.warmups = 1;
  }
  bool only_lists = false;
  for (int letter; (letter = getopt_long(argc, argv, "I:W:SPlh", options, nullptr)) != -1;) {
    switch (letter) {
      case 'I': cmd_options.iterations = count_from(optarg, "-I (--iterations)", 1); break;
      case 'W': cmd_options.warmups = count_from(optarg, "-W (--warmups)", 0); break;
      case 'S': cmd_options.no_display = true; break;
      case 'P': cmd_options.progress = true; break;
      case 'l': only_lists = true; break;
      case 'h': std::printf(kUsage, argv[0]); return 0;
      default: throw Failure("wrong arguments; --help lists the options");
    }
  }
  const auto chosen = cases_named(std::vector<std::string>(argv + optind, argv + argc));
  if (only_lists) {
    for (const Case& one : chosen) std::puts(one.name.c_str());
    return 0;
  }
  if (is_simulated) {
    std::fputs("note: these times are simulated, and say nothing about a real GPU\n", stderr);
  }
  int status = 0;
  for (const Case& one : chosen) {
    if (!passes(one)) status = 1;
  }
  return status;
} catch (const Failure& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}

}  // namespace rocspec

#ifndef ROCSPEC_NO_MAIN
// Weak, so that any number of a program's files may include it.
__attribute__((weak)) int main(int argc, char** argv) { return rocspec::run_cases(argc, argv); }
#endif
