#pragma once

#include "tune/budget.hpp"
#include "tune/planner.hpp"
#include "tune/session.hpp"

namespace tw {

/// A PlannedCandidate with its kernels on their way.
struct CompiledCandidate {
  PlannedCandidate planned;
  double expected_us = 0;  ///< Measured if it has been, else estimated.
  Builds builds;
};

/// The problem cannot be set up on the device, whatever the candidate.
struct Unfit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One device as the tuner sees it: it plans here, compiles in the pool, runs in a worker with time limits,
/// and records in the store. Not thread-safe.
class Rig {
 public:
  using GiveUp = std::function<bool()>;

  Rig(Session& session, DeviceEntry device, const Budget& budget);

  Session& session() const { return session_; }
  const Budget& budget() const { return budget_; }
  const DeviceInfo& info() const { return device_.info; }
  const std::string& kind() const { return kind_; }
  Planner& planner() { return planner_; }

  /// Starts compiling what neither the pool nor the store has.
  CompiledCandidate enter(PlannedCandidate planned, double expected_us);
  /// Throws Mishap if a kernel does not compile, or Abandoned.
  void await_kernels(const CompiledCandidate& candidate, const GiveUp& give_up);

  /// These two throw Mishap, Abandoned or Unfit.
  RaceTimes time(const Problem& problem, const std::vector<CompiledCandidate>& candidates, bool with_vendor,
                 Effort effort, const GiveUp& give_up);
  void check(const Problem& problem, const CompiledCandidate& candidate, const GiveUp& give_up);

  Measurement record(const Problem& problem, const PlannedCandidate& planned, std::string_view outcome,
                     std::optional<double> us, const std::string& detail = "");
  /// Stores a checked winner with its binaries.
  void store_winner(const CompiledCandidate& candidate, const WinnerRecord& winner);

 private:
  std::optional<Binary> stored_binary(const std::string& key) const;
  SentCandidate to_send(const CompiledCandidate& candidate, const GiveUp& give_up);
  /// Runs `work` with the problem prepared and, on a CPU, with no compiler running.
  void on_device(const Problem& problem, const GiveUp& give_up, const std::function<void()>& work);
  double time_limit(const Problem& problem, const CompiledCandidate& candidate, int samples) const;

  Session& session_;
  const Budget& budget_;
  DeviceEntry device_;
  std::string kind_;
  Toolchain toolchain_;
  Planner planner_;
  Worker worker_;
};

}  // namespace tw
