#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "blas/core/host_setting.hpp"
#include "common/shared_memory.hpp"
#include "common/tally.hpp"

// `tune -- PROGRAM` learns what the host's BLAS takes by timing the program's own calls. So the library, its
// threads and the data are the real ones, however the program has come by them.
namespace tw::dropin {

constexpr const char* kHostTimesVariable = "TILEWRIGHT_HOST_TIMES";

/// The calls of one problem and driver under one HostSetting.
struct HostTime {
  Problem problem;      ///< Dense.
  std::string setting;  ///< HostSetting::kind.
  std::string driver;
  int threads = 1;
  Index calls = 0;
  /// The fastest. A call counts as a share of its time while others run beside it, since on a device they
  /// would take turns.
  double us = 0;
  std::vector<pid_t> processes;

  std::string kind() const { return kind_with_driver(setting, driver); }
};

/// The table that a program's processes write their times to.
class HostTimes {
 public:
  HostTimes();

  /// The value of kHostTimesVariable.
  std::string address() const { return std::to_string(memory_.id()); }
  std::vector<HostTime> times() const;

 private:
  SharedMemory memory_;
};

/// Whether this process is being recorded.
bool records_host_times();

/// Times one call of a process that is being recorded, from its construction.
class CallTimer {
 public:
  explicit CallTimer(Api api);
  /// Call it once. Returns the call's share of its time: see HostTime::us.
  double stop() const;

 private:
  std::atomic<Index>& running_;
  Index running_before_;
  std::chrono::steady_clock::time_point start_;
};

/// Records one call of a dense problem.
void note_time(const Problem& problem, const std::string& kind, int threads, double us,
               std::string_view driver = {});
/// Makes a call on the BLAS that holds `function`, and records its time.
void time_host_call(const Problem& problem, const void* function, std::string_view driver,
                    const std::function<void()>& call);

}  // namespace tw::dropin
