#include "blas/core/thread_limit.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>

namespace tw::dropin {
namespace {

/// OpenMP's variable may be a list, whose first number is the outermost level's.
int at_most(int threads, const char* variable) {
  const char* const text = std::getenv(variable);
  const long limit = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
  return limit > 0 && limit < threads ? static_cast<int>(limit) : threads;
}

}  // namespace

int machine_threads() {
  static constinit std::atomic<int> threads = 0;
  if (threads == 0) threads = std::max(static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)), 1);
  return threads;
}

int allowed_threads() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : machine_threads();
}

int thread_limit() {
  int threads = allowed_threads();
  for (const char* variable : {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS",
                               "GOTO_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"})
    threads = at_most(threads, variable);
  return threads;
}

void limit_cpu_devices(int threads) {
  if (threads >= machine_threads()) return;
  // PoCL's name for it before version 4, PoCL's since, and Intel's.
  for (const char* variable : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "DPCPP_CPU_NUM_CUS"})
    setenv(variable, std::to_string(at_most(threads, variable)).c_str(), 1);
}

}  // namespace tw::dropin
