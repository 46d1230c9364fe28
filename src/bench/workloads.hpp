#pragma once

#include "bench/manifest.hpp"
#include "measure/trial.hpp"

namespace tw {

enum class Verdict : std::uint8_t { ok, wrong, failed, timeout, skipped };
std::string_view name(Verdict verdict);

struct WorkloadResult {
  std::string workload;
  std::string implementation;
  std::string size;
  Type type = Type::f32;
  bool on_device = false;
  Verdict verdict = Verdict::ok;
  std::string error;
  std::optional<Timing> timing;  ///< Only a right result has one.
  // As the reference counts them; 0 where it does not.
  double flops = 0;
  double bytes = 0;
};

/// A command to run to its end.
struct Invocation {
  std::vector<std::string> command;
  std::map<std::string, std::string> variables;
  bool is_measured = false;  ///< An implementation's run, which a profiler may wrap.
};

/// A program's exit status as a shell has it, or nothing if it ran out of time.
using Invoke = std::function<std::optional<int>(const Invocation&)>;

/// Runs the reference, then runs and checks each implementation. With 0 repeats, nothing is timed.
void run_workload(const Workload& workload, const std::string& size, Type type, Index repeats,
                  const Invoke& invoke, const std::function<void(const WorkloadResult&)>& on_result);

}  // namespace tw
