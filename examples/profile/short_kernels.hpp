#pragma once

#include <sys/resource.h>

#include <chrono>

#include "matrices.hpp"

/// The body of `PROGRAM KERNELS STEPS`, for benchmarks/profiler_cost.py: launches kernels back to back, and
/// prints the microseconds that each took and the process's peak memory in KiB.
template <class Launch, class Wait>
int time_short_kernels(int argc, char** argv, Launch launch, Wait wait) {
  CHECK(argc != 3);
  const int kernels = std::atoi(argv[1]);
  const int steps = std::atoi(argv[2]);
  launch(steps);
  wait();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 1; i <= kernels; ++i) {
    launch(steps);
    if (i % 100 == 0 || i == kernels) wait();
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%.3f %ld\n", time.count() / kernels, usage.ru_maxrss);
  return EXIT_SUCCESS;
}
